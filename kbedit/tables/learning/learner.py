"""Learn classes one at a time: each time the one that most raises the pooled likelihood."""

from bisect import insort
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from kbedit.belief.ranges import cover
from kbedit.belief.rates import Rate, distribution
from kbedit.belief.trials import effective_gullibility, range_from_trials
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Comparison, Condition, Variable
from kbedit.tables.cases import CaseTable, Column, Value
from kbedit.tables.cell_tests import Rows
from kbedit.tables.learning.pooled import PooledFit, RowClass
from kbedit.tables.learning.search import Narrowing, Search
from kbedit.tables.learning.splits import Figures, Splits

MOST_COLUMNS = 4  # that one class reads

# What a class must gain, in log-likelihood. tests/benchmarks/tables.py names the tables on which
# these were chosen.
RULE_CHARGE = 0.2  # for each of its rules
COLUMN_CHARGE = 0.7  # for each column after its first
CUT_CHARGE = 0.2  # for a threshold, times the log of the number tried
LOSS_CHARGE = 0.001  # times all that is left to gain, so that a long table's small change is let go
TWO_VALUES = 1.7  # the charges are this much higher for a target of two values
WORTH_A_RULE = 1.5  # what a value must gain to get a rate of its own in a class

# Each class is narrowed by its most promising tests, and the best of all those are pooled in full.
TESTS_PER_CLASS = 30
TESTS_TO_PAIR = 10
SHORTLIST = 80
SHORTLIST_ROWS = 2000  # with more, promise is a surer guide, and the list shrinks to a quarter
STILL_GOOD = 0.7  # a shortlist serves while its best gains this share of what its first did


class Candidate(NamedTuple):
    classes: list[RowClass]  # the class, and any rest that it leaves
    values: tuple[Value, ...]  # that get a rule; the others share what those leave
    gain: float  # less the charges
    charge: float  # the part of those that is not for its rules


