"""Which rule silences which: explicit overrides and reference classes."""

from functools import cache
from itertools import permutations, product

import networkx

from kbedit.language.syntax.statements import Override
from kbedit.language.syntax.terms import Arithmetic, Form, Literal, Variable
from tests.oracle.claims import settings_of
from tests.oracle.grounding import OPPOSITE, comparisons_in, literals_in, passes, substitute

ROUNDING = 1e-12
# Enough values to tell apart the comparisons in the tests' bases.
_PROBES = ("a name", "another", *(n / 2 for n in range(-2, 12)), 14, 15, 52, 53, 100, 101)


class OpenQuestionError(Exception):
    """The semantics leave this base's meaning to the implementation."""


def range_for_atom(claim):
    if claim.rule.conclusions[0].form is Form.FALSE:
        return 1 - claim.high, 1 - claim.low
    return claim.low, claim.high


def too_vague(claim, other):
    low, high = range_for_atom(claim)
    other_low, other_high = range_for_atom(other)
    wider = high - low > other_high - other_low + ROUNDING
    middle = (other_low + other_high) / 2
    return claim.kind == "counted" and wider and low - ROUNDING <= middle <= high + ROUNDING


class Precedence:
    def __init__(self, statements, claims):
        self.by_classes = settings_of(statements)["combine"] == "classes"
        names = {claim.rule.name for claim in claims}
        self._explicit = networkx.DiGraph(
            (s.winner, s.loser)
            for s in statements
            if isinstance(s, Override) and {s.winner, s.loser} <= names
        )
        self._usual = [
            (claim.rule.premises, Literal(conclusion.atom, form))
            for claim in claims
            if not claim.is_fact and not claim.is_clause
            for conclusion in claim.rule.conclusions
            for form, share in (
                (conclusion.form, claim.low),
                (OPPOSITE[conclusion.form], 1 - claim.high),
            )
            if share > 0.5
        ]
        self._more_specific = cache(self._compare)

    def contests(self, rules, looping):
        """Two rounds of {(winner, loser): reason}. `looping` rules rest on their conclusion."""
        first, second = {}, {}
        for winner, loser in permutations(rules, 2):
            if self._explicit.has_edge(winner.rule.name, loser.rule.name):
                first[winner, loser] = "overrides"
            elif self._explicit.has_edge(loser.rule.name, winner.rule.name):
                continue
            elif self.by_classes and winner not in looping and loser.kind != "certain":
                if winner.kind == "certain":
                    first[winner, loser] = "certain"
                elif self._more_specific(winner, loser) and not too_vague(winner, loser):
                    first[winner, loser] = "specific"
                elif too_vague(loser, winner) and (
                    winner.kind == "counted" or self._more_specific(loser, winner)
                ):
                    second[winner, loser] = "vague"
        self._refuse_long_cycles([*first, *second])
        return first, second

    def _refuse_long_cycles(self, pairs):
        graph = self._explicit.copy()
        graph.add_edges_from((a.rule.name or a, b.rule.name or b) for a, b in pairs)
        for cycle in networkx.strongly_connected_components(graph):
            if self._explicit.subgraph(cycle).number_of_edges():
                raise OpenQuestionError("which automatic override of a long cycle is dropped")

    def _compare(self, specific, general):
        own, other = _renamed(specific.rule, "s"), _renamed(general.rule, "g")
        unifier = _unify(own[0].atom.args, other[0].atom.args)
        own_premises = [substitute(premise, unifier) for premise in own[1:]]
        other_premises = [substitute(premise, unifier) for premise in other[1:]]
        fixed = {v: v for v in substitute(own[0], unifier).variables()}
        if not self._follow(own_premises, other_premises, fixed):
            return False
        if not self._follow(other_premises, own_premises, fixed):
            return True
        narrow, wide = own[0].atom, other[0].atom
        return _match(wide, narrow, {}) is not None and _match(narrow, wide, {}) is None

    def _follow(self, assumed, wanted, fixed):
        """The variables of `assumed` stand for individuals of whom nothing else is known."""
        held, given = set(literals_in(assumed)), comparisons_in(assumed)
        while new := {
            substitute(conclusion, binding)
            for premises, conclusion in self._usual
            for binding in _proofs(premises, held, given, {})
        }.difference(held):
            held |= new
        return bool(_proofs(wanted, held, given, fixed))


def _renamed(rule, prefix):
    names = {variable: Variable(f"{prefix} {variable.name}") for variable in rule.variables()}
    return [substitute(part, names) for part in (*rule.conclusions, *rule.premises)]


def _unify(args, other_args):
    """For conclusions that are known to share an instance."""
    unifier = {}
    for pair in zip(args, other_args, strict=True):
        one, other = (substitute(term, unifier) for term in pair)
        step = {one: other} if isinstance(one, Variable) else {other: one}
        unifier = {old: substitute(new, step) for old, new in unifier.items()} | step
    return unifier


def _match(pattern, atom, binding):
    if (pattern.predicate, len(pattern.args)) != (atom.predicate, len(atom.args)):
        return None
    binding = dict(binding)
    for wanted, found in zip(pattern.args, atom.args, strict=True):
        if (binding.setdefault(wanted, found) if isinstance(wanted, Variable) else wanted) != found:
            return None
    return binding


def _proofs(conditions, held, given, fixed):
    bindings = [fixed]
    for pattern, form in literals_in(conditions):
        forms = (Form.TRUE, Form.FALSE, form) if form is Form.KNOWN else (form,)
        atoms = [literal.atom for literal in held if literal.form in forms]
        matches = (_match(pattern, atom, binding) for binding in bindings for atom in atoms)
        bindings = [binding for binding in matches if binding is not None]
    return [
        binding
        for binding in bindings
        if all(_implied(substitute(c, binding), given) for c in comparisons_in(conditions))
    ]


def _implied(comparison, given):
    """Thresholds imply one another, but arithmetic is matched only to the letter."""
    if comparison in given or not _is_threshold(comparison):
        return comparison in given or (not comparison.variables() and passes(comparison))
    given = filter(_is_threshold, given)
    variables = list(set(comparison.variables()))
    given = [other for other in given if set(other.variables()) <= set(variables)]
    names = [side for side in (comparison.left, comparison.right) if isinstance(side, str)]
    for values in product([*_PROBES, *names], repeat=len(variables)):
        binding = dict(zip(variables, values, strict=True))
        allowed = all(passes(substitute(other, binding)) for other in given)
        if allowed and not passes(substitute(comparison, binding)):
            return False
    return True


def _is_threshold(comparison):
    return not any(isinstance(side, Arithmetic) for side in (comparison.left, comparison.right))
