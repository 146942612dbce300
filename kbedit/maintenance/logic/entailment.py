"""Whether conditions hold in every case of some kind, by the certain rules alone."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kbedit.conditions.alternatives import choices, conjunctions
from kbedit.conditions.comparisons import follows
from kbedit.conditions.unification import Substitution, match, renaming_apart
from kbedit.language.syntax.conditions import literals, negate, variables_in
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
    Variable,
)
from kbedit.maintenance.logic.inequalities import Undecided
from kbedit.maintenance.logic.situation import Situation, total_test
from kbedit.maintenance.logic.theory import Routes, Theory

_DEPTH = 5
_MOST_STEPS = 300
_MOST_WAYS = 64


class Entailment(NamedTuple):
    bindings: Substitution  # of the conditions' variables, to the situation's terms
    rules: tuple[Rule, ...] = ()


def situations_of(theory: Theory, rule: Rule) -> Iterator[tuple[Situation, Substitution]]:
    """One for each way of meeting its premises, and what the rule's variables are called there."""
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

    def within_reach(self, situation: Situation) -> frozenset[str | None]:
        """The predicates that a proof from it could use."""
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
        """A quick first test of one of `theory.premises`."""
        return self._needs[id(premises)] <= reach

    def prove(
        self, conditions: Conditions, situation: Situation, bindings: Substitution
    ) -> Entailment | None:
        self._steps = 0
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
            for atom, used in self._instances(wanted, situation, bindings, depth):
                if (found := match(wanted.atom, atom, bindings)) is not None:
                    yield Entailment(found, rules + used)
        elif isinstance(wanted, ScoreTest):
            for atom in dict.fromkeys(each.atom for each in situation.scores):
                known = [total_test(each) for each in situation.scores if each.atom == atom]
                found = match(wanted.atom, atom, bindings)
                if found is not None and follows(total_test(wanted), known):
                    yield Entailment(found, rules)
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

    def _instances(
        self, wanted: Literal, situation: Situation, bindings: Substitution, depth: int
    ) -> Iterator[tuple[Atom, tuple[Rule, ...]]]:
        """Atoms that are sure to have the literal's form, each with the rules that make it so."""
        yield from ((each.atom, ()) for each in situation.literals if each.form is wanted.form)
        if wanted.form is Form.KNOWN:
            for form in (Form.TRUE, Form.FALSE):
                yield from self._instances(Literal(wanted.atom, form), situation, bindings, depth)
            return
        literal = substitute(wanted, bindings)
        is_bound = bindings.keys() >= set(wanted.variables())
        if wanted.form is Form.FALSE and is_bound and _has_another_value(situation, literal):
            yield literal.atom, ()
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


def _has_another_value(situation: Situation, literal: Literal) -> bool:
    name, args = literal.atom
    return (
        situation.attribute(literal.atom) is not None
        and any(
            (atom.predicate, atom.args[:-1], form) == (name, args[:-1], Form.TRUE)
            for atom, form in situation.literals
        )
        and situation.assuming(negate(literal)) is None
    )


def _turn(condition: Condition, bindings: Substitution) -> int:
    """What can only be tested waits until its variables have values."""
    unbound = {each for each in condition.variables() if each not in bindings}
    if isinstance(condition, Comparison):
        return 4 if unbound else 0
    if isinstance(condition, Assignment):
        return 3 if unbound - {condition.variable} else 0
    return 2 if isinstance(condition, AtLeast) else 1
