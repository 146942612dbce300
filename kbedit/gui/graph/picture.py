"""A diagram laid out and coloured, which any painter can draw."""

from collections.abc import Callable
from copy import copy
from functools import lru_cache, partial

import networkx as nx
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from kbedit.belief.ranges import Range
from kbedit.explain.graphs.colour_scale import fill_colour
from kbedit.explain.graphs.diagram import Diagram, Node
from kbedit.explain.graphs.layout import Layout, Size, layered_layout
from kbedit.gui.graph.edges import paint_edge
from kbedit.gui.graph.labels import label_for
from kbedit.gui.graph.nodes import (
    HANDLE_RADIUS,
    OVERHANG,
    faded,
    handle_centre,
    mixed,
    paint_node,
    shape,
)
from kbedit.gui.widgets.theme import Colours
from kbedit.progress import Progress, quietly

_MARGIN = 14.0
_DIMMED = 0.2


class Picture:
    def __init__(self, diagram: Diagram, tag: str, colours: Colours, downward: bool = False):
        self.diagram, self.tag, self.colours, self.downward = diagram, tag, colours, downward
        self.nodes, self.links = diagram.nodes(), diagram.links()
        sizes = _sizes(self.nodes)
        layout = arranging(diagram, downward)()
        self.boxes: dict[str, QRectF] = {}
        for key, (x, y) in layout.centres.items():
            width, height = sizes[key]
            self.boxes[key] = QRectF(x - width / 2, y - height / 2, width, height)
        self.fills = {key: self._fill(node) for key, node in self.nodes.items()}
        self._bars = {key: node.range for key, node in self.nodes.items()}
        self.bounds = QRectF(0, 0, layout.width, layout.height)
        self.bounds.adjust(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN + OVERHANG / 2)
        shapes = {key: shape(self.nodes[key].kind, box) for key, box in self.boxes.items()}
        self._routes = {}
        for (source, target), route in layout.routes.items():
            points = [QPointF(x, y) for x, y in route]
            for key, end in ((source, 0), (target, -1)):
                _extend_to(shapes[key], points, end)
                box = self.boxes[key]
                is_under_marks = abs(points[end].y() - box.bottom()) < 1.5 and self.nodes[key].marks
                if end and is_under_marks and points[-3].y() > box.bottom() + OVERHANG:
                    points[end] += QPointF(0, OVERHANG)
            self._routes[source, target] = points

    def _fill(self, node: Node) -> QColor:
        if node.range is None:
            return QColor(self.colours.window)
        fill = QColor(fill_colour(node.range.tag(self.tag)))
        return faded(fill, self.colours) if node.is_faded else fill

    def node_at(self, point: QPointF) -> str | None:
        return next((key for key, box in self.boxes.items() if box.contains(point)), None)

    def handle_at(self, point: QPointF) -> str | None:
        for key, box in self.boxes.items():
            is_near = QLineF(handle_centre(box), point).length() <= 1.4 * HANDLE_RADIUS
            if is_near and self.nodes[key].is_open is not None:
                return key
        return None

    def part_way(self, earlier: "Picture | None", share: float) -> "Picture":
        """This picture with its nodes `share` of the way from their earlier places and colours."""
        if earlier is None or share >= 1:
            return self
        between = copy(self)
        between.boxes, between.fills = dict(self.boxes), dict(self.fills)
        between._bars = dict(self._bars)
        for key in self.nodes.keys() & earlier.nodes.keys():
            way_back = earlier.boxes[key].center() - self.boxes[key].center()
            between.boxes[key] = self.boxes[key].translated(way_back * (1 - share))
            between.fills[key] = mixed(earlier.fills[key], self.fills[key], share)
            between._bars[key] = _between(earlier._bars[key], self._bars[key], share)
        return between

    def paint(
        self,
        painter: QPainter,
        earlier: "Picture | None" = None,
        share: float = 1.0,
        *,
        selected: str | None = None,
        traced: str | None = None,
        within: QRectF | None = None,
    ) -> None:
        """Paint it `share` of the way from an earlier picture, dimming edges not of `traced`."""
        painter.setRenderHints(QPainter.RenderHint.Antialiasing)
        old, now = earlier or self, self.part_way(earlier, share)
        for key, colour in {self.diagram.goal: "text", selected: "accent"}.items():
            if key in self.nodes:
                ring = shape(self.nodes[key].kind, now.boxes[key])
                ink = QColor(getattr(self.colours, colour))
                painter.strokePath(ring, QPen(ink, 10 if key == selected else 7.5))
                painter.strokePath(ring, QPen(QColor(self.colours.base), 4.5))
        for edge, link in self.links.items():
            # An edge that moves appears only as its ends arrive.
            opacity = 1.0 if old._routes.get(edge) == self._routes[edge] else max(0, 3 * share - 2)
            painter.setOpacity(opacity * (_DIMMED if traced and traced not in edge else 1))
            paint_edge(painter, link, self._routes[edge], self.colours)
        for key, node in self.nodes.items():
            box = now.boxes[key]
            if within and not within.intersects(box.adjusted(-20, -20, 20, 20)):
                continue
            painter.setOpacity(1.0 if key in old.nodes else share)
            paint_node(painter, node, box, now.fills[key], now._bars[key], self.colours)
        painter.setOpacity(1.0)

    def neighbour(self, key: str, direction: QPointF) -> str | None:
        """The node that an arrow key should go to: ahead, near, and by preference joined to it."""
        joined = set(nx.all_neighbors(self.diagram.graph, key))
        costs = {}
        for other, box in self.boxes.items():
            offset = box.center() - self.boxes[key].center()
            ahead = QPointF.dotProduct(offset, direction)
            aside = (offset - direction * ahead).manhattanLength()
            with_flow = bool(direction.y()) == self.downward
            if ahead > 1:
                costs[other] = (other not in joined if with_flow else aside > 1, ahead + 2 * aside)
        return min(costs, key=costs.__getitem__, default=None)


