"""A slide's caption and the lines that it brings in, in the largest type that fits."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from kbedit.explain.graphs.diagram import printable, range_figures
from kbedit.gui.app.live_words import LiveWords
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.theme import Colours, theme
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.statements import Fact, Rule, Setting, Statement
from kbedit.workspace.slides import Slide

_LINES_QUOTED = 4
_SHORT_LINE = 60  # a longer one takes the room of two
_SWITCHES = 2
_LONGEST_CAPTION, _LONGEST_LINE = 420, 150
_CAPTION_SHARE = 0.6  # of the width, at least
_WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap


class Heading(QWidget):
    """A line that the slide brings in switched off has a box to tick."""

    switched = Signal(object, bool)  # a statement, and whether it is to be on

    def __init__(self, stage: Session, words: LiveWords) -> None:
        super().__init__()
        self.slide = Slide("", ())
        self._stage, self._words = stage, words
        self._is_first = False
        self._offered: Sequence[Statement] = []
        self.switches = [QCheckBox() for _ in range(_SWITCHES)]
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 12, 0)
        column.setSpacing(0)
        column.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for number, switch in enumerate(self.switches):
            column.addWidget(switch)
            switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            switch.clicked.connect(partial(self._switch, number))
        stage.history_changed.connect(self._show_switches)
        words.changed.connect(self._show_switches)

    def show_slide(self, slide: Slide, is_first: bool) -> None:
        self.slide, self._is_first = slide, is_first
        off = (entry.statement for entry in slide.own if not entry.enabled)
        self._offered = [each for each in off if each and not isinstance(each, Setting)][:_SWITCHES]
        self.setAccessibleName(slide.caption)
        self._show_switches()

    def _switch(self, number: int, *_: object) -> None:
        self.switched.emit(self._offered[number], self.switches[number].isChecked())

    def _show_switches(self) -> None:
        find, size = self._stage.document.find, max(self.height() // 5, 1)
        metrics = QFontMetricsF(_sized(QFont(), size))
        for switch in self.switches[len(self._offered) :]:
            switch.hide()
        for switch, statement in zip(self.switches, self._offered, strict=False):
            text, room = _in_words(statement, self._words), (1 - _CAPTION_SHARE) * self.width()
            text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room)
            switch.setText(text.replace("&", "&&"))
            switch.setStyleSheet(
                f"QCheckBox {{ font-size: {size}px; spacing: {size // 2}px; }}"
                f"QCheckBox::indicator {{ width: {size}px; height: {size}px; }}"
            )
            switch.setChecked(bool(find(statement)))
            switch.setEnabled(bool(find(statement) or find(statement, enabled=False)))
            switch.show()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_switches()

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRectF(self.rect())
        if self._offered:
            box.setRight(self.switches[0].x())
        others = [each for each in self.slide.statements if each not in self._offered]
        with QPainter(self) as painter:
            caption, lines = self.slide.caption, quoted(others, self._words, self._is_first)
            paint_heading(painter, box, caption, lines, self._is_first, theme.colours)


def paint_heading(
    painter: QPainter, box: QRectF, caption: str, lines: list[str], is_first: bool, colours: Colours
) -> None:
    size = box.height() / 3.5
    box = box.adjusted(0.7 * size, 0.25 * size, -0.7 * size, -0.25 * size)
    caption = _shortened(caption, _LONGEST_CAPTION)
    painter.setPen(QColor(colours.text))
    if is_first and not lines:
        title, _, caption = caption.partition("\n")
        top = box.adjusted(0, 0, 0, -0.42 * box.height() * bool(caption))
        _paint_wrapped(painter, top, title, 1.4 * size, bold=True)
        box.setTop(top.bottom())
        painter.setPen(QColor(colours.muted))
        size *= 0.9
    if lines:
        metrics = QFontMetricsF(_sized(QFont(), 0.75 * size))
        spare = box.width() - max(map(metrics.horizontalAdvance, lines)) - 0.2 * size
        quotes = box.adjusted(max(_CAPTION_SHARE * box.width(), spare) * bool(caption), 0, 0, 0)
        box.setRight(quotes.left() - size)
    _paint_wrapped(painter, box, " ".join(caption.split()), size)
    if lines:
        painter.setPen(QColor(colours.muted))
        used = _paint_wrapped(painter, quotes, "\n".join(lines), 0.75 * size)
        rule = QRectF(used.left() - 0.45 * size, used.top(), size / 8, used.height())
        painter.fillRect(rule, QColor(colours.border))


def quoted(statements: Sequence[Statement], words: LiveWords, is_first: bool) -> list[str]:
    """Return the first few in words. A title is not crowded by the settings and declarations."""
    told = [s for s in statements if not (is_first and isinstance(s, Declaration | Setting))]
    lines = [_in_words(each, words) for each in told[:_LINES_QUOTED]]
    is_long = any(len(line) > _SHORT_LINE for line in lines)
    if len(told) > (most := _LINES_QUOTED - 2 * is_long):
        lines[most - 1 :] = [f"and {len(told) - most + 1:,} more"]
    return lines


def _in_words(statement: Statement, words: LiveWords) -> str:
    text = _shortened(words.named(statement).split("\n")[0], _LONGEST_LINE)
    if not isinstance(statement, Fact | Rule):
        return text
    stated, counts = statement.strength
    figures = ", ".join(map(str, filter(None, [stated and range_figures(stated), counts])))
    return f"{text} ({figures})" if figures else text


def _shortened(text: str, longest: int) -> str:
    return printable(text[:longest]) + "…" * (len(text) > longest)


def _sized(font: QFont, size: float) -> QFont:
    font.setPixelSize(max(round(size), 1))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _paint_wrapped(
    painter: QPainter, box: QRectF, text: str, size: float, bold: bool = False
) -> QRectF:
    """Paint it as large as fits, up to `size`, and return the room that it took."""
    font = QFont()
    font.setBold(bold)
    while text and size > 1:
        painter.setFont(_sized(font, size))
        needed = painter.boundingRect(box, _WRAPPED, text)
        if needed.height() <= box.height() and needed.width() <= box.width():
            painter.drawText(box, _WRAPPED, text)
            return needed
        size *= 0.95
    return QRectF()
