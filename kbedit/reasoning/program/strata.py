"""The order in which predicates depend on each other."""

from collections import defaultdict
from collections.abc import Iterable

from kbedit.language.syntax.terms import Signature, signature
from kbedit.reasoning.program.compiled_rules import DirectedRule, is_helper
from kbedit.walks import components, reachable

NO_BELIEF = -1  # the rank of the atoms that only say who is mentioned, and are never evaluated


def _only_exists(predicate: Signature) -> bool:
    return any(is_helper(predicate[0], role) for role in ("population", "subject", "listed"))


class Strata:
    """Ranks predicates so that each comes after those it reads, or with them if they recurse."""

    def __init__(self, directed_rules: Iterable[DirectedRule]) -> None:
        self.concluding: defaultdict[Signature, list[DirectedRule]] = defaultdict(list)
        self._reads: defaultdict[Signature, dict[Signature, None]] = defaultdict(dict)
        for directed in directed_rules:
            head = signature(directed.head)
            self.concluding[head].append(directed)
            self._reads[head].update(dict.fromkeys(map(signature, directed.reads())))
        self._ranks: dict[Signature, int] = {}
        self.recursive: set[Signature] = set()
        for rank, members in enumerate(components(list(self._reads), self._reads.__getitem__), 1):
            self._ranks.update({m: NO_BELIEF if _only_exists(m) else rank for m in members})
            if len(members) > 1 or members[0] in self._reads[members[0]]:
                self.recursive.update(members)

    def rank(self, predicate: Signature) -> int:
        if predicate not in self._ranks:
            self._ranks[predicate] = NO_BELIEF if _only_exists(predicate) else 0
        return self._ranks[predicate]

    def reads(self, predicate: Signature) -> Iterable[Signature]:
        """Return the predicates that the rules for this one read."""
        return self._reads.get(predicate, ())

    def beneath(self, predicates: Iterable[Signature]) -> set[Signature]:
        """These predicates and all that they rest on."""
        return set(reachable(predicates, self._reads.__getitem__))
