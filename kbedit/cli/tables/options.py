"""The arguments that say how to read a table of cases."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from kbedit.cli.options import add_encoding_option
from kbedit.cli.output import print_diagnostics, progress
from kbedit.language.syntax.statements import Statement
from kbedit.tables.cases import KINDS, CaseTable, Kind
from kbedit.tables.reading.options import DECIMALS, SEPARATORS, TableOptions
from kbedit.tables.reading.reader import read_table


def add_cases_argument(parser: argparse.ArgumentParser, has_ids_and_kinds: bool = True) -> None:
    parser.add_argument("cases", type=Path, metavar="CASES", help="a CSV, TSV or workbook")
    add_table_options(parser, has_ids_and_kinds)


def add_table_options(parser: argparse.ArgumentParser, has_ids_and_kinds: bool = True) -> None:
    group = parser.add_argument_group("reading a table of cases")
    parser.set_defaults(id=None, kind=[])
    if has_ids_and_kinds:
        group.add_argument(
            "--id", metavar="COLUMN", help="names the rows (default: row1, row2, ...)"
        )
        group.add_argument(
            "--kind",
            type=_column_and_kind,
            action="append",
            default=[],
            metavar="COLUMN=KIND",
            help=f"read a column as {', '.join(KINDS)} (repeatable)",
        )
    group.add_argument(
        "--missing",
        action="append",
        metavar="TEXT",
        help="marks an unknown value, in place of ? and NA (repeatable)",
    )
    group.add_argument("--decimal", choices=DECIMALS, help="settles numbers such as 1,234")
    group.add_argument("--separator", choices=SEPARATORS, help="between the cells of a text file")
    group.add_argument(
        "--header-row", type=int, metavar="N", help="the line that names the columns"
    )
    group.add_argument("--sheet", metavar="NAME", help="of a workbook")
    add_encoding_option(parser)


def table_options(args: argparse.Namespace) -> TableOptions:
    return TableOptions(
        id_column=args.id,
        kinds=dict(args.kind),
        missing=tuple(args.missing or TableOptions().missing),
        decimal=DECIMALS.get(args.decimal),
        separator=SEPARATORS.get(args.separator),
        encoding=args.encoding,
        sheet=args.sheet,
        header_row=args.header_row,
    )


def load_table(
    path: Path, args: argparse.Namespace, statements: Iterable[Statement] = ()
) -> CaseTable:
    """Read the table and print its warnings."""
    table = read_table(path, table_options(args), statements, progress)
    print_diagnostics(table.warnings)
    return table


def _column_and_kind(text: str) -> tuple[str, Kind]:
    column, _, kind = text.rpartition("=")
    if not column or kind not in KINDS:
        raise argparse.ArgumentTypeError(f"write COLUMN=KIND, with one of {', '.join(KINDS)}")
    return column, kind
