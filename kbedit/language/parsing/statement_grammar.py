"""The grammar of a whole statement: which kind it is, and the kinds that start with a keyword."""

import datetime
from collections.abc import Callable, Sequence
from difflib import get_close_matches

from kbedit.belief.ranges import TAGS
from kbedit.language.parsing.condition_grammar import read_literal
from kbedit.language.parsing.cursor import (
    COMPARISONS,
    NAMES,
    Cursor,
    Mistake,
    is_symbol,
    without_sets,
)
from kbedit.language.parsing.declaration_grammar import read_declaration, read_score
from kbedit.language.parsing.model_grammar import (
    at_probability,
    read_observation,
    read_query,
    read_table,
    read_variable_declaration,
)
from kbedit.language.parsing.rule_grammar import read_fact_or_rule, read_range, require_ground
from kbedit.language.parsing.tokens import Kind, Token
from kbedit.language.syntax.declarations import PURPOSES
from kbedit.language.syntax.model_statements import ExpectProbability
from kbedit.language.syntax.settings import CHOICES, FRACTIONS, KEYS
from kbedit.language.syntax.spelling import quote
from kbedit.language.syntax.statements import (
    Case,
    CaseStatement,
    CountedOutcome,
    CountedRows,
    Expectation,
    ExpectBest,
    ExpectContradiction,
    ExpectRange,
    ExpectTag,
    Fact,
    Include,
    Override,
    Setting,
    Statement,
    Trial,
)
from kbedit.language.syntax.terms import Form

_RULE_NAME = "the name of a rule"


def read_statement(cursor: Cursor) -> Statement:
    first = cursor.peek()
    statement: Statement
    if cursor.at(*_BY_KEYWORD) and not cursor.at("(", ":", "->", ahead=1):
        statement = _BY_KEYWORD[cursor.take().value](cursor)
    elif cursor.at_word(*_BY_FIRST_WORD) and _at_second_name(cursor):
        statement = _BY_FIRST_WORD[first.value.lower()](cursor)
    elif cursor.at_word("counted") and (cursor.peek(1).kind in NAMES or cursor.at("not", ahead=1)):
        statement = _read_counted(cursor)
    elif cursor.at("}"):
        raise cursor.mistake("this `}` closes nothing", first)
    elif cursor.at("unless", "["):
        cause = "this belongs on the conclusion's line; break a long rule after `&` or `->`"
        raise cursor.mistake(cause, first)
    elif cursor.at("&", "|", "or", "->", "{"):
        cause = (
            f"a statement cannot start with `{cursor.typed(first)}`; to go on from the line "
            "above, end that line with `&`, `|`, `->`, `,` or `{`"
        )
        raise cursor.mistake(cause, first)
    elif cursor.at("overrides", ahead=1):
        winner = cursor.name("rule", _RULE_NAME)
        cursor.take()
        statement = Override(winner, cursor.name("rule", _RULE_NAME))
    elif at_probability(cursor) and any(is_symbol(t, "{") for t in without_sets(cursor.tokens)):
        statement = read_table(cursor)
    else:
        statement = read_fact_or_rule(cursor)
    cursor.finish()
    return statement


def is_heading(tokens: list[Token]) -> bool:
    """Whether the tokens start a case or a score."""
    if len(tokens) < 2 or tokens[0].kind is not Kind.NAME:
        return False
    is_named = tokens[1].kind in NAMES or any(is_symbol(token, "{") for token in tokens[1:3])
    return is_named and tokens[0].value.lower() in ("case", "score")


def _at_second_name(cursor: Cursor) -> bool:
    """No fact or rule starts with two names, so the first of them stays free for use as a name."""
    return cursor.peek(1).kind in NAMES or cursor.at("{", ahead=1) or cursor.at("{", ahead=2)


def _read_include(cursor: Cursor) -> Include:
    cursor.take()
    first, last = cursor.peek(), cursor.tokens[-1]
    if first.kind is not Kind.QUOTED:
        quoted = quote(cursor.text[first.start : last.end])
        fix = cursor.rewritten(f"Write {quoted}", first, last, quoted)
        raise Mistake("the name of the file goes in double quotes", first.start, last.end, fix)
    if not first.value.strip() or min(first.value) < " ":
        cause = "this is no file name; between folders, write / on every system"
        raise cursor.mistake(cause, first)
    return Include(cursor.take().value)


def _read_counted(cursor: Cursor) -> CountedOutcome | CountedRows:
    first = cursor.take()
    if cursor.peek().kind in NAMES and cursor.peek(1).kind is Kind.QUOTED:
        return CountedRows(cursor.name("predicate"), cursor.take().value)
    require_ground(cursor, "an outcome")
    literal = read_literal(cursor)
    if not (literal.atom.args and literal.form in (Form.TRUE, Form.FALSE)):
        raise cursor.mistake("an outcome says what was so, as in `counted flu(Ann)`", first)
    return CountedOutcome(literal)


def _read_case(cursor: Cursor) -> Case:
    cursor.take()
    if (number := cursor.peek()).kind is Kind.NUMBER:
        quoted = quote(number.value)
        fix = cursor.rewritten(f"Write {quoted}", number, number, quoted)
        raise cursor.mistake(f"a case has a name; as a name this is {quoted}", number, fix)
    name = cursor.name("individual", "the name of the case")
    return Case(name, tuple(map(_read_case_statement, cursor.block("case"))))


