"""One line of the language, typed over the graph, with what Enter would do written under it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from kbedit.gui.forms.completing_line import CompletingLine
from kbedit.gui.widgets.panel import plain_label

_DIGITS_WIDE = 46
_MOVES_ON = (Qt.FocusReason.MouseFocusReason, Qt.FocusReason.TabFocusReason)

# Says what a text means and how to carry that out, or raises ValueError with what is wrong.
Reading = Callable[[str], tuple[str, Callable[[], object]]]


class LineEditor(QFrame):
    """Enter keeps a sound line, as does a click elsewhere after typing. A faulty one stays open."""

    def __init__(
        self, view: QWidget, place: QPoint, text: str, prompt: str, reading: Reading
    ) -> None:
        super().__init__(view)
        self._view, self._place, self._first, self._prompt = view, place, text, prompt
        self._reading = reading
        self.setProperty("role", "question")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.line = CompletingLine(text)
        self.line.setAccessibleName(prompt)
        self.meaning, self.fault = plain_label(role="muted"), plain_label(role="error")
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 6, 6, 6)
        column.setSpacing(3)
        for widget in (self.line, self.meaning, self.fault):
            font = widget.font()
            font.setPointSizeF(view.font().pointSizeF())
            widget.setFont(font)
            column.addWidget(widget)
        for label in (self.meaning, self.fault):
            label.setWordWrap(True)
        self.line.textChanged.connect(lambda: self._read())
        self.line.returnPressed.connect(self._finish)
        self.line.installEventFilter(self)
        self._read()
        self.show()
        self.line.setFocus()

    def _read(self, is_final: bool = False) -> Callable[[], object] | None:
        """Show what the line means, and return how to keep it. A fault is red only once final."""
        text, meaning, fault, keep = self.line.text().strip(), "", "", None
        try:
            meaning, keep = self._reading(text) if text else ("", lambda: None)
        except ValueError as error:
            meaning, fault = ("", str(error)) if is_final else (str(error), "")
        if text in ("", self._first) and not fault:
            meaning = self._prompt
        for label, words in ((self.meaning, meaning), (self.fault, fault)):
            label.setText(words)
            label.setVisible(bool(words))
        self._fit(text)
        return keep

    def _fit(self, text: str) -> None:
        room, measure = self._view.size(), self.line.fontMetrics().horizontalAdvance
        width = min(max(measure("0" * _DIGITS_WIDE), measure(f"{text}000000")), room.width())
        height = self.heightForWidth(width)
        left = min(self._place.x() - width // 2, room.width() - width)
        top = min(self._place.y() - self.line.sizeHint().height(), room.height() - height)
        self.setGeometry(max(left, 0), max(top, 0), width, height)

    def _finish(self) -> None:
        if keep := self._read(is_final=True):
            self.dismiss()
            keep()

    def dismiss(self) -> None:
        self.line.removeEventFilter(self)
        if self.line.hasFocus():
            self._view.setFocus()
        self.close()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()  # ahead of any shortcut, such as the one that leaves Present
            if event.type() == QEvent.Type.KeyPress:
                self.dismiss()
            return True
        if isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() in _MOVES_ON:
            if self.line.text() == self._first:
                self.dismiss()
            else:
                self._finish()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keep the keys that the line has no use for, such as Enter, from the graph beneath."""
