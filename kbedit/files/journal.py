"""Saving several files as one, so that no failure leaves some of them old and others new.

Every new text is first staged beside its file. A journal beside the main file then lists them, the
files are replaced, and the journal is removed. While the journal exists, each file that it lists
is either new already, or old with its new text staged, so the next load can finish the save.
"""

import errno
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kbedit.files import disk
from kbedit.language.syntax.diagnostics import KBError, naming_file, refusal


class PartlySaved(OSError):
    """A save failed and could not be taken back. Its journal is left for the next load."""


class _Replacement(NamedTuple):
    """One file of a save, with its fingerprints before and after. A new file has no old one."""

    target: Path
    staged: Path
    old: str | None
    new: str | None


def write_together(main: Path, contents: Mapping[Path, bytes]) -> None:
    """Write files of the base at `main`. Any OSError but PartlySaved leaves them as they were."""
    if len(contents) < 2:
        for path, content in contents.items():
            disk.write_atomically(path, content)
        return
    journal, token = _journal_of(main), disk.new_token()
    replacements: dict[Path, _Replacement] = {}
    before: dict[Path, bytes | None] = {}
    try:
        for path, content in contents.items():
            with disk.naming_in_errors(path):
                if path.exists() and not path.is_file():
                    raise OSError(errno.EINVAL, "It is not a plain file")
                target = disk.real_path(path)
                before[path] = old = disk.bytes_if_any(target)
                staged = disk.staging_path(target, token)
                fingerprints = disk.fingerprint(old), disk.fingerprint(content)
                replacements[path] = _Replacement(target, staged, *fingerprints)
                disk.stage(target, staged, content)
                disk.sync_folder(target.parent)
        with disk.naming_in_errors(main):
            _write_journal(journal, token, replacements.values())
    except BaseException:
        _remove(each.staged for each in replacements.values())
        raise
    try:
        for path, each in replacements.items():
            with disk.naming_in_errors(path):
                _install(each, contents[path])
    except BaseException as error:
        try:
            for path, each in replacements.items():
                _take_back(each, before[path], contents[path])
            disk.remove(journal)
        except OSError as failure:
            cause = f"{failure.strerror}. The save stopped part way; open the base to finish it"
            raise PartlySaved(failure.errno, cause, str(main)) from error
        _remove(each.staged for each in replacements.values())
        raise
    _remove([journal, *(each.staged for each in replacements.values())])


def finish_interrupted_save(main: Path) -> None:
    """Finish the save of the base at `main` that was cut short, if any, or raise KBError.

    A journal may have come from a stranger. So it is obeyed only if it was made where it lies, and
    only for the base's kind of file, in its own folder, that is still as the save found it.
    """
    journal = _journal_of(main)
    if not os.path.lexists(journal):
        return
    try:
        replacements = _read_journal(journal)
        is_void = all(map(_left_no_trace, replacements))
        due = (
            {} if is_void else {r.target: _text_due(r, disk.real_path(main)) for r in replacements}
        )
        for target, content in due.items():
            if content is not None:
                disk.write_atomically(target, content)
    except (OSError, ValueError, KBError) as error:
        if not os.path.lexists(journal):  # another program was still saving, and has now done
            return
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else error
        with naming_file(main):
            raise refusal(
                f"a save was interrupted and cannot be finished, since {cause}. Some files may be "
                "old and others new. Any text that was not saved is beside its file, in "
                f".NAME.….tmp: put in place what you want of it, and then delete {journal}"
            ) from None
    staged = (each.staged for each in replacements if each.staged.is_relative_to(journal.parent))
    _remove([journal, *staged])


def _journal_of(main: Path) -> Path:
    real = disk.real_path(main)
    return real.parent / f".{real.name[:60]}.saving"


def _write_journal(journal: Path, token: str, replacements: Iterable[_Replacement]) -> None:
    files = [(disk.path_from(journal.parent, r.target), r.old, r.new) for r in replacements]
    staged = disk.staging_path(journal, token)
    try:
        with staged.open("xb") as file:
            record = {"inode": os.fstat(file.fileno()).st_ino, "token": token, "files": files}
            disk.write_through(file, json.dumps(record).encode())
        disk.replace(staged, journal)
    finally:
        _remove([staged])
    disk.sync_folder(journal.parent)


def _read_journal(journal: Path) -> list[_Replacement]:
    """Raises ValueError unless it names its own inode, which no sender can foresee, and is ours."""
    status = journal.lstat()
    is_ours = not hasattr(os, "geteuid") or status.st_uid == os.geteuid()
    if is_ours and journal.is_file() and not journal.is_symlink():
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            record = json.loads(disk.read_bytes(journal))
            if status.st_ino and record["inode"] == status.st_ino:
                found = []
                for name, old, new in record["files"]:
                    target = disk.real_path(journal.parent / name)
                    staged = disk.staging_path(target, record["token"])
                    found.append(_Replacement(target, staged, old, new))
                return found
    raise ValueError("its record was not made by you in this folder")


def _left_no_trace(each: _Replacement) -> bool:
    is_old = disk.fingerprint(disk.bytes_if_any(each.target)) == each.old
    return is_old and not each.staged.exists()


def _text_due(each: _Replacement, main: Path) -> bytes | None:
    """Return the text that is still to be put in place, if any. Raises ValueError if none may."""
    # Read in this order, so that a file which another program replaces meanwhile counts as done.
    content = None if each.staged.is_symlink() else disk.bytes_if_any(each.staged)
    now = disk.fingerprint(disk.bytes_if_any(each.target))
    if now == each.new or (content is None and now != each.old):
        return None
    if not each.target.is_relative_to(main.parent):
        raise ValueError(f"{each.target} is outside the base's folder")
    if each.target != main and each.target.suffix.lower() != ".kb":
        raise ValueError(f"{each.target} is not a .kb file")
    if now != each.old:
        raise ValueError(f"{each.target} has changed since")
    if disk.fingerprint(content) != each.new:
        raise ValueError(f"the new text of {each.target} is missing")
    return content


def _install(each: _Replacement, content: bytes) -> None:
    try:
        disk.install(each.target, each.staged, content)
    except FileNotFoundError:
        if disk.bytes_if_any(each.target) != content:  # or else a load has finished the save
            raise


def _take_back(each: _Replacement, old: bytes | None, new: bytes) -> None:
    if old == new or disk.bytes_if_any(each.target) != new:
        return
    if not each.staged.exists():  # staged again, so that a kill now leaves a save to finish
        disk.stage(each.target, each.staged, new)
    if old is None:
        disk.remove(each.target)
    else:
        disk.write_atomically(each.target, old)


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            disk.remove(path)
