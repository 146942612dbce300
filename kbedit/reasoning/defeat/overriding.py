"""In which worlds each rule is overridden, or is too vague beside a more general one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from kbedit.reasoning.defeat.nesting import EVERY_RULE, RuleSet
from kbedit.reasoning.defeat.ranking import Cause, Ranking, in_order
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.worlds.sets import Worlds


class Defeat(NamedTuple):
    rival: DirectedRule
    cause: Cause
    where: int  # a set of worlds


class Overriding:
    """`applies` gives the worlds in which each rule applies. A rule not in it never does."""

    def __init__(
        self, ranking: Ranking, worlds: Worlds, applies: Mapping[DirectedRule, int]
    ) -> None:
        self.ranking = ranking
        self.worlds = worlds
        self.applies = applies
        self.applying = ranking.nesting.set_of(applies)
        self._overridden: dict[DirectedRule, int] = {}
        self._defeated: dict[DirectedRule, int] = {}

    def of(self, rule: DirectedRule, among: RuleSet = EVERY_RULE) -> Iterator[Defeat]:
        for winner in in_order(self.ranking.overriders(rule, among & self.applying)):
            cause = self.ranking.cause(winner, rule)
            assert cause is not None
            yield Defeat(winner, cause, self.applies[winner])
        for general in in_order(self.ranking.sharper(rule, among)):
            yield Defeat(general, "vague", self.stands(general))

    def where(self, rule: DirectedRule) -> int:
        if rule not in self._defeated:
            found = self._where_overridden(rule)
            if found != self.worlds.always and rule in self.ranking.nesting.wider:
                vague = map(self.stands, self.ranking.sharper(rule, self.applying))
                found = self.worlds.any_of([found, self.worlds.any_of(vague)])
            self._defeated[rule] = found
        return self._defeated[rule]

    def stands(self, rule: DirectedRule) -> int:
        """Where it applies and is not overridden."""
        never = self.worlds.never
        applies, overridden = self.applies.get(rule, never), self._where_overridden(rule)
        return applies if overridden == never else self.worlds.without(applies, overridden)

    def _where_overridden(self, rule: DirectedRule) -> int:
        if rule not in self.ranking.challengers and rule not in self.ranking.stated:
            return self.worlds.never
        if rule not in self._overridden:
            self._overridden[rule] = self.worlds.any_of(self._overriding_sets(rule))
        return self._overridden[rule]

    def _overriding_sets(self, rule: DirectedRule) -> Iterator[int]:
        """Of the rules that apply in the same worlds, one overrider is enough."""
        among = self.applying
        while winner := next(self.ranking.overriders(rule, among), None):
            yield self.applies[winner]
            judged = self.ranking.nesting.bit[winner] - 1
            among &= ~(judged | self._by_worlds[self.applies[winner]])

    @cached_property
    def _by_worlds(self) -> dict[int, RuleSet]:
        found: defaultdict[int, RuleSet] = defaultdict(int)
        for rule, where in self.applies.items():
            found[where] |= self.ranking.nesting.bit.get(rule, 0)
        return found
