"""A constraint or a choice of conclusions among variables, as a sign that is known to hold.

Conditioning on it gives what Dempster's rule gives the atoms that it ties, and leaves no cycle.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product

from kbedit.belief.ranges import Range
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.defeat.classes import YES_NO
from kbedit.reasoning.evaluation.networks.tables import Parent, Row, Table, check_size
from kbedit.reasoning.grounding.ground_rules import GroundRule, Subnetwork
from kbedit.reasoning.grounding.relations import Node, Variant
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.program.kinds import Constraint, Disjunction, Exclusion


class ClauseSign(Node):
    """One instance of a clause, named by its text. Each of its rules is a way to break it."""

    __slots__ = ()


def can_be_sign(ground: GroundRule, ranked: Container[str | None]) -> bool:
    """Say whether it belongs to a written clause that does nothing but rule states out."""
    own = ground.directed.compiled
    return type(own) in (Constraint, Disjunction) and not (
        own.evidence[1] or own.name in ranked or ground.cut or ground.disabled
    )


def as_signs(grounds: Iterable[GroundRule], owners: Mapping[Node, Node]) -> Subnetwork:
    """Return a sign for each instance. The `alternatives` of its rules are what would break it."""
    values = {(owner, value.args[-1]): value for value, owner in owners.items()}
    signs: dict[str, ClauseSign] = {}
    found: Subnetwork = {}
    for ground in sorted(grounds, key=GroundRule.order):
        rule = ground.directed
        head = ground.head if rule.value is None else values.get((ground.head, rule.value))
        if head is None or isinstance(rule, Exclusion):  # its other rules say as much
            continue
        if ground.source.name not in signs:
            args = tuple(
                ground.bindings[v] for v in rule.compiled.variables if v in ground.bindings
            )
            signs[ground.source.name] = ClauseSign((rule.compiled.text, len(args)), args, [])
        sign = signs[ground.source.name]
        broken = (*ground.alternatives, (Form.FALSE if rule.positive else Form.TRUE, head))
        found.setdefault(sign, []).append(replace(ground, head=sign, alternatives=broken))
    return found


def breaking(ground: GroundRule) -> GroundRule:
    """Return a rule of such a sign as one that applies just where the clause is broken."""
    return replace(ground, premises=ground.premises + ground.alternatives, alternatives=())


def clause_table(sign: Node, rules: list[GroundRule], parents: Sequence[Parent]) -> Table:
    """Return the chance that the clause stands, in each state of what it reads.

    Where the premises of `p -> q | r` fail it has no row, so that it says nothing of p.
    """
    check_size(sign, parents)
    rule = rules[0].directed
    fixed = {node: Variant(node) for parent in parents for node in parent.nodes}
    rules = [ground.rewired(sign, fixed.__getitem__) for ground in rules]
    rows = []
    for state in product(*(parent.states for parent in parents)):
        for node, belief in zip(fixed.values(), (b for each in state for b in each), strict=True):
            node.belief = belief
        applying = [ground for ground in rules if ground.chance()]
        if any(all(chance(f, n.belief) for f, n in ground.alternatives) for ground in applying):
            rows.append(_row(1 - rule.compiled.evidence[0])._replace(rules=(rule,)))
        elif applying or isinstance(rule.compiled, Constraint):
            rows.append(_row(1.0))
        else:
            rows.append(Row([Range(0.0, 1.0)] * 2))
    return Table(YES_NO, rows)


def _row(stands: float) -> Row:
    return Row([Range(stands, stands), Range(1 - stands, 1 - stands)], [stands, 1 - stands])
