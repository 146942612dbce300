"""Attributes with one value, beyond the worked cases. Expected values are worked by hand."""

from math import prod

import pytest

from kbedit.belief.ranges import FALSE, UNKNOWN, Range
from kbedit.belief.values import Choice
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.answering import ask_by_resolution
from tests.oracle.checks import atom, parse
from tests.oracle.worlds import Worlds

ABC = "goal v({a, b, c})"


def ranges(lines, *goals, **options):
    """By forward chaining, once backward chaining is seen to agree."""
    reasoner = Reasoner(parse(lines), **options)
    found = [reasoner.belief(atom(goal)).range for goal in goals]
    asked = [reasoner.ask(Literal(atom(goal)))[0].belief.range for goal in goals]
    assert asked == [pytest.approx(each) for each in found]
    return [pytest.approx(each, abs=1e-9) for each in found]


def test_a_value_that_nothing_mentions_is_false_where_another_is_true():
    lines = ["term colour(?x, {...})", "colour(Car, blue) [0.8, 1]", "wants(Car, green)"]
    lines += ["not colour(?x, red) -> dull(?x)", "wants(?x, ?c) & not colour(?x, ?c) -> paint(?x)"]
    goals = "colour(Car, pink)", "dull(Car)", "paint(Car)", "colour(Van, pink)"
    assert ranges(lines, *goals) == [(0, 0.2), (0.8, 1), (0.8, 1), (0, 1)]


def test_two_values_of_a_closed_list_are_both_false_only_where_the_third_is_true():
    lines = [ABC, *(f"not v({value}) [0.5, 1]" for value in "abc"), "not v(a) & not v(b) -> x"]
    # Of eight even worlds, one is conflict, and one rules out just a and b.
    assert ranges(lines, "v(c)", "x") == [(1 / 7, 4 / 7), (1 / 7, 1)]


def test_a_sign_that_two_values_share_counts_once():
    lines = [ABC, "s [0.5, 1]", "s -> v(a) [0.5, 1]", "s -> v(b) [0.5, 1]"]
    # With s, a quarter each of a, b, neither and conflict.
    assert ranges(lines, "v(a)", "v(c)", "s") == [(1 / 7, 6 / 7), (0, 5 / 7), (0.5, 1)]
    estimate = Reasoner(parse(lines), budget=0).belief(atom("v(a)"))
    assert estimate.status == "estimate"
    assert estimate.range == pytest.approx((1 / 7, 6 / 7), abs=4 * estimate.error)


def test_two_hundred_rivals_are_exact_and_their_routes_add():
    lows = [0.1 + n / 250 for n in range(200)]
    lines = ["goal f({...})", "f(?v) -> broken", *(f"f({n}) [{p}, 1]" for n, p in enumerate(lows))]
    reasoner, odds = Reasoner(parse(lines)), [p / (1 - p) for p in lows]
    last, broken = reasoner.belief(atom("f(199)")), reasoner.belief(atom("broken"))
    assert (last.status, broken.status) == ("exact", "exact")
    assert last.low == pytest.approx(odds[-1] / (1 + sum(odds)))
    assert last.conflict == pytest.approx(1 - prod(1 - p for p in lows) * (1 + sum(odds)))
    assert broken.low == pytest.approx(sum(odds) / (1 + sum(odds)))


def test_declaring_an_attribute_and_taking_that_back():
    declaration = parse(["goal v({a, b})"])
    reasoner = Reasoner(parse(["v(a)"]))
    assert reasoner.update([], declaration) == [(atom("v(b)"), UNKNOWN, FALSE)]
    assert reasoner.update(declaration, []) == [(atom("v(b)"), FALSE, UNKNOWN)]


def test_a_trial_of_one_rate_in_a_class_moves_the_other_values():
    lines = [ABC, "set g = 1", "s", "one: s -> v(a) 1 of 4", "two: s -> v(b) 1 of 4"]
    reasoner = Reasoner(parse(lines))
    assert reasoner.belief(atom("v(c)")).range == pytest.approx((0.5, 0.5))
    reasoner.update([], parse(["trial one success"]))
    assert reasoner.belief(atom("v(c)")).range == pytest.approx((0.35, 0.35))


def test_two_certain_values_are_one_problem_that_names_both():
    reasoner = Reasoner(parse(["term urea(?p, number)", "urea(Ann, 9)", "urea(Ann, 5)"]))
    (problem,) = reasoner.problems()
    assert problem.cause.startswith("urea of Ann is a contradiction")
    assert "`urea(Ann, 5)` and `urea(Ann, 9)`" in problem.cause


def test_a_cover_is_offered_a_base_rate_for_each_value():
    (problem,) = Reasoner(parse([ABC, "s", "t", "s -> v(a) [0.6]", "t -> v(b) [0.7]"])).problems()
    offered = problem.fixes[0].replacement.splitlines()[:-1]
    assert offered == [f"base v({value}) 0 of 0" for value in "abc"]


