"""The statements in force, compiled and kept up to date edit by edit."""

from __future__ import annotations

import copy
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, TypeVar

from kbedit.language.syntax.canonical import canonical_key
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.settings import Settings, settings_from
from kbedit.language.syntax.statements import (
    Counts,
    Fact,
    ModelStatement,
    Override,
    Rule,
    Setting,
    Statement,
    Subject,
    Trial,
)
from kbedit.language.syntax.terms import Signature, signature
from kbedit.progress import Progress, quietly
from kbedit.reasoning.pacing import Pacer, Tick, no_tick, paced
from kbedit.reasoning.program.attributes import Attributes, domains, rate_groups
from kbedit.reasoning.program.base_rates import mentions, subject_fact
from kbedit.reasoning.program.compiled_rules import (
    Claim,
    CompiledRule,
    DirectedRule,
    attribute_node,
)
from kbedit.reasoning.program.denials import Denials, Side
from kbedit.reasoning.program.derived_rules import connect_adopted_rules
from kbedit.reasoning.program.fact_kinds import FactKinds
from kbedit.reasoning.program.helpers import Helpers, recursive_arithmetic_rules
from kbedit.reasoning.program.implicit_classes import ImplicitClasses
from kbedit.reasoning.program.implicit_rules import ImplicitRule
from kbedit.reasoning.program.kinds import (
    AdoptedRule,
    CompiledFact,
    Exclusion,
    MentionKey,
    MentionRule,
    PlainRule,
    RateTable,
    StatedRule,
    ValueFact,
    compile_rule,
)
from kbedit.reasoning.program.links import Links, sign_mentions, signed
from kbedit.reasoning.program.model_source import ModelSource
from kbedit.reasoning.program.strata import Strata

_Compiled = TypeVar("_Compiled", bound=CompiledRule)


@dataclass
class Delta:
    """What an edit changed, in the reasoner's terms."""

    removed_claims: list[Claim] = field(default_factory=list)
    added_claims: list[Claim] = field(default_factory=list)
    removed_rules: list[DirectedRule] = field(default_factory=list)
    added_rules: list[DirectedRule] = field(default_factory=list)
    moved: list[CompiledRule] = field(default_factory=list)  # their ranges
    reranked: bool = False  # which rule defeats which may differ
    from_scratch: bool = False


