"""New, Open, Save and the rest, with the questions that keep work from being lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QFileDialog, QProgressDialog, QWidget

from kbedit.files import read_document, read_text, save_document, write_atomically
from kbedit.formats.csv_export import beliefs_csv, trials_csv
from kbedit.formats.grid import TABLE_SUFFIXES
from kbedit.formats.importing import SUFFIXES, import_file
from kbedit.gui.app.disk_watch import DiskWatch, Stamp, stamp_of
from kbedit.gui.app.preferences import recent_files, remember_file
from kbedit.gui.app.recovery import Draft, Recovery, abandoned_drafts
from kbedit.gui.app.session import Session
from kbedit.gui.app.worker import Job, Worker
from kbedit.gui.text.whole_text import edit_everywhere
from kbedit.gui.widgets.banner import Banner
from kbedit.gui.widgets.messages import Button, ask, show_error
from kbedit.gui.widgets.unfinished_typing import finish_typing
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import KBError
from kbedit.progress import Progress
from kbedit.resources import SAMPLES

_SECONDS_WORTH_WAITING = 0.05
_MILLISECONDS_BEFORE_PROGRESS = 300
T = TypeVar("T")

_UNTITLED = "untitled.kb"


class FileCommands(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.name = _UNTITLED
        self.disk_banner = Banner()
        self.recovery_banner = Banner()
        self._session = session
        self._window = window
        self._reader = Worker(self)
        self._watch = DiskWatch(self)
        self._watch.changed.connect(self._offer_reload)
        self._watch.vanished.connect(self._report_vanished)
        self._recovery = Recovery(session, self._watch, lambda: self.name)
        self._offer_draft()

    def new(self) -> None:
        if self.may_discard():
            self._adopt(Document(), _UNTITLED)

    def choose_and_open(self) -> None:
        kinds = {
            "Everything kbedit reads": [".kb", *TABLE_SUFFIXES, *SUFFIXES],
            "Knowledge bases": [".kb"],
            "Tables of cases": TABLE_SUFFIXES,
            "Other tools' files": SUFFIXES,
            "All files": [""],
        }
        filters = ";;".join(f"{kind} (*{' *'.join(ends)})" for kind, ends in kinds.items())
        name, _ = QFileDialog.getOpenFileName(self._window, "Open", str(self._folder()), filters)
        if name:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        """Open a base. A table goes to the Cases panel, and another tool's file is converted."""
        path = path.absolute()
        if path.suffix.lower() in TABLE_SUFFIXES:
            self._session.open_table(path)
        elif not self.may_discard():
            return
        elif path.suffix.lower() in SUFFIXES:
            converted = partial(self._adopt, name=f"{path.stem}.kb", saved=False)
            self._read(path.name, lambda progress: Document(import_file(path), progress), converted)
        else:
            self._open_base(path)

    def open_sample(self, path: Path) -> None:
        """Open a copy, so that Save asks where to put it and the sample stays as it came."""
        if self.may_discard():
            self._read(
                path.name, partial(read_document, path), partial(self._adopt, name=path.name)
            )

    def save(self) -> bool:
        finish_typing()
        path = self._session.path
        if path is None:
            return self.save_as()
        if self._watch.would_overwrite_changes():
            question = f"{self.name} was changed by another program. Save over it?"
            reason = "Its changes would be lost. Save As keeps both."
            buttons = Button.Save | Button.Cancel
            if ask(self._window, question, reason, buttons, Button.Cancel) != Button.Save:
                return False
        return self._save_to(path)

    def save_as(self) -> bool:
        finish_typing()
        path = self._choose_target("Save As", self.name, "Knowledge bases (*.kb)")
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

    def _open_base(self, path: Path) -> None:
        opened = partial(self._adopt, name=path.name, path=path, stamp=stamp_of(path))
        self._read(path.name, partial(read_document, path), opened)

    def _read(self, name: str, read: Callable[[Progress], T], then: Callable[[T], None]) -> None:
        self._reader.close()
        self._reader.start(Job(read, then, partial(self._report, f"Could not open {name}.")))
        if self._reader.collect(_SECONDS_WORTH_WAITING):
            return
        # Modal, so that no edit is made to a document that is about to be replaced.
        dialog = QProgressDialog("Reading the file…", "Cancel", 0, 0, self._window)
        dialog.setWindowTitle(f"Opening {name}")
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        dialog.canceled.connect(self._reader.abandon)
        self._reader.freed.connect(dialog.reset)
        self._reader.freed.connect(dialog.deleteLater)
        dialog.setMinimumDuration(_MILLISECONDS_BEFORE_PROGRESS)
        dialog.setValue(0)

    def _adopt(
        self,
        document: Document,
        name: str,
        path: Path | None = None,
        stamp: Stamp = None,
        saved: bool = True,
    ) -> None:
        self._belong_to(name, path, stamp)
        self._session.set_document(document, path, saved=saved)

    def _belong_to(self, name: str, path: Path | None, stamp: Stamp) -> None:
        self.name = name
        self._watch.follow(path, stamp)
        self.disk_banner.hide()
        if path:
            remember_file(path)

    def _save_to(self, path: Path) -> bool:
        try:
            save_document(self._session.document, path)
        except (OSError, KBError) as error:
            advice = "Your work is still here, and Save As can put it elsewhere."
            self._report(f"Could not save {path.name}, and left it as it was.", error, advice)
            return False
        self._belong_to(path.name, path, stamp_of(path))
        self._session.mark_saved(path)
        self._session.announced.emit(f"Saved {path}")
        return True

    def _export(self, path: Path, data: bytes) -> None:
        try:
            write_atomically(path, data)
        except OSError as error:
            self._report(f"Could not write {path.name}.", error)
        else:
            self._session.announced.emit(f"Exported {path}")

    def _choose_export(self, what: str) -> Path | None:
        name = f"{Path(self.name).stem}-{what}.csv"
        return self._choose_target(f"Export {what}", name, "Comma-separated values (*.csv)")

    def _choose_target(self, title: str, name: str, kind: str) -> Path | None:
        dialog = QFileDialog(self._window, title, str(self._folder()), kind)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.selectFile(name)
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return path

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
            take = partial(self._take_from_disk, path, stamp_of(path))
            self._read(path.name, lambda _: read_text(path), take)

    def _take_from_disk(self, path: Path, stamp: Stamp, on_disk: tuple[str, bool]) -> None:
        """As an edit, so that the panels stay where they were and show what it moved."""
        text, has_mark = on_disk

        def taken(_: object) -> None:
            self._session.document.has_byte_order_mark = has_mark
            self._belong_to(path.name, path, stamp)
            self._session.mark_saved(path)

        replace = partial(edits.replace_text, text=text)
        edit_everywhere(self._session, replace, f"Reload {path.name}", taken)

    def _keep_mine(self) -> None:
        self._belong_to(self.name, self._session.path, stamp_of(self._session.path))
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
            self._adopt(document, draft.name, draft.path, draft.stamp, saved=False)
            self._offer_draft()

        if self.may_discard():
            self._read(draft.name, partial(Document, draft.text), restored)

    def _discard(self, draft: Draft) -> None:
        draft.discard()
        self._offer_draft()
