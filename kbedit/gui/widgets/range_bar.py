"""A range drawn as a bar: evidence for from the left, against from the right, doubt between."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from kbedit.belief.ranges import Range
from kbedit.explain.wording import short_range
from kbedit.gui.widgets.theme import Colours, theme

Index = QModelIndex | QPersistentModelIndex

# A model gives (low, high) in these roles. The earlier range is optional.
RANGE_ROLE = Qt.ItemDataRole.UserRole + 1
EARLIER_RANGE_ROLE = Qt.ItemDataRole.UserRole + 2

_WIDEST_TEXT = "[0.888, 0.888]"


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


class RangeBarDelegate(QStyledItemDelegate):
    """Draws RANGE_ROLE as a bar, with its numbers beside or above it as room allows."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        ends, earlier = index.data(RANGE_ROLE), index.data(EARLIER_RANGE_ROLE)
        if ends is None:
            super().paint(painter, option, index)
            return
        blank = QStyleOptionViewItem(option)
        self.initStyleOption(blank, index)
        blank.text = ""
        style = option.widget.style()
        style.drawControl(QStyle.ControlElement.CE_ItemViewItem, blank, painter, option.widget)
        area = QRectF(option.rect).adjusted(4, 0, -4, 0)
        text_width = option.fontMetrics.horizontalAdvance(_WIDEST_TEXT)
        margin = round(0.28 * area.height())
        bar, numbers = area.adjusted(0, margin, 0, -margin), None
        if area.width() >= 1.4 * text_width:
            bar.setWidth(area.width() - text_width - 8)
            numbers = area.adjusted(bar.width() + 8, 0, 0, 0)
        elif area.width() >= text_width:
            numbers = area.adjusted(0, 1, 0, option.fontMetrics.height() + 1 - area.height())
            bar = QRectF(area.left(), numbers.bottom() + 1, area.width(), 0.26 * area.height())
        painter.save()
        if numbers is not None:
            painter.setFont(option.font)
            painter.setPen(QColor(theme.colours.text))
            text = option.fontMetrics.elidedText(
                short_range(Range(*ends)), Qt.TextElideMode.ElideRight, round(numbers.width()) + 4
            )
            painter.drawText(numbers.adjusted(0, 0, 4, 0), Qt.AlignmentFlag.AlignVCenter, text)
        paint_range(painter, bar, Range(*ends), Range(*earlier) if earlier else None)
        painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        metrics = option.fontMetrics
        return QSize(metrics.horizontalAdvance(_WIDEST_TEXT) + 64, metrics.height() + 8)
