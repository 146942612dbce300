"""Testing a comparison on known values, and the comparisons that say its opposite."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from kbedit.conditions.arithmetic import calculator
from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.terms import (
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    ScoreTest,
    Variable,
)

ACCEPTED_SIGNS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
_OPPOSITES = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}
_FAILS = "fails "


def negated(comparison: Comparison) -> Comparison:
    """Return it with the opposite operator. Both fail where a side has no value; see `failing`."""
    return comparison._replace(operator=_OPPOSITES[comparison.operator])


def refuting_tests(test: ScoreTest) -> list[ScoreTest]:
    """Return the tests of which any one refutes this one. A score has no `!=`."""
    operators = "<>" if test.operator == "=" else [_OPPOSITES[test.operator]]
    return [ScoreTest(test.atom, each, test.threshold) for each in operators]


def failing(comparison: Comparison) -> Comparison:
    """Return a test that passes exactly where this one does not. Only `tester` can read it."""
    return comparison._replace(operator=_FAILS + comparison.operator)


def _reader(term: Expression, slots: Mapping[Variable, int]) -> Callable[[Sequence[Any]], Any]:
    return operator.itemgetter(slots[term]) if isinstance(term, Variable) else lambda row: term


def tester(
    comparison: Comparison, slots: Mapping[Variable, int]
) -> Callable[[Sequence[Any]], bool]:
    """Return a test of rows that hold each variable's value at its slot."""
    if comparison.operator.startswith(_FAILS):
        plain = comparison._replace(operator=comparison.operator.removeprefix(_FAILS))
        passes = tester(plain, slots)
        return lambda row: not passes(row)
    sides = comparison.left, comparison.right
    # Floats are in the same order as their decimals, so only arithmetic needs exact values.
    value_of = calculator if any(isinstance(side, Arithmetic) for side in sides) else _reader
    left, right = (value_of(side, slots) for side in sides)
    accepted = ACCEPTED_SIGNS[comparison.operator]

    def test(row: Sequence[Any]) -> bool:
        a, b = left(row), right(row)
        if a is None or b is None:
            return False
        if (isinstance(a, str) or isinstance(b, str)) and not _are_ordered(a, b):
            return comparison.operator == ("=" if a == b else "!=")
        return sign_of(a, b) in accepted

    return test


def holds(comparison: Comparison) -> bool:
    """Tell whether a comparison that has no variables is true."""
    return tester(comparison, {})(())


def passes(comparison: Comparison, value: Constant) -> bool:
    """Tell whether a comparison is true when its one variable has this value."""
    return tester(comparison, dict.fromkeys(comparison.variables(), 0))([value])


def _are_ordered(a: object, b: object) -> bool:
    """Tell whether they are two numbers, or two dates, which are in the order of their text."""
    if isinstance(a, str) and isinstance(b, str):
        return bool(as_date(a) and as_date(b))
    return isinstance(a, int | float) and isinstance(b, int | float)


def sign_of(a: Any, b: Any = 0) -> int:
    """Return the sign of `a - b`."""
    return int(a > b) - int(a < b)
