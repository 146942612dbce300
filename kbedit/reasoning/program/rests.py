"""Finds the rests: the members of a class that are in none of the subclasses written for it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain, combinations, islice, product
from math import comb
from operator import or_

from kbedit.belief.ranges import Range
from kbedit.belief.rests import (
    Figure,
    Remainder,
    by_bounds,
    by_subtraction,
    by_total_probability,
    covered,
    stretched,
)
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.terms import (
    Signature,
    Term,
    signature,
)
from kbedit.reasoning.program.background import Background, Implications
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.scales import Cells, Scale
from kbedit.reasoning.program.written_classes import Conclusion, Tests, WrittenClass

_MOST_COMBINATIONS = 64  # of studies, where classes have several
# Among three or more values, the rests of shared tests are wide, and many would leave [0, 1].
_MOST_SHARED = 6


@dataclass(eq=False)
class RestClass:
    parent: WrittenClass
    scale: Scale
    cells: Cells
    siblings: dict[WrittenClass, list[tuple[DirectedRule, bool]]]  # each with its share, if known
    siblings_overlap: bool = False
    # The classes that its siblings lie in. One who is not in those has a rest of their own.
    between: tuple[WrittenClass, ...] = ()
    within: Tests = frozenset()  # of a wider rest of the same parent, if it lies in one
    # Other rests that take out all its siblings, so that where one applies this would count twice.
    instead: tuple["RestClass", ...] = ()
    inside: frozenset[Tests] = frozenset()  # the written classes that accept its answers too

    @cached_property
    def tests(self) -> Tests:
        others = (test for test in self.within or self.parent.tests if test[0] is not self.scale)
        return frozenset([*others, (self.scale, self.cells)])

    @cached_property
    def has_shares(self) -> bool:
        """Whether base rates say how many of the parent's members each sibling has."""
        return all(self.siblings.values())

    @cached_property
    def can_be_worked_out(self) -> bool:
        return self.has_shares or all(each.counted for each in (self.parent, *self.siblings))

    def rules_of(self, own: WrittenClass) -> list[DirectedRule]:
        if self.has_shares:
            return own.certain or own.rates
        return own.counted if self.can_be_worked_out else own.rates

    def values(self) -> list[Term | None]:
        return list(dict.fromkeys(map(named_value, self.rules_of(self.parent))))

    def studies(self, own: WrittenClass, value: Term | None) -> list[DirectedRule]:
        return [rule for rule in self.rules_of(own) if named_value(rule) == value]

    def sibling_rules(self, value: Term | None) -> list[DirectedRule]:
        """Return their rates for the value. One that has none may leave no trials for it."""
        return [r for s in self.siblings for r in self.studies(s, value) or self.rules_of(s)]

    def share_rules(self) -> list[DirectedRule]:
        shares = chain(*self.siblings.values()) if self.has_shares else ()
        return list(dict.fromkeys(rule for rule, _ in shares))

    def figures(self, value: Term | None, settings: Settings) -> Remainder:
        """Return its rate for the value, which covers all that the figures leave open."""
        choices = self._choices(value)
        found = [self._worked_out(whole, parts, settings) for whole, *parts in choices]
        found = [each for each in found if each.range != (0, 1)]
        return covered(found) if found[1:] else found[0] if found else Remainder()

    def _choices(self, value: Term | None) -> Iterator[tuple[Figure, ...]]:
        """Yield a figure for the parent and for each sibling, for each choice among studies.

        A sibling that lacks a value which another rates has from none to all that it leaves over.
        """
        classes = self.parent, *self.siblings
        own = [[Figure(r.range, r.rate.counts) for r in self.studies(c, value)] for c in classes]
        lacking = ((n, c) for n, c in enumerate(classes) if not own[n])
        left = {n: _left_over(self.rules_of(c), c.frame - {value}) for n, c in lacking}
        is_open = any(none != most for none, most in left.values())
        rated = [v for v in self.values() if any(self.studies(c, v) for c in self.siblings)]
        if not is_open or value in rated or not rated:
            for end in range(1 + is_open):
                tables = (figures or [left[n][end]] for n, figures in enumerate(own))
                yield from islice(product(*tables), _MOST_COMBINATIONS)

    def _worked_out(self, whole: Figure, parts: Sequence[Figure], settings: Settings) -> Remainder:
        subtracted, tallies = Remainder(), [part.counts for part in parts if part.counts]
        if whole.counts and len(tallies) == len(parts):
            subtract = by_bounds if self.siblings_overlap else by_subtraction
            subtracted = subtract(whole.counts, tallies, settings.g, settings.method)
        shares = [[_share(*each) for each in own] for own in self.siblings.values()]
        if not all(own and all(share.range != (0, 1) for share in own) for own in shares):
            return stretched(subtracted, whole.range)
        if subtracted.counts and not subtracted.is_clipped and _is_one_table(whole, shares, parts):
            return subtracted
        pairs = [(_joined(own), part) for own, part in zip(shares, parts, strict=True)]
        return by_total_probability(whole, pairs)


