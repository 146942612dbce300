"""Nodes that read each other: which of those readings are real, and which make no loop."""

from collections import defaultdict
from collections.abc import Iterator

from kbedit.belief.ranges import TRUE
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.defeat.active_rules import simplified
from kbedit.reasoning.defeat.ground_rules import Link
from kbedit.reasoning.defeat.readings import Readings
from kbedit.reasoning.grounding.relations import Node, Variant
from kbedit.walks import components, reachable

Wiring = dict[Node, list[Link]]

_VARIANTS_PER_NODE = 6
_MOST_STEPS = 500_000


def loops_in(wiring: Wiring) -> Iterator[Wiring]:
    """Each loop or lone node, after those that it reads."""

    def needs(node: Node) -> list[Node]:
        return [other for link in wiring[node] for other in link.inputs() if other in wiring]

    for members in components(wiring, needs):
        yield {node: wiring[node] for node in members}


def is_loop(wiring: Wiring) -> bool:
    return len(wiring) > 1 or any(n in k.inputs() for n, links in wiring.items() for k in links)


def mark_dead_links(wiring: Wiring) -> None:
    """Grounding ignores signs, so `p -> q` and `not q -> not p` look like a loop. Sort that out."""
    possible: set[tuple[Form, Node]] = set()
    waiting: defaultdict[tuple[Form, Node], list[tuple[Link, Link]]] = defaultdict(list)

    def can_hold(readings: Readings, pair: tuple[Link, Link]) -> bool:
        for reading in readings:
            if reading[1] in wiring and reading[0] is not Form.UNKNOWN and reading not in possible:
                waiting[reading].append(pair)
                return False
        return True

    pairs = [(link, simplified(link, wiring)) for links in wiring.values() for link in links]
    due = [(link, simple) for link, simple in pairs if simple]
    for link, _ in pairs:
        link.dead = True
    for pair in due:
        link, simple = pair
        if not can_hold(simple.premises, pair):
            continue
        link.dead = False
        rates = list(link.direction.rates)
        if not can_hold(simple.alternatives, pair):
            rates[not link.direction.positive] = 0
            link.dead = not any(rates)
        for form, rate in zip((Form.TRUE, Form.FALSE), rates, strict=True):
            if rate and not link.cut and (form, link.head) not in possible:
                for reading in (form, link.head), (Form.KNOWN, link.head):
                    possible.add(reading)
                    due += waiting.pop(reading, ())


class _TooTangled(Exception):
    pass


def without_echoes(wiring: Wiring) -> Wiring:
    """Let each alternative or constraint read its other atoms as they stand without it.

    That takes a variant of an atom for each set of instances left out. Where the sets are too many,
    as in a large group of atoms that all exclude each other, the nodes stay a loop.
    """
    clause_of = {
        link: link.source.name
        for links in wiring.values()
        for link in links
        if link.direction.law.is_clause and not link.dead
    }
    variants: dict[tuple[Node, frozenset[str]], Node] = {}
    due: list[tuple[Node, Node, frozenset[str]]] = [(node, node, frozenset()) for node in wiring]
    steps = 0

    def standing_without(node: Node, left_out: frozenset[str]) -> Node:
        nonlocal steps
        if node not in wiring or not left_out:
            return node

        def reads(other: Node) -> Iterator[Node]:
            for link in wiring[other]:
                if clause_of.get(link) not in left_out:
                    yield from filter(wiring.__contains__, link.inputs())

        beneath = [link for other in reachable([node], reads) for link in wiring[other]]
        missed = left_out.intersection(map(clause_of.get, beneath))
        steps += len(beneath)
        if steps > _MOST_STEPS or len(variants) > _VARIANTS_PER_NODE * len(wiring):
            raise _TooTangled
        if missed and (node, missed) not in variants:
            variants[node, missed] = Variant(node, f" without {sorted(missed)}")
            due.append((variants[node, missed], node, missed))
        return variants[node, missed] if missed else node

    def rewired(link: Link, head: Node, left_out: frozenset[str]) -> Link:
        if link in clause_of:
            left_out |= {clause_of[link]}
        return link.rewired(head, lambda node: standing_without(node, left_out))

    if not clause_of:
        return wiring
    try:
        return {
            variant: [
                rewired(k, variant, gone) for k in wiring[node] if clause_of.get(k) not in gone
            ]
            for variant, node, gone in due
        }
    except _TooTangled:
        return wiring


def is_plain_truth(wiring: Wiring) -> bool:
    """Whether every link here is sure to fire. Grounding has then shown each atom to be true."""
    return all(
        link.direction.rates == (1, 0)
        and not (link.dead or link.cut or link.exceptions)
        and not (link.direction.law.is_clause or link.direction.law.is_derived)
        and all(f is Form.TRUE and (n in wiring or n.belief == TRUE) for f, n in link.premises)
        for links in wiring.values()
        for link in links
    )
