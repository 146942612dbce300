"""The account of one belief: each support's numbers, and the evidence that they share."""

from collections.abc import Iterator
from itertools import product

from kbedit.belief.dempster import cover
from kbedit.belief.ranges import UNKNOWN, Range
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import Atom, Form, Literal
from kbedit.reasoning.defeat.active_rules import ActiveRules, Contributions, simplified
from kbedit.reasoning.evaluation.circuit import Circuit
from kbedit.reasoning.evaluation.dependence import Evaluation
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.logic.forms import Conjunction, chance
from kbedit.reasoning.pacing import Tick, paced
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.derived_rules import chance_of_any
from kbedit.reasoning.trace.records import (
    Cause,
    Defeater,
    Method,
    Reading,
    Scenario,
    Support,
    Trace,
)
from kbedit.reasoning.worlds.decision_diagram import OverBudget

_MOST_SHARED_IN_CASES = 3
_SHARE_OF_BUDGET = 20  # an account works out more than the belief did


def empty_trace(atom: Atom) -> Trace:
    return Trace(atom, UNKNOWN, (), "independent", None, (), (), ())


def trace_of(node: Node, evaluator: Evaluator, stored: Contributions | None = None) -> Trace:
    """`stored` holds the contributions in force, which c1 may have kept from changing."""
    evaluation = evaluator.evaluation(node)
    active = evaluation.active
    tick = evaluator.tick
    simple = {ground: simplified(ground) for ground in paced(active.all_rules, tick)}
    inputs = [other for ground in filter(None, simple.values()) for other in ground.inputs()]
    is_closed = not evaluation.loop and evaluator.closed_form(evaluation) is not None
    try:
        sources = evaluation.common_sources()
        circuit, region = evaluator.solver.exact_circuit(inputs, sources, _SHARE_OF_BUDGET)
        shared = [] if is_closed else [n for n, reads in region.reads.items() if reads > 1]
        if not is_closed and not shared:
            # Sharing through silence, a cover or the model leaves no node that is read twice.
            shared = [n for n in dict.fromkeys(_deciding_inputs(active)) if n in region.reads]
            shared = shared or [n for n in region.reads if n in region.opened]
        return _Inspector(node, evaluation, simple, circuit, stored, tick).trace(is_closed, shared)
    except OverBudget:
        inspector = _Inspector(
            node, evaluation, simple, evaluator.solver.estimator.circuit(), stored, tick
        )
        return inspector.trace(is_closed, [])


def _deciding_inputs(active: ActiveRules) -> Iterator[Node]:
    """The inputs that decide who is heard."""
    rivals = {r for group in (*active.overriders.values(), *active.sharper.values()) for r in group}
    for ground in active.ground_rules:
        if ground.directed in rivals or ground in active.covered:
            yield from ground.inputs()


def _readings(readings: Conjunction) -> tuple[Reading, ...]:
    return tuple(Reading(Literal(n.atom, form), chance(form, n.belief)) for form, n in readings)


def _strength(directed: DirectedRule) -> Range:
    if not directed.compiled.is_derived:
        return directed.range
    given = Range(chance_of_any(directed.compiled.derivations), 1.0)
    return given if directed.positive else given.negated()


