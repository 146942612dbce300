"""Scores that have the name of a function, where `exp(?p) >= 2` could mean either.

It tests the score if the base defines one when it is read, or if nothing else gives `?p` a value.
"""

from collections.abc import Callable
from dataclasses import replace

from kbedit.language.syntax.fold import Rewriter
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import (
    Assignment,
    Atom,
    Call,
    Comparison,
    Condition,
    ScoreTest,
    ScoreTotal,
    Term,
    Variable,
)


def as_score(test: Comparison) -> ScoreTest | ScoreTotal | None:
    """Return what the same text would mean if its function were a score."""
    operator, call, other = test
    if operator == "=" and isinstance(call, Variable):
        call, other = other, call
    if not isinstance(call, Call) or operator == "!=":
        return None
    atom = Atom(call.function, tuple(arg for arg in call.args if isinstance(arg, Term)))
    if len(atom.args) < len(call.args):
        return None
    if isinstance(other, int | float):
        return ScoreTest(atom, operator, other)
    return ScoreTotal(atom, other) if operator == "=" and isinstance(other, Variable) else None


class ScoreReader(Rewriter):
    """Reads a function as a score wherever `is_score` says so of that reading."""

    def __init__(self, is_score: Callable[[ScoreTest | ScoreTotal], bool]) -> None:
        self._is_score = is_score

    def comparison(self, condition: Comparison) -> Condition:
        score = as_score(condition)
        return score if score and self._is_score(score) else condition

    def assignment(self, condition: Assignment) -> Condition:
        score = as_score(Comparison("=", condition.variable, condition.expression))
        return score if score and self._is_score(score) else condition

    def statement(self, statement: Rule | Score) -> Rule | Score:
        if isinstance(statement, Score):
            criteria = (
                replace(c, conditions=self.conjunction(c.conditions)) for c in statement.criteria
            )
            return replace(statement, criteria=tuple(criteria))
        exceptions = tuple(map(self.conjunction, statement.exceptions))
        return replace(
            statement, premises=self.conjunction(statement.premises), exceptions=exceptions
        )
