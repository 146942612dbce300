"""A sheet of cases as it was typed, and each of its rows as the answers of a consultation.

The base says what kind each column is, so a cell means the same whatever the other rows hold. Only
the sheet's way of writing numbers and dates is taken from them.
"""

import datetime
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import dropwhile, islice
from numbers import Real
from operator import itemgetter
from pathlib import Path
from typing import Any

from kbedit.consulting.answers import topic_named
from kbedit.consulting.consultation import Consultation
from kbedit.explain.questions.questionnaire import Questionnaire
from kbedit.formats.delimited import DelimitedFile
from kbedit.formats.grid import (
    WORKBOOK_SUFFIXES,
    Grid,
    Row,
    TypedNumber,
    Uncalculated,
    clean,
    error,
    warning,
)
from kbedit.language.syntax.declarations import Choices
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.language.syntax.statements import Statement
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.progress import Progress, quietly
from kbedit.tables.cases import letters
from kbedit.tables.reading import dates, numerals
from kbedit.tables.reading.columns import ERROR_VALUE, YES_NO
from kbedit.tables.reading.domains import Misfit, fitter
from kbedit.tables.reading.header import (
    ROWS_TO_JUDGE_BY,
    TextColumn,
    TextTable,
    distinct,
    plain_name,
    split_columns,
)
from kbedit.tables.reading.lists import items_in, known_signs, misspellings, numbered_alike
from kbedit.tables.reading.oddities import odd_rows
from kbedit.tables.reading.options import TableOptions
from kbedit.tables.usage import Usage

TypedRow = tuple[int, list[str]]  # its line, and its cells
# The base says that the column is yes or no, so other languages' words, and Excel's, are safe.
_YES = "t ja oui sí si sì sim tak да wahr vrai verdadero vero verdadeiro waar sant prawda истина"
_NO = "f nein nee nej non não nie нет falsch faux falso onwaar falskt fałsz ложь"
_TRUTHS = YES_NO | dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_PLAIN = re.compile(r"-?\d{1,15}(\.(?!\d{3}\Z)\d{1,20})?", re.ASCII)  # 1.234 may be 1234
_NAMES_LISTED = 8
_ITEMS_KEPT = 2000


@dataclass(frozen=True)
class Sheet:
    path: Path
    header_line: int
    titles: list[str]
    rows: Callable[[], Iterator[TypedRow]]  # all but the empty ones, and none short of cells
    last_line: int
    separator: str | None = None
    warnings: Iterable[Diagnostic] = ()  # more may come to light as the rows are read

    @classmethod
    def open(cls, path: Path, options: TableOptions, progress: Progress = quietly) -> "Sheet":
        """Find the header. The rows of a long text file are not held. Raises KBError or OSError."""
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            from kbedit.formats.workbook import read_workbook  # slow to import

            grid = read_workbook(path, options.sheet, progress)
            last = grid.rows[-1].line if grid.rows else 0
            return cls._below_header(
                path, options, grid.rows.__iter__, last, None, dict.fromkeys(grid.warnings)
            )
        file = DelimitedFile(path, options.separator, options.encoding, may_stream=True)

        def rows() -> Iterator[TypedRow]:
            every = (row for row in file.rows(lambda *_: None) if row[1])
            return (row for row in every if row[1][0].isalnum() or any(map(clean, row[1])))

        return cls._below_header(
            path, options, rows, file.line_count(), file.separator, file.warnings
        )

    @classmethod
    def of(cls, records: Sequence[Mapping[Any, object]]) -> "Sheet":
        """Take rows from Python, each with its values by the names of the columns."""
        keys = list({key: None for record in records for key in record})
        rows = [(n, [_as_cell(r.get(key)) for key in keys]) for n, r in enumerate(records, start=1)]
        return cls(Path("<cases>"), 1, list(map(str, keys)), rows.__iter__, len(rows))

    def doubts_about_last(self, row: TypedRow) -> Iterator[Diagnostic]:
        """Warn if the last row sums up the others, or shows the header to be a case."""
        pairs = enumerate(zip(self.titles, row[1], strict=False))
        columns = [TextColumn(title, title, at, [clean(cell)]) for at, (title, cell) in pairs]
        return odd_rows(TextTable(self.path, self.header_line, [row[0]], columns, []))

    @classmethod
    def _below_header(
        cls,
        path: Path,
        options: TableOptions,
        rows: Callable[[], Iterator[TypedRow]],
        last_line: int,
        separator: str | None,
        warnings: dict[Diagnostic, None],
    ) -> "Sheet":
        top = dict(islice(rows(), ROWS_TO_JUDGE_BY + (options.header_row or 0)))
        width = max(map(len, top.values()), default=0)
        # A row with too many cells is at fault by itself, so the header must not refuse it.
        even = [Row(n, [*map(clean, row), *[""] * (width - len(row))]) for n, row in top.items()]
        text = split_columns(Grid(path, even, separator), options.header_row)
        line = text.header_line
        warnings.update({each: None for each in text.warnings if each.line < line})
        size = len(top[line])

        def body() -> Iterator[TypedRow]:
            for number, cells in dropwhile(lambda row: row[0] <= line, rows()):
                if len(cells) != size:
                    is_over = any(map(clean, cells[size:]))
                    cells = cells if is_over else (cells + [""] * size)[:size]
                yield number, cells

        return cls(path, line, top[line], body, last_line, separator, warnings)


