"""The values to try for a reading: one on each side of every threshold that it meets."""

import datetime
import math
import operator
from collections.abc import Collection, Iterator
from itertools import pairwise

from kbedit.conditions.comparisons import ACCEPTED_SIGNS, sign_of
from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.terms import Arithmetic, Comparison, Constant, Expression, Variable
from kbedit.language.vocabulary.predicates import Predicate

ANY_NAME = "something"

_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_DATES = (366, datetime.date.max.toordinal() - 366)
_SCALES = [10 ** (power / 4) for power in range(-24, 49)]  # where a computed threshold is sought


def values_to_try(predicate: Predicate, tests: Collection[Comparison]) -> list[Constant]:
    """Each test has one variable, which is the reading, though it may be deep in a formula."""
    if predicate.kind not in ("number", "date"):
        named = (side for test in tests for side in test[1:] if isinstance(side, Constant))
        others = () if predicate.is_closed else (*named, ANY_NAME)
        return list(dict.fromkeys([*predicate.values, *others]))
    is_date = predicate.kind == "date"
    low, high = _DATES if is_date else predicate.limits or (-math.inf, math.inf)
    cuts = sorted({x for test in tests for x in _thresholds(test, low, high) if low <= x <= high})
    usual = datetime.date.today().toordinal() if is_date else _between(low, high)
    points = [*(_between(a, b) for a, b in pairwise([low, *cuts, high]) if a < b), *cuts]
    if cuts and low < cuts[0] - 1:
        points[0] = math.ceil(cuts[0]) - 1
    by_outcome: dict[tuple[bool, ...], Constant] = {}
    for point in points if cuts else [usual]:
        whole = int(point) if is_date or point == int(point) else point
        value = datetime.date.fromordinal(int(whole)).isoformat() if is_date else whole
        by_outcome.setdefault(tuple(passes(test, value) for test in tests), value)
    return sorted(by_outcome.values())


def passes(test: Comparison, reading: Constant) -> bool:
    if isinstance(reading, str) and not as_date(reading):
        left, right = (reading if isinstance(side, Variable) else side for side in test[1:])
        return test.operator == ("=" if left == right else "!=")
    gap = _gap(test, _value(reading, 0))
    return not math.isnan(gap) and sign_of(round(gap, 9)) in ACCEPTED_SIGNS[test.operator]


def _between(low: float, high: float) -> float:
    """The first whole number, if there is one."""
    if low == -math.inf:
        return min(1, high - 1)
    whole = math.floor(low) + 1
    return whole if whole < high else round((low + high) / 2, 12)


def _thresholds(test: Comparison, low: float, high: float) -> Iterator[float]:
    for own, other in ((test.left, test.right), (test.right, test.left)):
        if isinstance(own, Variable) and isinstance(other, Constant):
            yield _value(other, 0)
            return
    places = {low, high, 0, *_SCALES, *(-each for each in _SCALES)}
    grid = sorted(x for x in places if low <= x <= high and math.isfinite(_gap(test, x)))
    for a, b in pairwise(grid):
        side = sign_of(_gap(test, a))
        if side != sign_of(_gap(test, b)):
            for _ in range(60):
                middle = (a + b) / 2
                a, b = (middle, b) if sign_of(_gap(test, middle)) == side else (a, middle)
            yield float(f"{b:.12g}") if abs(b) > 1e-12 else 0


def _gap(test: Comparison, reading: float) -> float:
    try:
        return _value(test.left, reading) - _value(test.right, reading)
    except (ZeroDivisionError, OverflowError):
        return math.nan


def _value(expression: Expression, reading: float) -> float:
    if isinstance(expression, Variable):
        return reading
    if isinstance(expression, Arithmetic):
        sides = _value(expression.left, reading), _value(expression.right, reading)
        return float(_OPERATIONS[expression.operator](*sides))
    if isinstance(expression, str):
        return day.toordinal() if (day := as_date(expression)) else math.nan
    return expression
