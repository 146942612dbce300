"""What people type in a cell: chances, counts and bands."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.spelling import percentage
from kbedit.language.syntax.statements import CERTAIN, Counts, Fact, Strength
from kbedit.language.syntax.terms import Constant
from kbedit.tables.reading.numerals import Number, readings

DASH = "–"
_BLANKS = {"", "-", DASH, "—", "?", "n/a", "any", "*"}
_COUNTS = re.compile(r"(.+?)\s*(?:/|\bout of\b|\bof\b|\bin\b)\s*(.+)")
_WITH_SHARE = re.compile(r"(.+?)\s*\((.+%)\)")  # as papers print counts: 12 (30%)
_SPAN = re.compile(r"\s(?:to|and)\s|\.\.|[–—]|(?<=\d)\s*-")
_ORDERS = {
    "<=": ("<=", "≤", "at most", "up to", "no later than"),
    ">=": (">=", "≥", "at least", "from", "no earlier than"),
    "<": ("<", "under", "below", "less than", "before"),
    ">": (">", "over", "above", "more than", "after"),
    "=": ("=",),
}
ORDER_WORDS = [word for words in _ORDERS.values() for word in words]
_ENDINGS = {"+": ">=", " or more": ">=", " or over": ">=", " or less": "<=", " or under": "<="}
_UNIT = re.compile(
    r"(?:(?<=[\d+])|(?<=more)|(?<=less))\s?(?!(?:to|and|or|k|bn|thousand|[mb]illion)\b)"
    r"((?:[^\W\d]|[°%/])\D*?[23]?)(?=$|\s(?:to|and|or)\s|\s?[-–—+])|([$€£])"
)

Bound = tuple[str, Constant]  # an operator, and what a value is compared with


class Refusal(ValueError):
    """Says which cell cannot be used, and why."""


class Incomplete(Refusal):
    """A new row lacks a cell that it needs before it can be written."""


class Typed(NamedTuple):
    text: str
    place: str  # such as "Cell C4", to begin a refusal

    @property
    def is_blank(self) -> bool:
        return self.text.casefold() in _BLANKS

    @property
    def folded(self) -> str:
        return folded(self.text)

    @property
    def figure(self) -> "Strength | BareNumber | None":
        """None if it is blank or no figure."""
        with suppress(ValueError, KBError):
            return None if self.is_blank else read_figure(self.text)
        return None

    def refusal(self, cause: str, kind: type[Refusal] = Refusal) -> Refusal:
        return kind(f"{self.place}: {cause}")

    @contextmanager
    def reading(self) -> Iterator[str]:
        """Give the text, and name this cell in any error that reading it raises."""
        try:
            yield self.text
        except KBError as error:
            raise self.refusal(error.diagnostics[0].cause) from None
        except ValueError as error:
            raise self.refusal(str(error)) from None


class BareNumber(NamedTuple):
    """A number alone. Only its neighbours can tell whether it is a count or a percentage."""

    number: Number
    whole: int | None  # 1,200 is 1.2 as a percentage, but 1200 as a count
    share: Strength | None = None  # if it follows in brackets

    def as_chance(self) -> Strength:
        if self.share:
            return self.share
        if self.number == 1:
            raise ValueError("1 could be 1% or 100%; write one of those")
        return _stated(*[self.number if self.number < 1 else percentage(self.number)] * 2)


def folded(text: str) -> str:
    """Return the text without the differences that do not make it another name."""
    return " ".join(text.replace("_", " ").casefold().split()).removesuffix("?")


@lru_cache(maxsize=10_000)  # a pasted table is looked over many times
def read_figure(text: str) -> Strength | BareNumber:
    """Read 30%, 20 to 40%, at least 90%, 12 of 40, 12/40, a number alone, or a file's own form."""
    words = " ".join(text.casefold().split())
    if words in ("always", "never"):
        return CERTAIN if words == "always" else _stated(0, 0)
    if words.startswith("[") and isinstance(fact := parse_statement(f"p {words}"), Fact):
        return fact.strength
    if found := _WITH_SHARE.fullmatch(words):
        figure, share = map(read_figure, found.groups())
        if isinstance(figure, BareNumber) and isinstance(share, Strength):
            return figure._replace(share=share)
        return figure
    if (numbers := readings(words).values()) and min(numbers) >= 0:
        return BareNumber(min(numbers), _count(words))
    if found := _COUNTS.fullmatch(words):
        successes, trials = map(_count, found.groups())
        if successes is not None and trials is not None:
            return as_counts(successes, trials)
    band = read_band(re.sub(r"(?<=\d),(?=\d)", ".", words).replace("%", " ")) or []
    ends = {sign[0]: end for sign, end in band if not isinstance(end, str)}
    if not ends:
        raise ValueError(f"“{text}” is no chance; write it as 30%, 20 to 40% or 12 of 40")
    if "%" in words or max(ends.values()) > 1:
        ends = {sign: percentage(end) for sign, end in ends.items()}
    return _stated(ends.get("=", ends.get(">", 0)), ends.get("=", ends.get("<", 1)))


