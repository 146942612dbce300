"""Linked variables and their stated signs, as one Bayesian network with ranges."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, product
from math import hypot, prod, sqrt
from random import Random
from typing import NamedTuple

import numpy as np

from kbedit.bayes.factors import Array, Factor
from kbedit.bayes.junction_tree import JunctionTree
from kbedit.bayes.ranges import Event, Figure, RangedNetwork, RangedTable, Term
from kbedit.bayes.shifts import chances_from
from kbedit.belief.dempster import ALMOST_CERTAIN
from kbedit.belief.posterior import Posterior
from kbedit.belief.ranges import CONTRADICTION, FALSE, ROUNDING_SLACK, TRUE, UNKNOWN, Belief
from kbedit.belief.values import JointBelief, value_of
from kbedit.language.syntax.terms import Atom, signature
from kbedit.reasoning.defeat.classes import OTHER, YES_NO, Frame
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.evaluation.networks.clauses import ClauseSign, clause_table
from kbedit.reasoning.evaluation.networks.context import clusters_of
from kbedit.reasoning.evaluation.networks.tables import Likelihood, Parent, State, Table, table_of
from kbedit.reasoning.grounding.ground_rules import GroundRule, Subnetwork
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.compiled_rules import DirectedRule, is_helper, named_predicate
from kbedit.walks import reachable

_MOST_SCENARIOS = 256  # ways for the uncertain signs to be; with more, this many are drawn

Findings = Mapping[Node, State]  # what is taken to be so of each sign


class Family(NamedTuple):
    """A variable or a sign, with its parents and its table."""

    parents: list[Parent]
    table: Table

    @property
    def scope(self) -> tuple[str, ...]:
        return tuple(parent.name for parent in self.parents)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(parent.states) for parent in self.parents)


class Scenario(NamedTuple):
    share: float
    findings: Findings
    solved: RangedNetwork


class Network:
    """`rules` has the rules that can apply to each variable and sign, causes first.

    `variables` are those whose values are not known, and `stated` has what is stated of each sign.
    `owners` gives the node of its attribute for each value. Whatever else the rules read is
    *context*: it keeps its belief. Raises TooManyRows or ModelTooWide if it cannot be solved.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        rules: Subnetwork,
        frames: Mapping[Node, Frame],
        variables: Collection[Node],
        stated: Mapping[Node, Belief],
        owners: Mapping[Node, Node],
    ) -> None:
        self._evaluator, self._owners = evaluator, owners
        self.rules, self.stated = rules, stated
        self._progress = lambda *_: evaluator.tick()
        read = {node: _read_by(own) for node, own in rules.items()}
        outside = {
            n: None for each in read.values() for n in each if owners.get(n, n) not in variables
        }
        self.context = sorted(outside, key=lambda node: node.label)
        self.clusters = clusters_of(evaluator, self.context)
        self._options = {sign: _options(stated[sign], frames[sign]) for sign in stated}
        self.families: dict[Node, Family] = {}
        self.states: dict[Node, tuple[State, ...]] = {}
        self.causes = set(reachable(stated, lambda n: (owners.get(m, m) for m in read.get(n, ()))))
        ruling_out = evaluator.rulebook.helpers.ruling_out
        for node, own in rules.items():
            parents = self._parents(read[node])
            if isinstance(node, ClauseSign):
                table = clause_table(node, own, parents)
            else:
                table = table_of(evaluator, node, own, frames[node], parents, node in self.causes)
            if node in stated:
                table = table.waiting_for(ruling_out.candidates(node.atom))
            self.families[node] = Family(parents, table)
            if node in variables:
                seen = (each for _, each in self._options.get(node, ()) if each)
                tables = [table, *map(table.given, seen)]
                self.states[node] = tuple({state: None for each in tables for state in each.states})
        self._likelihoods: dict[tuple[Node, State], Likelihood | None] = {}
        self.scenarios = self.given(list(stated))

    def _parents(self, read: list[Node]) -> list[Parent]:
        parts: defaultdict[Node, list[Node]] = defaultdict(list)
        for node in read:
            parts[self._owners.get(node, node)].append(node)
        found = [
            Parent(own.label, tuple(nodes), self._readings(own, nodes))
            for own, nodes in parts.items()
            if own in self.states
        ]
        return found + [
            each.parent for each in self.clusters if not set(read).isdisjoint(each.parent.nodes)
        ]

    def _readings(self, variable: Node, nodes: list[Node]) -> tuple[tuple[Belief, ...], ...]:
        frame = self.families[variable].table.frame
        values = [None if node is variable else node.args[-1] for node in nodes]
        return tuple(tuple(reading(s, v, frame) for v in values) for s in self.states[variable])

    def given(self, signs: Sequence[Node]) -> list[Scenario]:
        """Solve it for each way that these signs may be. Those that are impossible are left out."""
        options = [self._options[sign] for sign in signs]
        cases: dict[tuple[State | None, ...], float] = defaultdict(float)
        if prod(map(len, options)) <= _MOST_SCENARIOS:
            for chosen in product(*options):
                cases[tuple(seen for _, seen in chosen)] = prod(share for share, _ in chosen)
        else:
            draws = (
                Random(sign.label).choices(each, [share for share, _ in each], k=_MOST_SCENARIOS)
                for sign, each in zip(signs, options, strict=True)
            )
            for chosen in zip(*draws, strict=True):
                cases[tuple(seen for _, seen in chosen)] += 1 / _MOST_SCENARIOS
        found = []
        for states, share in cases.items():
            findings = {sign: seen for sign, seen in zip(signs, states, strict=True) if seen}
            if (solved := RangedNetwork(self._terms(findings, {}), self._progress)).is_possible:
                found.append(Scenario(share, findings, solved))
        total = sum(each.share for each in found)
        return [each._replace(share=each.share / total) for each in found]

    def _terms(self, findings: Findings, powers: Mapping[Node, float]) -> list[Term]:
        terms = [_context_term(each.parent, each.chances) for each in self.clusters]
        for node, states in self.states.items():
            family = self.families[node]
            table = family.table.given(findings[node]) if node in findings else family.table
            scope, shape = (*family.scope, node.label), (*family.shape, len(states))
            terms.append(Term(scope, shape, table.ranged(states)))
        for sign, seen in findings.items():
            if found := self.likelihood(sign, seen):
                whole = (found.raised(powers[sign]) if sign in powers else found).whole
                assert whole is not None
                terms.append(
                    Term(self.families[sign].scope, self.families[sign].shape, whole, True)
                )
        # In a fixed order, so that not even rounding depends on that of the statements.
        return sorted(terms, key=lambda term: term.scope)

    def likelihood(self, sign: Node, seen: State) -> Likelihood | None:
        """Return the sign's likelihood, or None if it has too few rows to tell any states apart."""
        if (sign, seen) not in self._likelihoods:
            family = self.families[sign]
            found: Likelihood | None = family.table.likelihood(seen)
            if found and not found.whole:
                chances = self._prior.family(family.scope).reshape(-1)
                found = found.filled(chances, self._may_deny(sign))
            self._likelihoods[sign, seen] = found
        return self._likelihoods[sign, seen]

    def _may_deny(self, sign: Node) -> bool:
        """Say whether its rules may be turned round, as no default may.

        Where all else in a rule is known, denial has judged whether that is certain enough.
        """
        exempt, parents = self._evaluator.rulebook.denials.exempt, self.families[sign].parents
        return not any(
            rule.exceptions
            or rule.unknowns
            or rule.is_otherwise
            or rule.compiled.name in exempt
            or (len(parents) == 1 and len(ground.premises) < len(rule.binders))
            for ground in self.rules[sign]
            for rule in [ground.directed]
        )

    @cached_property
    def _prior(self) -> JunctionTree:
        """The network with no sign stated, in which each sign's parents are still together."""
        families = (self.families[sign] for sign in self.stated)
        together = [Factor(family.scope, np.ones(family.shape)) for family in families]
        factors = [term.factor() for term in self._terms({}, {})]
        return JunctionTree([*factors, *together], (), self._progress)

    def idle_signs(self) -> list[Node]:
        """Return the signs that move nothing, for want of a second row."""
        return [
            sign
            for sign, options in self._options.items()
            if not any(seen and self.likelihood(sign, seen) for _, seen in options)
        ]

    def lacks_rows(self, sign: Node) -> bool:
        """Say whether some state of a sign's causes has no row, and counts as the average."""
        table, options = self.families[sign].table, self._options[sign]
        found = (table.likelihood(seen) for _, seen in options if seen)
        return any(not each.whole and (each.cells[:, 0] > 0).any() for each in found)

    def uncovered(self, node: Node) -> DirectedRule | None:
        """Return a rate that meets another with no reference, in a state that can come about."""
        rows = self.families[node].table.rows
        if not (self.scenarios and any(row.uncovered for row in rows)):
            return None
        possible = compress(rows, self.row_chances(node))
        return next(filter(None, (row.uncovered for row in possible)), None)

    def is_value(self, atom: Atom) -> bool:
        return signature(atom) in self._evaluator.rulebook.attributes.domains

    def overlap_powers(self, findings: Findings) -> dict[Node, float]:
        """Return the power of each sign's likelihood, if those of the same causes overlap."""
        if self._evaluator.rulebook.settings.signs == "independent":
            return {}
        spreads: defaultdict[frozenset[Node], dict[Node, float]] = defaultdict(dict)
        for sign, seen in findings.items():
            if (found := self.likelihood(sign, seen)) and (spread := found.spread()):
                spreads[frozenset(self.direct_causes(sign))][sign] = spread
        return {
            sign: spread / hypot(*group.values())
            for group in spreads.values()
            if len(group) > 1
            for sign, spread in group.items()
        }

    def direct_causes(self, node: Node) -> list[Node]:
        """Return the variables that its rules read, directly or through helper atoms."""

        def read(each: Node) -> Iterator[Node]:
            if each is node or is_hidden(each):
                owners = (self._owners.get(n, n) for n in _read_by(self.rules[each]))
                yield from (owner for owner in owners if owner in self.states)

        return [each for each in reachable([node], read)[1:] if not is_hidden(each)]

    def events(self, node: Node, value: object) -> tuple[Event, Event]:
        """Return the events that the variable surely has the value, and that it may have."""
        states = self.states[node]
        surely, maybe = [s == {value} for s in states], [value in s for s in states]
        return Event(node.label, np.array(surely)), Event(node.label, np.array(maybe))

    def evidence(
        self, wanted: Sequence[tuple[Node, object]], scenario: Scenario, overlapping: bool = True
    ) -> Array:
        """Return a row of c and d for each of these values of variables."""
        events = [event for each in wanted for event in self.events(*each)]
        # Most variables are never unknown, and then the two events are one.
        distinct = {(event.name, event.allowed.tobytes()): event for event in events}
        numbers = {key: number for number, key in enumerate(distinct)}
        found = scenario.solved.log_odds(list(distinct.values()))
        if overlapping and (powers := self.overlap_powers(scenario.findings)):
            tempered = RangedNetwork(self._terms(scenario.findings, powers), self._progress)
            other = tempered.log_odds(list(distinct.values()))
            found[:, 0] = np.minimum(found[:, 0], other[:, 0])
            found[:, 2] = np.maximum(found[:, 2], other[:, 2])
        rows = found[[numbers[event.name, event.allowed.tobytes()] for event in events]]
        return chances_from(np.stack([rows[0::2, 0], -rows[1::2, 2]], axis=1))

    def beliefs(self) -> dict[Node, Belief]:
        """Return the posterior of each variable. All are contradictions if the signs cannot be."""
        frames = {node: self.families[node].table.frame for node in self.states}
        wanted = [
            (n, v) for n, frame in frames.items() for v in (frame[:1] if frame is YES_NO else frame)
        ]
        found = dict(zip(wanted, self._mixed(wanted), strict=True))
        beliefs: dict[Node, Belief] = {}
        for node, frame in frames.items():
            conflict = self._conflict(node)
            values = {v: found[node, v] for v in frame if (node, v) in found}
            if conflict:
                values = {v: belief._replace(conflict=conflict) for v, belief in values.items()}
            if self.stated and self.scenarios:
                values = {v: Posterior.around(self._centre(node, v), b) for v, b in values.items()}
            others = values.get(OTHER, UNKNOWN)._replace(c=0.0)
            beliefs[node] = (
                values[None] if frame is YES_NO else JointBelief.of(values, others, True)
            )
        return beliefs

    def _centre(self, node: Node, value: object) -> float:
        marginal = self.marginal(node)
        return sum(float(marginal @ event.allowed) for event in self.events(node, value)) / 2

    def _mixed(self, wanted: list[tuple[Node, object]]) -> list[Belief]:
        if not self.scenarios:
            return [CONTRADICTION] * len(wanted)
        each = np.array([self.evidence(wanted, scenario) for scenario in self.scenarios])
        shares = [scenario.share for scenario in self.scenarios]
        mixed = np.average(each, axis=0, weights=shares)
        mixed = np.where((each == 1).all(axis=0), 1.0, np.minimum(mixed, ALMOST_CERTAIN))
        errors = np.full(len(wanted), max((c.error for c in self.clusters), default=0.0))
        if prod(map(len, self._options.values())) > _MOST_SCENARIOS:
            variance = np.average((each - mixed) ** 2, axis=0, weights=shares).max(axis=1)
            errors = np.hypot(errors, np.sqrt(variance) / sqrt(_MOST_SCENARIOS))
        return [
            Belief(c, d, 0.0, "estimate", error) if error > ROUNDING_SLACK else Belief(c, d)
            for (c, d), error in zip(mixed.tolist(), errors.tolist(), strict=True)
        ]

    def _conflict(self, node: Node) -> float:
        conflicts = self.families[node].table.conflicts
        if not (conflicts.any() and self.scenarios):
            return 0.0
        return min(float(self.row_chances(node) @ conflicts), ALMOST_CERTAIN)

    def row_chances(self, node: Node) -> Array:
        """Return the chance of each state of a node's parents, given all the signs."""
        scope = self.families[node].scope
        return self.joint(scope).reshape(-1) if scope else np.ones(1)

    @property
    def variables(self) -> Collection[Node]:
        """The nodes that have a posterior, which none has if the signs are impossible."""
        return self.states if self.scenarios else ()

    def marginal(self, node: Node) -> Array:
        """Return the chance of each state of a variable, by the centres of the rows."""
        return marginal_over(self.scenarios, node)

    def joint(self, names: Sequence[str]) -> Array:
        """Return the posterior of these variables together, with an axis for each."""
        parts = [
            each.share * JunctionTree(each.solved.factors, names, self._progress).kept_joint()
            for each in self.scenarios
        ]
        found: Array = np.sum(parts, axis=0)
        return found


