"""A weight of evidence drawn as a bar from the base rate: right if it raises, left if it lowers."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from kbedit.gui.widgets.theme import theme


def weight_bar(size: QSize, ratio: float, origin: float, length: float) -> QImage:
    """`origin` and the signed `length` are shares of the width. `ratio` is pixels to a point."""
    image = QImage(size * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    colours, width, height = theme.colours, size.width() - 2, size.height()
    axis = round(1 + origin * width)
    with QPainter(image) as painter:
        colour = colours.evidence_for if length > 0 else colours.evidence_against
        bar = QRectF(axis, 0.2 * height, length * width, 0.6 * height).normalized()
        painter.fillRect(bar, QColor(colour))
        painter.fillRect(QRectF(axis - 0.5, 0, 1, height), QColor(colours.muted))
    return image