def named_value(rule: DirectedRule) -> Term | None:
    """Return the value of an attribute that it concludes, unless that is a variable."""
    return None if rule.value in rule.conclusion.variables() else rule.value


def _left_over(rules: list[DirectedRule], rivals: Collection[Term]) -> tuple[Figure, Figure]:
    """Return the least and the most that a class's rules leave for a value with no rate.

    If they count all its listed `rivals`, it has just what those leave.
    """
    tallies = {rule.value: rule.rate.counts or (0, 0) for rule in rules}
    trials, *others = {trials for _, trials in tallies.values()}
    if trials and not others:
        left = max(trials - sum(successes for successes, _ in tallies.values()), 0)
        most = Figure(Range(left / trials, left / trials), (left, trials))
        is_last = bool(rivals) and tallies.keys() >= set(rivals)
        return most if is_last else Figure(Range(0.0, 0.0), (0, trials)), most
    share = max(1 - sum({rule.value: rule.range.low for rule in rules}.values()), 0.0)
    return Figure(Range(0.0, 0.0)), Figure(Range(share, share))


def _share(rule: DirectedRule, is_inside: bool) -> Figure:
    figure = Figure(rule.range, rule.rate.counts)
    return figure if is_inside else figure.negated()


def _joined(shares: list[Figure]) -> Figure:
    """Return the share of several values together."""
    if len(shares) == 1:
        return shares[0]
    low, high = (min(sum(share.range[end] for share in shares), 1.0) for end in (0, 1))
    return Figure(Range(low, high))


def _is_one_table(whole: Figure, shares: list[list[Figure]], parts: Sequence[Figure]) -> bool:
    """Tell whether the shares are counted out of the whole, and count the parts' trials."""
    for own, part in zip(shares, parts, strict=True):
        tallies = [share.counts for share in own if share.counts]
        if not (whole.counts and part.counts) or len(tallies) < len(own):
            return False
        if {t for _, t in tallies} != {whole.counts[1]}:
            return False
        if sum(successes for successes, _ in tallies) != part.counts[1]:
            return False
    return True


def rests_of(conclusion: Conclusion, background: Background) -> Iterator[RestClass]:
    """Yield its rests, and the classes that would be rests if their rates were counted."""
    families: defaultdict[tuple[Tests, Scale], dict[Cells, WrittenClass]] = defaultdict(dict)
    between: defaultdict[tuple[WrittenClass, Scale], list[WrittenClass]] = defaultdict(list)
    testing: defaultdict[Scale, list[WrittenClass]] = defaultdict(list)
    rated = [each for each in conclusion.classes.values() if each.rates]
    for own in rated:
        for scale, cells in own.tests:
            if scale.topic.kind != "other":
                families[own.tests - {(scale, cells)}, scale][cells] = own
                testing[scale].append(own)
    # A certain rule has no counts, but a base rate of its premise says how much it accounts for.
    for own in (each for each in conclusion.classes.values() if each.certain):
        for scale, cells in own.tests if len(own.tests) == 1 else ():
            if background.shares(scale, cells):
                families[frozenset(), scale][cells] = own
    for own, scale, cells, parent in _implied_parents(conclusion, rated, background.implications):
        families[parent.tests, scale].setdefault(cells, own)
        between[own, scale].append(parent)
    found: dict[Tests, RestClass] = {}
    for (context, scale), members in sorted(families.items(), key=lambda each: len(each[0][0])):
        top = conclusion.classes.get(context)
        largest_first = sorted(members.items(), key=lambda each: -each[0].bit_count())
        parents = [(-1, scale.every, top)] if top and top.rates else []
        divisible = ((n, c, own) for n, (c, own) in enumerate(largest_first) if c.bit_count() > 1)
        parents += (each for each in divisible if each[2].rates and not each[2].certain)
        for place, cells, parent in parents:
            if context | ({(scale, cells)} if place >= 0 else set()) != parent.tests:
                continue  # it is here only because it implies the context
            rest = _rest_of(parent, scale, cells, largest_first[place + 1 :], background)
            if rest and rest.tests not in conclusion.classes and not _hides(rest, testing[scale]):
                above = [set(between.get((each, scale), ())) for each in rest.siblings]
                rest.between = tuple(set.intersection(*above) - {parent})
                found[rest.tests] = rest
                yield rest
        if (outer := found.get(context)) and not outer.between:
            rest = _rest_within(outer, scale, largest_first, background)
            if rest and rest.tests not in conclusion.classes and not _hides(rest, testing[scale]):
                found[rest.tests] = rest
                yield rest
    shared = list(_rests_of_shared_tests(conclusion, found, testing))
    if len(shared) <= _MOST_SHARED or all(len(each.values()) <= 2 for each in shared):
        yield from shared


