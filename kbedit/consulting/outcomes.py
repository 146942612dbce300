"""What a case turned out to be: the case to keep, which then gives the rules its trials."""

from typing import NamedTuple

from kbedit.consulting.answers import finding_for
from kbedit.consulting.draft import Draft
from kbedit.explain.questions.questionnaire import Questionnaire
from kbedit.language.document.document import Document
from kbedit.language.syntax.statements import (
    Case,
    CountedOutcome,
    Expectation,
    Fact,
)
from kbedit.language.syntax.terms import Literal, show_term
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.tables.counting.gains import Gain, outcomes_in
from kbedit.tables.counting.ledger import counted_ids, id_mark
from kbedit.workspace.commands import Command
from kbedit.workspace.outcomes import store_case


class Recording(NamedTuple):
    command: Command
    gains: list[Gain]


def goals_with_outcomes(questionnaire: Questionnaire) -> list[Predicate]:
    """Return the goals that are about the case's subject alone, as a table's column is."""
    return [each for each in questionnaire.vocabulary.goals if len(each.subjects) == 1]


def recording(
    document: Document, questionnaire: Questionnaire, draft: Draft, goal: str, value: object
) -> Recording:
    """Build the edit that keeps the case with this outcome, or with None takes the outcome back.

    Raises ValueError.
    """
    consultation, kept = draft.consultation, draft.kept
    outcomes = [each for each in outcomes_in(kept) if each.atom.predicate != goal]
    goals = {each.name: each for each in goals_with_outcomes(questionnaire)}
    if goal not in goals:
        hint = f"name {' or '.join(goals)}" if goals else "the base has none"
        raise ValueError(f"{goal} is no goal about one individual; {hint}")
    if value is not None:
        outcomes.append(_outcome(questionnaire, draft, goals[goal], value))
        is_new = all(each.atom.predicate != goal for each in outcomes_in(kept))
        if is_new and id_mark(consultation.name) in counted_ids(document.statements(), goal):
            raise ValueError(f"a table has already given the outcome of {consultation.name}")
    # Keep's expectations were for the answers as they were kept.
    stale = draft.marked if draft.is_unkept else ()
    old = (each for each in (kept.statements if kept else ()) if isinstance(each, Expectation))
    tests = (each for each in old if each not in stale)
    case = Case(consultation.name, (*consultation.findings, *map(CountedOutcome, outcomes), *tests))
    edit, gains = store_case(document, case, draft.marked)
    if errors := document.errors_from(edit):
        raise ValueError(errors[0].cause)
    return Recording(Command(edit, f"Count the outcome of case {show_term(case.name)}"), gains)


def _outcome(questionnaire: Questionnaire, draft: Draft, goal: Predicate, value: object) -> Literal:
    topic = questionnaire.pattern(goal, draft.consultation.subject)
    finding = finding_for(questionnaire, topic, value)
    if isinstance(finding, Fact) and not finding.strength.is_certain:
        raise ValueError(f"the outcome of {goal.name} is yes or no, not {value!r}")
    return finding.literal
