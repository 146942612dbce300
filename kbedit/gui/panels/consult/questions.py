"""The column of questions, best first."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QPushButton, QScrollArea, QVBoxLayout, QWidget

from kbedit.consulting.ending import offer_words
from kbedit.consulting.prompter import Prompter
from kbedit.explain.questions.ranking import Question
from kbedit.explain.wording import counted
from kbedit.gui.panels.consult.card import Card
from kbedit.gui.widgets.panel import plain_label
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Atom

_AT_A_TIME = 6


class QuestionList(QScrollArea):
    answered = Signal(object, object)
    skipped = Signal(object)
    offer_taken = Signal(object)  # a Rule

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Ask next")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.cards: list[Card] = []
        self._waiting: list[Question] = []
        self._prompter: Prompter | None = None
        self.note = plain_label(role="hint")
        self.note.setWordWrap(True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.go_on = QPushButton("Go on asking")
        self.offer = QPushButton("Add this line")
        self.offer.clicked.connect(lambda: self.offer_taken.emit(self._offers[0]))
        self._offers: Sequence[Rule] = ()
        self.more = QPushButton()
        self.more.clicked.connect(self._add_more)
        self._column = QVBoxLayout(page := QWidget())
        self._column.setContentsMargins(0, 0, 2, 0)
        self._column.setSpacing(3)
        self._column.addWidget(self.note)
        self._column.addWidget(self.more)
        self._column.addWidget(self.go_on)
        self._column.addWidget(self.offer)
        self._column.addStretch()
        self._page = page
        self.setWidget(page)
        self.show_questions([], None, "")

    def card(self, topic: Atom) -> Card | None:
        return next((card for card in self.cards if card.question.topic == topic), None)

    def hold(self) -> None:
        """Until the next ranking, so that no key or click answers a stale question."""
        self._park_focus()
        self._page.setEnabled(False)

    def show_questions(
        self, questions: Sequence[Question], prompter: Prompter | None, note: str
    ) -> None:
        had_focus = self._park_focus()
        for card in self.cards:
            self._column.removeWidget(card)
            card.hide()
            card.deleteLater()
        self.cards, self._waiting, self._prompter = [], list(questions), prompter
        self.note.setVisible(bool(note))
        view = prompter.view if prompter and note == prompter.view.closing else None
        self.go_on.setVisible(bool(view and view.stopped_by))
        self._offers = view.offers if view else ()
        self.note.setText("\n\n".join([note, *map(offer_words, self._offers[:1])]))
        self.offer.setVisible(bool(self._offers))
        self._page.setEnabled(True)
        self._add_more()
        self.verticalScrollBar().setValue(0)
        if had_focus:
            self.focus_first()

    def focus_first(self) -> None:
        is_ready = self.cards and self._page.isEnabled()
        (self.cards[0] if is_ready else self).setFocus(Qt.FocusReason.TabFocusReason)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if step is None or not (self.cards and self._page.isEnabled()):
            event.ignore()
            return
        focus = QApplication.focusWidget()
        held = (n for n, card in enumerate(self.cards) if focus and card.isAncestorOf(focus))
        place = max(next(held, -step) + step, 0)
        if place >= len(self.cards):
            self._add_more()
        card = self.cards[min(place, len(self.cards) - 1)]
        card.setFocus(Qt.FocusReason.TabFocusReason)
        QApplication.sendPostedEvents()  # a new card has no place until it is laid out
        self.ensureVisible(0, card.geometry().center().y(), 0, card.height() // 2 + 2)

    def _park_focus(self) -> bool:
        """Or Qt would pass it on to some button. Returns whether it was here."""
        focus = self.window().focusWidget()
        if is_here := bool(focus and self.isAncestorOf(focus)):
            self.setFocus()
        return is_here

    def _add_more(self) -> None:
        coming, self._waiting = self._waiting[:_AT_A_TIME], self._waiting[_AT_A_TIME:]
        for question in coming:
            assert self._prompter is not None
            card = Card(question, self._prompter)
            card.answered.connect(self.answered)
            card.skipped.connect(self.skipped)
            self.cards.append(card)
            self._column.insertWidget(len(self.cards), card)
            card.show()
        self.more.setText(f"{counted(len(self._waiting), 'more question')}…")
        self.more.setVisible(bool(self._waiting))
        chain: list[QWidget] = [self]
        for card in self.cards:
            chain += [card] * (not card.focusProxy()) + ([card.box] if card.box else [])
        for one, other in zip(chain, [*chain[1:], self.more], strict=True):
            QWidget.setTabOrder(one, other)