def _rests_of_shared_tests(
    conclusion: Conclusion, found: dict[Tests, RestClass], testing: dict[Scale, list[WrittenClass]]
) -> Iterator[RestClass]:
    """Yield a rest for each test that is only a part of what sets some classes apart.

    One who lacks `a` is in neither `a & b` nor `a & c`. The class of `a unless u` is `a & not u`.
    """
    counted = [each for each in conclusion.classes.values() if each.counted]
    excepted = [each for each in conclusion.excepted if each.counted]
    taken_out = {each for rest in found.values() for each in rest.siblings}
    orphans: defaultdict[WrittenClass, set[Scale]] = defaultdict(set)
    for own in excepted + [each for each in counted if each.tests and each not in taken_out]:
        for parent in _nearest_above(own, conclusion, is_part=own in excepted):
            if parent.counted and (own in excepted or len(own.tests - parent.tests) > 1):
                orphans[parent].update(scale for scale, _ in own.tests - parent.tests)
    for parent, scales in orphans.items():
        members: defaultdict[Scale, dict[WrittenClass, Cells]] = defaultdict(dict)
        for own in (*conclusion.classes.values(), *excepted):
            for scale, cells in own.tests - parent.tests if parent.tests <= own.tests else ():
                members[scale][own] = cells
        made: list[RestClass] = []
        in_order = (
            s for s in conclusion.scales.values() if s in scales and s.topic.kind != "other"
        )
        for scale in sorted(in_order, key=lambda each: -len(members[each])):
            for cells in _told_apart(dict(parent.tests).get(scale, scale.every), members[scale]):
                outside = [c for c, own in members[scale].items() if c.counted and not own & cells]
                rest = RestClass(parent, scale, cells, {each: [] for each in outside}, True)
                rest.instead = tuple(r for r in made if r.siblings.keys() >= rest.siblings.keys())
                rest.inside = frozenset(c.tests for c, own in members[scale].items() if own & cells)
                is_new = rest.tests not in found and rest.tests not in conclusion.classes
                if outside and is_new and not _hides(rest, testing[scale]):
                    made.append(found.setdefault(rest.tests, rest))
        yield from made


def _told_apart(cells: Cells, members: dict[WrittenClass, Cells]) -> list[Cells]:
    """Cut the answers into sets, each of which every class accepts whole or not at all."""
    found = [cells]
    for own in dict.fromkeys(members.values()):
        found = [part for each in found for part in (each & ~own, each & own) if part]
    return found


def _nearest_above(own: WrittenClass, conclusion: Conclusion, is_part: bool) -> list[WrittenClass]:
    """Return the rated classes that make the most of its tests and no others."""
    for size in range(len(own.tests) - (not is_part), -1, -1):
        if comb(len(own.tests), size) > len(conclusion.classes):
            fewer = [t for t in conclusion.classes if len(t) == size and t <= own.tests]
        else:
            fewer = list(map(frozenset, combinations(conclusion.in_order(own.tests), size)))
        if above := [c for c in map(conclusion.classes.get, fewer) if c and c.rates]:
            return above
    return []


