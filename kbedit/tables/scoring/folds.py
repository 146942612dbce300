"""Keep the rows that are scored apart from those that the numbers came from."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from kbedit.formats.grid import error
from kbedit.tables.cases import CaseTable, Column
from kbedit.tables.counting.tallies import Tally

USUAL_FOLDS = 5
SEED = 0
# A few small counts agree with any table's by chance; this share of all the trials does not.
_BEYOND_CHANCE = 0.25


class Folds(NamedTuple):
    parts: list[set[int]]  # of the rows that have a value for the target
    unasked: bool = False


def split_rows(table: CaseTable, target: Column, folds: int | None, fitted_here: bool) -> Folds:
    """Shuffled, since tables are often sorted by the answer; the same way on every run.

    With no number given, there are folds only for what was fitted to this table.
    """
    rows = target.filled_rows()
    if not rows:
        raise error(table.path, 1, f"column {target.name} is empty, so there is nothing to score")
    count = folds or (min(USUAL_FOLDS, len(rows)) if fitted_here else 1)
    if count > len(rows):
        cause = f"{len(rows):,} rows with a value for {target.name} cannot make {count} folds"
        raise error(table.path, 1, cause)
    random.Random(SEED).shuffle(rows)
    return Folds([set(rows[fold::count]) for fold in range(count)], folds is None and count > 1)


def rows_kept_aside(table: CaseTable, target: Column) -> set[int]:
    """A quarter of the rows, to score rules that are being chosen by hand from the others."""
    return split_rows(table, target, 4, True).parts[0]


def counted_here(tallies: Sequence[Tally]) -> list[Tally]:
    """Of these tallies, those whose rules were evidently given their counts by this table."""
    same = [each for each in tallies if each.counts == each.rule.strength.counts]
    trials = sum(each.counts.trials for each in tallies)
    return same if sum(each.counts.trials for each in same) >= _BEYOND_CHANCE * trials else []
