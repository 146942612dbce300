"""A variable's card, with a bar for each value, and the arrow between two cards."""

from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QStyleOptionGraphicsItem, QWidget

from kbedit.bayes.values import Values
from kbedit.belief.ranges import UNKNOWN, Range, show_probability
from kbedit.explain.graphs.layout import Route
from kbedit.gui.widgets.range_bar import paint_range
from kbedit.gui.widgets.theme import theme

_TYPE_SIZE = 12
_TITLE_HEIGHT = 24
_ROW_HEIGHT = 18
_BAR_ROOM = 104  # for a value's bar and number
_NARROWEST, _WIDEST = 156, 290
_NUMBER_WIDTH = 54
_SMALLEST_ZOOM_WITH_TEXT = 0.3
_ARROW_LENGTH = 8


def card_size(name: str, values: Values) -> tuple[float, float]:
    """Safe on any thread."""
    labels = max(_text_width(str(value)) for value in values)
    wanted = max(labels + _BAR_ROOM + 16, _text_width(name) + 20)
    return min(max(wanted, _NARROWEST), _WIDEST), _TITLE_HEIGHT + _ROW_HEIGHT * len(values) + 6


@lru_cache(maxsize=4096)
def _text_width(text: str) -> int:
    return round(QFontMetricsF(_font(bold=True)).horizontalAdvance(text))


def _font(bold: bool) -> QFont:
    font = QFont()
    font.setPixelSize(_TYPE_SIZE)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


class VariableCard(QGraphicsItem):
    def __init__(self, name: str, values: Values, size: tuple[float, float]) -> None:
        super().__init__()
        self.name, self.values = name, values
        self.box = QRectF(0, 0, *size)
        self.chances: list[float] | None = None
        self.observed = False
        self.cursor_row: int | None = None  # set on the chosen card only
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def boundingRect(self) -> QRectF:
        return self.box.adjusted(-2, -2, 2, 2)

    def row_box(self, row: int) -> QRectF:
        return QRectF(3, _TITLE_HEIGHT + 3 + row * _ROW_HEIGHT, self.box.width() - 6, _ROW_HEIGHT)

    def row_at(self, point: QPointF) -> int | None:
        row = int((point.y() - self.row_box(0).top()) // _ROW_HEIGHT)
        return row if 0 <= row < len(self.values) else None

    def describe(self, row: int) -> str:
        chance = "not known" if self.chances is None else show_probability(self.chances[row])
        return f"{self.name} = {self.values[row]}: {chance}{', observed' * self._is_seen(row)}"

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        colours = theme.colours
        edge = colours.error if self.chances is None else colours.muted
        painter.setPen(QPen(QColor(edge), 1))
        if self.cursor_row is not None:
            painter.setPen(QPen(QColor(colours.accent), 2.2))
        painter.setBrush(QColor(colours.window if self.observed else colours.base))
        painter.drawRoundedRect(self.box, 5, 5)
        with_text = painter.worldTransform().m11() >= _SMALLEST_ZOOM_WITH_TEXT
        if with_text:
            title = QRectF(8, 2, self.box.width() - 16, _TITLE_HEIGHT)
            _write(painter, title, self.name, colours.text, bold=True)
        for row in range(len(self.values)):
            self._paint_row(painter, row, with_text)

    def _paint_row(self, painter: QPainter, row: int, with_text: bool) -> None:
        colours, box = theme.colours, self.row_box(row)
        if row == self.cursor_row:
            painter.fillRect(box, QColor(colours.selection))
        bar = QRectF(box.right() - _BAR_ROOM, box.top() + 4, _BAR_ROOM - _NUMBER_WIDTH, 10)
        shown, number = UNKNOWN.range, "?"
        if self.chances is not None:
            shown = Range(self.chances[row], self.chances[row])
            number = "seen" if self._is_seen(row) else show_probability(self.chances[row], 3)
        paint_range(painter, bar, shown)
        if with_text:
            seen = self._is_seen(row)
            label = box.adjusted(5, 0, -_BAR_ROOM - 2, 0)
            _write(painter, label, str(self.values[row]), colours.text, seen)
            _write(painter, box.adjusted(bar.right() + 2, 0, 0, 0), number, colours.text, seen)

    def _is_seen(self, row: int) -> bool:
        return self.observed and self.chances is not None and self.chances[row] == 1


def _write(painter: QPainter, box: QRectF, text: str, colour: str, bold: bool) -> None:
    painter.setFont(_font(bold))
    painter.setPen(QColor(colour))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(box.width()))
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)


class Arrow(QGraphicsPathItem):
    """Dashed and headless between the variables of a joint table, where neither is the cause."""

    def __init__(self, ends: tuple[str, str], route: Route, joint: bool) -> None:
        points = [QPointF(*point) for point in route]
        path = QPainterPath(points[0])
        for at in range(1, len(points), 3):
            path.cubicTo(*points[at : at + 3])
        if not joint:
            back = QLineF(points[-1], path.pointAtPercent(0.98))
            left, right = (
                points[-1] + QLineF.fromPolar(_ARROW_LENGTH, back.angle() + turn).p2()
                for turn in (-25, 25)
            )
            path.addPolygon(QPolygonF([left, points[-1], right]))
        super().__init__(path)
        self.ends, self._joint = ends, joint
        self.setZValue(-1)

    def restyle(self, chosen: str | None) -> None:
        touches = chosen in self.ends
        pen = QPen(QColor(theme.colours.accent if touches else theme.colours.muted))
        pen.setWidthF(2 if touches else 1.2)
        pen.setStyle(Qt.PenStyle.DashLine if self._joint else Qt.PenStyle.SolidLine)
        self.setPen(pen)
