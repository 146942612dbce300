"""The text against the saved file, or another: what changed, and what moved because of it."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QFileDialog

from kbedit.explain.wording import range_or_contradiction
from kbedit.gui.app.session import Session
from kbedit.gui.panels.maintenance.whole_base import WholeBasePanel
from kbedit.gui.widgets.buttons import Switch
from kbedit.gui.widgets.rows import Rows, ViewColumn
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Atom
from kbedit.maintenance.diff.comparing import Diff, Moved, compare
from kbedit.maintenance.diff.versions import as_on_disk, errors_in, read_version
from kbedit.progress import Progress
from kbedit.workspace.cases import kept_cases, opened
from kbedit.workspace.file import File

_SAVED, _OTHER = "Saved file", "Another…"
_MOST_LINES = 20_000


class ChangeRow(NamedTuple):
    what: str
    before: object
    after: object
    statement: Statement | None = None  # as it now is
    atom: Atom | None = None
    moved: Moved | None = None  # the case or row in which the atom moved


class ComparePanel(WholeBasePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._other: Path | None = None
        self._result = Diff()
        self.against = Switch(
            "Compare with",
            {_SAVED: "Compare with the files as they are on the disk", _OTHER: "Choose a file"},
        )
        self.against.show_choice(_SAVED)
        self.against.switched.connect(self._switch)
        self.top.insertWidget(0, self.against)
        self.rows = Rows[ChangeRow](
            self,
            "Differences",
            [
                ViewColumn("What", lambda line: line.what),
                ViewColumn("Before", lambda line: line.before),
                ViewColumn("Now", lambda line: line.after),
            ],
        )
        self.rows.picked.connect(self._follow)
        self.set_content(self.rows.table)
        session.document_replaced.connect(self._forget_other)
        session.saved.connect(self.again.trigger)

    def compare_with_saved(self) -> None:
        self.compare_with(None)

    def choose_file(self) -> None:
        near = self._other or self.session.path
        name, _ = QFileDialog.getOpenFileName(
            self,
            "Compare with",
            str(near.parent) if near else "",
            "Knowledge bases (*.kb);;All files (*)",
        )
        self.compare_with(Path(name) if name else self._other)

    def compare_with(self, path: Path | None) -> None:
        """None is the saved file."""
        self._other = path
        self.against.show_choice(_OTHER if path else _SAVED)
        self.again.trigger()

    def start(self) -> None:
        session, main = self.session, self.session.files.main
        if (path := self._other or session.path) is None:
            self.show_nothing(f"This base has not been saved. Press {_OTHER} to choose a file.")
            return
        new, table = session.document.statements(), session.table
        encoding = None if self._other else main.disk.encoding
        homes = [path, main.disk.path]
        included = [file.disk for file in session.files.members[1:]]

        def job(progress: Progress) -> tuple[Diff, list[ChangeRow], str] | str:
            try:
                old, in_hand = File.read(path, encoding, progress), as_on_disk(included, progress)
                files = read_version(old, homes, in_hand=in_hand, progress=progress)
            except OSError as error:
                return f"{path.name} cannot be read: {error.strerror}"
            except KBError as error:
                return f"{path.name} cannot be read: {error.diagnostics[0].cause}"
            result = compare(files.document.statements(), new, table, progress=progress)
            left_out = " Its lines with errors are left out." * bool(errors_in(files))
            lines = [*islice(_lines(result), _MOST_LINES)]
            return result, lines, f"Since {path.name}: {result.summary()}.{left_out}"

        self.work(f"Comparing with {path.name}…", job, self._show)

    def _show(self, outcome: tuple[Diff, list[ChangeRow], str] | str) -> None:
        if isinstance(outcome, str):
            self.show_nothing(outcome)
            return
        self._result, lines, summary = outcome
        self.rows.show(lines)
        self.summary.setText(summary)
        self.show_hint(None if lines else "No statement differs.")

    def _switch(self, title: str) -> None:
        (self.choose_file if title == _OTHER else self.compare_with_saved)()

    def _forget_other(self) -> None:
        self._other = None
        self.against.show_choice(_SAVED)

    def _follow(self, line: ChangeRow) -> None:
        session, rows = self.session, self._result.row_source
        if line.statement:
            self.reveal(line.statement)
        elif line.atom:
            if line.moved is None:
                session.close_case()
            elif line.moved.row is not None and rows:
                session.open_case(rows.opened(line.moved.row))
            elif case := kept_cases(session.document.statements()).get(str(line.moved.name)):
                session.open_case(opened(case))
                self.reveal(case)
            session.choose_atom(line.atom)
        self.rows.table.setFocus()


def _lines(result: Diff) -> Iterator[ChangeRow]:
    for each in result.statements:
        before, after = (" ".join(map(str.strip, lines)) for lines in each.lines())
        yield ChangeRow(each.kind.capitalize(), before, after, each.new)
    for atom, *beliefs in result.beliefs:
        old, new = map(range_or_contradiction, beliefs)
        yield ChangeRow(str(atom), old, new, atom=atom)
    for about, before, after in result.scores:
        yield ChangeRow(str(about), before, after, atom=about)
    for moved in (*result.cases, *sorted(result.rows, key=lambda each: not each.answers)):
        where = f"{'Case' if moved.row is None else 'Row'} {moved.name}"
        for about, before, after in moved.answers:
            atoms = (each.atom for each in moved.changes if each.atom.predicate == about.predicate)
            first = next(atoms, about)
            yield ChangeRow(f"{where}: answer to {about}", before, after, atom=first, moved=moved)
        for atom, *beliefs in moved.changes:
            old, new = map(range_or_contradiction, beliefs)
            yield ChangeRow(f"{where}: {atom}", old, new, atom=atom, moved=moved)
