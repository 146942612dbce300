"""What a base means, world by world: where each atom is true, and where it is false."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

from kbedit.language.syntax.terms import Form
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.evaluation.dependence import Evaluation, Loop
from kbedit.reasoning.evaluation.fixpoint import Gate, Solution, holds, solve_loop
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.logic.forms import Conjunction
from kbedit.reasoning.program.compiled_rules import DirectedRule, Source
from kbedit.reasoning.worlds.sets import Sides, Worlds

_SURE = Source("", 1.0, 0.0)


class Argument(NamedTuple):
    """A source, and the worlds in which its for and its against would reach the atom."""

    reach: Sides
    source: Source
    positive: bool  # whether its conclusion is the atom, rather than its denial
    ground: GroundRule | None = None


class Circuit:
    """Evaluates nodes over sets of worlds.

    `known` may give a node's value outright: that of an independent leaf, or of a model variable.
    Any other node is worked out from its hearing.
    """

    def __init__(
        self,
        worlds: Worlds,
        evaluation_of: Callable[[Node], Evaluation],
        known: Callable[[Node], Sides | None],
        tick: Callable[[], None],
    ) -> None:
        self.worlds = worlds
        self.values: dict[Node, Sides] = {}
        self._evaluation_of = evaluation_of
        self._known = known
        self._tick = tick
        self._said: dict[str, Sides] = {}

    def value(self, node: Node) -> Sides:
        if node not in self.values:
            self._run(iter([node]))
        return self.values[node]

    def heard(self, active: ActiveRules) -> Sides:
        """The worlds in which an atom hears for, and those in which it hears against."""
        self._run(self._needs(active))
        said = [self._spoken(argument) for argument in self.arguments(active)]
        return self.worlds.any_of(s[0] for s in said), self.worlds.any_of(s[1] for s in said)

    def solve(self, loop: Loop) -> Solution:
        def gates(node: Node) -> list[Gate]:
            active = loop.members[node]
            self._run(self._needs(active, loop.members))
            return [
                gate
                for argument in self.arguments(active, loop.members)
                for gate in self._gates(node, argument, loop.members)
            ]

        return solve_loop(
            self.worlds, [g for node in loop.members for g in gates(node)], loop.members, self._tick
        )

    def _run(self, needs: Iterator[Node]) -> None:
        """Evaluate depth first, which keeps related sources together in a diagram's order."""
        path = [needs]
        while path:
            node = next(path[-1], None)
            if node is None:
                path.pop()
            elif node not in self.values:
                path.append(self._evaluate(node))

    def _evaluate(self, node: Node) -> Iterator[Node]:
        """Yields each node that must have its value first."""
        known = self._known(node)
        if known is not None:
            self.values[node] = known
            return
        self._tick()
        evaluation = self._evaluation_of(node)
        if loop := evaluation.loop:
            for active in loop.members.values():
                yield from self._needs(active, loop.members)
            self.values.update(self.solve(loop).values)
        else:
            yield from self._needs(evaluation.active)
            self.values[node] = self.decide(node, self.heard(evaluation.active))

    def _needs(self, active: ActiveRules, looping: Container[Node] = ()) -> Iterator[Node]:
        for ground in active.ground_rules:
            yield from (node for node in ground.inputs() if node not in looping)
            if not ground.directed.compiled.strength.is_certain and ground not in active.covered:
                self.say(ground.source)

    def decide(self, node: Node, heard: Sides) -> Sides:
        """Where an atom hears both, its value is drawn afresh, in the proportions of its belief."""
        worlds = self.worlds
        clash = worlds.both(*heard)
        if clash == worlds.never:
            return heard
        drawn = worlds.draw(f"redraw {node.label}", node.belief.c, node.belief.d)
        true, false = (
            worlds.without(side, worlds.without(clash, again))
            for side, again in zip(heard, drawn, strict=True)
        )
        return true, false

    def say(self, source: Source) -> Sides:
        if source.c == 1:
            return self.worlds.always, self.worlds.never
        if source.name not in self._said:
            self._said[source.name] = self.worlds.draw(*source)
        return self._said[source.name]

    def holds(self, readings: Conjunction, looping: Container[Node] = ()) -> int:
        return self.worlds.all_of(
            holds(self.worlds, form, self.value(node))
            for form, node in readings
            if node not in looping
        )

    def applies(self, ground: GroundRule, looping: Container[Node] = ()) -> int:
        premises = self.holds(ground.premises, looping)
        if not ground.exceptions:
            return premises
        return self.worlds.without(premises, self.worlds.any_of(map(self.holds, ground.exceptions)))

    def arguments(self, active: ActiveRules, looping: Container[Node] = ()) -> list[Argument]:
        worlds = self.worlds
        applies = {ground: self.applies(ground, looping) for ground in active.ground_rules}
        rule_applies: dict[DirectedRule, int] = {}

        def any_applies(directed_rules: Iterable[DirectedRule]) -> int:
            for directed in directed_rules:
                if directed not in rule_applies:
                    able = (k for k in active.live[directed] if k not in active.circular)
                    rule_applies[directed] = worlds.any_of(map(applies.__getitem__, able))
            return worlds.any_of(map(rule_applies.__getitem__, directed_rules))

        def overridden(directed: DirectedRule) -> int:
            return any_applies(active.overriders.get(directed, ()))

        def silenced(directed: DirectedRule) -> int:
            rivals = active.sharper.get(directed, ())
            standing = [worlds.without(any_applies([r]), overridden(r)) for r in rivals]
            return worlds.any_of([overridden(directed), *standing])

        heard = {ground: applies[ground] for ground in active.firing}
        if active.overriders or active.sharper:
            silent = {d: silenced(d) for d in dict.fromkeys(ground.directed for ground in heard)}
            heard = {k: worlds.without(where, silent[k.directed]) for k, where in heard.items()}
        covered = {ground: heard.pop(ground) for ground in active.covered}
        covers = self._cover(active, covered) if covered else []
        return [self.argument(ground, where, looping) for ground, where in heard.items()] + covers

    def argument(self, ground: GroundRule, heard: int, looping: Container[Node] = ()) -> Argument:
        worlds, compiled = self.worlds, ground.directed.compiled
        source = ground.source if compiled.range != (1, 1) else _SURE
        in_favour = heard
        if ground.alternatives:
            in_favour = worlds.both(heard, self.holds(ground.alternatives, looping))
        if compiled.is_derived:
            given = (
                worlds.all_of(self.say(parent)[not says_for] for parent, says_for in group)
                for group in ground.derivations()
            )
            in_favour = worlds.both(in_favour, worlds.any_of(given))
        is_constraint = compiled.rule is not None and not compiled.rule.conclusions
        return Argument(
            (in_favour, worlds.never if is_constraint else heard),
            source,
            ground.directed.positive,
            ground,
        )

    def _cover(self, active: ActiveRules, heard: dict[GroundRule, int]) -> list[Argument]:
        """One source for all the counted rules: it says what every one of those heard would say.

        With one number drawn for them all, that gives the lowest c and the lowest d among them.
        """
        worlds = self.worlds
        counted = {ground.directed for ground in active.all_rules} & active.ranking.counted
        name = f"cover {next(iter(heard)).head.atom}"
        below = worlds.below(name, {end for directed in counted for end in directed.range})
        ranges = [(where, ground.directed.range) for ground, where in heard.items()]
        not_for = worlds.any_of(worlds.without(where, below[low]) for where, (low, _) in ranges)
        not_against = worlds.any_of(worlds.both(where, below[high]) for where, (_, high) in ranges)
        anyone = worlds.any_of(heard.values())
        return [
            Argument((worlds.without(anyone, not_for), worlds.never), _SURE, True),
            Argument((worlds.without(anyone, not_against), worlds.never), _SURE, False),
        ]

    def _spoken(self, argument: Argument) -> Sides:
        """Where the voice is heard for the atom, and where against it."""
        says = self.say(argument.source)
        first, second = map(self.worlds.both, argument.reach, says)
        return (first, second) if argument.positive else (second, first)

    def _gates(self, head: Node, argument: Argument, looping: Container[Node]) -> Iterator[Gate]:
        ground = argument.ground
        for side, open_in in enumerate(self._spoken(argument)):
            if open_in != self.worlds.never:
                needed: tuple[tuple[Form, Node], ...] = ground.premises if ground else ()
                if ground and side == (not argument.positive):
                    needed += ground.alternatives
                yield Gate(head, side, open_in, [r for r in needed if r[1] in looping])
