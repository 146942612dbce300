"""Grounding: which atoms and rule instances exist. No number plays a part here."""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator

from kbedit.language.syntax.terms import Atom, Signature, signature
from kbedit.limits import MAX_INSTANCES
from kbedit.reasoning.grounding.forecast import will_exceed
from kbedit.reasoning.grounding.joins import TooManyInstances
from kbedit.reasoning.grounding.relations import Args, Instance, Node, Relation
from kbedit.reasoning.grounding.triggers import Triggers
from kbedit.reasoning.pacing import Pacer, paced
from kbedit.reasoning.program.attributes import Attributes
from kbedit.reasoning.program.compiled_rules import (
    Claim,
    CompiledRule,
    DirectedRule,
    attribute_node,
)
from kbedit.walks import reachable

_FIRST_FORECAST = 30_000  # instances
_FEW = 200  # supports of one node


def by_signature(nodes: Iterable[Node]) -> Iterable[list[Node]]:
    groups: defaultdict[Signature, list[Node]] = defaultdict(list)
    predicate, group = None, []
    for node in nodes:
        if node.signature is not predicate:
            predicate, group = node.signature, groups[node.signature]
        group.append(node)
    return groups.values()


class GroundNetwork:
    """Every atom that a fact or a rule instance bears on, with those facts and instances.

    Between calls it is the least such set: an instance exists exactly when the atoms that it joins
    do, and no atom exists only through itself. Terms do not nest, so the set is finite.
    """

    def __init__(self, pacer: Pacer, attributes: Attributes) -> None:
        self.attributes = attributes
        self.relations: defaultdict[Signature, Relation] = defaultdict(Relation)
        self.tick = pacer.tick
        self._pacer = pacer
        # The rules in which a formula has ever had no value, though it may have one now.
        self.failed_formulas: set[CompiledRule] = set()
        self._triggers = Triggers(self.relations, pacer.tick, self.failed_formulas.add)
        self._unjoined: dict[Signature, dict[Args, Node]] = {}
        self._instances: defaultdict[DirectedRule, int] = defaultdict(int)
        self._size = 0

    def find(self, atom: Atom) -> Node | None:
        relation = self.relations.get(signature(atom))
        return relation.nodes.get(atom.args) if relation else None

    def find_or_make(self, atom: Atom) -> Node | None:
        """A value that nothing mentions has a belief if its attribute has. Its node is not kept."""
        node, domain = self.find(atom), self.attributes.domains.get(signature(atom))
        if node is None and domain and domain.is_open and self.find(attribute_node(atom)):
            return Node(signature(atom), atom.args, [])
        return node

    def nodes(self) -> Iterator[Node]:
        for relation in self.relations.values():
            yield from relation.nodes.values()

    def readers(self, nodes: Collection[Node], known: Container[Node] = ()) -> Iterator[Node]:
        """The nodes with an instance that reads any of these, which share a predicate.

        Those that are `known` may be left out, which spares most joins where there is one case.
        """
        if attribute := self.attributes.held.get(next(iter(nodes)).signature):
            values = self.relations[attribute].index(tuple(range(attribute[1] - 1)))
            yield from (value for node in nodes for value in values.get(node.args, ()))
        for trigger, seeds in self._triggers.fired_by(nodes):
            heads = self.relations[trigger.head_signature].nodes
            if len(heads) != 1 or next(iter(heads.values())) not in known:
                yield from filter(None, map(heads.get, trigger.heads(seeds)))

    def add(self, directed_rules: Iterable[DirectedRule], claims: Iterable[Claim]) -> list[Node]:
        """Returns the nodes that gained a support."""
        touched: list[Node] = []
        self._pacer.begin("Matching rules", 0)
        for directed in paced(directed_rules, self.tick):
            self._triggers.add(directed)
            whole = self._triggers.whole(directed)
            self._attach(whole.head_signature, directed, whole.instances(), touched)
        stated: defaultdict[Signature, list[tuple[Args, Instance]]] = defaultdict(list)
        support: Instance | None = None
        for (predicate, args), directed in paced(claims, self.tick):
            if support is None or support[0] is not directed:
                support = (directed,)  # facts in a row that are alike share it
            stated[predicate, len(args)].append((args, support))
        for each, supports in paced(stated.items(), self.tick):
            self._attach(each, None, supports, touched)
        stated.clear()

        forecast_at = max(_FIRST_FORECAST, 2 * self._size)
        while self._unjoined:
            # Oldest first, so that a predicate with many suppliers is joined in one batch.
            predicate_due = next(iter(self._unjoined))
            new = self._unjoined.pop(predicate_due)
            self.relations[predicate_due].add(new)
            if self._size > forecast_at:
                self._forecast(predicate_due)
                forecast_at = 4 * self._size
            batch = dict.fromkeys(new.values())
            for trigger, seeds in self._triggers.fired_by(batch):
                if trigger.makes_instances:
                    self._pacer.report("Matching rules", self._size, 0)
                    found = trigger.instances(seeds, batch)
                    self._attach(trigger.head_signature, trigger.directed, found, touched)
        return touched

    def _forecast(self, predicate: Signature) -> None:
        heads = self.relations[predicate].nodes.values()
        for directed, count in self._instances.items():
            if count and signature(directed.head) == predicate:
                room = MAX_INSTANCES - self._size + count
                if will_exceed(directed, heads, room, self.tick):
                    raise TooManyInstances(directed.compiled)

    def _attach(
        self,
        predicate: Signature,
        directed: DirectedRule | None,  # None for facts
        instances: Iterable[tuple[Args, Instance]],
        touched: list[Node],
    ) -> None:
        old = self.relations[predicate].nodes
        new = self._unjoined.get(predicate, {})
        before = len(touched)
        for args, instance in paced(instances, self.tick):
            node = old.get(args) or new.get(args)
            if node is None:
                node = new[args] = Node(predicate, args, [instance])
            else:
                node.supports.append(instance)
            touched.append(node)
        if new:
            self._unjoined[predicate] = new
        if directed and directed.joined:
            self._count(directed, len(touched) - before)

    def _count(self, directed: DirectedRule, change: int) -> None:
        self._instances[directed] += change
        self._size += change
        if self._size > MAX_INSTANCES:
            raise TooManyInstances(max(self._instances, key=self._instances.__getitem__).compiled)

    def remove(
        self,
        directed_rules: Iterable[DirectedRule],
        claims: Iterable[Claim],
        is_recursive: Callable[[Signature], bool],
    ) -> tuple[set[Node], list[Node]]:
        """Returns the nodes that lost a support or an atom they read, and the nodes now gone."""
        lost: defaultdict[Node, set[Instance]] = defaultdict(set)
        for directed in directed_rules:
            self._triggers.remove(directed)
            for node in self.relations[signature(directed.head)].nodes.values():
                for instance in node.supports:
                    if instance[0] is directed:
                        lost[node].add(instance)
        for atom, directed in claims:
            lost[self.relations[signature(atom)].nodes[atom.args]].add((directed,))

        touched: set[Node] = set()
        gone: list[Node] = []
        while lost:
            self._pacer.report("Retracting", len(gone), 0)
            touched.update(lost)
            for node, instances in paced(lost.items(), self.tick):
                node.supports = [s for s in node.supports if s not in instances]
                for instance in instances:
                    if instance[0].joined:
                        self._count(instance[0], -1)
            doomed = {node: None for node in lost if not node.supports}
            doomed.update(dict.fromkeys(self._unfounded(lost, is_recursive)))
            lost = self._delete(doomed, touched)
            gone += doomed
        return touched.difference(gone), gone

    def _delete(
        self, doomed: Collection[Node], touched: set[Node]
    ) -> defaultdict[Node, set[Instance]]:
        """Take nodes out, and return the instances that the remaining nodes lose with them."""
        lost: defaultdict[Node, set[Instance]] = defaultdict(set)
        alone: dict[Node, None] = {}  # as in one case, where looking is quicker than joining
        for group in by_signature(doomed):
            for trigger, seeds in self._triggers.fired_by(group):
                heads = self.relations[trigger.head_signature].nodes
                if not trigger.makes_instances:
                    touched.update(filter(None, map(heads.get, trigger.heads(seeds))))
                elif len(heads) == 1 and len((head := next(iter(heads.values()))).supports) < _FEW:
                    alone[head] = None
                else:
                    for args, instance in paced(trigger.instances(seeds), self.tick):
                        if heads[args] not in doomed:
                            lost[heads[args]].add(instance)
        for head in (each for each in alone if each not in doomed):
            for instance in head.supports:
                if any(map(doomed.__contains__, instance[1:])):
                    lost[head].add(instance)
        for node in paced(doomed, self.tick):
            self.relations[node.signature].remove(node)
            for instance in node.supports:
                if instance[0].joined:
                    self._count(instance[0], -1)
        return lost

    def _unfounded(
        self, weakened: Iterable[Node], is_recursive: Callable[[Signature], bool]
    ) -> set[Node]:
        """The nodes that, after these lost a support, are held up only by each other."""

        def in_doubt(node: Node) -> bool:
            return is_recursive(node.signature) and all(len(s) > 1 for s in node.supports)

        if not (doubtful := list(filter(in_doubt, weakened))):
            return set()
        suspects = set(reachable(doubtful, lambda n: filter(in_doubt, self.readers([n]))))
        cleared = list(suspects)
        waiting: defaultdict[Node, list[Node]] = defaultdict(list)
        for node in cleared:
            if node in suspects:
                blockers = [[n for n in s[1:] if n in suspects] for s in node.supports]
                if not all(blockers):
                    suspects.remove(node)
                    cleared += waiting.pop(node, ())
                else:
                    for blocker, *_ in blockers:
                        waiting[blocker].append(node)
        return suspects
