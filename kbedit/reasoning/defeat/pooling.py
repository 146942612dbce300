"""Rates for one atom are pooled into one source."""

from collections.abc import Callable, Collection, Iterator, Mapping

from kbedit.belief.ranges import Range
from kbedit.reasoning.defeat.precedence import Defeat, Ranking, too_vague
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.worlds.sets import Worlds


class Pooling:
    """`stands` gives the worlds in which a rule applies and is not overridden."""

    def __init__(
        self,
        ranking: Ranking,
        worlds: Worlds,
        applying: Collection[DirectedRule],
        stands: Callable[[DirectedRule], int],
    ) -> None:
        self._rates = ranking.rates
        self._worlds = worlds
        self._counted = [rate for rate in ranking.rates if rate in applying]
        self._stands = stands

    def dropping(self, rule: DirectedRule) -> Iterator[Defeat]:
        """The counted rules beside which this one is too vague to join the pool."""
        for rival in self._counted if rule in self._rates else ():
            if too_vague(rule, rival):
                yield Defeat(rival, "vague", self._stands(rival))

    def ranges(self, firing: Mapping[DirectedRule, int]) -> list[tuple[int, Range]]:
        """In each world, the pool says the cover of the ranges that are listed for that world."""
        return [(where, rate.range) for rate, where in firing.items()]
