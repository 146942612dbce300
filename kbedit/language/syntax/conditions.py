"""Sorting a rule's conditions by kind, and turning a literal round."""

from collections.abc import Iterable

from kbedit.language.syntax.terms import Comparison, Condition, Form, Literal, Variable


def negate(literal: Literal) -> Literal:
    return Literal(literal.atom, Form.FALSE if literal.form is Form.TRUE else Form.TRUE)


def literals(conditions: Iterable[Condition]) -> list[Literal]:
    return [condition for condition in conditions if isinstance(condition, Literal)]


def comparisons(conditions: Iterable[Condition]) -> list[Comparison]:
    return [condition for condition in conditions if isinstance(condition, Comparison)]


def binders(conditions: Iterable[Condition]) -> list[Literal]:
    """The literals that need some evidence to hold, and so can bind variables."""
    return [literal for literal in literals(conditions) if literal.form is not Form.UNKNOWN]


def bound_by(conditions: Iterable[Condition]) -> set[Variable]:
    return {variable for literal in binders(conditions) for variable in literal.variables()}
