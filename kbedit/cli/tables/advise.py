"""Give each row of a table of new cases the advice that Consult would give it."""

import argparse
import sys

from kbedit.cli.base import load_base
from kbedit.cli.destination import add_destination, check_destination
from kbedit.cli.options import add_base_arguments, add_json_option
from kbedit.cli.output import print_diagnostics, print_notes, progress
from kbedit.cli.tables.options import add_cases_argument, table_options
from kbedit.consulting.advising import Advising
from kbedit.consulting.sheet import Sheet
from kbedit.formats.grid import error
from kbedit.formats.sheet_export import SUFFIXES


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    add_cases_argument(parser, has_ids_and_kinds=False)
    add_destination(parser, "OUT.csv|OUT.xlsx")
    add_json_option(parser)
    parser.add_argument(
        "--brief",
        action="store_true",
        help="leave out the reasons, what the advice assumes and the open questions; much faster",
    )


def run(args: argparse.Namespace) -> int:
    output, allowed = args.output, (".json",) if args.json else SUFFIXES
    if output and output.suffix.lower() not in allowed:
        args.wrong_call(f"the output's name must end in {' or '.join(allowed)}")
    base = load_base(args)
    check_destination(args, args.cases, *(p for f in base.files.members if (p := f.disk.path)))
    options = table_options(args)
    sheet, notes = Sheet.open(args.cases, options, progress), base.document.notes()
    advising = Advising(base.reasoner, base.statements, notes, sheet, options, args.brief)
    print_diagnostics(told := advising.warnings)
    if output:
        advising.save(output)
    else:
        advising.write(sys.stdout.buffer, ".json" if args.json else ".csv", None)
    print_diagnostics(each for each in advising.warnings if each not in told)
    for line, cause in advising.first_problems:
        print_diagnostics(error(args.cases, line, cause).diagnostics)
    if output or advising.problem_count:
        print_notes([advising.summary + (f" Written to {output}." if output else "")])
    return int(advising.problem_count > 0)
