"""Putting terms in place of variables. A variable with no binding stays as it is."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import (
    Arithmetic,
    Atom,
    Comparison,
    Condition,
    Expression,
    Literal,
    Term,
    Variable,
)

Bindings = Mapping[Variable, Term]
_C = TypeVar("_C", Literal, Comparison, Condition)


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


def substitute(condition: _C, bindings: Bindings) -> _C:
    if isinstance(condition, Literal):
        return Literal(substitute_atom(condition.atom, bindings), condition.form)
    return Comparison(
        condition.operator,
        _substitute_expression(condition.left, bindings),
        _substitute_expression(condition.right, bindings),
    )


def substitute_rule(rule: Rule, bindings: Bindings) -> Rule:
    def each(conditions: tuple[_C, ...]) -> tuple[_C, ...]:
        return tuple(substitute(condition, bindings) for condition in conditions)

    return replace(
        rule,
        premises=each(rule.premises),
        conclusions=each(rule.conclusions),
        exceptions=tuple(each(exception) for exception in rule.exceptions),
        derivations=tuple(each(derivation) for derivation in rule.derivations),
    )
