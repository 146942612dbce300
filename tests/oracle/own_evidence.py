"""Whether an uncertain premise has evidence of its own."""

from itertools import combinations

from kbedit.language.syntax.terms import Form, Literal
from tests.oracle.classes import Voice
from tests.oracle.conditions import plain_ways


def is_own(literal, instances, specificity):
    """Given the instances that can apply to its question: a fact, or two unrelated usual rules."""
    usual = set()
    for voice in map(Voice.of, instances):
        low, high = voice.range
        c, d = (low, 1 - high) if voice.atom == literal.atom else (0, low)
        strength = {Form.TRUE: c, Form.FALSE: d}.get(literal.form, max(c, d))
        if voice.claim.is_fact and strength:
            return True
        if voice.claim.is_plain_rule and voice.claim.rule.premises and strength > 0.5:
            usual.add(voice.claim)
    return any(
        _predicates(one).isdisjoint(_predicates(other))
        and not (specificity.within(one, other) or specificity.within(other, one))
        for one, other in combinations(usual, 2)
    )


def _predicates(claim):
    parts = (part for way in plain_ways(claim.rule.premises) for part in way)
    return {part.atom.predicate for part in parts if isinstance(part, Literal)}
