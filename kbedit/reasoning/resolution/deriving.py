"""New rules from old, by resolving every pair until nothing is left or a limit is reached."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from heapq import heappop, heappush
from itertools import chain, count
from math import prod
from typing import NamedTuple

from kbedit.belief.ranges import ROUNDING_SLACK, Range
from kbedit.collector import collector_paused
from kbedit.conditions.unification import renaming_apart, unify
from kbedit.language.syntax.conditions import binders, bound_by, has_options, negate, variables_in
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute, substitute_atom
from kbedit.language.syntax.terms import (
    Comparison,
    CompoundCondition,
    Condition,
    Form,
    Literal,
    Signature,
    Term,
    Variable,
    signature,
)
from kbedit.reasoning.defeat.precedence import Precedence
from kbedit.reasoning.program.compiled_rules import DirectedRule, Use
from kbedit.reasoning.program.derived_rules import chaining_derives, chance_of_any
from kbedit.reasoning.program.implicit_rules import open_family
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.clauses import Clause, clauses_of
from kbedit.reasoning.resolution.resolvents import factors, pair_resolvents, resolvents, tidied

MOST_RULES = 200
_MOST_STEPS = 15_000  # a step makes one clause, and takes longer the more exceptions it carries
_EXCEPTIONS_IN_A_STEP = 2
_MOST_USES_OF_A_RULE = 2  # or a recursive rule would go on for ever


class Parent(NamedTuple):
    rule: Rule
    values: tuple[Term, ...]  # of the rule's variables
    says_for: bool
    rate: float


class DerivedRule(NamedTuple):
    rule: Rule  # with no strength of its own
    range: Range
    derivations: tuple[tuple[Parent, ...], ...]  # any one of these groups gives it
    is_new: bool  # to the chainers, which already follow a plain chain of rules

    def __str__(self) -> str:
        return f"{self.rule} {self.range}"


class Derivation(NamedTuple):
    rules: list[DerivedRule]  # the most telling first
    complete: bool  # False if a limit or c1 ended the search


def derive_rules(reasoner: Reasoner, most: int = MOST_RULES) -> Derivation:
    search = _Saturation(reasoner, most)
    with collector_paused():
        search.run(_with_partners(list(clauses_of(reasoner.rulebook))))
    rules = [_derived(clauses) for clauses in search.found.values() if _is_a_rule(clauses[0])]
    rules.sort(key=_interest)
    return Derivation(rules, search.complete)


def _with_partners(clauses: list[Clause]) -> Iterator[Clause]:
    """Leave out the rates that lead to no other rule, and that no other rule leads to."""
    read = {signature(each.atom) for clause in clauses for each in clause.premises}
    offered = {_place(each) for clause in clauses for each in clause.disjuncts}
    for clause in clauses:
        predicates = [signature(each.atom) for each in clause.disjuncts]
        if (
            not clause.rests_on_a_rate
            or len(set(predicates)) < len(predicates)
            or any(signature(each.atom) in read for each in clause.conclusions)
            or not offered.isdisjoint(map(_place, clause.premises))
        ):
            yield clause


def _interest(derived: DerivedRule) -> tuple[bool, bool, int, float, str]:
    """Put first the rules that conclude something, are new to chaining, short and strong."""
    rule = derived.rule
    length = len(rule.premises) + len(rule.conclusions) + len(rule.exceptions)
    return not rule.conclusions, not derived.is_new, length, -derived.range.low, str(rule)


class _Saturation:
    """Takes clauses with the fewest parents first, and among those the strongest."""

    def __init__(self, reasoner: Reasoner, most: int) -> None:
        self.found: dict[Hashable, list[Clause]] = {}
        self.complete = True
        self._reasoner = reasoner
        self._most = most
        self._due: list[tuple[int, float, int, Clause]] = []
        self._tiebreak = count()
        self._seen: defaultdict[Hashable, list[set[Use]]] = defaultdict(list)
        self._taken: defaultdict[tuple[Signature, Form], list[Clause]] = defaultdict(list)
        self._steps = 0

    def run(self, stated: Iterable[Clause]) -> None:
        # A rule can have hundreds of defeaters, so they are found only when its turn comes.
        for clause in sorted(stated, key=lambda clause: -clause.uses[0].rate):
            if not self._may_go_on():
                break
            guarded = _with_defeaters(clause, self._reasoner)
            self._steps += len(guarded.exceptions) // _EXCEPTIONS_IN_A_STEP
            self._offer(_standard(guarded))
            while self._due and len(self._due[0][-1].uses) == 1:
                self._resolve(heappop(self._due)[-1])
        while self._due:
            clause = heappop(self._due)[-1]
            if len(clause.uses) > 1 and not self._record(clause):
                self.complete = False
                return
            self._resolve(clause)

    def _may_go_on(self) -> bool:
        self._reasoner.progress("Resolving", self._steps, _MOST_STEPS)
        self.complete &= self._steps < _MOST_STEPS
        return self._steps < _MOST_STEPS

    def _resolve(self, clause: Clause) -> None:
        for derived in self._consequences(clause) if self._may_go_on() else ():
            if not self._may_go_on():
                return
            self._steps += 1 + len(derived.exceptions) // _EXCEPTIONS_IN_A_STEP
            if tidy := tidied(derived):
                self._offer(_standard(tidy))

    def _record(self, clause: Clause) -> bool:
        if _key(clause) not in self.found and len(self.found) >= self._most:
            return False
        self.found.setdefault(_key(clause), []).append(clause)
        return True

    def _consequences(self, clause: Clause) -> Iterator[Clause]:
        apart = clause.substituted(renaming_apart(clause.variables()))
        for disjunct in dict.fromkeys(map(_place, clause.disjuncts)):
            self._taken[disjunct].append(clause)
        yield from factors(clause)
        opposed = (self._taken[_place(negate(each))] for each in clause.disjuncts)
        for other in dict.fromkeys(chain.from_iterable(opposed)):
            yield from resolvents(other, apart)
        if _is_stated(clause):
            alike = (self._taken[_place(each)] for each in clause.conclusions)
            for other in dict.fromkeys(chain.from_iterable(alike)):
                if other is not clause and _is_stated(other):
                    yield from pair_resolvents(other, apart)

    def _offer(self, clause: Clause) -> None:
        uses = set(clause.uses)
        if any(earlier <= uses for earlier in self._seen[_key(clause)]):
            return
        weight = prod(use.rate for use in uses)
        repeats = max(Counter(use.compiled for use in uses).values())
        if weight < self._reasoner.settings.c1 - ROUNDING_SLACK or repeats > _MOST_USES_OF_A_RULE:
            self.complete = False
            return
        self._seen[_key(clause)].append(uses)
        heappush(self._due, (len(uses), -weight, next(self._tiebreak), clause))


def _place(literal: Literal) -> tuple[Signature, Form]:
    return signature(literal.atom), literal.form


def _is_stated(clause: Clause) -> bool:
    rule = clause.uses[0].compiled.rule
    return (
        len(clause.uses) == 1
        and rule is not None
        and len(clause.conclusions) == len(rule.conclusions)
    )


def _key(clause: Clause) -> Hashable:
    return tuple(map(frozenset, (clause.disjuncts, clause.conditions, clause.exceptions)))


def _standard(clause: Clause) -> Clause:
    """Return it with its variables named in order, so that two derivations of one clause meet."""

    def shape(literal: Literal) -> tuple[str, str]:
        blanks = dict.fromkeys(literal.variables(), Variable(""))
        return literal.atom.predicate, str(substitute(literal, blanks))

    ordered = replace(
        clause,
        premises=tuple(sorted(clause.premises, key=shape)),
        conclusions=tuple(sorted(clause.conclusions, key=shape)),
    )
    names = chain("xyzuvw", (f"x{number}" for number in count(1)))
    return ordered.substituted(dict(zip(ordered.variables(), map(Variable, names), strict=False)))


def _is_a_rule(clause: Clause) -> bool:
    """Return whether the language can say it: its premises must bind its variables.

    It cannot say what rests on a rate as alternatives, since those run backwards.
    """
    if clause.rests_on_a_rate and len(clause.conclusions) != 1:
        return False
    premises = (*clause.premises, *clause.conditions)
    plain = tuple(part for part in clause.conditions if not has_options(part))
    needed = replace(clause, conditions=plain, exceptions=()).variables()
    reads = binders(premises) or any(isinstance(p, CompoundCondition) for p in premises)
    return bool(reads) and bound_by(premises).issuperset(needed)


def _derived(clauses: list[Clause]) -> DerivedRule:
    first = clauses[0]
    chance = chance_of_any(clause.uses for clause in clauses)
    rule = Rule((*first.premises, *first.conditions), first.conclusions, first.exceptions)
    derivations = tuple(
        tuple(
            Parent(use.compiled.rule, use.values, use.says_for, use.rate)
            for use in clause.uses
            if use.compiled.rule
        )
        for clause in clauses
    )
    is_new = not all(chaining_derives(rule, clause.uses) for clause in clauses)
    return DerivedRule(rule, Range(chance, 1.0), derivations, is_new)


def _with_defeaters(clause: Clause, reasoner: Reasoner) -> Clause:
    """A derived rule is not weighed against others, so their premises become its exceptions."""
    defeaters = [
        exception
        for directed in clause.uses[0].compiled.directed_rules
        for exception in _defeating(
            directed,
            reasoner.precedence,
            reasoner.rulebook.strata.concluding[signature(directed.head)],
        )
    ]
    return replace(clause, exceptions=(*clause.exceptions, *defeaters))


def _defeating(
    directed: DirectedRule, precedence: Precedence, rules: list[DirectedRule]
) -> Iterator[tuple[Condition, ...]]:
    members = (member for rule in rules for member in rule.members)
    ranking = precedence.ranking(frozenset(m for m in members if not open_family(m)))
    rivals = set(ranking.nesting.members(ranking.rivals(directed))) - {directed}
    own_class = ranking.rates.get(directed, directed)
    rivals -= {r for r in rivals if ranking.rates.get(r) is own_class and r.value != directed.value}
    # A base rate applies to everyone, and leaves a rule that overrides it as it is.
    rivals -= {r for r in rivals if not r.premises and ranking.cause(directed, r)}
    rivals -= {r for r in rivals if r.is_otherwise}  # it never applies beside another rule
    own = directed.head.variables()
    for rival in sorted(rivals, key=lambda d: d.order):
        apart = renaming_apart([*rival.compiled.variables, *variables_in(rival.premises)])
        unifier = unify(directed.head, substitute_atom(rival.head, apart))
        if unifier is not None:
            premises = [substitute(substitute(p, apart), unifier) for p in rival.premises]
            narrowing = [Comparison("=", v, unifier[v]) for v in dict.fromkeys(own) if v in unifier]
            yield (*premises, *narrowing)
