"""Rules that add nothing, or never have a say, because of others."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress

from kbedit.conditions.inequalities import Undecided
from kbedit.conditions.situation import Situation
from kbedit.conditions.unification import Substitution, match
from kbedit.language.syntax.canonical import canonical_key
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute, substitute_all
from kbedit.language.syntax.terms import Form, Literal, signature
from kbedit.maintenance.logic.entailment import Prover, situations_of
from kbedit.maintenance.logic.overlaps import Overlaps
from kbedit.maintenance.logic.theory import Route, Theory
from kbedit.maintenance.review.findings import Finding, names


def redundant_rules(theory: Theory, dead: Collection[Rule]) -> Iterator[Finding]:
    """Yield rules that can all go together: none is found redundant by another of them."""
    prover = Prover(theory)
    groups: defaultdict[object, list[Route]] = defaultdict(list)
    for rule in theory.rules:
        if len(rule.conclusions) == 1 and rule not in dead and not rule.is_otherwise:
            head = theory.sure_conclusion(rule) or rule.conclusions[0]
            groups[signature(head.atom)].append(Route(rule, head, theory.premises[rule]))
    for done, routes in enumerate(groups.values()):
        theory.report("Looking for redundant rules", done, len(groups))
        yield from _Group(theory, prover, routes).findings()
    yield from _copies(theory, prover.left_out.union(dead))


class _Group:
    """The rules for one predicate."""

    def __init__(self, theory: Theory, prover: Prover, routes: list[Route]) -> None:
        self._theory, self._prover, self._routes = theory, prover, routes
        self._winners = {winner for winner, _ in theory.overrides}
        losers = {loser for _, loser in theory.overrides}
        self._strong = [
            route
            for route in routes
            if route.rule.name in self._winners
            or (route.rule.strength.is_certain and route.rule.name not in losers)
        ]

    def findings(self) -> Iterator[Finding]:
        if not self._strong:
            return
        theory = self._theory
        boxes = {r.rule: theory.box_of(r.conditions, r.head.atom.args) or {} for r in self._routes}
        overlaps = Overlaps([boxes[route.rule] for route in self._strong])
        for route in reversed(self._routes):  # of two that say the same, the first one stays
            theory.tick()
            if self._may_go(route):
                near = overlaps.meeting(boxes[route.rule]).nonzero()[0].tolist()
                self._prover.left_out.add(route.rule)
                if finding := self._finding(route, [self._strong[at] for at in near]):
                    yield finding
                else:
                    self._prover.left_out.remove(route.rule)

    def _may_go(self, route: Route) -> bool:
        rule = route.rule
        if rule.name in self._winners or rule.is_base_rate:
            return False
        # On a loop, an override may be dropped.
        return rule.strength.is_certain or not any(
            self._theory.are_on_a_loop(atom, route.head.atom)
            for atom in atoms_in(rule.conditions())
        )

    def _finding(self, route: Route, others: list[Route]) -> Finding | None:
        causes: list[Route] = []
        chain: list[Rule] = []
        with suppress(Undecided):
            for situation, terms in situations_of(self._theory, route.rule):
                if (found := self._cover(route, situation, terms, others)) is None:
                    return None
                causes.append(found[0])
                chain += found[1]
            if causes:
                rules = tuple(dict.fromkeys([route.rule, *(each.rule for each in causes), *chain]))
                return Finding("redundant", rules, self._message(route, causes, rules))
        return None

    def _cover(
        self, route: Route, situation: Situation, terms: Substitution, others: list[Route]
    ) -> tuple[Route, tuple[Rule, ...]] | None:
        """Return a rule that applies wherever this one does and displaces it, and any it needs."""
        head, reach = substitute(route.head, terms), self._prover.within_reach(situation)
        exceptions = {substitute_all(each, terms) for each in route.rule.exceptions}
        for other in others:
            if (
                self._prover.may_hold(other.conditions, reach)
                and (start := match(other.head.atom, head.atom)) is not None
                and other.rule not in self._prover.left_out
                and self._displaces(other, route, head)
                and (proof := self._prover.prove(other.conditions, situation, start))
                and exceptions.issuperset(
                    substitute_all(each, proof.bindings) for each in other.rule.exceptions
                )
            ):
                return other, proof.rules
        return None

    def _displaces(self, other: Route, route: Route, head: Literal) -> bool:
        overrides = self._theory.overrides
        is_named = (other.rule.name, route.rule.name) in overrides
        if is_named and len(self._routes) == 2:
            return True
        # An overridden rule may still override a third, unless the winner settles the matter.
        if not other.rule.strength.is_certain or any(other.rule.name == b for _, b in overrides):
            return False
        if other.head.form is Form.FALSE and self._theory.any_case.domains(head.atom):
            return route.rule.strength.is_certain and head.form is Form.FALSE
        if is_named or route.rule.strength.is_certain:
            return is_named or other.head.form is head.form
        # By Dempster's rule alone, evidence against a certain rule still shows as conflict.
        is_one_sided = other.head.form is head.form and self._theory.range_of(route.rule).high == 1
        return is_one_sided or self._theory.reasoner.settings.combine == "classes"

    def _message(self, route: Route, causes: list[Route], rules: tuple[Rule, ...]) -> str:
        name, direct = names(rules[:1]), [each.rule for each in causes]
        further = [each for each in rules[1:] if each not in direct]
        by = names(direct) + (f" (through {names(further)})" if further else "")
        if route.rule.strength.is_certain and all(
            each.rule.strength.is_certain and each.head.form is route.head.form for each in causes
        ):
            return f"{name} adds nothing: wherever it applies, the same follows from {by}"
        return f"{name} never has a say: wherever it applies, it is overridden by {by}"


def _copies(theory: Theory, left_out: Collection[Rule]) -> Iterator[Finding]:
    """Yield the uncertain rules that differ in their names alone."""
    first: dict[object, Rule] = {}
    for rule in theory.rules:
        theory.tick()
        if rule not in left_out and not rule.strength.is_certain:
            key = canonical_key(rule.with_name(None)), theory.reasoner.standing(rule)
            if (original := first.setdefault(key, rule)) is not rule:
                effect = "adds nothing" if theory.is_rate(rule) else "counts its evidence again"
                message = f"{names([rule])} is {names([original])} by another name, and {effect}"
                yield Finding("redundant", (rule, original), message)
