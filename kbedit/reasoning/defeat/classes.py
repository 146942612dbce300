"""Pooling in one world: from the rates that apply there to a range for each value."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Literal as OneOf
from typing import NamedTuple

from kbedit.belief.ranges import Range, cover
from kbedit.belief.rates import Distribution, Rate, Weighing, distribution, summands, weigh
from kbedit.reasoning.defeat.precedence import Ranking, by_value
from kbedit.reasoning.program.compiled_rules import DirectedRule

Frame = tuple[object, ...]  # the values that a conclusion can have
OTHER = ("other",)  # no constant equals it
YES_NO: Frame = (None, OTHER)

# The range is that of the reference or of one class, or else several classes are joined.
PoolMethod = OneOf["reference", "one class", "cover", "weights"]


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
        self._summands: dict[RateClass, list[float] | None] = {}

    def _sharp(self, studies: list[DirectedRule]) -> list[DirectedRule]:
        counted = [each for each in studies if each.rate.counts] if len(studies) > 1 else []
        for study in counted:
            if rival := next((r for r in counted if study.rate.is_too_vague(r.range)), None):
                self.dropped[study] = rival
        return [study for study in studies if study not in self.dropped]

    def summands(self, reference: "RateClass") -> list[float] | None:
        """What it adds to a weighing, or None if all its rates are too vague to."""
        if reference not in self._summands:
            pairs = zip(self._members, reference.distribution.ranges, strict=True)
            is_vague = all(s.rate.is_too_vague(usual) for studies, usual in pairs for s in studies)
            own = None if is_vague else summands(self.distribution, reference.distribution)
            self._summands[reference] = own
        return self._summands[reference]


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
    weighing: Weighing | None = None


def pool(
    ranking: Ranking,
    frame: Frame,
    applying: Collection[DirectedRule],
    standing: Collection[DirectedRule],
    left: Collection[DirectedRule],
) -> Pooled | None:
    """Of the rates that apply, `standing` are not overridden, and `left` not defeated at all."""
    classes = _Hierarchy(ranking, frame, applying, left)
    keys = list(dict.fromkeys(map(ranking.rates.__getitem__, left)))
    above = classes.nearest_above(keys)
    reference = classes.built(above) if above else None
    if reference is None or len(keys) == 1:
        dropped = dict(_too_vague_to_cover(ranking, frame, standing, left))
        left = [rate for rate in left if rate not in dropped]
        classes = _Hierarchy(ranking, frame, applying, left)
        kept = [classes.built(key) for key in dict.fromkeys(ranking.rates[rate] for rate in left)]
    else:
        kept, dropped = [], {}
        for each in map(classes.built, keys):
            if each.summands(reference):
                kept.append(each)
            else:
                dropped |= dict.fromkeys(each.rules, reference.rules[0])
    for each in kept:
        dropped |= each.dropped
    if len(kept) == 1:
        return Pooled("one class", kept[0].distribution.ranges, reference, kept, dropped)
    if reference is None:
        ranges = list(map(cover, zip(*(each.distribution.ranges for each in kept), strict=True)))
        return Pooled("cover", ranges, None, kept, dropped) if kept else None
    if not kept:
        return Pooled("reference", reference.distribution.ranges, reference, kept, dropped)
    weighing = weigh(reference.distribution, [each.summands(reference) or [] for each in kept])
    return Pooled("weights", weighing.ranges, reference, kept, dropped, weighing)


def _too_vague_to_cover(
    ranking: Ranking,
    frame: Frame,
    standing: Collection[DirectedRule],
    left: Collection[DirectedRule],
) -> Iterator[tuple[DirectedRule, DirectedRule]]:
    """Each with a counted rival. An attribute's rates go or stay a class at a time."""
    counted = [rate for rate in standing if rate.compiled.strength.is_counted]
    if frame is YES_NO:
        for rate in left:
            yield from islice(((rate, r) for r in counted if ranking.drops(rate, r)), 1)
        return
    rivals = _by_class(ranking, counted)
    for key, rates in _by_class(ranking, left).items():
        others = (tuple(each) for other, each in rivals.items() if other is not key)
        if sharper := next((each for each in others if ranking.all_too_vague(rates, each)), None):
            yield from ((rate, sharper[0]) for rate in rates)


def _by_class(
    ranking: Ranking, rates: Iterable[DirectedRule]
) -> dict[DirectedRule, list[DirectedRule]]:
    found: dict[DirectedRule, list[DirectedRule]] = {}
    for rate in rates:
        found.setdefault(ranking.rates[rate], []).append(rate)
    return found


class _Hierarchy:
    """The classes that apply in one world, each under the key that the ranking gives it."""

    def __init__(
        self,
        ranking: Ranking,
        frame: Frame,
        applying: Collection[DirectedRule],
        left: Collection[DirectedRule],
    ) -> None:
        self._ranking = ranking
        self._frame = frame
        self._rules = {k: self._current(rs) for k, rs in _by_class(ranking, applying).items()}
        self._left = _by_class(ranking, left)
        self._keys = ranking.nesting.set_of(self._rules)
        self._built: dict[DirectedRule, RateClass] = {}

    def _current(self, rules: list[DirectedRule]) -> list[DirectedRule]:
        """Without a study that the base says another of the same class overrides."""
        if len(rules) == 1:
            return rules

        def is_superseded(rule: DirectedRule) -> bool:
            return any(r.value == rule.value and self._ranking.cause(r, rule) for r in rules)

        return [rule for rule in rules if not is_superseded(rule)] or rules

    def nearest_above(self, keys: list[DirectedRule]) -> DirectedRule | None:
        """The most specific class that is more general than all these, or the sharpest such."""
        ranking, nesting = self._ranking, self._ranking.nesting
        above = self._keys if keys else 0
        for key in keys:
            above &= ranking.superclasses.get(key, 0)
        if above.bit_count() < 2:
            return next(nesting.members(above), None)

        def widest(key: DirectedRule) -> tuple[float, object]:
            widths = (member.range.width for rule in self._rules[key] for member in rule.members)
            return round(max((w for w in widths if w < 1), default=1), 12), key.order

        nearest, due = [], above
        while due:
            key = next(nesting.members(due))
            due &= ~(nesting.bit[key] | ranking.superclasses.get(key, 0))
            if not ranking.subclasses.get(key, 0) & above:
                nearest.append(key)
        return min(nearest or nesting.members(above), key=widest)

    def built(self, key: DirectedRule) -> RateClass:
        """With the rates that are left, if any are. As a parent, it keeps those overridden too."""
        whole = self._whole(key)
        left = tuple(self._left.get(key, whole.rules))
        return whole if left == whole.rules else self._made(left, whole.parent)

    def _whole(self, key: DirectedRule) -> RateClass:
        chain: dict[DirectedRule, None] = {}  # from the class up to one that is built already
        above: DirectedRule | None = key
        while above and above not in self._built and above not in chain:
            chain[above] = None
            above = self.nearest_above([above])
        parent = self._built.get(above) if above else None
        for each in reversed(chain):
            parent = self._built[each] = self._made(tuple(self._rules[each]), parent)
        return self._built[key]

    def _made(self, rules: tuple[DirectedRule, ...], parent: RateClass | None) -> RateClass:
        cache, made_of = self._ranking.cache, (rules, self._frame, parent)
        if made_of not in cache:
            cache[made_of] = RateClass(*made_of, self._ranking.prior_trials)
        found: RateClass = cache[made_of]
        return found
