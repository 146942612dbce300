"""Reasons on a consultation beside the base: its results, its questions, and the case to keep."""

from collections.abc import Sequence
from typing import NamedTuple

from kbedit.belief.ranges import UNKNOWN, Belief, Range, show_probability
from kbedit.collector import collector_paused
from kbedit.consulting.consultation import Consultation
from kbedit.consulting.tries import Tries
from kbedit.explain.questions.questionnaire import VALUE, Questionnaire
from kbedit.explain.questions.ranking import Ranked, rank
from kbedit.explain.text.opening.sentences import Notes, opening
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import (
    Case,
    CaseStatement,
    Expectation,
    ExpectBest,
    ExpectContradiction,
    ExpectRange,
)
from kbedit.language.syntax.terms import Atom, Literal, sorted_atoms
from kbedit.reasoning.logic.forms import belief_in
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace.expectations import expected_atom, failed_expectations

_VALUES_EXPECTED = 5  # of an attribute, the leading ones


class Result(NamedTuple):
    atom: Atom
    belief: Belief
    heading: str  # of the goal whose value it is, or "" for a yes/no goal
    text: str
    total: str = ""  # of a score, such as "2 to 3"

    @property
    def title(self) -> str:
        return f"{self.heading}: {self.text}" if self.heading else self.text


class Adviser:
    """Good until the base is next edited. It has a branch of the reasoner to itself."""

    def __init__(self, reasoner: Reasoner) -> None:
        self.questionnaire = Questionnaire.of(reasoner)
        self._reasoner = reasoner.branch()
        self._last: tuple[Tries, Ranked] | None = None

    def reasoner(self, consultation: Consultation) -> Reasoner:
        self._reasoner.open_case(consultation.statements)
        return self._reasoner

    def refusal(self, consultation: Consultation) -> str | None:
        """The cause, if the model gives its observations no chance."""
        model = self.reasoner(consultation).model
        errors = (each for each in (model.problems if model else ()) if each.severity == "error")
        return next((e.cause for e in errors if isinstance(e.statement, Observation)), None)

    def opening(self, consultation: Consultation, atom: Atom, notes: Notes) -> str:
        """Why's first sentences."""
        reasoner, vocabulary = self.reasoner(consultation), self.questionnaire.vocabulary
        return opening(reasoner, Literal(atom), consultation.subject, notes, False, vocabulary)

    def results(self, consultation: Consultation) -> list[Result]:
        """Each attribute's values by their middle, other goals by their low, and the scores."""
        questionnaire, subject = self.questionnaire, consultation.subject
        reasoner, answered = self.reasoner(consultation), consultation.closed(questionnaire)
        attributes: list[Result] = []
        others: list[Result] = []
        for goal in (goal for goal in questionnaire.goals if goal.kind != "score"):
            pattern = questionnaire.pattern(goal, subject)
            if goal.is_model_variable and pattern in answered:
                continue
            found = []
            for atom in sorted_atoms(reasoner.matching(pattern)) or [pattern]:
                belief = UNKNOWN if atom.variables() else reasoner.belief(atom)
                if belief != UNKNOWN or (goal.declaration and not atom.variables()):
                    found.append(self._result(atom, belief, consultation))
            if goal.is_attribute:
                attributes += sorted(found, key=_by_middle)
            else:
                others += found
        others.sort(key=lambda each: (-each.belief.low, -each.belief.high))
        for score in questionnaire.vocabulary.scores:
            for atom, totals in reasoner.scores(questionnaire.pattern(score, subject)).items():
                share = questionnaire.share_of_span(atom, totals)
                others.append(self._result(atom, share, consultation)._replace(total=str(totals)))
        return attributes + others

    def questions(self, consultation: Consultation, goals: Sequence[Atom] = ()) -> Ranked:
        """By what they would tell about these goals, or else about all."""
        questionnaire, reasoner = self.questionnaire, self.reasoner(consultation)
        goals = goals or questionnaire.goal_patterns(consultation.subject)
        closed, last = consultation.closed(questionnaire), self._last
        tries = Tries(questionnaire, reasoner, consultation.statements, goals)
        if last:
            tries.inherit(last[0], last[1].apart_from)
        with collector_paused():
            about = consultation.subject
            ranked = rank(questionnaire, reasoner, goals, tries.suppose, about, closed)
        self._last = tries, ranked
        return ranked

    def case(self, consultation: Consultation, old: Case | None) -> Case:
        """With its results as expectations. Other tests that `old` has stay in it."""
        results, reasoner = self.results(consultation), self.reasoner(consultation)
        tests: list[CaseStatement] = []
        places: dict[Atom, int] = {}
        for atom, belief in (each[:2] for each in results if not each.total):
            place = 0
            if self.questionnaire.vocabulary.is_attribute(atom):
                group = atom.with_value(VALUE)
                place = places[group] = places.get(group, 0) + 1
            if place == 1 and not failed_expectations(reasoner, [ExpectBest(atom)]):
                tests.append(ExpectBest(atom))
            if place <= _VALUES_EXPECTED:
                tests.append(_expecting(Literal(atom), belief))
        expected = set(map(expected_atom, tests))
        for test in old.statements if old else ():
            if isinstance(test, ExpectRange):
                now = belief_in(test.literal.form, reasoner.belief(test.literal.atom))
                if test.literal.atom not in expected:
                    tests.append(_expecting(test.literal, now))
            elif isinstance(test, Expectation) and not (
                isinstance(test, ExpectBest | ExpectContradiction)
                and (test.atom in expected or test.atom.with_value(VALUE) in places)
            ):
                tests.append(test)
        return Case(consultation.name, (*consultation.findings, *tests))

    def _result(self, atom: Atom, belief: Belief, consultation: Consultation) -> Result:
        wording, about = self.questionnaire.wording, consultation.subject
        if self.questionnaire.vocabulary.is_attribute(atom):
            return Result(atom, belief, wording(atom.with_value(VALUE), about), str(atom.args[-1]))
        return Result(atom, belief, "", wording(atom, about))


def _by_middle(result: Result) -> tuple[str, float]:
    return result.heading, -result.belief.range.middle


def _expecting(literal: Literal, belief: Belief) -> ExpectRange | ExpectContradiction:
    if belief.status == "contradiction":
        return ExpectContradiction(literal.atom)
    return ExpectRange(literal, Range(*(float(show_probability(end)) for end in belief.range)))


def direction(before: Belief, after: Belief) -> int:
    """1 if its middle rose, -1 if it fell, and 0 if it hardly moved."""
    step = round(after.range.middle - before.range.middle, 3)
    return (step > 0) - (step < 0)
