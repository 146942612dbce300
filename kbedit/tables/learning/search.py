"""The one search for rules: narrow a class of rows by a test, or by two."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from kbedit.language.syntax.terms import Condition, Term, Variable
from kbedit.tables.learning.splits import Figures, Rows, Splits

# From the totals of some figures over each candidate's rows, what each candidate would gain.
Gain = Callable[[Figures], Figures]


class Narrowing(NamedTuple):
    tests: tuple[int, ...]  # places among the splits
    gain: float


class Search:
    def __init__(self, splits: Splits, pulse: Callable[[], None]) -> None:
        self.splits = splits
        self._pulse = pulse
        # The best of this many tests gains about this much by luck alone.
        self.luck = float(np.log(len(splits) or 1))

    def narrowings(
        self, within: Rows, figures: Figures, gain: Gain, most: int, to_pair: int
    ) -> Iterator[Narrowing]:
        """The `most` best tests, and the first `to_pair` each with the second that helps it most.

        A second test has to gain more than luck would.
        """
        self._pulse()
        gains = gain(self.splits.sums(within, figures))
        for rank, first in enumerate(self.splits.best_first(gains)[:most]):
            if gains[first] <= 0:
                return
            yield Narrowing((first,), float(gains[first]))
            if rank < to_pair:
                self._pulse()
                seconds = gain(self.splits.sums(within & self.splits.rows(first), figures))
                second = int(seconds.argmax())
                if (paired := float(seconds[second]) - self.luck) > gains[first]:
                    yield Narrowing((first, second), paired)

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
