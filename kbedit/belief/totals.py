"""What a score may come to."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from kbedit.belief.ranges import Belief


class Totals(NamedTuple):
    """The least and the greatest that a score can be, given what is sure."""

    least: int | float
    greatest: int | float

    def __str__(self) -> str:
        return str(self.least) if self.least == self.greatest else "{} to {}".format(*self)


def totals_of(points: Iterable[Fraction], criteria: Iterable[Belief]) -> Totals:
    """A criterion has evidence for it where it is met, and against it where it is refuted."""
    least = greatest = Fraction(0)
    for worth, belief in zip(points, criteria, strict=True):
        possible = [worth] * (belief.d < 1) + [Fraction(0)] * (belief.c < 1)
        least += min(possible)
        greatest += max(possible)
    return Totals(*(int(n) if n.denominator == 1 else float(n) for n in (least, greatest)))
