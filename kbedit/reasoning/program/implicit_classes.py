"""The classes that follow from those written: rests, and classes that can still apply.

Which there are goes by the text, so that a trial only moves their figures. The one exception is
a family whose general rate explains it. That matters only where its question is partly answered,
and is left out until some fact or rule could do that.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, partial, reduce
from itertools import chain
from operator import or_

from kbedit.belief.rests import Remainder
from kbedit.conditions.logic import ConditionLogic
from kbedit.conditions.unification import renaming_apart, unify
from kbedit.language.syntax.conditions import atoms_in, bound_by
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Fact, Override, Rule
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import (
    HAS_VALUE,
    Atom,
    Conditions,
    Literal,
    Signature,
    Term,
    signature,
)
from kbedit.reasoning.pacing import Tick, no_tick
from kbedit.reasoning.program.background import Background
from kbedit.reasoning.program.compiled_rules import (
    CompiledRule,
    DirectedRule,
    attribute_node,
)
from kbedit.reasoning.program.compounds import scored
from kbedit.reasoning.program.implicit_rules import (
    Family,
    ImplicitRate,
    ImplicitRule,
    OpenClass,
    Rest,
    RestRate,
)
from kbedit.reasoning.program.kinds import PlainRule, RateTable, StatedRule, population
from kbedit.reasoning.program.open_classes import (
    Covering,
    coverings,
    explains,
    has_a_general_rate,
    member_figures,
)
from kbedit.reasoning.program.rests import RestClass, named_value, rests_of
from kbedit.reasoning.program.scales import Scale, may_have_several
from kbedit.reasoning.program.written_classes import (
    Conclusion,
    Tests,
    conclusions,
    pattern_of,
    shape_of,
)
from kbedit.walks import reachable

_Members = dict[Tests, list[DirectedRule]]


def _partly_known(facts: Iterable[Fact]) -> set[Signature]:
    """Return the predicates of the facts that may have evidence against."""
    return {
        signature(atom)
        for atom, positive, (stated, counts), _ in facts
        if not positive or counts or (stated and stated.high < 1)
    }


class ImplicitClasses:
    """A class that `earlier` had stays the same object, and is not grounded again."""

    def __init__(
        self,
        in_force: Collection[StatedRule] = (),
        facts: Collection[Fact] = (),
        others: Collection[object] = (),
        settings: Settings | None = None,
        earlier: ImplicitClasses | None = None,
        tick: Tick = no_tick,
    ) -> None:
        self.rates: dict[ImplicitRule, ImplicitRate] = {}
        self._idle: list[Rest] = []  # that would be rests if their rates were counted
        self._uncounted: list[Conclusion] = []  # whose idle rests are found only when asked for
        self.directed_rules: list[DirectedRule] = []
        self._made: dict[object, ImplicitRate] = {}
        self._tables: dict[tuple[ImplicitRate, ...], RateTable] = {}
        self._families: defaultdict[object, list[Family]] = defaultdict(list)
        self._verdicts: list[tuple[bool, set[CompiledRule], Callable[[], bool]]] = []
        self._dormant: set[Signature] = set()  # the attributes whose families are left out
        self._in_force, self._facts, self._others = in_force, facts, others
        self._settings, self._earlier = settings or Settings(), earlier or self
        self.moved: list[CompiledRule] = []  # those of `earlier` that now have other figures
        has_rates = any(each.is_rate for each in in_force)
        plain = self._plain_rules() if has_rates else []
        logic = ConditionLogic(others if has_rates else ())
        known = earlier._background if earlier else None
        self._background: Background = Background(plain, logic, known)
        for conclusion in conclusions(plain, self._background, tick):
            self._add_classes(conclusion, tick)
        self._earlier = self

    def refresh(self, moved: Iterable[CompiledRule], settings: Settings) -> list[CompiledRule]:
        """Follow a change in these rules' figures, and return the rules that move with them."""
        changed = set(moved)
        rates = (each for each in self._made.values() if not changed.isdisjoint(each.sources))
        found = {each for each in rates if each.refresh(settings)}
        tables = [table for own, table in self._tables.items() if not found.isdisjoint(own)]
        for table in tables:
            table.directed.refresh()
        return [*found, *tables]

    def is_outdated(self, moved: Collection[CompiledRule], facts: Iterable[Fact]) -> bool:
        """Tell whether these changes bear on which families are needed."""
        if self._dormant and not self._dormant.isdisjoint(_partly_known(facts)):
            return True
        verdicts = self._verdicts if moved else ()
        return any(not own.isdisjoint(moved) and was != now() for was, own, now in verdicts)

    def rest_rate(self, rest: ImplicitRule) -> RestRate:
        assert isinstance(rest, Rest)
        rate = self.rates.get(rest)
        return RestRate(rest, rate.remainder, rate.subtracted_line()) if rate else RestRate(rest)

    def rests(self, conclusion: Atom) -> list[RestRate]:
        while self._uncounted:
            own = self._uncounted.pop()
            for rest in rests_of(own, self._background):
                self._add_rest(own, rest)
        rests = (each for each in (*self.rates, *self._idle) if isinstance(each, Rest))
        apart = substitute_atom(conclusion, renaming_apart(conclusion.variables()))
        fitting = (each for each in rests if unify(each.conclusions[0].atom, apart) is not None)
        return [self.rest_rate(each) for each in sorted(fitting, key=str)]

    def _plain_rules(self) -> list[DirectedRule]:
        """Return the rules that name a class, less any study that another of it supersedes.

        A rule with an exception matters only for the cases that its counts take out of a rest.
        """
        plain = [
            each.directed_rules[0]
            for each in self._in_force
            if isinstance(each, PlainRule) and not each.rule.is_otherwise
            if not each.rule.exceptions or (each.is_rate and each.strength.is_counted)
        ]
        pairs = [(s.winner, s.loser) for s in self._others if isinstance(s, Override)]
        named = {rule.compiled.name: rule for rule in plain} if pairs else {}
        superseded = {
            named[loser]
            for winner, loser in pairs
            if winner in named and loser in named and (loser, winner) not in pairs
            if named[winner].premises == named[loser].premises
            and named[winner].conclusion == named[loser].conclusion
        }
        return [
            rule
            for rule in plain
            if rule not in superseded and rule.conclusion.predicate != HAS_VALUE
            if not (rule.attribute and rule.is_against)
        ]

    def _add_classes(self, conclusion: Conclusion, tick: Tick) -> None:
        members: _Members = {tests: own.rules for tests, own in conclusion.classes.items()}
        has_counts = (
            sum(bool(c.counted) for c in (*conclusion.classes.values(), *conclusion.excepted)) > 1
        )
        has_figures = has_counts or any(
            map(self._background.is_variable, conclusion.scales.values())
        )
        self._uncounted += [conclusion] * (not has_figures)
        found = list(rests_of(conclusion, self._background)) if has_figures else []
        for rest in (each for each in found if not each.inside):
            tick()
            if rules := self._add_rest(conclusion, rest):
                members[rest.tests] = members.get(rest.tests, []) + rules
        last = self._otherwise.get(shape_of(conclusion.head))
        if last and (left := conclusion.left_by_all()):
            members[left] = last
        rated = [tests for tests, own in conclusion.classes.items() if own.rates]
        rests = [tests for tests in members if tests not in conclusion.classes]
        covering: set[Tests] = set()
        for family in coverings(conclusion, rests, tick):
            covering.update(family.members)
            if has_a_general_rate(family, rated):
                self._add_family(conclusion, family, members)
        # Classes that cover every answer between them leave nobody over.
        for rest in (each for each in found if not each.inside <= covering):
            self._add_rest(conclusion, rest)

    def _add_rest(self, conclusion: Conclusion, rest: RestClass) -> list[DirectedRule]:
        context = conclusion.premises(conclusion.in_order(rest.tests - {(rest.scale, rest.cells)}))
        test = conclusion.named(rest.scale, rest.scale.conditions(rest.cells), context)
        premises = (*context, *test)
        has_exception = any(each.rules[0].exceptions for each in rest.siblings)
        is_circular = has_exception and self._rests_on(rest.scale, conclusion)
        if is_circular or not bound_by(premises).issuperset(conclusion.subjects):
            return []
        outside = (
            (scale, cells)
            for each in sorted(rest.between, key=lambda each: each.rules[0].order)
            for scale, cells in conclusion.in_order(each.tests - rest.parent.tests)
            if each.counted and not self._rests_on(scale, conclusion)
        )
        elsewhere = [(each.scale, each.scale.every ^ each.cells) for each in rest.instead]
        if may_have_several(rest.scale.topic, self._background.logic):
            taken = (dict(each.tests).get(rest.scale, 0) for each in rest.siblings)
            elsewhere.append((rest.scale, rest.scale.every ^ reduce(or_, taken)))
        elsewhere = [test for test in elsewhere if not self._rests_on(test[0], conclusion)]
        exceptions = conclusion.refutations(chain(outside, elsewhere), premises)
        rates = []
        for value in rest.values():
            parents, siblings = rest.studies(rest.parent, value), rest.sibling_rules(value)
            sources = _compiled([*parents, *siblings, *rest.share_rules()])
            rule = Rest(
                premises,
                (Literal(conclusion.concluded(value)),),
                exceptions,
                lines=_lines(sources),
                parents=_lines(_compiled(parents)),
                siblings=_lines(_compiled(siblings)),
                test=test,
            )
            if not rest.can_be_worked_out:
                self._idle.append(rule)
                continue
            rates.append(self._rate(rule, sources, partial(rest.figures, value)))
            rates[-1].siblings = tuple(siblings)
        self._add_class(rates)
        return [rate.directed for rate in rates]

    def _add_family(self, conclusion: Conclusion, covering: Covering, members: _Members) -> None:
        scales, context = covering.open_scales(), covering.context
        ordered = sorted(covering.members, key=lambda tests: members[tests][0].order)
        rules = [members[tests] for tests in ordered]
        if all(map(self._background.is_variable, scales)):
            return  # its chances are known, so no question is open
        only = next(iter(scales)) if len(scales) == 1 else None
        general = conclusion.classes.get(context)
        is_explained = False
        if general and general.rates:
            check = partial(explains, general.rates, rules)
            read = set(_compiled(chain(general.rates, *rules)))
            self._verdicts.append((is_explained := check(), read, check))
        if only and not only.may_be_partly_known and (is_explained or only in dict(context)):
            return
        asked = signature(only.topic.atoms[0]) if only and only.topic.kind == "attribute" else None
        if asked and is_explained and asked not in self._may_be_partly_known:
            self._dormant.add(asked)
            return
        premises = conclusion.premises(conclusion.in_order(context))
        mentioned = self._mentioned(conclusion, premises, only)
        if mentioned is None or any(self._rests_on(scale, conclusion) for scale in scales):
            return
        # A family outlives an edit to one member, so that the others are not grounded again.
        key = conclusion.head, premises, is_explained, len(rules)
        earlier = self._earlier._families.get(key, [])[len(alike := self._families[key]) :]
        alike.append(family := earlier[0] if earlier else Family(len(rules), is_explained))
        values = dict.fromkeys(map(named_value, chain(*rules)))
        for tests, own in zip(ordered, rules, strict=True):
            written = conclusion.classes.get(tests)
            member = written.premises if written else own[0].premises
            if own[0].is_otherwise:
                member = conclusion.premises(tests)
            refuted = conclusion.refutations(conclusion.in_order(tests - context), premises)
            rates = []
            for value in values:
                studies = [rule for rule in own if named_value(rule) == value]
                sources = _compiled(studies or own)
                head = (Literal(conclusion.concluded(value)),)
                rule = OpenClass(premises, head, refuted, lines=_lines(sources), member=member)
                work_out = partial(_figures_of_member, own, value)
                rates.append(self._rate(rule, _compiled(own), work_out, mentioned, family))
            # It is grounded on the context, but ranked as the class that it stands for.
            self._add_class(rates, member)

    @cached_property
    def _otherwise(self) -> dict[Atom, list[DirectedRule]]:
        """The `otherwise` lines, by the shape of what they conclude."""
        found: defaultdict[Atom, list[DirectedRule]] = defaultdict(list)
        lines = (each.directed_rules[0] for each in self._in_force if each.rule.is_otherwise)
        for rule in sorted(lines, key=lambda rule: rule.order):
            if not (rule.attribute and rule.is_against):
                found[shape_of(pattern_of(rule))].append(rule)
        return dict(found)

    @cached_property
    def _may_be_partly_known(self) -> set[Signature]:
        concluded = (each.directed_rules for each in self._in_force)
        heads = {rule.attribute for rules in concluded for rule in rules if rule.attribute}
        return heads | _partly_known(self._facts) | {(HAS_VALUE, 2)}

    @staticmethod
    def _mentioned(
        conclusion: Conclusion, premises: Conditions, only: Scale | None
    ) -> tuple[Atom, ...] | None:
        """Return the atoms that say of whom a family is asked, or None if there are none."""
        if bound_by(premises).issuperset(conclusion.subjects):
            return ()
        base = conclusion.classes.get(frozenset())
        if base and base.rates:
            found = population(conclusion.first.head, conclusion.first.head)
        elif only and only.may_be_partly_known:
            [asked] = only.topic.atoms
            found = scored(asked) if only.topic.kind == "score" else attribute_node(asked)
        else:
            return None
        is_enough = bound_by([*premises, Literal(found)]).issuperset(conclusion.subjects)
        return (found,) if is_enough else None

    @cached_property
    def _reads(self) -> dict[Signature, set[Signature]]:
        """The predicates that the rules for each predicate read, or that each score does."""
        found: defaultdict[Signature, set[Signature]] = defaultdict(set)
        for each in self._in_force:
            read = atoms_in(each.rule.conditions())
            read += (head.atom for head in each.rule.conclusions if each.rule.conclusions[1:])
            for directed in each.directed_rules:
                found[signature(directed.conclusion)].update(map(signature, read))
        for score in (each for each in self._others if isinstance(each, Score)):
            found[signature(score.head)].update(map(signature, atoms_in(score.conditions())))
        return dict(found)

    def _rests_on(self, scale: Scale, conclusion: Conclusion) -> bool:
        """Tell whether the topic may rest on the conclusion, so that no exception can read it."""
        starts = map(signature, scale.topic.atoms)
        beneath = reachable(starts, lambda predicate: self._reads.get(predicate, ()))
        return signature(conclusion.first.conclusion) in beneath

    def _rate(
        self,
        rule: ImplicitRule,
        sources: tuple[CompiledRule, ...],
        work_out: Callable[[Settings], Remainder],
        mentioned: tuple[Atom, ...] = (),
        family: Family | None = None,
    ) -> ImplicitRate:
        key = rule, sources, mentioned, family
        kept = self._earlier._made.get(key)
        rate = kept or ImplicitRate(rule, sources[0].attributes, sources, mentioned)
        rate.work_out, rate.family = work_out, family
        # `refresh` has followed the figures of a kept class, but not the declarations.
        is_current = kept and self._background.logic is self._earlier._background.logic
        if not is_current and rate.refresh(self._settings) and kept:
            self.moved.append(rate)
        self._made[key] = self.rates[rate.rule] = rate
        return rate

    def _add_class(self, rates: Sequence[ImplicitRate], ranked_as: Conditions = ()) -> None:
        if not rates:
            return
        directed = rates[0].directed
        if len(rates) > 1:
            own = tuple(rates)
            table = self._tables[own] = self._earlier._tables.get(own) or RateTable(own)
            directed = table.directed
            directed.refresh()
            self.moved += [table] * any(rate in self.moved for rate in rates)
        directed.premises = ranked_as or directed.premises
        self.directed_rules.append(directed)


def _figures_of_member(rules: list[DirectedRule], value: Term | None, _: Settings) -> Remainder:
    return member_figures(rules, value)


def _compiled(rules: Iterable[DirectedRule]) -> tuple[CompiledRule, ...]:
    """Return the stated rules that these are, or are made from."""
    return tuple({each: None for rule in rules for each in rule.compiled.stated})


def _lines(sources: Iterable[CompiledRule]) -> tuple[Rule, ...]:
    return tuple(each.rule for each in sources if each.rule)
