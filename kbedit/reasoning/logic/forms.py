"""How a premise reads a belief: as `p`, `not p`, `known p` or `unknown p`."""

from kbedit.belief.dempster import complement, ignorance
from kbedit.belief.ranges import Belief
from kbedit.language.syntax.terms import Form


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
