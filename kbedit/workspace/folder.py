"""The guard on writing outside a base's folder, where its includes and links may lead."""

import errno
from pathlib import Path

from kbedit.files.disk import real_path


class OutsideFolder(PermissionError):
    """Writing `filename` needs the user's word, since it is not in `folder`."""

    def __init__(self, target: Path, folder: Path, remedy: str = "pass allow_outside=True") -> None:
        cause = f"it is outside {folder}, so nothing was written; to write it, {remedy}"
        super().__init__(errno.EACCES, cause, str(target))
        self.target, self.folder = target, folder


def check_inside(path: Path, named: Path) -> None:
    """Raise OutsideFolder unless `path` leads into the folder of the file that the user `named`."""
    target, folder = real_path(path), real_path(named.parent)
    is_stream = path == named and path.is_relative_to("/dev")  # /dev/stdout is a link
    if not (is_stream or target.is_relative_to(folder)):
        raise OutsideFolder(target, folder)
