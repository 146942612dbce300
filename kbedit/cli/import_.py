"""Convert a table of cases, a ProbLog or Datalog program, or a Bayesian network to .kb text."""

import argparse
from pathlib import Path

from kbedit.cli.destination import add_destination, check_destination, deliver
from kbedit.cli.options import add_encoding_option
from kbedit.cli.output import print_notes
from kbedit.cli.tables.options import add_table_options, load_table
from kbedit.files.decoding import Decoded
from kbedit.formats.grid import TABLE_SUFFIXES
from kbedit.formats.importing import SUFFIXES, import_file
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.language.syntax.terms import Variable
from kbedit.tables.attributes import as_inputs


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help="its suffix gives its format")
    add_destination(parser, "OUT.kb")
    parser.add_argument(
        "--format",
        choices=("table", "problog", "bif", "xmlbif", "xdsl"),
        help="for a file whose suffix does not say",
    )
    add_encoding_option(parser)
    add_table_options(parser)
    parser.add_argument(
        "--declare", action="store_true", help="declare a table's columns as inputs"
    )


def run(args: argparse.Namespace) -> int:
    check_destination(args, args.source)
    suffix = f".{args.format}" if args.format else args.source.suffix.lower()
    if suffix in (".table", *TABLE_SUFFIXES):
        table = load_table(args.source, args)
        declarations = as_inputs(table.columns, Variable("x")) if args.declare else []
        deliver(args, "\n".join(table.lines(declarations)) + "\n")
    elif suffix in SUFFIXES:
        deliver(
            args, import_file(args.source, suffix, args.encoding, _print_notice, _print_warning)
        )
    else:
        known = " ".join((*TABLE_SUFFIXES, *SUFFIXES))
        args.wrong_call(f"{args.source} does not end in one of {known}; give --format")
    return 0


def _print_notice(decoded: Decoded) -> None:
    print_notes([str(decoded.notice)])


def _print_warning(warning: Diagnostic) -> None:
    print_notes([str(warning)])
