"""What a sheet's XML says that the workbook library leaves out.

That is the formulas which no spreadsheet has calculated, and the formats which pad with zeros.
"""

import operator
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

_FORMULA_TAG = re.compile(rb"[<:]f[ >/]")
_REFERENCE = re.compile(r"([A-Z]{1,3})\d+")
_TEXT_TYPES = ("str", "inlineStr")  # whose result may well be empty

# In a number format: quoted text, an escape, a filler, a colour or condition, or one character.
_FORMAT_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|.')
_CONDITION = re.compile(r"\[([<>]=?)(\d+)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_DIGIT_PLACES = ("0", "#")
_PUNCTUATION = frozenset(" -()+:")


class Formula(NamedTuple):
    row: int  # from 0, as is the column
    column: int
    text: str
    result: str | None


class SheetMarkup:
    def __init__(self, archive: ZipFile, sheet_name: str) -> None:
        folder, workbook_part = _workbook_part(archive)
        self._workbook = ElementTree.fromstring(archive.read(f"{folder}{workbook_part}"))
        links = ElementTree.fromstring(archive.read(f"{folder}_rels/{workbook_part}.rels"))

        def read(link: Element) -> bytes:
            target = link.attrib["Target"]
            return archive.read(target[1:] if target.startswith("/") else folder + target)

        sheets = self._workbook.iterfind(".//{*}sheet")
        sheet = next(each for each in sheets if each.get("name") == sheet_name)
        sheet_id = next(value for key, value in sheet.items() if key.endswith("}id"))
        self._sheet = read(next(each for each in links if each.get("Id") == sheet_id))
        self._styles = b"<none/>"
        for link in links:
            if link.get("Type", "").endswith("/styles"):
                with suppress(KeyError):  # spreadsheets open a workbook that lacks this part
                    self._styles = read(link)

    def uncalculated_formulas(self) -> list[Formula]:
        """Scripts that write workbooks store no result, or a 0 and a request to calculate."""
        formulas = list(self._formulas()) if _FORMULA_TAG.search(self._sheet) else []
        requests = (each.get("fullCalcOnLoad") for each in self._workbook.iterfind("{*}calcPr"))
        is_stale = any(request in ("1", "true") for request in requests)
        with_results = {each.column for each in formulas if each.result not in (None, "", "0")}
        return [
            each
            for each in formulas
            if each.result is None or (is_stale and each.column not in with_results)
        ]

    def padding_formats(self) -> dict[tuple[int, int], str]:
        """Return the number format of each cell that has one such as 00000, by row and column."""
        styles = ElementTree.fromstring(self._styles)
        codes = {
            each.get("numFmtId"): code
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
            if zero_padded(1, code := each.get("formatCode", ""))
        }
        by_style = {
            str(number): codes[style.get("numFmtId")]
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if style.get("numFmtId") in codes
        }
        return {
            (row, column): by_style[cell.get("s", "0")]
            for row, column, cell in (self._cells() if by_style else ())
            if cell.get("s", "0") in by_style
        }

    def _formulas(self) -> Iterator[Formula]:
        for row, column, cell in self._cells():
            if (formula := cell.find("{*}f")) is not None:
                result = cell.findtext("{*}v") or ("" if cell.get("t") in _TEXT_TYPES else None)
                yield Formula(row, column, f"={formula.text or '…'}", result)

    def _cells(self) -> Iterator[tuple[int, int, Element]]:
        """A row or a cell that does not give its place follows the one before."""
        row = -1
        for _, element in ElementTree.iterparse(BytesIO(self._sheet)):
            if element.tag.rpartition("}")[2] != "row":
                continue
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                place = _REFERENCE.fullmatch(cell.get("r", ""))
                column = _column_number(place[1]) if place else column + 1
                yield row, column, cell
            element.clear()


def zero_padded(number: int, code: str) -> str | None:
    """Return what a format for codes, such as 00000 or 000-0000, shows for a natural number.

    A format for amounts gives None. It has no padding, or has decimals, grouping or a unit.
    """
    tokens = [each for each in _section_for(number, code) if each[0] not in "[_*"]
    if tokens.count("0") < 2 or tokens[-1] not in _DIGIT_PLACES:
        return None
    digits, shown = list(str(number)), ""
    first_place = next(at for at, token in enumerate(tokens) if token in _DIGIT_PLACES)
    for at, token in reversed(list(enumerate(tokens))):
        if token in _DIGIT_PLACES:
            shown = (digits.pop() if digits else token.strip("#")) + shown
            shown = "".join(digits) + shown if at == first_place else shown
        elif token[0] in '"\\' or token in _PUNCTUATION:
            shown = (token[1:] if token[0] == "\\" else token.strip('"')) + shown
        else:
            return None
    return shown.strip()


def _section_for(number: int, code: str) -> list[str]:
    """Return the tokens of the format's first section whose condition, if any, is met."""
    sections: list[list[str]] = [[]]
    for token in _FORMAT_TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    for section in sections:
        conditions = filter(None, map(_CONDITION.fullmatch, section))
        if all(_COMPARISONS[each[1]](number, int(each[2])) for each in conditions):
            return section
    return []


def _workbook_part(archive: ZipFile) -> tuple[str, str]:
    links = ElementTree.fromstring(archive.read("_rels/.rels"))
    main = next(each for each in links if each.get("Type", "").endswith("/officeDocument"))
    folder, slash, name = main.attrib["Target"].lstrip("/").rpartition("/")
    return folder + slash, name


def _column_number(letters: str) -> int:
    return sum((ord(each) - 64) * 26**place for place, each in enumerate(reversed(letters))) - 1
