"""An atom's rules as a probability table: a row is what they give in one state of its parents."""

from collections.abc import Iterable, Sequence
from itertools import compress, product
from math import nan, prod
from operator import not_
from typing import NamedTuple

import numpy as np

from kbedit.bayes.factors import Array
from kbedit.bayes.ranges import Figure, RangedTable
from kbedit.belief.dempster import ignorance
from kbedit.belief.ranges import ROUNDING_SLACK, Belief, Range, cover
from kbedit.belief.values import Choice, value_of
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.defeat.classes import YES_NO, Frame, RateClass
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.ground_tallies import GroundTally
from kbedit.reasoning.grounding.relations import Node, Variant
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.program.compiled_rules import DirectedRule

MOST_ROWS = 4096
_MOST_PARENTS = 24
_MOST_KEPT = 20_000  # tables

State = frozenset[object]  # the values that are still possible; one, if the value is known


class TooManyRows(Exception):
    def __init__(self, node: Node) -> None:
        self.node = node


class Parent(NamedTuple):
    """A variable of the network, and what each of its states makes of the atoms that are read."""

    name: str
    nodes: tuple[Node, ...]
    states: tuple[tuple[Belief, ...], ...]


class Row(NamedTuple):
    """Each list has an entry for each value."""

    ranges: list[Range]
    centres: list[float] | None = None  # None if no rate applies, so that what is left is unknown
    rules: tuple[DirectedRule, ...] = ()  # those that fire
    seen: list[float] | None = None  # the bare frequencies, if it rests on counts alone
    conflict: float = 0.0
    uncovered: DirectedRule | None = None  # one of several rates that lack a reference
    presumes: bool = False  # it depends on which parents have evidence of their own

    @property
    def figure(self) -> Figure:
        return Figure(self.rules, self.seen is not None)

    def states(self, frame: Frame) -> dict[State, float]:
        """Return the chance of each state that the row can give."""
        chances = self.centres or [each.low for each in self.ranges]
        found = {frozenset([v]): p for v, p in zip(frame, chances, strict=True) if p}
        if self.centres is None and (left := ignorance(max(chances), sum(chances) - max(chances))):
            still_open = frozenset(v for v, r in zip(frame, self.ranges, strict=True) if r.width)
            found[still_open] = found.get(still_open, 0.0) + left
        return found

    def likelihood(self, marks: list[bool]) -> tuple[float, float, float, float]:
        """Return the centre, low, high and bare frequency of having one of the values marked."""
        inside = list(compress(self.ranges, marks))
        outside = list(compress(self.ranges, map(not_, marks)))
        span = inside[0]
        if len(inside) > 1:
            low = max(sum(r.low for r in inside), 1 - sum(r.high for r in outside))
            span = Range(low, min(sum(r.high for r in inside), 1 - sum(r.low for r in outside)))
        if self.centres is None and span == (0, 1):
            return nan, nan, nan, nan
        centre = sum(compress(self.centres, marks)) if self.centres else span.middle
        low, high = span if span.width > ROUNDING_SLACK else (centre, centre)
        return centre, low, high, sum(compress(self.seen, marks)) if self.seen else centre

    def given(self, marks: list[bool]) -> "Row":
        """Return the row for a variable that is known to have one of the values marked."""
        chances = self.centres or [each.low for each in self.ranges]
        kept = [p * is_marked for p, is_marked in zip(chances, marks, strict=True)]
        if sum(marks) == 1 or self.centres is None or not any(kept):
            return Row([Range(float(s and sum(marks) == 1), float(s)) for s in marks])
        inside = [r if s else Range(0.0, 0.0) for r, s in zip(self.ranges, marks, strict=True)]
        lows, highs = sum(r.low for r in inside), sum(r.high for r in inside)
        ranges = [
            Range(low and low / (low + highs - high), high and high / (high + lows - low))
            for low, high in inside
        ]
        centres = [p / sum(kept) for p in kept]
        return self._replace(ranges=ranges, centres=centres, seen=self.seen and centres)


class Likelihood(NamedTuple):
    """How likely what is stated of a sign is, in each state of its parents."""

    cells: (
        Array  # the centre, low, high and bare frequency in each state; NaN where there is no row
    )
    figures: list[Figure]
    whole: RangedTable | None  # if no state lacks a row

    def filled(self, chances: Array, may_deny: bool) -> "Likelihood | None":
        """Give each state with no row the average of the others, weighted by their chances.

        If the rows only rule states out, and `may_deny`, the rest keep their proportions. The
        result is None if the sign says the same of every state.
        """
        given = ~np.isnan(self.cells[:, 0]) & (chances > 0)
        rule_out = given.any() and not self.cells[given, 0].any()
        if may_deny and rule_out and chances[~given].any():
            average = 1.0
        elif len({self.figures[row] for row in np.flatnonzero(given)}) < 2:
            return None
        else:
            average = np.average(self.cells[given, 0], weights=chances[given])
        return _likelihood(np.where(np.isnan(self.cells), average, self.cells), self.figures)

    def spread(self) -> float:
        """Return the log of the largest ratio between two states that it does not rule out."""
        centres = self.cells[self.cells[:, 0] > 0, 0]
        return float(np.log(centres.max() / centres.min())) if len(centres) else 0.0

    def raised(self, power: float) -> "Likelihood":
        return _likelihood(np.where(self.cells > 0, self.cells**power, 0.0), self.figures)


