"""The formulas of a workbook that have no result, because no spreadsheet has calculated them."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

_FORMULA_TAG = re.compile(rb"[<:]f[ >/]")
_REFERENCE = re.compile(r"([A-Z]{1,3})\d+")
_TEXT_TYPES = ("str", "inlineStr")  # whose result may well be empty


class Formula(NamedTuple):
    row: int  # from 0, as is the column
    column: int
    text: str
    result: str | None


def uncalculated_formulas(archive: ZipFile, sheet_name: str) -> list[Formula]:
    """Scripts that write workbooks store no result, or a 0 and a request to calculate on load."""
    folder, workbook_part = _workbook_part(archive)
    workbook = ElementTree.fromstring(archive.read(f"{folder}{workbook_part}"))
    sheet = next(s for s in workbook.iterfind(".//{*}sheet") if s.get("name") == sheet_name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read(f"{folder}_rels/{workbook_part}.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    data = archive.read(target[1:] if target.startswith("/") else folder + target)
    formulas = list(_formulas(data)) if _FORMULA_TAG.search(data) else []

    requests = (each.get("fullCalcOnLoad") for each in workbook.iterfind("{*}calcPr"))
    is_stale = any(request in ("1", "true") for request in requests)
    with_results = {each.column for each in formulas if each.result not in (None, "", "0")}
    return [
        each
        for each in formulas
        if each.result is None or (is_stale and each.column not in with_results)
    ]


def _workbook_part(archive: ZipFile) -> tuple[str, str]:
    links = ElementTree.fromstring(archive.read("_rels/.rels"))
    main = next(each for each in links if each.get("Type", "").endswith("/officeDocument"))
    folder, slash, name = main.attrib["Target"].lstrip("/").rpartition("/")
    return folder + slash, name


def _formulas(data: bytes) -> Iterator[Formula]:
    """A row or a cell that does not give its place follows the one before."""
    row = -1
    for _, element in ElementTree.iterparse(BytesIO(data)):
        if element.tag.rpartition("}")[2] != "row":
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element:
            place = _REFERENCE.fullmatch(cell.get("r", ""))
            column = _column_number(place[1]) if place else column + 1
            if (formula := cell.find("{*}f")) is not None:
                result = cell.findtext("{*}v") or ("" if cell.get("t") in _TEXT_TYPES else None)
                yield Formula(row, column, f"={formula.text or '…'}", result)
        element.clear()


def _column_number(letters: str) -> int:
    return sum((ord(each) - 64) * 26**place for place, each in enumerate(reversed(letters))) - 1
