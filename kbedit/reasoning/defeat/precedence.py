"""Which rules take precedence over which, whatever the individual and the world."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from kbedit.belief.trials import effective_gullibility
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.terms import Literal, Signature, signature
from kbedit.reasoning.defeat.nesting import RuleSet
from kbedit.reasoning.defeat.ranking import Ranking, in_order, may_override
from kbedit.reasoning.defeat.specificity import Specificity, usual_conclusion
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import CompiledRule, DirectedRule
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
        self._terms: object = None  # on which the rankings were made

    @property
    def specificity(self) -> Specificity:
        if self._specificity is None:
            self._specificity = Specificity(self._usual(), self._rulebook.strata, self._tick)
        return self._specificity

    def ranking(self, rules: frozenset[DirectedRule]) -> Ranking:
        if rules not in self._rankings:
            self._terms = self._terms or self._current_terms()
            self._rankings[rules] = self._rank(in_order(rules))
        return self._rankings[rules]

    def revise(self, moved: Iterable[CompiledRule]) -> set[Signature]:
        """Follow a change in the rulebook, in which these rules' ranges moved.

        Returns the predicates at which a ranking changed, beyond what those ranges decide.
        """
        unsettled, reweighed = self._renew_specificity(), set(moved)
        are_terms_new, self._terms = self._terms != self._current_terms(), self._current_terms()

        @cache
        def is_stale(rule: DirectedRule) -> bool:
            read = map(signature, atoms_in(rule.premises))
            return are_terms_new or rule.compiled in reweighed or not unsettled.isdisjoint(read)

        self._cache.clear()
        earlier, self._rankings = self._rankings, {}
        changed: set[Signature] = set()
        for rules, ranking in earlier.items():
            if not all(
                r.original in self._rulebook.directed_rules for r in rules if r.compiled.rule
            ):
                continue
            if not any(map(is_stale, rules)):
                self._rankings[rules] = ranking
            elif self.ranking(rules) != ranking:
                changed.update(*(rule.compiled.predicates for rule in rules))
        return changed

    def _current_terms(self) -> object:
        settings = self._rulebook.settings
        return settings.combine, settings.g, settings.method, self._rulebook.priorities

    def _renew_specificity(self) -> set[Signature]:
        """Returns the predicates that may now follow from other premises."""
        known = self._specificity
        if not known or (known.strata is self._rulebook.strata and known.usual == self._usual()):
            return set()
        self._specificity = None
        return self.specificity.unsettled_since(known)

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
        return ranking

    def _rank_classes(self, rules: list[DirectedRule], ranking: Ranking) -> None:
        # A rate of [0, 1] says nothing, and would only widen a cover.
        ranking.rates = {r: r for r in rules if r.compiled.is_rate and any(r.evidence)}
        uncertain = [rule for rule in rules if not rule.compiled.strength.is_certain]
        if len(rules) < 2 or not uncertain:
            ranking.nesting.add(ranking.rates)
            return
        nesting = ranking.nesting = self.specificity.nesting(rules)
        certain = nesting.set_of(rule for rule in rules if rule.compiled.strength.is_certain)
        rates = nesting.set_of(ranking.rates)
        for rule in uncertain:
            if challengers := certain | nesting.narrower.get(rule, 0):
                ranking.challengers[rule] = challengers
            wider = nesting.wider.get(rule, 0) & rates
            if wider and rule.attribute and not (rule.compiled.is_rate or rule.is_against):
                ranking.promoted[rule] = in_order(nesting.members(wider))
        if ranking.promoted:
            ranking.rates = {r: r for r in rules if r in ranking.rates or r in ranking.promoted}
        _group_classes(ranking)

    def _apply_priorities(self, named: list[DirectedRule], ranking: Ranking) -> None:
        beaten_by: defaultdict[object, list[object]] = defaultdict(list)
        for priority in self._rulebook.priorities:
            beaten_by[priority.loser].append(priority.winner)
        explicit = {name: set(winners) for name, winners in beaten_by.items()}
        prioritised = set(explicit).union(*explicit.values())
        if prioritised.isdisjoint(rule.compiled.name for rule in named):
            return
        automatic = [(w, loser) for loser in ranking.challengers for w in ranking.overriders(loser)]

        def identity(rule: DirectedRule) -> object:
            return rule if rule.compiled.name is None else rule.compiled.name

        def drop(closes_cycle: Callable[[object, object], bool]) -> None:
            ranking.dropped.update(pair for pair in automatic if closes_cycle(*map(identity, pair)))

        # First those that the stated priorities contradict by themselves, which often ends it.
        above = {
            name: set(reachable([name], beaten_by.__getitem__)) for name in map(identity, named)
        }
        drop(lambda winner, loser: loser in above.get(winner, ()))
        automatic = [pair for pair in automatic if pair not in ranking.dropped]
        for winner, loser in automatic:
            beaten_by[identity(loser)].append(identity(winner))
        cycles = components(list(beaten_by), beaten_by.__getitem__)
        cycle_of = {member: number for number, cycle in enumerate(cycles) for member in cycle}
        drop(lambda winner, loser: cycle_of[winner] == cycle_of[loser])

        ranking.nesting.add(named)
        for loser in named:
            names = explicit.get(loser.compiled.name, ())
            if winners := ranking.nesting.set_of(
                winner
                for winner in (named if names else ())
                if winner.compiled.name in names and winner.compiled is not loser.compiled
                if winner.value == loser.value or may_override(winner, loser)
            ):
                ranking.stated[loser] = winners


def _group_classes(ranking: Ranking) -> None:
    """Give rates whose premises imply each other one key, and nest the classes as their rates."""
    nesting, rates = ranking.nesting, ranking.rates
    for mutual in nesting.alike:
        if alike := [rule for rule in nesting.members(mutual) if rule in rates]:
            rates.update(dict.fromkeys(alike, in_order(rates[rule] for rule in alike)[0]))
    keys = nesting.set_of(set(rates.values()))
    others: defaultdict[DirectedRule, RuleSet] = defaultdict(int)
    for rate, key in rates.items():
        if rate is not key:
            others[key] |= nesting.bit[rate]
    for of_rules, of_classes in (
        (nesting.wider, ranking.superclasses),
        (nesting.narrower, ranking.subclasses),
    ):
        for rate in filter(rates.__contains__, of_rules):
            key, related = rates[rate], of_rules[rate]
            found = related & keys | nesting.set_of(k for k in others if others[k] & related)
            if found := found & ~nesting.bit[key]:
                of_classes[key] = of_classes.get(key, 0) | found
