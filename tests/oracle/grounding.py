"""Every ground instance, found by trying every constant that could fit for every variable."""

from collections import defaultdict
from fractions import Fraction
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from kbedit.language.syntax.conditions import flattened
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Subject
from kbedit.language.syntax.terms import (
    Assignment,
    AtLeast,
    Comparison,
    Form,
    Literal,
    ScoreTest,
    Variable,
)
from tests.oracle.attributes import OTHER
from tests.oracle.claims import Claim
from tests.oracle.conditions import (
    OPPOSITE,
    Count,
    Total,
    computed,
    literals_read,
    may_hold,
    negated,
    passes,
    plain_ways,
    substitute,
)
from tests.oracle.specificity import rival_criteria


class Instance(NamedTuple):
    """A source as one atom meets it. A clause is one source that several atoms meet."""

    source: tuple
    claim: Claim
    conclusion: Literal
    premises: tuple = ()
    exceptions: tuple = ()
    others_fail: tuple = ()  # needed only to speak for one of several alternatives

    def literals(self):
        excepted = [part for exception in self.exceptions for part in exception]
        return list(literals_read((*self.premises, *excepted, *self.others_fail)))

    def siblings(self):
        """How it reads the other atoms that its clause bears on."""
        if self.claim.rule.conclusions:
            return self.others_fail
        return tuple(p for p in self.premises if isinstance(p, Literal) and p.form in OPPOSITE)


