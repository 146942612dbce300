"""The one evaluator: from a node's links, and the beliefs that they read, to its belief."""

from collections.abc import Callable, Iterable
from itertools import islice

from kbedit.belief.dempster import combine
from kbedit.belief.ranges import TRUE
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.defeat.active_rules import Contributions, Hearing
from kbedit.reasoning.defeat.ground_rules import Link
from kbedit.reasoning.defeat.precedence import Precedence, Ranking
from kbedit.reasoning.evaluation.cycles import (
    Wiring,
    is_loop,
    is_plain_truth,
    loops_in,
    mark_dead_links,
    without_echoes,
)
from kbedit.reasoning.evaluation.dependence import Loop, Workings
from kbedit.reasoning.evaluation.solver import Solver
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.problems import guarded_loop, lost_overrides, one_for_each_statement
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.walks import components

# May change independent contributions before they are combined. Says whether it did.
Filter = Callable[[Node, Hearing, Contributions], bool]

_LARGE_LOOP = 500  # a smaller one is always solved in full, for the account that this leaves


class Evaluator:
    def __init__(
        self,
        rulebook: Rulebook,
        precedence: Precedence,
        links_of: Callable[[Node], list[Link]],
        tick: Callable[[], None],
        budget: int,
    ) -> None:
        self.links_of = links_of
        self.solver = Solver(rulebook, self.workings, tick, budget)
        self._rulebook = rulebook
        self._precedence = precedence
        self._tick = tick

    def workings(self, node: Node) -> Workings:
        """Of a node that has been evaluated. Simple ones keep none until they are asked."""
        if node.workings is None:
            node.workings = Workings(self.hearing(self.links_of(node)))
        return node.workings

    def hearing(self, links: list[Link], looping: Wiring | None = None) -> Hearing:
        return Hearing(links, self.ranking(links), looping or ())

    def ranking(self, links: list[Link]) -> Ranking:
        # Unnamed facts are never silenced, and would only multiply the rankings to be kept.
        directions = (link.direction for link in links)
        ranked = frozenset(d for d in directions if d.law.rule or d.law.name is not None)
        return self._precedence.ranking(ranked)

    def closed_form(self, workings: Workings) -> Contributions | None:
        """The contributions to be combined by Dempster's rule, if no evidence is shared."""
        contributions = workings.hearing.contributions()
        inputs = workings.inputs()
        if contributions is None or any(node.belief.error for node in inputs):
            return None
        independent = self.solver.ancestry.independent(inputs, workings.common_sources())
        return contributions if independent else None

    def evaluate(
        self, node: Node, links: list[Link], hold: Filter | None = None, twin: object = None
    ) -> Workings:
        """Set the belief of a node whose inputs all have theirs."""
        self._tick()
        hearing = self.hearing(links)
        workings = node.workings = Workings(hearing, twin=twin)
        contributions = self.closed_form(workings)
        if contributions is None:
            belief = self.solver.solve(workings)
        else:
            held = hold is not None and hold(node, hearing, contributions)
            belief = combine(list(contributions.values()))
            if held:
                belief = belief.cut_off()
        node.belief = hearing.marked(belief)
        return workings

    def evaluate_beneath(self, goals: Iterable[Node], done: set[Node]) -> list[Problem]:
        """Evaluate the goals and all that they read, apart from what is done already."""
        wiring: Wiring = {}
        problems: list[Problem] = []

        def needs(node: Node) -> list[Node]:
            wiring[node] = self.links_of(node)
            return [other for link in wiring[node] for other in link.inputs() if other not in done]

        for members in components((goal for goal in goals if goal not in done), needs):
            self.evaluate_together({node: wiring.pop(node) for node in members})
            done.update(members)
            problems += (p for node in members if node.workings for p in node.workings.problems)
        return one_for_each_statement(problems)

    def evaluate_together(self, wiring: Wiring, hold: Filter | None = None) -> None:
        """Evaluate nodes that may read each other. All else that they read has its belief."""
        if not is_loop(wiring):
            self.evaluate(*next(iter(wiring.items())), hold)
            return
        if len(wiring) > _LARGE_LOOP and not self._rulebook.priorities and is_plain_truth(wiring):
            for node in wiring:
                node.belief, node.workings = TRUE, None
            return
        wiring = _in_fixed_order(wiring)
        # A cut may be the very reason that a link cannot apply, so look before any is found dead.
        links = [link for group in wiring.values() for link in group]
        outside = [node for link in links for node in link.inputs() if node not in wiring]
        is_cut = any(link.cut for link in links)
        self._evaluate_tangles(wiring, hold)
        if is_cut or any(node.belief.status == "cutoff" for node in (*outside, *wiring)):
            for node in wiring:
                node.belief = node.belief.cut_off()

    def _evaluate_tangles(self, wiring: Wiring, hold: Filter | None) -> None:
        mark_dead_links(wiring)
        for tangle in loops_in(wiring):
            apart = without_echoes(_in_fixed_order(tangle))
            doubled = {node.atom for node in apart if node not in tangle}
            problems = [problem for part in loops_in(apart) for problem in _break_guards(part)]
            for part in loops_in(apart):
                twins = {node: node.atom for node in part if doubled and node.atom in doubled}
                if is_loop(part):
                    problems += self._evaluate_loop(_in_fixed_order(part), twins)
                else:
                    [(node, links)] = part.items()
                    self.evaluate(node, links, hold if node in tangle else None, twins.get(node))
            self.workings(min(tangle, key=lambda node: node.label)).problems = problems

    def _evaluate_loop(self, wiring: Wiring, twins: dict[Node, Atom]) -> list[Problem]:
        hearings = {}
        for node, links in wiring.items():
            self._tick()
            hearings[node] = self.hearing(links, wiring)
        inputs = [n for hearing in hearings.values() for n in hearing.inputs() if n not in wiring]
        loop = Loop(hearings, inputs)
        for node, hearing in hearings.items():
            node.workings = Workings(hearing, loop, twins.get(node))
        for node, belief in self.solver.solve_loop(loop).items():
            node.belief = belief
        problems = (p for hearing in hearings.values() for p in lost_overrides(hearing, wiring))
        return one_for_each_statement(problems)


def _in_fixed_order(wiring: Wiring) -> Wiring:
    return {node: wiring[node] for node in sorted(wiring, key=lambda node: node.label)}


def _break_guards(wiring: Wiring) -> list[Problem]:
    """Leave out each instance whose exception or `unknown` rests on its own conclusion."""
    guarded = [
        link
        for links in _in_fixed_order(wiring).values()
        for link in links
        if not link.dead and any(node in wiring for node in link.guards())
    ]
    first_of_each = {link.direction: link for link in reversed(guarded)}
    problems = [guarded_loop(link, wiring) for link in islice(first_of_each.values(), 20)]
    for link in guarded:
        link.dead = True
    return problems
