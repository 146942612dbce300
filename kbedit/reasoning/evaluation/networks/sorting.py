"""Sorting linked nodes into variables, stated signs, and those that can be weighed as usual."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from kbedit.belief.ranges import Belief
from kbedit.belief.values import is_sure
from kbedit.language.syntax.diagnostics import Problem
from kbedit.reasoning.defeat.classes import OTHER
from kbedit.reasoning.evaluation.cyclic import cycles, groups
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.evaluation.networks.inlining import inlined
from kbedit.reasoning.evaluation.networks.network import is_hidden
from kbedit.reasoning.evaluation.networks.tables import gives_a_probability
from kbedit.reasoning.evaluation.together import evaluate_together
from kbedit.reasoning.grounding.ground_rules import GroundRule, Subnetwork
from kbedit.reasoning.grounding.relations import Node, Variant
from kbedit.reasoning.problems import signs as problems
from kbedit.reasoning.program.compiled_rules import DirectedRule, attribute_node
from kbedit.reasoning.program.kinds import Constraint, Exclusion
from kbedit.reasoning.program.links import states_its_conclusion
from kbedit.walks import reachable


@dataclass
class Outcome:
    problems: list[Problem] = field(default_factory=list)
    uncovered: dict[Node, DirectedRule] = field(default_factory=dict)  # rates with no reference


@dataclass
class Round:
    """What one pass over the nodes finds."""

    # The variables and what rests on them, causes first, with the signs. Each has its live rules.
    rules: Subnetwork = field(default_factory=dict)
    doubtful: set[Node] = field(default_factory=set)  # those whose beliefs may yet change
    stated: dict[Node, Belief] = field(default_factory=dict)
    postponed: set[Node] = field(default_factory=set)


class LinkedNodes:
    """Nodes that rules link, with what is stated of them and what earlier rounds have found."""

    def __init__(self, evaluator: Evaluator, nodes: Subnetwork) -> None:
        self.evaluator = evaluator
        self.nodes = cycles.in_fixed_order(nodes)
        self.owners = groups.holders_in(nodes)
        self.goals = evaluator.rulebook.links.goals
        self.readers: defaultdict[Node, dict[Node, None]] = defaultdict(dict)
        for node, rules in self.nodes.items():
            for other in inputs_of(
                g for g in rules if not isinstance(g.directed.compiled, Constraint)
            ):
                self.readers[other][node] = None
        self.statements = {
            node: found
            for node, rules in nodes.items()
            if (found := [ground for ground in rules if self._is_statement(ground)])
        }
        self.wide: dict[Node, str] = {}  # each with what is too large
        self.sealed: dict[Node, Node] = {}  # final, though it rests on variables; and since where
        self.outcome = Outcome()
        for node, stating in self.statements.items():
            self.nodes[node] = self._without_choices(self.nodes[node], stating)
            if any(
                gives_a_probability(g.directed) for g in self.statements[node]
            ) and self.has_signs(node):
                self.nodes[node] = [g for g in self.nodes[node] if not self._yields_to_prior(g)]

    def _is_statement(self, ground: GroundRule) -> bool:
        if not states_its_conclusion(ground.directed):
            return False
        if isinstance(ground.directed, Exclusion) and ground.directed.compiled.evidence[1]:
            return False  # it also tells against the values that it names
        # A reading that is itself in doubt here is one more cause.
        read = reachable(ground.inputs(), lambda node: inputs_of(self.nodes.get(node, [])))
        rules = (each.directed for node in read for each in self.nodes.get(node, ()))
        return not any(map(gives_a_probability, rules))

    def _without_choices(
        self, rules: list[GroundRule], stating: list[GroundRule]
    ) -> list[GroundRule]:
        """Keep only the exclusions of a choice among values, since its other rules make a cycle.

        Those are needed only to pick the last value of an open list, once the others are denied.
        """
        choices = {g.source for g in stating if isinstance(g.directed, Exclusion)}
        if not choices:
            return rules
        others = [g for g in rules if g.source not in choices]
        if OTHER in self.evaluator.frame(rules) and not all(
            g.directed.compiled.is_rate for g in others
        ):
            return rules
        return [g for g in rules if g in stating or g in others]

    def _yields_to_prior(self, ground: GroundRule) -> bool:
        """Say whether it is a row, which a two-sided fact replaces in an atom that has signs."""
        own = ground.directed.compiled
        is_reason = not (own.strength.is_certain or groups.is_clause(ground))
        return own.is_rate or (is_reason and any(node in self.nodes for node in ground.inputs()))

    def has_signs(self, node: Node) -> bool:
        def onward(each: Node) -> Iterable[Node]:
            is_part = each is node or each in self.owners or is_hidden(each)
            return self.readers[each] if is_part else ()

        return any(
            each in self.statements or any(g.directed.compiled.is_rate for g in self.nodes[each])
            for each in reachable([node], onward)[1:]
            if each.signature not in self.goals
        )

    def sort(self, found: Round, node: Node, rules: list[GroundRule]) -> None:
        """Weigh the node now if it rests on nothing doubtful, or else note it for later."""
        if not found.postponed.isdisjoint(inputs_of(rules)):
            found.postponed.add(node)
            return
        live = live_rules(rules, found.doubtful)
        if found.doubtful.isdisjoint(inputs_of(live)):
            self.weigh({node: rules})
            self.note_sealed(node, live)
            if is_sure(node.belief):
                return
            if (
                any(gives_a_probability(ground.directed) for ground in live)
                and node not in self.sealed
            ):
                found.rules[node] = live
                found.doubtful.add(node)
            return
        if node in self.wide:
            found.postponed.add(node)
            return
        live = inlined(live, found.rules)
        stated = self.stated(node, live)
        is_sign = stated is not None and node.signature not in self.goals
        if stated is not None and is_sure(stated):
            self.settle(node, stated)
        else:
            found.doubtful.add(node)
        if stated is not None and is_sign and stated.status != "contradiction":
            rows = self.rows_of_sign(node, live)
            if not found.doubtful.isdisjoint(inputs_of(rows)):
                found.stated[node], live = stated, rows
        found.rules[node] = live

    def settle(self, node: Node, stated: Belief) -> None:
        node.belief = stated
        self.evaluator.keep_network(None, {node: self.nodes[node]})

    def stated(self, node: Node, live: list[GroundRule]) -> Belief | None:
        """Return what its statements say, with any certain rule that is sure to apply."""
        instances = {ground.instance for ground in self.statements.get(node, ())}
        if not any(ground.instance in instances for ground in live):
            return None
        own = [
            ground
            for ground in live
            if ground.instance in instances
            or (ground.directed.compiled.strength.is_certain and not ground.inputs())
        ]
        head = Variant(node, " as stated")
        try:
            self.evaluator.evaluate(head, own, frame=self.evaluator.frame(self.nodes[node]))
        finally:
            self.evaluator.forget([head])
        return head.belief

    def rows_of_sign(self, sign: Node, live: list[GroundRule]) -> list[GroundRule]:
        stating = {ground.instance for ground in self.statements[sign]}
        winners = {ground.directed.compiled.name for ground in live if ground.instance in stating}
        losers = {p.loser for p in self.evaluator.rulebook.priorities if p.winner in winners}
        return [
            ground
            for ground in live
            if ground.instance not in stating
            and ground.directed.compiled.name not in losers
            and not _only_rules_out(ground.directed)
        ]

    def note_sealed(self, node: Node, live: list[GroundRule]) -> None:
        """A sign that rests on a variable whose belief is final cannot move it, and must say so."""
        since = next((self.sealed[n] for n in inputs_of(live) if n in self.sealed), None)
        if since is None and node in self.wide:
            since = node
        if since is None:
            return
        if node in self.statements and node.signature not in self.goals:
            rows = self.rows_of_sign(node, live)
            cause = problems.no_flow_back(live, since, self.wide.get(since))
            if since is node and len(rows) == 1:  # it would move nothing, however narrow
                cause = problems.lone_row(rows)
            self.outcome.problems.append(cause)
        if not is_sure(node.belief) and node not in self.statements and node not in self.wide:
            self.sealed[node] = since
        elif node in self.wide:
            self.sealed[node] = node

    def weigh(self, nodes: Subnetwork) -> None:
        self.evaluator.forget(nodes)
        self.outcome.problems += evaluate_together(self.evaluator, nodes)
        for node in nodes:
            kept = self.evaluator.kept(node)
            if kept and not kept.loop and (rate := kept.active.lacks_a_reference()):
                self.outcome.uncovered[node] = rate


def _only_rules_out(rule: DirectedRule) -> bool:
    """Say whether it is a constraint, or a choice among one attribute's values."""
    heads = {attribute_node(each.atom) for each in rule.alternatives}
    return isinstance(rule.compiled, Constraint) or heads == {rule.head}


def live_rules(rules: list[GroundRule], doubtful: set[Node]) -> list[GroundRule]:
    return [simple for ground in rules if (simple := ground.simplified(doubtful))]


def inputs_of(rules: Iterable[GroundRule]) -> list[Node]:
    return [node for ground in rules for node in ground.inputs()]


def label_of(node: Node) -> str:
    return node.label
