"""Keeps a Qt text and the file that is shown the same, whichever of them is edited."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QTextCursor, QTextDocument

from kbedit.gui.app.session import Session
from kbedit.gui.text.shown import (
    difference,
    document_lines,
    to_real,
    to_shown,
    units,
    with_old_endings,
)
from kbedit.language import edits
from kbedit.language.document.document import Edit, Entry
from kbedit.language.entries.splicing import text_of
from kbedit.language.syntax.lines import line_ending

_ENTRIES_AT_ONCE = 1_000
_MOST_SPLICES = 300
_LONGEST_LABEL = 80


class Mirror(QObject):
    """The document is the truth. Only the lines that were typed in are ever written to it."""

    loading = Signal()  # the text is about to be emptied, and filled again a piece at a time
    loaded = Signal()
    patched = Signal(int)  # an edit from elsewhere changed one place, which ends at this position

    def __init__(self, session: Session, text: QTextDocument) -> None:
        super().__init__(text)
        self.is_loading = False
        self._session = session
        self._text = text
        self._line_count = 1
        self._is_muted = False
        self._own_edit: Edit | None = None
        self._unloaded: list[Entry] = []
        self._next_piece = QTimer(self, singleShot=True, interval=0)
        self._next_piece.timeout.connect(self._load_piece)
        text.setUndoRedoEnabled(False)
        text.contentsChange.connect(self._typed)
        session.document_replaced.connect(self.reload)
        session.shown_changed.connect(self.reload)
        session.shown_edited.connect(self._follow)

    @property
    def is_in_step(self) -> bool:
        return not (self.is_loading or self._is_muted)

    @contextmanager
    def muted(self) -> Iterator[None]:
        """Changes to the text made meanwhile are not typing."""
        was_muted, self._is_muted = self._is_muted, True
        try:
            yield
        finally:
            self._is_muted = was_muted
            self._line_count = self._text.blockCount()

    def reload(self) -> None:
        if not self.is_loading:
            self.is_loading = True
            self.loading.emit()
        self._unloaded = list(self._session.shown.document)
        with self.muted():
            self._text.clear()
        self._load_piece()

    def _load_piece(self) -> None:
        cursor = QTextCursor(self._text)
        cursor.movePosition(QTextCursor.MoveOperation.End)
        with self.muted():
            cursor.insertText(to_shown(text_of(self._unloaded[:_ENTRIES_AT_ONCE])))
        del self._unloaded[:_ENTRIES_AT_ONCE]
        if self._unloaded:
            self._next_piece.start()
        else:
            self._next_piece.stop()
            self.is_loading = False
            self.loaded.emit()

    def _follow(self, edit: Edit) -> None:
        if edit == self._own_edit:
            return
        splices = edit.splices
        if (
            self.is_loading
            or len(splices) > _MOST_SPLICES
            or sum(len(old) + len(new) for _, old, new in splices) > _ENTRIES_AT_ONCE
        ):
            self.reload()
            return
        cursor = QTextCursor(self._text)
        with self.muted():
            for splice in splices:
                same, gone, come = difference(to_shown(splice.old_text), to_shown(splice.new_text))
                start = self._text.findBlockByNumber(splice.line - 1).position() + units(same)
                cursor.setPosition(start)
                cursor.setPosition(start + units(gone), QTextCursor.MoveMode.KeepAnchor)
                cursor.insertText(come)
        if len(splices) == 1:
            self.patched.emit(cursor.position())

    def _typed(self, position: int, removed: int, added: int) -> None:
        if self._is_muted:
            return
        text, document = self._text, self._session.shown.document
        first = text.findBlock(position).blockNumber()
        last = text.findBlock(min(position + added, text.characterCount() - 1)).blockNumber()
        new = [to_real(text.findBlockByNumber(number).text()) for number in range(first, last + 1)]
        count = len(new) - (text.blockCount() - self._line_count)
        self._line_count = text.blockCount()
        old = document_lines(document, first + 1, count)
        typed = with_old_endings(old, new, document.line_ending)
        self._own_edit = edits.replace_lines(document, first + 1, count, typed)
        written = new[0].strip()[:_LONGEST_LABEL]
        label = f"Type {written}" if written else f"Edit line {first + 1}"
        # Typing on one line, with its Enter, is one undo step. Larger changes each have their own.
        run = (self, first) if count == 1 and (len(new) == 1 or added == 1) else None
        self._session.edit(self._own_edit, label, run, self._session.shown)
        self._own_edit = None
        if self._line_count != self._lines_in_document():
            self.is_loading = True  # a lone CR has met a LF, and the two are now one ending
            QTimer.singleShot(0, self, self.reload)

    def _lines_in_document(self) -> int:
        document = self._session.shown.document
        count = document.line_count
        return count + (not count or bool(line_ending(document.entry_at(count).text)))