class SheetReader:
    """Finds the columns that answer the base's inputs. Raises KBError if none does."""

    def __init__(
        self,
        questionnaire: Questionnaire,
        statements: Iterable[Statement],
        sheet: Sheet,
        options: TableOptions,
    ) -> None:
        self.sheet, self.options, self.questionnaire = sheet, options, questionnaire
        usage, goals = Usage(statements), {each.name for each in questionnaire.goals}
        headers = [plain_name(clean(title)) for title in sheet.titles]
        # A repeated name has a number only if the base knows it so, having been learnt that way.
        pairs = zip(distinct(headers), headers, strict=True)
        names = (new if questionnaire.vocabulary.named(new) else old for new, old in pairs)
        self.names = [usage.respell([each])[0] for each in names]  # as the base spells them
        self.subject = str(usage.fresh("Row"))
        self.inputs: list[InputColumn] = []
        others = {}
        for place, name in enumerate(self.names):
            if name not in goals and options.kinds.get(headers[place]) != "skip":
                try:
                    self.inputs.append(InputColumn(self, name, [place]))
                except ValueError:
                    others[place] = headers[place]
        self.inputs += self._lists_among(others)
        self._check(goals)

    def read(self, cells: Sequence[str]) -> tuple[Consultation, list[str]]:
        """Return the answers that a row gives, and the fault of each cell that gives none."""
        parts, faults = [], []
        for column in self.inputs:
            try:
                parts.append(column.answer(column.value(column.cell(cells))))
            except ValueError as fault:
                faults.append(str(fault))
        if extra := ", ".join(each for each in cells[len(self.names) :] if clean(each)):
            fix = "a value that holds the separator needs double quotes"
            faults = [f"the row goes on past the header, with {extra!r}; {fix}"]
        findings = tuple(each for part in parts for each in part.findings)
        denied = tuple(each for part in parts for each in part.denied)
        return Consultation(self.subject, self.subject, findings, denied=denied), faults

    def id_of(self, cells: Sequence[str]) -> str:
        """Return the id under which a row's outcome would be counted, if it has one."""
        wanted = letters(self.options.id_column or "case_id")
        pairs = zip(self.sheet.titles, cells, strict=False)
        return next((clean(cell) for title, cell in pairs if letters(clean(title)) == wanted), "")

    def decimal_mark(self, place: int | None = None) -> str | None:
        """Return the mark that a column shows, or else the sheet. None if neither shows one."""
        shown = {at: each for at, each in self._samples.items() if at in self._numbers}
        own = shown.get(place, {}) if place is not None else {}
        if mark := self.options.decimal or numerals.evident_mark(own.values()):
            return mark
        # Semicolons are a sign of decimal commas; elsewhere 1.234 is doubted only beside a comma.
        if self.sheet.separator != ";" and not any(c for each in shown.values() for c, _ in each):
            return "."
        return numerals.evident_mark(found for each in shown.values() for found in each.values())

    def date_order(self, place: int) -> str | None:
        """Return the order that a column's dates show, or else the sheet's."""
        columns = (each for at, each in self._samples.items() if at not in self._numbers)
        every = (found for each in columns for found in each.values())
        own = [found for found in self._samples[place].values() if len(found) == 1]
        return dates.evident_order(own or every)

    @cached_property
    def _numbers(self) -> set[int]:
        return {each.place for each in self.inputs if each.predicate.kind == "number"}

    @cached_property
    def _samples(self) -> dict[int, dict[tuple[bool, tuple[str, ...]], dict[str, Any]]]:
        """For each column of numbers or dates, the readings of one cell of each sort that it has.

        This reads the whole sheet, so it waits until some cell can be read in two ways.
        """
        readers: dict[int, Callable[[str], dict[str, Any]]] = {
            each.place: each.readings if each.predicate.kind == "number" else dates.readings
            for each in self.inputs
            if each.predicate.kind in ("number", "date")
        }
        samples: dict[int, dict[Any, Any]] = {place: {} for place in readers}
        for _, cells in self.sheet.rows() if readers else ():
            for place, read in readers.items():
                cell = cells[place]
                if not isinstance(cell, TypedNumber) and (found := read(clean(cell))):
                    samples[place]["," in cell, tuple(found)] = found
        return samples

    def _lists_among(self, names: dict[int, str]) -> Iterator["InputColumn"]:
        """Yield the signs, such as `symptom_cough`, of the columns that hold lists of them.

        A name alone makes no list, or a column `blood` would deny the input `blood_test`.
        """
        read = [each.predicate for each in self.inputs]
        inputs = (each for each in self.questionnaire.vocabulary.inputs if each not in read)
        known = [each.name for each in inputs if each.kind == "yes/no" and len(each.subjects) == 1]
        for stem, places in numbered_alike(names).items():
            signs = known_signs(stem, known)
            cells = (row[place] for _, row in self.sheet.rows() for place in places)
            items = (item for cell in cells for item in items_in(clean(cell), ()))
            is_told = any(self.options.kinds.get(names[place]) == "list" for place in places)
            if signs and (is_told or any(item in signs for item in items)):
                yield from (ListedSign(self, signs, places, item) for item in signs)

    def _check(self, goals: set[str]) -> None:
        sheet, read = self.sheet, [each.predicate.name for each in self.inputs]
        for column in self.inputs:
            if read.count(name := column.predicate.name) > 1:
                cause = f"two columns answer {name}; rename or delete one"
                raise error(sheet.path, sheet.header_line, cause, column.place)
        inputs = (each.name for each in self.questionnaire.vocabulary.inputs)
        lacking = [name for name in inputs if name not in read and name not in goals]
        used = {place for each in self.inputs for place in each.places}
        unread = [n for at, n in enumerate(self.names) if n and at not in used and n not in goals]
        cause = f"no column answers {_listed(lacking)}; the base does not ask for {_listed(unread)}"
        if lacking and unread and not read:
            raise error(sheet.path, sheet.header_line, cause)
        self.warnings = [warning(sheet.path, sheet.header_line, cause)] * bool(lacking and unread)


