"""Sorting a rule's conditions by kind, and finding the variables that they bind."""

from collections.abc import Iterable

from kbedit.language.syntax.terms import (
    Assignment,
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Form,
    Literal,
    ScoreTest,
    Variable,
)


def negate(literal: Literal) -> Literal:
    return Literal(literal.atom, Form.FALSE if literal.form is Form.TRUE else Form.TRUE)


def literals(conditions: Iterable[Condition]) -> list[Literal]:
    return [condition for condition in conditions if isinstance(condition, Literal)]


def comparisons(conditions: Iterable[Condition]) -> list[Comparison]:
    return [condition for condition in conditions if isinstance(condition, Comparison)]


def flattened(conditions: Iterable[Condition]) -> list[Condition]:
    """With the parts of each `|` and `at least` in its place."""
    found: list[Condition] = []
    for condition in conditions:
        if isinstance(condition, AtLeast):
            found += flattened(part for option in condition.options for part in option)
        else:
            found.append(condition)
    return found


def atoms_in(conditions: Iterable[Condition]) -> list[Atom]:
    """Those of the literals and of the scores that are tested, at any depth."""
    return [part.atom for part in flattened(conditions) if isinstance(part, Literal | ScoreTest)]


def variables_in(conditions: Iterable[Condition]) -> list[Variable]:
    """In order of first appearance."""
    return list(dict.fromkeys(each for part in conditions for each in part.variables()))


def binders(conditions: Iterable[Condition]) -> list[Literal]:
    """The literals that need some evidence to hold, and so can bind variables."""
    return [literal for literal in literals(conditions) if literal.form is not Form.UNKNOWN]


def bound_by(conditions: Iterable[Condition]) -> set[Variable]:
    """The variables that have a value whichever way the conditions are met."""
    bound: set[Variable] = set()
    for condition in conditions:
        match condition:
            case Literal() if condition.form is not Form.UNKNOWN:
                bound.update(condition.variables())
            case ScoreTest():
                bound.update(condition.variables())
            case Assignment():
                bound.add(condition.variable)
            case AtLeast():
                bound |= set.intersection(*map(bound_by, condition.options))
    return bound
