"""Warnings about rows and cells that were read as typed, but are probably not what was meant."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from kbedit.formats.grid import warning
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.tables.cases import Column, Kind
from kbedit.tables.reading import numerals
from kbedit.tables.reading.columns import YES_NO, ColumnReader
from kbedit.tables.reading.header import TextColumn, TextTable

_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)
_UNKNOWN = re.compile(r"\?|#?n/a|n\.a\.|null|nan", re.IGNORECASE)
_DRESSED_NUMBER = re.compile(r"\([\d.,]+\)|[\d.,]+-|[$€£¥]\s?[\d.,]+|-?[\d.,]+\s?[%$€£¥]")
_YEAR = re.compile(r"(19|20)\d\d")


def odd_rows(table: TextTable) -> Iterator[Diagnostic]:
    first = table.columns[0]
    if _TOTAL.fullmatch(label := first.texts[-1]) and first.texts.count(label) == 1:
        cause = f"the row {label!r} counts as a case; delete it if it sums up the others"
        yield warning(table.path, table.lines[-1], cause)
    rows = range(len(table.lines))
    repeats = (row for row in rows if all(each.texts[row] == each.title for each in table.columns))
    if (row := next(repeats, None)) is not None:
        yield warning(table.path, table.lines[row], "this row repeats the header, yet is a case")
    elif 2 * sum(map(_is_titled_by_a_value, table.columns)) > len(table.columns):
        cause = "this header looks like a case; if it is one, add a line of column names above it"
        yield warning(table.path, table.header_line, cause)


def _is_titled_by_a_value(column: TextColumn) -> bool:
    is_number = numerals.readings(column.title) and not _YEAR.fullmatch(column.title)
    return bool(is_number or (column.title and column.title in column.texts))


def cells_not_as_typed(
    table: TextTable, source: TextColumn, reader: ColumnReader, kind: Kind
) -> Iterator[Diagnostic]:
    unknowns = [] if kind == "text" else reader.unknowns
    for texts, what in (reader.error_values, "the error of a formula"), (unknowns, "no reading"):
        if found := set(texts):
            rows = [row for row, text in enumerate(source.texts) if text in found]
            others = f", like {len(rows) - 1:,} more" if rows[1:] else ""
            cause = (
                f"{source.texts[rows[0]]!r} in column {source.name} is {what}, "
                f"so it counts as missing{others}"
            )
            yield warning(table.path, table.lines[rows[0]], cause, source.index)
    if kind == "values" and reader.date_readings:
        if not reader.date_order:
            fault = "are read as text, since the day or the month could be first; write 2026-03-01"
        elif any(":" in text for text in reader.texts):
            fault = "are read without their times of day; see --kind"
        else:
            return
        cause = f"the dates in column {source.name} {fault}"
        yield warning(table.path, table.header_line, cause, source.index)


def odd_cells(table: TextTable, source: TextColumn, column: Column) -> Iterator[Diagnostic]:
    if column.kind != "values" or not any(isinstance(cell, str) for cell in set(column.cells)):
        return
    read = Counter(zip(source.texts, column.cells, strict=True))
    texts = Counter({text: rows for (text, cell), rows in read.items() if cell is not None})
    names = Counter({text: rows for (text, cell), rows in read.items() if isinstance(cell, str)})
    found = _not_yes_or_no(texts, names) or _not_a_number(texts, names)
    if found := found or _not_missing(names) or _respelled(names):
        text, fault = found
        line = table.lines[source.texts.index(text)]
        yield warning(table.path, line, f"{text!r} in column {column.name} {fault}", source.index)


def _not_yes_or_no(texts: Counter[str], names: Counter[str]) -> tuple[str, str] | None:
    others = [text for text in texts if text.lower() not in YES_NO]
    answers = {YES_NO.get(text.lower()) for text in texts if len(text) > 1 or text.isdigit()}
    is_rare = 4 * sum(texts[text] for text in others) <= texts.total()
    if {True, False} <= answers and others and is_rare and all(text in names for text in others):
        return others[0], "keeps it from being a yes/no column; if it means unknown, use --missing"
    return None


def _not_a_number(texts: Counter[str], names: Counter[str]) -> tuple[str, str] | None:
    dressed = [text for text in names if _DRESSED_NUMBER.fullmatch(text)]
    if dressed or 0 < 2 * names.total() <= texts.total():
        others = f", like {len(names) - 1} more" if len(names) > 1 else ""
        fault = f"is read as text and not as a number{others}; see --missing and --kind"
        return next(iter(dressed or names)), fault
    return None


def _not_missing(names: Counter[str]) -> tuple[str, str] | None:
    text = next(filter(_UNKNOWN.fullmatch, names), None)
    return (text, "is read as a value; if it means unknown, use --missing") if text else None


def _respelled(names: Counter[str]) -> tuple[str, str] | None:
    seen: dict[str, str] = {}
    for text, _ in names.most_common():
        key = " ".join(unicodedata.normalize("NFKC", text).casefold().rstrip(".").split())
        if seen.setdefault(key, text) != text:
            return text, f"is not the same value as {seen[key]!r}"
    return None
