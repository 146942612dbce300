"""Look for faults that no case has shown yet, and for rules that no case or row uses.

The status is 1 if anything is found, other than an unused rule.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from kbedit.cli.base import load_base
from kbedit.cli.options import add_base_arguments, add_json_option, given_settings
from kbedit.cli.output import print_json, print_lines, print_notes, progress
from kbedit.cli.tables.options import add_table_options, load_table
from kbedit.language.syntax.terms import show_conditions
from kbedit.maintenance.review.findings import Finding, Review
from kbedit.maintenance.review.review import review
from kbedit.workspace.files import Files


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    parser.add_argument(
        "cases", type=Path, nargs="?", metavar="CASES", help="a table whose rows are run as well"
    )
    add_table_options(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    base = load_base(args)
    statements = base.statements
    table = load_table(args.cases, args, statements) if args.cases else None
    result = review(statements, table, given_settings(args), progress)
    if args.json:
        print_json(_as_json(result, base.files))
    else:
        print_lines([*_lines(result, base.files), f"{args.file}: {result.summary()}"])
    print_notes(f"kbedit: warning: {note}" for note in result.notes)
    return int(any(each.kind != "unused" for each in result.findings))


def _lines(result: Review, files: Files) -> Iterator[str]:
    for finding in result.findings:
        path, line = files.place_of(finding.statements[0])
        yield f"{path}:{line}: {finding.kind}: {finding.message}"
        if finding.turned_round:
            yield "  in their place, write:"
            yield from (f"    {rule}" for rule in finding.turned_round)


def _as_json(result: Review, files: Files) -> dict[str, object]:
    def fields(finding: Finding) -> dict[str, object]:
        places = (files.place_of(each) for each in finding.statements)
        return {
            "kind": finding.kind,
            "rules": [rule.name or str(rule) for rule in finding.rules],
            "message": finding.message,
            "places": [{"file": path, "line": line} for path, line in places],
            "case": finding.case and str(finding.case),
            "atom": finding.atom and str(finding.atom),
            "row": [{"input": t.name, "test": show_conditions(t.conditions)} for t in finding.row],
            "score": finding.score and finding.score.head.predicate,
            "turned_round": [str(rule) for rule in finding.turned_round],
        }

    return {
        "findings": [fields(each) for each in result.findings],
        "complete": not result.notes,
        **{key: getattr(result, key) for key in ("rules", "used", "cases", "rows")},
    }
