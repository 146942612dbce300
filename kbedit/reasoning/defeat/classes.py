"""Reference classes with their figures, groups of them, and what they come to when pooled."""

from collections.abc import Iterable, Iterator
from typing import Literal as OneOf
from typing import NamedTuple

from kbedit.belief.ranges import Belief, Range, cover
from kbedit.belief.rates import (
    Distribution,
    Estimates,
    Rate,
    Sums,
    added_up,
    distribution,
    shifted,
    spanned,
    summands,
    weigh,
)
from kbedit.reasoning.defeat.precedence import by_value
from kbedit.reasoning.program.compiled_rules import DirectedRule

Frame = tuple[object, ...]  # the values that a conclusion can have
OTHER = ("other",)  # no constant equals it
YES_NO: Frame = (None, OTHER)

# The range is that of the reference or of one class, or several classes are joined, or it starts
# from facts and reasons.
PoolMethod = OneOf["reference", "one class", "cover", "weights", "support"]


class RateClass:
    """Some rates whose premises imply each other. None of this depends on the individual."""

    def __init__(
        self,
        rules: tuple[DirectedRule, ...],
        frame: Frame,
        parent: "RateClass | None",
        prior_trials: float,
    ) -> None:
        self.rules = rules
        self.parent = parent
        self.dropped: dict[DirectedRule, DirectedRule] = {}  # each with a sharper study
        members = by_value(rules)
        self._members = [members.get(value, []) for value in frame]
        self.studies = list(map(self._sharp, self._members))
        self.distribution: Distribution = distribution(
            list(map(_joint_rate, self.studies)),
            parent.distribution if parent else None,
            prior_trials,
        )
        self.estimates = self.distribution, self.distribution
        self.ranges = self.distribution.ranges
        self._terms: dict[RateClass, Term | None] = {}

    def _sharp(self, studies: list[DirectedRule]) -> list[DirectedRule]:
        counted = [each for each in studies if each.rate.counts] if len(studies) > 1 else []
        for study in counted:
            if rival := next((r for r in counted if study.rate.is_too_vague(r.range)), None):
                self.dropped[study] = rival
        return [study for study in studies if study not in self.dropped]

    def against(self, reference: "Part") -> "Term | None":
        """Return what it adds to a weighing, or None if all its rates are too vague to add any."""
        if not isinstance(reference, RateClass):
            return self._against(reference)
        if reference not in self._terms:
            self._terms[reference] = self._against(reference)
        return self._terms[reference]

    def _against(self, reference: "Part") -> "Term | None":
        pairs = zip(self._members, reference.ranges, strict=True)
        is_vague = all(s.rate.is_too_vague(usual) for studies, usual in pairs for s in studies)
        return None if is_vague else Term.of(self, reference)


class Term(NamedTuple):
    """A class or a group, as it is weighed against a reference."""

    own: "Part"
    reference: "Part"
    summands: list[list[float]]  # for each of the two estimates

    @classmethod
    def of(cls, own: "Part", reference: "Part") -> "Term":
        return cls(own, reference, list(map(summands, own.estimates, reference.estimates)))


class Group:
    """Some terms, weighed from one start. In a further weighing it acts as one class.

    The start is a reference, or else the estimates that facts and reasons give in its place.
    """

    def __init__(self, start: "Part | Estimates", terms: list[Term], may_overlap: bool) -> None:
        self.terms = terms
        self.start = start if isinstance(start, tuple) else start.estimates
        first = [] if isinstance(start, tuple) else [start]
        self.references = list(dict.fromkeys([*first, *(term.reference for term in terms)]))
        sums = [self._added_up(0)] * 2
        if Group in map(type, [*self.references, *[term.own for term in terms]]):
            sums[1] = self._added_up(1)  # only a group's two estimates differ
        self.totals = list(map(weigh, self.start, sums, (False, may_overlap)))
        if isinstance(start, tuple):
            self.totals = list(map(shifted, start, self.totals))
        independent, overlapping = (total.result for total in self.totals)
        self.estimates: Estimates = independent, overlapping
        self.ranges = spanned(independent.ranges, overlapping.ranges)

    def _added_up(self, estimate: int) -> Sums:
        references = [reference.estimates[estimate] for reference in self.references]
        return added_up([term.summands[estimate] for term in self.terms], references)

    def against(self, reference: "Part") -> Term:
        return Term.of(self, reference)


Part = RateClass | Group


def classes_in(parts: Iterable[Part]) -> Iterator[RateClass]:
    """Yield the classes that are weighed in these parts, without their references."""
    for part in parts:
        if isinstance(part, Group):
            yield from classes_in(term.own for term in part.terms)
        else:
            yield part


def _joint_rate(studies: list[DirectedRule]) -> Rate | None:
    if len(studies) < 2:
        return studies[0].rate if studies else None
    return Rate(cover([study.range for study in studies]))


class Pooled(NamedTuple):
    method: PoolMethod
    ranges: list[Range]
    reference: RateClass | None
    classes: list[RateClass]
    dropped: dict[DirectedRule, DirectedRule]  # each with the rate beside which it is too vague
    group: Group | None = None  # if any classes are weighed
    start: "Start | None" = None  # for the method `support`


class Start(NamedTuple):
    """What facts and reasons give in the reference's place. Lists have an entry for each value."""

    reasons: list[list[tuple[float, float]]]  # the (c, d) of each source
    stated: list[Range] | None  # from an attribute's two-sided facts
    beliefs: dict[int, Belief]  # by Dempster's rule, at the place of each value that they name
    rates: Pooled | None  # what the rates give by themselves
    is_outdone: bool  # the support is one-sided, and the rates are stronger on that side

    @property
    def conflict(self) -> float:
        return next(iter(self.beliefs.values())).conflict
