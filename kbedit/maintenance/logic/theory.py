"""A base's rules, indexed by what they can conclude."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.conditions.alternatives import kept_apart, normal_form
from kbedit.conditions.boxes import Box, box_of
from kbedit.conditions.domains import Domains, Values, domain_of
from kbedit.conditions.scores import banded, reachable_totals
from kbedit.conditions.situation import Situation
from kbedit.language.syntax.conditions import atoms_in, flattened, literals, negate
from kbedit.language.syntax.declarations import Domain
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Case, Fact, Override, Rule, Statement
from kbedit.language.syntax.terms import (
    Atom,
    Conditions,
    Constant,
    Form,
    Literal,
    Signature,
    Term,
    Variable,
    signature,
)
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.reasoning.pacing import Pacer
from kbedit.reasoning.reasoner import Reasoner
from kbedit.walks import components, reachable


class Route(NamedTuple):
    """One way in which a rule gives evidence: for `head`, where `conditions` hold."""

    rule: Rule
    head: Literal
    conditions: Conditions


class Routes:
    """An index of routes, by the predicate, the form and the last argument of their heads."""

    def __init__(self, routes: Iterable[Route]) -> None:
        self._all: defaultdict[object, list[Route]] = defaultdict(list)
        self._by_value: defaultdict[object, list[Route]] = defaultdict(list)
        for route in routes:
            key = signature(route.head.atom), route.head.form
            self._all[key].append(route)
            self._by_value[key, _last_constant(route.head.atom)].append(route)

    def to(self, literal: Literal) -> list[Route]:
        """Return the routes whose heads may fit the literal."""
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
        self._pacer = Pacer(reasoner.progress)
        self.tick = self._pacer.tick
        self.vocabulary = Vocabulary(statements)
        in_force = set(reasoner.rules())
        stated = dict.fromkeys(each for each in statements if isinstance(each, Rule))
        self.rules = [rule for rule in stated if rule in in_force and not rule.derivations]
        self._adopted = [rule for rule in stated if rule.derivations]
        self.scores = {signature(each.head): each for each in statements if isinstance(each, Score)}
        domains = Domains(statements)
        self.banded_scores = {key: banded(score, domains) for key, score in self.scores.items()}
        self.overrides = {(s.winner, s.loser) for s in statements if isinstance(s, Override)}
        self.premises = {rule: kept_apart(rule.premises) for rule in stated}
        self._given = set(given)
        self._has_one_value: dict[Signature, bool] = {}
        self._totals: dict[tuple[Signature, bool], list[Fraction] | None] = {}
        # What is called impossible must be so in `any_case`. Examples are sought in `usual_case`.
        self.any_case = Situation(domains, lambda a: self.totals(a, usual=False))
        self.usual_case = Situation(self.usual_domain, self.totals)

    def report(self, stage: str, done: int, total: int) -> None:
        """Report the progress, and have each later `tick` report the same."""
        self._pacer.begin(stage, total)
        self._pacer.advance(done)

    def range_of(self, rule: Rule) -> Range:
        return self.reasoner.standing(rule).range

    def is_rate(self, rule: Rule) -> bool:
        return rule.strength.is_rate and self.reasoner.settings.combine == "classes"

    def sure_conclusion(self, rule: Rule) -> Literal | None:
        """Return the one conclusion of a certain rule, or its opposite if the strength is [0]."""
        if not rule.strength.is_certain or len(rule.conclusions) != 1 or rule.is_otherwise:
            return None
        return rule.conclusions[0] if self.range_of(rule).low else negate(rule.conclusions[0])

    @cached_property
    def routes(self) -> list[Route]:
        return [route for rule in (*self.rules, *self._adopted) for route in self._routes_of(rule)]

    @cached_property
    def denials(self) -> list[Route]:
        """The ways in which a certain rule with a false conclusion denies one of its premises."""
        goals = {each.name for each in self.vocabulary.goals if each.declaration}
        needing: defaultdict[tuple[Signature, Form], list[Route]] = defaultdict(list)
        supplied = {kind_of(route.head) for route in self.routes}
        for rule, head, premises in self.sure_routes:
            if rule.exceptions or head.atom.predicate in goals:
                continue
            if self.is_given(head.atom) or self.any_case.domains(head.atom):
                supplied.add(kind_of(negate(head)))
            for part in (
                each for each in literals(premises) if each.form in (Form.TRUE, Form.FALSE)
            ):
                conditions = (*(each for each in premises if each != part), negate(head))
                needing[kind_of(negate(head))].append(Route(rule, negate(part), conditions))
        starts = [kind for kind in needing if kind in supplied]
        kinds = reachable(starts, lambda kind: (kind_of(each.head) for each in needing[kind]))
        is_on = self.reasoner.settings.combine == "classes"
        return [route for kind in kinds for route in needing[kind]] if is_on else []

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
        """Tell whether cases may state it, as an input or a predicate of some fact or column."""
        predicate, use = self.vocabulary.of(atom), self.vocabulary.usage.of(atom)
        if predicate is None or predicate.purpose == "input" or predicate.is_model_variable:
            return True
        is_stated = bool(use.facts or use.case_facts) or signature(atom) in self._given
        return is_stated or signature(atom) in self._only_recursive

    def usual_domain(self, atom: Atom) -> Domain | None:
        """Return the domain of an attribute, or of any value that the base never has twice."""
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
        return domain_of(predicate) if predicate.is_attribute or self._has_one_value[key] else None

    def listed_values(self, atom: Atom) -> tuple[Constant, ...]:
        """Return the values of an attribute that is declared with a closed list, or else none."""
        return Values.of(self.any_case.domains(atom)).listed or ()

    def box_of(self, conditions: Conditions, subjects: Sequence[Term]) -> Box | None:
        return box_of(conditions, subjects, self.usual_domain)

    def are_on_a_loop(self, first: Atom, second: Atom) -> bool:
        """Tell whether their predicates are the same, or each rests on the other."""
        one, other = signature(first), signature(second)
        return self._loops.get(one, one) == self._loops.get(other, other)

    def totals(self, atom: Atom, usual: bool = True) -> list[Fraction] | None:
        key = signature(atom), usual
        if key not in self._totals and (score := self.scores.get(key[0])):
            self._totals[key] = None  # in case it rests on itself
            start = self.usual_case if usual else self.any_case
            self._totals[key] = reachable_totals(score, score.head, start, self.tick)
        return self._totals.get(key)

    @cached_property
    def _loops(self) -> dict[Signature, Signature]:
        """For each predicate, one that stands for all those on a loop with it."""
        reads: defaultdict[Signature, set[Signature]] = defaultdict(set)
        for rule, head, conditions in self.routes:
            read = atoms_in((*conditions, *rule.conditions()))
            reads[signature(head.atom)].update(map(signature, read))
        for key, score in self.scores.items():
            reads[key].update(map(signature, score.atoms()))
        loops = components(list(reads), reads.__getitem__)
        return {member: loop[0] for loop in loops for member in loop}

    @cached_property
    def _only_recursive(self) -> set[Signature]:
        """The undeclared predicates that, like `spouse`, are concluded only from themselves."""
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
                    others = normal_form(premises).plain()
                    yield Route(rule, negate(part), tuple(p for p in others if p != part))


def kind_of(literal: Literal) -> tuple[Signature, Form]:
    return signature(literal.atom), literal.form


def _last_constant(atom: Atom) -> Term | None:
    return atom.args[-1] if atom.args and not isinstance(atom.args[-1], Variable) else None
