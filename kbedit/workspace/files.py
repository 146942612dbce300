"""The files of a base, and the one document that joins them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kbedit.language.document.document import Document, Edit, Entry, Splice
from kbedit.language.entries.entry import FileEnd
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.progress import Progress, quietly
from kbedit.workspace.file import File

FileEdits = list[tuple[File, Edit]]  # each numbered by the lines of its own file


class Files:
    """`document` is what every file says together. With one file, it is that file's own.

    `extras` are read after the main file, and their settings win over its.
    """

    def __init__(
        self,
        main: File,
        extras: Sequence[File] = (),
        *,
        in_hand: Sequence[File] = (),
        encoding: str | None = None,
        progress: Progress = quietly,
    ) -> None:
        self.main = main
        self.extras = list(extras)
        self.members = [main]  # in the order of `document`
        self.document: Document = main.document
        self.rejoin()

    def split(self, edit: Edit) -> FileEdits:
        """What an edit of `document` does to each file."""
        if len(self.members) == 1:
            return [(self.main, edit)]
        lengths = {file: file.document.line_count for file in self.members}
        splices: dict[File, list[Splice]] = {}
        for line, removed, added in edit.splices:
            files = iter(lengths)
            while line > lengths[file := next(files)] + 1:
                line -= lengths[file] + 1
            splices.setdefault(file, []).append(Splice(line, removed, added))
            lengths[file] += sum(e.line_count for e in added) - sum(e.line_count for e in removed)
        return [(file, Edit(tuple(own))) for file, own in splices.items()]

    def apply(self, edits: FileEdits) -> Edit:
        """Make the edits, and return what they did to `document`."""
        whole = Edit()
        for file, edit in edits:
            file.apply(edit)
            if file.document is self.document:
                whole = whole.then(edit)
            elif file in self.members:
                shift = self.lines_before(file)
                moved = Edit(tuple(s._replace(line=s.line + shift) for s in edit.splices))
                self.document.apply(moved)
                whole = whole.then(moved)
        return whole

    def lines_before(self, file: File) -> int:
        """In `document`."""
        earlier = self.members[: self.members.index(file)]
        return sum(each.document.line_count + 1 for each in earlier)

    def file_at(self, line: int) -> File:
        end = self.document.end_of(line)
        return self.members[self.document.ends.index(end)] if end else self.main

    def placed(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Those of `document`, each with the path of its file and its line there."""
        found, main = [], str(self.main.path) if self.main.path else None
        for each in diagnostics:
            path, line = self.document.locate(each.line)
            found.append(replace(each, path=path or main, line=line))
        return found

    def notices(self) -> list[Diagnostic]:
        """What the user should know of how the files were decoded."""
        return [file.disk.notice for file in self.members if file.disk.notice]

    def unsaved(self) -> list[File]:
        return [file for file in self.members if file.modified]

    def save(self) -> None:
        """Write each file that was edited. Raises as `File.save` does."""
        for file in self.unsaved():
            file.save()

    def rejoin(self) -> Edit:
        """Bring `document` into line with the files that now belong. Returns what that did."""
        distinct: dict[str, File] = {}  # a file read twice would double its trials
        for file in (self.main, *self.extras):
            distinct.setdefault(os.path.realpath(file.disk.path), file)
        return self._join({file: rank for rank, file in enumerate(distinct.values())})

    def _join(self, ranks: dict[File, int]) -> Edit:
        ends = [FileEnd("", path=str(file.disk.path), rank=rank) for file, rank in ranks.items()]
        marks = [(end.path, end.rank) for end in ends] if len(ends) > 1 else []
        if self.members == [*ranks] and marks == [(e.path, e.rank) for e in self.document.ends]:
            return Edit()
        line = self.main.document.line_count + 1
        old = tuple(self.document.entries.following(line))
        self.members = [*ranks]
        if not marks:
            self.document = self.main.document
            return Edit((Splice(line, old, ()),))
        new: list[Entry] = [ends[0]]
        for file, end in zip(self.members[1:], ends[1:], strict=True):
            new += (*file.document, end)
        if self.document is self.main.document:
            self.document = self.document.copy()
        # In two steps, since one splice cannot take an entry out and put it back.
        edit = Edit((Splice(line, old, ()), Splice(line, (), tuple(new))))
        self.document.apply(edit)
        return edit