class InputColumn:
    """Raises ValueError if the column's name is that of no input."""

    def __init__(self, reader: SheetReader, name: str, places: list[int]) -> None:
        self._reader, self.places, self.place = reader, places, places[0]
        self.cell: Callable[[Sequence[str]], Any] = itemgetter(*places)
        questionnaire = reader.questionnaire
        if not (predicate := questionnaire.vocabulary.named(name)):
            raise ValueError(name)
        self.predicate: Predicate = predicate
        self.topic = topic_named(questionnaire, name, reader.subject)
        self._missing = {"", *reader.options.missing}
        self._fit = fitter(Choices(predicate.values), ())

    def value(self, cell: str) -> Any:
        """Return what a spreadsheet means by the cell, or None for a blank. Raises ValueError."""
        kind = self.predicate.kind
        if kind == "number" and (plain := _PLAIN.fullmatch(cell)) and cell not in self._missing:
            return float(cell) if plain[1] else int(cell)  # as below, but far sooner
        text = clean(cell)
        if self._is_missing(text):
            return None
        if isinstance(cell, Uncalculated):
            raise self._fault(text, "a formula that was never calculated; save the workbook again")
        if kind == "number" and (found := self.readings(text)):
            if len(set(found.values())) == 1 or isinstance(cell, TypedNumber):
                return found.get(".", found.get(","))
            if mark := self._reader.decimal_mark(self.place):
                return found[mark]
            ways = f"{found['.']} (--decimal point) or {found[',']} (--decimal comma)"
            raise self._fault(text, f"either {ways}")
        if kind == "number" and numerals.CURRENCY.search(text) and not self._currency:
            raise self._fault(text, "in a column of several currencies; convert them to one")
        if ERROR_VALUE.fullmatch(text):
            raise self._fault(text, "the error of a formula")
        if kind == "date" and (days := dates.readings(text)):
            if len(set(days.values())) == 1:
                return next(iter(days.values()))
            if order := self._reader.date_order(self.place):
                return days[order]
            raise self._fault(text, f"either {' or '.join(days.values())}; write the year first")
        if kind == "choice":
            with suppress(Misfit):
                return self._fit(text, next(iter(self.readings(text).values()), text))
        return _TRUTHS.get(text.lower(), text) if kind == "yes/no" else text

    def readings(self, text: str) -> dict[str, numerals.Number]:
        return numerals.readings(text, self._currency if numerals.CURRENCY.search(text) else "")

    @cached_property
    def _currency(self) -> str:
        return numerals.sole_currency(row[self.place] for _, row in self._reader.sheet.rows())

    def answer(self, value: object) -> Consultation:
        """Return a consultation with this one answer. Raises ValueError, as Consult would."""
        blank = Consultation(self._reader.subject, self._reader.subject)
        return blank.answered(self._reader.questionnaire, self.topic, value)

    def _is_missing(self, text: str) -> bool:
        """Words such as n/a are missing too, unless they could be a value."""
        takes_any = self.predicate.kind == "choice" and not self.predicate.is_closed
        is_no_figure = not takes_any and numerals.NO_FIGURE.fullmatch(text)
        return bool(text in self._missing or is_no_figure) and text not in self.predicate.values

    def _fault(self, text: str, what: str) -> ValueError:
        return ValueError(f"{text!r} for {self.predicate.name} is {what}")


