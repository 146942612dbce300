"""The interval that holds a function's results, for arguments in given intervals."""

import math
import sys
from collections.abc import Callable
from fractions import Fraction

from kbedit.conditions.arithmetic import FUNCTION_VALUES, NoValue
from kbedit.conditions.intervals import ALL_NUMBERS, Bound, Interval, Number, from_number

ZERO_AND_UP, ABOVE_ZERO = Interval.of(">=", 0), Interval.of(">", 0)
_SLACK = Fraction(1, 10**25)  # more than the error of an inexact result, relative to its size
_HAIR = Fraction(1, 10**210)  # less than any number is from a step, unless it is on one


def _apply(function: str, *args: object) -> Number:
    value = FUNCTION_VALUES[function](*args)
    assert not isinstance(value, str)
    return value


_OVERFLOW = (sys.float_info.max_10_exp + 1) * _apply("ln", 10)  # the power of e that is too large


def _rising(interval: Interval, at: Callable[[Number, int], Number]) -> Interval:
    """Return the image under a function that never falls, given its value beside a number."""

    def end(bound: Bound) -> Bound:
        number, side = bound
        return bound if isinstance(number, float) else (at(number, side), 0)

    return Interval(end(interval.low), end(interval.high))


def _inexact(function: str, interval: Interval, least: Number | float) -> Interval:
    """Return the image under a rising function, where `least` is what it comes down to."""

    def end(number: Number | float, outwards: int) -> Number | float:
        try:
            if not isinstance(number, float):
                value = _apply(function, number)
                return value + outwards * _SLACK * max(value, -value)
        except NoValue:
            pass
        return least if outwards < 0 or number <= 0 else math.inf

    low, high = end(interval.low[0], -1), end(interval.high[0], 1)
    return ALL_NUMBERS if high == -math.inf else Interval((low, 0), (high, 0))


def of_min(a: Interval, b: Interval) -> Interval:
    return Interval(min(a.low, b.low), min(a.high, b.high))


def of_max(a: Interval, b: Interval) -> Interval:
    return Interval(max(a.low, b.low), max(a.high, b.high))


def of_abs(a: Interval) -> Interval:
    return of_max(of_max(a, -a), Interval.of("=", 0))


def of_floor(a: Interval) -> Interval:
    return _rising(
        a, lambda number, side: math.ceil(number) - 1 if side < 0 else math.floor(number)
    )


def of_round(a: Interval, places: Interval | None = None) -> Interval:
    if not can_round(a, places):
        return ALL_NUMBERS
    digits = int(places.low[0]) if places else 0

    def at(number: Number, side: int) -> Number:
        return _apply("round", number + side * _HAIR / number.denominator, digits)

    return _rising(a, at)


def can_round(a: Interval, places: Interval | None = None) -> bool:
    return places is None or (places.is_point and places.low[0] in range(-100, 101))


def of_sqrt(a: Interval) -> Interval:
    return _inexact("sqrt", a, 0)


def of_ln(a: Interval) -> Interval:
    return _inexact("ln", a, -math.inf)


def of_exp(a: Interval) -> Interval:
    return _inexact("exp", Interval(min(a.low, (math.floor(_OVERFLOW), 0)), a.high), 0)


def can_exp(a: Interval) -> bool:
    return a.high[0] < _OVERFLOW - _SLACK * _OVERFLOW


def of_power(base: Interval, exponent: Interval) -> Interval:
    size = of_exp(exponent * of_ln(of_abs(base)))
    is_whole = _is_a_whole_number(exponent)
    if ZERO_AND_UP.includes(base) or (exponent.is_point and not (is_whole and exponent.low[0] % 2)):
        return size
    return -size if is_whole and base.high <= (0, 0) else Interval((-size).low, size.high)


def can_raise(base: Interval, exponent: Interval) -> bool:
    is_real = ZERO_AND_UP.includes(base) or _is_a_whole_number(exponent)
    is_finite = 0 not in base or ZERO_AND_UP.includes(exponent)
    return is_real and is_finite and can_exp(exponent * of_ln(of_abs(base)))


def cannot_raise(base: Interval, exponent: Interval) -> bool:
    has_no_root = (base & ZERO_AND_UP).is_empty and exponent.whole().is_empty
    return has_no_root or cannot_exp(exponent * of_ln(of_abs(base)))


def cannot_exp(a: Interval) -> bool:
    return a.low[0] > _OVERFLOW + _SLACK * _OVERFLOW


def _is_a_whole_number(interval: Interval) -> bool:
    return interval.is_point and interval == interval.whole()


def of_calendar(function: str, start: Interval, end: Interval) -> Interval:
    """Return the image of `years` or `months`: it rises with the end and falls with the start."""
    start, end = start.whole(), end.whole()
    low, high = (
        _apply(function, from_number(a, is_date=True), from_number(b, is_date=True))
        for (a, _), (b, _) in ((start.high, end.low), (start.low, end.high))
    )
    return Interval((low, 0), (high, 0))
