"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import re
import unicodedata
from collections.abc import Iterable

from kbedit.language.syntax.spelling import number_value
from kbedit.limits import MAX_NUMBER

Number = int | float
LONGEST = 40
CURRENCY = re.compile("[$€£¥₹]")
# What people type where they have no figure.
NO_FIGURE = re.compile(
    r"\?+|[-–—.]+|#?n/?[ad]|n\.[ad]\.?|nan|null|unknown|missing"
    r"|not (available|applicable|known|recorded|measured|done)",
    re.IGNORECASE,
)


def _numeral(decimal: str, grouping: str) -> re.Pattern[str]:
    # A leading zero marks a code, such as 007, which must keep its text.
    whole = rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{grouping} '’]\d{{3}})+)"
    fraction = rf"[{decimal}]\d+"
    return re.compile(rf"[+-]?(?:{whole}(?:{fraction})?|{fraction})(?:[eE][+-]?\d+)?", re.ASCII)


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_PLAIN = re.compile(r"-?(0|[1-9]\d*)(\.\d*[1-9])?", re.ASCII)


def sole_currency(texts: Iterable[str]) -> str:
    """Return the currency sign of a column. With two, its amounts cannot be compared."""
    signs = {sign for text in texts for sign in CURRENCY.findall(text)}
    return signs.pop() if len(signs) == 1 else ""


def readings(text: str, currency: str = "") -> dict[str, Number]:
    """The number that `text` is under each decimal mark that makes it one."""
    if len(text) > LONGEST:
        return {}
    if currency:
        text = re.sub(rf"^(-?)[{currency}]\s?|\s?[{currency}]$", r"\1", text, count=1)
    if text.isascii() and text.isdigit() and text[0] != "0" and len(text) < 16:
        return dict.fromkeys(_NUMERALS, int(text))  # the commonest case, and many times quicker
    if not text.isascii():
        if any(unicodedata.category(each) == "No" for each in text):  # 10² is not 102
            return {}
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    found: dict[str, Number] = {}
    for mark, numeral in _NUMERALS.items():
        if numeral.fullmatch(text):
            digits = re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", ".")
            if abs(float(digits)) <= float(MAX_NUMBER):
                found[mark] = number_value(digits)
    return found


def is_plain(text: str) -> bool:
    """Whether `text` is a number that prints back as it was typed."""
    return len(text) <= LONGEST and bool(_PLAIN.fullmatch(text))


def evident_mark(numerals: Iterable[dict[str, Number]]) -> str | None:
    """The decimal mark shown by those numerals that can be read only one way, if they agree."""
    marks = {mark for found in numerals if len(found) == 1 for mark in found}
    return marks.pop() if len(marks) == 1 else None
