"""Saving a base's main file in another place, so that its includes still hold."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from kbedit.files.text_file import DoesNotFit, TextFile
from kbedit.language import edits
from kbedit.language.document.document import Edit, Entry
from kbedit.language.syntax.statements import Include, Statement
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.includes import identity


def destinations(files: Files, path: Path, force: bool = False) -> dict[File, Path]:
    """The files to save, in order, for the main one to be at `path` and no edit to be lost."""
    main, copies = files.main, _copies(files, path, force)
    others = {
        file: file.disk.path
        for file in files.unsaved()
        if file is not main and file.has_place and file not in copies
    }
    return {main: path} | others if main.modified or path != main.path or not others else others


def is_in_one_folder(files: Files) -> bool:
    """Whether the base can be copied whole, since no file is outside the main one's folder."""
    folder = files.main.disk.path.parent
    return all(_inside(folder, file) is not None for file in files.members)


def save_main(files: Files, path: Path, encoding: str | None, force: bool) -> Edit:
    """Returns an edit of the main file's `include` lines, which is in what was saved already.

    Included files stay where they are, but for `_copies`. Raises as `File.save` does.
    """
    main, others = files.main, files.members[1:]
    places = {file: file.disk.path for file in others}
    copies = _copies(files, path, force)
    places |= copies
    if identity(path) in map(identity, places.values()):
        raise FileExistsError(errno.EEXIST, "the base includes a file of this name", str(path))
    for file in copies:
        there = TextFile(places[file]).as_now()
        if there.fingerprint not in (None, file.disk.fingerprint):
            cause = f"another {file.name} is in that folder, where the base's own would go"
            raise FileExistsError(errno.EEXIST, cause, str(there.path))
        file.check(places[file], encoding)

    changes: dict[Entry, str | Statement] = {}
    for entry in main.document:
        if not isinstance(entry.statement, Include) or "\0" in entry.statement.path:
            continue
        written = entry.statement.path.replace("\\", "/")
        if (target := files.inclusion.targets.get(entry)) in places:
            place = places[target]
        elif main.has_place:  # the line is switched off, or its file is missing for now
            place = main.disk.path.parent / written
        else:
            continue
        if identity(path.parent / written) != identity(place):
            changes[entry] = Include(_path_from(path.parent, place))
    edit, draft = edits.replace_many(main.document, changes), main.document
    if edit:
        (draft := draft.copy()).apply(edit)
    for file in copies:
        places[file].parent.mkdir(parents=True, exist_ok=True)
        file.save(places[file], encoding)
    main.save(path, encoding, force, draft.text)
    return edit


def _copies(files: Files, path: Path, force: bool) -> dict[File, Path]:
    """The included files that go with the main one, and where.

    A sample's have no place yet. Any base's go if an edited one cannot be saved where it is.
    """
    others, folder = files.members[1:], files.main.disk.path.parent
    goes_whole = (
        identity(path.parent) != identity(folder)
        and is_in_one_folder(files)
        and any(file.modified and _is_refused(file, force) for file in others)
    )
    return {
        file: path.parent / inside
        for file in others
        if (goes_whole or file.is_copy) and (inside := _inside(folder, file))
    }


def _is_refused(file: File, force: bool) -> bool:
    try:
        with suppress(DoesNotFit):  # which no other place would mend
            file.check(force=force)
    except OSError:
        return True
    return False


def _inside(folder: Path, file: File) -> Path | None:
    path, folder = (Path(os.path.normpath(each.absolute())) for each in (file.disk.path, folder))
    return path.relative_to(folder) if path.is_relative_to(folder) else None


def _path_from(folder: Path, target: Path) -> str:
    try:
        return Path(os.path.relpath(target.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return target.resolve().as_posix()
