"""Trying further answers on a case, and remembering what each did to the goals."""

from collections.abc import Callable, Sequence

from kbedit.belief.ranges import Belief
from kbedit.conditions.unification import match
from kbedit.explain.questions.questionnaire import Finding, Questionnaire
from kbedit.explain.questions.ranking import score_beliefs
from kbedit.language.syntax.statements import Fact, Statement
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner


class Tries:
    """`reasoner` has the case open to begin with, and is left with the last answer tried."""

    def __init__(
        self,
        questionnaire: Questionnaire,
        reasoner: Reasoner,
        case: Sequence[Statement],
        goals: Sequence[Atom],
    ) -> None:
        self._questionnaire, self._reasoner = questionnaire, reasoner
        self._case, self._goals = case, goals
        self._stated = {each.atom for each in case if isinstance(each, Fact)}
        self._tried: dict[Finding, dict[Atom, Belief]] = {}
        self._is_goal: dict[Atom, bool] = {}
        self._before = score_beliefs(questionnaire, reasoner, goals)
        self._has_scores = any(map(reasoner.is_score, goals))
        self._moved: dict[Atom, Belief] = {}

    def inherit(self, last: "Tries", apart_from: Callable[[Atom], frozenset[Atom]]) -> None:
        """Take over the tries that the one answer given since cannot have altered."""
        if last._goals != self._goals:
            return
        if last._case == self._case:
            self._tried = last._tried
        elif last._case == self._case[:-1] and isinstance(new := self._case[-1], Fact):
            topic_of = self._questionnaire.topic_of
            apart = apart_from(topic_of(new.atom))
            self._tried = {
                f: m for f, m in last._tried.items() if topic_of(f.literal.atom) in apart
            }

    def suppose(self, finding: Finding) -> dict[Atom, Belief]:
        """The goals that it would move, and their beliefs then."""
        if self._is_idle(finding):
            return {}
        if finding not in self._tried:
            # Each try replaces the last, and the reasoner reports the difference from that.
            for atom, old, new in self._reasoner.open_case([*self._case, finding]):
                if atom not in self._is_goal:
                    self._is_goal[atom] = any(match(goal, atom) is not None for goal in self._goals)
                if self._is_goal[atom]:
                    self._before.setdefault(atom, old)
                    self._moved[atom] = new
            if self._has_scores:
                self._moved |= score_beliefs(self._questionnaire, self._reasoner, self._goals)
            self._moved = {a: b for a, b in self._moved.items() if b != self._before.get(a)}
            self._tried[finding] = dict(self._moved)
        return self._tried[finding]

    def _is_idle(self, finding: Finding) -> bool:
        """A "no" changes nothing where nothing supports the input and only its truth is read."""
        if not isinstance(finding, Fact) or finding.positive:
            return False
        questionnaire, use = (
            self._questionnaire,
            self._questionnaire.vocabulary.usage.of(finding.atom),
        )
        is_believed = use.is_concluded or use.has_base_rate or use.facts
        return not (
            is_believed
            or use.is_read_negatively
            or questionnaire.scores
            or questionnaire.constraints
            or finding.atom in self._stated
        )
