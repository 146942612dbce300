"""Evaluating linked nodes: finding the networks among them, and weighing the rest as usual."""

from collections import defaultdict
from collections.abc import Iterable

from kbedit.bayes.errors import ModelTooWide
from kbedit.belief.dempster import ALMOST_CERTAIN
from kbedit.belief.ranges import Belief
from kbedit.belief.values import JointBelief
from kbedit.reasoning.defeat.classes import YES_NO
from kbedit.reasoning.evaluation.cyclic import cycles
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.evaluation.networks.cutting import sort_cycle
from kbedit.reasoning.evaluation.networks.network import Network
from kbedit.reasoning.evaluation.networks.sorting import (
    LinkedNodes,
    Outcome,
    Round,
    inputs_of,
    label_of,
)
from kbedit.reasoning.evaluation.networks.tables import MOST_ROWS, TooManyRows
from kbedit.reasoning.evaluation.networks.tags import in_stages
from kbedit.reasoning.evaluation.networks.worlds import JointNetwork
from kbedit.reasoning.grounding.ground_rules import GroundRule, Subnetwork
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.problems import signs as problems
from kbedit.walks import components, reachable

_ADD_A_STEP = "put a step between it and its causes"
_USE_AN_ATTRIBUTE = "make atoms that exclude each other the values of one attribute"


def evaluate_linked(evaluator: Evaluator, nodes: Iterable[Node]) -> Outcome:
    """Evaluate nodes that rules link. All else that they read has its belief."""
    return in_stages(evaluator, {node: evaluator.rules_of(node) for node in nodes}, _in_rounds)


def _in_rounds(linked: LinkedNodes) -> None:
    """A loop, or a node with too many parents, cannot be part of a network.

    It waits for the networks above it, and is weighed in the next round with all that rests on it.
    """
    waiting = dict(linked.nodes)
    while waiting:
        found, sealed = len(linked.outcome.problems), dict(linked.sealed)
        try:
            waiting = _evaluate_round(linked, waiting)
        except _TooWide as refusal:
            linked.wide |= dict.fromkeys(refusal.nodes, refusal.cause)
            linked.sealed = sealed
            del linked.outcome.problems[found:]


def _evaluate_round(linked: LinkedNodes, nodes: Subnetwork) -> Subnetwork:
    """Return the nodes that have to wait."""
    linked.evaluator.forget(nodes)
    linked.nodes |= nodes  # a round that was given up may have cut rules
    found = Round()
    for part in cycles.parts_of(nodes):
        if not cycles.is_loop(part):
            linked.sort(found, *next(iter(part.items())))
        elif found.postponed.isdisjoint(inputs_of(g for rules in part.values() for g in rules)):
            sort_cycle(linked, found, part)
        else:
            found.postponed.update(part)
    _solve(linked, found)
    if found.postponed:
        linked.sealed |= dict.fromkeys(found.doubtful, min(found.postponed, key=label_of))
    return {node: linked.nodes[node] for node in nodes if node in found.postponed}


def _solve(linked: LinkedNodes, found: Round) -> None:
    rules, doubtful = found.rules, found.doubtful

    def above(node: Node) -> list[Node]:
        return [other for other in inputs_of(rules[node]) if other in doubtful]

    def awaited(node: Node) -> list[Node]:
        """Outside a table, an `otherwise` still reads the helper atom that its rows do without."""
        own = (ground for ground in linked.nodes.get(node, ()) if ground.directed.is_otherwise)
        return above(node) + [other for other in inputs_of(own) if other in doubtful]

    members = set(reachable(found.stated, above))
    # A rate that rests on another, or on a cause of signs, must keep its doubt.
    fed: set[Node] = set()
    ends = []
    for node, own in rules.items():
        is_rated = node in doubtful and any(g.directed.compiled.is_rate for g in own)
        is_fed = not fed.isdisjoint(awaited(node))
        if is_rated and is_fed:
            ends.append(node)
        if is_rated or is_fed or node in members:
            fed.add(node)
    members.update(reachable(ends, lambda node: filter(fed.__contains__, above(node))))

    for node in rules:
        if node not in fed and awaited(node):
            linked.weigh({node: linked.nodes[node]})
    neighbours: defaultdict[Node, list[Node]] = defaultdict(list)
    for node in members:
        for other in filter(members.__contains__, above(node)):
            neighbours[node].append(other)
            neighbours[other].append(node)
    places = {node: place for place, node in enumerate(rules)}
    for part in components(filter(members.__contains__, rules), neighbours.__getitem__):
        _solve_network(linked, found, sorted(part, key=places.__getitem__))
    for node in rules:
        if node in fed and awaited(node) and (node not in members or node in linked.owners):
            linked.weigh({node: linked.nodes[node]})


