"""Blocks of cells, as they go to and come from a spreadsheet through the clipboard."""

import csv
import io
from collections.abc import Iterable, Sequence

from kbedit.formats.csv_export import as_text
from kbedit.formats.grid import clean
from kbedit.tables.reading.numerals import is_plain
from kbedit.workspace.grids.typed import Refusal, Typed

Block = list[list[Typed]]


def to_text(rows: Iterable[Sequence[str]]) -> str:
    """Return the cells, with none that a spreadsheet would take for a formula."""
    text = io.StringIO()
    cells = (
        [each if is_plain(each.removesuffix("%")) else as_text(each) for each in row]
        for row in rows
    )
    csv.writer(text, csv.excel_tab, lineterminator="\n").writerows(cells)
    return text.getvalue()


def from_text(text: str) -> Block:
    """Return the cells, each named as it would be in a sheet where the block began at A1."""
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), csv.excel_tab))
    except csv.Error as error:
        raise Refusal(f"the clipboard holds no table: {error}") from None
    if not (width := max(map(len, rows), default=0)):
        raise Refusal("the clipboard holds no table; copy one from a spreadsheet first")
    filled = ([*row, *[""] * (width - len(row))] for row in rows)
    return [
        [Typed(_text_of(cell), _address(down, across)) for across, cell in enumerate(row)]
        for down, row in enumerate(filled)
    ]


def _text_of(cell: str) -> str:
    text = " ".join(clean(cell).split())
    return text[1:] if text == as_text(text[1:]) != text[1:] else text


def _address(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"Cell {letters}{row + 1}"


def turned(block: Block) -> Block:
    return [list(line) for line in zip(*block, strict=True)]


def trimmed(block: Block) -> Block:
    """Return the block without its empty rows and columns, or a title above it."""
    rows = [line for line in block if any(each.text for each in line)]
    while rows[2:] and rows[0][2:] and sum(bool(each.text) for each in rows[0]) < 2:
        del rows[0]
    return turned([line for line in turned(rows) if any(each.text for each in line)])


def check_names(names: Iterable[Typed]) -> None:
    """Refuse a heading or a label that is blank, or that another has too."""
    seen = set()
    for each in names:
        if each.is_blank or each.folded in seen:
            raise each.refusal(
                "it needs a name" if each.is_blank else f"“{each.text}” is there twice"
            )
        seen.add(each.folded)
