"""Find and replace."""

import re
from collections import deque
from functools import partial
from itertools import islice

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLineEdit, QWidget

from kbedit.gui.app.session import Session
from kbedit.gui.text.shown import first_units, to_real, to_shown, units
from kbedit.gui.text.view import TextView
from kbedit.gui.text.whole_text import edit_everywhere
from kbedit.gui.widgets.buttons import button_for, local_action
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.tables import filter_box
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.workspace.commands import Command

_MOST_COUNTED = 9_999


class FindBar(QWidget):
    """What is typed in both boxes is taken literally."""

    def __init__(self, session: Session, view: TextView) -> None:
        super().__init__()
        self._session = session
        self._view = view
        self.sought = filter_box("Find")
        self.replacement = QLineEdit(placeholderText="Replace with")
        self.replacement.setAccessibleName("Replace with")
        self.count = plain_label(role="muted")
        act = partial(local_action, self)
        self.match_case = self._option("Aa", "Match case")
        self.whole_words = self._option("Word", "Whole words only")
        previous = act("Previous match", self.find_previous, "Shift+Return", icon="up")
        following = act("Next match", self.find_next, icon="down")
        self.replace_one = act("Replace", self._replace_one)
        self.replace_all = act("Replace all", self._replace_all)
        close = act("Close", self.dismiss, "Esc", icon="close")
        top, self._replacing = QHBoxLayout(), QWidget()
        top.addWidget(self.sought, 1)
        top.addWidget(self.count)
        for action in (self.match_case, self.whole_words, previous, following, close):
            top.addWidget(button_for(action))
        below, grid = QHBoxLayout(self._replacing), QGridLayout(self)
        below.addWidget(self.replacement, 1)
        for action in (self.replace_one, self.replace_all):
            below.addWidget(button_for(action))
        grid.addLayout(top, 0, 0)
        grid.addWidget(self._replacing, 1, 0)
        for layout in (top, below, grid):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(2)
        self.setTabOrder(self.sought, self.replacement)
        self.sought.textChanged.connect(self._search_again)
        self.sought.returnPressed.connect(self.find_next)
        self.replacement.returnPressed.connect(self._replace_one)
        self.hide()

    def open(self, *, replacing: bool) -> None:
        selected = self._view.textCursor().selectedText()
        self._replacing.setVisible(replacing)
        self.show()
        if selected and "\u2029" not in selected:
            self.sought.setText(to_real(selected))
        self.sought.selectAll()
        self.sought.setFocus()
        self._search_again()

    def dismiss(self) -> None:
        self._view.show_matches(None)
        self._view.setFocus()
        self.hide()

    def find_next(self) -> None:
        self._find(self._view.textCursor().selectionEnd())

    def find_previous(self) -> None:
        self._find(self._view.textCursor().selectionStart(), backwards=True)

    def _option(self, text: str, meaning: str) -> QAction:
        action = local_action(self, text, self._search_again)
        action.setCheckable(True)
        action.setToolTip(meaning)
        return action

    def _pattern(self, text: str) -> re.Pattern[str] | None:
        source = re.escape(text)
        if self.whole_words.isChecked():
            source = rf"(?<!\w){source}(?!\w)"
        flags = re.NOFLAG if self.match_case.isChecked() else re.IGNORECASE
        return re.compile(source, flags) if text else None

    def _search_again(self) -> None:
        self._find(self._view.textCursor().selectionStart())

    def _find(self, position: int, *, backwards: bool = False) -> None:
        pattern = self._pattern(to_shown(self.sought.text()))
        self._view.show_matches(pattern if self.isVisible() else None)
        if pattern is None:
            self.count.setText("")
            return
        text = self._view.document().toRawText()
        start = len(first_units(text, position))
        if backwards:
            earlier = deque(pattern.finditer(text, 0, start), 1) or deque(pattern.finditer(text), 1)
            match = earlier[0] if earlier else None
        else:
            match = pattern.search(text, start) or pattern.search(text)
        if match is None:
            self.count.setText("No matches")
            return
        self._view.select(units(text[: match.start()]), units(text[: match.end()]))
        starts = [found.start() for found in islice(pattern.finditer(text), _MOST_COUNTED + 1)]
        rank = sum(other <= match.start() for other in starts)
        is_many = len(starts) > _MOST_COUNTED
        self.count.setText(f"Over {_MOST_COUNTED:,}" if is_many else f"{rank} of {len(starts)}")

    def _replace_one(self) -> None:
        pattern, cursor = self._pattern(to_shown(self.sought.text())), self._view.textCursor()
        if pattern and pattern.fullmatch(cursor.selectedText()) and not self._view.isReadOnly():
            self._session.end_merge()
            cursor.insertText(to_shown(self.replacement.text()))
            self._session.end_merge()
        self.find_next()

    def _replace_all(self) -> None:
        old, new = self.sought.text(), self.replacement.text()
        pattern, replaced = self._pattern(old), 0
        if pattern is None:
            return

        def build(document: Document) -> Command:
            nonlocal replaced
            text, replaced = pattern.subn(lambda _: new, document.text)
            return Command(edits.replace_text(document, text), f"Replace {old} with {new}")

        def report(refusal: str | None) -> None:
            self.count.setText(refusal or f"{replaced:,} replaced")

        edit_everywhere(self._session, build, report, self._session.shown)
