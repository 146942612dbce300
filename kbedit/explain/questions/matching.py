"""Matching conditions against what atoms could yet become, as a join matches them with facts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

from kbedit.conditions.arithmetic import as_constant, calculator
from kbedit.conditions.comparisons import holds
from kbedit.conditions.intervals import Interval, from_number
from kbedit.conditions.situation import passing_totals
from kbedit.conditions.tags import needs_no_evidence, passes_tag
from kbedit.explain.questions.prospects import (
    ANY,
    NO_TOPICS,
    Bindings,
    Prospect,
    Search,
    SearchNotes,
    Topics,
    as_pattern,
    needs_of,
)
from kbedit.explain.questions.questionnaire import VALUE, Questionnaire
from kbedit.language.syntax.conditions import bound_by
from kbedit.language.syntax.fold import ConditionFold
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
    ScoreTotal,
    TagTest,
    Term,
    Variable,
    expression_variables,
    signature,
)
from kbedit.reasoning.reasoner import Reasoner

_MOST_MATCHES = 2_000  # of one rule, for one pattern of its conclusion
_MOST_STEPS = 100_000  # in all the joins of one search


class Match(NamedTuple):
    """One way in which some conditions hold, or could come to."""

    bindings: Bindings
    needs: Topics = NO_TOPICS
    is_sure: bool = True
    is_vague: bool = False

    def doubted(self, needs: Topics = NO_TOPICS) -> "Match":
        """Return this match, made to depend on these further questions."""
        return Match(self.bindings, self.needs | needs, False, self.is_vague)


class Criterion(NamedTuple):
    """What could become of one criterion of a score."""

    needs: Topics
    can_be_met: bool
    is_met: bool  # for good
    is_refuted: bool  # for good


class Matcher:
    """Finds every way in which conditions could yet be met, and perhaps some that cannot be."""

    def __init__(
        self, questionnaire: Questionnaire, reasoner: Reasoner, notes: SearchNotes
    ) -> None:
        self.questionnaire, self.reasoner, self.notes = questionnaire, reasoner, notes
        self._criteria: dict[Atom, list[Criterion]] = {}
        self._steps = 0

    def forget(self) -> None:
        """Drop all that was worked out from earlier prospects."""
        self._criteria.clear()

    def matches(
        self, conditions: Sequence[Condition], start: Match, is_lenient: bool = False
    ) -> Search[list[Match]]:
        """Join the conditions. A vague prospect waits, in case another premise names it.

        A lenient join serves where failing matters as much as holding, as in a score. It keeps a
        match until that is refuted for good, and its `is_sure` says that no other bindings can be.
        """
        found: list[Match] = []
        agenda: list[tuple[Match, Sequence[Condition], dict[Condition, Atom]]]
        agenda = [(start, conditions, {})]
        while agenda:
            match, left, waiting = agenda.pop()
            self._steps += 1
            if len(found) == _MOST_MATCHES or self._steps > _MOST_STEPS:
                self.notes.is_partial = True
                return [*found, match.doubted()]
            if not left:
                found.append(match)
                continue
            self.reasoner.tick()
            place = 0
            if len(left) > 1:
                turns = _Turn(match, waiting).each(left)
                place = turns.index(min(turns))
            condition, rest = left[place], [*left[:place], *left[place + 1 :]]
            step = _Step(self, match, is_lenient, waiting, can_wait=bool(rest))
            met = yield from step(condition)
            if step.postponed:
                agenda.append((match, left, waiting | {condition: step.postponed}))
            agenda += ((each, rest, waiting) for each in reversed(_distinct(met)))
        return found

    def criteria(self, score: Atom) -> Search[list[Criterion]]:
        """Return what could become of each criterion of the score that fits this pattern."""
        if score in self._criteria:
            return self._criteria[score]
        definition, found = self.questionnaire.bounds(score).score, []
        given = zip(definition.head.variables(), score.args, strict=True)
        bindings: Bindings = {variable: value for variable, value in given if value != ANY}
        start = Match(bindings, is_sure=ANY not in score.args)
        for criterion in definition.criteria:
            met = yield from self.matches(criterion.conditions, start)
            if any(each.is_sure for each in met):
                found.append(Criterion(NO_TOPICS, True, True, False))
            else:
                standing = yield from self.matches(criterion.conditions, start, is_lenient=True)
                found.append(Criterion(needs_of([*met, *standing]), bool(met), False, not standing))
        self._criteria[score] = found
        return found


class _Turn(ConditionFold[int]):
    """The order of a join: what gives variables their values comes before what reads them."""

    def __init__(self, match: Match, waiting: dict[Condition, Atom]) -> None:
        self._bindings, self._waiting = match.bindings, waiting

    def literal(self, condition: Literal) -> int:
        args = as_pattern(condition.atom, self._bindings).args
        if ANY not in args:
            return 0
        if condition.form is Form.UNKNOWN:
            return 9
        return 1 + (args[0] == ANY) + 2 * (condition in self._waiting)

    def at_least(self, condition: AtLeast) -> int:
        return 5 if self._is_ready(condition) else 7

    def assignment(self, condition: Assignment) -> int:
        return 5 if self._is_ready(condition) else 8

    def score_test(self, condition: ScoreTest) -> int:
        return 6

    def score_total(self, condition: ScoreTotal) -> int:
        return 6

    def tag_test(self, condition: TagTest) -> int:
        return 6

    def comparison(self, condition: Comparison) -> int:
        return 9

    def _is_ready(self, condition: Condition) -> bool:
        return set(condition.variables()) <= bound_by([condition]).union(self._bindings)


class _Step(ConditionFold[Search[list[Match]]]):
    """Extends one match by one condition."""

    def __init__(
        self,
        matcher: Matcher,
        match: Match,
        is_lenient: bool,
        waiting: dict[Condition, Atom],
        can_wait: bool,
    ) -> None:
        self._matcher, self._notes, self._match = matcher, matcher.notes, match
        self._is_lenient, self._waiting, self._can_wait = is_lenient, waiting, can_wait
        self.postponed: Atom | None = None  # a pattern whose vague prospects were left for later

    def literal(self, condition: Literal) -> Search[list[Match]]:
        (atom, form), match = condition, self._match
        pattern = as_pattern(atom, match.bindings)
        is_ground = ANY not in pattern.args
        if not is_ground and self._is_about_an_answer(atom):
            return [_left_open(atom, match)]
        prospects = yield pattern
        is_settled = is_ground and any(each.is_sure for each in prospects)
        if form is Form.UNKNOWN:
            for each in prospects:
                self._bind(atom, each)  # for the tests that it puts to readings
            if is_settled:
                return self._refuted(match)
            return [match.doubted(needs_of(prospects)) if prospects else match]
        if self._is_lenient:
            is_false = is_settled and not any(_can_meet(each, form) for each in prospects)
            return self._refuted(match) if is_false else self._either_way(condition, prospects)
        prospects = [each for each in prospects if _can_meet(each, form)]
        return self._bind_each(
            condition, prospects if is_ground else self._in_turn(condition, prospects)
        )

    def comparison(self, condition: Comparison) -> Search[list[Match]]:
        yield from ()
        return self._test(substitute(condition, cast(Any, self._match.bindings)), self._match)

    def assignment(self, condition: Assignment) -> Search[list[Match]]:
        yield from ()
        match, variable = self._match, condition.variable
        equation = Comparison("=", variable, condition.expression)
        equation = substitute(equation, cast(Any, match.bindings))
        if variable in match.bindings:
            return self._test(equation, match)
        value, unknowns = equation.right, expression_variables(equation.right)
        if not unknowns:
            constant = (
                value if isinstance(value, Constant) else as_constant(calculator(value, {})(()))
            )
            if constant is None:
                return [_left_open(Atom("", (variable,)), match)] * self._is_lenient
            return [match._replace(bindings=match.bindings | {variable: constant})]
        if len(set(unknowns)) == 1:
            self._test(Comparison("=", value, value), match)  # it fails where there is no value
        if not all(each in self._notes.readings for each in unknowns):
            self._notes.entangled |= self._notes.topics_in([value])
            value = ANY
        return [match._replace(bindings=match.bindings | {variable: value}, is_sure=False)]

    def at_least(self, condition: AtLeast) -> Search[list[Match]]:
        found = []
        for start in (yield from self._starts(condition)):
            inner = Match(start.bindings, is_sure=start.is_sure or not self._is_lenient)
            open_options, held = [], 0
            for option in condition.options:
                matches = yield from self._matcher.matches(option, inner, self._is_lenient)
                if not self._is_lenient and any(each.is_sure for each in matches):
                    held += 1
                elif matches:
                    open_options.append(needs_of(matches))
            if held >= condition.count:
                found.append(start)
            elif held + len(open_options) >= condition.count:
                found.append(self._depending(start, NO_TOPICS.union(*open_options)))
        return found

    def score_test(self, condition: ScoreTest) -> Search[list[Match]]:
        match, questionnaire = self._match, self._matcher.questionnaire
        pattern = as_pattern(condition.atom, match.bindings)
        if signature(pattern) not in questionnaire.scores:
            return [match] if self._is_lenient else []
        if self._is_about_an_answer(condition.atom):
            return [_left_open(condition.atom, match)]
        criteria = yield from self._matcher.criteria(pattern)
        undecided = [_left_open(condition.atom, match).doubted(needs_of(criteria))]
        if self._is_lenient:
            return undecided
        bounds, met = questionnaire.bounds(pattern), [each.is_met for each in criteria]
        passing = passing_totals(condition)
        totals = bounds.totals(met, [each.is_refuted for each in criteria])
        if ANY not in pattern.args and all(each in passing for each in totals):
            return [match]
        least, greatest = bounds.totals(met, [not each.can_be_met for each in criteria])
        return [] if (passing & Interval((least, 0), (greatest, 0))).is_empty else undecided

    def score_total(self, condition: ScoreTotal) -> Search[list[Match]]:
        match, questionnaire = self._match, self._matcher.questionnaire
        pattern = as_pattern(condition.atom, match.bindings)
        unknown = _left_open(Atom("", (*condition.atom.args, condition.total)), match)
        if signature(pattern) not in questionnaire.scores:
            return [unknown] * self._is_lenient
        if self._is_about_an_answer(condition.atom):
            return [unknown]
        criteria = yield from self._matcher.criteria(pattern)
        met, refuted = [each.is_met for each in criteria], [each.is_refuted for each in criteria]
        least, greatest = questionnaire.bounds(pattern).totals(met, refuted)
        if ANY in pattern.args or least < greatest:
            return [unknown.doubted(needs_of(criteria))]
        total = Prospect((from_number(least),), frozenset({Form.TRUE}), NO_TOPICS, True)
        return self._bind(Atom("", (condition.total,)), total) or self._refuted(match)

    def tag_test(self, condition: TagTest) -> Search[list[Match]]:
        """Whatever can move the belief, either way, may turn the test."""
        match, atom = self._match, condition.atom
        if self._is_about_an_answer(atom):
            return [_left_open(atom, match)]
        pattern = as_pattern(atom, match.bindings)
        self._notes.tag_tests.add(replace(condition, atom=pattern))
        prospects = yield pattern
        if ANY in pattern.args:
            found = [each.doubted() for each in self._bind_each(Literal(atom), prospects)]
            is_open = self._is_lenient or needs_no_evidence([condition])
            return found + [_left_open(atom, match).doubted(needs_of(prospects))] * is_open
        if needs := needs_of(prospects):
            self._bind_each(Literal(atom), prospects)  # for the tests that it puts to readings
            return [self._depending(match, needs)]
        is_passed = passes_tag(condition, self._matcher.reasoner.belief(pattern).range)
        return [match] if is_passed else self._refuted(match)

    def _starts(self, condition: AtLeast) -> Search[list[Match]]:
        """Give the variables that every option binds each value that some option gives them."""
        old = self._match
        if not (shared := [v for v in bound_by([condition]) if v not in old.bindings]):
            return [old]
        found, is_sure = [], old.is_sure and not self._is_lenient
        for option in condition.options:
            for each in (yield from self._matcher.matches(option, old, self._is_lenient)):
                bindings = old.bindings | {v: each.bindings.get(v, ANY) for v in shared}
                needs = old.needs | self._notes.topics_in(bindings[v] for v in shared)
                found.append(Match(bindings, needs, is_sure, each.is_vague))
        return _distinct(found)

    def _is_about_an_answer(self, atom: Atom) -> bool:
        """Whether its subject is a reading, so that its questions must wait for that answer."""
        questionnaire = self._matcher.questionnaire
        subjects = atom.args[: len(questionnaire.vocabulary.described(atom).subjects)]
        named_by = self._named_by(subjects)
        if not named_by or questionnaire.is_background(atom):
            return False
        self._notes.leading |= named_by
        return True

    def _in_turn(self, literal: Literal, prospects: list[Prospect]) -> list[Prospect]:
        """Return the prospects to match now: the named ones at first, and the vague ones later."""
        pattern = as_pattern(literal.atom, self._match.bindings)
        questionnaire = self._matcher.questionnaire
        subjects = literal.atom.args[: len(questionnaire.vocabulary.described(pattern).subjects)]
        named = [each for each in prospects if not each.is_vague]
        if self._can_wait and literal not in self._waiting:
            is_open = ANY in pattern.args[: len(subjects)] and not questionnaire.is_background(
                pattern
            )
            self.postponed = pattern if is_open or len(named) < len(prospects) else None
            return named
        if self._named_by(subjects):  # a table of the base's, which holds nothing vague
            prospects = named
        is_again = self._waiting.get(literal) == pattern
        return [each for each in prospects if each.is_vague or not is_again]

    def _named_by(self, terms: Iterable[Term]) -> set[Atom]:
        """Return the topics whose answers will give these terms their values."""
        bindings = self._match.bindings
        return self._notes.topics_in(bindings[term] for term in terms if term in bindings)

    def _either_way(self, literal: Literal, prospects: list[Prospect]) -> list[Match]:
        """Return a lenient match for each prospect, and one for the atom's staying unknown."""
        match, pattern = self._match, as_pattern(literal.atom, self._match.bindings)
        if ANY not in pattern.args:
            self._bind_each(literal, prospects)
            return [self._depending(match, needs_of(prospects))]
        is_attribute = self._matcher.questionnaire.vocabulary.is_attribute(pattern)
        if is_attribute and literal.form is Form.TRUE and ANY not in pattern.args[:-1]:
            only = [each for each in prospects if each.is_sure and Form.TRUE in each.forms]
            if only and (found := self._bind_each(literal, only)):
                return found
        found = self._bind_each(literal, self._in_turn(literal, prospects))
        if not (found or self.postponed):
            return [_left_open(literal.atom, match)]
        return [each.doubted() for each in found]

    def _bind_each(self, literal: Literal, prospects: list[Prospect]) -> list[Match]:
        found = []
        for each in prospects:
            self._matcher.reasoner.tick()
            found += self._bind(literal.atom, each)
        return found

    def _bind(self, atom: Atom, prospect: Prospect) -> list[Match]:
        old, bindings = self._match, dict(self._match.bindings)
        is_sure, is_vague = old.is_sure and prospect.is_sure, old.is_vague or prospect.is_vague
        for term, value in zip(atom.args, prospect.args, strict=True):
            own = bindings.setdefault(term, value) if isinstance(term, Variable) else term
            if own == value:
                continue
            if isinstance(own, Constant) and isinstance(value, Constant):
                return []
            if not self._test(Comparison("=", own, value), old):
                return []
            is_sure = False
            if own == ANY and isinstance(term, Variable):
                bindings[term] = value
        return [Match(bindings, old.needs | prospect.needs, is_sure, is_vague)]

    def _test(self, test: Comparison, match: Match) -> list[Match]:
        unknowns = set(test.variables())
        if not unknowns:
            return [match] if holds(test) else self._refuted(match)
        topics = self._notes.topics_in(unknowns)
        if len(unknowns) > 1:
            self._notes.entangled |= topics
        elif topics:
            topic, questionnaire = topics.pop(), self._matcher.questionnaire
            if test.operator == "=" and questionnaire.asks_for_a_name(topic):
                listed = questionnaire.vocabulary.described(topic).values
                if topic.args[-1] == VALUE and (test.left in listed or test.right in listed):
                    return []  # each listed value has a question of its own
            self._notes.tests[topic][test] = None
        return [match.doubted()]

    def _refuted(self, match: Match) -> list[Match]:
        return [match] if self._is_lenient and not match.is_sure else []

    def _depending(self, match: Match, needs: Topics) -> Match:
        if self._is_lenient:
            return match._replace(needs=match.needs | needs)
        return match.doubted(needs)


def _can_meet(prospect: Prospect, form: Form) -> bool:
    return bool(prospect.forms) if form is Form.KNOWN else form in prospect.forms


def _left_open(atom: Atom, match: Match) -> Match:
    """Return the match with nothing known of those variables of the atom that it lacked."""
    bindings: Bindings = dict.fromkeys(atom.variables(), ANY)
    return match._replace(bindings=bindings | match.bindings, is_sure=False)


def _distinct(matches: list[Match]) -> list[Match]:
    if len(matches) < 2:
        return matches
    return list({(frozenset(each.bindings.items()), *each[1:]): each for each in matches}.values())


def fitting(head: Atom, pattern: Atom) -> Match | None:
    """Return the bindings under which the head fits the pattern, if there are any."""
    bindings: dict[Variable, Expression] = {}
    for term, wanted in zip(head.args, pattern.args, strict=True):
        if wanted != ANY and (
            (bindings.setdefault(term, wanted) if isinstance(term, Variable) else term) != wanted
        ):
            return None
    return Match(bindings)
