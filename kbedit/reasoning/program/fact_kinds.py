"""Which kinds of facts each predicate has. Denials and links are made only for those."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal as OneOf

from kbedit.language.syntax.contents import stated_literal
from kbedit.language.syntax.statements import CERTAIN, Fact
from kbedit.language.syntax.terms import Form, Signature
from kbedit.reasoning.program.denials import Side

_Kind = Form | OneOf["one-sided", "two-sided"]  # a certain fact goes by its sign


class FactKinds:
    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self._counts = Counter(map(_kind_of, facts))

    def copy(self) -> "FactKinds":
        twin = FactKinds()
        twin._counts = self._counts.copy()
        return twin

    def count(self, fact: Fact, step: int) -> bool:
        """Add or take away a fact, and say whether it is the first or the last of its kind."""
        before = self._counts.pop(kind := _kind_of(fact), 0)
        if before + step:
            self._counts[kind] = before + step
        return not (before and before + step)

    def has_certain(self, side: Side) -> bool:
        return side in self._counts

    def predicates(self, only_two_sided: bool = False) -> set[Signature]:
        return {p for p, kind in self._counts if not only_two_sided or kind == "two-sided"}


def _kind_of(fact: Fact) -> tuple[Signature, _Kind]:
    (predicate, args), positive, strength, _ = fact
    kind: _Kind
    if strength is CERTAIN:  # as most are
        kind = Form.TRUE if positive else Form.FALSE
    elif strength.is_certain:
        kind = stated_literal(fact).form
    else:
        kind = "two-sided" if strength.is_rate else "one-sided"
    return (predicate, len(args)), kind
