"""Rules from a cause to each of its signs, as a test leaflet gives them, still to be counted."""

from collections.abc import Iterator
from itertools import count, pairwise
from typing import NamedTuple

from kbedit.language.syntax.declarations import Choices, Declaration
from kbedit.language.syntax.statements import UNTRIED, Rule
from kbedit.language.syntax.terms import Atom, Comparison, Literal, Variable, show_number
from kbedit.tables.cases import Column, Value
from kbedit.tables.scoring.naive_bayes import band_cuts, reason_to_leave_out

_NUMBER = Variable("number")


class SignRules(NamedTuple):
    column: Column
    rates: list[Rule]  # at 0 of 0
    bands: list[Rule]  # for a column of many numbers, the certain rules that say which band
    declaration: Declaration | None  # of those bands


def sign_rules(
    cause: Column, column: Column, subject: Variable, taken: set[str]
) -> SignRules | None:
    """Return None if the column never varies, or seldom repeats. `taken` are names in use."""
    sign, bands, declaration = column, [], None
    values: list[Value] = column.values()
    if not any(isinstance(cell, str) for cell in values) and (cuts := band_cuts(column)):
        names = (f"{column.name}_band{number if number > 1 else ''}" for number in count(1))
        sign = Column(next(name for name in names if name not in taken), "values", ())
        tests = dict(_bands(cuts))
        reading = Literal(Atom(column.name, (subject, _NUMBER)))
        bands = [Rule((reading, *own), (sign.literal(subject, n),)) for n, own in tests.items()]
        values = list(tests)
        declaration = Declaration("term", sign.name, (subject,), Choices(tuple(tests)))
    if reason_to_leave_out(values, len(column.cells)):
        return None
    rates = [
        Rule((cause.literal(subject, state),), (sign.literal(subject, value),), strength=UNTRIED)
        for state in cause.outcomes()
        for value in (values[:1] if sign.arity == 1 else values)
    ]
    return SignRules(column, rates, bands, declaration)


def _bands(cuts: list[float]) -> Iterator[tuple[str, tuple[Comparison, ...]]]:
    yield f"under {show_number(cuts[0])}", (Comparison("<", _NUMBER, cuts[0]),)
    for low, high in pairwise(cuts):
        tests = Comparison(">=", _NUMBER, low), Comparison("<", _NUMBER, high)
        yield f"{show_number(low)} to under {show_number(high)}", tests
    yield f"{show_number(cuts[-1])} or more", (Comparison(">=", _NUMBER, cuts[-1]),)
