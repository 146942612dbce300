"""The atom that was probably meant, when nothing is known of the one that was typed."""

from difflib import get_close_matches

from kbedit.belief.ranges import UNKNOWN
from kbedit.language.syntax.terms import Atom, any_atom
from kbedit.reasoning.reasoner import Reasoner

_MOST_COMPARED = 2_000
_LIKENESS = 0.65


def probably_meant(reasoner: Reasoner, atom: Atom) -> Atom | None:
    """One with evidence that differs in letter case or arity, or a little in its predicate.

    For a variable of the model, it is the likeliest value.
    Individuals are not matched loosely: `row17` is no misspelling of `row1`.
    """
    model = reasoner.model
    if model and not atom.args and atom.predicate in model.variables:
        return max(model.atoms(atom.predicate), key=lambda value: reasoner.belief(value).low)
    candidates = _atoms_of(reasoner, atom.predicate, len(atom.args))
    folded = str(atom).casefold()
    found = [other for other in candidates if str(other).casefold() == folded]
    heads = (head.atom for rule in reasoner.rules() for head in rule.conclusions)
    concluded = {head.predicate: len(head.args) for head in heads}
    if atom.predicate in concluded and concluded[atom.predicate] != len(atom.args):
        others = _atoms_of(reasoner, atom.predicate, concluded[atom.predicate])
        found += sorted(others, key=lambda other: (-len({*atom.args} & {*other.args}), str(other)))
    elif atom.predicate not in concluded:
        names = {name.casefold(): name for name in sorted(concluded)[:_MOST_COMPARED]}
        close = get_close_matches(atom.predicate.casefold(), names, cutoff=_LIKENESS)
        found += [Atom(names[name], atom.args) for name in close]
    return next((other for other in found if reasoner.belief(other) != UNKNOWN), None)


def _atoms_of(reasoner: Reasoner, predicate: str, arity: int) -> list[Atom]:
    return reasoner.matching(any_atom(predicate, arity))[:_MOST_COMPARED]