def _likelihood(cells: Array, figures: list[Figure]) -> Likelihood:
    if np.isnan(cells).any():
        return Likelihood(cells, figures, None)
    centres, lows, highs, seen = cells.T
    lows, highs = np.minimum(lows, centres), np.maximum(highs, centres)
    pairs = ((centres, centres), (lows, highs), (highs, lows), (seen, seen))
    centres, lows, highs, seen = (np.stack([own, 1 - other], axis=1) for own, other in pairs)
    return Likelihood(cells, figures, RangedTable(centres, lows, highs, seen, figures))


class Table:
    """It names no individual, so all who have the same rules share it."""

    def __init__(self, frame: Frame, rows: list[Row]) -> None:
        self.frame, self.rows = frame, rows
        self._chances = [row.states(frame) for row in rows]
        self.states = tuple({state: None for each in self._chances for state in each})
        self.conflicts = np.array([row.conflict for row in rows])
        self.presumes = any(row.presumes for row in rows)
        self._ranged: dict[tuple[State, ...], RangedTable] = {}
        self._likelihoods: dict[State, Likelihood] = {}
        self._given: dict[State, Table] = {}
        self._waiting: dict[tuple[DirectedRule, ...], Table] = {}

    def ranged(self, states: tuple[State, ...]) -> RangedTable:
        """Return its numbers, with a column for each of these states."""
        if states not in self._ranged:
            centres = np.array(
                [[each.get(state, 0.0) for state in states] for each in self._chances]
            )
            lows, highs, seen = centres.copy(), centres.copy(), centres.copy()
            places = [
                (states.index(s), n)
                for n, v in enumerate(self.frame)
                if (s := frozenset([v])) in states
            ]
            for number, row in enumerate(self.rows):
                if row.centres and any(each.width > ROUNDING_SLACK for each in row.ranges):
                    for column, place in places:
                        lows[number, column], highs[number, column] = row.ranges[place]
                        seen[number, column] = (row.seen or row.centres)[place]
            lows, highs = np.minimum(lows, centres), np.maximum(highs, centres)
            figures = [row.figure for row in self.rows]
            self._ranged[states] = RangedTable(centres, lows, highs, seen, figures)
        return self._ranged[states]

    def likelihood(self, seen: State) -> Likelihood:
        if seen not in self._likelihoods:
            marks = [value in seen for value in self.frame]
            cells = np.array([row.likelihood(marks) for row in self.rows])
            self._likelihoods[seen] = _likelihood(cells, [row.figure for row in self.rows])
        return self._likelihoods[seen]

    def given(self, seen: State) -> "Table":
        """Return the table of a variable that is known to have one of these values."""
        if seen not in self._given:
            marks = [value in seen for value in self.frame]
            self._given[seen] = Table(self.frame, [row.given(marks) for row in self.rows])
        return self._given[seen]

    def waiting_for(self, rules: tuple[DirectedRule, ...]) -> "Table":
        """Return the table of a sign whose `otherwise` is among these rules, and waits for them.

        Any of them may yet give the row of a state that has none, so that row spans them all.
        For an attribute it may be anything.
        """
        if not rules or all(row.rules for row in self.rows):
            return self
        if rules not in self._waiting:
            spans = [Range(0.0, 1.0)] * len(self.frame)
            if self.frame is YES_NO:
                spans = [span := cover([rule.range for rule in rules]), span.negated()]
            total = sum(each.middle for each in spans)
            waiting = Row(spans, [each.middle / total for each in spans], rules)
            self._waiting[rules] = Table(self.frame, [r if r.rules else waiting for r in self.rows])
        return self._waiting[rules]


def table_of(
    evaluator: Evaluator,
    node: Node,
    rules: list[GroundRule],
    frame: Frame,
    parents: Sequence[Parent],
    is_cause: bool,
) -> Table:
    """Return the table for rules that read only these parents.

    In a cause of stated signs, a reason that overrides a rate still gives a probability.
    """
    check_size(node, parents)
    places = {n: (p, i) for p, parent in enumerate(parents) for i, n in enumerate(parent.nodes)}
    states = tuple(parent.states for parent in parents)
    shape = tuple(_shape(ground, places) for ground in rules), states, frame, is_cause
    kept: dict[object, Table] = evaluator.cache.setdefault("tables", {})

    def table(key: object) -> Table:
        if key not in kept:
            if len(kept) >= _MOST_KEPT:
                kept.clear()
            kept[key] = Table(frame, list(_rows(evaluator, node, rules, frame, parents, is_cause)))
        return kept[key]

    found = table(shape)
    return table((shape, evaluator.own_evidence.table_key(rules))) if found.presumes else found


