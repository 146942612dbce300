"""What `git difftool` and an external diff driver hand to `kbedit diff`, and what they omit."""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kbedit.workspace.includes import SUFFIX

# path old-file old-hash old-mode new-file new-hash new-mode, and for a rename new-path and a text
_DRIVER_COUNTS = (7, 8, 9)
_MODE = re.compile(r"[0-7]{6}|\.")
_LINK_MODE = "120000"
_COPY_PREFIX = re.compile(r"^[0-9A-Za-z]{6}_")  # older versions of git put it before the name
_LINK_TO_A_BASE = re.compile(rb'[^\n\r#"\0]+\.kb', re.IGNORECASE)  # which is no valid base
_LONGEST_LINK = 4096


class Side(NamedTuple):
    """One version of a file."""

    path: Path | None  # None if there is no such file on this side
    home: Path | None = None  # where this version belongs in the working tree
    is_link: bool = False  # git's copy of a link is a plain file that holds the target's path

    def link_target(self) -> str | None:
        """Only a driver is told which copies are of links, so others are known by their text."""
        path, home = self.path, self.home
        if not (path and home and (self.is_link or is_under_git() or working_tree())):
            return None
        if not path.is_file() or path.stat().st_size > _LONGEST_LINK:
            return None
        data = path.read_bytes().removesuffix(b"\n")  # which --dir-diff adds
        text = os.fsdecode(data)
        is_as_now = home.is_symlink() and str(home.readlink()) == text
        return text if self.is_link or is_as_now or _LINK_TO_A_BASE.fullmatch(data) else None


class Sides(NamedTuple):
    old: Side
    new: Side


def is_under_git() -> bool:
    return "GIT_DIFF_PATH_COUNTER" in os.environ


def with_dashes_guarded(words: list[str]) -> list[str]:
    """Put ./ before each file name that would pass for an option. Git gives no `--`."""
    counts = (n for n in _DRIVER_COUNTS if n <= len(words) and from_driver(words[-n:]))
    start = len(words) - next(counts, 0)

    def is_file(at: int, word: str) -> bool:
        is_base = word.lower().endswith(SUFFIX) and "=" not in word
        return at >= start or is_base or (is_under_git() and os.path.lexists(word))

    return [
        f"./{word}" if word.startswith("-") and is_file(at, word) else word
        for at, word in enumerate(words)
    ]


def from_driver(words: list[str]) -> Sides | None:
    if len(words) in _DRIVER_COUNTS and _MODE.fullmatch(words[3]) and _MODE.fullmatch(words[6]):
        new_name = words[7] if words[7:] else words[0]
        return Sides(
            Side(_path(words[1]), Path(words[0]), words[3] == _LINK_MODE),
            Side(_path(words[4]), Path(new_name), words[6] == _LINK_MODE),
        )
    return None


def from_pair(old: str, new: str) -> Sides:
    """`difftool -x` names the file in $BASE. A tool set up by its `cmd` is told only the copies."""
    paths = [each for each in (_path(new), _path(old)) if each]
    if not is_under_git():
        home = None
    elif base := os.environ.get("BASE"):
        home = Path(base)
    else:
        home = next((each for each in paths if not each.is_absolute()), None)
        home = home or next(_tracked_like(paths[0].name), None)
    return Sides(Side(_path(old), home), Side(_path(new), home))


def from_folders(old: Path, new: Path) -> dict[Path, Sides]:
    """The .kb files under either. With --dir-diff these hold just the files that changed."""
    found = {
        path.relative_to(folder)
        for folder in (old, new)
        for path in folder.rglob("*")
        if path.suffix.lower() == SUFFIX and path.is_file()
    }

    def side(folder: Path, name: Path) -> Side:
        path = folder / name
        return Side(path if path.is_file() else None, (working_tree() or folder) / name)

    return {name: Sides(side(old, name), side(new, name)) for name in sorted(found)}


def working_tree() -> Path | None:
    """Return the top of the repository for which git is comparing two folders."""
    tree = os.environ.get("GIT_WORK_TREE")
    return Path(tree) if tree and "GIT_DIFFTOOL_DIRDIFF" in os.environ else None


def last_tracked(path: Path) -> bytes | None:
    """Return what git last had at a path that has left the working tree, as by a rename."""
    if os.path.lexists(path) or not (is_under_git() or working_tree()):
        return None
    name = "./" + Path(os.path.relpath(path, working_tree())).as_posix()

    def revisions() -> Iterator[str]:
        yield ""  # the index
        for tips in ("HEAD", "--all"):
            if commit := (_git("rev-list", "-1", tips, "--", name) or b"").decode().strip():
                yield from (commit, f"{commit}^")  # the commit may be the one that removed it

    copies = (_git("cat-file", "blob", f"{revision}:{name}") for revision in revisions())
    return next((data for data in copies if data is not None), None)


def _git(*words: str) -> bytes | None:
    """Return what the command prints, or None if it fails."""
    command = ["git", "--literal-pathspecs", *words]
    done = subprocess.run(command, cwd=working_tree(), capture_output=True, check=False)
    return None if done.returncode else done.stdout


def _path(word: str) -> Path | None:
    return None if word in ("/dev/null", "nul", os.devnull) else Path(word)


def _tracked_like(name: str) -> Iterator[Path]:
    """Yield the one tracked file that a copy of this name can be of."""
    listing = _git("ls-files", "-z") or b""
    paths = (Path(os.fsdecode(each)) for each in listing.split(b"\0") if each)
    alike = [path for path in paths if path.name in (name, _COPY_PREFIX.sub("", name))]
    yield from alike if len(alike) == 1 else ()
