"""In which worlds each rule at one atom is defeated, and by which rival.

The closed form asks this of bounds, and the circuit and the trace of sets of worlds.
"""

from collections.abc import Iterable, Iterator, Mapping

from kbedit.reasoning.defeat.pooling import Pooling
from kbedit.reasoning.defeat.precedence import Defeat, Ranking
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.worlds.sets import Worlds


class Defeats:
    """`applies` gives the worlds in which each rule applies. A rule not in it never does."""

    def __init__(
        self, ranking: Ranking, worlds: Worlds, applies: Mapping[DirectedRule, int]
    ) -> None:
        self._ranking = ranking
        self._worlds = worlds
        self._applies = applies
        self._standing: dict[DirectedRule, int] = {}
        self._defeated: dict[DirectedRule, int] = {}
        self.pooling = Pooling(ranking, worlds, applies, self._stands)

    def of(self, rule: DirectedRule) -> Iterator[Defeat]:
        yield from self.overriding(rule)
        for general in self._ranking.sharper.get(rule, ()):
            yield Defeat(general, "vague", self._stands(general))
        yield from self.pooling.dropping(rule)

    def where(self, rule: DirectedRule) -> int:
        if rule not in self._defeated:
            self._defeated[rule] = self._union(self.of(rule))
        return self._defeated[rule]

    def overriding(self, rule: DirectedRule) -> Iterator[Defeat]:
        for winner, cause in self._ranking.overriders.get(rule, {}).items():
            if winner in self._applies:
                yield Defeat(winner, cause, self._applies[winner])

    def _stands(self, rule: DirectedRule) -> int:
        """Where it applies and is not overridden."""
        if rule not in self._standing:
            applies = self._applies.get(rule, self._worlds.never)
            self._standing[rule] = self._worlds.without(applies, self._union(self.overriding(rule)))
        return self._standing[rule]

    def _union(self, defeats: Iterable[Defeat]) -> int:
        found = []
        for _, _, where in defeats:
            if where == self._worlds.always:
                return where
            found.append(where)
        return self._worlds.any_of(found) if found else self._worlds.never
