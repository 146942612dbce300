"""Finds the families of classes that between them cover every answer to some open questions."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from kbedit.belief.dempster import ALMOST_CERTAIN
from kbedit.belief.ranges import Range, cover
from kbedit.belief.rests import Remainder
from kbedit.language.syntax.terms import Term
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.implicit_rules import unstretched
from kbedit.reasoning.program.rests import named_value
from kbedit.reasoning.program.scales import Cells, Scale
from kbedit.reasoning.program.written_classes import Conclusion, Tests

_MOST_JOINED = 5_000  # unions of classes, for one conclusion


class Covering(NamedTuple):
    """Wherever the context holds, one of the members does once every question is answered."""

    context: Tests
    members: frozenset[Tests]

    def open_scales(self) -> set[Scale]:
        return {scale for member in self.members for scale, _ in member - self.context}


def coverings(conclusion: Conclusion, rests: Collection[Tests], tick: Tick) -> list[Covering]:
    """Return the largest families. A rest that written classes fill is no member of any."""
    found = _unions(conclusion, conclusion.classes, tick)
    if unfilled := _unfilled(rests, {*conclusion.classes, *found.values()}):
        found = _unions(conclusion, [*conclusion.classes, *unfilled], tick)
    kept: list[Covering] = []
    holding: defaultdict[Tests, list[frozenset[Tests]]] = defaultdict(list)
    for members in sorted(found, key=len, reverse=True):
        if not any(members <= larger for larger in holding[next(iter(members))]):
            kept.append(Covering(found[members], members))
            for member in members:
                holding[member].append(members)
    return kept


def _unfilled(rests: Collection[Tests], unions: Collection[Tests]) -> list[Tests]:
    """Return the rests that are not made up of these, which differ from them in one test."""
    lines: defaultdict[tuple[Tests, Scale], list[Cells]] = defaultdict(list)
    for tests in unions if rests else ():
        for scale, cells in tests:
            lines[tests - {(scale, cells)}, scale].append(cells)

    def is_filled(tests: Tests, scale: Scale, cells: Cells) -> bool:
        parts = lines.get((tests - {(scale, cells)}, scale), ())
        return reduce(or_, (part for part in parts if not part & ~cells), 0) == cells

    return [tests for tests in rests if not any(is_filled(tests, *test) for test in tests)]


def _unions(
    conclusion: Conclusion, classes: Collection[Tests], tick: Tick
) -> dict[frozenset[Tests], Tests]:
    """Join classes that differ in one test, again and again. Return what each set comes to."""
    made_of = {tests: frozenset([tests]) for tests in classes}
    found: dict[frozenset[Tests], Tests] = {}
    lines: defaultdict[tuple[Tests, Scale], list[tuple[Cells, Tests]]] = defaultdict(list)
    news = list(classes)
    while news and len(made_of) < len(classes) + _MOST_JOINED:
        due: dict[tuple[Tests, Scale], None] = {}
        for tests in news:
            for scale, cells in conclusion.in_order(tests):
                if scale.topic.kind != "other":
                    lines[line := (tests - {(scale, cells)}, scale)].append((cells, tests))
                    due[line] = None
        news = []
        for context, scale in due:
            tick()
            innermost = list(_innermost(lines[context, scale]))
            if len(innermost) > 1:
                union = reduce(or_, (cells for cells, _ in innermost))
                joined = context if union == scale.every else context | {(scale, union)}
                members = frozenset().union(*(made_of[tests] for _, tests in innermost))
                found[members] = joined
                if joined not in made_of:
                    made_of[joined] = members
                    news.append(joined)
    return found


def _innermost(line: list[tuple[Cells, Tests]]) -> Iterator[tuple[Cells, Tests]]:
    """Yield the classes that have some cell that no smaller class has."""
    smaller = taken = size = 0
    for cells, tests in sorted(line, key=lambda each: each[0].bit_count()):
        if cells.bit_count() > size:
            smaller, size = taken, cells.bit_count()
        if cells & ~smaller:
            yield cells, tests
        taken |= cells


def has_a_general_rate(family: Covering, rated: Collection[Tests]) -> bool:
    """Tell whether some other class has a rate, and might apply while the members are open."""
    scales = family.open_scales()
    partial = {scale for scale in scales if scale.may_be_partly_known or len(scales) > 1}
    return any(
        tests not in family.members and all(s in partial or s not in scales for s, _ in tests)
        for tests in rated
    )


def member_figures(rules: Sequence[DirectedRule], value: Term | None) -> Remainder:
    """Return the cover of a class's ranges for the value, or else all that other values leave."""
    said = [rule for rule in rules if any(rule.evidence)]
    if own := [rule for rule in said if named_value(rule) == value]:
        span, bare = cover([rule.range for rule in own]), cover(list(map(unstretched, own)))
        return Remainder(span, span.middle, None, None if bare == span else bare)
    lows: dict[Term | None, float] = {}
    for rule in said:
        lows[rule.value] = min(rule.range.low, lows.get(rule.value, 1.0))
    left = min(max(1 - sum(lows.values()), 0.0), ALMOST_CERTAIN)
    return Remainder(Range(0.0, left), left / 2) if said else Remainder()


def explains(general: Sequence[DirectedRule], members: Sequence[Sequence[DirectedRule]]) -> bool:
    """Tell whether the general rates are what the members could come to between them.

    They are if they lie in the members' cover. They also are if all is counted in one table, and
    the difference is made by a minority of cases in which the question went unanswered.
    """
    by_value: list[defaultdict[Term | None, list[DirectedRule]]] = []
    for rules in members:
        by_value.append(defaultdict(list))
        for rule in rules:
            by_value[-1][rule.value].append(rule)
    for rate in general:
        own = [each[rate.value] for each in by_value]
        if not _fit_in(rate, own, members):
            value = named_value(rate)
            pairs = zip(own, members, strict=True)
            low, high = cover([member_figures(a or b, value).range for a, b in pairs])
            if not low <= rate.range.middle <= high or rate.range.width > high - low:
                return False
    return True


def _fit_in(
    general: DirectedRule,
    own: Sequence[Sequence[DirectedRule]],
    members: Sequence[Sequence[DirectedRule]],
) -> bool:
    successes = trials = 0
    for rates, rules in zip(own, members, strict=True):
        if len(rates) > 1 or (counts := (rates or rules)[0].rate.counts) is None:
            return False
        successes, trials = successes + (counts[0] if rates else 0), trials + counts[1]
    whole = general.rate.counts
    return whole is not None and 0 <= whole[0] - successes <= whole[1] - trials <= trials
