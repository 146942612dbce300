"""Hide one column of a table, infer it for each row, and report how well that went."""

import argparse
from collections.abc import Iterator, Sequence

from kbedit.belief.ranges import show_probability, without_dust
from kbedit.cli.output import aligned, print_json, print_lines, print_notes, progress
from kbedit.cli.tables.cases import add_base_and_cases, load_base_and_cases
from kbedit.explain.wording import counted
from kbedit.formats.grid import error
from kbedit.language.syntax.terms import show_term
from kbedit.tables.cases import CaseTable, show_cell
from kbedit.tables.messages import (
    SUMMARY_HEADINGS,
    attribute_note,
    commonest_text,
    ranges_text,
    repeats_note,
    rows_text,
    summary_row,
    value_text,
)
from kbedit.tables.scoring.caveats import folds_note, score_warnings
from kbedit.tables.scoring.verdicts import OUTCOMES, Scorecard, Verdict
from kbedit.workspace.scoring import explain_verdict, scoring_job

ROWS_LISTED = 12
WIDEST_MATRIX = 20


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_and_cases(parser)
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to hide")
    parser.add_argument(
        "--folds",
        type=int,
        metavar="K",
        help="split the rows in K parts, and score each with counts taken from the others "
        "(default: 5 if the counts are this table's, else 1)",
    )
    parser.add_argument(
        "--naive-bayes", action="store_true", help="also score naive Bayes, fitted to this table"
    )
    parser.add_argument("--why", metavar="ROW", help="explain the answer for the row with this id")


def run(args: argparse.Namespace) -> int:
    if args.folds is not None and args.folds < 1:
        args.wrong_call("--folds must be at least 1")
    if args.why is not None and args.json:
        args.wrong_call("--why has no JSON form")
    base, statements, table = load_base_and_cases(args)
    target = table.column(args.target)
    job = scoring_job(base.document, statements, table, target, args.folds, args.naive_bayes)
    with base.placing_errors():
        scores = job(progress)
    print_notes(f"warning: {each}" for each in score_warnings(scores, statements))
    notes = [*map(folds_note, scores), attribute_note(statements, table, target)]
    notes += [repeats_note(table)] if any(score.folds > 1 for score in scores) else []
    print_notes(f"note: {note}" for note in notes if note)

    if args.why is not None:
        print_lines(line for score in scores for line in _explain(score, table, args.why))
    elif args.json:
        first, *others = (score_as_json(score, table) for score in scores)
        print_json({"target": target.name, **first, "beside": others})
    else:
        print_lines(_report(scores, table))
    return 0


def score_as_json(score: Scorecard, table: CaseTable) -> dict[str, object]:
    return {
        "method": score.method,
        "folds": score.folds if score.folds > 1 else None,
        "learnt_from_these_rows": score.learnt_from == "this table",
        **{outcome: len(score.having(outcome)) for outcome in OUTCOMES},
        "best_guess_right": score.guessed_right,
        "commonest_right": score.commonest()[1],
        "unlabelled": score.unlabelled,
        "confusion": [
            {"actual": actual, "answer": answer, "rows": rows}
            for actual, answers in score.confusion().items()
            for answer, rows in answers.items()
        ],
        "calibration": [
            {
                "low": without_dust(band.mean.low),
                "high": without_dust(band.mean.high),
                "came_true": band.came_true,
                "beliefs": band.beliefs,
            }
            for band in score.calibration()
        ],
        "wrong_rows": [str(table.ids[each.row]) for each in score.having("wrong")],
        "undecided_rows": [str(table.ids[each.row]) for each in score.having("undecided")],
    }


def _report(scores: Sequence[Scorecard], table: CaseTable) -> Iterator[str]:
    first = scores[0]
    title = f"{show_term(first.target.name)} in {counted(len(first.verdicts), 'row')}"
    title += f", {first.folds} folds" if first.folds > 1 else ""
    title += ", not held out from learning" if first.learnt_from == "this table" else ""
    yield title + (f" (and {first.unlabelled:,} with no value)" if first.unlabelled else "")
    yield from aligned([SUMMARY_HEADINGS, *map(summary_row, scores)])
    yield commonest_text(first)
    for score in scores:
        yield from ("", f"{score.method}:")
        yield from (f"  {line}" if line else "" for line in _details(score, table))


def _details(score: Scorecard, table: CaseTable) -> Iterator[str]:
    confusion, answers = score.confusion(), score.answers()
    if len(answers) <= WIDEST_MATRIX:
        rows = [
            (value_text(actual), *(counts[answer] for answer in answers))
            for actual, counts in confusion.items()
        ]
        yield from aligned([("actual \\ answer", *map(value_text, answers)), *rows])
    else:
        yield "There are too many values for a confusion matrix here; --json has it."
    if bands := score.calibration():
        yield ""
        rows = [
            (
                band.mean,
                f"{band.came_true:,} of {band.beliefs:,}",
                show_probability(band.frequency),
            )
            for band in bands
        ]
        yield from aligned([("mean range", "came true", "frequency"), *rows])
    for outcome in OUTCOMES[1:]:
        if found := [verdict.row for verdict in score.having(outcome)]:
            yield from ("", f"{outcome}: {rows_text(table, found, ROWS_LISTED)}")


def _explain(score: Scorecard, table: CaseTable, row_id: str) -> Iterator[str]:
    verdict = _find(score, table, row_id)
    yield (
        f"{score.method}: {row_id} has {score.target.name} {show_cell(verdict.actual)}; "
        f"the answer is {value_text(verdict.answer)}, from {ranges_text(score.target, verdict)}"
    )
    if reasons := explain_verdict(table, score, verdict, progress):
        yield reasons


def _find(score: Scorecard, table: CaseTable, row_id: str) -> Verdict:
    for verdict in score.verdicts:
        if str(table.ids[verdict.row]) == row_id:
            return verdict
    example = table.ids[score.verdicts[0].row]
    raise error(table.path, 1, f"no scored row has the id {row_id!r}; the first is {example}")
