"""Fit a naive Bayes model to a table of cases, and write it as model statements."""

import argparse

from kbedit.cli.destination import add_destination, check_destination, deliver
from kbedit.cli.output import progress
from kbedit.cli.tables.options import add_cases_argument, load_table
from kbedit.tables.scoring.naive_bayes import fit_naive_bayes


def configure(parser: argparse.ArgumentParser) -> None:
    add_cases_argument(parser)
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    add_destination(parser, "OUT.kb")


def run(args: argparse.Namespace) -> int:
    check_destination(args, args.cases)
    table = load_table(args.cases, args)
    deliver(args, fit_naive_bayes(table, table.column(args.target), progress).text)
    return 0
