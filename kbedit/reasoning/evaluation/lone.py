"""The commonest atom of all: it has one support, and so nothing to rank, pool or combine."""

from typing import Any

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.kinds import CompiledFact, PlainRule

_TRUE = Form.TRUE
_new = tuple.__new__  # several times quicker than a NamedTuple's own constructor


def evaluate_lone(nodes: list[Node]) -> list[Node]:
    """Give what the evaluator would to each node that needs only a product. Returns the others."""
    others = []
    rule = forms = applied = None
    belief = UNKNOWN
    for node in nodes:
        instance: Any = node.supports[0]
        is_lone = len(node.supports) == 1
        if is_lone and instance[0] is not rule:
            rule, forms, applied = instance[0], plain_forms(instance[0]), None
        if forms is None or not is_lone:
            others.append(node)
            continue
        applies: float | None
        if len(forms) == 1 and (read := instance[1].belief).status == "exact" and not read.error:
            applies = read.c if forms[0] is _TRUE else chance(forms[0], read)
        elif (applies := _joint_chance(forms, instance[1:]) if forms else 1.0) is None:
            others.append(node)
            continue
        if applies != applied:  # neighbours are often alike, and then share one belief
            c, d = instance[0].evidence
            applied, belief = applies, _new(Belief, (applies * c, applies * d, 0.0, "exact", 0.0))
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


def _joint_chance(forms: list[Form], nodes: tuple[Node, ...]) -> float | None:
    """None unless it is plain that they share no evidence."""
    joint = 1.0
    uncertain = []
    for form, node in zip(forms, nodes, strict=True):
        belief = node.belief
        if belief.status != "exact" or belief.error:
            return None
        holds = belief.c if form is _TRUE else chance(form, belief)
        if 0 < holds < 1:
            uncertain.append(node)
        joint *= holds
    if len(uncertain) < 2:
        return joint
    for node in uncertain:
        own = node.supports[0][0].compiled
        if len(node.supports) > 1 or type(own) is not CompiledFact or own.cited:
            return None
    return joint if len(set(uncertain)) == len(uncertain) else None
