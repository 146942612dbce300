"""Finding entries by what they state, define or refer to."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import Generic, TypeVar

from kbedit.collector import collector_paused
from kbedit.language.entries.entry import Entry
from kbedit.language.syntax.canonical import statement_key
from kbedit.language.syntax.conditions import computes_a_value
from kbedit.language.syntax.contents import atoms_of
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Case, Fact, Override, Rule, Setting, Statement, Trial
from kbedit.language.syntax.terms import HAS_VALUE, Atom

_V = TypeVar("_V", bound=Hashable)


class Role(Enum):
    NAMED = auto()  # a fact or rule with this name
    CITES = auto()  # a trial, override or `from` that refers to this name
    SETS = auto()
    DECLARES = auto()  # the model variable of this name
    USES = auto()  # could be about the model variable of this name
    DESCRIBES = auto()  # an `input`, `goal` or `term` line for this predicate
    SCORES = auto()  # the score of this name
    CASE = auto()  # the case of this name
    MENTIONS = auto()  # holds this predicate, and is not a fact of the kind that has no links
    KIND = auto()  # a rule, score, declaration or case, by the name of its type
    COMPUTES = auto()  # a score, or a rule with `?new = expression`; the name is ""

    __hash__ = object.__hash__  # an Enum's own is written in Python, and slow


Link = tuple[Role, str]


def model_variable(atom: Atom) -> str | None:
    """The name that a model's variable would have if this atom were about one."""
    if atom.predicate == HAS_VALUE:
        return str(atom.args[0])
    return None if atom.args else atom.predicate


def cited_names(statement: Statement) -> list[str]:
    match statement:
        case Trial():
            return [statement.name]
        case Override():
            return [statement.winner, statement.loser]
        case Rule():
            return [parent.atom.predicate for proof in statement.derivations for parent in proof]
    return []


def computes(statement: Statement) -> bool:
    if isinstance(statement, Rule):
        return computes_a_value(statement.premises)
    return isinstance(statement, Score)


def links(statement: Statement) -> set[Link]:
    found = {(Role.CITES, name) for name in cited_names(statement)}
    match statement:
        case Setting():
            found.add((Role.SETS, statement.key))
        case VariableDeclaration():
            found.add((Role.DECLARES, statement.name))
        case Fact() | Rule() if statement.name is not None:
            found.add((Role.NAMED, statement.name))
        case Declaration():
            found.add((Role.DESCRIBES, statement.predicate))
        case Score():
            found.add((Role.SCORES, statement.head.predicate))
        case Case():
            found.add((Role.CASE, statement.name))
    if isinstance(statement, Rule | Score | Declaration | Case):
        found.add((Role.KIND, type(statement).__name__))
    if computes(statement):
        found.add((Role.COMPUTES, ""))
    for atom in () if is_unlinked_fact(statement) else atoms_of(statement):
        found.add((Role.MENTIONS, atom.predicate))
        if (variable := model_variable(atom)) is not None:
            found.add((Role.USES, variable))
    return found


class _Multimap(Generic[_V]):
    """Most keys have one value, and pay for no container. `several` overrules `first`."""

    def __init__(self) -> None:
        self.first: dict[Hashable, _V] = {}
        self.several: dict[Hashable, dict[_V, None]] = {}

    def get(self, key: Hashable) -> Collection[_V]:
        return self.several.get(key) or ((self.first[key],) if key in self.first else ())

    def add(self, key: Hashable, value: _V) -> bool:
        """Returns whether the key is new."""
        if key not in self.first:
            self.first[key] = value
            return True
        self.several.setdefault(key, {self.first[key]: None})[value] = None
        return False

    def remove(self, key: Hashable, value: _V) -> bool:
        """Returns whether the key is gone."""
        values = self.several.get(key)
        if values is None:
            del self.first[key]
            return True
        del values[value]
        if len(values) == 1:
            (self.first[key],) = self.several.pop(key)
        return False


class Index:
    """Links lead to distinct statements, and those to the entries that state them."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._entries = _Multimap[Entry]()
        self._statements = _Multimap[Hashable]()
        self._names: dict[str, None] = {}
        claim = self._entries.first.setdefault
        for entry in entries:
            # The second test is all that `add` would do for a new fact, without its calls.
            if not (is_unlinked_fact(entry.statement) and claim(entry.statement, entry) is entry):
                self.add(entry)

    def add(self, entry: Entry) -> None:
        statement = entry.statement
        if is_unlinked_fact(statement):
            if self._entries.add(statement, entry):
                self._count_fact(statement, +1)
        elif statement is not None and self._entries.add(key := statement_key(statement), entry):
            for link in links(statement):
                if self._statements.add(link, key) and link[0] is Role.NAMED:
                    self._names[link[1]] = None

    def remove(self, entry: Entry) -> None:
        statement = entry.statement
        if statement is not None and self._entries.remove(key := statement_key(statement), entry):
            self._count_fact(statement, -1)
            for link in links(statement):
                if self._statements.remove(link, key) and link[0] is Role.NAMED:
                    del self._names[link[1]]

    @cached_property
    def fact_counts(self) -> Counter[tuple[str, int]]:
        """Of the facts that have no links, by name and arity. Counted when first needed."""
        facts = (each for each in self._entries.first if type(each) is Fact)
        return Counter((f.atom.predicate, len(f.atom.args)) for f in facts if is_unlinked_fact(f))

    def _count_fact(self, fact: Statement | None, change: int) -> None:
        if "fact_counts" in vars(self) and isinstance(fact, Fact) and is_unlinked_fact(fact):
            self.fact_counts[fact.atom.predicate, len(fact.atom.args)] += change

    def names(self) -> Collection[str]:
        return self._names.keys()

    def stating(self, statement: Statement) -> Collection[Entry]:
        return self._entries.get(statement_key(statement))

    def has(self, role: Role, name: str) -> bool:
        return (role, name) in self._statements.first

    def distinct(self, role: Role, name: str) -> Iterator[Collection[Entry]]:
        """For each different statement with this link, its entries."""
        return map(self._entries.get, self._statements.get((role, name)))

    def linked(self, role: Role, name: str) -> Iterator[Entry]:
        return (entry for entries in self.distinct(role, name) for entry in entries)

    def statements(self, role: Role, name: str) -> Iterator[Statement]:
        """The different statements with this link."""
        firsts = (next(iter(entries)).statement for entries in self.distinct(role, name))
        return (statement for statement in firsts if statement is not None)

    def statement(self, role: Role, name: str) -> Statement | None:
        """Any one statement with this link."""
        return next((entry.statement for entry in self.linked(role, name)), None)

    def repeated(self) -> Iterable[Collection[Entry]]:
        return self._entries.several.values()


def is_unlinked_fact(statement: Statement | None) -> bool:
    """True of nearly every statement of a large base. Only a declaration can make one wrong."""
    if type(statement) is not Fact or statement.name is not None:
        return False
    predicate, args = statement.atom
    return bool(args) and predicate != HAS_VALUE


def indexes_of(entries: Collection[Entry]) -> dict[bool, Index]:
    """Of the enabled statements, and of those switched off."""
    with collector_paused():
        return {
            True: Index([entry for entry in entries if entry.enabled]),
            False: Index([entry for entry in entries if not entry.enabled]),
        }
