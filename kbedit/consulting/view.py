"""One case as it stands: what the window, the terminal, Python and the report all show.

This module alone decides which results a case has, in what order, and which of them tie.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from kbedit.belief.ranges import ROUNDING_SLACK, UNKNOWN, Belief, without_dust
from kbedit.belief.totals import Totals
from kbedit.consulting.consultation import Consultation
from kbedit.explain.questions.questionnaire import VALUE, Questionnaire
from kbedit.explain.questions.ranking import Question
from kbedit.language.syntax.terms import Atom, Constant, sorted_atoms
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.reasoning.problems.formulas import is_failed_formula
from kbedit.reasoning.reasoner import Reasoner

_LEADING_VALUES = 4


class GivenAnswer(NamedTuple):
    topic: Atom
    name: str  # to answer it again by
    text: str  # of the question
    said: str
    is_read: bool  # False if the base has nothing of that name, as after a change by hand

    @property
    def shown(self) -> str:
        return self.said if self.is_read else f"{self.said} (the base has no such input)"


@dataclass(frozen=True)
class Result:
    """The belief in a yes/no goal or in one value of an attribute, or the totals of a score."""

    atom: Atom
    belief: Belief  # for a score, where its totals lie among all that it can have
    text: str
    heading: str = ""  # of the attribute whose value it is
    rank: int = 1  # among the attribute's values; those with equal middles have the same
    is_tied: bool = False  # with another value, for first place
    totals: Totals | None = None
    why: str | None = None

    @property
    def title(self) -> str:
        return f"{self.heading}: {self.text}" if self.heading else self.text

    @property
    def is_ruled_out(self) -> bool:
        return bool(self.heading) and self.belief.high == 0


@dataclass(frozen=True)
class Goal:
    """An attribute with its values, best first, or a yes/no goal with its one result.

    A declared attribute on which nothing bears has no results.
    """

    name: str
    text: str
    results: tuple[Result, ...]
    is_attribute: bool = False

    @property
    def best(self) -> Result | None:
        """The attribute's value that has evidence, and a higher middle than any other."""
        if not (self.is_attribute and self.results):
            return None
        first = self.results[0]
        return first if _has_evidence(first.belief) and not first.is_tied else None

    @property
    def leading(self) -> list[Result]:
        """The values that tie or contradict each other, or else the first result."""
        level = [r for r in self.results if r.is_tied or r.belief.status == "contradiction"]
        return level or list(self.results[:1])


@dataclass(frozen=True)
class CaseView:
    """It holds values only, so it can go to another thread or process.

    Questions and reasons take longer than results, so an `Adviser` adds each when asked.
    """

    consultation: Consultation
    answers: tuple[GivenAnswer, ...]
    goals: tuple[Goal, ...]  # attributes first, and then the others by their lows
    scores: tuple[Result, ...]
    warnings: tuple[str, ...] = ()  # of formulas that have no value for these answers
    questions: tuple[Question, ...] = ()  # best first
    is_complete: bool = False  # every question that could change a result is in `questions`
    closing: str = ""  # what to say, if questions were sought and none was found

    @property
    def results(self) -> list[Result]:
        return [*(each for goal in self.goals for each in goal.results), *self.scores]

    @property
    def goals_without_results(self) -> list[Goal]:
        """The declared attributes on which nothing bears. Each is shown as not known."""
        return [goal for goal in self.goals if not goal.results]

    def in_brief(self) -> tuple[list[Result], list[Result]]:
        """Split off the tail of each long list of values, which would hide the other results."""
        has_others = sum(bool(goal.results) for goal in self.goals) + len(self.scores) > 1
        tail = [
            each
            for goal in self.goals
            if has_others and len(goal.results) > _LEADING_VALUES + 1
            for place, each in enumerate(goal.results)
            if each.is_ruled_out or (place >= _LEADING_VALUES and not each.is_tied)
        ]
        left_out = {each.atom for each in tail}
        return [each for each in self.results if each.atom not in left_out], tail

    def as_data(self) -> dict[str, Any]:
        """Return the view as lists, dicts, strings and numbers, as `json.dumps` takes them."""
        return {
            "name": self.consultation.name,
            "answers": [{"name": a.name, "text": a.text, "answer": a.said} for a in self.answers],
            "goals": [_goal_data(goal) for goal in self.goals],
            "scores": [
                {"name": each.atom.predicate, "text": each.text, "why": each.why}
                | each.totals._asdict()
                for each in self.scores
                if each.totals
            ],
            "questions": [
                {"name": q.name, "text": q.text, "kind": q.kind, "values": list(q.values)}
                for q in self.questions
            ],
            "warnings": list(self.warnings),
            "is_complete": self.is_complete,
        }


