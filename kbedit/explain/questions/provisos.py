"""Whether advice is provisional: which open questions could still change it, and that in words."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from kbedit.belief.advice import NO, UNDECIDED, YES, advice_on, advised_value
from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.conditions.unification import match
from kbedit.explain.questions.effects import Supposing
from kbedit.explain.questions.questionnaire import Finding, Questionnaire, has_value
from kbedit.explain.questions.ranking import Question, Ranked
from kbedit.language.syntax.terms import Atom, Constant, Form, Literal
from kbedit.language.vocabulary.wording import Wording, quoted

_MOST_COMBINATIONS = 81  # of answers to one goal's questions; four that are yes, no or unanswered
_QUESTIONS_NAMED = 2


class Proviso(NamedTuple):
    """What some advice still depends on. Final advice has an empty one."""

    questions: tuple[Question, ...] = ()  # best first
    text: str = ""  # such as "assuming “No storm warning”"


FINAL = Proviso()


class Provisos:
    """Advice is called final only if every way of answering its open questions was tried."""

    def __init__(
        self,
        questionnaire: Questionnaire,
        ranked: Ranked,
        suppose: Supposing,
        about: Constant | None,
    ) -> None:
        self._questionnaire, self.ranked, self._suppose = questionnaire, ranked, suppose
        self._about = about

    def of(self, goal: Atom) -> Proviso:
        """`goal` is a ground atom, or an attribute's with a variable for the value."""
        now = {a: b for a, b in self.ranked.now.items() if match(goal, a) is not None}

        def own(moved: Mapping[Atom, Belief]) -> dict[Atom, Belief]:
            return {a: b for a, b in moved.items() if a in now or match(goal, a) is not None}

        def advice(moved: Mapping[Atom, Belief]) -> Hashable:
            if not has_value(goal):
                return advice_on(moved.get(goal) or now.get(goal, UNKNOWN))
            return advised_value(now | own(moved)) or UNDECIDED

        present, needs = advice({}), self.ranked.relevance.needs_of(goal)
        # To see for oneself what is being looked for would change any advice.
        bearing = [q for q in self.ranked.tried if q.topic in needs and q.topic != goal]
        harmless = {
            q.topic: [each for each in q.outcomes if advice(each.beliefs) == present]
            for q in bearing
        }
        decisive = [q for q in bearing if len(harmless[q.topic]) < len(q.outcomes)]
        others = [q for q in bearing if q not in decisive]
        # An answer is assumed only if giving it would change nothing. One with a chance is weighed.
        assumed = [
            self._assumption(q, each.value)
            for q in decisive
            for each in harmless[q.topic]
            if not (has_value(q.topic) or q.has_chances or own(each.beliefs))
        ]
        # Combinations are slow, so they are tried only where the words turn on them.
        is_open = len(decisive) > _QUESTIONS_NAMED
        is_open |= any(has_value(q.topic) or not harmless[q.topic] for q in decisive)
        is_open |= present == UNDECIDED and any(each.tells for each in bearing)
        trials = None if is_open else self._combinations(others)
        if trials is not None and all(advice(self._suppose(*each)) == present for each in trials):
            others = []
        if questions := (*decisive, *others):
            if present != UNDECIDED and len(assumed) == len(questions) <= _QUESTIONS_NAMED:
                return Proviso(questions, f"assuming {' and '.join(assumed)}")
            verb = "settle" if present == UNDECIDED else "change"
            return Proviso(questions, f"but {_named(questions)} could {verb} that")
        is_partial = self.ranked.relevance.notes.is_partial
        return Proviso((), "but not every answer could be tried" * is_partial)

    def _assumption(self, question: Question, answer: object) -> str:
        """Return the yes or no that advice takes for granted, in words."""
        vocabulary, topic = self._questionnaire.vocabulary, question.topic
        declared = vocabulary.described(topic).declaration
        if not (declared and (declared.affirmation if answer else declared.denial)):
            return f"{YES if answer else NO} to {quoted(question.text)}"
        literal = Literal(topic, Form.TRUE if answer else Form.FALSE)
        return Wording(vocabulary, self._about).in_sentence([literal])

    def _combinations(self, questions: Sequence[Question]) -> Iterator[list[Finding]] | None:
        """Return each way to answer some of these, unless they are too many or cannot be listed."""
        notes, topics = self.ranked.relevance.notes, {each.topic for each in questions}
        plans = [each for each in self.ranked.plans if each.topic in topics]
        is_few = prod(each.ways for each in plans) <= _MOST_COMBINATIONS
        if not (is_few and topics.isdisjoint(notes.leading | notes.entangled)):
            return None
        finding = self._questionnaire.finding
        ways = ([*(finding(p.topic, a) for a in (*p.answers, *p.rare)), None] for p in plans)
        return ([each for each in findings if each] for findings in product(*ways))


def _named(questions: Sequence[Question]) -> str:
    names = [quoted(each.text) for each in questions[:_QUESTIONS_NAMED]]
    if len(questions) <= _QUESTIONS_NAMED:
        return " or ".join(names)
    return f"{', '.join(names)} or another answer"
