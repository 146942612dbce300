"""Notices when another program changes the open file."""

from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal

from kbedit.language.syntax.diagnostics import KBError
from kbedit.text_file import TextFile

_MILLISECONDS_BETWEEN_LOOKS = 1_000
_NOT_SEEN = (-1, -1)


class DiskWatch(QObject):
    """Polls, because QFileSystemWatcher loses a file that an editor replaces by renaming."""

    changed = Signal()
    vanished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.follow(None)
        timer = QTimer(self, interval=_MILLISECONDS_BETWEEN_LOOKS)
        timer.timeout.connect(self._look)
        timer.start()

    def follow(self, file: TextFile | None) -> None:
        self._file = file
        # The time and size spare reading the file at every look. None if there is no file.
        self._stamp: tuple[int, int] | None = _NOT_SEEN if file and file.fingerprint else None

    def _look(self) -> None:
        if self._file is None:
            return
        before, self._stamp = self._stamp, None
        with suppress(OSError):
            status = self._file.path.stat()
            self._stamp = (status.st_mtime_ns, status.st_size)
        if self._stamp == before:
            return
        if self._stamp is None:
            self.vanished.emit()
            return
        with suppress(OSError, KBError):  # a save will say that it cannot be read
            if self._file.has_changed():
                self.changed.emit()