class Learner:
    """Sees only the given rows, which all have one of the target's `values`."""

    def __init__(
        self,
        table: CaseTable,
        target: Column,
        values: Sequence[Value],
        subject: Variable,
        rows: Sequence[int],
        settings: Settings,
        pulse: Callable[[], None],
    ) -> None:
        self._rows, self._settings, self._pulse = np.array(rows), settings, pulse
        self._table_size = len(table)
        self._values = values
        places = {value: place for place, value in enumerate(self._values)}
        outcomes = np.array([places[target.cells[row]] for row in rows])  # type: ignore[index]
        self._actual = np.eye(len(places))[outcomes]
        g = effective_gullibility(settings.g, settings.method)
        self._prior_trials = 1 / min(max(g, 1e-3), 1e3)
        columns = [column for column in table.columns if column is not target]
        self._scale = TWO_VALUES if len(places) == 2 else 1
        self._search = Search(
            Splits(columns, rows, negations=True), pulse, self._scale * CUT_CHARGE
        )
        everyone = np.ones(len(rows), dtype=bool)
        rates = self._rates(self._counts(everyone), range(len(places)))
        base = distribution(rates, None, self._prior_trials)
        self._pool = PooledFit(RowClass(subject, (), frozenset(), everyone, base), outcomes)

    def know(self, rule: Rule, rows: Sequence[int], if_it_helps: bool = False) -> bool:
        """Take the class of a rule, with its rows, and tell whether it was taken.

        General ones come first. `if_it_helps` takes it only if the rows are then likelier.
        """
        within = np.bincount(rows, minlength=self._table_size)[self._rows] > 0
        columns = frozenset(atom.predicate for atom in atoms_in(rule.premises))
        subject, rates = rule.conclusions[0].atom.args[0], self._pool.classes[0].rates
        new, _ = self._rated(RowClass(subject, rule.premises, columns, within, rates))
        charge = self._scale * RULE_CHARGE
        if not within.any() or (if_it_helps and self._pool.gain(new) <= charge):
            return False
        self._pool.add(new)
        return True

    def learn(self, refused: Collection[tuple[Condition, ...]] = ()) -> Iterator[Candidate]:
        """Each class as it is taken, until none is worth its charge."""
        while waiting := self.candidates(refused):
            enough = STILL_GOOD * waiting[0].gain
            while waiting and waiting[0].gain >= enough:
                # A gain seldom rises as classes are added, so only the best is worked out again.
                first, *waiting = waiting
                best = self._candidate(first.classes[0], first.charge)
                if best and best.gain >= max([enough, *(each.gain for each in waiting[:1])]):
                    self._pool.add(best.classes)
                    yield best
                elif best:
                    insort(waiting, best, key=lambda each: -each.gain)

    def candidates(self, refused: Collection[tuple[Condition, ...]] = ()) -> list[Candidate]:
        """The classes worth adding next, best first, but for any like the refused premises."""
        length = SHORTLIST * min(max(SHORTLIST_ROWS / len(self._rows), 0.25), 1)
        rated = (self._candidate(*each) for each in islice(self._narrowed(refused), int(length)))
        return sorted((each for each in rated if each and each.gain > 0), key=lambda e: -e.gain)

    def _narrowed(
        self, refused: Iterable[tuple[Condition, ...]]
    ) -> Iterator[tuple[RowClass, float]]:
        """Yield new classes, the most promising first, each with the charge for its premises."""
        search, shapes = self._search, set(map(_shape, refused))
        seen, least = {each.bits for each in self._written()}, LOSS_CHARGE * self._pool.loss()
        for parent, narrowing in self._promising():
            premises = search.premises(narrowing, parent.premises, parent.subject)
            columns = parent.columns | {search.splits[test].column.name for test in narrowing.tests}
            rows, shape = search.rows(parent.rows, narrowing), _shape(premises)
            new = RowClass(parent.subject, premises, columns, rows, parent.rates)
            if new.bits not in seen and shape not in shapes and len(columns) <= MOST_COLUMNS:
                seen.add(new.bits)
                shapes.add(shape)
                length = self._scale * COLUMN_CHARGE * (len(columns) - 1)
                yield new, least + length + search.charge(narrowing)

    def _promising(self) -> list[tuple[RowClass, Narrowing]]:
        def cost(each: tuple[RowClass, Narrowing]) -> float:
            return COLUMN_CHARGE * len(each[0].columns) - each[1].gain

        search = self._search
        figures = np.hstack([self._actual, self._pool.chances()], dtype=np.float32)
        found = [
            (parent, one)
            for parent in self._written()
            for one in search.singles(parent.rows, figures, _surprise, TESTS_PER_CLASS)
        ]
        for parent, one in sorted(found, key=cost)[:TESTS_TO_PAIR]:
            found += ((parent, two) for two in search.paired(parent.rows, figures, _surprise, one))
        return sorted(found, key=cost)

    def _candidate(self, new: RowClass, charge: float) -> Candidate | None:
        """Return None for a class that is known, or that the reasoner would find too vague."""
        self._pulse()
        counts, usual = self._counts(new.rows), self._parent(new).rates.ranges
        classes, stated = self._rated(new)
        rates = zip(self._rates(counts, stated), usual, strict=True)
        if all(rate.is_too_vague(other) for rate, other in rates if rate):
            return None
        if any(each.bits == new.bits for each in self._written()):
            return None
        gain = self._pool.gain(classes) - charge - self._scale * RULE_CHARGE * len(stated)
        values = tuple(self._values[at] for at in sorted(stated, key=lambda at: -counts[at]))
        return Candidate(classes, values, gain, charge)

    def _rated(self, new: RowClass) -> tuple[list[RowClass], list[int]]:
        """Return it with its rates, and any rest, and the places of the values that get a rule."""
        parent, counts = self._parent(new), self._counts(new.rows)
        stated = self._worth_a_rule(counts, np.array(parent.rates.centres))
        rates = distribution(self._rates(counts, stated), parent.rates, self._prior_trials)
        return [replace(new, rates=rates), *self._rest(new, parent, stated)], stated

    def _rest(self, new: RowClass, parent: RowClass, stated: list[int]) -> Iterator[RowClass]:
        """Yield the parent's other rows, if one test sets them apart: an absent sign counts."""
        added = (each for each in new.premises if each not in parent.premises)
        tests = [each for each in added if len(each.variables()) == 1]  # the others bind a value
        # Among more values, subtraction leaves ranges so wide that a rest must be written to count.
        if len(tests) == 1 and len(self._values) == 2:
            rows = parent.rows & ~new.rows
            for name in new.columns - parent.columns:
                rows &= self._search.splits.filled.get(name, True)
            pairs = zip(self._rates(self._counts(rows), stated), parent.rates.ranges, strict=True)
            stretched = [rate and Rate(cover([rate.range, usual])) for rate, usual in pairs]
            rates = distribution(stretched, parent.rates, self._prior_trials)
            rest = RowClass(new.subject, (), new.columns, rows, rates, is_rest=True)
            if rows.any() and all(each.bits != rest.bits for each in self._pool.classes):
                yield rest

    def _written(self) -> list[RowClass]:
        return [each for each in self._pool.classes if not each.is_rest]

    def _parent(self, new: RowClass) -> RowClass:
        wider = (each for each in self._written() if new.is_within(each))
        return min(wider, key=lambda each: each.bits.bit_count(), default=self._pool.classes[0])

    def _counts(self, rows: Rows) -> Figures:
        counts: Figures = rows @ self._actual
        return counts

    def _rates(self, counts: Figures, stated: Iterable[int]) -> list[Rate | None]:
        g, method, trials = self._settings.g, self._settings.method, int(counts.sum())
        rates: list[Rate | None] = [None] * len(counts)
        for place in stated:
            own = int(counts[place]), trials
            rates[place] = Rate(range_from_trials(*own, g, method), own)
        return rates

    def _worth_a_rule(self, counts: Figures, parent: Figures) -> list[int]:
        """The commonest value, and the fewest more that leave the others as in the parent."""
        if len(counts) == 2:
            return [0]  # always the same one, or no rest could be found by subtraction
        stated = [int(counts.argmax())]
        others = np.delete(np.arange(len(counts)), stated)
        while len(others) > 1:
            seen = counts[others]
            expected = seen.sum() * parent[others] / parent[others].sum()
            sides = np.column_stack([seen, seen.sum() - seen, expected, seen.sum() - expected])
            gains = _surprise(sides)
            if gains.max() <= WORTH_A_RULE:
                break
            # Of two that say the same, name the value that the class has rather than lacks.
            best = int((gains + 1e-6 * seen).argmax())
            stated.append(int(others[best]))
            others = np.delete(others, best)
        return stated


def _shape(premises: Iterable[Condition]) -> frozenset[object]:
    """The same for premises that differ only in their order, or in where their thresholds lie."""
    return frozenset(
        (each.left, each.operator)
        if isinstance(each, Comparison) and each.operator[0] in "<>"
        else each
        for each in premises
    )


def _surprise(totals: Figures) -> Figures:
    """From each value's count and then its expected count: the log-likelihood to be gained."""
    half = totals.shape[1] // 2
    seen, expected = totals[:, :half], totals[:, half:]
    gains: Figures = (seen * np.log((seen + 1e-9) / (expected + 1e-9))).sum(axis=1)
    return gains
