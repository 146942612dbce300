"""Putting terms in place of variables. A variable with no binding stays as it is."""

from collections.abc import Mapping
from dataclasses import replace
from typing import overload

from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import (
    Arithmetic,
    Assignment,
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Expression,
    Literal,
    ScoreTest,
    Term,
    Variable,
)

Bindings = Mapping[Variable, Term]


def substitute_atom(atom: Atom, bindings: Bindings) -> Atom:
    args = (bindings.get(arg, arg) if isinstance(arg, Variable) else arg for arg in atom.args)
    return Atom(atom.predicate, tuple(args))


def _substitute_expression(expression: Expression, bindings: Bindings) -> Expression:
    if isinstance(expression, Arithmetic):
        return Arithmetic(
            expression.operator,
            _substitute_expression(expression.left, bindings),
            _substitute_expression(expression.right, bindings),
        )
    return bindings.get(expression, expression) if isinstance(expression, Variable) else expression


@overload
def substitute(condition: Literal, bindings: Bindings) -> Literal: ...
@overload
def substitute(condition: Comparison, bindings: Bindings) -> Comparison: ...
@overload
def substitute(condition: Condition, bindings: Bindings) -> Condition: ...
def substitute(condition: Condition, bindings: Bindings) -> Condition:
    """An assignment to a variable that is given a constant becomes a test of that constant."""
    match condition:
        case Literal():
            return Literal(substitute_atom(condition.atom, bindings), condition.form)
        case Comparison():
            left = _substitute_expression(condition.left, bindings)
            right = _substitute_expression(condition.right, bindings)
            return Comparison(condition.operator, left, right)
        case Assignment():
            target = bindings.get(condition.variable, condition.variable)
            source = _substitute_expression(condition.expression, bindings)
            if isinstance(target, Variable):
                return Assignment(target, source)
            return Comparison("=", target, source)
        case ScoreTest():
            return replace(condition, atom=substitute_atom(condition.atom, bindings))
        case AtLeast():
            options = (substitute_all(option, bindings) for option in condition.options)
            return AtLeast(condition.count, tuple(options))


def substitute_all(conditions: tuple[Condition, ...], bindings: Bindings) -> tuple[Condition, ...]:
    return tuple(substitute(condition, bindings) for condition in conditions)


def substitute_rule(rule: Rule, bindings: Bindings) -> Rule:
    def each(literals: tuple[Literal, ...]) -> tuple[Literal, ...]:
        return tuple(substitute(literal, bindings) for literal in literals)

    return replace(
        rule,
        premises=substitute_all(rule.premises, bindings),
        conclusions=each(rule.conclusions),
        exceptions=tuple(substitute_all(exception, bindings) for exception in rule.exceptions),
        derivations=tuple(each(derivation) for derivation in rule.derivations),
    )
