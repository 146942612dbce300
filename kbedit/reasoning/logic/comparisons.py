"""Testing comparisons, and telling when some imply another."""

import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any

from kbedit.language.syntax.terms import Arithmetic, Comparison, Expression, Variable
from kbedit.reasoning.logic.arithmetic import calculator

_ACCEPTED_SIGNS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


def _reader(term: Expression, slots: Mapping[Variable, int]) -> Callable[[Sequence[Any]], Any]:
    return operator.itemgetter(slots[term]) if isinstance(term, Variable) else lambda row: term


def tester(
    comparison: Comparison, slots: Mapping[Variable, int]
) -> Callable[[Sequence[Any]], bool]:
    """A test of rows that hold each variable's value at its slot."""
    sides = comparison.left, comparison.right
    # Floats are in the same order as their decimals, so only arithmetic needs exact values.
    value_of = calculator if any(isinstance(side, Arithmetic) for side in sides) else _reader
    left, right = (value_of(side, slots) for side in sides)
    accepted = _ACCEPTED_SIGNS[comparison.operator]

    def test(row: Sequence[Any]) -> bool:
        a, b = left(row), right(row)
        if a is None or b is None:
            return False
        if isinstance(a, str) or isinstance(b, str):
            return comparison.operator == ("=" if a == b else "!=")
        return _sign(a, b) in accepted

    return test


def _sign(a: float | Fraction, b: float | Fraction) -> int:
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
