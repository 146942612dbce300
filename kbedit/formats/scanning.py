"""Tokens with their places, for the importers of plain-text formats."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kbedit.formats.refusal import Place


class Token(NamedTuple):
    kind: str
    text: str
    place: Place


def scan(pattern: re.Pattern[str], text: str) -> Iterator[Token]:
    """`pattern` has a named group for each kind and must match everywhere. `space` is left out."""
    text = re.sub(r"\r\n?", "\n", text)
    line, line_start = 1, 0
    for match in pattern.finditer(text):
        found = match.group()
        if match.lastgroup != "space":
            yield Token(str(match.lastgroup), found, Place(line, match.start() - line_start + 1))
        if "\n" in found:
            line += found.count("\n")
            line_start = match.start() + found.rindex("\n") + 1
