"""Individuals with the same evidence share one computation."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from kbedit.belief.ranges import SURE, UNKNOWN, Belief
from kbedit.language.syntax.conditions import tests_in
from kbedit.language.syntax.terms import Variable, signature
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.grounding.relations import Args, Instance, Node, Picker, basis, picker
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.kinds import AdoptedRule, Disjunction, ModelValue

_LARGEST_SHAPE = 80
_MOST_KEPT = 100_000

# The constants that start a row, and for each atom looked up, its nodes and its arguments' picker.
_Lookups = tuple[tuple[object, ...], list[tuple[dict[Args, Node], Picker]]]


class Memo:
    """Remembers beliefs by the rules and input beliefs that gave them.

    With two uncertain inputs the beliefs are not enough, since the inputs may share evidence. The
    key is then the shape of everything uncertain beneath, if that is small.
    """

    def __init__(self, network: GroundNetwork, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._beliefs: dict[Hashable, Belief] = {}
        self._covers: dict[Hashable, tuple[Belief, DirectedRule]] = {}
        self._network = network
        self._lookups: dict[DirectedRule, _Lookups | None] = {}

    def recall(self, nodes: Iterable[Node]) -> Iterator[tuple[Node, Hashable | None]]:
        """Give each node the belief remembered for it. Yields the others, each with its key."""
        remembered = self._beliefs
        for node in nodes:
            # The commonest key, that of one support with one input, is tried without a call.
            instance: Any = node.supports[0]
            belief = None
            if len(node.supports) == 1 and len(instance) < 3:
                quick = (instance[0], instance[1].belief) if len(instance) == 2 else instance
                belief = remembered.get(quick)
            if belief is None and (belief := remembered.get(key := self._key(node))) is None:
                yield node, key
            else:
                node.belief = belief

    def recall_cover(self, node: Node, key: Hashable) -> DirectedRule | None:
        """The same for a belief that was remembered with a rate, which is returned."""
        if key not in self._covers:
            return None
        node.belief, rate = self._covers[key]
        return rate

    def clear(self) -> None:
        self._beliefs.clear()
        self._covers.clear()

    def remember(self, key: Hashable, belief: Belief, rate: DirectedRule | None) -> None:
        if len(self._beliefs) + len(self._covers) >= _MOST_KEPT:
            self.clear()
        if rate:
            self._covers[key] = belief, rate
        else:
            self._beliefs[key] = belief

    def inputs(self, node: Node) -> list[Node] | None:
        """The nodes that it reads, if they can be found without making ground rules."""
        if node.signature in self._network.attributes.domains:
            return None
        found: list[Node] = []
        for instance in node.supports:
            read = self._read(instance)
            if read is None:
                return None
            found += filter(None, read)
        return found

    def _key(self, node: Node) -> Hashable | None:
        key: list[object] = []
        uncertain = []
        is_mirrored = False
        for instance in node.supports:
            read = self._read(instance)
            if read is None:
                return None
            key.append(instance[0])
            is_mirrored |= instance[0].compiled.has_mirror_images
            for other in read:
                belief = other.belief if other else UNKNOWN
                key.append(belief)
                if other and belief not in SURE:
                    uncertain.append(other)
        if len(uncertain) > 1:
            return self._shape(node)
        if is_mirrored and len(node.supports) > 1:
            key += _mirror_images(node)
        return None if uncertain and uncertain[0].belief.error else tuple(key)

    def _shape(self, top: Node) -> Hashable | None:
        """All the uncertain nodes beneath this one, numbered, with the rules between them."""
        numbers = {top: 0}
        nodes = [top]
        shape: list[object] = []
        for node in nodes:
            kept = self._evaluator.kept(node)
            in_loop = kept and (kept.loop or kept.twin)
            is_value = node.signature in self._network.attributes.domains
            if in_loop or is_value or len(shape) + len(node.supports) > _LARGEST_SHAPE:
                return None
            shape.append(None)
            if len(node.supports) > 1:
                shape += _mirror_images(node)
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
        if compiled.cited or isinstance(compiled, Disjunction | AdoptedRule | ModelValue):
            return None
        if isinstance(directed.value, Variable):
            return None
        guards = [literal.atom for literal in directed.guards()]
        constants = tuple(a for atom in guards for a in atom.args if not isinstance(a, Variable))
        row = [*constants, *(arg for atom in directed.joined for arg in atom.args)]
        needs_join = any(arg not in row for atom in guards for arg in atom.args)
        if needs_join or any(map(tests_in, directed.exceptions)):
            return None
        return constants, [
            (self._network.relations[signature(atom)].nodes, picker([*map(row.index, atom.args)]))
            for atom in guards
        ]


def _mirror_images(node: Node) -> list[tuple[int]]:
    """Which instances are one source, which their beliefs do not show."""
    sources: dict[object, int] = {}
    mirrored = (each for each in node.supports if each[0].compiled.has_mirror_images)
    return [(sources.setdefault(basis(each), len(sources)),) for each in mirrored]
