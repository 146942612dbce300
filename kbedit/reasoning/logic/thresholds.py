"""Whether the weights of the things that hold add up to a threshold. All are whole and positive."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from kbedit.belief.dempster import ALMOST_CERTAIN

_MOST_SUMS = 200_000


@lru_cache(maxsize=64)
def partial_sums(weights: tuple[int, ...], threshold: int) -> list[list[int]] | None:
    """For each weight, the sums that it and those before it may be asked to reach.

    None if they are too many, which takes dozens of weights that have many digits each.
    """
    found, wanted, left, count = [], {threshold}, sum(weights), 0
    for weight in reversed(weights):
        found.append(sorted(wanted))
        left -= weight
        wanted = {s for each in wanted for s in (each, each - weight) if 0 < s <= left}
        if (count := count + len(wanted)) > _MOST_SUMS:
            return None
    return found[::-1]


def chance_of_reaching(chances: Sequence[float], weights: tuple[int, ...], threshold: int) -> float:
    """For things that are independent and uncertain, and whose partial sums are few enough."""
    levels = partial_sums(weights, threshold)
    assert levels is not None
    reached: dict[int, float] = {}
    for p, weight, sums in zip(chances, weights, levels, strict=True):
        reached = {
            s: p * reached.get(s - weight, s <= weight) + (1 - p) * reached.get(s, 0) for s in sums
        }
    return min(reached[threshold], ALMOST_CERTAIN)


def least_subsets(weights: Sequence[int], threshold: int) -> Iterator[tuple[int, ...]]:
    """The places of each set that reaches the threshold, and has no member to spare."""
    order = sorted(range(len(weights)), key=lambda place: -weights[place])
    due: list[tuple[tuple[int, ...], int, int, int]] = [((), 0, threshold, sum(weights))]
    while due:
        taken, step, lacking, left = due.pop()
        if lacking <= 0:
            yield taken
        elif lacking <= left:
            weight = weights[order[step]]
            due.append((taken, step + 1, lacking, left - weight))
            due.append(((*taken, order[step]), step + 1, lacking - weight, left - weight))
