"""Declarations of inputs, goals and terms. `str` of one parses back to it."""

import datetime
import re
from dataclasses import dataclass
from typing import Literal

from kbedit.language.syntax.spelling import quote
from kbedit.language.syntax.terms import (
    Atom,
    Conditions,
    Constant,
    Term,
    Variable,
    show_conditions,
    show_term,
)

# An input is asked, a goal is reported, and a term lies between.
Purpose = Literal["input", "goal", "term"]
PURPOSES: tuple[Purpose, ...] = ("input", "goal", "term")

_VALUES_LISTED = 12
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def as_date(term: Term) -> datetime.date | None:
    """A date is a name of the form "2026-03-01", so that each day has one spelling."""
    if not (isinstance(term, str) and _DATE.fullmatch(term)):
        return None
    try:
        return datetime.date.fromisoformat(term)
    except ValueError:
        return None


@dataclass(frozen=True, slots=True)
class Choices:
    """`{a, b}` is exactly one of these, and `{a, b, ...}` at most one, of these or any other."""

    values: tuple[Constant, ...] = ()
    is_open: bool = False

    def allows(self, value: Constant) -> bool:
        return self.is_open or value in self.values

    def __str__(self) -> str:
        return f"{{{', '.join([*map(show_term, self.values), *['...'] * self.is_open])}}}"


@dataclass(frozen=True, slots=True)
class Numbers:
    """`number`, or `0 to 100` with both ends allowed. `whole` may come before either."""

    limits: tuple[int | float, int | float] | None = None
    is_whole: bool = False

    def allows(self, value: Constant) -> bool:
        if isinstance(value, str) or (self.is_whole and value % 1):
            return False
        return self.limits is None or self.limits[0] <= value <= self.limits[1]

    def in_words(self) -> str:
        limits = "" if self.limits is None else " from {} to {}".format(*self.limits)
        return f"a {'whole ' * self.is_whole}number{limits}"

    def __str__(self) -> str:
        limits = "number" if self.limits is None else "{} to {}".format(*self.limits)
        return "whole " * self.is_whole + limits


@dataclass(frozen=True, slots=True)
class Dates:
    def allows(self, value: Constant) -> bool:
        return as_date(value) is not None

    def __str__(self) -> str:
        return "date"


Domain = Choices | Numbers | Dates


def no_value_of(predicate: str, domain: Domain, value: Constant) -> str:
    return f"{show_term(value)} is no value of {show_term(predicate)}, which {_wanted(domain)}"


def _wanted(domain: Domain) -> str:
    match domain:
        case Choices():
            shown = [show_term(value) for value in domain.values[:_VALUES_LISTED]]
            return f"is one of {', '.join(shown)}" + ", …" * (len(shown) < len(domain.values))
        case Numbers():
            return f"is {domain.in_words()}"
        case Dates():
            return f"is a date such as {quote('2026-03-01')}"


@dataclass(frozen=True, slots=True)
class Declaration:
    """`input urea(?p, 0 to 100) "Blood urea"`.

    With a domain the predicate is an attribute: it has one more argument than `subjects`, and
    that argument has one value for each choice of the others.

    `text` is what a consultation shows, and is often a question. Sentences use the `affirmation`,
    written after `as`, and for the answer no they use the `denial`, written after `else`.

    An input may have a `cost` of finding out, and conditions, after `when`, that it waits for.
    """

    purpose: Purpose
    predicate: str
    subjects: tuple[Variable, ...] = ()
    domain: Domain | None = None
    text: str | None = None
    affirmation: str | None = None
    denial: str | None = None
    cost: int | float | None = None
    when: Conditions = ()

    @property
    def signature(self) -> tuple[str, int]:
        return self.predicate, len(self.subjects) + (self.domain is not None)

    def atoms(self) -> list[Atom]:
        """Return an atom for each listed value, or else one with a variable for the value."""
        if self.domain is None:
            return [Atom(self.predicate, self.subjects)]
        listed = self.domain.values if isinstance(self.domain, Choices) else ()
        values: tuple[Term, ...] = listed or (Variable("value"),)
        return [Atom(self.predicate, (*self.subjects, value)) for value in values]

    def __str__(self) -> str:
        arguments = ", ".join(str(part) for part in (*self.subjects, self.domain) if part)
        head = f"{self.purpose} {show_term(self.predicate)}{arguments and f'({arguments})'}"
        texts = {" ": self.text, " as ": self.affirmation, " else ": self.denial}
        parts = [head, *(lead + quote(t) for lead, t in texts.items() if t is not None)]
        if self.cost is not None:
            parts.append(f" cost {show_term(self.cost)}")
        if self.when:
            parts.append(f" when {show_conditions(self.when)}")
        return "".join(parts)
