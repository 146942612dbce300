"""Pooling for many cases at once, where each rate surely applies to a case or surely does not.

Such cases differ only as worlds do, so defeat is worked out once, with one bit for each case.
"""

from collections.abc import Iterator, Mapping
from itertools import compress, repeat

from kbedit.belief.ranges import Belief
from kbedit.reasoning.defeat.classes import Frame, Pooled, pool
from kbedit.reasoning.defeat.overriding import Overriding
from kbedit.reasoning.defeat.pooling import Pooling
from kbedit.reasoning.defeat.ranking import Ranking
from kbedit.reasoning.pacing import no_tick
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.worlds.sets import Sides, Worlds

_DIGITS = bytes.maketrans(b"01", b"\0\1")


class _Cases(Worlds):
    def __init__(self, count: int) -> None:
        self.count, self.never, self.always = count, 0, (1 << count) - 1

    def both(self, a: int, b: int) -> int:
        return a & b

    def outside(self, a: int) -> int:
        return a ^ self.always

    def chance(self, a: int) -> float:
        return a.bit_count() / self.count

    def draw(self, name: str, c: float, d: float) -> Sides:
        raise TypeError("nothing in these cases is left to chance")

    def normalised(self, evidence: Sides) -> Belief:
        raise TypeError("each of these cases has a belief of its own")

    def transposed(self, sets: Mapping[DirectedRule, int]) -> Iterator[list[DirectedRule]]:
        """For each case, the rules whose sets it is in."""
        flags = (f"{s:0{self.count}b}".encode().translate(_DIGITS)[::-1] for s in sets.values())
        rows = zip(*flags, strict=True) if sets else repeat((), self.count)
        return (list(compress(sets, row)) for row in rows)


def pool_each(
    ranking: Ranking, frame: Frame, applies: Mapping[DirectedRule, int], count: int
) -> Iterator[Pooled | None]:
    """Bit n of a rate's number says whether it applies to the nth case."""
    cases = _Cases(count)
    stages = Pooling(Overriding(ranking, cases, applies), frame, no_tick).stages()
    for rates in zip(*map(cases.transposed, stages), strict=True):
        yield pool(ranking, frame, *rates)
