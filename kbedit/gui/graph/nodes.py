"""Paints one node: its shape, text, range bar, marks and the handle that opens it."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from kbedit.belief.ranges import Range
from kbedit.explain.graphs.colour_scale import ink_colour
from kbedit.explain.graphs.diagram import Mark, Node, NodeKind
from kbedit.gui.graph import labels
from kbedit.gui.graph.labels import draw_centred, font, label_for, text_width, title_font
from kbedit.gui.widgets.theme import Colours

OVERHANG = 12.0  # of marks, below the shape
HANDLE_RADIUS = 8.0
_MARK_HEIGHT = 16.0
_SILENT_SHARE = 0.25  # of its colour that a silent node keeps


def shape(kind: NodeKind, box: QRectF) -> QPainterPath:
    path = QPainterPath()
    left, top, right, bottom = box.left(), box.top(), box.right(), box.bottom()
    slant, middle = min(11.0, box.height() / 3), box.center().y()
    if kind == "fact":
        path.addRect(box)
    elif kind in ("conclusion", "unknown"):
        radius = min(17.0, box.height() / 2)
        path.addRoundedRect(box, radius, radius)
    else:
        corners = [(left + slant, top), (right, top), (right - slant, bottom), (left, bottom)]
        if kind != "model":
            corners = [(left + slant, top), (right - slant, top), (right, middle)]
            corners += [(right - slant, bottom), (left + slant, bottom), (left, middle)]
        path.addPolygon(QPolygonF([QPointF(x, y) for x, y in corners]))
        path.closeSubpath()
    return path


def handle_centre(box: QRectF) -> QPointF:
    return box.topRight() + QPointF(-4, 2)


def mixed(start: QColor, end: QColor, share: float) -> QColor:
    return QColor.fromRgbF(
        start.redF() + (end.redF() - start.redF()) * share,
        start.greenF() + (end.greenF() - start.greenF()) * share,
        start.blueF() + (end.blueF() - start.blueF()) * share,
    )


def faded(fill: QColor, colours: Colours) -> QColor:
    return mixed(QColor(colours.base), fill, _SILENT_SHARE)


def paint_shape(
    painter: QPainter, kind: NodeKind, box: QRectF, fill: QColor, colours: Colours
) -> None:
    pen = QPen(mixed(fill, QColor(colours.text), 0.55), 1.2)
    if kind == "unknown":
        pen = QPen(QColor(colours.muted), 1.5, Qt.PenStyle.DashLine)
    painter.setPen(pen)
    painter.setBrush(fill)
    if kind == "group":
        step = box.height() / 18
        painter.drawPath(shape(kind, box.translated(0, 2 * step)))
        painter.drawPath(shape(kind, box.translated(0, step)))
    painter.drawPath(shape(kind, box))


def paint_node(
    painter: QPainter, node: Node, box: QRectF, fill: QColor, bar: Range | None, colours: Colours
) -> None:
    paint_shape(painter, node.kind, box, fill, colours)
    ink = QColor(ink_colour(fill.name()))
    label = label_for(node)
    rows = [(line, title_font(node.kind), labels.TITLE_LINE) for line in label.title]
    rows += [(line, font(labels.SMALL_TYPE - 1), labels.SMALL_LINE) for line in label.subtitle]
    numbers = filter(None, (node.counts, node.figures))
    rows += [(line, font(labels.SMALL_TYPE), labels.SMALL_LINE) for line in numbers]
    left, width = box.left() + label.inset, box.width() - 2 * label.inset
    top = box.top() + labels.PADDING + (0 if bar else labels.BAR_ROOM / 2)
    painter.setPen(ink)
    for text, in_font, height in rows:
        draw_centred(painter, QRectF(left, top, width, height), text, in_font)
        top += height
    if bar:
        _paint_bar(painter, QRectF(left + 2, top + 3, width - 4, 4), bar, fill, ink)
    _paint_marks(painter, node.marks, box, colours)
    if node.is_open is not None:
        _paint_handle(painter, handle_centre(box), node.is_open, colours)


def _paint_bar(painter: QPainter, track: QRectF, bar: Range, fill: QColor, ink: QColor) -> None:
    """The track runs from 0 to 1; the range lies on it, never too thin to see."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(mixed(fill, ink, 0.3))
    painter.drawRect(track.adjusted(0, 1.25, 0, -1.25))
    reach = track.width() - track.height()
    painter.setBrush(mixed(fill, ink, 0.85))
    painter.drawRoundedRect(track.adjusted(bar.low * reach, 0, (bar.high - 1) * reach, 0), 2, 2)


def _paint_marks(painter: QPainter, marks: tuple[Mark, ...], box: QRectF, colours: Colours) -> None:
    in_font = font(labels.SMALL_TYPE - 1, bold=True)
    widths = [text_width(mark.text, in_font) + 14 for mark in marks]
    squeeze = min(1.0, (box.width() + 10) / max(sum(widths), 1))
    left = box.center().x() - sum(widths) * squeeze / 2
    for mark, width in zip(marks, widths, strict=True):
        pill = QRectF(left + 1, 0, width * squeeze - 2, _MARK_HEIGHT)
        pill.moveBottom(box.bottom() + OVERHANG)
        tone, ground = QColor(getattr(colours, mark.tone)), QColor(colours.base)
        painter.setPen(QPen(tone, 1))
        painter.setBrush(tone if mark.tone == "error" else ground)
        painter.drawRoundedRect(pill, _MARK_HEIGHT / 2, _MARK_HEIGHT / 2)
        painter.setPen(ground if mark.tone == "error" else tone)
        draw_centred(painter, pill.adjusted(5, 0, -5, 0), mark.text, in_font)
        left += width * squeeze


def _paint_handle(painter: QPainter, centre: QPointF, is_open: bool, colours: Colours) -> None:
    """A closed node's handle is the louder, since it hides something."""
    painter.setPen(QPen(QColor(colours.muted if is_open else colours.base), 1))
    painter.setBrush(QColor(colours.base if is_open else colours.accent))
    radius = HANDLE_RADIUS - 1.5 * is_open
    painter.drawEllipse(centre, radius, radius)
    painter.setPen(QPen(QColor(colours.muted if is_open else colours.on_accent), 1.6))
    for arm in [QPointF(3, 0)] if is_open else [QPointF(3.5, 0), QPointF(0, 3.5)]:
        painter.drawLine(QLineF(centre - arm, centre + arm))
