"""A slide's caption and the lines that it brings in, in the largest type that fits."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kbedit.explain.graphs.diagram import printable
from kbedit.gui.widgets.theme import Colours, code_font, theme
from kbedit.workspace.slides import Slide

_LINES_QUOTED = 4
_LONGEST_CAPTION = 420
_CAPTION_SHARE = 0.6  # of the width, at least
_WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap


class Heading(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.slide = Slide("", ())
        self._is_first = False

    def show_slide(self, slide: Slide, is_first: bool) -> None:
        self.slide, self._is_first = slide, is_first
        self.setAccessibleName(slide.caption)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_heading(painter, QRectF(self.rect()), self.slide, self._is_first, theme.colours)


def paint_heading(
    painter: QPainter, box: QRectF, slide: Slide, is_first: bool, colours: Colours
) -> None:
    size = box.height() / 3.5
    box = box.adjusted(0.7 * size, 0.25 * size, -0.7 * size, -0.25 * size)
    caption, lines = slide.caption, _quoted(slide)
    caption = printable(caption[:_LONGEST_CAPTION]) + "…" * (len(caption) > _LONGEST_CAPTION)
    painter.setPen(QColor(colours.text))
    if is_first and not lines:
        title, _, caption = caption.partition("\n")
        top = box.adjusted(0, 0, 0, -0.42 * box.height() * bool(caption))
        _paint_wrapped(painter, top, title, 1.4 * size, bold=True)
        box.setTop(top.bottom())
        painter.setPen(QColor(colours.muted))
        size *= 0.9
    if lines:
        metrics = QFontMetricsF(_sized(code_font(), 0.75 * size))
        spare = box.width() - max(map(metrics.horizontalAdvance, lines)) - size
        quotes = box.adjusted(max(_CAPTION_SHARE * box.width(), spare) * bool(caption), 0, 0, 0)
        box.setRight(quotes.left() - size)
    _paint_wrapped(painter, box, " ".join(caption.split()), size)
    if lines:
        _paint_lines(painter, quotes, lines, 0.75 * size, colours)


def _quoted(slide: Slide) -> list[str]:
    lines = [printable(str(e.statement)).split("\n")[0] for e in slide.own[:_LINES_QUOTED]]
    if len(slide.own) > _LINES_QUOTED:
        lines[-1] = f"and {len(slide.own) - _LINES_QUOTED + 1:,} more"
    return lines


def _sized(font: QFont, size: float) -> QFont:
    font.setPixelSize(max(round(size), 1))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _paint_wrapped(
    painter: QPainter, box: QRectF, text: str, size: float, bold: bool = False
) -> None:
    font = QFont()
    font.setBold(bold)
    while text and size > 1:
        painter.setFont(_sized(font, size))
        needed = painter.boundingRect(box, _WRAPPED, text)
        if needed.height() <= box.height() and needed.width() <= box.width():
            painter.drawText(box, _WRAPPED, text)
            return
        size *= 0.95


def _paint_lines(
    painter: QPainter, box: QRectF, lines: list[str], size: float, colours: Colours
) -> None:
    box = box.adjusted(0.6 * size, 0, 0, 0)
    metrics = QFontMetricsF(_sized(code_font(), size))
    widest, height = max(map(metrics.horizontalAdvance, lines)), metrics.height() * len(lines)
    size *= min(1, max(box.width() / widest, 0.75), box.height() / height)
    painter.setFont(font := _sized(code_font(), int(size)))
    metrics = QFontMetricsF(font)
    text = "\n".join(
        metrics.elidedText(line, Qt.TextElideMode.ElideRight, box.width()) for line in lines
    )
    painter.setPen(QColor(colours.muted))
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, text)
    height = metrics.height() * len(lines)
    rule = QRectF(box.left() - 0.6 * size, box.center().y() - height / 2, size / 6, height)
    painter.fillRect(rule, QColor(colours.border))
