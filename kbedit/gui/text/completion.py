"""The list of completions under the cursor."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPalette, QTextCursor
from PySide6.QtWidgets import QListWidget

from kbedit.gui.text.offers import offers
from kbedit.gui.text.shown import to_shown, units
from kbedit.gui.text.view import TextView
from kbedit.gui.widgets.theme import theme
from kbedit.language.syntax.contents import NameCounts

Key = Qt.Key
_ROWS_SHOWN = 7


class Completion(QListWidget):
    """Tab takes an offer. Enter does only once the arrows have picked one: else it ends the line.

    It is a child of the view and never has the focus, so every other key goes on to the text.
    """

    def __init__(self, view: TextView, words: NameCounts) -> None:
        super().__init__(view)
        self.setAccessibleName("Completions")
        self.setFont(view.font())
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()
        self._view = view
        self._words = words
        self._typed = ""
        self._was_picked = False
        self._supplied_bracket = False  # so one typed from habit is not a second
        self.itemClicked.connect(self._take)
        view.cursorPositionChanged.connect(self._cursor_moved)
        view.verticalScrollBar().valueChanged.connect(self.hide)
        view.installEventFilter(self)

    def offer(self, *, unasked: bool = False) -> None:
        view = self._view
        line = view.textCursor().block().text()
        self._typed, found = offers(line, view.place[1] - 1, self._words)
        if not found or view.isReadOnly() or (unasked and not self._typed):
            self.hide()
            return
        self.clear()
        self.addItems([to_shown(offer) for offer in found])
        self.setCurrentRow(0)
        self._was_picked = not unasked
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Base, QColor(theme.colours.window))
        self.setPalette(palette)
        self._place()
        self.show()
        self.raise_()  # over the scroll bars

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.hide()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return (self.isVisible() and self._steer(event.key())) or self._type(event)
        return False

    def _cursor_moved(self) -> None:
        self._supplied_bracket = False
        self.hide()

    def _steer(self, key: int) -> bool:
        if key in (Key.Key_Up, Key.Key_Down):
            self._was_picked = True
            self.setCurrentRow((self.currentRow() + (-1) ** (key == Key.Key_Up)) % self.count())
        elif key == Key.Key_Tab or (self._was_picked and key in (Key.Key_Return, Key.Key_Enter)):
            self._take()
        elif key == Key.Key_Escape:
            self.hide()
        else:
            return False
        return True

    def _type(self, event: QKeyEvent) -> bool:
        """Let the key do its work first, so that the offers are for the text as it then is."""
        if self._supplied_bracket and event.text() == "(":
            self._supplied_bracket = False
            return True
        is_letter = event.text().isalnum() or event.text() in ("_", "?")
        if not is_letter and not (self.isVisible() and event.key() == Key.Key_Backspace):
            return False
        self._view.keyPressEvent(event)
        self.offer(unasked=True)
        return True

    def _place(self) -> None:
        view = self._view
        width = min(self.sizeHintForColumn(0) + 28, view.width())
        height = min(self.count(), _ROWS_SHOWN) * self.sizeHintForRow(0) + 2 * self.frameWidth()
        caret = view.cursorRect().translated(view.viewport().pos())
        left = caret.left() - view.fontMetrics().horizontalAdvance(self._typed) - 4
        floor = view.viewport().geometry().bottom()
        fits_below = caret.bottom() + height < floor or caret.top() < height
        top = caret.bottom() + 2 if fits_below else caret.top() - height
        self.setGeometry(max(min(left, view.width() - width), 0), top, width, height)

    def _take(self) -> None:
        offer, cursor = self.currentItem().text(), self._view.textCursor()
        if self._view.document().characterAt(cursor.position()) == "(":
            offer = offer.removesuffix("(")
        start = cursor.position() - units(self._typed)
        cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
        self.hide()
        cursor.insertText(offer)
        self._view.setTextCursor(cursor)
        self._supplied_bracket = offer.endswith("(")
