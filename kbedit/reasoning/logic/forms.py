"""How a premise reads a belief: as `p`, `not p`, `known p` or `unknown p`."""

from collections.abc import Iterable
from math import prod

from kbedit.belief.dempster import complement, ignorance
from kbedit.belief.ranges import Belief
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.grounding.relations import Node

GroundLiteral = tuple[Form, Node]
Conjunction = tuple[GroundLiteral, ...]


def chance(form: Form, belief: Belief) -> float:
    """The chance that a premise of this form holds: the six tags, four of them directly."""
    if form is Form.TRUE:
        return belief.c
    if form is Form.FALSE:
        return belief.d
    unknown = ignorance(belief.c, belief.d)
    if form is Form.UNKNOWN:
        return unknown
    return belief.c + belief.d if unknown > 0.5 else complement(unknown)


def belief_in(form: Form, belief: Belief) -> Belief:
    """The belief in a literal of this form, given that in its atom."""
    if form in (Form.TRUE, Form.FALSE):
        return belief if form is Form.TRUE else belief.negated()
    holds = chance(form, belief)
    return belief._replace(c=holds, d=1 - holds)


def sure_chance(reading: GroundLiteral) -> bool | None:
    """Whether a reading holds, if that is the same in every world."""
    form, node = reading
    if node.belief.error:
        return None
    holds = chance(form, node.belief)
    return None if 0 < holds < 1 else bool(holds)


def joint_chance(readings: Iterable[GroundLiteral]) -> float:
    return prod(chance(form, node.belief) for form, node in readings)
