"""Reason on each row of a table by itself."""

from collections.abc import Collection, Iterator, Sequence

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.language.syntax.diagnostics import errors_among
from kbedit.language.syntax.statements import Fact, Statement
from kbedit.language.syntax.terms import Atom
from kbedit.progress import Progress
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.cases import Column, group_rows, row_facts
from kbedit.tables.usage import Usage


class RowReasoner:
    """Holds the base and the facts of one row at a time, so that no row can tell on another.

    Every row goes by one name, `subject`, which the base does not use. The base's own facts then
    cannot be taken for a row's, and rows that agree in the columns read have the same beliefs.
    """

    def __init__(
        self, statements: Sequence[Statement], columns: Sequence[Column], watched: Collection[str]
    ) -> None:
        usage = Usage(statements)
        needed = usage.bearing_on(watched)
        self._columns = [column for column in columns if column.name in needed]
        self._statements = statements
        self._watched = watched
        self.subject = usage.fresh("row", (v for each in self._columns for v in each.cells))

    def beliefs(
        self, rows: Collection[int], stage: str, progress: Progress
    ) -> Iterator[tuple[list[int], dict[Atom, Belief]]]:
        """Each group of like rows, with its beliefs in the watched predicates."""
        done = 0
        reasoner = Reasoner(self._statements, progress=lambda *_: progress(stage, done, len(rows)))
        beliefs = {a: b for a, b in reasoner.beliefs().items() if a.predicate in self._watched}
        known_errors = errors_among(reasoner.problems())
        held: set[Fact] = set()
        for group in group_rows(self._columns, rows):
            progress(stage, done, len(rows))
            facts = set(row_facts(self._columns, group[0], self.subject))
            if reasoner.settings.c1 == 0:
                changes = reasoner.update(held - facts, facts - held)
            else:  # what c1 holds back depends on the order of edits, so start each row afresh
                changes = reasoner.update(held, []) + reasoner.update([], facts)
            held = facts
            if errors := [p for p in errors_among(reasoner.problems()) if p not in known_errors]:
                raise ReasoningError(errors)
            for atom, _, after in changes:
                if after == UNKNOWN:
                    beliefs.pop(atom, None)
                elif atom.predicate in self._watched:
                    beliefs[atom] = after
            yield group, dict(beliefs)
            done += len(group)
