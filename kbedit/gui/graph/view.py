"""The pointer and the keys on a graph."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from kbedit.belief.ranges import Range
from kbedit.explain.graphs.diagram import DiagramNode
from kbedit.gui.app.session import Session
from kbedit.gui.graph.canvas import TOO_SMALL, GraphCanvas
from kbedit.gui.graph.picture import Controls
from kbedit.gui.graph.picture_item import DrawnLink
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.language.syntax.statements import Statement

_NOTCHES = 20  # along a bar that is dragged
_ARROWS = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


class _Drag(NamedTuple):
    """A bar that is held, as it was when it was taken hold of."""

    range: Range
    bar: QRectF
    start: float

    def range_at(self, x: float) -> Range:
        """The nearer end follows the pointer. Ends that lie together part the way it goes."""
        low, high = self.range
        held, now = ((each - self.bar.left()) / self.bar.width() for each in (self.start, x))
        place = min(max(round(now * _NOTCHES), 0), _NOTCHES) / _NOTCHES
        is_low = place < low if low == high else held < self.range.middle
        return Range(place, max(place, high)) if is_low else Range(min(low, place), place)


class GraphView(GraphCanvas):
    picked = Signal(object)  # each sends a Node
    opened = Signal(object)
    toggled = Signal(object)
    switched = Signal(object)
    grabbed = Signal(object)  # by its bar, after which `dragged` sends each new Range
    dragged = Signal(object)
    menu_wanted = Signal(object, QPoint)  # or None, over the background
    background_opened = Signal(QPoint)
    linked = Signal(object, object, QPoint)  # a node was dragged to another, or to None

    def __init__(self, session: Session, controls: Controls, is_slow: bool = False) -> None:
        super().__init__(session, controls, is_slow)
        # Says what a drag between two nodes would write. Without it, every drag pans.
        self.link_meaning: Callable[[DiagramNode, DiagramNode | None], str] | None = None
        self.empty_hint = ""
        self._linking: tuple[str, QPointF] | None = None
        self._pressed_at = QPoint()
        self._pressed_control: str | None = None
        self._pressed_node: str | None = None
        self._drag: _Drag | None = None
        self._dragged_to: Range | None = None
        self.setAccessibleName("Support graph")

    @property
    def selected(self) -> DiagramNode | None:
        return self.picture.nodes.get(self.item.selected or "")

    def select(self, key: str | None) -> None:
        self.item.selected = key
        self.item.update()
        if node := self.selected:
            self.setAccessibleDescription(f"{node.kind}: {node.hint}")
            self.picked.emit(node)

    def mark(self, statement: Statement | None) -> None:
        """Ring a node of the statement, which was chosen elsewhere, and bring it into sight."""
        nodes, selected = self.picture.nodes, self.selected
        if selected and selected.statement == statement:
            return
        own = [key for key, node in nodes.items() if statement and node.statement == statement]
        own = [key for key in own if nodes[key].kind != "group"]
        key = min(own, key=lambda key: nodes[key].kind == "value", default=None)
        if key or (selected and selected.statement):
            self.item.selected = key
            self.item.update()
        if key:
            self._bring_into_sight(key)

    def _bring_into_sight(self, key: str) -> None:
        view, box = self.box.viewRect(), self.picture.boxes[key]
        if not view.contains(box) and not self.fits:
            self.box.translateBy(box.center() - view.center())

    def _step(self, direction: QPointF) -> None:
        picture, key = self.picture, self.item.selected
        start = picture.diagram.goal or next(iter(picture.nodes), None)
        if key := picture.neighbour(key, direction) if key else start:
            self.select(key)
            self._bring_into_sight(key)

    def _control_at(self, point: QPointF) -> str | None:
        return self.picture.handle_at(point) or self.picture.switch_at(point)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        picture, point = self.picture, self.point_at(self._pressed_at)
        self._pressed_control = self._control_at(point)
        self._pressed_node = self._pressed_control or picture.node_at(point)
        is_left = event.button() == Qt.MouseButton.LeftButton
        key = picture.grip_at(point) if is_left else None
        is_legible = self.zoom >= TOO_SMALL * self.natural_zoom
        if key and (held := picture.nodes[key].range):
            self._drag = _Drag(held, picture.bar(key), point.x())
            self._dragged_to = held
            self.grabbed.emit(picture.nodes[key])
        elif is_left and is_legible and self.link_meaning and self._pressed_node:
            self._linking = self._pressed_node, point
        else:
            super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = None
            return
        if not self._linking:
            super().mouseReleaseEvent(event)
        place, link, nodes = event.position().toPoint(), self.item.link, self.picture.nodes
        self._end_link()
        if link and link.meaning and link.source in nodes and self.rect().contains(place):
            self.linked.emit(nodes[link.source], nodes.get(link.target or ""), place)
        if link or self._is_dragged_to(place) or event.button() != Qt.MouseButton.LeftButton:
            return
        point, key = self.point_at(place), self._pressed_node
        if key and key == self.picture.switch_at(point):
            self.switched.emit(self.picture.nodes[key])
            return
        self.select(key if key in self.picture.nodes else None)
        if self.zoom < TOO_SMALL * self.natural_zoom:
            self.close_in(point)
        elif self._pressed_control and self.selected:
            self.toggled.emit(self.selected)

    def _is_dragged_to(self, place: QPoint) -> bool:
        return (place - self._pressed_at).manhattanLength() >= QApplication.startDragDistance()

    def _draw_link(self, source: str, start: QPointF, end: QPointF) -> None:
        nodes, target = self.picture.nodes, self.picture.node_at(end)
        if self.link_meaning and source in nodes:
            meaning = self.link_meaning(nodes[source], nodes.get(target or "")) * (target != source)
            self.item.link = DrawnLink(source, target if meaning else None, start, end, meaning)
            self.viewport().update()

    def _end_link(self) -> None:
        self._linking = self.item.link = None
        self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.point_at(event.position().toPoint())
        if self.picture.switch_at(point) or self.picture.grip_at(point):
            self.mousePressEvent(event)
            return
        self._pressed_at = QPoint(-1000, -1000)  # so that the release is not a further click
        if self._pressed_control:
            return
        if node := self.selected:  # by the first click, since when the view may have moved
            self.opened.emit(node)
        else:
            self.background_opened.emit(event.position().toPoint())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.point_at(event.position().toPoint())
        if self._drag:
            if (wanted := self._drag.range_at(point.x())) != self._dragged_to:
                self._dragged_to = wanted
                self.dragged.emit(wanted)
            return
        if not self._linking:
            super().mouseMoveEvent(event)
        elif self.item.link or self._is_dragged_to(event.position().toPoint()):
            self._draw_link(*self._linking, point)
        key = self._control_at(point) or self.picture.node_at(point)
        self._hover(None if event.buttons() else key, bool(self.picture.grip_at(point)))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.picture.diagram.is_map and not self.picture.nodes:  # and not just yet to be drawn
            with QPainter(self.viewport()) as painter:
                painter.setFont(self.font())
                painter.setPen(QColor(self.picture.colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(12, 0, -12, 0), flags, self.empty_hint)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hover(None)

    def _hover(self, key: str | None, is_grip: bool = False) -> None:
        shape = Qt.CursorShape.PointingHandCursor if key else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(Qt.CursorShape.SizeHorCursor if is_grip else shape)
        # A lecturer points at nodes, and the audience must still see the edges.
        if key != self.item.hovered and self.picture.controls.handles:
            self.item.hovered = key
            self.item.update()

    def viewportEvent(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip):
            return bool(super().viewportEvent(event))
        key = self.picture.node_at(self.point_at(event.pos()))
        hint = self.picture.nodes[key].hint if key else ""
        QToolTip.showText(event.globalPos(), hint and plain_tooltip(hint), self)
        return True

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.select(self.picture.node_at(self.point_at(event.pos())))
        self.menu_wanted.emit(self.selected, event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, node = Qt.Key(event.key()), self.selected
        if key in _ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.let_go()
            self.box.translateBy(_ARROWS[key] * (self.box.viewRect().height() / 5))
        elif key in _ARROWS:
            self._step(_ARROWS[key])
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and node:
            self.opened.emit(node)
        elif key == Qt.Key.Key_Space and node and node.is_open is not None:
            self.toggled.emit(node)
        elif key == Qt.Key.Key_Escape and self._linking:
            self._end_link()
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal):
            self.zoom_in()
        elif key == Qt.Key.Key_Minus:
            self.zoom_out()
        elif key in (Qt.Key.Key_0, Qt.Key.Key_F):
            self.fit()
        else:
            event.ignore()
