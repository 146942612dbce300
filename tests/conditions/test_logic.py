"""Questions about facts and scores, with answers worked by hand."""

import pytest

from kbedit.conditions.logic import ConditionLogic, Status
from kbedit.conditions.scores import ScoreBounds
from kbedit.language.parsing.parser import parse_literal, parse_statement

BANDS = """score risk(?p) {
  1: pulse(?p, ?r) & ?r > 90 & ?r <= 110
  2: pulse(?p, ?r) & ?r > 110
  1: pulse(?p, ?r) & ?r > 130
  -1: colour(?p, red)
  -2: colour(?p, green)
  1: confused(?p)
}"""
SCORE = parse_statement(BANDS)
LINES = [
    "input pulse(?p, 20 to 250)",
    "input colour(?p, {red, green, blue})",
    "variable sky in {rain, sun}",
]
LOGIC = ConditionLogic([SCORE, *map(parse_statement, LINES)])


def premises(text):
    return parse_statement(f"{text} -> result").premises


@pytest.mark.parametrize(
    ("premise", "facts", "status"),
    [
        ("pulse(Al, ?r) & ?r > 90", [], Status.OPEN),
        ("pulse(Al, ?r) & ?r > 90", ["pulse(Al, 95)"], Status.MET),
        ("pulse(Al, ?r) & ?r > 90", ["pulse(Al, 90)"], Status.REFUTED),
        ("pulse(Al, ?r) & ?r > 90", ["pulse(Bo, 90)"], Status.OPEN),
        ("pulse(Al, ?r) & ?r > 250", [], Status.REFUTED),
        ("height(Al, ?h) & ?h > 90", ["height(Al, 80)"], Status.OPEN),
        ("colour(Al, red)", ["not colour(Al, green)"], Status.OPEN),
        ("colour(Al, red)", ["not colour(Al, green)", "not colour(Al, blue)"], Status.MET),
        ("colour(Al, red) | confused(Al)", ["colour(Al, blue)"], Status.OPEN),
        ("colour(Al, red) & confused(Al)", ["colour(Al, blue)"], Status.REFUTED),
        ("not sky = sun", ["sky = rain"], Status.MET),
        ("risk(Al) >= 4", [], Status.OPEN),
        ("risk(Al) >= 4", ["not confused(Al)"], Status.REFUTED),
        ("risk(Al) >= 5", [], Status.REFUTED),
    ],
)
def test_facts_meet_a_premise_or_refute_it_or_leave_it_open(premise, facts, status):
    assert LOGIC.status(premises(premise), [parse_literal(each) for each in facts]) is status


def test_tests_of_a_score_cover_it_if_no_total_lies_between_them():
    assert LOGIC.cover([premises("risk(Al) <= 1"), premises("risk(Al) >= 2")])
    assert not LOGIC.cover([premises("risk(Al) <= 1"), premises("risk(Al) >= 3")])
    assert LOGIC.exclude(premises("risk(Al) <= 1"), premises("risk(Al) >= 2"))


def test_rival_criteria_are_never_counted_together():
    bounds, none = ScoreBounds(SCORE, LOGIC.domains), [False] * 6
    assert bounds.totals(none, none) == (-2, 4)
    assert bounds.totals(none, [False, False, False, False, True, True]) == (-1, 3)
    assert bounds.totals(none, [False, True, True, True, True, False]) == (0, 2)


def test_a_group_with_too_many_combinations_is_split_and_still_bounds_the_total():
    rows = "".join(f"  1: smokes(?p) & sign{n}(?p)\n" for n in range(14))
    score = parse_statement(f"score risk(?p) {{\n  3: not smokes(?p)\n{rows}}}")
    assert ScoreBounds(score, LOGIC.domains).totals([False] * 15, [False] * 15) == (0, 14)


def test_a_formula_that_doubles_at_each_step_is_still_compared():
    steps = " & ".join(f"?v{n + 1} = (?v{n} + ?v{n}) / 2" for n in range(40))
    above_1, above_5 = (premises(f"level(?v0) & {steps} & ?v40 > {n}") for n in (1, 5))
    assert LOGIC.implies(above_5, above_1)
    assert not LOGIC.implies(above_1, above_5)
