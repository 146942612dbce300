"""Dempster's rule for independent evidence, and the arithmetic of chances around it."""

from collections.abc import Iterable, Sequence
from math import exp, expm1, fsum, inf, log1p, nextafter

from kbedit.belief.ranges import CONTRADICTION, UNKNOWN, Belief

# Only certain evidence gives 1. Rounding to it would turn a heavy conflict into a contradiction.
ALMOST_CERTAIN = nextafter(1.0, 0.0)


def complement(chance: float) -> float:
    return min(1 - chance, ALMOST_CERTAIN) if chance else 1.0


def ignorance(c: float, d: float) -> float:
    """1 − c − d, which is exactly 0 for a precise probability despite rounding."""
    if c and d:
        return 0.0 if 1 - c - d < 1e-14 else 1 - c - d
    return complement(c + d)


def _log_not(chance: float) -> float:
    return log1p(-chance) if chance < 1 else -inf


def _log_product(chances_of_not: Iterable[float]) -> float:
    """The logarithm of Π(1 − p). Thousands of factors cannot underflow, nor their order matter."""
    return fsum(map(_log_not, chances_of_not))


def log_chances(contributions: Sequence[tuple[float, float]]) -> tuple[float, float, float]:
    """The logarithms of the chances that none is for, that none is against, and of both."""
    if not contributions:
        return 0.0, 0.0, 0.0
    if len(contributions) == 1:
        [(c, d)] = contributions
        return _log_not(c), _log_not(d), _log_not(c + d if ignorance(c, d) else 1)
    return (
        _log_product([c for c, _ in contributions]),
        _log_product([d for _, d in contributions]),
        _log_product([c + d if ignorance(c, d) else 1 for c, d in contributions]),
    )


def combine(contributions: Sequence[tuple[float, float]]) -> Belief:
    """Dempster's rule over independent (c, d) pairs."""
    contributions = [pair for pair in contributions if any(pair)]
    if len(contributions) < 2:
        return Belief(*contributions[0]) if contributions else UNKNOWN
    none_for, none_against, none_at_all = log_chances(contributions)
    scale = max(none_for, none_against)
    if scale == -inf:
        return CONTRADICTION

    def only(no_other_side: float) -> float:
        if no_other_side <= none_at_all:
            return 0.0
        return exp(no_other_side - scale) * -expm1(none_at_all - no_other_side)

    only_for, only_against = only(none_against), only(none_for)
    agreeing = only_for + only_against + exp(none_at_all - scale)
    opposed = any(c for c, _ in contributions) and any(d for _, d in contributions)
    conflict = 1 - exp(scale) * agreeing if opposed else 0.0
    return Belief(
        1.0 if none_for == -inf else min(only_for / agreeing, ALMOST_CERTAIN),
        1.0 if none_against == -inf else min(only_against / agreeing, ALMOST_CERTAIN),
        min(max(conflict, 0.0), ALMOST_CERTAIN),
    )