def marginal_over(scenarios: Sequence[Scenario], node: Node) -> Array:
    """Return the chance of each state of a variable, with the scenarios mixed in their shares."""
    found: Array = np.sum([s.share * s.solved.tree.marginal(node.label) for s in scenarios], axis=0)
    return found


def is_hidden(node: Node) -> bool:
    """Say whether it stands for a part of some rule, such as a `|`, and for nothing with a name."""
    return is_helper(named_predicate(node.signature[0]))


def reading(state: State, value: object, frame: Frame) -> Belief:
    """Return the belief in one value. One that nothing mentions is never true."""
    if value not in frame:
        return UNKNOWN if OTHER in state else FALSE
    return FALSE if value not in state else TRUE if len(state) == 1 else UNKNOWN


def _read_by(rules: list[GroundRule]) -> list[Node]:
    return list({node: None for ground in rules for _, node in ground.literals()})


def _options(stated: Belief, frame: Frame) -> list[tuple[float, State | None]]:
    """Return each way that a sign may be, with its share. None stands for nothing being known."""
    beliefs = (
        [stated, stated.negated()] if frame is YES_NO else [value_of(stated, v) for v in frame]
    )
    pairs = list(zip(frame, beliefs, strict=True))
    found: list[tuple[float, State | None]] = [(b.c, frozenset([v])) for v, b in pairs if b.c]
    still_open = frozenset(v for v, b in pairs if b.range.width > ROUNDING_SLACK)
    if still_open:
        found.append(
            (1 - sum(b.c for b in beliefs), still_open if len(still_open) < len(frame) else None)
        )
    return found


def _context_term(parent: Parent, chances: Array) -> Term:
    row = chances[np.newaxis]
    return Term(
        (parent.name,), chances.shape, RangedTable(row, row, row, row, [Figure(None, False)])
    )
