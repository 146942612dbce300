"""Keeps a diagram in view: fitting, zooming, and going from one picture to the next."""

from collections.abc import Collection, Mapping

import networkx as nx
import pyqtgraph as pg
from PySide6.QtCore import QEasingCurve, QPoint, QPointF, QRectF, QVariantAnimation
from PySide6.QtGui import QFontInfo, QHideEvent, QResizeEvent

from kbedit.explain.graphs.diagram import Diagram
from kbedit.explain.graphs.wave import Wave, as_before
from kbedit.gui.app.session import Session
from kbedit.gui.graph.arrangement import (
    GraphArrangement,
    Orientation,
    arranged,
    best_way,
    zoom_to_fit,
)
from kbedit.gui.graph.labels import TYPE_SIZE
from kbedit.gui.graph.picture import Controls, Picture
from kbedit.gui.graph.picture_item import PictureItem
from kbedit.gui.graph.playback import Playback, is_animated
from kbedit.gui.widgets.theme import theme
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.trace.records import Change

TOO_SMALL = 0.5  # to read, as a share of the widget's own type size
_GLIDE_MILLISECONDS = 300
_LARGEST_FIT = 1.5
_ZOOM_STEP = 1.25
_SMALLEST_VIEW = 60.0


class GraphCanvas(pg.GraphicsView):  # type: ignore[misc]
    """Keeps the whole diagram in view until the user pans or zooms. Its type follows its font."""

    def __init__(self, session: Session, controls: Controls, is_slow: bool = False) -> None:
        super().__init__(background=theme.colours.base)
        self.fits = True
        self.pencilled: list[Atom] = []  # names that are drawn, although no line has them yet
        self._session, self._controls = session, controls
        self._journey: tuple[QRectF, QRectF] | None = None
        self._subject: Collection[str] = ()
        self._occasion: object = None  # of the picture: the undo step and the chaining
        self._is_watched = False  # the picture has been on show ever since it was drawn
        self.box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.box.setLimits(minXRange=_SMALLEST_VIEW)
        self.box.sigRangeChangedManually.connect(self.let_go)
        self.setCentralItem(self.box)
        self.item = PictureItem()
        self.box.addItem(self.item)
        self.glide = QVariantAnimation(self)
        self.glide.setStartValue(0.0)
        self.glide.setEndValue(1.0)
        self.glide.setDuration(_GLIDE_MILLISECONDS)
        self.glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.glide.valueChanged.connect(self._advance)
        self.playback = Playback(self, is_slow)
        self.playback.moved.connect(self._follow_playback)
        session.document_replaced.connect(self._forget)

    @property
    def picture(self) -> Picture:
        return self.item.picture

    @property
    def natural_zoom(self) -> float:
        """The zoom at which titles are the size of the widget's font."""
        return max(QFontInfo(self.font()).pixelSize(), 12) / (TYPE_SIZE - 1)

    @property
    def zoom(self) -> float:
        return float(self.viewport().width() / self.box.viewRect().width())

    def best_way(self, diagram: Diagram) -> Orientation:
        return best_way(diagram, self._room, self.natural_zoom)

    def legibility(self, diagram: Diagram) -> float:
        """The size of its type when fitted, as a share of the widget's own."""
        return zoom_to_fit(diagram, self.best_way(diagram), self._room) / self.natural_zoom

    def show_diagram(
        self,
        diagram: Diagram,
        *,
        tidy: bool = False,
        subject: Collection[str] = (),
        before: Diagram | None = None,
        like: GraphArrangement | None = None,
    ) -> None:
        """What has changed since the last one travels through it, and the nodes keep their places.

        `tidy` lays it out afresh. If the whole is too small to read, the view goes to `subject`.
        With `before` it is a revision of that diagram, and with `like` it keeps those places.
        """
        old = self.picture
        if self.pencilled or any(node.is_outline for node in old.nodes.values()):
            diagram = diagram.with_pencilled(self.pencilled)
        is_same = diagram.title == old.diagram.title
        self.fits = self.fits or not is_same or subject != self._subject
        self._subject = subject
        if is_same and not tidy:
            like = like or old.arrangement
            arrangement = arranged(diagram, like.way, like)
            if self.fits and self._is_cramped(diagram, old, arrangement.layout.width):
                arrangement = arranged(diagram, self.best_way(diagram))
        else:
            way = self.best_way(diagram) if self.fits else old.way
            arrangement = arranged(diagram, way)
        wave, is_new = self._wave(diagram, is_same, tidy)
        if before:
            wave, is_new = Wave(before, diagram), True
        tag = self._session.settings.tag
        self.setBackground(theme.colours.base)
        self.item.prepareGeometryChange()
        self.item.picture = Picture(diagram, tag, theme.colours, arrangement, wave, self._controls)
        if is_new or not (wave and old.wave and wave.steps == old.wave.steps):
            self.playback.begin(wave.steps if wave else (), play=is_new and self.isVisible())
        self.item.hovered = None
        if not is_same or self.item.selected not in diagram.graph:
            self.item.selected = None
        glides = is_same and self._is_watched and is_animated()
        self._is_watched = self.isVisible()
        self._travel(self._wanted_view(old), old if glides else None, glides)

    def _is_cramped(self, diagram: Diagram, old: Picture, width: float) -> bool:
        """A graph that has grown may have outgrown the way that it is drawn."""
        if width <= old.arrangement.layout.width and len(diagram.graph) <= len(old.nodes):
            return False
        kept = zoom_to_fit(diagram, old.way, self._room) / self.natural_zoom
        return kept < 0.6 and self.legibility(diagram) > 1.25 * kept

    def _wave(self, diagram: Diagram, is_same: bool, tidy: bool) -> tuple[Wave | None, bool]:
        """The last revision as it reaches this diagram, and whether it is yet to be played."""
        session, old = self._session, self.picture
        revision = session.last_revision
        # A drag is one undo step, and so one revision from where it began.
        cause = revision and (revision.step or (id(revision), revision), revision.cause)
        occasion, earlier = (cause, session.backward), self._occasion
        self._occasion = occasion
        if is_same and occasion == earlier:
            if old.wave is None:
                return None, False
            return old.wave.redrawn(diagram) if tidy else Wave(old.wave.before, diagram), False
        if is_same and self._is_watched:
            return Wave(old.diagram, diagram), True
        changes: Mapping[Atom, Change] = revision.net if revision and not session.backward else {}
        is_known = changes and not diagram.is_map
        return Wave(as_before(diagram, changes), diagram) if is_known else None, False

    def pencil(self, atoms: list[Atom]) -> None:
        self.pencilled = atoms
        self.show_diagram(self.picture.diagram, subject=self._subject)

    def fit(self) -> None:
        self.fits, self._subject = True, ()
        self.show_diagram(self.picture.diagram, tidy=True)

    def zoom_in(self) -> None:
        self._zoom(1 / _ZOOM_STEP)

    def zoom_out(self) -> None:
        self._zoom(_ZOOM_STEP)

    def place_of(self, point: QPointF) -> QPoint:
        """Where a point of the picture is in the widget."""
        place: QPoint = self.mapFromScene(self.box.mapViewToScene(point))
        return place

    def point_at(self, place: QPoint) -> QPointF:
        return QPointF(self.box.mapSceneToView(self.mapToScene(place)))

    def let_go(self, *_: object) -> None:
        self.fits, self._journey = False, None

    def close_in(self, centre: QPointF) -> None:
        wanted = QRectF(QPointF(), self.viewport().size().toSizeF() / (0.8 * self.natural_zoom))
        wanted.moveCenter(centre)
        self.fits = False
        self._travel(wanted, None, is_animated())

    @property
    def _room(self) -> tuple[float, float]:
        return max(self.viewport().width(), 1), max(self.viewport().height(), 1)

    def _wanted_view(self, old: Picture) -> QRectF:
        """The whole picture, or if the user has moved the view, the same node in the same place."""
        new = self.picture
        if self.fits:
            return fitted_view(new, self._subject, self._room, self.natural_zoom)
        wanted = QRectF(self._journey[1] if self._journey else self.box.viewRect())
        anchor = self.item.selected or new.diagram.goal or ""
        if anchor in old.boxes and anchor in new.boxes:
            wanted.translate(new.boxes[anchor].center() - old.boxes[anchor].center())
        return wanted

    def _travel(self, wanted: QRectF, earlier: Picture | None, glides: bool) -> None:
        is_moved = earlier is not None and earlier.arrangement != self.picture.arrangement
        self.item.earlier = earlier if is_moved else None
        self._journey = (self.box.viewRect(), wanted)
        self.glide.stop()
        self._advance(0.0 if glides else 1.0)
        if glides:
            self.glide.start()

    def _advance(self, share: float) -> None:
        self.item.share = share
        if self._journey:
            start, end = self._journey
            corner = start.topLeft() + (end.topLeft() - start.topLeft()) * share
            self.box.setRange(QRectF(corner, start.size() * (1 - share) + end.size() * share))
            self._journey = self._journey if share < 1 else None
        self.item.update()

    def _follow_playback(self) -> None:
        self.item.time = self.playback.time
        self.item.update()

    def _zoom(self, factor: float) -> None:
        self.let_go()
        box = self.picture.boxes.get(self.item.selected or "")
        self.box.scaleBy((factor, factor), center=box.center() if box else None)

    def _forget(self) -> None:
        """Another base is no revision of this one."""
        self.pencilled.clear()
        self.show_diagram(Diagram())

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        # pyqtgraph calls this, with no event, before there is anything to fit.
        if event is None or not self.fits:
            return
        if self.glide.state() == QVariantAnimation.State.Running:
            self._journey = (self.box.viewRect(), self._wanted_view(self.picture))
        else:
            self.box.setRange(self._wanted_view(self.picture))

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._is_watched = False
            self.playback.finish()


def fitted_view(
    picture: Picture, subject: Collection[str], room: tuple[float, float], natural_zoom: float
) -> QRectF:
    """The part of the picture to show: all of it, unless only a subject can be read."""

    def zoom_for(frame: QRectF) -> float:
        return min(room[0] / frame.width(), room[1] / frame.height())

    frame, largest = picture.bounds, _LARGEST_FIT * natural_zoom
    if subject and zoom_for(frame) < TOO_SMALL * natural_zoom:
        frame, largest = picture.frame(subject), natural_zoom
        if zoom_for(frame) < 0.8 * TOO_SMALL * natural_zoom:
            parts = nx.weakly_connected_components(picture.diagram.graph)
            most: set[str] = max((part.intersection(subject) for part in parts), key=len)
            frame = picture.frame(most)
    zoom = max(min(zoom_for(frame), largest), 1e-6)
    view = QRectF(0, 0, room[0] / zoom, room[1] / zoom)
    view.moveCenter(frame.center())
    return view