def arranging(diagram: Diagram, downward: bool) -> Callable[..., Layout[str]]:
    """Measures the labels now. What is returned uses no Qt, so any thread may call it."""
    edges = tuple((a, b, data["beside"]) for a, b, data in diagram.graph.edges(data=True))
    return _layout_of(tuple(_sizes(diagram.nodes()).items()), edges, downward)


def _sizes(nodes: dict[str, Node]) -> dict[str, Size]:
    labels = {key: label_for(node) for key, node in nodes.items()}
    return {key: (label.width, label.height) for key, label in labels.items()}


@lru_cache(maxsize=64)
def _layout_of(
    sizes: tuple[tuple[str, Size], ...], edges: tuple[tuple[str, str, bool], ...], downward: bool
) -> Callable[[Progress], Layout[str]]:
    """Kept, because a slider's drag sends the same structure many times a second."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(key for key, _ in sizes)
    graph.add_edges_from((source, target, {"beside": beside}) for source, target, beside in edges)
    lay_out = partial(
        layered_layout, graph, dict(sizes), downward=downward, layer_gap=36, node_gap=22
    )
    layout: Layout[str] | None = None

    def once(progress: Progress = quietly) -> Layout[str]:
        nonlocal layout
        layout = layout or lay_out(progress=progress)
        return layout

    return once


def _extend_to(outline: QPainterPath, points: list[QPointF], end: int) -> None:
    """Routes stop at a node's box, which is short of its outline at a corner."""
    tip = points[end]
    inner = next((point for point in points[:: end or 1] if point != tip), None)
    if inner is not None:
        step = (tip - inner) / QLineF(inner, tip).length()
        reach = next((n for n in range(16) if outline.contains(tip + step * (n + 0.5))), 0)
        points[end] = tip + step * reach


def _between(start: Range | None, end: Range | None, share: float) -> Range | None:
    if start is None or end is None:
        return end
    return Range(*(a + (b - a) * share for a, b in zip(start, end, strict=True)))
