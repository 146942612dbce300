"""Unification. Terms do not nest, so it needs no occurs check."""

from collections.abc import Iterable, Mapping

from kbedit.language.syntax.terms import Atom, Term, Variable

Substitution = dict[Variable, Term]


def renaming_apart(variables: Iterable[Variable], mark: object = "") -> Substitution:
    """Return new names that no rule can hold. Renamings with different marks share none."""
    return {variable: Variable(f"{variable.name}'{mark}") for variable in variables}


def unify(first: Atom, second: Atom, so_far: Mapping[Variable, Term] = {}) -> Substitution | None:
    """Return the most general substitution that makes them equal. No value in it is also a key."""
    if first.predicate != second.predicate or len(first.args) != len(second.args):
        return None
    found = dict(so_far)
    for pair in zip(first.args, second.args, strict=True):
        a, b = (found.get(term, term) if isinstance(term, Variable) else term for term in pair)
        if a == b:
            continue
        if isinstance(b, Variable):
            a, b = b, a
        if not isinstance(a, Variable):
            return None
        found = {variable: b if value == a else value for variable, value in found.items()}
        found[a] = b
    return found


def match(pattern: Atom, target: Atom, so_far: Mapping[Variable, Term] = {}) -> Substitution | None:
    """Unify them, binding only the pattern's variables."""
    if pattern.predicate != target.predicate or len(pattern.args) != len(target.args):
        return None
    found = dict(so_far)
    for term, value in zip(pattern.args, target.args, strict=True):
        if (found.setdefault(term, value) if isinstance(term, Variable) else term) != value:
            return None
    return found
