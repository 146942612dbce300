"""The uncertain atoms that a network reads and does not move, with the evidence that they share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kbedit.bayes.factors import Array
from kbedit.belief.dempster import ignorance
from kbedit.belief.ranges import FALSE, TRUE, UNKNOWN
from kbedit.reasoning.evaluation.circuit import Circuit
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.evaluation.networks.tables import Parent
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.worlds.samples import PLAIN_ERROR
from kbedit.reasoning.worlds.sets import OverBudget
from kbedit.walks import components


class Cluster(NamedTuple):
    """Atoms that share evidence, as one variable whose states are the ways they can turn out."""

    parent: Parent
    chances: Array
    error: float  # if the chances are estimates


def clusters_of(evaluator: Evaluator, nodes: list[Node]) -> list[Cluster]:
    dependence = evaluator.solver.dependence
    sharing = dependence.dependent(nodes, set()) if len(nodes) > 1 else set()

    def related(node: Node) -> list[Node]:
        others = (other for other in nodes if node in sharing and other in sharing)
        return [other for other in others if not dependence.independent([node, other], set())]

    groups = (sorted(group, key=nodes.index) for group in components(nodes, related))
    return [_together(evaluator, group) if len(group) > 1 else _alone(*group) for group in groups]


def _alone(node: Node) -> Cluster:
    c, d = node.belief[:2]
    chances = {b: p for b, p in ((TRUE, c), (FALSE, d), (UNKNOWN, ignorance(c, d))) if p}
    parent = Parent(node.label, (node,), tuple((belief,) for belief in chances))
    return Cluster(parent, np.array(list(chances.values())), node.belief.error)


def _together(evaluator: Evaluator, nodes: list[Node]) -> Cluster:
    try:
        return _partitioned(evaluator.solver.exact_circuit(nodes, set(), 1)[0], nodes, 0.0)
    except OverBudget:
        return _partitioned(evaluator.solver.estimator.circuit(), nodes, PLAIN_ERROR)


def _partitioned(circuit: Circuit, nodes: Sequence[Node], error: float) -> Cluster:
    worlds, values = circuit.worlds, [circuit.value(node) for node in nodes]
    parts = worlds.partition([side for sides in values for side in sides], worlds.always)
    states = tuple(
        tuple(
            TRUE if true in inside else FALSE if false in inside else UNKNOWN
            for true, false in values
        )
        for _, inside in parts
    )
    chances = np.array([worlds.chance(part) for part, _ in parts])
    return Cluster(Parent(nodes[0].label, tuple(nodes), states), chances, error)
