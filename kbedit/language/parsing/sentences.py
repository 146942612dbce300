"""What a short English sentence would be as a statement, to offer it in an error."""

import re

from kbedit.language.parsing.cursor import Mistake
from kbedit.language.parsing.tokens import Kind, Token
from kbedit.language.syntax.diagnostics import Fix
from kbedit.language.syntax.terms import show_term

_NO = r"(?P<no>not )?"
_ARTICLE = r"(?:an? |the )?"
_WHO = rf"{_ARTICLE}(?P<who>\w+)"
_WHAT = r"(?P<what>\w+(?: \w+){0,2})"
_OTHER = r"(?P<other>[A-Z]\w*|[0-9.]+)"
# The first that fits is taken. A `kind` makes a rule about all of that kind.
_SENTENCES = [
    rf"(?:all )?(?P<kind>\w+)s are {_NO}(?P<what>\w+?)(?:(?<![su])s)?",
    rf"(?:every|each|an?) (?!is |has )(?P<kind>\w+) (?:is |can )?{_NO}{_ARTICLE}(?P<what>\w+)",
    rf"all (?P<kind>\w+)s (?:can |do )?{_NO}(?P<what>\w+)",
    rf"(?P<kind>\w+)s do {_NO}(?P<what>\w+)",
    rf"{_WHO} is {_NO}{_ARTICLE}(?P<what>\w+) (?:of |than )(?-i:{_OTHER})",
    rf"{_WHO} (?:is|has|can|does) (?P<no>not |no )?{_ARTICLE}{_WHAT}",
    rf"{_WHO} (?P<no>cannot ){_WHAT}",
    rf"(?-i:(?P<who>[A-Z]\w*) (?P<what>[a-z]\w*)(?: {_OTHER})?)",
]
_OPENERS = frozenset(
    {"input", "goal", "term", "score", "case", "include", "base", "if"}
    | {"set", "trial", "expect", "variable", "observe", "not"}
)
_LONGEST = 8  # words


def sentence_guess(text: str, tokens: list[Token]) -> Mistake | None:
    """For one line's tokens. A strength after the words stays as it is."""
    words = []
    for position, token in enumerate(tokens[: _LONGEST + 1]):
        is_value = token.kind is Kind.NUMBER and position == len(tokens) - 1
        if token.kind not in (Kind.NAME, Kind.KEYWORD) and not is_value:
            break
        words.append(token)
    following = tokens[len(words) : len(words) + 1]
    if len(words) < 2 or words[0].value.lower() in _OPENERS:
        return None
    if following and following[0].value not in (".", "[") and following[0].kind is not Kind.NUMBER:
        return None
    start, end = words[0].start, words[-1].end
    sentence = " ".join(token.value for token in words)
    matches = (re.fullmatch(pattern, sentence, re.IGNORECASE) for pattern in _SENTENCES)
    if "overrides" in sentence or not (match := next(filter(None, matches), None)):
        return None
    meant = _statement(match.groupdict())
    fix = Fix(f"Write {meant}", (text[:start] + meant + text[end:]).rstrip("\r\n"))
    return Mistake(f"this is a sentence; as a statement it would be `{meant}`", start, end, fix)


def _statement(parts: dict[str, str | None]) -> str:
    predicate = show_term(str(parts["what"]).lower().replace(" ", "_"))
    sign = "not " * bool(parts.get("no"))
    if kind := parts.get("kind"):
        return f"{show_term(kind.lower())}(?x) -> {sign}{predicate}(?x)"
    return f"{sign}{predicate}({', '.join(filter(None, [parts['who'], parts.get('other')]))})"