def _read_case_statement(cursor: Cursor) -> CaseStatement:
    first = cursor.peek()
    # Refused before it is read, or cases in cases would be read to any depth.
    is_block = any(is_symbol(token, "{") for token in cursor.tokens)
    statement = None if is_block else read_statement(cursor)
    if not isinstance(statement, CaseStatement):
        cause = "a case holds facts, `observe` and `expect` lines; this belongs outside it"
        raise cursor.mistake(cause, first)
    if isinstance(statement, Fact) and statement.name is not None:
        fix = cursor.rewritten(
            "Remove the name", first, cursor.peek(-1), str(statement.with_name(None))
        )
        raise Mistake("a fact in a case has no name", first.start, first.end, fix)
    return statement


def _read_choice(cursor: Cursor, choices: Sequence[str], what: str) -> str:
    listed = f"{', '.join(choices[:-1])} or {choices[-1]}"
    first = cursor.peek()
    if first.kind not in NAMES:
        raise cursor.expected(listed)
    word = cursor.take().value.lower()
    if cursor.at("-") and cursor.at("not", ahead=1):
        cursor.position += 2
        word += "-not"
    if word in choices:
        return word
    fixes = [
        cursor.rewritten(f"Write {choice}", first, cursor.peek(-1), choice)
        for choice in get_close_matches(word[:50], choices)
    ]
    raise cursor.mistake(f"`{word}` is not {what}; write {listed}", first, *fixes)


def _read_setting(cursor: Cursor) -> Setting:
    key = _read_choice(cursor, KEYS, "a setting")
    cursor.require("=")
    if key in FRACTIONS:
        return Setting(key, cursor.probability(key))
    return Setting(key, _read_choice(cursor, CHOICES[key], f"a value of {key}"))


def _read_trial(cursor: Cursor) -> Trial:
    name = cursor.name("rule", "the name of a rule or fact")
    success = _read_choice(cursor, ("success", "failure"), "an outcome") == "success"
    note = cursor.take().value if cursor.peek().kind is Kind.QUOTED else None
    if cursor.accept_word("on"):
        return Trial(name, success, note, _read_date(cursor))
    cursor.finish("a note in quotes or `on` and a date" if note is None else "`on` and a date")
    return Trial(name, success, note)


def _read_date(cursor: Cursor) -> datetime.date:
    if cursor.peek().kind is not Kind.DATE:
        raise cursor.expected("a date as year-month-day, such as 2026-03-01")
    token = cursor.take()
    try:
        return datetime.date(*map(int, token.value.split("-")))
    except ValueError as error:
        raise cursor.mistake(f"{token.value} is not a date: {error}", token) from None


def _read_expectation(cursor: Cursor) -> Expectation:
    require_ground(cursor, "an `expect` line")
    last = cursor.tokens[-1]
    if cursor.at_word("best") and cursor.peek(1).kind in NAMES and not _is_contradiction(cursor):
        return _read_best(cursor)
    if is_symbol(last, "]"):
        return ExpectRange(read_literal(cursor), read_range(cursor))
    if last.kind is Kind.NAME and last.value.lower() == "contradiction":
        atom = read_literal(cursor).atom
        if not cursor.accept_word("contradiction"):
            raise cursor.expected("`contradiction`")
        return ExpectContradiction(atom)
    if at_probability(cursor):
        query = read_query(cursor)
        return ExpectProbability(query, cursor.comparison_operator(), cursor.probability())
    if not (cursor.peek(1).kind in NAMES or cursor.at("not", "-", ahead=1)):
        raise _incomplete_expectation(cursor)
    tag = _read_choice(cursor, tuple(TAGS), "a tag")
    # In `expect t wind = 0.5` the one `=` is the test, not a value of wind.
    operators = sum(is_symbol(token, *COMPARISONS) for token in cursor.tokens)
    literal = read_literal(cursor, values=operators > 1)
    return ExpectTag(tag, literal, cursor.comparison_operator(), cursor.probability())


def _is_contradiction(cursor: Cursor) -> bool:
    """`expect best contradiction` is about an atom named best."""
    return cursor.at_word("contradiction", ahead=1) and cursor.peek(2).kind is Kind.END


def _read_best(cursor: Cursor) -> ExpectBest:
    first = cursor.take()
    literal = read_literal(cursor)
    if not literal.atom.args or literal.form is not Form.TRUE:
        cause = "`expect best` names one value among rivals, as in `expect best dx(Ann, Flu)`"
        raise cursor.mistake(cause, first)
    return ExpectBest(literal.atom)


def _incomplete_expectation(cursor: Cursor) -> Mistake:
    first = cursor.peek()
    read_literal(cursor, values=False)
    if not cursor.at(*COMPARISONS):
        return cursor.expected("a range such as [0.9, 1], or `contradiction`")
    fix = cursor.rewritten("Compare the tag t", first, first, f"t {cursor.typed(first)}")
    return cursor.mistake("a comparison needs a tag, as in `expect t p > 0.5`", first, fix)


_BY_KEYWORD: dict[str, Callable[[Cursor], Statement]] = {
    "set": _read_setting,
    "trial": _read_trial,
    "expect": _read_expectation,
    "variable": read_variable_declaration,
    "observe": read_observation,
}
_BY_FIRST_WORD: dict[str, Callable[[Cursor], Statement]] = {
    **dict.fromkeys(PURPOSES, read_declaration),
    "score": read_score,
    "case": _read_case,
    "include": _read_include,
}
