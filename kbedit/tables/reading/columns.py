"""Decide what kind each column of text is, and read its cells as that kind."""

import re
from collections.abc import Collection, Container
from dataclasses import replace
from functools import cached_property

from kbedit.formats.csv_export import as_text
from kbedit.formats.grid import PaddedNumber, TypedNumber, Uncalculated, error
from kbedit.language.syntax.declarations import Choices, Declaration, Numbers
from kbedit.language.syntax.terms import Constant
from kbedit.tables.cases import Cell, Kind, letters
from kbedit.tables.reading import dates, numerals
from kbedit.tables.reading.domains import Misfit, fitter
from kbedit.tables.reading.header import TextColumn, TextTable

YES_NO = {"1": True, "yes": True, "y": True, "true": True, "1.0": True, "1,0": True}
YES_NO |= {"0": False, "no": False, "n": False, "false": False, "0.0": False, "0,0": False}
# As often a code for something else, so these count only in a column said to be yes/no.
_WHEN_TOLD = YES_NO | {"t": True, "f": False}
# What a formula leaves when it fails, in any of Excel's languages and in LibreOffice.
ERROR_VALUE = re.compile(r"#¡?¿?[^\W\da-z_]{3,}(/0)?[!?]|#(N/[ADB]|NV|Н/Д|GETTING_DATA)|Err:5\d\d")
MOST_GRADES = 12  # a column with more numbers holds measurements
_RARE = 0.02  # of its rows, as slips of typing are


