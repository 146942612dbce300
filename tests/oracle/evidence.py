"""What one world's evidence makes of a question, and how it spreads among several."""

from functools import cache
from typing import NamedTuple

from tests.oracle.conditions import holds

LEFT_OUT = "left out"  # by the rates, when they name no value


class Message(NamedTuple):
    """Evidence on an atom, once `needs` hold of the views that are being decided with it."""

    atom: object
    side: object  # True, False or LEFT_OUT
    needs: tuple = ()
    read: frozenset = frozenset()


def as_one_source(world, source, question, ranges):
    """Names a value with the chance of its low, or else leaves each open up to its high."""
    if not question.is_attribute:
        side = world.says(source, *ranges[question.stem])
        return [] if side is None else [Message(question.stem, side)]
    named, scale = 0, max(sum(low for low, _ in ranges.values()), 1)
    for atom, (low, _) in ranges.items():
        named += low / scale
        if world.below(source, named if named < 1 - 1e-12 else 1):
            return [Message(atom, True)]
    return [
        Message(atom, LEFT_OUT)
        for atom, (low, high) in ranges.items()
        if not world.below((*source, atom), round((high - low) / (1 - named), 14))
    ]


def implied(question, atoms, heard):
    """Every (atom, True or False) that follows. Conflict is an atom that comes out both ways."""
    true = {atom for atom, side in heard if side is True}
    against = {atom for atom, side in heard if side is False}
    if question.is_closed:
        true |= {atom for atom in atoms if against >= set(atoms) - {atom}}
    false = {atom for atom, side in heard if side is not True}
    false |= {atom for atom in atoms if true - {atom}}
    return frozenset([(atom, True) for atom in true] + [(atom, False) for atom in false])


@cache
def conflicts(state):
    return any((atom, not side) in state for atom, side in state)


def spread(messages, outside, imply, reader, passes=None):
    """Deliver messages until nothing is new. Returns what each view hears and passes on."""
    heard = dict.fromkeys(messages, frozenset())
    passed = dict(heard)
    while True:
        earlier = dict(heard)
        for view, each in messages.items():
            states = outside | passed
            arrived = {m[:2] for m in each if holds(m.needs, reader(dict(m.read), states))}
            heard[view] = imply(view, arrived)
            passed[view] = frozenset(x for x in heard[view] if not passes or passes(view, *x))
        if heard == earlier:
            return heard, passed
