"""The look that all tables share."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QAbstractItemModel, QSize, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView

from kbedit.gui.widgets.folded_text import GROUP_ROLE, FoldedTextDelegate, Index, band_height
from kbedit.gui.widgets.theme import set_icon, theme

_FEWEST_ROWS = 2


class TableView(QTableView):
    """With a FoldedTextDelegate, rows grow to their text. Only those in sight are measured."""

    # From the room to each column's width, all in digits. None shares what is left, and 0 hides.
    column_widths: Callable[[float], Sequence[float | None]] | None = None
    hint = ""  # shown while it has no rows

    def minimumSizeHint(self) -> QSize:
        rows = (_FEWEST_ROWS + 1) * self.verticalHeader().defaultSectionSize()
        return QSize(super().minimumSizeHint().width(), rows)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_columns()
        super().resizeEvent(event)

    def fit_columns(self) -> None:
        digit, header = self.fontMetrics().horizontalAdvance("0"), self.horizontalHeader()
        widths = self.column_widths(self.width() / digit) if self.column_widths else []
        for column, width in enumerate(widths):
            header.setSectionHidden(column, width == 0)
            if width is None:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
            elif width:
                header.resizeSection(column, round(width * digit))

    def paintEvent(self, event: QPaintEvent) -> None:
        # Entering from Python also takes the interpreter's lock just once. Otherwise each call to
        # the model would queue for it behind a busy worker.
        if self._fit_rows(range(max(self.rowAt(0), 0), self.model().rowCount())):
            self.viewport().update()
        super().paintEvent(event)
        if self.hint and not self.model().rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(12, 0, -12, 0), flags, self.hint)

    def scrollTo(
        self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible
    ) -> None:
        if self._fit_rows(range(index.row(), -1, -1)):
            self.updateGeometries()
        super().scrollTo(index, hint)

    def _fit_rows(self, rows: Iterable[int]) -> bool:
        """As many of them as fill the table. Returns whether any changed."""
        delegate, font, model = self.itemDelegate(), self.font(), self.model()
        if not isinstance(delegate, FoldedTextDelegate):
            return False
        columns = (c for c in range(model.columnCount()) if not self.itemDelegateForColumn(c))
        widths = {column: self.columnWidth(column) for column in columns}
        room, changed = self.viewport().height(), False
        for row in rows:
            cells = ((model.index(row, column), width) for column, width in widths.items() if width)
            heights = [delegate.height_for(index, font, width) for index, width in cells]
            height = max([self.verticalHeader().defaultSectionSize(), *heights])
            height += band_height(font) * (model.index(row, 0).data(GROUP_ROLE) is not None)
            if height != self.rowHeight(row):
                self.setRowHeight(row, height)
                changed = True
            if (room := room - height) <= 0:
                break
        return changed


def make_table(model: QAbstractItemModel, name: str) -> TableView:
    """Rows are selected whole. `name` is what a screen reader calls it."""
    table = TableView()
    table.setAccessibleName(name)
    table.setModel(model)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setAlternatingRowColors(True)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    rows, columns = table.verticalHeader(), table.horizontalHeader()
    rows.hide()
    rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    rows.setDefaultSectionSize(table.fontMetrics().height() + 13)
    columns.setHighlightSections(False)
    columns.setMinimumSectionSize(20)
    columns.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    return table


def filter_box(name: str) -> QLineEdit:
    box = QLineEdit()
    box.setPlaceholderText(name)
    box.setAccessibleName(name)
    box.setClearButtonEnabled(True)
    box.setAcceptDrops(False)  # a dropped file is for the window to open
    glass = QAction(box)
    set_icon(glass, "search", "muted")
    box.addAction(glass, QLineEdit.ActionPosition.LeadingPosition)
    return box
