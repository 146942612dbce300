"""A grid as the rows and columns that Qt asks for, with what has been typed but not written."""

from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    Qt,
)
from PySide6.QtWidgets import (
    QWidget,
)

from kbedit.gui.widgets.folded_text import Index
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.gui.widgets.theme import icon
from kbedit.workspace.grids.chances import ChanceGrid
from kbedit.workspace.grids.grid import Cell, Grid, Key, Row

Role = Qt.ItemDataRole
_ROOT = QModelIndex()


class GridModel(QAbstractTableModel):
    """Cells are worded only when they come into view."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.grid: Grid | None = None
        self.rows: list[Row] = []
        self.keys: list[Key] = []
        self.shows_counts = False
        # What has been typed in rows that cannot be written yet, by `unwritten_key`.
        self.unwritten: dict[object, dict[Key, str]] = {}
        self.typed: tuple[int, int, str] | None = None  # by the editor that is closing
        self._cells: dict[tuple[int, int], Cell] = {}

    def show(self, grid: Grid | None) -> None:
        self.beginResetModel()
        self.grid, self._cells = grid, {}
        self.rows, self.keys = (grid.rows, list(grid.columns)) if grid else ([], [])
        self.endResetModel()

    def typed_in(self, row: Row) -> dict[Key, str]:
        """Return what is waiting in a row that no line states yet. The caller may add to it."""
        if not (row.prompt or row.is_grey):
            return {}
        name = row.prompt or tuple(row.cell(key).source for key in self.keys)
        return self.unwritten.setdefault(name, {})

    def cell(self, row: int, column: int) -> Cell:
        own, key = self.rows[row], self.keys[column]
        if text := self.unwritten and self.typed_in(own).get(key):
            return Cell(text, text)
        if (row, column) not in self._cells:
            self._cells[row, column] = own.cell(key)
        return self._cells[row, column]

    def text(self, row: int, column: int) -> str:
        own, cell = self.rows[row], self.cell(row, column)
        if column == 0 and (own.is_heading or (own.prompt and not cell.text)):
            return own.prompt or own.label
        if column == 0 and self.grid and not self.grid.marks.absent.isdisjoint(own.rules):
            return f"{cell.text} (not in this case)"
        return cell.source if self.shows_counts and self.is_figure(column) else cell.text

    def is_figure(self, column: int) -> bool:
        return isinstance(self.grid, ChanceGrid) and column > 0

    def is_lit(self, row: int) -> bool:
        return bool(self.grid and not self.grid.marks.applying.isdisjoint(self.rows[row].shown))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.keys)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid() or self.rows[index.row()].is_heading:
            return Qt.ItemFlag.NoItemFlags
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if self.grid is None or role not in (
            Role.DisplayRole,
            Role.ToolTipRole,
            Role.DecorationRole,
        ):
            return None
        if orientation == Qt.Orientation.Horizontal:
            title = self.grid.columns[self.keys[section]]
            return {Role.DisplayRole: title, Role.ToolTipRole: plain_tooltip(title)}.get(Role(role))
        row = self.rows[section]
        if role == Role.DisplayRole:
            return "" if row.is_heading else row.label
        if clash := self.grid.clash(row):
            return (
                icon("conflict", "warning") if role == Role.DecorationRole else plain_tooltip(clash)
            )
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if role == Role.DisplayRole:
            return self.text(row, column)
        if role == Role.EditRole:
            cell = self.cell(row, column)
            return cell.source if cell.text else ""
        if role == Role.ToolTipRole and self.grid:
            tips = self.cell(row, column).tip, self.grid.clash(self.rows[row])
            return plain_tooltip("\n\n".join(filter(None, tips))) if any(tips) else None
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.typed = index.row(), index.column(), " ".join(str(value).split())
        return True
