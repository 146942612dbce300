"""Bytes as text, as a browser reads them. The encoding is a guess, so the result names it."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

import chardet
import webencodings

from kbedit.language.syntax.diagnostics import Diagnostic, refusal
from kbedit.language.syntax.lines import span_in_line

UTF_8 = "utf-8"
_DOS = ("cp437", "cp850", "cp852")  # which spreadsheets write, and browsers do not read
_WEB = set(webencodings.LABELS.values()) - {"replacement", "x-user-defined"}
# The likeliest come first.
ENCODINGS = tuple(sorted([*_WEB, *_DOS], key=lambda it: (it[:3] != "utf", it[:3] != "win", it)))
# Those that are guessed. The Central European and Baltic ones must be chosen: the detector prefers
# them for tables of Western names, and would read Muñoz as Muńoz, which is easily overlooked.
_GUESSED = (
    *("ascii", UTF_8, "cp874", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp1258", "iso8859-5", "iso8859-7", "koi8-r", "koi8-u", "cp866"),
    *("cp932", "euc-jp", "iso2022-jp", "gb18030", "big5hkscs", "cp949"),
)
# The detector names these by the widest of their family, which browsers do not know.
_NARROWER = {"euc_jis_2004": "euc-jp", "iso2022_jp_2": "iso-2022-jp"}
# Browsers read `gbk` as GB18030, which extends it. Python's `gbk` lacks the four-byte characters.
_CODECS = {"gbk": "gb18030"} | {name: name for name in _DOS}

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
    """Decode the bytes of a text file. A byte order mark overrules any guess or choice.

    `encoding` is for data that is not Unicode, so one choice serves a mix of files.
    Raises KBError if the data is not text, or the encoding is unknown.
    """
    guess = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_GUESSED, compat_names=False
    )["encoding"]
    name = encoding_named(_NARROWER.get(guess, guess)) if guess else UTF_8
    if encoding is not None:
        chosen = encoding_named(encoding)
        name = chosen if guess != UTF_8 or is_unicode(chosen) else name
    unless_marked = webencodings.Encoding(name, codec(name))
    try:
        text, used = webencodings.decode(data, unless_marked, "surrogateescape")
    except UnicodeDecodeError as error:
        raise refusal(f"this is not text in {error.encoding}: {error.reason}") from None
    if text.count("\0") > len(text) / 10:
        raise refusal("this is binary, or UTF-16 with no byte order mark; save it as UTF-8")
    if text.isascii() and len(text) == len(data):
        return Decoded(text, UTF_8, False, None)  # which has room for whatever is typed later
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
    return codecs.lookup(_CODECS.get(encoding) or webencodings.lookup(encoding).codec_info.name)


def is_unicode(encoding: str) -> bool:
    return encoding.startswith("utf-")


def telling_word(text: str) -> tuple[int, str]:
    """The first word that a wrong encoding would garble, and where it starts."""
    if not (found := _NOT_ASCII.search(text)):
        return 0, ""
    words = re.compile(f"{_LETTERS}{_NOT_ASCII.pattern}{_LETTERS}")
    word = words.search(text, max(found.start() - 20, 0)) or found
    return word.start(), STRAY_BYTE.sub("\ufffd", word[0])


def _notice(text: str, encoding: str) -> Diagnostic | None:
    if not is_unicode(encoding):
        start, word = telling_word(text)
        cause = f"read as {encoding}, which gives “{word}”; if that is wrong, choose the encoding"
        return Diagnostic(*span_in_line(text, start, start + len(word)), "warning", cause)
    if stray := STRAY_BYTE.search(text):
        cause = f"the byte 0x{ord(stray[0]) & 0xFF:X} is not {encoding}"
        return Diagnostic(*span_in_line(text, *stray.span()), "warning", cause)
    return None
