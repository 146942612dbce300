"""Cutting the cycles among linked nodes, since a network can have none."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from kbedit.belief.ranges import TRUE, Belief
from kbedit.belief.values import is_sure, value_of
from kbedit.reasoning.evaluation.cyclic import cycles, groups
from kbedit.reasoning.evaluation.networks import clauses
from kbedit.reasoning.evaluation.networks.sorting import (
    LinkedNodes,
    Round,
    inputs_of,
    label_of,
    live_rules,
)
from kbedit.reasoning.evaluation.networks.tables import gives_a_probability
from kbedit.reasoning.grounding.ground_rules import GroundRule, Subnetwork
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.problems import signs as problems
from kbedit.reasoning.program.base_rates import is_base_rate
from kbedit.reasoning.program.kinds import Constraint
from kbedit.walks import reachable


def sort_cycle(linked: LinkedNodes, found: Round, part: Subnetwork) -> None:
    """Sort the nodes of a cycle, which clauses as signs, statements or a pair of rules may cut."""
    every_rule = [ground for rules in part.values() for ground in rules]
    is_variable = any(gives_a_probability(ground.directed) for ground in every_rule)
    if not is_variable and found.doubtful.isdisjoint(inputs_of(every_rule)):
        linked.weigh(part)
        for node, rules in part.items():
            linked.note_sealed(node, rules)
        return
    is_tied = groups.is_group(part) and _hears_of_signs(linked, found, part)
    if is_tied and _sort_tied(linked, found, part):
        return
    known = _settle_signs(linked, found, part)
    unknown = found.doubtful.union(part).difference(known)
    rest = {
        node: [g if g.simplified(unknown) else replace(g, disabled=True) for g in rules]
        for node, rules in part.items()
        if node not in known
    }
    rest = _without_echoes(linked, rest)
    _keep_enabled(linked, rest)
    for inner in cycles.parts_of(rest):
        read = inputs_of(ground for rules in inner.values() for ground in rules)
        if not cycles.is_loop(inner):
            linked.sort(found, *next(iter(inner.items())))
        elif found.doubtful.isdisjoint(read) and found.postponed.isdisjoint(read):
            linked.weigh(inner)
            linked.sealed |= dict.fromkeys(inner, min(inner, key=label_of))
        else:
            found.postponed.update(inner)
    for node in known:
        if node not in linked.owners:
            _sort_stated_in_cycle(linked, found, node, rest)


def _sort_tied(linked: LinkedNodes, found: Round, part: Subnetwork) -> bool:
    """Sort atoms that only clauses make a cycle of, and let those clauses be signs.

    Say whether that could be done. If not, all is as it was.
    """
    part = cycles.without_impossible(part, found.doubtful.union(part))
    priorities = linked.evaluator.rulebook.priorities
    ranked = {name for each in priorities for name in (each.winner, each.loser)}
    tying = {
        ground: None
        for inner in filter(cycles.is_loop, cycles.parts_of(part))
        for rules in inner.values()
        for ground in rules
        if clauses.can_be_sign(ground, ranked)
    }
    apart = {n: [g.disabled_at(n) if g in tying else g for g in part[n]] for n in part}
    inner_parts = list(cycles.parts_of(apart))
    if any(map(cycles.is_loop, inner_parts)) or not linked.wide.keys().isdisjoint(part):
        return False
    noted = len(linked.outcome.problems)
    for inner in inner_parts:
        linked.sort(found, *next(iter(inner.items())))
    if _add_clauses(linked, found, clauses.as_signs(tying, linked.owners), apart):
        _keep_enabled(linked, apart)
        return True
    for node in part:
        for kept in found.rules, found.stated, linked.sealed, linked.outcome.uncovered:
            kept.pop(node, None)
    found.doubtful.difference_update(part)
    found.postponed.difference_update(part)
    del linked.outcome.problems[noted:]
    linked.evaluator.forget(part)
    return False


def _keep_enabled(linked: LinkedNodes, nodes: Subnetwork) -> None:
    linked.nodes |= {n: [g for g in own if not g.disabled] or own for n, own in nodes.items()}


def _hears_of_signs(linked: LinkedNodes, found: Round, part: Subnetwork) -> bool:
    """Say whether a sign is stated beneath these atoms, or a constraint may deny one."""
    beneath = (n for n in reachable(part, linked.readers.__getitem__) if n not in part)
    if any(n in linked.statements and n.signature not in linked.goals for n in beneath):
        return True
    rules = [ground for own in part.values() for ground in own]
    compiled = (ground.directed.compiled for ground in rules)
    stating = (ground for node in part for ground in linked.statements.get(node, ()))
    return (
        any(isinstance(own, Constraint) and own.strength.is_certain for own in compiled)
        and any(ground.directed.compiled.strength.is_certain for ground in stating)
        and not found.doubtful.isdisjoint(inputs_of(g for g in rules if not groups.is_clause(g)))
        and not any(node.signature in linked.goals for node in part)
    )


def _add_clauses(linked: LinkedNodes, found: Round, signs: Subnetwork, members: Subnetwork) -> bool:
    """Add the clauses that can be broken, unless one does more than rule states out."""
    if not (found.postponed.isdisjoint(members) and linked.sealed.keys().isdisjoint(members)):
        return False
    tied = {
        sign: {linked.owners.get(node, node) for node in inputs_of(rules) if node in members}
        for sign, rules in signs.items()
    }
    vague = Counter(
        node
        for nodes in tied.values()
        for node in nodes
        if (node in found.doubtful or not is_sure(node.belief))
        and not any(gives_a_probability(ground.directed) for ground in members[node])
    )
    # An atom with no probability takes a value from its clause, and could pass that on.
    read = inputs_of(ground for rules in members.values() for ground in rules)
    if any(uses > 1 or node in read for node, uses in vague.items()):
        return False
    doubtful = found.doubtful.union(vague)
    signs = {
        sign: rules
        for sign, rules in signs.items()
        if live_rules(list(map(clauses.breaking, rules)), doubtful)
    }
    if any(found.doubtful.isdisjoint(tied[sign] - vague.keys()) for sign in signs):
        return False
    if not vague.keys() <= {node for sign in signs for node in tied[sign]}:
        return False
    for node in vague.keys() - found.doubtful:
        found.rules[node] = live_rules(members[node], found.doubtful)
    found.doubtful.update(vague)
    for sign, rules in signs.items():
        found.rules[sign], found.stated[sign] = live_rules(rules, doubtful), TRUE
    return True


def _settle_signs(linked: LinkedNodes, found: Round, part: Subnetwork) -> list[Node]:
    """Give a belief to each sign that is stated for certain, and return those."""
    doubtful = found.doubtful.union(part)
    signs = [
        node
        for node in part.keys() & linked.statements
        if not doubtful.isdisjoint(
            inputs_of(linked.rows_of_sign(node, live_rules(part[node], doubtful)))
        )
    ]
    known: dict[Node, Belief] = {}
    for _ in range(2):  # the second time shows where the first ones contradict each other
        unknown = found.doubtful.union(part).difference(known)
        for node in signs:
            stated = linked.stated(node, live_rules(part[node], unknown))
            if stated is not None and is_sure(stated):
                known[node] = stated
        for node in known.keys() - linked.owners:
            linked.settle(node, known[node])
        for value in part.keys() & linked.owners:
            if linked.owners[value] in known:
                known[value] = value.belief = value_of(known[linked.owners[value]], value.args[-1])
    return sorted(known, key=label_of)


def _without_echoes(linked: LinkedNodes, nodes: Subnetwork) -> Subnetwork:
    """Of a pair with rules both ways, one that has no news of its own cannot tell the other."""
    owner = linked.owners.get
    read = {
        node: {owner(n, n) for n in inputs_of(rules) if n in nodes}
        for node, rules in nodes.items()
        if node not in linked.owners
    }
    based = {node for node in read if any(is_base_rate(g.directed) for g in nodes[node])}
    nodes = dict(nodes)
    for node in sorted(read, key=lambda each: (each in based, each.label)):
        partner = next(iter(read[node]), None)
        if (
            partner is None
            or partner is node
            or read[node] != {partner}
            or node not in read[partner]
        ):
            continue
        if not _has_news(linked, node, partner, nodes[node]):
            read[partner].remove(node)
            nodes[partner] = [
                replace(g, disabled=True) if any(owner(n, n) is node for n in g.inputs()) else g
                for g in nodes[partner]
            ]
    return nodes


def _has_news(linked: LinkedNodes, node: Node, partner: Node, rules: list[GroundRule]) -> bool:
    def is_from_partner(ground: GroundRule) -> bool:
        from_it = any(linked.owners.get(n, n) is partner for n in ground.inputs())
        return from_it and not groups.is_clause(ground)

    def onward(each: Node) -> Iterator[Node]:
        return (reader for reader in linked.readers[each] if reader is not partner)

    own = (g for g in rules if not (g.disabled or is_base_rate(g.directed)))
    beneath = (each for each in reachable([node], onward) if each.signature not in linked.goals)
    return not all(map(is_from_partner, own)) or any(each in linked.statements for each in beneath)


def _sort_stated_in_cycle(linked: LinkedNodes, found: Round, sign: Node, rest: Subnetwork) -> None:
    """Let a sign flow back, unless it bears on one of its causes and would count twice."""
    if sign.signature in linked.goals or sign.belief.status == "contradiction":
        return
    owner, unsettled = linked.owners.get, found.doubtful | found.postponed
    live = linked.rows_of_sign(sign, live_rules(linked.nodes[sign], unsettled))
    causes = {owner(node, node) for node in inputs_of(live)}

    def reads_it(node: Node) -> bool:
        return any(owner(other, other) is sign for other in inputs_of(rest.get(node, [])))

    above = reachable(causes, lambda node: filter(rest.__contains__, inputs_of(rest.get(node, []))))
    if not any(map(reads_it, above)) and found.postponed.isdisjoint(causes):
        found.rules[sign], found.stated[sign] = live, sign.belief
        if found.doubtful.isdisjoint(causes):
            del found.rules[sign], found.stated[sign]
            linked.note_sealed(sign, live)
    elif lost := [node for node in causes if node in unsettled and not reads_it(node)]:
        linked.outcome.problems.append(problems.no_flow_back(live, min(lost, key=label_of), None))
