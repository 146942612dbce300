"""Read a table of cases from a file."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kbedit.formats.delimited import read_delimited
from kbedit.formats.grid import WORKBOOK_SUFFIXES, Grid, check_size, error, warning
from kbedit.language.syntax.declarations import Choices
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Constant
from kbedit.progress import Progress, quietly
from kbedit.tables.cases import CaseTable, Column, Kind, find_column, letters
from kbedit.tables.reading import numerals
from kbedit.tables.reading.columns import ColumnReader
from kbedit.tables.reading.header import TextColumn, TextTable, distinct, split_columns
from kbedit.tables.reading.lists import (
    SignList,
    known_signs,
    listed_items,
    may_be_listed,
    misspellings,
    numbered_alike,
)
from kbedit.tables.reading.oddities import cells_not_as_typed, odd_cells, odd_rows
from kbedit.tables.reading.options import TableOptions
from kbedit.tables.usage import Usage

DEFAULTS = TableOptions()
_NOTES_OF_A_LOG = ("answered_at", "base_version", "other_answers")  # as `serve` writes them
_UNREAD_WORKBOOKS = (".xlsb", ".numbers")


def read_table(
    path: Path,
    options: TableOptions = DEFAULTS,
    statements: Iterable[Statement] = (),
    progress: Progress = quietly,
) -> CaseTable:
    """`statements` are the base that the table is for: its spelling of the columns is followed."""
    return TableReader(path, options, statements, progress).table(options.id_column)


class TableReader:
    """Reads in two steps, so that a preview has the columns to show even if a cell is refused."""

    def __init__(
        self, path: Path, options: TableOptions, statements: Iterable[Statement], progress: Progress
    ) -> None:
        self._decimal = options.decimal
        self._progress = progress
        self.grid = _read_grid(path, options, progress)
        self.text = text = split_columns(self.grid, options.header_row)

        usage = Usage(statements)
        self._headers = [column.name for column in text.columns]
        self._names = usage.respell(self._headers)
        self._declarations = [usage.declaration(name) for name in self._names]
        words = usage.names()
        self._readers = [
            ColumnReader(text, column, options.missing, declaration, words)
            for column, declaration in zip(text.columns, self._declarations, strict=True)
        ]
        self.kinds = [
            reader.guess_kind(usage.arities(name))
            for name, reader in zip(self._names, self._readers, strict=True)
        ]
        told: dict[int, Kind] = {
            at: "text"
            for at, name in enumerate(self._names)
            if name in _NOTES_OF_A_LOG and not usage.arities(name)
        }
        told |= {self._place(name): kind for name, kind in options.kinds.items()}
        for at, kind in told.items():
            self.kinds[at] = kind
        self._signs = sorted(usage.plain_signs().difference(self._names))
        unclaimed = {
            at: name
            for at, name in enumerate(self._names)
            if told.get(at) == "list"
            or not (at in told or usage.arities(name) or self.kinds[at] == "yes-no")
        }
        self._lists = {each.places[0]: each for each in self._find_lists(unclaimed)}
        for each in self._lists.values():
            for at in each.places:
                self.kinds[at] = "list"

    def _find_lists(self, names: dict[int, str]) -> Iterator[SignList]:
        for name, places in numbered_alike(names).items():
            is_told = any(self.kinds[at] == "list" for at in places)
            given = [self._readers[at].texts for at in places]
            if is_told or may_be_listed(name, given, self._signs):
                columns = [self.text.columns[at].texts for at in places]
                rows = listed_items(columns, set().union(*given), known_signs(name, self._signs))
                found = SignList(name, places, rows)
                if is_told or found.is_evident(self._signs):
                    yield found

    def table(self, id_column: str | None) -> CaseTable:
        text, kinds = self.text, self.kinds
        warnings = [*text.warnings, *odd_rows(text)]
        ids: Sequence[Constant] = [f"row{n}" for n in range(1, len(text.lines) + 1)]
        id_place = None
        if id_column is not None:
            id_place = self._place(id_column)
            self._readers[id_place].check_calculated()
            ids = _read_ids(text, text.columns[id_place], warnings)

        places = [at for at, kind in enumerate(kinds) if kind != "skip" and at != id_place]
        likely_mark = self._likely_mark([at for at in places if kinds[at] == "values"])
        columns: list[Column] = []
        for done, at in enumerate(places):
            self._progress("Reading the columns", done, len(places))
            if kinds[at] == "list":
                self._readers[at].check_calculated()
                if at in self._lists:
                    columns += self._signs_of(self._lists[at], warnings)
                continue
            cells = self._readers[at].cells(kinds[at], self._decimal, likely_mark)
            domain = declaration.domain if (declaration := self._declarations[at]) else None
            choices = domain if isinstance(domain, Choices) else None
            columns.append(Column(self._names[at], kinds[at], cells, choices))
            warnings += cells_not_as_typed(text, text.columns[at], self._readers[at], kinds[at])
            if domain is None or (choices and choices.is_open):  # or it would have been refused
                warnings += odd_cells(text, text.columns[at], columns[-1])
        warnings.sort(key=lambda each: each.line)
        usual = (at for at, name in enumerate(self._headers) if letters(name) == "caseid")
        id_place = next(usual, None) if id_place is None else id_place
        typed_ids = None if id_place is None else text.columns[id_place].texts
        return CaseTable(text.path, ids, columns, warnings, typed_ids)

    def _signs_of(self, listed: SignList, warnings: list[Diagnostic]) -> list[Column]:
        text, signs = self.text, list[Column]()
        for sign in listed.columns(self._signs):
            if sign.name not in self._names:
                signs.append(sign)
            check_size(text.path, text.header_line, len(signs) * len(text.lines))
        known = known_signs(listed.name, self._signs)
        for slip, meant in misspellings(sorted(set().union(*listed.rows)), known):
            row = next(row for row, items in enumerate(listed.rows) if slip in items)
            cause = f"{slip!r} leaves {known[meant]} unknown; did you mean {meant}?"
            warnings.append(warning(text.path, text.lines[row], cause, listed.places[0]))
        if signs and not known:
            first, last = (text.columns[listed.places[end]] for end in (0, -1))
            where = first.name if first is last else f"{first.name} to {last.name}"
            cause = f"the list in {where} is read as signs, such as {signs[0].name}; see --kind"
            warnings.append(warning(text.path, text.header_line, cause, first.index))
        return signs

    def _place(self, name: str) -> int:
        """A column goes by its header, or by the base's name for it."""
        if name in self._names and name not in self._headers:
            return self._names.index(name)
        return find_column(self.text.path, self._headers, name)

    def _likely_mark(self, places: Iterable[int]) -> str | None:
        """The decimal mark for a column of numerals such as 1,234, which do not show their own."""
        found = [(text, each) for at in places for text, each in self._readers[at].numerals.items()]
        # Semicolons are a sign of decimal commas; elsewhere 1.234 is doubted only beside a comma.
        is_doubtful = self.grid.separator == ";" or any("," in text for text, _ in found)
        return numerals.evident_mark(each for _, each in found) if is_doubtful else "."


def _read_grid(path: Path, options: TableOptions, progress: Progress) -> Grid:
    if path.suffix.lower() in _UNREAD_WORKBOOKS:
        raise error(path, 1, f"a {path.suffix} workbook is not read; save it as .xlsx or CSV")
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        return read_delimited(path, options.separator, options.encoding, progress)
    from kbedit.formats.workbook import read_workbook  # slow to import, and seldom needed

    return read_workbook(path, options.sheet, progress)


def _read_ids(table: TextTable, column: TextColumn, warnings: list[Diagnostic]) -> list[Constant]:
    ids = distinct(str(text) or f"row{n}" for n, text in enumerate(column.texts, start=1))
    renamed = [row for row, text in enumerate(column.texts) if text != ids[row]]
    if renamed:
        row = renamed[0]
        text = column.texts[row]
        fault = f"an earlier row is also {text!r}" if text else "this row has no id"
        others = f" ({len(renamed) - 1} more rows are renamed too)" if len(renamed) > 1 else ""
        cause = f"{fault}, so this case is called {ids[row]}{others}"
        warnings.append(warning(table.path, table.lines[row], cause, column.index))
    return [int(each) if each.isdigit() and numerals.is_plain(each) else each for each in ids]
