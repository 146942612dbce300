"""Text to one statement, goal or query. What parses is valid by itself."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from kbedit import limits
from kbedit.language.parsing.condition_grammar import read_literal
from kbedit.language.parsing.cursor import Cursor, Mention, Mistake, is_symbol
from kbedit.language.parsing.foreign_syntax import (
    doubtful_number,
    guesses,
    prolog_cursor,
    prolog_mistake,
)
from kbedit.language.parsing.hints import with_hint
from kbedit.language.parsing.model_grammar import read_query
from kbedit.language.parsing.statement_grammar import read_statement
from kbedit.language.parsing.tokens import Token, code_tokens
from kbedit.language.syntax.diagnostics import Diagnostic, KBError, Severity
from kbedit.language.syntax.lines import span_in_line, split_lines
from kbedit.language.syntax.model_statements import Query
from kbedit.language.syntax.statements import Setting, Statement
from kbedit.language.syntax.terms import Literal, show_term

_T = TypeVar("_T")


class Parsed(NamedTuple):
    statement: Statement
    mentions: list[Mention]
    warning: Mistake | None


def parse_statement(text: str) -> Statement:
    try:
        return parse(text, bounded_tokens(text)).statement
    except Mistake as mistake:
        raise KBError([describe(mistake, text)]) from None


def parse_literal(text: str) -> Literal:
    """A goal: `p` or `not p`, which may hold variables."""
    return _parse_whole(text, read_literal, "the end of the goal")


def parse_query(text: str) -> Query:
    return _parse_whole(text, read_query, "the end of the query")


def parse_setting(key: str, value: str) -> Setting:
    """As a `set` line would read it, so that 5/12 and 5% work."""
    setting = parse_statement(f"set {show_term(key)} = {value}")
    assert isinstance(setting, Setting)
    return setting


def _parse_whole(text: str, read: Callable[[Cursor], _T], end: str) -> _T:
    try:
        cursor = Cursor(text, bounded_tokens(text))
        result = read(cursor)
        cursor.finish(end)
    except Mistake as mistake:
        raise KBError([describe(mistake, text)]) from None
    return result


def describe(mistake: Mistake, text: str, severity: Severity = "error") -> Diagnostic:
    place = span_in_line(text, mistake.start, mistake.end)
    return Diagnostic(*place, severity, mistake.cause, mistake.fixes)


def bounded_tokens(text: str) -> list[Token]:
    """The tokens of one statement, unless its text is past a limit."""
    if len(text) > limits.MAX_LINE_LENGTH:
        start = 0
        for line in split_lines(text):
            if len(line) > limits.MAX_LINE_LENGTH:
                cause = f"a line may have at most {limits.MAX_LINE_LENGTH:,} characters"
                raise Mistake(cause, start, start + 1)
            start += len(line)
        if start > limits.MAX_STATEMENT_LENGTH:
            cause = f"a statement may have at most {limits.MAX_STATEMENT_LENGTH:,} characters"
            raise Mistake(cause, 0, 1)
    return code_tokens(text)


def parse(text: str, tokens: list[Token]) -> Parsed:
    """Raises Mistake, with the likeliest cause."""
    try:
        return parse_exactly(text, tokens)
    except Mistake as mistake:
        mended = (guess for guess in guesses(text, tokens) if _parses(guess.fixes[0].replacement))
        raise next(mended, None) or with_hint(mistake, text) from None


def _parses(text: str) -> bool:
    try:
        parse_exactly(text, code_tokens(text))
    except Mistake:
        return False
    return True


def parse_exactly(text: str, tokens: list[Token]) -> Parsed:
    """Like `parse`, for callers that have no use for the cause."""
    neck = next((t for t in tokens if is_symbol(t, ":-")), None) if ":-" in text else None
    if neck is None:
        cursor = Cursor(text, tokens)
        statement = read_statement(cursor)
        return Parsed(statement, cursor.mentions, doubtful_number(text, tokens))
    cursor = prolog_cursor(text, tokens, neck)
    try:
        return Parsed(read_statement(cursor), cursor.mentions, cursor.warning)
    except Mistake:
        raise prolog_mistake(neck) from None
