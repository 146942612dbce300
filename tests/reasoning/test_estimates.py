"""Bases that are hard by size or shape: exact where that is in reach, and honest where not."""

import os
import subprocess
import sys
from itertools import permutations
from math import sqrt
from random import Random

import pytest

from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle import random_advice, random_bases
from tests.oracle.checks import atom, parse, summary
from tests.oracle.worlds import Verdict, Worlds
from tests.oracle.writer import history

SEEDS = range(24)
REACH = "reach(?x) & link(?x, ?y) -> reach(?y)"


def small_graph(seed):
    random = Random(seed)
    edges = random.sample(list(permutations(range(5), 2)), 9)
    links = [f"link({x}, {y}) [{random.randint(2, 9) / 10}, 1]" for x, y in edges]
    return ["reach(0) [0.9, 1]", REACH, *links]


def both_ways(lines, goal, **options):
    forward = Reasoner(parse(lines), **options).belief(atom(goal))
    (backward,) = Reasoner(parse(lines), **options).ask(Literal(atom(goal)))
    return forward, backward.belief


def test_forty_stacked_diamonds_are_exact():
    lines = ["top0 [0.9, 1]"]
    for n in range(40):
        lines += [f"top{n} -> left{n} [0.9, 1]", f"left{n} -> top{n + 1} [0.95, 1]"]
        lines += [f"top{n} -> right{n} [0.8, 1]", f"right{n} -> top{n + 1}"]
    one_diamond = 1 - (1 - 0.9 * 0.95) * (1 - 0.8)
    for belief in both_ways(lines, "top40"):
        assert belief.status == "exact"
        assert belief.range == pytest.approx((0.9 * one_diamond**40, 1), abs=1e-12)


@pytest.mark.parametrize(
    "generate",
    [
        small_graph,
        random_bases.propositional,
        random_bases.taxonomy,
        random_bases.clauses,
        random_advice.rates,
        random_advice.attributes,
        random_advice.groups,
        random_advice.disputes,
    ],
)
@pytest.mark.sweep
def test_forced_estimates_lie_within_their_errors(generate):
    estimates = 0
    for seed in SEEDS:
        lines = generate(seed)
        worlds, reasoner = Worlds(parse(lines)), Reasoner(parse(lines), budget=0)
        unhurried = Reasoner(parse(lines))
        for goal, exact in worlds.verdicts.items():
            if goal.predicate in worlds.networked:  # the enumerator has only their priors
                exact = Verdict(*summary(unhurried.belief(goal)))
            belief = reasoner.belief(goal)
            sampled = belief.status == "estimate"
            estimates += sampled
            tolerance = 4.5 * belief.error if sampled else 1e-9
            if not (sampled and exact.contradiction):
                assert belief.range == pytest.approx(exact[:2], abs=tolerance), (seed, goal)
            assert exact.contradiction or belief.status != "contradiction", (seed, goal)
    assert estimates >= len(SEEDS) / 2


@pytest.mark.sweep
def test_the_reported_error_is_near_the_aim_and_near_the_real_scatter():
    scores = []
    for seed in SEEDS:
        statements = parse(line.replace("link", f"link{seed}") for line in small_graph(seed))
        verdicts = Worlds(statements).verdicts
        for goal, belief in Reasoner(statements, budget=0).beliefs().items():
            if belief.status == "estimate":
                assert 0 < belief.error <= 0.0055
                scores.append((belief.low - verdicts[goal].low) / belief.error)
    assert 0.6 < sqrt(sum(score**2 for score in scores) / len(scores)) < 1.4


def test_an_estimate_is_the_same_whatever_the_order_history_or_chainer():
    for seed in range(8):
        lines = small_graph(seed)
        expected = Reasoner(parse(lines), budget=0).beliefs()
        assert Reasoner(parse(lines[::-1]), budget=0).beliefs() == expected
        edited = Reasoner([], budget=0)
        for removed, added, _ in history(lines, seed, length=10):
            edited.beliefs()
            edited.update(parse(removed), parse(added))
        assert edited.beliefs() == expected
        for goal, belief in expected.items():
            (answer,) = Reasoner(parse(lines), budget=0).ask(Literal(goal))
            assert answer.belief.range == pytest.approx(belief.range)


def test_an_estimate_is_the_same_in_every_process():
    script = (
        "import sys\n"
        "from kbedit.language.parsing.parser import parse_statement\n"
        "from kbedit.reasoning.reasoner import Reasoner\n"
        "beliefs = Reasoner([parse_statement(s) for s in sys.argv[1:]], budget=0).beliefs()\n"
        "print(sorted(beliefs.items()))"
    )
    command = [sys.executable, "-c", script, *small_graph(1)]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert first == second
    assert b"estimate" in first


def test_what_rests_on_an_estimate_is_marked_as_one():
    lines = ["s [0.5, 1]", "s -> p", "s -> q", "p & q -> both", "both -> next [0.9, 1]"]
    for belief in both_ways(lines, "next", budget=0):
        assert belief.status == "estimate"
        assert belief.low == pytest.approx(0.45, abs=4.5 * belief.error)


