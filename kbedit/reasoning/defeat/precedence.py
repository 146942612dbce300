"""Which rules take precedence over which, whatever the individual and the world."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, reduce
from operator import or_
from typing import Any
from typing import Literal as OneOf

from kbedit.belief.ranges import Range
from kbedit.belief.rates import Rate
from kbedit.belief.trials import effective_gullibility
from kbedit.conditions.domains import Domains
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.terms import Literal, Signature, signature
from kbedit.reasoning.defeat.implicit import (
    bar_as_references,
    families_among,
    inherit_priorities,
    nesting_of,
)
from kbedit.reasoning.defeat.specificity import (
    EVERY_RULE,
    Evidenced,
    Nesting,
    RuleSet,
    Specificity,
    usual_conclusion,
)
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.compiled_rules import CompiledRule, DirectedRule
from kbedit.reasoning.program.implicit_rules import Family, implicit_rate, open_family
from kbedit.reasoning.program.kinds import PlainRule
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.walks import components, reachable

# Why one rule defeats another: the `overrides` statement, then the steps of `combine = classes`.
Cause = OneOf["overrides", "certain", "specific", "vague"]


@dataclass
class Ranking:
    """Valid while its rules keep their ranges. A pair of rules is judged only when asked about."""

    rules: frozenset[DirectedRule] = frozenset()
    nesting: Nesting = field(default_factory=Nesting)
    # The premises for which an individual's own evidence may change the nesting.
    presumed: frozenset[Signature] = frozenset()
    # For each rule, those that are certain or more specific, and those stated to override it.
    challengers: dict[DirectedRule, RuleSet] = field(default_factory=dict)
    stated: dict[DirectedRule, RuleSet] = field(default_factory=dict)
    # Each rate in the order of their text, with the first of its class, which stands for the class.
    rates: dict[DirectedRule, DirectedRule] = field(default_factory=dict)
    # The classes that are more general than each class, and those that are more specific.
    superclasses: dict[DirectedRule, RuleSet] = field(default_factory=dict)
    subclasses: dict[DirectedRule, RuleSet] = field(default_factory=dict, compare=False)
    # (winner, loser): automatic overrides left out because they would close a cycle.
    dropped: set[tuple[DirectedRule, DirectedRule]] = field(default_factory=set)
    # The trials that a parent class's centre is worth.
    prior_trials: float = field(default=0.0, compare=False)
    may_overlap: bool = True  # whether the signs may be largely the same evidence
    # The sets of open classes that between them cover every answer.
    families: dict[Family, list[DirectedRule]] = field(default_factory=dict)
    # The `otherwise` rates that are the reference for want of a base rate, wherever they apply.
    stand_ins: list[DirectedRule] = field(default_factory=list)
    # For `weighing.py`. It is shared by all rankings, and lasts until a range changes.
    cache: dict[object, Any] = field(default_factory=dict, compare=False)

    @cached_property
    def is_contested(self) -> bool:
        return len(self.rates) > 1 or bool(self.families or self.winners())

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
        wider = self.nesting.wider.get(rule, 0) & among if rule.compiled.is_rate else 0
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
        pooled = self.rate_set & among if rule in self.rates else 0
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
    def rate_set(self) -> RuleSet:
        return self.nesting.set_of(self.rates)

    def above(self, reason: DirectedRule) -> RuleSet:
        """Return the rules that are more general, with any that stand in for a base rate."""
        stand_ins = () if reason.is_otherwise else self.stand_ins
        return self.nesting.wider.get(reason, 0) | self.nesting.set_of(stand_ins)

    def classes_around(self, reason: DirectedRule) -> RuleSet:
        """Return the classes whose premises follow from the reason's, and so add nothing to it."""
        nesting, bit = self.nesting, self.nesting.bit.get(reason, 0)
        rules = reduce(
            or_, (each for each in nesting.alike if each & bit), nesting.wider.get(reason, 0)
        )
        return nesting.set_of({self.rates[rate] for rate in nesting.members(rules & self.rate_set)})

    def too_vague(self, rule: DirectedRule, other: DirectedRule) -> bool:
        """Tell whether a rule has too few trials to override a more general one.

        For an attribute, each of its rates must have, beside the other class's for that value.
        """
        if rule.attribute is None:
            return rule.rate.gives_way_to(other.range)
        if rule not in self.rates:
            return rule.compiled.is_rate  # it has no trials
        others = self._classes[self.rates[other]] if other in self.rates else (other,)
        own = self._classes[self.rates[rule]]
        return rule not in others and self.all_too_vague(own, others, Rate.gives_way_to)

    def all_too_vague(
        self,
        rates: Iterable[DirectedRule],
        others: tuple[DirectedRule, ...],
        test: Callable[[Rate, Range], bool] = Rate.is_too_vague,
    ) -> bool:
        if ("by value", others) not in self.cache:
            self.cache["by value", others] = by_value(others)
        rivals = self.cache["by value", others]
        return all(
            any(test(member.rate, each.range) for each in rivals.get(member.value, ()))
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


class Precedence:
    def __init__(self, rulebook: Rulebook, tick: Tick) -> None:
        self._tick = tick
        self._rulebook = rulebook
        self._rankings: dict[tuple[frozenset[DirectedRule], Evidenced], Ranking] = {}
        self._specificity: Specificity | None = None
        self.cache: dict[object, Any] = {}  # it lasts until a rule or its range changes
        self._terms: object = None  # on which the rankings were made

    @property
    def specificity(self) -> Specificity:
        if self._specificity is None:
            self._specificity = self._new_specificity()
        return self._specificity

    def _new_specificity(self) -> Specificity:
        strata, domains = self._rulebook.strata, Domains(self._rulebook.others)
        return Specificity(self._usual(), strata, self._tick, domains, self._specificity)

    def ranking(
        self, rules: frozenset[DirectedRule], evidenced: Evidenced = frozenset()
    ) -> Ranking:
        if references := self._rulebook.helpers.ruling_out.references:
            rules = rules.union(*(references.get(signature(rule.head), ()) for rule in rules))
        if (key := (rules, evidenced)) not in self._rankings:
            self._terms = self._terms or self._current_terms()
            self._rankings[key] = self._rank(in_order(rules), evidenced)
        return self._rankings[key]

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

        self.cache.clear()
        earlier, self._rankings = self._rankings, {}
        changed: set[Signature] = set()
        for (rules, evidenced), ranking in earlier.items():
            if not all(
                r.original in self._rulebook.directed_rules for r in rules if r.compiled.rule
            ):
                continue
            if not any(map(is_stale, rules)):
                self._rankings[rules, evidenced] = ranking
            elif self.ranking(rules, evidenced) != ranking:
                changed.update(*(rule.compiled.predicates for rule in rules))
        return changed

    def _current_terms(self) -> object:
        settings = self._rulebook.settings
        terms = settings.combine, settings.signs, settings.g, settings.method
        return terms, self._rulebook.priorities

    def _renew_specificity(self) -> set[Signature]:
        """Returns the predicates that may now follow from other premises."""
        known = self._specificity
        if not known or (known.strata is self._rulebook.strata and known.usual == self._usual()):
            return set()
        self._specificity = self._new_specificity()
        return self._specificity.unsettled_since(known)

    def _usual(self) -> dict[DirectedRule, Literal]:
        conclusions = (
            (m, usual_conclusion(m)) for r in self._rulebook.directed_rules for m in r.members
        )
        return {rule: literal for rule, literal in conclusions if literal}

    def _rank(self, rules: list[DirectedRule], evidenced: Evidenced) -> Ranking:
        settings = self._rulebook.settings
        weight = effective_gullibility(settings.g, settings.method)
        ranking = Ranking(
            frozenset(rules), prior_trials=1 / weight if weight else 0.0, cache=self.cache
        )
        ranking.may_overlap = settings.signs != "independent"
        if settings.combine == "classes":
            self._rank_classes(
                [r for r in rules if isinstance(r.compiled, PlainRule)], evidenced, ranking
            )
        named = [rule for rule in rules if rule.compiled.name is not None]
        if named and self._rulebook.priorities:
            self._apply_priorities(named, ranking)
            inherit_priorities(
                ranking.nesting,
                ranking.challengers,
                ranking.stated,
                rules,
                self._rulebook.priorities,
            )
        return ranking

    def _rank_classes(
        self, rules: list[DirectedRule], evidenced: Evidenced, ranking: Ranking
    ) -> None:
        # A rate of [0, 1] says nothing, and would only widen a cover.
        rules = [r for r in rules if any(r.evidence) or open_family(r) or not implicit_rate(r)]
        ranking.families = families_among(rules)
        ranking.rates = {r: r for r in rules if r.compiled.is_rate and any(r.evidence)}
        uncertain = [rule for rule in rules if not rule.compiled.strength.is_certain]
        if len(rules) < 2 or not uncertain:
            ranking.nesting.add(ranking.rates)
            return
        nesting = ranking.nesting = nesting_of(rules, self.specificity, evidenced)
        if (nesting.wider or nesting.alike) and self.specificity.presumable and not evidenced:
            read = {signature(atom) for rule in rules for atom in atoms_in(rule.premises)}
            presumed = frozenset(read & self.specificity.presumable)
            if presumed and nesting_of(rules, self.specificity, presumed) != nesting:
                ranking.presumed = presumed
        certain = nesting.set_of(rule for rule in rules if rule.compiled.strength.is_certain)
        for rule in uncertain:
            if challengers := certain | nesting.narrower.get(rule, 0):
                ranking.challengers[rule] = challengers
        _group_classes(ranking)
        references = self._rulebook.helpers.ruling_out.references.get(signature(rules[0].head), ())
        _stand_in(ranking, [rule for rule in references if rule in ranking.rates])
        if implicit := list(filter(implicit_rate, rules)):
            bar_as_references(nesting, ranking.superclasses, ranking.subclasses, implicit)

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


def _stand_in(ranking: Ranking, rates: list[DirectedRule]) -> None:
    """Put the class of these `otherwise` rates above the others, though it overrides none."""
    if not rates:
        return
    key, nesting = ranking.rates[rates[0]], ranking.nesting
    ranking.stand_ins = [rate for rate in rates if ranking.rates[rate] is key]
    others = {each for each in ranking.rates.values() if not each.is_otherwise}
    ranking.subclasses[key] = nesting.set_of(others)
    for each in others:
        ranking.superclasses[each] = ranking.superclasses.get(each, 0) | nesting.bit[key]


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
