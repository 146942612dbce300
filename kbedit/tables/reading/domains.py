"""Read a column's cells as the values that its declaration allows."""

from collections import defaultdict
from collections.abc import Callable, Collection
from difflib import get_close_matches

from kbedit.language.syntax.declarations import Choices, Dates, Domain, Numbers
from kbedit.language.syntax.terms import Constant, show_term
from kbedit.tables.cases import letters
from kbedit.tables.reading import dates

_IF_UNKNOWN = "if it means unknown, use --missing"


class Misfit(ValueError):
    """A cell that the declaration does not allow. Its text continues a sentence about the cell."""


# From a cell's text and what it reads as by itself, its value.
Fitter = Callable[[str, Constant], Constant]


def fitter(domain: Domain, texts: Collection[str]) -> Fitter:
    """`texts` are all those of the column."""
    match domain:
        case Choices():
            return _choice_fitter(domain)
        case Numbers():
            return lambda _, value: _number(domain, value)
        case Dates():
            order = dates.evident_order(map(dates.readings, texts))
            return lambda text, _: _date(text, order)


def _choice_fitter(choices: Choices) -> Fitter:
    alike = defaultdict(list)
    for name in (each for each in choices.values if isinstance(each, str)):
        alike[_loosely(name)].append(name)

    def fit(text: str, value: Constant) -> Constant:
        for spelling in (value, text):
            if spelling in choices.values:
                return spelling
        if len(twins := alike.get(_loosely(text), [])) == 1:
            return twins[0]
        if choices.is_open:
            return value
        close = get_close_matches(text, [str(each) for each in choices.values], n=1)
        hint = f"did you mean {show_term(close[0])}?" if close else _IF_UNKNOWN
        raise Misfit(f"is not among the declared values {choices}; {hint}")

    return fit


def _loosely(name: str) -> str:
    """`heart failure` is HeartFailure, but `<50` is not `>50`, nor `A-` the same as `A`."""
    return letters(name) if all(w.isalpha() for w in name.replace("_", " ").split()) else name


def _number(numbers: Numbers, value: Constant) -> Constant:
    if isinstance(value, str):
        raise Misfit(f"is not a number, as its declaration asks; {_IF_UNKNOWN}")
    if numbers.is_whole and value % 1:
        raise Misfit(f"is not a whole number, as its declaration asks; {_IF_UNKNOWN}")
    if not numbers.allows(value):
        raise Misfit(f"is outside the declared limits, {numbers}; {_IF_UNKNOWN}")
    return value


def _date(text: str, order: str | None) -> str:
    found = dates.readings(text)
    if not found:
        raise Misfit(f"is not a date such as 2026-03-01, as its declaration asks; {_IF_UNKNOWN}")
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    if order is None:
        raise Misfit(f"could be {' or '.join(found.values())}; write the year first")
    return found[order]
