"""Decide what kind each column of text is, and read its cells as that kind."""

from collections.abc import Collection, Mapping
from functools import cached_property

from kbedit.formats.grid import error
from kbedit.tables.cases import Cell, Kind, Value
from kbedit.tables.reading import numerals
from kbedit.tables.reading.header import TextColumn, TextTable

YES_NO = {"1": True, "yes": True, "y": True, "true": True, "1.0": True, "1,0": True}
YES_NO |= {"0": False, "no": False, "n": False, "false": False, "0.0": False, "0,0": False}
# As often a code for something else, so these count only in a column said to be yes/no.
_WHEN_TOLD = YES_NO | {"t": True, "f": False}


class ColumnReader:
    def __init__(self, table: TextTable, column: TextColumn, missing: Collection[str]) -> None:
        self._table = table
        self._column = column
        self._texts = [text for text in dict.fromkeys(column.texts) if text and text not in missing]

    def guess_kind(self, arities: Collection[int]) -> Kind:
        """`arities` are those that the rules use, which settle y/n or t/f that could be codes."""
        words = {text.lower() for text in self._texts}
        if set(arities) == {1} and words <= _WHEN_TOLD.keys():
            return "yes-no"
        return "yes-no" if words and words <= YES_NO.keys() and set(arities) != {2} else "values"

    @cached_property
    def numerals(self) -> dict[str, dict[str, numerals.Number]]:
        """The readings of each numeral, if the column is mostly numbers."""
        found = {text: each for text in self._texts if (each := numerals.readings(text))}
        return found if 2 * len(found) >= len(self._texts) else {}

    def cells(self, kind: Kind, given_mark: str | None, likely_mark: str | None) -> list[Cell]:
        values: Mapping[str, Value]
        if kind == "yes-no":
            values = {text: self._truth(text) for text in self._texts}
        elif kind == "values":
            mark = given_mark or numerals.evident_mark(self.numerals.values()) or likely_mark
            values = {text: self._value(text, mark) for text in self._texts}
        else:
            values = {text: text for text in self._texts}
        return [values.get(text) for text in self._column.texts]

    def _truth(self, text: str) -> bool:
        if text.lower() not in _WHEN_TOLD:
            raise self._error(text, "is neither yes nor no; if it means unknown, use --missing")
        return _WHEN_TOLD[text.lower()]

    def _value(self, text: str, mark: str | None) -> Value:
        if not self.numerals:
            # Among names, 1e5 or 1,2 is more likely a code than a number.
            return numerals.readings(text).get(".", text) if numerals.is_plain(text) else text
        found = self.numerals.get(text, {})
        if len(set(found.values())) < 2:
            return next(iter(found.values()), text)
        if mark is None:
            choice = f"{found['.']} (--decimal point) or {found[',']} (--decimal comma)"
            raise self._error(text, f"could be {choice}")
        return found[mark]

    def _error(self, text: str, fault: str) -> Exception:
        line = self._table.lines[self._column.texts.index(text)]
        cause = f"{text!r} in column {self._column.name} {fault}"
        return error(self._table.path, line, cause, self._column.index)
