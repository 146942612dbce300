"""The records of a network, for one value of one of its variables or for one of its signs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from math import exp, prod
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from kbedit.bayes.errors import ModelTooWide
from kbedit.bayes.factors import Array
from kbedit.bayes.junction_tree import JunctionTree
from kbedit.belief.ranges import FALSE, TRUE, Belief, Range
from kbedit.belief.values import JointBelief, is_sure
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Atom, Constant, Form, Literal, Variable
from kbedit.reasoning.defeat.classes import OTHER, YES_NO
from kbedit.reasoning.evaluation.dependence import JointSource
from kbedit.reasoning.evaluation.networks.network import Network, Scenario, is_hidden, marginal_over
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.compiled_rules import DirectedRule, is_helper, named_predicate
from kbedit.reasoning.trace import records
from kbedit.reasoning.trace.records import CauseState, Finding, NetworkTrace, Sign, TableRow
from kbedit.walks import reachable

_MOST_STEPS = 40  # signs taken one at a time; the last step takes all the weaker ones
_MOST_ROWS = 16  # the likeliest
_MOST_STATES = 8  # of a sign's causes, for its rates to be summed in full
_STEPS_SUMMED = 6
_FORMS = {TRUE: Form.TRUE, FALSE: Form.FALSE}

# Each variable's chances given one sign alone. Every atom of a network ranks its signs by these.
_alone: WeakKeyDictionary[Network, dict[str, dict[str, Array]]] = WeakKeyDictionary()


class _Route(NamedTuple):
    nodes: tuple[Node, ...]
    arrows: tuple[bool, ...]


def network_record(network: JointSource, node: Node, subject: Node) -> NetworkTrace:
    """`subject` is the node itself, or one value of the attribute that it stands for."""
    assert isinstance(network, Network)
    return _Recorder(network, node, subject).record()


class _Recorder:
    def __init__(self, network: Network, node: Node, subject: Node) -> None:
        self._network, self._node = network, node
        self._frame = frame = network.families[node].table.frame
        last = subject.args[-1] if frame is not YES_NO else None
        self._value: object = last if last in frame else OTHER
        self._idle = network.idle_signs()
        self._causes = {each: network.direct_causes(each) for each in network.families}

    def record(self) -> NetworkTrace:
        network, node = self._network, self._node
        beneath = (cause for sign in network.stated for cause in self._causes[sign])
        has_signs = node in reachable(beneath, self._causes.__getitem__)
        flowing = reachable(network.stated.keys() - self._idle, self._causes.__getitem__)
        reached = reachable([node], self._causes.__getitem__)[1:] if node in flowing else []
        found = NetworkTrace(
            self._findings([node] if node in network.stated else []),
            tuple(map(self._atom, self._causes[node])),
            tuple(map(self._atom, reached)),
            self._rules([node]),
            (),
            node in self._idle,
            () if network.scenarios else self._findings(network.stated),
        )
        if self._value not in self._frame or not network.scenarios:
            return found
        unstated = network.given([]) if network.stated else network.scenarios
        is_before = has_signs or node in network.stated
        found = found._replace(rows=tuple(self._rows(unstated[0] if is_before else None)))
        if node not in network.variables:
            return found
        overlaps = any(network.overlap_powers(each.findings) for each in network.scenarios)
        return found._replace(
            before=self._range(unstated),
            centre_before=self._centre(unstated),
            centre=self._centre(network.scenarios),
            signs=tuple(self._signs(unstated)) if has_signs else (),
            independent=self._range(network.scenarios) if overlaps else None,
        )

    def _atom(self, node: Node) -> Atom:
        is_attribute = self._network.families[node].table.frame is not YES_NO
        value = (Variable("value"),) * is_attribute
        return Atom(named_predicate(node.signature[0]), (*node.args, *value))

    def _findings(self, signs: Iterable[Node]) -> tuple[Finding, ...]:
        found: list[Finding] = []
        for sign in signs:
            stated, atom = self._network.stated[sign], self._atom(sign)
            if isinstance(stated, JointBelief):
                named = [
                    (atom.with_value(value), belief)
                    for value, belief in stated.values.items()
                    if isinstance(value, Constant)
                ]
                found += [each for each in named if each[1].c] or [e for e in named if e[1].d]
            else:
                found.append((atom, stated))
        return tuple(found)

    def _rules(self, nodes: Iterable[Node]) -> tuple[Rule, ...]:
        grounds = (ground for node in nodes for ground in self._network.rules[node])
        return _statements(rule for ground in grounds for rule in ground.directed.members)

    def _surely(self) -> NDArray[np.bool_]:
        """Mark the states in which the atom is true."""
        return self._network.events(self._node, self._value)[0].allowed

    def _centre(self, scenarios: Sequence[Scenario]) -> float:
        return min(float(marginal_over(scenarios, self._node)[self._surely()].sum()), 1.0)

    def _range(self, scenarios: Sequence[Scenario]) -> Range:
        """Return the range if the signs are independent."""
        wanted = [(self._node, self._value)]
        parts = [s.share * self._network.evidence(wanted, s, False)[0] for s in scenarios]
        c, d = np.sum(parts, axis=0)
        return Belief(float(c), float(d)).range

    def _in_order(self, routes: dict[Node, _Route], before: float) -> list[Node]:
        """Return the signs, strongest first. Uncertain ones come late, since they have no rates."""
        network = self._network
        known = _alone.setdefault(network, {})

        def weakness(sign: Node) -> tuple[bool, bool, float]:
            if sign.label not in known:
                solved = network.given([sign])
                known[sign.label] = {n.label: marginal_over(solved, n) for n in network.variables}
            alone = float(known[sign.label][self._node.label][self._surely()].sum())
            above, below = alone * (1 - before), before * (1 - alone)
            strength = abs(above - below) / max(above + below, 1e-300)
            return sign in self._idle, not is_sure(network.stated[sign]), -round(strength, 9)

        signs = sorted(network.stated, key=lambda sign: (len(routes[sign].nodes), sign.label))
        return sorted(signs[:_MOST_STEPS], key=weakness) + signs[_MOST_STEPS:]

    def _signs(self, earlier: list[Scenario]) -> Iterator[Sign]:
        """Take the signs one after another, so that their likelihood ratios multiply."""
        network, routes, before = self._network, self._routes(), self._centre(earlier)
        signs = self._in_order(routes, before)
        powers = network.overlap_powers(network.scenarios[0].findings)
        for number, sign in enumerate(signs[: _MOST_STEPS + 1]):
            step = signs[number:] if number == _MOST_STEPS else [sign]
            taken = signs[: number + len(step)]
            later = network.given(taken) if len(taken) < len(signs) else network.scenarios
            after, rates = self._centre(later), None
            is_idle = all(each in self._idle for each in step)
            if len(later) == len(earlier) == 1 and 0 < before < 1 and not is_idle:
                rates = self._rates(earlier[0], later[0])
            is_summed = rates and number < _STEPS_SUMMED and sign not in network.variables
            yield Sign(
                self._findings(step),
                self._rules(step),
                tuple(map(self._atom, routes[sign].nodes[1:-1])),
                routes[sign].arrows,
                before,
                after,
                rates,
                is_idle,
                any(map(self._lacks_rows, step)),
                tuple(self._states(sign, earlier[0], later[0])) if is_summed else (),
                tuple(self._mixture(sign, later)) if len(step) == 1 else (),
                powers.get(sign, 1.0),
            )
            before, earlier = after, later

    def _lacks_rows(self, sign: Node) -> bool:
        """Say whether some state of its causes that can come about has no rate for it."""
        network = self._network
        if not network.lacks_rows(sign):
            return False
        rows = zip(network.families[sign].table.rows, network.row_chances(sign), strict=True)
        return any(chance and not row.rules for row, chance in rows)

    def _rates(self, earlier: Scenario, later: Scenario) -> tuple[float, float] | None:
        """Each side is summed by itself, since one less a chance near 1 has lost its digits."""
        old, new = (each.solved.tree for each in (earlier, later))
        seen, label = exp(new.log_total - old.log_total), self._node.label
        sides = [
            (float(new.marginal(label)[side].sum()), float(old.marginal(label)[side].sum()))
            for side in (self._surely(), ~self._surely())
        ]
        if not all(before for _, before in sides):
            return None
        if_true, if_not = (min(seen * after / before, 1.0) for after, before in sides)
        return if_true, if_not

    def _states(self, sign: Node, earlier: Scenario, later: Scenario) -> Iterator[CauseState]:
        family, label = self._network.families[sign], self._node.label
        seen = later.findings.get(sign)
        likelihood = self._network.likelihood(sign, seen) if seen else None
        if not likelihood or prod(family.shape) > _MOST_STATES:
            return
        names = list(dict.fromkeys([*family.scope, label]))
        try:
            joint = JunctionTree(earlier.solved.factors, names).kept_joint()
        except ModelTooWide:
            return
        shape = [-1 if name == label else 1 for name in names]
        sides = [joint * side.reshape(shape) for side in (self._surely(), ~self._surely())]
        sides = [side.reshape(prod(family.shape), -1).sum(axis=1) / side.sum() for side in sides]
        for given, rate, if_true, if_not in zip(
            self._givens(sign), likelihood.cells[:, 0], *sides, strict=True
        ):
            if if_true or if_not:
                yield CauseState(given, float(rate), (float(if_true), float(if_not)))

    def _mixture(self, sign: Node, scenarios: list[Scenario]) -> Iterator[records.Scenario]:
        ways = defaultdict(list)
        for each in scenarios:
            ways[each.findings.get(sign)].append(each)
        frame, atom = self._network.families[sign].table.frame, self._atom(sign)
        for seen, own in ways.items() if len(ways) > 1 else ():
            share, value = sum(each.share for each in own), next(iter(seen or ()), None)
            given: tuple[Literal, ...] = ()
            if seen and frame is YES_NO:
                given = (Literal(atom, Form.TRUE if value == frame[0] else Form.FALSE),)
            elif seen and len(seen) == 1 and isinstance(value, Constant):
                given = (Literal(atom.with_value(value)),)
            chance = self._centre([each._replace(share=each.share / share) for each in own])
            yield records.Scenario(given, share, chance, 1 - chance, 0.0)

    def _routes(self) -> dict[Node, _Route]:
        """Return a shortest way to each sign: along the arrows if there is one, or else any."""
        causes, start = self._causes, self._node
        effects: defaultdict[Node, list[Node]] = defaultdict(list)
        for node in sorted(self._network.causes & causes.keys(), key=lambda each: each.label):
            for cause in () if is_hidden(node) else causes[node]:
                effects[cause].append(node)
        found: dict[Node, tuple[Node, ...]] = {start: (start,)}
        due = [start]
        for is_any_way in (False, True):
            due.sort(key=lambda each: len(found[each]))
            for node in due:
                for other in effects[node] + (causes[node] if is_any_way else []):
                    if other not in found:
                        found[other] = (*found[node], other)
                        due.append(other)
        routes = {sign: found.get(sign, (start, sign)) for sign in self._network.stated}
        return {
            sign: _Route(nodes, tuple(a in causes[b] for a, b in pairwise(nodes)))
            for sign, nodes in routes.items()
        }

    def _givens(self, node: Node) -> Iterator[tuple[Literal, ...]]:
        """Yield each state of the node's parents, in the order of its table."""
        parents, is_value = self._network.families[node].parents, self._network.is_value
        read = [each for parent in parents for each in parent.nodes]
        for state in product(*(parent.states for parent in parents)):
            beliefs = zip(read, (belief for each in state for belief in each), strict=True)
            given = [
                Literal(other.atom, _FORMS.get(belief, Form.UNKNOWN))
                for other, belief in beliefs
                if not is_helper(other.signature[0])
            ]
            # That an attribute has one value says that it has no other.
            named = {a.with_value("") for a, form in given if form is Form.TRUE and is_value(a)}
            yield tuple(
                each
                for each in given
                if each.form is Form.TRUE
                or not (is_value(each.atom) and each.atom.with_value("") in named)
            )

    def _rows(self, unstated: Scenario | None) -> Iterator[TableRow]:
        family, value = self._network.families[self._node], self._value
        place = self._frame.index(value)
        if unstated and family.scope:
            chances = JunctionTree(unstated.solved.factors, family.scope).kept_joint().reshape(-1)
        else:
            chances = self._network.row_chances(self._node)
        rows = zip(chances.tolist(), self._givens(self._node), family.table.rows, strict=True)
        for chance, given, row in sorted(rows, key=lambda row: -row[0])[:_MOST_ROWS]:
            members = ((rule, member) for rule in row.rules for member in rule.members)
            own = (m for rule, m in members if value in (m.value, None) or rule is m)
            centre = row.centres[place] if row.centres else None
            yield TableRow(given, chance, row.ranges[place], centre, _statements(own))


def _statements(rules: Iterable[DirectedRule]) -> tuple[Rule, ...]:
    """Return them as their supports name them, so that a rest is told as one."""
    compiled = (each.compiled for each in rules)
    named = (own for each in compiled for own in ([each] if each.rule else each.stated))
    return tuple({own.rule: None for own in named if own.rule})
