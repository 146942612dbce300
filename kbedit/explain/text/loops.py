"""Tells how an atom on a loop comes by its belief, by cutting the loop open at that atom."""

from collections.abc import Iterator
from math import isclose

from kbedit.explain.text.dempster_sums import Masses, adds_up_to, dempster_lines
from kbedit.explain.wording import Line, figure, listed, short_name
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Support, Trace

_LONGEST_OPENED = 8  # atoms; a longer loop is not worked through


def loop_lines(reasoner: Reasoner, trace: Trace) -> Iterator[Line]:
    yield Line(0, f"It lies on a loop: {listed(trace.loop)}.")
    yield Line(0, "Nothing supports itself, so what only comes back round the loop does not count.")
    members = set(trace.loop)
    outside = [(s.c, s.d) for s in trace.supports if (s.c or s.d) and not _reads(s, members)]
    sources, working = outside, [Line(0, "Here the loop adds nothing.")]
    if not adds_up_to(outside, trace.belief) and len(members) <= _LONGEST_OPENED:
        opened = reasoner.opened_trace(trace.atom)
        sources, working = _sources(opened), list(_ways_round(reasoner, opened, members))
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
    return not members.isdisjoint(support.atoms_read())


def _sources(trace: Trace) -> list[Masses]:
    return [(support.c, support.d) for support in trace.supports if support.c or support.d]


def _ways_round(reasoner: Reasoner, opened: Trace, members: set[Atom]) -> Iterator[Line]:
    """What each rule that reads the loop gives, once the loop is cut open at the atom."""
    for support in opened.supports:
        if not (support.c or support.d) or not _reads(support, members):
            continue
        for atom in (literal.atom for literal, _ in support.premises if literal.atom in members):
            premise = reasoner.opened_trace(atom, [opened.atom])
            sources = _sources(premise)
            has_sum = len(sources) > 1 and adds_up_to(sources, premise.belief)
            end = ":" if has_sum else "."
            yield Line(0, f"Without {opened.atom}, {atom} is {premise.belief}{end}")
            yield from (Line(1, text) for text in dempster_lines(sources) if has_sum)
        c, d = support.strength.evidence
        shares = ("for", c, support.c), ("against", d, support.d)
        sums = [
            f"{figure(support.fires)} × {figure(share)} = {figure(given)} {side}"
            for side, share, given in shares
            if given and isclose(support.fires * share, given)
        ]
        if sums:
            yield Line(0, f"So {short_name(support.statement)} gives {listed(sums)}.")
