"""The value of a formula, on numbers and on dates.

Arithmetic is exact on numbers as they are written, so that 70.3 - 70.2 is 0.1. Roots, logarithms
and most powers have no exact value. They are worked out in decimal, which is the same on every
machine, with spare digits that are dropped at the end so that `ln(1000) / ln(10)` is 3.
"""

import math
import operator
import sys
from calendar import monthrange
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from decimal import Context, Decimal, Overflow
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.terms import (
    Arithmetic,
    Assignment,
    Call,
    Constant,
    Expression,
    Formula,
    Term,
    Variable,
    operands,
    show_term,
)

Number = int | Fraction
Exact = str | Number
_Calculation = Callable[[Sequence[Any]], Exact]

# These bound the size of every result, and so the time that any formula takes.
_WORKING = Context(prec=40, Emax=sys.float_info.max_10_exp, Emin=-400, traps=[Overflow])
_KEPT_DIGITS = 30
_MOST_EXACT_BITS = 1024  # in a whole power
_MOST_PLACES = 100  # to round to

_TOO_LARGE = "the result is too large"


class NoValue(ArithmeticError):
    """A formula has no value, for the reason in the message."""


def exact(constant: Constant) -> Exact:
    """A float stands for the decimal that it prints as, not for the binary fraction it holds."""
    return _as_written(constant) if isinstance(constant, float) else constant


@lru_cache(maxsize=4096)
def _as_written(number: float) -> Fraction:
    return Fraction(repr(number))


def as_constant(value: Exact | None) -> Constant | None:
    """Return the value as it would be written. A number too large to write is no value."""
    if value is None or isinstance(value, str):
        return value
    if not -sys.float_info.max <= value <= sys.float_info.max:
        return None
    if value.denominator == 1:
        return int(value)
    rounded = float(value)
    return int(rounded) if rounded.is_integer() else rounded


def calculator(
    expression: Expression,
    slots: Mapping[Variable, int],
    on_failure: Callable[[], object] = lambda: None,
) -> Callable[[Sequence[Any]], Exact | None]:
    """Return a function that gives the expression's value in a row, or None if it has none."""
    calculation = _rounded_calculation(expression, slots)
    if not isinstance(expression, Formula):
        return calculation

    def calculate(row: Sequence[Any]) -> Exact | None:
        try:
            return calculation(row)
        except NoValue:
            on_failure()
            return None

    return calculate


def value_of(expression: Expression, bindings: Mapping[Variable, Term]) -> Constant:
    """Return the value as it would be written. Raises NoValue, which says why there is none."""
    slots = {variable: slot for slot, variable in enumerate(bindings)}
    value = as_constant(_rounded_calculation(expression, slots)(list(bindings.values())))
    if value is None:
        raise NoValue(_TOO_LARGE)
    return value


def with_computed(
    conditions: Sequence[object], bindings: Mapping[Variable, Term]
) -> dict[Variable, Term]:
    """Return the bindings, and each value that the assignments can work out from constants."""
    found = dict(bindings)
    due = [part for part in conditions if isinstance(part, Assignment)]
    for _ in due:
        for part in due:
            if part.variable in found:
                continue
            target, *inputs = part.variables()
            row = [found.get(variable, variable) for variable in inputs]
            if not any(isinstance(each, Variable) for each in row):
                slots = {variable: slot for slot, variable in enumerate(inputs)}
                if (value := as_constant(calculator(part.expression, slots)(row))) is not None:
                    found[target] = value
    return found


def _rounded_calculation(expression: Expression, slots: Mapping[Variable, int]) -> _Calculation:
    """Return the calculation, which drops the spare digits of an inexact result."""
    calculation = _calculation(expression, slots)
    if not _is_inexact(expression):
        return calculation
    return lambda row: _without_spare_digits(calculation(row))


def _calculation(expression: Expression, slots: Mapping[Variable, int]) -> _Calculation:
    if isinstance(expression, Variable):
        slot = slots[expression]
        return lambda row: exact(row[slot])
    if isinstance(expression, Call):
        function = FUNCTION_VALUES[expression.function]
        # A last digit that is out by one must not take a value over a step.
        prepare = _rounded_calculation if expression.function in _STEPPED else _calculation
        args = [prepare(arg, slots) for arg in expression.args]
        return lambda row: function(*[arg(row) for arg in args])
    if not isinstance(expression, Arithmetic):
        value = exact(expression)
        return lambda row: value
    sign, operation = expression.operator, _OPERATIONS[expression.operator]
    left, right = _calculation(expression.left, slots), _calculation(expression.right, slots)

    def calculate(row: Sequence[Any]) -> Exact:
        a, b = left(row), right(row)
        if isinstance(a, str) or isinstance(b, str):
            return _on_dates(sign, a, b)
        return operation(a, b)

    return calculate


def _is_inexact(expression: Expression) -> bool:
    if isinstance(expression, Call) and expression.function in (*_STEPPED, *_DECIMAL):
        return expression.function in _DECIMAL
    if isinstance(expression, Arithmetic) and expression.operator == "^":
        return not isinstance(expression.right, int) or _is_inexact(expression.left)
    return isinstance(expression, Formula) and any(map(_is_inexact, operands(expression)))


