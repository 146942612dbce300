"""Where a diagram's nodes go, in each of the ways that it can be drawn."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import networkx as nx

from kbedit.explain.graphs.diagram import Diagram
from kbedit.explain.graphs.extension import extended
from kbedit.explain.graphs.layout import Layout, Size, layered_layout
from kbedit.gui.graph.labels import Style, label_for
from kbedit.progress import Progress, quietly

MARGIN = 16.0  # round a picture, for the marks and rings that stand out from its nodes
MOST_NODES_TURNED = 80  # a larger graph is not worth laying out more than once


class Orientation(NamedTuple):
    downward: bool = False
    style: Style = "full"


ACROSS = Orientation()
SIGN_MAP = Orientation(False, "map")
# Each other way must give this much larger type to be worth it.
_HANDICAPS = {
    ACROSS: 1.0,
    Orientation(False, "narrow"): 1.06,
    Orientation(False, "wide"): 1.06,
    Orientation(True, "full"): 1.15,
    Orientation(True, "narrow"): 1.2,
    Orientation(False, "brief"): 1.2,
    Orientation(True, "brief"): 1.35,
}
_GAPS: dict[Style, tuple[float, float]] = {
    "full": (36, 28),
    "wide": (36, 24),
    "narrow": (26, 28),
    "brief": (28, 10),
    "map": (22, 3),
}


class GraphArrangement(NamedTuple):
    way: Orientation
    sizes: dict[str, Size]
    layout: Layout[str]


def arranged(
    diagram: Diagram, way: Orientation, earlier: GraphArrangement | None = None
) -> GraphArrangement:
    """The nodes that were in the `earlier` one keep their places, if the rest can be fitted in."""
    sizes, layout = _sizes(diagram, way.style), None
    if earlier and earlier.way == way:
        if sizes == earlier.sizes and diagram.graph.edges == earlier.layout.routes.keys():
            return earlier
        if not diagram.is_map:  # a base that grew a node at a time would end up in a tangle
            layout = extended(earlier.layout, earlier.sizes, diagram.graph, sizes, way.downward)
    return GraphArrangement(way, sizes, layout or arranging(diagram, way)())


def zoom_to_fit(diagram: Diagram, way: Orientation, room: Size) -> float:
    layout = arranging(diagram, way)()
    return min(room[0] / (layout.width + 2 * MARGIN), room[1] / (layout.height + 2 * MARGIN))


def best_way(diagram: Diagram, room: Size, enough: float) -> Orientation:
    """The one that gives the largest type, up to the zoom that is `enough`."""
    if diagram.has_signs:
        return SIGN_MAP
    if len(diagram.graph) > MOST_NODES_TURNED:
        return Orientation(False, "brief") if diagram.is_map else ACROSS
    best, largest = ACROSS, 0.0
    for way, handicap in _HANDICAPS.items():
        if largest < enough / handicap and (diagram.is_map or way.style != "brief"):
            size = min(zoom_to_fit(diagram, way, room), enough) / handicap
            best, largest = (way, size) if size > largest else (best, largest)
    return best


def arranging(diagram: Diagram, way: Orientation) -> Callable[..., Layout[str]]:
    """Measures the labels now. What is returned uses no Qt, so any thread may call it."""
    edges = tuple((a, b, data["beside"]) for a, b, data in diagram.graph.edges(data=True))
    return _layout_of(tuple(_sizes(diagram, way.style).items()), edges, way)


def _sizes(diagram: Diagram, style: Style) -> dict[str, Size]:
    labels = {key: label_for(node, style) for key, node in diagram.nodes().items()}
    return {key: (label.width, label.height) for key, label in labels.items()}


@lru_cache(maxsize=128)
def _layout_of(
    sizes: tuple[tuple[str, Size], ...], edges: tuple[tuple[str, str, bool], ...], way: Orientation
) -> Callable[[Progress], Layout[str]]:
    """Kept, because a slider's drag sends the same structure many times a second."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(key for key, _ in sizes)
    graph.add_edges_from((source, target, {"beside": beside}) for source, target, beside in edges)
    along, across = _GAPS[way.style]
    if way.downward:  # the marks then stand between the layers
        along, across = along + across / 2, min(across, 20)
    lay_out = partial(
        layered_layout, graph, dict(sizes), downward=way.downward, layer_gap=along, node_gap=across
    )
    layout: Layout[str] | None = None

    def once(progress: Progress = quietly) -> Layout[str]:
        nonlocal layout
        layout = layout or lay_out(progress=progress)
        return layout

    return once
