"""Several files checked as one base, with each diagnostic told in its own file."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from kbedit.files import read_document
from kbedit.language.base import Base
from kbedit.language.checking import diagnose
from kbedit.language.diagnostics import Diagnostic, Problem
from kbedit.language.entries import Entry
from kbedit.language.entry_list import EntryList
from kbedit.language.index import Index, Role
from kbedit.language.settings import CHOICES, FRACTIONS
from kbedit.language.splicing import enabled_statements
from kbedit.language.statements import Statement
from kbedit.progress import Progress


class FileSet:
    """The files' lines are numbered on from one to the next. The last file to set a key wins."""

    def __init__(self, paths: Sequence[Path], progress: Progress) -> None:
        self._paths = paths
        self.documents = [read_document(path, progress) for path in paths]
        self._first_lines = list(accumulate((d.line_count for d in self.documents), initial=1))

    def statements(self) -> list[Statement]:
        return enabled_statements(self._entries())

    def diagnostics(self, problems: Iterable[Problem]) -> list[Diagnostic]:
        if len(self.documents) == 1:
            found = self.documents[0].diagnostics(problems)  # its indexes are already built
        else:
            found = diagnose(self._joined, problems)
        return [self._in_own_file(diagnostic) for diagnostic in found]

    def _entries(self) -> Iterator[Entry]:
        overruled = self._overruled_settings()
        for document in self.documents:
            for entry in document:
                yield Entry("", line_count=entry.line_count) if entry in overruled else entry

    def _overruled_settings(self) -> set[Entry]:
        overruled: set[Entry] = set()
        for key in (*FRACTIONS, *CHOICES):
            by_file = [lines for d in self.documents if (lines := d.linked(Role.SETS, key))]
            overruled.update(*by_file[:-1])
        return overruled

    @cached_property
    def _joined(self) -> Base:
        entries = list(self._entries())
        enabled = Index(entry for entry in entries if entry.enabled)
        switched_off = Index(entry for entry in entries if not entry.enabled)
        return Base(EntryList(entries), enabled, switched_off, self._place)

    def _file_and_line(self, line: int) -> tuple[Path, int]:
        number = min(bisect_right(self._first_lines, line), len(self._paths)) - 1
        return self._paths[number], line - self._first_lines[number] + 1

    def _place(self, entry: Entry) -> str:
        path, line = self._file_and_line(self._joined.entries.line_of(entry))
        return f"line {line} of {path}"

    def _in_own_file(self, diagnostic: Diagnostic) -> Diagnostic:
        path, line = self._file_and_line(diagnostic.line)
        return replace(diagnostic, line=line).in_file(path)