def _solve_network(linked: LinkedNodes, found: Round, nodes: list[Node]) -> None:
    evaluator = linked.evaluator
    nodes = [node for node in nodes if node not in linked.owners]
    rules = {node: found.rules[node] for node in nodes}
    atoms = {node: linked.nodes[node] for node in nodes if node in linked.nodes}
    frames = {n: evaluator.frame(atoms[n]) if n in atoms else YES_NO for n in nodes}
    stated = {node: found.stated[node] for node in nodes if node in found.stated}
    try:
        network = JointNetwork(
            evaluator, rules, frames, found.doubtful.intersection(nodes), stated, linked.owners
        )
        beliefs = network.beliefs()
    except TooManyRows as refusal:
        cause = f"its premises can be in more than {MOST_ROWS:,} states; {_ADD_A_STEP}"
        raise _TooWide([refusal.node] if refusal.node in atoms else nodes, cause) from None
    except ModelTooWide as refusal:
        advice = _ADD_A_STEP if len(atoms) == len(nodes) else _USE_AN_ATTRIBUTE
        cause = str(refusal).replace("the model", "their network")
        raise _TooWide(nodes, f"{cause}; {advice}") from None
    for node, belief in beliefs.items():
        if node in stated and frames[node] is YES_NO and not linked.has_signs(node):
            belief = _as_stated(stated[node], network, node)
        node.belief = belief
    evaluator.keep_network(network, atoms)
    for node in nodes:
        _note_sealed_context(linked, node, rules[node], network)
        if rate := network.uncovered(node):
            linked.outcome.uncovered[node] = rate
    linked.outcome.problems += (problems.lone_row(rules[sign]) for sign in network.idle_signs())
    if not network.scenarios:
        atom = next(iter(beliefs)).atom
        statements = [linked.statements.get(sign, rules[sign])[0] for sign in stated]
        linked.outcome.problems.append(problems.impossible(statements, atom))


def _note_sealed_context(
    linked: LinkedNodes, node: Node, rules: list[GroundRule], network: Network
) -> None:
    since = next((linked.sealed[n] for n in inputs_of(rules) if n in linked.sealed), None)
    if since and node in network.causes:
        linked.outcome.problems.append(problems.no_flow_back(rules, since, linked.wide.get(since)))


class _TooWide(Exception):
    def __init__(self, nodes: list[Node], cause: str) -> None:
        self.nodes, self.cause = nodes, cause


def _as_stated(stated: Belief, network: Network, sign: Node) -> Belief:
    """An uncertain fact keeps its range, unless the causes make its sign likelier on that side."""
    if (stated.c and stated.d) or isinstance(stated, JointBelief):
        return stated
    unstated = network.given([other for other in network.stated if other is not sign])
    parts = [each.share * network.evidence([(sign, None)], each)[0] for each in unstated]
    c, d = (sum(float(part[side]) for part in parts) for side in (0, 1))
    return stated._replace(
        c=stated.c and min(max(stated.c, c), ALMOST_CERTAIN),
        d=stated.d and min(max(stated.d, d), ALMOST_CERTAIN),
    )
