"""A plain table over a list, whose cells are worded only when they come into view."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon
from PySide6.QtWidgets import QTableView

from kbedit.belief.ranges import Range
from kbedit.gui.widgets.folded_text import Index
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.gui.widgets.range_bar import RANGE_ROLE, RangeBarDelegate, cell_range
from kbedit.gui.widgets.tables import make_table
from kbedit.gui.widgets.theme import theme

T = TypeVar("T")
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_DIGITS_FOR_A_NAME = 17
_PLACES = 1  # these tables compare ranges, so a faint difference should show


class ViewColumn(NamedTuple):
    heading: str
    value: Callable[[Any], object]  # a Range is drawn as a bar, and anything else as its text
    width: float | None = None  # in digits; None shares what is left
    icon: Callable[[Any], QIcon | None] | None = None
    spare: bool = False  # it goes when the others are short of room, the last one first


class Rows(QAbstractTableModel, Generic[T]):
    picked = Signal(object)  # by a click or the arrow keys, never by `show` or `select`
    opened = Signal(object)  # by a double click or Enter

    def __init__(self, parent: QObject, name: str, columns: Sequence[ViewColumn]) -> None:
        super().__init__(parent)
        self.columns = columns
        self.items: Sequence[T] = ()
        self.is_faded: Callable[[T], bool] = lambda _: False
        self._is_users_move = True
        self.table = table = make_table(self, name)
        table.setItemDelegate(delegate := RangeBarDelegate(self))
        delegate.places = _PLACES
        table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        table.column_widths = self._column_widths
        table.selectionModel().currentRowChanged.connect(self._pick)
        table.clicked.connect(self._pick)
        table.activated.connect(lambda index: self.opened.emit(self.items[index.row()]))

    @property
    def current(self) -> T | None:
        index = self.table.currentIndex()
        return self.items[index.row()] if index.isValid() else None

    def show(self, items: Sequence[T], row: int | None = None) -> None:
        self._is_users_move = False
        self.beginResetModel()
        self.items = items
        self.endResetModel()
        self.select(row)

    def select(self, row: int | None) -> None:
        self._is_users_move = False
        column = max(self.table.currentIndex().column(), 0)
        self.table.setCurrentIndex(_ROOT if row is None else self.index(row, column))
        self._is_users_move = True

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self.columns[section].heading
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        item, column = self.items[index.row()], self.columns[index.column()]
        if role == Role.DecorationRole:
            return column.icon and column.icon(item)
        if role == Role.ForegroundRole:
            return QColor(theme.colours.muted) if self.is_faded(item) else None
        if role not in (RANGE_ROLE, Role.DisplayRole, Role.EditRole, Role.ToolTipRole):
            return None
        value = column.value(item)
        if role == RANGE_ROLE:
            return tuple(value) if isinstance(value, Range) else None
        if role == Role.ToolTipRole:
            return plain_tooltip(str(value)) if str(value) else None
        return cell_range(value, _PLACES) if isinstance(value, Range) else str(value)

    def _column_widths(self, room: float) -> list[float | None]:
        widths = [column.width for column in self.columns]
        for number in reversed(range(len(widths))):
            needed = sum(_DIGITS_FOR_A_NAME if width is None else width for width in widths)
            if needed > room and self.columns[number].spare:
                widths[number] = 0
        return widths

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid() and self._is_users_move:
            self.picked.emit(self.items[index.row()])
