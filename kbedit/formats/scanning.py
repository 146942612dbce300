"""Tokens with their places, for the importers of plain-text formats."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kbedit.formats.refusal import Place


class Lexeme(NamedTuple):
    kind: str
    text: str
    place: Place


def scan(pattern: re.Pattern[str], text: str) -> Iterator[Lexeme]:
    """`pattern` has a named group for each kind and must match everywhere. `space` is left out."""
    text = re.sub(r"\r\n?", "\n", text)
    line, line_start = 1, 0
    for match in pattern.finditer(text):
        found = match.group()
        if match.lastgroup != "space":
            yield Lexeme(str(match.lastgroup), found, Place(line, match.start() - line_start + 1))
        if "\n" in found:
            line += found.count("\n")
            line_start = match.start() + found.rindex("\n") + 1


def as_written(tokens: Sequence[Lexeme]) -> str:
    """On one line, with one space wherever the source has a gap."""
    pieces = []
    end = tokens[0].place
    for _, text, place in tokens:
        pieces.append(text if place == end else f" {text}")
        end = Place(place.line, place.column + len(text))
    return "".join(pieces)
