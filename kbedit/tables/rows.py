"""Reason on each row of a table by itself."""

from collections.abc import Collection, Iterator, Sequence

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.language.syntax.diagnostics import errors_among
from kbedit.language.syntax.statements import Statement, Subject
from kbedit.language.syntax.terms import Atom
from kbedit.progress import Progress
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.cases import Column, group_rows, row_facts
from kbedit.tables.usage import Usage


class RowReasoner:
    """Opens each row in turn as a case of the base, so that no row can tell on another.

    Every row goes by one name, `subject`, which the base does not use. The base's own facts then
    cannot be taken for a row's, and rows that agree in the columns read have the same beliefs.
    Without `flows_back`, only the columns from which rules lead to the watched ones are read.
    """

    def __init__(
        self,
        statements: Sequence[Statement],
        columns: Sequence[Column],
        watched: Collection[str],
        flows_back: bool = False,
    ) -> None:
        self.usage = usage = Usage(statements)
        if flows_back:
            whole = {column.name for column in columns if None not in column.cells}
            needed = usage.telling_of(watched, whole)
        else:
            needed = usage.bearing_on(watched)
        self.columns = [column for column in columns if column.name in needed]
        self.statements = statements
        self._watched = watched
        self._reasoner: Reasoner | None = None
        self.subject = usage.fresh("row", (v for each in self.columns for v in each.cells))

    def reasoner(self, progress: Progress) -> Reasoner:
        """Return the base's reasoner, with no case open."""
        self._reasoner = self._reasoner or Reasoner(self.statements, progress=progress)
        self._reasoner.progress = progress
        self._reasoner.open_case(())
        return self._reasoner

    def beliefs(
        self, rows: Collection[int], stage: str, progress: Progress
    ) -> Iterator[tuple[list[int], dict[Atom, Belief]]]:
        """Each group of like rows, with its beliefs in the watched predicates."""
        done = 0
        reasoner = self.reasoner(lambda *_: progress(stage, done, len(rows)))
        beliefs = {a: b for a, b in reasoner.beliefs().items() if a.predicate in self._watched}
        known_errors = errors_among(reasoner.problems())
        for group in group_rows(self.columns, rows):
            progress(stage, done, len(rows))
            facts = row_facts(self.columns, group[0], self.subject)
            changes = reasoner.open_case([Subject(self.subject), *facts])
            if errors := [p for p in errors_among(reasoner.problems()) if p not in known_errors]:
                raise ReasoningError(errors)
            for atom, _, after in changes:
                if after == UNKNOWN:
                    beliefs.pop(atom, None)
                elif atom.predicate in self._watched:
                    beliefs[atom] = after
            yield group, dict(beliefs)
            done += len(group)
