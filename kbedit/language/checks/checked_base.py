"""What the whole-base checks look at."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from kbedit.language.entries.entry import Entry
from kbedit.language.entries.entry_list import EntryList
from kbedit.language.entries.index import Index, Role
from kbedit.language.syntax.contents import atoms_of
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Fact, Rule, Statement

_MOST_GUESSES = 20  # each guess reads every name


@dataclass
class CheckedBase:
    """For one round of checks: what it works out is not kept up under edits."""

    entries: EntryList
    enabled: Index
    switched_off: Index
    read_settings: Callable[[], Settings]
    place: Callable[[Entry], str]  # where an entry is, for a message about another
    file_of: Callable[[Entry], object]  # equal for the entries of one file
    memo: dict[Hashable, Any] = field(default_factory=dict)
    _guesses: dict[Hashable, list[str]] = field(default_factory=dict)

    def statement(self, role: Role, name: str) -> Statement | None:
        return self.enabled.statement(role, name) or self.switched_off.statement(role, name)

    def stating(self, kind: Any) -> list[tuple[Entry, Any]]:
        """The enabled entries with a statement of this type, other than a fact, in order."""
        return [
            (entry, entry.statement)
            for entry in self._not_facts
            if isinstance(entry.statement, kind)
        ]

    def guess(self, unknown: Hashable, find: Callable[[], list[str]]) -> list[str]:
        """The likely names for an unknown one, or none once too many have been asked for."""
        if unknown not in self._guesses and len(self._guesses) < _MOST_GUESSES:
            self._guesses[unknown] = find()
        return self._guesses.get(unknown, [])

    @cached_property
    def settings(self) -> Settings:
        return self.read_settings()

    @cached_property
    def _not_facts(self) -> list[Entry]:
        return [
            entry for entry in self.entries if entry.enabled and type(entry.statement) is not Fact
        ]

    @cached_property
    def declarations(self) -> dict[str, Declaration]:
        found = self.enabled.statements(Role.KIND, Declaration.__name__)
        return {each.predicate: each for each in found if isinstance(each, Declaration)}

    @cached_property
    def attributes(self) -> set[str]:
        return {name for name, each in self.declarations.items() if each.domain is not None}

    @cached_property
    def scores(self) -> dict[str, Score]:
        found = self.enabled.statements(Role.KIND, Score.__name__)
        return {each.head.predicate: each for each in found if isinstance(each, Score)}

    @cached_property
    def has_declarations(self) -> bool:
        return any(self.enabled.has(Role.KIND, kind.__name__) for kind in (Declaration, Score))

    @cached_property
    def declares_inputs(self) -> bool:
        return any(each.purpose == "input" for each in self.declarations.values())

    @cached_property
    def in_rules(self) -> set[tuple[str, int]]:
        """The name and arity of all that rules and scores use, switched-off ones too."""
        return {
            (atom.predicate, len(atom.args))
            for index in (self.enabled, self.switched_off)
            for kind in (Rule, Score)
            for statement in index.statements(Role.KIND, kind.__name__)
            for atom in atoms_of(statement)
        }

    @cached_property
    def two_sided_facts(self) -> dict[str, list[Statement]]:
        found = defaultdict(list)
        for entry in self.entries:
            if type(fact := entry.statement) is Fact and entry.enabled and fact.strength.is_rate:
                found[fact.atom.predicate].append(fact)
        return {name: [*facts] for name, facts in found.items()}


Finding = tuple[Entry, Problem]
Stated = list[tuple[Entry, Fact | Rule]]
