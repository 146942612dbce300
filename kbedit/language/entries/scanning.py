"""Cutting text into entries, so that a bad line never costs a good one.

Editing relies on two things here. What an entry means depends on its own text alone. And an entry
with a statement ends where it does whatever follows, while any other looks at one more line.
The one exception is in `syntax/shadowing.py`, and the checks report where an edit has lost it.
"""

from collections.abc import Container, Iterable
from dataclasses import replace

from kbedit import limits
from kbedit.language.entries.entry import OFF, Entry, unmasked
from kbedit.language.parsing.cursor import (
    GOES_ON,
    NAMES,
    Mistake,
    SetBraces,
    is_symbol,
    without_sets,
)
from kbedit.language.parsing.parser import bounded_tokens, describe, parse, parse_exactly
from kbedit.language.parsing.plain_facts import PlainFacts
from kbedit.language.parsing.statement_grammar import is_heading
from kbedit.language.parsing.tokens import Token, code_tokens, tokenize
from kbedit.language.syntax.diagnostics import Diagnostic, Fix
from kbedit.language.syntax.lines import split_lines, without_ending
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.shadowing import ScoreReader
from kbedit.language.syntax.statements import CaseStatement, Fact, Rule
from kbedit.language.syntax.terms import FUNCTIONS, Signature, signature
from kbedit.progress import Progress, quietly

_LINES_BETWEEN_REPORTS = 2000


def scan(text: str, progress: Progress = quietly) -> list[Entry]:
    lines = split_lines(text)
    read_plain_fact = PlainFacts().read
    entries = []
    position = 0
    while position < len(lines):
        progress("Reading", position, len(lines))
        pause = min(position + _LINES_BETWEEN_REPORTS, len(lines))
        while position < pause:
            line = lines[position]
            fact = read_plain_fact(line)
            entry = Entry(line, fact) if fact else _read_entry(lines, position)
            entries.append(entry)
            position += entry.line_count
    if "{" in text and (scores := scores_named_as_functions(entries)):
        return [with_scores(entry, scores) for entry in entries]
    return entries


def scores_named_as_functions(entries: Iterable[Entry]) -> set[Signature]:
    heads = (e.statement.head for e in entries if type(e.statement) is Score)
    return {signature(head) for head in heads if head.predicate in FUNCTIONS}


def with_scores(entry: Entry, scores: Container[Signature]) -> Entry:
    """Return the entry, or a copy in which these scores are not taken for functions."""
    if not isinstance(entry.statement, Rule | Score):
        return entry
    meant = ScoreReader(lambda score: signature(score.atom) in scores).statement(entry.statement)
    return entry if meant == entry.statement else replace(entry, statement=meant)


def _read_entry(lines: list[str], start: int) -> Entry:
    enabled = not lines[start].startswith(OFF)
    if enabled and lines[start][0] in "#\r\n" and len(lines[start]) <= limits.MAX_LINE_LENGTH:
        return Entry(lines[start])
    tokens = _line_tokens(lines[start])
    if _opens_block(tokens):
        return _entry(lines[start : _end_of_block(lines, start, tokens)], enabled)
    if not _goes_on(tokens) and not _opens_brace(tokens):
        return _entry(lines[start : start + 1], enabled, tokens)
    own = lines[start : _end_of_statement(lines, start, tokens)]
    entry = _entry(own, enabled)
    # Open braces have looked at the line after their last, so giving that one back would be two.
    if _swallows_statement(own) and not any(_opens_brace(_line_tokens(line)) for line in own):
        if entry.statement is None:
            return _entry(own[:-1], enabled)
        if enabled and entry.diagnostic is None:
            return replace(entry, diagnostic=_swallowing_warning(own))
    return entry


def _code(line: str) -> str:
    return unmasked(line) if line.startswith(OFF) else line


def _line_tokens(line: str) -> list[Token]:
    return code_tokens(_code(line)) if len(line) <= limits.MAX_LINE_LENGTH else []


def _goes_on(tokens: list[Token]) -> bool:
    if tokens and is_symbol(tokens[-1], "("):  # of premises, not of an atom's arguments
        return len(tokens) == 1 or tokens[-2].kind not in NAMES
    return bool(tokens) and is_symbol(tokens[-1], *GOES_ON)


def _is_indented(line: str) -> bool:
    return line.removeprefix(f"{OFF} ")[0:1].isspace()


def _bracket_depth(tokens: list[Token]) -> int:
    return sum(is_symbol(token, "(") - is_symbol(token, ")") for token in tokens)


def _opens_block(tokens: list[Token]) -> bool:
    return is_heading(tokens) and not any(is_symbol(token, "}") for token in without_sets(tokens))


