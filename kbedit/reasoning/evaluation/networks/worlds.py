"""Where a network's variables are true, for the rules that read several of them.

They are drawn together by their posterior. Each is then left unknown in a share of the worlds,
which gives it its range.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, product
from math import prod

import numpy as np

from kbedit.bayes.errors import ModelTooWide
from kbedit.bayes.factors import Array
from kbedit.belief.ranges import FALSE, TRUE, Belief
from kbedit.belief.values import value_of
from kbedit.reasoning.defeat.classes import YES_NO
from kbedit.reasoning.evaluation.circuit import ValueOf
from kbedit.reasoning.evaluation.dependence import Values
from kbedit.reasoning.evaluation.model_worlds import MOST_CELLS, drawn_cell
from kbedit.reasoning.evaluation.networks.context import Cluster
from kbedit.reasoning.evaluation.networks.network import Network
from kbedit.reasoning.evaluation.value_sets import ValueSides
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.worlds.decision_diagram import DecisionDiagram
from kbedit.reasoning.worlds.samples import COUNT, pack, seeded, unpack
from kbedit.reasoning.worlds.sets import OverBudget, Sides, Worlds


class JointNetwork(Network):
    """A network that is a `JointSource` for the rules that read it."""

    def exact_values(
        self,
        diagram: DecisionDiagram,
        wanted: Sequence[Node],
        shared: Collection[Node],
        context: ValueOf,
    ) -> Values:
        clusters = [c for c in self.clusters if any(node in shared for node in c.parent.nodes)]
        sizes = [len(self.states[node]) for node in wanted]
        if prod(sizes) * prod(len(cluster.chances) for cluster in clusters) > MOST_CELLS:
            raise OverBudget
        try:
            joint = self.joint([*(c.parent.name for c in clusters), *(n.label for n in wanted)])
        except ModelTooWide:
            raise OverBudget from None
        places = [(axis, state) for axis, size in enumerate(sizes) for state in range(size)]
        if clusters:
            contexts = product(*(list(_states(diagram, each, context)) for each in clusters))
            cells = _drawn_given(
                diagram, wanted[0].label, list(map(diagram.all_of, contexts)), joint
            )
            drawn = list(zip(cells, product(*map(range, sizes)), strict=True))
            found = [
                diagram.any_of(w for w, cell in drawn if cell[a] == state) for a, state in places
            ]
        else:
            found = drawn_cell(diagram, wanted[0].label, joint, places)
        sets = iter(found)
        return {n: _blurred(diagram, self, n, [next(sets) for _ in self.states[n]]) for n in wanted}

    def sampled_values(self, samples: Worlds, context: ValueOf) -> Values:
        generator = seeded(next(iter(self.states)).label)
        drawn = {}
        if self.stated:
            shares = [scenario.share for scenario in self.scenarios]
            counts = generator.multinomial(COUNT, shares).tolist()
            parts = [
                s.solved.tree.sample(n, generator)
                for s, n in zip(self.scenarios, counts, strict=True)
            ]
            drawn = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        else:
            for cluster in self.clusters:
                states = map(unpack, _states(samples, cluster, context))
                drawn[cluster.parent.name] = np.argmax(list(states), axis=0)
            for node, states_of_node in self.states.items():
                family = self.families[node]
                rows = np.zeros(COUNT, np.intp)
                for name, size in zip(family.scope, family.shape, strict=True):
                    rows = rows * size + drawn[name]
                below = family.table.ranged(states_of_node).centres.cumsum(axis=1)[rows, :-1]
                drawn[node.label] = (generator.random((COUNT, 1)) >= below).sum(axis=1)
        return {
            node: _blurred(
                samples, self, node, [pack(drawn[node.label] == n) for n in range(len(each))]
            )
            for node, each in self.states.items()
        }


def _drawn_given(worlds: Worlds, name: str, cases: list[int], joint: Array) -> list[int]:
    """Return the worlds of each cell, where each case has its own row of the joint table."""
    rows = joint.reshape(len(cases), -1)
    # The signs may rule out a state of the context, which keeps its belief all the same.
    totals = np.where(rows.any(axis=1, keepdims=True), rows, rows.sum(axis=0)).cumsum(axis=1)
    below = worlds.below_by_case(name, cases, (totals / totals[:, -1:]).T.tolist())
    return [worlds.without(upper, lower) for lower, upper in pairwise([worlds.never, *below])]


def _states(worlds: Worlds, cluster: Cluster, value_of_context: ValueOf) -> Iterator[int]:
    values = list(map(value_of_context, cluster.parent.nodes))

    def where(belief: Belief, true: int, false: int) -> int:
        unknown = worlds.outside(worlds.either(true, false))
        return true if belief == TRUE else false if belief == FALSE else unknown

    for beliefs in cluster.parent.states:
        yield worlds.all_of(where(b, *sides) for b, sides in zip(beliefs, values, strict=True))


def _blurred(worlds: Worlds, network: Network, node: Node, sets: list[int]) -> Sides | ValueSides:
    """`sets` has the worlds of each state."""
    frame, chances = network.families[node].table.frame, network.marginal(node)

    def side(name: str, marks: Sequence[bool], wanted: float) -> int:
        where = worlds.any_of(s for s, is_marked in zip(sets, marks, strict=True) if is_marked)
        whole = float(chances[np.array(marks)].sum())
        if wanted >= whole * (1 - 1e-12):
            return where
        return worlds.both(where, worlds.draw(f"known {node.label} {name}", wanted / whole, 0.0)[0])

    def sides(value: object, belief: Belief) -> Sides:
        surely, maybe = (event.allowed for event in network.events(node, value))
        true = side(f"{value!r} true", surely.tolist(), belief.c)
        return true, side(f"{value!r} false", (~maybe).tolist(), belief.d)

    if frame is YES_NO:
        return sides(None, node.belief)
    return {value: sides(value, value_of(node.belief, value)) for value in frame}
