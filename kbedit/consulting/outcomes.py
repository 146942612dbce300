"""What a case turned out to be: the case to keep, which then gives the rules its trials."""

from collections.abc import Mapping
from typing import NamedTuple

from kbedit.consulting.answers import finding_for
from kbedit.consulting.consultation import Consultation
from kbedit.explain.questions.questionnaire import Questionnaire
from kbedit.language.document.document import Document
from kbedit.language.entries.case_text import marked_in
from kbedit.language.syntax.statements import Case, CountedOutcome, Expectation, Fact
from kbedit.language.syntax.terms import Atom, Literal, show_term
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.tables.counting.gains import Gain, outcomes_in
from kbedit.tables.counting.ledger import counted_ids, id_mark
from kbedit.workspace.cases import kept_cases
from kbedit.workspace.commands import Command
from kbedit.workspace.outcomes import store_case


class Recording(NamedTuple):
    command: Command
    gains: list[Gain]


def goals_with_outcomes(questionnaire: Questionnaire) -> dict[str, Predicate]:
    """Return the goals that are about the case's subject alone, as a table's column is."""
    goals = (each for each in questionnaire.vocabulary.goals if each.kind != "score")
    return {each.name: each for each in goals if len(each.subjects) == 1}


def recording(
    document: Document,
    questionnaire: Questionnaire,
    consultation: Consultation,
    values: Mapping[str, object],
) -> Recording:
    """Build the edit that keeps the case with these goals' outcomes. None takes one back.

    Raises ValueError.
    """
    name, statements = consultation.name, document.statements()
    kept, entry = kept_cases(statements).get(name), document.case(name)
    outcomes = {each.atom.predicate: each for each in outcomes_in(kept)}
    goals = goals_with_outcomes(questionnaire)
    for goal, value in values.items():
        if goal not in goals:
            hint = f"name {' or '.join(goals)}" if goals else "the base has none"
            raise ValueError(f"{goal} is no goal about one individual; {hint}")
        if value is None:
            outcomes.pop(goal, None)
        elif goal not in outcomes and id_mark(name) in counted_ids(statements, goal):
            raise ValueError(f"a table has already given the outcome of {name}")
        else:
            topic = questionnaire.pattern(goals[goal], consultation.subject)
            outcomes[goal] = _outcome(questionnaire, topic, value)
    marked = marked_in(entry) if entry else []
    tests = [each for each in (kept.statements if kept else ()) if isinstance(each, Expectation)]
    if kept and set(Consultation.of(kept).findings) != set(consultation.findings):
        tests = [each for each in tests if each not in marked]  # they were for other answers
    case = Case(name, (*consultation.findings, *map(CountedOutcome, outcomes.values()), *tests))
    edit, gains = store_case(document, case, marked)
    if errors := document.errors_from(edit):
        raise ValueError(errors[0].cause)
    return Recording(Command(edit, f"Count the outcome of case {show_term(name)}"), gains)


def _outcome(questionnaire: Questionnaire, topic: Atom, value: object) -> Literal:
    finding = finding_for(questionnaire, topic, value)
    if isinstance(finding, Fact) and not finding.strength.is_certain:
        raise ValueError(f"the outcome of {topic.predicate} is yes or no, not {value!r}")
    return finding.literal
