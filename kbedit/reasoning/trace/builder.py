"""The account of one belief: each support's numbers, and the evidence that they share."""

from collections.abc import Iterator
from itertools import product

from kbedit.belief.dempster import cover
from kbedit.belief.ranges import UNKNOWN, Range
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import Atom, Form, Literal
from kbedit.reasoning.defeat.active_rules import Contributions, Hearing, simplified
from kbedit.reasoning.defeat.ground_rules import Link
from kbedit.reasoning.defeat.readings import Readings, chance
from kbedit.reasoning.evaluation.circuit import Circuit
from kbedit.reasoning.evaluation.dependence import Workings
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.compiled_rules import Direction
from kbedit.reasoning.program.derived_rules import chance_of_any
from kbedit.reasoning.trace.records import Account, Case, Ground, Method, Reading, Silencer, Support
from kbedit.reasoning.worlds.decision_diagram import OverBudget

_MOST_SHARED_IN_CASES = 3
_SHARE_OF_BUDGET = 20  # an account works out more than the belief did


def empty_account(atom: Atom) -> Account:
    return Account(atom, UNKNOWN, (), "independent", None, (), (), ())


def account_of(node: Node, evaluator: Evaluator, stored: Contributions | None = None) -> Account:
    """`stored` holds the contributions in force, which c1 may have kept from changing."""
    workings = evaluator.workings(node)
    hearing = workings.hearing
    simple = {link: simplified(link) for link in hearing.all_links}
    inputs = [other for link in filter(None, simple.values()) for other in link.inputs()]
    is_closed = not workings.loop and evaluator.closed_form(workings) is not None
    try:
        sources = workings.common_sources()
        circuit, region = evaluator.solver.exact_circuit(inputs, sources, _SHARE_OF_BUDGET)
        shared = [] if is_closed else [n for n, reads in region.reads.items() if reads > 1]
        if not is_closed and not shared:
            # Sharing through silence, a cover or the model leaves no node that is read twice.
            shared = [n for n in dict.fromkeys(_deciding_inputs(hearing)) if n in region.reads]
            shared = shared or [n for n in region.reads if n in region.opened]
        return _Inspector(node, workings, simple, circuit, stored).account(is_closed, shared)
    except OverBudget:
        inspector = _Inspector(node, workings, simple, evaluator.solver.estimator.circuit(), stored)
        return inspector.account(is_closed, [])


def _deciding_inputs(hearing: Hearing) -> Iterator[Node]:
    """The inputs that decide who is heard."""
    rivals = {
        r for group in (*hearing.overriders.values(), *hearing.sharper.values()) for r in group
    }
    for link in hearing.links:
        if link.direction in rivals or link in hearing.covered:
            yield from link.inputs()


def _readings(readings: Readings) -> tuple[Reading, ...]:
    return tuple(Reading(Literal(n.atom, form), chance(form, n.belief)) for form, n in readings)


def _strength(direction: Direction) -> Range:
    if not direction.law.is_derived:
        return direction.range
    given = Range(chance_of_any(direction.law.derivations), 1.0)
    return given if direction.positive else given.negated()


class _Inspector:
    def __init__(
        self,
        node: Node,
        workings: Workings,
        simple: dict[Link, Link | None],
        circuit: Circuit,
        stored: Contributions | None,
    ) -> None:
        self._node = node
        self._workings = workings
        self._simple = simple
        self._circuit = circuit
        self._worlds = worlds = circuit.worlds
        self._stored = stored or {}
        self._applies = {k: circuit.applies(s) if s else worlds.never for k, s in simple.items()}
        circular = {link.instance for link in workings.hearing.circular}
        able: dict[Direction, list[int]] = {}
        for link, where in self._applies.items():
            if link.instance not in circular:
                able.setdefault(link.direction, []).append(where)
        self._rule_applies = {direction: worlds.any_of(sets) for direction, sets in able.items()}
        self._covered = {link.instance for link in workings.hearing.covered}
        self._silence_of: dict[Direction, list[tuple[Direction, Ground, int]]] = {}

    def account(self, is_closed: bool, shared: list[Node]) -> Account:
        node, workings = self._node, self._workings
        supports = sorted(
            map(self._support, self._simple),
            key=lambda s: (
                -max(s.c, s.d),
                -max(s.strength.evidence),
                str(s.statement),
            ),
        )
        covered = workings.hearing.covered
        whole_cover = None
        if covered and all(support.heard == 1 for support in supports if support.covered):
            c, d = cover([link.direction.rates for link in covered])
            whole_cover = Range(c, 1 - d)
        loop = tuple(dict.fromkeys(n.atom for n in workings.loop.members)) if workings.loop else ()
        shared.sort(key=lambda other: other.label)
        return Account(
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

    def _silences(self, direction: Direction) -> list[tuple[Direction, Ground, int]]:
        """Each rule that may silence this one, why, and in which worlds."""
        if direction not in self._silence_of:
            found = self._overriding(direction)
            for rival in self._workings.hearing.ranking.sharper.get(direction, ()):
                overridden = self._worlds.any_of(where for _, _, where in self._overriding(rival))
                applies = self._rule_applies.get(rival, self._worlds.never)
                found.append((rival, "vague", self._worlds.without(applies, overridden)))
            self._silence_of[direction] = found
        return self._silence_of[direction]

    def _overriding(self, direction: Direction) -> list[tuple[Direction, Ground, int]]:
        winners = self._workings.hearing.ranking.overriders.get(direction, {})
        return [
            (winner, winners[winner], self._rule_applies.get(winner, self._worlds.never))
            for winner in sorted(winners, key=lambda d: d.order)
        ]

    def _support(self, link: Link) -> Support:
        worlds, direction, simple = self._worlds, link.direction, self._simple[link]
        applies, silences = self._applies[link], self._silences(direction)
        heard = worlds.without(applies, worlds.any_of(where for _, _, where in silences))
        c = d = 0.0
        if simple and not link.cut:
            voice = self._circuit.voice(simple, heard)
            c, d = (
                worlds.chance(w) * p for w, p in zip(voice.reach, voice.source[1:], strict=True)
            )
            c, d = (c, d) if direction.positive else (d, c)
        covered = link.instance in self._covered
        kept = self._stored.get(link.instance, (c, d))
        held = abs(kept[0] - c) + abs(kept[1] - d) > 1e-9
        present = {node.atom for _, node in link.premises}
        unmentioned = (
            substitute_atom(literal.atom, link.bindings) for literal in direction.unknowns
        )
        return Support(
            link.statement,
            tuple(link.bindings.items()),
            _strength(direction),
            _readings(link.premises)
            + tuple(
                Reading(Literal(a, Form.UNKNOWN), 1.0) for a in unmentioned if a not in present
            ),
            _readings(link.alternatives),
            tuple(
                _readings(e) for e in link.exceptions if all(n.belief != UNKNOWN for _, n in e[:1])
            ),
            tuple(
                Silencer(rival.statement(self._node.atom), why, share)
                for rival, why, where in silences
                if (share := worlds.chance(where)) and applies != worlds.never
            ),
            worlds.chance(applies),
            worlds.chance(heard),
            *(kept if held else (c, d)),
            covered,
            "c1" if held else link.cut,
        )

    def _cases(self, shared: list[Node]) -> Iterator[Case]:
        worlds, circuit = self._worlds, self._circuit
        in_favour, against = circuit.heard(self._workings.hearing)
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
                yield Case(tuple(Literal(n.atom, form) for form, n in readings), share, *within)