class Grounding:
    """Leaves out what reads an atom that nothing bears on, since that can never apply."""

    def __init__(self, statements, claims, attributes):
        self._attributes = attributes
        self._claims = claims
        self._rivals = cache(partial(rival_criteria, attributes=attributes))
        self._scores = {s.head.predicate: s for s in statements if isinstance(s, Score)}
        self._subjects = [s.individual for s in statements if isinstance(s, Subject)]
        self.values = defaultdict(dict)  # question -> its atoms
        self._seen_at = defaultdict(dict)  # (predicate, arity, place) -> constants
        size, every = -1, {}
        while size != len(every):
            size = len(every)
            every = dict.fromkeys(i for claim in claims for i in self._instances(claim))
            for instance in every:
                self._mention(instance.conclusion.atom)
        self.instances = defaultdict(list)
        for instance in every:
            self.instances[attributes.question(instance.conclusion.atom)].append(instance)

    def atoms(self, question):
        """With one more for all the values of an open attribute that nothing mentions."""
        is_open = question.is_attribute and not question.is_closed
        return [*self.values[question], *[question.atom(OTHER)] * is_open]

    def _mention(self, mentioned):
        question = self._attributes.question(mentioned)
        for atom in (*question.listed(), mentioned):
            self.values[question][atom] = None
            for place, arg in enumerate(atom.args):
                self._seen_at[atom.predicate, len(atom.args), place][arg] = None

    def _may_hold(self, literal):
        question = self._attributes.question(literal.atom)
        atoms = self.values.get(question, ())
        if literal.form is Form.TRUE:
            return literal.atom in atoms
        return bool(atoms) or literal.form is Form.UNKNOWN

    def _candidates(self, variable, conditions):
        """The constants that are mentioned where these conditions look for the variable."""
        found = {}
        for part in flattened(conditions):
            if isinstance(part, Literal | ScoreTest):
                for place, arg in enumerate(part.atom.args):
                    if arg == variable and isinstance(part, Literal):
                        found |= self._seen_at[part.atom.predicate, len(part.atom.args), place]
                    elif arg == variable:
                        score = self._scores[part.atom.predicate]
                        found |= self._candidates(score.head.args[place], score.conditions())
                        found |= dict.fromkeys(self._subjects)
        return found

    def _groundings(self, conditions, binding, wanted=()):
        """Yields (binding, conjunction). Variables inside an option are its own unless wanted."""
        outer = [v for c in conditions if not isinstance(c, AtLeast) for v in c.variables()]
        assigned = {c.variable: c.expression for c in conditions if isinstance(c, Assignment)}
        free = [v for v in dict.fromkeys([*outer, *wanted]) if v not in binding | assigned]
        for values in product(*(self._candidates(v, conditions) for v in free)):
            extended = binding | dict(zip(free, values, strict=True))
            for _, (variable, expression) in product(assigned, assigned.items()):
                known = substitute(expression, extended)
                if not Comparison("=", known, known).variables():
                    extended[variable] = computed(known)
            tests = (substitute(c, extended) for c in conditions if isinstance(c, Comparison))
            if None in extended.values() or not all(map(passes, tests)):
                continue
            parts = (c for c in conditions if not isinstance(c, Comparison | Assignment))
            ground = tuple(self._ground(part, extended) for part in parts)
            if may_hold(ground, self._may_hold):
                yield extended, ground

    def _ways(self, conditions, binding):
        return tuple(dict.fromkeys(way for _, way in self._groundings(conditions, binding)))

    def _ground(self, part, binding):
        if isinstance(part, Literal):
            return substitute(part, binding)
        if isinstance(part, AtLeast):
            return Count(part.count, tuple(self._ways(option, binding) for option in part.options))
        score = self._scores[part.atom.predicate]
        own = dict(zip(score.head.args, substitute(part.atom, binding).args, strict=True))
        criteria = tuple(
            (
                Fraction(str(criterion.points)),
                Count(1, (self._ways(criterion.conditions, own),)),
                Count(1, (self._refutations(criterion.conditions, own),)),
            )
            for criterion in score.criteria
        )
        return Total(part.operator, Fraction(str(part.threshold)), criteria, self._rivals(score))

    def _refutations(self, conditions, binding):
        """The conjunctions, any of which shows that the conditions cannot be met."""
        found = []
        for part in (substitute(condition, binding) for condition in conditions):
            if isinstance(part, AtLeast):
                options = tuple(self._refutations(option, binding) for option in part.options)
                found.append((Count(len(options) - part.count + 1, options),))
            elif isinstance(part, Assignment):
                if isinstance(part.variable, Variable) and len(part.variables()) == 1:
                    value = {part.variable: computed(part.expression)}
                    if None not in value.values():
                        found += self._refutations(conditions, binding | value)
            elif isinstance(part, Comparison):
                found += [()] * (not part.variables() and not passes(part))
            elif not part.variables():
                denials = OPPOSITE | {Form.UNKNOWN: Form.KNOWN}
                found += [(Literal(part.atom, denials[part.form]),)] if part.form in denials else []
            elif part.form is Form.TRUE:
                question = self._attributes.question(part.atom)
                for atom in self.values.get(question, ()):
                    rest = self._refutations(
                        conditions, binding | {part.atom.args[-1]: atom.args[-1]}
                    )
                    found += [(Literal(atom), *way) for way in rest]
        return tuple(dict.fromkeys(found))

    def _instances(self, claim):
        rule = claim.rule
        if claim.origin and claim.origin.family:
            yield from self._open_instances(claim)
        elif not rule.premises:
            [conclusion] = rule.conclusions
            for binding in self._individuals(conclusion.atom):
                ground = substitute(conclusion, binding)
                yield Instance((claim, ground), claim, ground)
        elif rule.conclusions:
            for binding, premises in self._groundings(rule.premises, {}, rule.variables()):
                conclusions = [substitute(conclusion, binding) for conclusion in rule.conclusions]
                grounds = frozenset(premises) if claim.by_classes else tuple(binding.values())
                source = (claim, (grounds, frozenset(conclusions)))
                exceptions = self._exceptions(rule, binding)
                for conclusion in conclusions:
                    others = tuple(negated(other) for other in conclusions if other != conclusion)
                    yield Instance(source, claim, conclusion, premises, exceptions, others)
        else:
            for way in plain_ways(rule.premises):
                for denied in way:
                    if isinstance(denied, Literal) and denied.form in OPPOSITE:
                        yield from self._denials(claim, way, denied)

    def _open_instances(self, claim):
        """It applies wherever its family's context holds, and it is not refuted."""
        context, [conclusion] = claim.origin.rate.rule.premises, claim.rule.conclusions
        for start in self._individuals(conclusion.atom):
            for binding, premises in self._groundings(context, start):
                ground = substitute(conclusion, binding)
                exceptions = self._exceptions(claim.rule, binding)
                yield Instance((claim, ground), claim, ground, premises, exceptions)

    def _denials(self, claim, way, denied):
        """A constraint that does not say which atom it denies speaks only of those mentioned."""
        rest = [part for part in way if part != denied]
        named = {v for part in rest if not isinstance(part, Comparison) for v in part.variables()}
        open_ = [v for v in dict.fromkeys(denied.variables()) if v not in named]
        for values in product(*(self._candidates(v, [denied]) for v in open_)):
            start = dict(zip(open_, values, strict=True))
            for binding, premises in self._groundings(rest, start, denied.variables()):
                ground = substitute(denied, binding)
                if not open_ or self._may_hold(Literal(ground.atom)):
                    source = (claim, frozenset((*premises, ground)))  # mirror images are one
                    if any(isinstance(part, AtLeast) for part in claim.rule.premises):
                        source = (claim, tuple(binding[v] for v in claim.rule.variables()))
                    others = tuple(part for part in premises if part != ground)
                    exceptions = self._exceptions(claim.rule, binding)
                    yield Instance(source, claim, negated(ground), others, exceptions)

    def _exceptions(self, rule, binding):
        return tuple(way for each in rule.exceptions for way in self._ways(each, binding))

    def _individuals(self, atom):
        """Those that are mentioned where some rule for this conclusion would look."""
        variables = list(dict.fromkeys(atom.variables()))
        found = {variable: dict.fromkeys(self._subjects) for variable in variables}
        for claim in self._claims if variables else ():
            for head, _ in claim.rule.conclusions:
                if (head.predicate, len(head.args)) == (atom.predicate, len(atom.args)):
                    for own, other in zip(atom.args, head.args, strict=True):
                        if own in found and isinstance(other, Variable):
                            found[own] |= self._candidates(other, claim.rule.conditions())
        return [dict(zip(variables, values, strict=True)) for values in product(*found.values())]
