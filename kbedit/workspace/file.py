"""One file of a base: its text, and how that stands to the disk."""

from collections.abc import Container, Iterable
from pathlib import Path

from kbedit.files.disk import FilePath
from kbedit.files.text_file import TextFile
from kbedit.language.document.document import Document, Edit, Entry, Splice
from kbedit.language.entries.scanning import with_scores
from kbedit.language.syntax.statements import Include
from kbedit.language.syntax.terms import Signature
from kbedit.progress import Progress, quietly

UNTITLED = "untitled.kb"


class File:
    """A new base, a conversion or a copy of a sample has no place: saving it needs a path."""

    def __init__(
        self, document: Document, disk: TextFile | None = None, *, has_place: bool = True
    ) -> None:
        self.document = document
        self.disk = disk or TextFile(Path(UNTITLED))  # as last read or saved
        self.has_place = has_place and disk is not None
        # The entries that have come or gone since the last save; None if no undo can restore it.
        self._unsaved: set[Entry] | None = set()
        self._includes = _includes_among(document)

    @classmethod
    def read(
        cls, path: FilePath, encoding: str | None = None, progress: Progress = quietly
    ) -> "File":
        """Raises OSError, or KBError if it is not text. Bad lines stay in the document."""
        disk, text = TextFile.read(path, encoding)
        return cls(Document(text, progress), disk)

    @property
    def path(self) -> Path | None:
        return self.disk.path if self.has_place else None

    @property
    def name(self) -> str:
        return self.disk.path.name

    @property
    def is_copy(self) -> bool:
        """Whether it was read from a place, such as among the samples, that is not its own."""
        return not self.has_place and self.disk.fingerprint is not None

    def includes(self) -> list[tuple[Entry, str]]:
        """Its `include` lines that are switched on, in order, each with its path as written."""
        return sorted(self._includes.items(), key=lambda line: self.document.line_of(line[0]))

    @property
    def modified(self) -> bool:
        return self._unsaved is None or bool(self._unsaved)

    def mark_saved(self, saved: bool = True) -> None:
        self._unsaved = set() if saved else None

    def apply(self, edit: Edit) -> None:
        self.document.apply(edit)
        for _, removed, added in edit.splices:
            for entry in removed:
                self._includes.pop(entry, None)
            self._includes |= _includes_among(added)
            if self._unsaved is not None:
                self._unsaved.symmetric_difference_update(removed + added)

    def read_with(self, scores: Container[Signature]) -> None:
        """Take these names for scores, and not for functions. The text does not change."""
        for entry in list(self.document):
            if (meant := with_scores(entry, scores)) is not entry:
                splice = Splice(self.document.line_of(entry), (entry,), (meant,))
                self.document.apply(Edit((splice,)))

    def text_after(self, edit: Edit) -> str:
        """Return the text as it would be with an edit that has not been made."""
        draft = self.document
        if edit:
            (draft := draft.copy()).apply(edit)
        return draft.text


def _includes_among(entries: Iterable[Entry]) -> dict[Entry, str]:
    return {e: e.statement.path for e in entries if type(e.statement) is Include and e.enabled}
