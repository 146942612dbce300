"""What one atom may hear, once everything that is sure either way has been settled."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from functools import cached_property
from math import prod

from kbedit.belief.dempster import complement, cover
from kbedit.belief.ranges import Belief
from kbedit.reasoning.defeat.precedence import Ranking
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Instance, Node
from kbedit.reasoning.logic.forms import Conjunction, chance, joint_chance, sure_chance
from kbedit.reasoning.pacing import Tick, no_tick, paced
from kbedit.reasoning.program.compiled_rules import DirectedRule

MODEL = "the probability model"

# Keyed by instance, or by None for the counted instances that speak as one.
Contributions = dict[object, tuple[float, float]]


def _in_doubt(readings: Conjunction, looping: Container[Node]) -> Conjunction | None:
    """The readings that may go either way, or None if one of them never holds."""
    kept = []
    for reading in readings:
        holds = None if reading[1] in looping else sure_chance(reading)
        if holds is None:
            kept.append(reading)
        elif not holds:
            return None
    return tuple(kept)


def simplified(ground: GroundRule, looping: Container[Node] = ()) -> GroundRule | None:
    """The link without what is sure, or None if it never applies."""
    if ground.dead:
        return None
    if not (ground.premises or ground.alternatives or ground.exceptions):
        return ground
    premises = _in_doubt(ground.premises, looping)
    exceptions = [_in_doubt(exception, looping) for exception in ground.exceptions]
    if premises is None or () in exceptions:
        return None
    alternatives = _in_doubt(ground.alternatives, looping)
    if alternatives is None:
        alternatives = (next(r for r in ground.alternatives if _in_doubt((r,), looping) is None),)
    exceptions_left = tuple(filter(None, exceptions))
    return replace(ground, premises=premises, alternatives=alternatives, exceptions=exceptions_left)


def chance_of_applying(ground: GroundRule) -> float:
    """For a link whose inputs are independent."""
    unexcepted = prod(complement(joint_chance(exception)) for exception in ground.exceptions)
    return joint_chance(ground.premises) * unexcepted


class ActiveRules:
    """The links of one node that matter in some world, and who may silence whom among them.

    `looping` holds the nodes of the loop that this node is in, whose beliefs are not yet known.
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
        self.live: dict[DirectedRule, list[GroundRule]] = defaultdict(list)
        for ground in filter(
            None, (simplified(ground, looping) for ground in paced(ground_rules, tick))
        ):
            self.live[ground.directed].append(ground)
        # A link that rests on its own conclusion cannot be weighed before that is known.
        self.circular = {
            ground
            for group in (self.live.values() if looping else ())
            for ground in group
            if any(node in looping for node in ground.inputs())
        }
        self.overriders: dict[DirectedRule, list[DirectedRule]] = {}
        self.sharper: dict[DirectedRule, list[DirectedRule]] = {}
        self.silenced: set[DirectedRule] = set()  # in every world
        if ranking.overriders or ranking.sharper:
            self._settle_silence()

        self.firing = [
            ground
            for directed, group in self.live.items()
            if directed not in self.silenced
            for ground in group
            if not ground.cut
        ]
        covered = [s for s in self.firing if s.directed in ranking.counted]
        self.covered = {ground: None for ground in covered if ground not in self.circular}
        if len(self.covered) < 2:
            self.covered = {}
        self.ground_rules = self._links_that_matter()

    def _settle_silence(self) -> None:
        able = {d: [k for k in group if k not in self.circular] for d, group in self.live.items()}
        sure = {
            d for d, group in able.items() if any(not (k.premises or k.exceptions) for k in group)
        }
        for directed in self.live:
            winners = [w for w in self.ranking.overriders.get(directed, ()) if able.get(w)]
            if not sure.isdisjoint(winners):
                self.silenced.add(directed)
            elif winners:
                self.overriders[directed] = sorted(winners, key=lambda d: d.order)
        overridden = set(self.silenced)
        standing = sure - overridden - self.overriders.keys()
        for directed in self.live.keys() - overridden:
            rivals = self.ranking.sharper.get(directed, ())
            rivals = [rival for rival in rivals if able.get(rival) and rival not in overridden]
            if not standing.isdisjoint(rivals):
                self.silenced.add(directed)
            elif rivals:
                self.sharper[directed] = rivals

    def _links_that_matter(self) -> list[GroundRule]:
        if not self.overriders and not self.sharper:
            return self.firing
        speaking = {ground.directed for ground in self.firing}
        rivals = {rival for d in speaking for rival in self.sharper.get(d, ())}
        rivals.update([w for d in speaking | rivals for w in self.overriders.get(d, ())])
        return [
            ground
            for directed, group in self.live.items()
            for ground in group
            if directed in rivals or (directed in speaking and not ground.cut)
        ]

    @cached_property
    def spoken(self) -> set[Instance]:
        return {ground.instance for ground in self.firing}

    def inputs(self) -> list[Node]:
        """The uncertain nodes that it reads, once for each time that it reads them."""
        return [node for ground in self.ground_rules for node in ground.inputs()]

    def common_sources(self) -> set[object]:
        """Its own sources that other nodes may hear too."""
        found: set[object] = set()
        for ground in self.ground_rules:
            compiled = ground.directed.compiled
            if compiled.model_value:
                found.add(MODEL)
            elif compiled.is_derived:
                found.update(source.name for group in ground.derivations() for source, _ in group)
            elif (compiled.is_clause or compiled.cited) and not compiled.strength.is_certain:
                found.add(ground.source.name)
        return found

    def contributions(self, tick: Tick = no_tick) -> Contributions | None:
        """What each source gives if the inputs are independent, or None if that is not enough."""
        found: Contributions = {}
        for ground in paced(self.firing, tick):
            directed = ground.directed
            if directed in self.overriders or directed in self.sharper:
                return None
            if directed.compiled.is_derived:
                return None
            applies = chance_of_applying(ground)
            c, d = (applies * rate for rate in directed.rates)
            needed = joint_chance(ground.alternatives)
            found[ground.instance] = (c * needed, d) if directed.positive else (c, d * needed)
        if self.covered:
            if any(ground.premises or ground.exceptions for ground in self.covered):
                return None
            found[None] = cover([found.pop(ground.instance) for ground in self.covered])
        return found

    def marked(self, belief: Belief) -> Belief:
        """The belief, marked as cut off if anything that it rests on is."""
        return belief.cut_off() if any(map(_is_cut_off, self.all_rules)) else belief


def _is_cut_off(ground: GroundRule) -> bool:
    if ground.cut:
        return True
    if not any(node.belief.status == "cutoff" for node in ground.inputs()):
        return False
    return all(
        node.belief.status == "cutoff" or chance(f, node.belief) for f, node in ground.premises
    )
