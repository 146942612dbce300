"""One network solved for many cases, which differ only in signs on which nothing rests.

Each sign's table gets an axis for the case, and a blank is as likely in one state as in another.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from kbedit.bayes.factors import LEAST_WEIGHT, Array
from kbedit.bayes.ranges import Event, RangedNetwork, RangedTable, Term
from kbedit.bayes.shifts import chances_from
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.evaluation.networks.network import Network
from kbedit.reasoning.evaluation.networks.tables import State
from kbedit.reasoning.grounding.relations import Node

_CELLS_AT_ONCE = 1_000_000


def can_be_batched(network: Network) -> bool:
    """Say whether every variable has a value for sure, by rows that no sign can alter."""
    return (
        len(network.scenarios) == 1
        and network.states.keys().isdisjoint(network.stated)
        and all(len(state) == 1 for each in network.states.values() for state in each)
        and not any(f.table.conflicts.any() or f.table.presumes for f in network.families.values())
    )


class Sign:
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


class Batch(NamedTuple):
    """Each sign comes with the way that it is stated in each case. No row may be bounded."""

    evaluator: Evaluator
    network: Network
    variables: list[Term]
    signs: list[tuple[Sign, np.ndarray]]

    def ranges(
        self, goal: Node, places: list[int], cases: np.ndarray, only_best: bool = False
    ) -> Iterator[tuple[np.ndarray, Array, Array, Array, Any]]:
        """Yield some cases at a time, with the low, centre and high of the states at these places.

        Last come flags for the cases that have a posterior. With `only_best`, all but the
        likeliest state may have no width.
        """
        ranged = None if only_best and len(places) > 1 else places
        whole = self.network.scenarios[0].solved
        cells = whole.tree.cells + sum(term.table.lows.size for term in whole.terms)
        at_once = max(_CELLS_AT_ONCE // ((len(ranged or [None]) + 1) * cells), 1)
        for start in range(0, len(cases), at_once):
            some = cases[start : start + at_once]
            part = self._replace(signs=[(sign, ways[some]) for sign, ways in self.signs])
            with np.errstate(all="ignore"):  # a case that underflows is left unsolved
                solved = part._solve(goal.label, ranged)
            if solved:
                lows, centres, highs = (each if ranged else each[places] for each in solved[:3])
                yield some, lows, centres, highs, solved[3]

    def _solve(self, goal: str, places: list[int] | None) -> tuple[Array, Array, Array, Any] | None:
        def network(powers: dict[Sign, Array]) -> RangedNetwork:
            terms = [sign.term(ways, powers.get(sign)) for sign, ways in self.signs]
            return RangedNetwork([*self.variables, *terms], lambda *_: self.evaluator.tick(), goal)

        if not (apart := network({})).is_possible:
            return None
        weights = apart.tree.kept_joint()
        centres, states = weights / weights.sum(axis=0), np.arange(len(weights))[:, np.newaxis]
        best = centres.argmax(axis=0)
        chosen = [best] if places is None else [np.full_like(best, each) for each in places]
        events = [Event(goal, states == each) for each in chosen]
        low, _, high = apart.log_odds(events).swapaxes(0, 1)
        if powers := self._overlap_powers():
            lower, _, higher = network(powers).log_odds(events).swapaxes(0, 1)
            low, high = np.minimum(low, lower), np.maximum(high, higher)
        low, high = chances_from(low), 1 - chances_from(-high)
        ends = np.array([low, np.maximum(low, high)])
        if places is None:
            lows, highs = np.where(events[0].allowed, ends, centres)
        else:
            lows, highs, centres = *ends, centres[places]
        return lows, np.clip(centres, lows, highs), highs, (weights > LEAST_WEIGHT).all(axis=0)

    def _overlap_powers(self) -> dict[Sign, Array]:
        if self.evaluator.rulebook.settings.signs == "independent":
            return {}
        groups: defaultdict[frozenset[Node], dict[Sign, Array]] = defaultdict(dict)
        for sign, ways in self.signs:
            groups[sign.causes][sign] = sign.spreads[ways]
        return {
            sign: np.divide(spread, whole, out=np.ones_like(spread), where=spread > 0)
            for group in groups.values()
            if len(group) > 1
            for whole in [np.linalg.norm([*group.values()], axis=0)]
            for sign, spread in group.items()
        }
