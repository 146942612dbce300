"""Who silences whom: explicit priorities, and reference classes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from kbedit.belief.ranges import ROUNDING_SLACK
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.defeat.specificity import Specificity, usual_conclusion
from kbedit.reasoning.program.compiled_rules import DirectedRule, Signature, signature
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.trace.records import Cause
from kbedit.walks import components, reachable


@dataclass
class Ranking:
    """How the rules that meet at one atom stand to each other."""

    # Silent where any of these applies.
    overriders: dict[DirectedRule, dict[DirectedRule, Cause]] = field(default_factory=dict)
    # Silent where any of these applies and is not overridden.
    sharper: dict[DirectedRule, list[DirectedRule]] = field(default_factory=dict)
    # Those of these that are left speak as one source.
    counted: frozenset[DirectedRule] = frozenset()
    # (winner, loser): automatic overrides left out because they would close a cycle.
    dropped: set[tuple[DirectedRule, DirectedRule]] = field(default_factory=set)

    def rivals(self, directed: DirectedRule) -> Iterator[DirectedRule]:
        """The rules that must be weighed before this one can be heard."""
        yield from self.overriders.get(directed, ())
        yield from self.sharper.get(directed, ())
        if directed in self.counted:
            yield from self.counted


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
    def __init__(self, rulebook: Rulebook, tick: Callable[[], None]) -> None:
        self._tick = tick
        self._rulebook = rulebook
        self._rankings: dict[frozenset[DirectedRule], Ranking] = {}
        self._specificity: Specificity | None = None

    @property
    def specificity(self) -> Specificity:
        if self._specificity is None:
            self._specificity = Specificity(self._usual(), self._rulebook.strata, self._tick)
        return self._specificity

    def ranking(self, directed_rules: frozenset[DirectedRule]) -> Ranking:
        if directed_rules not in self._rankings:
            self._rankings[directed_rules] = self._rank(directed_rules)
        return self._rankings[directed_rules]

    def revise(self) -> set[Signature]:
        """Follow a change in the rulebook. Returns the predicates at which a ranking changed."""
        known = self._specificity
        if known and (known.strata is not self._rulebook.strata or known.usual != self._usual()):
            self._specificity = None
        earlier, self._rankings = self._rankings, {}
        changed: set[Signature] = set()
        for directed_rules, ranking in earlier.items():
            rules = [d for d in directed_rules if d.compiled.rule]
            in_force = all(rule in self._rulebook.directed_rules for rule in rules)
            if in_force and self.ranking(directed_rules) != ranking:
                changed.update(signature(directed.head) for directed in directed_rules)
        return changed

    def _usual(self) -> dict[DirectedRule, Literal]:
        conclusions = ((d, usual_conclusion(d)) for d in self._rulebook.directed_rules)
        return {directed: literal for directed, literal in conclusions if literal}

    def _rank(self, directed_rules: Collection[DirectedRule]) -> Ranking:
        ranking = Ranking()
        if self._rulebook.settings.combine == "classes":
            self._weigh_classes([d for d in directed_rules if d.compiled.is_ranked], ranking)
        named = [d for d in directed_rules if d.compiled.name is not None]
        if named and self._rulebook.priorities:
            self._apply_priorities(named, ranking)
        return ranking

    def _weigh_classes(self, rules: list[DirectedRule], ranking: Ranking) -> None:
        counted = [rule for rule in rules if rule.compiled.strength.is_counted]
        ranking.counted = frozenset(counted)
        uncertain = [rule for rule in rules if not rule.compiled.strength.is_certain]
        if len(rules) < 2 or not uncertain:
            return
        sharper = {}
        for rule in counted:
            self._tick()
            sharper[rule] = {other for other in counted if too_vague(rule, other)}
        for specific, general in self.specificity.narrower_pairs(rules):
            if too_vague(specific, general):
                sharper[specific].add(general)
            elif not general.compiled.strength.is_certain:
                ranking.overriders.setdefault(general, {})[specific] = "specific"
        for certain in set(rules).difference(uncertain):
            for rule in uncertain:
                ranking.overriders.setdefault(rule, {})[certain] = "certain"
        ranking.sharper = {
            rule: sorted(others, key=lambda d: d.order)
            for rule, others in sharper.items()
            if others
        }

    def _apply_priorities(self, named: list[DirectedRule], ranking: Ranking) -> None:
        beaten_by: defaultdict[object, list[object]] = defaultdict(list)
        for priority in self._rulebook.priorities:
            beaten_by[priority.loser].append(priority.winner)
        explicit = {name: set(winners) for name, winners in beaten_by.items()}

        def identity(directed: DirectedRule) -> object:
            return directed if directed.compiled.name is None else directed.compiled.name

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
            for winner in named if loser.compiled.name in explicit else ():
                if (
                    winner.compiled.name in explicit[loser.compiled.name]
                    and winner.compiled is not loser.compiled
                ):
                    ranking.overriders.setdefault(loser, {})[winner] = "overrides"
