"""From declarations and tables to a network, leaving out and reporting whatever is unsound."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import networkx as nx
import numpy as np

from kbedit.bayes.factors import Factor
from kbedit.bayes.network import BayesianNetwork, Block, no_such_variable
from kbedit.bayes.tables import distributions, rescaled, uniform_table
from kbedit.bayes.values import Values, index_of, no_such_value, show_values
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.model_statements import Table, VariableDeclaration
from kbedit.language.syntax.terms import show_term
from kbedit.limits import MAX_TABLE_VARIABLES
from kbedit.walks import reachable

# A sum may miss 1 by what rounding each number to three places explains, but never by 0.01.
_ROUNDING_OF_EACH = 0.0005 + 1e-12
_ROUNDING_IN_ALL = 0.009


class _Unsound(Exception):
    def __init__(self, cause: str, *fixes: Fix) -> None:
        self.cause, self.fixes = cause, fixes


def check_network(statements: Iterable[object]) -> tuple[BayesianNetwork, list[Problem]]:
    """A variable is usable if its table is sound and its parents are usable."""
    declarations: dict[str, VariableDeclaration] = {}
    tables: dict[Table, None] = {}
    problems = []
    for statement in statements:
        if isinstance(statement, Table):
            tables[statement] = None
        elif isinstance(statement, VariableDeclaration):
            first = declarations.setdefault(statement.name, statement)
            if first != statement:
                cause = f"{show_term(first.name)} is already declared, with other values"
                problems.append(Problem(statement, "error", cause))
    variables = {name: declaration.values for name, declaration in declarations.items()}

    blocks = []
    tabled: set[str] = set()
    for table in tables:
        try:
            if again := tabled.intersection(table.variables):
                raise _Unsound(f"{show_term(min(again))} already has a table")
            blocks.append(Block(table, _read_table(table, variables)))
        except _Unsound as unsound:
            problems.append(Problem(table, "error", unsound.cause, unsound.fixes))
        tabled.update(table.variables)
    problems += [
        _without_table(found) for name, found in declarations.items() if name not in tabled
    ]

    usable = _with_usable_parents(blocks, problems)
    sound = [block for block in blocks if block.table.variables[0] in usable]
    kept = {name: values for name, values in variables.items() if name in usable}
    return BayesianNetwork(kept, sound, variables), problems


def sums_to_one(numbers: Sequence[float]) -> bool:
    allowed = min(_ROUNDING_OF_EACH * len(numbers), _ROUNDING_IN_ALL)
    return abs(math.fsum(numbers) - 1) <= allowed


def _without_table(declaration: VariableDeclaration) -> Problem:
    table = uniform_table(declaration.name, len(declaration.values))
    fix = Fix("Add a table with equal chances", f"{declaration}\n{table}")
    return Problem(declaration, "error", f"{show_term(declaration.name)} has no table", (fix,))


def _read_table(table: Table, variables: Mapping[str, Values]) -> Factor:
    scope = table.parents + table.variables
    if len(scope) > MAX_TABLE_VARIABLES:
        raise _Unsound(f"a table can span at most {MAX_TABLE_VARIABLES} variables")
    for name, count in Counter(scope).items():
        if name not in variables:
            raise _Unsound(no_such_variable(name, variables))
        if count > 1:
            raise _Unsound(f"{show_term(name)} is named twice in the table's heading")
    rows = _rows_by_index(table, scope, variables)
    _check_sums(table)
    shape = [len(variables[name]) for name in scope]
    array = np.array([rows[index] for index in sorted(rows)], dtype=float)
    array = array.reshape(math.prod(shape[: len(table.parents)]), -1)
    return Factor(scope, (array / array.sum(axis=1, keepdims=True)).reshape(shape))


def _rows_by_index(
    table: Table, scope: tuple[str, ...], variables: Mapping[str, Values]
) -> dict[tuple[int, ...], tuple[float, ...]]:
    *labelled, last = scope
    domains = [variables[name] for name in labelled]
    rows: dict[tuple[int, ...], tuple[float, ...]] = {}
    for labels, numbers in table.rows:
        if len(labels) != len(labelled):
            wanted = f"a value of each of {show_values(labelled)}" if labelled else "no label"
            raise _Unsound(f"{_name_row(labels)} should have {wanted}")
        index = []
        for name, values, label in zip(labelled, domains, labels, strict=True):
            position = index_of(values, label)
            if position is None:
                raise _Unsound(no_such_value(name, values, label))
            index.append(position)
        if tuple(index) in rows:
            raise _Unsound(f"{_name_row(labels)} is given twice")
        if len(numbers) != len(variables[last]):
            raise _Unsound(
                f"{_name_row(labels)} needs one number for each value of {show_term(last)} "
                f"({show_values(variables[last])}), but has {len(numbers)}"
            )
        rows[tuple(index)] = numbers
    # Stops at the first gap, so a heading of thirty parents over two rows costs nothing.
    for needed in product(*(range(len(values)) for values in domains)):
        if needed not in rows:
            labels = tuple(values[at] for values, at in zip(domains, needed, strict=True))
            raise _Unsound(f"{_name_row(labels)} is missing")
    return rows


def _name_row(labels: Values) -> str:
    return f"the row for {show_values(labels)}" if labels else "the row of numbers"


def _check_sums(table: Table) -> None:
    for given, numbers in distributions(table).items():
        where = _name_row(given) if given else "the table"
        if not all(0 <= number <= 1 for number in numbers):
            raise _Unsound(f"{where} holds a number that is not between 0 and 1")
        if not sums_to_one(numbers):
            fixes = [Fix("Scale the numbers to sum to 1", str(rescaled(table)))] * any(numbers)
            raise _Unsound(f"{where} sums to {math.fsum(numbers):.6g}, not 1", *fixes)


def _with_usable_parents(blocks: list[Block], problems: list[Problem]) -> set[str]:
    """Only a cycle is reported here: any other unusable ancestor has its own problem."""
    table_of = {name: block.table for block in blocks for name in block.table.variables}
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(table_of)
    graph.add_edges_from((up, name) for name, table in table_of.items() for up in table.parents)
    unusable = set(graph) - table_of.keys()
    for loop in nx.strongly_connected_components(graph):
        if len(loop) > 1:
            names = [edge[0] for edge in nx.find_cycle(graph.subgraph(loop), min(loop))]
            cycle = " → ".join(map(show_term, [*names, names[0]]))
            problems.append(
                Problem(table_of[names[0]], "error", f"the tables form a cycle: {cycle}")
            )
            unusable |= loop

    def spoiled_by(name: str) -> list[str]:
        siblings = table_of[name].variables if name in table_of else ()
        return [*graph.successors(name), *siblings]

    return table_of.keys() - reachable(unusable, spoiled_by)
