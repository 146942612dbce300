"""Paints one edge. Each kind has its own line or head, so colour is never the only sign."""

from math import atan2, degrees

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from kbedit.explain.graphs.diagram import Link
from kbedit.explain.graphs.styles import EdgeStyle, strokes
from kbedit.gui.widgets.theme import Colours


def path_of(route: list[QPointF]) -> QPainterPath:
    """`route` is a chain of cubic curves: a start, then three points for each."""
    path = QPainterPath(route[0])
    for index in range(1, len(route), 3):
        path.cubicTo(*route[index : index + 3])
    return path


def paint_pulse(painter: QPainter, route: list[QPointF], share: float, colours: Colours) -> None:
    """A revision, `share` of the way along an edge."""
    painter.setPen(QPen(QColor(colours.text), 1.2))
    painter.setBrush(highlight(colours))
    painter.drawEllipse(path_of(route).pointAtPercent(share), 6.5, 6.5)


def highlight(colours: Colours) -> QColor:
    """The yellow of what has moved, at full strength."""
    return QColor.fromHsvF(QColor(colours.moved).hsvHueF(), 0.85, 0.98)


def paint_edge(painter: QPainter, link: Link, route: list[QPointF], colours: Colours) -> None:
    if link == ("outline", 0):
        return
    for style, points in strokes(link.kind, route):
        _paint_stroke(painter, style, link.weight, points, colours)


def _paint_stroke(
    painter: QPainter, style: EdgeStyle, weight: float, route: list[QPointF], colours: Colours
) -> None:
    colour = QColor(getattr(colours, style.colour))
    width = style.width + style.growth * weight
    length = style.head_length(width)
    tip = route[-1]
    course = tip - next((point for point in route[::-1] if point != tip), tip - QPointF(1, 0))
    back = course * (length / QLineF(QPointF(), course).length())

    # The line stops where its head starts, or a thick one would blunt the point.
    points = [point if QLineF(point, tip).length() > length else tip - back for point in route[1:]]
    path = path_of([route[0], *points])
    pen = QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
    if style.dashes:
        pen.setDashPattern([dash / width for dash in style.dashes])
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if style.has_line:
        painter.drawPath(path)
    if not length:
        return

    painter.save()
    painter.translate(tip)
    painter.rotate(degrees(atan2(course.y(), course.x())))
    painter.setPen(QPen(colour, 3 if style.head == "bar" else 1.2))
    painter.setBrush(QColor(colours.base) if style.head in ("hollow", "circle") else colour)
    half = 0.45 * length
    if style.head == "bar":
        painter.drawLine(QLineF(-length, -6.5, -length, 6.5))
    elif style.head == "circle":
        painter.drawEllipse(QPointF(-length / 2 - 1, 0), length / 2 + 0.5, length / 2 + 0.5)
    else:
        tail = -length * (1.6 if style.head == "diamond" else 1)
        corners = [(-1, 0), (-length, -half), (tail, 0), (-length, half)]
        painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in corners]))
    painter.restore()
