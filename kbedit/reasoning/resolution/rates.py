"""Rates whose premises only resolution proves. They count once, and override and pool as usual."""

from collections import defaultdict
from dataclasses import replace

from kbedit.belief.ranges import Belief
from kbedit.language.syntax.terms import Atom, Form
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.evaluation.circuit import Circuit
from kbedit.reasoning.evaluation.cyclic.propagation import clashing
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Variant
from kbedit.reasoning.program.compiled_rules import DirectedRule, Source, attribute_node
from kbedit.reasoning.resolution.proofs import Move, Proof
from kbedit.reasoning.search.forward import ForwardChainer

_IN_DOUBT = Belief(0.5, 0.0)  # so that the circuit is asked where it holds


def one_source(ground: GroundRule) -> Source:
    """The same for all of a rate's instances at one atom. Derived rules name their own."""
    compiled = ground.directed.compiled
    if not compiled.is_rate or compiled.cited:
        return ground.source
    return ground.source._replace(name=f"{compiled.text} at {ground.atom}")


class ProvedRates:
    """The further worlds in which each of a goal's rates applies."""

    def __init__(self, chainer: ForwardChainer, circuit: Circuit, goal: Atom) -> None:
        self._chainer = chainer
        self._circuit = circuit
        self._goal = goal
        self._instances: dict[DirectedRule, GroundRule] = {}
        self._applies: defaultdict[DirectedRule, list[int]] = defaultdict(list)

    def uses_of_one_rate(self, proof: Proof) -> list[Move]:
        """The moves on the goal, if all that the proof shows is that one rate applies to it."""
        moves = [m for m in proof.moves if any(d.atom == self._goal for d in m.clause.disjuncts)]
        rate, *others = {move.clause.uses[0].compiled for move in moves}
        if others or not rate.is_rate or rate.cited:
            return []
        read = [premise.node.atom for premise in proof.premises]
        read += (premise.atom for move in moves for premise in move.clause.premises)
        head = attribute_node(self._goal) if rate.directed_rules[0].attribute else self._goal
        node = self._chainer.network.find(head)
        is_looping = node and self._chainer.evaluator.evaluation(node).loop
        return [] if self._goal in read or is_looping else moves

    def add(self, instances: list[GroundRule], proved: int) -> None:
        """Where the proof stands, the premises of one of these instances hold."""
        circuit, rule = self._circuit, self._in_force(instances[0].directed)
        self._instances.setdefault(rule, instances[0])
        self._applies[rule].append(
            circuit.worlds.all_of([proved, *map(circuit.applies, instances)])
        )

    def counted(self, instance: GroundRule, active: ActiveRules) -> int:
        """Where that rate applies to the same atom, by chaining or by a proof added here."""
        rule = self._in_force(instance.directed)
        chained = (
            g for g in active.live if g.directed is rule and g.instance is not instance.instance
        )
        proved = self._applies.get(rule, ()) if instance.atom == self._goal else ()
        return self._circuit.worlds.any_of([*map(self._circuit.applies, chained), *proved])

    def evidence(self) -> tuple[int, int] | None:
        """For and against the goal, from all its facts and rules, if any rate was added."""
        if not self._instances:
            return None
        circuit, evaluator, worlds = self._circuit, self._chainer.evaluator, self._circuit.worlds
        head = next(iter(self._instances.values())).head
        rules = list(evaluator.evaluation(head).active.all_rules) if head.supports else []
        for rule, instance in self._instances.items():
            proved = Variant(head, f" proved {rule.order}")
            proved.belief = _IN_DOUBT
            circuit.values[proved] = worlds.any_of(self._applies[rule]), worlds.never
            premises = ((Form.TRUE, proved),)
            rules.append(
                replace(instance, instance=(rule, proved), premises=premises, exceptions=())
            )
        active = evaluator.active(rules)
        if rule.attribute is None:
            return circuit.evidence(active)
        values, conflict = circuit.value_evidence(active)
        return clashing(worlds, values[self._goal.args[-1]], conflict)

    def _in_force(self, rate: DirectedRule) -> DirectedRule:
        """The table of its class's rates, if it is in one."""
        rules = self._chainer.evaluator.rulebook.directed_rules if rate.attribute else ()
        return next((rule for rule in rules if rate in rule.members), rate)
