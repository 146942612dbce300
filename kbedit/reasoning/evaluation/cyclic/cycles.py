"""Cycles among nodes: which are real loops, and which fall apart on a closer look."""

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import islice

from kbedit.belief.ranges import TRUE
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.evaluation.lone import plain_forms
from kbedit.reasoning.grounding.ground_rules import (
    Conjunction,
    GroundLiteral,
    GroundRule,
    Subnetwork,
)
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.problems.loops import guarded_loop
from kbedit.reasoning.program.kinds import CompiledFact, PlainRule, ValueReading
from kbedit.walks import components

_MOST_PROBLEMS = 20  # for one loop


def parts_of(nodes: Subnetwork) -> Iterator[Subnetwork]:
    """Each loop or lone node, after those that it reads."""

    def needs(node: Node) -> list[Node]:
        return [other for ground in nodes[node] for other in ground.inputs() if other in nodes]

    for members in components(nodes, needs):
        yield {node: nodes[node] for node in members}


def is_loop(nodes: Subnetwork) -> bool:
    return len(nodes) > 1 or any(n in g.inputs() for n, rules in nodes.items() for g in rules)


def in_fixed_order(nodes: Subnetwork) -> Subnetwork:
    return {node: nodes[node] for node in sorted(nodes, key=lambda node: node.label)}


def _disabling(nodes: Subnetwork, unwanted: Container[GroundRule]) -> Subnetwork:
    return {
        node: [replace(each, disabled=True) if each in unwanted else each for each in rules]
        for node, rules in nodes.items()
    }


def without_impossible(nodes: Subnetwork, unsettled: Container[Node] | None = None) -> Subnetwork:
    """Disable the rules that can never apply. `unsettled` has all nodes with no final belief yet.

    Grounding ignores signs, so `p -> q` and `not q -> not p` look like a loop until this is done.
    """
    possible: set[GroundLiteral] = set()
    waiting: defaultdict[GroundLiteral, list[tuple[GroundRule, GroundRule]]] = defaultdict(list)

    def can_hold(literals: Conjunction, pair: tuple[GroundRule, GroundRule]) -> bool:
        for literal in literals:
            if literal[1] in nodes and literal[0] is not Form.UNKNOWN and literal not in possible:
                waiting[literal].append(pair)
                return False
        return True

    rules = [ground for group in nodes.values() for ground in group]
    # A value always reads its holder, even one that nothing can reach.
    impossible = {g for g in rules if not isinstance(g.directed.compiled, ValueReading)}
    due = [(g, simple) for g in rules if (simple := g.simplified(unsettled or nodes))]
    for pair in due:
        ground, simple = pair
        if not can_hold(simple.premises, pair):
            continue
        evidence = list(ground.directed.evidence)
        if not can_hold(simple.alternatives, pair):
            evidence[not ground.directed.positive] = 0
            if not any(evidence):
                continue
        impossible.discard(ground)
        if ground.directed.attribute and any(evidence):
            evidence = [1, 1]  # what bears on one value bears on them all
        for form, share in zip((Form.TRUE, Form.FALSE), evidence, strict=True):
            if share and not ground.cut and (form, ground.head) not in possible:
                for literal in (form, ground.head), (Form.KNOWN, ground.head):
                    possible.add(literal)
                    due += waiting.pop(literal, ())
    return _disabling(nodes, impossible)


def without_guarded_loops(nodes: Subnetwork) -> tuple[Subnetwork, list[Problem]]:
    """Disable each instance whose exception or `unknown` rests on its own conclusion."""
    unwanted: set[GroundRule] = set()
    problems: list[Problem] = []
    for part in parts_of(nodes):
        guarded = [
            ground
            for rules in in_fixed_order(part).values()
            for ground in rules
            if not ground.disabled and any(node in part for node in ground.guards())
        ]
        firsts = {ground.directed: ground for ground in reversed(guarded)}.values()
        problems += (guarded_loop(ground, part) for ground in islice(firsts, _MOST_PROBLEMS))
        unwanted.update(guarded)
    return _disabling(nodes, unwanted) if unwanted else nodes, problems


def all_true(nodes: Subnetwork) -> bool:
    """Whether every rule here is sure to fire. Grounding has then shown each atom to be true."""
    return all(
        ground.directed.evidence == (1, 0)
        and not (ground.disabled or ground.cut or ground.exceptions)
        and isinstance(ground.directed.compiled, PlainRule | CompiledFact)
        and all(f is Form.TRUE and (n in nodes or n.belief == TRUE) for f, n in ground.premises)
        for rules in nodes.values()
        for ground in rules
    )


def all_true_as_joined(members: list[Node]) -> bool:
    """The same, where it shows without making ground rules, which a large loop has many of."""
    instances = [instance for node in members for instance in node.supports]
    for rule in {instance[0] for instance in instances}:
        forms = plain_forms(rule)
        if forms is None or rule.evidence != (1, 0) or any(f is not Form.TRUE for f in forms):
            return False
    inside = set(members)
    return all(n in inside or n.belief == TRUE for instance in instances for n in instance[1:])
