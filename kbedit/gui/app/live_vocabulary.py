"""The names in the open document, kept current for completion at any size."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QObject, QTimer

from kbedit.gui.app.session import Session
from kbedit.language.document.document import Edit, Entry
from kbedit.language.syntax.contents import NameCounts

_ENTRIES_AT_ONCE = 2_000


class LiveVocabulary(QObject):
    """Counts add up in any order, so edits are followed even while the rest is being read."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.words = NameCounts([])
        self._session = session
        self._unread: list[Entry] = []
        self._reading = QTimer(self, singleShot=True, interval=0)
        self._reading.timeout.connect(self._read_some)
        session.document_replaced.connect(self._start_afresh)
        session.document_edited.connect(self._follow)
        self._start_afresh()

    def _start_afresh(self) -> None:
        for counter in _counters(self.words):
            counter.clear()
        self._unread = list(self._session.document)
        self._read_some()

    def _follow(self, edit: Edit) -> None:
        if sum(len(old) + len(new) for _, old, new in edit.splices) > _ENTRIES_AT_ONCE:
            self._start_afresh()
        else:
            self._count(edit.removed, -1)
            self._count(edit.added, +1)

    def _read_some(self) -> None:
        self._count(self._unread[:_ENTRIES_AT_ONCE], +1)
        del self._unread[:_ENTRIES_AT_ONCE]
        if self._unread:
            self._reading.start()

    def _count(self, entries: Iterable[Entry], sign: int) -> None:
        part = NameCounts(entry.statement for entry in entries if entry.statement is not None)
        for whole, counts in zip(_counters(self.words), _counters(part), strict=True):
            for name, count in counts.items():
                whole[name] += sign * count
                if not whole[name]:
                    del whole[name]


def _counters(words: NameCounts) -> list[Counter[Any]]:
    return [words.names, words.signatures, words.individuals, words.declarations]
