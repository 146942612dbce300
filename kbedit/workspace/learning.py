"""From a table's file to the edit that adds what can be learnt from it."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kbedit.language.document.document import Document, Edit
from kbedit.progress import Progress
from kbedit.tables.learning.drafts import MOST_CLASSES, Learning
from kbedit.tables.reading.options import TableOptions
from kbedit.tables.reading.reader import read_table
from kbedit.tables.storing import store_draft


def learn_from(
    document: Document,
    path: Path,
    target: str,
    classes: int | None,
    options: Mapping[str, Any],
    progress: Progress,
) -> Edit:
    statements = document.statements()
    table = read_table(path, TableOptions(**options), statements, progress)
    for doubt in table.warnings:
        warnings.warn(str(doubt), stacklevel=3)
    learning = Learning(statements, table, table.column(target), document.settings)
    found = learning.classes(MOST_CLASSES if classes is None else classes, progress)
    return store_draft(document, learning, learning.draft(found))
