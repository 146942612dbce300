"""Keeping the reasoner in step with the text, at once or from another thread."""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Atom
from kbedit.progress import Progress
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Change
from kbedit.workspace.history import UndoStep

Cause = Literal["load", "edit", "undo", "redo", "case", "recompute"]


@dataclass(eq=False)
class Update:
    """What the reasoner has yet to be told."""

    cause: Cause
    label: str = ""
    step: UndoStep | None = None
    restart: list[Statement] | None = None  # begin again from these
    balance: dict[Statement, int] = field(default_factory=dict)  # add or remove these
    case: tuple[Statement, ...] = ()  # and have this open


class Reviser:
    """`revise` alone touches the reasoner, so it may run on a thread of its own."""

    def __init__(self, overrides: Mapping[str, Any], progress: Progress) -> None:
        self.reasoner = Reasoner((), overrides, progress)
        self.waiting: deque[Update] = deque()
        self.halted = False  # an update was stopped halfway, so only a restart will do
        self._overrides = overrides

    def restart(self, update: Update) -> None:
        self.waiting = deque([update])
        self.halted = False

    def queue(
        self, update: Update, removed: Iterable[Statement], added: Iterable[Statement]
    ) -> None:
        """Edits of one step that are still waiting become one update."""
        last = self.waiting[-1] if self.waiting else None
        if last and last.restart is not None and update.cause == "case":
            last.case = update.case  # it may as well start with the case open
            return
        if last is None or (last.cause, last.step) != (update.cause, update.step):
            self.waiting.append(last := update)
        last.label, last.case = update.label, update.case
        balance = last.balance
        for statements, step in ((removed, -1), (added, 1)):
            for statement in statements:
                balance[statement] = balance.get(statement, 0) + step

    def halt(self) -> None:
        self.waiting.clear()
        self.halted = True

    def revise(self, update: Update) -> list[Change]:
        """Returns the beliefs that moved. A restart lists none, and does not chain forward."""
        progress = self.reasoner.progress
        if update.restart is not None:
            self.reasoner = Reasoner(update.restart, self._overrides, progress, case=update.case)
        removed = [each for each, count in update.balance.items() for _ in range(-count)]
        added = [each for each, count in update.balance.items() for _ in range(count)]
        edited = self.reasoner.update(removed, added, progress) if removed or added else []
        opened = self.reasoner.open_case(update.case)
        if edited and opened:
            return list(in_sequence(by_atom(edited), by_atom(opened)).values())
        return edited or opened


def by_atom(changes: Iterable[Change]) -> dict[Atom, Change]:
    return {change.atom: change for change in changes}


def in_sequence(first: dict[Atom, Change], second: dict[Atom, Change]) -> dict[Atom, Change]:
    """The net changes of one revision and then another."""
    if not first:
        return second
    net = dict(first)
    for atom, change in second.items():
        before = net.pop(atom, change).before
        if before != change.after:
            net[atom] = Change(atom, before, change.after)
    return net
