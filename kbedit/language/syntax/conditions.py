"""Questions that can be asked of any conditions: what they read, and which variables they bind.

Literals and value tests are much the commonest, so several functions deal with them before folding.
"""

from collections.abc import Iterable

from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.terms import (
    Atom,
    Comparison,
    CompoundCondition,
    Condition,
    Form,
    Literal,
    TagTest,
    ValueTest,
    Variable,
    expression_variables,
)

_SIMPLE = Literal | ValueTest


def negate(literal: Literal) -> Literal:
    return Literal(literal.atom, Form.FALSE if literal.form is Form.TRUE else Form.TRUE)


def literals(conditions: Iterable[Condition]) -> list[Literal]:
    return [condition for condition in conditions if isinstance(condition, Literal)]


def beliefs_read(conditions: Iterable[Condition]) -> list[Literal]:
    """Return the literals, with `known p` for a test of a tag, which also reads both sides."""
    return literals(
        Literal(each.atom, Form.KNOWN) if isinstance(each, TagTest) else each for each in conditions
    )


def comparisons(conditions: Iterable[Condition]) -> list[Comparison]:
    return [condition for condition in conditions if isinstance(condition, Comparison)]


def comparisons_made(conditions: Iterable[Condition]) -> list[Comparison]:
    """Return every comparison that the conditions make, whether or not it has to pass."""
    return [test for part in tests_in(flattened(conditions)) for test in anatomy(part).compares]


def tests_in(conditions: Iterable[Condition]) -> list[ValueTest]:
    """Return the conditions that read no belief, and so are settled in grounding."""
    return [condition for condition in conditions if isinstance(condition, ValueTest)]


def has_options(condition: Condition) -> bool:
    """Return whether it can be met in several ways, as a `|` or an `at least` can."""
    return isinstance(condition, CompoundCondition) and bool(anatomy(condition).options)


def flattened(conditions: Iterable[Condition]) -> list[Condition]:
    """Return the conditions, with the parts of each `|` and `at least` in its place."""
    found: list[Condition] = []
    for condition in conditions:
        if isinstance(condition, _SIMPLE) or not (options := anatomy(condition).options):
            found.append(condition)
        else:
            found += flattened(part for option in options for part in option)
    return found


def atoms_in(conditions: Iterable[Condition]) -> list[Atom]:
    """Return the atoms and the scores that the conditions read, at any depth."""
    found: list[Atom] = []
    for condition in conditions:
        if isinstance(condition, Literal):
            found.append(condition.atom)
        if isinstance(condition, _SIMPLE):
            continue
        parts = anatomy(condition)
        if atom := parts.atom or parts.score:
            found.append(atom)
        for option in parts.options:
            found += atoms_in(option)
    return found


def scores_in(conditions: Iterable[Condition]) -> list[Atom]:
    """Return the scores that the conditions read, at any depth."""
    others = (part for part in flattened(conditions) if not isinstance(part, _SIMPLE))
    return [score for part in others if (score := anatomy(part).score)]


def tested_in(conditions: Iterable[Condition]) -> list[Atom]:
    """Return the scores that the conditions read, and the atoms whose tags they test."""
    return atoms_in(part for part in flattened(conditions) if not isinstance(part, Literal))


def computes_a_value(conditions: Iterable[Condition]) -> bool:
    """Return whether the conditions can make a value that no statement mentions."""
    others = (part for part in flattened(conditions) if not isinstance(part, Literal))
    return any(anatomy(part).computes for part in others)


def variables_in(conditions: Iterable[Condition]) -> list[Variable]:
    """Return each variable once, in order of first appearance."""
    return list(dict.fromkeys(each for part in conditions for each in part.variables()))


def inputs_of(condition: Condition) -> list[Variable]:
    """Return the variables whose values it works on, which other conditions must give."""
    return [each for value in anatomy(condition).values for each in expression_variables(value)]


def binders(conditions: Iterable[Condition]) -> list[Literal]:
    """Return the literals that need some evidence to hold, and so can bind variables."""
    return [literal for literal in literals(conditions) if literal.form is not Form.UNKNOWN]


def bound_by(conditions: Iterable[Condition]) -> set[Variable]:
    """Return the variables that have a value whichever way the conditions are met."""
    bound: set[Variable] = set()
    for condition in conditions:
        if isinstance(condition, Literal) and condition.form is not Form.UNKNOWN:
            bound.update(condition.variables())
        elif not isinstance(condition, Comparison):
            parts = anatomy(condition)
            bound.update(parts.binds)
            if parts.options:
                bound |= set.intersection(*map(bound_by, parts.options))
    return bound
