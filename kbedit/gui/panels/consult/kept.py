"""The kept cases, each with whether its expectations hold."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QTableView

from kbedit.gui.app.live_diagnostics import LiveDiagnostics
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.folded_text import TITLE_ROLE, FoldedTextDelegate
from kbedit.gui.widgets.panel import Panel, plain_tooltip
from kbedit.gui.widgets.tables import make_table
from kbedit.gui.widgets.theme import icon
from kbedit.language.syntax.diagnostics import Diagnostic, errors_among
from kbedit.language.syntax.statements import Case, Expectation
from kbedit.language.syntax.terms import show_term


class KeptCasesPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._live = LiveDiagnostics(session, self)
        self.names: list[str] = []
        self._failures: dict[str, Diagnostic] = {}
        self.model = QStandardItemModel(0, 1, self)
        self.table = table = make_table(self.model, "Kept cases")
        table.horizontalHeader().hide()
        table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        table.setItemDelegate(FoldedTextDelegate(table))
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.column_widths = lambda _: [None]
        table.clicked.connect(self._open)
        table.activated.connect(self._open)
        self.set_content(table)
        for signal in (self._live.changed, session.unkept_changed, session.case_changed):
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        session, rows = self.session, {}
        self._failures = {}
        for entry in session.document.cases():
            if isinstance(case := entry.statement, Case):
                first = session.document.line_of(entry)
                lines = range(first, first + entry.line_count)
                errors = errors_among([d for line in lines for d in self._live.on_line(line)])
                is_tested = any(isinstance(each, Expectation) for each in case.statements)
                rows[case.name] = ("", "success") if is_tested else ("no expectations", "")
                if errors:
                    self._failures[case.name] = errors[0]
                    cause = errors[0].cause.removeprefix(f"in case {show_term(case.name)}, ")
                    rows[case.name] = cause, "error"
        for name in session.unkept:
            rows[name] = "answers not kept", "edit"
        place, self.names = self.table.verticalScrollBar().value(), list(rows)
        self.model.setRowCount(0)
        for name, (state, mark) in rows.items():
            cell = QStandardItem(state or name)
            cell.setData(name if state else None, TITLE_ROLE)
            cell.setToolTip(plain_tooltip(state or "Its expectations hold"))
            if mark:
                cell.setIcon(icon(mark, "error" if mark == "error" else "muted"))
            self.model.appendRow(cell)
            if session.case and session.case.kept and session.case.kept.name == name:
                self.table.setCurrentIndex(cell.index())
        self.table.verticalScrollBar().setValue(place)
        self.table.scrollTo(self.table.currentIndex())
        self.show_hint(None if rows else "Keep a case, and it is tested after every edit.")

    def _open(self, index: QModelIndex) -> None:
        """One that fails is opened at the belief that it expected, with the reasons for it."""
        session, name = self.session, self.names[index.row()]
        failure, entry = self._failures.get(name), session.document.case(name)
        if failure and failure.atom and entry and name not in session.unkept:
            session.explain(failure.atom, entry)
            session.show_panel("why")
        else:
            session.show_panel("consult")
            session.consultation_requested.emit(name)
