"""The one evaluator: from a node's ground rules, and the beliefs that they read, to its belief."""

from collections.abc import Callable, Iterable, Mapping

from kbedit.belief.dempster import combine
from kbedit.belief.ranges import TRUE, Belief
from kbedit.belief.values import value_of
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.defeat.active_rules import ActiveRules, Contributions
from kbedit.reasoning.defeat.classes import OTHER, YES_NO, Frame
from kbedit.reasoning.defeat.precedence import Precedence
from kbedit.reasoning.defeat.ranking import Ranking
from kbedit.reasoning.evaluation import cycles
from kbedit.reasoning.evaluation.attributes import independent_joint
from kbedit.reasoning.evaluation.dependence import Evaluation, Loop
from kbedit.reasoning.evaluation.exclusive import by_exclusive_routes
from kbedit.reasoning.evaluation.solver import Solver
from kbedit.reasoning.grounding.ground_rules import GroundRule, Subnetwork
from kbedit.reasoning.grounding.relations import Args, Node
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.problems import lost_overrides, one_for_each_statement
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.walks import components

# May change independent contributions before they are combined. Says whether it did.
Filter = Callable[[Node, ActiveRules, Contributions], bool]

_LARGE_LOOP = 500  # a smaller one is always solved in full, for the trace that this leaves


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
        self._rulebook = rulebook
        self._precedence = precedence
        self._evaluations: dict[Node, Evaluation] = {}
        self._variants: dict[Node, list[Node]] = {}  # made for a cycle, under one of its members

    def evaluation(self, node: Node) -> Evaluation:
        """Of a node that has its belief. One that was forgotten is made again."""
        found = self._evaluations.get(node)
        if found is None:
            self.tick()
            found = self._evaluations[node] = Evaluation(self.active(self.rules_of(node)))
        return found

    def kept(self, node: Node) -> Evaluation | None:
        return self._evaluations.get(node)

    def forget(self, nodes: Iterable[Node]) -> None:
        for node in self._evaluations.keys() & nodes if self._evaluations else ():
            del self._evaluations[node]
            if node in self._variants:
                self.forget(self._variants.pop(node))

    def active(self, rules: list[GroundRule], looping: Subnetwork | None = None) -> ActiveRules:
        return ActiveRules(rules, self.ranking(rules), looping or (), self.tick, self._frame(rules))

    def _frame(self, rules: list[GroundRule]) -> Frame:
        """An attribute has the values listed, those that these rules are about, and the rest."""
        if not rules or (attribute := rules[0].directed.attribute) is None:
            return YES_NO
        domain = self._rulebook.attributes.domains[attribute]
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
        self, node: Node, rules: list[GroundRule], hold: Filter | None = None, twin: object = None
    ) -> Evaluation:
        """Set the belief of a node whose inputs all have theirs."""
        self.tick()
        active = self.active(rules)
        evaluation = self._evaluations[node] = Evaluation(active, twin=twin)
        if source := active.holder:
            node.belief = value_of(source.belief, node.args[-1])
            return evaluation
        contributions = self.closed_form(evaluation)
        belief: Belief
        if active.frame is not YES_NO:
            if contributions is None:
                belief = self.solver.solve_values(evaluation)
            else:
                belief = independent_joint(active, contributions)
        elif contributions is None:
            belief = by_exclusive_routes(evaluation, self.evaluation) or self.solver.solve(
                evaluation
            )
        else:
            held = hold is not None and hold(node, active, contributions)
            belief = combine(list(contributions.values()))
            if held:
                belief = belief.cut_off()
        node.belief = active.marked(belief)
        return evaluation

    def read_values(self, nodes: list[Node], holders: Mapping[Args, Node]) -> None:
        """What `evaluate` does for the values of an attribute, with nothing kept."""
        for node in nodes:
            node.belief = value_of(holders[node.args[:-1]].belief, node.args[-1])

    def evaluate_beneath(self, goals: Iterable[Node], done: set[Node]) -> list[Problem]:
        """Evaluate the goals and all that they read, apart from what is done already."""
        rules: Subnetwork = {}
        problems: list[Problem] = []

        def needs(node: Node) -> list[Node]:
            self.tick()
            rules[node] = self.rules_of(node)
            return [other for each in rules[node] for other in each.inputs() if other not in done]

        for members in components((goal for goal in goals if goal not in done), needs):
            problems += self.evaluate_together({node: rules.pop(node) for node in members})
            done.update(members)
        return one_for_each_statement(problems)

    def evaluate_together(self, nodes: Subnetwork, hold: Filter | None = None) -> list[Problem]:
        """Evaluate nodes that may read each other. All else that they read has its belief."""
        if not cycles.is_loop(nodes):
            self.evaluate(*next(iter(nodes.items())), hold)
            return []
        if len(nodes) > _LARGE_LOOP and not self._rulebook.priorities and cycles.all_true(nodes):
            for node in nodes:
                node.belief = TRUE
            return []
        rules = [ground for group in nodes.values() for ground in group]
        parts = cycles.parts_of(cycles.without_impossible(cycles.in_fixed_order(nodes)))
        problems = [problem for part in parts for problem in self._evaluate_cycle(part, hold)]
        # A cut may be the very reason that a rule cannot apply, so those count here too.
        read = (node for ground in rules for node in ground.inputs())
        if any(g.cut for g in rules) or any(n.belief.status == "cutoff" for n in (*read, *nodes)):
            for node in nodes:
                node.belief = node.belief.cut_off()
        return problems

    def _evaluate_cycle(self, cycle: Subnetwork, hold: Filter | None) -> list[Problem]:
        apart = cycles.without_echoes(cycles.in_fixed_order(cycle))
        variants = [node for node in apart if node not in cycle]
        if variants:
            self._variants[next(iter(cycle))] = variants
        doubled = {node.atom for node in variants}
        apart, problems = cycles.without_guarded_loops(apart)
        for part in cycles.parts_of(apart):
            twins = {node: node.atom for node in part if doubled and node.atom in doubled}
            if cycles.is_loop(part):
                problems += self._evaluate_loop(cycles.in_fixed_order(part), twins)
            else:
                [(node, rules)] = part.items()
                self.evaluate(node, rules, hold if node in cycle else None, twins.get(node))
        return problems

    def _evaluate_loop(self, nodes: Subnetwork, twins: dict[Node, Atom]) -> list[Problem]:
        members = {}
        for node, rules in nodes.items():
            self.tick()
            members[node] = self.active(rules, nodes)
        inputs = [n for active in members.values() for n in active.inputs() if n not in nodes]
        loop = Loop(members, inputs, set(twins.values()))
        for node, active in members.items():
            self._evaluations[node] = Evaluation(active, loop)
        for node, belief in self.solver.solve_loop(loop).items():
            node.belief = belief
        problems = (p for active in members.values() for p in lost_overrides(active, nodes))
        return one_for_each_statement(problems)
