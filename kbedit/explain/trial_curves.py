"""How a statement's range depends on its trials and on g, as numbers to plot."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Counts, Strength, Trial

_SMOOTH = 100  # points enough for a curve to look smooth, however many trials it spans
_SHORTEST_OUTLOOK = 10
_MOST_LOGGED_POINTS = 400

Curve = list[tuple[float, Range]]


class TrialCurves(NamedTuple):
    """Ranges against the number of trials, in three stretches that join up, and against g."""

    counted: Curve  # the `s of t`, whose order is not known, taken at a steady rate
    logged: Curve  # before the log, then after each trial, or of a long log every few
    outlook: Curve  # further trials at the rate so far; empty if there is no rate yet
    against_g: Curve
    totals: Counts


def trial_curves(strength: Strength, log: Sequence[Trial], settings: Settings) -> TrialCurves:
    def range_after(successes: float, trials: float, g: float = settings.g) -> Range:
        return strength.range_after(successes, trials, g, settings.method)

    def steadily(start: Counts, rate: float, more: int) -> Curve:
        steps = (more * step / _SMOOTH for step in range(_SMOOTH + 1))
        return [
            (start.trials + n, range_after(start.successes + rate * n, start.trials + n))
            for n in steps
        ]

    successes, trials = strength.counts or Counts(0, 0)
    counted = steadily(Counts(0, 0), successes / trials, trials) if trials else []

    so_far = list(accumulate((trial.success for trial in log), initial=successes))
    plotted = (*range(0, len(log), 1 + len(log) // _MOST_LOGGED_POINTS), len(log))
    logged: Curve = [(trials + n, range_after(so_far[n], trials + n)) for n in plotted]
    successes, trials = totals = Counts(so_far[-1], trials + len(log))

    # A stated range stands for earlier trials, so the few in the log do not give its rate.
    if strength.stated or strength.is_certain:
        outlook = steadily(totals, logged[-1][1].middle, max(_SHORTEST_OUTLOOK, trials // 2))
    elif trials:
        outlook = steadily(totals, successes / trials, max(_SHORTEST_OUTLOOK, trials // 2))
    else:
        outlook = []

    # Squared, because the range moves fastest near g = 0.
    gullibilities = sorted({settings.g, *((n / _SMOOTH) ** 2 for n in range(_SMOOTH + 1))})
    against_g = [(g, range_after(successes, trials, g)) for g in gullibilities]
    return TrialCurves(counted, logged, outlook, against_g, totals)
