"""Loops: in each world the least fixed point, so that nothing supports itself.

With evidence against, two passes alternate as in the well-founded semantics. A generous one finds
all the evidence that each atom may have. A cautious one lets it pass on only what none of that
opposes, or what a fresh draw upholds. The draws follow the beliefs and the beliefs the draws, so
this is repeated until they settle. Each round starts afresh: a diagram changes the odds of a draw
in place, and nothing worked out under the old odds may be kept.
"""

from math import hypot
from typing import NamedTuple

from kbedit.belief.ranges import Belief
from kbedit.belief.values import Choice
from kbedit.reasoning.evaluation.cyclic.propagation import Propagation, Slot, SlotSides

_MOST_ALTERNATIONS = 12  # of the two passes, in one round
_MOST_ROUNDS = 50  # what has not settled by then is an estimate
_SETTLED = 1e-9
_SETTLED_SHARE_OF_ERROR = 0.25

Beliefs = dict[Slot, Belief]


class Solution(NamedTuple):
    beliefs: Beliefs
    odds: Beliefs  # of the fresh draws; empty if no atom has evidence on both sides
    values: SlotSides


def loop_values(loop: Propagation, odds: Beliefs) -> SlotSides:
    """Of a loop that has been solved."""
    generous, values = loop.spread()
    return _alternate(loop, generous, odds)[1] if odds else values


def solve_loop(loop: Propagation) -> Solution:
    worlds = loop.worlds
    generous, values = loop.spread()
    beliefs = _each_normalised(loop, generous)
    if all(worlds.both(*sides) == worlds.never for sides in generous.values()):
        return Solution(beliefs, {}, values)
    for _ in range(_MOST_ROUNDS):
        odds = beliefs
        possible, values, undecided = _alternate(loop, generous, odds)
        beliefs = _each_normalised(loop, possible)
        movement = max(_movement(odds[slot], belief) for slot, belief in beliefs.items())
        if not movement:
            break
    doubt = max(movement, worlds.chance(undecided))
    found = {}
    for slot, evidence in beliefs.items():
        passed = worlds.normalised(values[slot])
        error = min(hypot(evidence.error * evidence.conflict, passed.error, doubt), 0.5)
        status = "estimate" if error else evidence.status
        found[slot] = Belief(passed.c, passed.d, evidence.conflict, status, error)
    return Solution(found, odds, values)


def _each_normalised(loop: Propagation, evidence: SlotSides) -> Beliefs:
    return {s: b for node in loop.slots for s, b in loop.normalised(evidence, [node]).items()}


def _movement(before: Belief, after: Belief) -> float:
    """Or 0, if it is too small to matter."""
    moved = max(abs(old - new) for old, new in zip(before[:3], after[:3], strict=True))
    return moved if moved > _SETTLED + _SETTLED_SHARE_OF_ERROR * after.error else 0.0


def _alternate(
    loop: Propagation, possible: SlotSides, odds: Beliefs
) -> tuple[SlotSides, SlotSides, int]:
    """The evidence that is possible, the values, and the worlds that are still changing."""
    worlds, drawn = loop.worlds, _drawn(loop, odds)

    def opposed_by(evidence: SlotSides) -> SlotSides:
        return {
            slot: (worlds.without(against, drawn[slot][0]), worlds.without(favour, drawn[slot][1]))
            for slot, (favour, against) in evidence.items()
        }

    for _ in range(_MOST_ALTERNATIONS):
        sure, values = loop.spread(opposed_by(possible))
        if sure == possible:
            return possible, values, worlds.never
        earlier, (possible, _) = possible, loop.spread(opposed_by(sure))
        if possible == earlier:
            return possible, values, worlds.never
    lost = (side for slot in earlier for side in map(worlds.without, earlier[slot], possible[slot]))
    return possible, values, worlds.any_of(lost)


def _drawn(loop: Propagation, odds: Beliefs) -> SlotSides:
    """An attribute's values are drawn as one source. A draw has the same name in every round."""
    worlds, drawn = loop.worlds, {}
    for node, slots in loop.slots.items():
        name = f"redraw {node.label}"
        if node not in loop.holders:
            drawn[slots[0]] = worlds.draw(name, odds[node].c, odds[node].d)
            continue
        choice = Choice.of([odds[slot].range for slot in slots])
        unnamed, named = worlds.always, []
        for n, low in enumerate(choice.lows):
            share = low and low / (choice.unnamed + sum(choice.lows[n:]))
            named.append(worlds.both(unnamed, worlds.draw(f"{name} {n}", share, 0.0)[0]))
            unnamed = worlds.without(unnamed, named[-1])
        for n, (slot, true) in enumerate(zip(slots, named, strict=True)):
            left_open = worlds.both(
                unnamed, worlds.draw(f"{name} {n} open", choice.open[n], 0.0)[0]
            )
            drawn[slot] = true, worlds.outside(worlds.either(true, left_open))
    return drawn
