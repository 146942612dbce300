"""In which worlds each rule is overridden, or is too vague beside a more general one."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from kbedit.reasoning.defeat.ranking import Cause, Ranking
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.worlds.sets import Worlds


class Defeat(NamedTuple):
    rival: DirectedRule
    cause: Cause
    where: int  # a set of worlds


class Overriding:
    """`applies` gives the worlds in which each rule applies. A rule not in it never does."""

    def __init__(
        self, ranking: Ranking, worlds: Worlds, applies: Mapping[DirectedRule, int]
    ) -> None:
        self.ranking = ranking
        self.worlds = worlds
        self.applies = applies
        self._standing: dict[DirectedRule, int] = {}
        self._defeated: dict[DirectedRule, int] = {}

    def overriders(self, rule: DirectedRule) -> Iterator[Defeat]:
        for winner, cause in self.ranking.overriders.get(rule, {}).items():
            if winner in self.applies:
                yield Defeat(winner, cause, self.applies[winner])

    def of(self, rule: DirectedRule) -> Iterator[Defeat]:
        yield from self.overriders(rule)
        for general in self.ranking.sharper.get(rule, ()):
            yield Defeat(general, "vague", self.stands(general))

    def where(self, rule: DirectedRule) -> int:
        if rule not in self.ranking.overriders and rule not in self.ranking.sharper:
            return self.worlds.never
        if rule not in self._defeated:
            self._defeated[rule] = self.union(self.of(rule))
        return self._defeated[rule]

    def stands(self, rule: DirectedRule) -> int:
        """Where it applies and is not overridden."""
        applies = self.applies.get(rule, self.worlds.never)
        if rule not in self.ranking.overriders:
            return applies
        if rule not in self._standing:
            self._standing[rule] = self.worlds.without(applies, self.union(self.overriders(rule)))
        return self._standing[rule]

    def union(self, defeats: Iterable[Defeat]) -> int:
        return self.worlds.any_of(defeat.where for defeat in defeats)
