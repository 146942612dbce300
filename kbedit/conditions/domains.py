"""The values that an attribute may have, by its declaration."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from kbedit.conditions.intervals import ALL_DATES, ALL_NUMBERS, Interval, as_number
from kbedit.language.syntax.declarations import (
    Choices,
    Dates,
    Declaration,
    Domain,
    Numbers,
    as_date,
)
from kbedit.language.syntax.model_statements import VariableDeclaration, is_boolean
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Constant, Signature, Term, signature
from kbedit.language.vocabulary.predicates import Predicate

Sort = Literal["number", "date", "name"]
EVERY_SORT: frozenset[Sort] = frozenset(["number", "date", "name"])
NUMBER: frozenset[Sort] = frozenset(["number"])
DATE: frozenset[Sort] = frozenset(["date"])

# It gives the domain of an atom whose last argument has one value at most, and None for any other.
DomainOf = Callable[[Atom], Domain | None]


_TOTAL = "\0total "  # no name that can be written starts so


def total_atom(score: Atom, total: Term) -> Atom:
    """Return the atom that says the score is settled at this total. It is like an attribute."""
    return Atom(_TOTAL + score.predicate, (*score.args, total))


def score_of(total: Atom) -> Atom:
    return Atom(total.predicate.removeprefix(_TOTAL), total.args[:-1])


def is_total(atom: Atom) -> bool:
    return atom.predicate.startswith(_TOTAL)


def sort_of(constant: Constant) -> Sort:
    if not isinstance(constant, str):
        return "number"
    return "date" if as_date(constant) else "name"


class Values(NamedTuple):
    """The values that a variable may still have. The default allows any."""

    sorts: frozenset[Sort] = EVERY_SORT
    interval: Interval = ALL_NUMBERS
    listed: tuple[Constant, ...] | None = None  # if there is a list, it alone counts
    is_whole: bool = False

    @staticmethod
    @lru_cache(maxsize=1024)  # a list may have a thousand values
    def of(domain: Domain | None) -> "Values":
        """Return what a declaration allows. This is where the logic reads a domain's limits."""
        match domain:
            case Numbers((low, high), is_whole):
                ends = ((as_number(end) or 0, 0) for end in (low, high))
                return Values(NUMBER, Interval(*ends), is_whole=is_whole)
            case Numbers():
                return Values(NUMBER, is_whole=domain.is_whole)
            case Dates():
                return Values(DATE, is_whole=True)
            case Choices(is_open=False):
                return Values.among(domain.values)
        return Values()

    @staticmethod
    def among(constants: Iterable[Constant]) -> "Values":
        listed = tuple(constants)
        return Values(frozenset(map(sort_of, listed)), listed=listed)

    @property
    def is_stepped(self) -> bool:
        """Whether it takes whole steps, as a date does."""
        return self.is_whole or self.sorts == DATE

    @property
    def span(self) -> Interval:
        """The interval of a number or date, drawn in to the values that there are."""
        interval = self.interval & ALL_DATES if self.sorts == DATE else self.interval
        return interval.whole() if self.is_stepped else interval

    def allows(self, constant: Constant) -> bool:
        if self.listed is not None:
            return constant in self.listed
        number = as_number(constant)
        return sort_of(constant) in self.sorts and (
            number is None
            or (number in self.interval and not (self.is_whole and number.denominator > 1))
        )

    def __and__(self, other: "Values") -> "Values":
        for one, another in ((self, other), (other, self)):
            if one.listed is not None:
                return Values.among(filter(another.allows, one.listed))
        is_whole = self.is_whole or other.is_whole
        return Values(self.sorts & other.sorts, self.interval & other.interval, None, is_whole)


ANY_VALUE = Values()


class Domains:
    """The domains of a base's attributes and model variables. Call it with an atom."""

    def __init__(self, statements: Iterable[object] = ()) -> None:
        declaring = (s for s in statements if isinstance(s, Declaration | VariableDeclaration))
        self.attributes: dict[Signature, Domain] = {}
        self._variables: dict[object, Domain] = {}
        # Two declarations of one name are an error, and the first counts.
        for each in sorted(declaring, key=str):
            if isinstance(each, VariableDeclaration):
                if not is_boolean(each.values):
                    self._variables.setdefault(each.name, Choices(each.values))
            elif each.domain:
                self.attributes.setdefault(each.signature, each.domain)

    def __call__(self, atom: Atom) -> Domain | None:
        if atom.predicate == HAS_VALUE and atom.args:
            return self._variables.get(atom.args[0])
        return Numbers() if is_total(atom) else self.attributes.get(signature(atom))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Domains) and not self.changed_since(other)

    def changed_since(self, earlier: "Domains") -> set[Signature]:
        """Return the predicates whose domains differ."""
        changed = {key for key, _ in self.attributes.items() ^ earlier.attributes.items()}
        return changed if self._variables == earlier._variables else {*changed, (HAS_VALUE, 2)}


def domain_of(predicate: Predicate) -> Domain:
    """Return the declared domain of a predicate that has a value, or else one to suit its use."""
    if predicate.kind == "choice":
        return Choices(predicate.values, is_open=not predicate.is_closed)
    return predicate.domain or (Dates() if predicate.kind == "date" else Numbers())
