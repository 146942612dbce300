"""Cutting text into entries, so that a bad line never costs a good one.

Editing relies on two things here. What an entry means depends on its own text alone. And an entry
with a statement ends where it does whatever follows, while any other looks at one more line.
"""

from dataclasses import replace

from kbedit import limits
from kbedit.language.entries.entry import OFF, Entry, unmasked
from kbedit.language.parsing.cursor import Mistake, is_symbol
from kbedit.language.parsing.parser import bounded_tokens, describe, parse, parse_exactly
from kbedit.language.parsing.plain_facts import PlainFacts
from kbedit.language.parsing.tokens import Token, code_tokens, tokenize
from kbedit.language.syntax.diagnostics import Diagnostic, Fix
from kbedit.language.syntax.lines import split_lines, without_ending
from kbedit.progress import Progress, quietly

_GOES_ON = ("&", "|", "or", "->", ",", ":-")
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
    return entries


def _read_entry(lines: list[str], start: int) -> Entry:
    enabled = not lines[start].startswith(OFF)
    if enabled and lines[start][0] in "#\r\n" and len(lines[start]) <= limits.MAX_LINE_LENGTH:
        return Entry(lines[start])
    tokens = _line_tokens(lines[start])
    if not _goes_on(tokens) and not _opens_brace(tokens):
        return _entry(lines[start : start + 1], enabled, tokens)
    own = lines[start : _end_of_statement(lines, start, tokens)]
    entry = _entry(own, enabled)
    if _swallows_statement(own):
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
    return bool(tokens) and is_symbol(tokens[-1], *_GOES_ON)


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
    in_braces = _opens_brace(tokens)
    for position in range(start + 1, len(lines)):
        line = lines[position]
        if line.startswith(OFF) != is_off:
            return position
        wants_value = bool(tokens) and is_symbol(tokens[-1], ",", "{")
        own = _line_tokens(line)
        if not own and tokenize(_code(line)[: limits.MAX_LINE_LENGTH]):
            continue  # a comment
        tokens = own
        if not in_braces:
            if not tokens:
                return position
            if not _goes_on(tokens):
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
    is_indented = last.removeprefix(f"{OFF} ")[0:1].isspace()
    return len(lines) > 1 and not is_indented and _is_statement(last, _line_tokens(last))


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
