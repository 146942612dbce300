"""Ranges from trials and back again: the paper's section 2."""

from math import inf, sqrt
from statistics import NormalDist

from kbedit.belief.ranges import Range

METHODS = ("gaussian", "chebyshev")


def effective_gullibility(g: float, method: str) -> float:
    """The g to use in equations (2) and (4): 1/z² under the Gaussian approximation."""
    if method == "chebyshev" or g / 2 == 0:
        return g
    z = NormalDist().inv_cdf(g / 2)
    return 1 / z**2 if z else inf


def is_moderate(g: float, method: str) -> bool:
    """False at the ends of g's scale, where trials say nothing or are taken at their word."""
    return 1e-100 < effective_gullibility(g, method) < 1e100


def range_from_trials(successes: float, trials: float, g: float, method: str) -> Range:
    """Equation (2)."""
    g = effective_gullibility(g, method)
    if trials == 0 or g == 0:
        return Range(0.0, 1.0)
    if g == inf:
        return Range(successes / trials, successes / trials)
    failures = max(trials - successes, 0)
    root = sqrt(1 + 4 * g * successes * failures / trials)
    low = (1 + 2 * g * successes - root) / (2 * (1 + g * trials))
    high = (1 + 2 * g * successes + root) / (2 * (1 + g * trials))
    # Rounding must not invent evidence for a side that no trial has shown.
    return Range(max(low, 0.0) if successes else 0.0, min(high, 1.0) if failures else 1.0)


def trials_from_range(stated: Range, g: float, method: str) -> tuple[float, float]:
    """Equation (4): the successes and trials that an imprecise range is worth, for g above 0."""
    x, y = stated
    root = sqrt(x * y * (1 - x) * (1 - y))
    scale = effective_gullibility(g, method) * (x - y) ** 2
    successes = (x * y * ((1 - x) + (1 - y)) + (x + y) * root) / scale
    trials = (x * (1 - x) + y * (1 - y) + 2 * root) / scale
    return (trials if y == 1 else successes), trials


def revised_range(
    stated: Range | None, successes: float, trials: float, g: float, method: str
) -> Range:
    """The range of a statement that has a stated range, trials, or both."""
    if stated is None:
        return range_from_trials(successes, trials, g, method)
    if trials == 0 or effective_gullibility(g, method) < 1e-100 or stated.width < 1e-100:
        return stated
    earlier_successes, earlier_trials = trials_from_range(stated, g, method)
    return range_from_trials(earlier_successes + successes, earlier_trials + trials, g, method)
