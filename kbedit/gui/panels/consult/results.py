"""The goals, best first, each with its bar and how the last answer moved it."""

from collections.abc import Mapping

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QScrollArea,
    QSizePolicy,
    QStyleOptionViewItem,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.consulting.view import CaseView, Result, direction
from kbedit.explain.wording import per_cent_belief
from kbedit.gui.widgets.folded_text import GROUP_ROLE, Index
from kbedit.gui.widgets.panel import plain_label, plain_tooltip
from kbedit.gui.widgets.range_bar import (
    EARLIER_RANGE_ROLE,
    NARROW_BAR,
    RANGE_ROLE,
    WIDE_BAR,
    RangeBarDelegate,
)
from kbedit.gui.widgets.tables import make_table
from kbedit.gui.widgets.theme import theme
from kbedit.language.syntax.terms import Atom

_ADVICE = 3  # the column
_ARROWS = {1: ("▲", "evidence_for"), -1: ("▼", "evidence_against"), 0: ("", "text")}


class _Delegate(RangeBarDelegate):
    def paint_content(self, painter: QPainter, cell: QStyleOptionViewItem, index: Index) -> None:
        if index.column() == 2:
            painter.drawText(cell.rect, Qt.AlignmentFlag.AlignCenter, index.data())
        else:
            super().paint_content(painter, cell, index)


class ResultList(QWidget):
    picked = Signal(object)  # an atom, by the user
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.results: list[Result] = []
        self._is_filling = False
        self.model = QStandardItemModel(0, 4, self)
        self.table = table = make_table(self.model, "Results")
        table.hint = "Results appear here as you answer."
        table.horizontalHeader().hide()
        table.horizontalHeader().moveSection(_ADVICE, 1)
        table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        table.setItemDelegate(_Delegate(table))
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.column_widths = lambda room: [
            None,
            WIDE_BAR if room > 58 else NARROW_BAR,
            3,
            10 * (room > 40),
        ]
        table.selectionModel().currentRowChanged.connect(self._pick)
        table.clicked.connect(self._pick)
        table.activated.connect(self.opened)
        self.opening = plain_label()
        self.opening.setWordWrap(True)
        self.opening.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.opening.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.words = words = QScrollArea(widgetResizable=True)
        words.setAccessibleName("Why, in short")
        words.setFrameShape(QScrollArea.Shape.NoFrame)
        words.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        words.setMinimumHeight(self.fontMetrics().lineSpacing())
        words.setMaximumHeight(6 * self.fontMetrics().lineSpacing())
        words.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        words.setWidget(self.opening)
        self.verdict = plain_label(role="heading")
        self.verdict.setWordWrap(True)
        self.verdict.setMinimumWidth(40)
        self.warnings = plain_label(role="warning")
        self.warnings.setWordWrap(True)
        self.warnings.hide()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        column.addWidget(self.verdict)
        column.addWidget(table, 7)
        column.addWidget(self.warnings)
        column.addWidget(words, 3)
        self.setFocusProxy(table)

    def show_results(
        self, view: CaseView, earlier: Mapping[Atom, Belief] | None, chosen: Atom | None
    ) -> None:
        more = f" (and {len(view.warnings) - 1} more)" * (len(view.warnings) > 1)
        self.warnings.setText("".join(view.warnings[:1]) + more)
        self.warnings.setToolTip(plain_tooltip("\n".join(view.warnings)))
        self.warnings.setVisible(bool(view.warnings))
        leading, rest = view.in_brief()
        self.results = results = leading + rest
        self._is_filling = True
        self.model.setRowCount(0)
        headings = [each.heading or ("Scores" if each.totals else "Goals") for each in leading]
        headings += [f"{each.heading}: the rest" for each in rest]
        for row, (result, heading) in enumerate(zip(results, headings, strict=True)):
            was = result.belief if earlier is None else earlier.get(result.atom, UNKNOWN)
            cells = _cells(result, was)
            is_first = row == 0 or heading != headings[row - 1]
            for cell in cells if is_first and (result.heading or len(set(headings)) > 1) else ():
                cell.setData(heading, GROUP_ROLE)
            self.model.appendRow(cells)
            if result.atom == chosen:
                self.table.setCurrentIndex(self.model.index(row, 0))
        for place, goal in enumerate(view.goals_without_results):
            cells = [QStandardItem(text) for text in (goal.text, "not known", "", "")]
            for cell in cells:
                cell.setFlags(Qt.ItemFlag.ItemIsEnabled)
                cell.setData("No value yet" if results and not place else None, GROUP_ROLE)
            self.model.appendRow(cells)
        self._is_filling = False

    def show_advice(self, view: CaseView, chosen: Atom | None) -> None:
        """`view` has its questions, without which provisional advice would pass for final."""
        for row, result in enumerate(self.results):
            self.model.item(row, _ADVICE).setText(view.advice_at(result))
        goal = (chosen and view.goal_of(chosen)) or next(iter(view.goals), None)
        self.verdict.setText(goal.sentence if goal else "")
        self.verdict.setVisible(bool(goal))

    def _pick(self, index: QModelIndex) -> None:
        if 0 <= index.row() < len(self.results) and not self._is_filling:
            self.picked.emit(self.results[index.row()].atom)


def _cells(result: Result, was: Belief) -> list[QStandardItem]:
    belief, (arrow, colour) = result.belief, _ARROWS[direction(was, result.belief)]
    text = result.text + " (tied)" * result.is_tied
    name, bar, move = map(
        QStandardItem, (text, str(result.totals or per_cent_belief(belief)), arrow)
    )
    move.setForeground(QColor(getattr(theme.colours, colour)))
    tip = f"{result.title}: {bar.text()}"
    if belief.status != "contradiction" and not result.totals:
        bar.setData(list(belief.range), RANGE_ROLE)
        if was != belief:
            bar.setData(list(was.range), EARLIER_RANGE_ROLE)
            tip += f", was {per_cent_belief(was)}"
    for cell in (name, bar, move):
        cell.setToolTip(plain_tooltip(tip))
    return [name, bar, move, QStandardItem()]
