"""A line of the language that completes the name being typed."""

import re
from itertools import islice

from PySide6.QtCore import QEvent, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from kbedit.gui.widgets.theme import code_font
from kbedit.language.syntax.name_counts import NameCounts
from kbedit.language.syntax.terms import show_term

_LAST_WORD = re.compile(r"(?<![?\w])[^\W\d]\w*$")
_MOST_OFFERS = 30


class CompletingLine(QLineEdit):
    """Offers individuals inside brackets and predicates outside. Tab takes an offer."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text)
        self.setFont(code_font())
        self.vocabulary = NameCounts([])
        self.offers = QStringListModel(self)
        self._completer = QCompleter(self.offers, self)
        self._completer.setWidget(self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.activated.connect(self._take)
        self._supplied_bracket = False  # so one typed from habit is not a second
        self.textEdited.connect(self._offer)
        self.cursorPositionChanged.connect(self._forget_bracket)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if self._supplied_bracket and event.text() == "(":
                self._forget_bracket()
                return True
            popup = self._completer.popup()
            if popup and popup.isVisible():
                picked = [index.data() for index in popup.selectedIndexes()]
                is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
                if event.key() == Qt.Key.Key_Tab or (is_enter and picked):
                    popup.hide()
                    self._take((picked or self.offers.stringList())[0])
                    return True
                if event.key() == Qt.Key.Key_Escape:
                    popup.hide()
                    return True
        return super().event(event)

    def _word(self) -> str:
        found = _LAST_WORD.search(self.text(), 0, self.cursorPosition())
        return found[0] if found else ""

    def _offer(self) -> None:
        word, before = self._word(), self.text()[: self.cursorPosition()]
        if before.rfind("(") > before.rfind(")"):
            names = ((name, "") for name in self.vocabulary.individuals)
        else:
            names = ((name, "(" if arity else "") for name, arity in self.vocabulary.signatures)
        start = word.casefold()
        offers = (show_term(name) + end for name, end in names if name.casefold().startswith(start))
        listed = sorted(set(islice(offers, _MOST_OFFERS if word else 0)) - {word})
        self.offers.setStringList(listed)
        if listed:
            self._completer.complete()
        if popup := self._completer.popup():
            popup.setVisible(bool(listed))
            popup.selectionModel().clear()

    def _take(self, offer: str) -> None:
        if self.text().startswith("(", self.cursorPosition()):
            offer = offer.removesuffix("(")
        self.cursorBackward(True, len(self._word()))
        self.insert(offer)
        self._supplied_bracket = offer.endswith("(")

    def _forget_bracket(self) -> None:
        self._supplied_bracket = False
