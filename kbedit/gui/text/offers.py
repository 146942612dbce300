"""What could be meant by the word being typed."""

import re
from collections.abc import Iterable
from itertools import chain, islice

from kbedit.language.parsing.cursor import NAMES, is_symbol
from kbedit.language.parsing.tokens import Kind, Token, tokenize
from kbedit.language.syntax.contents import NameCounts
from kbedit.language.syntax.declarations import PURPOSES, Choices, Declaration
from kbedit.language.syntax.settings import CHOICES, FRACTIONS
from kbedit.language.syntax.terms import show_term

Argument = tuple[str, int]  # a predicate, and how many arguments come before

_MOST_OFFERS = 40
_OPENING_WORDS = ("not", "trial", "expect", "set", "variable", "observe")
_ADVISORY_WORDS = (*PURPOSES, "base", "otherwise", "score", "case", "include")
_INNER_WORDS = ("not", "known", "unknown", "unless", "at least")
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
        case ["include", *_]:
            return ()
        case ["case"]:
            return names(words.individuals)
    call = _open_call(before)
    if call and values[0] in PURPOSES and before[1].kind in NAMES:
        return names(words.individuals) if "{" in values else keywords("number", "date")
    if declaration := _attribute_at(call or _compared(before), words):
        listed = declaration.domain.values if isinstance(declaration.domain, Choices) else ()
        shown = (show_term(value) for value in listed if str(value).casefold().startswith(start))
        is_open = isinstance(declaration.domain, Choices) and declaration.domain.is_open
        return chain(shown, names(words.individuals if is_open else ()))
    if call:
        return names(words.individuals)
    predicates = (
        show_term(name) + "(" * bool(arity)
        for name, arity in words.signatures
        if name.casefold().startswith(start)
    )
    if values == ["expect"]:
        return chain(keywords("best", "not"), predicates)
    if before:
        return chain(keywords(*_INNER_WORDS), predicates)
    return chain(
        keywords(*_OPENING_WORDS, *_ADVISORY_WORDS, "at least"), predicates, names(words.names)
    )


def _open_call(tokens: list[Token]) -> Argument | None:
    """The argument being typed, if the last open bracket is an atom's."""
    commas = 0
    for position in reversed(range(len(tokens))):
        if is_symbol(tokens[position], ")"):
            return None  # arguments do not nest
        commas += is_symbol(tokens[position], ",")
        if is_symbol(tokens[position], "("):
            is_atom = position > 0 and tokens[position - 1].kind in NAMES
            return (tokens[position - 1].value, commas) if is_atom else None
    return None


def _compared(tokens: list[Token]) -> Argument | None:
    """After `?s =`, the argument that gave ?s its value."""
    if len(tokens) < 2 or not is_symbol(tokens[-1], "=", "!="):
        return None
    variable = Kind.VARIABLE, tokens[-2].value
    uses = (at for at, token in enumerate(tokens[:-2]) if token[:2] == variable)
    return next(filter(None, (_open_call(tokens[:at]) for at in uses)), None)


def _attribute_at(argument: Argument | None, words: NameCounts) -> Declaration | None:
    """The attribute whose value this argument is."""
    attributes = (each for each in words.declarations if each.domain)
    return next((a for a in attributes if (a.predicate, len(a.subjects)) == argument), None)
