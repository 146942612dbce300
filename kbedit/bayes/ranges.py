"""Posteriors in a network whose rows are known only to within ranges.

The centres of the rows give the posterior. It is a ratio of two linear functions of any one row, so
the family marginals say how far it moves when that row goes to the end of its range (Van Allen,
Singh, Greiner and Hooper, Artificial Intelligence 172, 2008). Counted rows err independently, and
their shifts add in quadrature. But smoothing draws all their centres the same way, so the shift to
the bare frequencies adds in full. Any other range is a bound: all those rows go to their worst ends
together, and the network is solved again.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbedit.bayes.factors import CASE, Array, Factor
from kbedit.bayes.junction_tree import JunctionTree
from kbedit.bayes.shifts import DUST, CountedShifts, log_odds
from kbedit.progress import Progress

_QUERY = "\0query"  # a further variable, so that one tree answers many questions at once
_CELLS_AT_ONCE = 4_000_000
_MOST_CORNERS = 256
_MOST_MOVES = 6
_TRACE = 1e-40


class Figure(NamedTuple):
    """Where the numbers of a row come from. Rows with the same figure err together."""

    identity: Hashable
    is_counted: bool


class RangedTable:
    """Each array has a row for each state of the parents, and a column for each value.

    `seen` has the bare frequencies of the counted rows. Where a sign's table differs from case to
    case, it has only its first column, and a last axis for the case.
    """

    def __init__(
        self, centres: Array, lows: Array, highs: Array, seen: Array, figures: Sequence[Figure]
    ) -> None:
        self.centres, self.lows, self.highs, self.seen = centres, lows, highs, seen
        rows: defaultdict[Figure, list[int]] = defaultdict(list)
        for row in np.flatnonzero((highs > lows).reshape(len(lows), -1).any(axis=1)).tolist():
            rows[figures[row]].append(row)
        self.counted = _Rows(self, {f: each for f, each in rows.items() if f.is_counted})
        self.bounded = _Rows(self, {f: each for f, each in rows.items() if not f.is_counted})


class _Rows:
    """Some imprecise rows of a table, with those of one figure side by side."""

    def __init__(self, table: RangedTable, rows: dict[Figure, list[int]]) -> None:
        self.figures = list(rows)
        if not rows:
            return
        self._sizes = [len(each) for each in rows.values()]
        self._are_apart = max(self._sizes) == 1
        self._starts = np.cumsum([0, *self._sizes[:-1]])
        self._rows = np.concatenate(list(rows.values()))
        self._table, centres = table.centres, table.centres[self._rows]
        self._ends = ends = np.stack([table.lows[self._rows], table.highs[self._rows]])
        self._inverse = _ratio(np.ones_like(centres), centres)
        # When one value goes to an end, the others make room in proportion.
        self._own = (ends - centres) * self._inverse
        self._others = _ratio(centres - ends, 1 - centres)
        self._unsmoothed = (table.seen[self._rows] - centres) * self._inverse

    def effects(self, masses: Array) -> Array:
        """Return what each move of each figure adds to each query's mass: (query, figure, move)."""
        own = masses[:, self._rows, np.newaxis]
        added = own * _beside(self._own.swapaxes(0, 1), own)
        if own.shape[3] > 1:
            others = own.sum(axis=3, keepdims=True) - own
            added += others * _beside(self._others.swapaxes(0, 1), own)
        return self._by_figure(added).reshape(len(masses), len(self.figures), -1, *own.shape[4:])

    def biases(self, masses: Array) -> Array:
        """Return what each figure's bare frequencies add to each query's mass: (query, figure)."""
        own = masses[:, self._rows]
        return self._by_figure((own * _beside(self._unsmoothed, own)).sum(axis=2))

    def _by_figure(self, by_row: Array) -> Array:
        return by_row if self._are_apart else np.add.reduceat(by_row, self._starts, axis=1)

    def extremes(self, slopes: Array) -> Array:
        """Return for each query the whole table, with these rows as far up its slopes as can be."""
        slopes = np.add.reduceat(slopes[:, self._rows], self._starts, axis=1)
        order = np.argsort(-np.repeat(slopes, self._sizes, axis=1), axis=-1, kind="stable")
        lows, highs = self._ends
        room = np.take_along_axis((highs - lows)[np.newaxis], order, axis=-1)
        left = 1 - lows.sum(axis=-1, keepdims=True) - (room.cumsum(axis=-1) - room)
        added = np.empty_like(room)
        np.put_along_axis(added, order, np.clip(left * (left > DUST), 0, room), axis=-1)
        tables = np.repeat(self._table[np.newaxis], len(slopes), axis=0)
        tables[:, self._rows] = lows + added
        return tables


