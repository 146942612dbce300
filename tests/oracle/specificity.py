"""Which of two rules speaks of the narrower class."""

from datetime import date, timedelta
from functools import cache
from itertools import combinations

from kbedit.language.syntax.terms import (
    Assignment,
    Comparison,
    Form,
    Literal,
    ScoreTest,
    Variable,
)
from tests.oracle.conditions import OPERATORS, OPPOSITE, passes, plain_ways, substitute

# Enough values to tell apart the comparisons in the tests' bases.
_NUMBERS = (-3, -1, *(n / 4 for n in range(19)), 6, 14, 15, 52, 53, 100, 101)
_TOTALS = [n / 4 for n in range(-40, 80)]
_PROBES = (
    "a name",
    "another",
    *_NUMBERS,
    0.1,
    0.2,
    0.3,
    *(str(date(2026, 3, 1) + timedelta(days)) for days in range(-4, 5)),
)


class Specificity:
    """The `evidenced` predicates follow only by certain rules."""

    def __init__(self, claims, attributes, evidenced=frozenset()):
        self._attributes = attributes
        self._evidenced = evidenced
        self._usual = [
            (way, Literal(conclusion.atom, form), claim.kind == "certain")
            for claim in claims
            if claim.is_plain_rule and claim.rule.premises and not claim.origin
            for conclusion in claim.rule.conclusions
            for form, share in (
                (conclusion.form, claim.low),
                (OPPOSITE[conclusion.form], 1 - claim.high),
            )
            if share > 0.5
            for way in _ways(claim.rule.premises)
        ]
        self.concluded = {conclusion.atom.predicate for _, conclusion, _ in self._usual}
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
        for way in plain_ways(assumed):
            for given, values in _examples(way, self._attributes):
                held = {part for part in given if isinstance(part, Literal)}
                held |= self._last_values(held)
                for is_strict in (True, False) if self._evidenced else (False,):
                    while new := {
                        substitute(conclusion, binding)
                        for premises, conclusion, is_certain in self._usual
                        if (
                            is_certain
                            if is_strict
                            else conclusion.atom.predicate not in self._evidenced
                        )
                        for binding in self._proofs(premises, held, given, {})
                    }.difference(held):
                        held |= new
                start = {v: values.get(v, v) for v in fixed}
                if not any(self._proofs(way, held, given, start) for way in _ways(wanted)):
                    return False
        return True

    def _last_values(self, held):
        """Of closed lists, where all the other values are denied."""
        questions = {self._attributes.question(a) for a, form in held if form is Form.FALSE}
        left = (
            [atom for atom in question.listed() if Literal(atom, Form.FALSE) not in held]
            for question in questions
            if question.is_closed
        )
        return {Literal(atoms[0]) for atoms in left if len(atoms) == 1}

    def _atoms(self, wanted, held):
        """Those that have the literal's form. One value of an attribute denies the others."""
        forms = (Form.TRUE, Form.FALSE, Form.KNOWN) if wanted.form is Form.KNOWN else (wanted.form,)
        yield from (atom for atom, form in held if form in forms)
        for atom in (a for a, form in held if form is Form.TRUE and Form.FALSE in forms):
            question = self._attributes.question(atom)
            if question.is_attribute and atom.predicate == wanted.atom.predicate:
                value = wanted.atom.args[-1]
                others = (
                    question.listed() if isinstance(value, Variable) else [question.atom(value)]
                )
                yield from (other for other in others if other != atom)

    def _proofs(self, conditions, held, given, fixed):
        bindings = [fixed]
        for part in conditions:
            if isinstance(part, Literal):
                atoms = list(self._atoms(part, held))
            elif isinstance(part, ScoreTest):
                test = OPERATORS[part.operator]
                tested = (t for t in given if isinstance(t, ScoreTest))
                atoms = [
                    t.atom
                    for t in tested
                    if all(test(n, part.threshold) for n in _totals(given, t.atom))
                ]
            else:
                continue
            matches = (_match(part.atom, atom, binding) for binding in bindings for atom in atoms)
            bindings = [binding for binding in matches if binding is not None]
        wanted = [c for c in conditions if isinstance(c, Comparison)]
        tests = ([substitute(c, b) for c in wanted] for b in bindings)
        return [
            binding
            for binding, own in zip(bindings, tests, strict=True)
            if all(not test.variables() and passes(test) for test in own)
        ]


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


def _totals(given, atom):
    tests = [t for t in given if isinstance(t, ScoreTest) and t.atom == atom]
    return [n for n in _TOTALS if all(OPERATORS[t.operator](n, t.threshold) for t in tests)]


def rival_criteria(score, attributes):
    """The pairs of places of criteria that can each be met, but never together."""

    def can_hold(conditions):
        return any(next(_examples(way, attributes), None) for way in plain_ways(conditions))

    own = [
        [
            substitute(
                c, {v: Variable(f"{n} {v.name}") for v in c.variables() if v not in score.head.args}
            )
            for c in each.conditions
        ]
        for n, each in enumerate(score.criteria)
    ]
    possible = [n for n, each in enumerate(own) if can_hold(each)]
    return frozenset((a, b) for a, b in combinations(possible, 2) if not can_hold(own[a] + own[b]))


def _examples(way, attributes):
    """Yield the conjunction with every choice of values that lets it hold, and those values.

    Only readings and what is compared get values. Other variables stay as they are.
    """
    way = _with_formulas(way)
    atoms = [c.atom for c in way if isinstance(c, Literal) and c.form is Form.TRUE]
    readings = [a.args[-1] for a in atoms if attributes.question(a).is_attribute]
    compared = [v for c in way if isinstance(c, Comparison) for v in c.variables()]
    variables = [v for v in dict.fromkeys([*readings, *compared]) if isinstance(v, Variable)]
    listed = [each.args[-1] for a in atoms for each in attributes.question(a).listed()]
    named = [s for c in way if isinstance(c, Comparison) for s in c[1:] if isinstance(s, str)]

    def extend(conditions, binding, left):
        if not _is_consistent(conditions, attributes, left):
            return
        if not left:
            yield conditions, binding
        for value in dict.fromkeys([*_PROBES, *listed, *named]) if left else ():
            step = {left[0]: value}
            yield from extend([substitute(c, step) for c in conditions], binding | step, left[1:])

    return extend(way, {}, variables)


def _is_consistent(conditions, attributes, open_variables):
    """By those of the conditions that have all their values."""
    ready = [c for c in conditions if set(c.variables()).isdisjoint(open_variables)]
    held = {c for c in ready if isinstance(c, Literal)}
    for atom, form in held:
        question = attributes.question(atom)
        forms = {each.form for each in held if each.atom == atom}
        if {Form.TRUE, Form.FALSE} <= forms or (Form.UNKNOWN in forms and len(forms) > 1):
            return False
        if question.is_attribute and form is Form.TRUE:
            others = (o for o in held if o.atom != atom and attributes.question(o.atom) == question)
            if any(other.form in (Form.TRUE, Form.UNKNOWN) for other in others):
                return False
            if not question.domain.allows(atom.args[-1]):
                return False
        if question.is_closed and all(Literal(a, Form.FALSE) in held for a in question.listed()):
            return False
    tests = (c for c in ready if isinstance(c, Comparison))
    scores = (c.atom for c in ready if isinstance(c, ScoreTest))
    return all(map(passes, tests)) and all(_totals(ready, atom) for atom in scores)
