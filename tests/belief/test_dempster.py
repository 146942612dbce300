import random
from fractions import Fraction

import pytest

from kbedit.belief.dempster import combine
from kbedit.belief.ranges import Range, cover


def pairwise_rule(contributions):
    """The two-source formula, applied step by step in exact arithmetic."""
    c = d = Fraction(0)
    agreeing = Fraction(1)
    for c2, d2 in contributions:
        kept = 1 - (c * d2 + d * c2)
        c, d = 1 - (1 - c) * (1 - c2) / kept, 1 - (1 - d) * (1 - d2) / kept
        agreeing *= kept
    return float(c), float(d), float(1 - agreeing)


@pytest.mark.parametrize("seed", range(20))
def test_matches_the_pairwise_formula_in_any_order(seed):
    rng = random.Random(seed)
    cuts = [sorted(rng.sample(range(1, 100), 2)) for _ in range(rng.randint(2, 8))]
    exact = [(Fraction(low, 100), 1 - Fraction(high, 100)) for low, high in cuts]
    floats = [(float(c), float(d)) for c, d in exact]
    assert combine(floats)[:3] == pytest.approx(pairwise_rule(exact), abs=1e-12)
    assert combine(floats) == combine(floats[::-1])


def test_only_two_certainties_contradict():
    assert combine([(1, 0), (0, 1)]).status == "contradiction"
    assert combine([(1, 0), *[(0, 0.9)] * 5000])[:2] == (1, 0)
    balanced = combine([(0.9, 0), (0, 0.9)] * 5000)
    assert (balanced.status, balanced.low) == ("exact", pytest.approx(0.5))


def test_uncertain_evidence_never_adds_up_to_certainty():
    assert combine([(0.9, 0)] * 400).low < 1


def test_tiny_evidence_keeps_its_digits():
    assert combine([(1e-20, 0), (1e-20, 0)]).low == pytest.approx(2e-20, rel=1e-9, abs=0)


def test_the_cover_holds_every_range():
    assert cover([Range(0.2, 0.4), Range(0.5, 0.9)]) == (0.2, 0.9)
