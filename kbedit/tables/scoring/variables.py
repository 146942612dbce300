"""How the cells of a column stand for the values of a model's variable."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Constant
from kbedit.tables.cases import CaseTable, Cell, Column, Value
from kbedit.tables.reading.columns import YES_NO

_BAND_END = re.compile(r"(?:below|\S+ to) (-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)")


def band_names(cuts: Sequence[float]) -> list[str]:
    """Each band includes its lower end. `LinkedColumn` reads the ends back from these names."""
    inner = [f"{low} to {high}" for low, high in pairwise(cuts)]
    return [f"below {cuts[0]}", *inner, f"{cuts[-1]} and up"]


class LinkedColumn:
    """A column and the variable of the same name."""

    def __init__(self, column: Column, values: Sequence[Constant]) -> None:
        self.column = column
        self.values = tuple(values)
        self.meanings: list[Value] = list(values)  # each value as a cell would hold it
        if column.kind == "yes-no":
            self.meanings = [YES_NO.get(str(value).lower(), value) for value in values]
        self._places = {meaning: at for at, meaning in enumerate(self.meanings)}
        ends = [_BAND_END.fullmatch(str(value)) for value in values[:-1]]
        self._cuts = [float(end[1]) for end in ends if end] if all(ends) else []

    def place(self, cell: Cell) -> int | None:
        """Which of the values a cell is. One that the variable lacks is as good as missing."""
        if self._cuts and isinstance(cell, int | float):
            return bisect_right(self._cuts, cell)
        return None if cell is None else self._places.get(cell)


def linked_columns(statements: Sequence[Statement], table: CaseTable) -> dict[str, LinkedColumn]:
    columns = {column.name: column for column in table.columns}
    return {
        each.name: LinkedColumn(columns[each.name], each.values)
        for each in statements
        if isinstance(each, VariableDeclaration) and each.name in columns
    }
