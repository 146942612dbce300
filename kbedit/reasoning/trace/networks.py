"""The records of a network, for one value of one of its variables or for one of its signs."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from math import exp

from kbedit.belief.ranges import FALSE, TRUE, Belief, Range
from kbedit.belief.values import JointBelief
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Atom, Constant, Form, Literal
from kbedit.reasoning.defeat.classes import OTHER, YES_NO
from kbedit.reasoning.evaluation.dependence import JointSource
from kbedit.reasoning.evaluation.networks.network import Network, Scenario
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.compiled_rules import DirectedRule, is_helper, named_predicate
from kbedit.reasoning.trace.records import NetworkTrace, Sign, TableRow

_MOST_STEPS = 40  # signs taken one at a time; the last step takes all the weaker ones
_MOST_ROWS = 16  # the likeliest


def network_record(network: JointSource, node: Node, subject: Node) -> NetworkTrace:
    """`subject` is the node itself, or one value of the attribute that it stands for."""
    assert isinstance(network, Network)
    frame = network.families[node].table.frame
    value = None if frame is YES_NO else subject.args[-1] if subject.args[-1] in frame else OTHER
    causes = tuple(_atom(each) for each in network.direct_causes(node))
    stated = _findings(network, node) if node in network.stated else ()
    rows = tuple(_rows(network, node, value)) if value in frame else ()
    if node not in network.variables or value not in frame:
        return NetworkTrace(stated, causes, rows, node in network.idle_signs())
    [unstated] = network.given([])

    def range_in(scenarios: list[Scenario]) -> Range:
        parts = [s.share * network.evidence([(node, value)], s, False)[0] for s in scenarios]
        return Belief(sum(float(c) for c, _ in parts), sum(float(d) for _, d in parts)).range

    before = _centre(network, [unstated], node, value)
    signs = tuple(_signs(network, node, value, before))
    overlaps = any(network.overlap_powers(each.findings) for each in network.scenarios)
    independent = range_in(network.scenarios) if overlaps else None
    return NetworkTrace(
        stated, causes, rows, False, range_in([unstated]), before, signs, independent
    )


def _atom(node: Node) -> Atom:
    """Return the atom as the user knows it, which for an attribute has no value."""
    return Atom(named_predicate(node.signature[0]), node.args)


def _findings(network: Network, sign: Node) -> tuple[tuple[Atom, Belief], ...]:
    stated = network.stated[sign]
    if not isinstance(stated, JointBelief):
        return ((sign.atom, stated),)
    name = named_predicate(sign.signature[0])
    values = [
        (Atom(name, (*sign.args, v)), b)
        for v, b in stated.values.items()
        if isinstance(v, Constant)
    ]
    return tuple(each for each in values if each[1].c) or tuple(
        each for each in values if each[1].d
    )


def _centre(network: Network, scenarios: list[Scenario], node: Node, value: object) -> float:
    surely = network.events(node, value)[0].allowed
    return sum(s.share * float(s.solved.tree.marginal(node.label)[surely].sum()) for s in scenarios)


def _signs(network: Network, node: Node, value: object, before: float) -> Iterator[Sign]:
    """Take the signs one after another, so that their likelihood ratios multiply to the whole."""
    idle, routes = network.idle_signs(), _routes(network, node)

    def strength(sign: Node) -> tuple[float, str]:
        alone = _centre(network, network.given([sign]), node, value)
        return -abs(alone - before) / max(alone + before, 1e-300), sign.label

    signs = sorted(network.stated, key=lambda sign: (len(routes[sign]), sign.label))
    signs[:_MOST_STEPS] = sorted(signs[:_MOST_STEPS], key=strength)
    steps = [[sign] for sign in signs[:_MOST_STEPS]] + [signs[_MOST_STEPS:]] * (
        len(signs) > _MOST_STEPS
    )
    taken: list[Node] = []
    earlier = network.given([])
    for step in steps:
        taken += step
        scenarios = network.given(taken)
        after = _centre(network, scenarios, node, value)
        rates = None
        if len(scenarios) == len(earlier) == 1 and 0 < before < 1:
            seen = exp(scenarios[0].solved.tree.log_total - earlier[0].solved.tree.log_total)
            rates = min(seen * after / before, 1.0), min(seen * (1 - after) / (1 - before), 1.0)
        findings = tuple(finding for sign in step for finding in _findings(network, sign))
        rules = (
            rule
            for sign in step
            for ground in network.rules[sign]
            for rule in ground.directed.members
        )
        yield Sign(
            findings,
            _statements(rules),
            tuple(map(_atom, routes[step[0]][1:-1])),
            before,
            after,
            None if step[0] in idle else rates,
            step[0] in idle,
            any(network.lacks_rows(sign) for sign in step),
        )
        before, earlier = after, scenarios


def _routes(network: Network, start: Node) -> dict[Node, list[Node]]:
    """Return the shortest way from a variable to each sign, along the arrows or against them."""
    neighbours: defaultdict[Node, list[Node]] = defaultdict(list)
    for node in network.families:
        for cause in network.direct_causes(node):
            neighbours[node].append(cause)
            neighbours[cause].append(node)
    routes, due = {start: [start]}, [start]
    for node in due:
        for other in sorted(neighbours[node], key=lambda each: each.label):
            if other not in routes:
                routes[other] = [*routes[node], other]
                due.append(other)
    return {sign: routes.get(sign, [start, sign]) for sign in network.stated}


def _rows(network: Network, node: Node, value: object) -> Iterator[TableRow]:
    family = network.families[node]
    place = family.table.frame.index(value)
    chances = (
        network.row_chances(node).tolist() if network.scenarios else [0.0] * len(family.table.rows)
    )
    states = product(*(parent.states for parent in family.parents))
    read = [each for parent in family.parents for each in parent.nodes]
    rows = sorted(zip(chances, states, family.table.rows, strict=True), key=lambda row: -row[0])
    for chance, state, row in rows[:_MOST_ROWS]:
        beliefs = zip(read, (belief for each in state for belief in each), strict=True)
        given = [
            Literal(
                other.atom, Form.TRUE if b == TRUE else Form.FALSE if b == FALSE else Form.UNKNOWN
            )
            for other, b in beliefs
            if not is_helper(other.signature[0])
        ]
        # That an attribute has one value says that it has no other.
        named = {
            each.atom.with_value("")
            for each in given
            if each.form is Form.TRUE and network.is_value(each.atom)
        }
        given = [
            each
            for each in given
            if each.form is Form.TRUE or each.atom.with_value("") not in named
        ]
        own = (
            m for rule in row.rules for m in rule.members if value in (m.value, None) or rule is m
        )
        centre = row.centres[place] if row.centres else None
        yield TableRow(tuple(given), chance, row.ranges[place], centre, _statements(own))


def _statements(rules: Iterator[DirectedRule]) -> tuple[Rule, ...]:
    return tuple({own.rule: None for each in rules for own in each.compiled.stated if own.rule})
