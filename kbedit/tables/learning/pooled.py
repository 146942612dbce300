"""A quick estimate of what the reasoner would make of some classes, to steer the search.

It pools centres as the reasoner does, and leaves out the sampling error. No figure that a user
sees comes from here.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbedit.language.syntax.terms import Condition, Term
from kbedit.tables.learning.splits import Figures, Rows


class RowClass(NamedTuple):
    subject: Term
    premises: tuple[Condition, ...]
    columns: frozenset[str]  # that the premises read
    rows: Rows
    centres: Figures  # the chance of each value

    def is_within(self, other: "RowClass") -> bool:
        """Whether it is the more specific, going by the rows and by what the premises read."""
        if not other.columns <= self.columns or (self.rows & ~other.rows).any():
            return False
        return other.columns != self.columns or bool((other.rows & ~self.rows).any())


class PooledFit:
    """The first class is that of the base rates. Rows in the same classes are one group."""

    def __init__(self, everyone: RowClass, outcomes: NDArray[np.intp]) -> None:
        self.classes = [everyone]
        self._outcomes = outcomes  # the place of each row's value
        self._above = np.zeros((1, 1), dtype=np.float32)  # [i, j]: i is within j
        self._groups = np.zeros(len(outcomes), dtype=np.intp)
        self._members = np.ones((1, 1), dtype=np.float32)  # [group, class]
        self._chances = everyone.centres[None, :]

    def chances(self) -> Figures:
        """Of each value, for each row."""
        return self._chances[self._groups]

    def gain(self, new: RowClass) -> float:
        """What the log-likelihood of the rows would gain by one more class."""
        values = len(new.centres)
        cells = self._groups[new.rows] * values + self._outcomes[new.rows]
        counts = np.bincount(cells, minlength=self._chances.size).reshape(-1, values)
        touched = counts.any(axis=1)
        members = np.ones((int(touched.sum()), len(self.classes) + 1), dtype=np.float32)
        members[:, :-1] = self._members[touched]
        after = _pooled([*self.classes, new], self._ranked_with(new), members)
        return float((counts[touched] * np.log(after / self._chances[touched])).sum())

    def add(self, new: RowClass) -> None:
        self._above = self._ranked_with(new)
        self.classes.append(new)
        kinds, self._groups = np.unique(self._groups * 2 + new.rows, return_inverse=True)
        self._members = np.column_stack([self._members[kinds // 2], kinds % 2]).astype(np.float32)
        self._chances = _pooled(self.classes, self._above, self._members)

    def _ranked_with(self, new: RowClass) -> NDArray[np.float32]:
        above = np.zeros((len(self.classes) + 1,) * 2, dtype=np.float32)
        above[:-1, :-1] = self._above
        above[-1, :-1] = [new.is_within(each) for each in self.classes]
        above[:-1, -1] = [each.is_within(new) for each in self.classes]
        return above


def _pooled(
    classes: Sequence[RowClass], above: NDArray[np.float32], members: NDArray[np.float32]
) -> Figures:
    """For each group, midway between its classes as independent and as the same evidence."""
    logs = np.log([each.centres for each in classes])
    left = members * (members @ above == 0)
    is_above_all = left @ above == left.sum(axis=1, keepdims=True)
    references = (is_above_all * (1 + above.sum(axis=1))).argmax(axis=1)
    totals = np.empty((2, len(members), logs.shape[1]))
    for reference in set(references.tolist()):
        groups = references == reference
        weights, applying = logs - logs[reference], left[groups]
        rises, falls = np.maximum(weights, 0) ** 2, np.minimum(weights, 0) ** 2
        totals[0, groups] = logs[reference] + applying @ weights
        totals[1, groups] = logs[reference] + np.sqrt(applying @ rises) - np.sqrt(applying @ falls)
    odds = np.exp(totals - totals.max(axis=2, keepdims=True))
    chances: Figures = (odds / odds.sum(axis=2, keepdims=True)).mean(axis=0)
    return np.maximum(chances, 1e-12)
