"""Ground conditions, and whether they hold in a world.

`read(atom, side)` tells whether the atom is True, or False, there. A conjunction is a tuple.
"""

import operator
from datetime import date
from fractions import Fraction
from itertools import combinations, product
from re import fullmatch
from typing import NamedTuple

from kbedit.language.syntax.terms import (
    Arithmetic,
    Assignment,
    AtLeast,
    Atom,
    Form,
    Literal,
    ScoreTest,
    Variable,
)

OPPOSITE = {Form.TRUE: Form.FALSE, Form.FALSE: Form.TRUE}
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


class Count(NamedTuple):
    """So many options are met. An option is the conjunctions of which any one meets it."""

    least: int
    options: tuple


class Total(NamedTuple):
    """A test of a score."""

    operator: str
    threshold: Fraction
    criteria: tuple  # (points, the Count that meets it, the Count that refutes it)
    rivals: frozenset  # the pairs of their places that can never be met together


def negated(literal):
    return Literal(literal.atom, OPPOSITE[literal.form])


def holds(conjunction, read):
    return all(_holds(condition, read) for condition in conjunction)


def _holds(condition, read):
    if isinstance(condition, Literal):
        atom, form = condition
        if form in OPPOSITE:
            return read(atom, form is Form.TRUE)
        return (read(atom, True) or read(atom, False)) == (form is Form.KNOWN)
    if isinstance(condition, Count):
        met = sum(any(holds(way, read) for way in option) for option in condition.options)
        return met >= condition.least
    test = OPERATORS[condition.operator]
    return all(test(_extreme(condition, sign, read), condition.threshold) for sign in (-1, 1))


def _extreme(total, sign, read):
    """The least (-1) or greatest (1) total: what is met against it, and what may be for it."""
    rows = list(enumerate(total.criteria))
    against = sum(points for _, (points, met, _) in rows if points * sign < 0 and _holds(met, read))
    able = [n for n, (points, _, no) in rows if points * sign > 0 and not _holds(no, read)]
    subsets = (chosen for size in range(len(able) + 1) for chosen in combinations(able, size))
    together = (chosen for chosen in subsets if total.rivals.isdisjoint(combinations(chosen, 2)))
    return against + sign * max(sum(abs(total.criteria[n][0]) for n in each) for each in together)


def may_hold(conjunction, possible):
    """Given a test of whether each literal can hold by itself. Any score may."""
    return all(
        possible(part)
        if isinstance(part, Literal)
        else isinstance(part, Total)
        or sum(any(may_hold(way, possible) for way in o) for o in part.options) >= part.least
        for part in conjunction
    )


def literals_read(conjunction):
    for part in conjunction:
        if isinstance(part, Literal):
            yield part
        elif isinstance(part, Count):
            yield from literals_read(c for option in part.options for way in option for c in way)
        else:
            yield from literals_read(count for _, *counts in part.criteria for count in counts)


def plain_ways(conditions):
    """Each conjunction with no `|` or `at least` that meets these, as they are written."""

    def choices(part):
        if not isinstance(part, AtLeast):
            return [[part]]
        chosen = combinations(part.options, part.count)
        return [way for options in chosen for way in plain_ways([c for o in options for c in o])]

    return [[c for part in parts for c in part] for parts in product(*map(choices, conditions))]


def substitute(part, binding):
    """In a condition as it is written."""
    if isinstance(part, Variable):
        return binding.get(part, part)
    if isinstance(part, Atom):
        return Atom(part.predicate, tuple(substitute(arg, binding) for arg in part.args))
    if isinstance(part, Literal):
        return Literal(substitute(part.atom, binding), part.form)
    if isinstance(part, ScoreTest):
        return ScoreTest(substitute(part.atom, binding), part.operator, part.threshold)
    if isinstance(part, Assignment):
        return Assignment(substitute(part.variable, binding), substitute(part.expression, binding))
    if isinstance(part, AtLeast):
        options = (tuple(substitute(c, binding) for c in option) for option in part.options)
        return AtLeast(part.count, tuple(options))
    if isinstance(part, tuple):
        return part._replace(
            left=substitute(part.left, binding), right=substitute(part.right, binding)
        )
    return part


def passes(comparison):
    try:
        left, right = _value(comparison.left), _value(comparison.right)
    except ArithmeticError:
        return False
    comparable = type(left) is type(right) and not isinstance(left, str)
    if comparable or comparison.operator in ("=", "!="):
        return OPERATORS[comparison.operator](left, right)
    return False


def computed(expression):
    """As a term, or None if it has no value."""
    try:
        value = _value(expression)
    except ArithmeticError:
        return None
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    return str(value)


def _value(expression):
    if isinstance(expression, str):
        is_date = fullmatch(r"\d{4}-\d\d-\d\d", expression)
        return date.fromisoformat(expression) if is_date else expression
    if not isinstance(expression, Arithmetic):
        return Fraction(str(expression))
    left, right = _value(expression.left), _value(expression.right)
    if isinstance(left, date) and isinstance(right, date) and expression.operator == "-":
        return Fraction((left - right).days)
    if not isinstance(left, Fraction) or not isinstance(right, Fraction):
        raise ArithmeticError("a name is not a number")
    return OPERATORS[expression.operator](left, right)
