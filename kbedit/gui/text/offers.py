"""What could be meant by the word being typed."""

import re
from collections.abc import Iterable
from itertools import chain, islice

from kbedit.language.parsing.tokens import Kind, Token, tokenize
from kbedit.language.syntax.name_counts import NameCounts
from kbedit.language.syntax.settings import CHOICES, FRACTIONS
from kbedit.language.syntax.terms import show_term

_MOST_OFFERS = 40
_OPENING_WORDS = ("not", "trial", "expect", "set", "variable", "observe")
_INNER_WORDS = ("not", "known", "unknown", "unless")
_WORD = re.compile(r"\??\w*")


def offers(line: str, column: int, words: NameCounts) -> tuple[str, list[str]]:
    """The part of a word that ends `column` characters into the line, and its completions."""
    tokens = tokenize(line[:column])
    last = tokens[-1] if tokens and tokens[-1].end == column else None
    typed = line[last.start : column] if last else ""
    if last and last.kind is not Kind.SYMBOL:
        if not _WORD.fullmatch(typed) or last.kind is Kind.NUMBER:
            return typed, []  # in a comment, a quotation or a number
        tokens.pop()
    else:
        typed = ""
    start = typed.casefold()
    if typed.startswith("?"):
        variables = (f"?{token.value}" for token in tokenize(line) if token.kind is Kind.VARIABLE)
        fitting: Iterable[str] = (name for name in variables if name.casefold().startswith(start))
    else:
        fitting = _fitting(tokens, start, words)
    return typed, sorted(set(islice(fitting, _MOST_OFFERS)) - {typed}, key=str.casefold)


def _fitting(before: list[Token], start: str, words: NameCounts) -> Iterable[str]:
    def keywords(*choices: str) -> Iterable[str]:
        return (word for word in choices if word.startswith(start))

    def names(known: Iterable[str]) -> Iterable[str]:
        return (show_term(name) for name in known if name.casefold().startswith(start))

    values = [token.value for token in before]
    match values:
        case ["set"]:
            return keywords(*FRACTIONS, *CHOICES)
        case ["set", key, *_]:
            return keywords(*CHOICES.get(key, ()))
        case ["trial"] | [_, "overrides"]:
            return names(words.names)
        case ["trial", _]:
            return keywords("success", "failure")
        case ["trial" | "variable", *_]:
            return ()
        case [name] if name in words.names:
            return keywords("overrides")
    if values.count("(") > values.count(")"):
        return names(words.individuals)
    predicates = (
        show_term(name) + "(" * bool(arity)
        for name, arity in words.signatures
        if name.casefold().startswith(start)
    )
    if before:
        return chain(keywords(*_INNER_WORDS), predicates)
    return chain(keywords(*_OPENING_WORDS), predicates, names(words.names))
