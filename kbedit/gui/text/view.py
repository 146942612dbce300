"""The text itself. Only the lines in sight are coloured, so size makes no difference to typing."""

import re

from PySide6.QtCore import QEvent, QMimeData, Qt
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QKeySequence,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QTextBlock,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from kbedit.gui.app.live_diagnostics import LiveDiagnostics
from kbedit.gui.app.session import Session
from kbedit.gui.text.gutter import Gutter, visible_blocks
from kbedit.gui.text.highlighting import line_formats, match_formats
from kbedit.gui.text.mirror import Mirror
from kbedit.gui.text.shown import first_units, to_real, to_shown, units
from kbedit.gui.widgets.buttons import is_undo_claim
from kbedit.gui.widgets.theme import code_font, theme

_UNPAINTED = -1


def place_of(cursor: QTextCursor) -> tuple[int, int]:
    """Line and column from 1, in characters, as the language counts them."""
    before = first_units(cursor.block().text(), cursor.positionInBlock())
    return cursor.blockNumber() + 1, len(before) + 1


class TextView(QPlainTextEdit):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Text of the knowledge base")
        self.setFont(code_font())
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabChangesFocus(True)
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        self.setPlaceholderText("One statement a line, such as bird(Tweety)")
        self.diagnostics = LiveDiagnostics(session, self)
        self.mirror = Mirror(session, self.document())
        self._session = session
        self._gutter = Gutter(self, self.diagnostics)
        self._sought: re.Pattern[str] | None = None
        self._waiting_place = (1, 1)  # where the cursor goes once the text is loaded
        self.mirror.loading.connect(self._hold)
        self.mirror.loaded.connect(self._release)
        self.mirror.patched.connect(self._show_patch)
        self.diagnostics.changed.connect(self.viewport().update)
        self.diagnostics.changed.connect(self._gutter.update)
        self.document().contentsChange.connect(self._forget_colours)
        self.cursorPositionChanged.connect(self._shade_current_line)
        session.document_replaced.connect(self._go_to_start)
        self.mirror.reload()
        self.restyle()

    @property
    def place(self) -> tuple[int, int]:
        return self._waiting_place if self.mirror.is_loading else place_of(self.textCursor())

    def reveal(self, line: int, column: int = 1) -> None:
        self.show_place(line, column)
        self.setFocus()

    def show_place(self, line: int, column: int = 1) -> None:
        """Go to a place in the session's document, whichever file it is in."""
        session = self._session
        session.show_file(session.files.file_at(line))
        self.go_to(session.document.locate(line)[1], column)

    def go_to(self, line: int, column: int = 1) -> None:
        self._waiting_place = line, column
        if not self.mirror.is_loading:
            block = self.document().findBlockByNumber(min(line, self.blockCount()) - 1)
            start = block.position() + units(block.text()[: column - 1])
            self.select(start, start)

    def select(self, start: int, end: int) -> None:
        """Positions as Qt counts them. A place out of sight is brought to the middle."""
        cursor = self.textCursor()
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        in_sight = any(block == cursor.block() for block, _ in visible_blocks(self))
        self.setTextCursor(cursor)
        if not in_sight:
            self.centerCursor()

    def show_matches(self, sought: re.Pattern[str] | None) -> None:
        self._sought = sought
        self.viewport().update()

    def restyle(self) -> None:
        # The usual pale selection would be lost against the shade of the current line.
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Highlight, QColor(theme.colours.accent))
        palette.setColor(QPalette.ColorRole.HighlightedText, QColor(theme.colours.on_accent))
        self.setPalette(palette)
        self._shade_current_line()

    def _shade_current_line(self) -> None:
        shade = QTextEdit.ExtraSelection()
        colour = QColor(theme.colours.accent)
        colour.setAlphaF(0.1)
        shade.format.setBackground(colour)
        shade.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        shade.cursor = self.textCursor()
        shade.cursor.clearSelection()
        self.setExtraSelections([shade])

    def event(self, event: QEvent) -> bool:
        if is_undo_claim(event) or _is_kill_line_claim(event):
            return False  # leave them to the window: its one undo stack, and Ask
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.InsertLineSeparator):
            plain = Qt.KeyboardModifier.NoModifier
            event = QKeyEvent(event.type(), Qt.Key.Key_Return, plain, "\r")
        super().keyPressEvent(event)

    def createMimeDataFromSelection(self) -> QMimeData:
        """Qt's own copy would turn no-break spaces into spaces."""
        data = super().createMimeDataFromSelection()
        data.text()  # Qt fills it in at the first reading, which must not come after ours
        data.clear()
        data.setText(to_real(self.textCursor().selectedText()))
        return data

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """A dropped file is for the window to open."""
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())

    def insertFromMimeData(self, source: QMimeData) -> None:
        if not self.isReadOnly():
            self.insertPlainText(to_shown(source.text()))
            self.ensureCursorVisible()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._gutter.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        for block, _ in visible_blocks(self):
            self._colour(block)
        super().paintEvent(event)

    def _colour(self, block: QTextBlock) -> None:
        line, found = block.text(), self.diagnostics.marks_on(block.blockNumber() + 1)
        stamp = hash((line, tuple(found), self._sought, theme.dark)) & 0x7FFF_FFFF
        if block.userState() != stamp:
            with self.mirror.muted():
                formats = line_formats(line, found) + match_formats(line, self._sought)
                block.layout().setFormats(formats)
                self.document().markContentsDirty(block.position(), block.length())
            block.setUserState(stamp)

    def _forget_colours(self, position: int, removed: int, added: int) -> None:
        """Qt may hand one line's stamp to its neighbour when lines are split or joined."""
        if removed != added:
            for end in (position, position + added):
                self.document().findBlock(end).setUserState(_UNPAINTED)

    def _go_to_start(self) -> None:
        self.go_to(1)

    def _hold(self) -> None:
        self._waiting_place = place_of(self.textCursor())
        self.setReadOnly(True)

    def _release(self) -> None:
        self.setReadOnly(False)
        self.go_to(*self._waiting_place)

    def _show_patch(self, position: int) -> None:
        if self.hasFocus():
            self.select(position, position)


def _is_kill_line_claim(event: QEvent) -> bool:
    """On Linux a text would take Ctrl+K to delete the rest of the line."""
    return (
        isinstance(event, QKeyEvent)
        and event.type() == QEvent.Type.ShortcutOverride
        and event.matches(QKeySequence.StandardKey.DeleteEndOfLine)
    )
