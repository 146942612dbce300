"""A diagram in Graphviz's DOT language."""

from kbedit.explain.graphs.colour_scale import fill_colour, ink_colour
from kbedit.explain.graphs.diagram import Diagram, EdgeKind, NodeKind, printable

_NODE_STYLES: dict[NodeKind, str] = {
    "fact": "shape=box, style=filled",
    "rule": "shape=hexagon, style=filled",
    "conclusion": 'shape=box, style="filled,rounded"',
    "unknown": 'shape=box, style="filled,rounded,dashed"',
    "model": "shape=parallelogram, style=filled",
    "group": "shape=doubleoctagon, style=filled",
}
_EDGE_STYLES: dict[EdgeKind, str] = {
    "for": 'color="#2171b5", penwidth=2',
    "against": 'color="#c75b0c", penwidth=2, style=dashed, label="against"',
    "silenced": 'color="#5f6b7a", style=dotted, arrowhead=empty, label="silenced"',
    "cut": 'color="#8f6200", style=dashed, arrowhead=odiamond, label="cut off"',
    "idle": 'color="#9aa5b4", arrowhead=empty',
    "premise": 'color="#5f6b7a"',
    "not": 'color="#5f6b7a", arrowhead=odot, label="not"',
    "known": 'color="#5f6b7a", arrowhead=diamond',
    "unless": 'color="#7a3db8", style=dashed, arrowhead=tee, label="unless"',
    "overrides": 'color="#c22a2a", arrowhead=tee, constraint=false, label="overrides"',
}


def to_dot(diagram: Diagram, tag: str, downward: bool = False) -> str:
    caption = "\n".join([f"{diagram.title}, filled by {tag}", *diagram.notes])
    lines = [
        "digraph support {",
        f"  rankdir={'TB' if downward else 'LR'};",
        f"  label={_quoted(caption)};",
    ]
    lines += [f'  {part} [fontname="sans-serif"];' for part in ("graph", "node", "edge")]
    names = {key: f"n{index}" for index, key in enumerate(diagram.graph)}
    for key, node in diagram.nodes().items():
        texts = [node.title, node.subtitle, node.counts, node.figures]
        texts += [mark.text for mark in node.marks]
        label = _quoted("\n".join(filter(None, texts)))
        fill = fill_colour(node.range.tag(tag)) if node.range and not node.is_faded else "#ffffff"
        colours = f'fillcolor="{fill}", fontcolor="{ink_colour(fill)}"'
        lines.append(f"  {names[key]} [label={label}, {_NODE_STYLES[node.kind]}, {colours}];")
    for (source, target), link in diagram.links().items():
        lines.append(f"  {names[source]} -> {names[target]} [{_EDGE_STYLES[link.kind]}];")
    return "\n".join([*lines, "}\n"])


def _quoted(text: str) -> str:
    # Graphviz reads entities such as &lt; even in a plain label.
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})
    return f'"{printable(text).translate(escapes)}"'
