"""Every ground instance, found by trying every constant for every variable."""

import operator
from collections import defaultdict
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from kbedit.language.syntax.terms import Arithmetic, Atom, Form, Literal, Variable
from tests.oracle.claims import Claim

OPPOSITE = {Form.TRUE: Form.FALSE, Form.FALSE: Form.TRUE}
_OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Instance(NamedTuple):
    """A source as one atom hears it. A clause is one source that several atoms hear."""

    source: tuple
    claim: Claim
    conclusion: Literal
    premises: tuple[Literal, ...]
    exceptions: tuple[tuple[Literal, ...], ...]
    others_fail: tuple[Literal, ...]  # needed only to speak for one of several alternatives
    open_ended: bool = False  # a constraint whose other premises do not say which atom it denies

    def atoms_read(self):
        excepted = [literal for exception in self.exceptions for literal in exception]
        return [literal.atom for literal in (*self.premises, *excepted, *self.others_fail)]


def literals_in(conditions):
    return [condition for condition in conditions if isinstance(condition, Literal)]


def comparisons_in(conditions):
    return [condition for condition in conditions if not isinstance(condition, Literal)]


def substitute(part, binding):
    if isinstance(part, Variable):
        return binding.get(part, part)
    if isinstance(part, Literal):
        args = tuple(substitute(arg, binding) for arg in part.atom.args)
        return Literal(Atom(part.atom.predicate, args), part.form)
    if isinstance(part, tuple):
        return part._replace(
            left=substitute(part.left, binding), right=substitute(part.right, binding)
        )
    return part


def passes(comparison):
    try:
        left, right = _value(comparison.left), _value(comparison.right)
        if comparison.operator in ("=", "!="):
            return (left == right) == (comparison.operator == "=")
        return _on_numbers(comparison.operator, left, right)
    except ArithmeticError:
        return False


def _value(expression):
    if isinstance(expression, Arithmetic):
        return _on_numbers(expression.operator, _value(expression.left), _value(expression.right))
    return expression if isinstance(expression, str) else Fraction(str(expression))


def _on_numbers(symbol, left, right):
    if isinstance(left, str) or isinstance(right, str):
        raise ArithmeticError("a name is not a number")
    return _OPERATORS[symbol](left, right)


def _groundings(conditions, binding, constants):
    free = list(dict.fromkeys(v for c in conditions for v in c.variables() if v not in binding))
    for values in product(constants, repeat=len(free)):
        extended = binding | dict(zip(free, values, strict=True))
        ground = [substitute(condition, extended) for condition in conditions]
        if all(map(passes, comparisons_in(ground))):
            yield extended, tuple(literals_in(ground))


def _negated(literal):
    return Literal(literal.atom, OPPOSITE[literal.form])


def _instances(claim, constants):
    rule = claim.rule
    for binding, premises in _groundings(rule.premises, {}, constants):
        exceptions = tuple(
            literals
            for exception in rule.exceptions
            for _, literals in _groundings(exception, binding, constants)
        )
        conclusions = [substitute(conclusion, binding) for conclusion in rule.conclusions]
        for conclusion in conclusions:
            others = tuple(_negated(other) for other in conclusions if other != conclusion)
            source = (claim, tuple(binding.values()))
            yield Instance(source, claim, conclusion, premises, exceptions, others)
        for pattern in literals_in(rule.premises) if not conclusions else ():
            if pattern.form in OPPOSITE:
                others = [other for other in literals_in(rule.premises) if other != pattern]
                open_ended = set(pattern.variables()) - {v for o in others for v in o.variables()}
                rest = tuple(substitute(other, binding) for other in others)
                source = (claim, frozenset(premises))  # mirror images are one instance
                denial = _negated(substitute(pattern, binding))
                yield Instance(source, claim, denial, rest, exceptions, (), bool(open_ended))


def instances_by_atom(claims):
    """Leaves out what reads an atom that nothing bears on, since that can never be heard."""
    constants = dict.fromkeys(
        arg
        for claim in claims
        for part in (claim.rule.premises, claim.rule.conclusions, *claim.rule.exceptions)
        for literal in literals_in(part)
        for arg in literal.atom.args
        if not isinstance(arg, Variable)
    )
    every = {(i.source, i.conclusion): i for claim in claims for i in _instances(claim, constants)}
    borne = set()

    def can_hold(literals):
        return all(atom in borne or form is Form.UNKNOWN for atom, form in literals)

    def is_live(instance):
        named = instance.conclusion.atom in borne or not instance.open_ended
        return named and can_hold(instance.premises)

    while new := {i.conclusion.atom for i in every.values() if is_live(i)} - borne:
        borne |= new
    by_atom = defaultdict(list)
    for instance in every.values():
        if is_live(instance):
            exceptions = tuple(filter(can_hold, instance.exceptions))
            by_atom[instance.conclusion.atom].append(instance._replace(exceptions=exceptions))
    return dict(by_atom)
