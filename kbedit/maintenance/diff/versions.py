"""Reading a version of a base that is not where it belongs, as a copy made by git is not."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kbedit.files.text_file import TextFile
from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import Diagnostic, KBError
from kbedit.progress import Progress, quietly
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.includes import SUFFIX


def standing_at(file: File, home: Path) -> File:
    """The same text as if it were at `home`, so that its includes are looked for from there."""
    return File(file.document, replace(file.disk, path=home))


def read_version(
    file: File,
    homes: Iterable[Path],
    extras: Sequence[File] = (),
    in_hand: Sequence[File] = (),
    encoding: str | None = None,
    progress: Progress = quietly,
) -> Files:
    """With its includes from the first of `homes` that has them all, or else from the first."""
    tried = []
    for home in homes:
        files = Files(
            standing_at(file, home), extras, in_hand=in_hand, encoding=encoding, progress=progress
        )
        if not files.inclusion.errors:
            return files
        tried.append(files)
    return tried[0]


def unread_includes(files: Files) -> set[Path]:
    """Return where each base would be that is included but could not be read."""
    return {
        Path(os.path.normpath(member.disk.path.parent / written.replace("\\", "/")))
        for member in files.members
        for entry, written in member.includes()
        if entry in files.inclusion.errors and written.lower().endswith(SUFFIX)
    }


def as_on_disk(disks: Iterable[TextFile], progress: Progress) -> list[File]:
    """The files of an open base that can still be read, each in the encoding that it has there."""
    found = []
    for disk in disks:
        with suppress(OSError, KBError):
            now, text = disk.read_again()
            found.append(File(Document(text, progress), now))
    return found


def read_or_empty(path: Path | None, encoding: str | None, progress: Progress) -> File:
    """A file that was added or deleted has nothing on one side."""
    if path is None:
        return File(Document(), TextFile(Path()))
    return File.read(path, encoding, progress)


def errors_in(files: Files) -> list[Diagnostic]:
    return files.placed([*files.include_errors(), *files.document.errors()])
