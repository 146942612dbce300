"""One file of a base: its text, and how that stands to the disk."""

from collections import Counter
from pathlib import Path

from kbedit.files import FilePath
from kbedit.language.document.document import Document, Edit, Entry
from kbedit.progress import Progress, quietly
from kbedit.text_file import TextFile

UNTITLED = "untitled.kb"


class File:
    """A new base, a conversion or a copy of a sample has no place: saving it needs a path."""

    def __init__(
        self, document: Document, disk: TextFile | None = None, *, has_place: bool = True
    ) -> None:
        self.document = document
        self.disk = disk or TextFile(Path(UNTITLED))  # as last read or saved
        self.has_place = has_place and disk is not None
        self._unsaved: Counter[Entry] | None = Counter()  # None if no undo can match the disk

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
    def modified(self) -> bool:
        return self._unsaved is None or bool(self._unsaved)

    def mark_saved(self, saved: bool = True) -> None:
        self._unsaved = Counter() if saved else None

    def apply(self, edit: Edit) -> None:
        self.document.apply(edit)
        if (unsaved := self._unsaved) is not None:
            for _, removed, added in edit.splices:
                unsaved.subtract(removed)
                unsaved.update(added)
                for entry in (*removed, *added):
                    if not unsaved[entry]:
                        del unsaved[entry]

    def save(
        self, path: FilePath | None = None, encoding: str | None = None, force: bool = False
    ) -> None:
        """Raises as `TextFile.save` does, and then nothing has changed."""
        if path is None and not self.has_place:
            raise ValueError("this base came from no file, so save needs a path")
        self.disk = self.disk.save(self.document.text, path, encoding, force or not self.has_place)
        self.has_place = True
        self.mark_saved()
