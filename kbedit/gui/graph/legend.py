"""The key to a picture: the colour scale, and only those shapes and lines that it uses."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from kbedit.belief.ranges import Range
from kbedit.explain.graphs.colour_scale import TAG_MEANINGS, ramp
from kbedit.explain.graphs.diagram import EdgeKind, Link, NodeKind
from kbedit.explain.graphs.styles import EDGE_STYLES, NODE_CAPTIONS
from kbedit.gui.graph.edges import paint_edge
from kbedit.gui.graph.labels import SMALL_TYPE, draw_centred, font, text_width
from kbedit.gui.graph.nodes import border, paint_shape
from kbedit.gui.graph.picture import Picture
from kbedit.gui.widgets.range_bar import paint_range

_ROW = 20.0
_GAP = 12.0
_SPACE = 4.0  # between a sample and its caption
_SMALLEST = 0.8  # of its size, to which a legend shrinks before it leaves anything out
_WIDTH_OF_MOST = 900
_TWO_ROWS_FROM = 340  # pixels in the height of a narrow panel

Sample = Callable[[QPainter, QRectF], None]


class Legend:
    """With a limit on its rows, it leaves out the entries that say least: the last."""

    def __init__(self, picture: Picture, width: float, most_rows: int | None = None) -> None:
        self._picture = picture
        self._placed: list[tuple[QRectF, Sample, QRectF, str]] = []
        entries = list(self._entries())
        widths = [room + _SPACE + text_width(text, font(SMALL_TYPE)) for _, room, text in entries]
        self.captions = [caption for *_, caption in entries]
        corners = _in_even_rows(widths, width)
        while most_rows and entries[1:] and corners[-1].y() > _ROW * most_rows:
            del entries[-1], widths[-1]
            corners = _in_even_rows(widths, width)
        self.is_whole = len(entries) == len(self.captions)
        for (sample, room, caption), needed, corner in zip(entries, widths, corners, strict=True):
            box = QRectF(corner, QSizeF(room, _ROW))
            words = box.adjusted(room + _SPACE, 0, needed - room, 0)
            self._placed.append((box, sample, words, caption))
        self.height = (corners[-1].y() if corners else 2) + _ROW + 2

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
        if any(node.range for node in picture.nodes.values()):
            yield self._scale, 66, f"{picture.tag}: {TAG_MEANINGS[picture.tag]}"
            yield self._bar, 40, "for, not known, against"
        edge_kinds = {link.kind for link in picture.links.values()}
        for edge_kind, style in EDGE_STYLES.items():
            if edge_kind in edge_kinds and style.caption:
                yield partial(self._line, edge_kind), 26, style.caption
        node_kinds = {node.kind for node in picture.nodes.values() if not node.is_outline}
        for node_kind, caption in NODE_CAPTIONS.items():
            if node_kind in node_kinds:
                yield partial(self._shape, node_kind, False), 20, caption
        if any(node.is_outline and not node.figures for node in picture.nodes.values()):
            yield partial(self._shape, "fact", True), 20, "not in play"

    def _scale(self, painter: QPainter, box: QRectF) -> None:
        colours, bar = self._picture.colours, box.adjusted(10, 5, -11, -5)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for place, stop in enumerate(ramp(self._picture.tag, colours)):
            gradient.setColorAt(place, QColor(stop))
        painter.setPen(QPen(QColor(colours.muted), 0.6))
        painter.setBrush(gradient)
        painter.drawRoundedRect(bar, 2, 2)
        for text, left in (("0", box.left() - 1), ("1", bar.right() + 1)):
            draw_centred(painter, QRectF(left, box.top(), 10, _ROW), text, font(SMALL_TYPE))

    def _bar(self, painter: QPainter, box: QRectF) -> None:
        sample, colours = Range(1 / 3, 2 / 3), self._picture.colours
        paint_range(painter, box.adjusted(0, 6, 0, -6), sample, colours=colours)

    def _shape(self, kind: NodeKind, is_outline: bool, painter: QPainter, box: QRectF) -> None:
        colours = self._picture.colours
        edge = border(kind, colours.base, colours, is_outline)
        paint_shape(painter, kind, box.adjusted(0, 4, 0, -4), colours.base, edge)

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

    if not widths:
        return []
    last_row = wrapped(room)[-1].y()
    while room > _GAP and wrapped(room - _GAP)[-1].y() == last_row:
        room -= _GAP
    return wrapped(room)


def fitted_legend(picture: Picture, width: float, rows: int) -> tuple[Legend, float]:
    """The fullest that fits, and the scale to paint it at."""
    for scale in (1.0, 0.9, _SMALLEST):
        if (legend := Legend(picture, width / scale, rows)).is_whole:
            break
    return legend, scale


class LegendStrip(QWidget):
    """The legend under a view. It keeps its height, or new entries would push the graph about."""

    def __init__(self) -> None:
        super().__init__()
        self.legend: Legend | None = None
        self._picture: Picture | None = None
        self._zoom = self._scale = 1.0
        self._rows = 1
        self.setAccessibleName("Legend")

    def make_room(self, panel: QSize, zoom: float, may_wrap: bool = True) -> None:
        is_narrow = panel.width() / zoom < _WIDTH_OF_MOST
        self._rows = 1 + (may_wrap and is_narrow and panel.height() / zoom > _TWO_ROWS_FROM)
        self._zoom = zoom
        self.setFixedHeight(round((self._rows * _ROW + 4) * zoom))
        if self._picture:
            self.describe(self._picture)

    def describe(self, picture: Picture) -> None:
        self._picture = picture
        self.legend, self._scale = fitted_legend(picture, self.width() / self._zoom, self._rows)
        self.setAccessibleDescription(", ".join(self.legend.captions))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._picture:
            self.describe(self._picture)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.legend:
            with QPainter(self) as painter:
                scale = self._zoom * self._scale
                painter.translate(0, (self.height() - self.legend.height * scale) / 2)
                painter.scale(scale, scale)
                self.legend.paint(painter)
