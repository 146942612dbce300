"""Chooses the chainer whose work an explanation shows."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Account


class Accounts(NamedTuple):
    of: Callable[[Atom], Account]
    note: str  # for the reader, if these are not forward chaining's


def accounts_for(reasoner: Reasoner, goal: Literal, asked: bool = False) -> Accounts:
    """Forward chaining's, unless the goal was asked or c2 is set: c2 only acts backward."""
    settings = reasoner.settings
    if not asked and settings.c2 >= 1:
        return Accounts(cache(reasoner.account), "")
    note = f"By backward chaining with c1 = {settings.c1:g} and c2 = {settings.c2:g}"
    note += f" on {settings.tag}" * (settings.c2 < 1)
    forward, accounts = reasoner.belief(goal.atom), cache(reasoner.ask_account(goal))
    if str(forward) != str(accounts(goal.atom).belief):
        note += f"; forward chaining gives {goal.atom} {forward}"
    return Accounts(accounts, f"{note}.")
