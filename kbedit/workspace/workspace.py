"""A base that is open: its files, its history, its open case and its reasoner."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kbedit.language.document.document import Document, Edit
from kbedit.language.entries.entry import FileEnd
from kbedit.language.entries.splicing import Renaming
from kbedit.language.syntax.diagnostics import Diagnostic, KBError, Problem, errors_among
from kbedit.language.syntax.settings import Settings, settings_from
from kbedit.language.syntax.statements import Include, Setting, Statement
from kbedit.progress import Progress, quietly
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Change
from kbedit.workspace.cases import OpenCase, within
from kbedit.workspace.file import File
from kbedit.workspace.files import FileEdits, Files
from kbedit.workspace.history import History
from kbedit.workspace.moving import plan_save
from kbedit.workspace.saving import Consent, Save
from kbedit.workspace.updates import Reviser, Update


class Workspace:
    """Text changes at once, and the reasoner follows when it is next needed.

    The window has `reviser` follow on a thread of its own, and so never reads `reasoner` here.
    `overrides` are settings that win over the files'.
    """

    def __init__(
        self, files: Files, overrides: Mapping[str, Any] | None = None, progress: Progress = quietly
    ) -> None:
        self.files = files
        self.history = History()
        self.case: OpenCase | None = None
        self.renamings: list[Renaming] = []  # every one made or undone, for unkept answers
        self.edits_made = 0  # undone and redone ones too, so it never goes back
        self.reviser = Reviser(overrides or {}, progress)
        # Told of each edit, undo and redo, by what it did to `document` and to each file.
        self.on_edit: Callable[[Edit, FileEdits], object] = lambda *_: None
        self._settings = self.document.setting_statements()
        self.restart(Update("load", "Open"))

    @property
    def document(self) -> Document:
        """Of every file together."""
        return self.files.document

    @property
    def statements(self) -> list[Statement]:
        return self.document.statements()

    @property
    def settings(self) -> Settings:
        """As the text has them, which is before any overrides."""
        case = self.case
        return settings_from(case.statements if case and case.alone else self._settings)

    @property
    def reasoner(self) -> Reasoner:
        """With every edit made, and the case open."""
        self._catch_up()
        return self.reviser.reasoner

    def edit(
        self, edit: Edit, label: str, merge_key: Hashable = None, file: File | None = None
    ) -> None:
        """Apply an edit of `document`, or of one file's, whether or not it brings errors.

        Those in a row with one `merge_key` are one step of the history.
        """
        if edit:
            edits = [(file, edit)] if file else self.files.split(edit)
            whole = self.files.apply(edits)
            step = self.history.record(edits, label, merge_key)
            self._follow(whole, edits, Update("edit", label, step))

    def commit(self, edit: Edit) -> list[Change]:
        """Apply an edit for good, unless it brings an error. Returns the beliefs that moved.

        If it raises, be that KBError or an interruption, the base is as it was.
        """
        self._catch_up()
        # What an `include` line brings can be known only once its file has been read.
        includes = any(isinstance(e.statement, Include) for e in edit.removed + edit.added)
        errors, edits = [] if includes else self.document.errors_from(edit), self.files.split(edit)
        self._apply(edits, Update("edit"))
        try:
            if errors := self.errors() if includes else self.files.placed(errors):
                raise KBError(errors)
            changes = self._catch_up()
            if errors_among(problems := self.reasoner.problems()):
                raise KBError(errors_among(self.diagnostics(problems)))
        except BaseException:
            self._apply(_inverse(edits), Update("edit"))
            raise
        return changes

    def go_to(self, position: int) -> None:
        """Undo or redo until that many steps of the history are in the text."""
        history = self.history
        while history.position > position and (step := history.to_undo):
            history.move(-1)
            for each in _inverse(step.edits):
                self._apply([each], Update("undo", step.label, step))
        while history.position < position and (step := history.to_redo):
            history.move(1)
            for each in step.edits:
                self._apply([each], Update("redo", step.label, step))

    def open_case(self, case: OpenCase | None) -> None:
        """In place of the one that is open. None closes it."""
        old, self.case = self.case, case
        update = Update("case", case.title if case else "Close the case")
        if (old and old.alone) or (case and case.alone):
            self.restart(update)
        else:
            self._queue(update)

    def drop_extras(self) -> None:
        """Leave the main file as a base by itself, so that no edit can reach an extra one."""
        self.files.extras.clear()
        self.look_for_includes()

    def restart(self, update: Update) -> None:
        """Have the reasoner begin again from the text."""
        if self.case and self.case.alone:
            update.restart = list(self.case.statements)
        else:
            update.restart, update.case = self.statements, self.case.statements if self.case else ()
        self.reviser.restart(update)

    def save_all(
        self, path: Path, encoding: str | None, force: bool, allow_outside: bool = False
    ) -> None:
        """Write the main file at `path`, and every other that needs it, or raise and write none."""
        save = plan_save(self.files, path, rewrite_main=encoding is not None)
        self.carry_out(save, Consent(encoding, force, allow_outside))

    def carry_out(self, save: Save, consent: Consent | None = None) -> None:
        """Write the files, and bring their `include` lines into step. Raises as `Save.write`."""
        written = save.write(consent)
        self.files.shared = save.shared
        if edits := [(file, edit) for file, edit in save.edits.items() if edit]:
            # Undo must not take these back, or a copy would include the original's files again.
            self._apply(edits, Update("edit", "Keep the includes"))
            for _, edit in edits:
                self.history.substitute(dict(zip(edit.removed, edit.added, strict=True)))
        for file in written:
            file.mark_saved()
        self.look_for_includes()

    def look_for_includes(self) -> bool:
        """Follow them again, since files may have come or moved. Returns whether any had."""
        errors, whole = self.files.inclusion.errors, self.files.rejoin()
        if whole:
            self._follow(whole, [], Update("edit", "Read the included files"))
        return bool(whole) or errors != self.files.inclusion.errors

    def errors(self) -> list[Diagnostic]:
        """Those of the text, without the cost of looking for warnings."""
        return self.files.placed(in_order(self.document.errors(), self.files.include_errors()))

    def diagnostics(self, problems: Iterable[Problem] = ()) -> list[Diagnostic]:
        """The text's own diagnostics and the given problems, each placed in its file."""
        if case := self.case and self.case.kept:
            problems = [within(case, p) if p.statement in case.statements else p for p in problems]
        found = self.document.diagnostics(problems)
        return self.files.placed(in_order(found, self.files.include_errors()))

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """Wrap backward chaining, which meets a ground loop or a limit only as it goes."""
        try:
            yield
        except ReasoningError as error:
            raise KBError(errors_among(self.diagnostics(error.problems))) from None

    def _apply(self, edits: FileEdits, update: Update) -> None:
        self._follow(self.files.apply(edits), edits, update)

    def _follow(self, whole: Edit, edits: FileEdits, update: Update) -> None:
        self.edits_made += 1
        self.renamings += whole.renamings
        removed, added = whole.removed_statements, whole.added_statements
        if any(
            isinstance(e.statement, Setting) or type(e) is FileEnd
            for e in whole.removed + whole.added
        ):
            # One file's `set` line can overrule another's, so those in force are compared instead.
            old, self._settings = self._settings, self.document.setting_statements()
            removed = [each for each in removed if not isinstance(each, Setting)] + old
            added = [each for each in added if not isinstance(each, Setting)] + self._settings
        case, self.case = self.case, self.case.after(whole) if self.case else None
        if case and case.alone:
            self.restart(update)
        else:
            self._queue(update, removed, added)
        self.on_edit(whole, edits)

    def _queue(
        self, update: Update, removed: Iterable[Statement] = (), added: Iterable[Statement] = ()
    ) -> None:
        if self.reviser.halted:
            self.restart(update)
        else:
            update.case = self.case.statements if self.case else ()
            self.reviser.queue(update, removed, added)

    def _catch_up(self) -> list[Change]:
        """Returns the beliefs that the last update moved."""
        changes: list[Change] = []
        if self.reviser.halted:
            self.restart(Update("recompute"))
        try:
            while self.reviser.waiting:
                changes = self.reviser.revise(self.reviser.waiting.popleft())
        except BaseException:
            self.reviser.halt()
            raise
        return changes


def in_order(found: list[Diagnostic], more: list[Diagnostic]) -> list[Diagnostic]:
    return sorted(found + more, key=lambda each: each.line) if more else found


def _inverse(edits: FileEdits) -> FileEdits:
    return [(file, edit.inverse()) for file, edit in reversed(edits)]
