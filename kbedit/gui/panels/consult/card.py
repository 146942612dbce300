"""One question, with a button or a box for its answer."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import (
    QApplication,
    QCompleter,
    QFrame,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)
from superqt import QFlowLayout

from kbedit.consulting.answers import PERHAPS, is_observed, means_none, takes_names, what_is_wanted
from kbedit.consulting.consultation import NOT_KNOWN
from kbedit.consulting.prompter import Prompter
from kbedit.explain.questions.ranking import Question
from kbedit.gui.widgets.buttons import is_undo
from kbedit.gui.widgets.panel import plain_label, plain_tooltip

_MOST_BUTTONS = 9  # each has a digit for its key
_LONGEST_BUTTON = 28


class _Button(QPushButton):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click would fall on the next question, which has not been read."""


class Card(QFrame):
    answered = Signal(object, object)  # the topic, and the value; None takes it back
    skipped = Signal(object)

    def __init__(self, question: Question, prompter: Prompter) -> None:
        super().__init__()
        self.question = question
        self.buttons: dict[str, QPushButton] = {}
        self.box: QLineEdit | None = None
        self._keys: dict[str, QPushButton] = {}
        self._given = prompter.answers.get(question.topic)
        self.setProperty("role", "question")
        self.setAccessibleName(question.text)
        self.setAccessibleDescription(f"{question.help} {question.note}".strip())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.title = plain_label(question.text, "heading")
        self.note = plain_label(question.note, "muted")
        self.help = plain_label(question.help)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 4, 6, 4)
        column.setSpacing(2)
        column.addWidget(self.title)
        column.addWidget(self.help)
        self.help.setVisible(bool(question.help))
        column.addWidget(row := QWidget())
        column.addWidget(self.note)
        self._row = QFlowLayout(row)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setHorizontalSpacing(3)
        self._row.setVerticalSpacing(3)
        for label in (self.title, self.help, self.note):
            label.setWordWrap(True)
            label.setMinimumWidth(40)
        self._add_controls(prompter)

    def refuse(self, cause: str) -> None:
        self.note.setText(cause)
        self.note.setProperty("role", "error")
        self.note.style().polish(self.note)
        if self.box:
            self.box.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_capital = (
            event.text().isalpha() and Qt.KeyboardModifier.ShiftModifier in event.modifiers()
        )
        if not is_capital and (button := self._keys.get(event.text().casefold())):
            if not event.isAutoRepeat():  # a key held down must not answer a run of questions
                button.click()
        elif event.text() == "[" and self.box and self.box.isHidden():
            self._type_range()
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """In an empty box, `?` still skips and `/` still searches, and Undo is not its own."""
        if is_undo(event) and self.box and not self.box.text():
            event.ignore()  # so that it goes on to the panel
            return True
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        if (
            is_command := event.text() in ("?", "/")
            and self.box is not None
            and not self.box.text()
        ):
            QApplication.sendEvent(self, event)
        return is_command

    def _add_controls(self, prompter: Prompter) -> None:
        question, questionnaire = self.question, prompter.questionnaire
        wanted, choices = what_is_wanted(questionnaire, question.topic), question.values
        if question.kind == "yes/no":
            self._add_answer("Yes", "y", True, prompter)
            self._add_answer("No", "n", False, prompter)
            if not is_observed(questionnaire, question.topic):
                self._add_answer("Perhaps", "p", PERHAPS, prompter)
                box = self._add_box("[0.6, 0.9]")
                box.setVisible(bool(self._given and "[" in self._given))
        else:
            is_short = len(choices) <= _MOST_BUTTONS
            for number, value in enumerate(choices if is_short else (), 1):
                # Where the values are digits themselves, the third must not be on the key 3.
                are_digits = all(str(each) in list("0123456789") for each in choices)
                self._add_answer(str(value), str(value if are_digits else number), value, prompter)
            is_open = takes_names(questionnaire, question.topic)
            if is_open or not (is_short and choices):
                box = self._add_box("other" if is_short and choices else wanted)
                if not (is_short and choices):
                    self.setFocusProxy(box)
                if not is_short:
                    box.setCompleter(completer := QCompleter([*map(str, choices)], box))
                    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
                    completer.setFilterMode(Qt.MatchFlag.MatchContains)
            if means_none(questionnaire, question.topic, "no"):
                self._add_answer("No", "n" * bool(is_short and choices), "no", prompter)
        skip = self._add_button("?", "?", "Nobody knows, so do not ask again")
        skip.setAccessibleName("Not known")
        skip.clicked.connect(lambda: self.skipped.emit(question.topic))
        if self._given is not None:
            back = self._add_button("Take back", "", "Leave it unanswered")
            back.clicked.connect(partial(self._answer, None))

    def _add_answer(self, text: str, key: str, value: object, prompter: Prompter) -> None:
        tip = prompter.forecast(self.question, value) or text
        if value is PERHAPS:
            tip = "As likely as not. For a range of your own, type ["
        button = self._add_button(text, key, tip)
        button.setCheckable(is_given := text.casefold() == (self._given or "").casefold())
        button.setChecked(is_given)
        button.clicked.connect(partial(self._answer, value))

    def _add_button(self, text: str, key: str, tip: str) -> QPushButton:
        shown = text if len(text) <= _LONGEST_BUTTON else f"{text[:_LONGEST_BUTTON]}…"
        button = self.buttons[text] = _Button(shown.replace("&", "&&"))
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setToolTip(plain_tooltip(tip + f"\nKey: {key.upper()}" * bool(key)))
        if key:
            self._keys[key] = button
        self._row.addWidget(button)
        return button

    def _add_box(self, hint: str) -> QLineEdit:
        box = self.box = QLineEdit()
        box.setPlaceholderText(hint)
        box.setAccessibleName(self.question.text)
        box.setAcceptDrops(False)
        width_of = self.fontMetrics().horizontalAdvance
        box.setFixedWidth(min(max(width_of("0" * 15), width_of(hint + "000")), width_of("0" * 28)))
        if self._given and not any(each.isChecked() for each in self.buttons.values()):
            box.setText("" if self._given == NOT_KNOWN else self._given)
        box.returnPressed.connect(self._enter)
        box.installEventFilter(self)
        self._row.addWidget(box)
        return box

    def _type_range(self) -> None:
        if self.box:
            self.box.show()
            self.box.setFocus()
            self.box.setText("[")

    def _enter(self) -> None:
        if self.box and self.box.text().strip():
            self._answer(self.box.text())

    def _answer(self, value: object, *_: object) -> None:
        self.answered.emit(self.question.topic, value)
