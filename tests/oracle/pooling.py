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
    # Reasons read as rates, or trials, can take the lows past 1. They then give way in proportion.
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


def pooled(classes, reference):
    """Each value's range, from the figures of two or more classes and of their reference."""
    ends = {value: [] for value in reference}
    for total, scale in ((sum, 1), (_overlapping, 1 / sqrt(len(classes)))):
        logs = {
            value: _log(usual.centre)
            + total([_log(each[value].centre) - _log(usual.centre) for each in classes])
            for value, usual in reference.items()
        }
        for value, usual in reference.items():
            rivals = [weight for other, weight in logs.items() if other != value]
            top = max(rivals)
            odds = logs[value] - top - log(sum(exp(weight - top) for weight in rivals))
            under, over = _distances(usual)
            under, over = (under if under < inf else over), (over if over < inf else under)
            downs, ups = zip(*(_distances(each[value]) for each in classes), strict=True)
            ends[value] += [odds - scale * hypot(*downs, over), odds + scale * hypot(*ups, under)]
    return {value: (_chance(min(each)), _chance(max(each))) for value, each in ends.items()}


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
