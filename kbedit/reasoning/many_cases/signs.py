"""Evidence that flows back from signs through a network, for many cases at once.

The reasoner builds the network once, with every sign stated. Each sign's table then gets an axis
for the case, and a sign that is blank is as likely in one state as in another.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from kbedit.bayes.factors import LEAST_WEIGHT, Array
from kbedit.bayes.ranges import Event, RangedNetwork, RangedTable, Term
from kbedit.bayes.shifts import chances_from
from kbedit.language.syntax.diagnostics import errors_among
from kbedit.language.syntax.statements import Subject
from kbedit.language.syntax.terms import Atom, Constant
from kbedit.reasoning.defeat.classes import OTHER, YES_NO, Frame
from kbedit.reasoning.evaluation.networks.network import Network
from kbedit.reasoning.evaluation.networks.tables import State
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.many_cases.columns import ManyBeliefs, Stated, Way, certain_fact
from kbedit.reasoning.program.compiled_rules import attribute_node
from kbedit.reasoning.reasoner import Reasoner

_CELLS_AT_ONCE = 1_000_000


class _Sign:
    """A sign's likelihood in each way that it is stated. A blank says nothing."""

    def __init__(self, network: Network, node: Node, states: Sequence[State | None]) -> None:
        self._family = family = network.families[node]
        self.causes = frozenset(network.direct_causes(node))
        self._figures = [row.figure for row in family.table.rows]
        self._cells = np.ones((4, len(self._figures), 1, len(states)))
        self.spreads, self.is_usable = np.zeros(len(states)), np.zeros(len(states), bool)
        for way, state in enumerate(states):
            found = network.likelihood(node, state) if state else None
            self.is_usable[way] = bool(state) and not found  # its rows tell no states apart
            if found and (table := found.whole) and not table.bounded.figures:
                cells = np.array([table.centres, table.lows, table.highs, table.seen])[..., :1]
                # Only the ratios matter, and many small factors would underflow.
                self._cells[..., way] = cells / (cells[0].max() or 1)
                self.spreads[way], self.is_usable[way] = found.spread(), True

    def term(self, ways: np.ndarray, powers: Array | None) -> Term:
        cells = self._cells if powers is None else np.log(self._cells)
        cells = cells.take(ways, axis=-1)  # indexing would put the cases outermost, which is slow
        centres, lows, highs, seen = cells if powers is None else np.exp(cells * powers)
        table = RangedTable(centres, lows, highs, seen, self._figures)
        return Term(self._family.scope, self._family.shape, table, True)


