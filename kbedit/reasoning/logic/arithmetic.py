"""Exact arithmetic on numbers as they are written, so that 70.3 - 70.2 is 0.1."""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from kbedit.language.syntax.terms import Arithmetic, Constant, Expression, Variable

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
        if a is None or b is None or isinstance(a, str) or isinstance(b, str):
            return None
        return operation(a, b)

    return calculate
