"""It turned out to be…: choose a case's outcomes, see the ranges that move, and count them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHeaderView,
    QVBoxLayout,
    QWidget,
)

from kbedit.consulting.draft import Draft
from kbedit.consulting.outcomes import Recording, goals_with_outcomes, recording
from kbedit.explain.questions.questionnaire import Questionnaire
from kbedit.explain.wording import counted
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.panel import plain_label, plain_tooltip
from kbedit.gui.widgets.tables import make_table
from kbedit.language.syntax.terms import Form, Literal
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.counting.gains import outcomes_in

_NOT_KNOWN = "not known yet"


class OutcomeDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, questionnaire: Questionnaire, draft: Draft
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("It turned out to be…")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._questionnaire, self._draft = session, questionnaire, draft
        self._found: Recording | None = None
        earlier = {each.atom.predicate: each for each in outcomes_in(draft.kept)}
        form = QFormLayout()
        self.boxes: dict[str, QComboBox] = {}
        for name, goal in goals_with_outcomes(questionnaire).items():
            subject = draft.consultation.subject
            label = plain_label(goal.heading((subject,), subject))
            self.boxes[name] = box = _box(goal, earlier.get(name))
            box.currentTextChanged.connect(self._preview)
            form.addRow(label, box)
        self.note = plain_label(role="muted")
        self.note.setWordWrap(True)
        self._rows = QStandardItemModel(self)
        self._rows.setHorizontalHeaderLabels(["Rule", "Trials", "Range before", "Range after"])
        self.gains = make_table(self._rows, "Ranges that move")
        self.gains.setEditTriggers(self.gains.EditTrigger.NoEditTriggers)
        self.gains.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.gains.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.count = buttons.addButton("Count and keep", QDialogButtonBox.ButtonRole.AcceptRole)
        self.count.setDefault(True)
        buttons.accepted.connect(self._count)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.addLayout(form)
        column.addWidget(self.note)
        column.addWidget(self.gains, 1)
        column.addWidget(buttons)
        self.resize(
            130 * self.fontMetrics().horizontalAdvance("0"), 36 * self.fontMetrics().height()
        )
        session.document_edited.connect(self._preview)  # as when the file is read again
        session.document_replaced.connect(self.reject)
        self.finished.connect(lambda: session.forget(self))
        self._preview()

    def _preview(self, *_: object) -> None:
        self._show("")
        texts = {name: box.currentText().strip() for name, box in self.boxes.items()}
        values = {name: None if t in ("", _NOT_KNOWN) else t for name, t in texts.items()}
        if not (any(values.values()) or outcomes_in(self._draft.kept)):
            self._session.forget(self)
            invitation = "Choose what was really so, to see the ranges that it moves."
            self._show(invitation if values else "No goal of this base is about one individual.")
            return
        case = self._session.document.copy(), self._questionnaire, self._draft.consultation

        def work(_: Reasoner) -> Recording | str:
            try:
                return recording(*case, values)
            except ValueError as refusal:
                return f"This cannot be counted: {refusal}"

        self._session.query(self, work, self._show)

    def _show(self, found: Recording | str) -> None:
        self._found = None if isinstance(found, str) else found
        self._rows.setRowCount(0)
        for gain in self._found.gains if self._found else ():
            cells = gain.label, gain.change, gain.before, gain.after
            self._rows.appendRow(row := [QStandardItem(str(each)) for each in cells])
            row[0].setToolTip(plain_tooltip(gain.label))
        self.count.setEnabled(bool(self._found and self._found.command.edit))
        if isinstance(found, str):
            self.note.setText(found)
        elif not found.command.edit:
            self.note.setText("This case is counted. Another outcome would move its trial.")
        elif found.gains:
            self.note.setText(f"This changes the trials of {counted(len(found.gains), 'rule')}.")
        else:
            self.note.setText("No counted rule and no range gains a trial, so none will move.")

    def _count(self) -> None:
        if found := self._found:
            self.accept()
            self._session.document_edited.disconnect(self._preview)
            self._session.edit(*found.command)
            name, rules = self._draft.consultation.name, counted(len(found.gains), "rule")
            self._session.announced.emit(f"Kept case {name}, with new counts for {rules}")


def _box(goal: Predicate, earlier: Literal | None) -> QComboBox:
    box = QComboBox(editable=goal.has_value and not goal.is_closed)
    box.setAccessibleName(goal.label)
    box.addItems([_NOT_KNOWN, *(map(str, goal.values) if goal.has_value else ("yes", "no"))])
    if earlier:
        truth = "yes" if earlier.form is Form.TRUE else "no"
        box.setCurrentText(str(earlier.atom.args[-1]) if goal.has_value else truth)
    return box
