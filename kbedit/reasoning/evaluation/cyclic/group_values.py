"""A group's beliefs by the closed form, and its values world by world."""

from math import prod

from kbedit.belief.dempster import ALMOST_CERTAIN
from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.belief.values import JointBelief, beliefs, masses
from kbedit.reasoning.evaluation.cyclic.loops import Group, Rivals
from kbedit.reasoning.evaluation.cyclic.propagation import Propagation, Slot, SlotSides
from kbedit.reasoning.evaluation.value_sets import drawn
from kbedit.reasoning.worlds.sets import Worlds


def independent_rivals(rivals: Rivals) -> JointBelief:
    own = [rivals.alone[node].belief for node in rivals.members]
    is_possible = all(belief.status != "contradiction" for belief in own)
    evidence = [[(belief.c, belief.d)] for belief in own]
    found = beliefs(masses(evidence, [], is_closed=False) if is_possible else None, len(own))
    if found[0].status != "contradiction":
        conflict = 1 - prod(1 - belief.conflict for belief in (*own, found[0]))
        found = [belief._replace(conflict=min(conflict, ALMOST_CERTAIN)) for belief in found]
    return JointBelief.of(dict(zip(rivals.members, found, strict=True)), UNKNOWN, factorises=True)


def group_beliefs(group: Propagation) -> dict[Slot, Belief]:
    return group.normalised(group.spread()[0], group.slots)


def drawn_rivals(worlds: Worlds, rivals: Rivals, wanted: list[Slot]) -> SlotSides:
    assert rivals.joint is not None
    slots = {slot[1]: slot for slot in wanted if isinstance(slot, tuple)}
    values = drawn(worlds, f"redraw {rivals.holder.label}", rivals.joint, slots)
    return {slots[value]: sides for value, sides in values.items()}


def group_values(group: Group, propagation: Propagation, wanted: list[Slot]) -> SlotSides:
    """Where there is conflict, the members are drawn afresh together."""
    worlds = propagation.worlds
    evidence, _ = propagation.spread()
    conflict = propagation.conflict(evidence, propagation.slots)
    sets = [side for slot in wanted for side in evidence[slot]]
    if isinstance(group, Rivals) and group.joint:
        fresh = drawn_rivals(worlds, group, wanted)
        sets = worlds.replaced(sets, (side for slot in wanted for side in fresh[slot]), conflict)
    elif conflict == worlds.always:
        sets = [worlds.never] * len(sets)
    elif conflict != worlds.never:
        sets = worlds.redrawn(f"redraw {next(iter(group.members)).label}", sets, conflict)
    return dict(zip(wanted, zip(sets[0::2], sets[1::2], strict=True), strict=True))
