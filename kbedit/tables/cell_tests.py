"""Find the rows that meet premises which only test cells, a whole column at a time."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbedit.conditions.comparisons import tester
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Rule, Statement
from kbedit.language.syntax.terms import Atom, Comparison, Condition, Form, Literal, Term, Variable
from kbedit.tables.attributes import undeclared_attributes
from kbedit.tables.cases import CaseTable, Cell, Column

Rows = NDArray[np.bool_]


class Coded(NamedTuple):
    """A column as its distinct cells, and the place of each row's cell among them."""

    cells: list[Cell]
    places: NDArray[np.intp]

    @classmethod
    def of(cls, column: Column) -> "Coded":
        places = {cell: place for place, cell in enumerate(dict.fromkeys(column.cells))}
        return cls(list(places), np.fromiter(map(places.__getitem__, column.cells), np.intp))

    def where(self, passes: Callable[[Cell], bool]) -> Rows:
        """Return the rows whose cell is filled in and passes the test."""
        return np.array([cell is not None and passes(cell) for cell in self.cells])[self.places]


class CellTests:
    """Gives what the reasoner would, for the columns whose blanks the base cannot fill in."""

    def __init__(self, table: CaseTable, statements: Sequence[Statement]) -> None:
        self._table = table
        self._supplied = {atom.predicate for each in statements for atom in _supplied_by(each)}
        declared = [*statements, *undeclared_attributes(statements, table)]
        self._attributes = {
            s.predicate for s in declared if isinstance(s, Declaration) and s.signature[1] == 2
        }
        self._coded = cache(Coded.of)
        self._compared = cache(self._compare)

    def trials(self, rule: Rule) -> list[list[int]] | None:
        """Return its successes, failures and skipped rows, or None if that takes reasoning."""
        if len(rule.conclusions) != 1 or rule.exceptions or not rule.premises:
            return None
        conclusion = rule.conclusions[0]
        column = self._table.column_of(conclusion.atom)
        if column is None or conclusion.variables() != [conclusion.atom.args[0]]:
            return None
        if (rows := self.rows(rule.premises, conclusion.atom.args[0])) is None:
            return None
        agrees, is_filled = self._stating(column, conclusion), self._filled(column)
        parts = agrees, is_filled & ~agrees, ~is_filled
        return [np.flatnonzero(rows & part).tolist() for part in parts]

    def rows(self, premises: Sequence[Condition], subject: Term) -> Rows | None:
        """Return the rows where the premises hold of the subject, or None as for `trials`."""
        rows = np.ones(len(self._table), dtype=bool)
        read: dict[Term, Column] = {}  # the column whose cell each variable stands for
        for each in sorted(premises, key=lambda each: isinstance(each, Comparison)):
            if isinstance(each, Comparison):
                variables = each.variables()
                if len(variables) != 1 or variables[0] not in read:
                    return None
                rows &= self._compared(read[variables[0]], each)
                continue
            if not isinstance(each, Literal) or each.form not in (Form.TRUE, Form.FALSE):
                return None
            column, args = self._table.column_of(each.atom), each.atom.args
            if column is None or column.name in self._supplied or args[0] != subject:
                return None
            if not any(isinstance(term, Variable) for term in args[1:]):
                # One value rules out another only for an attribute.
                can_hold = each.form is Form.TRUE or not args[1:] or column.name in self._attributes
                rows &= can_hold and self._stating(column, each)
            elif each.form is Form.TRUE and args[1] not in (subject, *read):
                read[args[1]] = column
                rows &= self._filled(column)
            else:
                return None
        return rows

    def _filled(self, column: Column) -> Rows:
        cells, places = self._coded(column)
        filled: Rows = places != (cells.index(None) if None in cells else -1)
        return filled

    def _stating(self, column: Column, literal: Literal) -> Rows:
        value = True if column.arity == 1 else literal.atom.args[1]
        return self._coded(column).where(
            lambda cell: (cell == value) == (literal.form is Form.TRUE)
        )

    def _compare(self, column: Column, test: Comparison) -> Rows:
        passes = tester(test, {test.variables()[0]: 0})
        return self._coded(column).where(lambda cell: passes((cell,)))


def _supplied_by(statement: Statement) -> list[Atom]:
    """Return the atoms that it may establish or deny of a row. Counts establish nothing."""
    if isinstance(statement, Rule) and not statement.strength.is_counted:
        heads = statement.conclusions
        return [heads[0].atom] if len(heads) == 1 else statement.atoms()
    if isinstance(statement, Fact) and statement.atom.variables():
        return [statement.atom]
    return [statement.head] if isinstance(statement, Score) else []
