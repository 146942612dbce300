"""Testing a comparison on known values, and the comparisons that say its opposite."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from kbedit.conditions.arithmetic import NoValue, as_constant, calculator, exact, value_of
from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.terms import (
    Assignment,
    Comparison,
    Constant,
    Expression,
    Formula,
    Membership,
    ScoreTest,
    TagTest,
    Term,
    ValueTest,
    Variable,
)

ACCEPTED_SIGNS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
_OPPOSITES = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}
_FAILS = "fails "

_RowTest = Callable[[Sequence[Any]], bool]
_Test = TypeVar("_Test", ScoreTest, TagTest)


def negated(comparison: Comparison) -> Comparison:
    """Return it with the opposite operator. Both fail where a side has no value; see `failing`."""
    return comparison._replace(operator=_OPPOSITES[comparison.operator])


def refuting_tests(test: _Test) -> list[_Test]:
    """Return the tests of which any one refutes this one. Neither kind has `!=`."""
    operators = "<>" if test.operator == "=" else [_OPPOSITES[test.operator]]
    return [replace(test, operator=each) for each in operators]


def failing(comparison: Comparison) -> Comparison:
    """Return a test that passes exactly where this one does not. Only `tester` can read it."""
    return comparison._replace(operator=_FAILS + comparison.operator)


def _reader(term: Expression, slots: Mapping[Variable, int]) -> Callable[[Sequence[Any]], Any]:
    return operator.itemgetter(slots[term]) if isinstance(term, Variable) else lambda row: term


def tester(
    test: ValueTest, slots: Mapping[Variable, int], on_failure: Callable[[], None] = lambda: None
) -> _RowTest:
    """Return a test of rows that hold each variable's value at its slot.

    An assignment passes if it has a value. `on_failure` is called where the test means nothing.
    """
    match test:
        case Comparison():
            return _comparison_tester(test, slots, on_failure)
        case Assignment():
            calculate = calculator(test.expression, slots)
            return lambda row: as_constant(calculate(row)) is not None or _failed(on_failure)
        case Membership():
            element, values = (
                calculator(test.element, slots, on_failure),
                set(map(exact, test.values)),
            )
            return lambda row: (
                (found := element(row)) is not None and (found in values) == test.is_in
            )


def _failed(on_failure: Callable[[], None]) -> bool:
    on_failure()
    return False


def _comparison_tester(
    comparison: Comparison, slots: Mapping[Variable, int], on_failure: Callable[[], None]
) -> _RowTest:
    if comparison.operator.startswith(_FAILS):
        plain = comparison._replace(operator=comparison.operator.removeprefix(_FAILS))
        passes = tester(plain, slots)
        return lambda row: not passes(row)
    sides = comparison.left, comparison.right
    # Floats are in the same order as their decimals, so only a formula needs exact values.
    if any(isinstance(side, Formula) for side in sides):
        left, right = (calculator(side, slots, on_failure) for side in sides)
    else:
        left, right = (_reader(side, slots) for side in sides)
    accepted = ACCEPTED_SIGNS[comparison.operator]

    def test(row: Sequence[Any]) -> bool:
        a, b = left(row), right(row)
        if a is None or b is None:
            return False
        if (isinstance(a, str) or isinstance(b, str)) and not _are_ordered(a, b):
            if comparison.operator in ("=", "!="):
                return comparison.operator == ("=" if a == b else "!=")
            return _are_date_and_number(a, b) and _failed(on_failure)
        return sign_of(a, b) in accepted

    return test


def failure_finder(test: ValueTest, slots: Mapping[Variable, int]) -> _RowTest:
    """Return a quick test for the rows in which this one means nothing."""
    failures: list[None] = []
    passes = tester(test, slots, lambda: failures.append(None))

    def fails(row: Sequence[Any]) -> bool:
        failures.clear()
        return not passes(row) and bool(failures)

    return fails


def why_meaningless(test: ValueTest, bindings: Mapping[Variable, Term]) -> str | None:
    """Return why the test is neither true nor false of these values, if that is so."""
    parts = anatomy(test)
    try:
        values = [value_of(each, bindings) for each in parts.values]
    except NoValue as failure:
        return str(failure)
    is_mixed = parts.needs_order and _are_date_and_number(*values)
    return "a date is compared with a number" if is_mixed else None


def _are_date_and_number(a: object, b: object) -> bool:
    names = [each for each in (a, b) if isinstance(each, str)]
    return len(names) == 1 and as_date(names[0]) is not None


def holds(test: ValueTest) -> bool:
    """Tell whether a test that needs no more values is true."""
    return tester(test, {})(())


def passes(comparison: ValueTest, value: Constant) -> bool:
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
