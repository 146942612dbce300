"""A range as a bar."""

from typing import NamedTuple

from kbedit.belief.ranges import Range


class Bar(NamedTuple):
    """Shares of its length, in whole per cent."""

    evidence_for: int
    uncertain: int
    evidence_against: int


def bar(shown: Range) -> Bar:
    low, high = round(100 * shown.low), round(100 * shown.high)
    return Bar(low, high - low, 100 - high)
