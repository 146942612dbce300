"""Which rules take precedence over which, whatever the individual and the world."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal as OneOf
from typing import NamedTuple

from kbedit.belief.ranges import ROUNDING_SLACK
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.defeat.specificity import Specificity, usual_conclusion
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import DirectedRule, Signature
from kbedit.reasoning.program.kinds import PlainRule
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.walks import components, reachable

# Why one rule defeats another: the `overrides` statement, then the steps of `combine = classes`.
Cause = OneOf["overrides", "certain", "specific", "vague"]


class Defeat(NamedTuple):
    rival: DirectedRule
    cause: Cause
    where: int  # a set of worlds


@dataclass
class Ranking:
    """How the rules that meet at one atom stand to each other. Its orders go by text."""

    # Each is defeated where any of these applies.
    overriders: dict[DirectedRule, dict[DirectedRule, Cause]] = field(default_factory=dict)
    # Each is too vague beside these more general ones, and defeated where one is not overridden.
    sharper: dict[DirectedRule, list[DirectedRule]] = field(default_factory=dict)
    # Those of these that are left are pooled into one source.
    rates: dict[DirectedRule, None] = field(default_factory=dict)
    # (winner, loser): automatic overrides left out because they would close a cycle.
    dropped: set[tuple[DirectedRule, DirectedRule]] = field(default_factory=set)

    @property
    def is_contested(self) -> bool:
        return bool(self.overriders or self.sharper) or len(self.rates) > 1

    def rivals(self, rule: DirectedRule) -> Iterator[DirectedRule]:
        """The rules that must be evaluated to know what this one gives."""
        yield from self.overriders.get(rule, ())
        yield from self.sharper.get(rule, ())
        if rule in self.rates:
            yield from self.rates


def too_vague(rule: DirectedRule, other: DirectedRule) -> bool:
    """Whether the rule's trials cannot yet tell it from the other."""
    (low, high), (other_low, other_high) = rule.range, other.range
    # Mirror-image counts have equal widths that rounding may tell apart.
    return (
        low <= (other_low + other_high) / 2 <= high
        and high - low > other_high - other_low + ROUNDING_SLACK
        and rule.compiled.strength.is_counted
    )


class Precedence:
    def __init__(self, rulebook: Rulebook, tick: Tick) -> None:
        self._tick = tick
        self._rulebook = rulebook
        self._rankings: dict[frozenset[DirectedRule], Ranking] = {}
        self._specificity: Specificity | None = None

    @property
    def specificity(self) -> Specificity:
        if self._specificity is None:
            self._specificity = Specificity(self._usual(), self._rulebook.strata, self._tick)
        return self._specificity

    def ranking(self, rules: frozenset[DirectedRule]) -> Ranking:
        if rules not in self._rankings:
            self._rankings[rules] = self._rank(sorted(rules, key=lambda rule: rule.order))
        return self._rankings[rules]

    def revise(self) -> set[Signature]:
        """Follow a change in the rulebook. Returns the predicates at which a ranking changed."""
        known = self._specificity
        if known and (known.strata is not self._rulebook.strata or known.usual != self._usual()):
            self._specificity = None
        earlier, self._rankings = self._rankings, {}
        changed: set[Signature] = set()
        for rules, ranking in earlier.items():
            in_force = all(r in self._rulebook.directed_rules for r in rules if r.compiled.rule)
            if in_force and self.ranking(rules) != ranking:
                changed.update(*(rule.compiled.predicates for rule in rules))
        return changed

    def _usual(self) -> dict[DirectedRule, Literal]:
        conclusions = ((rule, usual_conclusion(rule)) for rule in self._rulebook.directed_rules)
        return {rule: literal for rule, literal in conclusions if literal}

    def _rank(self, rules: list[DirectedRule]) -> Ranking:
        ranking = Ranking()
        if self._rulebook.settings.combine == "classes":
            self._rank_classes([r for r in rules if isinstance(r.compiled, PlainRule)], ranking)
        named = [rule for rule in rules if rule.compiled.name is not None]
        if named and self._rulebook.priorities:
            self._apply_priorities(named, ranking)
        ranking.overriders = {
            loser: {winner: winners[winner] for winner in sorted(winners, key=lambda r: r.order)}
            for loser, winners in ranking.overriders.items()
        }
        return ranking

    def _rank_classes(self, rules: list[DirectedRule], ranking: Ranking) -> None:
        ranking.rates = {rule: None for rule in rules if rule.compiled.strength.is_counted}
        uncertain = [rule for rule in rules if not rule.compiled.strength.is_certain]
        if len(rules) < 2 or not uncertain:
            return
        for specific, general in self.specificity.narrower_pairs(rules):
            if too_vague(specific, general):
                ranking.sharper.setdefault(specific, []).append(general)
            elif not general.compiled.strength.is_certain:
                ranking.overriders.setdefault(general, {})[specific] = "specific"
        for generals in ranking.sharper.values():
            generals.sort(key=lambda rule: rule.order)
        for certain in set(rules).difference(uncertain):
            for rule in uncertain:
                ranking.overriders.setdefault(rule, {})[certain] = "certain"

    def _apply_priorities(self, named: list[DirectedRule], ranking: Ranking) -> None:
        beaten_by: defaultdict[object, list[object]] = defaultdict(list)
        for priority in self._rulebook.priorities:
            beaten_by[priority.loser].append(priority.winner)
        explicit = {name: set(winners) for name, winners in beaten_by.items()}

        def identity(rule: DirectedRule) -> object:
            return rule if rule.compiled.name is None else rule.compiled.name

        def drop(closes_cycle: Callable[[object, object], bool]) -> None:
            for loser, winners in ranking.overriders.items():
                for winner in [w for w in winners if closes_cycle(identity(w), identity(loser))]:
                    del winners[winner]
                    ranking.dropped.add((winner, loser))

        # First those that the stated priorities contradict by themselves, which often ends it.
        above = {
            name: set(reachable([name], beaten_by.__getitem__)) for name in map(identity, named)
        }
        drop(lambda winner, loser: loser in above.get(winner, ()))
        for loser, winners in ranking.overriders.items():
            beaten_by[identity(loser)] += map(identity, winners)
        cycles = components(list(beaten_by), beaten_by.__getitem__)
        cycle_of = {member: number for number, cycle in enumerate(cycles) for member in cycle}
        drop(lambda winner, loser: cycle_of[winner] == cycle_of[loser])

        for loser in named:
            names = explicit.get(loser.compiled.name, ())
            for winner in named if names else ():
                if winner.compiled.name in names and winner.compiled is not loser.compiled:
                    ranking.overriders.setdefault(loser, {})[winner] = "overrides"
