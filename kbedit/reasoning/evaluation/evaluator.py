"""The one evaluator: from a node's ground rules, and the beliefs that they read, to its belief."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from kbedit.belief.dempster import combine
from kbedit.belief.ranges import Belief
from kbedit.belief.values import value_of
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.defeat.active_rules import ActiveRules, Contributions
from kbedit.reasoning.defeat.classes import OTHER, YES_NO, Frame
from kbedit.reasoning.defeat.own_evidence import OwnEvidence
from kbedit.reasoning.defeat.precedence import Precedence, Ranking
from kbedit.reasoning.evaluation.attributes import independent_joint
from kbedit.reasoning.evaluation.cyclic.loops import Loop
from kbedit.reasoning.evaluation.dependence import Evaluation, JointSource
from kbedit.reasoning.evaluation.exclusive import by_exclusive_routes
from kbedit.reasoning.evaluation.solver import Solver
from kbedit.reasoning.evaluation.yielding import ActiveWithOtherwise
from kbedit.reasoning.grounding.ground_rules import GroundRule, Subnetwork
from kbedit.reasoning.grounding.relations import Args, Node, Variant
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import attribute_node
from kbedit.reasoning.program.rulebook import Rulebook

# May change independent contributions before they are combined. Says whether it did.
Filter = Callable[[Node, ActiveRules, Contributions], bool]


class Evaluator:
    """Sets the nodes' beliefs, and keeps what their readers need to know of how they came about."""

    def __init__(
        self,
        rulebook: Rulebook,
        precedence: Precedence,
        rules_of: Callable[[Node], list[GroundRule]],
        tick: Tick,
        budget: int,
    ) -> None:
        self.rules_of = rules_of
        self.tick = tick
        self.solver = Solver(rulebook, self.evaluation, tick, budget)
        self.rulebook = rulebook
        self.own_evidence = OwnEvidence(precedence, self._rules_used)
        self._precedence = precedence
        self._evaluations: dict[Node, Evaluation] = {}
        self._networks: dict[Node, tuple[JointSource | None, list[GroundRule]]] = {}
        self._deferred: dict[Node, Callable[[], None]] = {}
        self._variants: dict[Node, list[Node]] = {}  # made for a cycle, under one of its members

    def evaluation(self, node: Node) -> Evaluation:
        """Of a node that has its belief. One that was forgotten is made again."""
        found = self._evaluations.get(node)
        if found is None:
            self.tick()
            network = self.network_of(node)
            if node in self._networks:
                variable_of = network if network and node in network.variables else None
                active = self.active(self._networks[node][1])
                found = Evaluation(active, network=variable_of, is_settled=variable_of is None)
            found = (
                found or self._evaluations.get(node) or Evaluation(self.active(self.rules_of(node)))
            )
            self._evaluations[node] = found
        return found

    def network_of(self, node: Node) -> JointSource | None:
        """Return the network of which the node is a variable or a sign."""
        if node in self._deferred:
            self._deferred[node]()
        return self._networks[node][0] if node in self._networks else None

    def keep_network(self, network: JointSource | None, nodes: Subnetwork) -> None:
        """Note the network of these nodes, so that whatever reads them reads them together.

        With None, they are stated signs whose network is yet to be found.
        """
        self.forget(nodes)
        self._networks.update((node, (network, rules)) for node, rules in nodes.items())

    def defer(self, nodes: list[Node], evaluate: Callable[[], None]) -> None:
        """Note that these nodes were given beliefs from memory, and how to find out the rest."""
        self._deferred.update(dict.fromkeys(nodes, evaluate))

    @property
    def cache(self) -> dict[object, Any]:
        """A place for what holds of any individual, until the rules or their ranges change."""
        return self._precedence.cache

    def kept(self, node: Node) -> Evaluation | None:
        return self._evaluations.get(node)

    def _rules_used(self, node: Node) -> list[GroundRule] | None:
        """Return the rules that gave a node its belief, or None if that was only supposed."""
        if kept := self.kept(node):
            return kept.active.all_rules
        return None if isinstance(node, Variant) else self.rules_of(node)

    def keep_with(self, node: Node, variant: Node) -> None:
        """The variant's evaluation is forgotten when the node's is."""
        self._variants.setdefault(node, []).append(variant)

    def forget(self, nodes: Collection[Node]) -> None:
        for noted in self._networks, self._deferred:
            for node in noted.keys() & nodes if noted else ():
                del noted[node]
        for node in self._evaluations.keys() & nodes if self._evaluations else ():
            del self._evaluations[node]
            if node in self._variants:
                self.forget(self._variants.pop(node))

    def active(
        self, rules: list[GroundRule], looping: Subnetwork | None = None, frame: Frame | None = None
    ) -> ActiveRules:
        ranking = self.ranking(rules)
        if ranking.dropped:
            # A rule that cannot apply closes no cycle of overrides.
            ranking = self.ranking([each for each in rules if each.simplified(looping or ())])
        if ranking.presumed:
            ranking = self.own_evidence.ranking(ranking, rules, looping or ())
        kind = ActiveWithOtherwise if self._has_otherwise(rules) else ActiveRules
        return kind(rules, ranking, looping or (), self.tick, frame or self.frame(rules))

    def _has_otherwise(self, rules: list[GroundRule]) -> bool:
        is_possible = bool(self.rulebook.helpers.ruling_out.statements)
        return is_possible and any(ground.directed.is_otherwise for ground in rules)

    def frame(self, rules: list[GroundRule]) -> Frame:
        """An attribute has the values listed, those that these rules are about, and the rest."""
        if not rules or (attribute := rules[0].directed.attribute) is None:
            return YES_NO
        domain = self.rulebook.attributes.domains[attribute]
        unlisted = frozenset().union(*(g.directed.values for g in rules)).difference(domain.values)
        return (
            *dict.fromkeys(domain.values),
            *sorted(unlisted, key=repr),
            *[OTHER] * domain.is_open,
        )

    def ranking(self, ground_rules: list[GroundRule]) -> Ranking:
        # Unnamed facts are never defeated, and would only multiply the rankings to be kept.
        rules = (ground.instance[0] for ground in ground_rules)
        ranked = frozenset(r for r in rules if r.compiled.rule or r.compiled.name is not None)
        return self._precedence.ranking(ranked)

    def closed_form(self, evaluation: Evaluation) -> Contributions | None:
        """The contributions to be combined by Dempster's rule, if no evidence is shared."""
        contributions = evaluation.active.contributions()
        inputs = evaluation.inputs()
        if contributions is None or any(node.belief.error for node in inputs):
            return None
        if not inputs or self.solver.dependence.independent(inputs, evaluation.common_sources()):
            return contributions
        return None

    def evaluate(
        self,
        node: Node,
        rules: list[GroundRule],
        hold: Filter | None = None,
        twin: object = None,
        frame: Frame | None = None,
    ) -> Evaluation:
        """Set the belief of a node whose inputs all have theirs."""
        self.tick()
        active = self.active(rules, frame=frame)
        evaluation = self._evaluations[node] = Evaluation(active, twin=twin)
        if source := active.holder:
            node.belief = value_of(source.belief, node.args[-1])
            return evaluation
        if routed := by_exclusive_routes(evaluation, self._holder_of):
            node.belief = active.marked(routed)
            return evaluation
        contributions = self.closed_form(evaluation)
        belief: Belief
        if active.frame is not YES_NO:
            if contributions is None:
                belief = self.solver.solve_values(evaluation)
            else:
                belief = independent_joint(active, contributions)
        elif contributions is None:
            belief = self.solver.solve(evaluation)
        else:
            held = hold is not None and hold(node, active, contributions)
            belief = combine(list(contributions.values()))
            if held:
                belief = belief.cut_off()
        node.belief = active.marked(belief)
        return evaluation

    def _holder_of(self, node: Node) -> Atom | None:
        """Of a value of an attribute, unless it is in a loop or has variants."""
        if node.signature not in self.rulebook.attributes.domains:
            return None
        kept = self.kept(node)
        return None if kept and (kept.loop or kept.twin) else attribute_node(node.atom)

    def read_values(self, nodes: list[Node], holders: Mapping[Args, Node]) -> None:
        """What `evaluate` does for the values of an attribute, with nothing kept."""
        for node in nodes:
            node.belief = value_of(holders[node.args[:-1]].belief, node.args[-1])

    def keep_loop(self, loop: Loop) -> None:
        """So that whatever reads its members reads them together."""
        for node, active in loop.members.items():
            self._evaluations[node] = Evaluation(active, loop)

    def evaluate_loop(self, loop: Loop, may_estimate: bool = True) -> None:
        """Raises OverBudget if it may not be estimated, and cannot be worked out exactly."""
        self.keep_loop(loop)
        for node, belief in loop.beliefs(self.solver.solve_loop(loop, may_estimate)).items():
            node.belief = belief