def _without_spare_digits(value: Exact) -> Exact:
    if isinstance(value, str) or not value:
        return value
    magnitude = math.log10(abs(value.numerator)) - math.log10(value.denominator)
    return round(Fraction(value), _KEPT_DIGITS - math.ceil(magnitude))


def _shown(value: Exact) -> str:
    constant = as_constant(value)
    return "a huge number" if constant is None else show_term(constant)


def _number(value: Exact) -> Number:
    if isinstance(value, str):
        kind = "date" if as_date(value) else "name"
        raise NoValue(f"{show_term(value)} is a {kind}, not a number")
    return value


def _date(value: Exact) -> date:
    if isinstance(value, str) and (day := as_date(value)):
        return day
    raise NoValue(f'{_shown(value)} is not a date, which is a real day written like "2026-03-01"')


def _abs(value: Exact) -> Number:
    return max(number := _number(value), -number)


def _divide(a: Number, b: Number) -> Number:
    if not b:
        raise NoValue("it divides by zero")
    return Fraction(a, b)


def _in_decimal(function: Callable[..., Decimal], *args: Number) -> Number:
    try:
        return Fraction(function(*(_WORKING.divide(*arg.as_integer_ratio()) for arg in args)))
    except (Overflow, OverflowError, ValueError):  # a number too small to hold gives an infinity
        raise NoValue(_TOO_LARGE) from None


def _power(base: Number, exponent: Number) -> Number:
    if not base:
        return _divide(1, 0) if exponent < 0 else int(not exponent)
    if exponent.denominator != 1:
        if base < 0:
            raise NoValue(f"{_shown(base)} is negative, so its power must be a whole number")
        return _in_decimal(_WORKING.power, base, exponent)
    bits = max(base.numerator.bit_length(), base.denominator.bit_length())
    if bits * abs(int(exponent)) <= _MOST_EXACT_BITS:
        return Fraction(base) ** int(exponent)
    size = _in_decimal(_WORKING.power, _abs(base), exponent)
    return -size if base < 0 and exponent % 2 else size


def _square_root(value: Exact) -> Number:
    if (number := _number(value)) < 0:
        raise NoValue(f"{_shown(number)} is negative, and has no square root")
    return _in_decimal(_WORKING.sqrt, number)


def _logarithm(value: Exact) -> Number:
    if (number := _number(value)) <= 0:
        raise NoValue(f"{_shown(number)} is not above zero, and has no logarithm")
    return _in_decimal(_WORKING.ln, number)


def _round(value: Exact, places: Exact = 0) -> Number:
    """A half goes away from zero, as at school and in a spreadsheet."""
    number, places = _number(value), _number(places)
    if places.denominator != 1 or _abs(places) > _MOST_PLACES:
        wanted = f"a whole number of places, up to {_MOST_PLACES}"
        raise NoValue(f"round takes {wanted}, and not {_shown(places)}")
    step = Fraction(10) ** -int(places)
    size = math.floor(_abs(number) / step + Fraction(1, 2)) * step
    return -size if number < 0 else size


def _extreme(choose: Callable[[Sequence[Any]], Exact], *values: Exact) -> Exact:
    """The values are all numbers, or all dates, which are in the order of their text."""
    require = _date if isinstance(values[0], str) and as_date(values[0]) else _number
    for value in values:
        require(value)
    return choose(values)


def _months(first: Exact, second: Exact) -> int:
    """Return the whole calendar months between the dates. A month that lacks the day ends it."""
    start, end = _date(first), _date(second)
    months = 12 * (end.year - start.year) + end.month - start.month
    anniversary = min(start.day, monthrange(end.year, end.month)[1])
    return months - (end.day < anniversary) if start <= end else months + (end.day > anniversary)


def _on_dates(sign: str, a: Exact, b: Exact) -> Exact:
    """Return the days between two dates, or a date moved by whole days."""
    if sign == "+" and isinstance(b, str):
        a, b = b, a
    start = as_date(a) if isinstance(a, str) and sign in "+-" else None
    if start is None:
        return _OPERATIONS[sign](_number(a), _number(b))  # one of them is no number, and says so
    if sign == "-" and isinstance(b, str):
        return (start - _date(b)).days
    if (days := _number(b)).denominator != 1:
        raise NoValue(
            f"a date moves only by whole days, and not by {_shown(days)}; "
            "for an age, use `years(?from, ?to)`"
        )
    day = start.toordinal() + int(days if sign == "+" else -days)
    if not 1 <= day <= date.max.toordinal():
        raise NoValue("the date is outside the years 1 to 9999")
    return date.fromordinal(day).isoformat()


_OPERATIONS: dict[str, Callable[[Number, Number], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "^": _power,
}
_STEPPED: dict[str, Callable[..., Exact]] = {
    "floor": lambda value: math.floor(_number(value)),
    "round": _round,
}
_DECIMAL: dict[str, Callable[..., Exact]] = {
    "sqrt": _square_root,
    "exp": lambda value: _in_decimal(_WORKING.exp, _number(value)),
    "ln": _logarithm,
}
FUNCTION_VALUES: dict[str, Callable[..., Exact]] = {
    **_STEPPED,
    **_DECIMAL,
    "abs": _abs,
    "min": partial(_extreme, min),
    "max": partial(_extreme, max),
    "months": _months,
    "years": lambda first, second: int(_months(first, second) / 12),
}
