"""From a table's file to the edit that adds what can be learnt from it."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from kbedit.language.document.document import Document, Edit
from kbedit.language.syntax.statements import Statement
from kbedit.progress import Progress
from kbedit.tables.cases import CaseTable
from kbedit.tables.learning.drafts import MOST_CLASSES, Learning
from kbedit.tables.messages import left_out_notes, repeats_note
from kbedit.tables.reading.options import options_from
from kbedit.tables.reading.reader import read_table
from kbedit.tables.storing import store_draft


def table_from(
    path: Path,
    options: Mapping[str, Any],
    statements: Iterable[Statement],
    progress: Progress,
    stacklevel: int = 3,
) -> CaseTable:
    """For a caller in Python, who is told of doubts about the table by warnings."""
    table = read_table(path, options_from(options), statements, progress)
    for doubt in table.warnings:
        warnings.warn(str(doubt), stacklevel=stacklevel)
    return table


def learn_from(
    document: Document,
    path: Path,
    target: str,
    classes: int | None,
    from_cause: bool,
    options: Mapping[str, Any],
    progress: Progress,
) -> Edit:
    statements = document.statements()
    reading = dict(options)
    keep = reading.pop("keep", ())
    table = table_from(path, reading, statements, progress, stacklevel=4)
    learning = Learning(statements, table, table.column(target), document.settings)
    learning = learning.screened([keep] if isinstance(keep, str) else keep)
    for note in filter(None, [*left_out_notes(learning, 'keep=["{}"]'), repeats_note(table)]):
        warnings.warn(note, stacklevel=3)
    most = MOST_CLASSES if classes is None else classes
    draft = learning.from_cause(progress) if from_cause else learning.whole_draft(most, progress)
    return store_draft(document, learning, draft)
