"""Write the base, or one case, as one HTML or PDF file for a domain expert to read and sign."""

import argparse
from pathlib import Path

from kbedit.cli.base import load_inferred_base
from kbedit.cli.destination import check_link
from kbedit.cli.display import QT_LIBRARIES, library_advice
from kbedit.cli.options import (
    add_base_arguments,
    add_case_option,
    add_json_option,
    add_outside_option,
    given_settings,
)
from kbedit.cli.output import print_json, print_notes, progress
from kbedit.files.disk import write_atomically
from kbedit.maintenance.report.report import (
    FILE_KINDS,
    ReportedBase,
    check_replaceable,
    report,
    suffix_of,
)


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    add_case_option(parser)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help=" or ".join(FILE_KINDS)
    )
    parser.add_argument(
        "--force", action="store_true", help="replace OUT even if kbedit did not write it"
    )
    add_outside_option(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    try:
        suffix = suffix_of(args.output)
    except ValueError as error:
        args.wrong_call(str(error))
    printer = None
    if suffix == ".pdf":
        if advice := library_advice(QT_LIBRARIES):
            print_notes([f"kbedit: error: {advice}"])
            return 1
        from kbedit.gui.graph.printing import print_pdf

        printer = print_pdf
    check_link(args)
    if not args.force:
        check_replaceable(args.output, "add --force")
    base = load_inferred_base(args)
    source = ReportedBase.of(base.files)
    with base.placing_errors():
        data = report(source, printer, base.case, given_settings(args), progress)
    write_atomically(args.output, data)
    if args.json:
        print_json({"output": str(args.output), "version": source.fingerprint, "case": args.case})
    return 0
