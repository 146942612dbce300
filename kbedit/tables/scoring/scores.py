"""Hide a column, infer it for each row, and compare."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from kbedit.language.syntax.statements import Statement
from kbedit.progress import Progress, quietly
from kbedit.tables.cases import CaseTable, Column
from kbedit.tables.counting.base_rates import common_causes
from kbedit.tables.counting.tallies import Tally, count_trials, tried, with_rules
from kbedit.tables.scoring.folds import Folds, counted_here, split_rows
from kbedit.tables.scoring.naive_bayes import fit_naive_bayes, is_fitted_to, refit
from kbedit.tables.scoring.predictions import (
    Ranges,
    best_guess,
    concluded_columns,
    decide,
    infer_by_rules,
)
from kbedit.tables.scoring.variables import linked_columns
from kbedit.tables.scoring.verdicts import Method, Scorecard, Verdict
from kbedit.tables.usage import Usage

Inferred = tuple[list[Statement], dict[int, Ranges]]  # the base of a fold, and what it says
Relearn = Callable[[Collection[int], Progress], list[Statement]]  # a base chosen without some rows


def score_base(
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    folds: int | None = None,
    naive_bayes: bool = False,
    progress: Progress = quietly,
    is_learnt: bool = False,
) -> list[Scorecard]:
    """Score whichever predict the target: the rules, the model, and naive Bayes if asked.

    One fold scores the numbers as they are. None uses folds where the numbers are this table's.
    The rules are always those given. `is_learnt` says that they were chosen from some table.
    """
    scores = []
    has_model = target.name in linked_columns(statements, table)
    predicted = [*concluded_columns(statements, table), *common_causes(statements, table)]
    if target in predicted or not (has_model or naive_bayes):
        scores.append(_score_rules(statements, table, target, folds, is_learnt, progress))
    if has_model:
        scores.append(_score_model("model", statements, table, target, folds, progress))
    if naive_bayes:
        fitted = fit_naive_bayes(table, target, progress).statements
        scores.append(_score_model("naive Bayes", fitted, table, target, folds, progress))
    return scores


def score_held_out(
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    rows: set[int],
    progress: Progress = quietly,
) -> Scorecard:
    """The rules on these rows, with counts taken from the others."""
    tallies = tried(count_trials(statements, table, progress))
    infer = partial(_infer_recounted, statements, table, target, tallies)
    return _judge("rules", target, Folds([rows]), infer, progress)


def score_learning(
    relearn: Relearn, table: CaseTable, target: Column, folds: int | None, progress: Progress
) -> Scorecard:
    """Each fold is scored with rules that were chosen and counted on the others."""

    def infer(rows: set[int], progress: Progress) -> Inferred:
        def pulse(stage: str, *_: int) -> None:
            progress(stage, 0, 1)

        base = relearn(rows, pulse)
        tallies = tried(count_trials(base, table, pulse))
        return _infer_recounted(base, table, target, tallies, rows, progress)

    return _judge("rules", target, split_rows(table, target, folds, True), infer, progress)


def _score_rules(
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    folds: int | None,
    is_learnt: bool,
    progress: Progress,
) -> Scorecard:
    tallies = tried(count_trials(statements, table, progress)) if folds != 1 or is_learnt else []
    bearing = Usage(statements).telling_of([target.name])
    relevant = [t for t in tallies if any(c.atom.predicate in bearing for c in t.rule.conclusions)]
    own = counted_here(relevant)
    recounted = own if folds is None else tallies if folds > 1 else []
    infer = partial(_infer_recounted, statements, table, target, recounted)
    score = _judge("rules", target, split_rows(table, target, folds, bool(own)), infer, progress)
    if is_learnt:
        score = replace(score, learnt_from="this table" if own else "some table")
    if folds and folds > 1:
        other = [t for t in relevant if t.rule.strength.counts not in (None, (0, 0), t.counts)]
        score = replace(score, counts_set_aside=len(other))
    return score


def _infer_recounted(
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    tallies: Sequence[Tally],
    rows: set[int],
    progress: Progress,
) -> Inferred:
    # A rule tried only on these rows goes back to 0 of 0: its written counts may be theirs.
    base = with_rules(statements, {t.rule: t.without(rows).counted_rule() for t in tallies})
    return base, infer_by_rules(base, table, target, rows, progress)


def _score_model(
    method: Method,
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    folds: int | None,
    progress: Progress,
) -> Scorecard:
    from kbedit.tables.scoring.model_predictions import infer_by_model  # needs numpy, unlike rules

    split = split_rows(table, target, folds, is_fitted_to(statements, table))

    def infer(rows: set[int], progress: Progress) -> Inferred:
        others = [row for row in range(len(table)) if row not in rows]
        base = refit(statements, table, others) if len(split.parts) > 1 else list(statements)
        return base, infer_by_model(base, table, target, rows, progress)

    return _judge(method, target, split, infer, progress)


def _judge(
    method: Method,
    target: Column,
    folds: Folds,
    infer: Callable[[set[int], Progress], Inferred],
    progress: Progress,
) -> Scorecard:
    values = target.outcomes()
    total = sum(map(len, folds.parts))
    verdicts: list[Verdict] = []
    for rows in folds.parts:

        def overall(stage: str, done: int, steps: int, size: int = len(rows)) -> None:
            progress(stage, len(verdicts) + size * done // max(steps, 1), total)

        base, found = infer(rows, overall)
        for row, ranges in found.items():
            if (actual := target.cells[row]) is not None:
                answer, guess = decide(ranges, values), best_guess(ranges, values)
                verdicts.append(Verdict(row, actual, answer, guess, ranges, base))
    verdicts.sort(key=lambda verdict: verdict.row)
    return Scorecard(method, target, verdicts, len(folds.parts), folds.unasked)
