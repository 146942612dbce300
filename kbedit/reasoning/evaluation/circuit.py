"""What a base means, world by world: where each atom is true, and where it is false."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

from kbedit.language.syntax.terms import Form
from kbedit.reasoning.defeat.active_rules import Hearing
from kbedit.reasoning.defeat.ground_rules import Link
from kbedit.reasoning.defeat.readings import Readings
from kbedit.reasoning.evaluation.dependence import Loop, Workings
from kbedit.reasoning.evaluation.fixpoint import Gate, Solution, holds, solve_loop
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.compiled_rules import Direction, Source
from kbedit.reasoning.worlds.sets import Sides, Worlds

_SURE = Source("", 1.0, 0.0)


class Voice(NamedTuple):
    """A source, and the worlds in which its for and its against would reach the atom."""

    reach: Sides
    source: Source
    positive: bool  # whether its conclusion is the atom, rather than its denial
    link: Link | None = None


class Circuit:
    """Evaluates nodes over sets of worlds.

    `known` may give a node's value outright: that of an independent leaf, or of a model variable.
    Any other node is worked out from its hearing.
    """

    def __init__(
        self,
        worlds: Worlds,
        workings_of: Callable[[Node], Workings],
        known: Callable[[Node], Sides | None],
        tick: Callable[[], None],
    ) -> None:
        self.worlds = worlds
        self.values: dict[Node, Sides] = {}
        self._workings_of = workings_of
        self._known = known
        self._tick = tick
        self._said: dict[str, Sides] = {}

    def value(self, node: Node) -> Sides:
        if node not in self.values:
            self._run(iter([node]))
        return self.values[node]

    def heard(self, hearing: Hearing) -> Sides:
        """The worlds in which an atom hears for, and those in which it hears against."""
        self._run(self._needs(hearing))
        said = [self._spoken(voice) for voice in self.voices(hearing)]
        return self.worlds.any_of(s[0] for s in said), self.worlds.any_of(s[1] for s in said)

    def solve(self, loop: Loop) -> Solution:
        def gates(node: Node) -> list[Gate]:
            hearing = loop.members[node]
            self._run(self._needs(hearing, loop.members))
            return [
                gate
                for voice in self.voices(hearing, loop.members)
                for gate in self._gates(node, voice, loop.members)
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
        workings = self._workings_of(node)
        if loop := workings.loop:
            for hearing in loop.members.values():
                yield from self._needs(hearing, loop.members)
            self.values.update(self.solve(loop).values)
        else:
            yield from self._needs(workings.hearing)
            self.values[node] = self.decide(node, self.heard(workings.hearing))

    def _needs(self, hearing: Hearing, looping: Container[Node] = ()) -> Iterator[Node]:
        for link in hearing.links:
            yield from (node for node in link.inputs() if node not in looping)
            if not link.direction.law.strength.is_certain and link not in hearing.covered:
                self.say(link.source)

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

    def holds(self, readings: Readings, looping: Container[Node] = ()) -> int:
        return self.worlds.all_of(
            holds(self.worlds, form, self.value(node))
            for form, node in readings
            if node not in looping
        )

    def applies(self, link: Link, looping: Container[Node] = ()) -> int:
        premises = self.holds(link.premises, looping)
        if not link.exceptions:
            return premises
        return self.worlds.without(premises, self.worlds.any_of(map(self.holds, link.exceptions)))

    def voices(self, hearing: Hearing, looping: Container[Node] = ()) -> list[Voice]:
        worlds = self.worlds
        applies = {link: self.applies(link, looping) for link in hearing.links}
        rule_applies: dict[Direction, int] = {}

        def any_applies(directions: Iterable[Direction]) -> int:
            for direction in directions:
                if direction not in rule_applies:
                    able = (k for k in hearing.live[direction] if k not in hearing.circular)
                    rule_applies[direction] = worlds.any_of(map(applies.__getitem__, able))
            return worlds.any_of(map(rule_applies.__getitem__, directions))

        def overridden(direction: Direction) -> int:
            return any_applies(hearing.overriders.get(direction, ()))

        def silenced(direction: Direction) -> int:
            rivals = hearing.sharper.get(direction, ())
            standing = [worlds.without(any_applies([r]), overridden(r)) for r in rivals]
            return worlds.any_of([overridden(direction), *standing])

        heard = {link: applies[link] for link in hearing.speakers}
        if hearing.overriders or hearing.sharper:
            silent = {d: silenced(d) for d in dict.fromkeys(link.direction for link in heard)}
            heard = {k: worlds.without(where, silent[k.direction]) for k, where in heard.items()}
        covered = {link: heard.pop(link) for link in hearing.covered}
        covers = self._cover(hearing, covered) if covered else []
        return [self.voice(link, where, looping) for link, where in heard.items()] + covers

    def voice(self, link: Link, heard: int, looping: Container[Node] = ()) -> Voice:
        worlds, law = self.worlds, link.direction.law
        source = link.source if law.range != (1, 1) else _SURE
        in_favour = heard
        if link.alternatives:
            in_favour = worlds.both(heard, self.holds(link.alternatives, looping))
        if law.is_derived:
            given = (
                worlds.all_of(self.say(parent)[not says_for] for parent, says_for in group)
                for group in link.derivations()
            )
            in_favour = worlds.both(in_favour, worlds.any_of(given))
        is_constraint = law.rule is not None and not law.rule.conclusions
        return Voice(
            (in_favour, worlds.never if is_constraint else heard),
            source,
            link.direction.positive,
            link,
        )

    def _cover(self, hearing: Hearing, heard: dict[Link, int]) -> list[Voice]:
        """One source for all the counted rules: it says what every one of those heard would say.

        With one number drawn for them all, that gives the lowest c and the lowest d among them.
        """
        worlds = self.worlds
        counted = {link.direction for link in hearing.all_links} & hearing.ranking.counted
        name = f"cover {next(iter(heard)).head.atom}"
        below = worlds.below(name, {end for direction in counted for end in direction.range})
        ranges = [(where, link.direction.range) for link, where in heard.items()]
        not_for = worlds.any_of(worlds.without(where, below[low]) for where, (low, _) in ranges)
        not_against = worlds.any_of(worlds.both(where, below[high]) for where, (_, high) in ranges)
        anyone = worlds.any_of(heard.values())
        return [
            Voice((worlds.without(anyone, not_for), worlds.never), _SURE, True),
            Voice((worlds.without(anyone, not_against), worlds.never), _SURE, False),
        ]

    def _spoken(self, voice: Voice) -> Sides:
        """Where the voice is heard for the atom, and where against it."""
        says = self.say(voice.source)
        first, second = map(self.worlds.both, voice.reach, says)
        return (first, second) if voice.positive else (second, first)

    def _gates(self, head: Node, voice: Voice, looping: Container[Node]) -> Iterator[Gate]:
        link = voice.link
        for side, open_in in enumerate(self._spoken(voice)):
            if open_in != self.worlds.never:
                needed: tuple[tuple[Form, Node], ...] = link.premises if link else ()
                if link and side == (not voice.positive):
                    needed += link.alternatives
                yield Gate(head, side, open_in, [r for r in needed if r[1] in looping])
