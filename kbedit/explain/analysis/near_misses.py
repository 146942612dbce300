"""Why not: the rules that could conclude an atom, and the premises that each lacks."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.language.syntax.conditions import binders, bound_by, comparisons, negate
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import Bindings, substitute
from kbedit.language.syntax.terms import Atom, Comparison, Form, Literal, Variable
from kbedit.reasoning.logic.comparisons import tester
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.logic.unification import match
from kbedit.reasoning.reasoner import Reasoner

_ATTEMPTS_KEPT = 40  # for one rule, after each premise
_MATCHES_TRIED = 200  # for one premise
_RULES_TRIED = 300

_Need = Literal | Comparison


class NearMiss(NamedTuple):
    rule: Rule
    strength: Range  # for the atom itself, with `not` folded in
    bindings: Bindings
    lacking: tuple[_Need, ...]  # as the rule writes them

    def lacks(self) -> list[_Need]:
        return [substitute(condition, self.bindings) for condition in self.lacking]

    def tests_on(self, lack: Literal) -> list[Comparison]:
        """The comparisons that the open variables of a lacking premise would have to pass."""
        tests = (substitute(test, self.bindings) for test in comparisons(self.rule.premises))
        return [test for test in tests if not set(test.variables()).isdisjoint(lack.variables())]


class _Attempt(NamedTuple):
    bindings: Bindings
    lacking: tuple[_Need, ...]


def near_misses(reasoner: Reasoner, atom: Atom) -> list[NearMiss]:
    """Each rule that does not fire for the atom, at its closest; those that lack least first."""
    misses: list[tuple[int, NearMiss]] = []
    for rule, needs, strength, bindings in islice(_ways(reasoner, atom), _RULES_TRIED):
        reasoner.progress("Looking for near rules", len(misses), 0)
        closest = _closest(reasoner, needs, bindings)
        if closest.lacking:
            misses.append((len(needs), NearMiss(rule, strength, *closest)))
    misses.sort(key=lambda each: (len(each[1].lacking), -each[0], str(each[1].rule)))
    return [miss for _, miss in misses]


def _ways(reasoner: Reasoner, atom: Atom) -> Iterator[tuple[Rule, list[_Need], Range, Bindings]]:
    for rule in reasoner.rules():
        premises = [p for p in rule.premises if isinstance(p, _Need)]
        # `a & b -> false` concludes not b from a, and `p -> q | r` concludes q from p and not r.
        denied = [p for p in binders(rule.premises) if p.form is not Form.KNOWN]
        heads = rule.conclusions or tuple(map(negate, denied))
        for head in heads:
            if (bindings := match(head.atom, atom)) is not None:
                needs = [p for p in premises if rule.conclusions or p != negate(head)]
                needs += [negate(other) for other in rule.conclusions if other != head]
                strength = reasoner.standing(rule).range
                yield (
                    rule,
                    needs,
                    strength.negated() if head.form is Form.FALSE else strength,
                    bindings,
                )


def _is_test(condition: _Need) -> bool:
    return isinstance(condition, Comparison) or condition.form is Form.UNKNOWN


def _closest(reasoner: Reasoner, needs: list[_Need], bindings: Bindings) -> _Attempt:
    """A beam search over the premises: the best bound first, and each test as soon as it can be."""
    attempts, bound, left = [_Attempt(bindings, ())], set(bindings), list(needs)

    def difficulty(condition: _Need) -> tuple[bool, bool, int]:
        variables = set(condition.variables())
        free = variables - bound
        return bool(free) and _is_test(condition), bool(free) and free == variables, len(free)

    while left:
        left.remove(need := min(left, key=difficulty))
        bound.update(need.variables())
        extended = [new for attempt in attempts for new in _extended(reasoner, attempt, need)]
        tests = [test for test in left if _is_test(test) and bound.issuperset(test.variables())]
        for test in tests:
            left.remove(test)
            extended = [new for attempt in extended for new in _extended(reasoner, attempt, test)]
        attempts = sorted(extended, key=lambda attempt: len(attempt.lacking))[:_ATTEMPTS_KEPT]
    best = _without_repeats(attempts[0], needs, set(bindings))
    return best._replace(lacking=tuple(n for n in needs if n in best.lacking))


def _without_repeats(attempt: _Attempt, needs: list[_Need], given: set[Variable]) -> _Attempt:
    """If a comparison fails where one atom serves for two premises, a second atom is lacking."""
    premises = binders(needs)
    for premise in reversed(premises):
        others = [other for other in premises if other != premise]
        own = set(premise.variables()) - given - bound_by(others)
        waiting = [n for n in attempt.lacking if _is_test(n) and own & set(n.variables())]
        met = [substitute(other, attempt.bindings) for other in others]
        if waiting and substitute(premise, attempt.bindings) in met:
            attempt = _Attempt(
                {v: value for v, value in attempt.bindings.items() if v not in own},
                (premise, *(need for need in attempt.lacking if need not in waiting)),
            )
    return attempt


def _extended(reasoner: Reasoner, attempt: _Attempt, need: _Need) -> list[_Attempt]:
    failed = [attempt._replace(lacking=(*attempt.lacking, need))]
    wanted = substitute(need, attempt.bindings)
    if _is_test(wanted) and wanted.variables():
        return [attempt]  # it waits on a premise that is lacking already
    if isinstance(wanted, Comparison):
        return [attempt] if tester(wanted, {})(()) else failed
    atoms = reasoner.matching(wanted.atom) if wanted.variables() else [wanted.atom]
    holding = (atom for atom in atoms if chance(wanted.form, reasoner.belief(atom)) > 0)
    found = sorted(islice(holding, _MATCHES_TRIED), key=Atom.sort_key)
    matches = (match(wanted.atom, atom) or {} for atom in found)
    return [attempt._replace(bindings={**attempt.bindings, **new}) for new in matches] or failed
