"""Pooling in one world: from the rates that apply there to a range for each value."""

from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from itertools import islice
from operator import or_

from kbedit.belief.ranges import cover
from kbedit.reasoning.defeat.classes import (
    YES_NO,
    Frame,
    Group,
    Part,
    Pooled,
    PoolMethod,
    RateClass,
    Term,
    classes_in,
)
from kbedit.reasoning.defeat.precedence import Ranking
from kbedit.reasoning.defeat.specificity import EVERY_RULE, RuleSet
from kbedit.reasoning.program.compiled_rules import DirectedRule


def pool(
    ranking: Ranking,
    frame: Frame,
    applying: Collection[DirectedRule],
    standing: Collection[DirectedRule],
    left: Collection[DirectedRule],
) -> Pooled | None:
    """Of the rates that apply, `standing` are not overridden, and `left` not defeated at all."""
    classes = Hierarchy(ranking, frame, applying, left)
    keys = classes.left
    above = (len(keys) > 1 and classes.common_ancestor(keys)) or classes.nearest_above(keys)
    reference = classes.built(above) if above else None
    if above and len(keys) > 1:
        weigher = Weigher(classes)
        found = weigher.under(above, keys)
        kept = [] if found is reference else list(classes_in([found]))
        dropped = weigher.dropped | {r: rival for each in kept for r, rival in each.dropped.items()}
        if isinstance(found, Group):
            return Pooled("weights", found.ranges, reference, kept, dropped, found)
        if kept or above not in ranking.stand_ins:
            method: PoolMethod = "one class" if kept else "reference"
            return Pooled(method, found.ranges, reference, kept, dropped)
    dropped = dict(_too_vague_to_cover(ranking, frame, standing, left))
    left = [rate for rate in left if rate not in dropped]
    classes = Hierarchy(ranking, frame, applying, left)
    kept = list(map(classes.built, classes.left))
    for each in kept:
        dropped |= each.dropped
    if len(kept) == 1:
        return Pooled("one class", kept[0].ranges, reference, kept, dropped)
    ranges = list(map(cover, zip(*(each.ranges for each in kept), strict=True)))
    return Pooled("cover", ranges, None, kept, dropped) if kept else None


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


class Hierarchy:
    """The classes that apply in one world, each under the key that the ranking gives it."""

    def __init__(
        self,
        ranking: Ranking,
        frame: Frame,
        applying: Collection[DirectedRule],
        left: Collection[DirectedRule],
    ) -> None:
        self.ranking = ranking
        self._frame = frame
        self._rules = {k: self._current(rs) for k, rs in _by_class(ranking, applying).items()}
        self._left = _by_class(ranking, left)
        self.left = list(self._left)
        self.keys = ranking.nesting.set_of(self._rules)
        self._built: dict[DirectedRule, RateClass] = {}

    def _current(self, rules: list[DirectedRule]) -> list[DirectedRule]:
        """Without a study that the base says another of the same class overrides."""
        if len(rules) == 1:
            return rules

        def is_superseded(rule: DirectedRule) -> bool:
            return any(r.value == rule.value and self.ranking.cause(r, rule) for r in rules)

        return [rule for rule in rules if not is_superseded(rule)] or rules

    def above_all(self, keys: list[DirectedRule], among: RuleSet = EVERY_RULE) -> RuleSet:
        above = self.keys & among if keys else 0
        for key in keys:
            above &= self.ranking.superclasses.get(key, 0)
        return above

    def most_specific(self, keys: RuleSet) -> list[DirectedRule]:
        ranking, nesting = self.ranking, self.ranking.nesting
        found, due = [], keys
        while due:
            key = next(nesting.members(due))
            due &= ~(nesting.bit[key] | ranking.superclasses.get(key, 0))
            if not ranking.subclasses.get(key, 0) & keys:
                found.append(key)
        return found or list(nesting.members(keys))

    def sharpest(self, keys: list[DirectedRule]) -> DirectedRule | None:
        """Return the class whose widest rate is narrowest."""

        def widest(key: DirectedRule) -> tuple[float, object]:
            widths = (member.range.width for rule in self._rules[key] for member in rule.members)
            return round(max((w for w in widths if w < 1), default=1), 12), key.order

        return min(keys, key=widest) if len(keys) > 1 else next(iter(keys), None)

    def nearest_above(self, keys: list[DirectedRule]) -> DirectedRule | None:
        """Return the most specific class above all these, or the sharpest of several."""
        above = self.above_all(keys)
        if above.bit_count() < 2:
            return self.ranking.nesting.rules[above.bit_length() - 1] if above else None
        return self.sharpest(self.most_specific(above))

    def common_ancestor(
        self, keys: list[DirectedRule], among: RuleSet = EVERY_RULE
    ) -> DirectedRule | None:
        """Return the one nearest class above all these. If several are nearest, go higher."""
        while keys := self.most_specific(among := self.above_all(keys, among)):
            if len(keys) == 1:
                return keys[0]
        return None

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
        cache, made_of = self.ranking.cache, (rules, self._frame, parent)
        if made_of not in cache:
            cache[made_of] = RateClass(*made_of, self.ranking.prior_trials)
        found: RateClass = cache[made_of]
        return found


