"""What a probability model says of a hidden column, with the rest of each row observed."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from kbedit.bayes.model import Model
from kbedit.bayes.network import variable_of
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
    if _is_naive(model, target.name):
        chances = _naive_posteriors(model, hidden, linked.values(), list(rows), progress)
        return {row: _as_ranges(hidden, each) for row, each in zip(rows, chances, strict=True)}

    found: dict[int, Ranges] = {}

    def tick(*_: object) -> None:
        progress(f"Inferring {target.name}", len(found), len(rows))

    for group in group_rows([link.column for link in linked.values()], rows):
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


def _is_naive(model: Model, target: str) -> bool:
    return not model.observations and all(
        len(block.table.variables) == 1
        and block.table.parents == (() if block.table.variables == (target,) else (target,))
        for block in model.network.blocks
    )


def _naive_posteriors(
    model: Model,
    hidden: LinkedColumn,
    linked: Collection[LinkedColumn],
    rows: Sequence[int],
    progress: Progress,
) -> list[list[float]]:
    """Bayes' rule on all the rows at once, in logarithms so that many columns cannot underflow."""
    tables = {block.table.variables[0]: block.factor.array for block in model.network.blocks}
    with np.errstate(divide="ignore", invalid="ignore"):
        logs: NDArray[np.float64] = np.tile(np.log(tables[hidden.column.name]), (len(rows), 1))
        for done, link in enumerate(linked):
            progress(f"Inferring {hidden.column.name}", done, len(linked))
            # A last line of zeros stands for a missing cell, which is no evidence.
            likelihoods = np.pad(np.log(tables[link.column.name].T), ((0, 1), (0, 0)))
            places = (link.place(link.column.cells[row]) for row in rows)
            logs += likelihoods[[-1 if place is None else place for place in places]]
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        chances = weights / weights.sum(axis=1, keepdims=True)
    return [[] if np.isnan(each[0]) else each for each in chances.tolist()]


def _as_ranges(hidden: LinkedColumn, chances: Iterable[float]) -> Ranges:
    ranges = {value: Range(p, p) for value, p in zip(hidden.meanings, chances, strict=False)}
    if hidden.column.kind == "yes-no":
        ranges.pop(False, None)
    return ranges
