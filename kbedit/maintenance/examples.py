"""The kept cases of a base and the rows of a table, each as a case that can be opened."""

from collections.abc import Collection, Sequence

from kbedit.language.syntax.statements import Statement, Subject
from kbedit.language.syntax.terms import Atom, Constant
from kbedit.tables.cases import CaseTable, group_rows, row_facts
from kbedit.tables.scoring.variables import linked_columns
from kbedit.tables.usage import Usage
from kbedit.workspace.cases import OpenCase


class RowCases:
    """The rows as cases of these statements, without the `hidden` columns.

    Every row goes by one name, so that going from one to the next changes few facts.
    """

    def __init__(
        self, table: CaseTable, statements: Sequence[Statement], hidden: Collection[str] = ()
    ) -> None:
        self.table = table
        self._usage = usage = Usage(statements)
        linked = linked_columns(statements, table)
        self._linked = [link for name, link in linked.items() if name not in hidden]
        self._columns = [
            column
            for column in table.columns
            if usage.arities(column.name) and column.name not in {*hidden, *linked}
        ]
        self.subject = usage.fresh("row", (v for each in self._columns for v in each.cells))

    def groups(self) -> list[list[int]]:
        """The rows that agree in every column that the base reads."""
        read = [*self._columns, *(link.column for link in self._linked)]
        return group_rows(read, range(len(self.table)))

    def statements(self, row: int, subject: Constant | None = None) -> list[Statement]:
        subject = self.subject if subject is None else subject
        case: list[Statement] = [Subject(subject), *row_facts(self._columns, row, subject)]
        if self._linked:
            from kbedit.tables.scoring.model_predictions import observations  # loads numpy

            case += observations(self._linked, row)
        return case

    def own_name(self, row: int) -> Constant:
        return self._usage.fresh(self.table.ids[row], (each.cells[row] for each in self._columns))

    def about(self, row: int, atom: Atom) -> Atom:
        """With the row's own name in place of the one that all rows share."""
        name = self.own_name(row)
        return Atom(atom.predicate, tuple(name if a == self.subject else a for a in atom.args))

    def opened(self, row: int) -> OpenCase:
        title = f"Reasoning on row {self.table.ids[row]} of {self.table.path.name}."
        return OpenCase(title, tuple(self.statements(row, self.own_name(row))))
