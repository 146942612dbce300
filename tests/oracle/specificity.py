"""Which of two rules speaks of the narrower class."""

from functools import cache
from itertools import product

from kbedit.language.syntax.terms import (
    Arithmetic,
    Assignment,
    Comparison,
    Form,
    Literal,
    ScoreTest,
    Variable,
)
from tests.oracle.conditions import OPERATORS, OPPOSITE, passes, plain_ways, substitute

# Enough values to tell apart the comparisons in the tests' bases.
_NUMBERS = (*(n / 4 for n in range(-12, 28)), 14, 15, 52, 53, 100, 101)
_PROBES = (
    "a name",
    "another",
    *_NUMBERS,
    0.1,
    0.2,
    0.3,
    *(f"2026-03-{day:02}" for day in range(1, 10)),
)


class Specificity:
    def __init__(self, claims, attributes):
        self._attributes = attributes
        self._usual = [
            (way, Literal(conclusion.atom, form))
            for claim in claims
            if claim.is_plain_rule and claim.rule.premises
            for conclusion in claim.rule.conclusions
            for form, share in (
                (conclusion.form, claim.low),
                (OPPOSITE[conclusion.form], 1 - claim.high),
            )
            if share > 0.5
            for way in _ways(claim.rule.premises)
        ]
        self.within = cache(self._within)

    def narrower(self, claim, other):
        return self.within(claim, other) and not self.within(other, claim)

    def same_class(self, claim, other):
        return claim is other or (self.within(claim, other) and self.within(other, claim))

    def _within(self, specific, general):
        if bool(specific.rule.premises) != bool(general.rule.premises):
            return not general.rule.premises
        (narrow, *own), (wide, *other) = self._renamed(specific, "s"), self._renamed(general, "g")
        unifier = _unify(narrow.args, wide.args)
        own, other = ([substitute(part, unifier) for part in side] for side in (own, other))
        fixed = {v: v for v in substitute(narrow, unifier).variables()}
        if not self._follow(own, other, fixed):
            return False
        # On equal premises, the narrower conclusion is the more specific.
        is_wider = _match(narrow, wide, {}) is not None and _match(wide, narrow, {}) is None
        return not (is_wider and self._follow(other, own, fixed))

    def _renamed(self, claim, prefix):
        """Whom it is about, and then its premises."""
        rule = claim.rule
        used = (v for part in (*rule.conclusions, *rule.premises) for v in part.variables())
        names = {variable: Variable(f"{prefix} {variable.name}") for variable in used}
        stem = self._attributes.question(rule.conclusions[0].atom).stem
        return [substitute(part, names) for part in (stem, *rule.premises)]

    def _follow(self, assumed, wanted, fixed):
        """The variables of `assumed` stand for individuals of whom nothing else is known."""
        # A value that is computed for the conclusion must be computed in the same way.
        if any(isinstance(c, Assignment) and c.variable in fixed for c in wanted):
            assumed, wanted = ([*side, *_equations(side)] for side in (assumed, wanted))
        for given in _ways(assumed):
            held = {part for part in given if isinstance(part, Literal)}
            while new := {
                substitute(conclusion, binding)
                for premises, conclusion in self._usual
                for binding in _proofs(premises, held, given, {})
            }.difference(held):
                held |= new
            if not any(_proofs(way, held, given, fixed) for way in _ways(wanted)):
                return False
        return True


def _ways(conditions):
    """Each plain conjunction that meets them."""
    return [_with_formulas(way) for way in plain_ways(conditions)]


def _equations(conditions):
    assigned = (c for c in conditions if isinstance(c, Assignment))
    return [Comparison("=", c.variable, c.expression) for c in assigned]


def _with_formulas(conditions):
    """Comparisons read the formula of a computed value, in the place of its name."""
    formulas = {c.variable: c.expression for c in conditions if isinstance(c, Assignment)}
    for _ in formulas:
        conditions = [
            substitute(c, formulas) if isinstance(c, Comparison) else c for c in conditions
        ]
    return conditions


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
    for part in conditions:
        if isinstance(part, Literal):
            forms = (Form.TRUE, Form.FALSE, part.form) if part.form is Form.KNOWN else (part.form,)
            atoms = [literal.atom for literal in held if literal.form in forms]
        elif isinstance(part, ScoreTest):
            atoms = [t.atom for t in given if isinstance(t, ScoreTest) and _stricter(t, part)]
        else:
            continue
        matches = (_match(part.atom, atom, binding) for binding in bindings for atom in atoms)
        bindings = [binding for binding in matches if binding is not None]
    wanted, known = ([c for c in side if isinstance(c, Comparison)] for side in (conditions, given))
    return [b for b in bindings if all(_implied(substitute(c, b), known) for c in wanted)]


def _stricter(test, other):
    passing = (total for total in _NUMBERS if OPERATORS[test.operator](total, test.threshold))
    return all(OPERATORS[other.operator](total, other.threshold) for total in passing)


def _implied(comparison, given):
    """Thresholds imply one another. A formula is matched to the letter, as one unknown."""
    if comparison in given or not comparison.variables():
        return comparison in given or passes(comparison)
    comparison, *given = map(_as_threshold, (comparison, *given))
    variables = list(set(comparison.variables()))
    given = [other for other in given if set(other.variables()) <= set(variables)]
    names = [side for side in (comparison.left, comparison.right) if isinstance(side, str)]
    for values in product([*_PROBES, *names], repeat=len(variables)):
        binding = dict(zip(variables, values, strict=True))
        allowed = all(passes(substitute(other, binding)) for other in given)
        if allowed and not passes(substitute(comparison, binding)):
            return False
    return True


def _as_threshold(comparison):
    operator, *sides = comparison
    return Comparison(
        operator, *(Variable(repr(s)) if isinstance(s, Arithmetic) else s for s in sides)
    )
