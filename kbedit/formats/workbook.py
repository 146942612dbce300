"""One sheet of a workbook, from Excel or LibreOffice."""

import datetime
import io
import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from kbedit.files.disk import read_bytes
from kbedit.formats.grid import (
    Grid,
    PaddedNumber,
    Row,
    TypedDate,
    TypedNumber,
    TypedTruth,
    Uncalculated,
    check_size,
    clean,
    error,
    warning,
)
from kbedit.formats.sheet_markup import Formula, SheetMarkup, zero_padded
from kbedit.language.syntax.diagnostics import naming_file
from kbedit.limits import MAX_UNPACKED_WORKBOOK_BYTES
from kbedit.progress import Progress, quietly

# Excel shows 15 digits; the rest of a stored number is dust from its formulas.
DIGITS = 15
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ParseError,
    KeyError,
    NotImplementedError,
    StopIteration,
    ValueError,
)


def read_workbook(path: Path, sheet_name: str | None = None, progress: Progress = quietly) -> Grid:
    with naming_file(path):
        data = read_bytes(path)
    suffix, formulas, formats = path.suffix.lower(), list[Formula](), {}
    shows_merges = suffix != ".ods"
    try:
        if suffix != ".xls":  # the others are zip archives
            archive = zipfile.ZipFile(io.BytesIO(data))
            _check_unpacked_size(path, archive)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _choose_sheet(path, workbook, sheet_name, shows_merges)
        if suffix in (".xlsx", ".xlsm"):
            markup = SheetMarkup(archive, sheet.name)
            formulas, formats = markup.uncalculated_formulas(), markup.padding_formats()
        merged = sheet.merged_cell_ranges if shows_merges else []
    except _DAMAGE:
        cause = f"this is no {suffix} workbook, or it is damaged or locked with a password"
        raise error(path, 1, cause) from None
    except CalamineError as fault:
        raise error(path, 1, f"the workbook cannot be read: {fault}") from None

    check_size(path, 1, sheet.height * sheet.width)
    left = sheet.start[1] if sheet.start else 0
    lines = dict(_cells(path, sheet, progress))
    _pad(lines, formats, left)
    if formulas:
        _mark(path, lines, formulas, left)
    rows = [Row(line, lines[line]) for line in sorted(lines) if any(lines[line])]

    warnings = []
    if sheet_name is None and len(workbook.sheet_names) > 1:
        others = ", ".join(repr(name) for name in workbook.sheet_names if name != sheet.name)
        cause = f"sheet {sheet.name!r} was read, and not {others}; --sheet chooses"
        warnings.append(warning(path, 1, cause))
    if tall := [start for start, end in merged if end[0] > start[0]]:
        row, column = min(tall)
        cause = "cells are merged across rows: only the top row gets their value"
        warnings.append(warning(path, row + 1, cause, max(column - left, 0)))
    return Grid(path, rows, None, tuple(workbook.sheet_names), tuple(warnings))


def _cells(path: Path, sheet: CalamineSheet, progress: Progress) -> Iterator[tuple[int, list[str]]]:
    """Each row with its number, from the sheet's first column that has a value."""
    top = sheet.start[0] if sheet.start else 0
    rows = _values(sheet)
    if rows is None:
        good = bisect_left(range(sheet.height), True, key=lambda n: _values(sheet, n + 1) is None)
        cause = "a date or duration in this row is out of range; format the cell as a number"
        raise error(path, top + good + 1, cause)
    for line, values in enumerate(rows, start=top + 1):
        if line % 4096 == 0:
            progress("Reading the table", line - top, sheet.height)
        yield line, [_as_text(value) for value in values]


def _values(sheet: CalamineSheet, rows: int | None = None) -> Sequence[Sequence[object]] | None:
    """The first rows, or None if one holds a time that Python cannot."""
    try:
        return sheet.to_python(nrows=rows, preserve_errors=True)
    except BaseException as fault:  # a panic in the library's Rust is no Exception
        if isinstance(fault, OverflowError) or type(fault).__name__ == "PanicException":
            return None
        raise


def _pad(lines: dict[int, list[str]], formats: Mapping[tuple[int, int], str], left: int) -> None:
    """Give back the zeros of codes, such as 00501, which are in a cell's format alone."""
    for (row, column), code in formats.items():
        cells, at = lines.get(row + 1, []), column - left
        number = cells[at] if 0 <= at < len(cells) else None
        if isinstance(number, TypedNumber) and number.isdigit():
            shown = zero_padded(int(number), code)
            if shown and shown != number:
                cells[at] = padded = PaddedNumber(shown)
                padded.unpadded = number


def _mark(path: Path, lines: dict[int, list[str]], formulas: Sequence[Formula], left: int) -> None:
    """Put in the formulas that have no result, which may lie outside the cells that have one."""
    first = min(left, *(each.column for each in formulas))
    width = max(each.column for each in formulas) - first + 1
    check_size(path, 1, width * len(lines.keys() | {each.row + 1 for each in formulas}))
    for cells in lines.values():
        cells[:0] = [""] * (left - first)
    for row, column, text, _ in formulas:
        cells = lines.setdefault(row + 1, [])
        cells += [""] * (width - len(cells))
        cells[column - first] = Uncalculated(text)


def _check_unpacked_size(path: Path, archive: zipfile.ZipFile) -> None:
    size = sum(part.file_size for part in archive.infolist())
    if size > MAX_UNPACKED_WORKBOOK_BYTES:
        limit = MAX_UNPACKED_WORKBOOK_BYTES // 1_000_000
        raise error(path, 1, f"unpacked, the workbook passes the limit of {limit} MB")


def _choose_sheet(
    path: Path, workbook: CalamineWorkbook, name: str | None, with_merges: bool
) -> CalamineSheet:
    """Without a name, the first visible sheet that could be a table, rather than a cover note."""
    if name is not None:
        if name not in workbook.sheet_names:
            sheets = ", ".join(map(repr, workbook.sheet_names))
            raise error(path, 1, f"there is no sheet {name!r}; the sheets are {sheets}")
        return workbook.get_sheet_by_name(name, load_merged_cells=with_merges)
    fallback = None
    for about in workbook.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=with_merges)
            if sheet.height > 1 and sheet.width > 1:
                return sheet
            if fallback is None or sheet.height > fallback.height:
                fallback = sheet
    if fallback is None:
        raise error(path, 1, "the workbook has no visible sheet")
    return fallback


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return TypedTruth(str(value).lower())
    if isinstance(value, int | float):
        is_exactly_whole = float(value).is_integer() and abs(value) < 2**53
        return TypedNumber(int(value) if is_exactly_whole else f"{value:.{DIGITS}g}")
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return TypedDate(value.date())
    if isinstance(value, datetime.date):
        return TypedDate(value)
    return clean(str(value))
