"""Facts and reasons that have a reference above them take its place, and the signs move them."""

from collections.abc import Collection, Iterable, Mapping
from functools import reduce
from operator import or_

from kbedit.belief.dempster import combine
from kbedit.belief.ranges import ROUNDING_SLACK, Belief, Range
from kbedit.belief.rates import Distribution, Rate, distribution
from kbedit.belief.values import Choice, beliefs, masses
from kbedit.reasoning.defeat.classes import (
    OTHER,
    YES_NO,
    Frame,
    Group,
    Pooled,
    RateClass,
    Start,
    classes_in,
)
from kbedit.reasoning.defeat.precedence import Ranking
from kbedit.reasoning.defeat.weighing import Hierarchy, Weigher, pool
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.kinds import CompiledFact, PlainRule


def may_start(rule: DirectedRule, ranking: Ranking) -> bool:
    """Tell whether it is an uncertain fact, or a reason with a class above it.

    One that a derived rule cites stays a source of its own, since the two share its evidence.
    """
    own = rule.compiled
    if own.is_rate or own.strength.is_certain or own.cited or not any(rule.evidence):
        return False
    if rule.attribute and rule.is_against:
        return False
    if isinstance(own, PlainRule):
        return bool(ranking.above(rule) & ranking.rate_set)
    return isinstance(own, CompiledFact)


def overriding_suffices(
    reasons: Collection[DirectedRule], rates: Collection[DirectedRule], ranking: Ranking
) -> bool:
    """Tell whether, in every world, there is no sign to weigh and no rate outdoes a reason.

    The reasons then need not be pooled, which would split the worlds by which of them apply.
    """
    keys, bit = {ranking.rates[rate] for rate in rates}, ranking.nesting.bit
    every = ranking.nesting.set_of(keys)
    related = (ranking.superclasses.get(k, 0) | ranking.subclasses.get(k, 0) | bit[k] for k in keys)
    return not any(every & ~each for each in related) and all(
        ranking.cause(reason, rate)
        and all(
            not own or own >= usual
            for own, usual in zip(reason.evidence, rate.evidence, strict=True)
        )
        for reason in reasons
        for rate in rates
    )


def supported_pool(
    ranking: Ranking,
    frame: Frame,
    applying: Collection[DirectedRule],
    standing: Collection[DirectedRule],
    left: Collection[DirectedRule],
    sources: Mapping[DirectedRule, int],
) -> Pooled:
    """Like `pool`, given how many independent instances of each fact and reason fire."""
    rates, classes = (
        pool(ranking, frame, applying, standing, left),
        Hierarchy(ranking, frame, applying, left),
    )
    start = _start(sources, frame, rates)
    ranges = {place: belief.range for place, belief in start.beliefs.items()}

    accounted = reduce(or_, map(ranking.classes_around, sources))
    reference, weigher = _most_general(classes, accounted), Weigher(classes)
    replaced, terms = weigher.beyond(reference, accounted)
    group = None
    if terms:
        independent, overlapping = (_completed(ranges, each) for each in replaced.estimates)
        group = Group((independent, overlapping), terms, ranking.may_overlap)
        ranges = {place: group.ranges[place] for place in ranges}

    if rates and len(ranges) == 1 and not any(r.compiled.strength.is_rate for r in sources):
        [(place, own)] = ranges.items()
        ranges[place] = _no_weaker(own, rates.ranges[place], start.beliefs[place])
        start = start._replace(is_outdone=ranges[place] != own)
    spans = rates.ranges if rates else replaced.ranges
    middles = [max(span.middle, ROUNDING_SLACK) for span in spans]
    total = sum(middles)
    found = _completed(ranges, Distribution([middle / total for middle in middles], spans)).ranges
    signs = list(classes_in(term.own for term in terms))
    dropped = weigher.dropped | {r: rival for each in signs for r, rival in each.dropped.items()}
    return Pooled("support", found, classes.built(reference), signs, dropped, group, start)


def stated_ranges(facts: Iterable[DirectedRule], frame: Frame) -> list[Range]:
    """Return what two-sided facts about one individual give together, as a class's rates would."""
    return RateClass(tuple(facts), frame, None, 0).ranges


def _start(sources: Mapping[DirectedRule, int], frame: Frame, rates: Pooled | None) -> Start:
    reasons: dict[object, list[tuple[float, float]]] = {value: [] for value in frame}
    for rule, count in sources.items():
        reasons[rule.value] += [rule.evidence] * count * (not rule.compiled.is_stated_rate)
    evidence = list(reasons.values())
    if frame is YES_NO:
        return Start(evidence, None, {0: combine(evidence[0])}, rates, False)
    facts = [rule for rule in sources if rule.compiled.is_stated_rate]
    stated = stated_ranges(facts, frame) if facts else None
    joint = masses(evidence, [Choice.of(stated)] if stated else [], OTHER not in frame)
    named = {rule.value for rule in sources}
    found = {n: belief for n, belief in enumerate(beliefs(joint, len(frame))) if frame[n] in named}
    return Start(evidence, stated, found, rates, False)


def _most_general(classes: Hierarchy, accounted: int) -> DirectedRule:
    """Return the widest class that holds all that are left, for choice one above the reasons.

    A nearer one would change whenever a sign outside it came or went, however irrelevant.
    """
    nesting, above, holding = classes.ranking.nesting, classes.ranking.superclasses, classes.keys
    for key in classes.left:
        holding &= above.get(key, 0) | nesting.bit[key]
    keys = list(nesting.members(holding & accounted or holding))
    found = classes.sharpest([key for key in keys if not above.get(key, 0) & holding] or keys)
    assert found is not None
    return found


def _completed(ranges: Mapping[int, Range], shares: Distribution) -> Distribution:
    """Give the values that have no range what is left, in these shares."""
    places = range(len(shares.centres))
    return distribution([Rate(ranges[n]) if n in ranges else None for n in places], shares)


def _no_weaker(own: Range, rates: Range, support: Belief) -> Range:
    """Support on one side only can add to what the rates give on that side, and never take away."""
    if support.c and support.d:
        return own
    return (
        Range(max(own.low, rates.low), 1.0) if support.c else Range(0.0, min(own.high, rates.high))
    )
