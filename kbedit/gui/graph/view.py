"""The pyqtgraph view of a diagram: fitting, zooming, fading, the pointer and the keys."""

import pyqtgraph as pg
from PySide6.QtCore import (
    QEasingCurve,
    QEvent,
    QPoint,
    QPointF,
    QRectF,
    Qt,
    QVariantAnimation,
    Signal,
)
from PySide6.QtGui import (
    QContextMenuEvent,
    QFontInfo,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from kbedit.explain.graphs.diagram import Diagram, Node
from kbedit.gui.graph.labels import TYPE_SIZE
from kbedit.gui.graph.picture import Picture, arranging
from kbedit.gui.graph.picture_item import PictureItem
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.gui.widgets.theme import theme

_FADE_MILLISECONDS = 400
_LARGEST_FIT = 1.5  # times the widget's own type size
_WORTH_TURNING = 1.15  # the gain in size for which a graph is drawn the other way
TOO_SMALL = 0.4  # to read; a click then zooms in
MOST_NODES_TURNED = 80  # a larger graph is not worth laying out twice
_ZOOM_STEP = 1.25
_SMALLEST_VIEW = 60.0
_ARROWS = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


class GraphView(pg.GraphicsView):  # type: ignore[misc]
    """Keeps the whole diagram in view until the user pans or zooms. Its type follows its font."""

    picked = Signal(object)  # each sends a Node
    opened = Signal(object)
    toggled = Signal(object)
    menu_wanted = Signal(object, QPoint)  # or None, over the background

    def __init__(self) -> None:
        super().__init__()
        self.fits = True
        self._pressed_at = QPoint()
        self._pressed_handle: str | None = None
        self._pressed_node: str | None = None
        self._journey: tuple[QRectF, QRectF] | None = None
        self.box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.box.setLimits(minXRange=_SMALLEST_VIEW)
        self.box.sigRangeChangedManually.connect(self._let_go)
        self.setCentralItem(self.box)
        self.item = PictureItem()
        self.box.addItem(self.item)
        self.fade = QVariantAnimation(self)
        self.fade.setStartValue(0.0)
        self.fade.setEndValue(1.0)
        self.fade.setDuration(_FADE_MILLISECONDS)
        self.fade.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.fade.valueChanged.connect(self._advance)
        self.setAccessibleName("Support graph")

    @property
    def picture(self) -> Picture:
        return self.item.picture

    @property
    def selected(self) -> Node | None:
        return self.picture.nodes.get(self.item.selected or "")

    @property
    def natural_zoom(self) -> float:
        """The zoom at which titles are the size of the widget's font."""
        return max(QFontInfo(self.font()).pixelSize(), 12) / (TYPE_SIZE - 1)

    @property
    def zoom(self) -> float:
        return float(self.viewport().width() / self.box.viewRect().width())

    def show_diagram(self, diagram: Diagram, tag: str) -> None:
        old = self.picture
        is_same_subject = diagram.title == old.diagram.title
        self.fits = self.fits or not is_same_subject
        downward = self.reads_downward(diagram)
        self.setBackground(theme.colours.base)
        self.item.prepareGeometryChange()
        self.item.picture = new = Picture(diagram, tag, theme.colours, downward)
        fades = is_same_subject and old.colours is new.colours and self.isVisible()
        self.item.earlier = old.part_way(self.item.earlier, self.item.share) if fades else None
        self.item.hovered = None
        if not is_same_subject or self.item.selected not in new.nodes:
            self.item.selected = None
        self._journey = (self.box.viewRect(), self._wanted_view(old))
        self.fade.stop()
        self._advance(0.0 if fades else 1.0)
        if fades:
            self.fade.start()

    def fit(self) -> None:
        self.fits = True
        picture = self.picture
        self.show_diagram(picture.diagram, picture.tag)

    def zoom_in(self) -> None:
        self._zoom(1 / _ZOOM_STEP)

    def zoom_out(self) -> None:
        self._zoom(_ZOOM_STEP)

    def select(self, key: str | None) -> None:
        self.item.selected = key
        self.item.update()
        if node := self.selected:
            self.setAccessibleDescription(f"{node.kind}: {node.hint}")
            self.picked.emit(node)

    def place_of(self, point: QPointF) -> QPoint:
        """Where a point of the picture is in the widget."""
        place: QPoint = self.mapFromScene(self.box.mapViewToScene(point))
        return place

    def _point_at(self, place: QPoint) -> QPointF:
        return QPointF(self.box.mapSceneToView(self.mapToScene(place)))

    def _zoom_to_fit(self, width: float, height: float) -> float:
        room = self.viewport().size()
        return float(min(room.width() / width, room.height() / height))

    def legibility(self, diagram: Diagram, downward: bool) -> float:
        """The size of its type when fitted, as a share of the widget's own, up to 1."""
        layout = arranging(diagram, downward)()
        return min(self._zoom_to_fit(layout.width + 30, layout.height + 30) / self.natural_zoom, 1)

    def reads_downward(self, diagram: Diagram) -> bool:
        """As before, unless the type would be clearly larger the other way."""
        is_same_subject = diagram.title == self.picture.diagram.title
        was_downward = is_same_subject and self.picture.downward
        if len(diagram.graph) > MOST_NODES_TURNED or (is_same_subject and not self.fits):
            return was_downward
        turned, kept = (self.legibility(diagram, way) for way in (not was_downward, was_downward))
        return was_downward != (turned > _WORTH_TURNING * kept)

    def _wanted_view(self, old: Picture) -> QRectF:
        """The whole picture, or if the user has moved the view, the same node in the same place."""
        new = self.picture
        if self.fits:
            zoom = self._zoom_to_fit(new.bounds.width(), new.bounds.height())
            zoom = max(min(zoom, _LARGEST_FIT * self.natural_zoom), 1e-6)
            wanted = QRectF(QPointF(), self.viewport().size().toSizeF() / zoom)
            wanted.moveCenter(new.bounds.center())
            return wanted
        wanted = QRectF(self._journey[1] if self._journey else self.box.viewRect())
        anchor = self.item.selected or new.diagram.goal or ""
        if anchor in old.boxes and anchor in new.boxes:
            wanted.translate(new.boxes[anchor].center() - old.boxes[anchor].center())
        return wanted

    def _advance(self, share: float) -> None:
        self.item.share = share
        if self._journey:
            start, end = self._journey
            corner = start.topLeft() + (end.topLeft() - start.topLeft()) * share
            self.box.setRange(QRectF(corner, start.size() * (1 - share) + end.size() * share))
            self._journey = self._journey if share < 1 else None
        self.item.update()

    def _let_go(self, *_: object) -> None:
        self.fits, self._journey = False, None

    def _close_in(self, centre: QPointF) -> None:
        wanted = QRectF(QPointF(), self.viewport().size().toSizeF() / (0.8 * self.natural_zoom))
        wanted.moveCenter(centre)
        self.fits, self._journey, self.item.earlier = False, (self.box.viewRect(), wanted), None
        self.fade.stop()
        self.fade.start()

    def _zoom(self, factor: float) -> None:
        self._let_go()
        box = self.picture.boxes.get(self.item.selected or "")
        self.box.scaleBy((factor, factor), center=box.center() if box else None)

    def _step(self, direction: QPointF) -> None:
        picture, key = self.picture, self.item.selected
        start = picture.diagram.goal or next(iter(picture.nodes), None)
        if key := picture.neighbour(key, direction) if key else start:
            self.select(key)
            view, box = self.box.viewRect(), picture.boxes[key]
            if not view.contains(box) and not self.fits:
                self.box.translateBy(box.center() - view.center())

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        # pyqtgraph calls this, with no event, before there is anything to fit.
        if event is None or not self.fits:
            return
        if self.fade.state() == QVariantAnimation.State.Running:
            self._journey = (self.box.viewRect(), self._wanted_view(self.picture))
        else:
            self.box.setRange(self._wanted_view(self.picture))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        point = self._point_at(self._pressed_at)
        self._pressed_handle = self.picture.handle_at(point)
        self._pressed_node = self._pressed_handle or self.picture.node_at(point)
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        place = event.position().toPoint()
        is_click = (place - self._pressed_at).manhattanLength() < QApplication.startDragDistance()
        if is_click and event.button() == Qt.MouseButton.LeftButton:
            self.select(self._pressed_node if self._pressed_node in self.picture.nodes else None)
            if self.zoom < TOO_SMALL * self.natural_zoom:
                self._close_in(self._point_at(place))
            elif self._pressed_handle and self.selected:
                self.toggled.emit(self.selected)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = QPoint(-1000, -1000)  # so that the release is not a further click
        if self._pressed_handle:
            return
        if node := self.selected:  # by the first click, since when the view may have moved
            self.opened.emit(node)
        else:
            self.fit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point = self._point_at(event.position().toPoint())
        key = self.picture.handle_at(point) or self.picture.node_at(point)
        self._hover(None if event.buttons() else key)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hover(None)

    def _hover(self, key: str | None) -> None:
        if key != self.item.hovered:
            self.item.hovered = key
            shape = Qt.CursorShape.PointingHandCursor if key else Qt.CursorShape.ArrowCursor
            self.viewport().setCursor(shape)
            self.item.update()

    def viewportEvent(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip):
            return bool(super().viewportEvent(event))
        key = self.picture.node_at(self._point_at(event.pos()))
        hint = plain_tooltip(self.picture.nodes[key].hint) if key else ""
        QToolTip.showText(event.globalPos(), hint, self)
        return True

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.select(self.picture.node_at(self._point_at(event.pos())))
        self.menu_wanted.emit(self.selected, event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, node = Qt.Key(event.key()), self.selected
        if key in _ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._let_go()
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
