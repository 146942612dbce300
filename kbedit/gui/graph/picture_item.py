"""A picture as a pyqtgraph item, with what is selected and how far its animations have got."""

from math import inf
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from kbedit.explain.graphs.diagram import Diagram
from kbedit.gui.graph.arrangement import ACROSS, arranged
from kbedit.gui.graph.labels import SMALL_TYPE, draw_centred, font, text_width
from kbedit.gui.graph.nodes import shape
from kbedit.gui.graph.picture import Picture
from kbedit.gui.widgets.theme import theme


class DrawnLink(NamedTuple):
    """A line that the pointer is drawing from one node, perhaps as far as another."""

    source: str
    target: str | None
    start: QPointF
    end: QPointF
    meaning: str  # what letting go would do


class PictureItem(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.picture = Picture(Diagram(), "t", theme.colours, arranged(Diagram(), ACROSS))
        self.earlier: Picture | None = None  # whose layout it glides from
        self.share = 1.0
        self.time = inf  # in steps of the revision
        self.selected: str | None = None
        self.hovered: str | None = None
        self.link: DrawnLink | None = None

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
        if self.link and self.link.source in self.picture.boxes:
            self._paint_link(painter, self.link)

    def _paint_link(self, painter: QPainter, link: DrawnLink) -> None:
        picture, colours = self.picture, self.picture.colours
        pen = QPen(QColor(colours.accent), 3)
        for key in picture.boxes.keys() & {link.source, link.target}:
            painter.strokePath(shape(picture.nodes[key].kind, picture.boxes[key]), pen)
        painter.setPen(pen)
        painter.setBrush(pen.color())
        painter.drawLine(link.start, link.end)
        painter.drawEllipse(link.end, 3, 3)
        in_font = font(SMALL_TYPE, bold=True)
        pill = QRectF(0, 0, text_width(link.meaning, in_font) + 16, 20)
        top = picture.boxes[link.target].top() if link.target in picture.boxes else link.end.y()
        pill.moveCenter(QPointF(link.end.x(), top - 14))
        if link.meaning:
            painter.drawRoundedRect(pill, 9, 9)
            painter.setPen(QColor(colours.on_accent))
            draw_centred(painter, pill, link.meaning, in_font)
