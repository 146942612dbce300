"""A served case as a row of the log."""

from kbedit.consulting.advising import verdict_cells
from kbedit.consulting.view import CaseView
from kbedit.explain.questions.questionnaire import certain_literal
from kbedit.language.syntax.statements import Fact
from kbedit.language.syntax.terms import Constant, Form
from kbedit.serving.base import Version
from kbedit.serving.log import OTHER_ANSWERS, CaseLog
from kbedit.tables.reading import numerals


def record(log: CaseLog, case_id: str, version: Version, view: CaseView) -> bool:
    """Log the case. Returns False if its row has an outcome, and so is left alone."""
    vocabulary, goals = version.questionnaire.vocabulary, version.questionnaire.goals
    cells: dict[str, Constant] = {"base_version": version.source.fingerprint}
    cells |= {each.name: "" for each in version.inputs}
    others = []  # answers that fit no cell, such as a range or a second name
    for finding in view.consultation.findings:
        atom, form = finding.literal
        predicate, is_so = vocabulary.described(atom), form is Form.TRUE
        value = predicate.value_of(atom)
        is_sure = not isinstance(finding, Fact) or certain_literal(finding)
        is_own = set(predicate.subjects_of(atom)) <= {view.consultation.subject}
        if not (is_sure and is_own and cells.get(predicate.name) == ""):
            others.append(str(finding))
        elif value is None:
            cells[predicate.name] = "yes" if is_so else "no"
        elif is_so and isinstance(value, Constant):
            cells[predicate.name] = value
        else:
            others.append(str(finding))
    for goal in goals:
        advice = verdict_cells(view, goal, vocabulary)[0]
        is_number = numerals.is_plain(advice)
        cells[f"{goal.name}_advice"] = numerals.readings(advice)["."] if is_number else advice
    if others:
        cells[OTHER_ANSWERS] = "; ".join(others)
    return log.record(case_id, cells, [goal.name for goal in goals if goal.name not in cells])
