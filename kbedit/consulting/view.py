"""One case as it stands: what the window, the terminal, Python and the report all show.

This module alone decides which results a case has, in what order, and what they advise.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from kbedit.belief.advice import UNDECIDED, advice_on, advised_value
from kbedit.belief.ranges import ROUNDING_SLACK, UNKNOWN, Belief, without_dust
from kbedit.belief.totals import Totals
from kbedit.consulting.consultation import Consultation
from kbedit.explain.questions.provisos import FINAL, Proviso
from kbedit.explain.questions.questionnaire import VALUE, Questionnaire
from kbedit.explain.questions.ranking import Question
from kbedit.explain.wording import capital
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Atom, Constant, sorted_atoms
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.wording import Phrase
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
    why: str | None = None  # of a score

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

    topic: Atom  # an attribute's has a variable for the value
    name: str
    text: str
    results: tuple[Result, ...]
    is_attribute: bool = False
    proviso: Proviso = FINAL  # it comes with the questions
    headline: str = ""  # the first sentence of `why`, with the figures and the proviso
    reasons: str = ""  # the rest of it

    @property
    def best(self) -> Result | None:
        """The attribute's value that has evidence, and a higher middle than any other."""
        rivals = {each: each.belief for each in self.results}
        return advised_value(rivals) if self.is_attribute else None

    @property
    def advice(self) -> str:
        """Yes, no or the best value, or else undecided."""
        if not self.is_attribute:
            return advice_on(self.belief)
        return best.text if (best := self.best) else UNDECIDED

    @property
    def is_decided(self) -> bool:
        return bool(self.best) or self.advice != UNDECIDED

    @property
    def belief(self) -> Belief:
        """The belief in a yes/no goal, or in an attribute's first value."""
        return self.results[0].belief if self.results else UNKNOWN

    @property
    def provisional(self) -> tuple[Question, ...]:
        """The open questions that could still change the advice."""
        return self.proviso.questions

    @property
    def verdict(self) -> str:
        """The advice in words, such as "Yes, assuming “No storm warning”"."""
        advice = self.advice if self.best else capital(self.advice)
        return ", ".join(filter(None, (advice, self.proviso.text)))

    @property
    def sentence(self) -> str:
        return f"{Phrase(self.text, self.verdict)}."

    @property
    def why(self) -> str:
        """The reasons for the leading results, once an `Adviser` has added them."""
        if not self.results:
            return f"{self.sentence} No rule has given it a value."
        return f"{self.headline} {self.reasons}".strip()

    @property
    def listed(self) -> list[Result]:
        """The results to show, which are all but the values that are ruled out."""
        return [each for each in self.results if not each.is_ruled_out] or self.leading

    def as_data(self) -> dict[str, Any]:
        results = [
            {"value": each.atom.args[-1] if self.is_attribute else None}
            | _range_data(each.belief)
            | {"rank": each.rank, "is_tied": each.is_tied}
            for each in self.listed
        ]
        return {
            "name": self.name,
            "text": self.text,
            "advice": self.advice,
            **_range_data(self.belief),
            "why": self.why,
            "provisional": bool(self.proviso.text),
            "verdict": self.verdict,
            "depends_on": [each.name for each in self.provisional],
            "results": results,
        }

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
    stopped_by: str = ""  # "c1" or "c2", if that ended the interview and `going_on` would ask more
    offers: tuple[Rule, ...] = ()  # lines for the base, if the interview has left a goal unknown

    @property
    def results(self) -> list[Result]:
        return [*(each for goal in self.goals for each in goal.results), *self.scores]

    @property
    def goals_without_results(self) -> list[Goal]:
        """The declared attributes on which nothing bears. Each is shown as not known."""
        return [goal for goal in self.goals if not goal.results]

    def in_brief(self) -> tuple[list[Result], list[Result]]:
        """Return the results to show, apart from the tail of each long list, and then those tails.

        A long list of values would hide the other results.
        """
        has_others = sum(bool(goal.results) for goal in self.goals) + len(self.scores) > 1
        tail = [
            each
            for goal in self.goals
            if has_others and len(goal.listed) > _LEADING_VALUES + 1
            for each in goal.listed[_LEADING_VALUES:]
            if not each.is_tied
        ]
        left_out = {each.atom for each in tail}
        head = (each for goal in self.goals for each in goal.listed if each.atom not in left_out)
        return [*head, *self.scores], tail

    def advice_at(self, result: Result) -> str:
        """Return a word or two to stand beside a result, such as "yes so far"."""
        goal = next(
            (each for each in self.goals if [r.atom for r in each.results[:1]] == [result.atom]),
            None,
        )
        if goal is None or not goal.is_decided:
            return ""
        return ("best" if goal.is_attribute else goal.advice) + " so far" * bool(goal.proviso.text)

    def goal_of(self, atom: Atom) -> Goal | None:
        """Return the goal that has this atom among its results."""
        return next((g for g in self.goals if any(r.atom == atom for r in g.results)), None)

    def as_data(self) -> dict[str, Any]:
        """Return the view as lists, dicts, strings and numbers, as `json.dumps` takes them."""
        return {
            "name": self.consultation.name,
            "answers": [{"name": a.name, "text": a.text, "answer": a.said} for a in self.answers],
            "goals": [goal.as_data() for goal in self.goals],
            "scores": [
                {"name": each.atom.predicate, "text": each.text, "why": each.why}
                | each.totals._asdict()
                for each in self.scores
                if each.totals
            ],
            "questions": [
                {"name": q.name, "text": q.text, "kind": q.kind, "values": list(q.values)}
                | {"help": q.help, "cost": q.cost}
                for q in self.questions
            ],
            "warnings": list(self.warnings),
            "is_complete": self.is_complete,
            "stopped_by": self.stopped_by or None,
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
                goals += goals_in(questionnaire, reasoner, pattern, about, with_unknown=is_due)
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


def goals_in(
    questionnaire: Questionnaire,
    reasoner: Reasoner,
    pattern: Atom,
    about: Constant | None,
    with_unknown: bool = True,
) -> Iterator[Goal]:
    """Yield a goal for each atom that fits the pattern, with an attribute's values together."""
    predicate = questionnaire.vocabulary.described(pattern)
    atoms = sorted_atoms(reasoner.matching(pattern)) or [pattern]
    found = ((atom, reasoner.belief(atom)) for atom in atoms if not atom.variables())
    # A number or a date that nothing speaks for is no more worth listing than any other.
    lists_unknown = with_unknown and not (predicate.is_attribute and predicate.kind != "choice")
    beliefs = {atom: belief for atom, belief in found if lists_unknown or belief != UNKNOWN}
    if with_unknown and predicate.is_attribute and not beliefs:
        yield Goal(pattern, predicate.name, questionnaire.wording(pattern, about), (), True)
    rivals: defaultdict[Atom, dict[Atom, Belief]] = defaultdict(dict)
    for atom, belief in beliefs.items():
        if predicate.is_attribute:
            rivals[atom.with_value(VALUE)][atom] = belief
        else:
            text = questionnaire.wording(atom, about)
            yield Goal(atom, questionnaire.name(atom, about), text, (Result(atom, belief, text),))
    for topic, values in rivals.items():
        if predicate.kind != "choice":  # the numbers that it is not are endless, and say nothing
            values = {atom: each for atom, each in values.items() if each.high > 0} or values
        text = questionnaire.wording(topic, about)
        yield Goal(topic, questionnaire.name(topic, about), text, _ranked(values, text), True)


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


def _range_data(belief: Belief) -> dict[str, Any]:
    low, high = map(without_dust, belief.range)
    return {"low": low, "high": high, "status": belief.status}
