"""The shapes of a diagram's nodes and edges, which are the same on screen and on paper."""

from typing import Literal, NamedTuple, TypeVar

from kbedit.explain.graphs.diagram import EdgeKind, NodeKind
from kbedit.explain.graphs.layout import Point

P = TypeVar("P")


class EdgeStyle(NamedTuple):
    caption: str
    colour: str  # a field of the palette
    dashes: tuple[float, ...]
    head: Literal["arrow", "hollow", "circle", "diamond", "bar", "none"]
    width: float
    growth: float = 0.0  # further width at full weight
    onward: EdgeKind | None = None  # if set, it runs backwards, and keeps the head of that kind
    has_line: bool = True

    def head_length(self, width: float) -> float:
        return {"bar": 4.0, "none": 0.0}.get(self.head, 5 + 1.9 * width)


EDGE_STYLES: dict[EdgeKind, EdgeStyle] = {
    "for": EdgeStyle("for", "evidence_for", (), "arrow", 1.6, 1.8),
    "against": EdgeStyle("against", "evidence_against", (8, 3.5), "arrow", 1.6, 1.8),
    "back": EdgeStyle("evidence flows back", "flow", (), "arrow", 2.1, onward="premise"),
    "not back": EdgeStyle("not, and flows back", "flow", (), "arrow", 2.1, onward="not"),
    "start": EdgeStyle("starts from", "muted", (), "arrow", 2.6),
    "overridden": EdgeStyle("overridden", "muted", (2, 3.5), "hollow", 2.0),
    "cut": EdgeStyle("cut off", "warning", (9, 3, 2, 3), "hollow", 1.6),
    "idle": EdgeStyle("gives nothing", "muted", (), "hollow", 0.8),
    "overrides": EdgeStyle("overrides", "text", (), "bar", 1.8, 1.0),
    "unless": EdgeStyle("unless", "text", (4, 3), "bar", 1.8),
    "premise": EdgeStyle("premise", "muted", (), "arrow", 1.3),
    "not": EdgeStyle("not", "muted", (), "circle", 1.3),
    "known": EdgeStyle("known or unknown", "muted", (), "diamond", 1.3),
    "points": EdgeStyle("points to: the thicker, the stronger", "evidence_for", (), "none", 0.8, 7),
    "points away": EdgeStyle("speaks against", "evidence_against", (5, 2), "none", 0.8, 7),
    "feeds": EdgeStyle("feeds", "muted", (), "arrow", 1.3),
    "outline": EdgeStyle("", "uncertain", (3, 3), "hollow", 1.3),
}
NODE_CAPTIONS: dict[NodeKind, str] = {
    "fact": "fact",
    "rule": "rule",
    "conclusion": "conclusion",
    "model": "model",
    "score": "score",
    "sign": "sign",
    "value": "conclusion",
}
CORNER_RADII: dict[NodeKind, float] = {
    "fact": 0,
    "sign": 0,
    "conclusion": 17,
    "unknown": 17,
    "value": 17,
}


def strokes(kind: EdgeKind, route: list[P]) -> list[tuple[EdgeStyle, list[P]]]:
    """Return the lines that make up an edge, the lowest first. Each has its head at its end."""
    style = EDGE_STYLES[kind]
    if style.onward is None:
        return [(style, route)]
    return [(style, route[::-1]), (EDGE_STYLES[style.onward]._replace(has_line=False), route)]


def corners(kind: NodeKind, left: float, top: float, right: float, bottom: float) -> list[Point]:
    """Return the outline of a node that is no rectangle, and so is not in CORNER_RADII."""
    slant, middle = min(11.0, (bottom - top) / 3), (top + bottom) / 2
    if kind == "model":
        return [(left + slant, top), (right, top), (right - slant, bottom), (left, bottom)]
    if kind == "score":  # a sheet with its corner turned down
        fold = [(right - slant, top), (right, top + slant)]
        return [(left, top), *fold, (right, bottom), (left, bottom)]
    upper = [(left + slant, top), (right - slant, top), (right, middle)]
    return [*upper, (right - slant, bottom), (left + slant, bottom), (left, middle)]
