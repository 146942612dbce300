"""The premises that could tell some rows from others, each with its rows as the bits of an int."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from math import floor, log10
from typing import NamedTuple

from kbedit.language.syntax.terms import Atom, Comparison, Condition, Literal, Term, Variable
from kbedit.tables.cases import Cell, Column, Value, name_the_rows

MOST_VALUES = 64  # the commonest of a column, and as many thresholds
FEW_NUMBERS = 12  # up to here, a number is also tried as an exact value


class Split(NamedTuple):
    premises: tuple[Condition, ...]
    rows: int  # bit n stands for the nth of the cells that it was made from
    tests: int = 1

    def __and__(self, other: "Split") -> "Split":
        premises = tuple(dict.fromkeys(self.premises + other.premises))
        return Split(premises, self.rows & other.rows, self.tests + other.tests)


def as_bits(places: Iterable[int], size: int) -> int:
    bits = bytearray(size // 8 + 1)
    for place in places:
        bits[place >> 3] |= 1 << (place & 7)
    return int.from_bytes(bits, "little")


def splits(
    column: Column, rows: Sequence[int], subject: Term, taken: Collection[Variable]
) -> Iterator[Split]:
    """`taken` are the variables that the rule already uses."""
    places: defaultdict[Cell, list[int]] = defaultdict(list)
    for place, row in enumerate(rows):
        places[column.cells[row]].append(place)
    found: dict[Value, list[int]] = {v: each for v, each in places.items() if v is not None}
    numbers = (
        {} if column.arity == 1 else {v: p for v, p in found.items() if not isinstance(v, str)}
    )

    exact = [value for value in found if value not in numbers or len(numbers) <= FEW_NUMBERS]
    # An exception for one named row would say nothing of any other.
    if not name_the_rows([cell for cell in column.cells if isinstance(cell, str)]):
        for value, _ in Counter({v: len(found[v]) for v in exact}).most_common(MOST_VALUES):
            yield Split((column.literal(subject, value),), as_bits(found[value], len(rows)))
    if len(numbers) > 2:
        variable = Variable(column.name if column.name.isidentifier() else f"v_{column.name}")
        while variable in taken:
            variable = Variable(f"{variable.name}_")
        binding = Literal(Atom(column.name, (subject, variable)))
        for operator, cut, bits in _thresholds(numbers, len(rows)):
            yield Split((binding, Comparison(operator, variable, cut)), bits)


def _thresholds(places: dict[float, list[int]], size: int) -> Iterator[tuple[str, float, int]]:
    numbers = sorted(places)
    step = -(-len(numbers) // MOST_VALUES)
    cuts = [_round_number(*gap) for gap in list(pairwise(numbers))[::step]]
    bands: list[list[int]] = [[] for _ in range(len(cuts) + 1)]
    for number in numbers:
        bands[bisect_left(cuts, number)] += places[number]
    everything = as_bits((place for band in bands for place in band), size)
    below = 0
    for cut, band in zip(cuts, bands, strict=False):
        below |= as_bits(band, size)
        yield "<=", cut, below
        yield ">", cut, everything & ~below


def _round_number(low: float, high: float) -> float:
    """The roundest number from `low` up to but not `high`: 20 between 14.9 and 20.5."""
    coarsest = -floor(log10(high - low)) - 1
    for places in range(coarsest, coarsest + 3):
        cut = round(low / 2 + high / 2, places)
        if low <= cut < high:
            return int(cut) if cut.is_integer() else cut
    return low
