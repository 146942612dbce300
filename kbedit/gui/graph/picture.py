"""A diagram laid out and coloured, which any painter can draw at any moment of a revision."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import inf
from typing import NamedTuple

import networkx as nx
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from kbedit.belief.ranges import Range
from kbedit.explain.graphs.colour_scale import blend, fill_colour
from kbedit.explain.graphs.diagram import FLOWING_BACK, Diagram, DiagramNode, Edge
from kbedit.explain.graphs.outlines import SWITCHED_OFF, as_outline
from kbedit.explain.graphs.wave import Wave
from kbedit.gui.graph.arrangement import MARGIN, GraphArrangement
from kbedit.gui.graph.edges import highlight, paint_edge, paint_pulse
from kbedit.gui.graph.labels import label_for
from kbedit.gui.graph.nodes import (
    HANDLE_RADIUS,
    OVERHANG,
    Look,
    bar_box,
    handle_centre,
    paint_node,
    shape,
    switch_centre,
)
from kbedit.gui.widgets.theme import Colours
from kbedit.language.syntax.statements import Fact

_DIMMED = 0.2
# Within a step, the revision first travels along the edges, and then the node changes.
_ARRIVES, _SETTLES = 0.45, 0.85


class Controls(NamedTuple):
    """What can be pressed or dragged in the nodes."""

    handles: bool = False
    switches: bool = False
    grips: bool = False


_ON_PAPER = Controls()


class Picture:
    def __init__(
        self,
        diagram: Diagram,
        tag: str,
        colours: Colours,
        arrangement: GraphArrangement,
        wave: Wave | None = None,
        controls: Controls = _ON_PAPER,
    ) -> None:
        self.diagram, self.tag, self.colours, self.wave = diagram, tag, colours, wave
        self.arrangement, self.controls = arrangement, controls
        self.nodes, self.links = diagram.nodes(), diagram.links()
        self.way, sizes, layout = arrangement
        self._labels = {key: label_for(node, self.way.style) for key, node in self.nodes.items()}
        self.boxes: dict[str, QRectF] = {}
        for key, (x, y) in layout.centres.items():
            width, height = sizes[key]
            self.boxes[key] = QRectF(x - width / 2, y - height / 2, width, height)
        self.bounds = QRectF(*layout.corner, layout.width, layout.height)
        self.bounds.adjust(-MARGIN, -MARGIN, MARGIN, MARGIN)
        self._turns: Mapping[str, int] = wave.turns if wave else {}
        self._old_links = wave.before.links() if wave else {}
        self._routes = {edge: self._route(edge, route) for edge, route in layout.routes.items()}

    def _route(self, edge: Edge, route: Iterable[tuple[float, float]]) -> list[QPointF]:
        points = [QPointF(x, y) for x, y in route]
        for key, end in zip(edge, (0, -1), strict=True):
            _extend_to(shape(self.nodes[key].kind, self.boxes[key]), points, end)
        key, tip, box = edge[1], points[-1], self.boxes[edge[1]]
        if self._labels[key].numbers:  # a head stops short of the marks
            if (
                self.nodes[key].marks
                and abs(tip.y() - box.bottom()) < 1.5 < points[-3].y() - tip.y()
            ):
                points[-1] += QPointF(0, OVERHANG)
            elif self.was(key) and abs(tip.y() - box.top()) < 1.5 < tip.y() - points[-3].y():
                points[-1] -= QPointF(0, OVERHANG)
        return points

    def was(self, key: str) -> DiagramNode | None:
        return self.wave.was(key) if self.wave else None

    def node_at(self, point: QPointF) -> str | None:
        return next((key for key, box in self.boxes.items() if box.contains(point)), None)

    def handle_at(self, point: QPointF) -> str | None:
        having = (key for key, node in self.nodes.items() if node.is_open is not None)
        near = (key for key in having if _is_near(handle_centre(self.boxes[key]), point))
        return next(near, None) if self.controls.handles else None

    def switch_at(self, point: QPointF) -> str | None:
        having = (key for key, node in self.nodes.items() if self._has_switch(node))
        return next(
            (key for key in having if _is_near(switch_centre(self.boxes[key]), point)), None
        )

    def grip_at(self, point: QPointF) -> str | None:
        having = (key for key, node in self.nodes.items() if self._has_grips(node))
        return next((k for k in having if self.bar(k).adjusted(-8, -6, 8, 7).contains(point)), None)

    def bar(self, key: str) -> QRectF:
        return bar_box(self.boxes[key], self._labels[key])

    def _has_switch(self, node: DiagramNode) -> bool:
        if not self.controls.switches or self.diagram.is_map or node.kind == "group":
            return False
        is_fact = isinstance(node.statement, Fact) and not (node.is_outline or node.is_of_case)
        return is_fact or (node.is_outline and node.figures == SWITCHED_OFF)

    def _has_grips(self, node: DiagramNode) -> bool:
        return self.controls.grips and node.is_adjustable and not node.is_outline

    def shown(self, key: str, time: float = inf) -> tuple[DiagramNode, Look]:
        """A node and its look, after that many steps of the revision."""
        node, was = self.nodes[key], self.was(key)
        share = _between(_ARRIVES, _SETTLES, time - self._turns.get(key, -1))
        fill, bar = self._fill(node), node.range
        if self.wave and key in self._turns and share < 1:
            is_old = key in self.wave.before.graph
            old = self.wave.before.node(key) if is_old else as_outline(node)
            if not share:
                is_stale = not old.is_outline
                return old, Look(self._fill(old), old.range, was, is_stale, self._has_switch(old))
            fill = blend(self._fill(old), fill, share)
            if bar and old.range:
                bar = Range(*(a + (b - a) * share for a, b in zip(old.range, bar, strict=True)))
        return node, Look(fill, bar, was, False, self._has_switch(node), self._has_grips(node))

    def _fill(self, node: DiagramNode) -> str:
        if node.is_faded:
            return self.colours.base
        if node.kind == "value":
            return blend(self.colours.base, self.colours.uncertain, 0.6)
        return (
            fill_colour(node.range, self.tag, self.colours)
            if node.range
            else self.colours.alternate
        )

    def paint(
        self,
        painter: QPainter,
        time: float = inf,
        *,
        earlier: "Picture | None" = None,
        share: float = 1.0,
        selected: str | None = None,
        traced: str | None = None,
        within: QRectF | None = None,
    ) -> None:
        """After `time` steps of the revision, and `share` of the way from an earlier layout.

        Edges that do not touch `traced` are dimmed.
        """
        painter.setRenderHints(QPainter.RenderHint.Antialiasing)
        old, boxes = earlier or self, self._boxes_part_way(earlier, share)
        self._paint_rings(painter, boxes, time, selected)
        for edge in self.links:
            # An edge that moves appears only as its ends arrive.
            routes = old.arrangement.layout.routes, self.arrangement.layout.routes
            opacity = 1.0 if routes[0].get(edge) == routes[1][edge] else max(0, 3 * share - 2)
            painter.setOpacity(opacity * (_DIMMED if traced and traced not in edge else 1))
            self._paint_edge(painter, edge, time)
        for key, box in boxes.items():
            if not within or within.intersects(box.adjusted(-20, -20, 20, 20)):
                painter.setOpacity(1.0 if key in old.nodes else share)
                node, look = self.shown(key, time)
                if node.is_open and not self.controls.handles:  # a closed one says what it hides
                    node = replace(node, is_open=None)
                paint_node(painter, node, box, self._labels[key], look, self.colours)
        painter.setOpacity(1.0)

    def _boxes_part_way(self, earlier: "Picture | None", share: float) -> dict[str, QRectF]:
        boxes = dict(self.boxes)
        if earlier and share < 1:
            for key in boxes.keys() & earlier.boxes.keys():
                way_back = earlier.boxes[key].center() - boxes[key].center()
                boxes[key] = boxes[key].translated(way_back * (1 - share))
        return boxes

    def _paint_rings(
        self, painter: QPainter, boxes: Mapping[str, QRectF], time: float, selected: str | None
    ) -> None:
        for key, turn in self._turns.items():
            painter.setOpacity(_between(_ARRIVES - 0.1, _ARRIVES + 0.1, time - turn))
            painter.setOpacity(painter.opacity() - _between(1, 1 + _ARRIVES, time - turn))
            painter.strokePath(
                shape(self.nodes[key].kind, boxes[key]), QPen(highlight(self.colours), 15)
            )
        painter.setOpacity(1.0)
        for ringed, colour in {self.diagram.goal: "text", selected: "accent"}.items():
            if ringed in self.nodes and (
                ringed == selected or not self.shown(ringed, time)[0].is_outline
            ):
                ring, ink = (
                    shape(self.nodes[ringed].kind, boxes[ringed]),
                    getattr(self.colours, colour),
                )
                painter.strokePath(ring, QPen(QColor(ink), 9 if ringed == selected else 7))
                painter.strokePath(ring, QPen(QColor(self.colours.base), 4.5))

    def _paint_edge(self, painter: QPainter, edge: Edge, time: float) -> None:
        source, target = (self._turns.get(key) for key in edge)
        link, route, travelled = self.links[edge], self._routes[edge], 1.0
        is_back = source is not None and target is not None and target < source
        if is_back and link.kind in FLOWING_BACK.values():
            source, target, route = target, source, route[::-1]
        if target is not None:
            travelled = _between(0, _ARRIVES, time - target)
        elif source is not None:
            travelled = _between(0, _SETTLES, time - source)
        is_reached = travelled >= (0.5 if source is not None and target is not None else 1)
        if shown := link if is_reached else self._old_links.get(edge):
            paint_edge(painter, shown, self._routes[edge], self.colours)
        is_drawn = any(
            each and each != ("outline", 0) for each in (link, self._old_links.get(edge))
        )
        carries = source is not None and target is not None and source < target
        if carries and is_drawn and 0 < travelled < 1:
            paint_pulse(painter, route, travelled, self.colours)

    def neighbour(self, key: str, direction: QPointF) -> str | None:
        """The node that an arrow key should go to: ahead, near, and by preference joined to it."""
        joined = set(nx.all_neighbors(self.diagram.graph, key))
        costs = {}
        for other, box in self.boxes.items():
            offset = box.center() - self.boxes[key].center()
            ahead = QPointF.dotProduct(offset, direction)
            aside = (offset - direction * ahead).manhattanLength()
            with_flow = bool(direction.y()) == self.way.downward
            if ahead > 1:
                costs[other] = (other not in joined if with_flow else aside > 1, ahead + 2 * aside)
        return min(costs, key=costs.__getitem__, default=None)

    def frame(self, keys: Iterable[str]) -> QRectF:
        """Round these nodes and their neighbours; with none, round everything."""
        keys = [key for key in keys if key in self.boxes]
        keys += [other for key in keys for other in nx.all_neighbors(self.diagram.graph, key)]
        frame = QRectF()
        for key in keys:
            frame |= self.boxes[key].adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)
        return frame if keys else self.bounds


def _is_near(centre: QPointF, point: QPointF) -> bool:
    return QLineF(centre, point).length() <= 1.5 * HANDLE_RADIUS


def _between(start: float, end: float, time: float) -> float:
    return min(max((time - start) / (end - start), 0.0), 1.0)


def _extend_to(outline: QPainterPath, points: list[QPointF], end: int) -> None:
    """Routes stop at a node's box, which is short of its outline at a corner."""
    tip = points[end]
    inner = next((point for point in points[:: end or 1] if point != tip), None)
    if inner is not None:
        step = (tip - inner) / QLineF(inner, tip).length()
        reach = next((n for n in range(16) if outline.contains(tip + step * (n + 0.5))), 0)
        points[end] = tip + step * reach
