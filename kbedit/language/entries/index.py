"""Finding entries by what they state, define or refer to."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from enum import Enum, auto
from typing import Generic, TypeVar

from kbedit.collector import collector_paused
from kbedit.language.entries.entry import Entry
from kbedit.language.syntax.canonical import statement_key
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.statements import Fact, Override, Rule, Setting, Statement, Trial
from kbedit.language.syntax.terms import HAS_VALUE, Atom

_V = TypeVar("_V", bound=Hashable)


class Role(Enum):
    NAMED = auto()  # a fact or rule with this name
    CITES = auto()  # a trial, override or `from` that refers to this name
    SETS = auto()
    DECLARES = auto()
    USES = auto()  # could be about the model variable of this name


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


def links(statement: Statement) -> set[Link]:
    found = {(Role.CITES, name) for name in cited_names(statement)}
    if isinstance(statement, Setting):
        found.add((Role.SETS, statement.key))
    elif isinstance(statement, VariableDeclaration):
        found.add((Role.DECLARES, statement.name))
    elif isinstance(statement, Fact | Rule):
        if statement.name is not None:
            found.add((Role.NAMED, statement.name))
        variables = map(model_variable, statement.atoms())
        found.update((Role.USES, name) for name in variables if name is not None)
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
            self._entries.add(statement, entry)
        elif statement is not None and self._entries.add(key := statement_key(statement), entry):
            for link in links(statement):
                if self._statements.add(link, key) and link[0] is Role.NAMED:
                    self._names[link[1]] = None

    def remove(self, entry: Entry) -> None:
        statement = entry.statement
        if statement is not None and self._entries.remove(key := statement_key(statement), entry):
            for link in links(statement):
                if self._statements.remove(link, key) and link[0] is Role.NAMED:
                    del self._names[link[1]]

    def names(self) -> Collection[str]:
        return self._names.keys()

    def stating(self, statement: Statement) -> Collection[Entry]:
        return self._entries.get(statement_key(statement))

    def distinct(self, role: Role, name: str) -> Iterator[Collection[Entry]]:
        """For each different statement with this link, its entries."""
        return map(self._entries.get, self._statements.get((role, name)))

    def linked(self, role: Role, name: str) -> Iterator[Entry]:
        return (entry for entries in self.distinct(role, name) for entry in entries)

    def statement(self, role: Role, name: str) -> Statement | None:
        """Any one statement with this link."""
        return next((entry.statement for entry in self.linked(role, name)), None)

    def repeated(self) -> Iterable[Collection[Entry]]:
        return self._entries.several.values()


def is_unlinked_fact(statement: Statement | None) -> bool:
    """True of nearly every statement of a large base: nothing else can make it wrong."""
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
