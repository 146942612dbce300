"""How the rules that meet at one atom stand to each other, whatever the world."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from typing import Literal as OneOf

from kbedit.reasoning.defeat.nesting import EVERY_RULE, Nesting, RuleSet
from kbedit.reasoning.program.compiled_rules import DirectedRule

# Why one rule defeats another: the `overrides` statement, then the steps of `combine = classes`.
Cause = OneOf["overrides", "certain", "specific", "vague"]


@dataclass
class Ranking:
    """Valid while its rules keep their ranges. A pair of rules is judged only when asked about."""

    nesting: Nesting = field(default_factory=Nesting)
    # For each rule, those that are certain or more specific, and those stated to override it.
    challengers: dict[DirectedRule, RuleSet] = field(default_factory=dict)
    stated: dict[DirectedRule, RuleSet] = field(default_factory=dict)
    # Each rate in the order of their text, with the first of its class, which stands for the class.
    rates: dict[DirectedRule, DirectedRule] = field(default_factory=dict)
    # The classes that are more general than each class, and those that are more specific.
    superclasses: dict[DirectedRule, RuleSet] = field(default_factory=dict)
    subclasses: dict[DirectedRule, RuleSet] = field(default_factory=dict, compare=False)
    # An attribute's reasons that are read as rates where any of these more general rates applies.
    promoted: dict[DirectedRule, list[DirectedRule]] = field(default_factory=dict)
    # (winner, loser): automatic overrides left out because they would close a cycle.
    dropped: set[tuple[DirectedRule, DirectedRule]] = field(default_factory=set)
    # The trials that a parent class's centre is worth.
    prior_trials: float = field(default=0.0, compare=False)
    # For `classes.py`. It is shared by all rankings, and lasts until a range changes.
    cache: dict[object, Any] = field(default_factory=dict, compare=False)

    @cached_property
    def is_contested(self) -> bool:
        return len(self.rates) > 1 or bool(self.winners())

    def overriders(self, rule: DirectedRule, among: RuleSet = EVERY_RULE) -> Iterator[DirectedRule]:
        """It is defeated where any of these applies."""
        rivals = (self.challengers.get(rule, 0) | self.stated.get(rule, 0)) & among
        return (rival for rival in self.nesting.members(rivals) if self.cause(rival, rule))

    def cause(self, winner: DirectedRule, loser: DirectedRule) -> Cause | None:
        """Why the one overrides the other, if it does."""
        bit = self.nesting.bit.get(winner, 0)
        if self.stated.get(loser, 0) & bit:
            return "overrides"
        if not self.challengers.get(loser, 0) & bit or (winner, loser) in self.dropped:
            return None
        if not may_override(winner, loser):
            return None
        if winner.compiled.strength.is_certain:
            return "certain"
        return None if self.too_vague(winner, loser) else "specific"

    def sharper(self, rule: DirectedRule, among: RuleSet = EVERY_RULE) -> Iterator[DirectedRule]:
        """It is too vague beside these more general ones, and defeated where one stands."""
        may_be_vague = rule.compiled.is_rate or rule in self.promoted
        wider = self.nesting.wider.get(rule, 0) & among if may_be_vague else 0
        return (other for other in self.nesting.members(wider) if self.too_vague(rule, other))

    def winners(self) -> list[DirectedRule]:
        """The rules that may defeat another."""
        found = 0
        for rule in self.nesting.rules:
            found |= self.nesting.set_of(self.overriders(rule, ~found))
            found |= self.nesting.set_of(self.sharper(rule, ~found))
        return list(self.nesting.members(found))

    def rivals(self, rule: DirectedRule, among: RuleSet = EVERY_RULE) -> RuleSet:
        """The rules that must be evaluated to know what this one gives."""
        pooled = self._rate_set & among if rule in self.rates else 0
        others = {*self.overriders(rule, among ^ pooled), *self.sharper(rule, among ^ pooled)}
        return pooled | self.nesting.set_of(others)

    def all_rivals(self, rule: DirectedRule, among: RuleSet) -> RuleSet:
        """With their rivals in turn."""
        found = due = self.rivals(rule, among)
        while due:
            rival = next(self.nesting.members(due))
            more = self.rivals(rival, among & ~found)
            found, due = found | more, due ^ self.nesting.bit[rival] | more
        return found

    @cached_property
    def _rate_set(self) -> RuleSet:
        return self.nesting.set_of(self.rates)

    def too_vague(self, rule: DirectedRule, other: DirectedRule) -> bool:
        """For an attribute, each of its rates must be, beside the other class's for that value."""
        if rule.attribute is None:
            return rule.rate.is_too_vague(other.range)
        if rule not in self.rates:
            return rule.compiled.is_rate  # it has no trials
        others = self._classes[self.rates[other]] if other in self.rates else (other,)
        own = self._classes[self.rates[rule]] if rule.compiled.is_rate else (rule,)
        return rule not in others and self.all_too_vague(own, others)

    def all_too_vague(
        self, rates: Iterable[DirectedRule], others: tuple[DirectedRule, ...]
    ) -> bool:
        if ("by value", others) not in self.cache:
            self.cache["by value", others] = by_value(others)
        rivals = self.cache["by value", others]
        return all(
            any(member.rate.is_too_vague(each.range) for each in rivals.get(member.value, ()))
            for rate in rates
            for member in rate.members
            if any(member.evidence)
        )

    def drops(self, rate: DirectedRule, rival: DirectedRule) -> bool:
        """Whether a yes/no cover leaves the rate out, where the rival is not overridden."""
        return rival.compiled.strength.is_counted and rate.rate.is_too_vague(rival.range)

    @cached_property
    def _classes(self) -> dict[DirectedRule, tuple[DirectedRule, ...]]:
        found: dict[DirectedRule, list[DirectedRule]] = {}
        for rate, key in self.rates.items():
            found.setdefault(key, []).append(rate)
        return {key: tuple(rates) for key, rates in found.items()}


def may_override(winner: DirectedRule, loser: DirectedRule) -> bool:
    """A rule against a value of an attribute overrides only reasons about that value."""
    if winner.attribute is None or not winner.is_against:
        return True
    return winner.value == loser.value and not loser.compiled.is_rate


def in_order(rules: Iterable[DirectedRule]) -> list[DirectedRule]:
    return sorted(rules, key=lambda rule: rule.order)


def by_value(rates: Iterable[DirectedRule]) -> dict[object, list[DirectedRule]]:
    """With tables taken apart. A rate of [0, 1] says nothing, and is left out."""
    found: dict[object, list[DirectedRule]] = {}
    for member in (member for rate in rates for member in rate.members if any(member.evidence)):
        found.setdefault(member.value, []).append(member)
    return found
