"""Exact sets of worlds, as a binary decision diagram."""

from collections.abc import Collection
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import Any

from kbedit.belief.dempster import ALMOST_CERTAIN, ignorance
from kbedit.belief.ranges import CONTRADICTION, Belief
from kbedit.reasoning.pacing import Tick, no_tick
from kbedit.reasoning.worlds.sets import OverBudget, Sides, Worlds


class DecisionDiagram(Worlds):
    """A set is twice the index of a vertex, plus one if it is that vertex's complement.

    Later variables sit nearer the top, so that adding a source to what is built costs one vertex.
    The count of steps depends on the operations alone, never on the machine.
    """

    always, never = 0, 1
    most_parts = 4096  # sets of classes that may apply; with more, the belief is sampled

    def __init__(self, budget: int, tick: Tick = no_tick) -> None:
        self.tick = tick
        self.steps = 0
        self._budget = budget
        self._vertices = [(-1, 0, 0)]  # variable, then where it is false and where it is true
        self._unique: dict[tuple[int, int, int], int] = {}
        self._products: dict[int, int] = {}  # by both sets, packed into one integer
        self._variables: dict[str, int] = {}
        self._cuts: dict[str, dict[float, int]] = {}  # for each number drawn, where it is below
        self._odds: list[tuple[float, float]] = []
        self._chances: list[float] = [1.0, 0.0]

    def outside(self, a: int) -> int:
        return a ^ 1

    def both(self, a: int, b: int) -> int:
        vertices, products = self._vertices, self._products
        results: list[int] = []
        # A third member is the variable on which the last two results are to be joined.
        work: list[tuple[int, int, int | None]] = [(a, b, None)]
        while work:
            a, b, variable = work.pop()
            if variable is not None:
                high = results.pop()
                results[-1] = products[a << 32 | b] = self._vertex(variable, results[-1], high)
                continue
            if a > b:
                a, b = b, a
            if a == 0 or a == b:
                results.append(b)
            elif a == 1 or a ^ b == 1:
                results.append(1)
            elif (known := products.get(a << 32 | b)) is not None:
                results.append(known)
            else:
                self.steps += 1
                if self.steps > self._budget:
                    raise OverBudget
                if not self.steps % 1024:
                    self.tick()
                a_top, a_low, a_high = vertices[a >> 1]
                b_top, b_low, b_high = vertices[b >> 1]
                a_low, a_high = (a, a) if a_top < b_top else (a_low ^ a & 1, a_high ^ a & 1)
                b_low, b_high = (b, b) if b_top < a_top else (b_low ^ b & 1, b_high ^ b & 1)
                work += (a, b, max(a_top, b_top)), (a_high, b_high, None), (a_low, b_low, None)
        return results[0]

    def _vertex(self, variable: int, low: int, high: int) -> int:
        if low == high:
            return low
        flip = high & 1
        vertex = variable, low ^ flip, high ^ flip
        found = self._unique.get(vertex)
        if found is None:
            found = self._unique[vertex] = 2 * len(self._vertices)
            self._vertices.append(vertex)
        return found ^ flip

    def coin(self, name: str, heads: float, tails: float) -> int:
        """The worlds where a coin with these odds lands heads."""
        if not heads or not tails:
            return self.always if heads else self.never
        odds = tails / (heads + tails), heads / (heads + tails)
        variable = self._variables.setdefault(name, len(self._odds))
        if variable == len(self._odds):
            self._odds.append(odds)
        elif self._odds[variable] != odds:
            self._odds[variable] = odds
            del self._chances[2:]
        return self._vertex(variable, self.never, self.always)

    def draw(self, name: str, c: float, d: float) -> Sides:
        neither = ignorance(c, d)
        against = self.coin(name + " against", d, neither)
        in_favour = self.coin(name + " for", c, d + neither)
        return in_favour, self.without(against, in_favour)

    def below(self, name: str, points: Collection[float]) -> dict[float, int]:
        """Points that are new divide the gaps between those asked before, so it is one number."""
        cuts = self._cuts.setdefault(name, {0.0: self.never, 1.0: self.always})
        new = sorted(point for point in points if point not in cuts)
        for start, end in pairwise(sorted(cuts)) if new else ():
            inside = [point for point in new if start < point < end]
            steps = list(pairwise([start, *inside]))
            # The lowest step goes on top, where it settles all the others at once.
            coins = [self.coin(f"{name} {a} {b}", b - a, end - b) for a, b in reversed(steps)]
            for point, lower in zip(inside, accumulate(reversed(coins), self.either), strict=True):
                cuts[point] = self.either(cuts[start], self.both(cuts[end], lower))
        return {point: cuts[min(point, 1.0)] for point in sorted(points)}

    def chance(self, a: int) -> float:
        if a > 1:
            self._weigh(self._chances, self._odds)
        return min(self._chances[a], ALMOST_CERTAIN) if a else 1.0

    def _weigh(self, chances: list[Any], odds: list[Any]) -> None:
        """Extend the chances to every set. Complements get their own sums, losing no digits."""
        for variable, low, high in self._vertices[len(chances) // 2 :]:
            tails, heads = odds[variable]
            chances.append(tails * chances[low] + heads * chances[high])
            chances.append(tails * chances[low ^ 1] + heads * chances[high ^ 1])

    def normalised(self, evidence: Sides) -> Belief:
        clash = self.both(*evidence)
        if clash == self.always:
            return CONTRADICTION
        agreeing = self.outside(clash)
        parts = [self.both(side, agreeing) for side in evidence]
        conflict = self.chance(clash)
        chances: list[Any] = self._chances
        if self.chance(agreeing) < 1e-250:
            # Thousands of clashing sources would underflow a float.
            chances = [Decimal(1), Decimal(0)]
            self._weigh(chances, [tuple(map(Decimal, odds)) for odds in self._odds])
        else:
            self._weigh(chances, self._odds)
        c, d = (
            1.0
            if part == agreeing
            else min(float(chances[part] / chances[agreeing]), ALMOST_CERTAIN)
            for part in parts
        )
        return Belief(c, d, conflict)
