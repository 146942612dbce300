"""The arithmetic of pooling rates. Every list here has one entry for each value of a conclusion.

Where a function takes `maths`, pass numpy for it, and each entry may be an array of many cases.
"""

from collections.abc import Sequence
from functools import reduce
from math import exp, fsum, inf, log, sqrt
from types import SimpleNamespace
from typing import Any, NamedTuple

from kbedit.belief.dempster import ALMOST_CERTAIN
from kbedit.belief.ranges import ROUNDING_SLACK, Range
from kbedit.belief.trials import range_from_trials

_LEAST_CENTRE = 1e-12  # so that every weight is finite
_ENOUGH_EXPECTED = 5 - 1e-9  # the usual rule of thumb for a table of counts, less rounding

# What numpy offers under these names, for one case. numpy is slow on single numbers, and to load.
FLOATS = SimpleNamespace(
    add=SimpleNamespace(reduce=fsum),
    log=log,
    exp=exp,
    sqrt=sqrt,
    maximum=max,
    minimum=min,
    where=lambda condition, yes, no: yes if condition else no,
)


class Rate(NamedTuple):
    range: Range
    counts: tuple[int, int] | None = None  # successes and trials, if it rests on those alone

    def is_too_vague(self, other: Range) -> bool:
        """Whether its trials cannot yet tell it from the other."""
        (low, high), (other_low, other_high) = self.range, other
        # Mirror-image counts have equal widths that rounding may tell apart.
        return (
            low <= (other_low + other_high) / 2 <= high
            and high - low > other_high - other_low + ROUNDING_SLACK
            and self.counts is not None
        )

    def gives_way_to(self, parent: Range) -> bool:
        """Whether it is too vague, and too few of the rarer outcome are expected for it to tell."""
        if self.counts is None or not self.is_too_vague(parent):
            return False
        expected = self.counts[1] * min(parent.middle, 1 - parent.middle)
        return expected < _ENOUGH_EXPECTED or self.range == (0, 1)  # as every count is at g = 0

    def centre(self, prior: float, prior_trials: float) -> float:
        if self.counts is None or not self.counts[1]:
            return self.range.middle
        return (self.counts[0] + prior_trials * prior) / (self.counts[1] + prior_trials)


class Distribution(NamedTuple):
    """How often each value holds in one class."""

    centres: list[float]  # they sum to 1
    ranges: list[Range]


def distribution(
    rates: Sequence[Rate | None], parent: Distribution | None = None, prior_trials: float = 0
) -> Distribution:
    """The values that have no rate share what is left, as they share the parent class."""
    priors, spans = parent or ([1 / len(rates)] * len(rates), [Range(0.0, 1.0)] * len(rates))
    given = [rate for rate in rates if rate]
    own = [rate and rate.centre(p, prior_trials) for rate, p in zip(rates, priors, strict=True)]
    lows, highs = (sum(rate.range[end] for rate in given) for end in (0, 1))
    least, most = max(1 - highs, 0.0), max(1 - lows, 0.0)
    rest = 1 - sum(filter(None, own))
    rest = rest if rest > ROUNDING_SLACK else most / 2
    share = sum(prior for rate, prior in zip(rates, priors, strict=True) if not rate)
    ceiling = _left_over(given, prior_trials)
    centres, ranges = [], []
    for rate, centre, prior, (low, high) in zip(rates, own, priors, spans, strict=True):
        centres.append(max(rest * prior / share if centre is None else centre, _LEAST_CENTRE))
        if rate:
            # Lows that sum past 1 cannot all be right, so each gives way in proportion.
            ranges.append(Range(rate.range.low / max(lows, 1), rate.range.high))
        elif len(given) == len(rates) - 1:
            ranges.append(Range(least, min(most, ceiling)))
        else:
            high = min(most * min(1, high / share), ceiling)
            ranges.append(Range(least * min(1, low / share), high))
    total = sum(centres)
    return Distribution([centre / total for centre in centres], ranges)


def _left_over(given: Sequence[Rate], prior_trials: float) -> float:
    """Counts out of the same trials leave some over. No other value can have had more of them."""
    counts = [rate.counts for rate in given if rate.counts]
    if len(given) < 2 or len(counts) < len(given) or len({trials for _, trials in counts}) > 1:
        return 1.0
    trials = counts[0][1]
    left = max(trials - sum(successes for successes, _ in counts), 0)
    return range_from_trials(
        left, trials, 1 / prior_trials if prior_trials else inf, "chebyshev"
    ).high


def log_odds(chance: float) -> float:
    return log(chance / (1 - chance)) if 0 < chance < 1 else inf if chance > 0 else -inf


def _chance(logit: float, maths: Any) -> Any:
    return (logit > -700) / (1 + maths.exp(-maths.maximum(logit, -700)))


def errors(own: Distribution) -> tuple[list[float], list[float]]:
    """In log-odds, from each centre down to its low, and up to its high."""
    centres = [log_odds(min(centre, ALMOST_CERTAIN)) for centre in own.centres]
    pairs = list(zip(centres, own.ranges, strict=True))
    return (
        [max(centre - log_odds(low), 0.0) for centre, (low, _) in pairs],
        [max(log_odds(high) - centre, 0.0) for centre, (_, high) in pairs],
    )


