"""Which evidence nodes have in common, and how far back one must look to get behind it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import Protocol

from kbedit.belief.values import JointBelief
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.evaluation.cyclic.loops import Loop
from kbedit.reasoning.evaluation.value_sets import ValueSides
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.worlds.decision_diagram import DecisionDiagram
from kbedit.reasoning.worlds.sets import Sides, Worlds

# Two nodes share evidence exactly when they share a root: an uncertain node that reads nothing
# uncertain, or a source that bears on several nodes. Large sets are kept as the bits of an integer.
Roots = frozenset[object] | int
_LARGEST_SET = 64

# Each is a set of independent sources, by name and chance, that is enough to make an atom true.
Proofs = list[frozenset[tuple[str, float]]]


Values = dict[Node, Sides | ValueSides]


class JointSource(Protocol):
    """A network, as the rules that read its variables see it."""

    context: list[Node]  # the uncertain nodes that it reads

    @property
    def variables(self) -> Collection[Node]:
        """The nodes that it leaves in doubt."""

    def exact_values(
        self,
        diagram: DecisionDiagram,
        wanted: Sequence[Node],
        shared: Collection[Node],
        context: Callable[[Node], Sides],
    ) -> Values:
        """Return the wanted variables' values, given the context that is read elsewhere too."""

    def sampled_values(self, samples: Worlds, context: Callable[[Node], Sides]) -> Values:
        """Return every variable's value in each sampled world."""


@dataclass(slots=True, eq=False)
class Evaluation:
    """What is kept of a node's evaluation, for the nodes that read it."""

    active: ActiveRules
    loop: Loop | None = None
    network: JointSource | None = None  # that it is a variable of
    is_settled: bool = False  # it has its belief by being stated, whatever its rules say
    twin: object = None  # shared with the variants of the same atom, which have its sources
    # What is worked out later. Each field is written only by the class that is named.
    steps: int = 0  # Solver: spent on its own exact computation
    samples: Sides | dict[object, Sides] | None = None  # Estimator
    proofs: Proofs | None = None  # by_minimal_proofs; empty if there is more to it than a few
    roots: Roots | None = None  # Dependence, as are the next two
    depth: int = 0
    effort: int = 0  # the steps along the costliest path to it

    def inputs(self) -> list[Node]:
        if self.is_settled:
            return []
        if self.network:
            return self.network.context
        return self.loop.inputs if self.loop else self.active.inputs()

    def decided_with(self, node: Node) -> Iterable[Node]:
        """Return its node, with any others whose values are decided together with it."""
        if self.network:
            return self.network.variables
        return self.loop.members if self.loop else [node]

    def common_sources(self) -> set[object]:
        if self.network:
            return {self.network}
        if self.loop is None:
            return self.active.common_sources() | ({self.twin} if self.twin else set())
        own = (active.common_sources() for active in self.loop.members.values())
        return self.loop.twins.union([self.loop], *own)


@dataclass
class Region:
    """The nodes whose rules matter to an evaluation. Whatever else they read is independent."""

    opened: dict[Node, None] = field(default_factory=dict)
    reads: Counter[Node] = field(default_factory=Counter)
    size: int = 0


