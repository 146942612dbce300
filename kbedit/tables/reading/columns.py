"""Decide what kind each column of text is, and read its cells as that kind."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from kbedit.formats.grid import PaddedNumber, TypedNumber, Uncalculated, error
from kbedit.language.syntax.declarations import Choices, Declaration, Numbers
from kbedit.language.syntax.terms import Constant
from kbedit.tables.cases import Cell, Kind
from kbedit.tables.reading import numerals
from kbedit.tables.reading.domains import Misfit, fitter
from kbedit.tables.reading.header import TextColumn, TextTable

YES_NO = {"1": True, "yes": True, "y": True, "true": True, "1.0": True, "1,0": True}
YES_NO |= {"0": False, "no": False, "n": False, "false": False, "0.0": False, "0,0": False}
# As often a code for something else, so these count only in a column said to be yes/no.
_WHEN_TOLD = YES_NO | {"t": True, "f": False}
# What a formula leaves when it fails, in any of Excel's languages and in LibreOffice.
ERROR_VALUE = re.compile(r"#¡?¿?[^\W\da-z_]{3,}(/0)?[!?]|#(N/[ADB]|NV|Н/Д|GETTING_DATA)|Err:5\d\d")


class ColumnReader:
    def __init__(
        self,
        table: TextTable,
        column: TextColumn,
        missing: Collection[str],
        declaration: Declaration | None,
    ) -> None:
        self._declaration = declaration
        self._domain = declaration.domain if declaration else None
        if isinstance(self._domain, Choices):  # a declared NA is a value
            missing = [text for text in missing if text not in self._domain.values]
        if self._domain is not None:
            column = replace(column, texts=[self._as_declared(text) for text in column.texts])
        self._table = table
        self._column = column
        given = [text for text in dict.fromkeys(column.texts) if text and text not in missing]
        self.error_values = [text for text in given if ERROR_VALUE.fullmatch(text)]
        self._texts = [text for text in given if text not in self.error_values]

    def _as_declared(self, text: str) -> str:
        """A number that is shown with zeros before it is a code, unless declared a number."""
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
        words = {text.lower() for text in self._texts}
        if set(arities) == {1} and words <= _WHEN_TOLD.keys():
            return "yes-no"
        return "yes-no" if words and words <= YES_NO.keys() and set(arities) != {2} else "values"

    @cached_property
    def numerals(self) -> dict[str, dict[str, numerals.Number]]:
        """The readings of each numeral that is held as text, if the column is mostly numbers."""
        found = {text: each for text in self._texts if (each := numerals.readings(text))}
        if 2 * len(found) < len(self._texts) and not isinstance(self._domain, Numbers):
            return {}
        return {text: each for text, each in found.items() if text in self._untyped}

    @cached_property
    def _untyped(self) -> set[str]:
        return {text for text in self._column.texts if not isinstance(text, TypedNumber)}

    def cells(self, kind: Kind, given_mark: str | None, likely_mark: str | None) -> list[Cell]:
        self.check_calculated()
        texts = self._column.texts
        if kind == "yes-no":
            truths = {text: self._truth(text) for text in self._texts}
            return [truths.get(text) for text in texts]
        typed = {text for text in texts if isinstance(text, TypedNumber)} & set(self._texts)
        mark = given_mark or numerals.evident_mark(self.numerals.values()) or likely_mark
        values = {
            text: self._value(text, mark) if kind == "values" else str(text)
            for text in self._texts
            if text in self._untyped
        }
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
        for text in self._column.texts:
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
            return numerals.readings(text).get(".", text) if numerals.is_plain(text) else text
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
