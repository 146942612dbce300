"""Find a grid's header, and cut the rows below it into named columns of text."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import Path

from kbedit.formats.grid import Grid, Row, error, warning
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.tables.reading import numerals

ROWS_TO_JUDGE_BY = 100


@dataclass(frozen=True, slots=True)
class TextColumn:
    name: str
    title: str  # as typed
    index: int  # its place in the file
    texts: list[str]


@dataclass(frozen=True, slots=True)
class TextTable:
    path: Path
    header_line: int
    lines: list[int]  # of each case
    columns: list[TextColumn]
    warnings: list[Diagnostic]


def split_columns(grid: Grid, header_row: int | None) -> TextTable:
    if not grid.rows:
        raise error(grid.path, 1, "the table is empty")
    start = _find_header(grid.rows) if header_row is None else _given_header(grid, header_row)
    header, body = grid.rows[start], grid.rows[start + 1 :]
    if not body:
        raise error(grid.path, header.line, "the table has a header but no rows")

    warnings = list(grid.warnings)
    if start and header_row is None:
        cause = (
            f"line {header.line} was read as the header, and what is above it as a title; "
            "--header-row chooses"
        )
        warnings.append(warning(grid.path, grid.rows[0].line, cause))
    if _gives_units(body):
        cause = "this row was read as the units of the columns, and not as a case"
        warnings.append(warning(grid.path, body.pop(0).line, cause))
    warnings += _check_widths(grid.path, header, body)

    columns: list[TextColumn] = []
    wanted = [plain_name(title) for title in header.cells]
    names = distinct([name or f"column{index}" for index, name in enumerate(wanted, start=1)])
    for index, name in enumerate(names):
        texts = [row.cells[index] if index < len(row.cells) else "" for row in body]
        if not wanted[index] and not any(texts):
            continue
        if name != wanted[index]:
            fault = f"is the second named {wanted[index]}" if wanted[index] else "has no header"
            cause = f"column {index + 1} {fault}, so it is called {name}"
            warnings.append(warning(grid.path, header.line, cause, index))
        columns.append(TextColumn(name, header.cells[index], index, texts))
    return TextTable(grid.path, header.line, [row.line for row in body], columns, warnings)


def plain_name(title: str) -> str:
    """`cap-shape` is `cap_shape`, and `bruises?` is `bruises`."""
    runs = groupby(title, key=lambda each: each == "_" or unicodedata.category(each)[0] in "LMN")
    return "_".join("".join(run) for is_word, run in runs if is_word) or title


def distinct(names: Iterable[str]) -> list[str]:
    """Number the repeats (`frog`, `frog_2`), around any name that is already in use."""
    names = list(names)
    taken = set(names)
    numbers: dict[str, count[int]] = {}
    result = []
    for name in names:
        if name in numbers:
            name = next(new for n in numbers[name] if (new := f"{name}_{n}") not in taken)
            taken.add(name)
        else:
            numbers[name] = count(2)
        result.append(name)
    return result


def _given_header(grid: Grid, line: int) -> int:
    for index, row in enumerate(grid.rows):
        if row.line == line:
            return index
    raise error(grid.path, line, f"line {line} cannot be the header: there is nothing on it")


def _find_header(rows: Sequence[Row]) -> int:
    """A title fills few cells, or fewer than the row that follows it after a gap."""
    filled = [sum(map(bool, row.cells)) for row in rows[:ROWS_TO_JUDGE_BY]]
    usual = sorted(filled)[len(filled) * 3 // 4]
    first = next(index for index, cells in enumerate(filled) if cells > usual / 2)
    for index in range(first + 1, len(filled)):
        if filled[index] > filled[first]:
            follows_a_gap = rows[index].line > rows[index - 1].line + 1
            return index if follows_a_gap and filled[index] >= usual else first
    return first


def _gives_units(body: Sequence[Row]) -> bool:
    """Whether the first row has words above columns of numbers, and nothing that a case has."""
    first, *others = (row.cells for row in body[:ROWS_TO_JUDGE_BY])
    units = labels = 0
    for index, text in enumerate(first):
        below = [cell for cells in others for cell in cells[index : index + 1] if _is_given(cell)]
        if not _is_given(text):
            continue
        if text in below or numerals.readings(text):
            return False
        if len(below) > 1 and 10 * sum(map(bool, map(numerals.readings, below))) >= 9 * len(below):
            units += not text.lstrip("<>=~-$€£ ")[:1].isdigit()
        else:
            labels += text[0] not in "(["
    return units > min(labels, 1)


def _is_given(text: str) -> bool:
    return bool(text) and not numerals.NO_FIGURE.fullmatch(text)


def _check_widths(path: Path, header: Row, body: Sequence[Row]) -> list[Diagnostic]:
    for row in body:
        if any(row.cells[len(header.cells) :]):
            cause = (
                f"this row has {len(row.cells)} cells, and the header on line {header.line} has "
                f"{len(header.cells)}; a value that holds the separator needs double quotes"
            )
            if row is body[0]:
                cause += f"; if line {header.line} is a title, use --header-row"
            raise error(path, row.line, cause, len(header.cells))
    named = max(index for index, title in enumerate(header.cells, start=1) if title)
    short = [row for row in body if len(row.cells) < named]
    if not short:
        return []
    others = f" (and {len(short) - 1} more)" if len(short) > 1 else ""
    cause = f"this row{others} stops short of the header's {named} cells; the rest count as missing"
    return [warning(path, short[0].line, cause, len(short[0].cells))]
