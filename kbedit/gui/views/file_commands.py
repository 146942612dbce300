"""New, Open, Save and the rest, with the questions that keep work from being lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from kbedit.decoding import UTF_8, Decoded
from kbedit.files import read_bytes, write_atomically
from kbedit.formats.csv_export import beliefs_csv, trials_csv
from kbedit.formats.grid import TABLE_SUFFIXES
from kbedit.formats.importing import SUFFIXES, import_file
from kbedit.gui.app.disk_watch import DiskWatch
from kbedit.gui.app.preferences import recent_files, remember_file
from kbedit.gui.app.recovery import Draft, Recovery, abandoned_drafts
from kbedit.gui.app.session import Session
from kbedit.gui.app.worker import Job, Worker
from kbedit.gui.text.whole_text import edit_everywhere
from kbedit.gui.views.file_dialogs import (
    choose_encoding,
    choose_source,
    choose_target,
    read_with_progress,
)
from kbedit.gui.widgets.banner import Banner
from kbedit.gui.widgets.messages import Button, ask, show_error
from kbedit.gui.widgets.unfinished_typing import finish_typing
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import Diagnostic, KBError
from kbedit.progress import Progress
from kbedit.resources import SAMPLES
from kbedit.text_file import DoesNotFit, FileChanged, TextFile

T = TypeVar("T")

_UNTITLED = "untitled.kb"


class FileCommands(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.name = _UNTITLED
        self.file: TextFile | None = None
        self._chosen_encoding: str | None = None
        self.disk_banner = Banner()
        self.recovery_banner = Banner()
        self._session = session
        self._window = window
        self._reader = Worker(self)
        self._watch = DiskWatch(self)
        self._watch.changed.connect(self._offer_reload)
        self._watch.vanished.connect(self._report_vanished)
        self._recovery = Recovery(session, lambda: self.name, lambda: self.file)
        self._offer_draft()

    def new(self) -> None:
        if self.may_discard():
            self._adopt(Document(), _UNTITLED)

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
            opened = partial(self._opened, path.name, encoding)
            self._read(path.name, partial(_read_base, path, encoding), opened)

    def open_or_start(self, path: Path) -> None:
        """A .kb file that does not exist is started empty, and the first save makes it."""
        if path.suffix.lower() != ".kb" or path.exists():
            self.open(path)
        elif self.may_discard():
            self._adopt(Document(), path.name, TextFile(path.absolute()))
            self._session.announced.emit(f"{path.name} is a new file")

    def open_sample(self, path: Path) -> None:
        """Open a copy, so that Save asks where to put it and the sample stays as it came."""
        if self.may_discard():
            read = partial(_read_base, path, None)
            self._read(path.name, read, lambda found: self._adopt(found[1], path.name))

    def save(self) -> bool:
        finish_typing()
        return self._save_to(self.file.path) if self.file else self.save_as()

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
        """Whether the document is saved, or the user is content to lose it."""
        finish_typing()
        if not self._session.history.modified:
            return True
        buttons = Button.Save | Button.Discard | Button.Cancel
        question = f"Save the changes to {self.name}?"
        answer = ask(self._window, question, "Otherwise they will be lost.", buttons, Button.Save)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def close(self) -> None:
        self._reader.close()
        self._recovery.discard()

    def _opened(self, name: str, encoding: str | None, found: tuple[TextFile, Document]) -> None:
        file, document = found
        self._adopt(document, name, file)
        self._chosen_encoding = encoding
        self._name_encoding(file.path, file.encoding, file.notice)

    def _import(self, path: Path, encoding: str | None) -> None:
        notices: list[Decoded] = []

        def convert(progress: Progress) -> Document:
            return Document(import_file(path, None, encoding, notices.append), progress)

        def converted(document: Document) -> None:
            self._adopt(document, f"{path.stem}.kb", saved=False)
            for decoded in notices:
                self._name_encoding(path, decoded.encoding, decoded.notice)

        self._read(path.name, convert, converted)

    def _name_encoding(self, path: Path, encoding: str, notice: Diagnostic | None) -> None:
        def choose() -> None:
            try:
                chosen = choose_encoding(self._window, read_bytes(path), encoding)
            except (OSError, KBError) as error:
                self._report(f"Could not open {path.name}.", error)
                return
            if chosen not in (None, encoding):
                if not self._session.history.steps:  # an untouched import has nothing to lose
                    self._session.mark_saved(self._session.path)
                self.open(path, chosen)

        if notice:
            choices = {"Choose encoding…": choose, "Dismiss": self.disk_banner.hide}
            self.disk_banner.offer(f"{path.name}, line {notice.line}: {notice.cause}.", choices)

    def _read(self, name: str, read: Callable[[Progress], T], then: Callable[[T], None]) -> None:
        job = Job(read, then, partial(self._report, f"Could not open {name}."))
        read_with_progress(self._window, self._reader, job, name)

    def _adopt(
        self, document: Document, name: str, file: TextFile | None = None, saved: bool = True
    ) -> None:
        self._belong_to(name, file)
        self._chosen_encoding = None
        self._session.set_document(document, file.path if file else None, saved=saved)

    def _belong_to(self, name: str, file: TextFile | None) -> None:
        self.name, self.file = name, file
        self._watch.follow(file)
        self.disk_banner.hide()
        if file and file.fingerprint:
            remember_file(file.path)

    def _save_to(self, path: Path, encoding: str | None = None, force: bool = False) -> bool:
        try:
            file = self.file or TextFile(path).as_now()
            file = file.save(self._session.document.text, path, encoding, force)
        except FileChanged:
            question = f"{self.name} was changed by another program. Save over it?"
            reason = "Its changes would be lost. Save As keeps both."
            return self._agrees(question, reason) and self._save_to(path, encoding, force=True)
        except (OSError, KBError) as error:
            if isinstance(error, DoesNotFit) and encoding is None:
                return self._agrees_to_unicode(error) and self._save_to(path, UTF_8, force)
            advice = "Your work is still here, and Save As can put it elsewhere."
            self._report(f"Could not save {path.name}, and left it as it was.", error, advice)
            return False
        self._belong_to(path.name, file)
        self._session.mark_saved(path)
        self._session.announced.emit(f"Saved {path}")
        return True

    def _agrees_to_unicode(self, error: DoesNotFit) -> bool:
        misfit, notice = error.diagnostics[0], self.file and self.file.notice
        reason = f"Line {misfit.line}: {misfit.cause}."
        if notice:
            reason += f"\n\nThe text will stay as it looks here. It was {notice.cause} first."
        return self._agrees(f"Save {self.name} as UTF-8?", reason)

    def _agrees(self, question: str, reason: str) -> bool:
        buttons = Button.Save | Button.Cancel
        return ask(self._window, question, reason, buttons, Button.Cancel) == Button.Save

    def _export(self, path: Path, data: bytes) -> None:
        try:
            write_atomically(path, data)
        except OSError as error:
            self._report(f"Could not write {path.name}.", error)
        else:
            self._session.announced.emit(f"Exported {path}")

    def _choose_export(self, what: str) -> Path | None:
        name = f"{Path(self.name).stem}-{what}.csv"
        kind = "Comma-separated values (*.csv)"
        return choose_target(self._window, f"Export {what}", self._folder() / name, kind)

    def _folder(self) -> Path:
        folders = (path.parent for path in recent_files() if path.parent != SAMPLES)
        return self._session.path.parent if self._session.path else next(folders, Path.cwd())

    def _report(self, headline: str, error: Exception, advice: str = "") -> None:
        if not isinstance(error, OSError | KBError):
            raise error
        cause = getattr(error, "strerror", None) or str(error)
        show_error(self._window, headline, f"{cause}. {advice}" if advice else cause)

    def _offer_reload(self) -> None:
        choices = {"Reload": self._reload, "Keep mine": self._keep_mine}
        self.disk_banner.offer(f"{self.name} was changed by another program.", choices)

    def _reload(self) -> None:
        question = f"Reload {self.name} and lose the changes made here?"
        buttons, path = Button.Discard | Button.Cancel, self._session.path
        if path and (
            not self._session.history.modified
            or ask(self._window, question, "Save As keeps both.", buttons, Button.Cancel)
            == Button.Discard
        ):
            read = partial(TextFile.read, path, self._chosen_encoding)
            self._read(path.name, lambda _: read(), lambda found: self._take_from_disk(*found))

    def _take_from_disk(self, file: TextFile, text: str) -> None:
        """As an edit, so that the panels stay where they were and show what it moved."""
        path = file.path

        def taken(_: object) -> None:
            self._belong_to(path.name, file)
            self._session.mark_saved(path)
            self._name_encoding(path, file.encoding, file.notice)

        replace = partial(edits.replace_text, text=text)
        edit_everywhere(self._session, replace, f"Reload {path.name}", taken)

    def _keep_mine(self) -> None:
        self._belong_to(self.name, self.file and self.file.as_now())
        self._session.mark_saved(self._session.path, saved=False)

    def _report_vanished(self) -> None:
        self._session.mark_saved(self._session.path, saved=False)
        choices = {"Save": self.save, "Dismiss": self.disk_banner.hide}
        self.disk_banner.offer(f"{self.name} is no longer on the disk.", choices)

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

    def _restore(self, draft: Draft) -> None:
        def restored(document: Document) -> None:
            self._recovery.adopt(draft)
            self._adopt(document, draft.name, draft.file, saved=False)
            self._offer_draft()

        if self.may_discard():
            self._read(draft.name, partial(Document, draft.text), restored)

    def _discard(self, draft: Draft) -> None:
        draft.discard()
        self._offer_draft()


def _read_base(path: Path, encoding: str | None, progress: Progress) -> tuple[TextFile, Document]:
    file, text = TextFile.read(path, encoding)
    return file, Document(text, progress)
