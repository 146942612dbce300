"""In which worlds each rule at one atom is defeated, and by which rival.

The closed form asks this of bounds, and the circuit and the trace of sets of worlds.
"""

from collections.abc import Iterator
from itertools import chain

from kbedit.reasoning.defeat.classes import Frame
from kbedit.reasoning.defeat.nesting import EVERY_RULE, RuleSet
from kbedit.reasoning.defeat.overriding import Defeat, Overriding
from kbedit.reasoning.defeat.pooling import Pooling
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import DirectedRule


class Defeats:
    """A rule is defeated where it is overridden, and a rate also where pooling drops it."""

    def __init__(self, overriding: Overriding, frame: Frame, tick: Tick) -> None:
        self.overriding = overriding
        self.pooling = Pooling(overriding, frame, tick)
        self._defeated: dict[DirectedRule, int] = {}

    def of(self, rule: DirectedRule, among: RuleSet = EVERY_RULE) -> Iterator[Defeat]:
        yield from self.overriding.of(rule, among)
        yield from self.pooling.dropping(rule, among)

    def where(self, rule: DirectedRule) -> int:
        if rule not in self._defeated:
            dropped = (defeat.where for defeat in self.pooling.dropping(rule))
            sets = chain([self.overriding.where(rule)], dropped)
            self._defeated[rule] = self.overriding.worlds.any_of(sets)
        return self._defeated[rule]