def _rest_within(
    outer: RestClass,
    scale: Scale,
    members: list[tuple[Cells, WrittenClass]],
    background: Background,
) -> RestClass | None:
    """Take these subclasses out of a rest, as after `a` and then `not a & b`."""
    inner = _rest_of(outer.parent, scale, scale.every, members, background)
    if inner is None:
        return None
    overlap = outer.siblings_overlap or inner.siblings_overlap
    rest = replace(inner, siblings_overlap=overlap, within=outer.tests)
    rest.siblings = {each: [] for each in (*outer.siblings, *inner.siblings)}
    return rest if rest.can_be_worked_out else None


def _hides(rest: RestClass, others: list[WrittenClass]) -> bool:
    """Tell whether it would override a class, beside its parent, that rates values it does not."""
    if rest.values() == [None]:
        return False
    own = (
        set(map(named_value, each.rates)) for each in (rest.parent, *rest.siblings) if each.rates
    )
    rated = set.intersection(*own)
    return any(
        _includes(other.tests, rest.tests)
        and not _includes(other.tests, rest.parent.tests)
        and not rated.issuperset(map(named_value, other.rates))
        for other in others
    )


def _includes(outer: Tests, inner: Tests) -> bool:
    own = dict(inner)
    return all(scale in own and not own[scale] & ~cells for scale, cells in outer)


def _rest_of(
    parent: WrittenClass,
    scale: Scale,
    cells: Cells,
    members: list[tuple[Cells, WrittenClass]],
    background: Background,
) -> RestClass | None:
    """Take out all the subclasses if base rates give their shares, and else those with counts."""
    inside = [each for each in members if each[0] & cells == each[0]]
    inside = [each for each in inside if each[1].rates or not parent.tests]
    found = None
    for candidates in inside, [each for each in inside if each[1].counted]:
        children = _outermost(candidates)
        if (taken := reduce(or_, children, 0)) in (0, cells):
            if candidates is inside and children:
                return None
            continue
        overlap = sum(children) != taken
        shares = {
            own: [] if parent.tests or overlap else background.shares(scale, part)
            for part, own in children.items()
        }
        rest = RestClass(parent, scale, cells ^ taken, shares, overlap)
        if rest.can_be_worked_out:
            return rest
        found = found or rest
    return found


def _outermost(members: list[tuple[Cells, WrittenClass]]) -> dict[Cells, WrittenClass]:
    """Return those that lie in no other. The largest must come first."""
    found: dict[Cells, WrittenClass] = {}
    taken = last = 0
    for cells, own in members:
        if cells & ~taken or (cells & ~last and all(cells & ~each for each in found)):
            found[cells], taken, last = own, taken | cells, cells
    return found


def _implied_parents(
    conclusion: Conclusion, rated: list[WrittenClass], certain: Implications
) -> Iterator[tuple[WrittenClass, Scale, Cells, WrittenClass]]:
    """Yield each test with the nearest classes that it puts its own in, as an ostrich is a bird."""
    leading = [(own, *test) for own in rated for test in own.tests if certain.leads_on(test[0])]
    reading: defaultdict[Signature, list[WrittenClass]] = defaultdict(list)
    for own in rated if leading else ():
        for predicate in set(map(signature, atoms_in(own.premises))):
            reading[predicate].append(own)

    def implies(given: WrittenClass, wanted: WrittenClass) -> bool:
        return certain.implies(given.premises, wanted.premises, conclusion.subjects)

    for own, scale, cells in leading:
        context = own.tests - {(scale, cells)}
        _, concluded = certain.consequences(own.premises)
        candidates = {each: None for p in sorted(concluded) for each in reading.get(p, ())}
        nearest: list[WrittenClass] = []
        for each in candidates:
            is_apart = context < each.tests and all(other is not scale for other, _ in each.tests)
            is_nearer = is_apart and not any(implies(other, each) for other in nearest)
            if is_nearer and implies(own, each) and not implies(each, own):
                nearest = [other for other in nearest if not implies(each, other)] + [each]
        yield from ((own, scale, cells, parent) for parent in nearest)