def check_size(node: Node, parents: Sequence[Parent]) -> None:
    if prod(len(parent.states) for parent in parents) > MOST_ROWS or len(parents) > _MOST_PARENTS:
        raise TooManyRows(node)


def _shape(ground: GroundRule, places: dict[Node, tuple[int, int]]) -> object:
    read = tuple([(form, places[node]) for form, node in ground.literals()])
    sizes = (ground.weights, ground.threshold) if isinstance(ground, GroundTally) else ()
    split = len(ground.premises), tuple(map(len, ground.exceptions))
    return ground.directed, ground.directed.evidence, read, split, sizes


def _rows(
    evaluator: Evaluator,
    node: Node,
    rules: list[GroundRule],
    frame: Frame,
    parents: Sequence[Parent],
    is_cause: bool,
) -> Iterable[Row]:
    every_state = list(product(*(range(len(parent.states)) for parent in parents)))
    applying: dict[tuple[int, ...], list[GroundRule]] = {state: [] for state in every_state}
    for ground in rules:
        for state in product(*(_states_meeting(ground, parent) for parent in parents)):
            applying[state].append(ground)
    fixed = {node: Variant(node) for parent in parents for node in parent.nodes}
    head, rows = Variant(node, " row"), dict[object, Row]()
    for state, own in applying.items():
        for parent, number in zip(parents, state, strict=True):
            for read, belief in zip(parent.nodes, parent.states[number], strict=True):
                fixed[read].belief = belief
        key = tuple((g, *(fixed[n].belief for n in g.inputs())) for g in own)
        if key not in rows:
            rewired = [ground.rewired(head, fixed.__getitem__) for ground in own]
            try:
                active = evaluator.evaluate(head, rewired, frame=frame).active
                presumes = bool(evaluator.ranking(own).presumed)
                rows[key] = _row(head.belief, active, is_cause)._replace(presumes=presumes)
            finally:
                evaluator.forget([head])
        yield rows[key]


def _states_meeting(ground: GroundRule, parent: Parent) -> list[int]:
    wanted = [(form, parent.nodes.index(n)) for form, n in ground.premises if n in parent.nodes]
    return [
        number
        for number, beliefs in enumerate(parent.states)
        if all(chance(form, beliefs[place]) for form, place in wanted)
    ]


def gives_a_probability(rule: DirectedRule) -> bool:
    """Say whether it is a rate or a two-sided fact, which makes its atom a variable."""
    own = rule.compiled
    return (own.is_rate or (own.rule is None and own.strength.is_rate)) and any(rule.evidence)


def _row(belief: Belief, active: ActiveRules, is_cause: bool) -> Row:
    if active.frame is YES_NO:
        ranges = [belief.range, belief.negated().range]
    else:
        ranges = [value_of(belief, value).range for value in active.frame]
    rules = tuple(ground.directed for ground in active.firing if any(ground.directed.evidence))
    row = Row(ranges, None, rules, None, belief.conflict, active.lacks_a_reference())
    deciding = (ground.directed for ground in active.live) if is_cause else rules
    total = sum(each.middle for each in ranges)
    untried = tuple(g.directed for g in active.firing if g.directed.compiled.is_rate)
    if untried and not rules:  # all that it lacks is trials, so it may be anything
        even = [1 / len(ranges)] * len(ranges)
        return row._replace(centres=even, rules=untried, seen=even)
    if belief.status == "contradiction" or not any(map(gives_a_probability, deciding)):
        return row
    own = active.sole_class()
    if not (own and _are_alike(ranges, own.distribution.ranges)):
        return row._replace(centres=[each.middle / total for each in ranges])
    kept = [c if r.high else 0.0 for c, r in zip(own.distribution.centres, ranges, strict=True)]
    centres = [centre / sum(kept) for centre in kept]
    return row._replace(centres=centres, rules=own.rules, seen=_frequencies(own, centres))


def _frequencies(own: RateClass, centres: list[float]) -> list[float] | None:
    """Return how often each value was seen, if the class rests on one count for each."""
    studies = [each for each in own.studies if each]
    if any(len(each) > 1 or not each[0].compiled.strength.is_counted for each in studies):
        return None
    shares = [each[0].rate.centre(0, 0) if each else None for each in own.studies]
    # The values that have no count share what is left, as their centres do.
    left = max(1 - sum(filter(None, shares)), 0.0)
    others = sum(c for c, share in zip(centres, shares, strict=True) if share is None)
    found = [
        c and left * c / others if s is None else s for c, s in zip(centres, shares, strict=True)
    ]
    return [share / sum(found) for share in found] if any(found) else centres


def _are_alike(found: list[Range], own: list[Range]) -> bool:
    pairs = zip(found, Choice.of(own).ranges(), strict=True)
    return all(abs(a.low - b.low) + abs(a.high - b.high) < 1e-9 for a, b in pairs)
