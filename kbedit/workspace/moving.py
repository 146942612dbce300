"""Saving a base's main file in another place, so that its includes still hold."""

import errno
import os
from pathlib import Path

from kbedit.language import edits
from kbedit.language.document.document import Edit, Entry
from kbedit.language.syntax.statements import Include, Statement
from kbedit.text_file import TextFile
from kbedit.workspace.files import Files
from kbedit.workspace.includes import identity


def save_main(files: Files, path: Path, encoding: str | None, force: bool) -> Edit:
    """Returns an edit of the main file's `include` lines, which is in what was saved already.

    Included files stay where they are. Copies, which have no place yet, go with the main file.
    Raises as `File.save` does.
    """
    main, others = files.main, files.members[1:]
    old_folder = main.disk.path.parent
    places = {file: file.disk.path for file in others}
    copies = [file for file in others if file.is_copy]
    places |= {file: path.parent / file.disk.path.relative_to(old_folder) for file in copies}
    if identity(path) in map(identity, places.values()):
        raise FileExistsError(errno.EEXIST, "the base includes a file of this name", str(path))
    for file in copies:
        there = TextFile(places[file]).as_now()
        if there.fingerprint not in (None, file.disk.fingerprint):
            cause = f"another {file.name} is in that folder, where the base's own would go"
            raise FileExistsError(errno.EEXIST, cause, str(there.path))

    changes: dict[Entry, str | Statement] = {}
    for entry, written in main.includes():
        target = files.inclusion.targets.get(entry)
        if target in places and identity(path.parent / written.replace("\\", "/")) != identity(
            places[target]
        ):
            changes[entry] = Include(_path_from(path.parent, places[target]))
    edit, draft = edits.replace_many(main.document, changes), main.document
    if edit:
        (draft := draft.copy()).apply(edit)
    for file in copies:
        places[file].parent.mkdir(parents=True, exist_ok=True)
        file.save(places[file])
    main.save(path, encoding, force, draft.text)
    return edit


def _path_from(folder: Path, target: Path) -> str:
    try:
        return Path(os.path.relpath(target.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return target.resolve().as_posix()
