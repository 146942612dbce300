"""The one walk over conditions. Code that treats their kinds differently is a `ConditionFold`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Generic, TypeVar, assert_never

from kbedit.language.syntax.terms import (
    Assignment,
    AtLeast,
    Comparison,
    Condition,
    Literal,
    ScoreTest,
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
    def at_least(self, condition: AtLeast) -> Result: ...