class ListedSign(InputColumn):
    """A list that lacks the sign says no to it, and a blank list says nothing."""

    def __init__(
        self, reader: SheetReader, signs: dict[str, str], places: list[int], item: str
    ) -> None:
        super().__init__(reader, signs[item], places)
        self._item, self._signs = item, signs
        self._is_slip = lru_cache(_ITEMS_KEPT)(
            lambda other: other not in signs and bool(misspellings([other], [item]))
        )

    def value(self, cell: str | tuple[str, ...]) -> bool | None:
        texts = map(clean, cell if isinstance(cell, tuple) else [cell])
        given = (text for text in texts if not self._is_missing(text))
        items = [item for text in given for item in items_in(text, self._signs)]
        if self._item not in items and (slip := next(filter(self._is_slip, items), None)):
            raise ValueError(f"{slip!r} is not a sign in the base; did you mean {self._item}?")
        return self._item in items if items else None


def _as_cell(value: object) -> str:
    if value is None or value != value:  # as a data frame's missing numbers and dates are
        return ""
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        return TypedNumber(value)
    if isinstance(value, datetime.date):
        return f"{value:%Y-%m-%d}"
    return str(list(value) if isinstance(value, tuple) else value)


def _listed(names: Sequence[str]) -> str:
    return ", ".join([*names[:_NAMES_LISTED], *["…"] * (len(names) > _NAMES_LISTED)])
