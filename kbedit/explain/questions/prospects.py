"""What an atom could yet become, and which open questions could make it so."""

from collections.abc import Generator, Iterable
from typing import NamedTuple

from kbedit.language.syntax.terms import Atom, Expression, Form, Variable

Topics = frozenset[Atom]
NONE: Topics = frozenset()
ANY = Variable("")
EITHER = frozenset({Form.TRUE, Form.FALSE})


class Prospect(NamedTuple):
    """An argument may be ANY, or an expression in readings that are still to be taken."""

    args: tuple[Expression, ...]
    forms: frozenset[Form]  # it has, or could get, evidence for (TRUE) or against (FALSE)
    needs: Topics
    is_sure: bool = False  # certain, and no answer could take that back


class Way(NamedTuple):
    """One way in which some conditions hold, or could come to."""

    bindings: dict[Variable, Expression]
    needs: Topics = NONE
    is_sure: bool = True


# A search yields an atom's pattern, and is sent its prospects. So no depth of rules is too deep.
Search = Generator[Atom, list[Prospect], list[Way]]


def needs_of(found: Iterable[Way | Prospect]) -> Topics:
    return NONE.union(*(each.needs for each in found))


def as_pattern(atom: Atom, bindings: dict[Variable, Expression]) -> Atom:
    args = (bindings.get(arg, arg) if isinstance(arg, Variable) else arg for arg in atom.args)
    return Atom(atom.predicate, tuple(a if isinstance(a, str | int | float) else ANY for a in args))


def apart(pattern: Atom) -> Atom:
    """With a variable of its own for each ANY."""
    args = (Variable(str(n)) if arg == ANY else arg for n, arg in enumerate(pattern.args))
    return Atom(pattern.predicate, tuple(args))
