"""The one search for rules: narrow a class of rows by a test, or by two."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kbedit.language.syntax.terms import Condition, Term, Variable
from kbedit.tables.cell_tests import Rows
from kbedit.tables.learning.splits import Figures, Splits

# From the totals of some figures over each candidate's rows, what each candidate would gain.
Gain = Callable[[Figures], Figures]


class Narrowing(NamedTuple):
    tests: tuple[int, ...]  # places among the splits
    gain: float


class Search:
    def __init__(self, splits: Splits, pulse: Callable[[], None], cut_charge: float = 0) -> None:
        """A threshold is charged `cut_charge` times the log of how many it was picked from."""
        self.splits = splits
        self._pulse = pulse
        self._charges = cut_charge * np.log(splits.choices)
        # The best of this many tests gains about this much by luck alone.
        self.luck = float(np.log(len(splits) or 1))

    def singles(self, within: Rows, figures: Figures, gain: Gain, most: int) -> list[Narrowing]:
        """Return the `most` best tests that gain anything."""
        gains = self._gains(within, figures, gain)
        best = self.splits.best_first(gains)[:most]
        return [Narrowing((test,), float(gains[test])) for test in best if gains[test] > 0]

    def paired(self, within: Rows, figures: Figures, gain: Gain, one: Narrowing) -> list[Narrowing]:
        """Return a test with the second that helps it most, if that gains more than luck would."""
        gains = self._gains(self.rows(within, one), figures, gain) - self.charge(one) - self.luck
        second = int(gains.argmax())
        both = Narrowing((*one.tests, second), float(gains[second]))
        return [both] if both.gain > one.gain else []

    def charge(self, narrowing: Narrowing) -> float:
        return float(self._charges[list(narrowing.tests)].sum())

    def _gains(self, within: Rows, figures: Figures, gain: Gain) -> Figures:
        self._pulse()
        gains: Figures = gain(self.splits.sums(within, figures)) - self._charges
        return gains

    def rows(self, within: Rows, narrowing: Narrowing) -> Rows:
        for test in narrowing.tests:
            within = within & self.splits.rows(test)
        return within

    def premises(
        self,
        narrowing: Narrowing,
        premises: tuple[Condition, ...],
        subject: Term,
        taken: tuple[Variable, ...] = (),
    ) -> tuple[Condition, ...]:
        for test in narrowing.tests:
            premises = self.splits[test].added_to(premises, subject, taken)
        return premises
