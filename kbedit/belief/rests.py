"""The rate in what is left of a class once some of its subclasses are taken out."""

from collections.abc import Sequence
from math import hypot, prod
from typing import NamedTuple

from kbedit.belief.ranges import ROUNDING_SLACK, Range, cover
from kbedit.belief.rates import Rate
from kbedit.belief.trials import range_from_trials

Tally = tuple[float, float]  # successes and trials


class Figure(NamedTuple):
    """A written rate, for the side that is being worked out."""

    range: Range
    counts: Tally | None = None

    @property
    def centre(self) -> float:
        return (
            self.counts[0] / self.counts[1] if self.counts and self.counts[1] else self.range.middle
        )

    def negated(self) -> "Figure":
        counts = self.counts and (self.counts[1] - self.counts[0], self.counts[1])
        return Figure(self.range.negated(), counts)


class Remainder(NamedTuple):
    """A rate that was worked out from others. The default says nothing."""

    range: Range = Range(0.0, 1.0)
    centre: float = 0.5
    counts: Tally | None = None  # if it was found by subtraction
    unstretched: Range | None = None  # its range before that took in its parent's, if it did
    is_clipped: bool = False  # its figures cannot all be of one population

    @property
    def is_stretched(self) -> bool:
        return self.unstretched is not None


class WorkedRate(Rate):
    """A remainder as pooling takes it. It has no counts of its own, so it is never too vague."""

    remainder: Remainder

    @classmethod
    def of(cls, remainder: Remainder) -> "WorkedRate":
        rate = cls(remainder.range)
        rate.remainder = remainder
        return rate

    def centre(self, prior: float, prior_trials: float) -> float:
        if self.remainder.counts is None:
            return self.remainder.centre
        successes, trials = self.remainder.counts
        return (successes + prior_trials * prior) / (trials + prior_trials)


def by_subtraction(whole: Tally, parts: Sequence[Tally], g: float, method: str) -> Remainder:
    """Subtract the counts, stopping at none and at all."""
    successes, trials = (whole[side] - sum(part[side] for part in parts) for side in (0, 1))
    if trials < 0.5 or not any(part[1] for part in parts):
        return Remainder()
    kept = min(max(successes, 0), trials)
    span = range_from_trials(kept, trials, g, method)
    return Remainder(span, kept / trials, (kept, trials), is_clipped=kept != successes)


def by_bounds(whole: Tally, parts: Sequence[Tally], g: float, method: str) -> Remainder:
    """Cover what is left by parts that overlap.

    Of each outcome, they take out no more than all their cases, and no fewer than any one's.
    The centre is what they leave if they overlap by chance alone.
    """
    sides = (whole[0], [s for s, _ in parts]), (whole[1] - whole[0], [t - s for s, t in parts])
    fewest, most = ([max(n - taken(own), 0) for n, own in sides] for taken in (sum, max))
    ends = (fewest[0], fewest[0] + most[1]), (most[0], most[0] + fewest[1])
    if not all(trials for _, trials in ends):
        return Remainder()
    span = cover([range_from_trials(*end, g, method) for end in ends])
    likely = (n * prod(1 - min(each / n, 1) for each in own) if n else 0 for n, own in sides)
    successes, failures = likely
    return Remainder(span, (successes + 0.5) / (successes + failures + 1))


def stretched(remainder: Remainder, parent: Range) -> Remainder:
    """Widen it to take in its parent's range, for when the figures may not be of one table."""
    return remainder._replace(range=cover([remainder.range, parent]), unstretched=remainder.range)


def covered(parts: Sequence[Remainder]) -> Remainder:
    """Return a rate that takes in all of these."""
    own = cover([each.unstretched or each.range for each in parts])
    centre = sum(each.centre for each in parts) / len(parts)
    is_stretched = any(each.is_stretched for each in parts)
    return Remainder(cover([p.range for p in parts]), centre, None, own if is_stretched else None)


def by_total_probability(whole: Figure, parts: Sequence[tuple[Figure, Figure]]) -> Remainder:
    """Solve for the rest, given each part's share of the whole and the rate in that part.

    Each figure is moved in turn to the ends of its range, and the shifts add in quadrature.
    """
    figures = [whole, *(figure for part in parts for figure in part)]
    centres = [figure.centre for figure in figures]

    def solved(chances: list[float]) -> float | None:
        shares, rates = chances[1::2], chances[2::2]
        left = 1 - sum(shares)
        taken = sum(share * rate for share, rate in zip(shares, rates, strict=True))
        return (chances[0] - taken) / left if left > ROUNDING_SLACK else None

    if (centre := solved(centres)) is None:
        return Remainder()
    downs, ups = [], []
    for place, figure in enumerate(figures):
        ends = [solved([*centres[:place], end, *centres[place + 1 :]]) for end in figure.range]
        moved = [end for end in ends if end is not None]
        if len(moved) < 2:
            return Remainder()
        downs.append(max(centre - min(moved), 0.0))
        ups.append(max(max(moved) - centre, 0.0))
    low, high = centre - hypot(*downs), centre + hypot(*ups)
    kept = _within_bounds(centre)
    span = Range(_within_bounds(kept - hypot(*downs)), _within_bounds(kept + hypot(*ups)))
    if high < -ROUNDING_SLACK or low > 1 + ROUNDING_SLACK:
        return stretched(Remainder(span, kept, is_clipped=True), whole.range)
    # A centre of none or of all would weigh without limit, whatever the width of its range.
    return Remainder(span, kept if 0 < kept < 1 else span.middle)


def _within_bounds(chance: float) -> float:
    return 0.0 if chance < ROUNDING_SLACK else 1.0 if chance > 1 - ROUNDING_SLACK else chance
