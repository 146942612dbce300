"""Forward chaining: every belief kept current, re-running only what depends on an edit."""

from collections.abc import Collection, Iterable
from heapq import heappop, heappush

from kbedit.belief.ranges import FALSE, SURE, TRUE, UNKNOWN, Belief
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.terms import Atom, Signature, signature
from kbedit.reasoning.defeat.active_rules import Contributions
from kbedit.reasoning.defeat.precedence import Precedence
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.evaluation.lone import evaluate_lone
from kbedit.reasoning.evaluation.memo import Memo
from kbedit.reasoning.evaluation.together import evaluate_cycle
from kbedit.reasoning.grounding.grounder import Grounder
from kbedit.reasoning.grounding.network import GroundNetwork, by_signature
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.pacing import Pacer, paced
from kbedit.reasoning.program.compiled_rules import CompiledRule, DirectedRule, is_helper
from kbedit.reasoning.program.kinds import AdoptedRule
from kbedit.reasoning.program.rulebook import Delta, Rulebook
from kbedit.reasoning.program.strata import NO_BELIEF
from kbedit.reasoning.search.forward_cutoff import ForwardCutoff, uncuttable
from kbedit.reasoning.trace.records import Change
from kbedit.walks import components

_BATCH = 4096  # nodes between reports of progress
_new = tuple.__new__  # several times quicker than a NamedTuple's own constructor


