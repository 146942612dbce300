"""A consultation as it stands, in words. It is plain data, so it can go to another thread."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from kbedit.consulting.adviser import Adviser, Result
from kbedit.consulting.consultation import Consultation
from kbedit.explain.questions.questionnaire import Questionnaire, has_value
from kbedit.explain.questions.ranking import Question, Ranked, question_on, verdict_on
from kbedit.explain.wording import per_cent, short_range
from kbedit.language.syntax.terms import Atom

_GOALS_FORECAST = 3
_LEADING_VALUES = 4


@dataclass(frozen=True)
class Sheet:
    questionnaire: Questionnaire
    consultation: Consultation
    answers: dict[Atom, str]
    results: list[Result]
    impossibility: str | None  # why the model cannot have these observations

    @classmethod
    def of(cls, adviser: Adviser, consultation: Consultation) -> "Sheet":
        questionnaire = adviser.questionnaire
        results = _unlikely_last(adviser.results(consultation))
        answers = consultation.answers(questionnaire)
        return cls(questionnaire, consultation, answers, results, adviser.refusal(consultation))

    @property
    def obstacle(self) -> str | None:
        if self.questionnaire.goals:
            return None
        return "There is nothing to consult yet. Write a rule in Edit, or learn some in Data."

    def worded_answers(self) -> dict[Atom, tuple[str, str]]:
        wording, about = self.questionnaire.wording, self.consultation.subject
        return {topic: (wording(topic, about), said) for topic, said in self.answers.items()}

    def to_ask(
        self, ranked: Ranked, sought: str = "", correcting: Atom | None = None
    ) -> tuple[list[Question], str]:
        """The questions, or why there are none. A search finds any input, telling or not."""
        questions = {each.topic: each for each in ranked.questions}
        if correcting in self.answers and correcting is not None:
            questions.pop(correcting, None)
            return [self._question(correcting), *questions.values()], ""
        if not (words := sought.casefold().split()):
            return ranked.questions, "" if questions else self._verdict(ranked)
        for topic in (*self.answers, *self._every_topic()):
            questions.setdefault(topic, self._question(topic))
        found = [
            each
            for each in questions.values()
            if all(word in f"{each.name} {each.text}".casefold() for word in words)
        ]
        # "age" means Age before it means Damage.
        found.sort(key=lambda q: not set(words) <= {q.name, *re.findall(r"\w+", q.text.casefold())})
        return found, "" if found else "No question has those words."

    def forecast(self, question: Question, value: object) -> str:
        """What that answer would lead to, and how likely it is."""
        for outcome in (each for each in question.outcomes if each.value == value):
            beliefs = sorted(outcome.beliefs.items(), key=lambda each: -each[1].low)
            lines = [
                f"{self.questionnaire.wording(atom, self.consultation.subject)}"
                f" {short_range(belief.range)}"
                for atom, belief in beliefs[:_GOALS_FORECAST]
                if (predicate := self.questionnaire.vocabulary.of(atom))
                and predicate.kind != "score"
            ]
            chance = f"{value}".replace("True", "Yes").replace("False", "No")
            if question.has_chances:
                chance += f" is about {per_cent(outcome.chance)} likely"
            return "\n".join([f"{chance}. Then:" if lines else f"{chance}.", *lines])
        return ""

    def _verdict(self, ranked: Ranked) -> str:
        return verdict_on(ranked, bool(self.consultation.skipped))

    def _question(self, topic: Atom) -> Question:
        said = self.answers.get(topic)
        tells = f"answered: {said}" if said else "would change nothing as things stand"
        question = question_on(self.questionnaire, topic, self.consultation.subject)
        return replace(question, tells=tells)

    def _every_topic(self) -> list[Atom]:
        topics: list[Atom] = []
        for predicate in self.questionnaire.vocabulary.inputs:
            topic = self.questionnaire.pattern(predicate, self.consultation.subject)
            if len(predicate.subjects) > 1:
                continue
            if has_value(topic) and predicate.values and not predicate.is_attribute:
                topics += (topic.with_value(value) for value in predicate.values)
            else:
                topics.append(topic)
        return topics


def _unlikely_last(results: list[Result]) -> list[Result]:
    """So that a long list of an attribute's values does not push the other goals out of sight."""
    sizes, places = Counter(each.heading for each in results), Counter[str]()
    first, last = [], []
    for each in results:
        places[each.heading] += 1
        is_long = each.heading and len(sizes) > 1 and sizes[each.heading] > _LEADING_VALUES + 1
        if is_long and (places[each.heading] > _LEADING_VALUES or each.belief.high == 0):
            last.append(each._replace(heading=f"{each.heading}: the rest"))
        else:
            first.append(each)
    return first + last
