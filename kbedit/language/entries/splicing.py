"""Edits as values, and the working out of one from new text for some lines."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeVar

from kbedit.language.entries.entry import Entry, FileEnd
from kbedit.language.entries.entry_list import EntryList
from kbedit.language.entries.scanning import scan
from kbedit.language.parsing.cursor import SymbolKind
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import HAS_VALUE, Atom

T = TypeVar("T")


def text_of(entries: Iterable[Entry]) -> str:
    return "".join([entry.text for entry in entries])


def lines_in(entries: Iterable[Entry]) -> int:
    return sum(entry.line_count for entry in entries)


def enabled_statements(entries: Iterable[Entry]) -> list[Statement]:
    return [entry.statement for entry in entries if entry.statement is not None and entry.enabled]


class Splice(NamedTuple):
    """From the start of `line`, `old_text` gives way to `new_text`."""

    line: int
    removed: tuple[Entry, ...]
    added: tuple[Entry, ...]

    @property
    def old_text(self) -> str:
        return text_of(self.removed)

    @property
    def new_text(self) -> str:
        return text_of(self.added)


class Renaming(NamedTuple):
    """A name that an edit changes everywhere, so that what is held outside the text can follow."""

    kind: SymbolKind
    old: str
    new: str
    is_merge: bool = False  # the text had both names before the first was renamed
    is_undone: bool = False

    def inverse(self) -> "Renaming":
        return self._replace(old=self.new, new=self.old, is_undone=not self.is_undone)

    def of_name(self, name: T, kind: SymbolKind = "individual") -> T | str:
        """Return the name as it is afterwards. An undone merge leaves both names in use."""
        is_renamed = (kind, name) == (self.kind, self.old)
        return self.new if is_renamed and not (self.is_merge and self.is_undone) else name

    def of_atom(self, atom: Atom) -> Atom:
        if atom.predicate == HAS_VALUE:
            variable, value = atom.args
            return Atom(HAS_VALUE, (self.of_name(variable, "predicate"), self.of_name(value)))
        return Atom(self.of_name(atom.predicate, "predicate"), tuple(map(self.of_name, atom.args)))


@dataclass(frozen=True, slots=True)
class Edit:
    """Splices to make in order, each numbered as the ones before it leave the text.

    An edit that changes nothing is false.
    """

    splices: tuple[Splice, ...] = ()
    renamings: tuple[Renaming, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.splices)

    def inverse(self) -> "Edit":
        return Edit(
            tuple(Splice(line, new, old) for line, old, new in reversed(self.splices)),
            tuple(each.inverse() for each in reversed(self.renamings)),
        )

    def then(self, later: "Edit") -> "Edit":
        """One edit for this and another that was built after applying this."""
        return Edit(self.splices + later.splices, self.renamings + later.renamings)

    def _net(self, sign: int) -> list[Entry]:
        if len(self.splices) == 1:
            return list(self.splices[0].added if sign > 0 else self.splices[0].removed)
        balance = Counter(entry for splice in self.splices for entry in splice.added)
        balance.subtract(entry for splice in self.splices for entry in splice.removed)
        return [entry for entry, count in balance.items() if count == sign]

    @property
    def removed(self) -> list[Entry]:
        return self._net(-1)

    @property
    def added(self) -> list[Entry]:
        return self._net(+1)

    @property
    def removed_statements(self) -> list[Statement]:
        return _without(self.removed, self.added)

    @property
    def added_statements(self) -> list[Statement]:
        return _without(self.added, self.removed)


def _without(entries: list[Entry], others: list[Entry]) -> list[Statement]:
    if not (entries and others):
        return enabled_statements(entries)
    counts = Counter(enabled_statements(entries)) - Counter(enabled_statements(others))
    return list(counts.elements())


class Hunk(NamedTuple):
    """New text for a run of whole entries, which may be empty, that starts at `line`."""

    line: int
    entries: Sequence[Entry]
    text: str


def _is_closed(entry: Entry) -> bool:
    """Whether the entry stays as it is whatever text comes after it."""
    return (entry.statement is not None and entry.text.endswith("\n")) or type(entry) is FileEnd


def build_edit(entries: EntryList, hunks: Iterable[Hunk]) -> Edit:
    """The edit that leaves the entries as a fresh parse would. The hunks must not overlap."""
    pending = deque(sorted(hunks, key=lambda hunk: (hunk.line, len(hunk.entries))))
    splices = []
    shift = 0
    while pending:
        line, removed, added = _trimmed(*_rescan(entries, pending))
        if removed or added:
            splices.append(Splice(line + shift, removed, added))
            shift += lines_in(added) - lines_in(removed)
    return Edit(tuple(splices))


def _rescan(entries: EntryList, pending: deque[Hunk]) -> tuple[int, list[Entry], list[Entry]]:
    """Reads the next hunk, and as many of its neighbours as it disturbs."""
    first_line = line = pending[0].line
    old: list[Entry] = []
    new: list[Entry] = []
    if line > 1 and not _is_closed(before := entries.entry_at(line - 1)):
        first_line -= before.line_count
        old, new = [before], [before]
    reach = 1
    while True:
        texts, untouched = [], []
        while pending and pending[0].line == line:
            hunk = pending.popleft()
            texts.append(hunk.text)
            old += hunk.entries
            line += lines_in(hunk.entries)
        if not texts:
            for entry in islice(entries.following(line), reach):
                if (pending and pending[0].line == line) or type(entry) is FileEnd:
                    break
                untouched.append(entry)
                line += entry.line_count
            old += untouched
            reach *= 2
        unfinished = new.pop().text if new and not _is_closed(new[-1]) else ""
        new += scan(unfinished + "".join(texts) + text_of(untouched))
        if pending and pending[0].line == line:
            continue
        in_step = bool(untouched) and new[-1].text == untouched[-1].text
        at_end = line > entries.line_count or type(entries.entry_at(line)) is FileEnd
        if not new or _is_closed(new[-1]) or in_step or at_end:
            return first_line, old, new


def _common(old: Iterable[Entry], new: Iterable[Entry]) -> int:
    count = 0
    for before, after in zip(old, new, strict=False):
        if before.text != after.text:
            break
        count += 1
    return count


def _trimmed(line: int, old: list[Entry], new: list[Entry]) -> Splice:
    """Entries whose text is unchanged keep their identity."""
    head = _common(old, new)
    line += lines_in(old[:head])
    old, new = old[head:], new[head:]
    tail = _common(reversed(old), reversed(new))
    return Splice(line, tuple(old[: len(old) - tail]), tuple(new[: len(new) - tail]))
