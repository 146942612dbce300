"""Reading and writing users' files. A save leaves either the old file or the new one."""

import codecs
import errno
import math
import os
import stat
from contextlib import suppress
from pathlib import Path

from kbedit import limits
from kbedit.language.document.document import BYTE_ORDER_MARK, Document
from kbedit.language.syntax.diagnostics import naming_file, refusal
from kbedit.progress import Progress, quietly

FilePath = str | os.PathLike[str]


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252 as text, without a byte order mark. Raises KBError."""
    import charset_normalizer  # slow to import, and `import kbedit` has no need of it

    readings = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=math.inf,  # rules are full of symbols, which the library takes for noise
        preemptive_behaviour=False,  # or a comment that names an encoding would decide
    )
    # Its own ranking goes by likeness to prose, and reads the UTF-8 of `a → b` as `a â†’ b`.
    best = min(readings, key=lambda text: "utf_8" not in text.could_be_from_charset, default=None)
    if best is None:
        raise refusal("this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    text = str(best)
    if text.count("\0") > len(text) / 10:
        raise refusal("this is binary, or UTF-16 with no byte order mark; save it as UTF-8")
    return text


def read_bytes(path: FilePath) -> bytes:
    """Raises OSError, or KBError for a file past the limit."""
    with Path(path).open("rb") as file:
        is_too_large = os.fstat(file.fileno()).st_size > limits.MAX_FILE_BYTES
        data = b"" if is_too_large else file.read(limits.MAX_FILE_BYTES + 1)  # a pipe has no size
    if is_too_large or len(data) > limits.MAX_FILE_BYTES:
        raise refusal(f"a file may have at most {limits.MAX_FILE_BYTES:,} bytes")
    return data


def read_text(path: FilePath) -> tuple[str, bool]:
    """And whether it has UTF-8's byte order mark. Raises OSError, or KBError if it is not text."""
    with naming_file(path):
        data = read_bytes(path)
        return decode(data).removeprefix(BYTE_ORDER_MARK), data.startswith(codecs.BOM_UTF8)


def read_document(path: FilePath, progress: Progress = quietly) -> Document:
    """Raises as `read_text` does. Bad lines stay in the document."""
    text, has_mark = read_text(path)
    document = Document(text, progress)
    document.has_byte_order_mark = has_mark
    return document


def save_document(document: Document, path: FilePath) -> None:
    # Half a surrogate pair can be pasted in. It is no character, and must not prevent a save.
    write_atomically(path, document.marked_text.encode("utf-8", "backslashreplace"))


def write_atomically(path: FilePath, data: bytes | str) -> None:
    """Text is written as UTF-8. On OSError, which names `path`, the old file is intact."""
    content = data.encode() if isinstance(data, str) else data
    try:
        old = Path(path).stat() if Path(path).exists() else None
        if old is not None and not stat.S_ISREG(old.st_mode):
            Path(path).write_bytes(content)  # a pipe or a device must not be replaced by a file
            return
        target = Path(os.path.realpath(path))
        if old is not None and not (old.st_mode & 0o222 and os.access(target, os.W_OK)):
            # Replacing needs only the folder's permission, so the system would not object.
            raise PermissionError(errno.EACCES, "The file is read-only")
        _replace(target, content, old)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _replace(target: Path, content: bytes, old: os.stat_result | None) -> None:
    temporary = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    mode = 0o666 if old is None else 0o600  # a private file's text is never open to others
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if old is not None:
            _copy_permissions(old, temporary)
        temporary.replace(target)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    _sync_folder(target.parent)


def _copy_permissions(old: os.stat_result, path: Path) -> None:
    # Only root may give a file away, and some file systems have no permissions at all.
    if hasattr(os, "chown"):
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(path, owner, group)
    with suppress(OSError):
        path.chmod(stat.S_IMODE(old.st_mode))


def _sync_folder(folder: Path) -> None:
    """Makes the new name survive a power cut, on systems that let a folder be opened."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
