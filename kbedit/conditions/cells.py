"""The cells into which some tests cut the values of one reading or choice."""

import math
from collections import deque
from collections.abc import Collection, Iterator
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from kbedit.conditions.comparisons import ACCEPTED_SIGNS, tester
from kbedit.conditions.domains import DATE, NUMBER, Values
from kbedit.conditions.expressions import (
    as_threshold,
    difference,
    image,
    is_defined,
    is_undefined,
    sorts_of,
    subexpressions,
)
from kbedit.conditions.intervals import Interval, Number, as_number, from_number
from kbedit.language.syntax.declarations import Choices, Domain
from kbedit.language.syntax.terms import Comparison, Constant, Variable

ANOTHER_NAME = "something"

_MOST_BISECTIONS = 600  # for each test
_LARGEST = 10**100  # that can be written
_WRITABLE = Interval((-_LARGEST, 0), (_LARGEST, 0))
_SIGNS = {-1: Interval.of("<", 0), 0: Interval.of("=", 0), 1: Interval.of(">", 0)}


class Cell(NamedTuple):
    """Neighbouring values for which every test comes out the same."""

    witness: Constant  # one of them
    outcomes: tuple[bool, ...]  # of the tests, in their order
    interval: Interval | None = None  # of a number or date


class Partition(NamedTuple):
    cells: list[Cell]
    is_complete: bool = True  # if not, the tests may come out in further ways inside some cell

    def witnesses(self) -> list[Constant]:
        """Return every value of a choice, or else a value for each way that the tests come out."""
        found: dict[object, Constant] = {}
        for cell in self.cells:
            found.setdefault(cell.outcomes if cell.interval else cell, cell.witness)
        return list(found.values())


def cells(tests: Collection[Comparison], domain: Domain | None) -> Partition:
    """Cut the domain by tests that each have one variable, which stands for the value."""
    values = Values.of(domain)
    if values.listed is None and (domain is None or isinstance(domain, Choices)):
        return _of_any_value(tests, domain.values if domain else ())
    return cells_within(tests, values)


def cells_within(tests: Collection[Comparison], values: Values) -> Partition:
    """Cut a list, or an interval of numbers or of dates."""
    testers = [tester(test, dict.fromkeys(test.variables(), 0)) for test in tests]

    def outcomes(value: Constant) -> tuple[bool, ...]:
        return tuple(each([value]) for each in testers)

    if values.listed is not None:
        return Partition([Cell(value, outcomes(value)) for value in values.listed])
    searches = [_cuts(test, values) for test in tests]
    cuts = sorted({cut for found, _ in searches for cut in found if cut in values.span})
    points = [Interval.of("=", cut) for cut in cuts]
    pieces = [
        Cell(witness, outcomes(witness), piece)
        for piece in sorted([*points, *values.span.without(points)])
        if (witness := _witness(piece, values)) is not None
    ]
    merged = [_merged(list(run), values) for _, run in groupby(pieces, lambda each: each.outcomes)]
    # A witness from a whole run is rounder, but if the search was cut short it may not do.
    checked = [
        cell if outcomes(cell.witness) == cell.outcomes else cell._replace(witness=sure)
        for cell, sure in merged
    ]
    return Partition(checked, all(is_complete for _, is_complete in searches))


def _of_any_value(tests: Collection[Comparison], listed: tuple[Constant, ...]) -> Partition:
    """Try the values that are listed or tested for, another name, and any useful number or date."""
    parts = (part for test in tests for side in test[1:] for part in subexpressions(side))
    named = [part for part in parts if isinstance(part, Constant)]
    another = ANOTHER_NAME
    while another in named or another in listed:
        another += " else"
    found = cells_within(tests, Values.among(dict.fromkeys([*listed, *named, another]))).cells
    seen, is_complete = {cell.outcomes for cell in found}, True
    for sorts in (NUMBER, DATE):
        ordered = cells_within(tests, Values(sorts))
        is_complete &= ordered.is_complete
        found += (cell for cell in ordered.cells if cell.outcomes not in seen)
    return Partition(found, is_complete)


def _merged(run: list[Cell], values: Values) -> tuple[Cell, Constant]:
    """Join neighbouring cells. Return the result, and a witness that has been tested."""
    first, last = run[0].interval, run[-1].interval
    assert first and last
    interval = Interval(first.low, last.high)
    witness = _witness(interval, values)
    tested = run[0].witness
    return Cell(tested if witness is None else witness, run[0].outcomes, interval), tested


