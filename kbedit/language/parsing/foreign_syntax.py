"""Syntax from other notations: decimal commas, Prolog's `:-`, commas for `&`, hyphens in names.

Each is met with a guess at what was meant. The parser offers a guess only if it parses.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import count, pairwise

from kbedit.language.parsing.cursor import Cursor, Mistake, is_symbol, without_sets
from kbedit.language.parsing.tokens import Kind, Token
from kbedit.language.syntax.diagnostics import Fix
from kbedit.language.syntax.lines import replace_spans
from kbedit.language.syntax.spelling import quote

_HYPHENATED = re.compile(r"(?<![\w?])[^\W\d]\w*+(?:-\w++)++")
_ROUND_RANGE = re.compile(r"(?<= )\((0\.[0-9]++(?:, *+[01][0-9.]*+)?)\)\Z")
_LEADING_ZERO = re.compile(r"\b0[0-9]+")
_COMMA_BETWEEN_DIGITS = re.compile(r"[0-9],[0-9]")


def _guess(cause: str, title: str, text: str, changes: list[tuple[int, int, str]]) -> Mistake:
    start, end, _ = changes[0]
    return Mistake(cause, start, end, Fix(title, replace_spans(text, changes).rstrip("\r\n")))


def _commas(tokens: list[Token], in_arguments: bool) -> list[int]:
    found, depth, sets = [], 0, 0
    for position, (token, outline) in enumerate(zip(tokens, without_sets(tokens), strict=True)):
        depth += is_symbol(token, "(") - is_symbol(token, ")")
        sets += token != outline  # it is odd between a set's braces
        if is_symbol(token, ",") and (depth > 0) == in_arguments and not sets % 2:
            found.append(position)
    return found


def _between_digits(tokens: list[Token], commas: list[int]) -> list[int]:
    """Those of the commas that could be decimal points."""
    found: list[int] = []
    for position in commas:
        if 0 < position < len(tokens) - 1 and position - 2 not in found[-1:]:
            before, comma, after = tokens[position - 1 : position + 2]
            touching = before.end == comma.start and comma.end == after.start
            numbers = before.kind is after.kind is Kind.NUMBER
            if touching and numbers and (before.value + after.value).isdigit():
                found.append(position)
    return found


def _replace_commas(tokens: list[Token], commas: list[int], new: str) -> list[tuple[int, int, str]]:
    return [(tokens[position].start, tokens[position].end, new) for position in commas]


def _comma_readings(text: str, tokens: list[Token], commas: list[int]) -> Iterator[Mistake]:
    """The likelier first: `50,000` is seldom meant as 50."""
    if all(len(tokens[at + 1].value) == 3 and tokens[at - 1].value != "0" for at in commas):
        cause = "numbers take no thousands separator, and decimals take a point"
        yield _guess(cause, "Remove the comma", text, _replace_commas(tokens, commas, ""))
    cause = "decimals are written with a point, not a comma"
    yield _guess(cause, "Use a point", text, _replace_commas(tokens, commas, "."))


def guesses(text: str, tokens: list[Token]) -> Iterator[Mistake]:
    """For a statement that does not parse: likely causes, each with one fix."""
    commas = _commas(tokens, in_arguments=False)
    if decimal := _between_digits(tokens, commas):
        yield from _comma_readings(text, tokens, decimal)
    if commas and any(is_symbol(token, "->") for token in tokens):
        arrow = next(position for position, token in enumerate(tokens) if is_symbol(token, "->"))
        if joins := _replace_commas(tokens, [comma for comma in commas if comma < arrow], " &"):
            yield _guess("premises are joined with `&`, not a comma", "Use &", text, joins)
    word_starts = {token.start for token in tokens if token.kind in (Kind.NAME, Kind.KEYWORD)}
    names = [
        match
        for match in _HYPHENATED.finditer(text)
        if match.start() in word_starts and match.group().lower() != "poss-not"
    ]
    if names:
        cause = f"a name with a hyphen needs quotes: {quote(names[0].group())}"
        yield _guess(cause, "Add quotes", text, [(*m.span(), quote(m.group())) for m in names])


def doubtful_number(text: str, tokens: list[Token]) -> Mistake | None:
    """An argument that parses, but probably not as it was meant."""
    return (
        _doubtful_comma(text, tokens) or _leading_zero(text, tokens) or _round_range(text, tokens)
    )


def _round_range(text: str, tokens: list[Token]) -> Mistake | None:
    """`rain (0.8, 0.9)` parses, as a certain fact with two arguments."""
    match = _ROUND_RANGE.search(text, tokens[0].start, tokens[-1].end)
    if match is None:
        return None
    cause = "these are arguments, not a strength; a range takes square brackets"
    return _guess(cause, "Use square brackets", text, [(*match.span(), f"[{match[1]}]")])


def _leading_zero(text: str, tokens: list[Token]) -> Mistake | None:
    """Postcodes and account numbers would lose their zeros, and 007 would be 7."""
    depth = 0
    for token in tokens if _LEADING_ZERO.search(text, tokens[0].start, tokens[-1].end) else ():
        depth += is_symbol(token, "(") - is_symbol(token, ")")
        if depth and token.kind is Kind.NUMBER and _LEADING_ZERO.fullmatch(token.value):
            name = quote(token.value)
            cause = f"{token.value} is the number {int(token.value)}; as a name it is {name}"
            return _guess(cause, "Add quotes", text, [(token.start, token.end, name)])
    return None


def _doubtful_comma(text: str, tokens: list[Token]) -> Mistake | None:
    """`temperature(Ann, 37,5)` parses, with three arguments; its spacing says two were meant."""
    if not _COMMA_BETWEEN_DIGITS.search(text, tokens[0].start, tokens[-1].end):
        return None
    commas = _commas(tokens, in_arguments=True)
    decimal = _between_digits(tokens, commas)
    if not decimal or not any(tokens[comma].end < tokens[comma + 1].start for comma in commas):
        return None
    readings = list(_comma_readings(text, tokens, decimal))
    cause = f"this comma separates two arguments; {readings[0].cause}"
    return Mistake(cause, readings[0].start, readings[0].end, *(r.fixes[0] for r in readings))


def prolog_tokens(text: str, tokens: list[Token], neck: Token) -> list[Token]:
    """The tokens of `head :- a, b` in the order of `a & b -> head`."""
    tokens = Cursor(text, tokens).tokens
    if any(is_symbol(token, "not", ";") for token in tokens):
        # Prolog's `not` is failure to prove, which is `unless` here.
        raise prolog_mistake(neck)
    middle = tokens.index(neck)
    head, body = tokens[:middle], tokens[middle + 1 :]
    for position in _commas(body, in_arguments=False):
        body[position] = body[position]._replace(value="&")
    return [*body, neck._replace(value="->"), *head]


def prolog_variables(turned: list[Token]) -> dict[Token, str]:
    """The arguments that Prolog would take for variables, each with its spelling here."""
    found, depth = [], 0
    for token in turned:
        depth += is_symbol(token, "(") - is_symbol(token, ")")
        if (
            depth
            and token.kind is Kind.NAME
            and (token.value[0].isupper() or token.value[0] == "_")
        ):
            found.append(token)
    names = {token.value for token in found}
    can_lower = len({name.lower() for name in names}) == len(names)
    blanks = count(1)
    return {
        token: f"?any{next(blanks)}"
        if token.value == "_"
        else f"?{token.value.lower() if can_lower else token.value}"
        for token, following in pairwise([*turned, turned[0]])
        if token.kind is Kind.NAME and token.value in names and not is_symbol(following, "(")
    }


def arrow_text(text: str, turned: list[Token], spellings: Mapping[Token, str]) -> str:
    words: list[str] = []
    for token in turned:
        word = spellings.get(token, text[token.start : token.end])
        if is_symbol(token, "&", "->", "=", "<", ">", ">=", "<=", "!=", "+", "*", "/"):
            word = f" {token.value} "
        elif is_symbol(token, ","):
            word += " "
        elif words and words[-1][-1] not in " (" and token.kind is not Kind.SYMBOL:
            word = word if words[-1] in "-[" else f" {word}"
        words.append(word)
    return "".join(words)


def prolog_mistake(neck: Token, *fixes: Fix) -> Mistake:
    cause = "`:-` is Prolog's; a rule here is written `bird(?x) -> flies(?x)`"
    if not fixes:
        cause += ", and `kbedit import` converts a whole program"
    return Mistake(cause, neck.start, neck.end, *fixes)
