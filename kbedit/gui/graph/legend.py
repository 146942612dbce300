"""The key to a picture: the colour scale, and only those shapes and lines that it uses."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from kbedit.explain.graphs.colour_scale import STOPS, TAG_MEANINGS
from kbedit.explain.graphs.diagram import EdgeKind, Link, NodeKind
from kbedit.gui.graph.edges import EDGE_STYLES, paint_edge
from kbedit.gui.graph.labels import SMALL_TYPE, draw_centred, font, text_width
from kbedit.gui.graph.nodes import paint_shape
from kbedit.gui.graph.picture import Picture

_ROW = 20.0
_GAP = 12.0
_SPACE = 4.0  # between a sample and its caption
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
        entries = list(self._entries())
        widths = [room + _SPACE + text_width(text, font(SMALL_TYPE)) for _, room, text in entries]
        corners = _in_even_rows(widths, width)
        for (sample, room, caption), needed, corner in zip(entries, widths, corners, strict=True):
            box = QRectF(corner, QSizeF(room, _ROW))
            words = box.adjusted(room + _SPACE, 0, needed - room, 0)
            self._placed.append((box, sample, words, caption))
        self.height = corners[-1].y() + _ROW + 2

    @property
    def rows(self) -> list[list[str]]:
        """The captions."""
        by_row = groupby(self._placed, key=lambda placed: placed[0].top())
        return [[caption for *_, caption in row] for _, row in by_row]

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


def _in_even_rows(widths: list[float], room: float) -> list[QPointF]:
    """The corner of each entry, in as few rows as fit, and with none left alone on the last."""

    def wrapped(limit: float) -> list[QPointF]:
        corners, left, top = list[QPointF](), _GAP / 2, 2.0
        for width in widths:
            if corners and left + width > limit:
                left, top = _GAP / 2, top + _ROW
            corners.append(QPointF(left, top))
            left += width + _GAP
        return corners

    last_row = wrapped(room)[-1].y()
    while room > _GAP and wrapped(room - _GAP)[-1].y() == last_row:
        room -= _GAP
    return wrapped(room)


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
        self.setAccessibleDescription(", ".join(map(", ".join, self.legend.rows)))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._picture:
            self.describe(self._picture, self._zoom)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.legend:
            with QPainter(self) as painter:
                painter.scale(self._zoom, self._zoom)
                self.legend.paint(painter)
