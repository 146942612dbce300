"""Count each rule's successes and failures in a table of cases."""

import argparse
from collections.abc import Iterator, Sequence

from kbedit.belief.ranges import without_dust
from kbedit.cli.base import save_base
from kbedit.cli.options import add_outside_option
from kbedit.cli.output import aligned, print_json, print_lines, print_notes, progress
from kbedit.cli.tables.cases import add_base_and_cases, load_base_and_cases
from kbedit.explain.wording import counted
from kbedit.tables.cases import CaseTable
from kbedit.tables.counting.counts import count_base
from kbedit.tables.counting.gains import Gain
from kbedit.tables.counting.ledger import MayOverlap, addition
from kbedit.tables.counting.tallies import Tally, rule_label
from kbedit.tables.messages import NO_RULES, rows_text, tally_note
from kbedit.tables.storing import LowersTotals, recounts, store_counts
from kbedit.workspace.outcomes import store_addition, summary

FAILURES_LISTED = 12


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_and_cases(parser)
    storing = parser.add_mutually_exclusive_group()
    storing.add_argument(
        "--add",
        action="store_true",
        help="add the rows that have an outcome to the stored counts, each case only ever once",
    )
    storing.add_argument(
        "--write",
        action="store_true",
        help="store the counts of FILE's counted rules in it, with the lines that they lack",
    )
    parser.add_argument(
        "--replace", action="store_true", help="with --write, store counts that lower a total too"
    )
    parser.add_argument(
        "--new", action="store_true", help="with --add and no ids, say that no row was added before"
    )
    add_outside_option(parser)
    parser.add_argument("--all", action="store_true", help="list every failure, however many")


def run(args: argparse.Namespace) -> int:
    if args.replace and not args.write:
        args.wrong_call("--replace goes with --write")
    if args.new and not args.add:
        args.wrong_call("--new goes with --add")
    if args.add:
        return _add(args)
    base, statements, table = load_base_and_cases(args)
    with base.placing_errors():
        counts = count_base(statements, table, progress)
    base.drop_extras()
    tallies, added = counts.tallies, [tally.counted_rule() for tally in counts.added]
    changes = recounts(base.document, tallies)
    if args.write:  # before any output, so that a closed pipe cannot lose the counts
        try:
            edit = store_counts(base.document, *counts, replace=args.replace)
        except LowersTotals as error:
            remedy = "nothing was written; add --replace to store them anyway"
            print_notes(
                [f"{args.file}: error: {error}", *(f"  {e}" for e in error.lowered), remedy]
            )
            return 1
        base.edit(edit, "Store counts")
        written = ", ".join(str(file.path) for file in save_base(base, args.allow_outside))

    if args.json:
        print_json(
            {
                "rules": [_as_json(tally, table) for tally in tallies],
                "base_rates": [str(rule) for rule in added if rule.is_base_rate],
                "rests": [str(rule) for rule in added if not rule.is_base_rate],
            }
        )
    elif not tallies:
        print_lines([NO_RULES])
    else:
        print_lines(_report(tallies, table, len(table) if args.all else FAILURES_LISTED))
        print_lines(f"{'added' if args.write else '--write adds'}: {each}" for each in added)
    if args.write:
        summary = f"{written or args.file}: new counts for {counted(len(changes), 'rule')}"
        print_notes([summary, *(f"  {each}" for each in changes)])
    return 0


def _add(args: argparse.Namespace) -> int:
    if args.with_files:
        args.wrong_call("--add changes the base's own files, so `include` those of --with")
    base, statements, table = load_base_and_cases(args)
    try:
        with base.placing_errors():
            found = addition(statements, table, args.new, progress)
    except ValueError as error:
        remedy = "; name their column with --id, or add --new if none is"
        print_notes([f"{args.cases}: error: {error}{remedy * isinstance(error, MayOverlap)}"])
        return 1
    base.commit(store_addition(base.document, found))
    written = ", ".join(str(file.path) for file in save_base(base, args.allow_outside))
    if args.json:
        rows = {name: getattr(found, name) for name in ("added", "counted_before", "waiting")}
        print_json({**rows, "rules": [_gain_as_json(each) for each in found.gains]})
    else:
        print_lines(map(str, found.gains))
    print_notes([f"{written or args.file}: {summary(found)}"])
    return 0


def _gain_as_json(gain: Gain) -> dict[str, object]:
    ranges = {"before": gain.before, "after": gain.after}
    ends = {when: [*map(without_dust, each)] for when, each in ranges.items()}
    return {"name": gain.label, **gain.counts._asdict(), **ends}


def _as_json(tally: Tally, table: CaseTable) -> dict[str, object]:
    return {
        "name": rule_label(tally.rule),
        "successes": tally.counts.successes,
        "trials": tally.counts.trials,
        "skipped": len(tally.skipped),
        "failures": [str(table.ids[row]) for row in tally.failures],
    }


def _report(tallies: Sequence[Tally], table: CaseTable, most: int) -> Iterator[str]:
    rows = [
        (rule_label(each.rule), len(each.successes), len(each.failures), len(each.skipped))
        for each in tallies
    ]
    heading, *lines = aligned([("rule", "successes", "failures", "skipped"), *rows])
    yield heading
    for tally, line in zip(tallies, lines, strict=True):
        yield f"{line}  ({note})" if (note := tally_note(tally)) else line
        if tally.failures and not tally.rule.is_base_rate:
            yield f"  fails on {rows_text(table, tally.failures, most)}"
