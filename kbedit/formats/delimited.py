"""CSV and TSV files, whichever separator their spreadsheet chose."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path

from kbedit.files.decoding import STRAY_BYTE, codec, decode_text
from kbedit.files.disk import read_bytes
from kbedit.formats.grid import Grid, Row, check_size, clean, error, warning
from kbedit.language.syntax.diagnostics import naming_file
from kbedit.language.syntax.lines import split_lines
from kbedit.progress import Progress, quietly

# In order of preference: a comma is the likeliest to be part of a value.
SEPARATORS = ("\t", ";", ",", "|")
ROWS_TO_JUDGE_BY = 200
_SAMPLE_BYTES = 2**20
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)


def read_delimited(
    path: Path,
    separator: str | None = None,
    encoding: str | None = None,
    progress: Progress = quietly,
) -> Grid:
    file, rows, width = DelimitedFile(path, separator, encoding), [], 0
    for line, typed in file.rows(partial(progress, "Reading the table")):
        if any(cells := [clean(cell) for cell in typed]):
            rows.append(Row(line, cells))
            width = max(width, len(cells))
            check_size(path, line, len(rows) * width)
    return Grid(path, rows, file.separator, (), tuple(file.warnings), file.encoding)


class DelimitedFile:
    """Its rows can be read again and again. With `may_stream`, a long file stays on the disk."""

    def __init__(
        self, path: Path, separator: str | None, encoding: str | None, may_stream: bool = False
    ) -> None:
        self._path = path
        is_long = may_stream and path.stat().st_size > 2 * _SAMPLE_BYTES
        with naming_file(path):
            data = _sample(path) if is_long else read_bytes(path)
            text, self.encoding, _, notice = decode_text(data, encoding)
        self._held = None if is_long else split_lines(STRAY_BYTE.sub("\ufffd", text))
        self.warnings = {warning(path, notice.line, notice.cause): None} if notice else {}
        self._hint = _EXCEL_HINT.match("".join(split_lines(text[:100])[:1]))
        self.separator: str = (
            separator
            or (self._hint and self._hint[1])
            or max(SEPARATORS, key=lambda each: _agreement(self._lines(), each))
        )

    def rows(self, report: Callable[[int, int], None]) -> Iterator[tuple[int, list[str]]]:
        """Yield each row as it was typed, with its line. `report` is told of the lines done."""
        path, separator, quoting = self._path, self.separator, _Quoting(self.separator)
        lines, typed = tee(self._lines())
        reader, first = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
        try:
            for cells in reader:
                last, record = reader.line_num, next(typed)
                if first % 4096 == 0:
                    report(first, len(self._held or ()))
                if last > first:
                    record += "".join(islice(typed, last - first))
                if '"' in record and not quoting.well_formed.fullmatch(record):
                    cells = quoting.cells_as_typed(path, first, record)
                if last > first and any(_holds_a_row(c, separator, len(cells)) for c in cells):
                    cause = f"quotation marks make one row of lines {first} to {last}"
                    self.warnings[warning(path, first, f"{cause}; is one a stray?")] = None
                yield first, cells
                first = last + 1
        except csv.Error:
            longest = csv.field_size_limit()
            cause = f"a cell is over {longest:,} characters long; is a quote left open?"
            raise error(path, first, cause) from None

    def line_count(self) -> int:
        return sum(1 for _ in self._lines())

    def _lines(self) -> Iterator[str]:
        lines = self._streamed() if self._held is None else iter(self._held)
        return chain(["\n"], islice(lines, 1, None)) if self._hint else lines

    def _streamed(self) -> Iterator[str]:
        with self._path.open(
            encoding=codec(self.encoding).name, errors="replace", newline=""
        ) as file:
            yield file.readline().removeprefix("\ufeff")
            yield from file


def _sample(path: Path) -> bytes:
    """Return the start of a long file, and of the rest what can show its encoding."""
    with path.open("rb") as file:
        sample = bytearray(file.read(_SAMPLE_BYTES))
        if b"\0" not in sample:  # as UTF-16 has, which cannot be cut at a line feed
            sample += file.readline()
            while len(sample) < 2 * _SAMPLE_BYTES and (lines := file.readlines(_SAMPLE_BYTES)):
                sample += b"".join([line for line in lines if not line.isascii()])
        return bytes(sample)


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _agreement(lines: Iterable[str], separator: str) -> tuple[int, bool, int]:
    """How well a separator cuts the lines into rows of one width."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # reading in earnest will report it
        for cells in islice(_reader(lines, separator), ROWS_TO_JUDGE_BY):
            if len(cells) > 1:
                widths[len(cells)] += 1
    return widths.total(), separator != "|", max(widths.values(), default=0)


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
