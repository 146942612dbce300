"""The order of the beliefs: conclusions before inputs, by individual or by attribute."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import HAS_VALUE, Atom, show_term
from kbedit.language.vocabulary.predicates import in_plain_words
from kbedit.language.vocabulary.vocabulary import Vocabulary

_RANKS = {"goal": 0, "term": 1, "input": 2}


class _Kind(NamedTuple):
    rank: int
    has_subject: bool  # as its first argument, which may otherwise be its value
    label: str = ""


_ONLY_STATED = _Kind(_RANKS["input"], True)


class Grouping(NamedTuple):
    """A value, so it is safe to sort by on another thread."""

    kinds: dict[tuple[str, int], _Kind]

    @classmethod
    def of(cls, structure: Iterable[Statement]) -> "Grouping":
        vocabulary, kinds = Vocabulary(structure), {}
        for each in vocabulary:
            arity = 0 if each.is_model_variable else len(each.subjects) + each.has_value
            use = vocabulary.usage.uses[each.name, arity]
            is_input = each.is_model_variable or not (use.is_concluded or use.has_base_rate)
            purpose = each.purpose if each.declaration or not is_input else "input"
            kinds[each.name, arity] = _Kind(_RANKS[purpose], bool(each.subjects), each.label)
        return cls(kinds)

    def by_individual(self, atom: Atom) -> tuple[Any, ...]:
        rank, has_subject, _ = self._kind(atom)
        predicate, args = atom.sort_key()
        return rank == _RANKS["input"], args[:has_subject], rank, predicate, args

    def individual(self, atom: Atom) -> str:
        rank, has_subject, _ = self._kind(atom)
        part = "inputs" if rank == _RANKS["input"] else "conclusions"
        return f"{show_term(atom.args[0])}: {part}" if has_subject and atom.args else part.title()

    def by_attribute(self, atom: Atom) -> tuple[Any, ...]:
        return self._kind(atom).rank, *atom.sort_key()

    def attribute(self, atom: Atom) -> str:
        name = str(atom.args[0]) if atom.predicate == HAS_VALUE else atom.predicate
        return self._kind(atom).label or in_plain_words(name)

    def _kind(self, atom: Atom) -> _Kind:
        if atom.predicate == HAS_VALUE:
            return _ONLY_STATED._replace(has_subject=False)
        return self.kinds.get((atom.predicate, len(atom.args)), _ONLY_STATED)
