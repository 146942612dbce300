"""The one undo stack."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from kbedit.language.document.document import Edit, Entry, Splice
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.trace.records import Change
from kbedit.workspace.files import FileEdits

CHANGES_KEPT = 10_000


@dataclass(eq=False)
class UndoStep:
    """What one Undo takes back: a single edit, a drag or a run of typing."""

    label: str
    edits: FileEdits
    changes: dict[Atom, Change] = field(default_factory=dict)  # only CHANGES_KEPT, once it is old
    moved: int = 0  # how many beliefs it changed in all


class History:
    """`steps[:position]` are in the document, and the rest can be redone."""

    def __init__(self) -> None:
        self.steps: list[UndoStep] = []
        self.position = 0
        self._merge_key: Hashable = None

    @property
    def to_undo(self) -> UndoStep | None:
        return self.steps[self.position - 1] if self.position else None

    @property
    def to_redo(self) -> UndoStep | None:
        return self.steps[self.position] if self.position < len(self.steps) else None

    def record(self, edits: FileEdits, label: str, merge_key: Hashable) -> UndoStep:
        last = self.to_undo
        if last and merge_key is not None and merge_key == self._merge_key:
            last.edits += edits
            last.label = label
            return last
        if last and len(last.changes) > CHANGES_KEPT:
            last.changes = dict(islice(last.changes.items(), CHANGES_KEPT))
        self.steps[self.position :] = [UndoStep(label, [*edits])]
        self.position += 1
        self._merge_key = merge_key
        return self.steps[-1]

    def substitute(self, entries: Mapping[Entry, Entry]) -> None:
        """Rewrite the steps as if some lines had always been the ones that have replaced them."""

        def swapped(old: tuple[Entry, ...]) -> tuple[Entry, ...]:
            return tuple(entries.get(each, each) for each in old)

        def rewritten(edit: Edit) -> Edit:
            splices = (Splice(s.line, swapped(s.removed), swapped(s.added)) for s in edit.splices)
            return replace(edit, splices=tuple(splices))

        for step in self.steps:
            step.edits = [(file, rewritten(edit)) for file, edit in step.edits]

    def move(self, by: int) -> None:
        self.position += by
        self.end_merge()

    def end_merge(self) -> None:
        self._merge_key = None
