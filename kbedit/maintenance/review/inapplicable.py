"""Rules that can never apply, whatever the case."""

from collections import defaultdict, deque
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import cast

from kbedit.conditions.inequalities import Undecided
from kbedit.conditions.intervals import from_number
from kbedit.conditions.logic import clashing_parts
from kbedit.conditions.situation import Situation
from kbedit.conditions.unification import Substitution, unify
from kbedit.explain.wording import listed
from kbedit.language.syntax.conditions import atoms_in, beliefs_read, flattened, literals, negate
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import (
    Conditions,
    Form,
    Literal,
    ScoreTest,
    Signature,
    show_conditions,
    signature,
)
from kbedit.maintenance.logic.abduction import Abduction
from kbedit.maintenance.logic.entailment import Prover, situations_of
from kbedit.maintenance.logic.theory import Route, Routes, Theory, kind_of
from kbedit.maintenance.review.findings import Finding, names
from kbedit.walks import reachable

# How many rules back a premise is followed, at a cost that can double with each. What rests on a
# dead rule is found at any depth, one rule after another.
_DEPTH, _DEPTH_IN_A_LARGE_BASE, _LARGE = 6, 3, 1_000

_Reason = tuple[str, tuple[Rule, ...]]


def inapplicable_rules(theory: Theory) -> Iterator[Finding]:
    judge = _Judge(theory)
    readers: defaultdict[str, list[Rule]] = defaultdict(list)
    for rule in theory.rules:
        atoms = atoms_in(rule.premises)
        scores = filter(None, (theory.scores.get(signature(atom)) for atom in atoms))
        atoms += [atom for score in scores for atom in score.atoms()]
        for predicate in {atom.predicate for atom in atoms}:
            readers[predicate].append(rule)
    waiting = deque(theory.rules)
    queued = set(waiting)
    while waiting:
        theory.report("Trying each rule", len(theory.rules) - len(waiting), len(theory.rules))
        queued.remove(rule := waiting.popleft())
        if rule not in judge.dead and (reason := judge.reason(rule)):
            judge.dead.add(rule)
            cause, others = reason
            message = f"{names([rule])} can never apply: {cause}"
            yield Finding("never applies", tuple(dict.fromkeys([rule, *others])), message)
            for head in rule.conclusions:
                waiting += (fresh := [r for r in readers[head.atom.predicate] if r not in queued])
                queued.update(fresh)


class _Judge:
    def __init__(self, theory: Theory) -> None:
        self._theory = theory
        depth = _DEPTH if len(theory.rules) < _LARGE else _DEPTH_IN_A_LARGE_BASE
        # Following every denial would be slow, and only these can matter to anything.
        read = {kind_of(each) for rule in theory.rules for each in beliefs_read(rule.conditions())}
        goals = {goal.name for goal in theory.vocabulary.goals}
        denials = Routes(theory.denials)
        wanted = reachable(
            (d for d in theory.denials if _is_read(d.head, read) or d.head.atom.predicate in goals),
            lambda denial: denials.to(cast(Literal, denial.conditions[-1])),
        )
        self._denying: defaultdict[Rule, list[Route]] = defaultdict(list)
        for denial in wanted:
            self._denying[denial.rule].append(denial)
        self._search = Abduction(theory, [*theory.routes, *wanted], depth)
        self._alone = Abduction(theory, (), 0)
        self._prover = Prover(theory)
        self._routes = Routes(theory.routes)
        self._constraints = [
            rule
            for rule in theory.rules
            if not (rule.conclusions or rule.exceptions) and rule.strength.is_certain
            if theory.range_of(rule).low
        ]
        self.dead = self._search.left_out

    def reason(self, rule: Rule) -> _Reason | None:
        premises, start = self._theory.premises[rule], self._theory.any_case
        written = dict(zip(premises, rule.premises, strict=True))
        if self._search.can_hold(premises, start):
            # A constraint is meant to describe what cannot be.
            with suppress(Undecided):
                return self._ruled_out(rule) if rule.conclusions else None
            return None
        if not self._alone.can_hold(premises, start):
            parts = clashing_parts(premises, lambda some: not self._alone.can_hold(some, start))
            return self._clash(tuple(written[each] for each in parts)), ()
        denials = self._denying.get(rule, ())
        if not rule.conclusions or any(self._search.can_hold(d.conditions, start) for d in denials):
            return None
        parts = clashing_parts(premises, lambda some: not self._search.can_hold(some, start))
        return self._unsupplied(tuple(written[each] for each in parts))

    def _clash(self, parts: Conditions) -> str:
        cause = f"{listed(parts)} cannot {'hold together' if parts[1:] else 'hold'}"
        for atom in dict.fromkeys(atoms_in(parts)):
            predicate = self._theory.vocabulary.of(atom)
            if totals := self._theory.totals(atom, usual=False):
                shown = [str(from_number(each)) for each in totals]
                reach = f"{shown[0]} to {shown[-1]}" if shown[6:] else ", ".join(shown)
                return f"{cause}, as {atom.predicate} can come to {reach}"
            if predicate and predicate.domain:
                return f"{cause}, as {atom.predicate} has one value, of {predicate.domain}"
        return cause

    def _unsupplied(self, parts: Conditions) -> _Reason:
        sources = [
            route.rule
            for part in parts
            if isinstance(part, Literal)
            for route in self._routes.to(part)
            if unify(part.atom, self._search.renamed(route).head.atom) is not None
        ]
        if parts[1:]:
            return f"no case can lead the rules to {listed(parts)} together", (*sources,)
        if isinstance(parts[0], ScoreTest):
            return f"no answers to its criteria can make {parts[0]} sure", ()
        if sources:
            cause = f"it needs {parts[0]}, which could come only from {names(sources)}"
            return f"{cause}, and nothing leads to that", (*sources,)
        return f"it needs {parts[0]}, which no rule concludes and no input or fact supplies", ()

    def _ruled_out(self, rule: Rule) -> _Reason | None:
        """Return why its exceptions or certain rules stop it, however its premises are met."""
        reasons = []
        for situation, terms in situations_of(self._theory, rule):
            if (reason := self._against(rule, situation, terms)) is None:
                return None
            reasons.append(reason)
        return reasons[0] if reasons else None

    def _against(self, rule: Rule, situation: Situation, terms: Substitution) -> _Reason | None:
        shared = {each: terms[each] for each in rule.variables() if each in terms}
        for exception in rule.exceptions:
            if proof := self._prover.prove(exception, situation, shared):
                cause = f"its exception {show_conditions(exception)} holds whenever its premises do"
                return cause, proof.rules
        for part in literals(flattened(rule.premises)):
            if substitute(part, terms) in situation.literals:
                forms = {Form.UNKNOWN: Literal(part.atom, Form.KNOWN), Form.KNOWN: None}
                opposite = forms.get(part.form, negate(part))
                proof = opposite and self._prover.prove((opposite,), situation, terms)
                if proof and proof.rules and rule not in proof.rules:
                    cause = f"it needs {part}, but its premises give {opposite}"
                    return f"{cause}, by {names(proof.rules)}", proof.rules
        reach = self._prover.within_reach(situation)
        for constraint in self._constraints:
            premises = self._theory.premises[constraint]
            if self._prover.may_hold(premises, reach) and (
                proof := self._prover.prove(premises, situation, {})
            ):
                return f"{names([constraint])} forbids its premises", (constraint, *proof.rules)
        return None


def _is_read(literal: Literal, read: Container[tuple[Signature, Form]]) -> bool:
    return kind_of(literal) in read or (signature(literal.atom), Form.KNOWN) in read
