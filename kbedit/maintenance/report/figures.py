"""Ranges as an expert reads them: in per cent, and as a bar."""

from decimal import Decimal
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


def per_cent(chance: float) -> str:
    """With digits enough that what is uncertain never reads as 0% or 100%."""
    share, places = 100 * chance, 0
    if 0 < share < 1:
        return f"{Decimal(f'{share:.2g}'):f}%"
    while chance < 1 and places < 14 and round(share, places) == 100:
        places += 1
    return f"{share:.{places}f}%"


def range_text(shown: Range) -> str:
    low, high = per_cent(shown.low), per_cent(shown.high)
    if low == high:
        return low
    if shown.high == 1:
        return f"at least {low}" if shown.low else "anything from 0% to 100%"
    return f"{low} to {high}" if shown.low else f"at most {high}"
