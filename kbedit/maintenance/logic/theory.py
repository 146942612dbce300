"""A base's rules, indexed by what they can conclude."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.language.syntax.conditions import flattened, literals, negate
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Case, Fact, Override, Rule, Statement
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Conditions,
    Form,
    Literal,
    Signature,
    Term,
    Variable,
    signature,
)
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.maintenance.logic.alternatives import kept_apart
from kbedit.maintenance.logic.situation import Situation
from kbedit.maintenance.logic.totals import reachable_totals
from kbedit.reasoning.reasoner import Reasoner


class Route(NamedTuple):
    """One way in which a rule gives evidence: for `head`, where `conditions` hold."""

    rule: Rule
    head: Literal
    conditions: Conditions


class Routes:
    """By the predicate, the form and the last argument of their heads."""

    def __init__(self, routes: Iterable[Route]) -> None:
        self._all: defaultdict[object, list[Route]] = defaultdict(list)
        self._by_value: defaultdict[object, list[Route]] = defaultdict(list)
        for route in routes:
            key = signature(route.head.atom), route.head.form
            self._all[key].append(route)
            self._by_value[key, _last_constant(route.head.atom)].append(route)

    def to(self, literal: Literal) -> list[Route]:
        """Those whose heads may fit it."""
        key, value = (signature(literal.atom), literal.form), _last_constant(literal.atom)
        if value is None:
            return self._all.get(key, [])
        return self._by_value.get((key, value), []) + self._by_value.get((key, None), [])


class Theory:
    """`reasoner` holds the statements. `given` are predicates that some table has columns for."""

    def __init__(
        self, statements: Sequence[Statement], reasoner: Reasoner, given: Iterable[Signature] = ()
    ) -> None:
        self.reasoner, self._statements = reasoner, statements
        self.tick = reasoner.tick
        self.vocabulary = Vocabulary(statements)
        in_force = set(reasoner.rules())
        stated = dict.fromkeys(each for each in statements if isinstance(each, Rule))
        self.rules = [rule for rule in stated if rule in in_force and not rule.derivations]
        self._adopted = [rule for rule in stated if rule.derivations]
        self.scores = {signature(each.head): each for each in statements if isinstance(each, Score)}
        self.overrides = {(s.winner, s.loser) for s in statements if isinstance(s, Override)}
        self.premises = {rule: kept_apart(rule.premises) for rule in stated}
        self._given = set(given)
        self._has_one_value: dict[Signature, bool] = {}
        self._totals: dict[tuple[Signature, bool], list[Fraction] | None] = {}
        # What is called impossible must be so in `any_case`. Examples are sought in `usual_case`.
        self.any_case = Situation(self._declared_attribute, lambda a: self.totals(a, usual=False))
        self.usual_case = Situation(self.attribute, self.totals)

    def report(self, stage: str, done: int, total: int) -> None:
        """Each later `tick` reports the same."""
        self.reasoner.pacer.begin(stage, total)
        self.reasoner.pacer.advance(done)

    def range_of(self, rule: Rule) -> Range:
        return self.reasoner.standing(rule).range

    def is_rate(self, rule: Rule) -> bool:
        return rule.strength.is_rate and self.reasoner.settings.combine == "classes"

    def sure_conclusion(self, rule: Rule) -> Literal | None:
        """Of a certain rule with one conclusion. With a strength of [0] it is the opposite one."""
        if not rule.strength.is_certain or len(rule.conclusions) != 1:
            return None
        return rule.conclusions[0] if self.range_of(rule).low else negate(rule.conclusions[0])

    @cached_property
    def routes(self) -> list[Route]:
        return [route for rule in (*self.rules, *self._adopted) for route in self._routes_of(rule)]

    @cached_property
    def sure_routes(self) -> list[Route]:
        heads = ((rule, self.sure_conclusion(rule)) for rule in self.rules)
        return [Route(rule, head, self.premises[rule]) for rule, head in heads if head]

    @cached_property
    def words(self) -> set[object]:
        """The individuals, values and cases that it names."""
        stated = (each for each in self._statements if isinstance(each, Fact | Rule))
        cases = {each.name for each in self._statements if isinstance(each, Case)}
        return {arg for each in stated for atom in each.atoms() for arg in atom.args} | cases

    def is_given(self, atom: Atom) -> bool:
        """Whether cases may state it: it is an input, or some fact or column is of its kind."""
        predicate, use = self.vocabulary.of(atom), self.vocabulary.usage.of(atom)
        if predicate is None or predicate.purpose == "input" or predicate.is_model_variable:
            return True
        is_stated = bool(use.facts or use.case_facts) or signature(atom) in self._given
        return is_stated or signature(atom) in self._only_recursive

    def attribute(self, atom: Atom) -> Predicate | None:
        """Declared as one, or else a number, date or choice that the base never has twice."""
        predicate = self.vocabulary.of(atom)
        if predicate is None or not predicate.has_value or not atom.args:
            return None
        if (key := signature(atom)) not in self._has_one_value:
            use = self.vocabulary.usage.of(atom)
            stated = {(case, f.atom) for case, f in use.case_facts if f.positive}
            stated |= {("", fact.atom) for fact in use.facts if fact.positive}
            is_repeated = len({(case, each.args[:-1]) for case, each in stated}) < len(stated)
            is_listed = use.is_concluded and predicate.kind == "choice"
            self._has_one_value[key] = not (is_repeated or is_listed or use.is_read_twice)
        return predicate if predicate.is_attribute or self._has_one_value[key] else None

    def totals(self, atom: Atom, usual: bool = True) -> list[Fraction] | None:
        key = signature(atom), usual
        if key not in self._totals and (score := self.scores.get(key[0])):
            self._totals[key] = None  # in case it rests on itself
            start = self.usual_case if usual else self.any_case
            self._totals[key] = reachable_totals(score, start, self.tick)
        return self._totals.get(key)

    def _declared_attribute(self, atom: Atom) -> Predicate | None:
        predicate = self.vocabulary.of(atom)
        return predicate if predicate and predicate.is_attribute and atom.args else None

    @cached_property
    def _only_recursive(self) -> set[Signature]:
        """Undeclared, and like `spouse` concluded only from itself, so plainly to be given."""
        concluded, grounded = set(), set()
        for rule in self.rules:
            read = {signature(each.atom) for each in literals(rule.conditions())}
            heads = {signature(each.atom) for each in rule.conclusions}
            concluded |= heads
            grounded |= heads - read
        declared = {each.declaration.signature for each in self.vocabulary if each.declaration}
        return concluded - grounded - declared

    def _routes_of(self, rule: Rule) -> Iterable[Route]:
        self.tick()
        premises, (low, high) = self.premises[rule], self.range_of(rule)
        may_move = rule.strength.counts is not None and not rule.strength.is_certain
        for head in rule.conclusions:
            if low > 0 or may_move or rule.derivations:
                rest = tuple(negate(each) for each in rule.conclusions if each != head)
                yield Route(rule, head, premises + rest)
            if high < 1 or may_move:
                yield Route(rule, negate(head), premises)
        if not rule.conclusions:
            for part in literals(flattened(premises)):
                if part.form in (Form.TRUE, Form.FALSE):
                    others = (each for each in premises if not isinstance(each, AtLeast))
                    yield Route(rule, negate(part), tuple(p for p in others if p != part))


def _last_constant(atom: Atom) -> Term | None:
    return atom.args[-1] if atom.args and not isinstance(atom.args[-1], Variable) else None
