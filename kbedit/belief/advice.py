"""What to do on a belief: the one rule that turns ranges into advice."""

from collections.abc import Mapping
from typing import TypeVar

from kbedit.belief.ranges import ROUNDING_SLACK, Belief, clear_best

T = TypeVar("T")

YES, NO, UNDECIDED = "yes", "no", "undecided"


def advice_on(belief: Belief) -> str:
    """Return yes if the whole range is above a half, no if it is below, or else undecided."""
    if belief.low > 0.5 + ROUNDING_SLACK:
        return YES
    return NO if belief.high < 0.5 - ROUNDING_SLACK else UNDECIDED


def advised_value(rivals: Mapping[T, Belief]) -> T | None:
    """Return the value with the highest middle, unless it ties or nothing speaks for it."""
    if any(each.status == "contradiction" for each in rivals.values()):
        return None
    best = clear_best({value: belief.range for value, belief in rivals.items()})
    return best if best is not None and rivals[best].low > 0 else None
