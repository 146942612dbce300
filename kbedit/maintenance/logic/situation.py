"""What is assumed of some individuals, who are named by variables."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

from kbedit.conditions.comparisons import negated, tester
from kbedit.conditions.unification import Substitution, unify
from kbedit.language.syntax.declarations import Dates, Numbers
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import (
    Arithmetic,
    Assignment,
    Atom,
    Comparison,
    Condition,
    Constant,
    Form,
    Literal,
    ScoreTest,
    Term,
    Variable,
)
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.maintenance.logic.inequalities import as_constant, as_number, can_hold


@dataclass(frozen=True)
class Situation:
    """`attribute` gives the predicate of an atom that has just one value. `totals` gives what a
    score can come to, or None if that is not known.

    A situation is refused only if no case can be like it. Its methods may raise Undecided.
    """

    attribute: Callable[[Atom], Predicate | None]
    totals: Callable[[Atom], Collection[Fraction] | None]
    bindings: Substitution = field(default_factory=dict)
    literals: tuple[Literal, ...] = ()
    tests: tuple[Comparison, ...] = ()
    scores: tuple[ScoreTest, ...] = ()

    def assuming(self, *conditions: Condition) -> "Situation | None":
        """None if they cannot hold in it. They have no `|` or `at least`."""
        situation: Situation | None = self
        for condition in conditions:
            situation = situation and situation._with(substitute(condition, situation.bindings))
        return situation

    def equating(self, first: Atom, second: Atom) -> "Situation | None":
        bindings = unify(first, second, self.bindings)
        if bindings is None:
            return None
        held: tuple[Condition, ...] = (*self.literals, *self.tests, *self.scores)
        if any(each in bindings for condition in held for each in condition.variables()):
            return Situation(self.attribute, self.totals, bindings).assuming(*held)
        return replace(self, bindings=bindings)

    def implies(self, test: Comparison) -> bool:
        # Both a test and its opposite fail on a name, so it is not enough that the opposite does.
        return self.assuming(negated(test)) is None and self.assuming(test) is not None

    def numeric_tests(self) -> list[Comparison]:
        """Less each `!=` that may be between names."""
        numbers = {each for test in self.tests if _is_numeric(test) for each in test.variables()}

        def is_number(side: object) -> bool:
            if isinstance(side, Constant):
                return as_number(side) is not None
            return side in numbers

        return [
            test
            for test in self.tests
            if _is_numeric(test) or (is_number(test.left) and is_number(test.right))
        ]

    def _with(self, condition: Condition) -> "Situation | None":
        match condition:
            case Literal():
                return self._with_literal(condition)
            case Comparison():
                return self._with_test(condition)
            case Assignment():
                return self._with_test(Comparison("=", condition.variable, condition.expression))
        assert isinstance(condition, ScoreTest)
        return self._with_score(condition)

    def _with_literal(self, literal: Literal) -> "Situation | None":
        if literal in self.literals:
            return self
        forms = {literal.form, *(each.form for each in self.literals if each.atom == literal.atom)}
        if {Form.TRUE, Form.FALSE} <= forms or (Form.UNKNOWN in forms and len(forms) > 1):
            return None
        widened = replace(self, literals=(*self.literals, literal))
        if (attribute := self.attribute(literal.atom)) is None:
            return widened
        values = widened._values_of(literal.atom)
        if attribute.is_closed and set(attribute.values) <= set(values[Form.FALSE]):
            return None
        if not values[Form.TRUE]:
            return widened
        value = values[Form.TRUE][0]
        if values[Form.UNKNOWN] or not _is_allowed(attribute, value):
            return None
        return widened.assuming(
            *(Comparison("=", value, other) for other in values[Form.TRUE][1:]),
            *(Comparison("!=", value, other) for other in values[Form.FALSE]),
            *_limits(attribute, value),
        )

    def _values_of(self, atom: Atom) -> dict[Form, list[Term]]:
        values: dict[Form, list[Term]] = {form: [] for form in Form}
        for other, form in self.literals:
            if (other.predicate, other.args[:-1]) == (atom.predicate, atom.args[:-1]):
                values[form] += other.args[-1:]
        return values

    def _with_test(self, test: Comparison) -> "Situation | None":
        operator, left, right = test
        if test in self.tests:
            return self
        if not (isinstance(left, Arithmetic) or isinstance(right, Arithmetic)):
            if operator == "=":
                return self.equating(Atom("", (left,)), Atom("", (right,)))
            if operator == "!=" and (left == right or not test.variables()):
                return None if left == right else self
        widened = replace(self, tests=(*self.tests, test))
        return widened if can_hold(widened.numeric_tests()) else None

    def _with_score(self, score: ScoreTest) -> "Situation | None":
        scores = (*self.scores, score)
        tests = [total_test(each) for each in scores if each.atom == score.atom]
        totals = self.totals(score.atom)
        if totals is None:
            is_possible = can_hold(tests)
        else:
            testers = [tester(test, {_TOTAL: 0}) for test in tests]
            is_possible = any(all(t([as_constant(each)]) for t in testers) for each in totals)
        return replace(self, scores=scores) if is_possible else None


_TOTAL = Variable("total")


def total_test(score: ScoreTest) -> Comparison:
    return Comparison(score.operator, _TOTAL, score.threshold)


def _is_numeric(test: Comparison) -> bool:
    return test.operator != "!=" or any(isinstance(side, Arithmetic) for side in test[1:])


def _is_allowed(attribute: Predicate, value: Term) -> bool:
    if isinstance(value, Variable):
        return True
    if isinstance(attribute.domain, Numbers | Dates):
        return attribute.domain.allows(value)
    return not attribute.is_closed or value in attribute.values


def _limits(attribute: Predicate, value: Term) -> Iterator[Comparison]:
    if attribute.limits and isinstance(value, Variable):
        yield Comparison(">=", value, attribute.limits[0])
        yield Comparison("<=", value, attribute.limits[1])
