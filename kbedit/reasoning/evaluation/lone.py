"""The commonest atom of all: it has one support, and so nothing to rank, pool or combine."""

from collections.abc import Container
from typing import Any

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.language.syntax.terms import Form, Signature
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.kinds import CompiledFact, PlainRule

_TRUE = Form.TRUE
_ONE_TRUE = [_TRUE]
_new = tuple.__new__  # several times quicker than a NamedTuple's own constructor


def evaluate_lone(nodes: list[Node], linked: Container[Signature]) -> list[Node]:
    """Give what the evaluator would to each node that needs only a product. Returns the others.

    Signs may have tied the facts of `linked` predicates together. Equal beliefs are shared, as
    between alike neighbours, or across a certain rule.
    """
    others = []
    rule = forms = applied = read = None
    belief = UNKNOWN
    for node in nodes:
        if len(node.supports) > 1:
            others.append(node)
            continue
        instance: Any = node.supports[0]
        if instance[0] is not rule:
            rule, forms, applied, read = instance[0], plain_forms(instance[0]), None, None
        if read is None or instance[1].belief is not read:
            applies: float | None
            if forms == _ONE_TRUE:
                read = instance[1].belief
                applies = read.c if read.status == "exact" and not read.error else None
            else:
                applies = (
                    _joint_chance(forms, instance, linked)
                    if forms
                    else None
                    if forms is None
                    else 1
                )
            if applies is None:
                read = None
                others.append(node)
                continue
            if applies != applied:
                c, d = instance[0].evidence
                belief = _new(Belief, (applies * c, applies * d, 0.0, "exact", 0.0))
                applied, belief = applies, read if read is not None and read == belief else belief
        node.belief = belief
    return others


def plain_forms(rule: DirectedRule) -> list[Form] | None:
    """How it reads each atom that it joins, or None if there is more to it than those."""
    own = rule.compiled
    if type(own) is CompiledFact:
        return []
    if type(own) is not PlainRule or own.cited or rule.attribute:
        return None
    if rule.exceptions or rule.unknowns or len(rule.joined) != len(rule.binders):
        return None
    return [literal.form for literal in rule.binders]


def _joint_chance(forms: list[Form], instance: Any, linked: Container[Signature]) -> float | None:
    """Of its premises, or None unless it is plain that they share no evidence."""
    joint, uncertain, are_facts = 1.0, 0, True
    for place, form in enumerate(forms, 1):
        node = instance[place]
        holds, _, _, status, error = node.belief
        if status != "exact" or error:
            return None
        if form is not _TRUE:
            holds = chance(form, node.belief)
        if 0 < holds < 1:
            joint *= holds
            uncertain += 1
            own = node.supports[0][0].compiled
            is_plain = type(own) is CompiledFact and not own.cited and node.signature not in linked
            if len(node.supports) > 1 or not is_plain:
                are_facts = False
        elif not holds:
            joint = 0.0
    return joint if uncertain < 2 or (are_facts and len(set(instance)) == len(instance)) else None
