"""The open knowledge base, as every panel sees it."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.gui.app.checker import Checker
from kbedit.gui.app.history import History, UndoStep
from kbedit.gui.app.revisions import Cause, Revision, Update
from kbedit.gui.app.scheduler import Scheduler
from kbedit.gui.app.worker import Job
from kbedit.language.document.document import Document, Edit, Entry
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Setting, Statement
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.progress import Progress
from kbedit.reasoning.reasoner import Reasoner

T = TypeVar("T")


class Preview(NamedTuple):
    """Statements that are reasoned on but are not in the file."""

    banner: str
    statements: tuple[Statement, ...]
    alone: bool  # in place of the document, rather than added to it


class Session(QObject):
    """Everything here belongs to the window's thread. Only `query` reaches the reasoner."""

    document_replaced = Signal()
    document_edited = Signal(object)  # the Edit, just applied; undo and redo send theirs too
    history_changed = Signal()  # also when `path` or `history.modified` changes
    settings_changed = Signal()  # any of `settings`, the tag included
    beliefs_changed = Signal(object)  # a Revision; one follows every edit, even if nothing moved
    diagnostics_changed = Signal()
    preview_changed = Signal()

    busy_changed = Signal(bool)  # only for work long enough to notice
    stale_changed = Signal(bool)
    overdue_changed = Signal()
    progressed = Signal(str, int, int)
    cancelled = Signal()  # the user pressed Cancel: no waiting query will be answered

    atom_chosen = Signal()
    statement_chosen = Signal()
    ask_changed = Signal()
    entry_revealed = Signal(object)
    panel_requested = Signal(str)
    table_opened = Signal(object)  # a Path
    announced = Signal(str)  # a passing message for the status bar
    closing = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = Document()
        self.path: Path | None = None
        self.history = History()
        self.settings = Settings()  # those in force, so a preview's while it lasts
        self.previewed: Preview | None = None
        self.last_revision: Revision | None = None
        self.chosen_atom: Atom | None = None
        self.chosen_entry: Entry | None = None
        self.last_ask: Literal | None = None
        self._scheduler = Scheduler(self)
        self._scheduler.revised.connect(self._revised)
        self._scheduler.busy_changed.connect(self.busy_changed)
        self._scheduler.stale_changed.connect(self.stale_changed)
        self._scheduler.overdue_changed.connect(self.overdue_changed)
        self._scheduler.worker.progressed.connect(self.progressed)
        self._checker = Checker(self._scheduler)
        self._checker.checked.connect(self.diagnostics_changed)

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
        return self._scheduler.halted

    @property
    def idle(self) -> bool:
        return self._scheduler.idle and self._checker.idle

    def set_document(
        self, document: Document, path: Path | None = None, *, saved: bool = True
    ) -> None:
        self.document, self.path, self.history = document, path, History(saved=saved)
        self.previewed = self.last_revision = None
        self.chosen_atom = self.chosen_entry = self.last_ask = None
        self._scheduler.beliefs = {}
        self._restart(Update("load", "Open"))
        self.document_replaced.emit()
        for signal in (self.preview_changed, self.atom_chosen, self.statement_chosen):
            signal.emit()
        self.ask_changed.emit()
        self._settle()

    def mark_saved(self, path: Path | None, saved: bool = True) -> None:
        self.path = path
        self.history.mark_saved(saved)
        self.history_changed.emit()

    def edit(self, edit: Edit, label: str, merge_key: Hashable = None) -> None:
        """Apply an edit. Those in a row with one `merge_key` are one step, until `end_merge`."""
        if edit:
            self.document.apply(edit)
            self._applied(edit, "edit", self.history.record(edit, label, merge_key))
            self._settle()

    def end_merge(self) -> None:
        self.history.end_merge()

    def undo(self) -> None:
        self.go_to(self.history.position - 1)

    def redo(self) -> None:
        self.go_to(self.history.position + 1)

    def go_to(self, position: int) -> None:
        """Undo or redo until that many steps of the history are in the document."""
        while self.history.position > position and (step := self.history.to_undo):
            self.history.move(-1)
            self._replay((edit.inverse() for edit in reversed(step.edits)), "undo", step)
        while self.history.position < position and (step := self.history.to_redo):
            self.history.move(1)
            self._replay(step.edits, "redo", step)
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
        self._restart(Update("recompute" if self.last_revision else "load", "Recompute"))
        self._settle()

    def preview(self, banner: str, statements: Iterable[Statement], *, alone: bool = False) -> None:
        """Reason with extra statements, or on them `alone`, in which case an edit ends it."""
        self._set_preview(Preview(banner, tuple(statements), alone))

    def end_preview(self) -> None:
        if self.previewed:
            self._set_preview(None)

    def choose_atom(self, atom: Atom | None) -> None:
        if atom != self.chosen_atom:
            self.chosen_atom = atom
            self.atom_chosen.emit()

    @property
    def chosen_statement(self) -> Statement | None:
        return self.chosen_entry.statement if self.chosen_entry else None

    def choose_entry(self, entry: Entry | None) -> None:
        """The choice follows the entry through edits that replace it."""
        if entry is not self.chosen_entry:
            self.chosen_entry = entry
            self.statement_chosen.emit()

    def choose_statement(self, statement: Statement) -> None:
        self.choose_entry(next(iter(self.document.find(statement)), None))

    def set_last_ask(self, goal: Literal | None) -> None:
        self.last_ask = goal
        self.ask_changed.emit()

    def show_panel(self, key: str) -> None:
        self.panel_requested.emit(key)

    def reveal(self, entry: Entry) -> None:
        self.show_panel("text")
        self.entry_revealed.emit(entry)

    def open_table(self, path: Path) -> None:
        self.show_panel("cases")
        self.table_opened.emit(path)

    def close(self) -> None:
        self.closing.emit()
        self._scheduler.cancel()
        self._checker.close()
        self._scheduler.worker.close()

    def _replay(self, edits: Iterable[Edit], cause: Cause, step: UndoStep) -> None:
        for edit in edits:
            self.document.apply(edit)
            self._applied(edit, cause, step)

    def _applied(self, edit: Edit, cause: Cause, step: UndoStep) -> None:
        update = Update(cause, step.label, step)
        if self.previewed and self.previewed.alone:
            self.previewed = None
            self._restart(update)
            self.preview_changed.emit()
        elif self.halted:
            self._restart(update)
        else:
            self._scheduler.queue(update, edit.removed_statements, edit.added_statements)
        self.document_edited.emit(edit)
        if self.chosen_entry and self.chosen_entry in edit.removed:
            self.choose_entry(_successor(self.chosen_entry, edit))

    def _set_preview(self, preview: Preview | None) -> None:
        old, self.previewed = self.previewed, preview
        update = Update("preview", preview.banner if preview else "End of preview")
        if self.halted or (old and old.alone) or (preview and preview.alone):
            self._restart(update)
        else:
            removed, added = old.statements if old else (), preview.statements if preview else ()
            self._scheduler.queue(update, removed, added)
        self.preview_changed.emit()
        self._settle()

    def _restart(self, update: Update) -> None:
        update.restart = [] if self._document_set_aside else list(self.document.statements())
        update.restart += self.previewed.statements if self.previewed else ()
        self._scheduler.restart(update)

    @property
    def _document_set_aside(self) -> bool:
        return self.previewed is not None and self.previewed.alone

    def _settle(self) -> None:
        settings = Settings() if self._document_set_aside else self.document.settings
        for statement in self.previewed.statements if self.previewed else ():
            if isinstance(statement, Setting):
                change: dict[str, Any] = {statement.key: statement.value}
                settings = replace(settings, **change)
        if settings != self.settings:
            self.settings = settings
            self.settings_changed.emit()
        self.history_changed.emit()
        # The file's `expect` lines say nothing of a preview.
        self._checker.check_soon(self.document, with_reasoning=self.previewed is None)
        self._scheduler.catch_up()

    def _revised(self, revision: Revision) -> None:
        self.last_revision = revision
        self.beliefs_changed.emit(revision)


def _successor(entry: Entry, edit: Edit) -> Entry | None:
    """The added entry that stands where a removed one stood, among those of its kind."""
    kind = type(entry.statement)
    removed = [other for other in edit.removed if type(other.statement) is kind]
    added = [other for other in edit.added if type(other.statement) is kind]
    return added[removed.index(entry)] if len(added) == len(removed) else None