class _Inspector:
    def __init__(
        self,
        node: Node,
        evaluation: Evaluation,
        simple: dict[GroundRule, GroundRule | None],
        circuit: Circuit,
        stored: Contributions | None,
        tick: Tick,
    ) -> None:
        self._tick = tick
        self._node = node
        self._workings = evaluation
        self._simple = simple
        self._circuit = circuit
        self._worlds = worlds = circuit.worlds
        self._stored = stored or {}
        self._applies = {
            k: circuit.applies(s) if s else worlds.never for k, s in paced(simple.items(), tick)
        }
        circular = {ground.instance for ground in evaluation.active.circular}
        able: dict[DirectedRule, list[int]] = {}
        for ground, where in self._applies.items():
            if ground.instance not in circular:
                able.setdefault(ground.directed, []).append(where)
        self._rule_applies = {directed: worlds.any_of(sets) for directed, sets in able.items()}
        self._covered = {ground.instance for ground in evaluation.active.covered}
        self._silence_of: dict[DirectedRule, list[tuple[DirectedRule, Cause, int]]] = {}

    def trace(self, is_closed: bool, shared: list[Node]) -> Trace:
        node, evaluation = self._node, self._workings
        supports = sorted(
            map(self._support, self._simple),
            key=lambda s: (
                -max(s.c, s.d),
                -max(s.strength.evidence),
                str(s.statement),
            ),
        )
        covered = evaluation.active.covered
        whole_cover = None
        if covered and all(support.fires == 1 for support in supports if support.covered):
            c, d = cover([ground.directed.rates for ground in covered])
            whole_cover = Range(c, 1 - d)
        loop = (
            tuple(dict.fromkeys(n.atom for n in evaluation.loop.members)) if evaluation.loop else ()
        )
        shared.sort(key=lambda other: other.label)
        return Trace(
            node.atom,
            node.belief,
            tuple(supports),
            self._method(is_closed),
            whole_cover,
            tuple(dict.fromkeys(other.atom for other in shared)),
            () if is_closed or loop else tuple(self._cases(shared)),
            loop,
        )

    def _method(self, is_closed: bool) -> Method:
        if self._node.belief.error:
            return "sampled"
        if self._workings.loop:
            return "loop"
        return "independent" if is_closed else "shared"

    def _silences(self, directed: DirectedRule) -> list[tuple[DirectedRule, Cause, int]]:
        """Each rule that may silence this one, why, and in which worlds."""
        if directed not in self._silence_of:
            found = self._overriding(directed)
            for rival in self._workings.active.ranking.sharper.get(directed, ()):
                overridden = self._worlds.any_of(where for _, _, where in self._overriding(rival))
                applies = self._rule_applies.get(rival, self._worlds.never)
                found.append((rival, "vague", self._worlds.without(applies, overridden)))
            self._silence_of[directed] = found
        return self._silence_of[directed]

    def _overriding(self, directed: DirectedRule) -> list[tuple[DirectedRule, Cause, int]]:
        winners = self._workings.active.ranking.overriders.get(directed, {})
        return [
            (winner, winners[winner], self._rule_applies.get(winner, self._worlds.never))
            for winner in sorted(winners, key=lambda d: d.order)
        ]

    def _support(self, ground: GroundRule) -> Support:
        self._tick()
        worlds, directed, simple = self._worlds, ground.directed, self._simple[ground]
        applies, silences = self._applies[ground], self._silences(directed)
        heard = worlds.without(applies, worlds.any_of(where for _, _, where in silences))
        c = d = 0.0
        if simple and not ground.cut:
            argument = self._circuit.argument(simple, heard)
            c, d = (
                worlds.chance(w) * p
                for w, p in zip(argument.reach, argument.source[1:], strict=True)
            )
            c, d = (c, d) if directed.positive else (d, c)
        covered = ground.instance in self._covered
        kept = self._stored.get(ground.instance, (c, d))
        held = abs(kept[0] - c) + abs(kept[1] - d) > 1e-9
        present = {node.atom for _, node in ground.premises}
        unmentioned = (
            substitute_atom(literal.atom, ground.bindings) for literal in directed.unknowns
        )
        return Support(
            ground.statement,
            tuple(ground.bindings.items()),
            _strength(directed),
            _readings(ground.premises)
            + tuple(
                Reading(Literal(a, Form.UNKNOWN), 1.0) for a in unmentioned if a not in present
            ),
            _readings(ground.alternatives),
            tuple(
                _readings(e)
                for e in ground.exceptions
                if all(n.belief != UNKNOWN for _, n in e[:1])
            ),
            tuple(
                Defeater(rival.statement(self._node.atom), why, share)
                for rival, why, where in silences
                if (share := worlds.chance(where)) and applies != worlds.never
            ),
            worlds.chance(applies),
            worlds.chance(heard),
            *(kept if held else (c, d)),
            covered,
            "c1" if held else ground.cut,
        )

    def _cases(self, shared: list[Node]) -> Iterator[Scenario]:
        worlds, circuit = self._worlds, self._circuit
        in_favour, against = circuit.heard(self._workings.active)
        outcomes = (
            worlds.without(in_favour, against),
            worlds.without(against, in_favour),
            worlds.both(in_favour, against),
        )
        pivots = shared if len(shared) <= _MOST_SHARED_IN_CASES else []
        for forms in product((Form.TRUE, Form.FALSE, Form.UNKNOWN), repeat=len(pivots)):
            readings = tuple(zip(forms, pivots, strict=True))
            where = circuit.holds(readings)
            if share := worlds.chance(where):
                within = [min(worlds.chance(worlds.both(where, o)) / share, 1.0) for o in outcomes]
                yield Scenario(tuple(Literal(n.atom, form) for form, n in readings), share, *within)