class Rulebook:
    """Nothing in it depends on the order of statements or of edits."""

    def __init__(self, overrides: Mapping[str, Any]) -> None:
        self.overrides = overrides
        self.settings = Settings(**overrides)
        self.facts: dict[Fact, int] = {}
        self.others: Counter[Statement] = Counter()  # neither facts nor rules
        self.rules: dict[Hashable, StatedRule] = {}
        self.directed_rules: dict[DirectedRule, None] = {}  # those that take part in chaining
        self.refused: set[CompiledRule] = set()  # for having too many instances
        self.priorities: list[Override] = []
        self.strata = Strata(())
        self.links = Links(self.strata)
        self.model = ModelSource(())
        self.attributes = Attributes({})
        self.helpers = Helpers()
        self.denials = Denials()
        self.implicit = ImplicitClasses()
        self._spellings: defaultdict[Hashable, Counter[Rule]] = defaultdict(Counter)
        self._compiled_facts: dict[tuple[Any, ...], CompiledFact] = {}
        self._named: defaultdict[str, list[CompiledRule]] = defaultdict(list)
        self._logged: Counter[tuple[str | None, bool]] = Counter()
        self._has_adopted = False
        self._is_new = True
        self._goals: set[Signature] = set()
        self._inputs: set[Signature] = set()
        self._signs: set[Signature] = set()  # whose facts make the base rates of their causes hold
        self._kinds = FactKinds()
        self._linked_for: object = None  # all that `links` was made from
        self._tables: dict[tuple[PlainRule, ...], RateTable] = {}
        self._mentions: dict[MentionKey, MentionRule] = {}

    def update(
        self, removed: Iterable[Statement], added: Iterable[Statement], progress: Progress = quietly
    ) -> Delta:
        """If it is cancelled, the rulebook is half updated and must be thrown away."""
        tick = Pacer(progress).tick
        is_new, self._is_new = self._is_new, False
        delta = Delta(from_scratch=is_new)
        touched: dict[Statement, None] = {}
        were_stated: dict[Fact, bool] = {}
        for statements, step in ((added, 1), (removed, -1)):
            for statement in paced(statements, tick):
                if type(statement) is Subject:
                    statement = subject_fact(statement)
                if isinstance(statement, Fact):
                    count = self.facts.get(statement, 0)
                    if not is_new:
                        were_stated.setdefault(statement, count > 0)
                    self.facts[statement] = count + step
                else:
                    self._count(statement, step)
                    touched[statement] = None
        kinds = set(map(type, touched))
        keys = {canonical_key(s): None for s in paced(touched, tick) if isinstance(s, Rule)}
        redeclared = Declaration in kinds and self._read_attributes(delta)
        if Declaration in kinds:
            self._goals, self._inputs = self._declared("goal"), self._declared("input")
        if is_new:
            self._kinds = FactKinds(paced(self.facts, tick))
        has_other_kinds = is_new
        # A fact with a strength of its own is compiled here, which is several steps' work.
        for fact, was_stated in paced(were_stated.items(), lambda: tick(4)):
            if self.facts[fact] <= 0:
                del self.facts[fact]
                if was_stated:
                    has_other_kinds |= self._kinds.count(fact, -1)
                    delta.removed_claims += self._claims_of(fact)
            elif not was_stated:
                has_other_kinds |= self._kinds.count(fact, 1)
                delta.added_claims += [] if delta.from_scratch else self._claims_of(fact)

        combine = self.settings.combine
        if Setting in kinds:
            self._read_settings(delta)
        for name in {s.name for s in touched if isinstance(s, Trial)}:
            self._reweigh(self._named[name], delta)
        if Override in kinds:
            self.priorities = sorted((s for s in self.others if isinstance(s, Override)), key=str)
            delta.reranked = True
        remodelled = any(issubclass(kind, ModelStatement) for kind in kinds)
        if remodelled:
            delta.removed_claims += self.model.claims
            stated = (s for s in self.others if isinstance(s, ModelStatement))
            self.model = ModelSource(stated, progress)
            delta.added_claims += self.model.claims
        for key in list(self._spellings) if redeclared else keys:
            tick()
            self._compile(key)
        # Only a removal can bring a refused rule back under the limit.
        retry = bool(self.refused and delta.removed_claims) or bool(kinds & {Rule, Score})
        if retry and self.refused:
            delta.from_scratch = True
            self.refused.clear()
        # Which rates share a table, and which classes follow, go by priorities and settings too.
        regrouped = Override in kinds or bool(self.attributes.domains and Setting in kinds)
        regrouped |= combine != self.settings.combine
        awaited = self.denials.awaited.items()
        regrouped |= self.implicit.is_outdated(delta.moved, were_stated)
        if (
            retry
            or Declaration in kinds  # its limits bear on specificity and on a score's bounds
            or remodelled
            or regrouped
            or any(self._is_stated(side) != was_stated for side, was_stated in awaited)
            or (self._has_adopted and any(f.name for f in were_stated))
        ):
            self._choose_rules(delta, tick)
        elif has_other_kinds:
            self._link(delta)
        return delta

    def branch(self) -> Rulebook:
        """A copy whose facts and observations may change. The compiled rules are shared."""
        twin = copy.copy(self)
        twin.facts, twin.others = self.facts.copy(), self.others.copy()
        twin.refused, twin._kinds = self.refused.copy(), self._kinds.copy()
        return twin

    def is_recursive(self, predicate: Signature) -> bool:
        return predicate in self.strata.recursive

    def refuse(self, compiled: CompiledRule) -> None:
        self.refused.update(compiled.stated)
        self._choose_rules(Delta())

    def claims(self, facts: Iterable[Fact] | None = None) -> Iterator[Claim]:
        """Of these facts, or else of all, with those that the model and the declarations make."""
        stated = chain.from_iterable(map(self._claims_of, self.facts if facts is None else facts))
        return chain(stated, self.model.claims, self.attributes.claims)

    def _claims_of(self, fact: Fact) -> list[Claim]:
        directed = self._compiled_fact(fact).directed
        head = fact.atom if directed.attribute is None else attribute_node(fact.atom)
        claims: list[Claim] = [(head, directed)]
        if directed.attribute and not self.attributes.is_listed(fact.atom):
            claims.append((fact.atom, directed))
        if self._signs and signature(head) in self._signs:
            claims.append((signed(head), directed))
        if self.denials.shadowed:
            claims += self.denials.claims(fact, directed.compiled)
        return claims

    def _compiled_fact(self, fact: Fact) -> CompiledFact:
        key: tuple[Any, ...] = fact[1:]
        predicate = signature(fact.atom)
        kind: type[CompiledFact] = CompiledFact
        if predicate in self.attributes.domains:
            key += predicate, fact.atom.args[-1]
            predicate, kind = signature(attribute_node(fact.atom)), ValueFact
        compiled = self._compiled_facts.get(key)
        if compiled is None:
            compiled = self._compiled_facts[key] = kind(*key)
            if not _is_fixed(compiled):
                self._admit(compiled)
            elif compiled.strength.stated:
                compiled.set_range(compiled.strength.stated)
        compiled.predicates.add(predicate)
        return compiled

    def compiled(self, statement: Fact | Rule) -> CompiledRule:
        """The statement need not be in force."""
        if isinstance(statement, Fact):
            return self._compiled_fact(statement)
        if isinstance(statement, ImplicitRule):
            return self.implicit.rates[statement]
        return self.rules.get(canonical_key(statement)) or self._weighed(
            compile_rule(statement, self.attributes.domains)
        )

    def _count(self, statement: Statement, step: int) -> None:
        counter: Counter[Any] = self.others
        if isinstance(statement, Rule):
            counter = self._spellings[canonical_key(statement)]
        elif isinstance(statement, Trial):
            self._logged[statement.name, statement.success] += step
        counter[statement] += step
        if counter[statement] <= 0:
            del counter[statement]

    def _read_attributes(self, delta: Delta) -> bool:
        """Returns whether they changed. If so, everything is compiled again."""
        declared = domains(self.others)
        if declared == self.attributes.domains:
            return False
        self.attributes = Attributes(declared)
        for compiled in self.rules, self._compiled_facts, self._named, self.refused:
            compiled.clear()
        delta.from_scratch = True
        return True

    def _declared(self, purpose: str) -> set[Signature]:
        declared = (each for each in self.others if isinstance(each, Declaration))
        return {each.signature for each in declared if each.purpose == purpose}

    def _is_stated(self, side: Side) -> bool:
        """Say whether there are certain facts of that kind, or may be once a case is opened."""
        return self._kinds.has_certain(side) or side.predicate in self._inputs

    def _heads(self, predicates: Iterable[Signature]) -> set[Signature]:
        """Return what the rules for these predicates conclude, which differs for an attribute."""
        readings = self.attributes.readings
        return {signature(readings[p].attribute_node) if p in readings else p for p in predicates}

    def _link(self, delta: Delta) -> None:
        given: tuple[set[Signature], ...] = ()
        if self.settings.combine == "classes":
            stated = self._heads(self._kinds.predicates()) & self.strata.concluding.keys()
            two_sided = self._heads(self._kinds.predicates(only_two_sided=True))
            given = stated, two_sided, self._heads(self._goals)
        if self._linked_for == (self.strata, given):
            return
        before, self.links = self.links, Links(self.strata, *given)
        self._linked_for = self.strata, given
        is_changed = (before.linked, before.goals) != (self.links.linked, self.links.goals)
        delta.from_scratch |= is_changed and bool(before.linked or self.links.linked)

    def _read_settings(self, delta: Delta) -> None:
        old, new = self.settings, replace(settings_from(self.others), **self.overrides)
        self.settings = new
        delta.reranked |= (old.combine, old.signs) != (new.combine, new.signs)
        delta.from_scratch |= (old.c1, old.combine, old.signs) != (new.c1, new.combine, new.signs)
        if (old.g, old.method, old.combine) != (new.g, new.method, new.combine):
            facts = (each for each in self._compiled_facts.values() if not _is_fixed(each))
            self._reweigh([*self.rules.values(), *facts], delta)

    def _compile(self, key: Hashable) -> None:
        """Keep one compiled rule for all the spellings of a rule."""
        rule = min(self._spellings[key], key=str, default=None)
        old = self.rules.get(key)
        if old and old.rule != rule:
            del self.rules[key]
            if old.name is not None:
                self._named[old.name].remove(old)
        if rule is None:
            del self._spellings[key]
        elif key not in self.rules:
            self.rules[key] = self._admit(compile_rule(rule, self.attributes.domains))

    def _admit(self, compiled: _Compiled) -> _Compiled:
        if compiled.name is not None:
            self._named[compiled.name].append(compiled)
        return self._weighed(compiled)

    def _weighed(self, compiled: _Compiled) -> _Compiled:
        written = compiled.strength.counts or Counts(0, 0)
        successes, failures = (self._logged[compiled.name, side] for side in (True, False))
        compiled.counts = Counts(
            written.successes + successes, written.trials + successes + failures
        )
        if isinstance(compiled, PlainRule):
            compiled.classify(self.settings.combine == "classes")
        g, method = self.settings.g, self.settings.method
        compiled.set_range(compiled.strength.range_after(*compiled.counts, g, method))
        return compiled

    def _reweigh(self, compiled_rules: Iterable[CompiledRule], delta: Delta) -> None:
        for compiled in compiled_rules:
            before = compiled.range
            if self._weighed(compiled).range != before:
                delta.moved.append(compiled)
                delta.reranked |= isinstance(compiled, PlainRule)
        moved = set(delta.moved)
        for rates, table in self._tables.items():
            if not moved.isdisjoint(rates):
                table.directed.refresh()
                delta.moved.append(table)
        delta.moved += self.implicit.refresh(moved, self.settings)

    def _choose_rules(self, delta: Delta, tick: Tick = no_tick) -> None:
        compiled_rules = list(self.rules.values())
        had_adopted = self._has_adopted
        self._has_adopted = any(isinstance(each, AdoptedRule) for each in compiled_rules)
        idle = set(self.refused)
        if had_adopted or self._has_adopted:
            named_facts = [(fact, self._compiled_fact(fact)) for fact in self.facts if fact.name]
            idle |= connect_adopted_rules(compiled_rules, named_facts)
            delta.from_scratch = True
        in_force = [each for each in compiled_rules if each not in idle]
        self.implicit = ImplicitClasses(
            in_force, self.facts, self.others, self.settings, self.implicit, tick
        )
        delta.moved += self.implicit.moved
        signs, denials = self._signs, self.denials
        directed_rules = dict.fromkeys(paced(self._directed(in_force), tick))
        stated = self._heads(self._kinds.predicates())
        delta.from_scratch |= not stated.isdisjoint(signs ^ self._signs)
        shadowed = set(denials.shadowed.values()) ^ set(self.denials.shadowed.values())
        delta.from_scratch |= any(map(self._kinds.has_certain, shadowed))
        delta.from_scratch |= bool(denials.shadowed) and denials.exempt != self.denials.exempt
        delta.removed_rules += (d for d in self.directed_rules if d not in directed_rules)
        delta.added_rules += (d for d in directed_rules if d not in self.directed_rules)
        self.directed_rules = directed_rules
        self.strata = Strata(paced(directed_rules, tick))
        self._link(delta)
        delta.reranked = True

    def _directed(self, in_force: list[StatedRule]) -> Iterator[DirectedRule]:
        """Tables and mentions stay the same objects, so that they are not grounded again."""
        prioritised = {name for each in self.priorities for name in (each.winner, each.loser)}
        groups = rate_groups(in_force, prioritised) if self.attributes.domains else ()
        self._tables = {rates: self._tables.get(rates) or RateTable(rates) for rates in groups}
        tabled = {rate for rates in self._tables for rate in rates}
        chosen = [*(each for each in in_force if each not in tabled), *self._tables.values()]
        rules = [d for each in chosen for d in each.directed_rules if not self.model.owns(d.head)]
        rules += (d for d in self.implicit.directed_rules if not self.model.owns(d.head))
        self.helpers = Helpers(
            rules, self.others, self.attributes.domains, self.refused, self.helpers
        )
        rules += self.helpers.directed_rules
        left_out = set(recursive_arithmetic_rules(rules))
        rules = [rule for rule in rules if rule not in left_out]
        by_classes = self.settings.combine == "classes"
        rules = [rule for rule in rules if by_classes or not isinstance(rule, Exclusion)]
        self.denials = Denials(
            rules if by_classes else (),
            self._is_stated,
            self.attributes.domains,
            {priority.loser for priority in self.priorities},
            self._goals,
            self.denials,
        )
        denials = [d for d in self.denials.directed_rules if not self.model.owns(d.head)]
        yield from chain(rules, denials)
        readings = self.attributes.readings.values()
        yield from (reading.directed for reading in readings if reading not in self.refused)
        members = (member for rule in (*rules, *denials) for member in rule.members)
        earlier, self._mentions = self._mentions, {}
        goals = self._heads(self._goals)
        self._signs, from_signs = sign_mentions(rules if by_classes else [], goals)
        for key, rule in chain(mentions(rules), self.attributes.mentions(members), from_signs):
            if key not in self._mentions:
                mention = self._mentions[key] = earlier.get(key) or MentionRule(key, rule.compiled)
                mention.origin = rule.compiled
                yield mention.directed


def _is_fixed(fact: CompiledFact) -> bool:
    """With no counts, and no name for trials to be logged under, its range is as written."""
    return fact.name is None and fact.strength.counts is None
