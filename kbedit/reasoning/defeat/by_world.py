"""In which worlds each rule at one atom is defeated, and what the rates that are left give there.

The closed form asks this of bounds, and the circuit and the trace ask it of sets of worlds.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.reasoning.defeat.classes import YES_NO, Frame, Pooled
from kbedit.reasoning.defeat.open_families import OpenFamily
from kbedit.reasoning.defeat.precedence import Cause, Ranking, in_order
from kbedit.reasoning.defeat.specificity import EVERY_RULE, RuleSet
from kbedit.reasoning.defeat.support import supported_pool
from kbedit.reasoning.defeat.weighing import pool
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.worlds.sets import BOUNDS, Worlds


class Defeat(NamedTuple):
    rival: DirectedRule
    cause: Cause
    where: int  # a set of worlds


class Overriding:
    """`applies` gives the worlds in which each rule applies. A rule not in it never does.

    The `yielding` rules override a rate only where the base says so.
    """

    def __init__(
        self,
        ranking: Ranking,
        worlds: Worlds,
        applies: Mapping[DirectedRule, int],
        yielding: RuleSet = 0,
    ) -> None:
        self._yielding = yielding
        self.ranking = ranking
        self.worlds = worlds
        self.applies = applies
        self.applying = ranking.nesting.set_of(applies)
        self._overridden: dict[DirectedRule, int] = {}
        self._defeated: dict[DirectedRule, int] = {}
        # An open class applies only where its family counts.
        families = (OpenFamily(each, ranking, worlds, applies) for each in ranking.families)
        self.family_of = {rule: family for family in families for rule in family.members}
        if self.family_of:
            counting = {r: worlds.both(applies[r], f.counts) for r, f in self.family_of.items()}
            self.applies = {**applies, **counting}

    def of(self, rule: DirectedRule, among: RuleSet = EVERY_RULE) -> Iterator[Defeat]:
        if family := self.family_of.get(rule):
            idle = self.worlds.outside(family.counts)
            yield from (Defeat(other, "specific", idle) for other in family.deciding())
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
        if family := self.family_of.get(rule):
            return self.worlds.outside(family.counts)
        if rule not in self.ranking.challengers and rule not in self.ranking.stated:
            return self.worlds.never
        if rule not in self._overridden:
            self._overridden[rule] = self.worlds.any_of(self._overriding_sets(rule))
        return self._overridden[rule]

    def _overriding_sets(self, rule: DirectedRule) -> Iterator[int]:
        """Of the rules that apply in the same worlds, one overrider is enough."""
        among = self.applying
        if self._yielding and rule in self.ranking.rates:
            among &= ~self._yielding | self.ranking.stated.get(rule, 0)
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


# For each fact and reason that may be the start, the worlds in which each of its sources applies.
Support = Mapping[DirectedRule, Sequence[int]]

# Where each rate applies, where it is not overridden, and where it is not defeated at all.
_Stages = tuple[dict[DirectedRule, int], dict[DirectedRule, int], dict[DirectedRule, int]]


class Pooling:
    """Where classes may be weighed against a reference, each set of them is pooled by itself.

    So is each set of facts and reasons that take the reference's place. Elsewhere the answer is a
    cover. That needs no list of the sets, which doubles with each uncertain class.
    """

    def __init__(
        self, overriding: Overriding, frame: Frame, tick: Tick, support: Support | None = None
    ) -> None:
        self._overriding = self._among_rates = overriding
        self._ranking = ranking = overriding.ranking
        self._worlds = worlds = overriding.worlds
        self._frame = frame
        self._tick = tick
        self._applies = {r: overriding.applies[r] for r in ranking.rates if r in overriding.applies}
        self._applies |= dict.fromkeys(ranking.stand_ins, worlds.always)
        self._left = self._left_for_support = self._left_by(overriding)
        self.weighed = self._with_a_reference() if frame is YES_NO else worlds.always
        self._unweighed = worlds.outside(self.weighed)  # whatever support there is
        self._taken: dict[DirectedRule, int] = {}
        self._sources: dict[DirectedRule, list[int]] = {}  # where 1 or more fire, 2 or more, ...
        self._supported = worlds.never
        if support:
            self._take(support)
        self._covered = worlds.outside(self.weighed)

    def takes(self, rule: DirectedRule) -> int:
        """Return the worlds in which it counts through the pool, and not as a source of its own."""
        return (
            self._worlds.always
            if rule in self._ranking.rates
            else self._taken.get(rule, self._worlds.never)
        )

    def _left_by(self, overriding: Overriding) -> dict[DirectedRule, int]:
        worlds, applies = self._worlds, self._overriding.applies  # a stand-in may not apply
        return {
            r: worlds.without(applies.get(r, worlds.never), overriding.where(r))
            for r in self._applies
        }

    def _take(self, support: Support) -> None:
        """Take each fact and reason where a class above it holds every rate that is left."""
        worlds, ranking, nesting = self._worlds, self._ranking, self._ranking.nesting
        self._among_rates = Overriding(
            ranking, worlds, self._overriding.applies, nesting.set_of(support)
        )
        left = self._left_for_support = self._left_by(self._among_rates)

        @cache
        def holds_all(rate: DirectedRule) -> int:
            key = ranking.rates[rate]
            held = ranking.subclasses.get(key, 0) | nesting.bit[key]
            others = (
                where for r, where in left.items() if not nesting.bit[ranking.rates[r]] & held
            )
            return worlds.without(self._applies[rate], worlds.any_of(others))

        any_left = worlds.any_of(left.values())
        widest_first = sorted(
            self._applies, key=lambda rate: nesting.wider.get(rate, 0).bit_count()
        )
        for rule, sources in support.items():
            wider = ranking.above(rule) if rule.compiled.rule else EVERY_RULE
            above = worlds.any_of(holds_all(r) for r in widest_first if nesting.bit[r] & wider)
            taken = self._taken[rule] = worlds.both(above, any_left)
            fires = worlds.without(taken, self._overriding.where(rule))
            if fires != worlds.never:
                self._sources[rule] = [worlds.both(fires, each) for each in self._counted(sources)]
        self._supported = worlds.any_of(each[0] for each in self._sources.values() if each)
        self.weighed = worlds.either(self.weighed, self._supported)

    def _counted(self, sets: Sequence[int]) -> list[int]:
        """Return the worlds in one or more of the sets, those in two or more, and so on."""
        worlds, found = self._worlds, list[int]()
        for each in (each for each in sets if each != worlds.always):
            self._tick()
            pairs = zip([*found, worlds.never], [worlds.always, *found], strict=True)
            grown = (worlds.either(already, worlds.both(fewer, each)) for already, fewer in pairs)
            found = [where for where in grown if where != worlds.never]
        return [worlds.always] * sets.count(worlds.always) + found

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
        """Whether every world has the same rates applying, the same left, and the same support."""
        sets = {*self._applies.values(), *self._left.values()}
        if self._sources:
            sets.update(self._left_for_support.values(), *self._sources.values())
        return sets <= {self._worlds.never, self._worlds.always}

    def stages(self, for_support: bool = False) -> _Stages:
        overriding = self._among_rates if for_support else self._overriding
        standing = {r: self._worlds.both(a, overriding.stands(r)) for r, a in self._applies.items()}
        return self._applies, standing, self._left_for_support if for_support else self._left

    def pools(self, within: int, most: int | None = None) -> Iterator[tuple[int, Pooled | None]]:
        """Yield each part of these worlds with its pool; or only the `most` likeliest parts."""
        worlds, ranking, frame = self._worlds, self._ranking, self._frame
        for is_supported in (False, True) if self._sources else (False,):
            where = (worlds.both if is_supported else worlds.without)(within, self._supported)
            stages = self.stages(is_supported)
            sets = [each for stage in stages for each in stage.values()]
            sets += chain(*self._sources.values()) if is_supported else ()
            for part, inside in worlds.partition(sets, where, most):
                self._tick()
                applying, standing, left = (
                    [r for r, w in s.items() if w in inside] for s in stages
                )
                if is_supported:
                    counts = ((r, sum(w in inside for w in s)) for r, s in self._sources.items())
                    sources = {rule: count for rule, count in counts if count}
                    yield part, supported_pool(ranking, frame, applying, standing, left, sources)
                else:
                    yield part, pool(ranking, frame, applying, standing, left)

    @cached_property
    def weighed_pools(self) -> list[tuple[int, Pooled]]:
        if self.weighed == self._worlds.never or (self._worlds is BOUNDS and not self.is_settled):
            return []
        return [(where, found) for where, found in self.pools(self.weighed) if found]

    def conflicts(self) -> list[tuple[int, float]]:
        """Return each set of worlds whose facts and reasons conflict, with the chance of that."""
        starts = ((where, each.start) for where, each in self.weighed_pools)
        return [(where, start.conflict) for where, start in starts if start and start.conflict]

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
        # A rate that rests on its own conclusion is in no pool, so support changes nothing for it.
        covered = self._covered if rule in self._applies else self._unweighed
        if covered != worlds.never and rule.compiled.is_rate and rule.rate.counts:
            rivals = self._ranking.nesting.members(self._standing & among)
            for rival in in_order(r for r in rivals if self._ranking.drops(rule, r)):
                where = worlds.both(covered, self._overriding.stands(rival))
                yield Defeat(rival, "vague", where)

    @cached_property
    def _standing(self) -> RuleSet:
        """The rates that are not always overridden."""
        stands, never = self._overriding.stands, self._worlds.never
        return self._ranking.nesting.set_of(r for r in self._applies if stands(r) != never)

    def ranges(self, firing: Mapping[DirectedRule, int]) -> list[tuple[int, Range]]:
        """For a yes/no conclusion. In a world the pool is the cover of the ranges listed for it."""
        worlds = self._worlds
        rates = (each for each in firing.items() if each[0] in self._ranking.rates)
        found = [(worlds.both(where, self._covered), rate.range) for rate, where in rates]
        found += ((where, each.ranges[0]) for where, each in self.weighed_pools)
        if worlds is BOUNDS and not self.is_settled:
            found.append((self.weighed, _ANY_RANGE))
        return [(where, each) for where, each in found if where != worlds.never]


class Defeats:
    """A rule is defeated where it is overridden, and a rate also where pooling drops it."""

    def __init__(self, overriding: Overriding, frame: Frame, tick: Tick, support: Support) -> None:
        self.overriding = overriding
        self.pooling = Pooling(overriding, frame, tick, support)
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
