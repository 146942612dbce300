"""How the beliefs moved, worked out on the worker's thread for the window to show."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.language.syntax.statements import Statement, Subject
from kbedit.language.syntax.terms import Atom
from kbedit.progress import Progress
from kbedit.reasoning.trace.records import Change
from kbedit.workspace.history import UndoStep
from kbedit.workspace.updates import Cause, Reviser, Update, by_atom, in_sequence

# Past this many changes the window takes a new table of beliefs instead of patching its own.
MANY_CHANGES = 2_000


class Revision(NamedTuple):
    """How the beliefs moved. After a load they are all new, and no changes are listed."""

    cause: Cause
    label: str
    step: UndoStep | None  # the one made, undone or redone
    changes: Mapping[Atom, Change]  # since the last revision
    net: dict[Atom, Change]  # since the step began: a drag is one step and many revisions
    beliefs: dict[Atom, Belief] | None  # all of them, after a load or many changes
    same_atoms: bool  # no atom gained its first evidence or lost its last


def revise(
    reviser: Reviser, update: Update, known: dict[Atom, Belief], progress: Progress
) -> Revision:
    """`known` is what the window shows now."""
    reviser.reasoner.progress = progress
    subjects = _subjects(reviser.reasoner.case)
    moved, beliefs = reviser.revise(update), None
    if update.restart is not None:
        beliefs = reviser.reasoner.beliefs()
        moved = [] if update.cause == "load" else _differences(known, beliefs)
    elif len(moved) > MANY_CHANGES:
        patch(beliefs := known.copy(), moved)
    changes = by_atom(moved)
    earlier = update.step.changes if update.step and update.cause == "edit" else {}
    same_atoms = update.cause != "load" and all(UNKNOWN not in change[1:] for change in moved)
    net = in_sequence(earlier, changes)
    if update.cause == "case" and (update.restart or subjects != _subjects(update.case)):
        # What is believed of another subject has come or gone, and has not moved.
        net = {atom: change for atom, change in net.items() if UNKNOWN not in change[1:]}
    return Revision(update.cause, update.label, update.step, changes, net, beliefs, same_atoms)


def _subjects(case: Iterable[Statement]) -> set[Statement]:
    return {each for each in case if isinstance(each, Subject)}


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