def as_counts(successes: int, trials: int) -> Strength:
    if successes > trials:
        raise ValueError(f"{successes:,} of {trials:,} is more than all")
    return Strength(counts=Counts(successes, trials))


def _stated(low: float, high: float) -> Strength:
    if not 0 <= low <= high <= 1:
        raise ValueError("a chance runs from 0 to 100%, with its low end first")
    return Strength(Range(float(low), float(high)))


def _count(text: str) -> int | None:
    return max((n for n in readings(text).values() if isinstance(n, int) and n >= 0), default=None)


def as_typed(strength: Strength) -> str:
    """Return text that `read_figure` reads back as this strength."""
    if strength.counts or not strength.stated:
        return str(strength) or "always"
    low, high = (f"{(Decimal(str(end)) * 100).normalize():f}" for end in strength.stated)
    if low == high:
        return f"{low}%"
    return f"at least {low}%" if high == "100" else f"{low} to {high}%"


def read_amount(text: str) -> Constant | None:
    """Read a number or a date. Raises ValueError if its comma could be read two ways."""
    found = readings(text)
    if "," in text and len(set(found.values())) > 1:
        raise ValueError("“{}” could be {} or {}; write one of those".format(text, *found.values()))
    return next(iter(found.values()), text if as_date(text) else None)


def read_band(text: str) -> list[Bound] | None:
    """Read 5, under 10, >= 65, 65+, 30 to 60 or 30 to under 60. `to` takes in both its ends."""
    words = " ".join(text.casefold().split())
    if bound := _bound(words, "="):
        return [bound]
    for cut in _SPAN.finditer(words):
        low, high = _bound(words[: cut.start()], ">="), _bound(words[cut.end() :].strip(), "<=")
        if low and high:
            return [low, high]
    return None


def without_unit(text: str) -> tuple[str, str]:
    """Split "30 to 60 kg" into its band and its unit. Other text is returned whole, with none."""
    bare = _UNIT.sub("", text)
    if read_band(text) or not read_band(bare):
        return text, ""
    unit, *others = dict.fromkeys(after or before for after, before in _UNIT.findall(text))
    if others:
        raise ValueError(f"“{text}” has both {unit} and {others[0]}; write it in one unit")
    return bare, unit


def band_in(text: str) -> list[Bound] | None:
    """Read a band that may have a unit. One number with a word, such as "2 door", is a name."""
    bare, unit = without_unit(text)
    band = read_band(bare)
    return None if band and unit and band[0][0] == "=" else band


def _bound(words: str, sign: str) -> Bound | None:
    leads = ((s, words.removeprefix(word)) for s, own in _ORDERS.items() for word in own)
    endings = ((s, words.removesuffix(word)) for word, s in _ENDINGS.items())
    sign, rest = next((each for each in (*leads, *endings) if each[1] != words), (sign, words))
    return None if (amount := read_amount(rest.strip())) is None else (sign, amount)
