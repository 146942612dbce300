"""Hide a column, infer it for each row, and compare."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal as OneOf
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.formats.grid import error
from kbedit.language.syntax.statements import Statement
from kbedit.progress import Progress, quietly
from kbedit.tables.cases import CaseTable, Column, Value, value_order
from kbedit.tables.counting.tallies import count_trials, with_rules
from kbedit.tables.scoring.naive_bayes import fit_naive_bayes, refit
from kbedit.tables.scoring.predictions import (
    IGNORANCE,
    Ranges,
    concluded_columns,
    decide,
    infer_by_rules,
)
from kbedit.tables.scoring.variables import linked_columns

Method = OneOf["rules", "model", "naive Bayes"]
Outcome = OneOf["right", "wrong", "undecided"]
OUTCOMES: tuple[Outcome, ...] = ("right", "wrong", "undecided")
BANDS = 10
FOLD_SEED = 0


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
    """Score whichever speak of the target: the rules, the model, and naive Bayes if asked."""
    parts = _split(table, target, folds)
    scores = []
    has_model = target.name in linked_columns(statements, table)
    if target in concluded_columns(statements, table) or not (has_model or naive_bayes):
        scores.append(_score_rules(statements, table, target, parts, progress))
    if has_model:
        scores.append(_score_model("model", statements, table, target, parts, progress))
    if naive_bayes:
        fitted = fit_naive_bayes(table, target, progress).statements
        scores.append(_score_model("naive Bayes", fitted, table, target, parts, progress))
    return scores


def _split(table: CaseTable, target: Column, folds: int | None) -> list[set[int]]:
    """Shuffled, since tables are often sorted by the answer; the same way on every run."""
    rows = [row for row, cell in enumerate(target.cells) if cell is not None]
    if not rows:
        raise error(table.path, 1, f"column {target.name} is empty, so there is nothing to score")
    if folds is None:
        return [set(rows)]
    if not 2 <= folds <= len(rows):
        cause = f"{len(rows):,} rows with a value for {target.name} cannot make {folds} folds"
        raise error(table.path, 1, cause)
    random.Random(FOLD_SEED).shuffle(rows)
    return [set(rows[fold::folds]) for fold in range(folds)]


def _score_rules(
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    parts: Sequence[set[int]],
    progress: Progress,
) -> Score:
    tallies = count_trials(statements, table, progress) if len(parts) > 1 else []
    # A rule tried only within the fold goes back to 0 of 0: its written counts may be those rows.
    tried = [each for each in tallies if each.rule.strength.is_counted and each.counts.trials]

    def infer(rows: set[int], progress: Progress) -> tuple[list[Statement], dict[int, Ranges]]:
        base = with_rules(statements, {t.rule: t.without(rows).counted_rule() for t in tried})
        return base, infer_by_rules(base, table, target, rows, progress)

    return _judge("rules", target, parts, infer, progress)


def _score_model(
    method: Method,
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    parts: Sequence[set[int]],
    progress: Progress,
) -> Score:
    from kbedit.tables.scoring.model_predictions import infer_by_model  # needs numpy, unlike rules

    def infer(rows: set[int], progress: Progress) -> tuple[list[Statement], dict[int, Ranges]]:
        others = [row for row in range(len(table)) if row not in rows]
        base = refit(statements, table, others) if len(parts) > 1 else list(statements)
        return base, infer_by_model(base, table, target, rows, progress)

    return _judge(method, target, parts, infer, progress)


def _judge(
    method: Method,
    target: Column,
    parts: Sequence[set[int]],
    infer: Callable[[set[int], Progress], tuple[list[Statement], dict[int, Ranges]]],
    progress: Progress,
) -> Score:
    values = [True, False] if target.kind == "yes-no" else target.values()
    total = sum(map(len, parts))
    verdicts: list[Verdict] = []
    for rows in parts:

        def overall(stage: str, done: int, steps: int, size: int = len(rows)) -> None:
            progress(stage, len(verdicts) + size * done // max(steps, 1), total)

        base, found = infer(rows, overall)
        for row, ranges in found.items():
            if (actual := target.cells[row]) is not None:
                verdicts.append(Verdict(row, actual, decide(ranges, values), ranges, base))
    return Score(method, target, sorted(verdicts, key=lambda verdict: verdict.row))
