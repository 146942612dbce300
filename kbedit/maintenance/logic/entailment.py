"""Whether conditions hold in every case of some kind, by the certain rules alone."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kbedit.conditions.alternatives import choices, conjunctions, normal_form
from kbedit.conditions.implication import Consequences
from kbedit.conditions.inequalities import Undecided
from kbedit.conditions.situation import Situation
from kbedit.conditions.unification import Substitution, match, renaming_apart
from kbedit.language.syntax.conditions import literals, variables_in
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute, substitute_all, substitute_atom
from kbedit.language.syntax.terms import (
    Assignment,
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Conditions,
    Form,
    Literal,
    ScoreTest,
    TagTest,
    Variable,
)
from kbedit.maintenance.logic.theory import Routes, Theory

_DEPTH = 5
_MOST_STEPS = 300
_MOST_WAYS = 64


class Entailment(NamedTuple):
    bindings: Substitution  # of the conditions' variables, to the situation's terms
    rules: tuple[Rule, ...] = ()


def situations_of(theory: Theory, rule: Rule) -> Iterator[tuple[Situation, Substitution]]:
    """Yield one for each way to meet its premises, with what its variables are called there."""
    names = renaming_apart(variables_in((*theory.premises[rule], *rule.conclusions)), "assumed")
    ways = list(islice(conjunctions(theory.premises[rule]), _MOST_WAYS + 1))
    if len(ways) > _MOST_WAYS:
        raise Undecided
    for way in ways:
        if situation := theory.any_case.assuming(*substitute_all(way, names)):
            own = {old: names[old] for old in variables_in((*way, *rule.conclusions))}
            terms = substitute_atom(Atom("", tuple(own.values())), situation.bindings).args
            yield situation, dict(zip(own, terms, strict=True))


class Prover:
    """It uses the certain rules that have no exception and that nothing overrides."""

    def __init__(self, theory: Theory) -> None:
        self.left_out: set[Rule] = set()
        self._theory = theory
        losers = {loser for _, loser in theory.overrides}
        sure = [r for r in theory.sure_routes if not (r.rule.exceptions or r.rule.name in losers)]
        self._routes = Routes(sure)
        self._needs = {  # by identity, since hashing the premises would take longer than the test
            id(premises): frozenset(each.atom.predicate for each in literals(premises))
            for premises in theory.premises.values()
        }
        # Under each predicate, the sets of predicates that hold it and what each set can give.
        self._leads: defaultdict[str | None, set[tuple[frozenset[str], str]]] = defaultdict(set)
        for route in sure:
            needs = self._needs[id(route.conditions)]
            for predicate in needs or [None]:
                self._leads[predicate].add((needs, route.head.atom.predicate))
        self._reach: dict[frozenset[str], frozenset[str | None]] = {}
        self._steps = 0
        self._held = Consequences(theory.any_case)  # in the situation of the latest proof

    def within_reach(self, situation: Situation) -> frozenset[str | None]:
        """Return the predicates that a proof from it could use."""
        at_hand = frozenset(each.atom.predicate for each in situation.literals)
        if at_hand not in self._reach:
            reach = news = frozenset([None, *at_hand])
            for _ in range(_DEPTH):
                leads = (each for predicate in news for each in self._leads[predicate])
                news = frozenset(head for needs, head in leads if needs <= reach) - reach
                reach |= news
            self._reach[at_hand] = reach
        return self._reach[at_hand]

    def may_hold(self, premises: Conditions, reach: frozenset[str | None]) -> bool:
        """Tell quickly whether one of `theory.premises` reads only predicates within reach."""
        return self._needs[id(premises)] <= reach

    def prove(
        self, conditions: Conditions, situation: Situation, bindings: Substitution
    ) -> Entailment | None:
        self._steps = 0
        if self._held.situation is not situation:
            self._held = Consequences(situation)
        try:
            return next(self._all(conditions, situation, Entailment(bindings), _DEPTH), None)
        except Undecided:
            return None

    def _all(
        self, conditions: Conditions, situation: Situation, proof: Entailment, depth: int
    ) -> Iterator[Entailment]:
        self._theory.tick()
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise Undecided
        if not conditions:
            yield proof
            return
        form = normal_form(conditions)
        conditions = (*form.plain(), *form.alternatives)
        first = min(conditions, key=lambda each: _turn(each, proof.bindings))
        rest = tuple(each for each in conditions if each is not first)
        if isinstance(first, AtLeast):
            for chosen in choices(first):
                yield from self._all(chosen + rest, situation, proof, depth)
        else:
            for following in self._one(first, situation, proof, depth):
                yield from self._all(rest, situation, following, depth)

    def _one(
        self, wanted: Condition, situation: Situation, proof: Entailment, depth: int
    ) -> Iterator[Entailment]:
        bindings, rules = proof
        if isinstance(wanted, Literal):
            yield from (Entailment(way, rules) for way in self._held.matches(wanted, bindings))
            for atom, used in self._concluded(wanted, situation, bindings, depth):
                if (found := match(wanted.atom, atom, bindings)) is not None:
                    yield Entailment(found, rules + used)
        elif isinstance(wanted, ScoreTest):
            yield from (
                Entailment(way, rules) for way in self._held.score_matches(wanted, bindings)
            )
        elif isinstance(wanted, TagTest):
            yield from (Entailment(way, rules) for way in self._held.tag_matches(wanted, bindings))
        elif isinstance(wanted, Assignment) and wanted.variable not in bindings:
            value = substitute(Comparison("=", 0, wanted.expression), bindings).right
            for operator, left, right in situation.tests:
                if (operator, right) == ("=", value) and isinstance(left, Variable):
                    yield Entailment(bindings | {wanted.variable: left}, rules)
        elif bindings.keys() >= set(wanted.variables()):
            if isinstance(wanted, Assignment):
                wanted = Comparison("=", wanted.variable, wanted.expression)
            if isinstance(wanted, Comparison) and situation.implies(substitute(wanted, bindings)):
                yield proof

    def _concluded(
        self, wanted: Literal, situation: Situation, bindings: Substitution, depth: int
    ) -> Iterator[tuple[Atom, tuple[Rule, ...]]]:
        """Yield the atoms that rules are sure to give the literal's form, each with those rules."""
        if wanted.form is Form.KNOWN:
            for form in (Form.TRUE, Form.FALSE):
                yield from self._concluded(Literal(wanted.atom, form), situation, bindings, depth)
            return
        literal = substitute(wanted, bindings)
        reach = self.within_reach(situation)
        for route in self._routes.to(literal) if depth else ():
            if self.may_hold(route.conditions, reach) and route.rule not in self.left_out:
                pairs = zip(route.head.atom.args, wanted.atom.args, literal.atom.args, strict=True)
                start = {
                    own: term
                    for own, written, term in pairs
                    if isinstance(own, Variable)
                    and (written in bindings or not isinstance(written, Variable))
                }
                for found in self._all(route.conditions, situation, Entailment(start), depth - 1):
                    head = substitute_atom(route.head.atom, found.bindings)
                    yield head, (*found.rules, route.rule)


def _turn(condition: Condition, bindings: Substitution) -> int:
    """Return its place in the order of proof. A test waits until its variables have values."""
    unbound = {each for each in condition.variables() if each not in bindings}
    if isinstance(condition, Comparison):
        return 4 if unbound else 0
    if isinstance(condition, Assignment):
        return 3 if unbound - {condition.variable} else 0
    return 2 if isinstance(condition, AtLeast) else 1
