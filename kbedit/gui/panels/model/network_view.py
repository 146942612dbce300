"""The network as cards and arrows, worked by pointer or keys."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QGraphicsScene, QGraphicsView, QToolTip

from kbedit.gui.panels.model.items import Arrow, VariableCard
from kbedit.gui.panels.model.snapshot import Snapshot
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.gui.widgets.theme import theme

_MARGIN = 10
_ZOOM_STEP = 1.25
_SMALLEST_ZOOM, _LEGIBLE_ZOOM, _LARGEST_FIT, _LARGEST_ZOOM = 0.01, 0.7, 1.6, 4.0


def _drawing(snapshot: Snapshot) -> object:
    """What the cards' places and the arrows' kinds depend on."""
    return snapshot.layout, [table.variables for table, _ in snapshot.network.blocks]


class NetworkView(QGraphicsView):
    """Until the user zooms, it shows the whole network, or as much of it as can be read."""

    chosen = Signal(str)
    opened = Signal()
    toggled = Signal(str, int)  # a variable, and the index of a value to observe or take back
    cleared = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setScene(QGraphicsScene(self))
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setAccessibleName("Network of the probability model")
        self.cards: dict[str, VariableCard] = {}  # in reading order
        self.current: str | None = None
        self._arrows: list[Arrow] = []
        self._snapshot: Snapshot | None = None
        self._zooms_itself = True
        self._pressed_at: QPoint | None = None

    def show_snapshot(self, snapshot: Snapshot) -> None:
        old, self._snapshot = self._snapshot, snapshot
        is_new = old is None or _drawing(old) != _drawing(snapshot)
        if is_new:
            self._build(snapshot)
        for name, card in self.cards.items():
            card.values = snapshot.network.declared[name]
            card.chances = snapshot.posteriors.get(name)
            card.observed = name in snapshot.observed
        self.setBackgroundBrush(QColor(theme.colours.base))
        self._mark_choice()
        if is_new:
            self._settle_zoom()
            self.choose(self.current if self.current in self.cards else next(iter(self.cards)))

    def start_afresh(self) -> None:
        self._snapshot, self.current, self._zooms_itself = None, None, True

    def choose(self, name: str, row: int = 0) -> None:
        for card in self.cards.values():
            card.cursor_row = row if card.name == name else None
        self.current, card = name, self.cards[name]
        self._mark_choice()
        self.ensureVisible(card.sceneBoundingRect(), _MARGIN, _MARGIN)
        self.ensureVisible(card.mapRectToScene(card.row_box(row)), 0, 0)
        self.chosen.emit(name)

    def go_to(self, name: str) -> None:
        """Choose a variable from afar, and come close enough to read it."""
        self._set_zoom(max(self.transform().m11(), _LEGIBLE_ZOOM))
        self.centerOn(self.cards[name])
        self.choose(name)

    def zoom_in(self) -> None:
        self._zoom_by(_ZOOM_STEP)

    def zoom_out(self) -> None:
        self._zoom_by(1 / _ZOOM_STEP)

    def fit(self) -> None:
        self._zooms_itself = self._fitting_zoom() >= _LEGIBLE_ZOOM
        self._set_zoom(self._fitting_zoom())

    def _build(self, snapshot: Snapshot) -> None:
        network, layout = snapshot.network, snapshot.layout
        self.scene().clear()
        self.cards = {}
        for name in sorted(layout.centres, key=lambda name: layout.centres[name][::-1]):
            card = self.cards[name] = VariableCard(
                name, network.declared[name], snapshot.sizes[name]
            )
            card.setPos(QPointF(*layout.centres[name]) - card.box.center())
        self._arrows = [
            Arrow(ends, route, joint=network.block_of[ends[0]] is network.block_of[ends[1]])
            for ends, route in layout.routes.items()
        ]
        for item in (*self.cards.values(), *self._arrows):
            self.scene().addItem(item)
        bounds = QRectF(0, 0, layout.width, layout.height)
        self.setSceneRect(bounds.adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN))

    def _mark_choice(self) -> None:
        for arrow in self._arrows:
            arrow.restyle(self.current)
        if (card := self.cards.get(self.current or "")) and card.cursor_row is not None:
            self.setAccessibleDescription(card.describe(card.cursor_row))
        self.viewport().update()

    def _fitting_zoom(self) -> float:
        room, bounds = self.maximumViewportSize(), self.sceneRect()
        across = (room.width() - 4) / max(bounds.width(), 1)
        return min(across, (room.height() - 4) / max(bounds.height(), 1), _LARGEST_FIT)

    def _settle_zoom(self) -> None:
        if self._zooms_itself:
            self._set_zoom(max(self._fitting_zoom(), _LEGIBLE_ZOOM))

    def _set_zoom(self, zoom: float) -> None:
        zoom = min(max(zoom, _SMALLEST_ZOOM), _LARGEST_ZOOM)
        self.setTransform(QTransform.fromScale(zoom, zoom))

    def _zoom_by(self, factor: float) -> None:
        self._zooms_itself = False
        self._set_zoom(self.transform().m11() * factor)

    def _hit(self, place: QPoint) -> tuple[VariableCard | None, int | None]:
        for item in self.items(place):
            if isinstance(item, VariableCard):
                return item, item.row_at(item.mapFromScene(self.mapToScene(place)))
        return None, None

    def _step(self, card: VariableCard, cards: int, rows: int) -> None:
        row, names = (card.cursor_row or 0) + rows, list(self.cards)
        if rows and 0 <= row < len(card.values):
            self.choose(card.name, row)
        elif 0 <= (at := names.index(card.name) + cards + rows) < len(names):
            self.choose(names[at], len(self.cards[names[at]].values) - 1 if rows < 0 else 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        # Entering from Python takes the interpreter's lock once, not once for each card.
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._settle_zoom()
        if card := self.cards.get(self.current or ""):
            self.ensureVisible(card.sceneBoundingRect(), _MARGIN, _MARGIN)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
            return
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorUnderMouse)
        self._zoom_by(_ZOOM_STEP ** (event.angleDelta().y() / 120))
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        self._pressed_at = event.position().toPoint() if is_left else None
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        place, pressed_at, self._pressed_at = event.position().toPoint(), self._pressed_at, None
        card, row = self._hit(place)
        if card is None or pressed_at is None:
            return
        if (place - pressed_at).manhattanLength() >= QApplication.startDragDistance():
            return
        if self.transform().m11() < _LEGIBLE_ZOOM / 2:
            self.go_to(card.name)  # nobody can tell which value that was
            return
        self.choose(card.name, row or 0)
        if row is not None:
            self.toggled.emit(card.name, row)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        card, row = self._hit(event.position().toPoint())
        if card is not None and row is None:
            self.opened.emit()

    def viewportEvent(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip):
            return super().viewportEvent(event)
        card, row = self._hit(event.pos())
        tip = ""
        if card is not None and row is None:
            tip = f"{card.name}\nDouble-click to edit its table (Enter)"
        elif card is not None and row is not None:
            tip = f"{card.describe(row)}\nClick to observe it, or to take that back (Space)"
        QToolTip.showText(event.globalPos(), tip and plain_tooltip(tip), self)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        card = self.cards.get(self.current or "")
        if card is None:
            event.ignore()
            return
        match event.key():
            case Qt.Key.Key_Left | Qt.Key.Key_Right:
                self._step(card, 1 if event.key() == Qt.Key.Key_Right else -1, 0)
            case Qt.Key.Key_Up | Qt.Key.Key_Down:
                self._step(card, 0, 1 if event.key() == Qt.Key.Key_Down else -1)
            case Qt.Key.Key_Space:
                self.toggled.emit(card.name, card.cursor_row or 0)
            case Qt.Key.Key_Delete | Qt.Key.Key_Backspace:
                self.cleared.emit(card.name)
            case Qt.Key.Key_Return | Qt.Key.Key_Enter:
                self.opened.emit()
            case Qt.Key.Key_Plus | Qt.Key.Key_Equal:
                self.zoom_in()
            case Qt.Key.Key_Minus:
                self.zoom_out()
            case Qt.Key.Key_0 | Qt.Key.Key_F:
                self.fit()
            case _:
                super().keyPressEvent(event)
