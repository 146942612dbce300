"""Individuals with the same evidence share one computation."""

from collections.abc import Hashable

from kbedit.belief.ranges import SURE, UNKNOWN, Belief
from kbedit.language.syntax.conditions import comparisons
from kbedit.language.syntax.terms import Variable
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.grounding.relations import Args, Instance, Node, Picker, picker
from kbedit.reasoning.program.compiled_rules import DirectedRule, signature

_LARGEST_SHAPE = 80
_MOST_KEPT = 100_000

# The constants that start a row, and for each atom looked up, its nodes and its arguments' picker.
_Lookups = tuple[tuple[object, ...], list[tuple[dict[Args, Node], Picker]]]


class Memo:
    """Remembers beliefs by the rules and input beliefs that gave them.

    With two uncertain inputs the beliefs are not enough, since the inputs may share evidence. The
    key is then the shape of everything uncertain beneath, if that is small.
    """

    def __init__(self, network: GroundNetwork) -> None:
        self.beliefs: dict[Hashable, Belief] = {}
        self._network = network
        self._lookups: dict[DirectedRule, _Lookups | None] = {}

    def remember(self, key: Hashable, belief: Belief) -> None:
        if len(self.beliefs) >= _MOST_KEPT:
            self.beliefs.clear()
        self.beliefs[key] = belief

    def inputs(self, node: Node) -> list[Node] | None:
        """The nodes that it reads, if they can be found without making links."""
        found: list[Node] = []
        for instance in node.supports:
            read = self._read(instance)
            if read is None:
                return None
            found += filter(None, read)
        return found

    def key(self, node: Node) -> Hashable | None:
        key: list[object] = []
        uncertain = []
        for instance in node.supports:
            read = self._read(instance)
            if read is None:
                return None
            key.append(instance[0])
            for other in read:
                belief = other.belief if other else UNKNOWN
                key.append(belief)
                if other and belief not in SURE:
                    uncertain.append(other)
        if len(uncertain) > 1:
            return self._shape(node)
        return None if uncertain and uncertain[0].belief.error else tuple(key)

    def _shape(self, top: Node) -> Hashable | None:
        """All the uncertain nodes beneath this one, numbered, with the rules between them."""
        numbers = {top: 0}
        nodes = [top]
        shape: list[object] = []
        for node in nodes:
            in_loop = node.evaluation and (node.evaluation.loop or node.evaluation.twin)
            if in_loop or len(shape) + len(node.supports) > _LARGEST_SHAPE:
                return None
            shape.append(None)
            for instance in node.supports:
                read = self._read(instance)
                if read is None:
                    return None
                shape.append(instance[0])
                for other in read:
                    if other is None or other.belief in SURE:
                        shape.append(other.belief if other else UNKNOWN)
                        continue
                    if other not in numbers:
                        numbers[other] = len(nodes)
                        nodes.append(other)
                    shape.append(numbers[other])
        return tuple(shape)

    def _read(self, instance: Instance) -> tuple[Node | None, ...] | None:
        directed = instance[0]
        try:
            lookups = self._lookups[directed]
        except KeyError:
            lookups = self._lookups[directed] = self._plan(directed)
        if lookups is None:
            return None
        row, wanted = lookups
        if not wanted:
            return instance[1:]
        for node in instance[1:]:
            row += node.args
        return (*instance[1:], *[nodes.get(args(row)) for nodes, args in wanted])

    def _plan(self, directed: DirectedRule) -> _Lookups | None:
        compiled = directed.compiled
        if compiled.is_clause or compiled.is_derived or compiled.cited or compiled.model_value:
            return None
        guards = [literal.atom for literal in directed.guards()]
        constants = tuple(a for atom in guards for a in atom.args if not isinstance(a, Variable))
        row = [*constants, *(arg for atom in directed.joined for arg in atom.args)]
        needs_join = any(arg not in row for atom in guards for arg in atom.args)
        if needs_join or any(map(comparisons, directed.exceptions)):
            return None
        return constants, [
            (self._network.relations[signature(atom)].nodes, picker([*map(row.index, atom.args)]))
            for atom in guards
        ]
