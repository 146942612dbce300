"""The atom that was probably meant, when nothing is known of the one that was typed."""

from difflib import get_close_matches
from itertools import islice

from kbedit.belief.ranges import UNKNOWN
from kbedit.language.terms import Atom, Variable
from kbedit.reasoning.reasoner import Reasoner

_MOST_COMPARED = 2_000
_LIKENESS = 0.65


def probably_meant(reasoner: Reasoner, atom: Atom) -> Atom | None:
    """One with evidence that differs only in letter case, or a little in its predicate.

    Individuals are not matched loosely: `row17` is no misspelling of `row1`.
    """
    anyone = Atom(atom.predicate, tuple(Variable(str(n)) for n in range(len(atom.args))))
    candidates = islice(reasoner.matching(anyone), _MOST_COMPARED)
    folded = str(atom).casefold()
    found = [other for other in candidates if str(other).casefold() == folded]
    concluded = {head.atom.predicate for rule in reasoner.rules() for head in rule.conclusions}
    if atom.predicate not in concluded:
        names = {name.casefold(): name for name in sorted(concluded)[:_MOST_COMPARED]}
        close = get_close_matches(atom.predicate.casefold(), names, cutoff=_LIKENESS)
        found += [Atom(names[name], atom.args) for name in close]
    return next((other for other in found if reasoner.belief(other) != UNKNOWN), None)
