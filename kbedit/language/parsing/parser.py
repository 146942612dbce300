"""Text to one statement, goal or query. What parses is valid by itself."""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple, TypeVar

from kbedit import limits
from kbedit.language.parsing.condition_grammar import read_literal
from kbedit.language.parsing.cursor import Cursor, Mention, Mistake, is_symbol
from kbedit.language.parsing.foreign_syntax import (
    arrow_text,
    doubtful_number,
    guesses,
    prolog_mistake,
    prolog_tokens,
    prolog_variables,
)
from kbedit.language.parsing.hints import sentence_guess, with_hint
from kbedit.language.parsing.model_grammar import read_query
from kbedit.language.parsing.statement_grammar import is_heading, read_statement
from kbedit.language.parsing.tokens import Token, code_tokens
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.diagnostics import Diagnostic, Fix, KBError, Severity
from kbedit.language.syntax.lines import line_start, span_in_line, split_lines
from kbedit.language.syntax.model_statements import Query
from kbedit.language.syntax.statements import Setting, Statement
from kbedit.language.syntax.terms import Literal, show_term

_T = TypeVar("_T")


class Parsed(NamedTuple):
    statement: Statement
    mentions: list[Mention]
    warning: Mistake | None
    lines: list[list[Token]]  # of a case or score: the tokens of each statement or criterion


def parse_statement(text: str) -> Statement:
    try:
        return parse(text, bounded_tokens(text)).statement
    except Mistake as mistake:
        raise KBError([describe(mistake, text)]) from None


def parse_literal(text: str) -> Literal:
    """A goal: `p` or `not p`, which may hold variables."""
    try:
        return _parse_whole(text, read_literal, "the end of the goal")
    except KBError:
        guess = sentence_guess(text, code_tokens(text[: limits.MAX_LINE_LENGTH]))
        if guess is None or "->" in guess.cause:
            raise
        raise KBError([describe(guess, text)]) from None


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
        raise _explained(mistake, text, tokens) from None


def _explained(mistake: Mistake, text: str, tokens: list[Token]) -> Mistake:
    """In a case or a score, only the line that is wrong is looked at."""
    if is_heading(tokens):
        start = line_start(text, mistake.start)
        end = start + len(split_lines(text[start:])[0])
        tokens = [token for token in tokens if start <= token.start < end]
        likely = chain(guesses(text, tokens), filter(None, [sentence_guess(text, tokens)]))
        mended = (each for each in likely if _gets_past(each.fixes[0].replacement, start))
        return next(mended, None) or with_hint(mistake, text[:end], start)
    likely = chain(guesses(text, tokens), filter(None, [sentence_guess(text, tokens)]))
    mended = (each for each in likely if _parses(each.fixes[0].replacement))
    return next(mended, None) or with_hint(mistake, text)


def _gets_past(text: str, start: int) -> bool:
    """Whether all is well up to the end of the line at `start`."""
    try:
        parse_exactly(text, code_tokens(text))
    except Mistake as mistake:
        return line_start(text, mistake.start) > start
    return True


def _parses(text: str) -> bool:
    try:
        parse_exactly(text, code_tokens(text))
    except Mistake:
        return False
    return True


def parse_exactly(text: str, tokens: list[Token]) -> Parsed:
    """Like `parse`, for callers that have no use for the cause."""
    neck = next((t for t in tokens if is_symbol(t, ":-")), None) if ":-" in text else None
    if neck is not None:
        return _parse_prolog(text, tokens, neck)
    cursor = Cursor(text, tokens)
    statement = read_statement(cursor)
    # In a list of values, `{1,2,3}` has no decimal commas.
    parts = [] if isinstance(statement, Declaration) else cursor.lines or [tokens]
    doubts = (doubtful_number(text, part) for part in parts)
    return Parsed(statement, cursor.mentions, next(filter(None, doubts), None), cursor.lines)


def _parse_prolog(text: str, tokens: list[Token], neck: Token) -> Parsed:
    """`head :- body` is read with a warning, unless it holds what Prolog takes for a variable."""
    turned = prolog_tokens(text, tokens, neck)
    if any(is_symbol(token, ":-", "{") for token in turned):
        raise prolog_mistake(neck)
    plain = arrow_text(text, turned, {})
    if variables := prolog_variables(turned):
        token, spelling = min(variables.items(), key=lambda each: each[0].start)
        fixes = [
            Fix("Write it with -> and ?variables", arrow_text(text, turned, variables)),
            Fix(f"Use ->, with {token.value} as the name of one individual", plain),
        ]
        mistake = prolog_mistake(neck, *(fix for fix in fixes if _parses(fix.replacement)))
        mistake.cause += f"; {token.value} would be a name here, and a variable is {spelling}"
        raise mistake
    cursor = Cursor(text, turned)
    try:
        statement = read_statement(cursor)
    except Mistake:
        raise prolog_mistake(neck) from None
    return Parsed(statement, cursor.mentions, prolog_mistake(neck, Fix("Use ->", plain)), [])