class ColumnReader:
    def __init__(
        self,
        table: TextTable,
        column: TextColumn,
        missing: Collection[str],
        declaration: Declaration | None,
        named: Container[str] = (),
    ) -> None:
        """`named` are the base's words. A cell that is one of them stays as it is typed."""
        self._declaration = declaration
        self._domain = declaration.domain if declaration else None
        if isinstance(self._domain, Choices):  # a declared NA is a value
            missing = [text for text in missing if text not in self._domain.values]
        self._types = set(map(type, column.texts))
        if self._domain is not None and (
            PaddedNumber in self._types or any(text[:1] == "'" for text in set(column.texts))
        ):
            column = replace(column, texts=[self._as_declared(text) for text in column.texts])
        self._table = table
        self._column = column
        given = [text for text in dict.fromkeys(column.texts) if text and text not in missing]
        self.error_values = [text for text in given if ERROR_VALUE.fullmatch(text)]
        given = [text for text in given if text not in self.error_values]
        sign = numerals.sole_currency(given)
        if sign and any(sign in text and text in named for text in given):
            sign = ""
        self._readings = {text: each for text in given if (each := numerals.readings(text, sign))}
        words = [text for text in given if text not in self._readings]
        self.unknowns = [text for text in self._unknowns(words) if text not in named]
        unknowns = set(self.unknowns)
        self.texts = [text for text in given if text not in unknowns]  # each once
        self._is_named = any(text in named for text in words)

    def _unknowns(self, words: list[str]) -> list[str]:
        """Return the words that stand in for a value, where that is a number, a date, yes or no."""
        markers = [text for text in words if numerals.NO_FIGURE.fullmatch(text)]
        if isinstance(self._domain, Choices):
            listed = {letters(str(value)) for value in self._domain.values}
            return [] if self._domain.is_open else [t for t in markers if letters(t) not in listed]
        if self._declaration:
            return markers
        if len(self._readings) > MOST_GRADES:
            strays = sum(map(set(words).difference(markers).__contains__, self._column.texts))
            if strays <= max(len(self._column.texts) * _RARE, 1):
                return words
        others = [text for text in words if text not in markers]
        are_figures = all(text.lower() in YES_NO or dates.readings(text) for text in others)
        return markers if are_figures and (others or self._readings) else []

    def _as_declared(self, text: str) -> str:
        """A number that is shown with zeros before it is a code, unless declared a number."""
        listed = self._domain.values if isinstance(self._domain, Choices) else ()
        if text.startswith("'") and as_text(text[1:]) == text and text not in listed:
            return text[1:]  # the apostrophe only kept a spreadsheet from converting it
        if isinstance(text, PaddedNumber) and (
            isinstance(self._domain, Numbers)
            or (isinstance(self._domain, Choices) and int(text.unpadded) in self._domain.values)
        ):
            return text.unpadded
        return text

    def guess_kind(self, arities: Collection[int]) -> Kind:
        """`arities` are those that the rules use, which settle y/n or t/f that could be codes."""
        if self._declaration:
            return "yes-no" if self._declaration.signature[1] == 1 else "values"
        words = {text.lower() for text in self.texts}
        if set(arities) == {1} and words <= _WHEN_TOLD.keys():
            return "yes-no"
        return "yes-no" if words and words <= YES_NO.keys() and set(arities) != {2} else "values"

    @cached_property
    def numerals(self) -> dict[str, dict[str, numerals.Number]]:
        """The readings of each numeral that is held as text, if the column is mostly numbers."""
        found = self._readings
        if 2 * len(found) < len(self.texts) and not isinstance(self._domain, Numbers):
            return {}
        return {text: each for text, each in found.items() if text in self._untyped}

    @cached_property
    def _untyped(self) -> set[str]:
        if TypedNumber not in self._types:
            return {*self.texts, *self.unknowns}
        return {text for text in self._column.texts if not isinstance(text, TypedNumber)}

    @cached_property
    def date_readings(self) -> list[dict[str, str]]:
        """The readings of its texts, if they are all dates and the base does not say otherwise."""
        if self._declaration or self._is_named or not all(map(dates.readings, self.texts)):
            return []
        return list(map(dates.readings, self.texts))

    @cached_property
    def date_order(self) -> str | None:
        """An order of day and month that reads them all, unless another gives other dates."""
        found = self.date_readings
        if found and all(len(each) > 1 and len(set(each.values())) == 1 for each in found):
            return next(iter(found[0]))
        return dates.evident_order(found)

    def cells(self, kind: Kind, given_mark: str | None, likely_mark: str | None) -> list[Cell]:
        self.check_calculated()
        texts = self._column.texts
        if kind == "yes-no":
            truths = {text: self._truth(text) for text in self.texts}
            return [truths.get(text) for text in texts]
        given = self.texts if kind == "values" else [*self.texts, *self.unknowns]
        mark = given_mark or numerals.evident_mark(self.numerals.values()) or likely_mark
        values = {
            text: self._value(text, mark) if kind == "values" else str(text)
            for text in given
            if text in self._untyped
        }
        if kind == "values" and self.date_order:
            values = {text: dates.readings(text)[self.date_order] for text in values}
        if TypedNumber not in self._types:
            return list(map(self._fitted(values).get, texts))
        typed = {text for text in texts if isinstance(text, TypedNumber)} & set(given)
        numbers: dict[str, Constant] = {
            text: numerals.readings(text).get(".", str(text)) if kind == "values" else str(text)
            for text in sorted(typed)
        }
        values, numbers = self._fitted(values), self._fitted(numbers)
        return [(numbers if isinstance(t, TypedNumber) else values).get(t) for t in texts]

    def _fitted(self, values: dict[str, Constant]) -> dict[str, Constant]:
        if self._domain is None:
            return values
        fit, fitted = fitter(self._domain, values), {}
        for text, value in values.items():
            try:
                fitted[text] = fit(str(text), value)
            except Misfit as misfit:
                raise self._error(text, str(misfit)) from None
        return fitted

    def check_calculated(self) -> None:
        for text in self._column.texts if Uncalculated in self._types else ():
            if isinstance(text, Uncalculated):
                fix = "open the workbook in a spreadsheet program and save it, or skip the column"
                raise self._error(text, f"is a formula that was never calculated; {fix}")

    def _truth(self, text: str) -> bool:
        if text.lower() not in _WHEN_TOLD:
            raise self._error(text, "is neither yes nor no; if it means unknown, use --missing")
        return _WHEN_TOLD[text.lower()]

    def _value(self, text: str, mark: str | None) -> Constant:
        if not self.numerals:
            # Among names, 1e5 or 1,2 is more likely a code than a number.
            return self._readings.get(text, {}).get(".", text) if numerals.is_plain(text) else text
        found = self.numerals.get(text, {})
        if len(set(found.values())) < 2:
            return next(iter(found.values()), text)
        if mark is None:
            choice = f"{found['.']} (--decimal point) or {found[',']} (--decimal comma)"
            raise self._error(text, f"could be {choice}")
        return found[mark]

    def _error(self, text: str, fault: str) -> Exception:
        texts = self._column.texts
        # A typed number may be spelled like the text at fault, and is seldom at fault itself.
        rows = [row for row, each in enumerate(texts) if each == text]
        line = self._table.lines[min(rows, key=lambda row: isinstance(texts[row], TypedNumber))]
        cause = f"{text!r} in column {self._column.name} {fault}"
        return error(self._table.path, line, cause, self._column.index)
