"""Reasons on consultations beside the base, and gives a view of each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from kbedit.belief.ranges import Belief
from kbedit.collector import collector_paused
from kbedit.conditions.unification import match
from kbedit.consulting.answers import topic_named
from kbedit.consulting.consultation import Consultation
from kbedit.consulting.ending import is_past_c2, is_under_c1, offers_for, stopping_words
from kbedit.consulting.simulator import AnswerSimulator
from kbedit.consulting.view import CaseView, Goal, goals_in, view_of
from kbedit.explain.questions.effects import Supposing
from kbedit.explain.questions.provisos import FINAL, Proviso, Provisos
from kbedit.explain.questions.questionnaire import VALUE, Finding, Questionnaire
from kbedit.explain.questions.ranking import Question, Ranked, rank, verdict_on
from kbedit.explain.text.opening import Notes, joint_opening
from kbedit.language.syntax.diagnostics import errors_among
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.terms import Atom, Constant, Variable
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.reasoning.reasoner import Reasoner


class BadAnswer(ValueError):
    """An answer that is refused. `name` is its input's, as it was given."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(cause)
        self.name = name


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

    def whole_view(self, consultation: Consultation, notes: Notes) -> CaseView:
        """Return the case's answers, advice, questions and reasons."""
        return self.with_reasons(self.with_questions(self.view(consultation), (), notes), notes)

    def with_questions(
        self, view: CaseView, goals: Sequence[Atom] = (), notes: Notes | None = None
    ) -> CaseView:
        """Add the questions, ranked by what they would tell about these goals or else about all.

        Each goal learns which of them its advice depends on. `notes` hold the help texts.
        """
        consultation, everything = view.consultation, self._sought(view)
        provisos = self._provisos(consultation, everything)
        with collector_paused():
            advised = [replace(each, proviso=provisos.of(each.topic)) for each in view.goals]
        ranked = provisos.ranked
        if goals or consultation.skipped:
            ranked = self._ranked(consultation, everything, goals)[0]
        questions, stopped_by = self._to_ask(consultation, ranked), ""
        settings = self._reasoner.settings
        if questions and not consultation.ignores_cutoffs:
            if ended := [each.topic for each in view.goals if is_past_c2(each, settings)]:
                left = [each for each in goals or everything if not _is_among(each, ended)]
                ranked = self._ranked(consultation, everything, left)[0] if left else ranked
                questions = self._to_ask(consultation, ranked) if left else []
            stopped_by = "c1" if questions else "c2"
            questions = [each for each in questions if not is_under_c1(each, ranked, settings.c1)]
        if questions:
            closing = stopped_by = ""
        elif stopped_by:
            closing = stopping_words(stopped_by, settings)
        else:
            closing = verdict_on(ranked, bool(consultation.skipped))
            if not consultation.skipped:
                view = replace(view, offers=tuple(offers_for(self.questionnaire, view)))
        return replace(
            view,
            goals=tuple(advised),
            questions=tuple(with_help(q, self.questionnaire, notes or {}) for q in questions),
            is_complete=not (ranked.is_partial or stopped_by),
            closing=closing,
            stopped_by=stopped_by,
        )

    def with_reasons(self, view: CaseView, notes: Notes) -> CaseView:
        """Add the reasons for each score, and for the leading results of each goal."""
        consultation = view.consultation
        reasoner, vocabulary = self.reasoner(consultation), self.questionnaire.vocabulary
        goals = [
            explained(g, reasoner, vocabulary, consultation.subject, notes) for g in view.goals
        ]
        scores = (replace(r, why=self.reasons(view, r.atom, notes)) for r in view.scores)
        return replace(view, goals=tuple(goals), scores=tuple(scores))

    def reasons(self, view: CaseView, atom: Atom, notes: Notes) -> str:
        """Return the reasons for one of the view's results, and for any that it ties with."""
        reasoner, about = self.reasoner(view.consultation), view.consultation.subject
        proviso = goal.proviso.text if (goal := view.goal_of(atom)) else ""
        leading = [each.atom for each in goal.leading] if goal else []
        atoms = [atom, *(each for each in leading if each != atom and atom in leading)]
        vocabulary = self.questionnaire.vocabulary
        return " ".join(joint_opening(reasoner, atoms, about, notes, vocabulary, proviso)).strip()

    def proviso(self, consultation: Consultation, atom: Atom) -> Proviso:
        """Return what could still change the advice on any atom, be it a goal or not."""
        topic = _topic(self.questionnaire, atom)
        return self._provisos(consultation, [topic]).of(topic)

    def consultation_of(self, answers: Mapping[str, object], name: str = "Case1") -> Consultation:
        """Return the case with these answers, each by its input's name. Raises BadAnswer.

        None says that nobody knows.
        """
        questionnaire, steps = self.questionnaire, [Consultation(name, name)]
        for given, value in answers.items():
            try:
                topic, last = topic_named(questionnaire, given, name), steps[-1]
                if value is None:
                    steps.append(last.skipping(questionnaire, topic))
                else:
                    steps.append(last.answered(questionnaire, topic, value))
            except ValueError as error:
                raise BadAnswer(given, str(error)) from None
        if self.refusal(steps[-1], steps[0]):
            for given, old, new in zip(answers, steps, steps[1:], strict=False):
                if cause := self.refusal(new, old):
                    raise BadAnswer(given, cause)
        return steps[-1]

    def impossibility(self, consultation: Consultation) -> str | None:
        """Return the cause, if the model gives the case's observations no chance."""
        model = self.reasoner(consultation).model
        errors = errors_among(model.problems if model else [])
        return next((e.cause for e in errors if isinstance(e.statement, Observation)), None)

    def refusal(self, new: Consultation, old: Consultation) -> str | None:
        """Return the cause of an error that only `new` has, such as a value beyond its limits."""

        def errors(consultation: Consultation) -> list[str]:
            return [each.cause for each in errors_among(self.reasoner(consultation).problems())]

        if self._is_flat:
            return None
        if cause := self.impossibility(new):
            return cause
        found = errors(new)
        earlier = errors(old) if found else []
        return next((cause for cause in found if cause not in earlier), None)

    @cached_property
    def _is_flat(self) -> bool:
        """Whether rules lead straight from answers to written values, so that none can go wrong."""
        uses, rules = self.questionnaire.vocabulary.usage.uses, self._reasoner.rules()
        heads = [atom for rule in rules for atom, _ in rule.conclusions]
        return (
            self._reasoner.model is None
            and all(len(rule.conclusions) == 1 for rule in rules)
            and not any(use.is_read and (use.is_concluded or use.facts) for use in uses.values())
            and not any(map(self._may_stray, heads))
        )

    def _may_stray(self, head: Atom) -> bool:
        return self.questionnaire.vocabulary.is_attribute(head) and type(head.args[-1]) is Variable

    def _sought(self, view: CaseView) -> list[Atom]:
        consultation = view.consultation
        others = [(each,) for each in consultation.individuals[1:]]
        return [
            *self.questionnaire.goal_patterns(consultation.subject),
            *(each.atom for each in view.results if each.atom.args[:1] in others),
        ]

    def _to_ask(self, consultation: Consultation, ranked: Ranked) -> list[Question]:
        return [each for each in ranked.questions if not consultation.denies(each.topic)]

    def _provisos(self, consultation: Consultation, goals: Sequence[Atom]) -> Provisos:
        """A question that nobody can answer is not asked again, but advice still rests on it."""
        ranked, suppose = self._ranked(replace(consultation, skipped=()), goals)
        tried = [each for each in ranked.tried if not consultation.denies(each.topic)]
        ranked = ranked._replace(tried=tried)
        return Provisos(self.questionnaire, ranked, suppose, consultation.subject)

    def _ranked(
        self, consultation: Consultation, goals: Sequence[Atom], chosen: Sequence[Atom] = ()
    ) -> tuple[Ranked, Supposing]:
        """Rank for the chosen goals, or else for all. Each answer is tried once, on all."""
        questionnaire, reasoner = self.questionnaire, self.reasoner(consultation)
        goals = [*goals, *(each for each in chosen if not _is_among(each, goals))]
        simulator = AnswerSimulator(questionnaire, reasoner, consultation.statements, goals)
        if self._last:
            simulator.inherit(self._last[0], self._last[1].relevance.apart_from)

        def suppose(*findings: Finding) -> Mapping[Atom, Belief]:
            moved = simulator.suppose(*findings)
            return {a: b for a, b in moved.items() if _is_among(a, chosen)} if chosen else moved

        about, closed = consultation.subject, consultation.closed(questionnaire)
        with collector_paused():
            ranked = rank(questionnaire, reasoner, chosen or goals, suppose, about, closed)
        if not (chosen or consultation.skipped):
            self._last = simulator, ranked
        return ranked, suppose


