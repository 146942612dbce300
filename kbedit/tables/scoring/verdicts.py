"""The answer for each scored row, and their sums."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal as OneOf
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.language.syntax.statements import Statement
from kbedit.tables.cases import Column, Value, value_order
from kbedit.tables.scoring.predictions import (
    IGNORANCE,
    Ranges,
)

Method = OneOf["rules", "model", "naive Bayes"]
Outcome = OneOf["right", "wrong", "undecided"]
OUTCOMES: tuple[Outcome, ...] = ("right", "wrong", "undecided")
BANDS = 10


class Verdict(NamedTuple):
    row: int
    actual: Value
    answer: Value | None
    guess: Value | None  # the likeliest value, even if it is not more likely than not
    ranges: Ranges
    base: Sequence[Statement]  # what it was inferred from, which differs from fold to fold

    @property
    def outcome(self) -> Outcome:
        if self.answer is None:
            return "undecided"
        return "right" if self.answer == self.actual else "wrong"


class Band(NamedTuple):
    """Beliefs that a row has some value, grouped by the middle of their ranges."""

    mean: Range
    came_true: int
    beliefs: int

    @property
    def frequency(self) -> float:
        return self.came_true / self.beliefs


@dataclass(frozen=True, slots=True)
class Scorecard:
    method: Method
    target: Column
    verdicts: Sequence[Verdict]  # for the rows where the target is given, in order
    folds: int = 1
    unasked: bool = False  # the folds, because the numbers came from this table
    learnt_from: OneOf["this table", "some table"] | None = None  # if the rules were learnt
    counts_set_aside: int = 0  # rules whose own counts gave way to those of the folds asked for

    @property
    def unlabelled(self) -> int:
        return self.target.cells.count(None)

    @property
    def guessed_right(self) -> int:
        return sum(verdict.guess == verdict.actual for verdict in self.verdicts)

    def commonest(self) -> tuple[Value, int]:
        """Return the commonest value in the scored rows, and how many of them have it."""
        return Counter(verdict.actual for verdict in self.verdicts).most_common(1)[0]

    def having(self, outcome: Outcome) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.outcome == outcome]

    def share(self, outcome: Outcome) -> float:
        return len(self.having(outcome)) / len(self.verdicts)

    def answers(self) -> list[Value | None]:
        """The columns of the confusion matrix. The last, None, is undecided."""
        given = {verdict.answer for verdict in self.verdicts if verdict.answer is not None}
        return [*sorted(given.union(self.target.values()), key=value_order), None]

    def confusion(self) -> dict[Value, Counter[Value | None]]:
        """For each actual value, how often each answer was given."""
        found: dict[Value, Counter[Value | None]] = {v: Counter() for v in self.target.values()}
        for verdict in self.verdicts:
            found[verdict.actual][verdict.answer] += 1
        return found

    def calibration(self) -> list[Band]:
        bands = defaultdict(list)
        for verdict in self.verdicts:
            for value, believed in verdict.ranges.items():
                if believed != IGNORANCE:
                    band = min(int(believed.middle * BANDS), BANDS - 1)
                    bands[band].append((*believed, value == verdict.actual))
        columns = (zip(*bands[band], strict=True) for band in sorted(bands))
        return [
            Band(Range(fmean(lows), fmean(highs)), sum(truths), len(truths))
            for lows, highs, truths in columns
        ]
