"""Atoms that would supply a lacking premise whose variables are still open."""

from collections.abc import Iterator
from itertools import islice, pairwise, product
from typing import NamedTuple

from kbedit.language.syntax.substitution import Bindings, substitute, substitute_atom
from kbedit.language.syntax.terms import (
    Arithmetic,
    Assignment,
    Atom,
    Comparison,
    Constant,
    Expression,
    Literal,
    Variable,
)
from kbedit.reasoning.logic.arithmetic import with_computed
from kbedit.reasoning.logic.comparisons import follows
from kbedit.reasoning.logic.unification import renaming_apart, unify
from kbedit.reasoning.program.compiled_rules import signature
from kbedit.reasoning.reasoner import Reasoner

_ANY_NAME = "something"
_DAY = Variable("day")
_MOST_TRIED = 500


class Example(NamedTuple):
    passing: Atom
    failing: Atom | None  # the same reading with a value that fails the tests


def examples(reasoner: Reasoner, lack: Literal, tests: list[Comparison]) -> Iterator[Example]:
    """One for each form in which rules conclude it, or else one for the premise as it stands."""
    forms: dict[Atom, Bindings] = {}
    for rule in reasoner.rulebook.strata.concluding.get(signature(lack.atom), ()):
        head = substitute_atom(rule.head, renaming_apart(rule.head.variables()))
        if (unifier := unify(head, lack.atom)) is not None:
            forms[substitute_atom(lack.atom, unifier)] = unifier
    for atom, values in (forms or {lack.atom: {}}).items():
        if example := _example(atom, [substitute(test, values) for test in tests]):
            yield example


def _example(atom: Atom, tests: list[Comparison]) -> Example | None:
    variables = list(dict.fromkeys(atom.variables()))
    values = _values_around(tests)
    found: dict[bool, Atom] = {}
    for chosen in islice(product(values, repeat=len(variables)), _MOST_TRIED):
        bindings = dict(zip(variables, chosen, strict=True))
        passes = all(follows(substitute(test, bindings), ()) for test in tests)
        found.setdefault(passes, substitute_atom(atom, bindings))
    return Example(found[True], found.get(False)) if True in found else None


def _values_around(tests: list[Comparison]) -> list[Constant]:
    """Values at each threshold, on both sides of it, and between one and the next."""
    named = [c for test in tests for side in (test.left, test.right) for c in _constants(side)]
    numbers = sorted({c for c in named if not isinstance(c, str)})
    near = [round(number) + step for number in numbers for step in (1, -1)]
    between = [round((a + b) / 2, 12) for a, b in pairwise(numbers)]
    sums = [round(a + b) + 1 for a, b in product(numbers, repeat=2)]
    far = [0, 10**6] if any(test.operator not in ("=", "!=") for test in tests) else []
    names = [c for c in named if isinstance(c, str)]
    days = [
        with_computed([Assignment(_DAY, Arithmetic("+", name, step))], {}).get(_DAY)
        for name in names
        for step in (1, -1)
    ]
    names += (day for day in days if isinstance(day, str))
    return list(dict.fromkeys([*numbers, *near, *between, *sums, *far, *names, _ANY_NAME]))


def _constants(expression: Expression) -> list[Constant]:
    if isinstance(expression, Arithmetic):
        return _constants(expression.left) + _constants(expression.right)
    return [] if isinstance(expression, Variable) else [expression]
