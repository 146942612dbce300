"""Text to tokens. No token spans lines, so a line can be highlighted by itself."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from kbedit.language.syntax.spelling import ESCAPES, NUMBER, RESERVED, foreign_character


class Kind(Enum):
    NAME = auto()
    QUOTED = auto()
    KEYWORD = auto()
    VARIABLE = auto()
    NUMBER = auto()
    DATE = auto()
    SYMBOL = auto()
    COMMENT = auto()
    BAD = auto()
    END = auto()  # never made from text: it is what the parser sees past the last token


class Token(NamedTuple):
    """`text[start:end]` is the token as typed.

    `value` is its standard spelling: `&` for `and`, `not` for `NOT`, a name without its quotes, a
    variable without its question mark. For a bad token it is the reason.
    """

    kind: Kind
    value: str
    start: int
    end: int


_SPELLINGS = {
    "->": "→ ⇒ ⟶ ⟹ => –>",
    "&": "∧ && ＆",
    "|": "∨ ｜",
    "not": "¬",
    "=": "== ＝",
    "!=": "≠ <>",
    "<=": "≤",
    ">=": "≥",
    "-": "− –",
    "*": "×",
    "(": "（",
    ")": "）",
    "[": "［",
    "]": "］",
    ",": "， 、",
    ":": "：",
    ".": "。",
    "%": "％",
    "...": "…",
}
_SYMBOLS = {other: usual for usual, others in _SPELLINGS.items() for other in others.split()}
_SYMBOLS |= {symbol: symbol for symbol in (*_SPELLINGS, ":-", *"<>+/^{};") if symbol != "not"}

# Invisible characters that come with pasted text count as spaces.
_SPACE = r"\s\ufeff\u200b\u200e\u200f\u2060"
_WIDE_SYMBOLS = "".join(symbol[0] for symbol in _SYMBOLS if not symbol.isascii())
_LETTER = rf"[^\x00-/:-@\[-^`{{-\x7f{_SPACE}{_WIDE_SYMBOLS}“”„]"
_TOKEN = re.compile(
    rf"""(?P<date>[0-9]{{4}}-[0-9]{{1,2}}-[0-9]{{1,2}}(?!{_LETTER}))
    |(?P<number>{NUMBER}(?!{_LETTER}))
    |(?P<word>\??{_LETTER}++)
    |(?P<symbol>{"|".join(map(re.escape, sorted(_SYMBOLS, key=len, reverse=True)))})
    |(?P<comment>\#[^\r\n]*+)
    |(?P<quoted>"(?:[^"\\\r\n]|\\[^\r\n])*+"|[“”„](?:[^"“”\\\r\n]|\\[^\r\n])*+["“”])
    |(?P<unclosed>["“”„][^\r\n]*+)
    |(?P<other>[^{_SPACE}])""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(.)")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_KINDS = {"date": Kind.DATE, "number": Kind.NUMBER, "comment": Kind.COMMENT}
_HINTS = {
    "?": "a variable needs a name straight after the question mark, as in ?x",
    **dict.fromkeys("'‘’`", "quotes are double here, around the whole name"),
    **dict.fromkeys("!~", "write `not` to negate"),
    "\\": "for Prolog's \\+, write `unless` after the conclusion",
}


def tokenize(text: str) -> list[Token]:
    """Every token of `text`, with comments and bad ones. It never raises."""
    return [
        Token(*_classify(match.lastgroup, match.group()), *match.span())
        for match in _TOKEN.finditer(text)
    ]


def code_tokens(text: str) -> list[Token]:
    return [token for token in tokenize(text) if token.kind is not Kind.COMMENT]


@lru_cache(maxsize=4096)  # symbols, variables and predicates come again and again
def _classify(group: str | None, typed: str) -> tuple[Kind, str]:
    if group == "symbol":
        return Kind.KEYWORD if typed == "¬" else Kind.SYMBOL, _SYMBOLS[typed]
    if group == "word":
        return _word(typed)
    if group in _KINDS:
        return _KINDS[group], typed
    if group == "quoted":
        return _quoted(typed[1:-1])
    if group == "unclosed":
        return Kind.BAD, "this quotation is not closed on its line"
    return Kind.BAD, _unexpected(typed)


def _word(typed: str) -> tuple[Kind, str]:
    name = typed.removeprefix("?")
    if not name.isascii():
        name = unicodedata.normalize("NFC", name)
        if character := foreign_character(name):
            return Kind.BAD, _unexpected(character)
    if typed[0] == "?":
        return Kind.VARIABLE, name
    keyword = name.lower()
    if keyword in RESERVED:
        return Kind.KEYWORD, "&" if keyword == "and" else keyword
    return Kind.NAME, name


def _quoted(inside: str) -> tuple[Kind, str]:
    if surrogate := _SURROGATE.search(inside):
        return Kind.BAD, f"U+{ord(surrogate.group()):04X} is not a character"
    for letter in _ESCAPE.findall(inside):
        if letter not in ESCAPES:
            return Kind.BAD, f"\\{letter} is not an escape; write \\\\ for a backslash"
    text = _ESCAPE.sub(lambda match: ESCAPES[match.group(1)], inside)
    return Kind.QUOTED, unicodedata.normalize("NFC", text)


def _unexpected(character: str) -> str:
    shown = f"`{character}`" if character.isprintable() else f"U+{ord(character):04X}"
    hint = _HINTS.get(character, "a name that holds it needs double quotes")
    return f"unexpected character {shown}; {hint}"
