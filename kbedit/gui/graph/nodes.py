"""Paints one node: its shape, text, range bar, marks and the handle that opens it."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from kbedit.belief.ranges import Range
from kbedit.explain.graphs.colour_scale import blend
from kbedit.explain.graphs.diagram import DiagramNode, Mark, NodeKind
from kbedit.explain.graphs.styles import CORNER_RADII, corners
from kbedit.gui.graph import labels
from kbedit.gui.graph.edges import highlight
from kbedit.gui.graph.labels import Label, draw_centred, font, text_width, title_font
from kbedit.gui.widgets.range_bar import paint_range
from kbedit.gui.widgets.theme import Colours

OVERHANG = 12.0  # of marks below the shape, and of the earlier range above it
HANDLE_RADIUS = 7.5
_MARK_HEIGHT = 15.0
_BAR_HEIGHT = 8.0
_FADED = 0.55  # the opacity of what has no say, or is out of date


class Look(NamedTuple):
    """What a revision and the view add to a node."""

    fill: str
    bar: Range | None
    was: DiagramNode | None = None
    is_stale: bool = False  # the node is an earlier one, which the revision has yet to reach
    has_switch: bool = False
    has_grips: bool = False


def shape(kind: NodeKind, box: QRectF) -> QPainterPath:
    path = QPainterPath()
    if kind in CORNER_RADII:
        radius = min(CORNER_RADII[kind], box.height() / 2)
        path.addRoundedRect(box, radius, radius)
    else:
        outline = corners(kind, box.left(), box.top(), box.right(), box.bottom())
        path.addPolygon(QPolygonF([QPointF(x, y) for x, y in outline]))
        path.closeSubpath()
    return path


def handle_centre(box: QRectF) -> QPointF:
    return box.topRight() + QPointF(-1, min(12, box.height() / 6))


def switch_centre(box: QRectF) -> QPointF:
    return box.topLeft() + QPointF(-1, 12)


def bar_box(box: QRectF, label: Label) -> QRectF:
    below = labels.SMALL_LINE * label.rows + labels.ROW_GAP * bool(label.rows)
    top = box.bottom() - labels.PADDING - below - labels.BAR_ROOM + (2 if label.numbers else 4)
    return QRectF(box.left() + 14, top, box.width() - 28, _BAR_HEIGHT)


def paint_shape(painter: QPainter, kind: NodeKind, box: QRectF, fill: str, edge: QPen) -> None:
    painter.setPen(edge)
    painter.setBrush(QColor(fill))
    if kind == "group":
        step = min(box.height() / 12, 3.5)
        painter.drawPath(shape(kind, box.adjusted(2 * step, 0, -2 * step, 2 * step)))
        painter.drawPath(shape(kind, box.adjusted(step, 0, -step, step)))
    painter.drawPath(shape(kind, box))


def border(kind: NodeKind, fill: str, colours: Colours, is_outline: bool = False) -> QPen:
    if is_outline:
        return QPen(QColor(blend(colours.border, colours.muted, 0.45)), 1.2, Qt.PenStyle.DotLine)
    if kind == "unknown":
        return QPen(QColor(colours.muted), 1.4, Qt.PenStyle.DashLine)
    return QPen(QColor(blend(fill, colours.text, 0.55)), 1.2)


def paint_node(
    painter: QPainter, node: DiagramNode, box: QRectF, label: Label, look: Look, colours: Colours
) -> None:
    edge = border(node.kind, look.fill, colours, node.is_outline)
    if node.wins:
        edge = QPen(QColor(getattr(colours, node.wins)), 3.5)
    paint_shape(painter, node.kind, box, look.fill, edge)
    opacity = painter.opacity()
    ink = colours.muted if node.is_faded else colours.text
    painter.setPen(QColor(blend(colours.base, ink, 0.7) if node.is_outline else ink))
    figures = f"was {look.was.figures}" if look.is_stale and look.was else node.figures
    numbers = [node.counts * (not node.is_outline), figures][2 - label.numbers :]
    lines = [(line, title_font(node.kind), labels.TITLE_LINE) for line in label.title]
    lines += [(line, font(labels.SMALL_TYPE - 1), labels.SMALL_LINE) for line in label.subtitle]
    in_figures = font(labels.TYPE_SIZE if node.kind == "score" else labels.SMALL_TYPE)
    lines += [(line, in_figures, labels.SMALL_LINE) for line in numbers]
    left, width, top = box.left() + label.inset, box.width() - 2 * label.inset, box.top()
    if node.kind == "sign":
        top += (box.height() - labels.TITLE_LINE * len(lines)) / 2
    else:
        top += labels.PADDING + labels.BAR_ROOM / 2 * (label.has_bar and not look.bar)
    if node.is_outline and not figures and not label.rows:
        top += labels.SMALL_LINE * label.numbers / 2
    for number, (text, in_font, height) in enumerate(lines):
        if look.is_stale and number == len(lines) - len(numbers):
            painter.setOpacity(opacity * _FADED)
        draw_centred(painter, QRectF(left - 3, top, width + 6, height), text, in_font)
        top += height
    painter.setOpacity(opacity * (_FADED if look.is_stale or node.silent else 1))
    if look.bar:
        earlier = look.was.range if look.was and not look.is_stale else None
        _paint_bar(painter, bar_box(box, label), look.bar, earlier, colours)
    if not node.is_outline:
        _paint_rows(painter, node, box, label, colours)
    painter.setOpacity(opacity * (_FADED if look.is_stale else 1))
    marks = tuple(mark for mark in node.marks if label.numbers or mark.tone == "error")
    _paint_marks(painter, marks, box, colours, node.wins)
    painter.setOpacity(opacity)
    if look.was and label.numbers and not look.is_stale:
        _paint_was(painter, f"was {look.was.figures}", box, colours)
    if look.has_grips and look.bar and not look.is_stale:
        _paint_grips(painter, bar_box(box, label), look.bar, colours)
    if look.has_switch:
        _paint_switch(painter, switch_centre(box), not node.is_outline, colours)
    if node.is_open is not None:
        _paint_handle(painter, handle_centre(box), node.is_open, colours)


def _paint_bar(
    painter: QPainter, box: QRectF, shown: Range, earlier: Range | None, colours: Colours
) -> None:
    """On the ground that it has in a table, whatever the node's fill."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.base))
    ground = box.adjusted(-1, -2, 1, 2.5) if earlier else box.adjusted(-1, -1, 1, 1)
    painter.drawRoundedRect(ground, 2, 2)
    paint_range(painter, box, shown, earlier, colours)


