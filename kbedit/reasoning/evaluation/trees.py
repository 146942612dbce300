"""The values of a long group with no cycle, drawn together so that no world is in conflict.

Drawing its sources freely would waste nearly every world on a conflict somewhere along it. So the
tree is walked from a root. Each member's sources, and the clauses below it, are drawn to agree
with what the member above it has already taken it to say.
"""

from collections.abc import Iterator
from functools import cache

from kbedit.reasoning.evaluation.arguments import Arguments
from kbedit.reasoning.evaluation.cyclic.loops import Tree
from kbedit.reasoning.evaluation.cyclic.propagation import Gate, Propagation, SlotSides
from kbedit.reasoning.evaluation.gates import gates_of
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.worlds.sets import Sides


def tree_values(
    circuit: Arguments, tree: Tree, wanted: list[Node], whole: Propagation | None, tick: Tick
) -> SlotSides:
    """Given the `whole`, its worlds with no conflict are kept, as others read its sources too."""
    if whole is None:
        return _fresh(circuit, tree, wanted, tick)
    evidence, _ = whole.spread()
    conflict = whole.conflict(evidence, whole.slots)
    fresh = _fresh(circuit, tree, wanted, tick)
    kept = {node: circuit.worlds.replaced(evidence[node], fresh[node], conflict) for node in wanted}
    return {node: (true, false) for node, (true, false) in kept.items()}


def _fresh(circuit: Arguments, tree: Tree, wanted: list[Node], tick: Tick) -> SlotSides:
    """Only the paths between the wanted members are walked. Messages stand for the rest."""

    @cache
    def gates_into(member: Node) -> list[tuple[str, Gate]]:
        return [
            (argument.ground.source.name if argument.ground else "", gate)
            for argument in circuit.arguments(tree.members[member], tree.members)
            for gate in gates_of(circuit, tree, member, argument)
        ]

    worlds, root = circuit.worlds, wanted[0]
    walked = _paths(tree, root, wanted)
    taken: dict[Node, Sides] = {}
    all_gates: list[Gate] = []
    for member, above in walked.items():
        name = f"{member.label} under {root.label}"
        gates = [gate for source, gate in gates_into(member) if source != above]
        below = []
        for clause, child in _neighbours(tree, member, above):
            below.append(child)
            gates += (gate for source, gate in gates_into(child) if source == clause)
            said = tree.messages[child, clause].belief
            sides = worlds.draw(f"message {child.label} under {root.label}", said.c, said.d)
            gates += (Gate(child, side, where, []) for side, where in enumerate(sides))
            taken[child] = sides
        local = Propagation(worlds, gates, [member, *below], {}, tick)
        drawn = _agreeing(local, name, member, [g.open_in for g in gates], taken.get(member))
        for child in below:
            taken[child] = drawn[taken[child][0]], drawn[taken[child][1]]
        # A child that is walked says the same again by its own gates.
        all_gates += (gate._replace(open_in=drawn[gate.open_in]) for gate in gates)
    evidence, _ = Propagation(worlds, all_gates, [root, *taken], {}, tick).spread()
    return {member: evidence[member] for member in wanted}


def _agreeing(
    local: Propagation, name: str, member: Node, sets: list[int], taken: Sides | None
) -> dict[int, int]:
    """Each set drawn afresh, with no conflict, and with the member as it was taken to be."""
    worlds, sets = local.worlds, list(dict.fromkeys(sets))
    evidence, _ = local.spread()
    conflict = local.conflict(evidence, local.slots)

    def outcomes(sides: Sides) -> tuple[int, ...]:
        return *sides, worlds.outside(worlds.either(*sides))

    cases = [(worlds.always, worlds.always)]
    if taken is not None:
        cases = list(zip(outcomes(taken), outcomes(evidence[member]), strict=True))
    drawn = dict.fromkeys(sets, worlds.never)
    for number, (where, like) in enumerate(cases):
        if where != worlds.never:
            fresh = worlds.drawn_from(f"{name} {number}", sets, worlds.without(like, conflict))
            for old, new in zip(sets, fresh, strict=True):
                drawn[old] = worlds.either(drawn[old], worlds.both(where, new))
    return drawn


def _neighbours(tree: Tree, member: Node, but: str | None) -> Iterator[tuple[str, Node]]:
    for clause in tree.clauses_at[member]:
        if clause != but:
            yield from ((clause, other) for other in tree.clauses[clause] if other is not member)


def _paths(tree: Tree, root: Node, wanted: list[Node]) -> dict[Node, str | None]:
    """The members from the root down to the wanted ones, each with the clause above it."""
    above: dict[Node, tuple[Node, str | None]] = {root: (root, None)}
    due, missing = [root], set(wanted) - {root}
    for member in due:
        if not missing:
            break
        for clause, child in _neighbours(tree, member, above[member][1]):
            above[child] = member, clause
            missing.discard(child)
            due.append(child)
    on_paths: set[Node] = set()
    for member in wanted:
        while member not in on_paths:
            on_paths.add(member)
            member = above[member][0]
    return {member: above[member][1] for member in due if member in on_paths}
