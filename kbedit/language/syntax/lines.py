"""Lines of text. Only LF, CRLF and CR end one, unlike in `str.splitlines`."""

import io
import re
from collections.abc import Iterable

_LINE_ENDING = re.compile(r"\r\n?|\n")


def split_lines(text: str) -> list[str]:
    """The lines, each with its ending."""
    return io.StringIO(text, newline="").readlines()


def line_ending(text: str) -> str:
    """The ending of the last line, which may be none."""
    return "\r\n" if text.endswith("\r\n") else text[-1:] if text.endswith(("\r", "\n")) else ""


def without_ending(text: str) -> str:
    return text.removesuffix(line_ending(text))


def with_endings(text: str, ending: str) -> str:
    return _LINE_ENDING.sub(ending, text)


def line_start(text: str, position: int) -> int:
    return max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1


def span_in_line(text: str, start: int, end: int) -> tuple[int, int, int]:
    """The line, column and end column, from 1, of the part of `text[start:end]` on one line."""
    first = line_start(text, start)
    if ending := _LINE_ENDING.search(text, start, end):
        end = ending.start()
    line = len(_LINE_ENDING.findall(text, 0, first)) + 1
    return line, start - first + 1, max(end, start + 1) - first + 1


def replace_spans(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """`text` with new text for each span. The spans are in order and do not overlap."""
    pieces, position = [], 0
    for start, end, new in changes:
        pieces += [text[position:start], new]
        position = end
    return "".join([*pieces, text[position:]])
