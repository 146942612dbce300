"""The ways in which a rule's conditions could yet be met. It errs towards "could"."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Any, cast

from kbedit.conditions.comparisons import follows
from kbedit.explain.questions.prospects import (
    ANY,
    NONE,
    Prospect,
    Search,
    Way,
    apart,
    as_pattern,
    needs_of,
)
from kbedit.explain.questions.questionnaire import Questionnaire
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import (
    Assignment,
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Constant,
    Expression,
    Form,
    Literal,
    ScoreTest,
    Variable,
    signature,
)
from kbedit.reasoning.pacing import paced
from kbedit.reasoning.reasoner import Reasoner

_MOST_WAYS = 2_000  # of meeting one rule, for one pattern of its conclusion


class Conditions:
    def __init__(self, questionnaire: Questionnaire, reasoner: Reasoner, skipped: frozenset[Atom]):
        self._questionnaire, self._reasoner, self._skipped = questionnaire, reasoner, skipped
        self.readings: dict[Variable, Atom] = {}  # each stands for the answer to that topic
        self.tests: defaultdict[Atom, dict[Comparison, None]] = defaultdict(dict)
        self.withdrawing: set[Atom] = set()  # topics whose answer could take a certainty back
        self.naming: set[Atom] = set()  # topics whose answer says whom to ask about next
        self.is_partial = False
        self._is_known: dict[Atom, bool] = {}  # whether anything fits the pattern

    def tick(self) -> None:
        self._reasoner.progress("Looking for questions", 0, 0)

    def ways(self, conditions: Sequence[Condition], start: Way, in_score: bool = False) -> Search:
        ways, left = [start], list(conditions)
        while left and ways:
            condition = (
                min(left, key=lambda each: self._turn(each, ways[0])) if left[1:] else left[0]
            )
            left.remove(condition)
            found: list[Way] = []
            for way in ways:
                found += yield from self._meet(condition, way, in_score)
            self.is_partial |= len(found) > _MOST_WAYS
            ways = list(islice(found, _MOST_WAYS))
        return ways

    def totals(self, atom: Atom, way: Way) -> Search:
        """One way for each criterion of a score that could be met, with its points under ANY."""
        score, found = self._questionnaire.scores[signature(atom)], []
        given = zip(score.head.variables(), as_pattern(atom, way.bindings).args, strict=True)
        start = Way({variable: value for variable, value in given if value != ANY})
        for criterion in score.criteria:
            if ways := (yield from self.ways(criterion.conditions, start, in_score=True)):
                found.append(_either(ways)._replace(bindings={ANY: criterion.points}))
        return found

    def _turn(self, condition: Condition, way: Way) -> int:
        """What is known gives values to variables before what is open is asked about them."""
        if not isinstance(condition, Literal):
            return {Assignment: 4, Comparison: 6}.get(type(condition), 5)
        pattern = as_pattern(condition.atom, way.bindings)
        if ANY not in pattern.args:
            return 0
        if condition.form is Form.UNKNOWN:
            return 7
        if pattern not in self._is_known:
            self._is_known[pattern] = bool(self._reasoner.matching(apart(pattern)))
        if self._is_known[pattern]:
            return 1
        return 3 if ANY in pattern.args[:-1] else 2

    def _meet(self, condition: Condition, way: Way, in_score: bool) -> Search:
        match condition:
            case Literal():
                return (yield from self._literal(condition, way, in_score))
            case Comparison():
                return self._compare(substitute(condition, cast(Any, way.bindings)), way)
            case Assignment(variable, expression):
                test = substitute(Comparison("=", variable, expression), cast(Any, way.bindings))
                if variable in way.bindings:
                    return self._compare(test, way)
                return [way._replace(bindings=way.bindings | {variable: test.right})]
            case AtLeast(count, options):
                met = []
                for option in options:
                    if ways := (yield from self.ways(option, Way(way.bindings), in_score)):
                        met.append(_either(ways))
                is_sure = sum(each.is_sure for each in met) >= count
                return [_joined(way, met, is_sure)] if len(met) >= count else []
            case ScoreTest():
                return (yield from self._score(condition, way))

    def _literal(self, literal: Literal, way: Way, in_score: bool) -> Search:
        pattern = as_pattern(literal.atom, way.bindings)
        predicate = self._questionnaire.vocabulary.of(pattern)
        for subject in literal.atom.args[: len(predicate.subjects) if predicate else 0]:
            name = way.bindings.get(subject) if isinstance(subject, Variable) else None
            if isinstance(name, Variable) and name in self.readings:
                self.naming.add(self.readings[name])
                return [way._replace(is_sure=False)]
        prospects = yield pattern
        if literal.form is Form.UNKNOWN:
            if ANY not in pattern.args and any(each.is_sure for each in prospects):
                return []
            self.withdrawing |= needs_of(prospects)
            return [Way(way.bindings, way.needs | needs_of(prospects), False)]
        found = [
            met
            for each in paced(prospects, self.tick)
            if each.forms and (literal.form is Form.KNOWN or literal.form in each.forms)
            for met in self._bind(literal.atom, each, way)
        ]
        # A criterion that nobody can confirm may still be refuted by its other parts.
        topic = self._questionnaire.topic_of(pattern)
        if not found and in_score and topic in self._skipped:
            return [way._replace(is_sure=False)]
        return found

    def _bind(self, atom: Atom, prospect: Prospect, way: Way) -> list[Way]:
        bindings = dict(way.bindings)
        ways = [Way(bindings, way.needs | prospect.needs, way.is_sure and prospect.is_sure)]
        for term, value in zip(atom.args, prospect.args, strict=True):
            if value != ANY:
                own: Expression = (
                    bindings.setdefault(term, value) if isinstance(term, Variable) else term
                )
                if own != value and ways:
                    are_known = isinstance(own, Constant) and isinstance(value, Constant)
                    ways = [] if are_known else self._compare(Comparison("=", own, value), ways[0])
        return ways

    def _compare(self, test: Comparison, way: Way) -> list[Way]:
        unknowns = set(test.variables())
        if not unknowns:
            return [way] if follows(test, ()) else []
        if len(unknowns) == 1 and (topic := self.readings.get(unknowns.pop())):
            self.tests[topic][test] = None
        return [way._replace(is_sure=False)]

    def _score(self, test: ScoreTest, way: Way) -> Search:
        if signature(test.atom) not in self._questionnaire.scores:
            return []
        criteria = yield from self.totals(test.atom, way)
        points = [(cast(float, each.bindings[ANY]), each.is_sure) for each in criteria]
        least = round(sum(p for p, is_sure in points if is_sure or p < 0), 9)
        most = round(sum(p for p, is_sure in points if is_sure or p > 0), 9)
        ends = [
            follows(Comparison(test.operator, end, test.threshold), ()) for end in (least, most)
        ]
        could = least <= test.threshold <= most if test.operator == "=" else any(ends)
        return [_joined(way, criteria, all(ends))] if could else []


def _either(ways: list[Way]) -> Way:
    is_sure = any(way.is_sure for way in ways)
    return Way({}, NONE if is_sure else needs_of(ways), is_sure)


def _joined(way: Way, parts: list[Way], is_sure: bool) -> Way:
    return way if is_sure else Way(way.bindings, way.needs | needs_of(parts), False)
