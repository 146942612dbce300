"""A picture as a pyqtgraph item, with what is selected and how far its animations have got."""

from math import inf

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from kbedit.explain.graphs.diagram import Diagram
from kbedit.gui.graph.arrangement import ACROSS, arranged
from kbedit.gui.graph.picture import Picture
from kbedit.gui.widgets.theme import theme


class PictureItem(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.picture = Picture(Diagram(), "t", theme.colours, arranged(Diagram(), ACROSS))
        self.earlier: Picture | None = None  # whose layout it glides from
        self.share = 1.0
        self.time = inf  # in steps of the revision
        self.selected: str | None = None
        self.hovered: str | None = None

    def boundingRect(self) -> QRectF:
        return self.picture.bounds.united(self.earlier.bounds if self.earlier else QRectF())

    def paint(self, painter: QPainter, *_: object) -> None:
        self.picture.paint(
            painter,
            self.time,
            earlier=self.earlier,
            share=self.share,
            selected=self.selected,
            traced=self.hovered,
            within=self.viewRect(),
        )
