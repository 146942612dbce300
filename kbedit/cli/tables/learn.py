"""Learn a short base that predicts one column of a table, as a first draft."""

import argparse
import sys
from pathlib import Path

from kbedit.cli.base import checked_files
from kbedit.cli.destination import add_destination, check_destination, deliver
from kbedit.cli.options import add_json_option
from kbedit.cli.output import print_json, print_notes, progress
from kbedit.cli.tables.options import add_cases_argument, load_table
from kbedit.cli.tables.score import score_as_json
from kbedit.explain.wording import counted
from kbedit.knowledge_base import KnowledgeBase
from kbedit.tables.learning.drafts import MOST_CLASSES, Draft, Learning
from kbedit.tables.learning.relearning import learning_again
from kbedit.tables.messages import (
    NOTHING_LEARNT,
    commonest_text,
    guess_text,
    left_out_notes,
    repeats_note,
    signs_text,
)
from kbedit.tables.scoring.folds import USUAL_FOLDS
from kbedit.tables.scoring.scores import score_learning
from kbedit.tables.storing import store_draft


def configure(parser: argparse.ArgumentParser) -> None:
    add_cases_argument(parser)
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    add_destination(parser, "OUT.kb")
    parser.add_argument("--base", type=Path, metavar="FILE", help="start from this base's rules")
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMN",
        help="use a column that looks like an identifier, or like the target (repeatable)",
    )
    method = parser.add_mutually_exclusive_group()
    method.add_argument(
        "--from-cause",
        action="store_true",
        help="search for nothing: count a rate from each value of the target to every other column",
    )
    method.add_argument(
        "--classes",
        type=int,
        default=MOST_CLASSES,
        metavar="N",
        help="add at most this many sets of premises (%(default)s)",
    )
    parser.add_argument(
        "--folds",
        type=int,
        metavar="K",
        help=f"score by learning again in each of K folds ({USUAL_FOLDS}); 1 leaves the score out",
    )
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    if args.classes < 1 or (args.folds is not None and args.folds < 1):
        args.wrong_call("--classes and --folds must be at least 1")
    check_destination(args, args.cases)
    kb = _starting_base(args)
    statements = kb.document.statements()
    table = load_table(args.cases, args, statements)
    learning = Learning(statements, table, table.column(args.target), kb.settings)
    learning = learning.screened(args.keep)
    notes = [*left_out_notes(learning, "--keep {}"), repeats_note(table)]
    print_notes(f"note: {note}" for note in notes if note)
    if args.from_cause:
        draft = learning.from_cause(progress)
    else:
        draft = learning.whole_draft(args.classes, progress)
    kb.apply(store_draft(kb.document, learning, draft))
    if args.output or not args.json:
        deliver(args, kb.text)  # now, since the folds take several times as long
        sys.stdout.flush()
    if not args.json:
        print_notes([_size(draft)])
    score = None
    if args.folds != 1:
        relearn = learning_again(learning, args.classes, args.from_cause)
        score = score_learning(relearn, table, learning.target, args.folds, progress)

    if args.json:
        held_out = score and score_as_json(score, table)
        found = {"target": learning.target.name, **_as_json(draft), "score": held_out}
        print_json({**found, "left_out": learning.left_out, "text": kb.text})
    elif score:
        right = f"best guess right, over {score.folds} folds: {guess_text(score)}"
        print_notes([right, commonest_text(score)])
    return 0


def _starting_base(args: argparse.Namespace) -> KnowledgeBase:
    """As one file, since learning may change any of a base's files, and only one is written."""
    if args.base is None:
        return KnowledgeBase()
    files = checked_files(args.base, args.encoding)
    check_destination(args, *(file.disk.path for file in files.members))
    return KnowledgeBase(files.as_one(), progress=progress)


def _size(draft: Draft) -> str:
    if draft.signs:
        return signs_text(draft.signs)
    if not draft.classes:
        return NOTHING_LEARNT
    rules = sum(len(each.rules) for each in draft.classes)
    classes = f"{len(draft.classes)} class{'es' * (len(draft.classes) > 1)}"
    rests = f", and {counted(len(draft.rests), 'rule')} for the rest" * bool(draft.rests)
    return f"learnt {counted(rules, 'rule')} in {classes}{rests}"


def _as_json(draft: Draft) -> dict[str, object]:
    return {
        "declarations": [str(each) for each in draft.declarations],
        "base_rates": [str(each) for each in draft.base_rates],
        "classes": [
            {"rules": [str(rule) for rule in each.rules], "gain": round(each.gain, 2)}
            for each in draft.classes
        ],
        "rests": [str(rule) for rule in draft.rests],
        "signs": [[str(rule) for rule in rules] for rules in draft.signs],
    }
