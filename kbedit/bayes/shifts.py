"""How far a posterior may move, in log-odds, for the sampling error of its counted rows.

Every array of events may have further axes after the first, as it has for many cases at once.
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
        self._chances = chances[..., np.newaxis, np.newaxis]
        self._centres = log_odds(self._chances, 1 - self._chances)
        self._bias = np.zeros((2, *chances.shape))
        self._by_figure: defaultdict[Hashable, Array] = defaultdict(
            lambda: np.zeros_like(self._bias)
        )

    def add(self, figures: Sequence[Hashable], effects: Array, biases: Array) -> None:
        """Take in one table. The first query of each array is the whole mass, then each event's.

        `effects` has what each move of each figure adds to that mass: (query, figure, move).
        `biases` has what its bare frequencies add: (query, figure).
        """
        biases = biases[..., np.newaxis]
        self._bias += self._largest(biases.sum(axis=-2, keepdims=True))[..., 0]
        shifts, alone = self._largest(effects), self._largest(biases)
        # The part of a shift that undoes the smoothing has been counted in full.
        shifts = np.subtract(shifts, alone, out=np.zeros_like(shifts), where=shifts > alone)
        for place, figure in enumerate(figures):
            self._by_figure[figure] += shifts[..., place]

    def total(self) -> Array:
        """Return how far each event may fall, and how far it may rise: (2, event)."""
        squares = sum(map(np.square, self._by_figure.values()), np.zeros_like(self._bias))
        found: Array = self._bias + np.sqrt(squares)
        return found

    def _largest(self, effects: Array) -> Array:
        """Return each figure's largest shift of each event, down and up: (2, event, figure)."""
        chances = self._chances
        yes, no = chances + effects[1:], 1 - chances + effects[0] - effects[1:]
        with np.errstate(invalid="ignore"):
            shifts = log_odds(yes * (yes > DUST * chances), no * (no > DUST)) - self._centres
        shifts = np.where(np.isnan(shifts), 0.0, shifts)
        return np.maximum([-shifts.min(axis=-1), shifts.max(axis=-1)], 0.0)


def log_odds(yes: Array, no: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        found: Array = np.log(np.abs(yes)) - np.log(np.abs(no))
    return found


def chances_from(odds: Array) -> Array:
    """Return chances from log-odds. Only certain evidence gives 1."""
    with np.errstate(invalid="ignore"):
        chances = np.exp(-np.logaddexp(0.0, -odds))
    return np.where(odds == np.inf, 1.0, np.minimum(chances, ALMOST_CERTAIN))
