"""Tests of tags, such as `t strep(?p) > 0.6`: which ranges pass them, and which tests agree."""

from collections import defaultdict
from collections.abc import Iterable

from kbedit.belief.ranges import UNKNOWN, Range, without_dust
from kbedit.conditions.comparisons import ACCEPTED_SIGNS
from kbedit.conditions.intervals import Interval, as_number
from kbedit.language.syntax.conditions import flattened
from kbedit.language.syntax.terms import Atom, Condition, TagTest

PROBABILITIES = Interval((0, 0), (1, 0))


def tag_value(test: TagTest, believed: Range) -> float:
    """Return the figure that the test reads, rounded so that 1 − 0.9 is not under 0.1."""
    return without_dust(Range(*map(without_dust, believed)).tag(test.tag))


def passes_tag(test: TagTest, believed: Range) -> bool:
    value = tag_value(test, believed)
    return (value > test.threshold) - (value < test.threshold) in ACCEPTED_SIGNS[test.operator]


def needs_no_evidence(conditions: Iterable[Condition]) -> bool:
    """Tell whether some test among them is passed by an atom of which nothing is known."""
    tests = (part for part in flattened(conditions) if isinstance(part, TagTest))
    return any(passes_tag(test, UNKNOWN.range) for test in tests)


def passing_values(test: TagTest) -> Interval:
    return Interval.of(test.operator, as_number(test.threshold) or 0)


def can_all_pass(tests: Iterable[TagTest]) -> bool:
    """Tell whether each atom has some range that passes all its tests."""
    left: defaultdict[Atom, dict[str, Interval]]
    left = defaultdict(lambda: dict.fromkeys(("t", "unc", "poss"), PROBABILITIES))
    for test in map(TagTest.plain, tests):
        left[test.atom][test.tag] &= passing_values(test)
    return not any(
        low.is_empty or width.is_empty or ((low + width) & high).is_empty
        for low, width, high in map(dict.values, left.values())
    )
