"""The worlds in which enough of some things hold."""

from collections.abc import Sequence

from kbedit.reasoning.logic.thresholds import partial_sums
from kbedit.reasoning.worlds.sets import Worlds


def reaching(worlds: Worlds, sets: Sequence[int], weights: tuple[int, ...], threshold: int) -> int:
    """Where the weights of the sets that hold a world add up to the threshold."""
    levels = partial_sums(weights, threshold)
    if levels is None:
        return _by_binary_addition(worlds, sets, weights, threshold)
    reached: dict[int, int] = {}
    for holds, weight, sums in zip(sets, weights, levels, strict=True):
        reached = {
            s: worlds.either(
                reached.get(s, worlds.never),
                holds if s <= weight else worlds.both(holds, reached.get(s - weight, worlds.never)),
            )
            for s in sums
        }
    return reached[threshold]


def _by_binary_addition(
    worlds: Worlds, sets: Sequence[int], weights: tuple[int, ...], threshold: int
) -> int:
    """Each binary digit of the sum is a set of worlds. The top one is set at the threshold."""
    width = sum(weights).bit_length()
    start = (1 << width) - threshold
    digits = [worlds.always if start >> place & 1 else worlds.never for place in range(width + 1)]

    def add(a: int, b: int) -> tuple[int, int]:
        carry = worlds.both(a, b)
        return worlds.without(worlds.either(a, b), carry), carry

    for holds, weight in zip(sets, weights, strict=True):
        carry = worlds.never
        for place, digit in enumerate(digits):
            partial, first = add(digit, holds if weight >> place & 1 else worlds.never)
            digits[place], second = add(partial, carry)
            carry = worlds.either(first, second)
    return digits[width]