def _witness(interval: Interval, values: Values) -> Constant | None:
    """Return a round value in the interval, near a threshold, or None if none can be written."""
    span = values.span
    inside = Interval((interval.low[0], 1), (interval.high[0], -1)).whole()
    candidates = []
    if not inside.is_empty:
        is_lowest = interval.low == span.low and interval.high != span.high
        end = inside.high[0] if is_lowest else inside.low[0]
        is_uncut_date = interval == span and values.sorts == DATE
        candidates += [] if isinstance(end, float) or is_uncut_date else [end]
        candidates += [0] if is_uncut_date and 0 in interval else []
    if not values.is_stepped:
        candidates.append(interval.round_value())
    elif not (whole := interval.whole()).is_empty:
        candidates.append(whole.round_value())
    written = (from_number(each, values.sorts == DATE) for each in candidates)
    return next((each for each in written if (as_number(each) or 0) in interval), None)


def _cuts(test: Comparison, values: Values) -> tuple[list[Number], bool]:
    """Return numbers between which the test comes out the same, and whether that is certain."""
    scope = dict.fromkeys(test.variables(), values)
    left, right = sorts_of(test.left, scope), sorts_of(test.right, scope)
    if not (left and right) or (difference(test) is None and "name" not in left | right):
        return [], True  # a side never has a value
    if is_defined(test.left, scope) and is_defined(test.right, scope):
        threshold = as_threshold(test)
        if left != right or (difference(test) or {}).keys() <= {None}:
            return [], True
        if threshold and isinstance(threshold.unknown, Variable):
            return [threshold.number], True
    return _bisect(test, values)


def _bisect(test: Comparison, values: Values) -> tuple[list[Number], bool]:
    """Split the values until interval arithmetic settles the test in each part, widest first."""
    variables = test.variables()
    passes = tester(test, dict.fromkeys(variables, 0))
    settled: list[tuple[Interval, bool | None]] = []
    waiting = deque([values.span & _WRITABLE])
    for _ in range(_MOST_BISECTIONS):
        if not waiting:
            break
        part = waiting.popleft()
        outcome = _outcome(test, dict.fromkeys(variables, values._replace(interval=part)))
        if outcome is not None:
            settled.append((part, outcome))
        elif (middle := _middle(part, values)) is not None:
            point = Interval.of("=", middle)
            settled.append((point, passes([from_number(middle, values.sorts == DATE)])))
            halves = part.without([point])
            waiting += (h for h in halves if not (values.is_stepped and h.whole().is_empty))
    settled += ((part, None) for part in waiting)
    runs = groupby(sorted(settled, key=lambda each: each[0]), lambda each: each[1])
    ends = (end for _, run in runs for end in _outer_ends([part for part, _ in run]))
    return [end for end in ends if -_LARGEST < end < _LARGEST], not waiting


def _outer_ends(run: list[Interval]) -> Iterator[Number]:
    return (end for end, _ in (run[0].low, run[-1].high) if not isinstance(end, float))


def _outcome(test: Comparison, scope: dict[Variable, Values]) -> bool | None:
    """Return how the test comes out for all these values, or None if that cannot be told."""
    if any(is_undefined(side, scope) for side in test[1:]):
        return False
    accepted = ACCEPTED_SIGNS[test.operator]
    if sorts_of(test.left, scope) == sorts_of(test.right, scope):
        gap = image(test.left, scope) - image(test.right, scope)
        outcomes = {sign in accepted for sign, side in _SIGNS.items() if not (gap & side).is_empty}
    else:
        outcomes = {test.operator == "!="}
    if True not in outcomes:
        return False
    is_sure = False not in outcomes and all(is_defined(side, scope) for side in test[1:])
    return True if is_sure else None


def _middle(part: Interval, values: Values) -> Number | None:
    """Return a round number to split it at, or None if it holds none that can be written.

    Round numbers hit a round threshold exactly. A part that spans many orders of size is split
    by those, so that a search from 0 to 10^100 takes few steps.
    """
    if 0 in part:
        return 0
    if part.high < (0, 0):
        mirrored = _middle(-part, values)
        return None if mirrored is None else -mirrored
    low, high = Fraction(part.low[0]), Fraction(part.high[0])
    orders = _order(low) if low else -100, _order(high)
    if low < 1 < high:
        middle: Number = 1
    elif orders[1] - orders[0] > 2:
        middle = Fraction(10) ** (sum(orders) // 2)
    elif high * _LARGEST < 1000:
        return None
    else:
        quarter = (high - low) / 4
        middle = Interval((low + quarter, 0), (high - quarter, 0)).round_value()
    if values.is_stepped and middle.denominator > 1:
        middle = part.whole().round_value()
    written = as_number(from_number(middle))
    return written if written is not None and written in part else None


def _order(number: Fraction) -> int:
    return math.floor(math.log10(number))
