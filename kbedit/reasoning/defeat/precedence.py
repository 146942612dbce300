"""Which rules take precedence over which, whatever the individual and the world."""

from collections import defaultdict
from collections.abc import Callable
from itertools import product

from kbedit.belief.trials import effective_gullibility
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.defeat.ranking import Ranking
from kbedit.reasoning.defeat.specificity import Specificity, usual_conclusion
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import DirectedRule, Signature
from kbedit.reasoning.program.kinds import PlainRule
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.walks import components, reachable


class Precedence:
    def __init__(self, rulebook: Rulebook, tick: Tick) -> None:
        self._tick = tick
        self._rulebook = rulebook
        self._rankings: dict[frozenset[DirectedRule], Ranking] = {}
        self._specificity: Specificity | None = None
        self._cache: dict[object, object] = {}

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
        earlier, self._rankings, self._cache = self._rankings, {}, {}
        changed: set[Signature] = set()
        for rules, ranking in earlier.items():
            in_force = all(
                r.original in self._rulebook.directed_rules for r in rules if r.compiled.rule
            )
            if in_force and self.ranking(rules) != ranking:
                changed.update(*(rule.compiled.predicates for rule in rules))
        return changed

    def _usual(self) -> dict[DirectedRule, Literal]:
        conclusions = (
            (m, usual_conclusion(m)) for r in self._rulebook.directed_rules for m in r.members
        )
        return {rule: literal for rule, literal in conclusions if literal}

    def _rank(self, rules: list[DirectedRule]) -> Ranking:
        settings = self._rulebook.settings
        weight = effective_gullibility(settings.g, settings.method)
        ranking = Ranking(prior_trials=1 / weight if weight else 0.0, cache=self._cache)
        if settings.combine == "classes":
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
        # A rate of [0, 1] says nothing, and would only widen a cover.
        rates = ranking.rates = {r: r for r in rules if r.compiled.is_rate and any(r.evidence)}
        uncertain = [rule for rule in rules if not rule.compiled.strength.is_certain]
        if len(rules) < 2 or not uncertain:
            return
        implications = list(self.specificity.implications(rules))
        narrower = [
            pair for a, b, is_narrower in implications if is_narrower for pair in product(a, b)
        ]
        for reason, rate in narrower if rules[0].attribute else ():
            is_reason = not (reason.compiled.is_rate or reason.compiled.strength.is_certain)
            if is_reason and rate in rates and not reason.is_against:
                ranking.promoted.setdefault(reason, []).append(rate)
        if ranking.promoted:
            rates = ranking.rates = {r: r for r in rules if r in rates or r in ranking.promoted}
        for first, second, is_narrower in implications:
            if alike := [] if is_narrower else [r for r in (*first, *second) if r in rates]:
                key = min((rates[rule] for rule in alike), key=lambda rule: rule.order)
                rates.update(dict.fromkeys(alike, key))
        for specific, general in narrower:
            if specific in rates and general in rates and rates[specific] is not rates[general]:
                ranking.superclasses.setdefault(rates[specific], set()).add(rates[general])
            if ranking.too_vague(specific, general):
                ranking.sharper.setdefault(specific, []).append(general)
            elif not general.compiled.strength.is_certain and _may_override(specific, general):
                ranking.overriders.setdefault(general, {})[specific] = "specific"
        for generals in (*ranking.sharper.values(), *ranking.promoted.values()):
            generals.sort(key=lambda rule: rule.order)
        for certain in set(rules).difference(uncertain):
            for rule in (rule for rule in uncertain if _may_override(certain, rule)):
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
                is_named = winner.compiled.name in names and winner.compiled is not loser.compiled
                if is_named and (winner.value == loser.value or _may_override(winner, loser)):
                    ranking.overriders.setdefault(loser, {})[winner] = "overrides"


def _may_override(winner: DirectedRule, loser: DirectedRule) -> bool:
    """A rule against a value of an attribute overrides only reasons about that value."""
    if winner.attribute is None or not winner.is_against:
        return True
    return winner.value == loser.value and not loser.compiled.is_rate
