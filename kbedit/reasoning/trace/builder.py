"""The trace of one belief: each support's numbers, and the evidence that they share."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product

from kbedit.belief.dempster import combine
from kbedit.belief.ranges import UNKNOWN, Range
from kbedit.belief.values import value_of
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import Atom, Form, Literal
from kbedit.reasoning.defeat.active_rules import Contributions
from kbedit.reasoning.defeat.classes import OTHER, YES_NO
from kbedit.reasoning.defeat.support import stated_ranges
from kbedit.reasoning.evaluation.circuit import Circuit
from kbedit.reasoning.evaluation.cyclic.loops import Group
from kbedit.reasoning.evaluation.dependence import Evaluation
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.evaluation.together import evaluate_together
from kbedit.reasoning.evaluation.yielding import ActiveWithOtherwise, BeforeOtherwise
from kbedit.reasoning.grounding.ground_rules import Conjunction, GroundRule
from kbedit.reasoning.grounding.relations import Node, Variant
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.pacing import Tick, paced
from kbedit.reasoning.program.compiled_rules import DirectedRule, is_helper
from kbedit.reasoning.program.denials import Denial, shadowed_literal
from kbedit.reasoning.program.derived_rules import chance_of_any
from kbedit.reasoning.program.implicit_rules import implicit_rate, open_family
from kbedit.reasoning.program.kinds import AdoptedRule, ValueReading
from kbedit.reasoning.trace.groups import group_record, reading_alone
from kbedit.reasoning.trace.pools import pools_of
from kbedit.reasoning.trace.records import (
    Defeater,
    Method,
    Reading,
    Scenario,
    Support,
    Trace,
    Value,
)
from kbedit.reasoning.worlds.sets import OverBudget

_MOST_SHARED_IN_SCENARIOS = 3  # with more shared atoms, only the result is given
_SHARE_OF_BUDGET = 20  # a trace works out more than the belief did


def empty_trace(atom: Atom) -> Trace:
    return Trace(atom, UNKNOWN, (), "independent", None, (), (), ())


def trace_of(node: Node, evaluator: Evaluator, stored: Contributions | None = None) -> Trace:
    """`stored` holds the contributions in force, which c1 may have kept from changing."""
    subject = node
    for ground in evaluator.evaluation(node).active.all_rules[:1]:
        # Even where a cycle left the holder no evidence to pass on, its rules are the ones to show.
        if isinstance(ground.directed.compiled, ValueReading) and not ground.cut:
            [(_, node)] = ground.premises
    group = evaluator.evaluation(node).loop
    if isinstance(group, Group):
        return _member_trace(subject, node, group, evaluator)
    trace = _trace(subject, node, evaluator, stored)
    if network := evaluator.network_of(node):
        from kbedit.reasoning.trace.networks import network_record  # loads numpy

        record = network_record(network, node, subject)
        return replace(trace, method="network", shared=(), network=record)
    return trace


def _member_trace(subject: Node, member: Node, group: Group, evaluator: Evaluator) -> Trace:
    """Each clause is shown with what it gives from the other members as they stand by themselves.

    For a pair, that adds up to the belief. Otherwise the group has to be explained as a whole.
    """
    top = Variant(member, f" among {member.label}")
    try:
        twin = evaluator.evaluation(group.alone[member]).twin
        evaluator.evaluate(top, reading_alone(group, member, top), twin=twin)
        direct = top.belief if subject is member else value_of(top.belief, subject.args[-1])
        top.belief = member.belief
        trace = _trace(subject, top, evaluator, None)
    finally:
        evaluator.forget([top])
    if all(abs(a - b) < 1e-9 for a, b in zip(direct[:3], subject.belief[:3], strict=True)):
        return trace
    method: Method = "sampled" if subject.belief.error else "group"
    return replace(trace, method=method, scenarios=(), group=group_record(group))


def _trace(subject: Node, node: Node, evaluator: Evaluator, stored: Contributions | None) -> Trace:
    evaluation, tick = evaluator.evaluation(node), evaluator.tick
    active = evaluation.active
    simple = {ground: ground.simplified() for ground in paced(active.all_rules, tick)}
    inputs = [other for ground in filter(None, simple.values()) for other in ground.inputs()]
    is_closed = (
        bool(evaluation.network)
        or evaluation.is_settled
        or (not evaluation.loop and evaluator.closed_form(evaluation) is not None)
    )
    try:
        sources = evaluation.common_sources()
        circuit, region = evaluator.solver.exact_circuit(inputs, sources, _SHARE_OF_BUDGET)
        shared = [] if is_closed else [n for n, reads in region.reads.items() if reads > 1]
        if not is_closed and not shared:
            # Sharing through defeat, pooling or the model leaves no node that is read twice.
            deciding = (
                other
                for ground in active.relevant
                if ground.directed in active.rivals or ground.instance in active.pooled
                for other in ground.inputs()
            )
            shared = [n for n in dict.fromkeys(deciding) if n in region.reads]
            shared = shared or [n for n in region.reads if n in region.opened]
        return _Builder(subject, evaluation, simple, circuit, stored, tick).trace(is_closed, shared)
    except OverBudget:
        circuit = evaluator.solver.estimator.circuit()
        return _Builder(subject, evaluation, simple, circuit, stored, tick).trace(is_closed, [])


def opened_trace(node: Node, evaluator: Evaluator, without: Collection[Atom]) -> Trace:
    """The trace of a node in a loop, where the loop reads it and these atoms as unknown."""
    loop = evaluator.evaluation(node).loop
    if (
        loop is None
        or isinstance(loop, Group)
        or any(is_helper(member.signature[0]) for member in loop.members)
    ):
        return trace_of(node, evaluator)
    copies: dict[Node, Node] = {
        each: Variant(each, f" opened {each.label}") for each in loop.members
    }
    top = Variant(node, " opened")

    def copied(original: Node, head: Node) -> list[GroundRule]:
        rules = loop.members[original].all_rules
        return [ground.rewired(head, lambda other: copies.get(other, other)) for ground in rules]

    opened = {
        copy: [] if original.atom in (node.atom, *without) else copied(original, copy)
        for original, copy in copies.items()
    }
    try:
        evaluate_together(evaluator, opened | {top: copied(node, top)})
        return trace_of(top, evaluator)
    finally:
        evaluator.forget([*opened, top])


def _readings(literals: Conjunction) -> tuple[Reading, ...]:
    return tuple(Reading(Literal(n.atom, form), chance(form, n.belief)) for form, n in literals)


def _unshadowed(readings: tuple[Reading, ...]) -> tuple[Reading, ...]:
    """Return a denial's premises as the user knows them: the false conclusion, then the rest."""
    held = (each for each in readings if each.literal.form is Form.TRUE)
    return tuple(Reading(shadowed_literal(each.literal.atom), each.chance) for each in held)


