"""Fits a changed graph into an earlier layout, so that the nodes which stay do not move.

As in `layout`, the work is done left to right, with x and y swapped for a downward layout.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import networkx as nx

from kbedit.explain.graphs.diagram import Edge
from kbedit.explain.graphs.layout import Layout, Point, Route, Size

_MOST_NEW_NODES = 12
_MOST_NODES = 200
_GAP = 30.0
_CLEARANCE = 6.0  # between an edge and a node that it passes
_STRIDE = 15.0
_STRIDES = 24  # to either side of the best place


def extended(
    old: Layout[str],
    old_sizes: Mapping[str, Size],
    graph: "nx.DiGraph[str]",
    sizes: Mapping[str, Size],
    downward: bool,
) -> Layout[str] | None:
    """None if the new nodes and edges find no clear way in."""

    def turned(pair: Point) -> Point:
        return (pair[1], pair[0]) if downward else pair

    new = [key for key in graph if key not in old.centres]
    if len(new) > _MOST_NEW_NODES or len(new) == len(graph) or len(graph) > _MOST_NODES:
        return None
    page = _Page(graph, {key: turned(size) for key, size in sizes.items()})
    page.centres = {key: turned(old.centres[key]) for key in graph if key in old.centres}
    resized = {key for key in page.centres if sizes[key] != old_sizes[key]}
    for edge in graph.edges:
        if edge in old.routes and resized.isdisjoint(edge):
            page.routes[edge] = [turned(point) for point in old.routes[edge]]
    if any(page.overlaps(key, 2 * _CLEARANCE) for key in resized):
        return None
    if not page.route([edge for edge in graph.edges if edge not in page.routes]):
        return None
    while new:
        # Back from the conclusions first, where a node has least choice.
        # A part that stands alone begins at its source, since its first node goes at the left.
        key = max(
            new,
            key=lambda k: (
                page.placed(graph.succ[k]),
                page.placed(graph.pred[k]),
                not graph.pred[k],
            ),
        )
        new.remove(key)
        if not page.place(key):
            return None
    centres = {key: turned(page.centres[key]) for key in graph}
    routes = {edge: [turned(point) for point in page.routes[edge]] for edge in graph.edges}
    corners = [old.corner, (old.corner[0] + old.width, old.corner[1] + old.height)]
    for key, (x, y) in centres.items():
        corners += [(x + way * sizes[key][0], y + way * sizes[key][1]) for way in (-0.5, 0.5)]
    xs, ys = zip(*corners, strict=True)
    return Layout(centres, routes, max(xs) - min(xs), max(ys) - min(ys), (min(xs), min(ys)))


class _Page:
    def __init__(self, graph: "nx.DiGraph[str]", sizes: Mapping[str, Size]) -> None:
        self._graph, self._sizes = graph, sizes
        self.centres: dict[str, Point] = {}
        self.routes: dict[Edge, Route] = {}

    def placed(self, keys: Mapping[str, object]) -> bool:
        return any(key in self.centres for key in keys)

    def overlaps(self, key: str, gap: float) -> bool:
        (width, height), centre = self._sizes[key], self.centres[key]
        others = (other for other in self.centres if other != key)
        return any(self._holds(o, centre, width / 2 + gap, height / 2 + gap) for o in others)

    def place(self, key: str) -> bool:
        passing = [point for route in self.routes.values() for point in _points_on(route)]
        edges = [*self._graph.in_edges(key), *self._graph.out_edges(key)]
        for place in list(self._places(key)):
            self.centres[key] = place
            is_clear = not self.overlaps(key, _GAP - 1) and not any(
                self._holds(key, point, 2 * _CLEARANCE, 2 * _CLEARANCE) for point in passing
            )
            if is_clear and self.route(edges):
                return True
        return False

    def route(self, edges: list[Edge]) -> bool:
        """All of those whose ends have places, or none."""
        found = {}
        for edge in edges:
            if set(edge) <= self.centres.keys():
                clear = (way for way in self._ways(*edge) if self._is_clear(edge, way))
                if (way := next(clear, None)) is None:
                    return False
                found[edge] = way
        self.routes |= found
        return True

    def _holds(self, key: str, point: Point, x_margin: float, y_margin: float) -> bool:
        (x, y), (width, height) = self.centres[key], self._sizes[key]
        return (
            abs(point[0] - x) < width / 2 + x_margin and abs(point[1] - y) < height / 2 + y_margin
        )

    def _side(self, key: str, way: int) -> float:
        return self.centres[key][0] + way * self._sizes[key][0] / 2

    def _places(self, key: str) -> Iterator[Point]:
        graph, reach = self._graph, self._sizes[key][0] / 2 + 1.3 * _GAP
        later = [other for other in graph.succ[key] if other in self.centres]
        earlier = [other for other in graph.pred[key] if other in self.centres]
        near = later + earlier or list(self.centres)
        xs = [self.centres[other][0] for other in later if graph[key][other]["beside"]]
        flowing = [other for other in later if not graph[key][other]["beside"]] or later
        xs += [min(self._side(other, -1) for other in flowing) - reach] if later else []
        xs += [max(self._side(other, 1) for other in earlier) + reach] if earlier else []
        middle = sum(self.centres[other][1] for other in near) / len(near)
        for stride in sorted(range(-_STRIDES, _STRIDES + 1), key=lambda n: (abs(n), -n)):
            for x in xs or [min(self._side(other, -1) for other in near) + reach]:
                yield x, middle + stride * _STRIDE

    def _ways(self, source: str, target: str) -> Iterator[Route]:
        (x0, y0), (x1, y1) = self.centres[source], self.centres[target]
        start, end = self._side(source, 1), self._side(target, -1)
        if end - start >= _GAP / 2:
            room = self._sizes[target][1] / 3
            y1 += min(max((y0 - y1) / 4, -room), room)  # beside the heads that are there
            bend = min(end - start, 1.3 * _GAP)
            for left, right in ((start, end), (end - bend, end), (start, start + bend)):
                yield _through([(start, y0), (left, y0), (right, y1), (end, y1)])
        elif abs(x1 - x0) < min(self._sizes[source][0], self._sizes[target][0]) / 2 and y0 != y1:
            way, x = 1 if y1 > y0 else -1, (x0 + x1) / 2
            y0, y1 = y0 + way * self._sizes[source][1] / 2, y1 - way * self._sizes[target][1] / 2
            yield [(x, y0), (x, (y0 + y1) / 2), (x, (y0 + y1) / 2), (x, y1)]

    def _is_clear(self, edge: Edge, route: Route) -> bool:
        others = [key for key in self.centres if key not in edge]
        points = _points_on(route)
        return not any(self._holds(k, p, _CLEARANCE, _CLEARANCE) for p in points for k in others)


def _through(stops: list[Point]) -> Route:
    route = stops[:1]
    for (x0, y0), (x1, y1) in pairwise(stops):
        if x1 - x0 > 1e-6:
            route += [((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), (x1, y1)]
    return route


def _points_on(route: Route) -> Iterator[Point]:
    for index in range(0, len(route) - 1, 3):
        xs, ys = zip(*route[index : index + 4], strict=True)
        count = 2 + int((abs(xs[-1] - xs[0]) + abs(ys[-1] - ys[0])) / _STRIDE)
        for step in range(count + 1):
            t = step / count
            weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3)
            x, y = (sum(w * v for w, v in zip(weights, vs, strict=True)) for vs in (xs, ys))
            yield x, y
