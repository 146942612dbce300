"""Tells how an atom on a loop comes by its belief, by cutting the loop open at that atom."""

from collections.abc import Callable, Iterator
from math import prod

from kbedit.belief.dempster import combine
from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.explain.text.dempster_sums import Masses, adds_up_to, dempster_lines
from kbedit.explain.wording import Line, figure, listed, short_name
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.trace.records import Support, Trace

_MOST_STEPS = 8  # atoms worked out afresh; each is a paragraph, and a level of recursion


class _TooLong(Exception):
    pass


def loop_lines(trace: Trace, trace_of: Callable[[Atom], Trace]) -> Iterator[Line]:
    yield Line(0, f"It lies on a loop: {listed(trace.loop)}.")
    yield Line(0, "Nothing supports itself, so what only comes back round the loop does not count.")
    members = set(trace.loop)
    outside = [(s.c, s.d) for s in trace.supports if (s.c or s.d) and not _reads(s, members)]
    sources, working = outside, [Line(0, "Here the loop adds nothing.")]
    if not adds_up_to(outside, trace.belief):
        try:
            sources, working = _OpenLoop(members, trace_of).sources(trace, ())
        except _TooLong:
            working = []
    if adds_up_to(sources, trace.belief):
        yield from working
        yield from (Line(0, text) for text in dempster_lines(sources))
        return
    yield Line(
        0,
        "The ways round the loop are too many, or share too much, for a short sum."
        f" With each source counted once, it comes to {trace.belief}.",
    )


def _reads(support: Support, members: set[Atom]) -> bool:
    return any(literal.atom in members for literal, _ in support.premises + support.alternatives)


class _OpenLoop:
    """Takes the ways round as independent, so the result has to be checked before it is told."""

    def __init__(self, members: set[Atom], trace_of: Callable[[Atom], Trace]) -> None:
        self._members, self._trace_of = members, trace_of
        self._steps = 0

    def sources(self, trace: Trace, barred: tuple[Atom, ...]) -> tuple[list[Masses], list[Line]]:
        """What the atom hears with no help from itself or the barred atoms, and the working."""
        barred += (trace.atom,)
        sources, lines = [], list[Line]()
        for support in trace.supports:
            masses = support.c, support.d
            if any(masses) and _reads(support, self._members):
                masses = self._round_the_loop(support, barred, lines)
            if any(masses):
                sources.append(masses)
        return sources, lines

    def _round_the_loop(
        self, support: Support, barred: tuple[Atom, ...], lines: list[Line]
    ) -> Masses:
        working: list[Line] = []
        chances = [
            chance(literal.form, self._without(barred, literal.atom, working))
            if literal.atom in self._members
            else holds
            for literal, holds in support.premises
        ]
        shares = {"for": support.strength.low, "against": 1 - support.strength.high}
        sums = [
            f"{' × '.join(map(figure, [*chances, share]))} = {figure(prod(chances) * share)} {side}"
            for side, share in shares.items()
            if share
        ]
        if all(chances):
            lines += [
                *working,
                Line(0, f"So {short_name(support.statement)} gives {listed(sums)}."),
            ]
        return prod(chances) * shares["for"], prod(chances) * shares["against"]

    def _without(self, barred: tuple[Atom, ...], atom: Atom, lines: list[Line]) -> Belief:
        if atom in barred:
            return UNKNOWN
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise _TooLong
        sources, working = self.sources(self._trace_of(atom), barred)
        belief = combine(sources)
        if len(sources) > 1:
            working += [Line(0, text) for text in dempster_lines(sources)]
        opening = f"Without {listed(barred)}, {atom} is {belief}"
        lines.append(Line(0, opening + (":" if working else ".")))
        lines += [line._replace(depth=line.depth + 1) for line in working]
        return belief
