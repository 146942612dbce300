"""A table file as rows of text, before anything is known of its header or its values."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kbedit.language.syntax.diagnostics import Diagnostic, KBError
from kbedit.limits import MAX_CASE_CELLS

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)

# What exports and copied text leave around a value, besides ordinary white space.
_INVISIBLE = "\0\u200b\u200e\u200f\ufeff"


class TypedNumber(str):
    """A cell that a workbook holds as a number. Its text has a decimal point and no grouping."""


class TypedDate(str):
    """A cell that a workbook holds as a date, perhaps with a time. Its text is in ISO 8601."""


class TypedTruth(str):
    """A cell that a workbook holds as true or false."""


class PaddedNumber(str):
    """A number that a workbook shows as a code, such as 00501. Its text is what is shown."""

    unpadded: TypedNumber


class Uncalculated(str):
    """A formula that has no result."""


class Row(NamedTuple):
    line: int  # of the file, or the row's number in the sheet
    cells: list[str]


@dataclass(frozen=True, slots=True)
class Grid:
    path: Path
    rows: list[Row]  # without the empty ones
    separator: str | None  # None for a workbook
    sheets: tuple[str, ...] = ()  # all those of a workbook
    warnings: tuple[Diagnostic, ...] = ()
    encoding: str | None = None  # that a text file was read in


def clean(cell: str) -> str:
    if cell.isascii() and cell.isprintable():  # as nearly all are
        return cell.strip()
    text = cell.strip().strip(_INVISIBLE).strip().replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def warning(path: Path, line: int, cause: str, index: int = 0) -> Diagnostic:
    """In a table, a diagnostic's column counts cells, not characters."""
    return Diagnostic(line, index + 1, index + 2, "warning", cause, path=str(path))


def error(path: Path, line: int, cause: str, index: int = 0) -> KBError:
    return KBError([Diagnostic(line, index + 1, index + 2, "error", cause, path=str(path))])


def check_size(path: Path, line: int, cells: int) -> None:
    if cells > MAX_CASE_CELLS:
        raise error(path, line, f"the table passes the limit of {MAX_CASE_CELLS:,} cells")
