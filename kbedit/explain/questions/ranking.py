"""Try each answer to each open question, and rank the questions by what they would tell."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from kbedit.belief.ranges import Belief
from kbedit.conditions.unification import match
from kbedit.explain.questions.chances import Answer, Chances
from kbedit.explain.questions.judging import AnswerEffect, Judge
from kbedit.explain.questions.open_topics import OpenTopics
from kbedit.explain.questions.questionnaire import (
    Finding,
    Questionnaire,
    has_value,
)
from kbedit.explain.questions.readings import ANY_NAME, values_to_try
from kbedit.language.syntax.terms import Atom, Constant
from kbedit.language.vocabulary.predicates import Predicate, ValueKind
from kbedit.reasoning.reasoner import Reasoner

# Gives the goals that a further finding would move, and their beliefs then.
Supposing = Callable[[Finding], Mapping[Atom, Belief]]


@dataclass(frozen=True)
class Question:
    topic: Atom
    name: str  # to answer it by
    text: str
    kind: ValueKind
    values: tuple[Answer, ...]  # to choose from; a number or a date has none
    tells: str = ""  # such as "would tell Pneumonia from COPD"
    worth: float = 0.0  # what it is ranked by; 0 if it matters only together with others
    outcomes: tuple[AnswerEffect, ...] = ()  # each answer that was tried
    has_chances: bool = False  # or else the answers were taken to be equally likely

    def __repr__(self) -> str:
        return f"<Question {self.name}: {self.tells}>"


class Ranked(NamedTuple):
    questions: list[Question]  # best first; with none, no answer could change the result
    is_partial: bool  # there was too much to try it all
    apart_from: Callable[[Atom], frozenset[Atom]]  # see OpenTopics


def verdict_on(ranked: Ranked, has_skipped: bool) -> str:
    """What to say when no question is left."""
    if ranked.is_partial:
        return "No further question was found, but the base is too large to search it all."
    return f"No {'other ' * has_skipped}answer could change the result."


def question_on(questionnaire: Questionnaire, topic: Atom, about: Constant | None) -> Question:
    predicate = questionnaire.vocabulary.of(topic)
    text = questionnaire.wording(topic, about)
    name = questionnaire.name(topic, about)
    if not (predicate and has_value(topic)):
        return Question(topic, name, text, "yes/no", (True, False))
    kind = predicate.kind if predicate.has_value else "choice"
    return Question(topic, name, text, kind, predicate.values if kind == "choice" else ())


def rank(
    questionnaire: Questionnaire,
    reasoner: Reasoner,
    goals: Sequence[Atom],
    suppose: Supposing,
    about: Constant | None = None,
    closed: Iterable[Atom] = (),
    most: int | None = None,
) -> Ranked:
    """`goals` may hold variables. All that `reasoner` knows is read before anything is supposed."""
    found = OpenTopics(questionnaire, reasoner, goals, frozenset(closed))
    now = {atom: reasoner.belief(atom) for goal in goals for atom in reasoner.matching(goal)}
    now |= score_beliefs(questionnaire, reasoner, goals)
    judge, chances = Judge(questionnaire, now, about), Chances(questionnaire, reasoner)
    order = {each.name: place for place, each in enumerate(questionnaire.vocabulary)}
    plans = []
    for topic in found.topics:
        predicate = questionnaire.vocabulary.of(topic)
        assert predicate is not None
        answers = _answers(predicate, topic, found)
        weights = chances.of(topic, answers, found.uses[topic])
        plans.append(((order[predicate.name], str(topic)), topic, answers, weights))
    plans.sort(key=lambda plan: plan[0])
    questions = []
    for done, (_, topic, answers, weights) in enumerate(plans[:most]):
        reasoner.progress("Trying answers", done, len(plans))
        outcomes = tuple(
            AnswerEffect(answer, chance, suppose(questionnaire.finding(topic, answer)))
            for answer, chance in zip(
                answers, weights or [1 / len(answers)] * len(answers), strict=True
            )
            if chance
        )
        bits, tells = judge.of(topic, outcomes)
        partners = found.partners.get(topic, frozenset()) & found.topics
        if not tells and partners:
            others = sorted(questionnaire.wording(other, about) for other in partners)
            count = f"{len(others)} other answers" if others[1:] else f"“{others[0]}”"
            tells = f"matters together with {count}"
        if not tells and topic in found.conditions.naming:
            tells = "may lead to further questions"
        if tells:
            question = replace(
                question_on(questionnaire, topic, about),
                tells=tells,
                worth=bits,
                outcomes=outcomes,
                has_chances=weights is not None,
            )
            # What is being looked for is seldom there to be seen, so it is asked last.
            is_goal = any(match(goal, topic) is not None for goal in goals)
            key = (is_goal, -round(bits, 9), 0 if bits else len(partners))
            questions.append((key, question))
    questions.sort(key=lambda each: each[0])
    is_partial = found.conditions.is_partial or len(plans[:most]) < len(plans)
    return Ranked([question for _, question in questions], is_partial, found.apart_from)


def score_beliefs(
    questionnaire: Questionnaire, reasoner: Reasoner, goals: Iterable[Atom]
) -> dict[Atom, Belief]:
    """Of the goals that are scores."""
    return {
        atom: questionnaire.share_of_span(atom, totals)
        for goal in filter(reasoner.is_score, goals)
        for atom, totals in reasoner.scores(goal).items()
    }


def _answers(predicate: Predicate, topic: Atom, found: OpenTopics) -> Sequence[Answer]:
    if not has_value(topic):
        return True, False
    values = values_to_try(predicate, found.conditions.tests[topic])
    # Where rules mention only listed values, an unlisted one is not worth a guess.
    return values[:-1] if predicate.values[1:] and values[-1] == ANY_NAME else values
