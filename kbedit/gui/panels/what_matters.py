"""The What matters panel: what the chosen conclusion depends on most, and what to do next."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QSplitter, QTableView, QVBoxLayout, QWidget

from kbedit.belief.ranges import Belief
from kbedit.conditions.unification import unify
from kbedit.explain.what_matters import (
    MORE_TRIALS,
    PARTIAL_NOTE,
    Source,
    WhatMatters,
    what_matters,
)
from kbedit.explain.wording import per_cent, per_cent_belief
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.buttons import Switch
from kbedit.gui.widgets.goal_panel import GoalPanel
from kbedit.gui.widgets.panel import plain_label, plain_tooltip
from kbedit.gui.widgets.range_bar import NARROW_BAR, RANGE_ROLE, RangeBarDelegate
from kbedit.gui.widgets.tables import make_table
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Atom

Subject = Source | Atom

_DIGITS_FOR_ALL = 90  # in a narrower panel the tables take turns
_TABLES = {
    "Sources": "What it rests on most",
    "Trials": "Where more trials would narrow it",
    "Questions": "What is worth finding out",
}


class RankingTable:
    """A table of subjects, each with the beliefs it would lead to and the size of its effect."""

    def __init__(self, headings: list[str], when_empty: str) -> None:
        self.subjects: list[Subject] = []
        self._when_empty = when_empty
        self.model = QStandardItemModel()
        self.model.setHorizontalHeaderLabels(headings)
        self.table = table = make_table(self.model, headings[0])
        self.model.setParent(table)
        table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        table.setItemDelegate(RangeBarDelegate(table))
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.column_widths = self._column_widths

    def _column_widths(self, room: float) -> list[float | None]:
        """When room is short the size of the effect goes, and then the bars."""
        bars = self.model.columnCount() - 2
        left = room - bars * NARROW_BAR
        return [None, *[NARROW_BAR * (left > 17)] * bars, 10 * (left > 27 or left <= 17)]

    def fill(self, rows: list[tuple[Subject, list[QStandardItem]]]) -> None:
        current, place = self.table.currentIndex(), self.table.verticalScrollBar().value()
        chosen = self.subjects[current.row()] if current.isValid() and self.subjects else None
        self.subjects = [subject for subject, _ in rows]
        self.model.setRowCount(0)
        for _, cells in rows:
            self.model.appendRow(cells)
        if not rows:
            nothing = QStandardItem(self._when_empty)
            nothing.setEnabled(False)  # before it is added, or the change would pass for a tick
            self.model.appendRow(nothing)
            self.table.setSpan(0, 0, 1, self.model.columnCount())
        if chosen in self.subjects:
            self.table.setCurrentIndex(self.model.index(self.subjects.index(chosen), 0))
        self.table.verticalScrollBar().setValue(place)


class WhatMattersPanel(GoalPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._switched_off: dict[Source, int] = {}  # they keep their rows, to be switched on
        self._words = words_of(session)
        self.summary = plain_label()
        self.summary.setWordWrap(True)
        self.column.addWidget(self.summary)
        self.sources = RankingTable(["Source", "Without it", "Moves by"], "Nothing bears on it.")
        self.trials = RankingTable(
            [f"Worth {MORE_TRIALS} more trials", "Then", "Narrows"], "No trials would narrow it."
        )
        self.questions = RankingTable(
            ["Worth finding out", "If true", "If false", "Tells"],
            "No answer could change it.",
        )
        self._ahead = ahead = QSplitter(Qt.Orientation.Vertical)
        ahead.addWidget(self.trials.table)
        ahead.addWidget(self.questions.table)
        halves = QSplitter()
        halves.addWidget(self.sources.table)
        halves.addWidget(ahead)
        halves.setSizes([5000, 5000])
        halves.setFocusProxy(self.sources.table)
        self.turns = Switch("Which table", _TABLES)
        self.turns.show_choice("Sources")
        self.turns.switched.connect(self._show_tables)
        column = QVBoxLayout(content := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        column.addWidget(self.turns)
        column.addWidget(halves, 1)
        content.setFocusProxy(halves)
        self.set_content(content)
        for ranking in (self.sources, self.trials, self.questions):
            ranking.table.setMinimumHeight(2 * ranking.table.verticalHeader().defaultSectionSize())
            ranking.table.clicked.connect(partial(self._pick, ranking))
            ranking.table.activated.connect(partial(self._open, ranking))
        self.sources.model.itemChanged.connect(self._tick)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_tables()

    def _show_tables(self) -> None:
        has_room = self.width() > _DIGITS_FOR_ALL * self.fontMetrics().horizontalAdvance("0")
        self.turns.setHidden(has_room)
        self._ahead.setVisible(has_room or self.turns.choice != "Sources")
        for title, ranking in zip(
            _TABLES, (self.sources, self.trials, self.questions), strict=True
        ):
            ranking.table.setVisible(has_room or title == self.turns.choice)

    def goal_changed(self) -> None:
        self._switched_off = {}
        super().goal_changed()

    def show_nothing(self, hint: str) -> None:
        self.summary.hide()
        super().show_nothing(hint)

    def refresh(self) -> None:
        if goal := self.goal:
            self.query(partial(what_matters, atom=goal.atom), self._show)
        else:
            self.show_nothing("Choose a conclusion in Beliefs to see what it depends on most.")

    def _show(self, found: WhatMatters) -> None:
        if found.instead:
            self.show_nothing(found.instead)
            return
        self.show_hint(None)
        self.summary.show()
        words = self._words
        advice = PARTIAL_NOTE if found.is_partial else "Untick a source to switch it off."
        self.summary.setText(f"{words.of(found.atom)} — {per_cent_belief(found.belief)}. {advice}")

        def row(
            subject: Subject, effect: float, *beliefs: Belief
        ) -> tuple[Subject, list[QStandardItem]]:
            bars = [_bar(belief) for belief in beliefs]
            if isinstance(subject, Atom):
                return subject, [_cell(words.of(subject)), *bars, _cell(f"{effect:.2g}")]
            source = _cell(words.named(subject), found.quotes[subject])
            return subject, [source, *bars, _cell(per_cent(effect))]

        find = self.session.document.find
        sources = [row(each.statement, each.shift, each.without) for each in found.removals]
        for (_, cells), removal in zip(sources, found.removals, strict=True):
            if find(removal.statement):
                _make_tickable(cells[0], Qt.CheckState.Checked)
        for statement, place in sorted(self._switched_off.items(), key=lambda each: each[1]):
            if find(statement, enabled=False) and not find(statement):
                cells = [_cell(words.named(statement)), _cell("off"), _cell("")]
                _make_tickable(cells[0], Qt.CheckState.Unchecked)
                sources.insert(place, (statement, cells))
        self.sources.fill(sources)
        self.trials.fill([row(each.statement, each.narrowing, each.then) for each in found.trials])
        questions = [row(q.atom, q.worth, q.if_true, q.if_false) for q in found.questions]
        for (_, cells), unknown in zip(questions, found.questions, strict=True):
            cells[0].setToolTip(plain_tooltip(str(unknown)))
            if not unknown.worth:
                cells[0].setText(f"{words.of(unknown.atom)} {unknown.tells}")
            elif unknown.otherwise:
                cells[0].setText(f"{words.of(unknown.atom)}, or else {unknown.otherwise.args[-1]}")
        self.questions.fill(questions)

    def _tick(self, cell: QStandardItem) -> None:
        statement = self.sources.subjects[cell.row()]
        if not isinstance(statement, Atom):
            self._switched_off[statement] = cell.row()
            self.sources.table.setCurrentIndex(cell.index())
            self.switch(statement, cell.checkState() == Qt.CheckState.Checked)

    def _pick(self, ranking: RankingTable, index: QModelIndex) -> None:
        if ranking.subjects and not isinstance(subject := ranking.subjects[index.row()], Atom):
            self.session.choose_statement(subject)

    def _open(self, ranking: RankingTable, index: QModelIndex) -> None:
        for subject in ranking.subjects[index.row() :][:1]:
            if isinstance(subject, Atom):
                self._reveal_reader(subject)
            else:
                self.reveal(subject)

    def _reveal_reader(self, unknown: Atom) -> None:
        """The first rule or score that would read the answer."""
        for statement in self.session.document.statements():
            read = atoms_in(statement.conditions()) if isinstance(statement, Rule | Score) else []
            if any(unify(atom, unknown) is not None for atom in read):
                self.reveal(statement)
                return


def _cell(text: str, tip: str = "") -> QStandardItem:
    cell = QStandardItem(text)
    cell.setToolTip(plain_tooltip(tip or text))
    return cell


def _bar(belief: Belief) -> QStandardItem:
    cell = _cell(per_cent_belief(belief), str(belief))
    if belief.status != "contradiction":
        cell.setData(list(belief.range), RANGE_ROLE)
    return cell


def _make_tickable(cell: QStandardItem, state: Qt.CheckState) -> None:
    cell.setCheckable(True)
    cell.setCheckState(state)
