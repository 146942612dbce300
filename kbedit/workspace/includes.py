"""Following `include` lines to the files that they name."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import Path

from kbedit.files.disk import real_path
from kbedit.language.checks.typos import likely_meanings
from kbedit.language.document.document import Entry
from kbedit.language.syntax.diagnostics import KBError
from kbedit.workspace.file import File

SUFFIX = ".kb"


def identity(path: Path) -> Hashable:
    """Equal for all the ways to name one file: through links, or in other letter case."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


class Inclusion:
    """The files that some roots come to. Each is taken once, or its trials would count twice.

    A file that is `in_hand` is used as it stands, with its edits; any other is `read`.
    """

    def __init__(
        self, roots: Sequence[File], in_hand: Iterable[File], read: Callable[[Path], File]
    ) -> None:
        self.ranked: dict[File, None] = {}  # each after all that it includes
        self.targets: dict[Entry, File] = {}
        self.errors: dict[Entry, str] = {}
        self._read = read
        # A new base has only a name to go by, which some file on the disk may share.
        on_disk = (file for file in (*in_hand, *reversed(roots)) if file.has_place or file.is_copy)
        self._known = {identity(file.disk.path): file for file in on_disk}
        for root in roots:
            first = self._known.get(identity(root.disk.path), root) if root.has_place else root
            if first not in self.ranked:
                self._follow(first)

    def _follow(self, root: File) -> None:
        trail: dict[File, Iterator[tuple[Entry, str]]] = {root: iter(root.includes())}
        while trail:
            file = next(reversed(trail))
            if (line := next(trail[file], None)) is None:
                self.ranked[trail.popitem()[0]] = None
                continue
            entry, written = line
            try:
                target = self.targets[entry] = self._find(file.disk.path.parent, written)
            except ValueError as error:
                self.errors[entry] = str(error)
                continue
            if target in trail:
                self.errors[entry] = _circle([*trail][[*trail].index(target) :])
            elif target not in self.ranked:
                trail[target] = iter(target.includes())

    def _find(self, folder: Path, written: str) -> File:
        """Raises ValueError, with the cause."""
        if not written.lower().endswith(SUFFIX) or "\0" in written:
            raise ValueError(_not_a_base(written))
        path = folder / written.replace("\\", "/")  # so that a base from Windows opens anywhere
        if not real_path(path).name.lower().endswith(SUFFIX):  # its errors would quote the file
            raise ValueError(f"cannot include {written}: it is a link to what is not a .kb file")
        key = identity(path)
        if key not in self._known:
            tidy = Path(os.path.normpath(path))
            try:
                if not path.is_file():
                    raise ValueError(f"cannot include {written}: {_absence(path)}")
                self._known[key] = self._read(tidy if identity(tidy) == key else path)
            except OSError as error:
                raise ValueError(f"cannot read {written}: {error.strerror}") from None
            except KBError as error:
                raise ValueError(f"cannot read {written}: {error.diagnostics[0].cause}") from None
        return self._known[key]


def _circle(files: list[File]) -> str:
    if len(files) == 1:
        return f"circular include: {files[0].name} includes itself"
    rest = ", which includes ".join(file.name for file in files)
    return f"circular include: {files[-1].name} includes {rest}"


def _not_a_base(written: str) -> str:
    if not Path(written).suffix:
        return f'only a .kb file can be included; did you mean "{written}{SUFFIX}"?'
    return f'only a .kb file can be included, not "{written}"; `kbedit import` converts other kinds'


def _absence(path: Path) -> str:
    if path.exists():
        return "it is not a file"
    names = {each.name.casefold(): each.name for each in path.parent.glob(f"*{SUFFIX}")}
    wanted = path.name.casefold()
    meant = wanted if wanted in names else likely_meanings([wanted], names).get(wanted)
    hint = f"; did you mean {names[meant]}?" if meant and names[meant] != path.name else ""
    return f"there is no such file in {path.parent.resolve()}{hint}"
