"""Hide a column, infer it for each row, and compare."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal as OneOf
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.language.syntax.statements import Statement
from kbedit.progress import Progress, quietly
from kbedit.tables.cases import CaseTable, Column, Value, value_order
from kbedit.tables.counting.tallies import count_trials, with_rules
from kbedit.tables.scoring.folds import Folds, counted_here, split_rows, tried
from kbedit.tables.scoring.naive_bayes import fit_naive_bayes, is_fitted_to, refit
from kbedit.tables.scoring.predictions import (
    IGNORANCE,
    Ranges,
    concluded_columns,
    decide,
    infer_by_rules,
)
from kbedit.tables.scoring.variables import linked_columns
from kbedit.tables.usage import Usage

Method = OneOf["rules", "model", "naive Bayes"]
Outcome = OneOf["right", "wrong", "undecided"]
OUTCOMES: tuple[Outcome, ...] = ("right", "wrong", "undecided")
BANDS = 10


class Verdict(NamedTuple):
    row: int
    actual: Value
    answer: Value | None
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
class Score:
    method: Method
    target: Column
    verdicts: Sequence[Verdict]  # for the rows where the target is given, in order
    folds: int = 1
    unasked: bool = False  # the folds, because the numbers came from this table

    @property
    def unlabelled(self) -> int:
        return len(self.target.cells) - len(self.verdicts)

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


def score_base(
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    folds: int | None = None,
    naive_bayes: bool = False,
    progress: Progress = quietly,
) -> list[Score]:
    """Score whichever speak of the target: the rules, the model, and naive Bayes if asked.

    One fold scores the numbers as they are. None uses folds where the numbers are this table's.
    """
    scores = []
    has_model = target.name in linked_columns(statements, table)
    if target in concluded_columns(statements, table) or not (has_model or naive_bayes):
        scores.append(_score_rules(statements, table, target, folds, progress))
    if has_model:
        scores.append(_score_model("model", statements, table, target, folds, progress))
    if naive_bayes:
        fitted = fit_naive_bayes(table, target, progress).statements
        scores.append(_score_model("naive Bayes", fitted, table, target, folds, progress))
    return scores


def _score_rules(
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    folds: int | None,
    progress: Progress,
) -> Score:
    tallies = tried(count_trials(statements, table, progress)) if folds != 1 else []
    if folds is None:
        bearing = Usage(statements).bearing_on([target.name])
        tallies = counted_here(
            [t for t in tallies if any(c.atom.predicate in bearing for c in t.rule.conclusions)]
        )

    def infer(rows: set[int], progress: Progress) -> tuple[list[Statement], dict[int, Ranges]]:
        # A rule tried only within the fold goes back to 0 of 0: its counts may be those rows.
        base = with_rules(statements, {t.rule: t.without(rows).counted_rule() for t in tallies})
        return base, infer_by_rules(base, table, target, rows, progress)

    return _judge("rules", target, split_rows(table, target, folds, bool(tallies)), infer, progress)


def _score_model(
    method: Method,
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    folds: int | None,
    progress: Progress,
) -> Score:
    from kbedit.tables.scoring.model_predictions import infer_by_model  # needs numpy, unlike rules

    split = split_rows(table, target, folds, is_fitted_to(statements, table))

    def infer(rows: set[int], progress: Progress) -> tuple[list[Statement], dict[int, Ranges]]:
        others = [row for row in range(len(table)) if row not in rows]
        base = refit(statements, table, others) if len(split.parts) > 1 else list(statements)
        return base, infer_by_model(base, table, target, rows, progress)

    return _judge(method, target, split, infer, progress)


def _judge(
    method: Method,
    target: Column,
    folds: Folds,
    infer: Callable[[set[int], Progress], tuple[list[Statement], dict[int, Ranges]]],
    progress: Progress,
) -> Score:
    values = target.outcomes()
    total = sum(map(len, folds.parts))
    verdicts: list[Verdict] = []
    for rows in folds.parts:

        def overall(stage: str, done: int, steps: int, size: int = len(rows)) -> None:
            progress(stage, len(verdicts) + size * done // max(steps, 1), total)

        base, found = infer(rows, overall)
        for row, ranges in found.items():
            if (actual := target.cells[row]) is not None:
                verdicts.append(Verdict(row, actual, decide(ranges, values), ranges, base))
    verdicts.sort(key=lambda verdict: verdict.row)
    return Score(method, target, verdicts, len(folds.parts), folds.unasked)
