"""What to look at first in a base that has just been opened."""

from collections import Counter
from itertools import islice

from kbedit.belief.ranges import UNKNOWN
from kbedit.explain.text.opening import vocabulary_of
from kbedit.language.document.document import Document
from kbedit.language.syntax.statements import Fact
from kbedit.language.syntax.terms import Atom, Variable
from kbedit.reasoning.reasoner import Reasoner

_CANDIDATES = 10


def first_conclusion(reasoner: Reasoner) -> Atom | None:
    """Return a well-supported atom of a declared goal, or else of what most rules conclude."""
    heads = [literal.atom for rule in reasoner.rules() for literal in rule.conclusions]
    concluded = Counter(head.predicate for head in heads)
    vocabulary = vocabulary_of(reasoner)
    goals = {each.name for each in vocabulary.goals if each.declaration}
    heads.sort(key=lambda head: (head.predicate not in goals, -concluded[head.predicate]))
    for head in heads:
        believed = (atom for atom in reasoner.matching(head) if reasoner.belief(atom) != UNKNOWN)
        if atoms := list(islice(believed, _CANDIDATES)):
            atoms.sort(key=Atom.sort_key)
            if vocabulary.is_attribute(head):
                return _best_value(reasoner, atoms[0])
            return max(atoms, key=lambda atom: len(reasoner.trace(atom).supports))
    return next((fact.atom for fact in reasoner.facts()), None)


def _best_value(reasoner: Reasoner, value: Atom) -> Atom:
    rivals = reasoner.matching(value._replace(args=(*value.args[:-1], Variable("value"))))
    return max(sorted(rivals, key=Atom.sort_key), key=lambda a: reasoner.belief(a).range.middle)


def has_fact_to_try(document: Document) -> bool:
    """A fact that is switched off is a what-if waiting for its tick."""
    return any(not entry.enabled and isinstance(entry.statement, Fact) for entry in document)


def has_only_rules(document: Document) -> bool:
    return bool(len(document)) and not any(isinstance(each.statement, Fact) for each in document)
