"""Evaluating nodes that read each other: as groups, as loops, or after all one at a time."""

from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from kbedit.belief.ranges import TRUE
from kbedit.belief.values import is_sure
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.evaluation import yielding
from kbedit.reasoning.evaluation.cyclic import cycles, groups
from kbedit.reasoning.evaluation.cyclic.loops import Group, Loop, Rivals, Tree
from kbedit.reasoning.evaluation.evaluator import Evaluator, Filter
from kbedit.reasoning.grounding.ground_rules import GroundRule, Subnetwork
from kbedit.reasoning.grounding.relations import Node, Variant
from kbedit.reasoning.problems.loops import lost_overrides
from kbedit.reasoning.problems.wording import one_for_each_statement
from kbedit.reasoning.worlds.sets import OverBudget

_LARGE_LOOP = 500  # a smaller one is always solved in full, for the trace that this leaves
_Nodes = TypeVar("_Nodes", bound=Collection[Node])


def evaluate_cycle(evaluator: Evaluator, members: list[Node], hold: Filter | None) -> list[Problem]:
    """`evaluate_together`, for nodes that are known to read each other."""
    if _made_true(evaluator, members, cycles.all_true_as_joined):
        return []
    return evaluate_together(evaluator, {node: evaluator.rules_of(node) for node in members}, hold)


def _made_true(evaluator: Evaluator, nodes: _Nodes, all_true: Callable[[_Nodes], bool]) -> bool:
    if len(nodes) <= _LARGE_LOOP or evaluator.rulebook.priorities or not all_true(nodes):
        return False
    for node in nodes:
        node.belief = TRUE
    return True


def evaluate_together(
    evaluator: Evaluator, nodes: Subnetwork, hold: Filter | None = None
) -> list[Problem]:
    """Evaluate nodes that may read each other. All else that they read has its belief."""
    if not cycles.is_loop(nodes):
        evaluator.evaluate(*next(iter(nodes.items())), hold)
        return []
    if _made_true(evaluator, nodes, cycles.all_true):
        return []
    rules = [ground for group in nodes.values() for ground in group]
    parts = cycles.parts_of(cycles.without_impossible(cycles.in_fixed_order(nodes)))
    problems = [problem for part in parts for problem in _Cycle(evaluator, part, hold).evaluate()]
    # A cut may be the very reason that a rule cannot apply, so those count here too.
    read = (node for ground in rules for node in ground.inputs())
    if any(g.cut for g in rules) or any(n.belief.status == "cutoff" for n in (*read, *nodes)):
        for node in nodes:
            node.belief = node.belief.cut_off()
    return problems


