"""Sets of worlds. Each way of holding them gives the same few operations."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from heapq import nlargest
from itertools import accumulate, pairwise
from math import inf

from kbedit.belief.ranges import CONTRADICTION, FALSE, TRUE, UNKNOWN, Belief

# The worlds in which something is true, or has evidence for it, and the same for false.
Sides = tuple[int, int]


class OverBudget(Exception):
    """An exact computation is too long, and must give way to samples."""


class Worlds(ABC):
    """A set of worlds is an int, whose meaning is up to the subclass."""

    never: int
    always: int
    most_parts = inf  # in a partition

    @abstractmethod
    def both(self, a: int, b: int) -> int: ...

    @abstractmethod
    def outside(self, a: int) -> int: ...

    @abstractmethod
    def draw(self, name: str, c: float, d: float) -> Sides:
        """Where an independent source says for and against. One name is one source."""

    @abstractmethod
    def chance(self, a: int) -> float: ...

    @abstractmethod
    def normalised(self, evidence: Sides) -> Belief:
        """The belief of an atom with this evidence, by Dempster's normalisation."""

    def below(self, name: str, points: Collection[float]) -> dict[float, int]:
        """For one number drawn evenly from 0 to 1: where it falls below each point."""
        return {point: self.draw(name, point, 0)[0] for point in points}

    def below_by_case(
        self, name: str, cases: Sequence[int], points: Sequence[Sequence[float]]
    ) -> list[int]:
        """Like `below`, where each point has a height for each of some disjoint sets of worlds."""
        below = self.below(name, {min(height, 1.0) for point in points for height in point})
        return [
            self.any_of(self.both(w, below[min(h, 1.0)]) for w, h in zip(cases, point, strict=True))
            for point in points
        ]

    def drawn_from(self, name: str, sets: Sequence[int], within: int) -> list[int]:
        """The sets, with every world made like one drawn from those within."""
        parts = self.partition(sets, within)
        totals = list(accumulate(self.chance(part) for part, _ in parts))
        points = [total / totals[-1] if totals[-1] else 1.0 for total in totals]
        below = self.below(name, set(points))
        ends = pairwise([self.never, *map(below.__getitem__, points)])
        draws = [
            (self.without(upper, lower), part[1])
            for (lower, upper), part in zip(ends, parts, strict=True)
        ]
        return [self.any_of(w for w, inside in draws if each in inside) for each in sets]

    def redrawn(self, name: str, sets: Sequence[int], conflict: int) -> list[int]:
        """The sets, with each world of conflict made like one drawn from the other worlds."""
        return self.replaced(sets, self.drawn_from(name, sets, self.outside(conflict)), conflict)

    def replaced(self, sets: Iterable[int], fresh: Iterable[int], where: int) -> list[int]:
        """Each set, but in these worlds its fresh one."""
        return [
            self.either(self.without(old, where), self.both(new, where))
            for old, new in zip(sets, fresh, strict=True)
        ]

    def either(self, a: int, b: int) -> int:
        return self.outside(self.both(self.outside(a), self.outside(b)))

    def without(self, a: int, b: int) -> int:
        return self.both(a, self.outside(b))

    def all_of(self, sets: Iterable[int]) -> int:
        # In pairs, so that no set is combined again for each one that follows it.
        level = list(sets) or [self.always]
        while len(level) > 1:
            pairs = map(self.both, level[0::2], level[1::2])
            level = [*pairs, *level[len(level) // 2 * 2 :]]
        return level[0]

    def any_of(self, sets: Iterable[int]) -> int:
        """It looks no further than a set that holds every world."""
        outsides = []
        for each in sets:
            if each == self.always:
                return each
            if each != self.never:
                outsides.append(self.outside(each))
        return self.outside(self.all_of(outsides)) if outsides else self.never

    def partition(
        self, sets: Iterable[int], within: int, most: int | None = None
    ) -> list[tuple[int, frozenset[int]]]:
        """Split some worlds into parts that no set divides, each with the sets that it is in.

        With `most`, only about the likeliest parts are kept.
        """
        parts = [(within, frozenset([self.always]))] if within != self.never else []
        for each in dict.fromkeys(sets):
            if each in (self.always, self.never):
                continue
            split = []
            for part, inside in parts:
                common = self.both(part, each)
                if common != self.never:
                    split.append((common, inside | {each}))
                if common != part:
                    split.append((self.without(part, each), inside))
            if most and len(split) > most:
                split = nlargest(most, split, key=lambda part: self.chance(part[0]))
            if len(parts := split) > self.most_parts:
                raise OverBudget
        return parts


class Bounds(Worlds):
    """Knows only never, sometimes and always: enough to keep what is sure out of an estimate."""

    never, sometimes, always = 0, 1, 2

    def both(self, a: int, b: int) -> int:
        return min(a, b)

    def without(self, a: int, b: int) -> int:
        return min(a, 2 - b)

    def outside(self, a: int) -> int:
        return self.always - a

    def draw(self, name: str, c: float, d: float) -> Sides:
        return (c > 0) + (c >= 1), (d > 0) + (d >= 1)

    def chance(self, a: int) -> float:
        return a / self.always

    def normalised(self, evidence: Sides) -> Belief:
        sure = {(0, 0): UNKNOWN, (2, 0): TRUE, (0, 2): FALSE, (2, 2): CONTRADICTION}
        c, d = (0.5 * bool(side) for side in evidence)
        return sure.get(evidence) or Belief(c, d, error=0.5)


BOUNDS = Bounds()
