"""Cells and intervals, beside a scan of many values by the oracle's own arithmetic."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

from kbedit.conditions.cells import ANOTHER_NAME, cells
from kbedit.conditions.comparisons import negated
from kbedit.conditions.constraints import Constraints
from kbedit.conditions.domains import Values
from kbedit.conditions.intervals import Interval
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.declarations import Choices, Dates, Numbers
from kbedit.language.syntax.terms import Variable
from tests.oracle.conditions import passes, substitute

X, Y = Variable("x"), Variable("y")
SIGNS = ("<", "<=", "=", "!=", ">=", ">")


MOST_CELLS = 500


def joint_cells(tests, domains):
    """Return values of several variables for each way that the tests can come out together.

    Return also whether that is sure to be every way. It is not if a test might have no value, as
    on a division by zero, since only values with which every test has one are sought.
    """
    start = Constraints((), {key: Values.of(domain) for key, domain in domains.items()})
    found = []
    is_complete, waiting = True, [start]
    for _ in range(MOST_CELLS * (len(tests) + 1)):
        if not waiting or len(found) == MOST_CELLS:
            break
        so_far = waiting.pop()
        if len(so_far.tests) < len(tests):
            test = tests[len(so_far.tests)]
            is_complete &= so_far.has_opposite(test)
            sides = (Constraints([*so_far.tests, t], so_far.scope) for t in (negated(test), test))
            waiting += (side for side in sides if side.is_possible)
        elif (example := so_far.example()) is not None:
            found.append(example)
        else:
            is_complete = False
    return found, is_complete and not waiting


def comparisons(*texts):
    return parse_statement(f"p(?x, ?y) & {' & '.join(texts)} -> q").premises[1:]


def outcomes(tests, x, y=None):
    return tuple(passes(substitute(test, {X: x, Y: y})) for test in tests)


def formula(random, depth):
    if not depth:
        return random.choice(["?x", "?x", "1", "2", "0.5", "3"])
    left, right = (formula(random, random.randrange(depth)) for _ in range(2))
    return f"({left} {random.choice('+-*/')} {right})"


@pytest.mark.parametrize("seed", range(30))
def test_every_value_comes_out_as_the_witness_of_its_cell_does(seed):
    random = Random(seed)
    texts = (f"?x * {formula(random, 2)} {random.choice(SIGNS)} {n}" for n in (1, 4))
    tests = comparisons(*texts, f"?x {random.choice(SIGNS)} 2")
    found = cells(tests, random.choice([Numbers((-5, 5)), Numbers()]))
    assert all(outcomes(tests, cell.witness) == cell.outcomes for cell in found.cells)
    for tenths in range(-50, 51) if found.is_complete else ():
        [cell] = [each for each in found.cells if Fraction(tenths, 10) in each.interval]
        assert outcomes(tests, tenths / 10) == cell.outcomes


@pytest.mark.parametrize(
    ("texts", "domain", "witnesses"),
    [
        ([], Numbers((30, 45)), [31]),
        (["?x > 38"], Numbers((30, 45)), [37, 39]),
        (["?x - 37 > 3", "?x >= 40"], Numbers(), [39, 40, 41]),
        (["?x > 50"], Numbers((30, 45)), [31]),
        (["?x >= 45"], Numbers((30, 45)), [44, 45]),
        (["(?x - 37) * (?x - 37) < 0.25"], Numbers((30, 45)), [36, 37]),
        (["(?x - 37.123) * (?x - 37.123) <= 0"], Numbers(), [37, 37.123]),
        (["?x * ?x > 2", "?x > 0"], Numbers((0, 10)), [0, 1, 2]),
        (["70 / (?x * ?x) >= 30"], Numbers((1, 2.5)), [1, 2]),
        (['?x > "2026-03-01"', '?x < "2026-03-02"'], Dates(), ["2026-02-28", "2026-03-03"]),
        (['"2026-03-10" - ?x = 9'], Dates(), ["2026-02-28", "2026-03-01"]),
        (["?x = red"], Choices(("red", "green", "blue")), ["red", "green", "blue"]),
        (["?x != pink"], Choices(("red",), True), ["red", "pink", ANOTHER_NAME]),
    ],
)
def test_witnesses_are_round_and_near_the_thresholds(texts, domain, witnesses):
    found = cells(comparisons(*texts) if texts else (), domain)
    assert (found.witnesses(), found.is_complete) == (witnesses, True)


def test_a_search_that_is_cut_short_says_so_and_keeps_what_it_found():
    tests = comparisons("?x * ?x - 74 * ?x + 1369 < 0.25")
    found = cells(tests, Numbers((30, 45)))
    assert not found.is_complete
    assert {outcomes(tests, each) for each in found.witnesses()} == {(True,), (False,)}


def test_two_readings_are_cut_together():
    tests = comparisons("?x / (?y * ?y) >= 30", "?x / (?y * ?y) < 18.5", "?x > 100")
    found, is_complete = joint_cells(tests, {X: Numbers((30, 250)), Y: Numbers((1, 2.5))})
    grid = product(range(30, 251, 10), (1, 1.5, 2, 2.5))
    assert {outcomes(tests, each[X], each[Y]) for each in found} == {
        outcomes(tests, x, y) for x, y in grid
    }
    assert is_complete


@pytest.mark.parametrize("seed", range(5))
def test_what_is_proved_of_undeclared_values_holds_of_numbers_dates_and_names(seed):
    random, proved = Random(seed), 0
    lefts = ["?x", "?x", "?y", "?y", "?x - ?y", "?x * 2", "2 / ?y"]
    rights = [*lefts, "1", "2", "red", '"2026-03-02"']
    values = [0, 0.5, 1, 2, 3, "red", "green", "2026-03-01", "2026-03-02", "2026-03-03"]
    for _ in range(120):
        pairs = ((random.choice(lefts), random.choice(rights)) for _ in range(3))
        *given, wanted = comparisons(*(f"{a} {random.choice(SIGNS)} {b}" for a, b in pairs))
        fitting = [pair for pair in product(values, values) if all(outcomes(given, *pair))]
        constraints = Constraints(given, {})
        assert constraints.is_possible or not fitting, given
        if fitting and constraints.implies(wanted):
            proved += 1
            assert all(outcomes([wanted], *pair)[0] for pair in fitting), (given, wanted)
    assert proved


def test_arithmetic_on_intervals_holds_every_result():
    ends = [(n, side) for n in (-2, 0, 1) for side in (-1, 0, 1)]
    lows = [Interval().low, *(end for end in ends if end[1] >= 0)]
    highs = [Interval().high, *(end for end in ends if end[1] <= 0)]
    intervals = [Interval(low, high) for low, high in product(lows, highs) if low <= high]
    numbers = [-3, -2, Fraction(-1, 2), 0, Fraction(1, 2), 1, 3]
    for a, b in product(intervals, intervals):
        difference, times, quotient = a - b, a * b, a * b.reciprocal()
        for x, y in product(filter(a.__contains__, numbers), filter(b.__contains__, numbers)):
            assert x - y in difference and x * y in times
            assert not y or Fraction(x) / y in quotient
