"""Conditions rewritten: options with their variables kept apart, and what refutes a criterion."""

from collections.abc import Collection

from kbedit.conditions.comparisons import negated, refuting_tests
from kbedit.conditions.unification import renaming_apart
from kbedit.language.syntax.conditions import bound_by, negate, variables_in
from kbedit.language.syntax.substitution import substitute_all
from kbedit.language.syntax.terms import (
    Assignment,
    AtLeast,
    Comparison,
    Conditions,
    Form,
    Literal,
    ScoreTest,
    Variable,
)


def kept_apart(conditions: Conditions, outer: Collection[Variable] = ()) -> Conditions:
    """With the variables that are an option's own renamed, so that no two options share one."""
    if not any(isinstance(part, AtLeast) for part in conditions):
        return conditions
    shared = bound_by(conditions).union(outer)

    def apart(option: Conditions, mark: str) -> Conditions:
        own = (each for each in variables_in(option) if each not in shared)
        return kept_apart(substitute_all(option, renaming_apart(own, mark)), shared)

    return tuple(
        AtLeast(part.count, tuple(apart(o, f"{at}.{n}") for n, o in enumerate(part.options)))
        if isinstance(part, AtLeast)
        else part
        for at, part in enumerate(conditions)
    )


def refutation(conditions: Conditions, given: Collection[Variable]) -> AtLeast:
    """What holds where a criterion is refuted. `given` are its score's arguments."""
    binders = tuple(
        part
        for part in conditions
        if isinstance(part, Literal | Assignment) and not set(part.variables()) <= set(given)
    )
    options: list[Conditions] = []
    for part in conditions:
        match part:
            case Literal(form=Form.UNKNOWN):
                options.append((Literal(part.atom, Form.KNOWN),))
            case Literal(form=Form.TRUE | Form.FALSE) if part not in binders:
                options.append((negate(part),))
            case Comparison():
                options.append((*binders, negated(part)))
            case ScoreTest():
                options += ((each,) for each in refuting_tests(part))
            case AtLeast():
                known = bound_by(binders).union(given)
                refuted = tuple((refutation(option, known),) for option in part.options)
                options.append((*binders, AtLeast(len(refuted) - part.count + 1, refuted)))
    # With none of these it stays open or is met, and nothing is ruled out by saying so.
    return AtLeast(1, tuple(options) or ((),))
