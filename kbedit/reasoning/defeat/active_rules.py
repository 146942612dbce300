"""The ground rules of one atom that matter, once all that is the same in every world is settled."""

from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cached_property

from kbedit.belief.ranges import Belief, Range, cover
from kbedit.reasoning.defeat.defeats import Defeats
from kbedit.reasoning.defeat.precedence import Ranking
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Instance, Node
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.pacing import Tick, no_tick, paced
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.kinds import AdoptedRule, Disjunction, ModelValue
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
    ) -> None:
        self.all_rules = ground_rules
        self.ranking = ranking
        self.live = [s for each in paced(ground_rules, tick) if (s := each.simplified(looping))]
        # A rule that rests on its own conclusion cannot defeat others before that is known.
        self.circular = {
            each.instance
            for each in (self.live if looping else ())
            if any(node in looping for node in each.inputs())
        }
        self.defeated: set[DirectedRule] = set()  # in every world
        self.contested: set[DirectedRule] = set()  # in some worlds
        self.rivals: set[DirectedRule] = set()  # those that decide in which
        if ranking.is_contested:
            self._settle_defeats(tick)
        self.firing = [g for g in self.live if not g.cut and g.directed not in self.defeated]
        rates = (g for g in self.firing if g.directed in ranking.rates)
        self.pooled = {g.instance: g for g in rates if g.instance not in self.circular}
        if len(self.pooled) < 2:
            self.pooled = {}
        self.relevant = self.firing
        if self.rivals:
            kept = set(self.firing)
            self.relevant = [g for g in self.live if g in kept or g.directed in self.rivals]

    def defeats(self, worlds: Worlds, applies: Iterable[tuple[GroundRule, int]]) -> Defeats:
        """Who is defeated where, given the worlds in which these ground rules apply."""
        instances: defaultdict[DirectedRule, list[int]] = defaultdict(list)
        for ground, where in applies:
            if ground.instance not in self.circular:
                instances[ground.directed].append(where)
        unions = {r: s[0] if len(s) == 1 else worlds.any_of(s) for r, s in instances.items()}
        return Defeats(self.ranking, worlds, unions)

    @cached_property
    def _bounded(self) -> Defeats:
        sure, unsure = BOUNDS.always, BOUNDS.sometimes
        applies = ((g, unsure if g.premises or g.exceptions else sure) for g in self.live)
        return self.defeats(BOUNDS, applies)

    def _settle_defeats(self, tick: Tick) -> None:
        defeats = self._bounded
        uncut = {ground.directed for ground in self.live if not ground.cut}
        for rule in paced({ground.directed: None for ground in self.live}, tick):
            where = defeats.where(rule)
            if where == BOUNDS.always:
                self.defeated.add(rule)
            elif where == BOUNDS.sometimes and rule in uncut:
                tick()
                self.contested.add(rule)
                self.rivals.update(each.rival for each in defeats.of(rule) if each.where)
        self.rivals.update([each.rival for r in self.rivals for each in defeats.overriding(r)])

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

    def contributions(self, tick: Tick = no_tick) -> Contributions | None:
        """What each source gives if the inputs are independent, or None if that is not enough."""
        if self.contested or any(g.premises or g.exceptions for g in self.pooled.values()):
            return None
        found: Contributions = {}
        for ground in paced(self.firing, tick):
            if isinstance(ground.directed.compiled, AdoptedRule):
                return None
            if ground.instance not in self.pooled:
                found[ground.instance] = ground.evidence()
        if self.pooled:
            found[None] = self.pooled_range().evidence
        return found

    def pooled_range(self) -> Range:
        """What the rates say together, if all of those that may fire do."""
        firing = {ground.directed: BOUNDS.always for ground in self.pooled.values()}
        return cover([each for _, each in self._bounded.pooling.ranges(firing)])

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
