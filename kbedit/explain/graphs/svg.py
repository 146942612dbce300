"""A diagram as SVG, for a page or a file, drawn without Qt.

The reader's fonts are not known, so the widths of texts are estimated, on the generous side.
"""

import textwrap
import unicodedata
from collections.abc import Iterator
from html import escape
from math import atan2, degrees, dist, inf
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.explain.graphs.colour_scale import PAPER, TAG_MEANINGS, blend, fill_colour
from kbedit.explain.graphs.diagram import Diagram, DiagramNode, Link, NodeKind, Tone, printable
from kbedit.explain.graphs.layout import Layout, Point, Route, Size, layered_layout
from kbedit.explain.graphs.styles import (
    CORNER_RADII,
    EDGE_STYLES,
    NODE_CAPTIONS,
    EdgeStyle,
    corners,
    strokes,
)

_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_TITLE_TYPE, _SMALL_TYPE = 13, 11
_LINE = 15
_BAR_ROOM = 13
_ROW_BAR = 50
_PADDING, _INSET, _MARGIN = 6, 13, 8
_NARROWEST_NODE, _NARROWEST_PAGE = 100, 480
_CHARACTERS_IN_A_LINE, _MOST_LINES = 26, 4
_LARGEST_SCALE = 0.85
_OVERSAMPLING = 2  # a PDF holds the picture as pixels, as many as the SVG says that it has


class _Text(NamedTuple):
    text: str
    size: int = _SMALL_TYPE
    is_bold: bool = False
    colour: str = PAPER.text

    @property
    def width(self) -> float:
        return sum(map(_ems, self.text)) * self.size * (1.08 if self.is_bold else 1)

    def drawn(self, x: float, top: float, anchor: str = "middle") -> str:
        weight = "bold" if self.is_bold else "normal"
        return (
            f'<text x="{x:.1f}" y="{top + _LINE - 4:.1f}" font-size="{self.size}"'
            f' font-weight="{weight}" fill="{self.colour}" text-anchor="{anchor}">'
            f"{escape(self.text)}</text>"
        )


class _Label(NamedTuple):
    """The lines above a node's bar, the rows below it, each with a bar, and then its marks."""

    lines: list[_Text]
    has_bar: bool
    rows: list[tuple[_Text, Range]]
    marks: list[_Text]

    @property
    def size(self) -> Size:
        widths = [each.width for each in (*self.lines, *self.marks)]
        widths += (text.width + _PADDING + _ROW_BAR for text, _ in self.rows)
        count = len(self.lines) + len(self.rows) + len(self.marks)
        height = _LINE * count + _BAR_ROOM * self.has_bar + 2 * _PADDING
        return max([_NARROWEST_NODE, *widths]) + 2 * _INSET, height


def to_svg(
    diagram: Diagram, tag: str, room: Size = (inf, inf), downward: bool | None = None
) -> tuple[str, int]:
    """Return the drawing, and the width at which it fits the room.

    Unless told, it runs across the page or down it, whichever has to shrink less.
    """
    diagram = diagram.without_outlines()
    labels = {key: _label(node) for key, node in diagram.nodes().items()}
    sizes = {key: label.size for key, label in labels.items()}

    def scale(width: float, height: float) -> float:
        return min(room[0] / width, room[1] / height, _LARGEST_SCALE)

    ways = (False, True) if downward is None else (downward,)
    layouts = (layered_layout(diagram.graph, sizes, downward=down) for down in ways)
    layout = max(layouts, key=lambda each: scale(each.width + 1, each.height + 1))
    width = max(layout.width, _NARROWEST_PAGE) + 2 * _MARGIN
    headings = [_Text(line, _TITLE_TYPE + 1, True) for line in _wrapped(diagram.title, 56)]
    headings += (_Text(line) for note in diagram.notes for line in _wrapped(note, 76))
    top = _LINE * len(headings) + 2 * _MARGIN
    legend, height = _legend(diagram, tag, width, top + layout.height + 2 * _MARGIN)
    shift = f"{(width - layout.width) / 2 - layout.corner[0]:.1f} {top - layout.corner[1]:.1f}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}"'
        f' width="{width * _OVERSAMPLING:.0f}" height="{height * _OVERSAMPLING:.0f}"'
        f' font-family="{_FONTS}">',
        f"<title>{escape(printable(diagram.title))}</title>",
        _rectangle(-1, -1, width + 2, height + 2, f'fill="{PAPER.base}"'),
        *(each.drawn(width / 2, _MARGIN + _LINE * n) for n, each in enumerate(headings)),
        f'<g transform="translate({shift})">',
        *_graph(diagram, tag, labels, layout),
        "</g>",
        *legend,
        "</svg>",
    ]
    return "\n".join(parts), round(width * scale(width, height))


