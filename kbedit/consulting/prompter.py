"""Help with answering: finding any input by its words, and where each answer would lead."""

import re
from dataclasses import replace

from kbedit.consulting.adviser import with_help
from kbedit.consulting.view import CaseView
from kbedit.explain.questions.questionnaire import Questionnaire, has_value
from kbedit.explain.questions.ranking import Question, question_on
from kbedit.explain.text.opening import Notes
from kbedit.explain.wording import per_cent, per_cent_belief
from kbedit.language.syntax.terms import Atom

_GOALS_FORECAST = 3


class Prompter:
    """It does no reasoning, so any thread may use it. `view` has its questions."""

    def __init__(self, questionnaire: Questionnaire, view: CaseView, notes: Notes) -> None:
        self.questionnaire, self._notes = questionnaire, notes
        self.answers = {each.topic: each.said for each in view.answers}
        self.view, self._subject = view, view.consultation.subject

    def to_ask(
        self, sought: str = "", correcting: Atom | None = None
    ) -> tuple[list[Question], str]:
        """Return the questions, or why there are none. A search finds any input, telling or not."""
        questions = {each.topic: each for each in self.view.questions}
        if correcting in self.answers and correcting is not None:
            questions.pop(correcting, None)
            return [self._question(correcting), *questions.values()], ""
        if not (words := sought.casefold().split()):
            return list(self.view.questions), self.view.closing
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
        """Say what that answer would lead to, and how likely it is."""
        for outcome in (each for each in question.outcomes if each.value == value):
            beliefs = sorted(outcome.beliefs.items(), key=lambda each: -each[1].low)
            lines = [
                f"{self.questionnaire.wording(atom, self._subject)} — {per_cent_belief(belief)}"
                for atom, belief in beliefs[:_GOALS_FORECAST]
                if (predicate := self.questionnaire.vocabulary.of(atom))
                and predicate.kind != "score"
            ]
            chance = f"{value}".replace("True", "Yes").replace("False", "No")
            if question.has_chances:
                chance += f" is about {per_cent(outcome.chance)} likely"
            return "\n".join([f"{chance}. Then:" if lines else f"{chance}.", *lines])
        return ""

    def _question(self, topic: Atom) -> Question:
        said = self.answers.get(topic)
        tells = f"answered: {said}" if said else "would change nothing as things stand"
        question = question_on(self.questionnaire, topic, self._subject)
        return with_help(replace(question, tells=tells), self.questionnaire, self._notes)

    def _every_topic(self) -> list[Atom]:
        topics: list[Atom] = []
        for predicate in self.questionnaire.vocabulary.inputs:
            topic = self.questionnaire.pattern(predicate, self._subject)
            if len(predicate.subjects) > 1:
                continue
            if has_value(topic) and predicate.values and not predicate.is_attribute:
                topics += (topic.with_value(value) for value in predicate.values)
            else:
                topics.append(topic)
        return topics