@pytest.mark.parametrize("options", [{}, {"budget": 0}], ids=["exact", "sampled"])
def test_heavy_conflict_is_not_a_contradiction(options):
    lines = ["s [0.999999999, 1]", "s -> p", "s -> q"]
    lines += ["p -> x [0.999999, 1]", "q -> not x [0.999999, 1]"]
    one_speaks = 0.999999999 * 0.999999 * 1e-6
    low = one_speaks / (2 * one_speaks + 0.999999999 * 1e-12 + 1e-9)
    for belief in both_ways(lines, "x", **options):
        assert belief.status != "contradiction"
        assert belief.conflict > 0.999
        assert belief.range == pytest.approx((low, 1 - low), abs=4.5 * belief.error + 1e-6)


@pytest.mark.parametrize("premise", ["open", "open [0.999, 1]"], ids=["independent", "shared"])
def test_thousands_of_contributions_do_not_underflow(premise):
    lines = [premise, "open & yes(?x) -> passes [0.9, 1]", "open & no(?x) -> not passes [0.9, 1]"]
    lines += [f"yes({n})" for n in range(1001)] + [f"no({n})" for n in range(1000)]
    # One more voice for gives odds of ten to one. But if `open` can fail, then nearly every
    # world without conflict is one in which nobody speaks.
    expected = (10 / 11, 10 / 11) if premise == "open" else (0, 1)
    for belief in both_ways(lines, "passes"):
        assert belief.status != "contradiction"
        assert belief.range == pytest.approx(expected, abs=4.5 * belief.error + 1e-9)


LENGTH = 10_000


def test_a_long_chain_of_rules_needs_no_recursion():
    lines = ["p0 [0.5, 1]", *(f"p{n} -> p{n + 1} [0.9999, 1]" for n in range(LENGTH))]
    for belief in both_ways(lines, f"p{LENGTH}"):
        assert belief.low == pytest.approx(0.5 * 0.9999**LENGTH)


def test_a_source_shared_along_a_long_chain_counts_once():
    lines = ["reach(0) [0.5, 1]", REACH, f"reach(0) & reach({LENGTH}) -> both"]
    lines += [f"link({n}, {n + 1}) [0.9999, 1]" for n in range(LENGTH)]
    for belief in both_ways(lines, "both"):
        assert belief.low == pytest.approx(0.5 * 0.9999**LENGTH, abs=4.5 * belief.error + 1e-9)


def test_a_long_loop_collapses_with_its_only_source():
    links = [f"link({n}, {(n + 1) % LENGTH})" for n in range(LENGTH)]
    source = parse(["reach(0) [0.7, 1]"])
    reasoner = Reasoner(source + parse([REACH, *links]))
    assert reasoner.belief(atom(f"reach({LENGTH - 1})")).range == pytest.approx((0.7, 1))
    assert len(reasoner.update(source, [])) == LENGTH
    assert {goal.predicate for goal in reasoner.beliefs()} == {"link"}


def test_a_loop_with_evidence_against_collapses_too():
    source = parse(["a [0.6, 1]"])
    reasoner = Reasoner(source + parse(["a -> b [0.8, 0.9]", "b -> a [0.7, 0.9]", "not b -> a"]))
    assert reasoner.belief(atom("b")).low > 0.4
    reasoner.update(source, [])
    assert reasoner.beliefs() == {}


DISPUTED = [
    "a [0.6, 1]",
    "a -> b",
    "b -> c",
    "not c [0.3, 0.85]",
    "known c & known a -> not a [0.7, 1]",
]


def test_a_disputed_loop_is_one_computation_whether_exact_or_sampled():
    exact, sampled = (Reasoner(parse(DISPUTED), **o).beliefs() for o in ({}, {"budget": 0}))
    assert {belief.status for belief in exact.values()} == {"exact"}
    assert {belief.status for belief in sampled.values()} == {"estimate"}
    worlds = Worlds(parse(DISPUTED))
    assert not worlds.differences(exact)
    assert not worlds.differences(sampled)


def test_a_loop_that_has_not_settled_is_not_called_exact(monkeypatch):
    monkeypatch.setattr("kbedit.reasoning.evaluation.cyclic.fixpoint._MOST_ROUNDS", 2)
    beliefs = Reasoner(parse(DISPUTED)).beliefs()
    assert {belief.status for belief in beliefs.values()} == {"estimate"}
    assert not Worlds(parse(DISPUTED)).differences(beliefs)


def test_a_false_atom_in_a_loop_passes_nothing_on():
    lines = ["a [0.8, 1]", "a -> b [0.9, 1]", "not b", "b -> c", "c -> a"]
    assert [belief.range for belief in both_ways(lines, "b")] == [(0, 0)] * 2
    assert [belief.low for belief in both_ways(lines, "c")] == [0, 0]
