"""Read as much of a table as can be read, for a preview to show."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kbedit.formats.grid import error
from kbedit.language.syntax.diagnostics import Diagnostic, KBError
from kbedit.language.syntax.statements import Statement
from kbedit.progress import Progress
from kbedit.tables.cases import CaseTable, name_the_rows
from kbedit.tables.reading import numerals
from kbedit.tables.reading.header import TextColumn
from kbedit.tables.reading.options import TableOptions
from kbedit.tables.reading.reader import TableReader


class Attempt(NamedTuple):
    options: TableOptions
    reader: TableReader | None  # if the file could be cut into columns
    table: CaseTable | None  # if their cells could be read too
    diagnostics: Sequence[Diagnostic]


def attempt_table(
    path: Path,
    options: TableOptions,
    statements: Iterable[Statement],
    suggest_id: bool,
    progress: Progress,
) -> Attempt:
    reader = None
    try:
        reader = TableReader(path, options, statements, progress)
        if suggest_id and _could_be_ids(first := reader.text.columns[0]):
            options = replace(options, id_column=first.name)
        table = reader.table(options.id_column)
    except OSError as fault:
        return Attempt(options, None, None, error(path, 1, str(fault.strerror)).diagnostics)
    except KBError as refusal:
        return Attempt(options, reader, None, refusal.diagnostics)
    return Attempt(options, reader, table, table.warnings)


def _could_be_ids(column: TextColumn) -> bool:
    is_named = column.name.lower() == "id" or not any(map(numerals.readings, column.texts[:100]))
    return is_named and name_the_rows(column.texts)
