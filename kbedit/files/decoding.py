"""Bytes as text, as a browser reads them. The encoding is a guess, so the result names it."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

import rs_chardet
import webencodings

from kbedit.language.syntax.diagnostics import Diagnostic, refusal
from kbedit.language.syntax.lines import span_in_line

UTF_8 = "utf-8"
_DOS = ("cp437", "cp850", "cp852")  # which spreadsheets write, and browsers do not read
_WEB = set(webencodings.LABELS.values()) - {"replacement", "x-user-defined"}
# The likeliest come first.
ENCODINGS = tuple(sorted([*_WEB, *_DOS], key=lambda it: (it[:3] != "utf", it[:3] != "win", it)))

# A byte that the encoding has no character for stands in the text as one of these.
STRAY_BYTE = re.compile("[\udc80-\udcff]")
_NOT_ASCII = re.compile(r"[^\x00-\x1a\x1c-\x7f]")
_LETTERS = r"(?:\w|[^\x00-\x7f]){0,20}"


class Decoded(NamedTuple):
    text: str  # without a byte order mark
    encoding: str  # one of ENCODINGS
    has_mark: bool
    notice: Diagnostic | None  # to show the user, if the text may not be what was meant


def decode_text(data: bytes, encoding: str | None = None) -> Decoded:
    """`encoding` is for data that is not Unicode, so one choice serves a mix of files.

    Raises KBError if the data is not text, or the encoding is unknown.
    """
    name = rs_chardet.detect_rs_enc_name(data).lower()
    if encoding is not None:
        chosen = encoding_named(encoding)
        name = chosen if name != UTF_8 or is_unicode(chosen) else name
    try:
        text, used = webencodings.decode(data, _encoding(name), "surrogateescape")
    except UnicodeDecodeError as error:
        raise refusal(f"this is not text in {error.encoding}: {error.reason}") from None
    if text.count("\0") > len(text) / 10:
        raise refusal("this is binary, or UTF-16 with no byte order mark; save it as UTF-8")
    has_mark = is_unicode(used.name) and data.startswith("\ufeff".encode(used.name))
    return Decoded(text, used.name, has_mark, _notice(text, used.name))


def encoding_named(name: str) -> str:
    """The one of ENCODINGS that browsers or Python know by this name. Raises KBError."""
    if (known := webencodings.lookup(name)) and known.name in ENCODINGS:
        return str(known.name)
    with suppress(LookupError, ValueError):
        wanted = codecs.lookup(name).name.removesuffix("-sig")
        for each in ENCODINGS:
            if codec(each).name == wanted or webencodings.LABELS.get(wanted) == each:
                return each
    raise refusal(f"there is no encoding `{name}`; choose from {', '.join(ENCODINGS)}")


def codec(encoding: str) -> codecs.CodecInfo:
    return codecs.lookup(encoding if encoding in _DOS else _encoding(encoding).codec_info.name)


def is_unicode(encoding: str) -> bool:
    return encoding.startswith("utf-")


def telling_word(text: str) -> tuple[int, str]:
    """The first word that a wrong encoding would garble, and where it starts."""
    if not (found := _NOT_ASCII.search(text)):
        return 0, ""
    words = re.compile(f"{_LETTERS}{_NOT_ASCII.pattern}{_LETTERS}")
    word = words.search(text, max(found.start() - 20, 0)) or found
    return word.start(), STRAY_BYTE.sub("\ufffd", word[0])


def _encoding(name: str) -> webencodings.Encoding:
    return webencodings.lookup(name) or webencodings.Encoding(name, codecs.lookup(name))


def _notice(text: str, encoding: str) -> Diagnostic | None:
    if not is_unicode(encoding):
        start, word = telling_word(text)
        cause = f"read as {encoding}, which gives “{word}”; if that is wrong, choose the encoding"
        return Diagnostic(*span_in_line(text, start, start + len(word)), "warning", cause)
    if stray := STRAY_BYTE.search(text):
        cause = f"the byte 0x{ord(stray[0]) & 0xFF:X} is not {encoding}"
        return Diagnostic(*span_in_line(text, *stray.span()), "warning", cause)
    return None
