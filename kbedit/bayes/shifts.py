"""How far a posterior may move, in log-odds, for the sampling error of its counted rows.

For many cases at once, every array has one more axis, the last.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from kbedit.bayes.factors import Array
from kbedit.belief.dempster import ALMOST_CERTAIN

DUST = 1e-11  # a share so small that only rounding has left it


class CountedShifts:
    """Figures err independently, so their shifts add in quadrature. Smoothing adds in full."""

    def __init__(self, chances: Array) -> None:
        self._chances = chances[:, np.newaxis, np.newaxis]
        self._bias = np.zeros((2, *chances.shape))
        self._by_figure: defaultdict[Hashable, Array] = defaultdict(
            lambda: np.zeros_like(self._bias)
        )

    def add(self, figures: Sequence[Hashable], effects: Array, biases: Array) -> None:
        """Take in one table. The first query of each array is the whole mass, then each event's.

        `effects` has what each move of each figure adds to that mass: (query, figure, move).
        `biases` has what its bare frequencies add: (query, figure).
        """
        biases = biases[:, :, np.newaxis]
        self._bias += self._largest(biases.sum(axis=1, keepdims=True))[:, :, 0]
        shifts, alone = self._largest(effects), self._largest(biases)
        # The part of a shift that undoes the smoothing has been counted in full.
        shifts = np.subtract(shifts, alone, out=np.zeros_like(shifts), where=shifts > alone)
        for place, figure in enumerate(figures):
            self._by_figure[figure] += shifts[:, :, place]

    def total(self) -> Array:
        """Return how far each event may fall, and how far it may rise: (2, event)."""
        squares = sum(map(np.square, self._by_figure.values()), np.zeros_like(self._bias))
        found: Array = self._bias + np.sqrt(squares)
        return found

    def _largest(self, effects: Array) -> Array:
        """Return each figure's largest shift of each event, down and up: (2, event, figure)."""
        chances = self._chances
        with np.errstate(all="ignore"):
            yes = 1 + effects[1:] / chances
            no = 1 - chances + effects[0] - effects[1:]
            yes[yes <= DUST], no[no <= DUST] = 0.0, 0.0
            # The odds over those of the centre. A move that leaves neither side counts for nothing.
            ratios = yes / no * (1 - chances)
            least, most = (pick.reduce(ratios, axis=2, initial=1) for pick in (np.fmin, np.fmax))
            return np.array([-np.log(least), np.log(most)])


def log_odds(yes: Array, no: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        found: Array = np.log(np.abs(yes)) - np.log(np.abs(no))
    return found


def chances_from(odds: Array) -> Array:
    """Return chances from log-odds. Only certain evidence gives 1."""
    with np.errstate(invalid="ignore"):
        chances = np.exp(-np.logaddexp(0.0, -odds))
    return np.where(odds == np.inf, 1.0, np.minimum(chances, ALMOST_CERTAIN))