class Weigher:
    """Weighs classes level by level, so that an ancestor which they share counts once.

    `among` holds the classes that may still be such ancestors, and `beneath` those whose ancestry
    is being weighed. One shrinks or the other grows at each level, which is why the recursion ends.
    """

    def __init__(self, classes: Hierarchy, beneath: RuleSet = 0) -> None:
        self.dropped: dict[DirectedRule, DirectedRule] = {}
        self._classes, self._ranking, self._beneath = classes, classes.ranking, beneath
        self._ancestries: dict[tuple[object, ...], Part] = {}

    def under(
        self, reference: DirectedRule, keys: list[DirectedRule], among: RuleSet = EVERY_RULE
    ) -> Part:
        """Return what these classes say together. The reference is above them all."""
        start, among = self._classes.built(reference), self._below(reference, among)
        if not self._shared(keys, among):
            return self._weighed(start, [(self._classes.built(key), start) for key in keys])
        families = self._families(keys, among)
        return self._weighed(start, [(self._family(f, reference, among), start) for f in families])

    def beyond(self, reference: DirectedRule, replaced: RuleSet) -> tuple[Part, list[Term]]:
        """Return what the replaced classes say together, and what the others left add to them."""
        among, bit = self._below(reference, EVERY_RULE), self._ranking.nesting.bit
        replaced, among = replaced & among, among & ~replaced
        pairs = []
        for keys in self._families([key for key in self._classes.left if bit[key] & among], among):
            above = reduce(or_, (self._ancestors(key, replaced) for key in keys))
            pairs.append((self._family(keys, reference, among), self._ancestry(above, reference)))
        return self._ancestry(replaced, reference), self._terms(pairs)

    def _below(self, reference: DirectedRule, among: RuleSet) -> RuleSet:
        return among & self._classes.keys & self._ranking.subclasses.get(reference, 0)

    def _ancestors(self, key: DirectedRule, among: RuleSet) -> RuleSet:
        return self._ranking.superclasses.get(key, 0) & among

    def _shared(self, keys: list[DirectedRule], among: RuleSet) -> RuleSet:
        """Return the classes that are above two or more of these."""
        once = twice = 0
        for key in keys:
            ancestors = self._ancestors(key, among)
            once, twice = once | ancestors, twice | once & ancestors
        return twice

    def _families(self, keys: list[DirectedRule], among: RuleSet) -> list[list[DirectedRule]]:
        """Split the classes into families, of which no two have an ancestor in common."""
        shared, only_children = self._shared(keys, among), []
        families: dict[RuleSet, list[DirectedRule]] = {}
        for key in keys:
            ancestors, members = self._ancestors(key, shared), [key]
            if not ancestors:
                only_children.append(members)
                continue
            for related in [each for each in families if each & ancestors]:
                ancestors, members = ancestors | related, families.pop(related) + members
            families[ancestors] = members
        return [*families.values(), *only_children]

    def _family(self, keys: list[DirectedRule], reference: DirectedRule, among: RuleSet) -> Part:
        if len(keys) == 1:
            return self._classes.built(keys[0])
        if ancestor := self._classes.common_ancestor(keys, among):
            return self.under(ancestor, keys, among)
        # As with a & b, b & c and c & d: start from all that is shared, and add what each adds.
        shared = self._shared(keys, among)
        pairs = [
            (self._classes.built(key), self._ancestry(self._ancestors(key, shared), reference))
            for key in keys
        ]
        return self._weighed(self._ancestry(shared, reference), pairs)

    def _ancestry(self, ancestors: RuleSet, reference: DirectedRule) -> Part:
        """Return what some ancestors say together. Being a reference, none is dropped."""
        keys = self._classes.most_specific(ancestors)
        if len(keys) < 2:
            return self._classes.built(keys[0] if keys else reference)
        if (name := (reference, *keys)) not in self._ancestries:
            weigher = Weigher(self._classes, self._beneath | self._ranking.nesting.set_of(keys))
            weigher._ancestries = self._ancestries
            self._ancestries[name] = weigher.under(reference, keys, ~weigher._beneath)
        return self._ancestries[name]

    def _terms(self, pairs: Iterable[tuple[Part, Part]]) -> list[Term]:
        terms = []
        for own, reference in pairs:
            if term := Term.of(own, reference) if self._beneath else own.against(reference):
                terms.append(term)
            else:
                rival = next(classes_in([reference])).rules[0]
                self.dropped |= {rule: rival for each in classes_in([own]) for rule in each.rules}
        return terms

    def _weighed(self, start: Part, pairs: Iterable[tuple[Part, Part]]) -> Part:
        """Move the start by each class or group, which is paired with its reference."""
        terms = self._terms(pairs)
        if len(terms) == 1 and terms[0].reference is start:
            return terms[0].own
        return Group(start, terms, self._ranking.may_overlap) if terms else start