@pytest.mark.parametrize("cutoffs", [{"c1": 0.6}, {"c2": 0}])
def test_a_cutoff_never_leaves_out_a_rival(cutoffs):
    lines = [ABC, "s", "s -> v(a) [0.8, 1]", "s -> v(b) [0.5, 1]"]
    reasoner = Reasoner(parse(lines), cutoffs)
    (answer,) = reasoner.ask(Literal(atom("v(a)")))
    assert (answer.belief.low, reasoner.belief(atom("v(a)")).low) == pytest.approx((2 / 3, 2 / 3))
    assert {str(step.atom) for step in answer.steps} == {"v(a)", "v(b)", "s"}


def test_a_proof_by_cases_meets_the_rival_values():
    lines = [ABC, "v(b) [0.5, 1]", "p", "one: p -> q | r [0.8, 1]", "two: q -> v(a)"]
    lines += ["three: r -> v(a)"]
    (answer,) = ask_by_resolution(Reasoner(parse(lines)), Literal(atom("v(a)")))
    assert answer.belief.range == pytest.approx((2 / 3, 5 / 6))
    adopted = [*lines, "p -> v(a) from one & two & three"]
    assert ranges(adopted, "v(a)", "v(b)") == [(2 / 3, 5 / 6), (1 / 6, 1 / 3)]


def test_the_trace_shows_the_rivals_and_what_each_kind_of_source_says():
    lines = [ABC, "s", "s -> v(a) [0.6]", "t", "t -> v(b) [0.5, 1]"]
    trace = Reasoner(parse(lines)).trace(atom("v(a)"))
    assert {(each.rival, each.pooled) for each in trace.supports} == {
        (None, True),
        (atom("v(b)"), False),
    }
    a, b, _ = trace.values
    assert (a.pooled, b.pooled, b.reasons.range) == ((0.6, 0.6), (0, 0.4), (0.5, 1))
    assert a.belief.low == pytest.approx(0.3 / 0.7)


def test_the_trace_of_a_value_shows_alternatives_that_cannot_choose():
    lines = [ABC, "s [0.5, 1]", "s -> v(a) | v(b) [0.75, 1]"]
    supports = Reasoner(parse(lines)).trace(atom("v(a)")).supports
    assert {each.statement for each in supports} == set(parse(lines[2:]))


@pytest.mark.parametrize(
    ("third", "high"), [(16, 1 / 135), (15, (3 + (1 + 4 * 133 / 134) ** 0.5) / 270)]
)
@pytest.mark.parametrize("base", [[], ["base v(d) 700 of 1000"]], ids=["alone", "with a parent"])
def test_other_values_cannot_have_had_more_than_the_trials_left_over(third, high, base):
    """The highs are equation (2) at g = 1, for 0 of 134 and 1 of 134."""
    lines = ["set g = 1", "set method = chebyshev", "goal v({a, b, c, d, e})", "s", *base]
    lines += [f"s -> v({v}) {n} of 134" for v, n in zip("abc", (108, 10, third), strict=True)]
    assert ranges(lines, "v(d)") == [(0, high)]
    assert not Worlds(parse(lines)).differences(Reasoner(parse(lines)).beliefs())


def test_a_base_rate_of_exactly_nothing_is_weighed_as_a_very_small_one():
    """One class rules c out, which doubles a and b alike: from 1/3 each to 2/3 each."""
    lines = [ABC, "set g = 1", "base v(a) 0 of 4", "p", "q", "p -> v(a) 1 of 3", "q -> v(c) 0 of 9"]
    reasoner = Reasoner(parse(lines))
    assert reasoner.belief(atom("v(a)")).high == pytest.approx(0.5, abs=1e-6)
    assert not Worlds(parse(lines)).differences(reasoner.beliefs())


def test_a_parent_class_keeps_the_rates_that_are_overridden():
    """The stated priority leaves `kept` standing beside `middle`, which overrides the other."""
    lines = [ABC, "kept: base v(b) 100 of 400", "base v(a) 280 of 400", "p", "q"]
    lines += ["middle: p -> v(c) [0.2, 0.3]", "last: p & q -> v(c) 90 of 100"]
    statements = parse([*lines, "kept overrides last"])
    assert not Worlds(statements).differences(Reasoner(statements).beliefs())


def test_a_rule_that_cannot_apply_closes_no_cycle_of_overrides():
    lines = [ABC, "usual: base v(a) [0.5, 0.6]", "p", "p -> v(c) [0.1, 0.3]"]
    lines += ["sure: r -> v(c)", "usual overrides sure"]
    assert ranges([*lines, "not r"], "v(c)") == [(0.1, 0.3)]


def test_a_class_is_too_vague_or_not_as_a_whole_though_a_priority_names_part_of_it():
    """By itself, 3 of 4 could not be told from the general rule, and would not override it."""
    lines = [ABC, "set method = chebyshev", "p", "q", "general: p -> v(c) [0.95, 1]"]
    lines += ["p & q -> v(c) 3 of 4", "named: p & q -> v(a) 0 of 4", "general overrides named"]
    statements = parse(lines)
    assert not Worlds(statements).differences(Reasoner(statements).beliefs())


def test_a_source_whose_lows_sum_past_one_weighs_no_more_than_any_other():
    assert Choice.of([Range(0.9, 1.0), Range(0.6, 0.7)]).lows == pytest.approx([0.6, 0.4])
