"""A diagram in Graphviz's DOT language."""

from html import escape

from kbedit.belief.ranges import Range
from kbedit.explain.graphs.colour_scale import PAPER, TAG_MEANINGS, fill_colour
from kbedit.explain.graphs.diagram import Diagram, DiagramNode, EdgeKind, NodeKind, printable

_BAR_WIDTH = 100  # in points
_NODE_STYLES: dict[NodeKind, str] = {
    "fact": "shape=box, style=filled",
    "rule": "shape=hexagon, style=filled",
    "conclusion": 'shape=box, style="filled,rounded"',
    "unknown": 'shape=box, style="filled,rounded,dashed"',
    "model": "shape=parallelogram, style=filled",
    "group": "shape=doubleoctagon, style=filled",
    "score": "shape=note, style=filled",
    "sign": "shape=box, style=filled",
    "value": 'shape=box, style="filled,rounded"',
}
_FLOWS_BACK = f'color="{PAPER.flow}", penwidth=2, dir=both, arrowtail=vee'
_EDGE_STYLES: dict[EdgeKind, str] = {
    "for": f'color="{PAPER.evidence_for}", penwidth=2',
    "against": f'color="{PAPER.evidence_against}", penwidth=2, style=dashed, label="against"',
    "start": f'color="{PAPER.muted}", penwidth=2',
    "overridden": f'color="{PAPER.muted}", style=dotted, arrowhead=empty, label="overridden"',
    "cut": f'color="{PAPER.warning}", style=dashed, arrowhead=odiamond, label="cut off"',
    "idle": f'color="{PAPER.muted}", penwidth=0.6, arrowhead=empty',
    "premise": f'color="{PAPER.muted}"',
    "points": f'color="{PAPER.evidence_for}"',
    "points away": f'color="{PAPER.evidence_against}", style=dashed, label="against"',
    "feeds": f'color="{PAPER.muted}"',
    "not": f'color="{PAPER.muted}", arrowhead=odot, label="not"',
    "back": f'{_FLOWS_BACK}, label="flows back"',
    "not back": f'{_FLOWS_BACK}, arrowhead=odot, label="not; flows back"',
    "known": f'color="{PAPER.muted}", arrowhead=diamond',
    "unless": f'color="{PAPER.text}", style=dashed, arrowhead=tee, label="unless"',
    "overrides": f'color="{PAPER.text}", arrowhead=tee, constraint=false, label="overrides"',
}


def to_dot(diagram: Diagram, tag: str, downward: bool = False) -> str:
    diagram = diagram.without_outlines()
    legend = f"filled by {tag}: {TAG_MEANINGS[tag]}; blue is for, grey not known, orange against"
    caption = "\n".join([diagram.title, *diagram.notes, legend])
    lines = [
        "digraph support {",
        f"  rankdir={'TB' if downward else 'LR'};",
        f"  label={_quoted(caption)};",
    ]
    lines += [f'  {part} [fontname="sans-serif"];' for part in ("graph", "node", "edge")]
    names = {key: f"n{index}" for index, key in enumerate(diagram.graph)}
    for key, node in diagram.nodes().items():
        is_filled = node.range and not node.is_faded
        fill = fill_colour(node.range, tag, PAPER) if node.range and is_filled else PAPER.base
        looks = f'{_NODE_STYLES[node.kind]}, fillcolor="{fill}"'
        lines.append(f"  {names[key]} [label=<{_label(node)}>, {looks}];")
    for (source, target), link in diagram.links().items():
        width = f", penwidth={0.8 + 7 * link.weight:.1f}" * link.kind.startswith("points")
        lines.append(f"  {names[source]} -> {names[target]} [{_EDGE_STYLES[link.kind]}{width}];")
    return "\n".join([*lines, "}\n"])


def _label(node: DiagramNode) -> str:
    """An HTML-like label, since only a table's cells can draw a bar."""
    cells = [_text(text) for text in (node.title, node.subtitle, node.counts, node.figures) if text]
    cells += [_bar(node.range)] if node.range else []
    for row in node.rows:
        cells += [_text(row.label), _bar(row.range)]
    cells += [_text(mark.text) for mark in node.marks]
    return _table("".join(f"<tr><td>{cell}</td></tr>" for cell in cells))


def _bar(shown: Range) -> str:
    # A little doubt keeps a sliver, so that only certainty looks certain.
    low, high = (
        round(end * _BAR_WIDTH if end in (0, 1) else min(max(end * _BAR_WIDTH, 1), _BAR_WIDTH - 1))
        for end in shown
    )
    widths = (low, high - low, _BAR_WIDTH - high)
    colours = (PAPER.evidence_for, PAPER.uncertain, PAPER.evidence_against)
    cells = (
        f'<td fixedsize="true" width="{width}" height="7" bgcolor="{colour}"></td>'
        for width, colour in zip(widths, colours, strict=True)
        if width
    )
    return _table(
        f"<tr>{''.join(cells)}</tr>", f' fixedsize="true" width="{_BAR_WIDTH}" height="7"'
    )


def _table(rows: str, attributes: str = "") -> str:
    return f'<table border="0" cellspacing="0" cellpadding="0"{attributes}>{rows}</table>'


def _text(text: str) -> str:
    # Graphviz puts names in for escapes such as \\N even here.
    return escape(printable(text), quote=False).replace("\\", "\\\\")


def _quoted(text: str) -> str:
    # Graphviz reads entities such as &lt; even in a plain label.
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})
    return f'"{printable(text).translate(escapes)}"'
