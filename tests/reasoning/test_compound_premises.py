"""Scores, `|`, `at least`, computed values and dates. The figures are worked by hand."""

from fractions import Fraction
from itertools import product
from math import comb, prod
from pathlib import Path
from random import Random

import pytest

import kbedit
from kbedit.explain.text.why import why
from kbedit.language.syntax.statements import Case, Subject
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.evaluation.tallies import _by_binary_addition, reaching
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.answering import ask_by_resolution
from kbedit.reasoning.resolution.deriving import derive_rules
from kbedit.reasoning.worlds.decision_diagram import DecisionDiagram
from tests.oracle import random_advice
from tests.oracle.checks import atom, parse
from tests.oracle.worlds import Worlds
from tests.reasoning.test_incremental import differing

CASES = Path(__file__).parents[1] / "cases" / "consulting"
RISK = "score risk(?p) {\n2: a(?p)\n0.5: b(?p)\n-1: c(?p)\n}\n"


def ranges(text, *goals):
    """Forward, once backward chaining is seen to agree."""
    reasoner = kbedit.loads(text).reasoner
    found = [reasoner.belief(atom(goal)).range for goal in goals]
    for goal, forward in zip(goals, found, strict=True):
        assert reasoner.ask(Literal(atom(goal)))[0].belief.range == pytest.approx(forward)
    return [tuple(round(end, 9) for end in each) for each in found]


@pytest.mark.parametrize("name", ["scores", "included"])
def test_the_kept_cases_hold_in_both_chainers(name):
    kb = kbedit.load(CASES / f"{name}.kb")
    assert kb.check() == []
    cases = [each for each in kb.document.statements() if isinstance(each, Case)]
    assert len(cases) >= 3
    for case in cases:
        branch = kb.reasoner.branch(case.statements)
        for expected in (each for each in case.statements if hasattr(each, "range")):
            assert branch.ask(expected.literal)[0].belief.range == pytest.approx(expected.range)


@pytest.mark.parametrize(
    ("facts", "totals"),
    [
        ("a(Al)", "1 to 2.5"),
        ("a(Al)\nnot b(Al)\nnot c(Al)", "2"),
        ("a(Al) [0.9, 1]\nb(Al)\nc(Al)", "-0.5 to 1.5"),
        ("other(Al)", "-1 to 2.5"),
    ],
)
def test_a_score_has_a_least_and_a_greatest_total(facts, totals):
    reasoner = Reasoner(parse(RISK + facts))
    assert str(reasoner.score(atom("risk(Al)")).totals) == totals
    assert str(reasoner.ask(Literal(atom("risk(Al)")))[0].totals) == totals


def test_points_add_up_exactly():
    text = "score s(?p) {\n0.1: a(?p)\n0.2: b(?p)\n}\na(Al)\nb(Al)\ns(?p) = 0.3 -> hit(?p)"
    assert ranges(text, "hit(Al)") == [(1, 1)]


def test_the_subject_of_a_case_has_a_score_before_any_answer():
    reasoner = Reasoner(parse(RISK))
    assert reasoner.scores() == {}
    reasoner.open_case([Subject("Al")])
    assert reasoner.scores() == {atom("risk(Al)"): (-1, 2.5)}
    reasoner.open_case([Subject("Al"), *parse("c(Al)")])
    assert reasoner.scores() == {atom("risk(Al)"): (-1, 1.5)}


def test_a_test_that_cannot_fail_holds_of_someone_whom_no_criterion_mentions():
    assert ranges(RISK + "seen(Al)\nseen(?p) & risk(?p) < 3 -> ok(?p)", "ok(Al)") == [(1, 1)]


def test_a_score_may_test_another_and_work_out_a_value():
    text = RISK + (
        "term w(?p, number)\nterm h(?p, number)\n"
        "score all(?p) {\n1: risk(?p) >= 2\n2: w(?p, ?w) & h(?p, ?h) & ?b = ?w / ?h & ?b > 3\n}\n"
        "not a(Al)\nw(Al, 6)\nh(Al, 2)\na(Bo)\nnot c(Bo)\nw(Bo, 9)\n"
    )
    totals = kbedit.loads(text).reasoner.scores()
    assert (totals[atom("all(Al)")], totals[atom("all(Bo)")]) == ((0, 0), (1, 3))


def test_editing_a_score_revises_what_rests_on_it():
    old, new = parse(RISK), parse(RISK.replace("2:", "1:"))
    reasoner = Reasoner([*old, *parse("a(Al)\nrisk(?p) >= 1 -> admit(?p)")])
    assert [(str(c.atom), c.after.low) for c in reasoner.update(old, new)] == [("admit(Al)", 0)]
    assert [(str(c.atom), c.after.low) for c in reasoner.update(new, old)] == [("admit(Al)", 1)]


