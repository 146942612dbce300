"""Bringing the reasoner up to date. `Reviser.revise` runs on the worker's thread."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.gui.app.history import UndoStep
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Atom
from kbedit.progress import Progress
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Change

Cause = Literal["load", "edit", "undo", "redo", "preview", "recompute"]

# Past this many changes the window takes a new table of beliefs instead of patching its own.
MANY_CHANGES = 2_000


@dataclass(eq=False)
class Update:
    """What the reasoner has yet to hear."""

    cause: Cause
    label: str
    step: UndoStep | None = None
    restart: list[Statement] | None = None  # begin again from these
    balance: Counter[Statement] = field(default_factory=Counter)  # then add or remove these

    def include(self, removed: Iterable[Statement], added: Iterable[Statement]) -> None:
        self.balance.subtract(removed)
        self.balance.update(added)


class Revision(NamedTuple):
    """How the beliefs moved. After a load they are all new, and no changes are listed."""

    cause: Cause
    label: str
    step: UndoStep | None  # the one made, undone or redone
    changes: Mapping[Atom, Change]  # since the last revision
    net: dict[Atom, Change]  # since the step began: a drag is one step and many revisions
    beliefs: dict[Atom, Belief] | None  # all of them, after a load or many changes
    same_atoms: bool  # no atom gained its first evidence or lost its last


class Reviser:
    def __init__(self) -> None:
        self.reasoner = Reasoner([])

    def revise(self, update: Update, known: dict[Atom, Belief], progress: Progress) -> Revision:
        if update.restart is not None:
            self.reasoner = Reasoner(update.restart, progress=progress)
        self.reasoner.progress = progress
        removed, added = list((-update.balance).elements()), list(update.balance.elements())
        moved = self.reasoner.update(removed, added) if removed or added else []
        beliefs = None
        if update.restart is not None:
            beliefs = self.reasoner.beliefs()
            moved = [] if update.cause == "load" else _differences(known, beliefs)
        elif len(moved) > MANY_CHANGES:
            patch(beliefs := known.copy(), moved)
        changes = {change.atom: change for change in moved}
        earlier = update.step.changes if update.step and update.cause == "edit" else {}
        return Revision(
            update.cause,
            update.label,
            update.step,
            changes,
            _in_sequence(earlier, changes),
            beliefs,
            update.cause != "load" and all(UNKNOWN not in change[1:] for change in moved),
        )


def patch(beliefs: dict[Atom, Belief], changes: Iterable[Change]) -> None:
    for atom, _, after in changes:
        if after == UNKNOWN:
            beliefs.pop(atom, None)
        else:
            beliefs[atom] = after


def _differences(old: Mapping[Atom, Belief], new: Mapping[Atom, Belief]) -> list[Change]:
    return [
        Change(atom, before, after)
        for atom, after in new.items()
        if (before := old.get(atom, UNKNOWN)) != after
    ] + [Change(atom, before, UNKNOWN) for atom, before in old.items() if atom not in new]


def _in_sequence(first: dict[Atom, Change], second: dict[Atom, Change]) -> dict[Atom, Change]:
    if not first:
        return second
    net = dict(first)
    for atom, change in second.items():
        before = net.pop(atom, change).before
        if before != change.after:
            net[atom] = Change(atom, before, change.after)
    return net
