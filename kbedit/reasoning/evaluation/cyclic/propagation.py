"""Spreading evidence among atoms that read each other, in every world at once."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from kbedit.belief.ranges import Belief
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.defeat.classes import Frame
from kbedit.reasoning.evaluation.value_sets import ValueSides, excluding
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.worlds.sets import Sides, Worlds

# What can be true or false: a yes/no atom, or one value of a holder.
Slot = Node | tuple[Node, object]
SlotSides = dict[Slot, Sides]
_TRUE = Form.TRUE


class Gate(NamedTuple):
    """In the worlds `open_in`, the head gets evidence on one side wherever its needs hold."""

    head: Slot
    side: int  # 0 for, 1 against
    open_in: int
    needs: list[tuple[Form, Slot]]


class Holder(NamedTuple):
    frame: Frame
    choices: Sequence[ValueSides]  # what its rates and its two-sided facts say


def holds(worlds: Worlds, form: Form, value: Sides) -> int:
    if form is Form.TRUE:
        return value[0]
    if form is Form.FALSE:
        return value[1]
    known = worlds.either(*value)
    return known if form is Form.KNOWN else worlds.outside(known)


class Propagation:
    """Evidence only grows, so spreading it ends, in each world, at the least fixed point."""

    def __init__(
        self,
        worlds: Worlds,
        gates: list[Gate],
        atoms: Collection[Node],
        holders: Mapping[Node, Holder],
        tick: Tick,
    ) -> None:
        self.worlds = worlds
        self.holders = holders
        self.slots: dict[Node, list[Slot]] = {atom: [atom] for atom in atoms}
        self.slots |= {node: [(node, v) for v in each.frame] for node, each in holders.items()}
        self._tick = tick
        self._unconditional = [gate for gate in gates if not gate.needs]
        self._readers: defaultdict[Slot, list[Gate]] = defaultdict(list)
        for gate in gates:
            for _, slot in gate.needs:
                self._readers[slot].append(gate)

    def spread(self, barred: SlotSides | None = None) -> tuple[SlotSides, SlotSides]:
        """The evidence on each slot, and what it passes on: that, less where a side is barred."""
        worlds = self.worlds
        both, either = worlds.both, worlds.either
        nothing = worlds.never, worlds.never
        evidence: SlotSides = {slot: nothing for each in self.slots.values() for slot in each}
        passed = dict(evidence)
        direct = {slot: [*nothing] for slot in evidence}
        due, queued = deque(self.slots), set(self.slots)

        def fire(gates: Iterable[Gate]) -> None:
            for head, side, where, needs in gates:
                for form, slot in needs:
                    value = passed[slot]
                    where = both(where, value[0] if form is _TRUE else holds(worlds, form, value))
                sides = direct[head]
                where = either(where, sides[side])
                if where != sides[side]:
                    sides[side] = where
                    node = head[0] if isinstance(head, tuple) else head
                    if node not in queued:
                        queued.add(node)
                        due.append(node)

        fire(self._unconditional)
        while due:
            self._tick()
            queued.remove(node := due.popleft())
            for slot, (true, false) in self._implied(node, direct):
                if (true, false) != evidence[slot]:
                    evidence[slot] = true, false
                    if barred:
                        true, false = map(worlds.without, (true, false), barred[slot])
                    passed[slot] = true, false
                    fire(self._readers.get(slot, ()))
        return evidence, passed

    def _implied(self, node: Node, direct: dict[Slot, list[int]]) -> list[tuple[Slot, Sides]]:
        if node not in self.holders:
            return [(node, (direct[node][0], direct[node][1]))]
        frame, choices = self.holders[node]
        reasons = {value: (direct[node, value][0], direct[node, value][1]) for value in frame}
        values, _ = excluding(self.worlds, reasons, choices)
        return [((node, value), sides) for value, sides in values.items()]

    def conflict(self, evidence: SlotSides, nodes: Iterable[Node]) -> int:
        """The worlds in which any of these comes out both ways."""
        slots = (slot for node in nodes for slot in self.slots[node])
        return self.worlds.any_of(self.worlds.both(*evidence[slot]) for slot in slots)

    def normalised(self, evidence: SlotSides, nodes: Collection[Node]) -> dict[Slot, Belief]:
        """Dempster's rule for these nodes as a whole."""
        worlds, conflict = self.worlds, self.conflict(evidence, nodes)
        beliefs = {}
        for slot in (slot for node in nodes for slot in self.slots[node]):
            self._tick()
            beliefs[slot] = worlds.normalised(clashing(worlds, evidence[slot], conflict))
        return beliefs


def clashing(worlds: Worlds, sides: Sides, conflict: int) -> Sides:
    """As evidence that is both for and against wherever there is conflict."""
    return worlds.either(sides[0], conflict), worlds.either(sides[1], conflict)
