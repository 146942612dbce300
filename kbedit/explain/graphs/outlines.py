"""A graph drawn over a plan of all that may come, so that nothing moves when it does."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

import networkx as nx

from kbedit.explain.graphs.belief_nodes import BeliefNodes, atom_key, instance_of
from kbedit.explain.graphs.diagram import Diagram, DiagramNode, Instance, statement_node
from kbedit.explain.graphs.roles import DOES_NOT_APPLY
from kbedit.explain.wording import with_all_trials
from kbedit.language.syntax.statements import Fact, Rule, Setting, Statement, Trial
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner

SWITCHED_OFF = "switched off"


def structure_of(statements: Iterable[Statement]) -> list[Statement]:
    """Without those that change only numbers."""
    return [each for each in statements if not isinstance(each, Setting | Trial)]


def planner(reasoner: Reasoner, statements: Iterable[Statement]) -> Reasoner:
    """For a plan of the base with all of these in force, and the same case open."""
    return Reasoner(structure_of(statements), progress=reasoner.progress, case=reasoner.case)


def drawn_over(
    plan: Diagram, nodes: BeliefNodes, switched_off: Collection[Statement] = ()
) -> Diagram:
    """The plan's nodes and edges in the plan's order, each as it stands or else as an outline.

    The plan was drawn from a base with every statement that `nodes` reasons on, and more.
    """
    live = _in_force(plan, nodes)
    diagram = Diagram(plan.title, plan.goal, [nodes.note] * bool(nodes.note) + plan.notes)
    rules = set(nodes.reasoner.rules())
    for key, planned in plan.nodes().items():
        if key in live.graph:
            diagram.add(key, live.node(key))
        elif planned.kind == "rule" and planned.statement in rules:
            diagram.add(key, _idle(planned, nodes.reasoner))
        elif planned.kind != "group":
            diagram.add(key, as_outline(planned, planned.statement in switched_off))
    for key in live.graph:
        if key not in diagram.graph:
            diagram.add(key, live.node(key))
    for key, planned in plan.nodes().items():
        if (
            planned.kind == "fact"
            and planned.is_open is False
            and planned.statement in switched_off
        ):
            diagram.add(key, as_outline(planned, True))  # a sign, whose tick must stay in reach
        elif key in diagram.graph and diagram.node(key).kind == "unknown":
            is_off = planned.statement in switched_off
            solid = (each for each in nx.all_neighbors(plan.graph, key) if _is_solid(diagram, each))
            is_met = any(diagram.node(each).kind != "unknown" for each in solid)
            if is_off or not is_met or planned.kind == "score":
                diagram.add(key, as_outline(planned, is_off))
    _join(diagram, plan, live)
    return diagram


def as_outline(node: DiagramNode, is_off: bool = False) -> DiagramNode:
    hint = f"{node.statement} is switched off." if is_off else ""
    node = replace(node, figures=SWITCHED_OFF * is_off, range=None, marks=(), wins=None, words="")
    return replace(node, is_open=None, hint=hint, is_outline=True)


def _is_solid(diagram: Diagram, key: str) -> bool:
    return key in diagram.graph and not diagram.node(key).is_outline


def _in_force(plan: Diagram, nodes: BeliefNodes) -> Diagram:
    live = Diagram()
    places: dict[Atom, dict[Instance, str]] = defaultdict(dict)
    for key, planned in plan.nodes().items():
        if planned.instance:
            places[planned.instance.atom][planned.instance] = key
    read = []
    for key, planned in plan.nodes().items():
        if planned.is_onward or (planned.kind == "unknown" and planned.atom is None):
            live.add(key, planned)
        elif (atom := planned.atom) and key == atom_key(atom):
            live.add(key, nodes.atom(atom, planned.is_open, apart=atom in places))
            if atom in places:
                keys, supports = places[atom], nodes.trace(atom).supports
                shown = {keys[i]: s for s in supports if (i := instance_of(atom, s)) in keys}
                rest = [s for s in supports if planned.is_open and instance_of(atom, s) not in keys]
                read += nodes.add_supports(live, atom, dict(sorted(shown.items())), rest)
    for atom in read:
        if "node" not in live.graph.nodes[atom_key(atom)]:
            live.add(atom_key(atom), nodes.atom(atom, False))
    nodes.join_scores(live)
    return live


def _idle(planned: DiagramNode, reasoner: Reasoner) -> DiagramNode:
    """A rule that is in force, but has no instance yet."""
    assert isinstance(planned.statement, Fact | Rule)
    node = statement_node(planned.statement, reasoner.standing(planned.statement))
    hint = f"{with_all_trials(reasoner, planned.statement)}\nNothing meets its premises."
    node = replace(node, title=planned.title, subtitle=planned.subtitle, instance=planned.instance)
    return replace(node, marks=(DOES_NOT_APPLY,), silent=True, hint=hint)


def _join(diagram: Diagram, plan: Diagram, live: Diagram) -> None:
    links = live.links()
    for source, target, data in plan.graph.edges(data=True):
        if source not in diagram.graph or target not in diagram.graph:
            continue
        kind, weight = links.get((source, target), data["link"])
        is_solid = _is_solid(diagram, source) and _is_solid(diagram, target)
        is_giving = diagram.node(source).instance or diagram.node(target).kind == "score"
        if kind == "overrides" and (source, target) not in links:
            kind, weight = "outline", 0.0  # it keeps its way clear, and is not drawn
        elif not is_solid:
            kind, weight = "outline", 1.0
        elif is_giving and (source, target) not in links:
            kind, weight = "idle", 0.0
        diagram.join(source, target, kind, weight, data["beside"])
    for source, target, data in live.graph.edges(data=True):
        diagram.join(source, target, data["link"].kind, data["link"].weight, data["beside"])
