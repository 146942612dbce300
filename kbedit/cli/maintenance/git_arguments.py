"""What `git difftool` and an external diff driver hand to `kbedit diff`."""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kbedit.workspace.includes import SUFFIX

# path old-file old-hash old-mode new-file new-hash new-mode, and for a rename new-path and a text
_DRIVER_COUNTS = (7, 9)
_MODE = re.compile(r"[0-7]{6}|\.")
_COPY_PREFIX = re.compile(r"^[0-9A-Za-z]{6}_")  # older versions of git put it before the name


class Sides(NamedTuple):
    old: Path | None  # None if there is no such file on that side
    new: Path | None
    home: Path | None = None  # where the file belongs in the working tree


def is_under_git() -> bool:
    return "GIT_DIFF_PATH_COUNTER" in os.environ


def from_driver(words: list[str]) -> Sides | None:
    if len(words) in _DRIVER_COUNTS and _MODE.fullmatch(words[3]) and _MODE.fullmatch(words[6]):
        return Sides(_side(words[1]), _side(words[4]), Path(words[7] if words[7:] else words[0]))
    return None


def from_pair(old: str, new: str) -> Sides:
    """`difftool -x` names the file in $BASE. A tool set up by its `cmd` is told only the copies."""
    sides = Sides(_side(old), _side(new))
    if not is_under_git():
        return sides
    if base := os.environ.get("BASE"):
        return sides._replace(home=Path(base))
    paths = [each for each in (sides.new, sides.old) if each]
    home = next((each for each in paths if not each.is_absolute()), None)
    return sides._replace(home=home or next(_tracked_like(paths[0].name), None))


def from_folders(old: Path, new: Path) -> list[Sides]:
    """The .kb files under either. With --dir-diff these hold just the files that changed."""
    found = {
        path.relative_to(folder)
        for folder in (old, new)
        for path in folder.rglob("*")
        if path.suffix.lower() == SUFFIX and path.is_file()
    }
    return [Sides(_if_there(old / name), _if_there(new / name), name) for name in sorted(found)]


def working_tree() -> Path | None:
    """Of the repository for which git is comparing two folders."""
    tree = os.environ.get("GIT_WORK_TREE")
    return Path(tree) if tree and "GIT_DIFFTOOL_DIRDIFF" in os.environ else None


def _if_there(path: Path) -> Path | None:
    return path if path.is_file() else None


def _side(word: str) -> Path | None:
    return None if word in ("/dev/null", "nul", os.devnull) else Path(word)


def _tracked_like(name: str) -> Iterator[Path]:
    """The one tracked file that a copy of this name can be of."""
    listing = subprocess.run(["git", "ls-files", "-z"], capture_output=True, check=False).stdout
    paths = (Path(os.fsdecode(each)) for each in listing.split(b"\0") if each)
    alike = [path for path in paths if path.name in (name, _COPY_PREFIX.sub("", name))]
    yield from alike if len(alike) == 1 else ()
