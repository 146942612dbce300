"""Which text is a name and which is a number: the reader and the printer must agree on it."""

import re
import unicodedata
from decimal import Decimal

RESERVED = frozenset(
    {"not", "and", "or", "unless", "known", "unknown", "true", "false", "of", "overrides"}
    | {"set", "trial", "expect", "variable", "observe"}
)
NUMBER = r"(?:[0-9]++(?:\.[0-9]++)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
ESCAPES = {"\\": "\\", '"': '"', "n": "\n", "r": "\r"}

_NUMBER = re.compile(NUMBER)
_NOT_ALPHANUMERIC = re.compile(r"\W")
_JOINERS = "\u200c\u200d"  # part of ordinary spelling in Persian and in Indic scripts
_ESCAPED = {ord(character): f"\\{letter}" for letter, character in ESCAPES.items()}


def foreign_character(word: str) -> str | None:
    """The first character that is not a letter, a digit, `_` or a mark that goes on a letter."""
    for match in _NOT_ALPHANUMERIC.finditer(word):
        character = match.group()
        is_mark = character in _JOINERS or unicodedata.category(character).startswith("M")
        if not is_mark or match.start() == 0:
            return character
    return None


def is_plain_name(text: str) -> bool:
    """Whether `text` reads as a name without quotes."""
    if not (text.isascii() and text.isidentifier()) and (
        not text or foreign_character(text) or _NUMBER.fullmatch(text)
    ):
        return False
    return text.lower() not in RESERVED


def quote(text: str) -> str:
    return f'"{text.translate(_ESCAPED)}"'


def number_value(text: str) -> int | float:
    """A whole number is an int, with the digits as written: 1e23 is not a float's 99…92."""
    value = float(text)
    if not value.is_integer():
        return value
    return int(value) if abs(value) < 2**53 else int(Decimal(text))


def percentage(value: float) -> float:
    """90.1% is the float 0.901, which 90.1 / 100 is not."""
    return float(Decimal(str(value)) / 100)
