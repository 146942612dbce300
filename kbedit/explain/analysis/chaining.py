"""Chooses the chainer whose work an explanation shows."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Trace


class Traces(NamedTuple):
    of: Callable[[Atom], Trace]
    note: str  # for the reader, if these are not forward chaining's


def traces_for(reasoner: Reasoner, goal: Literal, asked: bool = False) -> Traces:
    """Forward chaining's, unless the goal was asked or c2 is set: c2 only acts backward."""
    settings = reasoner.settings
    if not asked and settings.c2 >= 1:
        return Traces(cache(reasoner.trace), "")
    note = f"By backward chaining with c1 = {settings.c1:g} and c2 = {settings.c2:g}"
    note += f" on {settings.tag}" * (settings.c2 < 1)
    forward, traces = reasoner.belief(goal.atom), cache(reasoner.ask_trace(goal))
    if str(forward) != str(traces(goal.atom).belief):
        note += f"; forward chaining gives {goal.atom} {forward}"
    return Traces(traces, f"{note}.")
