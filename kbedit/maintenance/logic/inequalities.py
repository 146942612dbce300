"""Whether comparisons can hold together, and for which values, by Fourier-Motzkin elimination."""

import datetime
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from kbedit.conditions.arithmetic import exact
from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.terms import (
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    Variable,
    expression_variables,
)

_FIRST_DAY = datetime.date(2000, 1, 1)
_MOST_INEQUALITIES = 400
_MOST_BRANCHES = 64

# An unknown is a variable, or a product or quotient of variables taken as a whole.
Unknown = Variable | Arithmetic
Values = dict[Unknown, Fraction]
_Sum = dict[Unknown | None, Fraction]  # coefficients; None has the constant


class Undecided(Exception):
    """The question has outgrown its budget, so nothing is claimed either way."""


class _NoValue(Exception):
    """Arithmetic on a name or a division by zero, which fails every comparison."""


class _Inequality(NamedTuple):
    terms: _Sum  # their sum is at least zero
    is_strict: bool


def as_number(constant: Constant) -> Fraction | None:
    """A date is a count of days, and any other name has no number."""
    if not isinstance(constant, str):
        return Fraction(exact(constant))
    day = as_date(constant)
    return None if day is None else Fraction((day - _FIRST_DAY).days)


def as_constant(number: Fraction, is_date: bool = False) -> Constant:
    if is_date:
        day = _FIRST_DAY.toordinal() + math.floor(number)
        return str(datetime.date.fromordinal(min(max(day, 1), datetime.date.max.toordinal())))
    return int(number) if number.denominator == 1 else float(number)


def can_hold(tests: Sequence[Comparison]) -> bool:
    """False only if no values meet them all. Raises Undecided."""
    return _solve(tests, {}) is not None


def solution(tests: Sequence[Comparison], fixed: Values | None = None) -> Values | None:
    """Round values that meet them all, if some are found. Raises Undecided."""
    fixed = fixed or {}
    values = _solve(tests, fixed)
    product = next((each for each in values or () if isinstance(each, Arithmetic)), None)
    if values is None:
        return None
    if product is None:
        return values | fixed
    # With a value for the last factor or divisor, what is left is nearer to being linear.
    factor = next(each for each in reversed(expression_variables(product)) if each not in fixed)
    for guess in dict.fromkeys([values.get(factor, 1), 1, 2, 10, 100, Fraction(1, 2), -1]):
        if found := solution(tests, fixed | {factor: Fraction(guess)}):
            return found
    return None


def _solve(tests: Sequence[Comparison], fixed: Values) -> Values | None:
    inequalities, nonzero = [], []
    for operator, left, right in tests:
        try:
            gap = _sum(Arithmetic("-", left, right), fixed)
        except _NoValue:
            return None
        if operator == "!=":
            nonzero.append(gap)
        if operator in (">", ">=", "="):
            inequalities.append(_Inequality(gap, operator == ">"))
        if operator in ("<", "<=", "="):
            inequalities.append(_Inequality(_scaled(gap, -1), operator == "<"))
    waiting = [inequalities]
    for _ in range(_MOST_BRANCHES):
        if not waiting:
            return None
        if (values := _eliminate(system := waiting.pop())) is None:
            continue
        values = {key: Fraction(1) for gap in nonzero for key in gap if key is not None} | values
        zero = next((gap for gap in nonzero if not _total(gap, values)), None)
        if zero is None:
            return values
        waiting += ([*system, _Inequality(_scaled(zero, sign), True)] for sign in (-1, 1))
    raise Undecided


def _sum(expression: Expression, fixed: Values) -> _Sum:
    if isinstance(expression, Variable):
        return {None: fixed[expression]} if expression in fixed else {expression: Fraction(1)}
    if not isinstance(expression, Arithmetic):
        if (number := as_number(expression)) is None:
            raise _NoValue
        return {None: number}
    operator = expression.operator
    left, right = _sum(expression.left, fixed), _sum(expression.right, fixed)
    if operator in "+-":
        return _added(left, _scaled(right, -1 if operator == "-" else 1))
    if right.keys() <= {None}:
        factor = right.get(None, Fraction(0))
        if operator == "/" and not factor:
            raise _NoValue
        return _scaled(left, 1 / factor if operator == "/" else factor)
    if operator == "*" and left.keys() <= {None}:
        return _scaled(right, left.get(None, Fraction(0)))
    return {expression: Fraction(1)}


def _scaled(terms: _Sum, factor: Fraction | int) -> _Sum:
    return {key: each * factor for key, each in terms.items() if factor}


def _added(first: _Sum, second: _Sum) -> _Sum:
    sums = ((key, first.get(key, 0) + second.get(key, 0)) for key in first | second)
    return {key: Fraction(each) for key, each in sums if each}


def _total(terms: _Sum, values: Values) -> Fraction:
    parts = (each if key is None else each * values.get(key, 0) for key, each in terms.items())
    return sum(parts, Fraction(0))


def _eliminate(system: list[_Inequality]) -> Values | None:
    steps = []
    for unknown in {key: None for each in system for key in each.terms if key is not None}:
        above = [each for each in system if each.terms.get(unknown, 0) > 0]
        below = [each for each in system if each.terms.get(unknown, 0) < 0]
        if len(above) * len(below) > _MOST_INEQUALITIES:
            raise Undecided
        system = [each for each in system if unknown not in each.terms]
        system += _between(unknown, above, below)
        steps.append((unknown, above, below))
    if any((_total(each.terms, {}), not each.is_strict) < (Fraction(0), True) for each in system):
        return None
    values: Values = {}
    for unknown, above, below in reversed(steps):
        lows, highs = (
            [(-_total(each.terms, values) / each.terms[unknown], each.is_strict) for each in side]
            for side in (above, below)
        )
        high = min(highs, key=lambda bound: (bound[0], not bound[1]), default=None)
        values[unknown] = _round_value(max(lows, default=None), high)
    return values


def _between(
    unknown: Unknown, above: list[_Inequality], below: list[_Inequality]
) -> Iterator[_Inequality]:
    for low in above:
        for high in below:
            scaled = (_scaled(each.terms, 1 / abs(each.terms[unknown])) for each in (low, high))
            yield _Inequality(_added(*scaled), low.is_strict or high.is_strict)


def _round_value(low: tuple[Fraction, bool] | None, high: tuple[Fraction, bool] | None) -> Fraction:
    """Each bound is a number, and whether that number is left out."""
    if low is None:
        return Fraction(1 if high is None else math.ceil(high[0]) - 1)
    if high is None:
        return Fraction(math.floor(low[0]) + 1)
    middle = (low[0] + high[0]) / 2
    for places in range(15):
        for scaled in (math.floor(middle * 10**places), math.ceil(middle * 10**places)):
            value = Fraction(scaled, 10**places)
            if low <= (value, False) and (value, True) <= (high[0], not high[1]):
                return value
    return middle
