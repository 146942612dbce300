"""Learn classes one at a time: each time the one that most raises the pooled likelihood."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kbedit.belief.trials import effective_gullibility, range_from_trials
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Comparison, Condition, Variable
from kbedit.tables.cases import CaseTable, Column, Value
from kbedit.tables.learning.pooled import PooledFit, RowClass
from kbedit.tables.learning.search import Narrowing, Search
from kbedit.tables.learning.splits import Figures, Rows, Splits

MOST_COLUMNS = 4  # that one class reads

# What a class must gain, in log-likelihood, for each column that it reads and each rule. On the
# public tables, half the charge for a column gave a third more classes and no better guesses.
COLUMN_CHARGE = 1.0
RULE_CHARGE = 0.3

# Each class is narrowed by its most promising tests, and the best of all those are pooled in full.
TESTS_PER_CLASS = 30
TESTS_TO_PAIR = 3
SHORTLIST = 80


class Candidate(NamedTuple):
    row_class: RowClass
    values: tuple[Value, ...]  # that get a rule; the others share what those leave
    gain: float  # less the charges


class Learner:
    """Sees only the given rows, which all have a value for the target."""

    def __init__(
        self,
        table: CaseTable,
        target: Column,
        subject: Variable,
        rows: Sequence[int],
        settings: Settings,
        pulse: Callable[[], None],
    ) -> None:
        self._rows, self._settings, self._pulse = rows, settings, pulse
        self._values = target.outcomes()
        self._is_yes_no = target.kind == "yes-no"
        places = {value: place for place, value in enumerate(self._values)}
        outcomes = np.array([places[target.cells[row]] for row in rows])  # type: ignore[index]
        self._actual = np.eye(len(places))[outcomes]
        g = effective_gullibility(settings.g, settings.method)
        self._prior_trials = 1 / min(max(g, 1e-3), 1e3)
        columns = [column for column in table.columns if column is not target]
        self._search = Search(Splits(columns, rows, negations=True), pulse)
        everyone = np.ones(len(rows), dtype=bool)
        centres = self._centres(self._counts(everyone), np.full(len(places), 1 / len(places)))
        self._pool = PooledFit(RowClass(subject, (), frozenset(), everyone, centres), outcomes)

    def know(self, rule: Rule, rows: Collection[int]) -> None:
        """Take the class of a rule that the base has, with its rows. General ones come first."""
        if known := self._class_of(rule, rows):
            self._pool.add(known)

    def take_if_it_helps(self, rule: Rule, rows: Collection[int]) -> bool:
        """Take a rule's class if the rows are then likelier, and tell whether it was taken."""
        new = self._class_of(rule, rows)
        if new is None or self._pool.gain(new) <= 0:
            return False
        self._pool.add(new)
        return True

    def _class_of(self, rule: Rule, rows: Collection[int]) -> RowClass | None:
        everyone, within = self._pool.classes[0], np.isin(self._rows, list(rows))
        columns = frozenset(atom.predicate for atom in atoms_in(rule.premises))
        subject = rule.conclusions[0].atom.args[0]
        found = RowClass(subject, rule.premises, columns, within, everyone.centres)
        return self._centred(found)[0] if within.any() else None

    def learn(self, refused: Collection[tuple[Condition, ...]] = ()) -> Iterator[Candidate]:
        """Each class as it is taken, until none is worth its charge."""
        while found := self.candidates(refused):
            self._pool.add(found[0].row_class)
            yield found[0]

    def candidates(self, refused: Collection[tuple[Condition, ...]] = ()) -> list[Candidate]:
        """The classes worth adding next, best first, but for any like the refused premises."""
        figures = np.hstack([self._actual, self._pool.chances()])
        seen = {each.rows.tobytes() for each in self._pool.classes}
        shapes = set(map(_shape, refused))
        found: list[Candidate] = []
        pooled = 0
        for parent, narrowing in self._promising(figures):
            rows = self._search.rows(parent.rows, narrowing)
            premises = self._search.premises(narrowing, parent.premises, parent.subject)
            columns = parent.columns | {self._search.splits[t].column.name for t in narrowing.tests}
            key, shape = rows.tobytes(), _shape(premises)
            if key in seen or shape in shapes or len(columns) > MOST_COLUMNS:
                continue
            seen.add(key)
            shapes.add(shape)
            self._pulse()
            candidate = self._rated(
                RowClass(parent.subject, premises, columns, rows, parent.centres)
            )
            if candidate and candidate.gain > 0:
                found.append(candidate)
            if (pooled := pooled + 1) >= SHORTLIST:
                break
        return sorted(found, key=lambda each: -each.gain)

    def _promising(self, figures: Figures) -> list[tuple[RowClass, Narrowing]]:
        found = [
            (parent, narrowing)
            for parent in self._pool.classes
            for narrowing in self._search.narrowings(
                parent.rows, figures, _surprise, TESTS_PER_CLASS, TESTS_TO_PAIR
            )
        ]
        return sorted(found, key=lambda each: COLUMN_CHARGE * len(each[0].columns) - each[1].gain)

    def _rated(self, new: RowClass) -> Candidate | None:
        new, stated = self._centred(new)
        counts = self._counts(new.rows)
        if self._is_too_vague(counts, self._counts(self._parent(new).rows), stated):
            return None
        charge = COLUMN_CHARGE * len(new.columns) + RULE_CHARGE * len(stated)
        values = tuple(self._values[at] for at in sorted(stated, key=lambda at: -counts[at]))
        return Candidate(new, values, self._pool.gain(new) - charge)

    def _centred(self, new: RowClass) -> tuple[RowClass, list[int]]:
        """With its own centres, and the places of the values that would get a rule."""
        parent, counts = self._parent(new).centres, self._counts(new.rows)
        stated, centres = self._worth_a_rule(counts, parent), self._centres(counts, parent)
        others = np.ones(len(counts), dtype=bool)
        others[stated] = False
        centres[others] = centres[others].sum() * _shares(parent[others])
        return new._replace(centres=centres), stated

    def _parent(self, new: RowClass) -> RowClass:
        wider = (each for each in self._pool.classes if new.is_within(each))
        return min(wider, key=lambda each: each.rows.sum(), default=self._pool.classes[0])

    def _counts(self, rows: Rows) -> Figures:
        counts: Figures = rows @ self._actual
        return counts

    def _centres(self, counts: Figures, parent: Figures) -> Figures:
        return _shares(counts + self._prior_trials * parent)

    def _worth_a_rule(self, counts: Figures, parent: Figures) -> list[int]:
        """The fewest values whose rates leave the others about in the parent's proportions."""
        if len(counts) == 2:
            return [0 if self._is_yes_no else int(counts.argmax())]
        stated: list[int] = []
        others = np.arange(len(counts))
        while len(others) > 1:
            seen = counts[others]
            expected = seen.sum() * _shares(parent[others])
            sides = np.column_stack([seen, seen.sum() - seen, expected, seen.sum() - expected])
            gains = _surprise(sides)
            if gains.max() <= RULE_CHARGE:
                break
            # Of two that say the same, name the value that the class has rather than lacks.
            best = int((gains + 1e-6 * seen).argmax())
            stated.append(int(others[best]))
            others = np.delete(others, best)
        return stated

    def _is_too_vague(self, counts: Figures, parent: Figures, stated: Iterable[int]) -> bool:
        """The reasoner would pass over such a class."""
        g, method = self._settings.g, self._settings.method
        for place in stated:
            own = range_from_trials(counts[place], counts.sum(), g, method)
            wider = range_from_trials(parent[place], parent.sum(), g, method)
            if not (own.width > wider.width and own.low <= wider.middle <= own.high):
                return False
        return True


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
    seen, expected = np.hsplit(totals, 2)
    gains: Figures = (seen * np.log((seen + 1e-9) / (expected + 1e-9))).sum(axis=1)
    return gains


def _shares(weights: Figures) -> Figures:
    shares: Figures = weights / weights.sum()
    return shares
