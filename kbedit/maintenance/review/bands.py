"""Bands of a score that overlap, or that leave values between them with no points."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations, islice
from typing import NamedTuple

from kbedit.conditions.alternatives import conjunctions, kept_apart
from kbedit.conditions.boxes import Box, Dimension
from kbedit.conditions.intervals import Interval
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.terms import Atom, Variable, show_term, signature
from kbedit.maintenance.logic.theory import Theory
from kbedit.maintenance.review.findings import Finding, Kind, given_in
from kbedit.maintenance.review.regions import Regions
from kbedit.reasoning.reasoner import Reasoner

_MOST_WAYS = 32


class _Band(NamedTuple):
    interval: Interval
    criterion: int  # its place in the score
    points: int | float


class _Hole(NamedTuple):
    interval: Interval
    below: _Band | None
    above: _Band | None

    @property
    def height(self) -> int | float:
        return max(abs(band.points) for band in (self.below, self.above) if band)


def faulty_bands(theory: Theory, regions: Regions) -> Iterator[Finding]:
    for done, score in enumerate(theory.scores.values()):
        theory.report("Checking the bands of scores", done, len(theory.scores))
        families: defaultdict[tuple[Dimension, object], list[_Band]] = defaultdict(list)
        contexts: dict[object, Box] = {}
        for number, criterion in enumerate(score.criteria):
            if isinstance(criterion.points, Variable):
                continue  # an answer has one value, so its points neither overlap nor leave a gap
            ways = conjunctions(kept_apart(criterion.conditions, score.head.variables()))
            for way in islice(ways, _MOST_WAYS):
                box = theory.box_of(way, score.head.args) or {}
                for question, region in box.items():
                    if isinstance(region, Interval) and region != question.answers:
                        context = {other: each for other, each in box.items() if other != question}
                        contexts[key := frozenset(context.items())] = context
                        families[question, key].append(_Band(region, number, criterion.points))
        for (question, rest), bands in families.items():
            if bands[1:]:
                scale = _Scale(theory, regions, score, question, contexts[rest], sorted(bands))
                yield from scale.overlaps()
                yield from scale.gaps()


class _Scale:
    """The criteria of a score that differ only in what they accept of one reading."""

    def __init__(
        self,
        theory: Theory,
        regions: Regions,
        score: Score,
        question: Dimension,
        context: Box,
        bands: list[_Band],
    ) -> None:
        self._theory, self._regions, self._score = theory, regions, score
        self._question, self._context, self._bands = question, context, bands

    def overlaps(self) -> Iterator[Finding]:
        """Yield the pairs that share values. One inside another is taken to be meant to add up."""
        for first, second in combinations(self._bands, 2):
            self._theory.tick()
            a, b = first.interval, second.interval
            is_nested = a != b and (a.includes(b) or b.includes(a))
            if first.criterion != second.criterion and not (is_nested or (a & b).is_empty):
                both = {first.criterion, second.criterion}
                fault = f"is in two bands of {self._name}, for {_points(first, second)}"
                yield from self._finding("overlap", a & b, fault, "both count", both.issubset)

    def gaps(self) -> Iterator[Finding]:
        """Yield the holes between bands, but for the normal range, which earns no points."""
        whole = self._question.answers
        holes = [
            _Hole(
                hole,
                next((each for each in self._bands if each.interval.touches(hole)), None),
                next((each for each in self._bands if hole.touches(each.interval)), None),
            )
            for hole in (whole if isinstance(whole, Interval) else Interval()).without(
                band.interval for band in self._bands
            )
        ]
        wide = [hole for hole in holes if not self._is_sliver(hole)]
        normal = min(wide, key=lambda hole: hole.height, default=None)
        has_zero_band = any(not band.points for band in self._bands)
        none_met = {band.criterion for band in self._bands}.isdisjoint
        for hole in holes:
            if not (hole.below and hole.above):
                continue
            if has_zero_band or hole not in wide or (normal and _is_missing_step(hole, normal)):
                fault = f"is in no band of {self._name}, between those for {_points(*hole[1:])}"
                yield from self._finding("gap", hole.interval, fault, "neither counts", none_met)

    @property
    def _name(self) -> str:
        return show_term(self._score.head.predicate)

    def _is_sliver(self, hole: _Hole) -> bool:
        """Tell whether it is too narrow to be meant, by the digits that the bands have."""
        if not (hole.below and hole.above):
            return False
        ends = [end for band in self._bands for end, _ in (band.interval.low, band.interval.high)]
        denominators = [end.denominator for end in ends if not isinstance(end, float)]
        places = next((n for n in range(15) if not any(10**n % each for each in denominators)), 15)
        scale = Fraction(10**places)
        written = (hole.interval * Interval.of("=", scale)).whole()
        return written.is_empty or (written.is_point and hole.below.points != hole.above.points)

    def _finding(
        self,
        kind: Kind,
        interval: Interval,
        fault: str,
        effect: str,
        is_shown: Callable[[set[int]], bool],
    ) -> Iterator[Finding]:
        """Yield the finding, if some case with such a value meets criteria that show it."""
        score, regions = self._score, self._regions
        if not regions.has_values(self._question, interval):
            return

        def shows(reasoner: Reasoner, atom: Atom) -> bool:
            scored = reasoner.score(atom)
            criteria = enumerate(scored.criteria if scored else ())
            return is_shown({number for number, each in criteria if each.met >= 1})

        row = regions.row(self._context | {self._question: interval}, score.head.args)
        example = regions.example(row, score.head, shows) if row else None
        if row and example is None:
            return
        message = f"{regions.wording({self._question: interval})} {fault}"
        if example:
            message += f": {given_in(example.case)}, {effect}"
        key = signature(score.head)
        rules = (r for r in self._theory.rules if key in map(signature, atoms_in(r.conditions())))
        case, atom = example or (None, None)
        yield Finding(kind, tuple(rules), message, case, atom, row, score)


def _is_missing_step(hole: _Hole, normal: _Hole) -> bool:
    """Tell whether the points rise across it, on the way out from the normal range."""
    assert hole.below and hole.above
    rise = abs(hole.above.points) - abs(hole.below.points)
    return hole != normal and (rise > 0 if hole.interval > normal.interval else rise < 0)


def _points(first: _Band | None, second: _Band | None) -> str:
    assert first and second
    return f"{first.points} and {second.points} points"
