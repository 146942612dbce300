"""The tests on one column that could tell some rows from others."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import pairwise
from math import floor, isqrt, log10
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.terms import Atom, Comparison, Condition, Form, Literal, Term, Variable
from kbedit.tables.cases import Cell, Column, Value, value_order
from kbedit.tables.cell_tests import Coded, Rows

MOST_VALUES = 64  # the commonest of a column
MOST_STEPS = 128  # up to here, every threshold between whole numbers or dates is tried
THRESHOLDS = 32  # tried in any other column of numbers; more would only fit the noise
FEW_NUMBERS = 12  # up to here, a number is also tried as an exact value
_CELLS_AT_ONCE = 100_000  # which stay in the processor's cache

T = TypeVar("T", float, str)
Figures = NDArray[np.floating]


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
        and isinstance(premise.right, int | float | str)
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
        self._codes: list[NDArray[np.int32]] = []
        self.filled: dict[str, Rows] = {}  # by the name of the column
        chosen = np.array(rows, dtype=np.intp)
        for column in columns:
            cells, places = Coded.of(column)
            counts = np.bincount(places[chosen], minlength=len(cells)).tolist()
            seen = {
                cell: n for cell, n in zip(cells, counts, strict=True) if n and cell is not None
            }
            codes = self._add_column(column, seen, negations)
            self._codes.append(
                np.array([codes.get(c, -1) for c in cells], np.int32)[places[chosen]]
            )
            self.filled[column.name] = self._codes[-1] >= 0
        # The last of these columns takes the missing cells, which no split passes.
        self._has_code = np.zeros((len(rows), self._code_count + 1), dtype=bool)
        for own in self._codes:
            self._has_code[np.arange(len(rows)), own] = True
        self._ends = np.array(self._spans, dtype=np.intp).reshape(-1, 5).T[1:]
        families: dict[object, int] = {}
        keys = (each[:2] if each.operator in ("<=", ">") else each for each in self._splits)
        self._families = np.array([families.setdefault(k, len(families)) for k in keys], dtype=int)
        # The more thresholds a test was picked from, the more it gains by luck.
        self.choices = np.bincount(self._families)[self._families]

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
        by_code = np.zeros((self._code_count + 2, figures.shape[1]))
        step = _CELLS_AT_ONCE // len(by_code) + 1
        for first in range(0, len(places), step):
            some = places[first : first + step]
            has_code = self._has_code[some].view(np.uint8).astype(np.float32)
            by_code[1:] += (figures[some].T @ has_code).T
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
        self, column: Column, seen: dict[Value, int], negations: bool
    ) -> dict[Cell, int]:
        """Codes go to the bands of numbers or dates in order, then common names, and rare ones."""
        dated = column.arity == 2 and all(map(as_date, seen))
        ordered: list[Any] = sorted(
            v for v in seen if column.arity == 2 and dated == isinstance(v, str)
        )
        if len(ordered) < len(seen) and len(ordered) <= FEW_NUMBERS:
            ordered = []  # as in 2, 4 and `more`, which no threshold would order
        names = Counter({value: seen[value] for value in seen.keys() - ordered})
        # A rule for one named row would say nothing of any other.
        if len(names) > max(0.9 * names.total(), 2):
            names.clear()
        by_rows = sorted(names, key=lambda value: (-names[value], value_order(value)))
        common = sorted(by_rows[:MOST_VALUES], key=value_order)
        gaps = _gaps(ordered)
        cuts: list[Any] = [(_round_date if dated else _round_number)(*gap) for gap in gaps]

        first = self._code_count
        first_name = first + len(cuts) + bool(ordered)
        rare = first_name + len(common)
        self._code_count = rare + (len(seen) > len(ordered) + len(common))
        codes: dict[Cell, int] = dict.fromkeys(seen, rare)
        codes |= {value: first + bisect_left(cuts, value) for value in ordered}
        codes |= {value: code for code, value in enumerate(common, start=first_name)}

        def add(operator: str, value: Value, *ends: int) -> None:
            self._splits.append(Split(column, operator, value))
            self._spans.append(_Span(len(self._codes), *ends))

        for value in [*(ordered if len(ordered) <= FEW_NUMBERS and not dated else ()), *common]:
            add("=", value, codes[value], codes[value] + 1, 0, 0)
        for value in common if negations and len(common) > 2 else ():
            add("!=", value, first, codes[value], codes[value] + 1, self._code_count)
        for above, cut in enumerate(cuts if dated or len(ordered) > 2 else (), start=first + 1):
            add("<=", cut, first, above, 0, 0)
            add(">", cut, above, first_name, 0, 0)
        return codes


def _gaps(ordered: Sequence[T]) -> list[tuple[T, T]]:
    """Return each gap between values, or if those are many, the widest of each stretch."""
    gaps = list(pairwise(ordered))
    are_steps = not any(isinstance(value, float) for value in ordered)
    if len(gaps) <= (MOST_STEPS if are_steps else THRESHOLDS):
        return gaps
    widths = np.diff([day.toordinal() if (day := as_date(v)) else float(v) for v in ordered])
    stretches = np.array_split(np.arange(len(gaps)), max(THRESHOLDS, isqrt(len(gaps))))
    return [gaps[each[widths[each].argmax()]] for each in stretches]


def _round_date(low: str, high: str) -> str:
    """The end of a year or a month from `low` up to but not `high`, or else `low` itself."""
    starts = (date.fromisoformat(each) for each in (f"{high[:4]}-01-01", f"{high[:7]}-01"))
    return next((str(day - timedelta(1)) for day in starts if str(day) > low), low)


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
