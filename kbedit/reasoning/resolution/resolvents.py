"""One step of resolution or of factoring."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from kbedit.conditions.constraints import Constraints
from kbedit.conditions.unification import unify
from kbedit.language.syntax.conditions import comparisons, negate
from kbedit.language.syntax.terms import Comparison, Condition, Literal
from kbedit.reasoning.resolution.clauses import Clause, is_consistent


def _without(clause: Clause, disjunct: Literal) -> Clause:
    return replace(
        clause,
        premises=tuple(p for p in clause.premises if p != negate(disjunct)),
        conclusions=tuple(c for c in clause.conclusions if c != disjunct),
    )


def _turns(clause: Clause, own: Literal, partner: Clause, other: Literal) -> bool:
    """Say whether the step denies the conclusion of a rate, instead of going on from it."""
    goes_on = partner.conclusions and other not in partner.conclusions
    return own in clause.conclusions and not goes_on and clause.rests_on_a_rate


def resolvents(first: Clause, second: Clause) -> Iterator[Clause]:
    """From `p -> q | r` and `q & s -> t`, `p & s -> r | t`. The two must share no variable."""
    for own in first.disjuncts:
        for other in second.disjuncts:
            unifier = unify(own.atom, other.atom) if own.form is not other.form else None
            if unifier is None or _turns(first, own, second, other):
                continue
            if not _turns(second, other, first, own):
                a, b = _without(first, own), _without(second, other)
                if own not in first.conclusions:
                    a, b = b, a  # so that it reads in the order of the chain
                joined = Clause(
                    a.premises + b.premises,
                    a.conclusions + b.conclusions,
                    a.conditions + b.conditions,
                    a.exceptions + b.exceptions,
                    a.uses + b.uses,
                )
                yield joined.substituted(unifier)


def pair_resolvents(first: Clause, second: Clause) -> Iterator[Clause]:
    """From `p -> q | r` and `s -> q | t`, `p & s -> r | t`, for one that is for q and the other
    against it, either way round. The two must be rules as stated, and share no variable.
    """
    (own_use,), (other_use,) = first.uses, second.uses
    denials = own_use._replace(says_for=False), other_use._replace(says_for=False)
    if first.rests_on_a_rate or second.rests_on_a_rate:
        return
    if not (own_use.says_for and other_use.says_for and all(use.rate for use in denials)):
        return
    for own in first.conclusions:
        for other in second.conclusions:
            unifier = unify(own.atom, other.atom) if own.form is other.form else None
            if unifier is None:
                continue
            rest = _without(first, own).conclusions + _without(second, other).conclusions
            for uses in (own_use, denials[1]), (denials[0], other_use):
                yield Clause(
                    first.premises + second.premises,
                    rest,
                    first.conditions + second.conditions,
                    first.exceptions + second.exceptions,
                    uses,
                ).substituted(unifier)


def factors(clause: Clause) -> Iterator[Clause]:
    """The clause with two like literals made one."""
    for side in (clause.premises, clause.conclusions):
        for a, b in combinations(side, 2):
            unifier = unify(a.atom, b.atom) if a.form is b.form else None
            if unifier:
                yield clause.substituted(unifier)


def tidied(clause: Clause) -> Clause | None:
    """Without what it says twice or is settled; None if it says nothing."""
    disjuncts = set(clause.disjuncts)
    if not is_consistent(clause.uses) or any(negate(each) in disjuncts for each in disjuncts):
        return None
    tests = comparisons(clause.conditions)
    if tests and not Constraints(tests, {}).is_possible:
        return None
    settled = [test for test in tests if _is_settled(test)]
    held = {*clause.premises, *clause.conditions}
    if any(held.issuperset(exception) for exception in clause.exceptions):
        return None
    premises = clause.premises
    if clause.rests_on_a_rate and any(negate(p) in clause.conclusions for p in premises):
        return None
    if len(premises) > 1:
        premises = tuple(p for p in premises if negate(p) not in clause.conclusions)
    conditions = tuple(c for c in clause.conditions if c not in settled)
    exceptions = tuple(_widest(clause.exceptions))
    return replace(clause, premises=premises, conditions=conditions, exceptions=exceptions)


def _widest(exceptions: Sequence[tuple[Condition, ...]]) -> Iterator[tuple[Condition, ...]]:
    """Those that are not another with more conditions."""
    starting_with: defaultdict[Condition, list[set[Condition]]] = defaultdict(list)
    for exception in exceptions:
        starting_with[exception[0]].append(set(exception))
    for exception in exceptions:
        own = set(exception)
        if not any(other < own for first in own for other in starting_with[first]):
            yield exception


def _is_settled(test: Comparison) -> bool:
    return not test.variables() or test.left == test.right