class Term(NamedTuple):
    """A variable's table, or the likelihood of a sign, whose two columns are for seen and not."""

    scope: tuple[str, ...]  # the parents, and then the variable unless it is a sign
    shape: tuple[int, ...]
    table: RangedTable
    is_sign: bool = False

    def factor(self, rows: Array | None = None) -> Factor:
        """Return the factor of its centres, or of other rows, which have an axis for the query."""
        array = self.table.centres if rows is None else rows
        if self.table.centres.ndim > 2:
            return Factor((*self.scope, CASE), array.reshape((*self.shape, -1)))
        scope = self.scope if rows is None else (_QUERY, *self.scope)
        cells = array[..., 0] if self.is_sign else array
        return Factor(scope, cells.reshape((*array.shape[:-2], *self.shape)))

    def masses(self, tree: JunctionTree, cases: tuple[str, ...] = ()) -> Array:
        """Return the weight of each query in each cell of the table."""
        joint = tree.family((_QUERY, *self.scope, *cases))
        shape = len(joint), len(self.table.centres), -1, *joint.shape[1 + len(self.scope) :]
        cells = joint.reshape(shape)
        is_padded = self.is_sign and not cases
        return np.concatenate([cells, np.zeros_like(cells)], axis=-1) if is_padded else cells


class Event(NamedTuple):
    """That a variable has one of the values marked True."""

    name: str
    allowed: NDArray[np.bool_]


