"""What a drawing of beliefs holds, apart from where things go."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal as OneOf
from typing import NamedTuple

import networkx as nx

from kbedit.belief.ranges import UNKNOWN, Belief, Range
from kbedit.explain.wording import listed, outline, per_cent, per_cent_range, short_name
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import Atom, Form, Term, Variable, show_term
from kbedit.reasoning.program.implicit_rules import ImplicitRule
from kbedit.reasoning.trace.records import Standing

NodeKind = OneOf[
    "fact", "rule", "conclusion", "unknown", "model", "group", "score", "sign", "value"
]  # fmt: skip
EdgeKind = OneOf[
    "for", "against", "start", "overridden", "cut", "idle", "overrides",
    "premise", "not", "known", "unless", "feeds", "outline", "back", "not back",
    "points", "points away",
]  # fmt: skip
Edge = tuple[str, str]
Tone = OneOf["muted", "text", "warning", "error", "evidence_for", "evidence_against"]

PREMISE_EDGES: dict[Form, EdgeKind] = {
    Form.TRUE: "premise",
    Form.FALSE: "not",
    Form.KNOWN: "known",
    Form.UNKNOWN: "known",
}
# What an edge becomes where evidence also flows back along it.
FLOWING_BACK: dict[EdgeKind, EdgeKind] = {"premise": "back", "not": "not back"}
FILE_KINDS = {".svg": "SVG drawing", ".png": "PNG image", ".pdf": "PDF", ".dot": "Graphviz DOT"}
_NOTABLE_CONFLICT = 0.005
_PENCILLED = "pencilled "


class Mark(NamedTuple):
    text: str
    tone: Tone


class NodeRow(NamedTuple):
    """A line inside a node, with a bar of its own."""

    label: str
    range: Range
    is_chosen: bool = False


class Instance(NamedTuple):
    """Tells one support from every other, in any reasoner that has its statement."""

    atom: Atom
    statement: Fact | Rule | None
    bindings: tuple[tuple[Variable, Term], ...]


@dataclass(frozen=True, slots=True)
class DiagramNode:
    """Its size does not depend on its numbers, so new ones do not move it."""

    kind: NodeKind
    title: str
    subtitle: str = ""
    figures: str = ""
    range: Range | None = None  # the one in `figures`; a tag of it gives the fill
    marks: tuple[Mark, ...] = ()
    counts: str = ""  # the trials behind a counted range
    silent: bool = False  # has no say in the conclusion
    is_open: bool | None = None  # None if it has nothing to expand
    hint: str = ""
    atom: Atom | None = None
    pattern: Atom | None = None  # what it stands for, if that is more than one atom
    statement: Fact | Rule | None = None
    rows: tuple[NodeRow, ...] = ()
    instance: Instance | None = None  # if it is one support of an atom
    is_outline: bool = False  # it keeps a place for something that is not in force
    is_adjustable: bool = False  # its range is its statement's, just as written
    is_of_case: bool = False  # its fact is the open case's, and so not the base's to change
    is_onward: bool = False  # a group of consequences, not of supports
    wins: Tone | None = None  # the colour of its side, if it is a rule that overrides another
    words: str = ""  # an atom's belief in words, such as "probably true"

    @property
    def is_faded(self) -> bool:
        return self.silent or self.is_outline

    @property
    def subject(self) -> Atom | None:
        """The atom that a rule would read or conclude, if it were drawn from or to this node."""
        if self.kind in ("rule", "group"):
            return None
        stated = self.statement.atom if isinstance(self.statement, Fact) else None
        return self.pattern or self.atom or stated


class Link(NamedTuple):
    kind: EdgeKind
    weight: float = 1.0


@dataclass
class Diagram:
    """A networkx graph with a `node` on each node and a `link` on each edge.

    A node's key stays the same while only numbers change.
    """

    title: str = ""
    goal: str | None = None
    notes: list[str] = field(default_factory=list)
    graph: "nx.DiGraph[str]" = field(default_factory=nx.DiGraph)
    is_map: bool = False  # of the whole base, where the names matter more than the figures

    @property
    def has_signs(self) -> bool:
        """Whether it is the map of a large base, which has signs and values in place of rules."""
        return any(node.kind == "value" for node in self.nodes().values())

    def add(self, key: str, node: DiagramNode) -> None:
        self.graph.add_node(key, node=node)

    def join(
        self, source: str, target: str, kind: EdgeKind, weight: float = 1.0, beside: bool = False
    ) -> None:
        """Of two edges between the same nodes, the first stays. `beside` keeps them in a layer."""
        if not self.graph.has_edge(source, target):
            self.graph.add_edge(source, target, link=Link(kind, weight), beside=beside)

    def node(self, key: str) -> DiagramNode:
        node: DiagramNode = self.graph.nodes[key]["node"]
        return node

    def nodes(self) -> dict[str, DiagramNode]:
        return {key: self.node(key) for key in self.graph}

    def links(self) -> dict[Edge, Link]:
        return {(a, b): attributes["link"] for a, b, attributes in self.graph.edges(data=True)}

    def with_pencilled(self, atoms: Iterable[Atom]) -> "Diagram":
        """Return it with an outline for each of these atoms, which no line of the base has yet."""
        graph = self.graph.copy()
        graph.remove_nodes_from([key for key in graph if key.startswith(_PENCILLED)])
        drawn = {node.subject.predicate for node in self.nodes().values() if node.subject}
        diagram = replace(self, graph=graph)
        for atom in atoms:
            if (key := pencilled_key(atom)) in self.graph or atom.predicate not in drawn:
                hint = f"Drag to {atom}, or from it, to write a rule. Until then it is not saved."
                node = DiagramNode("conclusion", show_term(atom.predicate), "", "not linked yet")
                diagram.add(key, replace(node, hint=hint, pattern=atom, is_outline=True))
        return diagram

    def without_outlines(self) -> "Diagram":
        graph = self.graph.copy()
        graph.remove_edges_from(e for e, link in self.links().items() if link.kind == "outline")
        graph.remove_nodes_from(key for key, node in self.nodes().items() if node.is_outline)
        return replace(self, graph=graph)


def range_figures(shown: Range, places: int = 0) -> str:
    return "unknown" if shown == UNKNOWN.range else per_cent_range(shown, places)


def pencilled_key(atom: Atom) -> str:
    return f"{_PENCILLED}{atom}"


def statement_node(statement: Fact | Rule, standing: Standing) -> DiagramNode:
    body = str(statement.literal) if isinstance(statement, Fact) else outline(statement)
    title, figures = short_name(statement), range_figures(standing.range)
    if statement.name is None:
        body = ""
    if isinstance(statement, Rule) and statement.is_base_rate:
        title, body = (title, "base rate") if body else ("base rate", "")
    if isinstance(statement, ImplicitRule):
        body = f"from {listed([short_name(line) for line in statement.lines], 2)}"
    if standing.kind == "certain":
        figures = "certain" if standing.range.low else "never"
    return DiagramNode(
        "fact" if isinstance(statement, Fact) else "rule",
        title,
        body,
        figures,
        standing.range,
        counts=str(standing.counts) if standing.kind == "counted" else "",
        statement=statement,
        is_adjustable=standing.kind in ("certain", "stated") and not standing.counts.trials,
    )


def belief_marks(belief: Belief) -> tuple[Mark, ...]:
    if belief.status == "contradiction":
        return (Mark("contradiction", "error"),)
    marks = [] if belief.status == "exact" else [Mark(belief.status, "warning")]
    if belief.conflict >= _NOTABLE_CONFLICT:
        tone: OneOf["muted", "warning"] = "warning" if belief.conflict >= 0.2 else "muted"
        marks.append(Mark(f"conflict {per_cent(belief.conflict)}", tone))
    return tuple(marks)


def printable(text: str) -> str:
    """Control characters are legal in a quoted name, but not in XML, and have no shape."""
    return "".join(c if c.isprintable() or c in "\n\u200c\u200d" else "\ufffd" for c in text)
