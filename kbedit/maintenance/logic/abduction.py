"""Working back from some conditions to what a case must state for them to hold."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from kbedit.belief.ranges import FALSE, TRUE
from kbedit.conditions.alternatives import choices, normal_form
from kbedit.conditions.domains import Values, is_total, score_of
from kbedit.conditions.inequalities import Undecided
from kbedit.conditions.intervals import Interval, from_number
from kbedit.conditions.scores import Refuter, criterion_for, points_of
from kbedit.conditions.situation import Situation, passing_totals
from kbedit.conditions.tags import passes_tag
from kbedit.conditions.unification import renaming_apart
from kbedit.language.syntax.conditions import negate, variables_in
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute, substitute_all, substitute_atom
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Conditions,
    Form,
    Literal,
    ScoreTest,
    TagTest,
    Variable,
    signature,
)
from kbedit.maintenance.logic.theory import Route, Routes, Theory

_MOST_STEPS = 1_000
_ANOTHER = Variable("another value")


class _Tally(NamedTuple):
    """A test of a score whose first criteria are settled."""

    test: ScoreTest
    settled: int
    total: Fraction


class _Goal(NamedTuple):
    wanted: Condition | _Tally
    serves: tuple[Literal, ...] = ()  # the conclusions that it is a premise for, outermost first


class Hypothesis(NamedTuple):
    situation: Situation
    goals: tuple[_Goal, ...]  # still to be met
    stated: tuple[Literal, ...] = ()  # by the case itself
    rules: tuple[Rule, ...] = ()  # that lead from those to the conditions


class Abduction:
    """A search over these routes. What lies more than `depth` rules back is taken on trust."""

    def __init__(self, theory: Theory, routes: Sequence[Route], depth: int) -> None:
        self.left_out: set[Rule] = set()
        self._theory, self._routes, self._depth = theory, Routes(routes), depth
        self._marks = count()
        self._rated = {signature(each.head.atom) for each in routes if theory.is_rate(each.rule)}

    def explanations(self, conditions: Conditions, start: Situation) -> Iterator[Hypothesis]:
        """Yield the ways to meet them. With none, no case does. This may raise Undecided."""
        waiting = [iter([Hypothesis(start, _goals(conditions))])]
        for _ in range(_MOST_STEPS + 4 * len(conditions)):
            self._theory.tick()
            if not waiting:
                return
            if (partial := next(waiting[-1], None)) is None:
                waiting.pop()
            elif partial.goals:
                waiting.append(
                    self._steps(partial._replace(goals=partial.goals[1:]), *partial.goals[0])
                )
            else:
                yield partial
        raise Undecided

    def can_hold(self, conditions: Conditions, start: Situation) -> bool:
        try:
            return any(self.explanations(conditions, start))
        except Undecided:
            return True

    def renamed(self, route: Route) -> Route:
        """Return the route with variables that nothing else has."""
        names = renaming_apart(variables_in((route.head, *route.conditions)), next(self._marks))
        head, conditions = substitute(route.head, names), substitute_all(route.conditions, names)
        return Route(route.rule, head, conditions)

    def _steps(
        self, so_far: Hypothesis, wanted: Condition | _Tally, serves: tuple[Literal, ...]
    ) -> Iterator[Hypothesis]:
        if isinstance(wanted, _Tally):
            yield from self._criteria(so_far, wanted, serves)
        elif isinstance(wanted, AtLeast):
            yield from (_then(so_far, chosen, serves) for chosen in choices(wanted))
        elif isinstance(wanted, Literal) and wanted.form is Form.KNOWN:
            for form in (Form.TRUE, Form.FALSE):
                yield _then(so_far, (Literal(wanted.atom, form),), serves)
        elif isinstance(wanted, Literal) and is_total(wanted.atom):
            yield from self._totals(so_far, wanted.atom, serves)
        elif situation := so_far.situation.assuming(wanted):
            so_far = so_far._replace(situation=situation)
            if isinstance(wanted, ScoreTest) and len(serves) < self._depth:
                tally = _Goal(_Tally(wanted, 0, Fraction(0)), (*serves, Literal(wanted.atom)))
                yield so_far._replace(goals=(*so_far.goals, tally))
            elif isinstance(wanted, TagTest):
                for form, belief in (Form.TRUE, TRUE), (Form.FALSE, FALSE):
                    if passes_tag(wanted, belief.range):
                        yield _then(so_far, (Literal(wanted.atom, form),), serves)
                yield so_far  # some belief in between may pass it
            elif isinstance(wanted, Literal) and wanted.form is not Form.UNKNOWN:
                for each in _each_value(situation, wanted):
                    literal = substitute(wanted, each.bindings)
                    yield from self._sources(so_far._replace(situation=each), literal, serves)
            else:
                yield so_far

    def _sources(
        self, so_far: Hypothesis, literal: Literal, serves: tuple[Literal, ...]
    ) -> Iterator[Hypothesis]:
        situation, predicate = so_far.situation, self._theory.vocabulary.of(literal.atom)
        is_given = self._theory.is_given(literal.atom)
        is_input = predicate is None or predicate.purpose == "input"
        stating = so_far._replace(stated=(*so_far.stated, literal))
        if (is_given and is_input) or len(serves) >= self._depth:
            yield stating if is_given else so_far
            return
        if all(substitute(each, situation.bindings) != literal for each in serves):
            serves = (*serves, literal)
            for route in self._routes.to(literal):
                self._theory.tick()
                if route.rule not in self.left_out:
                    rule, head, conditions = self.renamed(route)
                    if fitted := situation.equating(literal.atom, head.atom):
                        following = so_far._replace(situation=fitted, rules=(*so_far.rules, rule))
                        yield _then(following, conditions, serves)
            if predicate and predicate.is_attribute:
                yield from self._by_other_values(so_far, literal, serves)
        if is_given:
            yield stating

    def _by_other_values(
        self, so_far: Hypothesis, literal: Literal, serves: tuple[Literal, ...]
    ) -> Iterator[Hypothesis]:
        """Use that one value makes the others false, and that the last of a closed list is true."""
        name, (*subjects, value) = literal.atom
        predicate = self._theory.vocabulary.of(literal.atom)
        if signature(literal.atom) in self._rated:  # the other values share what a rate leaves
            yield so_far
        elif literal.form is Form.FALSE:
            another = renaming_apart([_ANOTHER], next(self._marks))[_ANOTHER]
            yield _then(so_far, (Literal(Atom(name, (*subjects, another))),), serves)
        elif predicate and predicate.is_closed:
            others = (Atom(name, (*subjects, each)) for each in predicate.values if each != value)
            yield _then(so_far, tuple(negate(Literal(each)) for each in others), serves)

    def _totals(
        self, so_far: Hypothesis, atom: Atom, serves: tuple[Literal, ...]
    ) -> Iterator[Hypothesis]:
        """Try each total that the score can have. If they are too many, one is taken on trust."""
        score = score_of(atom)
        if (totals := self._theory.totals(score, usual=False)) is None:
            yield so_far
        for total in map(from_number, totals or ()):
            assert not isinstance(total, str)
            tests = Comparison("=", atom.args[-1], total), ScoreTest(score, "=", total)
            yield _then(so_far, tests, serves)

    def _criteria(
        self, so_far: Hypothesis, tally: _Tally, serves: tuple[Literal, ...]
    ) -> Iterator[Hypothesis]:
        test, settled, total = tally
        if (score := self._theory.banded_scores.get(signature(test.atom))) is None:
            return
        left = [points_of(each) for each in score.criteria[settled:]]
        least, most = total + sum(p for p in left if p < 0), total + sum(p for p in left if p > 0)
        operator, passing, reach = (
            test.operator,
            passing_totals(test),
            Interval((least, 0), (most, 0)),
        )
        if (passing & reach).is_empty:
            return
        if passing.includes(reach):
            yield so_far
            return
        met = criterion_for(score, score.criteria[settled], test.atom, next(self._marks))
        refutation = Refuter(test.atom.variables(), self._theory.usual_domain).refutation(met)
        refuted: Conditions = (refutation.as_condition(),)
        outcomes = [(met, left[0]), (refuted, Fraction(0))]
        if operator != "=":  # a criterion left open counts as the worse outcome for the test
            better, worse = sorted(outcomes, key=lambda each: each[1], reverse=">" in operator)
            outcomes = [better, ((), worse[1])]
        for conditions, points in outcomes:
            rest = _Goal(_Tally(test, settled + 1, total + points), serves)
            yield _then(so_far._replace(goals=(rest, *so_far.goals)), conditions, serves)


def _each_value(situation: Situation, literal: Literal) -> Iterator[Situation]:
    """Yield the situation, or one for each value of a closed list that the literal leaves open."""
    atom = substitute_atom(literal.atom, situation.bindings)
    listed = Values.of(situation.domains(atom)).listed
    if listed is None or not isinstance(atom.args[-1], Variable):
        yield situation
        return
    for value in listed:
        if fitted := situation.equating(atom, atom.with_value(value)):
            yield fitted


def _goals(conditions: Conditions, serves: tuple[Literal, ...] = ()) -> tuple[_Goal, ...]:
    """Return their normal form as goals. Tests go first: they rule ways out, and never branch."""
    form = normal_form(conditions)
    in_order: Conditions = (
        *form.tests,
        *form.assignments,
        *form.scores,
        *form.literals,
        *form.tags,
        *form.alternatives,
    )
    return tuple(_Goal(each, serves) for each in in_order)


def _then(so_far: Hypothesis, conditions: Conditions, serves: tuple[Literal, ...]) -> Hypothesis:
    return so_far._replace(goals=_goals(conditions, serves) + so_far.goals)