class _Cycle:
    def __init__(self, evaluator: Evaluator, nodes: Subnetwork, hold: Filter | None) -> None:
        self._evaluator = evaluator
        self._nodes = cycles.in_fixed_order(nodes)
        self._hold = hold
        self._doubled: set[Atom] = set()  # atoms whose variants share their sources

    def evaluate(self) -> list[Problem]:
        winners = {priority.winner for priority in self._evaluator.rulebook.priorities}
        apart = groups.untangled(self._nodes, winners)
        self._add_variants(node for node in apart if node not in self._nodes)
        apart, problems = cycles.without_guarded_loops(apart)
        for part in map(cycles.in_fixed_order, cycles.parts_of(apart)):
            if groups.is_group(part):
                self._evaluate_group(self._yielding(part))
            elif cycles.is_loop(part):
                problems += self._evaluate_loop(part)
            else:
                self._evaluate_each(part)
        return problems

    def _add_variants(self, variants: Iterable[Node]) -> None:
        for variant in variants:
            self._evaluator.keep_with(next(iter(self._nodes)), variant)
            self._doubled.add(variant.atom)

    def _twin(self, node: Node) -> Atom | None:
        return node.atom if self._doubled and node.atom in self._doubled else None

    def _evaluate_each(self, nodes: Subnetwork) -> None:
        """They form no cycle."""
        for part in cycles.parts_of(nodes):
            [(node, rules)] = part.items()
            hold = self._hold if node in self._nodes else None
            self._evaluator.evaluate(node, rules, hold, self._twin(node))

    def _members(
        self, nodes: Subnetwork
    ) -> tuple[dict[Node, ActiveRules], list[Node], set[object]]:
        members = {}
        for node, rules in nodes.items():
            self._evaluator.tick()
            members[node] = self._evaluator.active(rules, nodes)
        inputs = [n for active in members.values() for n in active.inputs() if n not in nodes]
        return members, inputs, set(filter(None, map(self._twin, nodes)))

    def _evaluate_loop(self, nodes: Subnetwork) -> list[Problem]:
        loop = Loop(*self._members(nodes))
        self._evaluator.evaluate_loop(loop)
        problems = (p for active in loop.members.values() for p in lost_overrides(active, nodes))
        return one_for_each_statement(problems)

    def _yielding(self, group: Subnetwork) -> Subnetwork:
        """Have each `otherwise` give way to what the group settles without it."""
        if not yielding.has_otherwise(group):
            return group
        before: dict[Node, Node] = {
            n: yielding.BeforeOtherwise(n, f" before {n.label}") for n in group
        }
        self._add_variants(before.values())
        self._evaluate_group(yielding.before_otherwise(group, before))
        return yielding.yielding_to(group, before, groups.holders_in(group))

    def _alone(self, group: Subnetwork) -> dict[Node, Node]:
        """Evaluate each member by its own facts and rules."""
        alone: dict[Node, Node] = {node: Variant(node, f" alone {node.label}") for node in group}
        holders = groups.holders_in(group)
        for node in sorted(group, key=holders.__contains__):
            variant, rules = alone[node], group[node]
            if node in holders:
                rules = [ground.rewired(variant, alone.__getitem__) for ground in rules]
            else:
                rules = [g.disabled_at(variant) if _reads(g, group) else g for g in rules]
            self._evaluator.keep_with(next(iter(self._nodes)), variant)
            self._evaluator.evaluate(variant, rules, twin=self._twin(node))
        return alone

    def _evaluate_group(self, group: Subnetwork) -> None:
        """A member that is certain by itself ties nothing, so the group may fall apart there."""
        alone, holders = self._alone(group), groups.holders_in(group)
        settled = {n: own for n, own in alone.items() if is_sure(alone[holders.get(n, n)].belief)}
        if not settled:
            self._solve_group(group, alone)
            return

        def reading(node: Node, instead: dict[Node, Node]) -> list[GroundRule]:
            instead = {} if node in holders else instead
            return [g.rewired(node, lambda n: instead.get(n, n)) for g in group[node]]

        self._evaluate_each({node: reading(node, alone) for node in settled})
        rest = {node: reading(node, settled) for node in group if node not in settled}
        for part in map(cycles.in_fixed_order, cycles.parts_of(cycles.without_impossible(rest))):
            if cycles.is_loop(part):
                self._solve_group(part, self._alone(part))
            else:
                self._evaluate_each(part)

    def _solve_group(self, nodes: Subnetwork, alone: dict[Node, Node]) -> None:
        kind = Rivals if groups.are_rivals(nodes) else Group
        group = kind(*self._members(nodes), alone=alone)
        tree = self._as_tree(nodes, group) if kind is Group else None
        try:
            self._evaluator.evaluate_loop(group, may_estimate=tree is None)
        except OverBudget:
            assert tree is not None
            self._add_variants(tree.messages.values())
            self._evaluate_each(groups.as_messages(tree))
            self._evaluator.keep_loop(tree)

    def _as_tree(self, nodes: Subnetwork, group: Group) -> Tree | None:
        """Evidence that reaches a tree in two places closes a cycle, which messages would miss."""
        clauses = groups.long_tree(nodes)
        if not clauses:
            return None
        tree = Tree(group.members, group.inputs, group.twins, alone=group.alone, clauses=clauses)
        if self._evaluator.solver.dependence.dependent(groups.outside_evidence(tree), set()):
            return None
        for clause, tied in clauses.items():
            tree.messages |= {(n, clause): Variant(n, f" {n.label} without {clause}") for n in tied}
        return tree


def _reads(ground: GroundRule, nodes: Subnetwork) -> bool:
    return any(node in nodes for node in ground.inputs())
