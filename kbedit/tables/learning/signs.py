"""Rules from a cause to each of its signs, as a test leaflet gives them, still to be counted."""

from collections.abc import Iterator
from datetime import date
from itertools import count, pairwise
from typing import NamedTuple

from kbedit.language.syntax.declarations import Choices, Declaration, as_date
from kbedit.language.syntax.statements import UNTRIED, Rule
from kbedit.language.syntax.terms import Atom, Comparison, Constant, Literal, Variable, show_number
from kbedit.tables.cases import Column, Value
from kbedit.tables.scoring.naive_bayes import band_cuts, reason_to_leave_out

_NUMBER = Variable("number")


class SignRules(NamedTuple):
    column: Column
    rates: list[Rule]  # at 0 of 0
    bands: list[
        Rule
    ]  # for a column of many numbers or dates, the certain rules that say which band
    declaration: Declaration | None  # of those bands


def sign_rules(
    cause: Column, column: Column, subject: Variable, taken: set[str]
) -> SignRules | None:
    """Return None if the column never varies, or seldom repeats. `taken` are names in use."""
    sign, bands, declaration = column, [], None
    values: list[Value] = column.values()
    if tests := dict(_bands(column)):
        names = (f"{column.name}_band{number if number > 1 else ''}" for number in count(1))
        sign = Column(next(name for name in names if name not in taken), "values", ())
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


def _bands(column: Column) -> Iterator[tuple[str, tuple[Comparison, ...]]]:
    """Yield the name and the tests of each band, for a column of many numbers or dates."""
    cuts: dict[Constant, str] = {}
    under, more = "under", "more"
    if not any(isinstance(cell, str) for cell in column.cells):
        cuts = {cut: show_number(cut) for cut in band_cuts(column)}
    elif all(map(as_date, column.values())):
        days = [day.toordinal() for cell in column.cells if cell and (day := as_date(cell))]
        starts = band_cuts(Column(column.name, "values", days))
        cuts = {day: day for day in (str(date.fromordinal(int(each))) for each in starts)}
        under, more = "before", "later"
    if cuts:
        first, last = min(cuts), max(cuts)
        yield f"{under} {cuts[first]}", (Comparison("<", _NUMBER, first),)
        for low, high in pairwise(cuts):
            tests = Comparison(">=", _NUMBER, low), Comparison("<", _NUMBER, high)
            yield f"{cuts[low]} to {under} {cuts[high]}", tests
        yield f"{cuts[last]} or {more}", (Comparison(">=", _NUMBER, last),)
