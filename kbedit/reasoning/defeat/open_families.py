"""Where the classes that can still apply take the place of a general rate."""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from operator import or_

from kbedit.belief.ranges import Range
from kbedit.reasoning.defeat.precedence import Ranking
from kbedit.reasoning.defeat.specificity import RuleSet
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.implicit_rules import Family, unstretched
from kbedit.reasoning.worlds.sets import Worlds


class OpenFamily:
    """A family of open classes `counts` where the general rate no longer speaks for them.

    `applies` gives the worlds in which each rule applies, and so where each member is still open.
    """

    def __init__(
        self,
        family: Family,
        ranking: Ranking,
        worlds: Worlds,
        applies: Mapping[DirectedRule, int],
    ) -> None:
        self._family, self._ranking, self._worlds, self._applies = family, ranking, worlds, applies
        nesting = ranking.nesting
        self.members = [rule for rule in ranking.families[family] if rule in applies]
        applying = nesting.set_of(applies)
        self._above = 0
        self._rivals: dict[DirectedRule, RuleSet] = {}
        for member in self.members:
            self._above |= nesting.wider.get(member, 0) & applying
            rivals = ranking.challengers.get(member, 0) | ranking.stated.get(member, 0)
            self._rivals[member] = rivals & applying
        generals = (rule for rule in nesting.members(self._above) if rule in ranking.rates)
        self.counts = worlds.any_of(map(self._replaces, generals))
        if self.counts != worlds.never:
            self.counts = worlds.without(self.counts, worlds.any_of(self._obstacles()))

    def deciding(self) -> Iterator[DirectedRule]:
        """Yield the rules on which it depends whether the family counts."""
        yield from self.members
        yield from self._ranking.nesting.members(reduce(or_, self._rivals.values(), self._above))

    def _any(self, rules: Iterable[DirectedRule]) -> int:
        return self._worlds.any_of(map(self._applies.__getitem__, rules))

    def _replaces(self, general: DirectedRule) -> int:
        """Return where it is the nearest rate above the members, and no longer speaks for them.

        That is where it lies outside their cover, or averages over one that is ruled out.
        """
        worlds, ranking = self._worlds, self._ranking
        wider, bit = ranking.nesting.wider, ranking.nesting.bit[general]
        ranked = ranking.families[self._family]
        parts = (each for each in ranked if wider.get(each, 0) & bit)
        are_open = worlds.all_of(self._applies.get(each, worlds.never) for each in parts)
        # A member that is not even ranked is ruled out, and a base rate is above it.
        lacks_one = len(ranked) < self._family.size and not general.premises
        outside = [worlds.always if lacks_one else worlds.outside(are_open)]
        for rate in (each for each in general.members if any(each.evidence)):
            spans = [(member, _range_for(member, rate)) for member in self.members]
            middle = rate.range.middle
            reaching_down = [member for member, span in spans if span.low <= middle]
            reaching_up = [member for member, span in spans if span.high >= middle]
            inside = worlds.both(self._any(reaching_down), self._any(reaching_up))
            outside.append(worlds.outside(inside))
        nearer = [*ranking.overriders(general, self._above), *ranking.sharper(general, self._above)]
        nearest = worlds.without(self._applies[general], self._any(nearer))
        return worlds.both(nearest, worlds.any_of(outside))

    def _obstacles(self) -> Iterator[int]:
        """Yield where a class that applies says something of only a part of the family."""
        worlds, nesting = self._worlds, self._ranking.nesting
        for member, rivals in self._rivals.items():
            if beside := rivals | self._above & ~nesting.wider.get(member, 0):
                yield worlds.both(self._applies[member], self._any(nesting.members(beside)))
        if self._family.is_explained and len(self.members) == self._family.size:
            yield worlds.all_of(map(self._applies.__getitem__, self.members))


def _range_for(member: DirectedRule, rate: DirectedRule) -> Range:
    """Return the member's range for the value that the rate is about.

    A rest is stretched to the general rate, which is no sign that an answer could give that.
    """
    if member.attribute is None or member.value in member.conclusion.variables():
        return unstretched(member)
    own = (unstretched(each) for each in member.members if each.value == rate.value)
    return next(own, None) or Range(0.0, 1 - sum(each.range.low for each in member.members))
