"""The colours and underlines of one line."""

import re
from collections.abc import Iterable, Iterator

from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextLayout

from kbedit.gui.text.shown import units
from kbedit.gui.widgets.theme import theme
from kbedit.language.entries.entry import OFF
from kbedit.language.parsing.tokens import Kind, tokenize
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.language.syntax.terms import FUNCTIONS

_Span = tuple[int, int, QTextCharFormat]

_LONGEST_COLOURED = 2_000  # characters of one line
_COLOURS = {
    Kind.VARIABLE: "variable",
    Kind.NUMBER: "literal",
    Kind.DATE: "literal",
    Kind.QUOTED: "literal",
    Kind.COMMENT: "muted",
}
_CONNECTIVES = {"->", "&", "|"}
_NAME = r"""(?=\s+(?:["“]|(?!(?:overrides|and|or)\b)[^\W\d]))"""
_FUNCTION = rf"(?-i:({'|'.join(FUNCTIONS)}))\("
# Each group is a word that is a keyword only in its place.
_PLACED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"^\s*trial\s.*?\s(success|failure)\b(?:.*\s(on)\s+\d)?",
        r"^\s*variable\s+\S+\s+(in)\b",
        r"^\s*expect\s.*\s(contradiction)\b",
        rf"^\s*expect\s+(best){_NAME}(?!\s+contradiction\s*(?:#|$))",
        rf"^\s*(input|goal|term|score|case|include|counted){_NAME}",
        r"^\s*(?:input|goal|term)\s[^(]+\((?:\s*\?\w+\s*,)*\s*"
        r"(?:(number|date)\b|(whole)\b(?:\s+\S+\s+(to)\b)?|\S+\s+(to)\b)",
        r"""^\s*input\s.*[\w)"”]\s+(cost)\s+[\d.]""",
        rf"""^\s*input\s.*[\w)"”]\s+(when)(?:{_NAME}|\s+\()""",
        rf"^\s*(?:\w+\s*:\s*)?(base|otherwise){_NAME}",
        r"\b(at)\s+(least)\b",
        r"(?:\?\w+|[\d)]|\bnot)\s*\b(in)\s*\{",
        # A function follows an operator or a bracket, or comes before an operator.
        rf"(?<=[-=<>*/^+(,])(?<![-=]>)\s*{_FUNCTION}",
        rf"(?<![\w?]){_FUNCTION}(?=(?:[^()]|\([^()]*\))*\)\s*(?:[<>*/^+!]|[-=](?!>)|in\b))",
    )
]


def line_formats(line: str, diagnostics: Iterable[Diagnostic]) -> list[QTextLayout.FormatRange]:
    line = line[:_LONGEST_COLOURED]
    return _ranges(line, [*_colours(line), *(_underline(line, found) for found in diagnostics)])


def match_formats(line: str, sought: re.Pattern[str] | None) -> list[QTextLayout.FormatRange]:
    look, colour = QTextCharFormat(), QColor(theme.colours.accent)
    colour.setAlphaF(0.3)
    look.setBackground(colour)
    matches = sought.finditer(line, 0, _LONGEST_COLOURED) if sought else ()
    return _ranges(line, [(match.start(), match.end(), look) for match in matches])


def _ranges(line: str, spans: Iterable[_Span]) -> list[QTextLayout.FormatRange]:
    ranges = []
    for start, end, look in spans:
        ranges.append(span := QTextLayout.FormatRange())
        span.start, span.length, span.format = units(line[:start]), units(line[start:end]), look
    return ranges


def _colours(line: str) -> Iterator[_Span]:
    tokens = tokenize(line)
    matches = (match for pattern in _PLACED for match in pattern.finditer(line))
    keywords = {start for match in matches for start, _ in match.regs[1:]}
    has_label = len(tokens) > 1 and (tokens[1].kind, tokens[1].value) == (Kind.SYMBOL, ":")
    for token in tokens:
        is_connective = token.kind is Kind.SYMBOL and token.value in _CONNECTIVES
        is_placed = token.kind is Kind.NAME and token.start in keywords
        if has_label and token is tokens[0]:
            yield token.start, token.end, _look("accent", bold=True)
        elif is_connective or token.kind is Kind.KEYWORD or is_placed:
            yield token.start, token.end, _look("text", bold=True)
        elif token.kind in _COLOURS:
            is_prose = token.kind is Kind.COMMENT and not line.startswith(OFF)
            yield token.start, token.end, _look(_COLOURS[token.kind], italic=is_prose)
    if line.startswith(OFF):
        yield 0, len(OFF), _look("muted", bold=True)


def _look(colour: str, *, bold: bool = False, italic: bool = False) -> QTextCharFormat:
    look = QTextCharFormat()
    look.setForeground(QColor(getattr(theme.colours, colour)))
    look.setFontWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
    look.setFontItalic(italic)
    return look


def _underline(line: str, diagnostic: Diagnostic) -> _Span:
    look = QTextCharFormat()
    look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
    look.setUnderlineColor(QColor(getattr(theme.colours, diagnostic.severity)))
    # Something missing at the end of a line is marked under its last character.
    return max(min(diagnostic.column, len(line)) - 1, 0), diagnostic.end_column - 1, look