def view_of(
    questionnaire: Questionnaire, reasoner: Reasoner, consultation: Consultation
) -> CaseView:
    """Return the answers and results of the case that `reasoner` has open.

    The subject has every declared goal. Others whom the answers are about, and goals that are not
    declared, are listed only where there is evidence.
    """
    about, answered = consultation.subject, consultation.closed(questionnaire)
    goals: list[Goal] = []
    scores: list[Result] = []
    for who in consultation.individuals:
        for predicate in questionnaire.goals:
            pattern = questionnaire.pattern(predicate, who)
            is_observed = predicate.is_model_variable and pattern in answered
            if _concerns(predicate, who, about) and not (is_observed or predicate.kind == "score"):
                is_due = who == about and predicate.declaration is not None
                beliefs = _beliefs_in(reasoner, pattern, with_unknown=is_due)
                goals += _goals(questionnaire, predicate, beliefs, about)
                if is_due and predicate.is_attribute and not beliefs:
                    name, text = predicate.name, questionnaire.wording(pattern, about)
                    goals.append(Goal(name, text, (), is_attribute=True))
        for predicate in questionnaire.vocabulary.scores:
            if _concerns(predicate, who, about):
                for atom, totals in reasoner.scores(questionnaire.pattern(predicate, who)).items():
                    share = questionnaire.share_of_span(atom, totals)
                    text = questionnaire.wording(atom, about)
                    scores.append(Result(atom, share, text, totals=totals))
    goals.sort(key=_place)
    answers = (
        GivenAnswer(
            topic,
            questionnaire.name(topic, about),
            questionnaire.wording(topic, about),
            said,
            questionnaire.vocabulary.of(topic) is not None,
        )
        for topic, said in consultation.answers(questionnaire).items()
    )
    warnings = tuple(each.cause for each in reasoner.problems() if is_failed_formula(each))
    return CaseView(consultation, tuple(answers), tuple(goals), tuple(scores), warnings)


def direction(before: Belief, after: Belief) -> int:
    """Return 1 if the middle rose, -1 if it fell, and 0 if it hardly moved."""
    step = round(after.range.middle - before.range.middle, 3)
    return (step > 0) - (step < 0)


def _has_evidence(belief: Belief) -> bool:
    return belief != UNKNOWN and belief.status != "contradiction"


def _concerns(predicate: Predicate, who: Constant, subject: Constant) -> bool:
    """What is about nobody is listed once, with the subject's results."""
    return who == subject or bool(predicate.subjects)


def _beliefs_in(reasoner: Reasoner, pattern: Atom, with_unknown: bool) -> dict[Atom, Belief]:
    atoms = sorted_atoms(reasoner.matching(pattern)) or [pattern]
    beliefs = ((atom, reasoner.belief(atom)) for atom in atoms if not atom.variables())
    return {atom: belief for atom, belief in beliefs if with_unknown or belief != UNKNOWN}


def _goals(
    questionnaire: Questionnaire, predicate: Predicate, beliefs: dict[Atom, Belief], about: Constant
) -> Iterator[Goal]:
    rivals: defaultdict[Atom, dict[Atom, Belief]] = defaultdict(dict)
    for atom, belief in beliefs.items():
        if predicate.is_attribute:
            rivals[atom.with_value(VALUE)][atom] = belief
        else:
            text = questionnaire.wording(atom, about)
            yield Goal(questionnaire.name(atom, about), text, (Result(atom, belief, text),))
    for topic, values in rivals.items():
        if predicate.kind != "choice":  # the numbers that it is not are endless, and say nothing
            values = {atom: each for atom, each in values.items() if each.high > 0} or values
        text = questionnaire.wording(topic, about)
        yield Goal(questionnaire.name(topic, about), text, _ranked(values, text), True)


def _ranked(values: dict[Atom, Belief], heading: str) -> tuple[Result, ...]:
    results: list[Result] = []
    for atom, belief in sorted(values.items(), key=lambda each: -each[1].range.middle):
        is_level = results and (
            belief.range.middle >= results[-1].belief.range.middle - ROUNDING_SLACK
        )
        rank = results[-1].rank if is_level else len(results) + 1
        results.append(Result(atom, belief, str(atom.args[-1]), heading, rank))
    first = [each.belief for each in results if each.rank == 1]
    is_tie = len(first) > 1 and any(_has_evidence(each) and each.high > 0 for each in first)
    return tuple(replace(r, is_tied=True) if is_tie and r.rank == 1 else r for r in results)


def _place(goal: Goal) -> tuple[bool, float, float]:
    if goal.is_attribute:
        return False, 0, 0
    belief = goal.results[0].belief
    return True, -belief.low, -belief.high


def _goal_data(goal: Goal) -> dict[str, Any]:
    results = [
        {
            "value": each.atom.args[-1] if goal.is_attribute else None,
            "low": without_dust(each.belief.low),
            "high": without_dust(each.belief.high),
            "status": each.belief.status,
            "rank": each.rank,
            "is_tied": each.is_tied,
            "why": each.why,
        }
        for each in goal.results
    ]
    best = goal.best.atom.args[-1] if goal.best else None
    return {"name": goal.name, "text": goal.text, "best": best, "results": results}