def wide(points, threshold, facts):
    rows = "".join(f"{worth}: p{n}(?x)\n" for n, worth in enumerate(points))
    stated = "".join(facts.format(n) + "\n" for n in range(len(points)))
    return f"score s(?x) {{\n{rows}}}\n{stated}s(?x) >= {threshold} -> high(?x)\n"


@pytest.mark.parametrize(
    ("facts", "share"),
    [("p{}(Al) [0.5, 1]", 1), ("cause(Al) [0.8, 1]\ncause(?x) -> p{}(?x) [0.5, 1]", 0.8)],
    ids=["independent", "shared"],
)
def test_thirty_uncertain_criteria_are_exact(facts, share):
    belief = kbedit.loads(wide([1] * 15 + [2.5] * 15, 27, facts)).belief("high(Al)")
    pairs = product(range(16), repeat=2)
    ways = sum(comb(15, i) * comb(15, j) for i, j in pairs if i + 2.5 * j >= 27)
    assert (belief.low, belief.status) == (pytest.approx(share * ways / 2**30), "exact")


def test_points_of_many_digits_give_way_to_an_estimate():
    random = Random(0)
    points = [random.randrange(10**8, 10**9) for _ in range(40)]
    belief = kbedit.loads(wide(points, sum(points) / 2, "p{}(Al) [0.5, 1]")).belief("high(Al)")
    assert belief.status == "estimate"
    assert belief.low == pytest.approx(0.5, abs=4 * belief.error)  # by symmetry


@pytest.mark.parametrize("add", [reaching, _by_binary_addition])
def test_each_way_of_adding_agrees_with_brute_force(add):
    weights, chances = (3, 1, 4, 1, 5), [Fraction(n, 7) for n in range(1, 6)]
    worlds = DecisionDiagram(budget=10**6)
    sets = [worlds.draw(str(p), float(p), 0)[0] for p in chances]
    for threshold in range(1, sum(weights) + 1):
        expected = sum(
            prod(p if held else 1 - p for p, held in zip(chances, world, strict=True))
            for world in product((0, 1), repeat=5)
            if sum(w * held for w, held in zip(weights, world, strict=True)) >= threshold
        )
        assert worlds.chance(add(worlds, sets, weights, threshold)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        "age(?p, ?a) & (?a > 65 | f(?p)) -> z(?p) [0.5, 1]",
        "age(?p, ?a) & ?b = ?a * 2 & (?b > 130 | f(?p)) -> z(?p) [0.5, 1]",
        "(f(?p) | g(?p)) & (storm | g(?p)) -> z(?p) [0.5, 1]",
        "age(?p, ?a) & at least 2 of (unknown g(?p), storm, f(?p)) -> z(?p) [0.5, 1]",
        "age(?p, ?a) -> z(?p) unless ?a < 30 | storm & f(?p) [0.5, 1]",
        "age(?p, ?a) & ?b = ?a + 10 -> z(?p) unless limit(?b) [0.5, 1]",
        "(knows(?p, ?q) | knows(?q, ?p)) -> z(?p) [0.5, 1]",
        "f(?p) -> z(?p)\nknows(?p, ?q) & (z(?q) | g(?q)) -> z(?p) [0.5, 1]",
        "f(?p) -> z(?p)\nknows(?p, ?q) & at least 2 of (z(?q), storm, g(?p)) -> z(?p) [0.5, 1]",
        "(f(?p) | g(?p)) & z(?p) -> false\nz(Al) [0.6, 1]",
        "f(?p) | g(?p) -> z(?p) | y(?p) [0.9, 1]\nnot y(Al) [0.5, 1]",
        "base z(?p) 10 of 100\nf(?p) | age(?p, 5) -> z(?p) 30 of 40\ng(?p) -> z(?p) 9 of 20",
    ],
)
def test_alternatives_among_other_premises_agree_with_the_enumerator(text):
    facts = parse(
        "age(Al, 70) [0.9, 1]\nage(Bo, 20)\nage(Cy, 40)\nf(Al) [0.3, 1]\nf(Bo) [0.4, 1]\n"
        "g(Bo) [0.2, 1]\nstorm [0.7, 1]\nknows(Al, Bo)\nknows(Bo, Al) [0.8, 1]\nlimit(80) [0.5, 1]"
    )
    rules = parse(text)
    worlds, reasoner = Worlds([*facts, *rules]), Reasoner([*facts, *rules])
    assert any(each.predicate == "z" for each in reasoner.beliefs())
    asked = {each: reasoner.ask(Literal(each))[0].belief for each in reasoner.beliefs()}
    if "false" not in text:  # the enumerator denies only the literals outside alternatives
        assert not worlds.differences(reasoner.beliefs())
    assert not differing(asked, reasoner.beliefs())
    for place, fact in enumerate(facts):
        reasoner.update([fact], [])
        fresh = Reasoner([*facts[:place], *facts[place + 1 :], *rules])
        assert not differing(reasoner.beliefs(), fresh.beliefs()), fact
        reasoner.update([], [fact])


