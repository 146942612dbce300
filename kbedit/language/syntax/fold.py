"""The one walk over conditions. Code that treats their kinds differently is a `ConditionFold`.

Most code needs no fold of its own: `anatomy` takes any condition apart, and a `Rewriter` puts it
together again with other parts.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar, assert_never

from kbedit.language.syntax.terms import (
    Assignment,
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Conditions,
    Constant,
    Expression,
    Form,
    Literal,
    Membership,
    ScoreTest,
    ScoreTotal,
    TagTest,
    Variable,
)

Result = TypeVar("Result")


class ConditionFold(ABC, Generic[Result]):
    """A function of conditions, with one method for each kind.

    A new kind adds an abstract method here, and mypy then names every fold that lacks it.
    """

    def __call__(self, condition: Condition) -> Result:
        """Return what the method for this kind of condition gives."""
        if isinstance(condition, Literal):
            return self.literal(condition)
        if isinstance(condition, Comparison):
            return self.comparison(condition)
        if isinstance(condition, Assignment):
            return self.assignment(condition)
        if isinstance(condition, ScoreTest):
            return self.score_test(condition)
        if isinstance(condition, AtLeast):
            return self.at_least(condition)
        if isinstance(condition, Membership):
            return self.membership(condition)
        if isinstance(condition, ScoreTotal):
            return self.score_total(condition)
        if isinstance(condition, TagTest):
            return self.tag_test(condition)
        assert_never(condition)

    def each(self, conditions: Iterable[Condition]) -> list[Result]:
        """Return the result for each of the conditions, in order."""
        return [self(condition) for condition in conditions]

    def options(self, condition: AtLeast) -> list[list[Result]]:
        """Return the results for the parts of each option."""
        return [self.each(option) for option in condition.options]

    @abstractmethod
    def literal(self, condition: Literal) -> Result: ...

    @abstractmethod
    def comparison(self, condition: Comparison) -> Result: ...

    @abstractmethod
    def assignment(self, condition: Assignment) -> Result: ...

    @abstractmethod
    def score_test(self, condition: ScoreTest) -> Result: ...

    @abstractmethod
    def score_total(self, condition: ScoreTotal) -> Result: ...

    @abstractmethod
    def tag_test(self, condition: TagTest) -> Result: ...

    @abstractmethod
    def at_least(self, condition: AtLeast) -> Result: ...

    def membership(self, condition: Membership) -> Result:
        """This kind is short for others, so only a fold that can do better need know of it."""
        return self.at_least(condition.spelled_out())


class Anatomy(NamedTuple):
    """The parts of a condition, in terms that serve for every kind."""

    atom: Atom | None = None  # whose belief it reads
    score: Atom | None = None  # whose total it reads
    binds: Sequence[Variable] = ()  # those that it gives values, leaving its options aside
    values: tuple[Expression, ...] = ()  # that it works out or compares
    compares: Sequence[Comparison] = ()  # each comparison that it makes
    needs_order: bool = False  # the values must be numbers or dates
    computes: bool = False  # it can give a variable a value that no statement mentions
    options: tuple[Conditions, ...] = ()


class _AnatomyOf(ConditionFold[Anatomy]):
    def literal(self, condition: Literal) -> Anatomy:
        binds = () if condition.form is Form.UNKNOWN else condition.variables()
        return Anatomy(atom=condition.atom, binds=binds)

    def comparison(self, condition: Comparison) -> Anatomy:
        needs_order = condition.operator not in ("=", "!=")
        return Anatomy(values=condition[1:], compares=[condition], needs_order=needs_order)

    def assignment(self, condition: Assignment) -> Anatomy:
        return Anatomy(binds=[condition.variable], values=(condition.expression,), computes=True)

    def membership(self, condition: Membership) -> Anatomy:
        return Anatomy(values=(condition.element,), compares=condition.comparisons())

    def score_test(self, condition: ScoreTest) -> Anatomy:
        return Anatomy(score=condition.atom, binds=condition.variables())

    def score_total(self, condition: ScoreTotal) -> Anatomy:
        return Anatomy(score=condition.atom, binds=condition.variables())

    def tag_test(self, condition: TagTest) -> Anatomy:
        return Anatomy(atom=condition.atom, binds=condition.variables())

    def at_least(self, condition: AtLeast) -> Anatomy:
        return Anatomy(options=condition.options)


anatomy = _AnatomyOf()


class Rewriter(ConditionFold[Condition]):
    """Rebuilds a condition from its parts. A subclass overrides the parts that it changes."""

    def atom(self, atom: Atom) -> Atom:
        return atom

    def value(self, expression: Expression) -> Expression:
        return expression

    def listed(self, values: tuple[Constant, ...]) -> tuple[Constant, ...]:
        return values

    def conjunction(self, conditions: Conditions) -> Conditions:
        return tuple(map(self, conditions))

    def literal(self, condition: Literal) -> Literal:
        return Literal(self.atom(condition.atom), condition.form)

    def comparison(self, condition: Comparison) -> Condition:
        operator, left, right = condition
        return Comparison(operator, self.value(left), self.value(right))

    def assignment(self, condition: Assignment) -> Condition:
        """An assignment to a variable that becomes a constant is a test of that constant."""
        target, source = self.value(condition.variable), self.value(condition.expression)
        if isinstance(target, Variable):
            return Assignment(target, source)
        return Comparison("=", target, source)

    def membership(self, condition: Membership) -> Condition:
        return Membership(
            self.value(condition.element), self.listed(condition.values), condition.is_in
        )

    def score_test(self, condition: ScoreTest) -> Condition:
        return ScoreTest(self.atom(condition.atom), condition.operator, condition.threshold)

    def score_total(self, condition: ScoreTotal) -> Condition:
        """A total that becomes a number is a test of that number, and no total is a name."""
        atom, total = self.atom(condition.atom), self.value(condition.total)
        if isinstance(total, int | float):
            return ScoreTest(atom, "=", total)
        if isinstance(total, str):
            return Comparison("=", 0, total)
        return ScoreTotal(atom, total if isinstance(total, Variable) else condition.total)

    def tag_test(self, condition: TagTest) -> Condition:
        return replace(condition, atom=self.atom(condition.atom))

    def at_least(self, condition: AtLeast) -> Condition:
        return AtLeast(condition.count, tuple(map(self.conjunction, condition.options)))
