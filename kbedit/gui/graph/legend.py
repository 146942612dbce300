"""The key to a picture: the colour scale, and only those shapes and lines that it uses."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from kbedit.explain.colour_scale import STOPS, TAG_MEANINGS
from kbedit.explain.diagram import EdgeKind, Link, NodeKind
from kbedit.gui.graph.edges import EDGE_STYLES, paint_edge
from kbedit.gui.graph.labels import SMALL_TYPE, draw_centred, font, text_width
from kbedit.gui.graph.nodes import paint_shape
from kbedit.gui.graph.picture import Picture

_ROW = 20.0
_GAP = 12.0
_NODE_CAPTIONS: dict[NodeKind, str] = {
    "fact": "fact",
    "rule": "rule",
    "conclusion": "conclusion",
    "model": "model",
}

Sample = Callable[[QPainter, QRectF], None]


class Legend:
    def __init__(self, picture: Picture, width: float) -> None:
        self._picture = picture
        self._placed: list[tuple[QRectF, Sample, QRectF, str]] = []
        left, top = _GAP / 2, 2.0
        for sample, sample_width, caption in self._entries():
            caption_width = text_width(caption, font(SMALL_TYPE))
            needed = sample_width + 4 + caption_width
            if self._placed and left + needed > width:
                left, top = _GAP / 2, top + _ROW
            words = QRectF(left + sample_width + 4, top, caption_width, _ROW)
            self._placed.append((QRectF(left, top, sample_width, _ROW), sample, words, caption))
            left += needed + _GAP
        self.height = top + _ROW + 2

    @property
    def captions(self) -> list[str]:
        return [caption for *_, caption in self._placed]

    def paint(self, painter: QPainter) -> None:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing)
        for box, sample, words, caption in self._placed:
            sample(painter, box)
            painter.setPen(QColor(self._picture.colours.text))
            draw_centred(painter, words, caption, font(SMALL_TYPE))

    def _entries(self) -> Iterator[tuple[Sample, float, str]]:
        picture = self._picture
        yield self._scale, 96, f"{picture.tag} ({TAG_MEANINGS[picture.tag]})"
        node_kinds = {node.kind for node in picture.nodes.values()}
        for node_kind, caption in _NODE_CAPTIONS.items():
            if node_kind in node_kinds:
                yield partial(self._shape, node_kind), 20, caption
        edge_kinds = {link.kind for link in picture.links.values()}
        for edge_kind, style in EDGE_STYLES.items():
            if edge_kind in edge_kinds:
                yield partial(self._line, edge_kind), 30, style.caption

    def _scale(self, painter: QPainter, box: QRectF) -> None:
        bar = box.adjusted(11, 5, -13, -5)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for index, stop in enumerate(STOPS):
            gradient.setColorAt(index / (len(STOPS) - 1), QColor(stop))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(gradient)
        painter.drawRoundedRect(bar, 2, 2)
        painter.setPen(QColor(self._picture.colours.muted))
        for text, left in (("0", box.left()), ("1", bar.right() + 1)):
            draw_centred(painter, QRectF(left, box.top(), 10, _ROW), text, font(SMALL_TYPE))

    def _shape(self, kind: NodeKind, painter: QPainter, box: QRectF) -> None:
        colours = self._picture.colours
        paint_shape(painter, kind, box.adjusted(0, 4, 0, -4), QColor(colours.window), colours)

    def _line(self, kind: EdgeKind, painter: QPainter, box: QRectF) -> None:
        start, end = (QPointF(x, box.center().y()) for x in (box.left(), box.right()))
        paint_edge(painter, Link(kind, 0.3), [start, start, end, end], self._picture.colours)


class LegendStrip(QWidget):
    """The legend under a view, as tall as its rows need."""

    def __init__(self) -> None:
        super().__init__()
        self.legend: Legend | None = None
        self._picture: Picture | None = None
        self._zoom = 1.0
        self.setAccessibleName("Legend")

    def describe(self, picture: Picture, zoom: float) -> None:
        self._picture, self._zoom = picture, zoom
        self.legend = Legend(picture, self.width() / zoom)
        self.setFixedHeight(round(self.legend.height * zoom))
        self.setAccessibleDescription(", ".join(self.legend.captions))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._picture:
            self.describe(self._picture, self._zoom)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.legend:
            with QPainter(self) as painter:
                painter.scale(self._zoom, self._zoom)
                self.legend.paint(painter)