class ManySigns:
    """Solves a goal's network, where the cases differ only in signs on which nothing rests."""

    def __init__(self, reasoner: Reasoner, subject: Constant, goal: Atom, frame: Frame) -> None:
        self._reasoner, self._subject, self._frame = reasoner, subject, frame
        self._head = goal if frame is YES_NO else attribute_node(goal)

    def beliefs(
        self, given: Way, columns: Sequence[Stated], count: int, only_best: bool
    ) -> ManyBeliefs | None:
        """All the cases have the findings `given`. Return None if the network is not plain."""
        samples = [next(filter(certain_fact, each.ways), None) for each in columns]
        stated = [fact for way in samples if way for fact in way]
        self._reasoner.open_case([Subject(self._subject), *given, *stated])
        chainer = self._reasoner.forward()
        goal = chainer.find(self._head)
        network = goal and chainer.evaluator.network_of(goal)
        if not (goal and isinstance(network, Network) and self._is_plain(network, goal)):
            return None
        (scenario,), signs = network.scenarios, []
        findings, is_usable, is_stated = dict(scenario.findings), np.ones(count, bool), False
        for column, sample in zip(columns, samples, strict=True):
            is_blank = np.array([not way for way in column.ways])[column.codes]
            if sample is None:
                is_usable &= is_blank
                continue
            atom = sample[0].literal.atom
            node = chainer.find(attribute_node(atom) if network.is_value(atom) else atom)
            if node is None or findings.pop(node, None) is None:
                if node in network.rules or not self._is_harmless(network, column):
                    return None
                continue
            states = [_state(way, node, network.families[node].table.frame) for way in column.ways]
            signs.append((sign := _Sign(network, node, states), column.codes))
            is_usable &= is_blank | sign.is_usable[column.codes]
            is_stated |= ~is_blank
        for node, state in findings.items():
            signs.append((sign := _Sign(network, node, [state]), np.zeros(count, np.intp)))
            is_usable &= sign.is_usable[0]
        variables = [term for term in scenario.solved.terms if not term.is_sign]
        places = [network.states[goal].index(frozenset([value])) for value in self._frame]
        cases = np.flatnonzero(is_usable & is_stated)
        if self._frame is YES_NO:
            places = places[:1]
        ranged = None if only_best and len(places) > 1 else places
        queries = len(ranged or [None]) + 1
        found = ManyBeliefs.unsolved(self._frame, len(places), count)
        cells = scenario.solved.tree.cells + sum(t.table.lows.size for t in scenario.solved.terms)
        at_once = max(_CELLS_AT_ONCE // (queries * cells), 1)
        for start in range(0, len(cases), at_once):
            some = cases[start : start + at_once]
            ways = [(sign, codes[some]) for sign, codes in signs]
            with np.errstate(all="ignore"):  # a case that underflows is left unsolved
                if solved := self._solve(variables, ways, goal.label, ranged):
                    order = slice(None) if ranged else places
                    found.put(some, *(each[order] for each in solved[:3]), solved[3])
        return found

    def _is_plain(self, network: Network, goal: Node) -> bool:
        """Whether every variable has a value for sure, by rates that are precise or counted."""
        return (
            len(network.scenarios) == 1
            and not network.context
            and set(network.states.get(goal, ())) == {frozenset([each]) for each in self._frame}
            and network.states.keys().isdisjoint(network.stated)
            and all(len(state) == 1 for each in network.states.values() for state in each)
            and not any(each.table.conflicts.any() for each in network.families.values())
            and not any(each.table.presumes for each in network.families.values())
            and not any(t.table.bounded.figures for t in network.scenarios[0].solved.terms)
            and not errors_among(self._reasoner.problems())
        )

    def _is_harmless(self, network: Network, column: Stated) -> bool:
        """Whether a sign outside the network stays there, and cannot be impossible in any case."""
        atoms = {fact.literal.atom for way in column.ways for fact in way}
        is_one_node = len(atoms) == 1 or all(map(network.is_value, atoms))
        return is_one_node and all(each.strength.is_counted for each in self._reasoner.rules())

    def _solve(
        self,
        variables: list[Term],
        signs: list[tuple[_Sign, np.ndarray]],
        goal: str,
        places: list[int] | None,
    ) -> tuple[Array, Array, Array, Any] | None:
        """Return the low, the centre and the high of the states at these places, or of the best.

        Last come the cases that have a posterior.
        """

        def network(powers: dict[_Sign, Array]) -> RangedNetwork:
            terms = [sign.term(ways, powers.get(sign)) for sign, ways in signs]
            return RangedNetwork([*variables, *terms], lambda *_: self._reasoner.tick(), goal)

        if not (apart := network({})).is_possible:
            return None
        weights = apart.tree.kept_joint()
        centres, states = weights / weights.sum(axis=0), np.arange(len(weights))[:, np.newaxis]
        best = centres.argmax(axis=0)
        chosen = [best] if places is None else [np.full_like(best, each) for each in places]
        events = [Event(goal, states == each) for each in chosen]
        low, _, high = apart.log_odds(events).swapaxes(0, 1)
        if powers := self._overlap_powers(signs):
            lower, _, higher = network(powers).log_odds(events).swapaxes(0, 1)
            low, high = np.minimum(low, lower), np.maximum(high, higher)
        low, high = chances_from(low), 1 - chances_from(-high)
        ends = np.array([low, np.maximum(low, high)])
        if places is None:
            lows, highs = np.where(events[0].allowed, ends, centres)
        else:
            lows, highs, centres = *ends, centres[places]
        return lows, np.clip(centres, lows, highs), highs, (weights > LEAST_WEIGHT).all(axis=0)

    def _overlap_powers(self, signs: list[tuple[_Sign, np.ndarray]]) -> dict[_Sign, Array]:
        if self._reasoner.settings.signs == "independent":
            return {}
        groups: defaultdict[frozenset[Node], dict[_Sign, Array]] = defaultdict(dict)
        for sign, ways in signs:
            groups[sign.causes][sign] = sign.spreads[ways]
        return {
            sign: np.divide(spread, whole, out=np.ones_like(spread), where=spread > 0)
            for group in groups.values()
            if len(group) > 1
            for whole in [np.linalg.norm([*group.values()], axis=0)]
            for sign, spread in group.items()
        }


def _state(way: Way, node: Node, frame: Frame) -> State | None:
    """Return the one value of the frame that a cell states, if it does."""
    if not (fact := certain_fact(way)):
        return None
    if frame is YES_NO:
        return frozenset([None if fact.positive else OTHER]) if fact.atom == node.atom else None
    value = fact.atom.args[-1]
    return frozenset([value]) if fact.positive and value in frame and OTHER not in frame else None
