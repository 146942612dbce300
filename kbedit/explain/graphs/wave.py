"""The order in which a revision reaches the nodes of a graph: that of inference."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import networkx as nx

from kbedit.explain.graphs.diagram import (
    FLOWING_BACK,
    Diagram,
    DiagramNode,
    Link,
    belief_marks,
    range_figures,
)
from kbedit.explain.graphs.outlines import SWITCHED_OFF
from kbedit.explain.wording import in_words
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.trace.records import Change

_MOST_TOLD = 3  # of the nodes in one step


class WaveStep(NamedTuple):
    keys: tuple[str, ...]  # the nodes that change together
    text: str


class Wave:
    """A node changes in the step after the last changed node that it rests on."""

    def __init__(self, before: Diagram, after: Diagram) -> None:
        self.before = before
        self._old, self._new = before.nodes(), after.nodes()
        old_links, new_links = _given(before), _given(after)
        changed = {
            key
            for key, node in self._new.items()
            if _state(self._old.get(key), old_links.get(key)) != _state(node, new_links.get(key))
        }
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(after.graph)
        for diagram in (after, before):
            drawn = (edge for edge, link in diagram.links().items() if link != ("outline", 0))
            graph.add_edges_from(edge for edge in drawn if set(edge) <= self._new.keys())
            back = (e for e, link in diagram.links().items() if link.kind in FLOWING_BACK.values())
            graph.add_edges_from(edge[::-1] for edge in back if set(edge) <= self._new.keys())
        edited = {key for key in changed if _is_edited(self._old.get(key), self._new[key])}
        self.turns = _turns(graph, changed, edited)
        self.steps = []
        for turn in range(max(self.turns.values(), default=-1) + 1):
            keys = tuple(key for key in self._new if self.turns.get(key) == turn)
            told = (
                _told(self._old.get(k), self._new[k], old_links.get(k, {}), new_links.get(k, {}))
                for k in keys
            )
            said = list(dict.fromkeys(told))
            said[_MOST_TOLD:] = [f"and {len(said) - _MOST_TOLD:,} more"] * (len(said) > _MOST_TOLD)
            self.steps.append(WaveStep(keys, "; ".join(said)))

    def redrawn(self, after: Diagram) -> "Wave":
        """The same revision, on a graph in which more or less has been opened."""
        before = replace(self.before, graph=self.before.graph.copy())
        opened = after.graph.nodes - self._new.keys()
        before.graph.add_nodes_from((key, after.graph.nodes[key]) for key in opened)
        edges = after.graph.out_edges(opened, data=True)
        before.graph.add_edges_from(edge for edge in edges if edge[1] in before.graph)
        return Wave(before, after)

    def was(self, key: str) -> DiagramNode | None:
        """The node as it was, if it had figures and they have moved."""
        old, new = self._old.get(key), self._new[key]
        if old and old.figures == SWITCHED_OFF != new.figures:
            return replace(old, figures="off")
        if old and old.kind == new.kind == "score" and not (old.is_outline or new.is_outline):
            return old if old.figures != new.figures else None
        if old is None or old.range is None or (new.range is None and new.figures != SWITCHED_OFF):
            return None
        figures = range_figures(old.range)
        is_moved = new.range is None or figures != range_figures(new.range)
        return replace(old, figures=figures) if is_moved else None


def as_before(diagram: Diagram, changes: Mapping[Atom, Change]) -> Diagram:
    """For a graph that was not on show before a revision: its atoms with their earlier beliefs."""
    before = replace(diagram, graph=diagram.graph.copy())
    for key, node in diagram.nodes().items():
        if node.atom and node.atom in changes and node.range and node.kind != "group":
            old = changes[node.atom].before
            marks, figures = belief_marks(old), range_figures(old.range)
            node = replace(node, words=in_words(old))
            before.add(key, replace(node, range=old.range, figures=figures, marks=marks))
    return before


def _given(diagram: Diagram) -> dict[str, dict[str, Link]]:
    """What each support gives to its atom, and to the rules that it overrides."""
    given: dict[str, dict[str, Link]] = {}
    for (source, target), (kind, weight) in diagram.links().items():
        if diagram.node(source).instance and kind != "outline":
            given.setdefault(source, {})[target] = Link(kind, round(weight, 3))
    return given


def _state(node: DiagramNode | None, links: Mapping[str, Link] | None) -> object:
    if node is None or node.is_outline:
        return None
    # Tenths are compared, so that a revision too faint for the figures still passes through.
    tenths = node.range and range_figures(node.range, 1)
    rows = [(row.label, range_figures(row.range, 1)) for row in node.rows]
    return node.figures, tenths, node.counts, node.marks, node.silent, rows, links


def _is_edited(old: DiagramNode | None, new: DiagramNode) -> bool:
    """Say whether it is a fact that has come or gone, or a statement with other figures."""
    if old is None:
        return new.kind == "fact"
    return bool(old.statement or new.statement) and old.figures != new.figures


def _turns(
    graph: "nx.DiGraph[str]", changed: set[str], edited: Collection[str] = ()
) -> dict[str, int]:
    """Round a loop, and where evidence flows back, the change goes on from where it came in."""
    parts = nx.condensation(graph)
    rank = {key: index for index, key in enumerate(graph)}
    turns: dict[str, int] = {}
    free: dict[str, int] = {}  # the first turn for what rests on each node
    for part in nx.topological_sort(parts):
        members = sorted(parts.nodes[part]["members"], key=rank.__getitem__)
        arrivals = {
            key: max((free.get(p, 0) for p in graph.pred[key]), default=0) for key in members
        }
        entrance = max(members, key=lambda key: (key in changed, arrivals[key], key in edited))
        turn = max(arrivals.values())
        loop = nx.bfs_layers(graph.subgraph(members), entrance) if members[1:] else [members]
        for layer in loop:
            turns |= dict.fromkeys(moved := changed.intersection(layer), turn)
            turn += bool(moved)
        free |= dict.fromkeys(members, turn)
    return turns


def _told(
    old: DiagramNode | None, new: DiagramNode, gave: Mapping[str, Link], gives: Mapping[str, Link]
) -> str:
    name = new.title
    if new.is_outline:
        return f"{name} is {new.figures or 'out'}"
    if new.kind == "score":
        return f"{name} is {new.figures}"
    if new.kind == "unknown":
        return f"{name} has no evidence"
    if old is None or old.is_outline:
        is_atom = new.statement is None and new.range is not None
        return (
            f"{name} is {range_figures(new.range)}" if new.range and is_atom else f"{name} comes in"
        )
    if new.range and old.figures != new.figures:
        return f"{name} is now {range_figures(new.range)}"
    if new.marks and old.marks != new.marks and new.instance:
        mark = new.marks[0].text.replace("overridden ", "overridden with chance ")
        mark = mark.replace("starting", "the starting")
        if mark.startswith("likelihood"):
            return f"{name} has {mark}"
        is_verb = mark.startswith(("does", "raises", "lowers", "flows", "moves", "wins"))
        return f"{name} {mark}" if is_verb else f"{name} is {mark}"
    if old.silent and not new.silent:
        return f"{name} wakes"
    if old.range and new.range and range_figures(old.range, 1) != range_figures(new.range, 1):
        return f"{name} is now {range_figures(new.range, 1)}"
    before, after = (sum(link.weight for link in links.values()) for links in (gave, gives))
    if before == after:
        return f"{name} changes"
    return f"{name} weighs {'more' if after > before else 'less'}"