class RangedNetwork:
    """The posterior given the signs among the terms. Raises ModelTooWide if it cannot be solved.

    Where the signs differ from case to case, only the one variable `asked` can be asked about, no
    row may be bounded, and events and results have a last axis for the case.
    """

    def __init__(self, terms: Sequence[Term], progress: Progress, asked: str | None = None) -> None:
        self.terms, self._progress = terms, progress
        self._sizes = {n: size for t in terms for n, size in zip(t.scope, t.shape, strict=True)}
        self.factors = [term.factor() for term in terms]
        self._cases = () if asked is None else (CASE,)
        self.tree = JunctionTree(self.factors, () if asked is None else (asked, CASE), progress)
        self.is_possible = self.tree.log_total > -inf
        self.is_precise = not any(t.table.counted.figures or t.table.bounded.figures for t in terms)

    def log_odds(self, events: Sequence[Event]) -> Array:
        """Return the low, the centre and the high of each event, as a row of three."""
        sides = np.array([self._sides(event) for event in events])
        centres = log_odds(sides[:, 0], sides[:, 1])
        found = np.repeat(centres[:, np.newaxis], 3, axis=1)
        if self.is_precise:
            return found
        # Working on the rarer side of each event loses no digits.
        doubtful = np.flatnonzero(np.isfinite(centres).reshape(len(events), -1).any(axis=1))
        at_once = max(_CELLS_AT_ONCE // self.tree.cells, 1)
        for start in range(0, len(doubtful), at_once):
            some = doubtful[start : start + at_once]
            rarer = [Event(events[n].name, events[n].allowed ^ (centres[n] > 0)) for n in some]
            shifts = self._shifts(rarer)
            down, up = np.where(centres[some] > 0, shifts[::-1], shifts)
            found[some, 0] -= down
            found[some, 2] += up
        return found

    def log_odds_given(self, events: Sequence[Event], conditions: Sequence[Event]) -> Array:
        """Return the centre of each event: a row as things are, then one given each condition.

        The row of an impossible condition is NaN.
        """
        at_once, found = max(_CELLS_AT_ONCE // self.tree.cells, 1), []
        for start in range(0, len(conditions), at_once):
            some = conditions[start : start + at_once]
            tree = self._for_each_query(self.factors, self._selecting(some))
            joints = {name: tree.family((_QUERY, name)) for name in {each.name for each in events}}
            sides = np.array([(joints[name] @ own, joints[name] @ ~own) for name, own in events])
            found.append(log_odds(sides[:, 0], sides[:, 1]).T[bool(start) :])
        return np.concatenate(found)

    def _selecting(self, events: Sequence[Event]) -> dict[str, Array]:
        """Return selectors for a query of every world, and then one for each event."""
        cases = events[0].allowed.shape[1:]
        selectors = {n: np.ones((len(events) + 1, s, *cases)) for n, s in self._sizes.items()}
        for query, event in enumerate(events, 1):
            selectors[event.name][query] = event.allowed
        return selectors

    def _sides(self, event: Event) -> tuple[Array, Array]:
        marginal = self.tree.kept_joint() if self._cases else self.tree.marginal(event.name)
        return (marginal * event.allowed).sum(axis=0), (marginal * ~event.allowed).sum(axis=0)

    def _shifts(self, events: Sequence[Event]) -> Array:
        """Return how far each event may fall, and how far it may rise, in log-odds."""
        tree = self._for_each_query(self.factors, self._selecting(events))
        weights = tree.kept_joint()
        chances = weights[1:] / weights[0]
        centres = log_odds(chances, 1 - chances)
        sampling = CountedShifts(chances)
        extremes: dict[int, Array] = {}
        for number, term in enumerate(self.terms):
            counted, bounded = term.table.counted, term.table.bounded
            if not (counted.figures or bounded.figures):
                continue
            masses = term.masses(tree, self._cases) / weights[0]
            if counted.figures:
                sampling.add(counted.figures, counted.effects(masses), counted.biases(masses))
            if bounded.figures:
                gains = masses[1:] - chances[:, np.newaxis, np.newaxis] * masses[0]
                slopes = _ratio(gains, term.table.centres)
                extremes[number] = bounded.extremes(np.concatenate([-slopes, slopes]))
        shifts = sampling.total()
        starts = [extremes] * bool(extremes)
        if len(extremes) > 1:  # then there may be several peaks
            starts.append(self._best_corners(events, list(extremes)))
        bounds = [self._climb(events, centres, start) for start in starts]
        found: Array = shifts + np.max([np.zeros_like(shifts), *bounds], axis=0)
        return found

    def _best_corners(self, events: Sequence[Event], bounded: list[int]) -> dict[int, Array]:
        """Try the bounded rows at random ends, and keep the worst and best for each event."""
        count = min(max(_CELLS_AT_ONCE // 20 // self.tree.cells, 2), _MOST_CORNERS)
        random, corners = np.random.default_rng(0), {}
        for number in bounded:
            table = self.terms[number].table
            corners[number] = table.bounded.extremes(
                random.normal(size=(count, *table.centres.shape))
            )
        factors = [term.factor(corners.get(number)) for number, term in enumerate(self.terms)]
        every = {name: np.ones((count, size)) for name, size in self._sizes.items()}
        tree = self._for_each_query(factors, every)
        chosen = np.zeros((2, len(events)), np.intp)
        for place, (name, allowed) in enumerate(events if tree.log_total > -inf else ()):
            joint = tree.family((_QUERY, name))
            chances = _ratio(joint[:, allowed].sum(axis=1), joint.sum(axis=1))
            chosen[:, place] = chances.argmin(), chances.argmax()
        return {number: tables[chosen.reshape(-1)] for number, tables in corners.items()}

    def _climb(self, events: Sequence[Event], centres: Array, extremes: dict[int, Array]) -> Array:
        """Return the shifts that bounded rows allow. Each query makes one event low or high.

        Moving one row can turn the slope of another, so the rows are moved until they settle.
        """
        count = 2 * len(events)
        signs = np.repeat([-1, 1], len(events))
        selectors = {name: np.ones((2 * count, size)) for name, size in self._sizes.items()}
        for query, event in enumerate([*events, *events]):
            selectors[event.name][query] = event.allowed
            selectors[event.name][count + query] = ~event.allowed
        best = np.zeros(count)
        for _ in range(_MOST_MOVES):
            # A trace of the centres keeps every cell above 0, so that it still shows its slope.
            tables = {
                number: np.tile(rows + _TRACE * self.terms[number].table.centres, (2, 1, 1))
                for number, rows in extremes.items()
            }
            factors = [term.factor(tables.get(number)) for number, term in enumerate(self.terms)]
            tree = self._for_each_query(factors, selectors)
            yes, no = tree.kept_joint().reshape(2, count)
            reached = signs * (log_odds(yes, no) - np.tile(centres, 2))
            best = np.maximum(best, np.where(np.isnan(reached), inf, reached))
            moved = {}
            for number, rows in tables.items():
                masses = _ratio(self.terms[number].masses(tree), rows)
                sides = _ratio(masses, np.concatenate([yes, no])[:, np.newaxis, np.newaxis])
                slopes = signs[:, np.newaxis, np.newaxis] * (sides[:count] - sides[count:])
                moved[number] = self.terms[number].table.bounded.extremes(
                    slopes * (abs(slopes) > DUST)
                )
            if all(np.array_equal(moved[number], rows) for number, rows in extremes.items()):
                break
            extremes = moved
        return np.where(best > -np.log(_TRACE) / 2, inf, best).reshape(2, -1)

    def _for_each_query(self, factors: list[Factor], selectors: dict[str, Array]) -> JunctionTree:
        selecting = [Factor((_QUERY, n, *self._cases), array) for n, array in selectors.items()]
        return JunctionTree([*factors, *selecting], (_QUERY, *self._cases), self._progress)


def _beside(figures: Array, masses: Array) -> Array:
    """Give a table's figures an axis for the case, if only the masses have one."""
    return figures[..., np.newaxis] if masses.ndim - figures.ndim > 1 else figures


def _ratio(above: Array, below: Array) -> Array:
    found: Array = np.divide(above, below, out=np.zeros_like(above), where=below > 0)
    return found
