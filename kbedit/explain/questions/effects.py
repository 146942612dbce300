"""What each answer would do to the goals: forecast if its network allows, or else tried in full."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from kbedit.belief.ranges import Belief
from kbedit.conditions.tags import passes_tag
from kbedit.explain.questions.prospects import as_query
from kbedit.explain.questions.questionnaire import Finding, Questionnaire
from kbedit.explain.questions.relevance import Relevance
from kbedit.language.syntax.statements import Fact
from kbedit.language.syntax.terms import Atom, TagTest, signature
from kbedit.reasoning.reasoner import Reasoner

# It is given further findings, and returns the goals that they would move, with their beliefs then.
Supposing = Callable[..., Mapping[Atom, Belief]]

_MOST_TRIED_IN_FULL = 16  # answers; with more, those in a network are forecast together
# A test of an estimate may go the wrong way, so such answers are tried in full if that is cheap.
_MOST_WORK_FOR_TESTS = 1_600  # their number times that of all answers, which each try pays for


class Effects:
    """`topics` has the answers that will be tried, and `now` the goals. Nothing is supposed yet.

    A goal that a network reaches only through tests of tags moves only when some test turns. So of
    the answers that turn the same tests, one is tried in full and stands for the others.
    """

    def __init__(
        self,
        questionnaire: Questionnaire,
        reasoner: Reasoner,
        relevance: Relevance,
        topics: dict[Finding, Atom],
        now: dict[Atom, Belief],
        suppose: Supposing,
    ) -> None:
        self._suppose = suppose
        self._forecasts: dict[Finding, dict[Atom, Belief]] = {}
        self._turning: dict[Finding, tuple[frozenset[TagTest], bool]] = {}  # and if that is sure
        self._behind: dict[tuple[frozenset[TagTest], bool], dict[Atom, Belief]] = {}
        if len(topics) <= _MOST_TRIED_IN_FULL:
            return
        passed = {
            replace(test, atom=atom): passes_tag(test, reasoner.belief(atom).range)
            for test in relevance.notes.tag_tests
            for atom in reasoner.matching(as_query(test.atom))
        }
        tested = {test.atom for test in passed}
        forecasts = reasoner.forecasts((finding.literal for finding in topics), now, tested)
        stated = {signature(each.atom) for each in forecasts} if tested else ()
        self._reached = reached = questionnaire.reached_from(stated) if stated else set()
        tests = [test for test in passed if signature(test.atom) in reached]
        rough = {
            literal
            for literal, beliefs in forecasts.items()
            if any(beliefs[atom].status == "estimate" for atom in tested.intersection(beliefs))
        }
        if len(rough) * len(topics) <= _MOST_WORK_FOR_TESTS:
            forecasts = {literal: forecasts[literal] for literal in forecasts.keys() - rough}
        for finding, topic in topics.items():
            if not (beliefs := forecasts.get(finding.literal)):
                continue
            others = relevance.goals_moved_by(topic) - set(map(questionnaire.topic_of, beliefs))
            is_told = isinstance(finding, Fact) and all(test.atom in beliefs for test in tests)
            if others and not (tests and is_told and reached.isdisjoint(map(signature, others))):
                continue
            own = [test for test in tests if test.atom in beliefs]
            if turned := [t for t in own if passes_tag(t, beliefs[t.atom].range) != passed[t]]:
                if not reached.isdisjoint(questionnaire.behind_tags):
                    continue
                self._turning[finding] = frozenset(turned), finding.literal not in rough
            self._forecasts[finding] = {a: b for a, b in beliefs.items() if b != now.get(a, b)}

    def of(self, finding: Finding) -> Mapping[Atom, Belief]:
        """Return the goals that it moves, with their beliefs then."""
        if finding not in self._forecasts:
            return self._suppose(finding)
        if (turning := self._turning.get(finding)) is None:
            return self._forecasts[finding]
        if turning not in self._behind:
            self._behind[turning] = {
                atom: belief if turning[1] else belief._replace(status="estimate")
                for atom, belief in self._suppose(finding).items()
                if signature(atom) not in self._reached
            }
        return self._forecasts[finding] | self._behind[turning]
