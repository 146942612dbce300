"""Chooses the chainer whose work an explanation shows, and tells what the cutoffs did to it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from kbedit.belief.ranges import ROUNDING_SLACK, Belief
from kbedit.explain.wording import counted, per_cent_belief
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Trace
from kbedit.walks import reachable


class Traces(NamedTuple):
    of: Callable[[Atom], Trace]  # marked `cutoff` only where that moved the belief
    note: str  # for the reader, if a cutoff acted or chose the chainer


def traces_for(reasoner: Reasoner, goal: Literal, asked: bool | None = None) -> Traces:
    """Backward chaining's if `asked`. Left unsaid, that is when c2, which acts there, is set."""
    settings = reasoner.settings
    backward = settings.c2 < 1 if asked is None else asked
    found = cache(reasoner.ask_trace(goal) if backward else reasoner.trace)
    in_full = cache(lambda: reasoner.ask_trace(goal, c1=0, c2=1))

    @cache
    def trace(atom: Atom) -> Trace:
        shortened = found(atom)
        if shortened.belief.status != "cutoff":
            return shortened
        return replace(shortened, belief=marked_if_moved(shortened.belief, in_full()(atom).belief))

    note = f"By forward chaining with c1 = {settings.c1:g}"
    if backward:
        note = f"By backward chaining with c1 = {settings.c1:g} and c2 = {settings.c2:g}"
        note += f" on {settings.tag}" * (settings.c2 < 1)
    if found(goal.atom).belief.status != "cutoff":
        return Traces(trace, f"{note}." * (backward and asked is None))
    note += f", which saved {_steps_saved(reasoner, goal, backward, found)}"
    shown, full = trace(goal.atom).belief, in_full()(goal.atom).belief
    if shown.status != "cutoff":
        return Traces(trace, f"{note} and left the answer as it was.")
    short, whole = (per_cent_belief(each, places=1) for each in (shown, full))
    return Traces(trace, f"{note}: {goal.atom} is {short} shortened and {whole} in full.")


def marked_if_moved(shortened: Belief, full: Belief) -> Belief:
    """The reasoner marks all that rests on a skipped step, though that may have given nothing."""
    is_same = abs(shortened.c - full.c) + abs(shortened.d - full.d) <= ROUNDING_SLACK
    is_unmoved = is_same and shortened.status == "cutoff"
    return shortened._replace(status="exact") if is_unmoved else shortened


def full_belief(reasoner: Reasoner, atom: Atom) -> Belief:
    return reasoner.ask_trace(Literal(atom), c1=0, c2=1)(atom).belief


def _steps_saved(
    reasoner: Reasoner, goal: Literal, backward: bool, trace: Callable[[Atom], Trace]
) -> str:
    def shortened_inputs(atom: Atom) -> list[Atom]:
        read = (other for support in trace(atom).supports for other in support.atoms_read())
        return [other for other in read if trace(other).belief.status == "cutoff"]

    total = len(reasoner.ask(goal, c1=0, c2=1)[0].steps)
    if backward:
        saved = total - sum(not step.skipped for step in reasoner.ask(goal)[0].steps)
    else:
        atoms = {goal.atom, *reachable([goal.atom], shortened_inputs)}
        saved = sum(bool(support.cut) for atom in atoms for support in trace(atom).supports)
    return f"{saved:,} of {counted(total, 'step')}"
