"""New, Open, Save and the rest, with the questions that keep work from being lost."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from kbedit.files.decoding import Decoded
from kbedit.files.disk import read_bytes
from kbedit.files.text_file import TextFile
from kbedit.formats.csv_export import beliefs_csv, trials_csv
from kbedit.formats.grid import TABLE_SUFFIXES
from kbedit.formats.importing import SUFFIXES, import_file
from kbedit.gui.app.disk_watch import DiskWatch
from kbedit.gui.app.preferences import recent_files, remember_file
from kbedit.gui.app.recovery import Recovery, UnsavedWork, abandoned_drafts
from kbedit.gui.app.session import Session
from kbedit.gui.app.worker import Job, Worker
from kbedit.gui.graph.saving import write
from kbedit.gui.text.whole_text import edit_everywhere
from kbedit.gui.views.file_dialogs import (
    choose_encoding,
    choose_source,
    choose_target,
    read_with_progress,
    report,
)
from kbedit.gui.views.saving import may_drop_answers, save_base, way_to_keep
from kbedit.gui.views.sharing import SharingBanner
from kbedit.gui.widgets.banner import Banner
from kbedit.gui.widgets.messages import Button, ask
from kbedit.gui.widgets.panel import Panel
from kbedit.gui.widgets.unfinished_typing import finish_typing
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import KBError
from kbedit.progress import Progress
from kbedit.resources import SAMPLES
from kbedit.workspace.commands import Command
from kbedit.workspace.file import File
from kbedit.workspace.files import Files

if TYPE_CHECKING:
    from kbedit.consulting.consultation import Consultation

T = TypeVar("T")
_Choices = Mapping[str, Callable[[], object]]


class FileCommands(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.disk_banner = Banner()
        self.recovery_banner = Banner()
        self.sharing_banner = SharingBanner(session, self.save)
        self._session = session
        self._window = window
        self._seen: set[File] = set()  # whose encodings have been named
        self._notices: dict[File, tuple[str, _Choices]] = {}  # the banner shows the first
        self._allowed: set[Path] = set()  # files outside the folder that may be written
        self._reader = Worker(self)
        session.new_base_requested.connect(self.new)
        session.document_edited.connect(self._name_new_encodings)
        watch = DiskWatch(session, self)
        watch.changed.connect(self._offer_reload)
        watch.vanished.connect(self._report_vanished)
        self._recovery = Recovery(session)
        self._offer_draft()

    @property
    def name(self) -> str:
        return self._session.files.main.name

    def new(self) -> None:
        if self.may_discard():
            self._adopt(Files(File(Document())))

    def new_in_grid(self) -> None:
        if self.may_discard():
            self._adopt(Files(File(Document())))
            self._session.show_panel("grid")

    def choose_and_open(self) -> None:
        if path := choose_source(self._window, self._folder()):
            self.open(path)

    def open(self, path: Path, encoding: str | None = None) -> None:
        """Open a base. A table goes to the Cases panel, and another tool's file is converted."""
        path = path.absolute()
        if path.suffix.lower() in TABLE_SUFFIXES:
            self._session.open_table(path)
        elif not self.may_discard():
            return
        elif path.suffix.lower() in SUFFIXES:
            self._import(path, encoding)
        else:
            self._read(path.name, partial(_read_base, path, encoding), self._adopt)

    def open_or_start(self, path: Path) -> None:
        """A .kb file that does not exist is started empty, and the first save makes it."""
        if path.suffix.lower() != ".kb" or path.exists():
            self.open(path)
        elif self.may_discard():
            self._adopt(Files(File(Document(), TextFile(path.absolute()))))
            self._session.announced.emit(f"{path.name} is a new file")

    def open_sample(self, path: Path) -> None:
        """Open a copy, so that Save asks where to put it and the sample stays as it came."""
        if self.may_discard():
            self._read(path.name, partial(_read_base, path, None, as_copy=True), self._adopt)

    def save(self) -> bool:
        finish_typing()
        return self._save_to(self._session.path) if self._session.path else self.save_as()

    def save_as(self) -> bool:
        finish_typing()
        suggested = self._folder() / self.name
        path = choose_target(self._window, "Save As", suggested, "Knowledge bases (*.kb)")
        return path is not None and self._save_to(path)

    def export_beliefs(self) -> None:
        if path := self._choose_export("beliefs"):
            self._session.query(
                path, lambda reasoner: beliefs_csv(reasoner.beliefs()), partial(self._export, path)
            )

    def export_trials(self) -> None:
        if path := self._choose_export("trials"):
            self._export(path, trials_csv(self._session.document.statements()))

    def may_discard(self) -> bool:
        """Whether the base is saved, or the user is content to lose it."""
        finish_typing()
        if not may_drop_answers(self._window, self._session):
            return False
        if not all(panel.may_discard() for panel in self._window.findChildren(Panel)):
            return False
        if not self._session.modified:
            return True
        buttons = Button.Save | Button.Discard | Button.Cancel
        names = ", ".join(file.name for file in self._session.files.unsaved())
        question = f"Save the changes to {names}?"
        answer = ask(self._window, question, "Otherwise they will be lost.", buttons, Button.Save)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def close(self) -> None:
        self.sharing_banner.stop()
        self._reader.close()
        self._recovery.discard()

    def _import(self, path: Path, encoding: str | None) -> None:
        guesses: list[Decoded] = []

        def convert(progress: Progress) -> Files:
            document = Document(import_file(path, None, encoding, guesses.append), progress)
            file = File(document, TextFile(path.with_suffix(".kb")), has_place=False)
            file.mark_saved(False)
            return Files(file)

        def converted(files: Files) -> None:
            self._adopt(files)
            for decoded in guesses:
                self._name_encoding(files.main, path, decoded)

        self._read(path.name, convert, converted)

    def _name_encoding(self, file: File, path: Path, read: Decoded | TextFile) -> None:
        def choose() -> None:
            try:
                chosen = choose_encoding(self._window, read_bytes(path), read.encoding)
            except (OSError, KBError) as error:
                report(self._window, f"Could not open {path.name}.", error)
                return
            if chosen in (None, read.encoding):
                return
            if file is not self._session.files.main:
                self._reload(file, chosen)
                return
            if not self._session.history.steps:  # an untouched import has nothing to lose
                self._session.mark_saved()
            self.open(path, chosen)

        if notice := read.notice:
            dismiss = partial(self._dismiss, file)
            choices: _Choices = {"Choose encoding…": choose, "Dismiss": dismiss}
            self._notify(file, f"{path.name}, line {notice.line}: {notice.cause}.", choices)

    def _notify(self, file: File, text: str, choices: _Choices) -> None:
        self._notices = {file: (text, choices)} | {
            k: v for k, v in self._notices.items() if k is not file
        }
        self.disk_banner.offer(text, choices)

    def _dismiss(self, *files: File) -> None:
        self._notices = {k: v for k, v in self._notices.items() if k not in files}
        self.disk_banner.hide()
        if self._notices:
            self.disk_banner.offer(*next(iter(self._notices.values())))

    def _read(self, name: str, read: Callable[[Progress], T], then: Callable[[T], None]) -> None:
        job = Job(read, then, partial(report, self._window, f"Could not open {name}."))
        read_with_progress(self._window, self._reader, job, name)

    def _adopt(self, files: Files, unkept: Iterable["Consultation"] = ()) -> None:
        self._dismiss(*self._notices)
        self._seen.clear()
        self._allowed.clear()
        if files.main.path and files.main.disk.fingerprint:
            remember_file(files.main.path)
        self._session.open(files, unkept)
        self._name_new_encodings()

    def _name_new_encodings(self) -> None:
        for file in self._session.files.members:
            if file not in self._seen:
                self._seen.add(file)
                self._name_encoding(file, file.disk.path, file.disk)

    def _save_to(self, path: Path) -> bool:
        before = {file: file.disk for file in self._notices}
        saved = save_base(self._window, self._session, path, self._allowed)
        self._dismiss(*(file for file, disk in before.items() if file.disk is not disk))
        if saved:
            remember_file(path)
            self._session.announced.emit(f"Saved {', '.join(map(str, saved.values()))}")
        return bool(saved)

    def _export(self, path: Path, data: bytes) -> None:
        if write(self._window, path, data):
            self._session.announced.emit(f"Exported {path}")

    def _choose_export(self, what: str) -> Path | None:
        name = f"{Path(self.name).stem}-{what}.csv"
        kind = "Comma-separated values (*.csv)"
        return choose_target(self._window, f"Export {what}", self._folder() / name, kind)

    def _folder(self) -> Path:
        folders = (path.parent for path in recent_files() if path.parent != SAMPLES)
        return self._session.path.parent if self._session.path else next(folders, Path.cwd())

    def _offer_reload(self, file: File) -> None:
        choices = {"Reload": partial(self._reload, file), "Keep mine": partial(self._keep, file)}
        self._notify(file, f"{file.name} was changed by another program.", choices)

    def _reload(self, file: File, encoding: str | None = None) -> None:
        question = f"Reload {file.name} and lose the changes made here?"
        files, buttons = self._session.files, Button.Discard | Button.Cancel
        asked = partial(ask, self._window, question, way_to_keep(files, file), buttons)

        def read(_: Progress) -> tuple[TextFile, str]:
            disk = file.disk
            return disk.read(disk.path, encoding) if encoding else disk.read_again(files.encoding)

        if not file.modified or asked(Button.Cancel) == Button.Discard:
            self._read(file.name, read, lambda found: self._take(file, *found))

    def _take(self, file: File, disk: TextFile, text: str) -> None:
        """As an edit, so that the panels stay where they were and show what it moved."""

        def reload(document: Document) -> Command:
            return Command(edits.replace_text(document, text), f"Reload {file.name}")

        def taken(_: object) -> None:
            file.disk = disk
            self._session.mark_saved(file)
            self._dismiss(file)
            self._name_encoding(file, disk.path, disk)

        edit_everywhere(self._session, reload, taken, file)

    def _keep(self, file: File) -> None:
        file.disk = file.disk.as_now()
        self._session.mark_saved(file, saved=False)
        self._dismiss(file)

    def _report_vanished(self, file: File) -> None:
        self._session.mark_saved(file, saved=False)
        choices: _Choices = {"Save": self.save, "Dismiss": partial(self._dismiss, file)}
        self._notify(file, f"{file.name} is no longer on the disk.", choices)

    def _offer_draft(self) -> None:
        self.recovery_banner.hide()
        if draft := next(abandoned_drafts(), None):
            self.recovery_banner.offer(
                f"kbedit stopped with unsaved changes to {draft.name}.",
                {
                    "Restore": partial(self._restore, draft),
                    "Discard": partial(self._discard, draft),
                },
            )

    def _restore(self, draft: UnsavedWork) -> None:
        def restored(files: Files) -> None:
            self._adopt(files, draft.unkept)
            self._recovery.adopt(draft)
            self._offer_draft()

        if self.may_discard():
            self._read(draft.name, draft.restore, restored)

    def _discard(self, draft: UnsavedWork) -> None:
        draft.discard()
        self._offer_draft()


def _read_base(
    path: Path, encoding: str | None, progress: Progress, as_copy: bool = False
) -> Files:
    main = File.read(path, encoding, progress)
    main.has_place = not as_copy
    return Files(main, encoding=encoding, progress=progress)
