"""Between the document's text and the text that Qt shows. Nothing here needs Qt."""

from collections import defaultdict, deque
from collections.abc import Sequence

from kbedit.language.document.document import Document
from kbedit.language.syntax.lines import line_ending, split_lines, with_endings, without_ending

# Qt would break a line at these. Noncharacters, which Unicode sets aside for a program's own use,
# stand in for them.
_BREAKING, _STAND_INS = "\u2028\u2029\ufdd0\ufdd1", "\ufdec\ufded\ufdee\ufdef"
# It would drop a stray byte, which the document holds as half a surrogate pair. The last
# characters for private use stand in for those.
_STRAYS = {0xDC80 + byte: 0x10FF7E + byte for byte in range(128)}
_TO_SHOWN = str.maketrans(_BREAKING, _STAND_INS) | _STRAYS
_TO_REAL = str.maketrans(_STAND_INS + "\u2029", _BREAKING + "\n") | {
    shown: real for real, shown in _STRAYS.items()
}


def to_shown(text: str) -> str:
    return with_endings(text, "\n").translate(_TO_SHOWN)


def to_real(raw: str) -> str:
    """From Qt's raw text, in which U+2029 ends a line."""
    return raw.translate(_TO_REAL)


def units(text: str) -> int:
    """The length as Qt counts it, in which an emoji is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def first_units(text: str, count: int) -> str:
    if text.isascii():
        return text[:count]
    return text.encode("utf-16-le", "surrogatepass")[: 2 * count].decode("utf-16-le", "ignore")


def difference(old: str, new: str) -> tuple[str, str, str]:
    """What both start with, then what goes and what comes before the end that they share."""
    start = old[: _shared_length(old, new)]
    old, new = old[len(start) :], new[len(start) :]
    end = _shared_length(old[::-1], new[::-1])
    return start, old[: len(old) - end], new[: len(new) - end]


def _shared_length(one: str, other: str) -> int:
    shortest = min(len(one), len(other))
    return next((at for at in range(shortest) if one[at] != other[at]), shortest)


def document_lines(document: Document, first: int, count: int) -> list[str]:
    """With their endings. The empty line that an editor shows after a final ending counts."""
    lines: list[str] = []
    if first <= document.line_count:
        skipped = first - document.line_of(document.entry_at(first))
        for entry in document.entries.following(first):
            lines += split_lines(entry.text)
            if len(lines) >= skipped + count:
                break
        lines = lines[skipped : skipped + count]
    return lines + [""] * (count - len(lines))


def with_old_endings(old: Sequence[str], new: Sequence[str], usual: str) -> str:
    """The `new` lines, which have no endings, as text to put in place of the `old` ones."""
    kept: dict[str, deque[str]] = defaultdict(deque)
    for line in old[:-1]:
        kept[without_ending(line)].append(line_ending(line))
    usual = line_ending(old[0]) or usual
    endings = [kept[line].popleft() if kept.get(line) else usual for line in new[:-1]]
    endings.append(line_ending(old[-1]))
    return "".join(line + ending for line, ending in zip(new, endings, strict=True))
