"""The narrower rule wins, where declarations or arithmetic make it narrower."""

import pytest

from kbedit import loads
from kbedit.language.parsing.parser import parse_literal, parse_statement

DECLARED = """term colour(?x, {red, green, blue})
term temp(?x, 30 to 45)
term load(?x, number)
colour(A, red)
temp(A, 41)
load(A, 5)
hot(A)
"""


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ("colour(?x, red)", "not colour(?x, green)"),
        ("colour(?x, red)", "colour(?x, ?c) & ?c != green"),
        ("not colour(?x, green) & not colour(?x, blue) & hot(?x)", "colour(?x, red)"),
        ("temp(?x, ?t) & ?t - 37 > 3", "temp(?x, ?t) & ?t > 38"),
        ("temp(?x, 41)", "not temp(?x, 37)"),
        ("temp(?x, ?t) & hot(?x)", "temp(?x, ?t) & ?t > 20"),
        ("temp(?x, ?t) & hot(?x)", "temp(?x, ?t) & (?t > 38 | ?t <= 38)"),
        ("temp(?x, ?t) & load(?x, ?l) & ?t - ?l > 35 & ?l > 4", "temp(?x, ?t) & ?t > 39"),
    ],
)
def test_the_narrower_rule_wins(narrow, wide):
    base = loads(f"{DECLARED}{narrow} -> not go(?x) [0.9, 1]\n{wide} -> go(?x) [0.9, 1]")
    assert base.belief("go(A)").high == pytest.approx(0.1)


@pytest.mark.parametrize("seen", ["", "colour(A, red)"])
def test_a_usual_value_makes_a_reason_narrower_though_the_value_is_seen(seen):
    base = loads(f"""
        term colour(?x, {{red, green, blue}})
        ripe(?x) -> colour(?x, red) [0.9, 1]
        ripe(?x) -> not go(?x) [0.9, 1]
        not colour(?x, green) -> go(?x) [0.9, 1]
        ripe(A)
        {seen}
    """)
    assert base.belief("go(A)").high == pytest.approx(0.1)


def test_an_undeclared_predicate_may_have_several_values():
    rules = "not colour(?x, green) -> go(?x) [0.9, 1]\ncolour(?x, red) -> not go(?x) [0.9, 1]\n"
    base = loads(f"{rules}colour(A, red)\nnot colour(A, green)")
    assert base.belief("go(A)").low == pytest.approx(0.09 / 0.19)


def test_a_new_limit_ranks_the_rules_again():
    old, new = "term temp(?x, 0 to 45)", "term temp(?x, 30 to 45)"
    rules = "temp(?x, ?t) & ?t > 20 -> go(?x) [0.9, 1]\n"
    rules += "temp(?x, ?t) & hot(?x) -> not go(?x) [0.9, 1]"
    reasoner = loads(f"{old}\n{rules}\ntemp(A, 41)\nhot(A)").reasoner
    goal = parse_literal("go(A)").atom
    assert reasoner.belief(goal).high == pytest.approx(0.1 / 0.19)
    reasoner.update([parse_statement(old)], [parse_statement(new)])
    assert reasoner.belief(goal).high == pytest.approx(0.1)
