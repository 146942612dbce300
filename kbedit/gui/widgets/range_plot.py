"""A range plotted against some quantity, as a band between its low and high ends."""

from collections.abc import Sequence
from typing import Literal

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from kbedit.belief.ranges import Range
from kbedit.gui.widgets.theme import theme

Curve = Sequence[tuple[float, Range]]
Look = Literal["points", "line", "dashes"]

_MOST_DOTS = 60
_SHADES = {"points": 1, "line": 0.8, "dashes": 0.35}
_TINT = 0.2  # of the evidence below and above a band, which read as a bar on its end does


class RangePlot(pg.PlotWidget):  # type: ignore[misc]
    """Draw with `start`, `add_band` and `mark`. The quantity's name must not be a user's text."""

    def __init__(self, name: str, quantity: str, *, whole_numbers: bool = False) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(110, 70)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.plotItem.setContentsMargins(0, 6, 10, 6)
        self._ink = _Ink()
        self.addItem(self._ink, ignoreBounds=True)
        self._frame: object = None
        self._quantity = quantity
        self._whole_numbers = whole_numbers
        self.getAxis("left").setTicks([[(0, "0"), (0.5, "50%"), (1, "100%")]])
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("100%") + 10)
        self.getAxis("bottom").enableAutoSIPrefix(False)
        self.showGrid(y=True, alpha=0.15)

    def sizeHint(self) -> QSize:
        return QSize(200, 120)

    @property
    def bands(self) -> list[Curve]:
        return [curve for curve, _ in self._ink.bands]

    @property
    def marked(self) -> tuple[float, Range] | None:
        return self._ink.marked

    def start(self, first: float, last: float) -> None:
        """Empty the plot, and give it this stretch of the quantity and the theme's colours."""
        self._ink.bands, self._ink.marked = [], None
        self._ink.update()
        colours = theme.colours
        if self._frame == (first, last, colours):
            return
        self._frame = first, last, colours
        self.setBackground(colours.base)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(colours.muted)
            self.getAxis(side).setTextPen(colours.muted)
        self.getAxis("bottom").setLabel(self._quantity, color=colours.muted)
        self.getAxis("bottom").setTicks([_ticks(first, last, self._whole_numbers)])
        self.setXRange(first, last, padding=0.06)
        self.setYRange(0, 1, padding=0.09)

    def add_band(self, curve: Curve, look: Look) -> None:
        if curve:
            self._ink.bands.append((curve, look))

    def mark(self, place: float, shown: Range) -> None:
        """Pick out the range as it is now."""
        self._ink.marked = place, shown


class _Ink(pg.GraphicsObject):  # type: ignore[misc]
    """Paints without numpy, each call to which would queue behind a busy reasoning thread."""

    def __init__(self) -> None:
        super().__init__()
        self.bands: list[tuple[Curve, Look]] = []
        self.marked: tuple[float, Range] | None = None

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        to_screen, colours = painter.transform(), theme.colours
        end_colours = colours.evidence_for, colours.evidence_against
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

        def edge(curve: Curve, end: int) -> list[QPointF]:
            return [to_screen.map(QPointF(place, shown[end])) for place, shown in curve]

        for curve, look in self.bands:
            edges = edge(curve, 0), edge(curve, 1)
            frame = [(curve[at][0], Range(0, 1)) for at in (-1, 0)]
            painter.setPen(Qt.PenStyle.NoPen)
            for outline, colour, strength in (
                (edges[0] + edges[1][::-1], colours.uncertain, 0.7),
                (edges[0] + edge(frame, 0), colours.evidence_for, _TINT),
                (edges[1] + edge(frame, 1), colours.evidence_against, _TINT),
            ):
                shade = QColor(colour)
                shade.setAlphaF(strength * _SHADES[look])
                painter.setBrush(shade)
                painter.drawPolygon(outline)
            for points, colour in zip(edges, end_colours, strict=True):
                dashes = QPen(QColor(colour), 1, Qt.PenStyle.DashLine)
                painter.setPen(dashes if look == "dashes" else QPen(QColor(colour), 2))
                painter.drawPolyline(points)
                painter.setBrush(QColor(colour))
                for point in points if look == "points" and len(points) <= _MOST_DOTS else ():
                    painter.drawEllipse(point, 1.7, 1.7)
        if self.marked:
            low, high = edge([self.marked], 0) + edge([self.marked], 1)
            painter.setPen(QColor(colours.text))
            painter.drawLine(low, high)
            for point, colour in zip((low, high), end_colours, strict=True):
                painter.setBrush(QColor(colour))
                painter.drawEllipse(point, 4, 4)


def _ticks(first: float, last: float, whole_numbers: bool) -> list[tuple[float, str]]:
    if not whole_numbers:
        return [(place, f"{place:g}") for place in (first, (first + last) / 2, last)]
    spacings = (n * 10**power for power in range(len(str(round(last))) + 1) for n in (1, 2, 5))
    spacing = next(spacing for spacing in spacings if last - first <= 4 * spacing)
    start = -(-round(first) // spacing) * spacing
    return [(place, f"{place:,}") for place in range(start, int(last) + 1, spacing)]
