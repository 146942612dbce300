"""Where each file goes when a base is saved, so that a new name never changes the original."""

import errno
import os
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from kbedit.files.disk import bytes_if_any, path_from, real_path
from kbedit.language import edits
from kbedit.language.document.document import Edit, Entry
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.statements import Include, Statement
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.includes import identity
from kbedit.workspace.saving import Save

_Moves = Mapping[Hashable, Path]  # the place of each copy, by the identity of its original


def plan_save(files: Files, path: Path, rewrite_main: bool = False) -> Save:
    """Plan the save that puts the main file at `path` and loses no edit. Nothing is written.

    An included file that the base shares with the one that it was saved from is never written:
    it is copied, and the lines that include it are rewritten.
    """
    main = files.main
    is_on_disk = main.has_place or main.is_copy
    is_new_name = is_on_disk and real_path(path) != real_path(main.disk.path)
    if is_on_disk and not is_new_name:
        path = main.disk.path  # a link in another folder would look for the includes there
    elif identity(path) in map(identity, files.ever_included):
        raise FileExistsError(errno.EEXIST, "the base includes a file of this name", str(path))
    save = Save(path, shared=set(files.ever_included if is_new_name else files.shared))

    unsaved = files.unsaved()
    set_aside = [file for file in unsaved if file not in files.members]
    included = [file for file in files.inclusion.ranked if file is not main]
    goes_whole = real_path(path.parent) != real_path(main.disk.path.parent) and any(
        file is not main and real_path(file.disk.path) in save.shared for file in unsaved
    )
    moved: dict[Hashable, Path] = {}
    for file in (*set_aside, *included):  # each comes after those that it includes
        old = file.disk.path
        edit = _include_edit(file, old, moved)
        goes_along = (goes_whole or file.is_copy) and _inside(main, file) is not None
        if not (file.modified or edit or goes_along):
            continue
        if real_path(old) in save.shared or (file.is_copy and main.has_place):
            place = next(p for p in _places(main, file, path) if _is_free(p, file, save, moved))
            moved[identity(old)] = place
            edit = _include_edit(file, place, moved)
            if place.exists():
                save.shared.add(real_path(place))
        save.places[file], save.edits[file] = moved.get(identity(old), old), edit
    edit = _include_edit(main, path, moved)
    if edit or main.modified or path != main.path or rewrite_main or not save.places:
        save.places[main], save.edits[main] = path, edit
    return save


def _places(main: File, file: File, path: Path) -> Iterator[Path]:
    """Yield the places for a copy of an included file, best first."""
    yield path.parent / (_inside(main, file) or file.name)
    stem = f"{path.stem}-{file.disk.path.stem.removeprefix(f'{main.disk.path.stem}-')}"
    yield path.parent / f"{stem}.kb"
    yield from (path.parent / f"{stem}-{number}.kb" for number in count(2))


def _is_free(place: Path, file: File, save: Save, moved: _Moves) -> bool:
    """Whether a copy can go there: nothing is there yet, or the very same text is."""
    real = real_path(place)
    taken = {str(real_path(each)).casefold() for each in (save.path, *save.places.values())}
    if real in save.shared or str(real).casefold() in taken or place.is_symlink():
        return False
    if not real.is_relative_to(real_path(save.path.parent)):
        return False
    if not place.exists():
        return True
    with suppress(OSError, KBError):
        text = file.text_after(_include_edit(file, place, moved))
        return bytes_if_any(place) == file.disk.prepare(text, place, None, force=True)[1]
    return False


def _include_edit(file: File, place: Path, moved: _Moves) -> Edit:
    """Return the edit that keeps a file's includes true at `place`, once others have `moved`."""
    if place == file.disk.path and not moved:
        return Edit()
    changes: dict[Entry, str | Statement] = {}
    for entry in file.document:
        if not isinstance(entry.statement, Include) or "\0" in entry.statement.path:
            continue
        written = entry.statement.path.replace("\\", "/")
        named = file.disk.path.parent / written
        target = moved.get(identity(named), named)
        if target is named and not (file.has_place or os.path.lexists(named)):
            continue  # a file with no place yet cannot say where a missing one should be
        if real_path(place.parent / written) != real_path(target):
            changes[entry] = Include(path_from(place.parent, target))
    return edits.replace_many(file.document, changes)


def _inside(main: File, file: File) -> Path | None:
    """Return the path of an included file within the main one's folder, if it is there."""
    paths = file.disk.path, main.disk.path.parent
    path, folder = (Path(os.path.normpath(each.absolute())) for each in paths)
    return path.relative_to(folder) if path.is_relative_to(folder) else None