def reference_errors(reference: Distribution) -> tuple[list[float], list[float]]:
    """What it adds downward and upward: a higher reference makes every class weigh less."""
    pairs = list(zip(*errors(reference), strict=True))
    return (
        [down if up == inf else up for down, up in pairs],
        [up if down == inf else down for down, up in pairs],
    )


def weights(own: Distribution, reference: Distribution) -> list[float]:
    return [log(a / b) for a, b in zip(own.centres, reference.centres, strict=True)]


def summands(own: Distribution, reference: Distribution) -> list[float]:
    """All that `weigh` adds up over the classes, end to end, so that it can be worked out once."""
    found, (down, up) = weights(own, reference), errors(own)
    return weight_summands(found) + [each * each for each in (*down, *up)]


def weight_summands(found: list[Any], maths: Any = FLOATS) -> list[Any]:
    """Return the weights, the squares of those that rise, and of those that fall, end to end."""
    parts = [*(maths.maximum(w, 0.0) for w in found), *(maths.minimum(w, 0.0) for w in found)]
    return found + [each * each for each in parts]


class Total(NamedTuple):
    """One way to total the weights of evidence."""

    weights: list[float]
    down: list[float]  # the sampling error in log-odds, before it is scaled
    up: list[float]
    error_scale: float
    result: Distribution


# What some classes say if they are independent, and what if they are largely the same evidence.
Estimates = tuple[Distribution, Distribution]


class Sums(NamedTuple):
    """What some classes add up to."""

    classes: Any  # how many
    weights: list[float]
    rises: list[float]  # the sum of the squares of the positive weights
    falls: list[float]
    down: list[float]  # the root sum of squares of the errors
    up: list[float]


def added_up(classes: Sequence[list[float]], references: Sequence[Distribution]) -> Sums:
    """Add up some classes, each given by its summands against one of the references."""
    return as_sums(len(classes), list(map(sum, zip(*classes, strict=True))), references)


def as_sums(
    classes: Any, sums: Sequence[Any], references: Sequence[Distribution], maths: Any = FLOATS
) -> Sums:
    """Take apart the sum of some classes' summands, and add the errors of their references."""
    size = len(references[0].centres)
    plain, rises, falls, down, up = (list(sums[n : n + size]) for n in range(0, len(sums), size))
    for reference in references:
        down, up = (
            [total + own * own for total, own in zip(side, added, strict=True)]
            for side, added in zip((down, up), reference_errors(reference), strict=True)
        )
    return Sums(classes, plain, rises, falls, [*map(maths.sqrt, down)], [*map(maths.sqrt, up)])


def overlapping_weights(rises: Sequence[Any], falls: Sequence[Any], maths: Any = FLOATS) -> Any:
    """Return what weights come to if they are largely the same evidence."""
    return [maths.sqrt(a) - maths.sqrt(b) for a, b in zip(rises, falls, strict=True)]


def moved(centres: Sequence[Any], totals: Sequence[Any], maths: Any = FLOATS) -> list[Any]:
    """Return the chances that these total weights make of the centres."""
    logs = [maths.log(centre) + w for centre, w in zip(centres, totals, strict=True)]
    top = reduce(maths.maximum, logs)
    scores = [maths.exp(each - top) for each in logs]
    whole = sum(scores)
    return [maths.minimum(maths.maximum(s / whole, 1e-300), ALMOST_CERTAIN) for s in scores]


def weigh(start: Distribution, sums: Sums, is_overlapping: bool, maths: Any = FLOATS) -> Total:
    """Move the start by the weights, taken as independent or as largely the same evidence."""
    count, totals, rises, falls, down, up = sums
    scale = 1.0
    if is_overlapping:
        totals, scale = overlapping_weights(rises, falls, maths), 1 / maths.sqrt(count)
    chances = moved(start.centres, totals, maths)
    middles = (maths.log(chance / (1 - chance)) for chance in chances)
    ranges = [
        _uncertain(middle - scale * below, middle + scale * above, maths)
        for middle, below, above in zip(middles, down, up, strict=True)
    ]
    return Total(totals, down, up, scale, Distribution(chances, ranges))


def shifted(start: Distribution, total: Total) -> Total:
    """Give a total the start's own ranges, moved in log-odds as far as their centres were."""
    ranges = []
    for n, (low, high) in enumerate(start.ranges):
        before, after = min(start.centres[n], ALMOST_CERTAIN), total.result.centres[n]
        shift, scale = log_odds(after) - log_odds(before), total.error_scale
        ranges.append(
            _uncertain(
                log_odds(min(low, ALMOST_CERTAIN)) + shift - scale * total.down[n],
                log_odds(max(high, _LEAST_CENTRE)) + shift + scale * total.up[n],
            )
        )
    return total._replace(result=total.result._replace(ranges=ranges))


def _uncertain(low: float, high: float, maths: Any = FLOATS) -> Range:
    """Return the range between two log-odds. Only certain evidence gives certainty."""
    low, high = _chance(low, maths), _chance(high, maths)
    return Range(maths.minimum(low, ALMOST_CERTAIN), maths.maximum(high, 1 - ALMOST_CERTAIN))


def spanned(first: Sequence[Range], second: Sequence[Range], maths: Any = FLOATS) -> list[Range]:
    pairs = zip(first, second, strict=True)
    return [Range(maths.minimum(a.low, b.low), maths.maximum(a.high, b.high)) for a, b in pairs]
