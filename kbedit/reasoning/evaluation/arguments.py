"""From the values of premises, world by world, to what each rule gives."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Container
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.defeat.by_world import Pooling
from kbedit.reasoning.evaluation.cyclic.propagation import holds
from kbedit.reasoning.evaluation.tallies import reaching
from kbedit.reasoning.evaluation.yielding import ActiveWithOtherwise
from kbedit.reasoning.grounding.ground_rules import Conjunction, GroundRule
from kbedit.reasoning.grounding.ground_tallies import GroundTally
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.compiled_rules import DirectedRule, Source
from kbedit.reasoning.program.kinds import AdoptedRule, Constraint, Exclusion
from kbedit.reasoning.worlds.sets import Sides, Worlds

_SURE = Source("", 1.0, 0.0)


class Argument(NamedTuple):
    """A source, and the worlds in which its for and its against would reach the atom."""

    reach: Sides
    source: Source
    positive: bool  # whether its conclusion is the atom, rather than its denial
    ground: GroundRule | None = None


class Arguments(ABC):
    """The part of a circuit that reads rules. `looping` nodes are left to the loop's solver."""

    def __init__(self, worlds: Worlds) -> None:
        self.worlds = worlds
        self._drawn: dict[str, Sides] = {}

    @abstractmethod
    def value(self, node: Node) -> Sides:
        """Where it is true, and where it is false."""

    def draw(self, source: Source) -> Sides:
        if source.c == 1:
            return self.worlds.always, self.worlds.never
        if source.name not in self._drawn:
            self._drawn[source.name] = self.worlds.draw(*source)
        return self._drawn[source.name]

    def holds(self, literals: Conjunction, looping: Container[Node] = ()) -> int:
        return self.worlds.all_of(
            holds(self.worlds, form, self.value(node))
            for form, node in literals
            if node not in looping
        )

    def applies(self, ground: GroundRule, looping: Container[Node] = ()) -> int:
        if isinstance(ground, GroundTally):
            sets = [self.holds((term,)) for term in ground.terms]
            return reaching(self.worlds, sets, ground.weights, ground.threshold)
        premises = self.holds(ground.premises, looping)
        if not ground.exceptions:
            return premises
        return self.worlds.without(premises, self.worlds.any_of(map(self.holds, ground.exceptions)))

    def arguments(self, active: ActiveRules, looping: Container[Node] = ()) -> list[Argument]:
        found, pooling, rates = self._firing(active, looping)
        return found + self._pool(active, pooling.ranges(rates)) if pooling else found

    def _firing(
        self, active: ActiveRules, looping: Container[Node]
    ) -> tuple[list[Argument], Pooling | None, dict[DirectedRule, int]]:
        """The arguments that stand alone, the pooling of the rest, and where each rate fires."""
        found, pooling, firing = self._undefeated(active, looping)
        if isinstance(active, ActiveWithOtherwise) and active.settling:
            for place, each in enumerate(found):
                if each.ground and each.ground.directed.is_otherwise:
                    settled = self.settled(active, each.ground.directed, looping)
                    in_favour, against = (self.worlds.without(side, settled) for side in each.reach)
                    found[place] = each._replace(reach=(in_favour, against))
        return found, pooling, firing

    def settled(
        self, active: ActiveWithOtherwise, otherwise: DirectedRule, looping: Container[Node] = ()
    ) -> int:
        """Return the worlds in which the `otherwise` yields to a fact or a constraint."""
        said = [
            (each.ground.directed, self.evidence_of(each))
            for each in self._undefeated(active, looping)[0]
            if each.ground and each.ground in active.settling
        ]
        return active.settled(self.worlds, otherwise, said)

    def _undefeated(
        self, active: ActiveRules, looping: Container[Node]
    ) -> tuple[list[Argument], Pooling | None, dict[DirectedRule, int]]:
        worlds = self.worlds
        applies = {ground: self.applies(ground, looping) for ground in active.relevant}
        if not (active.contested or active.pooled):
            return [self.argument(g, applies[g], looping) for g in active.firing], None, {}
        defeats = active.defeats(worlds, applies.items())
        found = []
        rates: defaultdict[DirectedRule, list[int]] = defaultdict(list)
        for ground in active.firing:
            fires = applies[ground]
            if ground.directed in active.contested:
                fires = worlds.without(fires, defeats.where(ground.directed))
            if ground.instance in active.pooled:
                rates[ground.directed].append(fires)
                fires = worlds.without(fires, defeats.pooling.takes(ground.directed))
            if fires != worlds.never or ground.instance not in active.pooled:
                found.append(self.argument(ground, fires, looping))
        if not active.pooled:
            return found, None, {}
        firing = {rate: worlds.any_of(instances) for rate, instances in rates.items()}
        return found + self._conflict(active, defeats.pooling), defeats.pooling, firing

    def _conflict(self, active: ActiveRules, pooling: Pooling) -> list[Argument]:
        """Return the conflict among the facts and reasons in the pool, as evidence both ways."""
        if not (conflicts := pooling.conflicts()):
            return []
        parts, chances = zip(*conflicts, strict=True)
        [where] = self.worlds.below_by_case(f"clash {active.live[0].head.atom}", parts, [chances])
        # For an attribute it must be about some value, and any that a reason names will do.
        pooled = ((ground, ground.directed.compiled) for ground in active.pooled.values())
        about = next((g for g, own in pooled if not (own.is_rate or own.is_stated_rate)), None)
        return [Argument((where, self.worlds.never), _SURE, side, about) for side in (True, False)]

    def argument(self, ground: GroundRule, fires: int, looping: Container[Node] = ()) -> Argument:
        worlds, own = self.worlds, ground.directed.compiled
        in_favour = fires
        if ground.alternatives:
            in_favour = worlds.both(fires, self.holds(ground.alternatives, looping))
        if isinstance(own, AdoptedRule):
            derived = (
                worlds.all_of(self.draw(parent)[not says_for] for parent, says_for in group)
                for group in ground.derivations(own)
            )
            in_favour = worlds.both(in_favour, worlds.any_of(derived))
        is_one_sided = isinstance(own, Constraint) or isinstance(ground.directed, Exclusion)
        return Argument(
            (in_favour, worlds.never if is_one_sided else fires),
            ground.source if own.range != (1, 1) else _SURE,
            ground.directed.positive,
            ground,
        )

    def _pool(self, active: ActiveRules, ranges: list[tuple[int, Range]]) -> list[Argument]:
        """The rates as one source, which in each world has the cover of that world's ranges.

        One number is drawn for them all. It is for if under every low, against if over every high.
        """
        worlds = self.worlds
        ends = {end for _, each in ranges for end in each}
        below = worlds.below(f"cover {active.live[0].head.atom}", ends)
        not_for = worlds.any_of(worlds.without(where, below[low]) for where, (low, _) in ranges)
        not_against = worlds.any_of(worlds.both(where, below[high]) for where, (_, high) in ranges)
        anywhere = worlds.any_of(where for where, _ in ranges)
        return [
            Argument((worlds.without(anywhere, not_for), worlds.never), _SURE, True),
            Argument((worlds.without(anywhere, not_against), worlds.never), _SURE, False),
        ]

    def evidence_of(self, argument: Argument) -> Sides:
        first, second = map(self.worlds.both, argument.reach, self.draw(argument.source))
        return (first, second) if argument.positive else (second, first)
