"""What to do on a belief: the one rule that turns ranges into advice."""

from collections.abc import Mapping
from typing import Any, TypeVar

from kbedit.belief.ranges import ROUNDING_SLACK, Belief, Range, clear_best
from kbedit.belief.rates import FLOATS

T = TypeVar("T")

YES, NO, UNDECIDED = "yes", "no", "undecided"


def advice_on(belief: Belief | Range, maths: Any = FLOATS) -> str:
    """Return yes if the whole range is above a half, no if it is below, or else undecided.

    With numpy for `maths`, the ends may be arrays of many cases.
    """
    otherwise = maths.where(belief.high < 0.5 - ROUNDING_SLACK, NO, UNDECIDED)
    advice: str = maths.where(belief.low > 0.5 + ROUNDING_SLACK, YES, otherwise)
    return advice


def is_spoken_for(value: Belief | Range) -> bool:
    """Say whether any evidence is for it, without which not even the best value is advised."""
    return value.low > 0


def advised_value(rivals: Mapping[T, Belief]) -> T | None:
    """Return the value with the highest middle, unless it ties or nothing speaks for it."""
    if any(each.status == "contradiction" for each in rivals.values()):
        return None
    best = clear_best({value: belief.range for value, belief in rivals.items()})
    return best if best is not None and is_spoken_for(rivals[best]) else None
