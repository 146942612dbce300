"""Why not: the rules that could conclude an atom, and the premises that each lacks."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.conditions.arithmetic import with_computed
from kbedit.conditions.comparisons import holds
from kbedit.conditions.unification import match
from kbedit.language.syntax.conditions import binders, bound_by, inputs_of, tests_in
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import Bindings, substitute
from kbedit.language.syntax.terms import (
    Atom,
    Condition,
    Form,
    Literal,
    ValueTest,
    Variable,
)
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.program.compiled_rules import Compound, DirectedRule
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import CompoundReading

_ATTEMPTS_KEPT = 40  # for one rule, after each premise
_MATCHES_TRIED = 200  # for one premise
_RULES_TRIED = 300

_Need = Literal | ValueTest


class NearMiss(NamedTuple):
    """A rule that does not apply, with the values that bring it closest."""

    rule: Rule
    strength: Range  # for the atom itself, with `not` folded in
    bindings: Bindings
    lacking: tuple[Condition, ...]  # as the rule writes them
    compounds: Mapping[Condition, CompoundReading]  # how each lacking compound premise stands

    def lacks(self) -> list[Condition]:
        return [substitute(condition, self.bindings) for condition in self.lacking]

    def tests_on(self, lack: Literal) -> list[Condition]:
        """Return the tests that the open variables of a lacking premise would have to pass."""
        written = (test for test in tests_in(self.rule.premises) if not anatomy(test).computes)
        tests = (substitute(test, self.bindings) for test in written)
        return [test for test in tests if not set(test.variables()).isdisjoint(lack.variables())]


class _Attempt(NamedTuple):
    bindings: Bindings
    lacking: tuple[_Need, ...]


def near_misses(reasoner: Reasoner, atom: Atom) -> list[NearMiss]:
    """Return each rule that fails for the atom, at its closest. Those that lack least are first."""
    misses: list[tuple[int, NearMiss]] = []
    for rule, directed, bindings in islice(_rules_concluding(reasoner, atom), _RULES_TRIED):
        reasoner.progress("Looking for near rules", len(misses), 0)
        # A `|` or a test of a score is searched for as its helper atom.
        needs = [p for p in (*directed.conditions, *directed.alternatives) if isinstance(p, _Need)]
        closest = _closest(reasoner, needs, bindings)
        if closest.lacking:
            misses.append((len(needs), _as_written(reasoner, rule, directed, closest)))
    misses.sort(key=lambda each: (len(each[1].lacking), -each[0], str(each[1].rule)))
    return [miss for _, miss in misses]


def passes(test: ValueTest, bindings: Bindings) -> bool:
    """Return whether a test holds, or a value can be worked out, once its inputs have values."""
    ground = substitute(test, bindings)
    assert isinstance(ground, ValueTest)
    return holds(ground)


def _rules_concluding(
    reasoner: Reasoner, atom: Atom
) -> Iterator[tuple[Rule, DirectedRule, Bindings]]:
    """`a & b -> false` concludes not b from a, and `p -> q | r` concludes q from p and not r."""
    for rule, directed in reasoner.directed_rules():
        if not rule.is_otherwise and (bindings := match(directed.conclusion, atom)) is not None:
            yield rule, directed, bindings


def _as_written(reasoner: Reasoner, rule: Rule, directed: DirectedRule, best: _Attempt) -> NearMiss:
    helpers: dict[_Need, Compound] = {Literal(each.atom): each for each in directed.compounds}
    lacking = tuple(helpers[n].condition if n in helpers else n for n in best.lacking)
    compounds: dict[Condition, CompoundReading] = {
        helpers[need].condition: reasoner.compounds().reading(helpers[need], best.bindings)
        for need in best.lacking
        if need in helpers and not substitute(need, best.bindings).variables()
    }
    strength = reasoner.standing(rule).range
    strength = strength if directed.positive else strength.negated()
    return NearMiss(rule, strength, best.bindings, lacking, compounds)


def _is_test(condition: _Need) -> bool:
    return not isinstance(condition, Literal) or condition.form is Form.UNKNOWN


def _closest(reasoner: Reasoner, needs: list[_Need], bindings: Bindings) -> _Attempt:
    """Search a beam of attempts, taking the best bound premise first and each test at once."""
    attempts, bound, left = [_Attempt(bindings, ())], set(bindings), list(needs)

    def difficulty(condition: _Need) -> tuple[bool, bool, int]:
        variables = set(
            condition.variables() if isinstance(condition, Literal) else inputs_of(condition)
        )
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
    if _is_test(need) and (wanted.variables() if isinstance(need, Literal) else inputs_of(wanted)):
        return [attempt]  # it waits on a premise that is lacking already
    if not isinstance(need, Literal):
        if not passes(need, attempt.bindings):
            return failed
        return [attempt._replace(bindings=with_computed([need], attempt.bindings))]
    wanted = substitute(need, attempt.bindings)
    atoms = reasoner.matching(wanted.atom) if wanted.variables() else [wanted.atom]
    holding = (atom for atom in atoms if chance(wanted.form, reasoner.belief(atom)) > 0)
    found = sorted(islice(holding, _MATCHES_TRIED), key=Atom.sort_key)
    matches = (match(wanted.atom, atom) or {} for atom in found)
    return [attempt._replace(bindings={**attempt.bindings, **new}) for new in matches] or failed
