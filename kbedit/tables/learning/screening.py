"""Find what would make a learnt base look better than it is: some columns, and repeated rows."""

import re
from collections.abc import Iterator
from math import prod

import numpy as np
from numpy.typing import NDArray

from kbedit.language.syntax.declarations import as_date
from kbedit.tables.cases import CaseTable, Column, name_the_rows, show_cell
from kbedit.tables.cell_tests import Coded

Crosstab = NDArray[np.intp]  # rows of the table, by a column's cell and then the target's value

_SAYS_ID = re.compile(r"(?i:(^|_)(id|uuid|guid))$|[a-z](Id|ID)$|(?i:^id_)")
_MAY_SAY_ID = re.compile(r"(id|(^|_)(no|nr|num|number|code|key|ref|index|row))$", re.IGNORECASE)
_SAYS_MEASURE = re.compile(
    r"(^|_)(age|amount|dose|height|length|level|price|score|size|speed|temp|temperature|time|weight"
    r"|(minute|hour|day|week|month|year)s?|percent|[mk]?g|[mck]m|ml)($|_)",
    re.IGNORECASE,
)
_ENOUGH_ROWS = 20  # with fewer, a pattern without exception is easily chance
_SLIPS = 0.02  # of the errors of the commonest answer, a copy of the target may still make these
_STRAYS = 0.05  # of the other rows' share, a column filled in afterwards may still have this


def misleading_columns(table: CaseTable, target: Column) -> Iterator[tuple[str, str]]:
    """Yield the name of each identifier and of each column that restates the target, and why."""
    answers, outcomes = Coded.of(target)
    given = [place for place, answer in enumerate(answers) if answer is not None]
    afterwards: list[Column] = []
    others: list[tuple[str, Coded]] = []
    for column in (each for each in table.columns if each is not target):
        if is_identifier(column):
            yield column.name, "it names the rows"
            continue
        coded = Coded.of(column)
        filled, totals = (each[..., given] for each in _crosstab(coded, outcomes, len(answers)))
        if (only := _filled_only_for(filled.sum(axis=0), totals)) is not None:
            afterwards.append(column)
            value = show_cell(answers[given[only]])
            yield column.name, f"it is filled in only where {target.name} is {value}"
        elif _marks_the_commonest(totals - filled.sum(axis=0), totals):
            yield column.name, f"its blanks restate {target.name}"
        elif _restates(filled, totals):
            yield column.name, f"it restates {target.name}"
        else:
            others.append((column.name, coded))
    # Slips in the target hide a copy of it, which still agrees with what was filled in afterwards.
    marks = {each.name: np.array([cell is not None for cell in each.cells]) for each in afterwards}
    for name, coded in others:
        for later, is_filled in marks.items():
            if _restates(*_crosstab(coded, is_filled.astype(np.intp), 2)):
                yield name, f"it restates whether {later} is filled in"
                break


def _crosstab(column: Coded, outcomes: NDArray[np.intp], size: int) -> tuple[Crosstab, Crosstab]:
    """Count the outcomes for each value of the column, and for all its rows."""
    cells, places = column
    counts = np.bincount(places * size + outcomes, minlength=len(cells) * size).reshape(-1, size)
    return counts[[cell is not None for cell in cells]], counts.sum(axis=0)


def is_identifier(column: Column) -> bool:
    """Whether it holds names that nearly all differ, serial numbers, or ids by its header."""
    cells = [cell for cell in column.cells if cell is not None]
    values = set(cells)
    if column.arity == 1 or not values or all(map(as_date, values)):
        return False
    if _SAYS_ID.search(column.name) and len(values) > max(len(cells) / 10, 2):
        return True
    if len(values) < _ENOUGH_ROWS or not name_the_rows(cells):
        return False
    whole = [value for value in values if isinstance(value, int)]
    if len(whole) < len(values):
        return 2 * sum(isinstance(value, str) for value in values) > len(values)
    is_serial = max(whole) - min(whole) < 1.5 * len(whole) and not _SAYS_MEASURE.search(column.name)
    return is_serial or bool(_MAY_SAY_ID.search(column.name))


def repeated_rows(table: CaseTable) -> int:
    """Return how many rows are the same as an earlier one, but for their identifiers.

    They do not count where the columns have too few values to tell so many rows apart.
    """
    columns = [column.cells for column in table.columns if not is_identifier(column)]
    if prod(len(set(cells)) for cells in columns) < len(table):
        return 0
    return len(table) - len(set(zip(*columns, strict=True)))


def _filled_only_for(filled: Crosstab, totals: Crosstab) -> int | None:
    """Return the place of the value that nearly all the filled rows have, if chance cannot."""
    value = int(filled.argmax())
    expected = filled.sum() * (1 - totals[value] / totals.sum())  # of other values
    is_alone = filled.sum() - filled[value] <= _STRAYS * expected
    return value if is_alone and expected >= _ENOUGH_ROWS / 2 else None


def _marks_the_commonest(marked: Crosstab, totals: Crosstab) -> bool:
    """Whether the marked rows are just those with the commonest answer."""
    usual = totals.argmax()
    errors = totals[usual] - marked[usual] + marked.sum() - marked[usual]
    others = totals.sum() - totals[usual]
    return bool(others >= _ENOUGH_ROWS / 2 and errors <= _SLIPS * others)


def _restates(counts: Crosstab, totals: Crosstab) -> bool:
    """Whether it is the target in other words or in finer ones, or an amount that is 0 without it.

    A sign with more values than the target is no restatement if it has even one exception.
    """
    counts = counts[counts.any(axis=1)]
    if counts.sum() < max(_ENOUGH_ROWS, totals.sum() / 2):
        return False
    by_value = counts.sum(axis=0)
    errors, to_beat = counts.sum() - counts.max(axis=1).sum(), by_value.sum() - by_value.max()
    if to_beat < 3 * len(counts):  # so many values could fit by chance
        usual = counts[counts.sum(axis=1).argmax()]
        sides = usual, totals - usual
        return len(totals) == 2 and any(_marks_the_commonest(each, totals) for each in sides)
    return bool(errors <= _SLIPS * to_beat * (len(counts) <= len(totals)))
