"""A shared ancestor counts once, so a sign at the reference's own rate changes nothing."""

from itertools import combinations, product
from math import prod
from random import Random

import pytest

from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import atom, parse

SIGNS = "abcde"
VALUES = ("A", "B", "C")
each_kind = pytest.mark.parametrize("values", [VALUES[:2], VALUES], ids=["yes or no", "attribute"])


def shares(random, size):
    drawn = [random.uniform(0.15, 1) for _ in range(size)]
    return [each / sum(drawn) for each in drawn]


class Population:
    """A joint table. Given the conclusion, each sign depends on at most one earlier sign."""

    def __init__(self, random, values):
        self.values = values
        self.parent = {s: random.choice([None, *SIGNS[:n]]) for n, s in enumerate(SIGNS)}
        prior = dict(zip(values, shares(random, len(values)), strict=True))
        rate = {key: random.uniform(0.1, 0.9) for key in product(SIGNS, values, (False, True))}
        self.table = {}
        for value, *held in product(values, *[(False, True)] * len(SIGNS)):
            has = {sign for sign, is_held in zip(SIGNS, held, strict=True) if is_held}
            rates = ((s, rate[s, value, self.parent[s] in has]) for s in SIGNS)
            chance = prod(p if sign in has else 1 - p for sign, p in rates)
            self.table[value, frozenset(has)] = prior[value] * chance

    def line_of_descent(self, sign):
        return frozenset([sign, *self.line_of_descent(self.parent[sign])]) if sign else frozenset()

    def posterior(self, signs):
        masses = [
            sum(p for (own, has), p in self.table.items() if own == value and has >= signs)
            for value in self.values
        ]
        return [mass / sum(masses) for mass in masses]

    def classes(self, random):
        """Return sets of signs that cover them all, with every set that two of them share."""
        lines = [self.line_of_descent(sign) for sign in SIGNS]
        found = {frozenset(), *lines, *(random.choice(lines) | random.choice(lines) for _ in "123")}
        while new := {a & b for a, b in combinations(found, 2)} - found:
            found |= new
        return sorted(found, key=sorted)


def rules(signs, values, strengths):
    start = " & ".join(f"{sign}(?x)" for sign in sorted(signs)) + " ->" if signs else "base"
    if len(values) == 2:
        return [f"{start} ill(?x) {strengths[0]}"]
    return [f"{start} dx(?x, {value}) {s}" for value, s in zip(values, strengths, strict=True)]


def reasoner_for(values, lines):
    declared = [f"goal dx(?x, {{{', '.join(values)}}})"] * (len(values) > 2)
    return Reasoner(parse([*declared, *lines, *(f"{sign}(Ann)" for sign in (*SIGNS, "tall"))]))


def goal(values):
    return atom("ill(Ann)" if len(values) == 2 else "dx(Ann, A)")


@each_kind
def test_independent_weights_give_the_true_posterior_however_the_classes_nest(values):
    grouped = 0
    for seed in range(60):
        random = Random(seed)
        population, lines = Population(random, values), []
        for signs in population.classes(random):
            lines += rules(signs, values, [f"[{p:.12f}]" for p in population.posterior(signs)])
        reasoner = reasoner_for(values, lines)
        truth, (low, high) = (
            population.posterior(frozenset(SIGNS))[0],
            reasoner.belief(goal(values)).range,
        )
        assert low - 1e-9 <= truth <= high + 1e-9, lines
        reasoner.update([], parse(["set signs = independent"]))
        assert reasoner.belief(goal(values)).range == pytest.approx((truth, truth), abs=1e-9), lines
        (pool,) = reasoner.trace(goal(values)).pools
        grouped += bool(pool.weighing) and any(hasattr(r.own, "rows") for r in pool.weighing.rows)
    assert grouped >= 5


@each_kind
@pytest.mark.parametrize("is_counted", [False, True], ids=["precise", "counted"])
def test_a_sign_at_the_base_rate_moves_no_middle(values, is_counted):
    def strengths(chances, trials):
        return [f"{round(p * trials)} of {trials}" if is_counted else f"[{p:.9f}]" for p in chances]

    for seed in range(80):
        random = Random(seed)
        usual = shares(random, len(values))
        lines = rules((), values, strengths(usual, 40_000))
        for signs in {frozenset(random.sample(SIGNS, random.randint(1, 3))): 0 for _ in range(8)}:
            lines += rules(signs, values, strengths(shares(random, len(values)), 20_000))
        tall = rules(["tall"], values, strengths(usual, random.choice([10_000, 80_000])))
        before, after = (
            reasoner_for(values, b).belief(goal(values)) for b in (lines, lines + tall)
        )
        error = 0.01 if is_counted else 1e-6  # twice the standard error of 10,000 trials
        assert after.range.middle == pytest.approx(before.range.middle, abs=error), lines