def explained(
    goal: Goal, reasoner: Reasoner, vocabulary: Vocabulary, about: Constant | None, notes: Notes
) -> Goal:
    """Return the goal with the reasons for its leading results."""
    if not goal.results:
        return goal
    atoms = [each.atom for each in goal.leading]
    headline, reasons = joint_opening(reasoner, atoms, about, notes, vocabulary, goal.proviso.text)
    return replace(goal, headline=headline, reasons=reasons)


def with_help(question: Question, questionnaire: Questionnaire, notes: Notes) -> Question:
    declaration = questionnaire.vocabulary.described(question.topic).declaration
    return replace(question, help=notes.get(declaration, "")) if declaration else question


def proviso_in(reasoner: Reasoner, atom: Atom) -> Proviso:
    """Return what could still change the advice on an atom, in the case that is open, if any."""
    if reasoner.subject is None or reasoner.is_score(atom):
        return FINAL
    findings = tuple(each for each in reasoner.case if isinstance(each, Finding))
    consultation = Consultation(str(reasoner.subject), reasoner.subject, findings)
    return Adviser(reasoner).proviso(consultation, atom)


def advice_at(reasoner: Reasoner, atom: Atom, notes: Notes) -> Goal:
    """Return any atom as a goal with its reasons. For a value, that is its whole attribute."""
    questionnaire, about = Questionnaire.of(reasoner), reasoner.subject
    goal = next(goals_in(questionnaire, reasoner, _topic(questionnaire, atom), about))
    goal = replace(goal, proviso=proviso_in(reasoner, atom))
    return explained(goal, reasoner, questionnaire.vocabulary, about, notes)


def _topic(questionnaire: Questionnaire, atom: Atom) -> Atom:
    return atom.with_value(VALUE) if questionnaire.vocabulary.is_attribute(atom) else atom


def _is_among(atom: Atom, patterns: Sequence[Atom]) -> bool:
    return any(atom == each or match(each, atom) is not None for each in patterns)
