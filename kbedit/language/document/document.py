"""The text of a knowledge base as a sequence of entries, changed only by edits."""

import copy
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from kbedit.collector import collector_paused
from kbedit.language.checks.checked_base import CheckedBase
from kbedit.language.checks.checking import diagnose
from kbedit.language.checks.dependants import affected_by
from kbedit.language.checks.errors import errors_in, may_have_errors
from kbedit.language.entries.entry import Entry, FileEnd
from kbedit.language.entries.entry_list import EntryList
from kbedit.language.entries.index import Index, Role, indexes_of
from kbedit.language.entries.scanning import scan
from kbedit.language.entries.splicing import Edit, Splice, enabled_statements, text_of
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.diagnostics import Diagnostic, Problem
from kbedit.language.syntax.lines import line_ending
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.settings import KEYS, Settings, settings_from
from kbedit.language.syntax.statements import Rule, Setting, Statement
from kbedit.progress import Progress, quietly

__all__ = ["Document", "Edit", "Entry", "Splice"]

BYTE_ORDER_MARK = "\ufeff"
_BANNER = re.compile(r"[-=*~_─]{2}")  # `# --- Brakes ---` heads a section, and is no note


class Document:
    """`text` is exactly what was read or typed, but for a byte order mark.

    A base of several files is one document too: the main file and then the others, each followed
    by a `FileEnd`. Its lines are numbered straight through, and `locate` gives a file's own.
    """

    def __init__(self, text: str = "", progress: Progress = quietly) -> None:
        self.ends: tuple[FileEnd, ...] = ()
        with collector_paused():
            self.entries = EntryList(scan(text.removeprefix(BYTE_ORDER_MARK), progress))
            self.entries.prepare()
            _ = self._indexes  # built now, so that the first edit is as quick as any

    @cached_property
    def _indexes(self) -> dict[bool, Index]:
        return indexes_of(self.entries)

    def copy(self) -> "Document":
        """A quick snapshot that shares the entries, which another thread may then read."""
        twin = copy.copy(self)
        twin.entries = self.entries.copy()
        vars(twin).pop("_indexes", None)
        return twin

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __contains__(self, entry: object) -> bool:
        return entry in self.entries

    @property
    def text(self) -> str:
        return text_of(self)

    @property
    def line_count(self) -> int:
        return self.entries.line_count

    @property
    def line_ending(self) -> str:
        """The ending for new lines: that of the first entry."""
        return (line_ending(self.entry_at(1).text) if len(self) else "") or "\n"

    def statements(self) -> list[Statement]:
        """Those that are switched on, less any setting that another file overrules."""
        if not self.ends:
            return enabled_statements(self)
        stated = (each for each in enabled_statements(self) if not isinstance(each, Setting))
        return [*stated, *self.setting_statements()]

    def line_of(self, entry: Entry) -> int:
        """Its first line, from 1. Raises ValueError if it has been edited away."""
        return self.entries.line_of(entry)

    def entry_at(self, line: int) -> Entry:
        """Raises IndexError past the last line."""
        return self.entries.entry_at(line)

    def end_of(self, line: int) -> FileEnd | None:
        """That of the file which holds the line; None in a document of one file."""
        return next((end for end in self.ends if self.line_of(end) >= line), None)

    def lines_of_file(self, line: int = 1) -> range:
        """All the lines of the file which holds this one. By default, of the main file."""
        stops = [self.line_of(end) for end in self.ends] or [self.line_count + 1]
        start = max((stop + 1 for stop in stops if stop < line), default=1)
        return range(start, next((stop for stop in stops if stop >= line), start))

    def locate(self, line: int) -> tuple[str | None, int]:
        """The path of the file, if there are several, and the line within it."""
        end = self.end_of(line)
        return (end.path, line - self.lines_of_file(line).start + 1) if end else (None, line)

    def place_of(self, entry: Entry) -> str:
        """Where the entry is, in words for a message."""
        path, line = self.locate(self.line_of(entry))
        return f"line {line}" if path is None else f"line {line} of {path}"

    def find(self, statement: Statement, enabled: bool = True) -> list[Entry]:
        """The entries that state this, up to variable names and premise order."""
        return sorted(self._indexes[enabled].stating(statement), key=self.line_of)

    def linked(self, role: Role, name: str, enabled: bool = True) -> list[Entry]:
        """For instance `linked(Role.CITES, name)`, the trials and overrides of a rule."""
        return sorted(self._indexes[enabled].linked(role, name), key=self.line_of)

    def named(self, name: str) -> Entry | None:
        """The fact or rule of that name; a switched-off one only if there is no other."""
        entries = self.linked(Role.NAMED, name) or self.linked(Role.NAMED, name, enabled=False)
        return entries[0] if entries else None

    def case(self, name: str) -> Entry | None:
        return next(iter(self.linked(Role.CASE, name)), None)

    def cases(self) -> list[Entry]:
        return self.linked(Role.KIND, "Case")

    def note(self, entry: Entry) -> str | None:
        """The comment directly above the entry, as one line of text."""
        lines = (
            " ".join(each.text.strip().lstrip("#").split()) for each in self.comments_above(entry)
        )
        return " ".join(line for line in lines if line and not _BANNER.match(line)) or None

    def notes(self) -> dict[Statement, str]:
        """Return the notes of rules and scores, and of declarations, where they are help texts."""
        kinds = (Rule.__name__, Score.__name__)
        entries = [entry for kind in kinds for entry in self.linked(Role.KIND, kind)]
        declarations = self.linked(Role.KIND, Declaration.__name__)
        entries += (entry for entry in declarations if not self._opens_a_file(entry))
        return {e.statement: note for e in entries if e.statement and (note := self.note(e))}

    def _opens_a_file(self, entry: Entry) -> bool:
        """Whether only comments lie above it, which then speak of the whole file."""
        above = self.line_of(entry) - len(self.comments_above(entry)) - 1
        return not above or type(self.entry_at(above)) is FileEnd

    def comments_above(self, entry: Entry) -> list[Entry]:
        found: list[Entry] = []
        for line in range(self.line_of(entry) - 1, 0, -1):
            above = self.entry_at(line)
            if type(above) is FileEnd or not above.is_comment:
                break
            found.append(above)
        return found[::-1]

    @property
    def settings(self) -> Settings:
        return settings_from(self.setting_statements())

    def setting_statements(self) -> list[Statement]:
        """For each key, the `set` lines of the file that wins."""
        found: list[Entry] = []
        for key in KEYS:
            if self._indexes[True].has(Role.SETS, key):
                ranks = {e: self._rank(e) for e in self._indexes[True].linked(Role.SETS, key)}
                found += (each for each, rank in ranks.items() if rank == max(ranks.values()))
        return enabled_statements(found)

    def _rank(self, entry: Entry) -> int:
        end = self.end_of(self.line_of(entry)) if self.ends else None
        return end.rank if end else 0

    def apply(self, edit: Edit) -> None:
        """Raises ValueError, and changes nothing, if the edit was built against other text."""
        for done, splice in enumerate(edit.splices):
            if not self._fits(splice):
                self.apply(Edit(edit.splices[:done]).inverse())
                raise ValueError("the document has changed since this edit was built")
            indexes = self._indexes
            self.entries.splice(*splice)
            for entry in splice.removed:
                indexes[entry.enabled].remove(entry)
            for entry in splice.added:
                indexes[entry.enabled].add(entry)
            if self.ends or FileEnd in map(type, splice.added):
                kept = (end for end in self.ends if end in self)
                self.ends = (*kept, *(e for e in splice.added if type(e) is FileEnd))

    def _fits(self, splice: Splice) -> bool:
        if splice.line > self.line_count + 1 or any(entry in self for entry in splice.added):
            return False
        if not splice.removed:
            return True
        present = islice(self.entries.following(splice.line), len(splice.removed))
        return tuple(present) == splice.removed

    def _base(self) -> CheckedBase:
        on, off = self._indexes[True], self._indexes[False]
        return CheckedBase(self.entries, on, off, lambda: self.settings, self.place_of, self._rank)

    def diagnostics(self, problems: Iterable[Problem] = ()) -> list[Diagnostic]:
        """Everything that the text shows to be wrong, and the given problems, in line order."""
        return diagnose(self._base(), problems)

    def errors(self) -> list[Diagnostic]:
        """The errors among the diagnostics, without the cost of looking for warnings."""
        return diagnose(self._base(), warnings=False)

    def errors_from(self, edit: Edit) -> list[Diagnostic]:
        """The errors that the edit would bring, at the lines they would have. Nothing changes.

        It looks only at what the edit adds, and at what depends on a name that it touches.
        """
        base, added = self._base(), edit.added
        dependants = affected_by(edit.removed, added, base)
        doubtful = (entry for entry in dependants if may_have_errors(entry, base))
        known = {entry for entry in doubtful if any(errors_in(entry, base))}
        self.apply(edit)
        try:
            suspects = [entry for entry in dependants if entry not in known and entry in self]
            return diagnose(self._base(), warnings=False, among=added + suspects)
        finally:
            self.apply(edit.inverse())
