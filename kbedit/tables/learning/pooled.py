"""A quick estimate of what the reasoner would make of some classes, to steer the search.

The arithmetic is that of `belief.rates`, less the sampling error. Which class lies within which is
judged by the rows. No figure that a user sees comes from here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kbedit.belief.rates import Distribution, moved, overlapping_weights, weight_summands
from kbedit.language.syntax.terms import Condition, Term
from kbedit.tables.cell_tests import Rows
from kbedit.tables.learning.splits import Figures

Flags = NDArray[np.float32]  # ones and zeros, which multiply quickly


@dataclass(frozen=True, eq=False)
class RowClass:
    subject: Term
    premises: tuple[Condition, ...]
    columns: frozenset[str]  # that the premises read
    rows: Rows
    rates: Distribution
    is_rest: bool = False  # which no rule states, and the reasoner finds by subtraction

    @cached_property
    def bits(self) -> int:
        return int.from_bytes(np.packbits(self.rows).tobytes())

    def is_within(self, other: "RowClass") -> bool:
        """Whether it is the more specific, going by the rows and by what the premises read."""
        if not other.columns <= self.columns or self.bits | other.bits != other.bits:
            return False
        is_same = (self.columns, self.bits) == (other.columns, other.bits)
        return not is_same or other.is_rest > self.is_rest


class PooledFit:
    """The first class is that of the base rates. Rows in the same classes are one group."""

    def __init__(self, everyone: RowClass, outcomes: NDArray[np.intp]) -> None:
        self.classes = [everyone]
        self._outcomes = outcomes  # the place of each row's value
        self._above: Flags = np.zeros((1, 1), dtype=np.float32)  # [i, j]: i is within j
        self._groups = np.zeros(len(outcomes), dtype=np.intp)
        self._members: Flags = np.ones((1, 1), dtype=np.float32)  # [group, class]
        self._chances = np.array([everyone.rates.centres])

    def chances(self) -> Figures:
        """Of each value, for each row."""
        return self._chances[self._groups]

    def loss(self) -> float:
        """Return the log-likelihood that the rows still lack."""
        return -float(np.log(self._chances[self._groups, self._outcomes]).sum())

    def gain(self, new: Sequence[RowClass]) -> float:
        """What the log-likelihood of the rows would gain by classes that exclude each other."""
        keys = self._keys(new)
        places = np.flatnonzero(keys % (len(new) + 1))
        kinds, groups = _renumbered(keys[places])
        classes = [*self.classes, *new]
        after = _pooled(classes, self._ranked_with(new), self._members_of(kinds, len(new)))
        ratios = np.log(after / self._chances[kinds // (len(new) + 1)])
        return float(ratios[groups, self._outcomes[places]].sum())

    def add(self, new: Sequence[RowClass]) -> None:
        kinds, self._groups = _renumbered(self._keys(new))
        self._above, self._members = self._ranked_with(new), self._members_of(kinds, len(new))
        self.classes += new
        self._chances = _pooled(self.classes, self._above, self._members)

    def _keys(self, new: Sequence[RowClass]) -> NDArray[np.intp]:
        """For each row, its group and which of the new classes it is in, as one number."""
        keys = self._groups * (len(new) + 1)
        for number, each in enumerate(new, start=1):
            keys += number * each.rows
        return keys

    def _members_of(self, keys: NDArray[np.intp], added: int) -> Flags:
        groups, numbers = np.divmod(keys, added + 1)
        return np.hstack([self._members[groups], numbers[:, None] == np.arange(1, added + 1)])

    def _ranked_with(self, new: Sequence[RowClass]) -> Flags:
        size = len(self.classes)
        above = np.zeros((size + len(new),) * 2, dtype=np.float32)
        above[:size, :size] = self._above
        for place, own in enumerate(new, size):
            above[place, :size] = [own.is_within(each) for each in self.classes]
            above[:size, place] = [each.is_within(own) for each in self.classes]
        return above


def _renumbered(keys: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the distinct keys, and each key's place among them. np.unique would sort."""
    is_used = np.bincount(keys) > 0
    return np.flatnonzero(is_used), (is_used.cumsum() - 1)[keys]


def _pooled(classes: Sequence[RowClass], above: Flags, members: Flags) -> Figures:
    """For each group, midway between its classes as independent and as the same evidence."""
    centres = np.array([each.rates.centres for each in classes])
    # Only the few classes with any within them can give way or be a reference, and the first.
    wider = np.flatnonzero(above.any(axis=0) | (np.arange(len(above)) == 0))
    left = members.copy()
    left[:, wider] *= members @ above[:, wider] == 0
    wider = wider[[not classes[each].is_rest for each in wider.tolist()]]
    is_above_all = left @ (1 - above[:, wider]) == 0
    references = wider[(is_above_all * (1 + above[wider].sum(axis=1))).argmax(axis=1)]
    sums = np.empty((3, len(members), centres.shape[1]), dtype=np.float32)
    for reference in np.flatnonzero(np.bincount(references)):
        groups = references == reference
        summands = weight_summands([np.log(centres / centres[reference])], np)
        sums[:, groups] = left[groups] @ np.array(summands, dtype=np.float32)
    totals = np.stack([sums[0].T, *overlapping_weights([sums[1].T], [sums[2].T], np)], axis=1)
    chances = moved(list(centres[references].T), list(totals), np)
    middles: Figures = np.maximum(np.mean(chances, axis=1).T, 1e-12)
    return middles