class Dependence:
    def __init__(self, evaluation_of: Callable[[Node], Evaluation]) -> None:
        self._evaluation_of = evaluation_of
        self._bits: dict[object, int] = {}

    def with_roots(self, target: Node) -> Evaluation:
        """The node's evaluation, with its roots, depth and effort filled in."""
        found = self._evaluation_of(target)
        path = [(target, iter(found.inputs()))] if found.roots is None else []
        while path:
            node, inputs = path[-1]
            due = next((n for n in inputs if self._evaluation_of(n).roots is None), None)
            if due is None:
                self._find_roots(node)
                path.pop()
            else:
                path.append((due, iter(self._evaluation_of(due).inputs())))
        return found

    def _find_roots(self, node: Node) -> None:
        evaluation = self._evaluation_of(node)
        inputs = [self._evaluation_of(other) for other in evaluation.inputs()]
        own = evaluation.common_sources() | (set() if inputs else {node})
        parts = [other.roots for other in inputs if other.roots is not None]
        roots = self._union([*parts, frozenset(own)] if own else parts)
        depth = 1 + max((other.depth for other in inputs), default=0)
        effort = evaluation.steps + max((other.effort for other in inputs), default=0)
        for member in evaluation.loop.members if evaluation.loop else [node]:
            traced = self._evaluation_of(member)
            traced.roots, traced.depth, traced.effort = roots, depth, effort

    def independent(self, inputs: list[Node], own_sources: set[object]) -> bool:
        if len(inputs) + bool(own_sources) < 2:
            return True
        return len(set(inputs)) == len(inputs) and not any(self._dependent(inputs, own_sources))

    def dependent(self, inputs: list[Node], own_sources: set[object]) -> set[Node]:
        """Those that are read twice, or share evidence with another or with these sources."""
        reads = Counter(inputs)
        return {*self._dependent(list(reads), own_sources), *(n for n in reads if reads[n] > 1)}

    def region(self, inputs: Iterable[Node], own_sources: set[object], limit: int) -> Region | None:
        """Open nodes, latest first, until those left are independent. None past the limit."""
        region = Region(reads=Counter(inputs))
        frontier, sources = list(region.reads), set(own_sources)
        while frontier := self._unfit_as_leaves(frontier, sources, region):
            region.size += len(frontier)
            if region.size > limit:
                return None
            latest = max(self.with_roots(node).depth for node in frontier)
            following: dict[Node, None] = {}
            for node in frontier:
                evaluation = self.with_roots(node)
                if evaluation.depth < latest:
                    following[node] = None
                elif node not in region.opened:
                    region.opened.update(dict.fromkeys(evaluation.decided_with(node)))
                    sources |= evaluation.common_sources()
                    region.reads.update(evaluation.inputs())
                    following.update(dict.fromkeys(evaluation.inputs()))
            frontier = list(following)
        return region

    def _unfit_as_leaves(
        self, nodes: list[Node], sources: set[object], region: Region
    ) -> list[Node]:
        found = dict.fromkeys(self._dependent(nodes, sources))
        for node in nodes:
            # Two values of an attribute may be related in ways that their ranges do not show.
            belief = node.belief
            if isinstance(belief, JointBelief) and not belief.factorises and region.reads[node] > 1:
                found[node] = None
        return list(found)

    def _dependent(self, nodes: list[Node], sources: set[object]) -> Iterator[Node]:
        """Those with a root that another of them has, or that is among the given sources."""
        all_roots = [self.with_roots(node).roots or 0 for node in nodes]
        sets = [roots for roots in all_roots if isinstance(roots, frozenset)]
        if len(sets) == len(nodes):
            once, twice = set(sources), set()
            for roots in sets:
                twice |= once & roots
                once |= roots
            return (n for n, roots in zip(nodes, sets, strict=True) if not twice.isdisjoint(roots))
        masks = list(map(self._mask, all_roots))
        seen, repeated = self._mask(frozenset(sources)), 0
        for mask in masks:
            repeated |= seen & mask
            seen |= mask
        return (node for node, mask in zip(nodes, masks, strict=True) if mask & repeated)

    def _union(self, parts: list[Roots]) -> Roots:
        if len(parts) == 1:
            return parts[0]
        sets = [part for part in parts if isinstance(part, frozenset)]
        merged = frozenset().union(*sets)
        if len(sets) == len(parts) and len(merged) <= _LARGEST_SET:
            return merged
        return reduce(or_, (p for p in parts if isinstance(p, int)), self._mask(merged))

    def _mask(self, roots: Roots) -> int:
        if isinstance(roots, int):
            return roots
        return sum(1 << self._bits.setdefault(root, len(self._bits)) for root in roots)
