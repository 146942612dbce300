"""What a rule instance looks for but the reasoner, finding no evidence, does not report."""

from collections.abc import Iterator

from kbedit.language.statements import Rule
from kbedit.language.substitution import substitute
from kbedit.language.terms import Literal
from kbedit.reasoning.accounts import Support
from kbedit.reasoning.unification import match


def unmet_exceptions(support: Support) -> Iterator[Literal]:
    """The literals of each exception that has no evidence. Its own variables stay variables."""
    if not isinstance(support.statement, Rule):
        return
    bindings = dict(support.bindings)
    met = [literal.atom for exception in support.exceptions for literal, _ in exception]
    for exception in support.statement.exceptions:
        literals = [substitute(each, bindings) for each in exception if isinstance(each, Literal)]
        if not all(any(match(each.atom, atom) is not None for atom in met) for each in literals):
            yield from literals
