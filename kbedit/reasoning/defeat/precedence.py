"""Who silences whom: explicit priorities, and reference classes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from kbedit.belief.ranges import ROUNDING_SLACK
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.defeat.specificity import Specificity, usual_conclusion
from kbedit.reasoning.program.compiled_rules import Direction, Signature, signature
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.trace.records import Ground
from kbedit.walks import components, reachable


@dataclass
class Ranking:
    """How the rules that meet at one atom stand to each other."""

    # Silent where any of these applies.
    overriders: dict[Direction, dict[Direction, Ground]] = field(default_factory=dict)
    # Silent where any of these applies and is not overridden.
    sharper: dict[Direction, list[Direction]] = field(default_factory=dict)
    # Those of these that are left speak as one source.
    counted: frozenset[Direction] = frozenset()
    # (winner, loser): automatic overrides left out because they would close a cycle.
    dropped: set[tuple[Direction, Direction]] = field(default_factory=set)

    def rivals(self, direction: Direction) -> Iterator[Direction]:
        """The rules that must be weighed before this one can be heard."""
        yield from self.overriders.get(direction, ())
        yield from self.sharper.get(direction, ())
        if direction in self.counted:
            yield from self.counted


def too_vague(rule: Direction, other: Direction) -> bool:
    """Whether the rule's trials cannot yet tell it from the other."""
    (low, high), (other_low, other_high) = rule.range, other.range
    # Mirror-image counts have equal widths that rounding may tell apart.
    return (
        low <= (other_low + other_high) / 2 <= high
        and high - low > other_high - other_low + ROUNDING_SLACK
        and rule.law.strength.is_counted
    )


class Precedence:
    def __init__(self, rulebook: Rulebook, tick: Callable[[], None]) -> None:
        self._tick = tick
        self._rulebook = rulebook
        self._rankings: dict[frozenset[Direction], Ranking] = {}
        self._specificity: Specificity | None = None

    @property
    def specificity(self) -> Specificity:
        if self._specificity is None:
            self._specificity = Specificity(self._usual(), self._rulebook.strata, self._tick)
        return self._specificity

    def ranking(self, directions: frozenset[Direction]) -> Ranking:
        if directions not in self._rankings:
            self._rankings[directions] = self._rank(directions)
        return self._rankings[directions]

    def revise(self) -> set[Signature]:
        """Follow a change in the rulebook. Returns the predicates at which a ranking changed."""
        known = self._specificity
        if known and (known.strata is not self._rulebook.strata or known.usual != self._usual()):
            self._specificity = None
        earlier, self._rankings = self._rankings, {}
        changed: set[Signature] = set()
        for directions, ranking in earlier.items():
            rules = [d for d in directions if d.law.rule]
            in_force = all(rule in self._rulebook.directions for rule in rules)
            if in_force and self.ranking(directions) != ranking:
                changed.update(signature(direction.head) for direction in directions)
        return changed

    def _usual(self) -> dict[Direction, Literal]:
        conclusions = ((d, usual_conclusion(d)) for d in self._rulebook.directions)
        return {direction: literal for direction, literal in conclusions if literal}

    def _rank(self, directions: Collection[Direction]) -> Ranking:
        ranking = Ranking()
        if self._rulebook.settings.combine == "classes":
            self._weigh_classes([d for d in directions if d.law.is_ranked], ranking)
        named = [d for d in directions if d.law.name is not None]
        if named and self._rulebook.priorities:
            self._apply_priorities(named, ranking)
        return ranking

    def _weigh_classes(self, rules: list[Direction], ranking: Ranking) -> None:
        counted = [rule for rule in rules if rule.law.strength.is_counted]
        ranking.counted = frozenset(counted)
        uncertain = [rule for rule in rules if not rule.law.strength.is_certain]
        if len(rules) < 2 or not uncertain:
            return
        sharper = {}
        for rule in counted:
            self._tick()
            sharper[rule] = {other for other in counted if too_vague(rule, other)}
        for specific, general in self.specificity.narrower_pairs(rules):
            if too_vague(specific, general):
                sharper[specific].add(general)
            elif not general.law.strength.is_certain:
                ranking.overriders.setdefault(general, {})[specific] = "specific"
        for certain in set(rules).difference(uncertain):
            for rule in uncertain:
                ranking.overriders.setdefault(rule, {})[certain] = "certain"
        ranking.sharper = {
            rule: sorted(others, key=lambda d: d.order)
            for rule, others in sharper.items()
            if others
        }

    def _apply_priorities(self, named: list[Direction], ranking: Ranking) -> None:
        beaten_by: defaultdict[object, list[object]] = defaultdict(list)
        for priority in self._rulebook.priorities:
            beaten_by[priority.loser].append(priority.winner)
        explicit = {name: set(winners) for name, winners in beaten_by.items()}

        def identity(direction: Direction) -> object:
            return direction if direction.law.name is None else direction.law.name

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
            for winner in named if loser.law.name in explicit else ():
                if winner.law.name in explicit[loser.law.name] and winner.law is not loser.law:
                    ranking.overriders.setdefault(loser, {})[winner] = "overrides"
