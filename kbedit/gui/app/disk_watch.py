"""Notices when another program changes a file of the open base."""

from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal

from kbedit.files.text_file import TextFile
from kbedit.gui.app.session import Session
from kbedit.language.syntax.diagnostics import KBError
from kbedit.workspace.file import File

_MILLISECONDS_BETWEEN_LOOKS = 1_000
_NOT_SEEN = (-1, -1)

_Stamp = tuple[int, int] | None  # the time of the last change and the size; None if it has gone


class DiskWatch(QObject):
    """Polls, because QFileSystemWatcher loses a file that an editor replaces by renaming."""

    changed = Signal(object)  # the File
    vanished = Signal(object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        # The stamps spare reading each file at every look.
        self._seen: dict[File, tuple[TextFile, _Stamp]] = {}
        timer = QTimer(self, interval=_MILLISECONDS_BETWEEN_LOOKS)
        timer.timeout.connect(self._look)
        timer.start()

    def _look(self) -> None:
        if self._session.files.inclusion.errors:  # a missing file may have come
            self._session.look_for_includes()
        earlier, self._seen = self._seen, {}
        for file in [each for each in self._session.files.members if each.has_place]:
            disk, before = earlier.get(file, (None, None))
            if disk is not file.disk:  # it has been read or saved since the last look
                before = _NOT_SEEN if file.disk.fingerprint else None
            stamp = None
            with suppress(OSError):
                status = file.disk.path.stat()
                stamp = (status.st_mtime_ns, status.st_size)
            self._seen[file] = file.disk, stamp
            if stamp == before:
                continue
            if stamp is None:
                self.vanished.emit(file)
                continue
            with suppress(OSError, KBError):  # a save will say that it cannot be read
                if file.disk.has_changed():
                    self.changed.emit(file)
