"""What one atom may hear, once everything that is sure either way has been settled."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from functools import cached_property
from math import prod

from kbedit.belief.dempster import complement, cover
from kbedit.belief.ranges import Belief
from kbedit.reasoning.defeat.ground_rules import Link
from kbedit.reasoning.defeat.precedence import Ranking
from kbedit.reasoning.defeat.readings import Readings, chance, joint_chance, sure_chance
from kbedit.reasoning.grounding.relations import Instance, Node
from kbedit.reasoning.program.compiled_rules import Direction

MODEL = "the probability model"

# Keyed by instance, or by None for the counted instances that speak as one.
Contributions = dict[object, tuple[float, float]]


def _in_doubt(readings: Readings, looping: Container[Node]) -> Readings | None:
    """The readings that may go either way, or None if one of them never holds."""
    kept = []
    for reading in readings:
        holds = None if reading[1] in looping else sure_chance(reading)
        if holds is None:
            kept.append(reading)
        elif not holds:
            return None
    return tuple(kept)


def simplified(link: Link, looping: Container[Node] = ()) -> Link | None:
    """The link without what is sure, or None if it never applies."""
    if link.dead:
        return None
    if not (link.premises or link.alternatives or link.exceptions):
        return link
    premises = _in_doubt(link.premises, looping)
    exceptions = [_in_doubt(exception, looping) for exception in link.exceptions]
    if premises is None or () in exceptions:
        return None
    alternatives = _in_doubt(link.alternatives, looping)
    if alternatives is None:
        alternatives = (next(r for r in link.alternatives if _in_doubt((r,), looping) is None),)
    exceptions_left = tuple(filter(None, exceptions))
    return replace(link, premises=premises, alternatives=alternatives, exceptions=exceptions_left)


def chance_of_applying(link: Link) -> float:
    """For a link whose inputs are independent."""
    unexcepted = prod(complement(joint_chance(exception)) for exception in link.exceptions)
    return joint_chance(link.premises) * unexcepted


class Hearing:
    """The links of one node that matter in some world, and who may silence whom among them.

    `looping` holds the nodes of the loop that this node is in, whose beliefs are not yet known.
    """

    def __init__(self, links: list[Link], ranking: Ranking, looping: Container[Node] = ()) -> None:
        self.all_links = links
        self.ranking = ranking
        self.live: dict[Direction, list[Link]] = defaultdict(list)
        for link in filter(None, (simplified(link, looping) for link in links)):
            self.live[link.direction].append(link)
        # A link that rests on its own conclusion cannot be weighed before that is known.
        self.circular = {
            link
            for group in (self.live.values() if looping else ())
            for link in group
            if any(node in looping for node in link.inputs())
        }
        self.overriders: dict[Direction, list[Direction]] = {}
        self.sharper: dict[Direction, list[Direction]] = {}
        self.silenced: set[Direction] = set()  # in every world
        if ranking.overriders or ranking.sharper:
            self._settle_silence()

        self.speakers = [
            link
            for direction, group in self.live.items()
            if direction not in self.silenced
            for link in group
            if not link.cut
        ]
        covered = [s for s in self.speakers if s.direction in ranking.counted]
        self.covered = {link: None for link in covered if link not in self.circular}
        if len(self.covered) < 2:
            self.covered = {}
        self.links = self._links_that_matter()

    def _settle_silence(self) -> None:
        able = {d: [k for k in group if k not in self.circular] for d, group in self.live.items()}
        sure = {
            d for d, group in able.items() if any(not (k.premises or k.exceptions) for k in group)
        }
        for direction in self.live:
            winners = [w for w in self.ranking.overriders.get(direction, ()) if able.get(w)]
            if not sure.isdisjoint(winners):
                self.silenced.add(direction)
            elif winners:
                self.overriders[direction] = sorted(winners, key=lambda d: d.order)
        overridden = set(self.silenced)
        standing = sure - overridden - self.overriders.keys()
        for direction in self.live.keys() - overridden:
            rivals = self.ranking.sharper.get(direction, ())
            rivals = [rival for rival in rivals if able.get(rival) and rival not in overridden]
            if not standing.isdisjoint(rivals):
                self.silenced.add(direction)
            elif rivals:
                self.sharper[direction] = rivals

    def _links_that_matter(self) -> list[Link]:
        if not self.overriders and not self.sharper:
            return self.speakers
        speaking = {link.direction for link in self.speakers}
        rivals = {rival for d in speaking for rival in self.sharper.get(d, ())}
        rivals.update([w for d in speaking | rivals for w in self.overriders.get(d, ())])
        return [
            link
            for direction, group in self.live.items()
            for link in group
            if direction in rivals or (direction in speaking and not link.cut)
        ]

    @cached_property
    def spoken(self) -> set[Instance]:
        return {link.instance for link in self.speakers}

    def inputs(self) -> list[Node]:
        """The uncertain nodes that it reads, once for each time that it reads them."""
        return [node for link in self.links for node in link.inputs()]

    def common_sources(self) -> set[object]:
        """Its own sources that other nodes may hear too."""
        found: set[object] = set()
        for link in self.links:
            law = link.direction.law
            if law.model_value:
                found.add(MODEL)
            elif law.is_derived:
                found.update(source.name for group in link.derivations() for source, _ in group)
            elif (law.is_clause or law.cited) and not law.strength.is_certain:
                found.add(link.source.name)
        return found

    def contributions(self) -> Contributions | None:
        """What each source gives if the inputs are independent, or None if that is not enough."""
        found: Contributions = {}
        for link in self.speakers:
            direction = link.direction
            if direction in self.overriders or direction in self.sharper:
                return None
            if direction.law.is_derived:
                return None
            applies = chance_of_applying(link)
            c, d = (applies * rate for rate in direction.rates)
            needed = joint_chance(link.alternatives)
            found[link.instance] = (c * needed, d) if direction.positive else (c, d * needed)
        if self.covered:
            if any(link.premises or link.exceptions for link in self.covered):
                return None
            found[None] = cover([found.pop(link.instance) for link in self.covered])
        return found

    def marked(self, belief: Belief) -> Belief:
        """The belief, marked as cut off if anything that it rests on is."""
        return belief.cut_off() if any(map(_is_cut_off, self.all_links)) else belief


def _is_cut_off(link: Link) -> bool:
    if link.cut:
        return True
    if not any(node.belief.status == "cutoff" for node in link.inputs()):
        return False
    return all(
        node.belief.status == "cutoff" or chance(f, node.belief) for f, node in link.premises
    )
