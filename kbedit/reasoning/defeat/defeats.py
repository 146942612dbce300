"""In which worlds each rule at one atom is defeated, and by which rival.

The closed form asks this of bounds, and the circuit and the trace of sets of worlds.
"""

from collections.abc import Iterator

from kbedit.reasoning.defeat.classes import Frame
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

    def of(self, rule: DirectedRule) -> Iterator[Defeat]:
        yield from self.overriding.of(rule)
        yield from self.pooling.dropping(rule)

    def where(self, rule: DirectedRule) -> int:
        if rule not in self._defeated:
            self._defeated[rule] = self.overriding.union(self.of(rule))
        return self._defeated[rule]
