"""The chosen variable's table, in a grid."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QTableView, QVBoxLayout, QWidget

from kbedit.bayes import editing
from kbedit.bayes.network import BayesianNetwork
from kbedit.bayes.tables import with_cell
from kbedit.bayes.values import Values
from kbedit.gui.app.session import Session
from kbedit.gui.panels.model.forms import ParentsDialog, attempt, message_label, say
from kbedit.gui.widgets.tables import make_table
from kbedit.gui.widgets.theme import theme
from kbedit.language.syntax.model_statements import Table
from kbedit.language.syntax.terms import show_number

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_NO_TABLE = Table((), (), ())
_COLUMN_WIDTH = 44


class _Grid(QAbstractTableModel):
    """A column for each label of a row, and then one for each value of the last variable."""

    def __init__(self, session: Session, complaints: QLabel) -> None:
        super().__init__()
        self._session, self._complaints = session, complaints
        self.table = _NO_TABLE
        self._headings: tuple[str, ...] = ()
        self.labels = 0

    def show_table(self, table: Table, values: Values) -> bool:
        """Whether the shape changed. If not, the cursor and any open editor stay."""
        labelled = (table.parents + table.variables)[:-1]
        headings = (*labelled, *map(str, values))
        if (headings, len(table.rows)) == (self._headings, len(self.table.rows)):
            self._change(table)
            return False
        self.beginResetModel()
        self.table, self._headings, self.labels = table, headings, len(labelled)
        self.endResetModel()
        return True

    def _change(self, table: Table) -> None:
        # An unchanged table is not announced, which would wipe what is being typed in a cell.
        if table != self.table:
            self.table = table
            last = self.index(self.rowCount() - 1, self.columnCount() - 1)
            self.dataChanged.emit(self.index(0, 0), last)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_heading = (
            orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        )
        return self._headings[section] if is_heading else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() >= self.labels else flags

    def data(self, index: Index, role: int = 0) -> Any:
        labels, numbers = self.table.rows[index.row()]
        column = index.column() - self.labels
        if role == Qt.ItemDataRole.ForegroundRole and column < 0:
            return QColor(theme.colours.muted)
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return None
        return str(labels[index.column()]) if column < 0 else show_number(numbers[column])

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        return attempt(lambda: self._set(index, value), self._complaints)

    def _set(self, index: Index, text: str) -> None:
        chance = editing.read_chance(text)
        new = with_cell(self.table, index.row(), index.column() - self.labels, chance)
        if new != self.table:
            edit = editing.replace_table(self._session.document, self.table, new)
            # Shown at once, so that the next cell can be typed before the reasoner has caught up.
            self._change(new)
            self._session.edit(edit, f"Edit {new.heading}")


class TablePane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: tuple[BayesianNetwork, str] | None = None
        self.heading = message_label("heading")
        self.complaint = message_label("error")
        self._note = message_label("muted")
        self._grid = _Grid(session, self.complaint)
        self.grid = make_table(self._grid, "Table of the chosen variable")
        self.grid.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.grid.setShowGrid(True)
        self.grid.horizontalHeader().setMinimumSectionSize(_COLUMN_WIDTH)
        self.grid.horizontalHeader().setResizeContentsPrecision(50)
        self._grid.dataChanged.connect(self.grid.resizeColumnsToContents)
        self.parents, self.delete = QPushButton("Parents…"), QPushButton("Delete variable")
        self.parents.clicked.connect(self._choose_parents)
        self.delete.clicked.connect(lambda: attempt(self._delete, self.complaint))
        buttons = QHBoxLayout()
        buttons.addWidget(self.parents)
        buttons.addWidget(self.delete)
        buttons.addStretch()
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 0, 0, 0)
        column.setSpacing(4)
        for widget in (self.heading, self.grid, self.complaint, self._note):
            column.addWidget(widget, widget is self.grid)
        column.addLayout(buttons)
        self.setFocusProxy(self.grid)

    def show_variable(self, network: BayesianNetwork, name: str) -> None:
        block = network.block_of.get(name)
        self._shown = (network, name) if block else None
        self.parents.setEnabled(block is not None)
        self.delete.setEnabled(block is not None)
        say(self.complaint, "")
        if block is None:
            say(self.heading, name)
            say(self._note, "Mend the model's errors in the text first: see Problems.")
            self._grid.show_table(_NO_TABLE, ())
            return
        say(self.heading, block.table.heading)
        whole = "the table's" if len(block.table.variables) > 1 else "each row's"
        say(self._note, f"Type in a cell. Those after it keep {whole} sum at 1.")
        if self._grid.show_table(block.table, network.variables[block.table.variables[-1]]):
            self.grid.resizeColumnsToContents()
            self.grid.setCurrentIndex(self._grid.index(0, self._grid.labels))

    def _choose_parents(self) -> None:
        if self._shown:
            ParentsDialog(self, self._session, *self._shown).open()

    def _delete(self) -> None:
        if self._shown:
            name = self._shown[1]
            edit = editing.remove_variable(self._session.document, name)
            self._session.edit(edit, f"Delete variable {name}")
