"""What a base means, world by world: where each atom is true, and where it is false."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.evaluation.dependence import Evaluation, Loop
from kbedit.reasoning.evaluation.fixpoint import Gate, Solution, holds, solve_loop
from kbedit.reasoning.grounding.ground_rules import Conjunction, GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import DirectedRule, Source
from kbedit.reasoning.program.kinds import AdoptedRule, Constraint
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
    Any other node is worked out from its active rules.
    """

    def __init__(
        self,
        worlds: Worlds,
        evaluation_of: Callable[[Node], Evaluation],
        known: Callable[[Node], Sides | None],
        tick: Tick,
    ) -> None:
        self.worlds = worlds
        self.values: dict[Node, Sides] = {}
        self._evaluation_of = evaluation_of
        self._known = known
        self._tick = tick
        self._drawn: dict[str, Sides] = {}

    def value(self, node: Node) -> Sides:
        if node not in self.values:
            self._run(iter([node]))
        return self.values[node]

    def evidence(self, active: ActiveRules) -> Sides:
        """The worlds in which an atom has evidence for it, and those with evidence against."""
        self._run(self._needs(active))
        each = [self._evidence_of(argument) for argument in self.arguments(active)]
        return self.worlds.any_of(s[0] for s in each), self.worlds.any_of(s[1] for s in each)

    def solve(self, loop: Loop) -> Solution:
        gates: list[Gate] = []
        for node, active in loop.members.items():
            self._run(self._needs(active, loop.members))
            for argument in self.arguments(active, loop.members):
                gates += self._gates(node, argument, loop.members)
        return solve_loop(self.worlds, gates, loop.members, self._tick)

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
            self.values[node] = self._decide(node, self.evidence(evaluation.active))

    def _needs(self, active: ActiveRules, looping: Container[Node] = ()) -> Iterator[Node]:
        for ground in active.relevant:
            yield from (node for node in ground.inputs() if node not in looping)
            is_certain = ground.directed.compiled.strength.is_certain
            if not is_certain and ground.instance not in active.pooled:
                self.draw(ground.source)

    def _decide(self, node: Node, evidence: Sides) -> Sides:
        """Where the evidence conflicts, the value is drawn afresh in the belief's proportions."""
        worlds = self.worlds
        conflict = worlds.both(*evidence)
        if conflict == worlds.never:
            return evidence
        drawn = worlds.draw(f"redraw {node.label}", node.belief.c, node.belief.d)
        true, false = (
            worlds.without(side, worlds.without(conflict, again))
            for side, again in zip(evidence, drawn, strict=True)
        )
        return true, false

    def draw(self, source: Source) -> Sides:
        if source.c == 1:
            return self.worlds.always, self.worlds.never
        if source.name not in self._drawn:
            self._drawn[source.name] = self.worlds.draw(*source)
        return self._drawn[source.name]

    def holds(self, literals: Conjunction, looping: Container[Node] = ()) -> int:
        return self.worlds.all_of(
            holds(self.worlds, form, self.value(node))
            for form, node in literals
            if node not in looping
        )

    def applies(self, ground: GroundRule, looping: Container[Node] = ()) -> int:
        premises = self.holds(ground.premises, looping)
        if not ground.exceptions:
            return premises
        return self.worlds.without(premises, self.worlds.any_of(map(self.holds, ground.exceptions)))

    def arguments(self, active: ActiveRules, looping: Container[Node] = ()) -> list[Argument]:
        worlds = self.worlds
        applies = {ground: self.applies(ground, looping) for ground in active.relevant}
        if not (active.contested or active.pooled):
            return [self.argument(ground, applies[ground], looping) for ground in active.firing]
        defeats = active.defeats(worlds, applies.items())
        found = []
        rates: defaultdict[DirectedRule, list[int]] = defaultdict(list)
        for ground in active.firing:
            fires = applies[ground]
            if ground.directed in active.contested:
                fires = worlds.without(fires, defeats.where(ground.directed))
            if ground.instance in active.pooled:
                rates[ground.directed].append(fires)
            else:
                found.append(self.argument(ground, fires, looping))
        if active.pooled:
            firing = {rate: worlds.any_of(instances) for rate, instances in rates.items()}
            found += self._pool(active, defeats.pooling.ranges(firing))
        return found

    def argument(self, ground: GroundRule, fires: int, looping: Container[Node] = ()) -> Argument:
        worlds, own = self.worlds, ground.directed.compiled
        in_favour = fires
        if ground.alternatives:
            in_favour = worlds.both(fires, self.holds(ground.alternatives, looping))
        if isinstance(own, AdoptedRule):
            derived = (
                worlds.all_of(self.draw(parent)[not says_for] for parent, says_for in group)
                for group in ground.derivations(own)
            )
            in_favour = worlds.both(in_favour, worlds.any_of(derived))
        return Argument(
            (in_favour, worlds.never if isinstance(own, Constraint) else fires),
            ground.source if own.range != (1, 1) else _SURE,
            ground.directed.positive,
            ground,
        )

    def _pool(self, active: ActiveRules, ranges: list[tuple[int, Range]]) -> list[Argument]:
        """The rates as one source, which in each world has the cover of that world's ranges.

        One number is drawn for them all. It is for if under every low, against if over every high.
        """
        worlds = self.worlds
        # Every rate's ends, so that each variant of the atom draws the same number.
        ends = {end for rate in active.ranking.rates for end in rate.range}
        ends.update(end for _, each in ranges for end in each)
        below = worlds.below(f"cover {active.live[0].head.atom}", ends)
        not_for = worlds.any_of(worlds.without(where, below[low]) for where, (low, _) in ranges)
        not_against = worlds.any_of(worlds.both(where, below[high]) for where, (_, high) in ranges)
        anywhere = worlds.any_of(where for where, _ in ranges)
        return [
            Argument((worlds.without(anywhere, not_for), worlds.never), _SURE, True),
            Argument((worlds.without(anywhere, not_against), worlds.never), _SURE, False),
        ]

    def _evidence_of(self, argument: Argument) -> Sides:
        first, second = map(self.worlds.both, argument.reach, self.draw(argument.source))
        return (first, second) if argument.positive else (second, first)

    def _gates(self, head: Node, argument: Argument, looping: Container[Node]) -> Iterator[Gate]:
        ground = argument.ground
        for side, open_in in enumerate(self._evidence_of(argument)):
            if open_in != self.worlds.never:
                needed = ground.premises if ground else ()
                if ground and side == (not argument.positive):
                    needed += ground.alternatives
                yield Gate(head, side, open_in, [each for each in needed if each[1] in looping])
