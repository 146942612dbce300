"""The tests on one column that could tell some rows from others."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import floor, log10
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbedit.language.syntax.terms import Atom, Comparison, Condition, Form, Literal, Term, Variable
from kbedit.tables.cases import Cell, Column, Value, name_the_rows, value_order

MOST_VALUES = 64  # the commonest of a column
MOST_THRESHOLDS = 128  # tried in a column of numbers
FEW_NUMBERS = 12  # up to here, a number is also tried as an exact value
_CELLS_AT_ONCE = 4_000_000

Rows = NDArray[np.bool_]  # which of the rows that the splits were made for
Figures = NDArray[np.float64]


class Split(NamedTuple):
    column: Column
    operator: str  # =, !=, <= or >
    value: Value

    def added_to(
        self, premises: tuple[Condition, ...], subject: Term, taken: Iterable[Variable] = ()
    ) -> tuple[Condition, ...]:
        """The premises narrowed by this test. `taken` are variables in use elsewhere."""
        if self.operator == "=":
            return (*premises, self.column.literal(subject, self.value))
        variable = self._bound_in(premises, subject)
        if variable is None:
            name = self.column.name
            variable = Variable(name if name.isidentifier() else f"v_{name}")
            used = {subject, *taken, *(v for each in premises for v in each.variables())}
            while variable in used:
                variable = Variable(f"{variable.name}_")
            premises += (Literal(Atom(name, (subject, variable))),)
        test = Comparison(self.operator, variable, self.value)
        return (*(each for each in premises if not _is_looser(each, test)), test)

    def _bound_in(self, premises: Iterable[Condition], subject: Term) -> Variable | None:
        for each in premises:
            if isinstance(each, Literal) and each.form is Form.TRUE and len(each.atom.args) == 2:
                first, last = each.atom.args
                is_this_cell = (each.atom.predicate, first) == (self.column.name, subject)
                if is_this_cell and isinstance(last, Variable):
                    return last
        return None


def _is_looser(premise: Condition, test: Comparison) -> bool:
    """A threshold that narrows a class makes its earlier one on that side needless."""
    return (
        isinstance(premise, Comparison)
        and (premise.operator, premise.left) == (test.operator, test.left)
        and test.operator != "!="
        and isinstance(premise.right, int | float)
    )


class _Span(NamedTuple):
    """A split passes the codes from `start` up to `end`, but for those from `gap` to `resume`."""

    column: int
    start: int
    gap: int
    resume: int
    end: int


class Splits(Sequence[Split]):
    """Cells are coded so that a split is a span of codes, and all splits are summed at once."""

    def __init__(self, columns: Iterable[Column], rows: Sequence[int], negations: bool) -> None:
        self._splits: list[Split] = []
        self._spans: list[_Span] = []
        self._code_count = 0
        coded: list[list[int]] = []
        for column in columns:
            cells = [column.cells[row] for row in rows]
            codes = self._add_column(column, len(coded), Counter(cells), negations)
            coded.append([codes[cell] for cell in cells])
        self._codes = np.array(coded, dtype=np.int32).reshape(len(coded), len(rows))
        self._ends = np.array(self._spans, dtype=np.intp).reshape(-1, 5).T[1:]
        families: dict[object, int] = {}
        keys = (each[:2] if each.operator in ("<=", ">") else each for each in self._splits)
        self._families = np.array([families.setdefault(k, len(families)) for k in keys], dtype=int)

    def __len__(self) -> int:
        return len(self._splits)

    def __getitem__(self, number: int) -> Split:  # type: ignore[override]
        return self._splits[number]

    def rows(self, number: int) -> Rows:
        column, start, gap, resume, end = self._spans[number]
        codes = self._codes[column]
        passing: Rows = ((codes >= start) & (codes < gap)) | ((codes >= resume) & (codes < end))
        return passing

    def sums(self, within: Rows, figures: Figures) -> Figures:
        """For each split, the totals of `figures` over the rows within that pass it."""
        places = np.flatnonzero(within)
        by_code = np.zeros((self._code_count + 1, figures.shape[1]))
        step = _CELLS_AT_ONCE // len(by_code) + 1
        for first in range(0, len(places), step):
            some = places[first : first + step]
            has_code = np.zeros((len(by_code), len(some)), dtype=np.float32)
            has_code[self._codes[:, some] + 1, np.arange(len(some))] = 1
            by_code += has_code @ figures[some].astype(np.float32)
        start, gap, resume, end = by_code.cumsum(axis=0)[self._ends]
        totals: Figures = np.maximum(gap - start + end - resume, 0)
        return totals

    def best_first(self, gains: Figures) -> list[int]:
        """Of the thresholds on one side of a column, which differ little, only the best."""
        ranked = np.argsort(-gains, kind="stable")
        _, firsts = np.unique(self._families[ranked], return_index=True)
        best: list[int] = ranked[np.sort(firsts)].tolist()
        return best

    def _add_column(
        self, column: Column, place: int, seen: Counter[Cell], negations: bool
    ) -> dict[Cell, int]:
        """Codes go to the bands of numbers in order, then common names, rare ones, and missing."""
        found = {value: rows for value, rows in seen.items() if value is not None}
        numbers = sorted(v for v in found if column.arity == 2 and not isinstance(v, str))
        if len(numbers) < len(found) and len(numbers) <= FEW_NUMBERS:
            numbers = []  # as in 2, 4 and `more`, which no threshold would order
        names = Counter(found)
        for number in numbers:
            del names[number]
        # A rule for one named row would say nothing of any other.
        if name_the_rows([cell for cell in column.cells if isinstance(cell, str)]):
            names.clear()
        common = sorted((value for value, _ in names.most_common(MOST_VALUES)), key=value_order)
        cuts = _cuts(numbers)

        first = self._code_count
        first_name = first + len(cuts) + 1
        rare = first_name + len(common)
        self._code_count = rare + 2
        codes: dict[Cell, int] = {None: rare + 1} | dict.fromkeys(found, rare)
        codes |= {value: first + bisect_left(cuts, value) for value in numbers}
        codes |= {value: code for code, value in enumerate(common, start=first_name)}

        def add(operator: str, value: Value, *ends: int) -> None:
            self._splits.append(Split(column, operator, value))
            self._spans.append(_Span(place, *ends))

        for value in [*(numbers if len(numbers) <= FEW_NUMBERS else ()), *common]:
            add("=", value, codes[value], codes[value] + 1, 0, 0)
        for value in common if negations and len(common) > 2 else ():
            add("!=", value, first, codes[value], codes[value] + 1, rare + 1)
        for above, cut in enumerate(cuts if len(numbers) > 2 else (), start=first + 1):
            add("<=", cut, first, above, 0, 0)
            add(">", cut, above, first_name, 0, 0)
        return codes


def _cuts(numbers: Sequence[float]) -> list[float]:
    """One in each gap between numbers, or if those are many, in the widest of each stretch."""
    gaps = list(pairwise(numbers))
    step = -(-len(gaps) // MOST_THRESHOLDS) or 1
    stretches = (gaps[first : first + step] for first in range(0, len(gaps), step))
    return [_round_number(*max(each, key=lambda gap: gap[1] - gap[0])) for each in stretches]


def _round_number(low: float, high: float) -> float:
    """The roundest number from `low` up to but not `high`: 20 between 14.9 and 20.5."""
    if high - low == 1 and isinstance(low, int):
        return low
    coarsest = -floor(log10(high - low)) - 1
    for places in range(coarsest, coarsest + 3):
        cut = round(low / 2 + high / 2, places)
        if low <= cut < high:
            return int(cut) if cut.is_integer() else cut
    return low
