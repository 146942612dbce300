"""A read-only table whose rows are worded only when they come into view."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView

from kbedit.gui.widgets.folded_text import Index
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.gui.widgets.tables import make_table

_ROOT = QModelIndex()
_ROWS_MEASURED = 30
_COLUMNS_MEASURED = 60
_PADDING = 18
_WIDEST = 220


class SheetModel(QAbstractTableModel):
    chosen = Signal(int)  # a row, by click or by key

    def __init__(self, name: str) -> None:
        super().__init__()
        self._headings: Sequence[str] = ()
        self._count = 0
        self._cell: Callable[[int, int], str] = lambda row, column: ""
        self.view = make_table(self, name)
        self.view.selectionModel().selectionChanged.connect(self._announce)

    @property
    def row(self) -> int | None:
        selected = self.view.selectionModel().selection()
        return None if selected.isEmpty() else selected.first().top()

    def show(
        self,
        headings: Sequence[str],
        count: int,
        cell: Callable[[int, int], str],
        stretch: int | None = None,
    ) -> None:
        """The column `stretch` takes whatever room the others leave."""
        self.beginResetModel()
        self._headings, self._count, self._cell = headings, count, cell
        self.endResetModel()
        header, metrics = self.view.horizontalHeader(), self.view.fontMetrics()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for column, heading in enumerate(headings[:_COLUMNS_MEASURED]):
            sample = [*range(min(count, _ROWS_MEASURED)), *range(count)[-1:]]
            texts = [heading, *(cell(row, column) for row in sample)]
            width = max(map(metrics.horizontalAdvance, texts)) + _PADDING
            header.resizeSection(column, min(max(width, header.sectionSizeHint(column)), _WIDEST))
        if stretch is not None:
            header.setSectionResizeMode(stretch, QHeaderView.ResizeMode.Stretch)

    def show_rows(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.show(headings, len(rows), lambda row, column: rows[row][column])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self._cell(index.row(), index.column())
        if role == Qt.ItemDataRole.ToolTipRole and (text := index.data()):
            return plain_tooltip(text)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self._headings[section]
        return None

    def _announce(self) -> None:
        if (row := self.row) is not None:
            self.chosen.emit(row)
