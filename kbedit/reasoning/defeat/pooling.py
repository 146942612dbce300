"""The rates at one atom as one source, world by world."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from kbedit.belief.ranges import Range
from kbedit.reasoning.defeat.classes import YES_NO, Frame, Pooled, pool
from kbedit.reasoning.defeat.nesting import EVERY_RULE, RuleSet
from kbedit.reasoning.defeat.overriding import Defeat, Overriding
from kbedit.reasoning.defeat.ranking import in_order
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.worlds.sets import BOUNDS

_ANY_RANGE = Range(0.25, 0.75)  # to bounds, every range with doubt on both sides is the same


class Pooling:
    """Where classes may be weighed against a reference, each set of them is pooled by itself.

    Elsewhere the answer is a cover. That needs no list of the sets, which doubles with each
    uncertain class.
    """

    def __init__(self, overriding: Overriding, frame: Frame, tick: Tick) -> None:
        self._overriding = overriding
        self._ranking = ranking = overriding.ranking
        self._worlds = worlds = overriding.worlds
        self._frame = frame
        self._tick = tick
        self._applies = {r: overriding.applies[r] for r in ranking.rates if r in overriding.applies}
        for reason in filter(self._applies.__contains__, ranking.promoted):
            self._applies[reason] = worlds.both(self._applies[reason], self.takes(reason))
        self._left = {r: worlds.without(a, overriding.where(r)) for r, a in self._applies.items()}
        self.weighed = self._with_a_reference() if frame is YES_NO else worlds.always
        self._covered = worlds.outside(self.weighed)

    def takes(self, rate: DirectedRule) -> int:
        """The worlds in which it counts through the pool, and not as a source of its own."""
        if rate not in self._ranking.promoted:
            return self._worlds.always
        applies, never = self._overriding.applies, self._worlds.never
        return self._worlds.any_of(applies.get(r, never) for r in self._ranking.promoted[rate])

    def _with_a_reference(self) -> int:
        """The worlds in which some class with several subclasses is above all that are left."""
        worlds, class_of, below = self._worlds, self._ranking.rates, self._ranking.subclasses
        if not below:
            return worlds.never
        nesting = self._ranking.nesting
        present = nesting.set_of({class_of[rate] for rate in self._left})
        left = [(nesting.bit[class_of[r]], w) for r, w in self._left.items() if w != worlds.never]

        def is_reference(rate: DirectedRule) -> int:
            subclasses = below.get(class_of[rate], 0) & present
            if subclasses.bit_count() < 2:
                return worlds.never
            others = (where for key, where in left if not key & subclasses)
            return worlds.without(self._applies[rate], worlds.any_of(others))

        return worlds.any_of(map(is_reference, self._applies))

    @cached_property
    def is_settled(self) -> bool:
        """Whether the same rates apply, and the same are left, in every world."""
        return {*self._applies.values(), *self._left.values()} <= {
            self._worlds.never,
            self._worlds.always,
        }

    def stages(self) -> tuple[dict[DirectedRule, int], ...]:
        """Where each rate applies, where it stands and where it is left, as `pool` takes them."""
        standing = {
            r: self._worlds.both(a, self._overriding.stands(r)) for r, a in self._applies.items()
        }
        return self._applies, standing, self._left

    def pools(self, within: int, most: int | None = None) -> Iterator[tuple[int, Pooled | None]]:
        """Each part of these worlds with its pool; or only the `most` likeliest parts."""
        stages = self.stages()
        sets = [where for stage in stages for where in stage.values()]
        for part, inside in self._worlds.partition(sets, within, most):
            self._tick()
            rates = ([rate for rate, where in stage.items() if where in inside] for stage in stages)
            yield part, pool(self._ranking, self._frame, *rates)

    @cached_property
    def weighed_pools(self) -> list[tuple[int, Pooled]]:
        if self.weighed == self._worlds.never or (self._worlds is BOUNDS and not self.is_settled):
            return []
        return [(where, found) for where, found in self.pools(self.weighed) if found]

    @cached_property
    def _dropped(self) -> dict[DirectedRule, dict[DirectedRule, list[int]]]:
        found: dict[DirectedRule, dict[DirectedRule, list[int]]] = {}
        for where, each in self.weighed_pools:
            for rate, rival in each.dropped.items():
                found.setdefault(rate, {}).setdefault(rival, []).append(where)
        return found

    def dropping(self, rule: DirectedRule, among: RuleSet = EVERY_RULE) -> Iterator[Defeat]:
        """The rates beside which this one is too vague to join the pool."""
        worlds = self._worlds
        for rival, parts in self._dropped.get(rule, {}).items():
            yield Defeat(rival, "vague", worlds.any_of(parts))
        if self._covered != worlds.never and rule.compiled.is_rate and rule.rate.counts:
            rivals = self._ranking.nesting.members(self._standing & among)
            for rival in in_order(r for r in rivals if self._ranking.drops(rule, r)):
                where = worlds.both(self._covered, self._overriding.stands(rival))
                yield Defeat(rival, "vague", where)

    @cached_property
    def _standing(self) -> RuleSet:
        """The rates that are not always overridden."""
        stands, never = self._overriding.stands, self._worlds.never
        return self._ranking.nesting.set_of(r for r in self._applies if stands(r) != never)

    def ranges(self, firing: Mapping[DirectedRule, int]) -> list[tuple[int, Range]]:
        """For a yes/no conclusion. In a world the pool is the cover of the ranges listed for it."""
        worlds = self._worlds
        found = [(worlds.both(where, self._covered), rate.range) for rate, where in firing.items()]
        found += ((where, each.ranges[0]) for where, each in self.weighed_pools)
        if worlds is BOUNDS and not self.is_settled:
            found.append((self.weighed, _ANY_RANGE))
        return [(where, each) for where, each in found if where != worlds.never]
