"""Try each answer to each open question, and rank the questions by what they would tell."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice, product, starmap
from math import inf, prod
from typing import NamedTuple

from kbedit.belief.ranges import Belief
from kbedit.conditions.cells import cells
from kbedit.conditions.domains import domain_of
from kbedit.conditions.unification import match
from kbedit.explain.questions.chances import Answer, Chances
from kbedit.explain.questions.effects import Effects, Supposing
from kbedit.explain.questions.judging import AnswerEffect, Judge
from kbedit.explain.questions.prospects import NO_TOPICS, SearchNotes, Topics
from kbedit.explain.questions.questionnaire import (
    VALUE,
    Questionnaire,
    has_value,
)
from kbedit.explain.questions.relevance import Relevance
from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.terms import Atom, Constant, terms_in
from kbedit.language.vocabulary.predicates import ValueKind
from kbedit.reasoning.reasoner import Reasoner

_MOST_COMBINATIONS = 256  # of answers that move nothing alone
_FOUND_FOR_EACH_TRIED = 5  # where only some questions are to be tried
_MAY_MATTER = "may matter, depending on the answers"


@dataclass(frozen=True)
class Question:
    topic: Atom
    name: str  # to answer it by
    text: str
    kind: ValueKind
    values: tuple[Answer, ...]  # to choose from; a number or a date has none
    tells: str = ""  # such as "would tell Pneumonia from COPD"
    worth: float = 0.0  # bits for each unit of cost; 0 if it matters only together with others
    outcomes: tuple[AnswerEffect, ...] = ()  # each answer that was tried
    has_chances: bool = False  # or else the answers were taken to be equally likely
    cost: int | float = 1
    help: str = ""  # the comment above its declaration

    @property
    def note(self) -> str:
        """Why it is asked, and what it costs if that is out of the ordinary."""
        return self.tells + f"; costs {self.cost:,}" * (self.cost != 1)

    def __repr__(self) -> str:
        return f"<Question {self.name}: {self.tells}>"


class Plan(NamedTuple):
    """The answers to try for one question. Between them they have every effect that any can."""

    topic: Atom
    answers: Sequence[Answer]
    rare: Sequence[Answer]  # these play no part in the ranking
    chances: list[float] | None

    @property
    def ways(self) -> int:
        """In how many ways it can be answered, or left unanswered."""
        return len(self.answers) + len(self.rare) + 1


class Ranked(NamedTuple):
    """With no questions, and unless `is_partial`, no answers could change the result."""

    questions: list[Question]  # best first
    is_partial: bool  # the search was not complete, so it may have missed a question
    tried: list[Question]  # all that might matter, best first, even if they are not to be asked
    plans: list[Plan]
    now: dict[Atom, Belief]  # the goals
    relevance: Relevance


def verdict_on(ranked: Ranked, has_skipped: bool) -> str:
    """Return what to say when no question is left."""
    if ranked.is_partial:
        return "No further question was found, but the search could not try every answer."
    return f"No {'other ' * has_skipped}answer could change the result."


def question_on(questionnaire: Questionnaire, topic: Atom, about: Constant | None) -> Question:
    predicate = questionnaire.vocabulary.of(topic)
    text = questionnaire.wording(topic, about)
    name = questionnaire.name(topic, about)
    cost = predicate.cost if predicate else 1
    if not (predicate and has_value(topic)):
        return Question(topic, name, text, "yes/no", (True, False), cost=cost)
    if questionnaire.asks_for_a_name(topic):
        return Question(topic, name, text, "choice", (), cost=cost)
    return Question(topic, name, text, predicate.kind, predicate.values, cost=cost)


def rank(
    questionnaire: Questionnaire,
    reasoner: Reasoner,
    goals: Sequence[Atom],
    suppose: Supposing,
    about: Constant | None = None,
    closed: Iterable[Atom] = (),
    most: int | None = None,
) -> Ranked:
    """Rank the open questions for these goals, which may hold variables.

    All that `reasoner` knows is read before anything is supposed. With `most`, only that many
    questions are tried, and one finding at a time.
    """
    enough = inf if most is None else most * _FOUND_FOR_EACH_TRIED
    relevance = Relevance(questionnaire, reasoner, goals, frozenset(closed), enough)
    now = {atom: reasoner.belief(atom) for goal in goals for atom in reasoner.matching(goal)}
    judge = Judge(questionnaire, now | score_beliefs(questionnaire, reasoner, goals), about)
    plans = _plans(questionnaire, reasoner, relevance)
    is_partial = relevance.notes.is_partial or len(plans[:most]) < len(plans)
    topics = {questionnaire.finding(p.topic, a): p.topic for p in plans[:most] for a in p.answers}
    effects = Effects(questionnaire, reasoner, relevance, topics, now, suppose)
    questions = []
    for done, (topic, answers, _, chances) in enumerate(plans[:most]):
        reasoner.progress("Trying answers", done, len(plans))
        outcomes = tuple(
            AnswerEffect(answer, chance, effects.of(questionnaire.finding(topic, answer)))
            for answer, chance in zip(
                answers, chances or [1 / len(answers)] * len(answers), strict=True
            )
            if chance
        )
        bits, tells = judge.of(topic, outcomes)
        question = question_on(questionnaire, topic, about)
        question = replace(question, outcomes=outcomes, has_chances=bool(chances))
        questions.append(replace(question, tells=tells, worth=bits / question.cost))
    reasons = _indirect_reasons(questionnaire, relevance, about)
    unjudged = relevance.notes.leading | relevance.notes.entangled
    if most is None and not any(each.tells or each.topic in unjudged for each in questions):
        # No answer moves a goal alone, so whether to stop turns on their combinations.
        count = prod(plan.ways for plan in plans) - 1
        if count <= _MOST_COMBINATIONS or not reasons:
            together = _first_to_move(questionnaire, plans, suppose, judge)
            reasons = dict.fromkeys(together, _MAY_MATTER) | reasons if together else {}
            is_partial |= not together and count > _MOST_COMBINATIONS

    def place(question: Question) -> tuple[bool, float, float, int]:
        # What is being looked for is seldom there to be seen, so it is asked last.
        is_goal = any(match(goal, question.topic) is not None for goal in goals)
        partners = relevance.partners.get(question.topic, NO_TOPICS) & relevance.topics
        others = 0 if question.worth else len(partners)
        return is_goal, -round(question.worth, 9), question.cost, others

    worded = [q if q.tells else replace(q, tells=reasons.get(q.topic, "")) for q in questions]
    waiting = relevance.waiting()
    tried = sorted(_with_worth_passed_on(worded, waiting), key=place)
    worth_asking = [each for each in tried if each.tells and each.topic not in waiting]
    return Ranked(worth_asking, is_partial, tried, plans, now, relevance)


def _with_worth_passed_on(
    questions: list[Question], waiting: Mapping[Atom, Topics]
) -> list[Question]:
    """Give the worth of each question that waits for its `when` to those that would settle that."""
    found = {each.topic: each for each in questions}
    for later in sorted(questions, key=lambda each: -each.worth):
        for topic in waiting.get(later.topic, NO_TOPICS) & found.keys() if later.tells else ():
            first = found[topic]
            tells = first.tells if first.worth else f"may lead to “{later.text}”"
            worth = first.worth + later.worth * min(later.cost / first.cost, 1)
            found[topic] = replace(first, tells=tells, worth=worth)
    return list(found.values())


def _plans(questionnaire: Questionnaire, reasoner: Reasoner, relevance: Relevance) -> list[Plan]:
    """Return a plan for each open question, in the order of the base."""
    order = {each.name: place for place, each in enumerate(questionnaire.vocabulary)}
    chances, described = Chances(questionnaire, reasoner), questionnaire.vocabulary.described
    plans = []
    for topic in sorted(relevance.topics, key=lambda t: (order[described(t).name], str(t))):
        answers, rare = _answers(questionnaire, topic, relevance.notes)
        plans.append(Plan(topic, answers, rare, chances.of(topic, answers, relevance.uses[topic])))
    return plans


def _answers(
    questionnaire: Questionnaire, topic: Atom, notes: SearchNotes
) -> tuple[Sequence[Answer], Sequence[Answer]]:
    """Return the usual answers and the rare ones. If they may not be enough, note that."""
    if not has_value(topic):
        return (True, False), ()
    predicate, tests = questionnaire.vocabulary.described(topic), notes.tests[topic]
    is_value = predicate.has_value and topic.args[-1] == VALUE
    partition = cells(tests, domain_of(predicate) if is_value else None)
    if not partition.is_complete:
        notes.entangled.add(topic)
    if predicate.kind == "number" and not predicate.domain:  # it may really be a date
        terms = (term for test in tests for side in test[1:] for term in terms_in(side))
        notes.is_partial |= any(map(as_date, terms))
    values, listed = partition.witnesses(), predicate.values
    if questionnaire.asks_for_a_name(topic):
        return [each for each in values if each not in listed], ()
    return (listed, values[len(listed) :]) if len(listed) > 1 else (values, ())


def _indirect_reasons(
    questionnaire: Questionnaire, relevance: Relevance, about: Constant | None
) -> dict[Atom, str]:
    """Return why each question might be worth asking even if its answer alone moves nothing."""
    reasons = dict.fromkeys(relevance.notes.entangled & relevance.topics, _MAY_MATTER)
    leading = relevance.notes.leading & relevance.topics
    reasons |= dict.fromkeys(leading, "may lead to further questions")
    for topic in relevance.topics:
        if others := relevance.partners.get(topic, NO_TOPICS) & relevance.topics:
            if len(others) > 1:
                reasons[topic] = f"matters together with {len(others)} other answers"
            else:
                other = questionnaire.wording(min(others), about)
                reasons[topic] = f"matters together with “{other}”"
    return reasons


def _first_to_move(
    questionnaire: Questionnaire, plans: list[Plan], suppose: Supposing, judge: Judge
) -> list[Atom]:
    """Return the fewest questions whose answers together move a goal, if the budget finds any."""
    groups = (group for size in range(len(plans)) for group in combinations(plans, size + 1))
    trials = (
        {plan.topic: answer for plan, answer in zip(group, answers, strict=True)}
        for group in groups
        for answers in product(*([*plan.answers, *plan.rare] for plan in group))
    )
    for trial in islice(trials, _MOST_COMBINATIONS):
        if judge.moves_another(trial, suppose(*starmap(questionnaire.finding, trial.items()))):
            return list(trial)
    return []


def score_beliefs(
    questionnaire: Questionnaire, reasoner: Reasoner, goals: Iterable[Atom]
) -> dict[Atom, Belief]:
    """Return a belief for each goal that is a score, so that it can be weighed like the rest."""
    return {
        atom: questionnaire.share_of_span(atom, totals)
        for goal in filter(reasoner.is_score, goals)
        for atom, totals in reasoner.scores(goal).items()
    }
