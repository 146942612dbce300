"""The one evaluator: from a node's links, and the beliefs that they read, to its belief."""

from collections.abc import Callable, Iterable
from itertools import islice

from kbedit.belief.dempster import combine
from kbedit.belief.ranges import TRUE
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.defeat.active_rules import ActiveRules, Contributions
from kbedit.reasoning.defeat.precedence import Precedence, Ranking
from kbedit.reasoning.evaluation.cycles import (
    Subnetwork,
    is_loop,
    is_plain_truth,
    loops_in,
    mark_dead_links,
    without_echoes,
)
from kbedit.reasoning.evaluation.dependence import Evaluation, Loop
from kbedit.reasoning.evaluation.solver import Solver
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.problems import guarded_loop, lost_overrides, one_for_each_statement
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.walks import components

# May change independent contributions before they are combined. Says whether it did.
Filter = Callable[[Node, ActiveRules, Contributions], bool]

_LARGE_LOOP = 500  # a smaller one is always solved in full, for the account that this leaves


class Evaluator:
    def __init__(
        self,
        rulebook: Rulebook,
        precedence: Precedence,
        rules_of: Callable[[Node], list[GroundRule]],
        tick: Callable[[], None],
        budget: int,
    ) -> None:
        self.rules_of = rules_of
        self.solver = Solver(rulebook, self.evaluation, tick, budget)
        self._rulebook = rulebook
        self._precedence = precedence
        self.tick = tick

    def evaluation(self, node: Node) -> Evaluation:
        """Of a node that has been evaluated. Simple ones keep none until they are asked."""
        if node.evaluation is None:
            self.tick()
            node.evaluation = Evaluation(self.active(self.rules_of(node)))
        return node.evaluation

    def active(
        self, ground_rules: list[GroundRule], looping: Subnetwork | None = None
    ) -> ActiveRules:
        return ActiveRules(ground_rules, self.ranking(ground_rules), looping or (), self.tick)

    def ranking(self, ground_rules: list[GroundRule]) -> Ranking:
        # Unnamed facts are never silenced, and would only multiply the rankings to be kept.
        directed_rules = (ground.directed for ground in ground_rules)
        ranked = frozenset(
            d for d in directed_rules if d.compiled.rule or d.compiled.name is not None
        )
        return self._precedence.ranking(ranked)

    def closed_form(self, evaluation: Evaluation) -> Contributions | None:
        """The contributions to be combined by Dempster's rule, if no evidence is shared."""
        contributions = evaluation.active.contributions(self.tick)
        inputs = evaluation.inputs()
        if contributions is None or any(node.belief.error for node in inputs):
            return None
        independent = self.solver.dependence.independent(inputs, evaluation.common_sources())
        return contributions if independent else None

    def evaluate(
        self,
        node: Node,
        ground_rules: list[GroundRule],
        hold: Filter | None = None,
        twin: object = None,
    ) -> Evaluation:
        """Set the belief of a node whose inputs all have theirs."""
        self.tick()
        active = self.active(ground_rules)
        evaluation = node.evaluation = Evaluation(active, twin=twin)
        contributions = self.closed_form(evaluation)
        if contributions is None:
            belief = self.solver.solve(evaluation)
        else:
            held = hold is not None and hold(node, active, contributions)
            belief = combine(list(contributions.values()))
            if held:
                belief = belief.cut_off()
        node.belief = active.marked(belief)
        return evaluation

    def evaluate_beneath(self, goals: Iterable[Node], done: set[Node]) -> list[Problem]:
        """Evaluate the goals and all that they read, apart from what is done already."""
        subnetwork: Subnetwork = {}
        problems: list[Problem] = []

        def needs(node: Node) -> list[Node]:
            self.tick()
            subnetwork[node] = self.rules_of(node)
            return [
                other
                for ground in subnetwork[node]
                for other in ground.inputs()
                if other not in done
            ]

        for members in components((goal for goal in goals if goal not in done), needs):
            self.evaluate_together({node: subnetwork.pop(node) for node in members})
            done.update(members)
            problems += (p for node in members if node.evaluation for p in node.evaluation.problems)
        return one_for_each_statement(problems)

    def evaluate_together(self, subnetwork: Subnetwork, hold: Filter | None = None) -> None:
        """Evaluate nodes that may read each other. All else that they read has its belief."""
        if not is_loop(subnetwork):
            self.evaluate(*next(iter(subnetwork.items())), hold)
            return
        if (
            len(subnetwork) > _LARGE_LOOP
            and not self._rulebook.priorities
            and is_plain_truth(subnetwork)
        ):
            for node in subnetwork:
                node.belief, node.evaluation = TRUE, None
            return
        subnetwork = _in_fixed_order(subnetwork)
        # A cut may be the very reason that a link cannot apply, so look before any is found dead.
        ground_rules = [ground for group in subnetwork.values() for ground in group]
        outside = [
            node for ground in ground_rules for node in ground.inputs() if node not in subnetwork
        ]
        is_cut = any(ground.cut for ground in ground_rules)
        self._evaluate_tangles(subnetwork, hold)
        if is_cut or any(node.belief.status == "cutoff" for node in (*outside, *subnetwork)):
            for node in subnetwork:
                node.belief = node.belief.cut_off()

    def _evaluate_tangles(self, subnetwork: Subnetwork, hold: Filter | None) -> None:
        mark_dead_links(subnetwork)
        for tangle in loops_in(subnetwork):
            apart = without_echoes(_in_fixed_order(tangle))
            doubled = {node.atom for node in apart if node not in tangle}
            problems = [problem for part in loops_in(apart) for problem in _break_guards(part)]
            for part in loops_in(apart):
                twins = {node: node.atom for node in part if doubled and node.atom in doubled}
                if is_loop(part):
                    problems += self._evaluate_loop(_in_fixed_order(part), twins)
                else:
                    [(node, ground_rules)] = part.items()
                    self.evaluate(
                        node, ground_rules, hold if node in tangle else None, twins.get(node)
                    )
            self.evaluation(min(tangle, key=lambda node: node.label)).problems = problems

    def _evaluate_loop(self, subnetwork: Subnetwork, twins: dict[Node, Atom]) -> list[Problem]:
        actives = {}
        for node, ground_rules in subnetwork.items():
            self.tick()
            actives[node] = self.active(ground_rules, subnetwork)
        inputs = [n for active in actives.values() for n in active.inputs() if n not in subnetwork]
        loop = Loop(actives, inputs)
        for node, active in actives.items():
            node.evaluation = Evaluation(active, loop, twins.get(node))
        for node, belief in self.solver.solve_loop(loop).items():
            node.belief = belief
        problems = (p for active in actives.values() for p in lost_overrides(active, subnetwork))
        return one_for_each_statement(problems)


def _in_fixed_order(subnetwork: Subnetwork) -> Subnetwork:
    return {node: subnetwork[node] for node in sorted(subnetwork, key=lambda node: node.label)}


def _break_guards(subnetwork: Subnetwork) -> list[Problem]:
    """Leave out each instance whose exception or `unknown` rests on its own conclusion."""
    guarded = [
        ground
        for ground_rules in _in_fixed_order(subnetwork).values()
        for ground in ground_rules
        if not ground.dead and any(node in subnetwork for node in ground.guards())
    ]
    first_of_each = {ground.directed: ground for ground in reversed(guarded)}
    problems = [guarded_loop(ground, subnetwork) for ground in islice(first_of_each.values(), 20)]
    for ground in guarded:
        ground.dead = True
    return problems