def _strength(directed: DirectedRule) -> Range:
    if not isinstance(directed.compiled, AdoptedRule):
        return directed.range
    given = Range(chance_of_any(directed.compiled.derivations), 1.0)
    return given if directed.positive else given.negated()


class _Builder:
    def __init__(
        self,
        node: Node,
        evaluation: Evaluation,
        simple: dict[GroundRule, GroundRule | None],
        circuit: Circuit,
        stored: Contributions | None,
        tick: Tick,
    ) -> None:
        self._node = node
        self._evaluation = evaluation
        self._active = evaluation.active
        self._simple = simple
        self._circuit = circuit
        self._worlds = circuit.worlds
        self._stored = stored or {}
        self._tick = tick
        self._applies = {g: circuit.applies(s) for g, s in paced(simple.items(), tick) if s}
        self._defeats = self._active.defeats(circuit.worlds, self._applies.items())
        self._defeaters: dict[DirectedRule, tuple[Defeater, ...]] = {}

    def trace(self, is_closed: bool, shared: list[Node]) -> Trace:
        node, loop = self._node, self._evaluation.loop
        supports = sorted(
            map(self._support, filter(self._is_shown, self._simple)),
            key=lambda s: (-max(s.c, s.d), -max(s.strength.evidence), str(s.statement)),
        )
        shared = [other for other in shared if not is_helper(other.signature[0])]
        shared = [other for other in shared if not isinstance(other, BeforeOtherwise)]
        shared.sort(key=lambda other: other.label)
        active = self._active
        is_value = active.frame is not YES_NO
        index = 0
        if is_value:
            value = node.args[-1] if node.args[-1] in active.frame else OTHER
            index = active.frame.index(value) if value in active.frame else 0
        pool = active.settled_pool() if is_value else None
        k = active.ranking.prior_trials
        members = (each.atom for each in (loop.members if loop else ()))
        return Trace(
            node.atom,
            node.belief,
            tuple(supports),
            self._method(is_closed),
            (pool and pool.ranges[index]) if is_value else active.pooled_range(),
            tuple(dict.fromkeys(other.atom for other in shared)),
            () if is_closed or loop or is_value else tuple(self._scenarios(shared)),
            tuple(dict.fromkeys(atom for atom in members if not is_helper(atom.predicate))),
            pools_of(self._defeats.pooling, self._worlds, index, k) if active.pooled else (),
            tuple(self._values()) if is_value else (),
        )

    def _is_shown(self, ground: GroundRule) -> bool:
        """A denial, or a class that nobody wrote, is shown only where it has a say."""
        if isinstance(ground.directed.compiled, Denial):
            return ground in self._applies
        if not implicit_rate(ground.directed):
            return True
        where = self._fires(ground) if open_family(ground.directed) else self._applies.get(ground)
        is_circular = ground.instance in self._active.circular
        return where not in (None, self._worlds.never) and not is_circular

    def _values(self) -> Iterator[Value]:
        active = self._active
        holder, pool = active.all_rules[0].head, active.settled_pool()
        reasons: dict[object, list[tuple[float, float]]] = {value: [] for value in active.frame}
        facts = []
        for ground in active.all_rules:
            rule = ground.directed
            if ground.instance in active.pooled:
                continue
            if rule.compiled.is_stated_rate:
                facts += [rule] * (rule not in active.defeated)
            else:
                reasons[rule.value].append(self._evidence(ground))
        stated = stated_ranges(facts, active.frame)
        predicate = self._node.signature[0]
        for n, value in enumerate(active.frame):
            yield Value(
                Atom(predicate, (*holder.args, value))
                if isinstance(value, str | int | float)
                else None,
                value_of(holder.belief, value),
                combine(reasons[value]),
                stated[n] if facts else None,
                pool.ranges[n] if pool else None,
            )

    def _method(self, is_closed: bool) -> Method:
        if self._node.belief.error:
            return "sampled"
        if self._evaluation.loop:
            return "loop"
        return "independent" if is_closed else "shared"

    def _defeaters_of(self, rule: DirectedRule) -> tuple[Defeater, ...]:
        if rule not in self._defeaters:
            self._defeaters[rule] = tuple(
                Defeater(
                    self._member(rival).statement(self._active.all_rules[0].head.atom), cause, share
                )
                for rival, cause, where in dict.fromkeys(self._defeats.of(rule))
                if (share := self._worlds.chance(where))
            )
        return self._defeaters[rule]

    def _member(self, rule: DirectedRule) -> DirectedRule:
        """Of a table, its rate for the value that is traced, or else any."""
        own = (each for each in rule.members if (each.value,) == self._node.args[-1:])
        return next(own, rule.members[0])

    def _fires(self, ground: GroundRule) -> int:
        applies = self._applies.get(ground, self._worlds.never)
        active, lost = self._active, self._defeats.where(ground.directed)
        may_yield = ground.directed.is_otherwise and ground.instance not in active.pooled
        if may_yield and isinstance(active, ActiveWithOtherwise) and active.settling:
            lost = self._worlds.either(lost, self._circuit.settled(active, ground.directed))
        return self._worlds.without(applies, lost)

    def _evidence(self, ground: GroundRule) -> tuple[float, float]:
        """For and against what it concludes."""
        chance_of, simple = self._worlds.chance, self._simple[ground]
        if not simple or ground.cut:
            return 0.0, 0.0
        if len(ground.directed.members) > 1:
            c, d = self._member(ground.directed).evidence
            fires = chance_of(self._fires(ground))
            return fires * c, fires * d
        reach, source, positive, _ = self._circuit.argument(simple, self._fires(ground))
        c, d = (chance_of(where) * p for where, p in zip(reach, source[1:], strict=True))
        return (c, d) if positive else (d, c)

    def _support(self, ground: GroundRule) -> Support:
        self._tick()
        worlds, directed = self._worlds, ground.directed
        applies, fires = self._applies.get(ground, worlds.never), self._fires(ground)
        member, (c, d) = self._member(directed), self._evidence(ground)
        strength, about = _strength(member), member.concluded(ground.head.atom)
        if is_rival := about != self._node.atom:
            strength, c, d = Range(0.0, 1 - strength.low), 0.0, c
        kept = self._stored.get(ground.instance, (c, d))
        held = abs(kept[0] - c) + abs(kept[1] - d) > 1e-9
        is_open = open_family(directed) is not None
        present = {node.atom for _, node in ground.premises}
        unknowns = (substitute_atom(literal.atom, ground.bindings) for literal in directed.unknowns)
        unmentioned = (Reading(Literal(a, Form.UNKNOWN), 1.0) for a in unknowns if a not in present)
        exceptions = (e for e in ground.exceptions if all(n.belief != UNKNOWN for _, n in e[:1]))
        is_pooled = ground.instance in self._active.pooled
        premises = (*_readings(ground.premises), *unmentioned)
        is_denial = isinstance(directed.compiled, Denial)
        return Support(
            ground.statement and member.statement(ground.head.atom),
            tuple(ground.bindings.items()),
            strength,
            _unshadowed(premises) if is_denial else premises,
            _readings(ground.alternatives),
            tuple(map(_readings, exceptions)),
            self._defeaters_of(directed) if applies != worlds.never and not is_open else (),
            worlds.chance(applies),
            worlds.chance(fires),
            *(kept if held else (c, d)),
            is_pooled and directed.compiled.is_rate,
            "c1" if held else ground.cut,
            about if is_rival else None,
            is_start=is_pooled and not directed.compiled.is_rate,
            is_denial=is_denial,
        )

    def _scenarios(self, shared: list[Node]) -> Iterator[Scenario]:
        worlds, circuit = self._worlds, self._circuit
        in_favour, against = circuit.evidence(self._active)
        outcomes = (
            worlds.without(in_favour, against),
            worlds.without(against, in_favour),
            worlds.both(in_favour, against),
        )
        pivots = shared if len(shared) <= _MOST_SHARED_IN_SCENARIOS else []
        for forms in product((Form.TRUE, Form.FALSE, Form.UNKNOWN), repeat=len(pivots)):
            given = tuple(zip(forms, pivots, strict=True))
            where = circuit.holds(given)
            if share := worlds.chance(where):
                within = [min(worlds.chance(worlds.both(where, o)) / share, 1.0) for o in outcomes]
                yield Scenario(tuple(Literal(n.atom, form) for form, n in given), share, *within)
