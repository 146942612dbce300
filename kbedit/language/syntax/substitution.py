"""Putting terms in place of variables. A variable with no binding stays as it is."""

from collections.abc import Mapping
from dataclasses import replace
from typing import overload

from kbedit.language.syntax.fold import Rewriter
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import (
    Atom,
    Comparison,
    Condition,
    Expression,
    Literal,
    Term,
    Variable,
    map_terms,
)

Bindings = Mapping[Variable, Term]


def substitute_atom(atom: Atom, bindings: Bindings) -> Atom:
    args = (bindings.get(arg, arg) if isinstance(arg, Variable) else arg for arg in atom.args)
    return Atom(atom.predicate, tuple(args))


class _Substitution(Rewriter):
    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings

    def atom(self, atom: Atom) -> Atom:
        return substitute_atom(atom, self._bindings)

    def value(self, expression: Expression) -> Expression:
        return map_terms(expression, self._term)

    def _term(self, term: Term) -> Term:
        return self._bindings.get(term, term) if isinstance(term, Variable) else term


@overload
def substitute(condition: Literal, bindings: Bindings) -> Literal: ...
@overload
def substitute(condition: Comparison, bindings: Bindings) -> Comparison: ...
@overload
def substitute(condition: Condition, bindings: Bindings) -> Condition: ...
def substitute(condition: Condition, bindings: Bindings) -> Condition:
    """An assignment to a variable that is given a constant becomes a test of that constant."""
    if isinstance(condition, Literal):  # the commonest kind, made quick
        return Literal(substitute_atom(condition.atom, bindings), condition.form)
    return _Substitution(bindings)(condition)


def substitute_all(conditions: tuple[Condition, ...], bindings: Bindings) -> tuple[Condition, ...]:
    return tuple([substitute(condition, bindings) for condition in conditions])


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
