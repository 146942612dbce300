"""The answers so far."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QTableView

from kbedit.consulting.view import GivenAnswer
from kbedit.gui.widgets.buttons import local_action
from kbedit.gui.widgets.folded_text import FoldedTextDelegate
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.gui.widgets.tables import make_table
from kbedit.language.syntax.terms import Atom

_ROOM_FOR_A_DATE = 11  # in digits


class AnswerList(QObject):
    opened = Signal(object)  # a topic, to be answered again
    taken_back = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.topics: list[Atom] = []
        self.model = QStandardItemModel(0, 2, self)
        self.table = table = make_table(self.model, "Answers")
        table.hint = "Your answers gather here. Click one to change it."
        table.horizontalHeader().hide()
        table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        table.setItemDelegate(FoldedTextDelegate(table))
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.column_widths = lambda room: [None, max(0.33 * room, _ROOM_FOR_A_DATE)]
        table.clicked.connect(self._open)
        table.activated.connect(self._open)
        local_action(table, "Take back", self._take_back, "Del")

    def show_answers(self, answers: Sequence[GivenAnswer]) -> None:
        row, is_longer = self.table.currentIndex().row(), len(answers) > len(self.topics)
        self.topics = [each.topic for each in answers]
        self.model.setRowCount(0)
        for answer in answers:
            cells = [QStandardItem(answer.text), QStandardItem(answer.shown)]
            for cell in cells:
                cell.setToolTip(plain_tooltip("Click to change it. Delete takes it back."))
            self.model.appendRow(cells)
        if self.table.hasFocus():
            self.table.setCurrentIndex(self.model.index(min(max(row, 0), len(answers) - 1), 0))
        elif is_longer:
            self.table.scrollTo(self.model.index(len(answers) - 1, 0))

    def _open(self, index: QModelIndex) -> None:
        self.opened.emit(self.topics[index.row()])

    def _take_back(self) -> None:
        if (row := self.table.currentIndex().row()) >= 0:
            self.taken_back.emit(self.topics[row])
