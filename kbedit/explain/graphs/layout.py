"""Lays out a directed graph in layers, so that no node overlaps another or lies under an edge.

The work is done left to right; a downward layout is the same one with x and y swapped.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt
from typing import Generic, TypeVar

import networkx as nx

from kbedit.explain.graphs.layers import Edge, Layers
from kbedit.progress import Progress, quietly

N = TypeVar("N", bound=Hashable)
Point = tuple[float, float]
Size = tuple[float, float]
Route = list[Point]  # cubic Bézier curves end to end: a start, then three points for each

_SETTLING_ROUNDS = 12
_SLACK = 1.05
_PORT_SPACING = 15.0
_RUN_IN = 9.0  # an edge comes straight for this far, so that its head sits square
_LOOP_HEIGHT = 24.0
_BESIDE_GAP = 16.0  # further room for an edge between two nodes of one layer
_PAGE_SHAPE = 2.2  # the width to height that unconnected parts are packed towards


@dataclass(frozen=True)
class Layout(Generic[N]):
    """Everything lies within `width` and `height` of the `corner`, with y growing downwards."""

    centres: dict[N, Point]
    routes: dict[tuple[N, N], Route]  # from the source's border to the target's
    width: float
    height: float
    corner: Point = (0.0, 0.0)


def layered_layout(
    graph: "nx.DiGraph[N]",
    sizes: Mapping[N, Size],
    *,
    downward: bool = False,
    layer_gap: float = 44.0,
    node_gap: float = 16.0,
    progress: Progress = quietly,
) -> Layout[N]:
    """Place nodes of the given (width, height) so that edges run left to right, or downward.

    Cycles and self-loops are allowed; of a cycle, the node added first comes last. An edge with
    the attribute `beside=True` does not push its ends into different layers. The result depends
    only on the sizes and on the order in which nodes and edges were added.
    """

    def turned(pair: Point) -> Point:
        return (pair[1], pair[0]) if downward else pair

    rank = {node: index for index, node in enumerate(graph)}
    parts = []
    for members in nx.weakly_connected_components(graph):
        nodes = sorted(members, key=rank.__getitem__)
        part = _Part(
            graph, nodes, [turned(sizes[node]) for node in nodes], layer_gap, node_gap, progress
        )
        parts.append((nodes, part))

    centres: dict[N, Point] = {}
    routes: dict[tuple[N, N], Route] = {}
    shape = 1 / _PAGE_SHAPE if downward else _PAGE_SHAPE
    are_pairs = all(len(nodes) <= 2 for nodes, _ in parts)  # which need no room to be told apart
    part_gap = 2 * (node_gap if are_pairs else max(node_gap, 7))
    corners, size = _pack([part.size for _, part in parts], shape, layer_gap, part_gap)
    for (nodes, part), (left, top) in zip(parts, corners, strict=True):
        for index, node in enumerate(nodes):
            centres[node] = turned((left + part.x[index], top + part.y[index]))
        for (source, target), route in part.routes.items():
            routes[nodes[source], nodes[target]] = [turned((left + x, top + y)) for x, y in route]
    return Layout(centres, routes, *turned(size))


def _pack(sizes: list[Size], shape: float, x_gap: float, y_gap: float) -> tuple[list[Point], Size]:
    """The top left corner of each part, in columns, and the size of the whole."""
    tallest = max((height for _, height in sizes), default=0.0)
    area = sum((width + x_gap) * (height + y_gap) for width, height in sizes)
    heights = (max(tallest, tenths / 10 * sqrt(area / shape)) for tenths in range(8, 20))
    packings = (_in_columns(sizes, height, x_gap, y_gap) for height in heights)
    return min(packings, key=lambda packing: max(packing[1][0] / shape, packing[1][1]))


def _in_columns(
    sizes: list[Size], column_height: float, x_gap: float, y_gap: float
) -> tuple[list[Point], Size]:
    corners = []
    left = top = right = bottom = 0.0
    for width, height in sizes:
        if top + height > column_height:
            left, top = right + x_gap, 0.0
        corners.append((left, top))
        right, bottom = max(right, left + width), max(bottom, top + height)
        top += height + y_gap
    return corners, (right, bottom)


class _Part:
    """The layout of one connected part, with its nodes numbered."""

    def __init__(
        self,
        graph: "nx.DiGraph[N]",
        nodes: list[N],
        sizes: list[Size],
        layer_gap: float,
        node_gap: float,
        progress: Progress,
    ) -> None:
        number = {node: index for index, node in enumerate(nodes)}
        flow, beside, self._looped = [], [], set()
        for node in nodes:
            for source, attributes in graph.pred[node].items():
                if source == node:
                    self._looped.add(number[node])
                elif attributes.get("beside"):
                    beside.append((number[source], number[node]))
                else:
                    flow.append((number[source], number[node]))
        self._layers = layers = Layers(len(nodes), flow, beside, progress)
        self._real = len(nodes)
        self._sizes = sizes + [(0.0, 0.0)] * (len(layers.layer_of) - len(nodes))
        self._level = dict.fromkeys(edge for edge in beside if edge not in layers.chains)
        self._layer_gap, self._node_gap = layer_gap, node_gap
        self._place_across(progress)
        self._place_along()
        self.routes = self._route()
        bottom = max(y + self._sizes[node][1] / 2 for node, y in enumerate(self.y))
        self.size = self._spans[-1][1], bottom

    def _reach_above(self, node: int) -> float:
        return self._sizes[node][1] / 2 + _LOOP_HEIGHT * (node in self._looped)

    def _distance(self, upper: int, lower: int) -> float:
        gap = self._node_gap * (1 if max(upper, lower) < self._real else 0.7)
        if self._layers.level.has_edge(upper, lower):
            gap += _BESIDE_GAP
        return self._sizes[upper][1] / 2 + gap + self._reach_above(lower)

    def _place_across(self, progress: Progress) -> None:
        """Draw each node towards its neighbours, as far as the order of its layer allows."""
        layers = self._layers
        self.y = y = [0.0] * len(self._sizes)
        rows = [(row, [self._distance(*pair) for pair in pairwise(row)]) for row in layers.rows]
        both = [earlier + later for earlier, later in zip(layers.before, layers.after, strict=True)]
        passes = [(rows[::-1], layers.after), (rows, layers.before)]
        passes += [(rows[::-1], both), (rows, both)] * (_SETTLING_ROUNDS // 2)
        passes += [(rows[::-1], layers.after), (rows, layers.before)]
        ends = [[node] if earlier else [] for node, earlier in enumerate(layers.before)]
        passes.append((rows[::-1], ends))  # only the nodes where edges start move in this one
        level = [list(layers.level.adj.get(node, [node])) for node in range(len(y))]
        # No layer reaches further than the tallest must, since height costs size of type.
        extents = [
            (self._reach_above(row[0]), sum(distances), self._sizes[row[-1]][1] / 2)
            for row, distances in rows
            if row
        ]
        half = _SLACK * max(map(sum, extents)) / 2
        for ordered, links in passes:
            progress("Placing the nodes", 0, 0)
            for row, distances in ordered:
                if row:
                    near = [links[node] or both[node] or level[node] for node in row]
                    wanted = [sum(y[other] for other in others) / len(others) for others in near]
                    first, last = (
                        self._reach_above(row[0]) - half,
                        half - self._sizes[row[-1]][1] / 2,
                    )
                    for node, place in zip(
                        row, _spread(wanted, distances, first, last), strict=True
                    ):
                        y[node] = place
        top = min(place - self._reach_above(node) for node, place in enumerate(y))
        self.y = [place - top for place in y]

    def _place_along(self) -> None:
        """Give each layer a span, with a wider gap after it where edges have far to climb."""
        self._spans: list[tuple[float, float]] = []
        place = {node: index for index, node in enumerate(self._layers.rows[0])}
        goes_round = any(a in place and abs(place[a] - place[b]) > 1 for a, b in self._level)
        left = self._layer_gap * goes_round
        for row in self._layers.rows:
            right = left + max((self._sizes[node][0] for node in row), default=0)
            self._spans.append((left, right))
            climbs = (abs(self.y[a] - self.y[b]) for a in row for b in self._layers.after[a])
            gap = self._layer_gap + max(climbs, default=0) / 5
            left = right + min(gap, 3.5 * self._layer_gap)
        self.x = [sum(self._spans[layer]) / 2 for layer in self._layers.layer_of]

    def _ports(self, end: int, next_to_end: int) -> dict[Edge, float]:
        """The height at which each edge meets a node, fanned out so that the heads stay apart."""
        meeting = defaultdict(list)
        for edge, chain in self._layers.chains.items():
            meeting[chain[end]].append((self.y[chain[next_to_end]], edge))
        ports = {}
        for node, edges in meeting.items():
            spacing = min(_PORT_SPACING, 0.85 * self._sizes[node][1] / len(edges))
            for index, (_, edge) in enumerate(sorted(edges)):
                ports[edge] = self.y[node] + spacing * (index - (len(edges) - 1) / 2)
        return ports

    def _route(self) -> dict[Edge, Route]:
        """Edges run straight through a layer and curve only in the gaps, where no node is."""
        routes = {}
        leaving, entering = self._ports(0, 1), self._ports(-1, -2)
        for edge, (first, *bends, last) in self._layers.chains.items():
            stops = [(self.x[first] + self._sizes[first][0] / 2, leaving[edge])]
            stops.append((self._span(first)[1], leaving[edge]))
            stops += [(x, self.y[bend]) for bend in bends for x in self._span(bend)]
            run_in = _RUN_IN if first == edge[0] else 0
            stops.append((self._span(last)[0] - run_in, entering[edge]))
            stops.append((self.x[last] - self._sizes[last][0] / 2, entering[edge]))
            route = stops[:1]
            for (x0, y0), (x1, y1) in pairwise(stops):
                if x1 - x0 > 1e-6:
                    route += [((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), (x1, y1)]
            routes[edge] = route if first == edge[0] else route[::-1]
        routes |= {edge: self._level_route(*edge) for edge in self._level}
        return routes | {(node, node): self._loop_route(node) for node in sorted(self._looped)}

    def _span(self, node: int) -> tuple[float, float]:
        return self._spans[self._layers.layer_of[node]]

    def _level_route(self, source: int, target: int) -> Route:
        """Straight across between neighbours, otherwise round through the gap before the layer."""
        row = self._layers.rows[self._layers.layer_of[source]]
        steps = row.index(target) - row.index(source)
        way = 1 if steps > 0 else -1
        (width0, height0), (width1, height1) = self._sizes[source], self._sizes[target]
        x = self.x[source]
        if abs(steps) == 1:
            x += way * _PORT_SPACING * ((target, source) in self._level)
            y0, y1 = self.y[source] + way * height0 / 2, self.y[target] - way * height1 / 2
            return [(x, y0), (x, (y0 + y1) / 2), (x, (y0 + y1) / 2), (x, y1)]
        y0, y1 = self.y[source] + way * height0 / 4, self.y[target] - way * height1 / 4
        left = self._span(source)[0] - _RUN_IN
        far = left - (self._layer_gap - _RUN_IN) * (1 - 0.6 / abs(steps))
        start, end = (x - width0 / 2, y0), (x - width1 / 2, y1)
        out, back = (left, y0), (left, y1)
        return [start, start, out, out, (far, y0), (far, y1), back, back, end, end]

    def _loop_route(self, node: int) -> Route:
        width, height = self._sizes[node]
        x, top = self.x[node], self.y[node] - height / 2
        half, peak = min(width / 4, 14), top - _LOOP_HEIGHT
        return [(x + half, top), (x + half, peak), (x - half, peak), (x - half, top)]


def _spread(wanted: list[float], distances: list[float], first: float, last: float) -> list[float]:
    """The nearest places to those wanted that keep their order, distances and bounds."""
    offsets = [0.0]
    for distance in distances:
        offsets.append(offsets[-1] + distance)
    pools: list[tuple[float, int]] = []
    for place, offset in zip(wanted, offsets, strict=False):
        total, count = place - offset, 1
        while pools and pools[-1][0] * count > total * pools[-1][1]:
            pooled_total, pooled_count = pools.pop()
            total, count = total + pooled_total, count + pooled_count
        pools.append((total, count))
    means = (total / count for total, count in pools for _ in range(count))
    bases = (min(max(mean, first), last - offsets[-1]) for mean in means)
    return [base + offset for base, offset in zip(bases, offsets, strict=False)]