class ForwardChainer:
    """If a call raises, the chainer is half updated and must be thrown away."""

    def __init__(
        self, rulebook: Rulebook, precedence: Precedence, pacer: Pacer, budget: int
    ) -> None:
        self.network = GroundNetwork(pacer, rulebook.attributes)
        self.grounder = Grounder(self.network, rulebook.is_recursive)
        self.evaluator = Evaluator(
            rulebook, precedence, self.grounder.ground_rules, pacer.tick, budget
        )
        self.contradictions: set[Node] = set()
        self.covers: dict[Node, DirectedRule] = {}  # that join several classes, each with a rate
        self._loop_problems: dict[Node, list[Problem]] = {}  # under a member of the loop
        self._loop_of: dict[Node, list[Node]] = {}
        self._rulebook = rulebook
        self._precedence = precedence
        self._pacer = pacer
        self._memo = Memo(self.network, self.evaluator)
        c1 = rulebook.settings.c1
        self._cutoff = ForwardCutoff(c1, uncuttable(rulebook, precedence)) if c1 else None
        self._hold = self._cutoff.hold if self._cutoff else None

        self.network.add(rulebook.directed_rules, rulebook.claims())
        layers: dict[int, list[Node]] = {}
        for predicate, relation in self.network.relations.items():
            layers.setdefault(rulebook.links.turn(predicate), []).extend(relation.nodes.values())
        pacer.begin("Weighing evidence", sum(map(len, layers.values())))
        for rank in sorted(layers.keys() - {NO_BELIEF}):
            nodes = layers[rank]
            if nodes and nodes[0].signature in rulebook.links.linked:
                self._evaluate_linked(nodes)
            elif nodes and nodes[0].signature in rulebook.strata.recursive:
                self._evaluate_recursive(dict.fromkeys(nodes), None)
            else:
                self._evaluate_each(nodes)

    def beliefs(self) -> dict[Atom, Belief]:
        return {
            _new(Atom, (predicate, args)): node.belief
            for (predicate, _), relation in self.network.relations.items()
            if not is_helper(predicate)
            for args, node in relation.nodes.items()
            if node.belief != UNKNOWN
        }

    def find(self, atom: Atom) -> Node | None:
        """The atom's node, with its belief."""
        node = self.network.find_or_make(atom)
        if node and not node.supports:
            self._evaluate_each([node])
        return node

    def stored(self, node: Node) -> Contributions | None:
        return self._cutoff.stored(node) if self._cutoff else None

    def loop_problems(self) -> list[Problem]:
        found = (problem for each in self._loop_problems.values() for problem in each)
        return sorted(found, key=lambda problem: problem.cause)

    def can_follow(self, delta: Delta) -> bool:
        if delta.from_scratch:
            return False
        if self._cutoff and delta.reranked:
            return self._cutoff.protected == uncuttable(self._rulebook, self._precedence)
        return True

    def follow(self, delta: Delta, reranked: Collection[Signature], changes: list[Change]) -> None:
        """Adds to `changes` as it goes, so that they are known even if it raises."""
        network, strata = self.network, self._rulebook.strata
        if delta.moved or delta.reranked:
            self._memo.clear()
        # Adding first spares what a replaced statement supported from being torn down.
        due = set(network.add(delta.added_rules, delta.added_claims))
        weakened, gone = network.remove(
            delta.removed_rules, delta.removed_claims, strata.recursive.__contains__
        )
        due.update(weakened)
        # Any of these edits may have opened a loop, which changes how all its members are weighed.
        for node in [*due, *gone] if self._loop_of else ():
            for member in self._loop_of.get(node, ()):
                self._loop_of.pop(member, None)
                due.add(member)
        due.difference_update(gone)
        self._forget(gone)
        due.update(self._supported_by(delta.moved))
        # A stated sign heeds the rules that its `otherwise` waits for, before they support it.
        edited = {signature(rule.head) for rule in (*delta.added_rules, *delta.removed_rules)}
        edited.update(predicate for each in delta.moved for predicate in each.predicates)
        for predicate in {*reranked, *edited.intersection(self._rulebook.links.linked)}:
            due.update(
                n for n in network.relations[predicate].nodes.values() if len(n.supports) > 1
            )

        shown = (node for node in gone if not is_helper(node.signature[0]))
        changes += [Change(n.atom, n.belief, UNKNOWN) for n in shown if n.belief != UNKNOWN]
        if self._cutoff:
            for node in gone:
                self._cutoff.forget(node)
        self._pacer.begin("Revising beliefs", 0)
        self._propagate(due, changes)

    def _supported_by(self, moved: list[CompiledRule]) -> Iterable[Node]:
        if any(each.cited for each in moved):
            moved = [
                *moved,
                *(r for r in self._rulebook.rules.values() if isinstance(r, AdoptedRule)),
            ]
        rules = {directed for each in moved for directed in each.directed_rules}
        return [
            node
            for predicate in {predicate for each in moved for predicate in each.predicates}
            for node in self.network.relations[predicate].nodes.values()
            for instance in node.supports
            if instance[0] in rules
        ]

    def _propagate(self, first: Iterable[Node], changes: list[Change]) -> None:
        """Re-run nodes a stratum at a time, and then the readers of those that may differ."""
        strata, links = self._rulebook.strata, self._rulebook.links
        layers: dict[int, dict[Node, None]] = {}
        ranks: list[int] = []
        scheduled: set[Node] = set()

        def schedule(nodes: Iterable[Node], above: int) -> None:
            for group in by_signature(nodes):
                rank = links.turn(group[0].signature)
                if rank > above:
                    if rank not in layers:
                        heappush(ranks, rank)
                    layers.setdefault(rank, {}).update(dict.fromkeys(group))
                    scheduled.update(group)

        schedule(first, NO_BELIEF)
        while ranks:
            rank = heappop(ranks)
            due = layers.pop(rank)
            is_recursive = next(iter(due)).signature in strata.recursive
            is_linked = next(iter(due)).signature in links.linked
            nodes = list(self._reached_in_turn(due, rank) if is_recursive or is_linked else due)
            before = [node.belief for node in nodes]
            changed: Collection[Node]
            if is_linked:
                self._evaluate_linked(nodes)
                changed = self._changed(nodes, before, nodes)
            elif is_recursive:
                changed = self._evaluate_recursive(dict.fromkeys(nodes), set(due))
            else:
                looked_into = [n for n in nodes if self.evaluator.kept(n)] if self._cutoff else []
                self._evaluate_each(nodes)
                changed = self._changed(nodes, before, set(looked_into))
            changes += _changes(paced(zip(nodes, before, strict=True), self._pacer.tick))
            for group in by_signature(changed):
                schedule(self.network.readers(group, scheduled), rank)

    def _changed(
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

    def _reached_in_turn(self, due: Collection[Node], turn: int) -> Collection[Node]:
        """Return the nodes of this turn that rest on these, or are linked to them."""
        links = self._rulebook.links
        found = dict.fromkeys(due)
        latest = due
        while latest:
            self._pacer.tick()
            near = [r for group in by_signature(latest) for r in self.network.readers(group)]
            near += (
                n for node in latest if node.signature in links.linked for n in self._inputs(node)
            )
            # An exception that cannot yet hold joins a loop, though its rule is no reader of it.
            loops = {id(each): each for each in map(self._loop_of.get, latest) if each}
            near += (member for members in loops.values() for member in members)
            latest = {n: None for n in near if n not in found and links.turn(n.signature) == turn}
            found.update(latest)
        return found

    def _inputs(self, node: Node) -> list[Node]:
        found = self._memo.inputs(node)
        if found is None:
            found = [n for ground in self.evaluator.rules_of(node) for n in ground.inputs()]
        return found

    def _evaluate_linked(self, nodes: list[Node]) -> None:
        """Evaluate each set of nodes that read each other, in either direction."""
        self._forget(nodes)
        neighbours: dict[Node, list[Node]] = {node: [] for node in nodes}
        for node in paced(nodes, self._pacer.tick):
            for other in filter(neighbours.__contains__, self._inputs(node)):
                neighbours[node].append(other)
                neighbours[other].append(node)
        for members in components(nodes, neighbours.__getitem__):
            self._loop_of.update(dict.fromkeys(members, members))
            problems, covers = self._memo.linked(members)
            if problems:
                self._loop_problems[members[0]] = problems
            self.covers.update(covers)
            found = (n for n in members if n.belief.status == "contradiction")
            self._note_contradictions(n for n in found if not self.evaluator.network_of(n))
            self._pacer.advance(len(members))

    def _evaluate_each(self, nodes: list[Node]) -> None:
        """Evaluate nodes that do not read each other."""
        self._forget(nodes)
        reading = self.network.attributes.readings.get(nodes[0].signature) if nodes else None
        for start in range(0, len(nodes), _BATCH):
            batch = nodes[start : start + _BATCH]
            if reading:
                holders = self.network.relations[signature(reading.attribute_node)].nodes
                self.evaluator.read_values(batch, holders)
            # With c1, even a lone support is held against what was stored.
            rest = (
                []
                if reading
                else batch
                if self._cutoff
                else evaluate_lone(batch, self._rulebook.links.linked)
            )
            for node, key in self._memo.recall(rest) if rest else ():
                if rate := self._memo.recall_cover(node, key) or self._evaluate_afresh(node, key):
                    self.covers[node] = rate
            self._pacer.advance(len(batch))

    def _evaluate_afresh(self, node: Node, key: object) -> DirectedRule | None:
        """Returns one of its rates, if they lack a reference."""
        cutoff = self._cutoff
        evaluation = self.evaluator.evaluate(node, self.evaluator.rules_of(node), self._hold)
        belief, rate = node.belief, evaluation.active.lacks_a_reference()
        if belief.status == "contradiction":
            self.contradictions.add(node)
        # With c1, a belief depends on what was stored, unless it is certain.
        repeatable = cutoff is None or (len(node.supports) == 1 and belief in (TRUE, FALSE))
        if key is not None and repeatable and belief.status == "exact" and not evaluation.steps:
            self._memo.remember(key, belief, rate)
            if cutoff:
                cutoff.forget(node)
        if not evaluation.steps and not belief.error:
            self.evaluator.forget([node])
        return rate

    def _evaluate_recursive(self, nodes: Collection[Node], due: set[Node] | None) -> set[Node]:
        """Re-evaluate the due nodes and their dependants, and return those that changed.

        With None, evaluate them all for the first time.
        """
        inputs: dict[Node, list[Node]] = {}

        def needs(node: Node) -> list[Node]:
            inputs[node] = inside = list(filter(nodes.__contains__, self._inputs(node)))
            return inside

        changed: set[Node] = set()
        for members in components(nodes, needs):
            read = [other for node in members for other in inputs.pop(node)]
            if due is not None and due.isdisjoint(members) and changed.isdisjoint(read):
                continue
            before = [] if due is None else [node.belief for node in members]
            if len(members) == 1 and members[0] not in read:
                self._evaluate_each(members)
            else:
                self._evaluate_loop(members)
            if due is not None:
                changed.update(self._changed(members, before, members))
        return changed

    def _evaluate_loop(self, members: list[Node]) -> None:
        self._loop_of.update(dict.fromkeys(members, members))
        self._forget(members)
        if problems := evaluate_cycle(self.evaluator, members, self._hold):
            self._loop_problems[members[0]] = problems
        self._note_contradictions(n for n in members if n.belief.status == "contradiction")
        self._pacer.advance(len(members))

    def _note_contradictions(self, nodes: Iterable[Node]) -> None:
        values = self.network.attributes.domains  # their attribute is reported, once
        self.contradictions.update(node for node in nodes if node.signature not in values)

    def _forget(self, nodes: list[Node]) -> None:
        self.evaluator.forget(nodes)
        if self.contradictions:
            self.contradictions.difference_update(nodes)
        for noted in self._loop_problems, self.covers:
            for node in noted.keys() & nodes if noted else ():
                del noted[node]


def _changes(nodes: Iterable[tuple[Node, Belief]]) -> list[Change]:
    """For nodes, each with the belief that it had."""
    found = []
    predicate, is_shown = None, False
    for node, old in nodes:
        if node.signature is not predicate:
            predicate, is_shown = node.signature, not is_helper(node.signature[0])
        if is_shown and old != node.belief:
            atom = _new(Atom, (node.signature[0], node.args))
            found.append(_new(Change, (atom, old, node.belief)))
    return found
