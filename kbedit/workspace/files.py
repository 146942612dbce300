"""The files of a base, and the one document that joins them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from kbedit.files.disk import real_path
from kbedit.language.document.document import Document, Edit, Entry, Splice
from kbedit.language.edits import remove
from kbedit.language.entries.entry import FileEnd
from kbedit.language.entries.scanning import scores_named_as_functions
from kbedit.language.parsing.tokens import code_tokens
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.language.syntax.lines import span_in_line
from kbedit.language.syntax.statements import Include, Setting, Statement
from kbedit.progress import Progress, quietly
from kbedit.workspace.file import File
from kbedit.workspace.includes import Inclusion
from kbedit.workspace.saving import Consent, Save

FileEdits = list[tuple[File, Edit]]  # each numbered by the lines of its own file


class Files:
    """`document` is what every file says together. With one file, it is that file's own.

    `extras` are read after the main file, and their settings win over its. An included file
    that is `in_hand` is not read again.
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
        self.encoding = encoding  # for files that are not Unicode, if the user chose one
        # Edited files stay in hand when no line includes them, as while that line is retyped.
        self._in_hand = dict.fromkeys(in_hand)
        # Both hold real paths. A save under a new name leaves the first to the original base.
        self.ever_included: set[Path] = set()
        self.shared: set[Path] = set()
        self.inclusion = self._include(progress)
        self._share_scores()
        self._join()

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
        return [  # the first file's edit tells of the renamings, so that each is followed once
            (file, Edit(tuple(own), () if place else edit.renamings))
            for place, (file, own) in enumerate(splices.items())
        ]

    def apply(self, edits: FileEdits) -> Edit:
        """Make the edits, and return what they did to `document`."""
        whole, includes_changed = Edit(), False
        for file, edit in edits:
            before = file.includes()
            file.apply(edit)
            self._in_hand[file] = None
            includes_changed |= file.includes() != before
            if file.document is self.document:
                whole = whole.then(edit)
            elif file in self.members:
                shift = self.lines_before(file)
                moved = Edit(tuple(s._replace(line=s.line + shift) for s in edit.splices))
                self.document.apply(moved)
                whole = whole.then(replace(moved, renamings=edit.renamings))
        return whole.then(self.rejoin()) if includes_changed else whole

    def lines_before(self, file: File) -> int:
        """In `document`."""
        earlier = self.members[: self.members.index(file)]
        return sum(each.document.line_count + 1 for each in earlier)

    def file_at(self, line: int) -> File:
        end = self.document.end_of(line)
        return self.members[self.document.ends.index(end)] if end else self.main

    def place_of(self, statement: Statement) -> tuple[str, int]:
        """The path of the file that first states it, and its line there."""
        document = self.document
        path, line = document.locate(document.line_of(document.find(statement)[0]))
        return path or str(self.main.disk.path), line

    def placed(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Those of `document`, each with the path of its file and its line there."""
        found, main = [], str(self.main.path) if self.main.path else None
        for each in diagnostics:
            path, line = self.document.locate(each.line)
            found.append(replace(each, path=path or main, line=line))
        return found

    def include_errors(self) -> list[Diagnostic]:
        """By the lines of `document`."""
        found = []
        for entry, cause in self.inclusion.errors.items():
            tokens = code_tokens(entry.code)
            _, column, end_column = span_in_line(entry.text, tokens[1].start, tokens[1].end)
            found.append(
                Diagnostic(self.document.line_of(entry), column, end_column, "error", cause)
            )
        return found

    def notices(self) -> list[Diagnostic]:
        """What the user should know of how the files were decoded."""
        return [file.disk.notice for file in self.members if file.disk.notice]

    def unsaved(self) -> list[File]:
        set_aside = (file for file in self._in_hand if file not in self.members)
        return [file for file in (*self.members, *set_aside) if file.modified]

    def save(self, allow_outside: bool = False) -> list[File]:
        """Write the edited files where they are, and return them. Raises as `Save.write` does."""
        if not self.main.has_place:
            raise ValueError("this base came from no file, so save needs a path")
        save = Save(self.main.disk.path, {file: file.disk.path for file in self.unsaved()})
        return save.write(Consent(allow_outside=allow_outside))

    def as_one(self) -> Document:
        """The same base with no `include` line, and only the settings that are in force."""
        if len(self.members) == 1:
            return self.main.document.copy()
        texts = (file.document.text.rstrip("\r\n") for file in self.members)
        whole = Document("\n\n".join(texts).replace("\r\n", "\n") + "\n")
        in_force = self.document.setting_statements()
        spent = [
            entry
            for entry in whole
            if isinstance(entry.statement, Include)
            or (isinstance(entry.statement, Setting) and entry.statement not in in_force)
        ]
        whole.apply(remove(whole, spent))
        return whole

    def rejoin(self) -> Edit:
        """Bring `document` into line with the files that now belong. Returns what that did."""
        self.inclusion = self._include(quietly)
        return self._join()

    def _include(self, progress: Progress) -> Inclusion:
        in_hand = (*self._in_hand, *self.members)
        inclusion = Inclusion([self.main, *self.extras], in_hand, partial(self._read, progress))
        included = (file for file in (*in_hand, *inclusion.ranked) if file is not self.main)
        self.ever_included.update(real_path(file.disk.path) for file in included)
        return inclusion

    def _share_scores(self) -> None:
        """Let a score that has a function's name stand for itself in every file."""
        files = list(self.inclusion.ranked)
        entries = (entry for file in files for entry in file.document)
        if files[1:] and (scores := scores_named_as_functions(entries)):
            for file in files:
                file.read_with(scores)

    def _read(self, progress: Progress, path: Path) -> File:
        file = File.read(path, self.encoding, progress)
        if self.main.is_copy and path.is_relative_to(self.main.disk.path.parent):
            file.has_place = False  # a copy of a sample is a copy of all its files
        return file

    def _join(self) -> Edit:
        ranks = {self.main: 0} | {file: rank for rank, file in enumerate(self.inclusion.ranked)}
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
