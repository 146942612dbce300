"""Notices when another program changes the open file."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

Stamp = tuple[int, int] | None  # the time of the last change and the size; None if there is no file

_MILLISECONDS_BETWEEN_LOOKS = 1_000


def stamp_of(path: Path | None) -> Stamp:
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_size) if status else None


class DiskWatch(QObject):
    """Polls, because QFileSystemWatcher loses a file that an editor replaces by renaming."""

    changed = Signal()
    vanished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.stamp: Stamp = None  # of the file as it was last read or written here
        self._path: Path | None = None
        self._reported: Stamp = None
        timer = QTimer(self, interval=_MILLISECONDS_BETWEEN_LOOKS)
        timer.timeout.connect(self._look)
        timer.start()

    def follow(self, path: Path | None, stamp: Stamp) -> None:
        self._path = path
        self.stamp = self._reported = stamp

    def would_overwrite_changes(self) -> bool:
        return stamp_of(self._path) not in (self.stamp, None)

    def _look(self) -> None:
        if (stamp := stamp_of(self._path)) != self._reported:
            self._reported = stamp
            (self.changed if stamp else self.vanished).emit()
