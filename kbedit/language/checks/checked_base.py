"""What the whole-base checks look at."""

from collections.abc import Callable
from typing import NamedTuple

from kbedit.language.entries.entry import Entry
from kbedit.language.entries.entry_list import EntryList
from kbedit.language.entries.index import Index, Role
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.statements import Fact, Rule, Statement


class CheckedBase(NamedTuple):
    entries: EntryList
    enabled: Index
    switched_off: Index
    place: Callable[[Entry], str]  # where an entry is, for a message about another
    file_of: Callable[[Entry], object]  # equal for the entries of one file
    guesses: dict[str, list[str]]  # for an unknown name, the likely ones; filled in as needed

    def statement(self, role: Role, name: str) -> Statement | None:
        return self.enabled.statement(role, name) or self.switched_off.statement(role, name)


Finding = tuple[Entry, Problem]
Stated = list[tuple[Entry, Fact | Rule]]
