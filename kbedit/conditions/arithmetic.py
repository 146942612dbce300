"""Exact arithmetic on numbers as they are written, so that 70.3 - 70.2 is 0.1, and on dates."""

import operator
import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from fractions import Fraction
from functools import lru_cache
from typing import Any

from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.terms import (
    Arithmetic,
    Assignment,
    Constant,
    Expression,
    Term,
    Variable,
)

Exact = str | int | Fraction

_OPERATIONS: dict[str, Callable[[Any, Any], Exact | None]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: Fraction(a, b) if b else None,
}


def exact(constant: Constant) -> Exact:
    """A float stands for the decimal that it prints as, not for the binary fraction it holds."""
    return _as_written(constant) if isinstance(constant, float) else constant


@lru_cache(maxsize=4096)
def _as_written(number: float) -> Fraction:
    return Fraction(repr(number))


def calculator(
    expression: Expression, slots: Mapping[Variable, int]
) -> Callable[[Sequence[Any]], Exact | None]:
    """The expression's value in a row, or None for arithmetic on a name or a division by zero."""
    if isinstance(expression, Variable):
        slot = slots[expression]
        return lambda row: exact(row[slot])
    if not isinstance(expression, Arithmetic):
        value = exact(expression)
        return lambda row: value
    operation = _OPERATIONS[expression.operator]
    left, right = calculator(expression.left, slots), calculator(expression.right, slots)

    def calculate(row: Sequence[Any]) -> Exact | None:
        a, b = left(row), right(row)
        if a is None or b is None:
            return None
        if isinstance(a, str) or isinstance(b, str):
            return _on_dates(expression.operator, a, b)
        return operation(a, b)

    return calculate


def _on_dates(sign: str, a: Exact, b: Exact) -> Exact | None:
    """The days between two dates, or a date moved by whole days."""
    if sign == "+" and isinstance(b, str):
        a, b = b, a
    start = as_date(a) if isinstance(a, str) and sign in "+-" else None
    if start is None:
        return None
    if isinstance(b, str):
        other = as_date(b)
        return (start - other).days if other and sign == "-" else None
    day = start.toordinal() + (b if sign == "+" else -b)
    is_a_day = day.denominator == 1 and 1 <= day <= date.max.toordinal()
    return date.fromordinal(int(day)).isoformat() if is_a_day else None


def as_constant(value: Exact | None) -> Constant | None:
    """As it would be written. A number too large to write is no value."""
    if value is None or isinstance(value, str):
        return value
    if not -sys.float_info.max <= value <= sys.float_info.max:
        return None
    if value.denominator == 1:
        return int(value)
    rounded = float(value)
    return int(rounded) if rounded.is_integer() else rounded


def with_computed(
    conditions: Sequence[object], bindings: Mapping[Variable, Term]
) -> dict[Variable, Term]:
    """The bindings, and each value that the assignments can work out from their constants."""
    found = dict(bindings)
    due = [part for part in conditions if isinstance(part, Assignment)]
    for _ in due:
        for part in due:
            target, *inputs = part.variables()
            row = [found.get(variable, variable) for variable in inputs]
            if target not in found and not any(isinstance(each, Variable) for each in row):
                slots = {variable: slot for slot, variable in enumerate(inputs)}
                if (value := as_constant(calculator(part.expression, slots)(row))) is not None:
                    found[target] = value
    return found
