"""In which worlds each rule at one atom is defeated, and what the rates that are left give there.

The closed form asks this of bounds, and the circuit and the trace ask it of sets of worlds.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.reasoning.defeat.classes import YES_NO, Frame, Pooled
from kbedit.reasoning.defeat.nesting import EVERY_RULE, RuleSet
from kbedit.reasoning.defeat.precedence import Cause, Ranking, in_order
from kbedit.reasoning.defeat.weighing import pool
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.worlds.sets import BOUNDS, Worlds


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
        self.applying = ranking.nesting.set_of(applies)
        self._overridden: dict[DirectedRule, int] = {}
        self._defeated: dict[DirectedRule, int] = {}

    def of(self, rule: DirectedRule, among: RuleSet = EVERY_RULE) -> Iterator[Defeat]:
        for winner in in_order(self.ranking.overriders(rule, among & self.applying)):
            cause = self.ranking.cause(winner, rule)
            assert cause is not None
            yield Defeat(winner, cause, self.applies[winner])
        for general in in_order(self.ranking.sharper(rule, among)):
            yield Defeat(general, "vague", self.stands(general))

    def where(self, rule: DirectedRule) -> int:
        if rule not in self._defeated:
            found = self._where_overridden(rule)
            if found != self.worlds.always and rule in self.ranking.nesting.wider:
                vague = map(self.stands, self.ranking.sharper(rule, self.applying))
                found = self.worlds.any_of([found, self.worlds.any_of(vague)])
            self._defeated[rule] = found
        return self._defeated[rule]

    def stands(self, rule: DirectedRule) -> int:
        """Where it applies and is not overridden."""
        never = self.worlds.never
        applies, overridden = self.applies.get(rule, never), self._where_overridden(rule)
        return applies if overridden == never else self.worlds.without(applies, overridden)

    def _where_overridden(self, rule: DirectedRule) -> int:
        if rule not in self.ranking.challengers and rule not in self.ranking.stated:
            return self.worlds.never
        if rule not in self._overridden:
            self._overridden[rule] = self.worlds.any_of(self._overriding_sets(rule))
        return self._overridden[rule]

    def _overriding_sets(self, rule: DirectedRule) -> Iterator[int]:
        """Of the rules that apply in the same worlds, one overrider is enough."""
        among = self.applying
        while winner := next(self.ranking.overriders(rule, among), None):
            yield self.applies[winner]
            judged = self.ranking.nesting.bit[winner] - 1
            among &= ~(judged | self._by_worlds[self.applies[winner]])

    @cached_property
    def _by_worlds(self) -> dict[int, RuleSet]:
        found: defaultdict[int, RuleSet] = defaultdict(int)
        for rule, where in self.applies.items():
            found[where] |= self.ranking.nesting.bit.get(rule, 0)
        return found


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
