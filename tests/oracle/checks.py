"""Parsing and comparing, for the tests that check the reasoner."""

from functools import cache
from re import findall

from kbedit.language.parsing.parser import parse_literal, parse_statement

_parse = cache(parse_statement)


def parse(lines):
    """Statements from a list of lines, or from text with one a line or a block."""
    lines = findall(r".*\{\n[^}]*\}|.+", lines) if isinstance(lines, str) else lines
    return [_parse(line) for line in map(str.strip, lines) if line and not line.startswith("#")]


def atom(text):
    return parse_literal(text).atom


def summary(belief):
    """A belief in the shape of the enumerator's verdicts."""
    return belief.low, belief.high, belief.conflict, belief.status == "contradiction"


def differences(found, expected, absent, tolerance=1e-9):
    """The atoms on which two mappings to tuples of numbers disagree."""
    pairs = {key: (found.get(key, absent), expected.get(key, absent)) for key in found | expected}
    return {
        str(key): pair
        for key, pair in pairs.items()
        if not all(abs(one - other) <= tolerance for one, other in zip(*pair, strict=True))
    }
