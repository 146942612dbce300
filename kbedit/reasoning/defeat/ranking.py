"""How the rules that meet at one atom stand to each other, whatever the world."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from typing import Literal as OneOf

from kbedit.reasoning.program.compiled_rules import DirectedRule

# Why one rule defeats another: the `overrides` statement, then the steps of `combine = classes`.
Cause = OneOf["overrides", "certain", "specific", "vague"]


@dataclass
class Ranking:
    """Everything in it is in the order of the rules' text."""

    # Each is defeated where any of these applies.
    overriders: dict[DirectedRule, dict[DirectedRule, Cause]] = field(default_factory=dict)
    # Each is too vague beside these more general ones, and defeated where one is not overridden.
    sharper: dict[DirectedRule, list[DirectedRule]] = field(default_factory=dict)
    # Each rate, with the first rate of its class, which stands for the class.
    rates: dict[DirectedRule, DirectedRule] = field(default_factory=dict)
    # The classes that are more general than each class.
    superclasses: dict[DirectedRule, set[DirectedRule]] = field(default_factory=dict)
    # An attribute's reasons that are read as rates where any of these more general rates applies.
    promoted: dict[DirectedRule, list[DirectedRule]] = field(default_factory=dict)
    # (winner, loser): automatic overrides left out because they would close a cycle.
    dropped: set[tuple[DirectedRule, DirectedRule]] = field(default_factory=set)
    # The trials that a parent class's centre is worth.
    prior_trials: float = field(default=0.0, compare=False)
    # For `classes.py`. It is shared by all rankings, and lasts until a range changes.
    cache: dict[object, Any] = field(default_factory=dict, compare=False)

    @property
    def is_contested(self) -> bool:
        return bool(self.overriders or self.sharper) or len(self.rates) > 1

    def rivals(self, rule: DirectedRule) -> Iterator[DirectedRule]:
        """The rules that must be evaluated to know what this one gives."""
        yield from self.overriders.get(rule, ())
        yield from self.sharper.get(rule, ())
        if rule in self.rates:
            yield from self.rates

    def too_vague(self, rule: DirectedRule, other: DirectedRule) -> bool:
        """For an attribute, each of its rates must be, beside the other class's for that value."""
        if rule.attribute is None:
            return rule.rate.is_too_vague(other.range)
        if rule not in self.rates:
            return rule.compiled.is_rate  # it has no trials
        others = self._classes[self.rates[other]] if other in self.rates else (other,)
        return rule not in others and self.all_too_vague([rule], others)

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


def by_value(rates: Iterable[DirectedRule]) -> dict[object, list[DirectedRule]]:
    """With tables taken apart. A rate of [0, 1] says nothing, and is left out."""
    found: dict[object, list[DirectedRule]] = {}
    for member in (member for rate in rates for member in rate.members if any(member.evidence)):
        found.setdefault(member.value, []).append(member)
    return found
