"""The look that all tables share."""

from PySide6.QtCore import QAbstractItemModel, Qt
from PySide6.QtGui import QAction, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView

from kbedit.gui.widgets.theme import set_icon


class _Table(QTableView):
    def paintEvent(self, event: QPaintEvent) -> None:
        # Entering from Python takes the interpreter's lock once. Otherwise each call to the
        # model would queue for it behind a busy worker.
        super().paintEvent(event)


def make_table(model: QAbstractItemModel, name: str) -> QTableView:
    """Rows of one height, selected whole. `name` is what a screen reader calls it."""
    table = _Table()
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
