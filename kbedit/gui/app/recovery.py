"""A copy of unsaved work that outlives a crash."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QLockFile, QObject, QTimer

from kbedit.files.disk import write_atomically
from kbedit.files.text_file import TextFile
from kbedit.gui.app.preferences import recovery_folder
from kbedit.gui.app.session import Session
from kbedit.gui.app.worker import Job, Worker
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.statements import Case
from kbedit.progress import Progress
from kbedit.workspace.file import File
from kbedit.workspace.files import Files

if TYPE_CHECKING:
    from kbedit.consulting.consultation import Consultation

_MILLISECONDS_AT_RISK = 2_000
_KEPT_OF_A_FILE = ("encoding", "has_mark", "fingerprint")


class _Kept(NamedTuple):
    text: str
    disk: TextFile
    has_place: bool
    modified: bool


class UnsavedWork(NamedTuple):
    """Work left by a window that never closed. `lock` keeps other windows from claiming it."""

    name: str
    files: list[_Kept]  # the main one first
    unkept: list["Consultation"]
    copy: Path
    lock: QLockFile

    def restore(self, progress: Progress) -> Files:
        restored = []
        for text, disk, has_place, modified in self.files:
            restored.append(File(Document(text, progress), disk, has_place=has_place))
            restored[-1].mark_saved(not modified)
        return Files(restored[0], in_hand=restored[1:], progress=progress)

    def discard(self) -> None:
        self.copy.unlink(missing_ok=True)
        self.lock.unlock()


def abandoned_drafts() -> Iterator[UnsavedWork]:
    for copy in sorted(recovery_folder().glob("*.json")):
        lock = _lock_of(copy)
        # Qt never gives up on a lock that is empty or names another host. It does refuse to
        # remove one that a running program holds.
        if not (lock.tryLock(0) or (lock.removeStaleLockFile() and lock.tryLock(0))):
            continue
        try:
            kept = json.loads(copy.read_bytes())
            files = [_from_record(record) for record in (kept, *kept.get("others", ()))]
            unkept = [_consultation(*answers) for answers in kept.get("unkept", ())]
        except (OSError, ValueError, KeyError, TypeError, AttributeError, KBError):
            lock.unlock()
            continue  # left where it is, for someone to look at
        yield UnsavedWork(files[0].disk.path.name, files, unkept, copy, lock)


class Recovery(QObject):
    """Keeps the copy while any file is modified or any answers are not kept, and no longer."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._copy = recovery_folder() / f"{uuid.uuid4().hex}.json"
        self._lock = _lock_of(self._copy)
        self._worker = Worker(self)
        self._timer = QTimer(self, singleShot=True, interval=_MILLISECONDS_AT_RISK)
        self._timer.timeout.connect(self._write)
        session.history_changed.connect(self._follow)
        session.unkept_changed.connect(self._follow)

    def adopt(self, draft: UnsavedWork) -> None:
        """Carry on in a restored draft's copy, so that there is never a moment without one."""
        self.discard()
        self._copy, self._lock = draft.copy, draft.lock

    def discard(self) -> None:
        self._timer.stop()
        self._worker.close()
        if self._lock.isLocked():
            self._copy.unlink(missing_ok=True)
            self._lock.unlock()

    def _follow(self) -> None:
        if not (self._session.modified or self._session.unkept):
            self.discard()
        elif not self._timer.isActive():
            self._timer.start()

    def _write(self) -> None:
        if self._worker.job:
            self._timer.start()
            return
        files = self._session.files
        others = [_record(file) for file in files.unsaved() if file is not files.main]
        cases = [draft.consultation for draft in self._session.unkept.values()]
        unkept = [(str(Case(each.name, each.findings)), each.subject) for each in cases]
        kept = {**_record(files.main), "others": others, "unkept": unkept}

        def write(_: object) -> None:
            self._copy.parent.mkdir(parents=True, exist_ok=True)
            self._copy.parent.chmod(0o700)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            write_atomically(self._copy, json.dumps(kept).encode(), private=True)

        self._worker.start(Job(write, lambda _: None, self._report))

    def _report(self, error: Exception) -> None:
        self._session.announced.emit(f"Could not keep a recovery copy, so save soon: {error}")


def _record(file: File) -> dict[str, object]:
    return {
        "text": file.document.text,
        "name": str(file.disk.path),  # for a copy of a sample, where its includes are found
        "path": file.path and str(file.path),
        "file": {key: getattr(file.disk, key) for key in _KEPT_OF_A_FILE},
        "modified": file.modified,
    }


def _from_record(record: dict[str, Any]) -> _Kept:
    disk = TextFile(Path(record["path"] or record["name"]), **(record.get("file") or {}))
    return _Kept(record["text"], disk, bool(record["path"]), record.get("modified", True))


def _consultation(text: str, subject: str | float) -> "Consultation":
    from kbedit.consulting.consultation import Consultation  # slow, and seldom needed

    case = parse_statement(text)
    if not isinstance(case, Case):
        raise ValueError(text)
    return replace(Consultation.of(case), subject=subject)


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process has gone, however old
    return lock
