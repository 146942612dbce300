"""The ground rules of one atom that matter, once all that is the same in every world is settled."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from functools import cached_property

from kbedit.belief.dempster import combine
from kbedit.belief.ranges import Belief, Range, cover
from kbedit.reasoning.defeat.by_world import Defeats, Overriding
from kbedit.reasoning.defeat.classes import YES_NO, Frame, Pooled, RateClass
from kbedit.reasoning.defeat.precedence import Ranking
from kbedit.reasoning.defeat.support import may_start, overriding_suffices
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.ground_tallies import GroundTally
from kbedit.reasoning.grounding.relations import Instance, Node, basis
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.pacing import Tick, no_tick, paced
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.implicit_rules import implicit_rate
from kbedit.reasoning.program.kinds import AdoptedRule, Disjunction, ModelValue, ValueReading
from kbedit.reasoning.worlds.sets import BOUNDS, Worlds

MODEL = "the probability model"

# The (c, d) of each source, by its instance, or by None for the pooled rates.
Contributions = dict[Instance | None, tuple[float, float]]


class ActiveRules:
    """`looping` holds the nodes of the loop that the atom is in, whose beliefs are not yet known.

    A rule *applies* where its premises hold and no exception does, and *fires* where it applies
    and is not defeated.
    """

    def __init__(
        self,
        ground_rules: list[GroundRule],
        ranking: Ranking,
        looping: Container[Node] = (),
        tick: Tick = no_tick,
        frame: Frame = YES_NO,
    ) -> None:
        self.all_rules = ground_rules
        self.ranking = ranking
        self.frame = frame
        self._tick = tick
        self.live = [s for each in paced(ground_rules, tick) if (s := each.simplified(looping))]
        # A rule that rests on its own conclusion cannot defeat others before that is known.
        self.circular = {
            each.instance
            for each in (self.live if looping else ())
            if any(node in looping for node in each.inputs())
        }
        if self.circular or ranking.families:
            self._leave_out_idle_classes()
        self.defeated: set[DirectedRule] = set()  # in every world
        self.contested: set[DirectedRule] = set()  # in some worlds
        self.rivals: set[DirectedRule] = set()  # those that decide in which
        is_weighed = False
        self._support = self._supporting() if ranking.rates else {}
        if ranking.is_contested or self._support or (ranking.rates and frame is not YES_NO):
            is_weighed = self._bounded.pooling.weighed != BOUNDS.never
            self._settle_defeats(is_weighed)
        self.firing = [g for g in self.live if not g.cut and g.directed not in self.defeated]
        self.pooled: dict[Instance, GroundRule] = {}
        if ranking.rates:
            # A reference is usually overridden, and is part of the pool all the same.
            rates = (
                g for g in (self.live if is_weighed else self.firing) if g.directed in ranking.rates
            )
            pooled = {g.instance: g for g in rates if not g.cut and g.instance not in self.circular}
            for ground in (g for g in self.firing if g.instance in self._support):
                if self._bounded.pooling.takes(ground.directed) != BOUNDS.never:
                    pooled[ground.instance] = ground
            self.pooled = pooled if is_weighed or len(pooled) > 1 else {}
        self.relevant = self.firing
        if self.rivals:
            kept = set(self.firing)
            self.relevant = [g for g in self.live if g in kept or g.directed in self.rivals]

    def _supporting(self) -> dict[Instance, GroundRule]:
        """Return the facts and reasons that may take the place of the rates' reference."""
        ranking = self.ranking
        usable = [g for g in self.live if not g.cut and g.instance not in self.circular]
        found = {g.instance: g for g in usable if may_start(g.directed, ranking)}
        rates = {g.directed for g in usable if g.directed in ranking.rates} if found else ()
        reasons = {instance[0] for instance in found}
        if not rates or (self.frame is YES_NO and overriding_suffices(reasons, rates, ranking)):
            return {}
        return found

    def _leave_out_idle_classes(self) -> None:
        """Drop the classes that nobody wrote where they rest on the atom, or never count."""
        usable = [ground for ground in self.live if ground.instance not in self.circular]
        applies = {ground.directed: BOUNDS.sometimes for ground in usable}
        applies |= {g.directed: BOUNDS.always for g in usable if not (g.premises or g.exceptions)}
        families = Overriding(self.ranking, BOUNDS, applies).family_of
        idle = {rule for rule, family in families.items() if family.counts == BOUNDS.never}
        self.live = [
            ground
            for ground in self.live
            if ground.directed not in idle
            and not (ground.instance in self.circular and implicit_rate(ground.directed))
        ]

    def defeats(self, worlds: Worlds, applies: Iterable[tuple[GroundRule, int]]) -> Defeats:
        """Who is defeated where, given the worlds in which these ground rules apply.

        Those that apply in every world may be left out.
        """
        known = {g.instance: where for g, where in applies if g.instance not in self.circular}
        for ground in self.live:
            if not (ground.premises or ground.exceptions or ground.instance in self.circular):
                known[ground.instance] = worlds.always
        instances: defaultdict[DirectedRule, list[int]] = defaultdict(list)
        for instance, where in known.items():
            instances[instance[0]].append(where)
        unions = {r: s[0] if len(s) == 1 else worlds.any_of(s) for r, s in instances.items()}
        # Mirror images are one source.
        sources: dict[DirectedRule, dict[object, int]] = {}
        for instance in filter(known.__contains__, self._support):
            own, name = sources.setdefault(instance[0], {}), basis(instance)
            own[name] = worlds.either(own.get(name, worlds.never), known[instance])
        support = {rule: list(own.values()) for rule, own in sources.items()}
        return Defeats(Overriding(self.ranking, worlds, unions), self.frame, self._tick, support)

    @cached_property
    def _bounded(self) -> Defeats:
        uncertain = (ground for ground in self.live if ground.premises or ground.exceptions)
        return self.defeats(BOUNDS, ((ground, BOUNDS.sometimes) for ground in uncertain))

    def _settle_defeats(self, is_weighed: bool) -> None:
        defeats = self._bounded
        uncut = {ground.directed for ground in self.live if not ground.cut}
        is_open = is_weighed and not defeats.pooling.is_settled
        nesting, deciding = self.ranking.nesting, 0
        for rule in paced({ground.directed: None for ground in self.live}, self._tick):
            where = defeats.where(rule)
            # While any rate is in doubt, so is the reference, and whom that leaves too vague.
            is_in_doubt = is_open and rule in self.ranking.rates
            if is_in_doubt:
                self.rivals.add(rule)
            if where == BOUNDS.always:
                self.defeated.add(rule)
            elif is_in_doubt or (where == BOUNDS.sometimes and rule in uncut):
                self._tick()
                self.contested.add(rule)
                found = {each.rival for each in defeats.of(rule, ~deciding) if each.where}
                deciding |= nesting.set_of(found)
        self.rivals.update(nesting.members(deciding))
        others = defeats.overriding.applying & ~nesting.set_of(self.rivals)
        self.rivals.update([w for r in self.rivals for w in self.ranking.overriders(r, others)])

    @cached_property
    def fired(self) -> set[Instance]:
        return {ground.instance for ground in self.firing}

    def inputs(self) -> list[Node]:
        """The uncertain nodes that it reads, once for each time that it reads them."""
        return [node for ground in self.relevant for node in ground.inputs()]

    def common_sources(self) -> set[object]:
        """Its own sources that bear on other nodes too."""
        found: set[object] = set()
        for ground in self.relevant:
            own = ground.directed.compiled
            if isinstance(own, ModelValue):
                found.add(MODEL)
            elif isinstance(own, AdoptedRule):
                found.update(s.name for group in ground.derivations(own) for s, _ in group)
            elif (own.cited or isinstance(own, Disjunction)) and not own.strength.is_certain:
                found.add(ground.source.name)
        return found

    def mirrored_sources(self) -> set[object]:
        """Those of several rules here: mirror images whose exceptions differ, or alternatives."""
        ways = [g.source.name for g in self.firing if g.directed.compiled.has_alternatives]
        found: set[object] = {name for name in ways if ways.count(name) > 1}
        mirrored = [g for g in self.firing if g.directed.compiled.has_mirror_images]
        if len(mirrored) < 2:
            return found
        counts = Counter(basis(ground.instance) for ground in mirrored)
        return found | {
            ground.source.name for ground in mirrored if counts[basis(ground.instance)] > 1
        }

    @property
    def holder(self) -> Node | None:
        """For a value of an attribute, the node that it reads its belief from."""
        if self.live and isinstance(self.live[0].directed.compiled, ValueReading):
            return self.all_rules[0].premises[0][1]
        return None

    def contributions(self) -> Contributions | None:
        """What each source gives if the inputs are independent, or None if that is not enough."""
        if self.contested or self.mirrored_sources():
            return None
        if self._support and self._bounded.pooling.conflicts():
            return None
        found: Contributions = {}
        for ground in paced(self.firing, self._tick):
            if isinstance(ground.directed.compiled, AdoptedRule):
                return None
            if isinstance(ground, GroundTally) and not ground.has_closed_form:
                return None
            if ground.instance not in self.pooled:
                found[ground.instance] = ground.evidence()
        if not self.pooled:
            return found
        if settled := self.pooled_range():
            found[None] = settled.evidence
            return found
        rate, *others = {ground.directed for ground in self.pooled.values()}
        if others or self.rivals:
            return None
        # One rate, which counts once where any of its instances applies.
        applies = combine([(ground.chance(), 0.0) for ground in self.pooled.values()]).c
        found[None] = applies * rate.evidence[0], applies * rate.evidence[1]
        return found

    def pooled_range(self) -> Range | None:
        """What the rates say together, if that is the same in every world."""
        rates = self.pooled.values()
        if not rates or any(g.directed in self.contested for g in rates):
            return None
        pooling = self._bounded.pooling
        if pooling.weighed != BOUNDS.never and not pooling.is_settled:
            return None
        firing = {g.directed: BOUNDS.always for g in rates if g.directed not in self.defeated}
        if any(self._bounded.overriding.applies[rate] != BOUNDS.always for rate in firing):
            return None
        ranges = pooling.ranges(firing)
        if any(where != BOUNDS.always for where, _ in ranges):
            return None
        return cover([each for _, each in ranges]) if ranges else Range(0.0, 1.0)

    def settled_pool(self) -> Pooled | None:
        """Of an attribute, if it is the same in every world."""
        pools = self._bounded.pooling.weighed_pools if self.pooled else []
        return pools[0][1] if pools else None

    def sole_class(self) -> RateClass | None:
        """Return the class whose own rates are the pool, if any. No input may be in doubt."""
        pools = [found for _, found in self._bounded.pooling.pools(BOUNDS.always) if found]
        if not pools or pools[0].method not in ("one class", "reference"):
            return None
        return pools[0].classes[0] if pools[0].classes else pools[0].reference

    def lacks_a_reference(self) -> DirectedRule | None:
        """The first rate, if a cover joins several classes in every world."""
        if self.frame is not YES_NO and (pool := self.settled_pool()):
            return pool.classes[0].rules[0] if pool.method == "cover" else None
        if len(self.pooled) < 2 or self._bounded.pooling.weighed != BOUNDS.never:
            return None
        applies = self._bounded.overriding.applies
        sure = [r for r in self.ranking.rates if applies.get(r) == BOUNDS.always]
        sure = [r for r in sure if r not in self.defeated and r not in self.contested]
        return sure[0] if len({self.ranking.rates[rate] for rate in sure}) > 1 else None

    def marked(self, belief: Belief) -> Belief:
        """The belief, marked as cut off if anything that it rests on is."""
        return belief.cut_off() if any(map(_is_cut_off, self.all_rules)) else belief


def _is_cut_off(ground: GroundRule) -> bool:
    if ground.cut:
        return True
    if not any(node.belief.status == "cutoff" for node in ground.inputs()):
        return False
    return all(
        node.belief.status == "cutoff" or chance(form, node.belief)
        for form, node in ground.premises
    )