def test_a_constraint_denies_each_alternative():
    assert ranges("m(Al)\nm(?p) & (x(?p) | y(?p)) -> false", "x(Al)", "y(Al)") == [(0, 0)] * 2
    assert ranges("a [0.6, 1]\nat least 2 of (a, b, c) -> false", "a", "b") == [(0.6, 1), (0, 0.4)]
    written_out = "a & b -> false\na & c -> false\nb & c -> false"
    facts = "a [0.6, 1]\nb [0.5, 1]\nc [0.2, 1]\n"
    expected = ranges(facts + written_out, "a", "b", "c")
    assert expected[0] == pytest.approx((0.24 / 0.6, 1 - 0.2 / 0.6))
    assert ranges(facts + "at least 2 of (a, b, c) -> false", "a", "b", "c") == expected


def test_a_constraint_is_one_source_however_many_alternatives_hold():
    assert ranges("x\ny\nz & (x | y) -> false [0.5, 1]", "z") == [(0, 0.5)]
    assert ranges("x(1)\nx(2)\nz & (x(?n) | y) -> false [0.5, 1]", "z") == [(0, 0.5)]


def test_a_constraint_with_too_many_ways_is_refused():
    with pytest.raises(kbedit.KBError, match="over 1,000 ways"):
        kbedit.loads(f"at least 8 of ({', '.join(f'p{n}' for n in range(16))}) -> false")


@pytest.mark.parametrize(
    ("general", "specific"),
    [
        ("risk(?p) >= 1", "risk(?p) >= 2"),
        ("a(?p) | b(?p) | c(?p)", "at least 2 of (a(?p), b(?p), c(?p))"),
        ("a(?p) | c(?p)", "a(?p)"),
        ('on(?p, ?d) & ?d > "2026-01-01"', 'on(?p, ?e) & ?e > "2026-02-01"'),
        ("n(?p, ?n) & ?n * 2 > 1", "n(?p, ?k) & ?twice = ?k * 2 & ?twice > 5"),
        tuple(f"at least {n} of ({', '.join(f'n(?p, {k})' for k in range(20))})" for n in (8, 9)),
    ],
)
def test_the_narrower_premise_overrides(general, specific):
    facts = 'a(Al)\nb(Al)\nnot c(Al)\non(Al, "2026-03-01")\n'
    facts += "".join(f"n(Al, {k})\n" for k in range(10))
    rules = f"{general} -> z(?p) [0.9, 1]\n{specific} -> not z(?p) [0.8, 1]"
    [(low, _)] = ranges(RISK + facts + rules, "z(Al)")
    assert low == 0


def test_dates_are_ordered_subtracted_and_moved_by_days():
    kb = kbedit.loads(
        'out("2024-02-28")\nout(?d) & ?e = ?d + 2 -> due(?e)\n'
        "out(?d) & due(?e) & ?d < ?e & ?n = ?e - ?d -> days(?n)\n"
        "out(?d) & ?e = ?d + 0.5 -> no(?e)\nout(?d) & ?e = ?d * 2 -> no(?e)\n"
        "out(?d) & ?e = ?d + 1e9 -> no(?e)\nout(?d) & ?d > 3 -> no(?d)"
    )
    assert list(kb.beliefs()) == ["days(2)", 'due("2024-03-01")', 'out("2024-02-28")']


def test_a_value_computed_from_itself_is_left_out():
    """The checks refuse it, but the window reasons on while it is being mended."""
    reasoner = Reasoner(parse("n(1)\nm(?a) | k(?a) -> n(?a)\nn(?a) & ?b = ?a + 1 -> m(?b)"))
    assert list(reasoner.beliefs()) == [atom("n(1)")]


