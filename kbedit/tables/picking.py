"""One row as statements, to be shown with its beliefs and their explanation."""

from collections.abc import Sequence
from typing import NamedTuple

from kbedit.language.syntax.statements import Statement, Subject
from kbedit.language.syntax.terms import Atom, Constant, Variable
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.attributes import undeclared_attributes
from kbedit.tables.cases import CaseTable, Column, row_facts
from kbedit.tables.scoring.variables import linked_columns
from kbedit.tables.scoring.verdicts import Scorecard, Verdict
from kbedit.tables.usage import Usage


class PickedRow(NamedTuple):
    subject: Constant  # the row's id, unless that word already means something else
    statements: Sequence[Statement]
    question: Atom | None  # about the hidden column; it may hold a variable for the value
    fallback: Atom | None  # to explain when nothing bears on the question

    def telling_atom(self, reasoner: Reasoner) -> Atom | None:
        """What best shows why the row came out as it did: its likeliest value."""
        if self.question is None:
            return self.fallback
        if not self.question.variables():
            return self.question
        beliefs = {atom: reasoner.belief(atom) for atom in reasoner.matching(self.question)}
        atoms = sorted(beliefs, key=Atom.sort_key)
        return max(atoms, key=lambda atom: beliefs[atom].range.middle, default=self.fallback)


def pick_row(
    base: Sequence[Statement], table: CaseTable, row: int, hidden: Column | None
) -> PickedRow:
    """The row's facts, as a case of the base."""
    visible = [column for column in table.columns if column is not hidden]
    values = (column.cells[row] for column in visible if column.arity == 2)
    subject = Usage(base).fresh(table.ids[row], values)
    facts = row_facts(visible, row, subject)
    case: list[Statement] = [Subject(subject), *facts, *undeclared_attributes(base, table)]
    if hidden is None:
        return PickedRow(subject, case, None, next((fact.atom for fact in facts), None))
    actual = hidden.cells[row]
    question = Atom(hidden.name, (subject, Variable("value"))[: hidden.arity])
    fallback = None if actual is None else hidden.literal(subject, actual).atom
    return PickedRow(subject, case, question, fallback)


def pick_verdict(table: CaseTable, score: Scorecard, verdict: Verdict) -> PickedRow:
    """All that the verdict came from, with the counts of its fold: a base by itself."""
    if score.method != "rules":
        return _observed(verdict.base, table, score.target, verdict)
    picked = pick_row(verdict.base, table, verdict.row, score.target)
    return picked._replace(statements=[*verdict.base, *picked.statements])


def _observed(
    base: Sequence[Statement], table: CaseTable, target: Column, verdict: Verdict
) -> PickedRow:
    # Both need numpy, which rules do not.
    from kbedit.bayes.values import literal_for
    from kbedit.tables.scoring.model_predictions import observations, without_observed_columns

    linked = linked_columns(base, table)
    hidden = linked.pop(target.name)
    place = hidden.place(verdict.actual if verdict.answer is None else verdict.answer)
    atom = literal_for(target.name, hidden.values, hidden.values[place or 0]).atom
    observed = observations(linked.values(), verdict.row)
    statements = [*without_observed_columns(base, table), *observed]
    return PickedRow(table.ids[verdict.row], statements, atom, None)
