"""Loops: in each world the least fixed point, so that nothing supports itself."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection
from math import hypot
from typing import NamedTuple

from kbedit.belief.ranges import Belief
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.grounding.ground_rules import GroundLiteral
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.worlds.sets import Sides, Worlds

_MOST_ROUNDS = 12


class Gate(NamedTuple):
    """In the worlds `open_in`, the head has evidence on one side wherever `needs` hold."""

    head: Node
    side: int  # 0 for, 1 against
    open_in: int
    needs: list[GroundLiteral]


class Solution(NamedTuple):
    values: dict[Node, Sides]
    normalised: dict[Node, Belief]  # of the evidence that each node may have
    disputed: bool  # whether any node has both sides; if not, those are the beliefs

    def beliefs(self, worlds: Worlds) -> dict[Node, Belief]:
        if not self.disputed:
            return self.normalised
        beliefs = {}
        for node, evidence in self.normalised.items():
            passed = worlds.normalised(self.values[node])
            error = hypot(evidence.error * evidence.conflict, passed.error)
            beliefs[node] = evidence._replace(c=passed.c, d=passed.d, error=error)
        return beliefs


def holds(worlds: Worlds, form: Form, value: Sides) -> int:
    if form is Form.TRUE:
        return value[0]
    if form is Form.FALSE:
        return value[1]
    known = worlds.either(*value)
    return known if form is Form.KNOWN else worlds.outside(known)


def solve_loop(
    worlds: Worlds, gates: list[Gate], members: Collection[Node], tick: Callable[[], None]
) -> Solution:
    """With evidence against, alternate as the well-founded semantics does.

    A generous pass finds all the evidence each atom may have. A cautious pass lets it pass on
    only what none of that opposes, or what its fresh draw upholds. What arrives even then holds
    back the next generous pass. The values are those of the last cautious pass.
    """
    readers: defaultdict[Node, list[Gate]] = defaultdict(list)
    for gate in gates:
        for _, node in gate.needs:
            readers[node].append(gate)

    def spread(barred: dict[Node, Sides]) -> tuple[dict[Node, Sides], dict[Node, Sides]]:
        evidence = {node: [worlds.never, worlds.never] for node in members}
        values = dict.fromkeys(members, (worlds.never, worlds.never))
        due: deque[Node] = deque()
        queued: set[Node] = set()
        both, either = worlds.both, worlds.either
        firing = [gate for gate in gates if not gate.needs]
        while True:
            for head, side, where, needs in firing:
                for form, node in needs:
                    where = both(where, holds(worlds, form, values[node]))
                sides = evidence[head]
                where = either(where, sides[side])
                if where != sides[side]:
                    sides[side] = where
                    passed = map(worlds.without, sides, barred[head]) if barred else sides
                    values[head] = tuple(passed)  # type: ignore[assignment]
                    if head not in queued:
                        queued.add(head)
                        due.append(head)
            if not due:
                return {node: (sides[0], sides[1]) for node, sides in evidence.items()}, values
            tick()
            queued.remove(due[0])
            firing = readers[due.popleft()]

    def barred_by(evidence: dict[Node, Sides], drawn: dict[Node, Sides]) -> dict[Node, Sides]:
        return {
            node: (worlds.without(against, drawn[node][0]), worlds.without(favour, drawn[node][1]))
            for node, (favour, against) in evidence.items()
        }

    possible, values = spread({})
    beliefs = {node: worlds.normalised(sides) for node, sides in possible.items()}
    if all(worlds.both(*sides) == worlds.never for sides in possible.values()):
        return Solution(values, beliefs, disputed=False)
    for round_number in range(1, _MOST_ROUNDS + 1):
        drawn = {n: worlds.draw(f"redraw {n.label}", b.c, b.d) for n, b in beliefs.items()}
        sure, values = spread(barred_by(possible, drawn))
        if round_number == _MOST_ROUNDS or sure == possible:
            break
        narrowed, _ = spread(barred_by(sure, drawn))
        revised = {node: worlds.normalised(sides) for node, sides in narrowed.items()}
        if narrowed == possible or (round_number > 1 and _settled(beliefs, revised)):
            break
        possible, beliefs = narrowed, revised
    exclusive = {
        node: (worlds.without(true, false), worlds.without(false, true))
        for node, (true, false) in values.items()
    }
    return Solution(exclusive, beliefs, disputed=True)


def _settled(before: dict[Node, Belief], after: dict[Node, Belief]) -> bool:
    return all(
        abs(old - new) <= belief.error
        for node, belief in after.items()
        for old, new in zip(before[node][:3], belief[:3], strict=True)
    )
