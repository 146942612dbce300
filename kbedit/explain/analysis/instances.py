"""What stands in a rule instance's way, or could."""

from collections.abc import Iterator

from kbedit.conditions.unification import match
from kbedit.language.syntax.conditions import flattened
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.trace.records import Defeater, Support


def defeaters_of(support: Support) -> tuple[Defeater, ...]:
    """Return the rules that override the instance in some world where it applies."""
    return support.defeaters if support.fires < support.applies else ()


def unmet_exceptions(support: Support) -> Iterator[Literal]:
    """Yield the literals of each exception that has no evidence, with its own variables open."""
    if not isinstance(support.statement, Rule):
        return
    bindings = dict(support.bindings)
    met = [literal.atom for exception in support.exceptions for literal, _ in exception]
    for part in (part for exception in support.compound_exceptions for part in exception):
        met += part.atoms_read()
    for exception in support.statement.exceptions:
        parts = flattened(exception)
        literals = [substitute(each, bindings) for each in parts if isinstance(each, Literal)]
        if not all(any(match(each.atom, atom) is not None for atom in met) for each in literals):
            yield from literals
