"""A save of a base: which files go where, the checks on each, and the writing of them all."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from kbedit.files.journal import finish_interrupted_save, write_together
from kbedit.files.text_file import TextFile
from kbedit.language.document.document import Edit
from kbedit.workspace.file import File
from kbedit.workspace.folder import check_inside


class Consent(NamedTuple):
    """What the user has agreed to in the saving of a file."""

    encoding: str | None = None  # to write it in another
    force: bool = False  # to write over another program's changes
    allow_outside: bool = False  # to write it though it is outside the base's folder


@dataclass
class Save:
    """Every write to a base's files is one of these. `path` is where the main file is to be."""

    path: Path
    places: dict[File, Path] = field(default_factory=dict)
    # These edits keep `include` lines true. They are written before they are made in the text.
    edits: dict[File, Edit] = field(default_factory=dict)
    consents: dict[File, Consent] = field(default_factory=dict)
    shared: set[Path] = field(default_factory=set)  # included files that another base also uses

    def prepare(self, file: File) -> tuple[TextFile, bytes]:
        """Return the file as it will be and its bytes, or raise whatever forbids writing it.

        That is OutsideFolder, or what `TextFile.prepare` raises.
        """
        place, consent = self.places[file], self.consents.get(file, Consent())
        if not consent.allow_outside:
            check_inside(place, self.path)
        text = file.text_after(self.edits.get(file, Edit()))
        return file.disk.prepare(text, place, consent.encoding, consent.force or not file.has_place)

    def write(self, consent: Consent | None = None) -> list[File]:
        """Write every file, or raise and write none. A `consent` holds for them all."""
        if consent is not None:
            self.consents = dict.fromkeys(self.places, consent)
        if self.places:
            finish_interrupted_save(self.path)
        prepared = {file: self.prepare(file) for file in self.places}
        for file, place in self.places.items():
            if place not in (self.path, file.disk.path) and self.path.parent.is_dir():
                place.parent.mkdir(parents=True, exist_ok=True)
        write_together(self.path, {saved.path: data for saved, data in prepared.values()})
        for file, (saved, _) in prepared.items():
            file.disk, file.has_place = saved, True
            file.mark_saved()
        return [*prepared]
