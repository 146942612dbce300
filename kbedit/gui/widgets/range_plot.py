"""A range plotted against some quantity, as a band between its low and high ends."""

from collections.abc import Sequence
from typing import Literal

import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor

from kbedit.belief.ranges import Range
from kbedit.gui.theme import theme

_MOST_DOTS = 60
_SHADES = {"points": 0.26, "line": 0.16, "dashes": 0.07}


class RangePlot(pg.PlotWidget):  # type: ignore[misc]
    """`bands` and `marked` are what is drawn. The quantity's name must not be a user's text."""

    def __init__(self, name: str, quantity: str, *, whole_numbers: bool = False) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(110, 70)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.plotItem.setContentsMargins(0, 6, 10, 6)
        self.bands: list[Sequence[tuple[float, Range]]] = []
        self.marked: tuple[float, Range] | None = None
        self._quantity = quantity
        self._whole_numbers = whole_numbers
        self.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("0.5") + 10)
        self.getAxis("bottom").enableAutoSIPrefix(False)
        self.showGrid(y=True, alpha=0.15)

    def sizeHint(self) -> QSize:
        return QSize(200, 120)

    def start(self, first: float, last: float) -> None:
        """Empty the plot, and give it this stretch of the quantity and the theme's colours."""
        self.clear()
        self.bands, self.marked = [], None
        colours = theme.colours
        self.setBackground(colours.base)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(colours.muted)
            self.getAxis(side).setTextPen(colours.muted)
        self.getAxis("bottom").setLabel(self._quantity, color=colours.muted)
        self.getAxis("bottom").setTicks([_ticks(first, last, self._whole_numbers)])
        self.setXRange(first, last, padding=0.06)
        self.setYRange(0, 1, padding=0.09)

    def add_band(
        self, curve: Sequence[tuple[float, Range]], look: Literal["points", "line", "dashes"]
    ) -> None:
        if not curve:
            return
        self.bands.append(curve)
        colours, places = theme.colours, [place for place, _ in curve]
        style = Qt.PenStyle.DashLine if look == "dashes" else Qt.PenStyle.SolidLine
        edges = []
        for end, colour in enumerate((colours.evidence_for, colours.evidence_against)):
            values = [shown[end] for _, shown in curve]
            pen = pg.mkPen(colour, width=1 if look == "dashes" else 2, style=style)
            edges.append(pg.PlotCurveItem(places, values, pen=pen, antialias=True))
            self.addItem(edges[-1])
            if look == "points" and len(curve) <= _MOST_DOTS:
                self.addItem(pg.ScatterPlotItem(places, values, size=6, pen=None, brush=colour))
        shade = QColor(colours.muted)
        shade.setAlphaF(_SHADES[look])
        self.addItem(pg.FillBetweenItem(*edges, brush=shade))

    def mark(self, place: float, shown: Range) -> None:
        """Pick out the range as it is now."""
        self.marked = place, shown
        colours = theme.colours
        self.addItem(pg.PlotCurveItem([place, place], list(shown), pen=pg.mkPen(colours.text)))
        brushes = [colours.evidence_for, colours.evidence_against]
        ends = pg.ScatterPlotItem([place] * 2, list(shown), size=8, pen=colours.text, brush=brushes)
        self.addItem(ends)


def _ticks(first: float, last: float, whole_numbers: bool) -> list[tuple[float, str]]:
    if not whole_numbers:
        return [(place, f"{place:g}") for place in (first, (first + last) / 2, last)]
    spacings = (n * 10**power for power in range(len(str(round(last))) + 1) for n in (1, 2, 5))
    spacing = next(spacing for spacing in spacings if last - first <= 4 * spacing)
    start = -(-round(first) // spacing) * spacing
    return [(place, f"{place:,}") for place in range(start, int(last) + 1, spacing)]
