"""Nodes that read each other: which of those readings are real, and which make no loop."""

from collections import defaultdict
from collections.abc import Iterator

from kbedit.belief.ranges import TRUE
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.defeat.active_rules import simplified
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Node, Variant
from kbedit.reasoning.logic.forms import Conjunction
from kbedit.walks import components, reachable

Subnetwork = dict[Node, list[GroundRule]]

_VARIANTS_PER_NODE = 6
_MOST_STEPS = 500_000


def loops_in(subnetwork: Subnetwork) -> Iterator[Subnetwork]:
    """Each loop or lone node, after those that it reads."""

    def needs(node: Node) -> list[Node]:
        return [
            other for ground in subnetwork[node] for other in ground.inputs() if other in subnetwork
        ]

    for members in components(subnetwork, needs):
        yield {node: subnetwork[node] for node in members}


def is_loop(subnetwork: Subnetwork) -> bool:
    return len(subnetwork) > 1 or any(
        n in k.inputs() for n, ground_rules in subnetwork.items() for k in ground_rules
    )


def mark_dead_links(subnetwork: Subnetwork) -> None:
    """Grounding ignores signs, so `p -> q` and `not q -> not p` look like a loop. Sort that out."""
    possible: set[tuple[Form, Node]] = set()
    waiting: defaultdict[tuple[Form, Node], list[tuple[GroundRule, GroundRule]]] = defaultdict(list)

    def can_hold(readings: Conjunction, pair: tuple[GroundRule, GroundRule]) -> bool:
        for reading in readings:
            if (
                reading[1] in subnetwork
                and reading[0] is not Form.UNKNOWN
                and reading not in possible
            ):
                waiting[reading].append(pair)
                return False
        return True

    pairs = [
        (ground, simplified(ground, subnetwork))
        for ground_rules in subnetwork.values()
        for ground in ground_rules
    ]
    due = [(ground, simple) for ground, simple in pairs if simple]
    for ground, _ in pairs:
        ground.dead = True
    for pair in due:
        ground, simple = pair
        if not can_hold(simple.premises, pair):
            continue
        ground.dead = False
        rates = list(ground.directed.rates)
        if not can_hold(simple.alternatives, pair):
            rates[not ground.directed.positive] = 0
            ground.dead = not any(rates)
        for form, rate in zip((Form.TRUE, Form.FALSE), rates, strict=True):
            if rate and not ground.cut and (form, ground.head) not in possible:
                for reading in (form, ground.head), (Form.KNOWN, ground.head):
                    possible.add(reading)
                    due += waiting.pop(reading, ())


class _TooManyVariants(Exception):
    pass


def without_echoes(subnetwork: Subnetwork) -> Subnetwork:
    """Let each alternative or constraint read its other atoms as they stand without it.

    That takes a variant of an atom for each set of instances left out. Where the sets are too many,
    as in a large group of atoms that all exclude each other, the nodes stay a loop.
    """
    clause_of = {
        ground: ground.source.name
        for ground_rules in subnetwork.values()
        for ground in ground_rules
        if ground.directed.compiled.is_clause and not ground.dead
    }
    variants: dict[tuple[Node, frozenset[str]], Node] = {}
    due: list[tuple[Node, Node, frozenset[str]]] = [
        (node, node, frozenset()) for node in subnetwork
    ]
    steps = 0

    def standing_without(node: Node, left_out: frozenset[str]) -> Node:
        nonlocal steps
        if node not in subnetwork or not left_out:
            return node

        def reads(other: Node) -> Iterator[Node]:
            for ground in subnetwork[other]:
                if clause_of.get(ground) not in left_out:
                    yield from filter(subnetwork.__contains__, ground.inputs())

        beneath = [ground for other in reachable([node], reads) for ground in subnetwork[other]]
        missed = left_out.intersection(map(clause_of.get, beneath))
        steps += len(beneath)
        if steps > _MOST_STEPS or len(variants) > _VARIANTS_PER_NODE * len(subnetwork):
            raise _TooManyVariants
        if missed and (node, missed) not in variants:
            variants[node, missed] = Variant(node, f" without {sorted(missed)}")
            due.append((variants[node, missed], node, missed))
        return variants[node, missed] if missed else node

    def rewired(ground: GroundRule, head: Node, left_out: frozenset[str]) -> GroundRule:
        if ground in clause_of:
            left_out |= {clause_of[ground]}
        return ground.rewired(head, lambda node: standing_without(node, left_out))

    if not clause_of:
        return subnetwork
    try:
        return {
            variant: [
                rewired(k, variant, gone) for k in subnetwork[node] if clause_of.get(k) not in gone
            ]
            for variant, node, gone in due
        }
    except _TooManyVariants:
        return subnetwork


def is_plain_truth(subnetwork: Subnetwork) -> bool:
    """Whether every link here is sure to fire. Grounding has then shown each atom to be true."""
    return all(
        ground.directed.rates == (1, 0)
        and not (ground.dead or ground.cut or ground.exceptions)
        and not (ground.directed.compiled.is_clause or ground.directed.compiled.is_derived)
        and all(
            f is Form.TRUE and (n in subnetwork or n.belief == TRUE) for f, n in ground.premises
        )
        for ground_rules in subnetwork.values()
        for ground in ground_rules
    )
