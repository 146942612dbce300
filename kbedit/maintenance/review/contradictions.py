"""Certain rules that can contradict each other, each with a case that was run and shows it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from kbedit.conditions.inequalities import Undecided
from kbedit.conditions.unification import unify
from kbedit.explain.wording import listed
from kbedit.language.syntax.conditions import atoms_in, bound_by, negate
from kbedit.language.syntax.statements import Case, Rule, Statement, Subject
from kbedit.language.syntax.substitution import substitute_all, substitute_atom
from kbedit.language.syntax.terms import (
    Atom,
    Comparison,
    Conditions,
    Form,
    Literal,
    Variable,
    signature,
)
from kbedit.maintenance.logic.abduction import Abduction, Hypothesis
from kbedit.maintenance.logic.overlaps import Overlaps
from kbedit.maintenance.logic.theory import Route, Theory
from kbedit.maintenance.logic.witnesses import CaseFacts, made_up_names, witnesses
from kbedit.maintenance.review.findings import Finding, given_in, names

_DEPTH = 12
_MOST_FOR_A_PREDICATE = 20
_MOST_SUSPECTS = 5_000
_MOST_EXPLANATIONS = 30  # of one suspect
_MOST_FACTS_WEIGHED = 30  # a longer case keeps even those that it could do without
_MOST_RUNS = 30  # of one explanation


class _Suspect(NamedTuple):
    """Rules that clash wherever the conditions hold. One of `atoms` then shows it."""

    rules: tuple[Rule, ...]
    conditions: Conditions
    atoms: tuple[Atom, ...]
    says: tuple[Literal, ...] = ()  # what two rules conclude


def contradictions(theory: Theory, dead: Collection[Rule], notes: list[str]) -> Iterator[Finding]:
    routes = [_answered(route) for route in theory.sure_routes if route.rule not in dead]
    trials = _Trials(theory, routes)
    found: Counter[str] = Counter()
    tried = 0
    groups: defaultdict[object, list[Route]] = defaultdict(list)
    for route in routes:
        groups[signature(route.head.atom)].append(route)
    searches = [(own[0].head.atom.predicate, trials.pairs(own)) for own in groups.values()]
    searches += [(own[0].head.atom.predicate, trials.exhausted(own)) for own in groups.values()]
    searches += [(str(rule), trials.broken(rule)) for rule in theory.rules if rule not in dead]
    for done, (about, suspects) in enumerate(searches):
        for suspect in suspects:
            theory.report("Looking for contradictions", done, len(searches))
            if found[about] >= _MOST_FOR_A_PREDICATE:
                notes.append(f"only the first {found[about]} contradictions of {about} are listed")
                break
            if (tried := tried + 1) > _MOST_SUSPECTS:
                notes.append(f"the search for contradictions stopped at {_MOST_SUSPECTS:,} pairs")
                return
            if finding := trials.shown(suspect):
                found[about] += 1
                yield finding


def _answered(route: Route) -> Route:
    """Giving no answer avoids any exception but `unless unknown p`, which takes an answer."""
    bound = bound_by(route.conditions)
    needed = tuple(
        Literal(part.atom, Form.KNOWN)
        for part, *others in route.rule.exceptions
        if not others and isinstance(part, Literal) and part.form is Form.UNKNOWN
        if bound.issuperset(part.variables())
    )
    return route._replace(conditions=route.conditions + needed)


class _Trials:
    def __init__(self, theory: Theory, routes: list[Route]) -> None:
        self._theory = theory
        self._search = Abduction(theory, routes, _DEPTH)
        self._reasoner = theory.reasoner.branch()

    def pairs(self, routes: list[Route]) -> Iterator[_Suspect]:
        """Yield the pairs for and against one atom, or for two values of one attribute."""
        theory, atom = self._theory, routes[0].head.atom
        is_attribute = theory.any_case.domains(atom) is not None
        if not is_attribute and len({route.head.form for route in routes}) < 2:
            return
        subjects = slice(-1 if is_attribute else None)
        boxes = [theory.box_of(r.conditions, r.head.atom.args[subjects]) or {} for r in routes]
        overlaps = Overlaps(boxes)
        for at, first in enumerate(routes):
            theory.tick()
            for later in overlaps.meeting(boxes[at])[at:].nonzero()[0].tolist():
                second = routes[at + later]
                if first.head.form is second.head.form and not (
                    is_attribute and _may_differ(first.head, second.head)
                ):
                    continue
                if suspect := self._pair(first, second):
                    yield suspect

    def exhausted(self, routes: list[Route]) -> Iterator[_Suspect]:
        """Yield the suspicion that rules deny every value of a closed list."""
        atom = routes[0].head.atom
        attribute, listed = self._theory.vocabulary.of(atom), self._theory.listed_values(atom)
        if attribute and listed and any(route.head.form is Form.FALSE for route in routes):
            atoms = tuple(attribute.atom(*attribute.subjects, each) for each in listed)
            yield _Suspect((), tuple(Literal(atom, Form.FALSE) for atom in atoms), atoms)

    def broken(self, rule: Rule) -> Iterator[_Suspect]:
        """Yield the suspicion that rules conclude what a certain constraint or `p | q` forbids."""
        if len(rule.conclusions) != 1 and rule.strength.is_certain:
            conditions = (*self._theory.premises[rule], *map(negate, rule.conclusions))
            yield _Suspect((rule,), conditions, tuple(atoms_in(conditions)))

    def _pair(self, first: Route, second: Route) -> _Suspect | None:
        rules = (first.rule, second.rule)
        ranked = {(first.rule.name, second.rule.name), (second.rule.name, first.rule.name)}
        if not ranked.isdisjoint(self._theory.overrides):
            return None
        first, second = (self._search.renamed(each) for each in (first, second))
        one, other = first.head.atom, second.head.atom
        differ: Conditions = ()
        if first.head.form is second.head.form:
            differ = (Comparison("!=", one.args[-1], other.args[-1]),)
            one, other = (Atom(each.predicate, each.args[:-1]) for each in (one, other))
        if (same := unify(one, other)) is None:
            return None
        conditions = substitute_all((*differ, *first.conditions, *second.conditions), same)
        says = tuple(
            Literal(substitute_atom(r.head.atom, same), r.head.form) for r in (first, second)
        )
        return _Suspect(rules, conditions, tuple(each.atom for each in says), says)

    def shown(self, suspect: _Suspect) -> Finding | None:
        start = self._theory.usual_case
        if not suspect.rules:  # it is the very thing that no situation allows
            usual, exempt = start.domains, suspect.atoms[0].predicate
            start = replace(start, domains=lambda a: None if a.predicate == exempt else usual(a))
        with suppress(Undecided):
            explanations = self._search.explanations(suspect.conditions, start)
            for explanation in islice(explanations, _MOST_EXPLANATIONS):
                is_by_rules = suspect.says or explanation.rules
                if is_by_rules and (finding := self._run(suspect, explanation)):
                    return finding
        return None

    def _run(self, suspect: _Suspect, explanation: Hypothesis) -> Finding | None:
        individuals = made_up_names(self._theory.words)
        name = next(made_up_names(self._theory.words))
        for stated, values in islice(
            witnesses(self._theory, explanation, suspect.atoms, individuals), _MOST_RUNS
        ):
            atoms = [substitute_atom(atom, values) for atom in suspect.atoms]
            rules = suspect.rules if suspect.says else (*suspect.rules, *explanation.rules)
            if (atom := self._contradicted(name, stated, atoms, suspect)) is None:
                continue
            for each in stated if 1 < len(stated) <= _MOST_FACTS_WEIGHED else ():
                fewer = tuple(other for other in stated if other != each)
                if self._contradicted(name, fewer, [atom], suspect):
                    stated = fewer
            case = Case(name, stated)
            says = substitute_all(suspect.says, values)
            return Finding(
                "contradiction",
                tuple(dict.fromkeys(rules)),
                _message(rules, says, atom, case),
                case,
                atom,
            )
        return None

    def _contradicted(
        self, name: str, stated: CaseFacts, atoms: list[Atom], suspect: _Suspect
    ) -> Atom | None:
        reasoner = self._reasoner
        case: list[Statement] = [Subject(name), *stated]
        reasoner.open_case(case)
        for atom in atoms:
            if not atom.variables() and reasoner.belief(atom).status == "contradiction":
                traces = (reasoner.trace(each) for each in atoms if not each.variables())
                firing = {s.statement for trace in traces for s in trace.supports if s.fires}
                if not suspect.says or firing.issuperset(suspect.rules):
                    return atom
        return None


def _may_differ(first: Literal, second: Literal) -> bool:
    one, other = first.atom.args[-1], second.atom.args[-1]
    return first.form is Form.TRUE and (one != other or isinstance(one, Variable))


def _message(rules: tuple[Rule, ...], says: Conditions, atom: Atom, case: Case) -> str:
    given = given_in(case)
    if not says:
        return f"{names(rules)} cannot all hold: {given}, {atom} is a contradiction"
    if rules[0] == rules[1]:
        return f"{names(rules)} can contradict itself: {given}, it concludes {listed(says)}"
    return f"{names(rules)} can contradict each other: {given}, they conclude {listed(says)}"
