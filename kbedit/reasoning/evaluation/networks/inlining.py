"""An `otherwise` as rows that read its causes directly, so that its helper atoms widen no table."""

from dataclasses import replace
from itertools import product

from kbedit.language.syntax.terms import Form
from kbedit.reasoning.grounding.ground_rules import Conjunction, GroundRule, Subnetwork
from kbedit.reasoning.grounding.ground_tallies import GroundTally
from kbedit.reasoning.program.helper_rules import HelperRule

_MOST_WAYS = 512
_DEEPEST = 20


def inlined(rules: list[GroundRule], variables: Subnetwork) -> list[GroundRule]:
    """Return the rules, with each `otherwise` once for each way that its premise can hold."""
    found: list[GroundRule] = []
    for ground in rules:
        ways = _ways(ground.premises, variables, 0) if ground.directed.is_otherwise else None
        found += [replace(ground, premises=way) for way in ways] if ways else [ground]
    return found


def _ways(premises: Conjunction, variables: Subnetwork, depth: int) -> list[Conjunction] | None:
    """Return conjunctions with no helper atoms that amount to these, or None if too many."""
    found: list[Conjunction] = [()]
    for form, node in premises:
        options: list[Conjunction] = [((form, node),)]
        rules = variables.get(node, []) if form is Form.TRUE and depth < _DEEPEST else []
        if rules and all(map(_is_conjunction, rules)):
            inner = [_ways(tuple(ground.literals()), variables, depth + 1) for ground in rules]
            if None not in inner:
                options = [way for each in inner for way in each or ()]
        joined = (tuple(dict.fromkeys(first + second)) for first, second in product(found, options))
        found = _minimal([way for way in joined if not _is_impossible(way)])
        if len(found) > _MOST_WAYS:
            return None
    return found


def _is_conjunction(ground: GroundRule) -> bool:
    """Tell whether it is a helper rule that holds just where all that it reads does."""
    if isinstance(ground, GroundTally) and ground.threshold < sum(ground.weights):
        return False
    return isinstance(ground.directed.compiled, HelperRule) and ground.directed.positive


def _is_impossible(way: Conjunction) -> bool:
    return any(form is Form.TRUE and (Form.FALSE, node) in way for form, node in way)


def _minimal(ways: list[Conjunction]) -> list[Conjunction]:
    kept: dict[frozenset[object], Conjunction] = {}
    for way in sorted(ways, key=len):
        if not any(map(frozenset(way).issuperset, kept)):
            kept[frozenset(way)] = way
    return list(kept.values())
