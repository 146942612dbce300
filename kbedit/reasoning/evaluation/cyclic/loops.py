"""Nodes that read each other, and so are decided together."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.belief.values import JointBelief, value_of
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.defeat.classes import OTHER, YES_NO, Frame
from kbedit.reasoning.evaluation.cyclic.propagation import Slot
from kbedit.reasoning.grounding.relations import Node


@dataclass(eq=False)
class Loop:
    """Nodes that rest on each other through rules."""

    members: dict[Node, ActiveRules]
    inputs: list[Node]  # from outside
    twins: set[object]
    odds: dict[Slot, Belief] = field(default_factory=dict)  # Solver: of the fresh draws

    @cached_property
    def frames(self) -> dict[Node, Frame]:
        """The values of each holder among them."""
        return {n: active.frame for n, active in self.members.items() if active.frame is not YES_NO}

    def slot(self, node: Node) -> Slot:
        """For any member but a holder."""
        holder = self.members[node].holder
        if holder is None:
            return node
        return holder, node.args[-1] if node.args[-1] in self.frames[holder] else OTHER

    def beliefs(self, by_slot: Mapping[Slot, Belief]) -> dict[Node, Belief]:
        found: dict[Node, Belief] = {}
        for holder, frame in self.frames.items():
            values = {value: by_slot[holder, value] for value in frame}
            unmentioned = values.get(OTHER, UNKNOWN)._replace(c=0.0)
            found[holder] = JointBelief.of(values, unmentioned, factorises=False)
        for node, active in self.members.items():
            if active.holder:
                found[node] = value_of(found[active.holder], node.args[-1])
            elif node not in found:
                found[node] = by_slot[self.slot(node)]
        return {node: found[node] for node in self.members}


@dataclass(eq=False)
class Group(Loop):
    """Nodes that constraints and alternatives tie. Dempster's rule takes them as a whole."""

    alone: dict[Node, Node] = field(default_factory=dict)  # each, without the clauses that tie it


@dataclass(eq=False)
class Tree(Group):
    """A long group with no cycle and no shared evidence, whose beliefs come by passing messages."""

    clauses: dict[str, list[Node]] = field(default_factory=dict)  # each with the members it ties
    # Each member as it stands without one of its clauses.
    messages: dict[tuple[Node, str], Node] = field(default_factory=dict)

    @cached_property
    def clauses_at(self) -> dict[Node, list[str]]:
        found: dict[Node, list[str]] = {member: [] for member in self.members}
        for clause, tied in self.clauses.items():
            for member in tied:
                found[member].append(clause)
        return found


@dataclass(eq=False)
class Rivals(Group):
    """Atoms that all exclude each other. They are the values of an open attribute with no name."""

    joint: JointBelief | None = None  # Solver: by the closed form, if they share no evidence

    @cached_property
    def holder(self) -> Node:
        return Node(("rivals", 1), (next(iter(self.members)).label,), [])

    @cached_property
    def frames(self) -> dict[Node, Frame]:
        return {self.holder: (*self.members, OTHER)}

    def slot(self, node: Node) -> Slot:
        return self.holder, node

    def beliefs(self, by_slot: Mapping[Slot, Belief]) -> dict[Node, Belief]:
        return {node: by_slot[self.slot(node)] for node in self.members}
