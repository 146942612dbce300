"""The order of the beliefs: conclusions before inputs, by individual or by attribute."""

from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

from kbedit.belief.ranges import Belief
from kbedit.language.syntax.terms import HAS_VALUE, Atom, show_term
from kbedit.language.vocabulary.predicates import in_plain_words
from kbedit.language.vocabulary.vocabulary import Vocabulary

_INPUT = 2
_RANKS = {"goal": 0, "term": 1, "input": _INPUT}


class _Kind(NamedTuple):
    rank: int
    has_subject: bool  # as its first argument, which may otherwise be its value
    label: str = ""
    has_values: bool = False


_ONLY_STATED = _Kind(_INPUT, True)
_MODEL_VALUE = _Kind(_INPUT, False, has_values=True)


class Grouping(NamedTuple):
    """A value, so it is safe to sort by on another thread."""

    kinds: dict[tuple[str, int], _Kind]

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Grouping":
        kinds = {}
        for each in vocabulary:
            arity = 0 if each.is_model_variable else len(each.subjects) + each.has_value
            use = vocabulary.usage.uses[each.name, arity]
            is_input = each.is_model_variable or not (use.is_concluded or use.has_base_rate)
            purpose = each.purpose if each.declaration or not is_input else "input"
            has_values = each.kind == "choice" and (each.is_attribute or purpose != "input")
            kind = _Kind(_RANKS[purpose], bool(each.subjects), each.label, has_values)
            kinds[each.name, arity] = kind
        return cls(kinds)

    def is_value(self, atom: Atom) -> bool:
        """Whether it is one of several values, whose order depends on what is believed."""
        return self._kind(atom).has_values

    def by_individual(self, belief: Callable[[Atom], Belief], atom: Atom) -> tuple[Any, ...]:
        """A flat key compares quickest. Numbers come before names, and values best first."""
        rank, has_subject, _, has_values = self._kind(atom)
        predicate, args = atom
        subject = args[0] if has_subject and args else -inf
        key = rank == _INPUT, isinstance(subject, str), subject, rank, predicate
        if len(args) <= has_subject:
            return key
        _, ordered = atom.sort_key()
        return *key, (ordered[:-1], -belief(atom).range.middle) if has_values else (), ordered

    def individual(self, atom: Atom) -> str:
        rank, has_subject, *_ = self._kind(atom)
        part = "inputs" if rank == _INPUT else "conclusions"
        return f"{show_term(atom.args[0])}: {part}" if has_subject and atom.args else part.title()

    def by_attribute(self, belief: Callable[[Atom], Belief], atom: Atom) -> tuple[Any, ...]:
        _, is_name, subject, rank, predicate, *rest = self.by_individual(belief, atom)
        return rank, predicate, is_name, subject, *rest

    def attribute(self, atom: Atom) -> str:
        name = str(atom.args[0]) if atom.predicate == HAS_VALUE else atom.predicate
        return self._kind(atom).label or in_plain_words(name)

    def _kind(self, atom: Atom) -> _Kind:
        if atom.predicate == HAS_VALUE:
            return _MODEL_VALUE
        return self.kinds.get((atom.predicate, len(atom.args)), _ONLY_STATED)
