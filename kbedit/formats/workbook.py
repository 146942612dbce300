"""One sheet of an Excel workbook."""

import datetime
import io
import zipfile
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from kbedit.files import read_bytes
from kbedit.formats.grid import Grid, Row, check_size, clean, error, warning
from kbedit.language.syntax.diagnostics import naming_file
from kbedit.limits import MAX_UNPACKED_WORKBOOK_BYTES
from kbedit.progress import Progress, quietly

# Excel shows 15 digits; the rest of a stored number is dust from its formulas.
DIGITS = 15


def read_workbook(path: Path, sheet_name: str | None = None, progress: Progress = quietly) -> Grid:
    with naming_file(path):
        data = io.BytesIO(read_bytes(path))
    try:
        _check_unpacked_size(path, data)
        workbook = CalamineWorkbook.from_filelike(data)
        sheet = _choose_sheet(path, workbook, sheet_name)
    except zipfile.BadZipFile:
        cause = "this is no .xlsx workbook, or it is damaged or locked with a password"
        raise error(path, 1, cause) from None
    except CalamineError as fault:
        raise error(path, 1, f"the workbook cannot be read: {fault}") from None

    check_size(path, 1, sheet.height * sheet.width)
    top, left = sheet.start or (0, 0)
    rows = []
    for line, values in enumerate(sheet.to_python(preserve_errors=True), start=top + 1):
        assert isinstance(values, list)
        if line % 4096 == 0:
            progress("Reading the table", line - top, sheet.height)
        if any(cells := [_as_text(value) for value in values]):
            rows.append(Row(line, cells))

    warnings = []
    if sheet_name is None and len(workbook.sheet_names) > 1:
        others = ", ".join(repr(name) for name in workbook.sheet_names if name != sheet.name)
        cause = f"sheet {sheet.name!r} was read, and not {others}; --sheet chooses"
        warnings.append(warning(path, 1, cause))
    if tall := [start for start, end in sheet.merged_cell_ranges if end[0] > start[0]]:
        row, column = min(tall)
        cause = "cells are merged across rows: only the top row gets their value"
        warnings.append(warning(path, row + 1, cause, max(column - left, 0)))
    return Grid(path, rows, None, tuple(workbook.sheet_names), tuple(warnings))


def _check_unpacked_size(path: Path, data: io.BytesIO) -> None:
    with zipfile.ZipFile(data) as archive:
        size = sum(part.file_size for part in archive.infolist())
    data.seek(0)
    if size > MAX_UNPACKED_WORKBOOK_BYTES:
        limit = MAX_UNPACKED_WORKBOOK_BYTES // 1_000_000
        raise error(path, 1, f"unpacked, the workbook passes the limit of {limit} MB")


def _choose_sheet(path: Path, workbook: CalamineWorkbook, name: str | None) -> CalamineSheet:
    """Without a name, the first visible sheet that could be a table, rather than a cover note."""
    if name is not None:
        if name not in workbook.sheet_names:
            sheets = ", ".join(map(repr, workbook.sheet_names))
            raise error(path, 1, f"there is no sheet {name!r}; the sheets are {sheets}")
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    fallback = None
    for about in workbook.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
            if sheet.height > 1 and sheet.width > 1:
                return sheet
            if fallback is None or sheet.height > fallback.height:
                fallback = sheet
    if fallback is None:
        raise error(path, 1, "the workbook has no visible sheet")
    return fallback


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        is_exactly_whole = value.is_integer() and abs(value) < 2**53
        return str(int(value)) if is_exactly_whole else f"{value:.{DIGITS}g}"
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return clean(str(value))
