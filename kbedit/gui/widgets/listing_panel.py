"""A filter over a sortable table whose current row is the session's choice."""

from typing import Generic, TypeVar

from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout

from kbedit.gui.app.session import Session
from kbedit.gui.widgets.listing import Listing
from kbedit.gui.widgets.panel import Panel, plain_label
from kbedit.gui.widgets.range_bar import RangeBarDelegate
from kbedit.gui.widgets.tables import filter_box, make_table

T = TypeVar("T")


class ListingPanel(Panel, Generic[T]):
    def __init__(self, session: Session, listing: Listing[T], plural: str) -> None:
        super().__init__(session)
        self.listing = listing
        listing.setParent(self)
        self._plural = plural
        self.filter = filter_box(f"Filter {plural}")
        self.filter.textChanged.connect(listing.set_filter)
        self._working = plain_label("Updating…", "muted")
        self.controls = QHBoxLayout()
        self.controls.addWidget(self.filter, 1)
        self.controls.addWidget(self._working)
        self.column.addLayout(self.controls)
        self.table = make_table(listing, plural.capitalize())
        self.table.setItemDelegate(RangeBarDelegate(self))
        self.table.column_widths = self.column_widths
        header = self.table.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(listing.sort)
        self.set_content(self.table)
        self.table.selectionModel().currentRowChanged.connect(self._row_entered)
        self.table.clicked.connect(self._row_entered)
        listing.settled.connect(self._show_rows)
        session.document_replaced.connect(self._start_afresh)
        session.closing.connect(listing.close)

    def chosen(self) -> T | None:
        raise NotImplementedError

    def choose(self, item: T) -> None:
        raise NotImplementedError

    def empty_hint(self) -> str:
        raise NotImplementedError

    def column_widths(self, room: float) -> list[float | None]:
        raise NotImplementedError

    def start_finding(self) -> None:
        self.filter.setFocus()
        self.filter.selectAll()

    def show_choice(self) -> None:
        self._select_chosen()
        self.table.scrollTo(self.table.currentIndex())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        QTimer.singleShot(0, self, self.show_choice)  # once it has its size in this view

    def _start_afresh(self) -> None:
        self.listing.clear()
        self.filter.clear()
        self.listing.rebuild()

    def _row_entered(self, index: QModelIndex) -> None:
        if index.isValid() and not self.listing.shifting:
            self.choose(self.listing.item(index.row()))

    def _select_chosen(self) -> None:
        chosen, current = self.chosen(), self.table.currentIndex()
        row = None if chosen is None else self.listing.row_of(chosen)
        if row is None:
            self.table.selectionModel().clear()
        elif row != current.row() or not self.table.selectionModel().hasSelection():
            self.table.setAutoScroll(False)
            self.table.setCurrentIndex(self.listing.index(row, max(current.column(), 0)))
            self.table.setAutoScroll(True)

    def _show_rows(self) -> None:
        listing = self.listing
        self._working.setVisible(listing.working)
        if listing.rowCount():
            self.show_hint(None)
        elif listing.working:
            self.show_hint(f"Listing the {self._plural}…")
        elif listing.filter_words:
            self.show_hint(f"No {self._plural} match the filter.")
        else:
            self.show_hint(self.empty_hint())
        self.table.viewport().update()
        self._select_chosen()