def test_a_cutoff_never_makes_a_low_total_look_settled():
    text = RISK + "x(Al)\nx(?p) -> a(?p) [0.1, 1]\nx(?p) -> not a(?p) [0.9, 1]\nnot b(Al)\n"
    text += "risk(?p) <= 0 -> home(?p)\n"
    full = kbedit.loads(text).belief("home(Al)").low
    cut = kbedit.loads(text + "set c1 = 0.3")
    assert full == pytest.approx(0.81 / 0.91)
    assert cut.belief("home(Al)").low == cut.ask("home(Al)")[0].belief.low == pytest.approx(full)


@pytest.mark.parametrize(
    ("text", "goal", "expected"),
    [
        ("a | b -> c [0.8, 1]\nnot c", "b", (0, 0.2)),
        ("at least 2 of (a, b, d) -> c\nnot c\na [0.5, 1]", "b", (0, 0.5)),
        ("at least 2 of (a, b, d) -> c\nnot c", "b", (0, 1)),
        (RISK + "risk(?p) >= 1 & x(?p) -> y(?p)\nnot y(Al)\na(Al) [0.7, 1]", "x(Al)", (0, 0.3)),
        (RISK + "risk(?p) >= 1 & x(?p) -> y(?p)\nnot y(Al)\nb(Al)", "x(Al)", (0, 1)),
        ("n(2)\nn(?a) & ?b = ?a + 1 & ?b > 2 & x -> y\nnot y", "x", (0, 0)),
        ("n(1)\nn(?a) & ?b = ?a + 1 & ?b > 2 & x -> y\nnot y", "x", (0, 1)),
        ("x -> y unless a | b\nnot y\nb [0.4, 1]", "x", (0, 0.4)),
        ("m(?p) -> y(?p) unless a(?p) | b\nnot y(Al)\nb", "m(Al)", (0, 1)),
    ],
)
def test_resolution_heeds_every_form(text, goal, expected):
    [answer] = kbedit.loads(text).ask(goal, by="resolution")
    assert answer.belief.range == pytest.approx(expected)


def test_an_adopted_rule_keeps_its_parents_conditions_and_counts_nothing_twice():
    text = RISK + (
        "r: risk(?p) >= 1 & (x(?p) | y(?p)) -> u(?p) | v(?p) [0.9, 1]\n"
        "s: u(?p) -> w(?p)\nt: v(?p) -> w(?p)\na(Al)\nx(Al)\ny(Al)\nx(Bo)\nb(Bo)\n"
    )
    kb = kbedit.loads(text)
    derived = [each for each in kb.resolve().rules if str(each.rule).endswith("-> w(?x)")]
    assert sorted(str(each.rule) for each in derived) == [
        f"{premise}(?x) & risk(?x) >= 1 -> w(?x)" for premise in "xy"
    ]
    for each in derived:
        kb.adopt(each)
    assert (kb.belief("w(Al)").low, kb.belief("w(Bo)").low) == (pytest.approx(0.9), 0)


@pytest.mark.parametrize("generate", [random_advice.scores, random_advice.choices])
def test_no_helper_atom_shows(generate):
    for seed in range(6):
        statements = parse(generate(seed))
        reasoner = Reasoner([])
        shown = [reasoner.update([], statements), reasoner.problems(), reasoner.facts()]
        shown.append(derive_rules(reasoner, most=10))
        for each in [*reasoner.beliefs(), *reasoner.scores()]:
            goal = Literal(each)
            shown += each, reasoner.trace(each), reasoner.ask_trace(goal, c1=0.2)(each)
            shown += reasoner.ask(goal), ask_by_resolution(reasoner, goal), why(reasoner, goal)
        shown.append(reasoner.update(statements, []))
        assert "\\x00" not in repr(shown), seed


def test_a_forbidden_loop_through_alternatives_is_told_in_the_users_terms():
    [problem] = Reasoner(parse("p\np -> q unless r | s\nq -> r")).problems()
    assert problem.cause.endswith("q depends on r, which depends on q")
    [problem] = Reasoner(parse("p\np & (unknown r | s) -> q\nq -> r")).problems()
    assert str(problem.statement) == "p & (unknown r | s) -> q"
    assert "\0" not in problem.cause


def test_a_reading_that_must_refute_a_criterion_needs_declaring():
    text = "score s(?p) {\n1: age(?p, ?a) & ?a > 64\n}\nage(Al, 30)\ns(?p) <= 0 -> home(?p)\n"
    [problem] = Reasoner(parse(text)).problems()
    assert problem.cause.endswith("`input age(?p, number)`")
    assert Reasoner(parse(text.replace("<= 0", ">= 1"))).problems() == []
    declared = Reasoner(parse(text + "input age(?p, number)"))
    assert (declared.problems(), declared.belief(atom("home(Al)")).low) == ([], 1)
