"""Probability ranges and the six tags of the paper's section 3.1."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal, NamedTuple, TypeVar

T = TypeVar("T")
Status = Literal["exact", "estimate", "cutoff", "contradiction"]

ROUNDING_SLACK = 1e-12  # for comparing chances, so that 1 − 0.9 is not under 0.1

TAGS: dict[str, Callable[[float, float], float]] = {
    "t": lambda low, high: low,
    "nil": lambda low, high: 1 - high,
    "unc": lambda low, high: high - low,
    "mass": lambda low, high: 1 - (high - low),
    "poss": lambda low, high: high,
    "poss-not": lambda low, high: 1 - low,
}


class Range(NamedTuple):
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    @property
    def evidence(self) -> tuple[float, float]:
        """For and against: the paper's (c, d)."""
        return self.low, 1 - self.high

    def negated(self) -> "Range":
        return Range(1 - self.high, 1 - self.low)

    def tag(self, name: str) -> float:
        if name not in TAGS:
            raise ValueError(f"{name!r} is not a tag; the tags are {', '.join(TAGS)}")
        return TAGS[name](self.low, self.high)

    def __str__(self) -> str:
        return f"[{show_probability(self.low)}, {show_probability(self.high)}]"


def cover(ranges: Collection[Range]) -> Range:
    """The smallest range that holds every one of these."""
    return Range(min(each.low for each in ranges), max(each.high for each in ranges))


class Belief(NamedTuple):
    """What the evidence says of one atom: `c` for it and `d` against it."""

    c: float
    d: float
    conflict: float = 0.0
    status: Status = "exact"
    error: float = 0.0  # the standard error, if the numbers come from samples

    @property
    def low(self) -> float:
        return self.c

    @property
    def high(self) -> float:
        return max(self.c, 1 - self.d)

    @property
    def range(self) -> Range:
        return Range(self.low, self.high)

    def tag(self, name: str) -> float:
        return self.range.tag(name)

    def cut_off(self) -> "Belief":
        """Marked as shortened by c1 or c2, unless it has a graver mark already."""
        return self._replace(status="cutoff") if self.status == "exact" else self

    def negated(self) -> "Belief":
        return self._replace(c=self.d, d=self.c)

    def __str__(self) -> str:
        return str(self.range)


TRUE = Belief(1.0, 0.0)
FALSE = Belief(0.0, 1.0)
UNKNOWN = Belief(0.0, 0.0)
USUALLY = Range(0.9, 1.0)  # what a default is given when its author names no numbers
SURE = frozenset([TRUE, FALSE, UNKNOWN])  # the same in every world, and unmarked
CONTRADICTION = Belief(0.0, 0.0, 1.0, "contradiction")


def show_probability(value: float, places: int = 4) -> str:
    """Round for display, but never so far that an uncertain value reads as 0 or 1."""
    if value <= 0 or value >= 1:
        return "0" if value <= 0 else "1"
    if round(value, places) == 0:
        return f"{value:.2g}"
    while round(value, places) == 1:
        places += 1
    return f"{value:.{places}f}".rstrip("0")


def without_dust(probability: float, digits: int = 12) -> float:
    """0.98 for 0.9800000000000001, but an uncertain value is never rounded to 0 or 1."""
    rounded = float(f"{probability:.{digits}g}")
    return probability if rounded == 1 else rounded


def clear_best(rivals: Mapping[T, Range]) -> T | None:
    """The one whose range has a higher middle than any other's, by more than rounding."""
    highest = max((each.middle for each in rivals.values()), default=0.0)
    best = [key for key, each in rivals.items() if each.middle >= highest - ROUNDING_SLACK]
    return best[0] if len(best) == 1 else None
