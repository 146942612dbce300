"""Names in BIF: finding them in lists with no quotes, and respelling them for strict readers."""

import json
import re
import unicodedata
from collections.abc import Container, Iterable, Sequence

from kbedit.formats.networks import value_of
from kbedit.formats.scanning import Lexeme, as_written
from kbedit.language.syntax.terms import Constant

# The comment in which an export keeps what a respelt word stood for, in JSON.
ORIGINAL = re.compile(
    r"""//[ ]The[ ](name|value)[ ](\S+)[ ]stands[ ]for[ ]
        ("(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{4})*+"
         |null|-?(?:0|[1-9][0-9]{0,120})(?:\.[0-9]+)?(?:e[-+][0-9]+)?)""",
    re.VERBOSE,
)

# What pyAgrum reads. It has no quotes, and takes `1e…` for a number.
_WORD = re.compile(r"(?:[A-Za-z_]|\d+[A-DF-Za-df-z_])[\w.%?-]*", re.ASCII)
_WHOLE_NUMBER = re.compile(r"-?\d+", re.ASCII)
_KEYWORDS = re.compile("network|variable|probability|property|type|discrete|table|default")
_SIGNS = {"<=": "le", ">=": "ge", "<": "lt", ">": "gt", "=": "eq", "+": "plus"}


def listed_names(tokens: Sequence[Lexeme], expected: int) -> list[str]:
    """Parted in the first way that gives the number expected: at the commas outside brackets, as
    pgmpy writes `(0, 50], a few`, at every comma, or at spaces too."""
    if all(token.kind != "string" for token in tokens):
        for phrases in (_phrases(tokens, heed_brackets=True), _phrases(tokens)):
            if len(phrases) == expected:
                return list(map(as_written, phrases))
    return _words(tokens)


def heading_names(tokens: Sequence[Lexeme], declared: Container[str]) -> list[str]:
    """`total km` is one name, unless it is not declared and its words are."""
    names = []
    for phrase in _phrases(tokens, heed_brackets=True):
        whole, words = as_written(phrase), _words(phrase)
        parted = len(phrase) == 1 or (whole not in declared and any(w in declared for w in words))
        names += words if parted else [whole]
    return names


def _phrases(tokens: Sequence[Lexeme], heed_brackets: bool = False) -> list[list[Lexeme]]:
    phrases: list[list[Lexeme]] = [[]]
    depth = 0
    for token in tokens:
        if token.text == "," and not depth:
            phrases.append([])
            continue
        phrases[-1].append(token)
        if heed_brackets:
            depth = max(0, depth + (token.text in ("(", "[")) - (token.text in (")", "]")))
    return [phrase for phrase in phrases if phrase]


def _words(tokens: Iterable[Lexeme]) -> list[str]:
    return [
        token.text[1:-1] if token.kind == "string" else token.text
        for token in tokens
        if token.text != ","
    ]


def bif_words(names: Sequence[Constant], are_values: bool) -> list[str]:
    """A different word for each name. A name that is a word already keeps its spelling."""
    kept: dict[str, int] = {}
    for at, text in enumerate(map(str, names)):
        if _is_word(text) or (are_values and _WHOLE_NUMBER.fullmatch(text)):
            kept.setdefault(text, at)
    words = {at: text for text, at in kept.items()}
    taken = set(kept)
    repeats: dict[str, int] = {}
    for at, name in enumerate(names):
        if at not in words:
            word = stem = _respelt(str(name))
            while word in taken:
                repeats[stem] = repeats.get(stem, 1) + 1
                word = f"{stem}_{repeats[stem]}"
            taken.add(word)
            words[at] = word
    return [words[at] for at in range(len(names))]


def original_comments(
    kind: str, words: Iterable[str], names: Iterable[Constant | None]
) -> list[str]:
    """For each word that would not be read back as its name. `kind` is name or value."""
    return [
        f"// The {kind} {word} stands for {json.dumps(name, ensure_ascii=not _prints(name))}"
        for word, name in zip(words, names, strict=True)
        if (value_of(word) if kind == "value" else word) != name
    ]


def _prints(name: object) -> bool:
    return str(name).isprintable()


def _is_word(text: str) -> bool:
    return bool(_WORD.fullmatch(text)) and not _KEYWORDS.fullmatch(text)


def _respelt(text: str) -> str:
    text = re.sub("[<>]=?|[=+]", lambda sign: f" {_SIGNS[sign.group()]} ", text)
    text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    text = re.sub(r"[^\W\x00-\x7f]", lambda letter: f"u{ord(letter.group()):04x}", text)
    text = "_".join(re.findall(r"[\w.-]+", text, re.ASCII))
    return text if _is_word(text) else f"_{text}"
