"""The margin with line numbers, and a mark beside each line that has a problem."""

from collections.abc import Iterator

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QTextBlock
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from kbedit.gui.app.live_diagnostics import LiveDiagnostics
from kbedit.gui.widgets.theme import icon, theme

_PADDING = 6


def visible_blocks(view: QPlainTextEdit) -> Iterator[tuple[QTextBlock, QRectF]]:
    block = view.firstVisibleBlock()
    while block.isValid():
        area = view.blockBoundingGeometry(block).translated(view.contentOffset())
        if area.top() > view.viewport().height():
            return
        yield block, area
        block = block.next()


class Gutter(QWidget):
    def __init__(self, view: QPlainTextEdit, diagnostics: LiveDiagnostics) -> None:
        super().__init__(view)
        self._view = view
        self._diagnostics = diagnostics
        view.blockCountChanged.connect(self.fit)
        view.updateRequest.connect(self._redraw)

    def fit(self) -> None:
        view = self._view
        metrics, inside = view.fontMetrics(), view.contentsRect()
        digits = "0" * max(len(str(view.blockCount())), 2)
        width = metrics.height() + metrics.horizontalAdvance(digits) + _PADDING
        if width != view.viewportMargins().left():
            view.setViewportMargins(width, 0, 0, 0)
        self.setGeometry(inside.left(), inside.top(), width, inside.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        view, colours = self._view, theme.colours
        height, current = view.fontMetrics().height(), view.textCursor().blockNumber()
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(colours.alternate))
            painter.setClipRect(0, 0, self.width(), view.viewport().height())
            painter.setFont(view.font())
            for block, area in visible_blocks(view):
                top, number = round(area.top()), block.blockNumber()
                painter.setPen(QColor(colours.text if number == current else colours.muted))
                room = QRect(0, top, self.width() - _PADDING, height)
                painter.drawText(room, Qt.AlignmentFlag.AlignRight, str(number + 1))
                if severities := {
                    found.severity for found in self._diagnostics.marks_on(number + 1)
                }:
                    worst = "error" if "error" in severities else "warning"
                    icon(worst, worst).paint(painter, QRect(1, top + 1, height - 2, height - 2))

    def _redraw(self) -> None:
        self.update()
