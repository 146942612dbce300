"""Checking several files as the one base that they make."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import accumulate

from kbedit.language.checks.checked_base import CheckedBase
from kbedit.language.checks.checking import diagnose
from kbedit.language.document.document import Document
from kbedit.language.entries.entry import Entry
from kbedit.language.entries.entry_list import EntryList
from kbedit.language.entries.index import indexes_of
from kbedit.language.syntax.diagnostics import Diagnostic, Problem


def diagnostics_together(
    documents: Mapping[str, Document], problems: Iterable[Problem] = ()
) -> list[Diagnostic]:
    """`documents` are by path. Each diagnostic has its own file's path and line."""
    paths = list(documents)
    if len(paths) == 1:
        return [found.in_file(paths[0]) for found in documents[paths[0]].diagnostics(problems)]
    entries = EntryList([entry for document in documents.values() for entry in document])
    starts = list(accumulate((documents[path].line_count for path in paths[:-1]), initial=0))

    def own_place(line: int) -> tuple[str, int]:
        number = bisect_left(starts, line) - 1
        return paths[number], line - starts[number]

    def place(entry: Entry) -> str:
        path, line = own_place(entries.line_of(entry))
        return f"line {line} of {path}"

    indexes = indexes_of(entries)
    placed = []
    for found in diagnose(
        CheckedBase(entries, indexes[True], indexes[False], place, lambda _: 0, {}), problems
    ):
        path, line = own_place(found.line)
        placed.append(replace(found, path=path, line=line))
    return placed
