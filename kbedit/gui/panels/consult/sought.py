"""Asks what is sought, since any variable of a probability model could be a goal or a sign."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton, QVBoxLayout, QWidget

from kbedit.explain.questions.questionnaire import VALUE, Questionnaire
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.buttons import local_action
from kbedit.gui.widgets.panel import plain_label
from kbedit.language import edits
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.vocabulary.predicates import Predicate

_TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


def candidate_goals(questionnaire: Questionnaire) -> list[Predicate]:
    """Return what could be sought in a model with no declared goal, the likeliest first."""
    variables = [each for each in questionnaire.vocabulary if each.is_model_variable]
    if not variables or any(each.declaration for each in questionnaire.vocabulary.goals):
        return []
    found = dict.fromkeys([*questionnaire.goals, *variables])
    return [each for each in found if not each.declaration]


class Sought(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._candidates: list[Predicate] = []
        self.start = QPushButton("Start")
        self.choices = QListWidget()
        self.choices.setSpacing(3)
        self.choices.setAccessibleName("What is sought")
        self.choices.itemChanged.connect(lambda: self.start.setEnabled(bool(self._ticked())))
        self.start.clicked.connect(self._declare)
        local_action(self, "Start", self.start.click, "Return", "Enter")
        note = plain_label("Each that you tick is written into the base as a goal.", "muted")
        column = QVBoxLayout(self)
        column.addWidget(plain_label("What do you want to find out?", "heading"))
        column.addWidget(note)
        column.addWidget(self.choices, 1)
        column.addWidget(self.start, 0, Qt.AlignmentFlag.AlignLeft)
        self.setFocusProxy(self.choices)

    def offer(self, candidates: list[Predicate], likeliest: list[Predicate]) -> None:
        if candidates == self._candidates:
            return
        self._candidates = candidates
        self.choices.clear()
        for each in candidates:
            item = QListWidgetItem(each.label)
            item.setCheckState(_TICKS[each in likeliest])
            self.choices.addItem(item)
        self.choices.setCurrentRow(0)
        self.start.setEnabled(bool(self._ticked()))

    def _ticked(self) -> list[Predicate]:
        rows = enumerate(self._candidates)
        return [each for row, each in rows if self.choices.item(row).checkState() == _TICKS[True]]

    def _declare(self) -> None:
        goals = map(_as_goal, self._ticked())
        self._session.edit(edits.add(self._session.document, goals), "Declare what is sought")


def _as_goal(predicate: Predicate) -> Declaration:
    has_value = predicate.has_value and not predicate.is_model_variable
    return Declaration("goal", predicate.name, (*predicate.subjects, *[VALUE] * has_value))
