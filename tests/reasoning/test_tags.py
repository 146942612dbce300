"""Tests of tags as premises, against the enumerator, Bayes' rule and a grid of ranges."""

from fractions import Fraction
from itertools import product
from pathlib import Path
from random import Random

import pytest

import kbedit
from kbedit.conditions.logic import ConditionLogic
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle import random_bases
from tests.oracle.checks import atom, parse
from tests.oracle.conditions import OPERATORS
from tests.oracle.worlds import Verdict, Worlds
from tests.oracle.writer import history

THROAT = (Path(__file__).parents[1] / "cases" / "conditions" / "throat.kb").read_text("utf-8")
STREP = ["base strep(?p) [0.2]", "strep(?p) -> pus(?p) [0.6]", "not strep(?p) -> pus(?p) [0.1]"]
FIGURES = {
    "t": lambda low, high: low,
    "nil": lambda low, high: 1 - high,
    "unc": lambda low, high: high - low,
    "mass": lambda low, high: 1 - high + low,
    "poss": lambda low, high: high,
    "poss-not": lambda low, high: 1 - low,
}
SHAPES = [
    "{test} -> {new}",
    "{test} & {old} -> {new} [0.7, 1]",
    "{test} | {old} -> not {new} [0.6, 1]",
    "at least 2 of ({test}, {old}, {other}) -> {new}",
    "{old} -> {new} unless {test} [0.8, 1]",
]


def with_tests(generate, seed):
    """Return a base with tests, and the same with a fact for each test that passes."""
    random, lines = Random(seed), generate(seed)
    plain = list(lines)
    for number in range(3):
        verdicts = Worlds(parse(plain)).verdicts
        atoms = sorted((each for each in verdicts if "passed" not in each.predicate), key=str)
        tested, old, other = (random.choice([*atoms, Atom("nothing")]) for _ in range(3))
        tag, operator = random.choice(list(FIGURES)), random.choice(["<", "<=", ">", ">="])
        threshold, (low, high, *_) = random.uniform(0.01, 0.99), verdicts.get(tested, Verdict())
        plain += [f"passed{number}"] * OPERATORS[operator](FIGURES[tag](low, high), threshold)
        shape, names = random.choice(SHAPES), {"old": old, "other": other, "new": f"new{number}"}
        lines.append(shape.format(test=f"{tag} {tested} {operator} {threshold}", **names))
        plain.append(shape.format(test=f"passed{number}", **names))
    return lines, Worlds(parse(plain))


@pytest.mark.parametrize(
    ("generate", "seeds"),
    [
        (random_bases.propositional, 15),
        *(
            pytest.param(each, 60, marks=pytest.mark.sweep)
            for each in (random_bases.propositional, random_bases.taxonomy, random_bases.clauses)
        ),
    ],
)
def test_a_test_is_like_a_fact_that_is_stated_where_it_passes(generate, seeds):
    compared = 0
    for seed in range(seeds):
        lines, worlds = with_tests(generate, seed)
        if worlds.networked or "forbidden loop" in worlds.seen:
            continue
        fresh, edited = Reasoner(parse(lines)), Reasoner([])
        for removed, added, _ in history(lines, seed, length=3):
            edited.beliefs()
            edited.update(parse(removed), parse(added))
        for new in (Atom(f"new{number}") for number in range(3)):
            expected = pytest.approx(worlds.verdicts.get(new, Verdict())[:2], abs=1e-7)
            for found in fresh.belief(new), edited.belief(new), fresh.ask(Literal(new))[0].belief:
                assert found.range == expected, (new, lines)
            compared += 1
    assert compared > seeds / 2


def both_ways(lines, text):
    reasoner = Reasoner(parse(lines))
    assert not reasoner.problems()
    [answer] = reasoner.ask(Literal(atom(text)))
    assert answer.belief.range == pytest.approx(reasoner.belief(atom(text)).range)
    return answer.belief.range


def test_a_rate_may_read_both_a_test_and_the_cause_that_it_tests():
    lines = [*STREP, "pus(Ann)", "t strep(?p) > 0.5 -> treat(?p)", "otherwise not treat(?p)"]
    lines += ["strep(?p) & treat(?p) -> well(?p) [0.9]", "not strep(?p) -> well(?p) [0.8]"]
    lines += ["strep(?p) & not treat(?p) -> well(?p) [0.3]", "t well(?p) > 0.85 -> home(?p)"]
    strep = 0.2 * 0.6 / (0.2 * 0.6 + 0.8 * 0.1)
    assert both_ways(lines, "well(Ann)") == pytest.approx([strep * 0.9 + (1 - strep) * 0.8] * 2)
    assert both_ways(lines, "home(Ann)") == (1, 1)


@pytest.mark.parametrize("fact", ["treat(Ann)", "not treat(Ann)"])
def test_nothing_flows_back_through_a_test(fact):
    lines = [*STREP, "pus(Ann)", "t strep(?p) > 0.5 -> treat(?p) [0.9]", fact]
    lines.append("t strep(?p) <= 0.5 -> treat(?p) [0.1]")
    assert both_ways(lines, "strep(Ann)") == pytest.approx((0.6, 0.6))


