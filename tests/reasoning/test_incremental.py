"""Neither the history of edits nor the order of statements leaves a trace on the beliefs."""

from random import Random

import pytest

from kbedit.belief.ranges import UNKNOWN
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Change
from tests.oracle import random_bases
from tests.oracle.checks import atom, differences, parse
from tests.oracle.families import FAMILIES
from tests.oracle.writer import history

SEEDS = range(6)
each_kind = pytest.mark.parametrize("generate", [*FAMILIES, random_bases.tangle])
exact_and_sampled = pytest.mark.parametrize(
    "options", [{}, {"budget": 0}], ids=["exact", "sampled"]
)


def numbers(belief):
    flags = (belief.status == status for status in ("estimate", "cutoff", "contradiction"))
    return belief.c, belief.d, belief.conflict, belief.error, *flags


def differing(beliefs, others, tolerance=1e-9):
    found, expected = ({a: numbers(b) for a, b in side.items()} for side in (beliefs, others))
    return differences(found, expected, numbers(UNKNOWN), tolerance)


def problems(reasoner):
    return sorted((problem.severity, problem.cause) for problem in reasoner.problems())


@each_kind
@exact_and_sampled
@pytest.mark.sweep
def test_any_run_of_edits_equals_a_fresh_load_and_reports_what_moved(generate, options):
    moves = 0
    for seed in SEEDS:
        reasoner = Reasoner([], **options)
        for removed, added, lines in history(generate(seed), seed, length=10):
            context = "\n".join([f"seed {seed}: removed {removed}, added {added}", *lines])
            before = dict(reasoner.beliefs())
            changes = reasoner.update(parse(removed), parse(added))
            after = reasoner.beliefs()
            fresh = Reasoner(parse(lines), **options)
            assert not differing(after, fresh.beliefs()), context
            assert problems(reasoner) == problems(fresh), context
            moved = [
                (atom, before.get(atom, UNKNOWN), after.get(atom, UNKNOWN))
                for atom in before | after
                if before.get(atom, UNKNOWN) != after.get(atom, UNKNOWN)
            ]
            assert sorted(changes, key=str) == sorted(map(Change._make, moved), key=str), context
            moves += len(moved)
    assert moves > 10 * len(SEEDS)


@each_kind
@exact_and_sampled
@pytest.mark.sweep
def test_statement_order_does_not_matter(generate, options):
    for seed in SEEDS:
        lines = generate(seed)
        expected = Reasoner(parse(lines), **options).beliefs()
        for other in (lines[::-1], Random(seed).sample(lines, len(lines))):
            found = Reasoner(parse(other), **options).beliefs()
            assert not differing(found, expected), "\n".join(lines)


@each_kind
@pytest.mark.sweep
def test_removing_everything_leaves_nothing(generate):
    for seed in SEEDS:
        statements = parse(generate(seed))
        reasoner = Reasoner(statements)
        reasoner.beliefs()
        for statement in statements:
            reasoner.update([statement], [])
        assert (reasoner.beliefs(), reasoner.problems()) == ({}, []), seed


@each_kind
@pytest.mark.sweep
def test_changing_c1_forgets_what_was_held_back(generate):
    high, low = parse(["set c1 = 0.3"]), parse(["set c1 = 0.1"])
    for seed in SEEDS:
        lines = generate(seed)
        reasoner = Reasoner(high)
        for removed, added, _ in history(lines, seed, length=4):
            reasoner.beliefs()
            reasoner.update(parse(removed), parse(added))
        reasoner.update(high, low)
        assert not differing(reasoner.beliefs(), Reasoner(parse(lines) + low).beliefs()), seed
        reasoner.update(low, [])
        assert not differing(reasoner.beliefs(), Reasoner(parse(lines)).beliefs()), seed


