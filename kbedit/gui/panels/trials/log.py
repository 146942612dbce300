"""The logged trials of one statement, each correctable in place."""

import datetime
from bisect import insort
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QTableView

from kbedit.gui.app.session import Session
from kbedit.gui.widgets.buttons import local_action
from kbedit.gui.widgets.folded_text import Index
from kbedit.gui.widgets.rows import Rows, ViewColumn
from kbedit.gui.widgets.theme import icon
from kbedit.language import edits
from kbedit.language.document.document import Edit, Entry
from kbedit.language.entries.index import Role
from kbedit.language.syntax.statements import Trial

OUTCOME, NOTE, DATE = range(3)
_MOST_PATCHES = 200


class Logged(NamedTuple):
    entry: Entry
    trial: Trial

    @property
    def outcome(self) -> str:
        return "success" if self.trial.success else "failure"

    def icon(self) -> QIcon:
        return icon("tally", "evidence_for" if self.trial.success else "evidence_against")


class LiveLog(QObject):
    """The trials of one name, in file order. A long log is patched, not read again."""

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._name: str | None = None
        self._log: list[Logged] = []
        session.document_edited.connect(self._follow)
        session.document_replaced.connect(self._forget)

    def of(self, name: str | None) -> list[Logged]:
        if name != self._name:
            self._name = name
            self._log = self._among(self._session.document.linked(Role.CITES, name) if name else [])
        return self._log

    def _among(self, entries: Iterable[Entry]) -> list[Logged]:
        return [
            Logged(entry, trial)
            for entry in entries
            if entry.enabled
            and isinstance(trial := entry.statement, Trial)
            and trial.name == self._name
        ]

    def _forget(self) -> None:
        self._name, self._log = None, []

    def _follow(self, edit: Edit) -> None:
        removed, added = self._among(edit.removed), self._among(edit.added)
        if len(added) > _MOST_PATCHES:
            self._forget()
        elif removed or added:
            gone, line_of = {each.entry for each in removed}, self._session.document.line_of
            kept = (each for each in self._log if each.entry not in gone)
            self._log = list(kept if gone else self._log)
            for logged in added:
                insort(self._log, logged, key=lambda each: line_of(each.entry))


class TrialLog(Rows[Logged]):
    def __init__(self, parent: QObject, session: Session) -> None:
        columns = [
            ViewColumn("Outcome", lambda logged: logged.outcome, 12, Logged.icon),
            ViewColumn("Note", lambda logged: logged.trial.note or ""),
            ViewColumn("Date", lambda logged: logged.trial.date or "", 12, spare=True),
        ]
        super().__init__(parent, "Trial log", columns)
        self._session = session
        table, trigger = self.table, QTableView.EditTrigger
        table.setEditTriggers(trigger.DoubleClicked | trigger.EditKeyPressed)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        table.doubleClicked.connect(self._flip_if_outcome)
        self.flip = local_action(table, "Change the outcome", self._flip, "Space", icon="refresh")
        self.annotate = local_action(table, "Write a note", self._annotate, icon="edit")
        self.delete = local_action(table, "Delete the trial", self._delete, "Del", icon="delete")

    def follow(self, log: list[Logged]) -> None:
        """A new trial becomes the current row, ready for its note."""
        if len(log) == len(self.items):
            self.items = log
            self.table.viewport().update()
        else:
            row = self.table.currentIndex().row() if len(log) < len(self.items) else len(log)
            self.show(log, min(row, len(log) - 1))
        for action in self.table.actions():
            action.setEnabled(bool(log))

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags if index.column() == OUTCOME else flags | Qt.ItemFlag.ItemIsEditable

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        logged, typed = self.items[index.row()], str(value).strip()
        if index.column() == NOTE:
            self._correct(logged, note=typed or None)
            return True
        try:
            date = datetime.date.fromisoformat(typed) if typed else None
        except ValueError:
            self._session.announced.emit(f"{typed} is not a date. Write one like 2026-03-01.")
            return False
        self._correct(logged, date=date)
        return True

    def _correct(self, logged: Logged, **fields: Any) -> None:
        edit = edits.replace(self._session.document, logged.entry, replace(logged.trial, **fields))
        self._session.edit(edit, f"Correct a trial of {logged.trial.name}")

    def _flip_if_outcome(self, index: Index) -> None:
        if index.column() == OUTCOME:
            self._flip()

    def _flip(self) -> None:
        if logged := self.current:
            self._correct(logged, success=not logged.trial.success)

    def _annotate(self) -> None:
        if self.current:
            index = self.table.currentIndex().siblingAtColumn(NOTE)
            self.table.setCurrentIndex(index)
            self.table.edit(index)

    def _delete(self) -> None:
        if logged := self.current:
            edit = edits.remove(self._session.document, [logged.entry])
            self._session.edit(edit, f"Delete a trial of {logged.trial.name}")
