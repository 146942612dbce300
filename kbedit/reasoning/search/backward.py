"""Backward chaining: from a goal to its belief, touching only what bears on it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from kbedit.belief.ranges import ROUNDING_SLACK, UNKNOWN, Belief
from kbedit.conditions.unification import match
from kbedit.language.syntax.diagnostics import Problem, errors_among
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.terms import Atom, Literal, signature
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.defeat.precedence import Precedence, Ranking
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.evaluation.together import evaluate_together
from kbedit.reasoning.grounding.ground_rules import Cutoff, GroundRule, Subnetwork
from kbedit.reasoning.grounding.grounder import Grounder
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.grounding.relations import Node, Variant
from kbedit.reasoning.logic.forms import belief_in
from kbedit.reasoning.pacing import Pacer
from kbedit.reasoning.problems.wording import one_for_each_statement
from kbedit.reasoning.program.helper_rules import HelperRule
from kbedit.reasoning.program.implicit_rules import implicit_rate
from kbedit.reasoning.program.kinds import ValueReading
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.search.backward_cutoff import BackwardCutoff
from kbedit.reasoning.search.slicing import slice_for
from kbedit.reasoning.trace.records import Answer, Step
from kbedit.walks import components

_MOST_STEPS_LISTED = 100_000


class GoalSearch:
    """One goal's belief from the supports taken so far, on a private copy of what they read."""

    def __init__(self, chainer: "BackwardChainer", goal: Node, taken: list[GroundRule]) -> None:
        self._chainer = chainer
        self._goal = goal
        self._taken = set(taken)
        self.cutoff = BackwardCutoff(
            goal, taken, chainer.settings.c1, chainer.rules_of, chainer.ranking_of
        )
        self.copies: dict[Node, Node] = {}
        self._originals: dict[Node, Node] = {}
        self.evaluator = chainer.evaluator_for(self._copied_rules)
        self.result = self._copy(goal)
        chainer.settle(self.evaluator, [self.result], set())

    def skipped(self, ground: GroundRule) -> Cutoff | None:
        if ground in self.cutoff.used:
            return None
        return "c2" if ground.head is self._goal and ground not in self._taken else "c1"

    def steps(self) -> Iterator[Step]:
        weights = self.cutoff.weights
        for node, copy in self.copies.items():
            active = self.evaluator.evaluation(copy).active
            for ground in self._chainer.rules_of(node):
                if ground in weights or node is self._goal:
                    yield from _steps(ground, weights.get(ground, 1), self.skipped(ground), active)

    def _copy(self, node: Node) -> Node:
        if node not in self.copies:
            self.copies[node] = Variant(node)
            self._originals[self.copies[node]] = node
        return self.copies[node]

    def _copied_rules(self, copy: Node) -> list[GroundRule]:
        node, cutoff = self._originals[copy], self.cutoff
        ground_rules = []
        for ground in sorted(self._chainer.rules_of(node), key=GroundRule.order):
            disabled = ground not in cutoff.used and ground not in cutoff.weighed
            # A step that could give nothing to the premise it serves shortens no answer.
            cut = self.skipped(ground) if ground in cutoff.weights or node is self._goal else None
            ground_rules.append(
                replace(ground, disabled=disabled, cut=cut).rewired(copy, self._copy)
            )
        return ground_rules