def _ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "mwMW→%@…":
        return 1.0
    if character in " fijlrtI.,:;'|!()[]":
        return 0.35
    return 0.72 if character.isupper() else 0.6


def _wrapped(text: str, length: int = _CHARACTERS_IN_A_LINE) -> list[str]:
    """Break between words, and within one only if it is far too long for a line."""
    text = printable(text)
    longest = max(map(len, text.split()), default=0)
    length = min(max(length, longest), 2 * length)
    return textwrap.wrap(text, length, max_lines=_MOST_LINES, placeholder="…")


def _label(node: DiagramNode) -> _Label:
    ink = PAPER.muted if node.is_faded else PAPER.text
    lines = [_Text(line, _TITLE_TYPE, node.kind != "rule", ink) for line in _wrapped(node.title)]
    smaller = (*_wrapped(node.subtitle), node.counts, node.figures)
    lines += (_Text(line, colour=ink) for line in smaller if line)
    rows = [
        (_Text(" ".join(_wrapped(row.label, 12)), is_bold=row.is_chosen), row.range)
        for row in node.rows
    ]
    marks = [
        _Text(printable(m.text), _SMALL_TYPE, True, getattr(PAPER, m.tone)) for m in node.marks
    ]
    if node.is_open is False and node.kind != "group":
        marks.append(_Text("reasons not drawn", colour=PAPER.muted))
    return _Label(lines, node.range is not None, rows, marks)


def _graph(
    diagram: Diagram, tag: str, labels: dict[str, _Label], layout: Layout[str]
) -> Iterator[str]:
    for edge, link in diagram.links().items():
        yield _edge(link, layout.routes[edge])
    for key, node in diagram.nodes().items():
        (x, y), label = layout.centres[key], labels[key]
        width, height = label.size
        left, top = x - width / 2, y - height / 2
        fill = fill_colour(node.range, tag, PAPER) if node.range and not node.silent else PAPER.base
        ring = node.wins or ("text" if key == diagram.goal else None)
        yield _shape(node.kind, (left, top), label.size, fill, ring)
        top += _PADDING
        for line in label.lines:
            yield line.drawn(x, top)
            top += _LINE
        if node.range:
            yield _bar(node.range, left + _INSET, top + 2, width - 2 * _INSET)
            top += _BAR_ROOM
        for text, shown in label.rows:
            yield text.drawn(left + _INSET, top, "start")
            yield _bar(shown, left + width - _INSET - _ROW_BAR, top + 4, _ROW_BAR)
            top += _LINE
        yield from (mark.drawn(x, top + _LINE * n) for n, mark in enumerate(label.marks))


def _shape(kind: NodeKind, corner: Point, size: Size, fill: str, ring: Tone | None = None) -> str:
    (left, top), (width, height) = corner, size
    ink, thickness = (getattr(PAPER, ring), 2.6) if ring else (blend(fill, PAPER.text, 0.55), 1.2)
    looks = f'fill="{fill}" stroke="{ink}" stroke-width="{thickness}"'
    looks += ' stroke-dasharray="5 3"' * (kind == "unknown")
    if kind in CORNER_RADII:
        radius = min(CORNER_RADII[kind], height / 2)
        return _rectangle(left, top, width, height, f'rx="{radius:.1f}" {looks}')
    outline = corners(kind, left, top, left + width, top + height)
    return f'<polygon points="{_points(outline)}" {looks}/>'


