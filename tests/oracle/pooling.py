"""The arithmetic of rates: a class's figures for every value, and several classes together."""

from math import exp, hypot, inf, log, sqrt
from typing import NamedTuple

_TINY = 1e-300
_LEAST_CENTRE = 1e-12


class Figures(NamedTuple):
    low: float
    centre: float
    high: float


def completed(given, values, parent, ceiling=1):
    """The other values share what is left, and then the centres are scaled to sum to 1."""
    others = [value for value in values if value not in given]
    parent = parent or dict.fromkeys(values, Figures(0, 1 / len(values), 1))
    lows, centres, highs = (sum(column) for column in zip(*given.values(), strict=True))
    least, most = max(1 - highs, 0), max(1 - lows, 0)
    left = 1 - centres if centres < 1 - 1e-12 else most / 2
    share = sum(parent[value].centre for value in others)
    # Support or trials can take the lows past 1. They then give way in proportion.
    figures = {value: each._replace(low=each.low / max(lows, 1)) for value, each in given.items()}
    for value in others:
        low, centre, high = (1, 1, 1) if len(others) == 1 else (x / share for x in parent[value])
        figures[value] = Figures(
            least * min(low, 1), left * centre, min(most * min(high, 1), ceiling)
        )
    centres = {value: max(each.centre, _LEAST_CENTRE) for value, each in figures.items()}
    total = sum(centres.values())
    return {value: each._replace(centre=centres[value] / total) for value, each in figures.items()}


def high_of_the_rest(counts):
    """Wilson's upper limit for the trials that no value took, if all are out of the same trials."""
    if None in counts or len({each[1] for each in counts}) > 1:
        return 1
    _, trials, k = counts[0]
    rest = max(trials - sum(each[0] for each in counts), 0)
    return (rest + k / 2 + sqrt(k * rest * (trials - rest) / trials + k * k / 4)) / (trials + k)


def cover(ranges):
    ranges = list(ranges)
    return min(each[0] for each in ranges), max(each[-1] for each in ranges)


def weighed(start, pairs, is_support=False):
    """Two sets of figures, by each total. So are the start, and each (class, reference) here.

    Support is no reference, and it is the ends of its own range that move.
    """
    references = [] if is_support else [start]
    for _, reference in pairs:
        references += [reference] * all(reference is not each for each in references)
    found = []
    for n, (total, scale) in enumerate([(sum, 1), (_overlapping, 1 / sqrt(len(pairs)))]):
        logs = {
            value: _log(usual.centre)
            + total([_log(a[n][value].centre) - _log(b[n][value].centre) for a, b in pairs])
            for value, usual in start[n].items()
        }
        found.append({})
        for value in logs:
            rivals = [weight for other, weight in logs.items() if other != value]
            top = max(rivals)
            odds = logs[value] - top - log(sum(exp(weight - top) for weight in rivals))
            errors = [_distances(own[n][value]) for own, _ in pairs]
            for under, over in (_distances(each[n][value]) for each in references):
                errors.append((over if over < inf else under, under if under < inf else over))
            down, up = (scale * hypot(*side) for side in zip(*errors, strict=True))
            below, above = _distances(start[n][value]) if is_support else (0, 0)
            if is_support:
                low, centre, high = (_log(p) - _log(1 - p) for p in start[n][value])
                below, above = (
                    (below if below == inf else centre - low),
                    (above if above == inf else high - centre),
                )
            ends = odds - below - down, odds, odds + above + up
            found[n][value] = Figures(*map(_chance, ends))
    return found


def spanned(estimates):
    return {value: cover(each[value] for each in estimates) for value in estimates[0]}


def _overlapping(weights):
    return hypot(*(w for w in weights if w > 0)) - hypot(*(w for w in weights if w < 0))


def _log(chance):
    return log(max(chance, _TINY))


def _distances(figures):
    low, centre, high = (_log(p) - _log(1 - p) for p in figures)
    return (
        max(centre - low, 0) if figures.low > 0 else inf,
        max(high - centre, 0) if figures.high < 1 else inf,
    )


def _chance(odds):
    return 1 / (1 + exp(-odds)) if odds > -700 else 0.0
