"""Each edit with the beliefs it moved, and the chosen belief across the edits."""

from itertools import groupby

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QStackedWidget

from kbedit.belief.ranges import Belief
from kbedit.explain.wording import counted, range_or_contradiction
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.revisions import MANY_CHANGES
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.panel import Panel, plain_label
from kbedit.gui.widgets.range_plot import RangePlot
from kbedit.gui.widgets.rows import Rows, ViewColumn
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.gui.widgets.theme import icon
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.trace.records import Change
from kbedit.workspace.history import History

_DIGITS_FOR_A_PLOT = 95


def beliefs_across(history: History, atom: Atom, now: Belief) -> list[Belief | None]:
    """The belief at each position; None between steps that moved too many to keep them all."""
    beliefs: list[Belief | None] = [None] * (len(history.steps) + 1)
    unmoved = []
    for number, step in enumerate(history.steps):
        if change := step.changes.get(atom):
            beliefs[number : number + 2] = change.before, change.after
        elif len(step.changes) == step.moved:
            unmoved.append(number)
    beliefs[history.position] = now
    for number in unmoved:
        beliefs[number + 1] = beliefs[number + 1] or beliefs[number]
    for number in reversed(unmoved):
        beliefs[number] = beliefs[number] or beliefs[number + 1]
    return beliefs


class ChangesPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._words = words = words_of(session)
        self.steps = Rows[int](
            self,
            "Edits",
            [
                ViewColumn("Edit", self._label, icon=self._pointer),
                ViewColumn("Moved", self._moved, 7, spare=True),
            ],
        )
        self.steps.is_faded = lambda position: position > session.history.position
        self.steps.picked.connect(self._list_changes)
        self.steps.opened.connect(session.go_to)
        self.changes = Rows[Change](
            self,
            "Beliefs that the edit moved",
            [
                ViewColumn("Belief", lambda change: words.of(change.atom)),
                ViewColumn(
                    "Before", lambda change: range_or_contradiction(change.before), 14, spare=True
                ),
                ViewColumn("After", lambda change: range_or_contradiction(change.after), 14),
            ],
        )
        self.changes.picked.connect(lambda change: session.choose_atom(change.atom))
        self.plot = RangePlot("The chosen belief across the edits", "edits", whole_numbers=True)
        self.back = local_action(self, "Step back", session.undo, "Alt+Left", icon="previous")
        self.forward = local_action(self, "Step forward", session.redo, "Alt+Right", icon="next")
        self.summary, self.plot_title = ShrinkingLabel("muted"), ShrinkingLabel("heading")
        self._lay_out()
        session.history_changed.connect(self.invalidate)
        session.beliefs_changed.connect(self.invalidate)
        words.changed.connect(self.invalidate)
        session.atom_chosen.connect(self._choice_changed)

    def _lay_out(self) -> None:
        top = QHBoxLayout()
        for action in (self.back, self.forward):
            top.addWidget(button_for(action, with_text=True))
        top.addSpacing(12)
        top.addWidget(self.summary, 3)
        top.addWidget(self.plot_title, 2)
        top.addSpacing(6)
        self.plot_title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.column.addLayout(top)
        self._no_changes = plain_label(role="hint")
        self._no_changes.setAlignment(self.hint.alignment())
        self._no_changes.setWordWrap(True)
        self._middle = QStackedWidget()
        self._middle.addWidget(self.changes.table)
        self._middle.addWidget(self._no_changes)
        content = QSplitter(childrenCollapsible=False)
        for widget in (self.steps.table, self._middle, self.plot):
            content.addWidget(widget)
        content.setSizes([3300, 4400, 2300])
        content.setFocusProxy(self.steps.table)
        self.set_content(content)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        has_room = self.width() > _DIGITS_FOR_A_PLOT * self.fontMetrics().horizontalAdvance("0")
        for widget in (self.plot, self.plot_title):
            widget.setVisible(has_room)

    def refresh(self) -> None:
        history = self.session.history
        self.back.setEnabled(history.to_undo is not None)
        self.forward.setEnabled(history.to_redo is not None)
        self.show_hint(
            None if history.steps else "Each edit is listed here, with the beliefs that it moved."
        )
        self.steps.show(range(len(history.steps) + 1), history.position)
        QTimer.singleShot(0, self, self._scroll_to_current)  # a panel just opened has no size yet
        self._list_changes(history.position)
        self._plot()

    def _scroll_to_current(self) -> None:
        self.steps.table.scrollTo(self.steps.table.currentIndex())

    def _label(self, position: int) -> str:
        steps = self.session.history.steps
        return f"{position}. {steps[position - 1].label}" if 0 < position <= len(steps) else "Start"

    def _moved(self, position: int) -> str:
        steps = self.session.history.steps
        return f"{steps[position - 1].moved:,}" if 0 < position <= len(steps) else ""

    def _pointer(self, position: int) -> QIcon | None:
        return icon("next", "accent") if position == self.session.history.position else None

    def _list_changes(self, position: int) -> None:
        step = self.session.history.steps[position - 1] if position else None
        changes = list(step.changes.values()) if step else []
        if len(changes) <= MANY_CHANGES:
            changes.sort(key=self._best_first)
        self.changes.show(changes)
        self._middle.setCurrentIndex(0 if changes else 1)
        self._no_changes.setText("This edit moved no belief." if step else "Before any edit.")
        summary = f"Edit {position} moved {counted(step.moved, 'belief')}" if step else ""
        if step and len(changes) < step.moved:
            summary += f", of which {len(changes):,} are kept"
        if position != self.session.history.position:
            summary = f"{summary or 'The start'}. Enter goes there."
        self.summary.setText(summary)

    def _best_first(self, change: Change) -> tuple[object, ...]:
        predicate, args = change.atom.sort_key()
        if self._words.vocabulary.is_attribute(change.atom):
            return predicate, args[:-1], -change.after.range.middle, args
        return predicate, args

    def _choice_changed(self) -> None:
        if self.isVisible():
            self._plot()
        else:
            self.invalidate()

    def _plot(self) -> None:
        history, atom = self.session.history, self.session.chosen_atom
        self.plot.start(0, max(len(history.steps), 1))
        title = f"{self._words.of(atom)}, edit by edit" if atom else "Choose a belief to plot it"
        self.plot_title.setText(title if history.steps else "")
        if atom is None:
            return
        now = self.session.belief(atom)
        beliefs = enumerate(beliefs_across(history, atom, now))
        for _, run in groupby(beliefs, key=lambda pair: pair[1] is None):
            self.plot.add_band([(at, belief.range) for at, belief in run if belief], "points")
        self.plot.mark(history.position, now.range)
