"""The pointer and the keys on a graph."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QToolTip

from kbedit.belief.ranges import Range
from kbedit.explain.graphs.diagram import DiagramNode
from kbedit.gui.app.session import Session
from kbedit.gui.graph.canvas import TOO_SMALL, GraphCanvas
from kbedit.gui.graph.picture import Controls
from kbedit.gui.widgets.panel import plain_tooltip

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

    def __init__(self, session: Session, controls: Controls, is_slow: bool = False) -> None:
        super().__init__(session, controls, is_slow)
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

    def _step(self, direction: QPointF) -> None:
        picture, key = self.picture, self.item.selected
        start = picture.diagram.goal or next(iter(picture.nodes), None)
        if key := picture.neighbour(key, direction) if key else start:
            self.select(key)
            view, box = self.box.viewRect(), picture.boxes[key]
            if not view.contains(box) and not self.fits:
                self.box.translateBy(box.center() - view.center())

    def _control_at(self, point: QPointF) -> str | None:
        return self.picture.handle_at(point) or self.picture.switch_at(point)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        picture, point = self.picture, self.point_at(self._pressed_at)
        self._pressed_control = self._control_at(point)
        self._pressed_node = self._pressed_control or picture.node_at(point)
        key = picture.grip_at(point) if event.button() == Qt.MouseButton.LeftButton else None
        if key and (held := picture.nodes[key].range):
            self._drag = _Drag(held, picture.bar(key), point.x())
            self._dragged_to = held
            self.grabbed.emit(picture.nodes[key])
        else:
            super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = None
            return
        super().mouseReleaseEvent(event)
        place = event.position().toPoint()
        is_click = (place - self._pressed_at).manhattanLength() < QApplication.startDragDistance()
        if not is_click or event.button() != Qt.MouseButton.LeftButton:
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
            self.fit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.point_at(event.position().toPoint())
        if self._drag:
            if (wanted := self._drag.range_at(point.x())) != self._dragged_to:
                self._dragged_to = wanted
                self.dragged.emit(wanted)
            return
        super().mouseMoveEvent(event)
        key = self._control_at(point) or self.picture.node_at(point)
        self._hover(None if event.buttons() else key, bool(self.picture.grip_at(point)))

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
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal):
            self.zoom_in()
        elif key == Qt.Key.Key_Minus:
            self.zoom_out()
        elif key in (Qt.Key.Key_0, Qt.Key.Key_F):
            self.fit()
        else:
            event.ignore()
