"""The bytes of users' files. A save leaves either the old file or the new one."""

import errno
import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kbedit import limits
from kbedit.files.permissions import copy_permissions
from kbedit.language.syntax.diagnostics import refusal

FilePath = str | os.PathLike[str]
Content = bytes | Callable[[BinaryIO], None]  # or what writes them, if they are too many to hold

_SECONDS_BETWEEN_TRIES = (0.01, 0.05, 0.1, 0.25, 0.5, 1.0)


def read_bytes(path: FilePath) -> bytes:
    """Raises OSError, or KBError for a file past the limit."""
    with Path(path).open("rb") as file:
        is_too_large = os.fstat(file.fileno()).st_size > limits.MAX_FILE_BYTES
        data = b"" if is_too_large else file.read(limits.MAX_FILE_BYTES + 1)  # a pipe has no size
    if is_too_large or len(data) > limits.MAX_FILE_BYTES:
        raise refusal(f"a file may have at most {limits.MAX_FILE_BYTES:,} bytes")
    return data


def bytes_if_any(path: Path) -> bytes | None:
    """Return the bytes of a plain file, or None if none is there."""
    with suppress(FileNotFoundError):
        return read_bytes(path) if path.is_file() else None
    return None


def fingerprint(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def real_path(path: FilePath) -> Path:
    """Return where a path leads, through any links, whether or not a file is there."""
    return Path(os.path.realpath(path))


def path_from(folder: Path, target: Path) -> str:
    """Return the way from a folder to a file, with forward slashes."""
    try:
        return Path(os.path.relpath(real_path(target), real_path(folder))).as_posix()
    except ValueError:  # on another drive
        return real_path(target).as_posix()


def write_atomically(path: FilePath, data: Content | str, private: bool = False) -> None:
    """Text is written as UTF-8. On OSError, which names `path`, the old file is intact."""
    content = data.encode() if isinstance(data, str) else data
    with naming_in_errors(path):
        if Path(path).exists() and not Path(path).is_file():
            with Path(path).open("wb") as file:  # a pipe or a device must not be replaced by a file
                _write(file, content)
            return
        target = real_path(path)
        staged = staging_path(target, new_token())
        try:
            stage(target, staged, content, private)
            install(target, staged, content, private)
        finally:
            remove(staged)


@contextmanager
def naming_in_errors(path: FilePath) -> Iterator[None]:
    """Have an OSError name the user's file, and not a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def check_writable(path: Path) -> None:
    """Replacing a file needs only its folder's permission, so the system would not object."""
    if not path.is_file():
        return
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "The file is read-only", str(path))
    if not os.access(path.resolve().parent, os.W_OK):
        raise PermissionError(errno.EACCES, "Its folder is read-only", str(path))


def new_token() -> str:
    return os.urandom(6).hex()


def staging_path(target: Path, token: str) -> Path:
    """Return where a file's new text waits. Long names that begin alike still get one each."""
    name = target.name
    if len(name) > 40:
        name = name[:32] + hashlib.sha256(os.fsencode(name)).hexdigest()[:8]
    return target.with_name(f".{name}.{token}.tmp")


def stage(target: Path, staged: Path, content: Content, private: bool = False) -> None:
    """Write the new text of `target` to the new file `staged`."""
    check_writable(target)
    mode = 0o600 if private or target.exists() else 0o666  # private text is never open to others
    with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        write_through(file, content)


def install(target: Path, staged: Path, content: Content, private: bool = False) -> None:
    """Put the staged text in place. The caller removes `staged`, if it is still there."""
    if private or not target.exists() or copy_permissions(target, staged):
        replace(staged, target)
    else:
        # Meanwhile the staged file is the whole copy.
        _overwrite(target, staged.read_bytes() if callable(content) else content)
    sync_folder(target.parent)


def replace(source: Path, target: Path) -> None:
    _retry(lambda: source.replace(target))


def remove(path: Path) -> None:
    _retry(lambda: path.unlink(missing_ok=True))


def _retry(act: Callable[[], object]) -> None:
    """Windows refuses to replace or remove a file for as long as a scanner has it open."""
    for seconds in _SECONDS_BETWEEN_TRIES:
        with suppress(PermissionError):
            act()
            return
        time.sleep(seconds)
    act()


def _overwrite(target: Path, content: bytes) -> None:
    """For someone else's file, which would change hands if it were replaced."""
    old = target.read_bytes()
    try:
        with target.open("r+b") as file:
            write_through(file, content)
    except BaseException:
        with target.open("r+b") as file:
            write_through(file, old)  # needs no more room than it had
        raise


def _write(file: BinaryIO, content: Content) -> None:
    content(file) if callable(content) else file.write(content)


def write_through(file: BinaryIO, content: Content) -> None:
    """Write, and wait until the bytes are on the disk."""
    _write(file, content)
    file.truncate()
    file.flush()
    os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Makes the new name survive a power cut, on systems that let a folder be opened."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
