"""Individuals with the same evidence share one computation."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from kbedit.belief.ranges import SURE, UNKNOWN, Belief
from kbedit.language.syntax.conditions import tests_in
from kbedit.language.syntax.diagnostics import Problem, errors_among
from kbedit.language.syntax.terms import Variable, signature
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.grounding.relations import Args, Instance, Node, Picker, basis, picker
from kbedit.reasoning.program.compiled_rules import DirectedRule, attribute_node
from kbedit.reasoning.program.helper_rules import HelperRule
from kbedit.reasoning.program.kinds import AdoptedRule, Disjunction, ModelValue, ValueReading

_LARGEST_SHAPE = 80  # and more for a node with many rules, since it is dearer to evaluate
_MOST_KEPT = 100_000

# The constants that start a row, and for each atom looked up, its nodes and its arguments' picker.
_Lookups = tuple[tuple[object, ...], list[tuple[dict[Args, Node], Picker]]]
# The beliefs of linked nodes, their problems, and by place their rates that lack a reference.
_Linked = tuple[list[Belief], list[Problem], list[tuple[int, DirectedRule]]]


class Memo:
    """Remembers beliefs by the rules and input beliefs that gave them.

    With two uncertain inputs the beliefs are not enough, since the inputs may share evidence. The
    key is then the shape of everything uncertain beneath, if that is small.
    """

    def __init__(self, network: GroundNetwork, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._beliefs: dict[Hashable, Belief] = {}
        self._covers: dict[Hashable, tuple[Belief, DirectedRule]] = {}
        self._linked: dict[Hashable, _Linked] = {}
        self._network = network
        self._presuming: dict[tuple[DirectedRule, ...], bool] = {}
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
        self._linked.clear()
        self._presuming.clear()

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
        if uncertain and self._presumes(node):
            # Whether a premise with one support has evidence of its own goes by that alone.
            (rule, *_), *others = uncertain[0].supports
            if others or isinstance(rule.compiled, HelperRule | ValueReading):
                return self._shape(node)
            key.append(rule)
        if is_mirrored and len(node.supports) > 1:
            key += _mirror_images(node)
        return None if uncertain and uncertain[0].belief.error else tuple(key)

    def linked(self, nodes: list[Node]) -> tuple[list[Problem], dict[Node, DirectedRule]]:
        """Evaluate linked nodes. Returns their problems, and their rates that lack a reference."""
        from kbedit.reasoning.evaluation.networks.linking import evaluate_linked  # loads numpy

        def evaluate_in_full() -> None:
            beliefs = [node.belief for node in nodes]
            try:
                evaluate_linked(self._evaluator, nodes)
            except BaseException:
                self._evaluator.forget(nodes)
                self._evaluator.defer(nodes, evaluate_in_full)
                raise
            finally:
                for node, belief in zip(nodes, beliefs, strict=True):
                    node.belief = belief

        key = self._linked_key(nodes)
        if key in self._linked:
            beliefs, problems, rates = self._linked[key]
            for node, belief in zip(nodes, beliefs, strict=True):
                node.belief = belief
            self._evaluator.defer(nodes, evaluate_in_full)
            return problems, {nodes[place]: rate for place, rate in rates}
        outcome = evaluate_linked(self._evaluator, nodes)
        beliefs = [node.belief for node in nodes]
        if key is not None and all(belief.status == "exact" for belief in beliefs):
            if len(self._linked) * len(nodes) >= _MOST_KEPT:
                self._linked.clear()
            rates = [(nodes.index(node), rate) for node, rate in outcome.uncovered.items()]
            if not errors_among(outcome.problems):
                self._linked[key] = beliefs, outcome.problems, rates
        return outcome.problems, outcome.uncovered

    def _linked_key(self, nodes: list[Node]) -> Hashable | None:
        """Return what these linked nodes' beliefs depend on, whoever they are about."""
        numbers = {node: number for number, node in enumerate(nodes)}
        key: list[object] = []
        uncertain: set[Node] = set()
        for node in nodes:
            key.append(node.signature)
            if node.signature in self._network.attributes.domains:
                held = self._network.find(attribute_node(node.atom))
                key += node.args[-1], held and numbers.get(held)
                continue
            for instance in node.supports:
                if (read := self._read(instance)) is None or instance[0].compiled.has_mirror_images:
                    return None
                key.append(instance[0])
                for other in read:
                    if other in numbers:
                        key.append(numbers[other])
                        continue
                    key.append(belief := other.belief if other else UNKNOWN)
                    if other and belief not in SURE:
                        uncertain.add(other)
        if uncertain and any(map(self._presumes, nodes)):
            return None
        return (
            tuple(key)
            if len(uncertain) < 2 and not any(n.belief.error for n in uncertain)
            else None
        )

    def _presumes(self, node: Node) -> bool:
        """Tell whether the ranking of its rules depends on where a premise's belief comes from."""
        if len(node.supports) < 2:
            return False
        rules, evaluator = tuple([instance[0] for instance in node.supports]), self._evaluator
        if rules not in self._presuming:
            self._presuming[rules] = bool(evaluator.ranking(evaluator.rules_of(node)).presumed)
        return self._presuming[rules]

    def _shape(self, top: Node) -> Hashable | None:
        """All the uncertain nodes beneath this one, numbered, with the rules between them."""
        numbers, linked = {top: 0}, self._evaluator.rulebook.links.linked
        nodes = [top]
        shape: list[object] = []
        largest = _LARGEST_SHAPE + 4 * len(top.supports)
        for node in nodes:
            kept = self._evaluator.kept(node)
            in_loop = (kept and (kept.loop or kept.twin)) or node.signature in linked
            if in_loop or len(shape) + len(node.supports) > largest:
                return None
            shape.append(None)
            if node.signature in self._network.attributes.domains:
                held = self._network.find(attribute_node(node.atom))
                if held is None:
                    return None
                if held not in numbers:
                    numbers[held] = len(nodes)
                    nodes.append(held)
                shape.append((node.args[-1], numbers[held]))
                continue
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
