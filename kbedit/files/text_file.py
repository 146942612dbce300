"""A file as it was read, so that a save keeps its encoding and loses nobody else's changes."""

import errno
import re
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from kbedit.files.decoding import STRAY_BYTE, UTF_8, codec, decode_text, encoding_named, is_unicode
from kbedit.files.disk import FilePath, bytes_if_any, check_writable, fingerprint, read_bytes
from kbedit.files.journal import finish_interrupted_save
from kbedit.language.syntax.diagnostics import Diagnostic, KBError, naming_file
from kbedit.language.syntax.lines import span_in_line

_HALF_A_PAIR = re.compile("[\ud800-\udc7f\udd00-\udfff]")


class FileChanged(OSError):
    """Another program wrote the file after it was read."""


class DoesNotFit(KBError):
    """The text has a character that the file's encoding lacks."""


@dataclass(frozen=True, slots=True)
class TextFile:
    """`TextFile(path)` is a file that does not exist yet."""

    path: Path
    encoding: str = UTF_8
    has_mark: bool = False  # a byte order mark
    fingerprint: str | None = None  # of the bytes last read or saved
    notice: Diagnostic | None = field(default=None, compare=False)  # on the encoding, to be shown

    @classmethod
    def read(cls, path: FilePath, encoding: str | None = None) -> tuple["TextFile", str]:
        """Return the file and its text, after finishing any interrupted save of its base.

        Raises OSError, or KBError if it is not text or that save cannot be finished.
        """
        finish_interrupted_save(Path(path))
        with naming_file(path):
            data = read_bytes(path)
            text, used, has_mark, notice = decode_text(data, encoding)
        notice = notice and notice.in_file(path)
        return cls(Path(path), used, has_mark, fingerprint(data), notice), text

    def read_again(self, encoding: str | None = None) -> tuple["TextFile", str]:
        """A doubtful encoding that the user has chosen or let stand is not guessed afresh."""
        is_doubtful = self.notice is not None or not is_unicode(self.encoding)
        return self.read(self.path, self.encoding if is_doubtful else encoding)

    def has_changed(self) -> bool:
        """Whether the path now holds other bytes. A file that has gone has nothing to lose."""
        return self.as_now().fingerprint not in (self.fingerprint, None)

    def as_now(self) -> "TextFile":
        """As if it had just been read, so that saving replaces what is there now."""
        return replace(self, fingerprint=fingerprint(bytes_if_any(self.path)))

    def prepare(
        self, text: str, target: Path, encoding: str | None = None, force: bool = False
    ) -> tuple["TextFile", bytes]:
        """Return the file as it will be with this text at `target`, and the bytes to write.

        Raises FileChanged unless forced, DoesNotFit, or OSError if it may not be written.
        """
        saved = replace(self, path=target)
        if encoding is not None and (name := encoding_named(encoding)) != self.encoding:
            saved = TextFile(target, name, has_mark=is_unicode(name) and name != UTF_8)
        data = saved._encoded(text, keeps_strays=saved.encoding == self.encoding)
        if saved.encoding == self.encoding and not is_unicode(self.encoding):
            data = _spelled_as_before(data, bytes_if_any(self.path) or b"", self.encoding)
        is_here = target.exists() and self.path.exists() and target.samefile(self.path)
        if is_here and not force and self.has_changed() and bytes_if_any(target) != data:
            cause = "it was changed by another program after it was read, so it was not saved"
            raise FileChanged(errno.EEXIST, cause, str(target))
        check_writable(target)
        return replace(saved, fingerprint=fingerprint(data)), data

    def _encoded(self, text: str, keeps_strays: bool) -> bytes:
        # Half a surrogate pair can be pasted in. It is no character, and must not prevent a save.
        text = _HALF_A_PAIR.sub(lambda half: ascii(half[0])[1:-1], text)
        errors = "surrogateescape" if keeps_strays else "strict"
        try:
            return codec(self.encoding).encode("\ufeff" * self.has_mark + text, errors)[0]
        except UnicodeEncodeError as error:
            start = error.start - self.has_mark
        if STRAY_BYTE.match(text[start]):
            what = f"the stray byte 0x{ord(text[start]) & 0xFF:X}"
        else:
            what = f"“{text[start]}”"
        remedy = "delete it" if is_unicode(self.encoding) else "save the file as UTF-8"
        cause = f"{what} cannot be written in {self.encoding}; {remedy}"
        place = span_in_line(text, start, start + 1)
        raise DoesNotFit([Diagnostic(*place, "error", cause, path=str(self.path))])


def _spelled_as_before(new: bytes, old: bytes, encoding: str) -> bytes:
    """Some encodings have two spellings of a character. Unchanged lines keep the one they had."""
    decode = codec(encoding).decode
    spellings: dict[str, deque[bytes]] = defaultdict(deque)
    for line in old.splitlines():
        with suppress(UnicodeError):
            spellings[decode(line, "surrogateescape")[0]].append(line)
    lines = []
    for line in new.splitlines(keepends=True):
        body = line.rstrip(b"\r\n")
        known = spellings.get(decode(body, "surrogateescape")[0])
        lines.append(known.popleft() + line[len(body) :] if known else line)
    return b"".join(lines)
