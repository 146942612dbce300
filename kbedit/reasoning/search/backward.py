"""Backward chaining: from a goal to its belief, touching only what bears on it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from kbedit.belief.ranges import ROUNDING_SLACK, UNKNOWN, Belief
from kbedit.language.syntax.diagnostics import errors_among
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.defeat.active_rules import Hearing
from kbedit.reasoning.defeat.ground_rules import Link, Linker
from kbedit.reasoning.defeat.precedence import Precedence, Ranking
from kbedit.reasoning.defeat.readings import belief_in
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.grounding.network import Network
from kbedit.reasoning.grounding.relations import Node, Variant
from kbedit.reasoning.logic.unification import match
from kbedit.reasoning.pacing import Pacer
from kbedit.reasoning.program.compiled_rules import signature
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.search.backward_cutoff import Pruning
from kbedit.reasoning.search.slicing import slice_for
from kbedit.reasoning.trace.records import Answer, Cutoff, Step

_MOST_STEPS_LISTED = 100_000


class Search:
    """One goal's belief from the supports taken so far, on a private copy of what they read."""

    def __init__(self, chainer: "BackwardChainer", goal: Node, taken: list[Link]) -> None:
        self._chainer = chainer
        self._goal = goal
        self._taken = set(taken)
        self.pruning = Pruning(
            goal, taken, chainer.settings.c1, chainer.links_of, chainer.ranking_of
        )
        self.copies: dict[Node, Node] = {}
        self._originals: dict[Node, Node] = {}
        self.evaluator = chainer.evaluator_for(self._copied_links)
        self.result = self._copy(goal)
        chainer.settle(self.evaluator, [self.result], set())

    def skipped(self, link: Link) -> Cutoff | None:
        if link in self.pruning.used:
            return None
        return "c2" if link.head is self._goal and link not in self._taken else "c1"

    def steps(self) -> Iterator[Step]:
        weights = self.pruning.weights
        for node, copy in self.copies.items():
            hearing = self.evaluator.workings(copy).hearing
            for link in self._chainer.links_of(node):
                if link in weights or node is self._goal:
                    yield _step(link, weights.get(link, 1), self.skipped(link), hearing)

    def _copy(self, node: Node) -> Node:
        if node not in self.copies:
            self.copies[node] = Variant(node)
            self._originals[self.copies[node]] = node
        return self.copies[node]

    def _copied_links(self, copy: Node) -> list[Link]:
        node, pruning = self._originals[copy], self.pruning
        links = []
        for link in sorted(self._chainer.links_of(node), key=Link.order):
            dead = link not in pruning.used and link not in pruning.weighed
            # A step that could give nothing to the premise it serves shortens no answer.
            cut = self.skipped(link) if link in pruning.weights or node is self._goal else None
            links.append(replace(link, dead=dead, cut=cut).rewired(copy, self._copy))
        return links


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
        directions, facts = slice_for(rulebook, goal.atom)
        self.network = Network(pacer.report)
        self.network.add(directions, [*map(rulebook.claim, facts), *rulebook.model.claims])
        self._linker = Linker(self.network)
        self.links_of = cache(self._strongest_first)
        self.ranking_of = cache(self._ranking)
        self.evaluator = self.evaluator_for(self._linker.links)
        self._done: set[Node] = set()

    def evaluator_for(self, links_of: Callable[[Node], list[Link]]) -> Evaluator:
        return Evaluator(self._rulebook, self._precedence, links_of, self._pacer.tick, self._budget)

    def goals(self) -> list[Node]:
        atom = self._goal.atom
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
        return self.settings.c1 > 0 or self.settings.c2 < 1

    def uncut(self, node: Node) -> Node:
        self.settle(self.evaluator, [node], self._done)
        return node

    def settle(self, evaluator: Evaluator, goals: list[Node], done: set[Node]) -> None:
        if problems := errors_among(evaluator.evaluate_beneath(goals, done)):
            raise ReasoningError(problems)

    def search(self, goal: Node) -> Search:
        """Take the goal's supports, strongest first, until the chosen tag exceeds c2."""
        supports, c2 = self.links_of(goal), self.settings.c2
        taken = 1 if c2 < 1 else len(supports)
        while True:
            search = Search(self, goal, supports[:taken])
            if taken >= len(supports):
                return search
            belief = self._answer(goal.atom, search.result.belief, ()).belief
            if passes_c2(belief, self.settings):
                return search
            taken += 1 + taken // 50  # with thousands of supports, look less often

    def _answer(self, atom: Atom, belief: Belief, steps: tuple[Step, ...]) -> Answer:
        form = self._goal.form
        return Answer(Literal(atom, form), belief_in(form, belief), steps)

    def _strongest_first(self, node: Node) -> list[Link]:
        def key(link: Link) -> tuple[float, str]:
            return -round(max(link.direction.rates), 12), str(link.statement)

        links = self._linker.links(node)
        return sorted(links, key=key) if len(links) > 1 else links

    def _ranking(self, node: Node) -> Ranking:
        return self.evaluator.ranking(self.links_of(node))

    def _all_steps(self, goal: Node, listed: set[Node]) -> Iterator[Step]:
        def links_of(node: Node) -> list[Link]:
            return [] if node in listed else self.links_of(node)

        weights = Pruning(goal, self.links_of(goal), 0, links_of, self.ranking_of).weights
        listed.update(link.head for link in weights)
        for link, weight in weights.items():
            yield _step(link, weight, None, self.evaluator.workings(link.head).hearing)


def passes_c2(belief: Belief, settings: Settings) -> bool:
    """Whether the search may stop. At c2 = 0 any evidence at all is enough."""
    applied = bool(belief.c or belief.d or belief.conflict)
    return applied and (settings.c2 == 0 or belief.tag(settings.tag) > settings.c2 + ROUNDING_SLACK)


def _step(link: Link, weight: float, skipped: Cutoff | None, hearing: Hearing) -> Step:
    bindings = tuple(link.bindings.items())
    step = Step(
        link.head.atom, link.statement, bindings, min(weight, max(link.direction.rates)), skipped
    )
    if skipped or link.instance in hearing.spoken:
        return step
    return step._replace(
        idle="silenced" if link.direction in hearing.silenced else "does not apply"
    )
