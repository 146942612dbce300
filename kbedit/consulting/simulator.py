"""Trying further answers on a case, and remembering what each did to the goals."""

from collections.abc import Callable, Sequence

from kbedit.belief.ranges import Belief
from kbedit.conditions.unification import match
from kbedit.explain.questions.judging import distance
from kbedit.explain.questions.questionnaire import Finding, Questionnaire
from kbedit.explain.questions.ranking import score_beliefs
from kbedit.explain.questions.relevance import is_idle
from kbedit.language.syntax.statements import Fact, Statement
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner


class AnswerSimulator:
    """Tries answers on a reasoner that has the case open, and leaves it with the last tried."""

    def __init__(
        self,
        questionnaire: Questionnaire,
        reasoner: Reasoner,
        case: Sequence[Statement],
        goals: Sequence[Atom],
    ) -> None:
        self._questionnaire, self._reasoner = questionnaire, reasoner
        self._case, self._goals = case, goals
        self._subject = reasoner.subject
        self._stated = {each.atom for each in case if isinstance(each, Fact)}
        self._tried: dict[tuple[Finding, ...], dict[Atom, Belief]] = {}
        self._is_goal: dict[Atom, bool] = {}
        self._before = score_beliefs(questionnaire, reasoner, goals)
        self._has_scores = any(map(reasoner.is_score, goals))
        self._moved: dict[Atom, Belief] = {}

    def inherit(
        self, last: "AnswerSimulator", apart_from: Callable[[Atom], frozenset[Atom]]
    ) -> None:
        """Take over the tries that the one answer given since cannot have altered."""
        if last._goals != self._goals:
            return
        if last._case == self._case:
            self._tried = last._tried
        elif last._case == self._case[:-1] and isinstance(new := self._case[-1], Fact):
            topic_of = self._questionnaire.topic_of
            apart = apart_from(topic_of(new.atom))
            self._tried = {
                findings: moved
                for findings, moved in last._tried.items()
                if all(topic_of(each.literal.atom) in apart for each in findings)
            }

    def suppose(self, *findings: Finding) -> dict[Atom, Belief]:
        """Return the goals that these further findings would move, with their beliefs then."""
        if all(map(self._is_idle, findings)):
            return {}
        if findings not in self._tried:
            # Each try replaces the last, and the reasoner reports the difference from that.
            for atom, old, new in self._reasoner.open_case([*self._case, *findings]):
                if atom not in self._is_goal:
                    self._is_goal[atom] = any(match(goal, atom) is not None for goal in self._goals)
                if self._is_goal[atom]:
                    self._before.setdefault(atom, old)
                    self._moved[atom] = new
            if self._has_scores:
                self._moved |= score_beliefs(self._questionnaire, self._reasoner, self._goals)
            self._moved = {a: b for a, b in self._moved.items() if self._has_moved(a, b)}
            self._tried[findings] = dict(self._moved)
        return self._tried[findings]

    def _has_moved(self, atom: Atom, belief: Belief) -> bool:
        """A goal that differs only by rounding must not be handed on as this answer's effect."""
        before = self._before.get(atom)
        return before is None or before.status != belief.status or distance(before, belief) > 0

    def _is_idle(self, finding: Finding) -> bool:
        is_new = finding.literal.atom not in self._stated
        return is_new and is_idle(self._questionnaire, finding, self._subject)
