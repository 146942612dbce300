"""Which of some rules are about narrower classes than which."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from kbedit.reasoning.program.compiled_rules import DirectedRule

# Some of a nesting's rules, one to a bit. A thousand thresholds make half a million pairs.
RuleSet = int
EVERY_RULE: RuleSet = -1


@dataclass
class Nesting:
    """Among thresholds on one value, the strictest has the lowest bit."""

    rules: list[DirectedRule] = field(default_factory=list)
    bit: dict[DirectedRule, RuleSet] = field(default_factory=dict, compare=False)
    wider: dict[DirectedRule, RuleSet] = field(default_factory=dict)
    narrower: dict[DirectedRule, RuleSet] = field(default_factory=dict, compare=False)
    alike: list[RuleSet] = field(default_factory=list)  # their premises imply each other

    def add(self, rules: Iterable[DirectedRule]) -> RuleSet:
        """Returns those that are new to it."""
        first = len(self.rules)
        for rule in rules:
            if rule not in self.bit:
                self.bit[rule] = 1 << len(self.rules)
                self.rules.append(rule)
        return (1 << len(self.rules)) - (1 << first)

    def set_of(self, rules: Iterable[DirectedRule]) -> RuleSet:
        """None may be given twice. Those that it lacks are left out."""
        return sum(self.bit.get(rule, 0) for rule in rules)

    def members(self, rules: RuleSet) -> Iterator[DirectedRule]:
        while rules:
            lowest = rules & -rules
            yield self.rules[lowest.bit_length() - 1]
            rules ^= lowest
