"""Which rows of a table a base has counted, by marks in its text that show no id and no cell.

A row with an id has a mark of its own. A table without ids has one mark for all its counted rows,
beside their numbers, so that it is known again with further rows or outcomes.
"""

import re
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import groupby
from typing import NamedTuple

from kbedit.language.syntax.statements import Case, CountedRows, Rule, Statement
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.progress import Progress, quietly
from kbedit.tables.cases import CaseTable, Column, show_cell
from kbedit.tables.counting.gains import Gain, RulesWithTrials, outcomes_in, with_blank_goals
from kbedit.tables.counting.tallies import count_trials

_MARKS_A_LINE = 10
_TOO_MANY_FOR_CHANCE = 20
_TABLE_MARK = re.compile(r"rows ((?:\d{1,9}(?:-\d{1,9})? )+)of (\S+)")


class MayOverlap(ValueError):
    """The table has no ids, and the base has counted rows that may be among its own."""


class Marks(NamedTuple):
    new: list[CountedRows]
    outdated: list[CountedRows]  # the lines that those replace


class Addition(NamedTuple):
    """What a table adds to a base. Each row is either added, counted before or waiting."""

    gains: list[Gain]
    added: int
    counted_before: int
    waiting: int  # for an outcome
    marks: Marks


def mark_of(text: str) -> str:
    """Among 100,000 ids, two share a mark of 48 bits about once in 50,000 bases."""
    return urlsafe_b64encode(sha256(text.encode()).digest()[:6]).decode()


def id_mark(name: str) -> str:
    """A spreadsheet drops the zeros before a number, and a data frame may put `.0` after it."""
    number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", name := name.strip())
    return mark_of(number[1] if number else name)


def counted_ids(statements: Iterable[Statement], goal: str) -> set[str]:
    """Return the marks of the ids that tables have given with an outcome for this goal."""
    lines = (each for each in _lines(statements, goal) if not _TABLE_MARK.fullmatch(each.marks))
    return {mark for line in lines for mark in line.marks.split()}


def addition(
    statements: Sequence[Statement],
    table: CaseTable,
    all_new: bool = False,
    progress: Progress = quietly,
) -> Addition:
    """Work out the trials of the outcomes that the base has not counted. Raises ValueError.

    It raises MayOverlap for an unknown table without ids, unless its rows are said to be `all_new`.
    """
    vocabulary, rates = Vocabulary(statements), RulesWithTrials(statements)
    inputs, goals = _inputs_and_goals(vocabulary, table)
    if not rates.rules:
        raise ValueError("no rule takes trials; write `0 of 0` after those that should")
    if not goals:
        names = " or ".join(each.name for each in vocabulary.goals)
        raise ValueError(f"the table has no column of outcomes, named {names}")
    is_settled = all_new or any(counted_ids(statements, goal.name) for goal in goals)
    stored = range(0 if is_settled else _rows_stored(rates, table, progress))
    found = {goal: _sort_rows(statements, table, inputs, goal, stored, all_new) for goal in goals}
    rows = sorted({row for each in found.values() for row in each.new})
    earlier = {row for each in found.values() for row in each.counted}
    # A row that brings a second outcome gives back the trials that it gave with the first.
    again = [row for row in rows if row in earlier]
    blanked = {goal: each.new for goal, each in found.items()}
    whole = with_blank_goals(table, vocabulary)
    gains = rates.gains(_rows_of(whole, rows, {}), _rows_of(whole, again, blanked), progress)
    decided = sum(any(goal.cells[row] is not None for goal in goals) for row in range(len(table)))
    marks = Marks(
        [CountedRows(goal.name, text) for goal, each in found.items() for text in each.marks],
        [each.outdated for each in found.values() if each.outdated],
    )
    return Addition(gains, len(rows), decided - len(rows), len(table) - decided, marks)


def marks_of_source(
    table: CaseTable, before: Sequence[Statement], after: Sequence[Statement]
) -> Marks:
    """Return the marks that a base lacks once its counts have been set from the whole table."""
    rules = (each for each in after if isinstance(each, Rule) and each.strength.is_counted)
    counted = {atom.predicate for rule in rules for atom in rule.atoms()}
    inputs, goals = _inputs_and_goals(Vocabulary(after), table)
    goals = [goal for goal in goals if goal.name in counted]
    marks = Marks([], [])
    if table.typed_ids is not None:
        for goal in goals:
            ids = (table.typed_ids[row] for row in goal.filled_rows())
            own = {id_mark(each) for each in ids if each.strip()}
            texts = _in_lines(own - counted_ids(before, goal.name))
            marks.new.extend(CountedRows(goal.name, text) for text in texts)
        return marks

    earlier_inputs, _ = _inputs_and_goals(Vocabulary(before), table)
    for goal in goals:
        rows, lines = goal.filled_rows(), _lines(before, goal.name)
        new = CountedRows(goal.name, _table_mark(rows, [*inputs, goal]))
        if rows and new not in lines:
            marks.new.append(new)
            columns = [*earlier_inputs, goal]
            marks.outdated.extend(old for old in lines if _rows_marked(old, columns))
    return marks


