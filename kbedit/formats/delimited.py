"""CSV and TSV files, whichever separator their spreadsheet chose."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from kbedit.files.decoding import STRAY_BYTE, decode_text
from kbedit.files.disk import read_bytes
from kbedit.formats.grid import Grid, Row, check_size, clean, error, warning
from kbedit.language.syntax.diagnostics import naming_file
from kbedit.language.syntax.lines import split_lines
from kbedit.progress import Progress, quietly

# In order of preference: a comma is the likeliest to be part of a value.
SEPARATORS = ("\t", ";", ",", "|")
ROWS_TO_JUDGE_BY = 200
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)


def read_delimited(
    path: Path,
    separator: str | None = None,
    encoding: str | None = None,
    progress: Progress = quietly,
) -> Grid:
    with naming_file(path):
        text, encoding, _, notice = decode_text(read_bytes(path), encoding)
    lines = split_lines(STRAY_BYTE.sub("\ufffd", text))
    if lines and (hint := _EXCEL_HINT.match(lines[0])):
        separator, lines[0] = separator or hint[1], "\n"
    separator = separator or max(SEPARATORS, key=lambda each: _agreement(lines, each))

    quoting = _Quoting(separator)
    warnings = [warning(path, notice.line, notice.cause)] if notice else []
    rows, width = [], 0
    for first, last, cells in _records(path, lines, separator):
        if first % 4096 == 0:
            progress("Reading the table", first, len(lines))
        record = "".join(lines[first - 1 : last])
        if '"' in record and not quoting.well_formed.fullmatch(record):
            cells = quoting.cells_as_typed(path, first, record)
        if last > first and any(_holds_a_row(cell, separator, len(cells)) for cell in cells):
            cause = f"quotation marks make one row of lines {first} to {last}; is one a stray?"
            warnings.append(warning(path, first, cause))
        if any(cells := [clean(cell) for cell in cells]):
            rows.append(Row(first, cells))
            width = max(width, len(cells))
            check_size(path, first, len(rows) * width)
    return Grid(path, rows, separator, warnings=tuple(warnings), encoding=encoding)


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _agreement(lines: list[str], separator: str) -> tuple[int, bool, int]:
    """How well a separator cuts the lines into rows of one width."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # reading in earnest will report it
        for cells in islice(_reader(lines, separator), ROWS_TO_JUDGE_BY):
            if len(cells) > 1:
                widths[len(cells)] += 1
    return widths.total(), separator != "|", max(widths.values(), default=0)


def _records(path: Path, lines: list[str], separator: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each record with its first and last line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    first = 1
    try:
        for cells in reader:
            yield first, reader.line_num, cells
            first = reader.line_num + 1
    except csv.Error:
        cause = f"a cell is over {csv.field_size_limit():,} characters long; is a quote left open?"
        raise error(path, first, cause) from None


class _Quoting:
    """The csv module drops the quotes of `"Hamlet" revisited`, and lets an open one take rows."""

    def __init__(self, separator: str) -> None:
        mark = re.escape(separator)
        quoted = r'"((?:[^"]|"")*+)" *+'
        plain = rf'(?!")[^{mark}\r\n]*+'
        opens_with_quotes = rf'"[^"{mark}\r\n]*+"(?!")[^{mark}\r\n]*+'
        cell = rf" *+(?:{quoted}|{plain})"
        self.well_formed = re.compile(rf"{cell}(?:{mark}{cell})*+\r?\n?")
        self._cell = re.compile(
            rf" *+(?:{quoted}|({plain}|{opens_with_quotes}))(?:({mark})|\r?\n?\Z)"
        )

    def cells_as_typed(self, path: Path, line: int, record: str) -> list[str]:
        cells: list[str] = []
        place = 0
        while found := self._cell.match(record, place):
            cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
            if found[3] is None:
                return cells
            place = found.end()
        cause = 'a quotation mark opens a cell and is not closed at its end; write "" for a "'
        raise error(path, line, cause, len(cells))


def _holds_a_row(cell: str, separator: str, width: int) -> bool:
    return "\n" in cell.replace("\r", "\n") and cell.count(separator) >= width - 1
