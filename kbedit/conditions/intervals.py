"""Intervals of exact numbers, whose ends may be left out. A date is a count of days."""

import datetime
import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from kbedit.conditions.arithmetic import as_constant, exact
from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.terms import Constant

Number = int | Fraction
# A place on the number line: just under a number (-1), at it (0) or just over it (1).
# The only floats are the two infinities.
Bound = tuple[Number | float, int]

_DAY_ZERO = datetime.date(2000, 1, 1).toordinal()
_LARGEST = 10**300


def as_number(constant: Constant) -> Number | None:
    """Return the exact value of a number or a date. Any other name has none."""
    value = exact(constant)
    if not isinstance(value, str):
        return value
    day = as_date(value)
    return None if day is None else day.toordinal() - _DAY_ZERO


def from_number(number: Number | float, is_date: bool = False) -> Constant:
    """Return the nearest number or date that can be written."""
    if is_date:
        day = max(1, min(number + _DAY_ZERO, datetime.date.max.toordinal()))
        return datetime.date.fromordinal(math.floor(day)).isoformat()
    written = as_constant(Fraction(max(-_LARGEST, min(number, _LARGEST))))
    assert written is not None
    return written


@dataclass(frozen=True, order=True, slots=True)
class Interval:
    """The numbers from `low` to `high`. `+`, `-` and `*` give all that such numbers can make."""

    low: Bound = (-math.inf, 0)
    high: Bound = (math.inf, 0)

    @staticmethod
    def of(operator: str, number: Number) -> "Interval":
        """Return the numbers that compare so with this one. The operator is not `!=`."""
        bound = (number, {"<": -1, ">": 1}.get(operator, 0))
        return Interval(
            ALL_NUMBERS.low if "<" in operator else bound,
            ALL_NUMBERS.high if ">" in operator else bound,
        )

    @property
    def is_empty(self) -> bool:
        return self.low > self.high

    @property
    def is_point(self) -> bool:
        return self.low == self.high

    @property
    def is_bounded(self) -> bool:
        return not (isinstance(self.low[0], float) or isinstance(self.high[0], float))

    def __contains__(self, number: Number) -> bool:
        return self.low <= (number, 0) <= self.high

    def includes(self, other: "Interval") -> bool:
        return self.low <= other.low and other.high <= self.high

    def touches(self, later: "Interval") -> bool:
        """Tell whether the later interval starts just where this one ends."""
        return later.low == (self.high[0], self.high[1] + 1)

    def __and__(self, other: "Interval") -> "Interval":
        return Interval(max(self.low, other.low), min(self.high, other.high))

    def without(self, others: Iterable["Interval"]) -> list["Interval"]:
        """Return, in rising order, the parts that none of the others covers."""
        holes, start = [], self.low
        for other in sorted(others):
            if other.low > start:
                holes.append(Interval(start, min((other.low[0], other.low[1] - 1), self.high)))
            start = max(start, (other.high[0], other.high[1] + 1))
        return [each for each in (*holes, Interval(start, self.high)) if not each.is_empty]

    def whole(self) -> "Interval":
        """Return the interval from the first whole number in it to the last."""
        (low, after), (high, before) = self.low, self.high
        if not isinstance(low, float):
            low = math.floor(low) + 1 if after else math.ceil(low)
        if not isinstance(high, float):
            high = math.ceil(high) - 1 if before else math.floor(high)
        return Interval((low, 0), (high, 0))

    def round_value(self) -> Number:
        """Return a number in it that has few digits, and is near its middle or its only end."""
        (low, _), (high, _) = self.low, self.high
        if isinstance(low, float):
            return 1 if isinstance(high, float) else math.ceil(high) - 1
        if isinstance(high, float):
            return math.floor(low) + 1
        middle = Fraction(low + high, 2)
        # No more places are needed than the width has zeros after its point.
        for places in range(len(str((high - low).denominator)) + 1):
            scaled = middle * 10**places
            for digits in (math.floor(scaled), math.ceil(scaled)):
                if (value := Fraction(digits, 10**places)) in self:
                    return value
        return middle

    def __neg__(self) -> "Interval":
        return Interval((-self.high[0], -self.high[1]), (-self.low[0], -self.low[1]))

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(_sum(self.low, other.low), _sum(self.high, other.high))

    def __sub__(self, other: "Interval") -> "Interval":
        return self + -other

    def __mul__(self, other: "Interval") -> "Interval":
        return _hull(
            [_product(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
        )

    def reciprocal(self) -> "Interval":
        """Return an interval that holds 1/x for each x in this one but zero."""
        if self.low < (0, 0) < self.high or self.low == (0, 0) == self.high:
            return ALL_NUMBERS
        if self.high <= (0, 0):
            return -(-self).reciprocal()
        (low, after), (high, before) = self.low, self.high
        return Interval(
            (0, 1) if isinstance(high, float) else (1 / Fraction(high), -before),
            (1 / Fraction(low), -after) if low else ALL_NUMBERS.high,
        )


ALL_NUMBERS = Interval()
ALL_DATES = Interval((1 - _DAY_ZERO, 0), (datetime.date.max.toordinal() - _DAY_ZERO, 0))


def _sum(first: Bound, second: Bound) -> Bound:
    for bound in (first, second):
        if isinstance(bound[0], float):
            return bound
    return first[0] + second[0], first[1] or second[1]


def _product(first: Bound, second: Bound) -> tuple[Number | float, bool]:
    """Return the product of two ends, and whether it is reached."""
    (a, a_side), (b, b_side) = first, second
    if a == 0 or b == 0:
        return 0, (0, 0) in (first, second)
    if isinstance(a, float) or isinstance(b, float):
        return (math.inf if (a > 0) == (b > 0) else -math.inf), True
    return a * b, not (a_side or b_side)


def _hull(corners: list[tuple[Number | float, bool]]) -> Interval:
    return Interval(
        min((value, 0 if is_reached else 1) for value, is_reached in corners),
        max((value, 0 if is_reached else -1) for value, is_reached in corners),
    )
