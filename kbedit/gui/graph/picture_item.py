"""A picture as a pyqtgraph item, with what is selected and how far a fade has got."""

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from kbedit.explain.graphs.diagram import Diagram
from kbedit.gui.graph.picture import Picture
from kbedit.gui.widgets.theme import theme


class PictureItem(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.picture = Picture(Diagram(), "t", theme.colours)
        self.earlier: Picture | None = None
        self.share = 1.0
        self.selected: str | None = None
        self.hovered: str | None = None

    def boundingRect(self) -> QRectF:
        return self.picture.bounds.united(self.earlier.bounds if self.earlier else QRectF())

    def paint(self, painter: QPainter, *_: object) -> None:
        self.picture.paint(
            painter,
            self.earlier,
            self.share,
            selected=self.selected,
            traced=self.hovered,
            within=self.viewRect(),
        )