def _end_of_block(lines: list[str], start: int, heading: list[Token]) -> int:
    """Past the `}`. Without one, the block ends at an unindented line that cannot be its own.

    So a case's facts do not fall into the base, and the rest of the base is not lost in the case.
    """
    is_off, is_case = lines[start].startswith(OFF), heading[0].value.lower() == "case"
    sets = SetBraces()
    is_open = _opens_brace(sets.as_brackets(heading))
    indents: bool | None = None  # whether its first line is indented
    after_gap = False
    for position in range(start + 1, len(lines)):
        line = lines[position]
        if is_off and not line.startswith(OFF):
            return position
        tokens = _line_tokens(line) if is_off or not line.startswith(OFF) else []
        if not tokens:
            after_gap = after_gap or not _code(line).strip()
            continue
        if not is_open and is_symbol(tokens[0], "{"):
            is_open, tokens = True, tokens[1:]
        outline = sets.as_brackets(tokens)
        if is_heading(tokens) or any(is_symbol(token, "{") for token in outline):
            return position
        if any(is_symbol(token, "}") for token in outline):
            return position + 1
        if not tokens:
            continue
        if not _is_indented(line) and (
            not is_open or (indents and after_gap) or _is_outsider(line, tokens, is_case)
        ):
            return position
        indents = _is_indented(line) if indents is None else indents
        after_gap = False
    return len(lines)


def _is_outsider(line: str, tokens: list[Token], is_case: bool) -> bool:
    """Whether the line is a statement that the block cannot hold."""
    try:
        statement = parse_exactly(_code(line), tokens).statement
    except Mistake:
        return any(is_symbol(token, "->") for token in tokens)
    if isinstance(statement, Fact) and statement.name is not None:
        return True
    return not (is_case and isinstance(statement, CaseStatement))


def _opens_brace(tokens: list[Token]) -> bool:
    braces = [token.value for token in tokens if is_symbol(token, "{", "}")]
    return braces[-1:] == ["{"]


def _is_statement(line: str, tokens: list[Token]) -> bool:
    try:
        parse_exactly(_code(line), tokens)
    except Mistake:
        return False
    return True


def _end_of_statement(lines: list[str], start: int, tokens: list[Token]) -> int:
    is_off = lines[start].startswith(OFF)
    sets = SetBraces()
    tokens = sets.as_brackets(tokens)
    in_braces, depth = _opens_brace(tokens), _bracket_depth(tokens)
    for position in range(start + 1, len(lines)):
        line = lines[position]
        if line.startswith(OFF) != is_off:
            return position
        wants_value = bool(tokens) and is_symbol(tokens[-1], ",", "{")
        own = _line_tokens(line)
        if not own and tokenize(_code(line)[: limits.MAX_LINE_LENGTH]):
            continue  # a comment
        was_finished = not (_goes_on(tokens) or sets.is_open)
        tokens = sets.as_brackets(own)
        if not in_braces:
            if not tokens or (was_finished and not is_symbol(tokens[0], ")")):
                return position
            if is_heading(tokens) and _opens_brace(tokens):
                return position
            depth += _bracket_depth(tokens)
            in_braces = depth > 0 and _opens_brace(tokens)
            # After the last line of an indented list, its `)` may have a line of its own.
            is_open = in_braces or _opens_brace(own[-1:]) or (depth > 0 and _is_indented(line))
            if not (_goes_on(tokens) or is_open):
                return position + 1
        elif any(is_symbol(token, "{") for token in tokens):
            return position
        elif any(is_symbol(token, "}") for token in tokens):
            return position + 1
        elif not (wants_value and len(tokens) == 1) and _is_statement(line, tokens):
            return position
    return len(lines)


def _swallows_statement(lines: list[str]) -> bool:
    """Whether the last line could as well be a new statement, after one left unfinished."""
    last = lines[-1]
    return len(lines) > 1 and not _is_indented(last) and _is_statement(last, _line_tokens(last))


def _swallowing_warning(lines: list[str]) -> Diagnostic:
    before = "".join(lines[:-1])
    joint = code_tokens(before)[-1]
    cause = (
        f"this line ends in `{before[joint.start : joint.end]}`, so the statement after it is "
        "read as its continuation; if that is meant, indent the continuation"
    )
    fix = Fix("Indent the continuation", f"{before}    {without_ending(lines[-1])}")
    return describe(Mistake(cause, joint.start, joint.end, fix), before, "warning")


def _entry(lines: list[str], enabled: bool, tokens: list[Token] | None = None) -> Entry:
    text = "".join(lines)
    code = text if enabled else unmasked(text)
    try:
        tokens = tokens or bounded_tokens(code)
        if not tokens:
            return Entry(text)
        parsed = parse(code, tokens)
    except Mistake as mistake:
        # A switched-off line that does not parse is only a comment.
        return Entry(text, None, True, len(lines), describe(mistake, text) if enabled else None)
    warning = describe(parsed.warning, text, "warning") if parsed.warning and enabled else None
    return Entry(text, parsed.statement, enabled, len(lines), warning)
