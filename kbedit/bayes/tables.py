"""New tables from old, as statements."""

import math
from dataclasses import replace

from kbedit.bayes.values import Values
from kbedit.language.syntax.model_statements import Table


def tidy(number: float) -> float:
    """A computed number, short enough to read in a file."""
    return float(f"{number:.10g}")


def distributions(table: Table) -> dict[Values, list[float]]:
    """The numbers that must sum to 1 together, by the values of the parents."""
    found: dict[Values, list[float]] = {}
    for labels, numbers in table.rows:
        found.setdefault(labels[: len(table.parents)], []).extend(numbers)
    return found


def uniform_table(name: str, count: int) -> Table:
    return Table((name,), (), (((), (tidy(1 / count),) * count),))


def rescaled(table: Table) -> Table:
    """The table with each of its distributions divided by its sum. One of all zeros stays."""
    totals = {given: math.fsum(numbers) or 1 for given, numbers in distributions(table).items()}
    given = len(table.parents)
    rows = tuple(
        (labels, tuple(tidy(number / totals[labels[:given]]) for number in numbers))
        for labels, numbers in table.rows
    )
    return replace(table, rows=rows)


def with_cell(table: Table, row: int, column: int, chance: float) -> Table:
    """The cells after it make up the sum, so a row typed from left to right ends as typed.

    If they cannot, all the other cells of its distribution are scaled.
    """
    given = table.rows[row][0][: len(table.parents)]
    numbers = [list(cells) for _, cells in table.rows]
    together = [
        (at, place)
        for at, (labels, cells) in enumerate(table.rows)
        if labels[: len(given)] == given
        for place in range(len(cells))
    ]
    if len(together) == 1 or numbers[row][column] == chance:
        return table
    position = together.index((row, column))
    earlier, moving = together[:position], together[position + 1 :]
    rest = round(1 - chance - math.fsum(numbers[at][place] for at, place in earlier), 12)
    if rest < 0 or not moving:
        moving, rest = earlier + moving, 1 - chance
    total = math.fsum(numbers[at][place] for at, place in moving)
    for at, place in moving:
        numbers[at][place] = tidy(rest * (numbers[at][place] / total if total else 1 / len(moving)))
    numbers[row][column] = chance
    labelled = zip((labels for labels, _ in table.rows), map(tuple, numbers), strict=True)
    return replace(table, rows=tuple(labelled))