def test_a_change_of_sources_travels_though_the_range_stays():
    reasoner = Reasoner(parse(["s [0.5, 1]", "t [0.5, 1]", "s -> p", "t -> q", "p & q -> both"]))
    assert reasoner.belief(atom("both")).low == 0.25
    (change,) = reasoner.update(parse(["t -> q"]), parse(["s -> q"]))
    assert (change.atom, change.after.low) == (atom("both"), 0.5)


def test_a_repeated_statement_holds_until_its_last_copy_goes():
    rule, reworded = parse(["p(?x) & q(?x) -> r(?x) [0.5, 1]", "q(?y) & p(?y) -> r(?y) [0.5, 1]"])
    reasoner = Reasoner([*parse(["p(Ann)", "q(Ann)"]), rule, reworded])
    assert reasoner.belief(atom("r(Ann)")).low == 0.5
    assert reasoner.update([rule], []) == []
    assert [change.after for change in reasoner.update([reworded], [])] == [UNKNOWN]


def test_changing_combine_reweighs_rules_whose_ranges_stay():
    dempster = parse(["set combine = dempster"])
    reasoner = Reasoner(parse(["a", "b", "a -> d 30 of 100", "b -> d 30 of 100"]))
    covered = reasoner.belief(atom("d"))
    (change,) = reasoner.update([], dempster)
    assert change.after.range == pytest.approx((0.1705, 0.2131), abs=5e-4)
    assert reasoner.update(dempster, []) == [(atom("d"), change.after, covered)]


def test_breaking_a_forbidden_loop_revives_its_atoms():
    closing = parse(["e -> a"])
    rest = parse(["not a", "not a -> c [0.69, 1]", "c -> d", "unknown d -> e"])
    reasoner = Reasoner(closing + rest)
    assert [problem.severity for problem in reasoner.problems()] == ["error"]
    reasoner.update(closing, [])
    assert reasoner.belief(atom("e")).range == pytest.approx((0.31, 1))


def test_a_setting_with_two_values_keeps_its_default_until_one_goes():
    rest, second = parse(["a 3 of 4", "set g = 1"]), parse(["set g = 0"])
    reasoner = Reasoner(rest + second)
    assert reasoner.settings.g == 0.05
    reasoner.update(second, [])
    assert reasoner.belief(atom("a")).range == (0.75, 0.75)


def test_trials_of_the_empty_name_are_not_those_of_statements_with_none():
    reasoner = Reasoner(parse(['"": a 0 of 0', "b 0 of 0", 'trial "" success']))
    assert reasoner.belief(atom("a")).low > 0
    assert reasoner.belief(atom("b")).range == (0, 1)


def test_a_network_that_only_an_idle_exception_joins_leaves_no_dead_atom_behind():
    """Nothing is `late`, so an edit to `wet` does not reach `sick` through the exception."""
    lines = [
        "out(?p) -> rain(?p) [0.2, 0.2]",
        "rain(?p) & bare(?p) -> wet(?p) [0.9, 0.9]",
        "not rain(?p) -> wet(?p) [0.1, 0.1]",
        "met(?p) -> flu(?p) [0.3, 0.3]",
        "flu(?p) -> sick(?p) unless wet(?p) & late(?p) [0.8, 0.8]",
        "not flu(?p) -> sick(?p) [0.1, 0.1]",
    ]
    lines += (f"{p}({who})" for p in ("out", "bare", "wet", "met", "sick") for who in ("Ann", "Bo"))
    reasoner = Reasoner(parse(lines))
    shown = dict(reasoner.beliefs())
    for removed, added in [
        (["bare(Ann)"], ["bare(Ann) [0.5, 1]"]),
        (["out(Ann)", "wet(Ann)"], []),
        ([], ["wet(Ann)"]),
        (["sick(Ann)"], []),
    ]:
        lines = [line for line in lines if line not in removed] + added
        shown |= {c.atom: c.after for c in reasoner.update(parse(removed), parse(added))}
        assert not differing(shown, Reasoner(parse(lines)).beliefs()), (removed, added)
