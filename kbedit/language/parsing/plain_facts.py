"""A short cut past the parser for lines like `parent(Ann, Bo) [0.9, 1]`, the bulk of a large base.

It only ever agrees with the parser or declines.
"""

import re
import unicodedata
from contextlib import suppress

from kbedit import limits
from kbedit.belief.ranges import Range
from kbedit.language.parsing.cursor import Cursor, Mistake
from kbedit.language.parsing.rule_grammar import read_strength
from kbedit.language.parsing.tokens import code_tokens
from kbedit.language.syntax.spelling import (
    NUMBER,
    RESERVED,
    is_plain_name,
    number_value,
    percentage,
)
from kbedit.language.syntax.statements import Counts, Fact, Strength
from kbedit.language.syntax.terms import Atom, Constant

_FACT = re.compile(
    r"(?:(\w++): )?(not )?+([^\W\d]\w*+)(?:\(([^()\r\n]++)\))?+([-\d\s\[\].,%/ofe]*+)(?:#|\Z)"
)
_SMALL_NUMBER = re.compile(rf"-?(?!0[0-9])(?=[0-9.]{{1,30}}\Z){NUMBER}")
_CHANCE = r"((?:0|[1-9][0-9]{0,2}+)(?:\.[0-9]{1,30}+)?+(?:e-[0-9]{1,3}+)?+)(%?+)"
_COUNT = r"(0|[1-9][0-9]{0,14}+)"
_STRENGTH = re.compile(
    rf" *+(?:\[{_CHANCE}(?:, *+{_CHANCE})?+\])?+(?: ++{_COUNT} of {_COUNT})?+\.?+\s*+"
)
_LONGEST_LINE = min(limits.MAX_LINE_LENGTH, 2 * limits.MAX_ARGUMENTS)
_new = tuple.__new__  # several times quicker than a NamedTuple's own constructor


class PlainFacts:
    """Reads each distinct piece of a line once, so that facts also share its memory."""

    def __init__(self) -> None:
        self._predicates: dict[str, str | None] = {}
        self._constants: dict[str, Constant] = {}
        self._strengths: dict[str, Strength] = {}

    def read(self, line: str) -> Fact | None:
        match = _FACT.match(line)
        if match is None or len(line) > _LONGEST_LINE:
            return None
        name, negation, word, inside, tail = match.groups()
        predicate = self._predicates.get(word) or self._read_predicate(word)
        args: tuple[Constant, ...] | None
        if inside is None:
            args = ()
        elif inside.isidentifier() and inside.isascii() and inside.lower() not in RESERVED:
            args = (self._constants.setdefault(inside, inside),)
        else:
            args = self._read_arguments(inside)
        strength = self._strengths.get(tail) or self._read_strength(tail)
        if predicate is None or args is None or strength is None or (name and not _name(name)):
            return None
        return _new(Fact, (_new(Atom, (predicate, args)), negation is None, strength, name))

    def _read_predicate(self, word: str) -> str | None:
        return self._predicates.setdefault(word, _name(word))

    def _read_arguments(self, inside: str) -> tuple[Constant, ...] | None:
        # With mixed spacing a comma may be a decimal one, and the parser warns of that.
        args = []
        for word in inside.split(", " if " " in inside else ","):
            constant = self._constants.get(word)
            if constant is None:
                constant = _name(word) or _number_or_quoted(word)
                if constant is None:
                    return None
                self._constants[word] = constant
            args.append(constant)
        return tuple(args)

    def _read_strength(self, tail: str) -> Strength | None:
        if usual := _usual_strength(tail):
            return self._strengths.setdefault(tail, usual)
        with suppress(Mistake):
            cursor = Cursor(f"p {tail}", code_tokens(f"p {tail}"))
            cursor.take()
            strength = read_strength(cursor)
            cursor.finish()
            return self._strengths.setdefault(tail, strength)
        return None


def _usual_strength(tail: str) -> Strength | None:
    """Measured data gives each fact a range of its own, so this too must do without tokens."""
    match = _STRENGTH.fullmatch(tail if tail.startswith((" ", "[")) else f" {tail}")
    if match is None:
        return None
    first, first_percent, second, second_percent, successes, trials = match.groups()
    stated = counts = None
    if first:
        low = percentage(float(first)) if first_percent else float(first)
        high = percentage(float(second)) if second_percent else float(second or low)
        if not low <= high <= 1:
            return None
        stated = Range(low, high)
    if trials:
        counts = _new(Counts, (int(successes), int(trials)))
        if counts[0] > counts[1]:
            return None
    return _new(Strength, (stated, counts))


def _name(word: str) -> str | None:
    is_normal = word.isascii() or unicodedata.is_normalized("NFC", word)
    return word if is_normal and is_plain_name(word) else None


def _number_or_quoted(word: str) -> Constant | None:
    if _SMALL_NUMBER.fullmatch(word):
        return number_value(word)
    inside = word[1:-1]
    is_simple = inside.isascii() and '"' not in inside and "\\" not in inside
    return inside if is_simple and word == f'"{inside}"' else None
