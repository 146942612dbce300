"""Rows of text and numbers, written as they come, as CSV, JSON or an Excel workbook."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from kbedit.formats.grid import TypedDate, TypedNumber, TypedTruth, error

Rows = Sequence[Sequence[Any]]  # of text, numbers and None
SUFFIXES = (".csv", ".tsv", ".xlsx", ".json")

# What a spreadsheet would run. A number, "+ve" and "+44 20 7946" are left as they were typed.
_FORMULA = re.compile(r"\s*(?![+\-@][\w .,'%]*+((?<=\d[eE])[+-]\d+)?\s*\Z)[=+\-@＝＋－＠]")


def write_csv(file: BinaryIO, blocks: Iterable[Rows], separator: str, decimal_mark: str) -> None:
    """An apostrophe goes before any cell that a spreadsheet would take for a formula."""
    for rows in blocks:
        if decimal_mark != ".":
            rows = [[_with_mark(cell, decimal_mark) for cell in row] for row in rows]
        text = _as_csv(rows, separator)
        if re.search(rf'[=+\-@＝＋－＠](?<![^\s"{re.escape(separator)}].)', text):  # starts a cell
            text = _as_csv(map(_without_formulas, rows), separator)
        file.write(text.encode())
        del rows, text  # before the next block is made


def write_json(file: BinaryIO, keys: Sequence[str], blocks: Iterable[Rows]) -> None:
    """Write an array with an object for each row, on a line of its own."""
    file.write(b"[")
    for number, row in enumerate(chain.from_iterable(blocks)):
        line = json.dumps(dict(zip(keys, row, strict=True)), allow_nan=False)
        file.write(f"{',' * bool(number)}\n{line}".encode())
    file.write(b"\n]\n")


def write_workbook(file: BinaryIO, path: Path, blocks: Iterable[Rows]) -> None:
    """The first row is the header. No text becomes a formula, a link or a number."""
    from xlsxwriter import Workbook  # slow to import

    with Workbook(file, {"constant_memory": True, "use_zip64": True}) as workbook:
        sheet, bold = workbook.add_worksheet("Advice"), workbook.add_format({"bold": True})
        times = [workbook.add_format({"num_format": f"yyyy-mm-dd{t}"}) for t in ("", " hh:mm:ss")]
        sheet.freeze_panes(1, 0)
        for line, row in enumerate(chain.from_iterable(blocks)):
            for place, cell in enumerate(row):
                if cell in (None, ""):
                    continue
                if not line:
                    sheet.set_column(place, place, max(len(cell) + 2, 12))
                if isinstance(cell, TypedNumber) or not isinstance(cell, str):
                    fault = sheet.write_number(line, place, float(cell))
                elif isinstance(cell, TypedDate):
                    moment = datetime.fromisoformat(cell)
                    fault = sheet.write_datetime(line, place, moment, times[" " in cell])
                elif isinstance(cell, TypedTruth):
                    fault = sheet.write_boolean(line, place, cell == "true")
                else:
                    fault = sheet.write_string(line, place, cell, None if line else bold)
                if fault:
                    cause = (
                        "a workbook has no room for this cell, or for so many; write CSV instead"
                    )
                    raise error(path, line + 1, cause, place)


def _as_csv(rows: Iterable[Sequence[Any]], separator: str) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue()


def _with_mark(cell: Any, decimal_mark: str) -> Any:
    return str(cell).replace(".", decimal_mark) if isinstance(cell, float | TypedNumber) else cell


def _without_formulas(row: Sequence[Any]) -> Sequence[Any]:
    return [f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in row]
