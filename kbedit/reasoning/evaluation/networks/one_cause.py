"""The network of one cause and its signs, solved for many cases at once.

The tables are those of `Network`. With a single variable, the weight of each cell is just the
posterior, so no junction tree is needed.
"""

from collections.abc import Iterator, Sequence
from math import isnan
from typing import NamedTuple

import numpy as np

from kbedit.bayes.factors import Array
from kbedit.bayes.ranges import RangedTable
from kbedit.bayes.shifts import CountedShifts, chances_from, log_odds
from kbedit.belief.posterior import PosteriorRange
from kbedit.belief.ranges import Belief, Range
from kbedit.reasoning.evaluation.networks.tables import Likelihood

_CELLS_AT_ONCE = 2_000_000


class Sign(NamedTuple):
    likelihoods: Sequence[Likelihood]  # one for each way that it is stated
    stated: Sequence[int]  # for each case, the place of its likelihood, or -1 if it has none


class _Arrays:
    """A sign's likelihoods side by side, and last one that says nothing."""

    def __init__(self, sign: Sign) -> None:
        tables = [each.whole for each in sign.likelihoods if each.whole]
        cells = [[t.centres[:, 0], t.lows[:, 0], t.highs[:, 0], t.seen[:, 0]] for t in tables]
        centres, *ends = np.array([*cells, np.ones_like(cells[0])]).transpose(1, 0, 2)
        is_moved = (ends[1] > ends[0]) & (centres > 0)
        ratios = np.divide(ends, centres, out=np.ones_like(ends), where=is_moved)
        self.centres, self.ratios = centres, ratios.transpose(1, 2, 0)  # (way, state, end)
        self.spreads = np.array([*(each.spread() for each in sign.likelihoods), 0.0])
        self.stated = np.array(sign.stated)
        figures = sign.likelihoods[0].figures
        self.figures = list(dict.fromkeys(figures))
        self.members = np.array([[own == each for each in self.figures] for own in figures], float)


def posteriors(
    prior: RangedTable, signs: Sequence[Sign], overlapping: bool
) -> Iterator[list[Range]]:
    """Yield for each case the range of each state. No table may have a row that is only bounded.

    The list is empty where the signs cannot all be.
    """
    arrays, size = list(map(_Arrays, signs)), prior.centres.shape[1]
    at_once = max(_CELLS_AT_ONCE // (size * size * max(len(signs), size)), 1)
    for start in range(0, len(signs[0].stated), at_once):
        ways = [each.stated[start : start + at_once] for each in arrays]
        spreads = np.array([each.spreads[way] for each, way in zip(arrays, ways, strict=True)])
        powers = np.ones_like(spreads)
        low, centres, high = _solve(prior, arrays, ways, powers)
        if overlapping:
            np.divide(spreads, np.hypot.reduce(spreads), out=powers, where=spreads > 0)
            lower, _, higher = _solve(prior, arrays, ways, powers)
            low, high = np.minimum(low, lower), np.maximum(high, higher)
        for case in chances_from(np.array([low, centres, -high])).T.tolist():
            found = [PosteriorRange.around(centre, Belief(c, d).range) for c, centre, d in case]
            yield [] if isnan(case[0][1]) else [*found]


def _solve(
    prior: RangedTable, signs: list[_Arrays], ways: list[np.ndarray], powers: Array
) -> tuple[Array, Array, Array]:
    """Return the low, the centre and the high of each state, in log-odds: (state, case)."""
    each_sign = list(zip(signs, ways, powers[..., np.newaxis], strict=True))
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(prior.centres) + sum(p * np.log(s.centres[way]) for s, way, p in each_sign)
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    own = np.eye(weights.shape[1])[:, np.newaxis]
    centres = log_odds(weights.T, (weights * (1 - own)).sum(axis=-1))
    # Working on the rarer side of each event loses no digits.
    is_likely = centres > 0
    events = np.where(is_likely[..., np.newaxis], 1 - own, own) * weights
    masses = np.concatenate([weights[np.newaxis], events])  # (query, case, state)
    shifts = CountedShifts(events.sum(axis=-1))
    if counted := prior.counted.figures:
        flat, shape = masses.reshape(-1, *prior.centres.shape), (*masses.shape[:2], len(counted))
        effects, biases = prior.counted.effects(flat), prior.counted.biases(flat)
        shifts.add(counted, effects.reshape(*shape, -1), biases.reshape(shape))
    for sign, way, power in each_sign:
        gains = sign.ratios[way] ** power[..., np.newaxis] - 1
        low, high, seen = ((masses * gains[..., end]) @ sign.members for end in range(3))
        # With the moves outermost in memory, numpy finds the largest far sooner.
        shifts.add(sign.figures, np.moveaxis(np.stack([low, high]), 0, -1), seen)
    total = np.where(np.isfinite(centres), shifts.total(), 0.0)
    down, up = np.where(is_likely, total[::-1], total)
    return centres - down, centres, centres + up
