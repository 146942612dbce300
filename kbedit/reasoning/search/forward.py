"""Forward chaining: every belief kept current, re-running only what depends on an edit."""

from collections.abc import Collection, Iterable
from heapq import heappop, heappush

from kbedit.belief.ranges import FALSE, SURE, TRUE, UNKNOWN, Belief
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.defeat.active_rules import Contributions
from kbedit.reasoning.defeat.ground_rules import Linker
from kbedit.reasoning.defeat.precedence import Precedence
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.evaluation.memo import Shortcuts
from kbedit.reasoning.grounding.network import Network, by_signature
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.pacing import Pacer
from kbedit.reasoning.program.compiled_rules import Law, Signature, signature
from kbedit.reasoning.program.rulebook import Revision, Rulebook
from kbedit.reasoning.search.forward_cutoff import Holder, uncuttable
from kbedit.reasoning.trace.records import Change
from kbedit.walks import components

_BATCH = 4096  # nodes between reports of progress


class ForwardChainer:
    """If a call raises, the chainer is half updated and must be thrown away."""

    def __init__(
        self, rulebook: Rulebook, precedence: Precedence, pacer: Pacer, budget: int
    ) -> None:
        self.network = Network(pacer.report)
        self.linker = Linker(self.network)
        self.evaluator = Evaluator(rulebook, precedence, self.linker.links, pacer.tick, budget)
        self.contradictions: set[Node] = set()
        self._in_faulty_loops: set[Node] = set()
        self._loop_of: dict[Node, list[Node]] = {}
        self._rulebook = rulebook
        self._precedence = precedence
        self._pacer = pacer
        self._shortcuts = Shortcuts(self.network)
        c1 = rulebook.settings.c1
        self._holder = Holder(c1, uncuttable(rulebook, precedence)) if c1 else None
        self._hold = self._holder.hold if self._holder else None

        self.network.add(rulebook.directions, rulebook.claims())
        layers: dict[int, list[Node]] = {}
        for predicate, relation in self.network.relations.items():
            layers.setdefault(rulebook.strata.rank(predicate), []).extend(relation.nodes.values())
        pacer.begin("Weighing evidence", sum(map(len, layers.values())))
        for rank in sorted(layers):
            nodes = layers[rank]
            if nodes and nodes[0].signature in rulebook.strata.recursive:
                self._evaluate_recursive(dict.fromkeys(nodes), None)
            else:
                self._evaluate_each(nodes)

    def beliefs(self) -> dict[Atom, Belief]:
        return {
            Atom(predicate, args): node.belief
            for (predicate, _), relation in self.network.relations.items()
            for args, node in relation.nodes.items()
            if node.belief != UNKNOWN
        }

    def stored(self, node: Node) -> Contributions | None:
        return self._holder.stored(node) if self._holder else None

    def loop_problems(self) -> list[Problem]:
        found = (
            p for node in self._in_faulty_loops for p in self.evaluator.workings(node).problems
        )
        return sorted(found, key=lambda problem: problem.cause)

    def can_follow(self, revision: Revision) -> bool:
        if revision.from_scratch:
            return False
        if self._holder and revision.reranked:
            return self._holder.protected == uncuttable(self._rulebook, self._precedence)
        return True

    def follow(
        self, revision: Revision, reranked: Collection[Signature], changes: list[Change]
    ) -> None:
        """Adds to `changes` as it goes, so that they are known even if it raises."""
        network, strata = self.network, self._rulebook.strata
        if revision.moved or revision.reranked:
            self._shortcuts.beliefs.clear()
        # Adding first spares what a replaced statement supported from being torn down.
        due = set(network.add(revision.added_directions, revision.added_claims))
        weakened, gone = network.remove(
            revision.removed_directions, revision.removed_claims, strata.recursive.__contains__
        )
        due.update(weakened)
        # Any of these edits may have opened a loop, which changes how all its members are weighed.
        for node in [*due, *gone] if self._loop_of else ():
            for member in self._loop_of.get(node, ()):
                del self._loop_of[member]
                due.add(member)
        due.difference_update(gone)
        self._clear_troubles(gone)
        due.update(self._supported_by(revision.moved))
        for predicate in reranked:
            due.update(
                n for n in network.relations[predicate].nodes.values() if len(n.supports) > 1
            )

        changes += [Change(n.atom, n.belief, UNKNOWN) for n in gone if n.belief != UNKNOWN]
        if self._holder:
            for node in gone:
                self._holder.forget(node)
        self._pacer.begin("Revising beliefs", 0)
        self._propagate(due, changes)

    def _supported_by(self, laws: list[Law]) -> Iterable[Node]:
        if not laws:
            return ()
        directions = {direction for law in laws for direction in law.directions}
        if any(law.cited for law in laws):
            directions.update(d for d in self._rulebook.directions if d.law.is_derived)
        predicates = {signature(d.head) for d in directions if d.law.rule}
        predicates.update(*(law.stated_of for law in laws))
        return [
            node
            for predicate in predicates
            for node in self.network.relations[predicate].nodes.values()
            for instance in node.supports
            if instance[0] in directions
        ]

    def _propagate(self, first: Iterable[Node], changes: list[Change]) -> None:
        """Re-run nodes a stratum at a time, and then the readers of those that may differ."""
        strata = self._rulebook.strata
        layers: dict[int, dict[Node, None]] = {}
        ranks: list[int] = []

        def schedule(nodes: Iterable[Node], above: int) -> None:
            for group in by_signature(nodes):
                rank = strata.rank(group[0].signature)
                if rank > above:
                    if rank not in layers:
                        heappush(ranks, rank)
                    layers.setdefault(rank, {}).update(dict.fromkeys(group))

        schedule(first, -1)
        while ranks:
            rank = heappop(ranks)
            due = layers.pop(rank)
            is_recursive = next(iter(due)).signature in strata.recursive
            nodes = list(self._downstream_in_stratum(due, rank) if is_recursive else due)
            before = [node.belief for node in nodes]
            if is_recursive:
                stirred: Collection[Node] = self._evaluate_recursive(dict.fromkeys(nodes), set(due))
            else:
                looked_into = [n for n in nodes if n.workings] if self._holder else []
                self._evaluate_each(nodes)
                stirred = self._stirred(nodes, before, set(looked_into))
            changes += [
                Change(Atom(node.signature[0], node.args), old, node.belief)
                for node, old in zip(nodes, before, strict=True)
                if old != node.belief
            ]
            for group in by_signature(stirred):
                schedule(self.network.readers(group), rank)

    def _stirred(
        self, nodes: list[Node], before: list[Belief], looked_into: Collection[Node]
    ) -> list[Node]:
        """The nodes whose readers must run again.

        An uncertain belief travels even if its range is the same, since it may now rest on other
        sources. One that c1 held back stops here, unless a reader has relied on its sources.
        """
        return [
            node
            for node, old in zip(nodes, before, strict=True)
            if old != node.belief
            or (old not in SURE and (old.status != "cutoff" or node in looked_into))
        ]

    def _downstream_in_stratum(self, due: Collection[Node], rank: int) -> Collection[Node]:
        found = dict.fromkeys(due)
        latest = due
        while latest:
            self._pacer.tick()
            readers = (r for group in by_signature(latest) for r in self.network.readers(group))
            rank_of = self._rulebook.strata.rank
            latest = {r: None for r in readers if r not in found and rank_of(r.signature) == rank}
            found.update(latest)
        return found

    def _evaluate_each(self, nodes: list[Node]) -> None:
        """Evaluate nodes that do not read each other."""
        remembered, key_of = self._shortcuts.beliefs, self._shortcuts.key
        self._clear_troubles(nodes)
        for start in range(0, len(nodes), _BATCH):
            batch = nodes[start : start + _BATCH]
            for node in batch:
                supports = node.supports
                # The commonest key, that of one support with one input, is tried without a call.
                instance = supports[0]
                belief = None
                if len(supports) == 1 and len(instance) < 3:
                    quick = (instance[0], instance[1].belief) if len(instance) == 2 else instance
                    belief = remembered.get(quick)
                if belief is None:
                    key = key_of(node)
                    belief = remembered.get(key)
                    if belief is None:
                        self._evaluate_afresh(node, key)
                        continue
                node.belief = belief
                node.workings = None
            self._pacer.advance(len(batch))

    def _evaluate_afresh(self, node: Node, key: object) -> None:
        holder = self._holder
        workings = self.evaluator.evaluate(node, self.evaluator.links_of(node), self._hold)
        belief = node.belief
        if belief.status == "contradiction":
            self.contradictions.add(node)
        # With c1, a belief depends on what was stored, unless it is certain.
        repeatable = holder is None or (len(node.supports) == 1 and belief in (TRUE, FALSE))
        if key is not None and repeatable and belief.status == "exact" and not workings.steps:
            self._shortcuts.remember(key, belief)
            if holder:
                holder.forget(node)
        if not workings.steps and not belief.error:
            node.workings = None

    def _evaluate_recursive(self, nodes: Collection[Node], due: set[Node] | None) -> set[Node]:
        """Evaluate the due nodes (None for all) and those that they stir. Returns the stirred."""
        inputs: dict[Node, list[Node]] = {}

        def needs(node: Node) -> list[Node]:
            found = self._shortcuts.inputs(node)
            if found is None:
                found = [n for link in self.evaluator.links_of(node) for n in link.inputs()]
            inputs[node] = [other for other in found if other in nodes]
            return inputs[node]

        stirred: set[Node] = set()
        for members in components(nodes, needs):
            read = [other for node in members for other in inputs.pop(node)]
            if due is not None and due.isdisjoint(members) and stirred.isdisjoint(read):
                continue
            before = [node.belief for node in members]
            if len(members) == 1 and members[0] not in read:
                self._evaluate_each(members)
            else:
                self._evaluate_loop(members)
            stirred.update(self._stirred(members, before, members))
        return stirred

    def _evaluate_loop(self, members: list[Node]) -> None:
        self._loop_of.update(dict.fromkeys(members, members))
        self._clear_troubles(members)
        wiring = {node: self.evaluator.links_of(node) for node in members}
        self.evaluator.evaluate_together(wiring, self._hold)
        self.contradictions.update(n for n in members if n.belief.status == "contradiction")
        self._in_faulty_loops.update(n for n in members if n.workings and n.workings.problems)
        self._pacer.advance(len(members))

    def _clear_troubles(self, nodes: list[Node]) -> None:
        for troubled in (self.contradictions, self._in_faulty_loops):
            if troubled:
                troubled.difference_update(nodes)
