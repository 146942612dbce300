"""Reason on one row as a case, so that the other panels show it and the file stays as it is."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from kbedit.gui.app.session import Session
from kbedit.gui.panels.cases.page import PageInput
from kbedit.language.syntax.terms import Atom, show_term
from kbedit.tables.cases import CaseTable, Column, show_cell
from kbedit.tables.picking import PickedRow, pick_row, pick_verdict
from kbedit.tables.scoring.verdicts import Scorecard, Verdict
from kbedit.workspace.cases import OpenCase


class RowPicker(QObject):
    left = Signal()  # the row's case has been closed

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._case: OpenCase | None = None
        self._chosen_before: Atom | None = None
        session.case_changed.connect(self._notice_end)

    def pick_row(self, subject: PageInput, row: int) -> None:
        statements, _, table, target = subject
        self._pick(lambda: pick_row(statements, table, row, target), table, row, target)

    def pick_verdict(self, table: CaseTable, score: Scorecard, verdict: Verdict) -> None:
        self._session.show_panel("why")
        self._pick(
            lambda: pick_verdict(table, score, verdict), table, verdict.row, score.target, True
        )

    def leave(self) -> None:
        self._session.forget(self)
        if self._case:
            self._session.close_case()

    def _pick(
        self,
        pick: Callable[[], PickedRow],
        table: CaseTable,
        row: int,
        hidden: Column | None,
        alone: bool = False,
    ) -> None:
        def show(picked: PickedRow) -> None:
            session = self._session
            if self._case is None:
                self._chosen_before = session.chosen_atom
            self._case = None
            banner = _banner(picked, table, row, hidden) + (", as scored" if alone else "")
            title = f"{banner}. The file is not changed."
            session.open_case(OpenCase(title, tuple(picked.statements), alone))
            self._case = session.case
            session.query(self, picked.telling_atom, session.choose_atom)

        self._session.query(self, lambda _: pick(), show)

    def _notice_end(self) -> None:
        if self._case and self._session.case is not self._case:
            self._case = None
            self._session.forget(self)
            if self._session.chosen_atom is not None:  # opening another base has cleared it
                self._session.choose_atom(self._chosen_before)
            self.left.emit()


def _banner(picked: PickedRow, table: CaseTable, row: int, hidden: Column | None) -> str:
    text = f"Reasoning on {show_term(table.ids[row])} from {table.path.name}"
    if picked.subject != table.ids[row]:
        text += f", as {show_term(picked.subject)}"
    if hidden:
        actual = show_cell(hidden.cells[row]) or "not given"
        text += f", with {hidden.name} hidden (it is {actual})"
    return text
