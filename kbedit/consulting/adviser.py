"""Reasons on consultations beside the base, and gives a view of each."""

from collections.abc import Sequence
from dataclasses import replace

from kbedit.collector import collector_paused
from kbedit.consulting.consultation import Consultation
from kbedit.consulting.simulator import AnswerSimulator
from kbedit.consulting.view import CaseView, Result, view_of
from kbedit.explain.questions.questionnaire import Questionnaire
from kbedit.explain.questions.ranking import Ranked, rank, verdict_on
from kbedit.explain.text.opening import Notes, opening
from kbedit.language.syntax.diagnostics import errors_among
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.reasoner import Reasoner


class Adviser:
    """It has a branch of the reasoner to itself, and is good until the base is next edited."""

    def __init__(self, reasoner: Reasoner) -> None:
        self.questionnaire = Questionnaire.of(reasoner)
        self._reasoner = reasoner.branch()
        self._last: tuple[AnswerSimulator, Ranked] | None = None

    def reasoner(self, consultation: Consultation) -> Reasoner:
        self._reasoner.open_case(consultation.statements)
        return self._reasoner

    def view(self, consultation: Consultation) -> CaseView:
        """Return the case's answers and results, as yet with no questions or reasons."""
        return view_of(self.questionnaire, self.reasoner(consultation), consultation)

    def with_questions(self, view: CaseView, goals: Sequence[Atom] = ()) -> CaseView:
        """Add the questions, ranked by what they would tell about these goals or else about all."""
        consultation = view.consultation
        others = [(each,) for each in consultation.individuals[1:]]
        goals = goals or [
            *self.questionnaire.goal_patterns(consultation.subject),
            *(each.atom for each in view.results if each.atom.args[:1] in others),
        ]
        ranked = self._ranked(consultation, goals)
        questions = tuple(each for each in ranked.questions if not consultation.denies(each.topic))
        closing = "" if questions else verdict_on(ranked, bool(consultation.skipped))
        return replace(
            view, questions=questions, is_complete=not ranked.is_partial, closing=closing
        )

    def with_reasons(self, view: CaseView, notes: Notes) -> CaseView:
        """Add the reasons for each score, and for the leading results of each goal."""
        leading = {each.atom for goal in view.goals for each in goal.leading}

        def explained(result: Result) -> Result:
            if result.totals or result.atom in leading:
                return replace(result, why=self.reasons(view.consultation, result.atom, notes))
            return result

        goals = (replace(goal, results=tuple(map(explained, goal.results))) for goal in view.goals)
        return replace(view, goals=tuple(goals), scores=tuple(map(explained, view.scores)))

    def reasons(self, consultation: Consultation, atom: Atom, notes: Notes) -> str:
        """Return the sentences with which Why opens."""
        reasoner, vocabulary = self.reasoner(consultation), self.questionnaire.vocabulary
        return opening(reasoner, Literal(atom), consultation.subject, notes, False, vocabulary)

    def impossibility(self, consultation: Consultation) -> str | None:
        """Return the cause, if the model gives the case's observations no chance."""
        model = self.reasoner(consultation).model
        errors = errors_among(model.problems if model else [])
        return next((e.cause for e in errors if isinstance(e.statement, Observation)), None)

    def error_brought_by(self, new: Consultation, old: Consultation) -> str | None:
        """Return the cause of an error that only `new` has, such as a value beyond its limits."""

        def errors(consultation: Consultation) -> list[str]:
            return [each.cause for each in errors_among(self.reasoner(consultation).problems())]

        found = errors(new)
        earlier = errors(old) if found else []
        return next((cause for cause in found if cause not in earlier), None)

    def _ranked(self, consultation: Consultation, goals: Sequence[Atom]) -> Ranked:
        questionnaire, reasoner = self.questionnaire, self.reasoner(consultation)
        closed, last = consultation.closed(questionnaire), self._last
        simulator = AnswerSimulator(questionnaire, reasoner, consultation.statements, goals)
        if last:
            simulator.inherit(last[0], last[1].apart_from)
        with collector_paused():
            about = consultation.subject
            ranked = rank(questionnaire, reasoner, goals, simulator.suppose, about, closed)
        self._last = simulator, ranked
        return ranked