def test_a_trial_or_a_new_g_turns_a_test():
    """By Wilson's interval, 8 of 10 is at least 0.490 at g = 0.05, and 9 of 11 at least 0.523."""
    reasoner = Reasoner(parse(["seen: rain 8 of 10", "t rain > 0.5 -> coat"]))
    for edit in parse(["trial seen success", "set g = 0.2"]):
        assert reasoner.belief(Atom("coat")).range == (0, 1)
        assert Atom("coat") in {change.atom for change in reasoner.update([], [edit])}
        assert reasoner.belief(Atom("coat")).range == (1, 1)
        reasoner.update([edit], [])


@pytest.mark.parametrize(
    "lines",
    [
        ["strep(Ann) [0.7, 1]", "act: t strep(?p) > 0.5 -> ill(?p)", "back: ill(?p) -> strep(?p)"],
        [*STREP, "pus(Ann)", "act: t strep(?p) > 0.5 -> ill(?p)", "back: ill(?p) -> strep(?p)"],
        [*STREP, "pus(Ann)", "act: unc strep(?p) > 0.5 -> ill(?p)", "back: ill(?p) -> pus(?p)"],
    ],
    ids=["plain", "among rates", "through a sign"],
)
def test_a_loop_through_a_test_is_an_error_that_names_its_rules(lines):
    reasoner = Reasoner(parse(lines))
    [error] = [each for each in reasoner.problems() if each.severity == "error"]
    assert error.statement.name == "act"
    assert "a loop runs through the test" in error.cause and "act, back" in error.cause
    with pytest.raises(ReasoningError):
        reasoner.ask(Literal(atom("strep(Ann)")))


def test_one_individual_may_test_another():
    lines = ["ill(A) [0.7, 1]", "met(A, B)", "met(B, C)", "met(C, D)"]
    lines.append("t ill(?x) > 0.6 & met(?x, ?y) -> ill(?y) [0.65, 1]")
    assert both_ways(lines, "ill(D)") == pytest.approx((0.65, 1))


def test_the_logic_agrees_with_a_grid_of_ranges():
    random, logic = Random(0), ConditionLogic()
    ends = [Fraction(n, 16) for n in range(17)]
    ranges = [(low, high) for low, high in product(ends, ends) if low <= high]

    def random_test():
        tag, operator = random.choice(list(FIGURES)), random.choice(["<", "<=", "=", ">", ">="])
        threshold = random.randint(0, 4) / 4
        passing = {each for each in ranges if OPERATORS[operator](FIGURES[tag](*each), threshold)}
        return parse_statement(f"{tag} a {operator} {threshold} -> b").premises, passing

    for _ in range(300):
        (first, one), (second, other), (third, wanted) = (random_test() for _ in range(3))
        assert bool(logic.exclude(first + second, third)) == (not one & other & wanted)
        assert logic.implies(first + second, third) == (one & other <= wanted)


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("POSS-NOT a(?x) ≥ 60%", "poss-not a(?x) >= 0.6"),
        ("poss not a < 1/2", "poss-not a < 0.5"),
        ("t sky = rain > 0.5", "t sky = rain > 0.5"),
        ("t a = 1", "t a = 1"),
        ("t & mass(?x) & unc > 2", "t & mass(?x) & unc > 2"),
    ],
)
def test_spellings(typed, printed):
    rule = parse_statement(f"{typed} -> b")
    assert str(rule) == f"{printed} -> b"
    assert parse_statement(str(rule)) == rule


def test_why_gives_the_test_in_words_with_the_belief_that_it_read():
    base = kbedit.loads(THROAT + "not pus(Al)\nnot swab(Al)\n")
    assert "“Strep: less than 10% likely” (it is 1% to 4%)" in str(base.why("treat(Al)"))


@pytest.mark.parametrize(
    ("premise", "told"),
    [
        ("t dx(?p, flew) > 0.5", "flew"),
        ("t pys(?p) > 0.5", "pys is not declared"),
        ("t risk(?p) > 0.5", "risk is a score"),
        ("t pus(?p) > 60", "a tag must be from 0 to 1"),
        ("t(pus(?p)) > 0.5", "with no brackets"),
    ],
)
def test_mistakes_in_a_test_are_reported(premise, told):
    text = "input pus(?p)\ninput dx(?p, {flu, cold})\nscore risk(?p) {\n1: pus(?p)\n}\n"
    with pytest.raises(kbedit.KBError, match=told):
        kbedit.loads(f"{text}{premise} -> treat(?p)")


def test_consult_asks_what_could_turn_a_test_although_an_otherwise_holds():
    text = "\n".join(["input pus(?p)", "goal treat(?p)", *STREP, "otherwise not treat(?p)"])
    case = kbedit.loads(text + "\nt strep(?p) > 0.5 -> treat(?p)").case("Al")
    assert [question.name for question in case.questions()] == ["pus"]
