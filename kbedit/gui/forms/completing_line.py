"""A line of the language that completes the name being typed."""

import re
from itertools import chain, islice

from PySide6.QtCore import QEvent, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from kbedit.gui.widgets.theme import code_font
from kbedit.language.syntax.contents import NameCounts
from kbedit.language.syntax.terms import show_term
from kbedit.language.vocabulary.vocabulary import Vocabulary

_LAST_WORD = re.compile(r"(?<![?\w])[^\W\d]\w*$")
_OPEN_ATOM = re.compile(r"(\w+)\(([^()]*)$")
_MOST_OFFERS = 30


class CompletingLine(QLineEdit):
    """Offers values or individuals inside brackets, and predicates outside. Tab takes an offer."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text)
        self.setFont(code_font())
        self.vocabulary = NameCounts([])
        self.declared = Vocabulary()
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
        if values := self._declared_values(before):
            names = ((value, "") for value in values)
        elif _OPEN_ATOM.search(before):
            names = ((name, "") for name in self.vocabulary.individuals)
        else:
            declared = ((each.name, len(each.subjects) + each.has_value) for each in self.declared)
            signatures = chain(declared, self.vocabulary.signatures)
            names = ((name, "(" if arity else "") for name, arity in signatures)
        start = word.casefold()
        offers = (show_term(name) + end for name, end in names if name.casefold().startswith(start))
        listed = sorted(set(islice(offers, _MOST_OFFERS if word or values else 0)))
        if not {word, f"{word}("}.isdisjoint(listed):
            listed = []  # the name is whole, so Tab goes on to the next field
        self.offers.setStringList(listed)
        if listed:
            self._completer.complete()
        if popup := self._completer.popup():
            popup.setVisible(bool(listed))
            popup.selectionModel().clear()

    def _declared_values(self, before: str) -> list[str]:
        """Those that the argument being typed may take, if it is an attribute's value."""
        atom = _OPEN_ATOM.search(before)
        predicate = atom and self.declared.named(atom[1])
        if not (atom and predicate and predicate.domain):
            return []
        *subjects, typed = atom[2].split(",")
        is_value = len(subjects) == len(predicate.subjects) and typed.strip() == self._word()
        return [value for value in predicate.values if is_value and isinstance(value, str)]

    def _take(self, offer: str) -> None:
        if self.text().startswith("(", self.cursorPosition()):
            offer = offer.removesuffix("(")
        self.cursorBackward(True, len(self._word()))
        self.insert(offer)
        self._supplied_bracket = offer.endswith("(")

    def _forget_bracket(self) -> None:
        self._supplied_bracket = False
