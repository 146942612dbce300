"""Beliefs estimated from sampled worlds, with their standard errors."""

from collections.abc import Callable, Iterable, Mapping
from math import sqrt

from kbedit.belief.ranges import CONTRADICTION, FALSE, TRUE, Belief
from kbedit.belief.values import JointBelief
from kbedit.reasoning.evaluation.attributes import estimated_joint
from kbedit.reasoning.evaluation.circuit import Circuit, ValueOf
from kbedit.reasoning.evaluation.cyclic.fixpoint import solve_loop
from kbedit.reasoning.evaluation.cyclic.group_values import group_beliefs
from kbedit.reasoning.evaluation.cyclic.loops import Group, Loop
from kbedit.reasoning.evaluation.cyclic.propagation import Slot
from kbedit.reasoning.evaluation.dependence import Evaluation
from kbedit.reasoning.evaluation.model_worlds import sampled_value
from kbedit.reasoning.evaluation.value_sets import ValueSides, settled
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.worlds.samples import COUNT, PLAIN_ERROR, Samples
from kbedit.reasoning.worlds.sets import BOUNDS, Sides

_WASTEFUL_CONFLICT = 0.05


class Estimator:
    """A node's samples are kept with its evaluation, so its readers need not go behind it."""

    def __init__(
        self,
        rulebook: Rulebook,
        evaluation_of: Callable[[Node], Evaluation],
        tick: Callable[[], None],
    ) -> None:
        self._rulebook = rulebook
        self._evaluation_of = evaluation_of
        self._tick = tick
        self._samples = Samples()

    def circuit(self) -> Circuit:
        def known(node: Node, value_of: ValueOf) -> Sides | ValueSides | None:
            if not node.belief.error and {node.belief.c, node.belief.d} <= {0, 1}:
                return self._samples.draw("", node.belief.c, node.belief.d)
            evaluation = self._evaluation_of(node)
            if evaluation.is_settled:
                return settled(self._samples, node)
            if (network := evaluation.network) and not evaluation.samples:
                self._keep_samples(network.sampled_values(self._samples, value_of))
            return evaluation.samples or sampled_value(self._rulebook.model, evaluation)

        return Circuit(self._samples, self._evaluation_of, known, self._tick)

    def _bounding_circuit(self) -> Circuit:
        def known(node: Node, _: ValueOf) -> Sides:
            c, d, error = node.belief.c, node.belief.d, node.belief.error
            return (BOUNDS.sometimes, BOUNDS.sometimes) if error else BOUNDS.draw("", c, d)

        return Circuit(BOUNDS, self._evaluation_of, known, self._tick)

    def estimate(self, evaluation: Evaluation) -> Belief:
        active = evaluation.active
        # Where every rule has a doubtful premise, nothing is sure and bounds would not help.
        if not all(g.premises and any(g.directed.evidence) for g in active.firing):
            bounding = self._bounding_circuit()
            bounded = bounding.worlds.normalised(bounding.evidence(active))
            if not bounded.error:
                return bounded
        circuit = self.circuit()
        evidence = circuit.evidence(active)
        belief = self._samples.normalised(evidence)
        if not belief.conflict:
            evaluation.samples = evidence
        if belief.conflict > _WASTEFUL_CONFLICT and not evaluation.common_sources():
            belief = self._samples.weighed(
                (reach, c, d) if positive else (reach[::-1], d, c)
                for reach, (_, c, d), positive, _ in circuit.arguments(active)
            )
        self._keep_samples(circuit.values | circuit.held)
        return _no_surer_than(belief, self._starved_error(evaluation.inputs()))

    def estimate_values(self, evaluation: Evaluation, private: set[GroundRule]) -> JointBelief:
        circuit = self.circuit()
        joint = estimated_joint(circuit, evaluation.active, private, COUNT)
        self._keep_samples(circuit.values | circuit.held)
        floor = self._starved_error(evaluation.inputs())
        return joint.mapped(
            lambda belief: _no_surer_than(belief, floor) if belief.error else belief
        )

    def estimate_loop(self, loop: Loop) -> dict[Slot, Belief]:
        circuit = self.circuit()
        if isinstance(loop, Group):
            beliefs = group_beliefs(circuit.propagation(loop))
        else:
            beliefs, loop.odds, values = solve_loop(circuit.propagation(loop))
            if not loop.frames:  # or the first of its readers would solve it again
                self._keep_samples({node: values[node] for node in loop.members})
        self._keep_samples(circuit.values | circuit.held)
        floor = self._starved_error(loop.inputs, beliefs.values())
        beliefs = {slot: _no_surer_than(belief, floor) for slot, belief in beliefs.items()}
        has_holders = any(holder in loop.members for holder in loop.frames)
        return beliefs if loop.odds or has_holders else beliefs | self._sure(loop, beliefs)

    def _sure(self, loop: Loop, estimates: dict[Slot, Belief]) -> dict[Slot, Belief]:
        """What bounds can show, and samples cannot."""
        evidence, _ = self._bounding_circuit().propagation(loop).spread()
        bounded = {slot: BOUNDS.normalised(sides) for slot, sides in evidence.items()}
        if not isinstance(loop, Group):
            return {slot: belief for slot, belief in bounded.items() if not belief.error}
        if CONTRADICTION in bounded.values():
            return dict.fromkeys(bounded, CONTRADICTION)
        sure = {slot: sides for slot, sides in evidence.items() if BOUNDS.always in sides}
        return {
            slot: (TRUE if true == BOUNDS.always else FALSE)._replace(
                conflict=estimates[slot].conflict
            )
            for slot, (true, _) in sure.items()
        }

    def _keep_samples(self, values: Mapping[Node, Sides | ValueSides]) -> None:
        for node, value in values.items():
            self._evaluation_of(node).samples = value

    def _starved_error(self, inputs: list[Node], others: Iterable[Belief] = ()) -> float:
        """A conflict that starved an input's samples leaves its fresh draws that much in doubt."""
        errors = [belief.error for belief in (*(node.belief for node in inputs), *others)]
        for node in inputs:
            group, conflict = self._evaluation_of(node).loop, node.belief.conflict
            if isinstance(group, Group) and not getattr(group, "joint", None) and conflict < 1:
                errors.append(PLAIN_ERROR / sqrt(1 - conflict))
        return max((error for error in errors if error > 1.5 * PLAIN_ERROR), default=0.0)


def _no_surer_than(belief: Belief, error: float) -> Belief:
    return belief._replace(error=min(max(belief.error, error), 0.5))
