"""Fit a naive Bayes model to a table of cases, as ordinary model statements."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from kbedit.belief.ranges import without_dust
from kbedit.formats.grid import error
from kbedit.language.syntax.model_statements import Table, VariableDeclaration
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Constant, show_term
from kbedit.progress import Progress, quietly
from kbedit.tables.cases import CaseTable, Column, show_cell
from kbedit.tables.scoring.variables import LinkedColumn, band_names, linked_columns

MOST_NUMBERS = 12  # a column with more is cut into bands
BANDS = 5
MOST_VALUES = 200  # a column with more, or with one for every other row, is left out
DIGITS = 4


class NaiveBayes(NamedTuple):
    statements: list[Statement]
    comments: list[str]

    @property
    def text(self) -> str:
        lines = [f"# {' '.join(comment.split())}" for comment in self.comments]
        for statement in self.statements:
            if isinstance(statement, VariableDeclaration):
                lines.append("")
            lines.append(str(statement))
        return "\n".join(lines) + "\n"


def fit_naive_bayes(table: CaseTable, target: Column, progress: Progress = quietly) -> NaiveBayes:
    """Every other column depends on the target alone."""
    classes = _values(target)
    if not 2 <= len(classes) <= MOST_VALUES:
        cause = f"a target needs 2 to {MOST_VALUES} values, and {target.name} has {len(classes)}"
        raise error(table.path, 1, cause)
    labelled = target.filled_rows()
    comments = [
        f"Naive Bayes for {show_term(target.name)}, from {len(labelled):,} cases"
        f" in {table.path.name}",
        "One is added to every count, so that nothing unseen is impossible.",
    ]
    linked = {target.name: LinkedColumn(target, classes)}
    for column in table.columns:
        if column is not target:
            values = _bands(column) or _values(column)
            if reason := reason_to_leave_out(values, len(table)):
                comments.append(f"{show_term(column.name)} is left out: {reason}.")
            else:
                linked[column.name] = LinkedColumn(column, values)

    statements: list[Statement] = []
    for done, (name, link) in enumerate(linked.items()):
        progress("Fitting naive Bayes", done, len(linked))
        parents = () if name == target.name else (target.name,)
        statements.append(VariableDeclaration(name, link.values))
        statements.append(_count_table((name,), parents, linked, labelled))
    return NaiveBayes(statements, comments)


def refit(
    statements: Sequence[Statement], table: CaseTable, rows: Collection[int]
) -> list[Statement]:
    """Count afresh, on these rows, every probability table whose variables are all columns."""
    linked = linked_columns(statements, table)
    return [
        _count_table(each.variables, each.parents, linked, rows)
        if isinstance(each, Table) and linked.keys() >= {*each.variables, *each.parents}
        else each
        for each in statements
    ]


def is_fitted_to(statements: Sequence[Statement], table: CaseTable) -> bool:
    """Whether some probability table is just what counting on these rows would make it."""
    linked = linked_columns(statements, table)
    return any(
        each == _count_table(each.variables, each.parents, linked, range(len(table)))
        for each in statements
        if isinstance(each, Table) and linked.keys() >= {*each.variables, *each.parents}
    )


def _count_table(
    variables: tuple[str, ...],
    parents: tuple[str, ...],
    linked: Mapping[str, LinkedColumn],
    rows: Collection[int],
) -> Table:
    scope = [linked[name] for name in parents + variables]
    seen: Counter[tuple[int | None, ...]] = Counter()
    totals: Counter[tuple[int | None, ...]] = Counter()
    columns = [[link.column.cells[row] for row in rows] for link in scope]
    for cells, count in Counter(zip(*columns, strict=True)).items():
        places = tuple(link.place(cell) for link, cell in zip(scope, cells, strict=True))
        if None not in places:
            seen[places] += count
            totals[places[: len(parents)]] += count

    *labelled, last = scope
    outcomes = prod(len(linked[name].values) for name in variables)
    table_rows = []
    for places in product(*(range(len(link.values)) for link in labelled)):
        total = totals[places[: len(parents)]] + outcomes
        shares = ((seen[*places, at] + 1) / total for at in range(len(last.values)))
        labels = tuple(link.values[at] for link, at in zip(labelled, places, strict=True))
        table_rows.append((labels, tuple(without_dust(share, DIGITS) for share in shares)))
    return Table(variables, parents, tuple(table_rows))


def _values(column: Column) -> list[Constant]:
    if column.kind == "yes-no":
        return [show_cell(True), show_cell(False)]
    return list(column.values())


def _bands(column: Column) -> list[Constant]:
    cuts = band_cuts(column)
    return list(band_names(cuts)) if cuts else []


def band_cuts(column: Column) -> list[float]:
    """Return where each band of about equally many rows starts, for a column of many numbers."""
    numbers = sorted(cell for cell in column.cells if isinstance(cell, int | float))
    distinct = sorted(set(numbers))
    if len(distinct) <= MOST_NUMBERS or 2 * len(distinct) < len(column.values()):
        return []
    cuts = {numbers[len(numbers) * band // BANDS] for band in range(1, BANDS)}
    return sorted(cuts - {distinct[0]}) or [distinct[1]]


def reason_to_leave_out(values: Sequence[Constant], rows: int) -> str | None:
    if len(values) < 2:
        return "it never varies"
    if len(values) > MOST_VALUES or len(values) > max(rows / 2, MOST_NUMBERS):
        return f"its {len(values):,} values are too many to count"
    return None
