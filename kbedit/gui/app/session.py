"""The open knowledge base, as every panel sees it."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.gui.app.checker import Checker
from kbedit.gui.app.revisions import Revision
from kbedit.gui.app.scheduler import Scheduler
from kbedit.gui.app.selection import SelectionModel
from kbedit.gui.app.worker import Job
from kbedit.language.document.document import Document, Edit, Entry
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Case, Statement
from kbedit.language.syntax.terms import Atom
from kbedit.progress import Progress
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace.cases import OpenCase, opened
from kbedit.workspace.commands import Command
from kbedit.workspace.file import File
from kbedit.workspace.files import FileEdits, Files
from kbedit.workspace.history import History
from kbedit.workspace.saving import Save
from kbedit.workspace.updates import Update
from kbedit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from kbedit.consulting.consultation import Consultation
    from kbedit.consulting.draft import Draft
    from kbedit.tables.cases import CaseTable

T = TypeVar("T")


class Session(SelectionModel):
    """A workspace with signals, and a thread for its reasoner.

    Everything here belongs to the window's thread. Only `query` reaches the reasoner.
    """

    document_replaced = Signal()
    document_edited = Signal(object)  # the Edit, just applied; undo and redo send theirs too
    shown_edited = Signal(object)  # the same for `shown`, by its own lines
    shown_changed = Signal()
    history_changed = Signal()  # also when `path` or `modified` changes
    settings_changed = Signal()  # any of `settings`, the tag included
    beliefs_changed = Signal(object)  # a Revision; one follows every edit, even if nothing moved
    diagnostics_changed = Signal()
    case_changed = Signal()
    table_changed = Signal()
    saved = Signal()

    busy_changed = Signal(bool)  # only for work long enough to notice
    stale_changed = Signal(bool)
    overdue_changed = Signal()
    progressed = Signal(str, int, int)
    cancelled = Signal()  # the user pressed Cancel: no waiting query will be answered

    closing = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._workspace = Workspace(Files(File(Document())))
        self._workspace.on_edit = self._edited
        self._workspace.reviser.waiting.clear()  # nothing has been opened
        self.shown = self.files.main  # the file whose text is in front
        self.settings = Settings()
        self.case: OpenCase | None = None
        self.table: CaseTable | None = None  # the one that is open in Data
        self.last_revision: Revision | None = None
        self._scheduler = Scheduler(self, self._workspace.reviser)
        self._scheduler.revised.connect(self._revised)
        self._scheduler.busy_changed.connect(self.busy_changed)
        self._scheduler.stale_changed.connect(self.stale_changed)
        self._scheduler.overdue_changed.connect(self.overdue_changed)
        self._scheduler.worker.progressed.connect(self.progressed)
        self._checker = Checker(self._scheduler, self._workspace)
        self._checker.checked.connect(self.diagnostics_changed)

    @property
    def files(self) -> Files:
        return self._workspace.files

    @property
    def document(self) -> Document:
        """Of the whole base, however many files it has."""
        return self._workspace.document

    @property
    def path(self) -> Path | None:
        return self.files.main.path

    @property
    def modified(self) -> bool:
        return bool(self.files.unsaved())

    @property
    def history(self) -> History:
        return self._workspace.history

    @property
    def beliefs(self) -> Mapping[Atom, Belief]:
        return self._scheduler.beliefs

    def belief(self, atom: Atom) -> Belief:
        return self.beliefs.get(atom, UNKNOWN)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """As of the last pause in editing."""
        return self._checker.diagnostics

    @property
    def stale(self) -> bool:
        return self._scheduler.stale

    @property
    def halted(self) -> bool:
        """Reasoning was cancelled, and waits for `recompute` or the next edit."""
        return self._workspace.reviser.halted

    @property
    def idle(self) -> bool:
        return self._scheduler.idle and self._checker.idle

    def open(self, files: Files, unkept: Iterable["Consultation"] = ()) -> None:
        self._workspace = Workspace(files)
        self._workspace.on_edit = self._edited
        self.shown = files.main
        self.case = self.last_revision = None
        self.unkept = {each.name: self.draft_of(each) for each in unkept}
        self.chosen_atom = self.chosen_entry = self.last_ask = None
        self._scheduler.reviser, self._scheduler.beliefs = self._workspace.reviser, {}
        self._scheduler.interrupt()
        self.document_replaced.emit()
        for signal in (self.case_changed, self.atom_chosen, self.statement_chosen):
            signal.emit()
        self.ask_changed.emit()
        self.set_backward(False)
        self._settle()

    def draft_of(self, case: "Consultation | str") -> "Draft":
        """Start work on these answers, or on the kept or new case of this name."""
        from kbedit.consulting.draft import Draft  # slow to import, and not always needed

        if isinstance(case, str):
            return Draft.named(self._workspace, case)
        return Draft(self._workspace, case)

    def set_document(self, document: Document) -> None:
        """Open a base that is in no file."""
        self.open(Files(File(document)))

    def save(self, save: Save) -> None:
        """Raises as `Save.write` does."""
        self._workspace.carry_out(save)
        self.end_merge()
        self._settle()
        self.saved.emit()

    def look_for_includes(self) -> None:
        if self._workspace.look_for_includes():
            self._settle()

    def mark_saved(self, file: File | None = None, *, saved: bool = True) -> None:
        """Say whether a file, or by default every edited one, counts as saved."""
        for each in [file] if file else self.files.unsaved():
            each.mark_saved(saved)
        self.end_merge()
        self.history_changed.emit()

    def edit(
        self, edit: Edit, label: str, merge_key: Hashable = None, file: File | None = None
    ) -> None:
        """Apply an edit of `document`, or of one file's own.

        Those in a row with one `merge_key` are one step, until `end_merge`.
        """
        if edit:
            self._workspace.edit(edit, label, merge_key, file)
            self._settle()

    def do(self, command: Callable[..., Command], *arguments: object, **options: object) -> bool:
        """Run one of `workspace.commands`. If it refuses, the user is told why."""
        try:
            edit, label = command(self.document, *arguments, **options)
        except ValueError as refusal:
            self.announced.emit(f"Not done: {refusal}")
            return False
        self.edit(edit, label)
        return True

    def end_merge(self) -> None:
        self.history.end_merge()

    def undo(self) -> None:
        self.go_to(self.history.position - 1)

    def redo(self) -> None:
        self.go_to(self.history.position + 1)

    def go_to(self, position: int) -> None:
        """Undo or redo until that many steps of the history are in the document."""
        steps = self.history.steps[slice(*sorted((max(position, 0), self.history.position)))]
        self._workspace.go_to(position)
        touched = [file for step in steps for file, _ in step.edits if file in self.files.members]
        if touched and self.shown not in touched:  # so that nothing is undone out of sight
            self.show_file(touched[0])
        self._settle()

    def query(
        self,
        key: Hashable,
        question: Callable[[Reasoner], T],
        on_result: Callable[[T], object],
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        """Run `question` on the reasoning thread, where it must not touch widgets or the document.

        It replaces any older query with that key, and is run again if an edit interrupts it.
        Long work reports to `reasoner.progress`, which is also how it gets cancelled.
        """

        def run(progress: Progress) -> T:
            reasoner = self._scheduler.reviser.reasoner
            reasoner.progress = progress
            return question(reasoner)

        self._scheduler.ask(key, Job(run, on_result, on_error))

    def is_overdue(self, key: Hashable) -> bool:
        """Whether the query with that key is taking a noticeable time, or was cancelled."""
        return key in self._scheduler.overdue

    def forget(self, key: Hashable) -> None:
        """Drop the query with that key, if there is one."""
        self._scheduler.forget(key)

    def cancel(self) -> None:
        self._scheduler.cancel()
        self.cancelled.emit()

    def recompute(self) -> None:
        self._workspace.restart(Update("recompute" if self.last_revision else "load", "Recompute"))
        self._scheduler.interrupt()
        self._settle()

    def open_case(self, case: OpenCase | None) -> None:
        """Have every panel show this case, in place of the last. The files do not change."""
        if case or self.case:
            self._workspace.open_case(case)
            self._scheduler.interrupt()
            self._follow_case()
            self._follow_settings()
            self._scheduler.catch_up()

    def explain(self, atom: Atom, entry: Entry) -> None:
        """Choose the atom as that statement sees it: in its own case, or else with none open."""
        case = entry.statement
        if not (isinstance(case, Case) and entry.enabled):
            self.close_case()
        elif self.case is None or self.case.kept != case:
            self.open_case(opened(case))
        self.choose_atom(atom)

    def set_table(self, table: "CaseTable | None") -> None:
        self.table = table
        self.table_changed.emit()

    def close_case(self) -> None:
        self.open_case(None)

    def choose_statement(self, statement: Statement) -> None:
        self.choose_entry(next(iter(self.document.find(statement)), None))

    def show_file(self, file: File) -> None:
        if file is not self.shown:
            self.shown = file
            self.end_merge()
            self.shown_changed.emit()

    def close(self) -> None:
        self.closing.emit()
        self._scheduler.cancel()
        self._checker.close()
        self._scheduler.worker.close()

    def _edited(self, edit: Edit, by_file: FileEdits) -> None:
        self._scheduler.interrupt()
        self._follow_case()
        if self.shown not in self.files.members:
            self.show_file(self.files.main)
        else:
            for own in [own for file, own in by_file if file is self.shown]:
                self.shown_edited.emit(own)
        self.document_edited.emit(edit)
        self._follow_choice(edit)

    def _follow_case(self) -> None:
        if self.case is not self._workspace.case:
            self.case = self._workspace.case
            self.case_changed.emit()

    def _follow_settings(self) -> None:
        if (settings := self._workspace.settings) != self.settings:
            self.settings = settings
            self.settings_changed.emit()

    def _follow_unkept(self) -> None:
        old = self.unkept
        for name, draft in old.items():
            draft.follow(taken=old.keys() - {name})
        self.unkept = {each.consultation.name: each for each in old.values() if each.is_unkept}
        if self.unkept != old:
            self.unkept_changed.emit()

    def _settle(self) -> None:
        self._follow_unkept()
        self._follow_settings()
        self.history_changed.emit()
        self._checker.check_soon(self._workspace)
        self._scheduler.catch_up()

    def _revised(self, revision: Revision) -> None:
        self.last_revision = revision
        self.beliefs_changed.emit(revision)
