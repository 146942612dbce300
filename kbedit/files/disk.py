"""The bytes of users' files. A save leaves either the old file or the new one."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from kbedit import limits
from kbedit.files.permissions import copy_permissions
from kbedit.language.syntax.diagnostics import refusal

FilePath = str | os.PathLike[str]


def read_bytes(path: FilePath) -> bytes:
    """Raises OSError, or KBError for a file past the limit."""
    with Path(path).open("rb") as file:
        is_too_large = os.fstat(file.fileno()).st_size > limits.MAX_FILE_BYTES
        data = b"" if is_too_large else file.read(limits.MAX_FILE_BYTES + 1)  # a pipe has no size
    if is_too_large or len(data) > limits.MAX_FILE_BYTES:
        raise refusal(f"a file may have at most {limits.MAX_FILE_BYTES:,} bytes")
    return data


def write_atomically(path: FilePath, data: bytes | str, private: bool = False) -> None:
    """Text is written as UTF-8. On OSError, which names `path`, the old file is intact."""
    content = data.encode() if isinstance(data, str) else data
    try:
        old = Path(path).stat() if Path(path).exists() else None
        if old is not None and not stat.S_ISREG(old.st_mode):
            Path(path).write_bytes(content)  # a pipe or a device must not be replaced by a file
            return
        check_writable(Path(path))
        _replace(Path(os.path.realpath(path)), content, old is not None, private)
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


def _replace(target: Path, content: bytes, exists: bool, private: bool) -> None:
    temporary = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    mode = 0o600 if exists or private else 0o666  # a private file's text is never open to others
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            _write(file, content)
        if private or not exists or copy_permissions(target, temporary):
            temporary.replace(target)
        else:
            _overwrite(target, content)  # meanwhile the temporary file is the whole copy
    finally:
        temporary.unlink(missing_ok=True)
    _sync_folder(target.parent)


def _overwrite(target: Path, content: bytes) -> None:
    """For someone else's file, which would change hands if it were replaced."""
    old = target.read_bytes()
    try:
        with target.open("r+b") as file:
            _write(file, content)
    except BaseException:
        with target.open("r+b") as file:
            _write(file, old)  # needs no more room than it had
        raise


def _write(file: BinaryIO, content: bytes) -> None:
    file.write(content)
    file.truncate()
    file.flush()
    os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    """Makes the new name survive a power cut, on systems that let a folder be opened."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
