"""What a probability model says of a hidden column, with the rest of each row observed."""

from collections.abc import Collection, Iterable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from kbedit.bayes.model import Model
from kbedit.bayes.network import variable_of
from kbedit.bayes.posterior import posteriors
from kbedit.bayes.values import literal_for
from kbedit.belief.ranges import Range
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import Statement
from kbedit.progress import Progress
from kbedit.tables.cases import CaseTable, Column, group_rows
from kbedit.tables.scoring.predictions import Ranges
from kbedit.tables.scoring.variables import LinkedColumn, linked_columns


def infer_by_model(
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    rows: Collection[int],
    progress: Progress,
) -> dict[int, Ranges]:
    """A row that the model holds impossible gets no ranges."""
    statements = without_observed_columns(statements, table)
    model = Model(statements, progress)
    linked = {
        name: link
        for name, link in linked_columns(statements, table).items()
        if name in model.variables
    }
    if target.name not in linked:
        return {row: {} for row in rows}
    hidden = linked.pop(target.name)
    found: dict[int, Ranges] = {}

    def tick(*_: object) -> None:
        progress(f"Inferring {target.name}", len(found), len(rows))

    if linked and rows and not model.observations:
        seen = {name: _possible(link, list(rows)) for name, link in linked.items()}
        chances, is_solved = posteriors(model.network, target.name, seen, tick)
        solved = compress(zip(rows, chances.T.tolist(), strict=True), is_solved)
        found |= {row: _as_ranges(hidden, each) for row, each in solved}
    others = [row for row in rows if row not in found]
    for group in group_rows([link.column for link in linked.values()], others):
        tick()
        observed = observations(linked.values(), group[0])
        given = Model([*statements, *observed], tick)
        is_possible = len(given.observations) == len(model.observations) + len(observed)
        ranges = (
            _as_ranges(hidden, given.marginal(target.name, tick).values()) if is_possible else {}
        )
        found |= dict.fromkeys(group, ranges)
    return found


def observations(linked: Iterable[LinkedColumn], row: int) -> list[Observation]:
    places = ((link, link.place(link.column.cells[row])) for link in linked)
    return [
        Observation(literal_for(link.column.name, link.values, link.values[place]))
        for link, place in places
        if place is not None
    ]


def without_observed_columns(statements: Sequence[Statement], table: CaseTable) -> list[Statement]:
    """An `observe` line about a column belongs to some other case, and might give the answer."""
    names = {column.name for column in table.columns}
    return [
        each
        for each in statements
        if not (isinstance(each, Observation) and variable_of(each.literal.atom) in names)
    ]


def _possible(link: LinkedColumn, rows: Sequence[int]) -> NDArray[np.float64]:
    """Return a 1 for each value and row where the cell is that value, or is missing."""
    size = len(link.values)
    places = (link.place(link.column.cells[row]) for row in rows)
    return np.hstack([np.eye(size), np.ones((size, 1))])[
        :, [size if p is None else p for p in places]
    ]


def _as_ranges(hidden: LinkedColumn, chances: Iterable[float]) -> Ranges:
    ranges = {value: Range(p, p) for value, p in zip(hidden.meanings, chances, strict=False)}
    if hidden.column.kind == "yes-no":
        ranges.pop(False, None)
    return ranges
