"""A range drawn as a bar: evidence for from the left, against from the right, doubt between."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QPainter
from PySide6.QtWidgets import QStyleOptionViewItem

from kbedit.belief.ranges import UNKNOWN, Range
from kbedit.explain.wording import per_cent, per_cent_range
from kbedit.gui.widgets.folded_text import MARGIN, FoldedTextDelegate, Index
from kbedit.gui.widgets.theme import Colours, theme

# A model gives (low, high) in these roles. The earlier range is optional.
RANGE_ROLE = Qt.ItemDataRole.UserRole + 1
EARLIER_RANGE_ROLE = Qt.ItemDataRole.UserRole + 2

_WIDEST_TEXT = "at least 88%"
_LONGEST_TEXT = 15
# Widths of a column of bars, in digits: with the numbers beside the bar, and above it.
WIDE_BAR, NARROW_BAR = 22, 13


def cell_range(shown: Range, places: int = 0) -> str:
    """Return a range in percentages that are short enough for a cell."""
    if shown == UNKNOWN.range:
        return "unknown"
    if len(text := per_cent_range(shown, places)) <= _LONGEST_TEXT:
        return text
    low, high = ("<1%" if 0 < x < 0.01 else ">99%" if 0.99 < x < 1 else per_cent(x) for x in shown)
    return low if low == high else f"{low.removesuffix('%')} to {high}"


def paint_range(
    painter: QPainter,
    area: QRectF,
    shown: Range,
    earlier: Range | None = None,
    colours: Colours | None = None,
) -> None:
    """Fill `area` with the bar, or share it with a thin one for the earlier range.

    A gap parts the three stretches, so that colour is not all that tells them apart.
    """
    colours = colours or theme.colours
    painter.save()
    if earlier is not None:
        height, opacity = area.height(), painter.opacity()
        painter.setOpacity(0.6 * opacity)
        thin = area.adjusted(0, 0.75 * height, 0, 0.2 * height)
        paint_range(painter, thin, earlier, colours=colours)
        painter.setOpacity(opacity)
        area = area.adjusted(0, -0.15 * height, 0, -0.4 * height)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    width, radius = area.width(), min(1.5, area.height() / 4)
    low, high = (_visible(end * width, width) for end in shown)
    for start, end, colour in (
        (low, high, colours.uncertain),
        (0, low, colours.evidence_for),
        (high, width, colours.evidence_against),
    ):
        gap = 1 if end < width and end - start > 2 else 0
        if end > start:
            painter.setBrush(QColor(colour))
            painter.drawRoundedRect(area.adjusted(start, 0, end - width - gap, 0), radius, radius)
    painter.restore()


def _visible(place: float, width: float) -> float:
    """A little doubt keeps a sliver, so that only certainty looks certain."""
    return place if place in (0, width) else min(max(place, 1), width - 1)


class RangeBarDelegate(FoldedTextDelegate):
    """Draws RANGE_ROLE as a bar, with its numbers beside or above it as room allows."""

    places = 0  # of decimals in a percentage

    def height_for(self, index: Index, font: QFont, width: int) -> int:
        return 0 if index.data(RANGE_ROLE) else super().height_for(index, font, width)

    def paint_content(self, painter: QPainter, cell: QStyleOptionViewItem, index: Index) -> None:
        ends, earlier = index.data(RANGE_ROLE), index.data(EARLIER_RANGE_ROLE)
        if ends is None:
            super().paint_content(painter, cell, index)
            return
        metrics, text = cell.fontMetrics, cell_range(Range(*ends), self.places)
        area, line = QRectF(cell.rect).adjusted(MARGIN, 0, -MARGIN, 0), metrics.height()
        text_width = max(map(metrics.horizontalAdvance, (_WIDEST_TEXT, text)))
        middle, scale = round(area.center().y()), 1.0
        bar = QRectF(area.left(), middle - round(0.35 * line), area.width(), round(0.7 * line))
        if area.width() >= 1.4 * text_width:
            bar.setWidth(area.width() - text_width - 8)
            numbers = area.adjusted(bar.width() + 8, 0, 0, 0)
        else:
            scale = area.width() / metrics.horizontalAdvance(text)
            numbers = QRectF(area.left(), middle - round(0.85 * line), area.width(), line)
            bar = QRectF(area.left(), numbers.bottom() + 1, area.width(), round(0.45 * line))
        if scale < 1:
            font = QFont(cell.font)
            font.setPixelSize(max(int(QFontInfo(font).pixelSize() * scale), 1))
            painter.setFont(font)
        painter.drawText(numbers.adjusted(0, 0, MARGIN, 0), Qt.AlignmentFlag.AlignVCenter, text)
        paint_range(painter, bar, Range(*ends), Range(*earlier) if earlier else None)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        metrics = option.fontMetrics
        return QSize(metrics.horizontalAdvance(_WIDEST_TEXT) + 64, metrics.height() + 8)