def _inputs_and_goals(
    vocabulary: Vocabulary, table: CaseTable
) -> tuple[list[Column], list[Column]]:
    names = {each.name for each in vocabulary.goals}
    known = [column for column in table.columns if vocabulary.named(column.name)]
    inputs = sorted((c for c in known if c.name not in names), key=lambda column: column.name)
    return inputs, [column for column in known if column.name in names]


def _rows_stored(rates: RulesWithTrials, table: CaseTable, progress: Progress) -> int:
    """Return how many of the first rows give just the written counts, and so are their source.

    This knows a table whose counts were typed in, or whose mark covers other columns than the base
    now reads. A few trials could agree by chance.
    """
    written = {r: own for r in rates.rules if (own := r.strength.counts) and own.trials}
    most = max((each.trials for each in written.values()), default=0)
    if len(written) < 2 or not _TOO_MANY_FOR_CHANCE <= most <= len(table):
        return 0
    tallies = count_trials(rates.statements, table, progress, written)
    tried = (sorted([*t.successes, *t.failures])[: written[t.rule].trials] for t in tallies)
    end = max((rows[-1] + 1 for rows in tried if rows), default=0)
    later = range(end, len(table))
    return end if all(t.without(later).counts == written[t.rule] for t in tallies) else 0


class _Sorted(NamedTuple):
    """The rows of a table, for one goal."""

    new: set[int]
    counted: set[int]
    marks: list[str]
    outdated: CountedRows | None = None


def _sort_rows(
    statements: Sequence[Statement],
    table: CaseTable,
    inputs: Sequence[Column],
    goal: Column,
    stored: range,
    all_new: bool,
) -> _Sorted:
    columns, lines = [*inputs, goal], _lines(statements, goal.name)
    filled = goal.filled_rows()
    recognised = {line: rows for line in lines if (rows := _rows_marked(line, columns))}
    line = max(recognised, key=lambda each: len(recognised[each]), default=None)
    counted = recognised[line] if line else set(stored)
    if table.typed_ids is None:
        new = set(filled) - counted
        if new and lines and not (counted or all_new):
            raise MayOverlap(
                f"the base has counted other rows for {goal.name}, and without ids there is no "
                "telling whether some of them are in this table"
            )
        marks = [_table_mark(filled, columns)] if new else []
        return _Sorted(new, counted, marks, line if new else None)

    ids = counted_ids(statements, goal.name)
    kept = {
        id_mark(each.name)
        for each in statements
        if isinstance(each, Case) and any(o.atom.predicate == goal.name for o in outcomes_in(each))
    }
    own = [id_mark(each) for each in table.typed_ids]
    counted |= {row for row, mark in enumerate(own) if mark in ids or mark in kept}
    firsts = _first_rows(table.typed_ids, own, filled, columns)
    return _Sorted(set(firsts.values()) - counted, counted, _in_lines(firsts.keys() - ids - kept))


def _in_lines(marks: Iterable[str]) -> list[str]:
    every = sorted(marks)
    return [" ".join(every[at : at + _MARKS_A_LINE]) for at in range(0, len(every), _MARKS_A_LINE)]


def _first_rows(
    ids: Sequence[str], marks: Sequence[str], rows: Iterable[int], columns: Sequence[Column]
) -> dict[str, int]:
    """Return the row of each id's mark. A row that repeats another is the same case."""
    firsts: dict[str, int] = {}
    for row in rows:
        if not ids[row].strip():
            raise ValueError(f"row {row + 1} under the header has an outcome but no id")
        first = firsts.setdefault(marks[row], row)
        if other := next((c.name for c in columns if c.cells[row] != c.cells[first]), None):
            raise ValueError(
                f"rows {first + 1} and {row + 1} under the header are both case {ids[row]}, "
                f"but differ in {other}"
            )
    return firsts


def _lines(statements: Iterable[Statement], goal: str) -> list[CountedRows]:
    return [each for each in statements if isinstance(each, CountedRows) and each.goal == goal]


def _table_mark(rows: Sequence[int], columns: Sequence[Column]) -> str:
    runs = (
        [row + 1 for _, row in run] for _, run in groupby(enumerate(rows), lambda p: p[1] - p[0])
    )
    numbers = (f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    cells = [[show_cell(column.cells[row]) for row in rows] for column in columns]
    # In sorted order and without blank columns, since a column may be renamed or added.
    return f"rows {' '.join(numbers)} of {mark_of(repr(sorted(filter(any, cells))))}"


def _rows_marked(line: CountedRows, columns: Sequence[Column]) -> set[int]:
    """Return the rows that the line marks, if the table has them just as they were counted."""
    found = _TABLE_MARK.fullmatch(line.marks)
    runs = [[*map(int, run.split("-"))] for run in found[1].split()] if found else []
    if not runs or max(map(max, runs)) > len(columns[0].cells):
        return set()
    rows = [row for run in runs for row in range(run[0] - 1, run[-1])]
    return set(rows) if _table_mark(rows, columns) == line.marks else set()


def _rows_of(table: CaseTable, rows: Sequence[int], blanked: dict[Column, set[int]]) -> CaseTable:
    columns = [
        replace(each, cells=[None if r in blanked.get(each, ()) else each.cells[r] for r in rows])
        for each in table.columns
    ]
    return CaseTable(table.path, [table.ids[row] for row in rows], columns)
