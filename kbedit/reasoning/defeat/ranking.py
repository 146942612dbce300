"""How the rules that meet at one atom stand to each other, whatever the world."""

from collections.abc import Iterator
from dataclasses import dataclass, field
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
        return rule.rate.is_too_vague(other.range)

    def drops(self, rate: DirectedRule, rival: DirectedRule) -> bool:
        """Whether a cover leaves the rate out, where the rival is not overridden."""
        return self.too_vague(rate, rival) and rival.rate.counts is not None