class BackwardChainer:
    def __init__(
        self,
        rulebook: Rulebook,
        precedence: Precedence,
        pacer: Pacer,
        budget: int,
        goal: Literal,
        settings: Settings,
    ) -> None:
        self.settings = settings
        self._rulebook = rulebook
        self._precedence = precedence
        self._pacer = pacer
        self._budget = budget
        self._goal = goal
        directed_rules, facts = slice_for(rulebook, goal.atom)
        self.network = GroundNetwork(pacer, rulebook.attributes)
        self.network.add(directed_rules, rulebook.claims(facts))
        self._grounder = Grounder(self.network, rulebook.is_recursive)
        self.rules_of = cache(self._strongest_first)
        self.ranking_of = cache(self._ranking)
        self.evaluator = self.evaluator_for(self._grounder.ground_rules)
        self.find = cache(self.network.find_or_make)
        self._done: set[Node] = set()

    def evaluator_for(self, rules_of: Callable[[Node], list[GroundRule]]) -> Evaluator:
        return Evaluator(self._rulebook, self._precedence, rules_of, self._pacer.tick, self._budget)

    def goals(self) -> list[Node]:
        atom = self._goal.atom
        if not atom.variables():
            return list(filter(None, [self.find(atom)]))
        nodes = self.network.relations[signature(atom)].nodes.values()
        found = [node for node in nodes if match(atom, node.atom) is not None]
        return sorted(found, key=lambda node: node.atom.sort_key())

    def answers(self) -> list[Answer]:
        """Those with evidence or a mark, and always one for a ground goal."""
        goals = self.goals()
        self._pacer.begin("Answering", len(goals))
        answers = []
        listed: set[Node] = set()
        steps_listed = 0
        for node in goals:
            if self.cuts:
                search = self.search(node)
                belief, steps = search.result.belief, tuple(search.steps())
            else:
                if steps_listed < _MOST_STEPS_LISTED:
                    listed.clear()
                belief, steps = self.uncut(node).belief, tuple(self._all_steps(node, listed))
                steps_listed += len(steps)
            answers.append(self._answer(node.atom, belief, steps))
            self._pacer.advance(1)
        if self._goal.variables():
            return [answer for answer in answers if answer.belief != UNKNOWN]
        return answers or [self._answer(self._goal.atom, UNKNOWN, ())]

    @property
    def cuts(self) -> bool:
        """Whether any step may be left out. None is where evidence can flow back."""
        is_linked = any(self.network.relations[each].nodes for each in self._rulebook.links.linked)
        return (self.settings.c1 > 0 or self.settings.c2 < 1) and not is_linked

    def uncut(self, node: Node) -> Node:
        self.settle(self.evaluator, [node], self._done)
        return node

    def settle(self, evaluator: Evaluator, goals: list[Node], done: set[Node]) -> None:
        """Evaluate the goals and all that bears on them, apart from what is done already."""
        links, rules, problems = self._rulebook.links, Subnetwork(), list[Problem]()

        def needs(node: Node) -> list[Node]:
            evaluator.tick()
            rules[node] = evaluator.rules_of(node)
            found = [other for each in rules[node] for other in each.inputs()]
            if node.signature in links.linked:
                turn = links.turn(node.signature)
                found += (
                    n for n in self.network.readers([node]) if links.turn(n.signature) == turn
                )
            return [other for other in found if other not in done]

        for members in components((goal for goal in goals if goal not in done), needs):
            nodes = {node: rules.pop(node) for node in members}
            if members[0].signature in links.linked:
                from kbedit.reasoning.evaluation.networks.linking import evaluate_linked  # numpy

                problems += evaluate_linked(evaluator, members).problems
            else:
                problems += evaluate_together(evaluator, nodes)
            done.update(members)
        if errors := errors_among(one_for_each_statement(problems)):
            raise ReasoningError(errors)

    def search(self, goal: Node) -> GoalSearch:
        """Take the goal's supports, strongest first, until the chosen tag exceeds c2."""
        supports, c2 = self.rules_of(goal), self.settings.c2
        taken = 1 if c2 < 1 else len(supports)
        while True:
            search = GoalSearch(self, goal, supports[:taken])
            if taken >= len(supports):
                return search
            belief = self._answer(goal.atom, search.result.belief, ()).belief
            if passes_c2(belief, self.settings):
                return search
            taken += 1 + taken // 50  # with thousands of supports, look less often

    def _answer(self, atom: Atom, belief: Belief, steps: tuple[Step, ...]) -> Answer:
        form = self._goal.form
        return Answer(Literal(atom, form), belief_in(form, belief), steps)

    def _strongest_first(self, node: Node) -> list[GroundRule]:
        def key(ground: GroundRule) -> tuple[float, str]:
            return -round(max(ground.directed.evidence), 12), str(ground.statement)

        ground_rules = self._grounder.ground_rules(node)
        return sorted(ground_rules, key=key) if len(ground_rules) > 1 else ground_rules

    def _ranking(self, node: Node) -> Ranking:
        return self.evaluator.ranking(self.rules_of(node))

    def _all_steps(self, goal: Node, listed: set[Node]) -> Iterator[Step]:
        def rules_of(node: Node) -> list[GroundRule]:
            return [] if node in listed else self.rules_of(node)

        weights = BackwardCutoff(goal, self.rules_of(goal), 0, rules_of, self.ranking_of).weights
        listed.update(ground.head for ground in weights)
        for ground, weight in weights.items():
            yield from _steps(ground, weight, None, self.evaluator.evaluation(ground.head).active)


def passes_c2(belief: Belief, settings: Settings) -> bool:
    """Whether the search may stop. At c2 = 0 any evidence at all is enough."""
    applied = bool(belief.c or belief.d or belief.conflict)
    return applied and (settings.c2 == 0 or belief.tag(settings.tag) > settings.c2 + ROUNDING_SLACK)


def _steps(
    ground: GroundRule, weight: float, skipped: Cutoff | None, active: ActiveRules
) -> Iterator[Step]:
    """One for each statement: a table has several, and a rule that nobody wrote has none."""
    if isinstance(ground.directed.compiled, ValueReading | HelperRule):
        return
    head, bindings = ground.head.atom, tuple(ground.bindings.items())
    for rule in ground.directed.members:
        statement = ground.statement and rule.statement(head)
        step = Step(
            rule.concluded(head), statement, bindings, min(weight, max(rule.evidence)), skipped
        )
        if implicit_rate(rule) and ground.instance not in active.fired:
            continue  # a class that nobody wrote is listed only where it has a say
        if skipped or ground.instance in active.fired:
            yield step
        else:
            is_defeated = ground.directed in active.defeated
            yield step._replace(idle="overridden" if is_defeated else "does not apply")
