"""Solving linear inequalities exactly, by Fourier-Motzkin elimination."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from kbedit.conditions.expressions import Linear, added, scaled
from kbedit.conditions.intervals import ALL_NUMBERS, Interval, Number
from kbedit.language.syntax.terms import Expression

_MOST_INEQUALITIES = 400
_MOST_BRANCHES = 64

Solution = dict[Expression, Number]


class Undecided(Exception):
    """The question has outgrown its budget, so nothing is claimed either way."""


class _Inequality(NamedTuple):
    terms: Linear  # their sum is at least zero
    is_strict: bool


def solve(
    sums: Iterable[tuple[Linear, str]],
    bounds: Mapping[Expression, Interval],
    whole: Container[Expression | None],
) -> Solution | None:
    """Return round values with which each sum compares with zero as its operator says.

    Each unknown stays within its bounds, and is a whole number if it is in `whole`.
    Return None if there are no such values. This may raise Undecided.
    """
    system, nonzero = [], []
    for terms, operator in sums:
        if operator == "!=":
            nonzero.append(terms)
        if operator in (">", ">=", "="):
            system.append(_Inequality(terms, operator == ">"))
        if operator in ("<", "<=", "="):
            system.append(_Inequality(scaled(terms, -1), operator == "<"))
    waiting = [system]
    for _ in range(_MOST_BRANCHES):
        if not waiting:
            return None
        if (values := _eliminate(system := waiting.pop(), bounds, whole)) is None:
            continue
        # Where a sum is zero but must not be, or a whole number is not whole, try either side.
        broken = (key for key, value in values.items() if key in whole and value.denominator > 1)
        zeros = [terms for terms in nonzero if not _total(terms, values)]
        zeros += ({key: 1, None: -values[key]} for key in broken)
        if not zeros:
            return values
        waiting += ([*system, _Inequality(scaled(zeros[0], sign), True)] for sign in (-1, 1))
    raise Undecided


def _total(terms: Linear, values: Solution) -> Number:
    return sum(each if key is None else each * values.get(key, 0) for key, each in terms.items())


def _eliminate(
    system: list[_Inequality],
    bounds: Mapping[Expression, Interval],
    whole: Container[Expression | None],
) -> Solution | None:
    """Remove the unknowns one by one, and then give them values in the opposite order."""
    system, steps = [_tightened(each, whole) for each in system], []
    for unknown, interval in bounds.items():
        own = [each for each in system if unknown in each.terms]
        own += _ends(unknown, interval)
        above = [each for each in own if each.terms[unknown] > 0]
        below = [each for each in own if each.terms[unknown] < 0]
        if len(above) * len(below) > _MOST_INEQUALITIES:
            raise Undecided
        system = [each for each in system if unknown not in each.terms]
        system += (_tightened(each, whole) for each in _between(unknown, above, below))
        system = _strongest(system)
        steps.append((unknown, own))
    if any((each.terms.get(None, 0), not each.is_strict) < (0, True) for each in system):
        return None
    values: Solution = {}
    for unknown, own in reversed(steps):
        interval = ALL_NUMBERS
        for terms, is_strict in own:
            operator = (">" if terms[unknown] > 0 else "<") + "=" * (not is_strict)
            interval &= Interval.of(operator, -Fraction(_total(terms, values), terms[unknown]))
        values[unknown] = interval.round_value()
    return values


def _ends(unknown: Expression, interval: Interval) -> Iterator[_Inequality]:
    for (end, side), sign in ((interval.low, 1), (interval.high, -1)):
        if not isinstance(end, float):
            yield _Inequality({unknown: sign, None: -sign * end}, bool(side))


def _between(
    unknown: Expression, above: list[_Inequality], below: list[_Inequality]
) -> Iterator[_Inequality]:
    for low in above:
        for high in below:
            parts = scaled(low.terms, -high.terms[unknown]), scaled(high.terms, low.terms[unknown])
            yield _Inequality(added(*parts), low.is_strict or high.is_strict)


def _tightened(inequality: _Inequality, whole: Container[Expression | None]) -> _Inequality:
    """Scale it to the least whole coefficients, and round its constant if the unknowns are too."""
    terms, is_strict = inequality
    unknowns = {key: each for key, each in terms.items() if key is not None}
    if not unknowns:
        return inequality
    multiple = math.lcm(*(each.denominator for each in unknowns.values()))
    divisor = math.gcd(*(each.numerator for each in unknowns.values()))
    if (multiple, divisor) != (1, 1):
        terms = scaled(terms, Fraction(multiple, divisor))
    if not all(key in whole for key in unknowns):
        return _Inequality(terms, is_strict)
    constant = terms.get(None, 0)
    rounded = math.ceil(constant) - 1 if is_strict else math.floor(constant)
    return _Inequality({**terms, None: rounded}, False)


def _strongest(system: list[_Inequality]) -> list[_Inequality]:
    """Of those that differ only in their constant, keep the one that implies the rest."""
    found: dict[object, _Inequality] = {}
    for each in sorted(system, key=lambda each: (each.terms.get(None, 0), not each.is_strict)):
        found.setdefault(
            frozenset(item for item in each.terms.items() if item[0] is not None), each
        )
    return list(found.values())
