"""Testing comparisons, and telling when some imply another."""

import operator
from collections.abc import Callable, Collection, Mapping
from math import isclose
from typing import Any

from kbedit.language.syntax.terms import Arithmetic, Comparison, Expression, Variable
from kbedit.reasoning.grounding.relations import Row

_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_ACCEPTED_SIGNS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


def _calculator(expression: Expression, slots: Mapping[Variable, int]) -> Callable[[Row], Any]:
    """The expression's value in a row, or None where its arithmetic fails."""
    if isinstance(expression, Variable):
        return operator.itemgetter(slots[expression])
    if not isinstance(expression, Arithmetic):
        return lambda row: expression
    operation = _OPERATIONS[expression.operator]
    left, right = _calculator(expression.left, slots), _calculator(expression.right, slots)

    def calculate(row: Row) -> Any:
        a, b = left(row), right(row)
        if not isinstance(a, int | float) or not isinstance(b, int | float):
            return None
        try:
            return operation(a, b)
        except ArithmeticError:
            return None

    return calculate


def tester(comparison: Comparison, slots: Mapping[Variable, int]) -> Callable[[Row], bool]:
    """A test of rows that hold each variable's value at its slot."""
    left, right = _calculator(comparison.left, slots), _calculator(comparison.right, slots)
    accepted = _ACCEPTED_SIGNS[comparison.operator]
    rounds = isinstance(comparison.left, Arithmetic) or isinstance(comparison.right, Arithmetic)

    def test(row: Row) -> bool:
        a, b = left(row), right(row)
        if a is None or b is None:
            return False
        if isinstance(a, str) or isinstance(b, str):
            return comparison.operator == ("=" if a == b else "!=")
        # People write decimals: 0.1 + 0.2 is 0.3.
        inexact = rounds and (isinstance(a, float) or isinstance(b, float))
        try:
            return (0 if inexact and isclose(a, b, rel_tol=1e-14) else _sign(a, b)) in accepted
        except OverflowError:
            return False

    return test


def _sign(a: float, b: float) -> int:
    return (a > b) - (a < b)


def _as_threshold(comparison: Comparison) -> tuple[Expression, set[int], Expression]:
    """As (subject, accepted signs, bound), written one way whichever way round it was stated."""
    left, right, signs = comparison.left, comparison.right, _ACCEPTED_SIGNS[comparison.operator]
    if (isinstance(left, int | float | str), repr(left)) > (
        isinstance(right, int | float | str),
        repr(right),
    ):
        return right, {-sign for sign in signs}, left
    return left, signs, right


def follows(comparison: Comparison, assumed: Collection[Comparison]) -> bool:
    """Whether it holds whenever the assumed ones do: `?t > 14` follows from `?t > 52`."""
    if not comparison.variables():
        return tester(comparison, {})(())
    subject, accepted, bound = _as_threshold(comparison)
    possible = {0} if subject == bound else {-1, 0, 1}
    for other_subject, signs, other_bound in map(_as_threshold, assumed):
        if other_subject != subject:
            continue
        if other_bound == bound:
            possible &= signs
        elif isinstance(bound, int | float) and isinstance(other_bound, int | float):
            side = _sign(other_bound, bound)
            if -side not in signs:
                possible &= {side}
        elif signs == {0} and isinstance(other_bound, str) and isinstance(bound, str):
            return comparison.operator == "!="
    return possible <= accepted