def _bar(shown: Range, left: float, top: float, width: float) -> str:
    # A little doubt keeps a sliver, so that only certainty looks certain.
    low, high = (end if end in (0, 1) else min(max(end, 0.01), 0.99) for end in shown)
    parts = (0, low, PAPER.evidence_for), (low, high, PAPER.uncertain)
    return _rectangle(left - 1, top - 1, width + 2, 9, f'fill="{PAPER.base}"') + "".join(
        _rectangle(left + start * width, top, (end - start) * width, 7, f'fill="{colour}"')
        for start, end, colour in (*parts, (high, 1, PAPER.evidence_against))
        if end > start
    )


def _edge(link: Link, route: Route) -> str:
    return "".join(_stroke(style, link.weight, way) for style, way in strokes(link.kind, route))


def _stroke(style: EdgeStyle, weight: float, route: Route) -> str:
    tip = route[-1]
    colour, width = getattr(PAPER, style.colour), style.width + style.growth * weight
    length = style.head_length(width)
    behind = next((point for point in route[::-1] if point != tip), (tip[0] - 1, tip[1]))
    share = length / dist(behind, tip)
    neck = tip[0] + (behind[0] - tip[0]) * share, tip[1] + (behind[1] - tip[1]) * share
    curves = [point if dist(point, tip) > length else neck for point in route[1:]]
    dashes = f' stroke-dasharray="{" ".join(map(str, style.dashes))}"' * bool(style.dashes)
    half, tail = 0.45 * length, -length * (1.6 if style.head == "diamond" else 1)
    head = {
        "bar": _rectangle(-length - 1, -6.5, 2, 13, ""),
        "none": "",
        "circle": f'<circle cx="{-length / 2 - 1:.1f}" cy="0" r="{length / 2 + 0.5:.1f}"/>',
    }.get(
        style.head,
        f'<polygon points="{_points([(-1, 0), (-length, -half), (tail, 0), (-length, half)])}"/>',
    )
    angle = degrees(atan2(tip[1] - behind[1], tip[0] - behind[0]))
    fill = PAPER.base if style.head in ("hollow", "circle") else colour
    line = (
        f'<path d="M {_points(route[:1])} C {_points(curves)}" fill="none" stroke="{colour}"'
        f' stroke-width="{width:.1f}"{dashes}/>'
    )
    return line * style.has_line + (
        f'<g transform="translate({_points([tip])}) rotate({angle:.1f})" fill="{fill}"'
        f' stroke="{colour}" stroke-width="1.2">{head}</g>'
    )


def _legend(diagram: Diagram, tag: str, width: float, top: float) -> tuple[list[str], float]:
    """Return a key to the lines and shapes that are used, and where it ends."""
    edges = {link.kind for link in diagram.links().values()}
    nodes = {node.kind for node in diagram.nodes().values()}
    start, end = (0.0, _LINE / 2), (26.0, _LINE / 2)
    entries = [
        (_edge(Link(kind, 0.3), [start, start, end, end]), style.caption)
        for kind, style in EDGE_STYLES.items()
        if kind in edges
    ]
    entries += (
        (_shape(kind, (3, 2), (23, _LINE - 4), PAPER.base), caption)
        for kind, caption in NODE_CAPTIONS.items()
        if kind in nodes
    )
    tint = _rectangle(3, 2, 23, _LINE - 4, f'fill="{fill_colour(Range(0.7, 0.9), tag, PAPER)}"')
    entries += [(tint, f"tinted by {tag}: {TAG_MEANINGS[tag]}")] * (not diagram.has_signs)
    parts, left = [], float(_MARGIN)
    for sample, caption in entries:
        text = _Text(caption, colour=PAPER.muted)
        if left + end[0] + _PADDING + text.width > width:
            left, top = _MARGIN, top + _LINE + 4
        words = text.drawn(end[0] + _PADDING, 0, "start")
        parts.append(f'<g transform="translate({left:.1f} {top:.1f})">{sample}{words}</g>')
        left += end[0] + _PADDING + text.width + _MARGIN
    return parts, top + _LINE + _MARGIN


def _rectangle(left: float, top: float, width: float, height: float, looks: str) -> str:
    return f'<rect x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}" {looks}/>'


def _points(points: list[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
