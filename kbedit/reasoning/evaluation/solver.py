"""Shared evidence: exact within a budget of steps, and estimated from samples past it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from kbedit.belief.ranges import Belief
from kbedit.belief.values import JointBelief
from kbedit.reasoning.defeat.classes import OTHER
from kbedit.reasoning.evaluation.attributes import exact_joint, rivals_by_cases
from kbedit.reasoning.evaluation.circuit import Circuit, ValueOf
from kbedit.reasoning.evaluation.cyclic.fixpoint import solve_loop
from kbedit.reasoning.evaluation.cyclic.group_values import group_beliefs, independent_rivals
from kbedit.reasoning.evaluation.cyclic.loops import Group, Loop, Rivals
from kbedit.reasoning.evaluation.cyclic.propagation import Slot
from kbedit.reasoning.evaluation.dependence import Dependence, Evaluation, Region
from kbedit.reasoning.evaluation.minimal_proofs import by_minimal_proofs
from kbedit.reasoning.evaluation.model_worlds import exact_values
from kbedit.reasoning.evaluation.value_sets import ValueSides, drawn, settled
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.kinds import AdoptedRule
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.worlds.decision_diagram import DecisionDiagram
from kbedit.reasoning.worlds.sets import OverBudget, Sides
from kbedit.walks import reachable

if TYPE_CHECKING:
    from kbedit.reasoning.evaluation.estimator import Estimator

BUDGET = 50_000  # steps for one atom
_LOOP_SHARE = 8  # the budgets that a loop may spend, or an atom that rests on few nodes
_FEW_NODES = 40
_HOPELESS_LOOP = 300  # with more members and uncertain inputs than this, a loop gets one budget
_PATH_SHARE = 20  # the budgets that the atoms along one path may spend between them
_TRIFLE = 2_500  # steps too few to keep count of
_STEEP = 300  # steps for each node opened, past which a diagram is growing fast


class Solver:
    """Whether a belief is exact, and what an estimate is, depend only on what it rests on."""

    def __init__(
        self,
        rulebook: Rulebook,
        evaluation_of: Callable[[Node], Evaluation],
        tick: Callable[[], None],
        budget: int,
    ) -> None:
        self.dependence = Dependence(evaluation_of)
        self._rulebook = rulebook
        self._evaluation_of = evaluation_of
        self._tick = tick
        self._budget = budget

    def solve(self, evaluation: Evaluation) -> Belief:
        active = evaluation.active
        if self._budget and (
            proved := by_minimal_proofs(evaluation, self._evaluation_of, self._budget, self._tick)
        ):
            return proved
        try:
            circuit, region = self.exact_circuit(
                evaluation.inputs(),
                evaluation.common_sources(),
                1 + len(active.relevant) // 1000,
            )
            belief = circuit.worlds.normalised(circuit.evidence(active))
        except OverBudget:
            return self.estimator.estimate(evaluation)
        evaluation.steps = _steps(circuit, region)
        return belief

    def solve_values(self, evaluation: Evaluation) -> JointBelief:
        active, private = evaluation.active, self._private(evaluation)
        inputs = [n for ground in active.relevant if ground not in private for n in ground.inputs()]
        try:
            circuit, region = self.exact_circuit(inputs, evaluation.common_sources(), 1)
            joint = exact_joint(circuit, active, private)
        except OverBudget:
            return self.estimator.estimate_values(evaluation, private)
        evaluation.steps = _steps(circuit, region)
        return joint

    def _private(self, evaluation: Evaluation) -> set[GroundRule]:
        """The rules that share nothing with any other, and that nothing may defeat."""
        active, common = evaluation.active, evaluation.common_sources()
        shared = self.dependence.dependent(evaluation.inputs(), common)
        common |= active.mirrored_sources()
        return {
            ground
            for ground in active.firing
            if ground.directed not in active.contested
            and ground.directed not in active.rivals
            and ground.instance not in active.pooled
            and not isinstance(ground.directed.compiled, AdoptedRule)
            and not any(node in shared or node.belief.error for node in ground.inputs())
            and not (common and ground.source.name in common)
        }

    def solve_loop(self, loop: Loop, may_estimate: bool) -> dict[Slot, Belief]:
        if isinstance(loop, Rivals) and (joint := self._by_closed_form(loop)):
            return {loop.slot(node): joint.values[node] for node in loop.members}
        try:
            return self._solve_exactly(loop)
        except OverBudget:
            if not may_estimate:
                raise
        # Outside the handler, whose traceback would keep the abandoned diagram in memory.
        return self.estimator.estimate_loop(loop)

    def _solve_exactly(self, loop: Loop) -> dict[Slot, Belief]:
        first = self._evaluation_of(next(iter(loop.members)))
        is_large = len(loop.members) + len(loop.inputs) > _HOPELESS_LOOP
        share = 1 if is_large else _LOOP_SHARE
        circuit, region = self.exact_circuit(loop.inputs, first.common_sources(), share)
        if isinstance(loop, Group):
            beliefs = group_beliefs(circuit.propagation(loop))
        else:
            beliefs, loop.odds, _ = solve_loop(circuit.propagation(loop))
        for node in loop.members:
            self._evaluation_of(node).steps = _steps(circuit, region)
        return beliefs

    def _by_closed_form(self, rivals: Rivals) -> JointBelief | None:
        """Once, or once for each way that the evidence which they share can turn out."""
        alone = list(rivals.alone.values())
        if any(node.belief.error for node in alone):
            return None
        shared = self.dependence.dependent(alone, set())
        if not shared:
            rivals.joint = independent_rivals(rivals)
            return rivals.joint
        evaluations = {n: self._evaluation_of(a) for n, a in rivals.alone.items() if a in shared}
        inputs = [node for each in evaluations.values() for node in each.inputs()]
        common = set().union(*(each.common_sources() for each in evaluations.values()))
        try:
            circuit, _ = self.exact_circuit(inputs, common, 1)
            return rivals_by_cases(circuit, rivals, evaluations)
        except OverBudget:
            return None

    def exact_circuit(
        self, inputs: list[Node], own_sources: set[object], share: int
    ) -> tuple[Circuit, Region]:
        """A circuit that can read these inputs. It, or its use, may raise OverBudget."""
        if any(node.belief.error for node in inputs) or (inputs and not self._budget):
            raise OverBudget
        effort = max((self.dependence.with_roots(node).effort for node in inputs), default=0)
        region = self.dependence.region(inputs, own_sources, self._budget * share)
        if region is None or effort > self._budget * _PATH_SHARE:
            raise OverBudget
        if len(region.reads) <= _FEW_NODES:
            share = max(share, _LOOP_SHARE)
        else:
            # Combining two parts that were each growing fast is all but sure to fail.
            costs = sorted(self._evaluation_of(n).steps for n in set(inputs) if n in region.opened)
            if len(costs) > 1 and costs[-2] > _STEEP * share * len(region.opened):
                raise OverBudget
        return self._circuit_through(region, share), region

    def through_all_sources(self, nodes: list[Node], weigh: Callable[[Circuit], Belief]) -> Belief:
        """For a computation that draws sources itself, so that no node can stand as a leaf."""

        def beneath(node: Node) -> list[Node]:
            evaluation = self._evaluation_of(node)
            return evaluation.active.inputs() if evaluation.loop else evaluation.inputs()

        region = Region(dict.fromkeys(reachable(nodes, beneath)))
        try:
            if any(node.belief.error for node in region.opened):
                raise OverBudget
            return weigh(self._circuit_through(region, _LOOP_SHARE))
        except OverBudget:
            return weigh(self.estimator.circuit())

    def _circuit_through(self, region: Region, share: int) -> Circuit:
        diagram = DecisionDiagram(self._budget * (share + len(region.opened) // 1000), self._tick)
        opened = {node: self._evaluation_of(node) for node in region.opened}
        modelled: dict[Node, Sides | ValueSides] = {
            **exact_values(diagram, self._rulebook.model, opened)
        }

        def values_read(holder: Node) -> list[object]:
            joint = holder.belief
            assert isinstance(joint, JointBelief)
            read = {n.args[-1] for n, each in opened.items() if each.active.holder is holder}
            has_others = not read <= joint.values.keys()
            return [
                value for value in joint.values if value in read or (value is OTHER and has_others)
            ]

        def known(node: Node, value_of: ValueOf) -> Sides | ValueSides | None:
            if node in region.opened:
                network = opened[node].network
                if opened[node].is_settled:
                    return settled(diagram, node)
                if network and node not in modelled:
                    read = region.reads or region.opened
                    wanted = [each for each in network.variables if each in read or each is node]
                    shared = {n for n in network.context if n in opened or region.reads[n] > 1}
                    modelled.update(network.exact_values(diagram, wanted, shared, value_of))
                return modelled.get(node)
            if isinstance(node.belief, JointBelief):
                return drawn(diagram, f"leaf {node.label}", node.belief, values_read(node))
            return diagram.draw(f"leaf {node.label}", node.belief.c, node.belief.d)

        return Circuit(
            diagram, self._evaluation_of, known, self._tick, values_read, region.reads or None
        )

    @cached_property
    def estimator(self) -> Estimator:
        from kbedit.reasoning.evaluation.estimator import (
            Estimator,  # loads numpy, which most bases never need
        )

        return Estimator(self._rulebook, self._evaluation_of, self._tick)


def _steps(circuit: Circuit, region: Region) -> int:
    assert isinstance(circuit.worlds, DecisionDiagram)
    # Opening a node costs about as much as a hundred steps in the diagram.
    steps = circuit.worlds.steps + 100 * len(region.opened) + region.size
    return steps if steps > _TRIFLE else 0