def _paint_rows(
    painter: QPainter, node: DiagramNode, box: QRectF, label: Label, colours: Colours
) -> None:
    left, right = box.left() + label.inset, box.right() - label.inset
    top = box.bottom() - labels.PADDING - labels.SMALL_LINE * label.rows - 2
    for row in node.rows[: label.rows]:
        in_font, room = (
            font(labels.SMALL_TYPE - 1, bold=row.is_chosen),
            right - left - labels.ROW_BAR - 3,
        )
        text = "".join(labels.wrapped(row.label, in_font, 1.2 * room, 1))
        width = min(text_width(text, in_font), room)
        painter.setPen(QColor(colours.text))
        draw_centred(painter, QRectF(left, top, width, labels.SMALL_LINE), text, in_font)
        bar = QRectF(right - labels.ROW_BAR, top + 4, labels.ROW_BAR, labels.SMALL_LINE - 8)
        _paint_bar(painter, bar, row.range, None, colours)
        top += labels.SMALL_LINE


def _paint_marks(
    painter: QPainter, marks: tuple[Mark, ...], box: QRectF, colours: Colours, wins: str | None
) -> None:
    in_font = font(labels.SMALL_TYPE - 1, bold=True)
    widths = [text_width(mark.text, in_font) + 14 for mark in marks]
    squeeze = min(1.0, (box.width() + 24) / max(sum(widths), 1))
    left = box.center().x() - sum(widths) * squeeze / 2
    for mark, width in zip(marks, widths, strict=True):
        pill = QRectF(left + 1, 0, width * squeeze - 2, _MARK_HEIGHT)
        pill.moveBottom(box.bottom() + OVERHANG)
        tone, ground = QColor(getattr(colours, mark.tone)), QColor(colours.base)
        is_loud = mark.tone in ("error", "text", wins)
        painter.setPen(QPen(tone, 1))
        painter.setBrush(tone if is_loud else ground)
        painter.drawRoundedRect(pill, _MARK_HEIGHT / 2, _MARK_HEIGHT / 2)
        painter.setPen(ground if is_loud else tone)
        draw_centred(painter, pill.adjusted(5, 0, -5, 0), mark.text, in_font)
        left += width * squeeze


def _paint_was(painter: QPainter, text: str, box: QRectF, colours: Colours) -> None:
    in_font = font(labels.SMALL_TYPE - 1)
    width = min(text_width(text, in_font) + 12, box.width() + 20)
    pill = QRectF(box.center().x() - width / 2, box.top() - OVERHANG, width, _MARK_HEIGHT)
    painter.setPen(QPen(highlight(colours), 1))
    painter.setBrush(QColor(colours.moved))
    painter.drawRoundedRect(pill, _MARK_HEIGHT / 2, _MARK_HEIGHT / 2)
    painter.setPen(QColor(colours.text))
    draw_centred(painter, pill.adjusted(5, 0, -5, 0), text, in_font)


def _paint_grips(painter: QPainter, bar: QRectF, shown: Range, colours: Colours) -> None:
    painter.setPen(QPen(QColor(colours.accent), 1.4))
    painter.setBrush(QColor(colours.base))
    for end in shown:
        grip = QRectF(bar.left() + end * bar.width() - 2.5, bar.top() - 1.5, 5, bar.height() + 3)
        painter.drawRoundedRect(grip, 2, 2)


def _paint_switch(painter: QPainter, centre: QPointF, is_on: bool, colours: Colours) -> None:
    painter.setPen(QPen(QColor(colours.accent), 1.3))
    painter.setBrush(QColor(colours.accent if is_on else colours.base))
    painter.drawRoundedRect(QRectF(centre.x() - 6.5, centre.y() - 6.5, 13, 13), 3, 3)
    if is_on:
        painter.setPen(QPen(QColor(colours.on_accent), 1.8))
        tick = [(-3.5, 0.2), (-1, 2.8), (3.6, -2.8)]
        painter.drawPolyline(QPolygonF([centre + QPointF(x, y) for x, y in tick]))


def _paint_handle(painter: QPainter, centre: QPointF, is_open: bool, colours: Colours) -> None:
    """A closed node's handle is the louder, since it hides something."""
    painter.setPen(QPen(QColor(colours.muted if is_open else colours.base), 1))
    painter.setBrush(QColor(colours.base if is_open else colours.accent))
    radius = HANDLE_RADIUS - 1.5 * is_open
    painter.drawEllipse(centre, radius, radius)
    painter.setPen(QPen(QColor(colours.muted if is_open else colours.on_accent), 1.6))
    for arm in [QPointF(3, 0)] if is_open else [QPointF(3.5, 0), QPointF(0, 3.5)]:
        painter.drawLine(QLineF(centre - arm, centre + arm))
