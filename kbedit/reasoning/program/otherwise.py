"""`otherwise` as helper rules, which conclude that every rule for something is ruled out.

A rule is ruled out where a premise is refuted or an exception holds. It is also ruled out where a
premise that is no input does not hold, and every rule that could make it hold is ruled out in turn.
Nothing is assumed, so rules that wait for each other in a loop stay open.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from kbedit.conditions.alternatives import normal_form
from kbedit.conditions.comparisons import failing
from kbedit.conditions.domains import Domains
from kbedit.conditions.scores import Refutation, Refuter
from kbedit.conditions.unification import match
from kbedit.language.syntax.conditions import atoms_in, bound_by, tests_in, variables_in
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.substitution import substitute, substitute_all
from kbedit.language.syntax.terms import (
    Atom,
    Comparison,
    Condition,
    Conditions,
    Form,
    Literal,
    Signature,
    Term,
    Variable,
    signature,
)
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.reasoning.program.compiled_rules import CompiledRule, DirectedRule, helper_atom
from kbedit.reasoning.program.helper_rules import (
    Conjunction,
    Definition,
    domain_rule,
    refuting_rules,
    tally,
)
from kbedit.reasoning.program.implicit_rules import ImplicitRule
from kbedit.reasoning.program.kinds import Constraint, Target, population
from kbedit.walks import components


class Blocker(NamedTuple):
    """A rule that must be ruled out, written with the variables of its target."""

    rule: DirectedRule
    conditions: Conditions  # its premises, and the parts of its exceptions
    ruled_out: Atom
    refutation: Refutation


class RulingOut:
    """The definitions that the `otherwise` statements among some rules need."""

    def __init__(
        self, rules: Iterable[DirectedRule], statements: Collection[Statement], domains: Domains
    ) -> None:
        self.definitions: list[tuple[Definition, CompiledRule]] = []
        # By the predicate of each target's helper atom.
        self.blockers: dict[str, list[Blocker]] = {}
        self._statements, self._domains = statements, domains
        self._premises: dict[str, tuple[Literal, list[Variable]]] = {}
        # The rates about anyone, which are the reference where a predicate has no base rate.
        self.references: defaultdict[Signature, list[DirectedRule]] = defaultdict(list)
        self._concluding: defaultdict[Signature, list[DirectedRule]] = defaultdict(list)
        self._awaiting: defaultdict[Signature, list[tuple[DirectedRule, list[DirectedRule]]]]
        self._awaiting = defaultdict(list)
        self._due: list[tuple[Target, list[DirectedRule], CompiledRule]] = []
        rules = list(rules)
        self.statements = [rule for rule in rules if rule.is_otherwise]
        if not self.statements:
            return
        for rule in sorted(rules, key=lambda each: each.order):
            if not isinstance(rule.compiled.rule, ImplicitRule):
                self._concluding[signature(rule.conclusion)].append(rule)
        for own in sorted(self.statements, key=lambda each: each.order):
            target, atom = Target.of_otherwise(_written(own), own.attribute is not None)
            context = [Literal(population(own.head, own.head))] * bool(atom.args)
            others = self._concluding[signature(own.conclusion)]
            awaited = [rule for rule in others if _blocks(rule, own)]
            self._awaiting[signature(own.head)].append((own, awaited))
            self._want(target, atom, tuple(context), awaited, own)
            is_general = len(atom.args) == len(own.head.args)
            if own.compiled.is_rate and is_general and all(rule.premises for rule in others):
                self.references[signature(own.head)].append(own)
        for each in self._due:
            self._define(*each)

    def premise_of(self, exhausted: Atom) -> Literal | None:
        """Return the premise that lapses where this helper atom holds, if it is about one."""
        if (premise := self._premises.get(exhausted.predicate)) is None:
            return None
        literal, variables = premise
        return substitute(literal, dict(zip(variables, exhausted.args, strict=True)))

    def candidates(self, atom: Atom) -> tuple[DirectedRule, ...]:
        """Return each `otherwise` for an atom, and the rules that it may be waiting for."""
        own = self._awaiting.get(signature(atom), ())
        rules = (r for rule, awaited in own if _is_about(rule, atom) for r in (rule, *awaited))
        return tuple(rule for rule in dict.fromkeys(rules) if _is_about(rule, atom))

    def may_hold(self, literal: Literal) -> bool:
        """Tell whether an answer or some rule could make the literal hold."""
        rules = self._concluding.get(signature(literal.atom), [])
        return self._is_input(literal.atom) or any(_may_give(r, literal) for r in rules)

    def _want(
        self,
        target: Target,
        atom: Atom,
        context: Conditions,
        rules: list[DirectedRule],
        origin: DirectedRule,
    ) -> None:
        """Have the target's helper atom decided for the individuals that the context gives."""
        self.definitions.append((domain_rule(_population(atom), context), origin.compiled))
        if atom.predicate not in self.blockers:
            self.blockers[atom.predicate] = []
            self._due.append((target, rules, origin.compiled))

    def _define(self, target: Target, rules: list[DirectedRule], origin: CompiledRule) -> None:
        head = target.exhausted
        members, blockers = _population(head), self.blockers[head.predicate]
        atoms: dict[object, Atom] = {}  # rules with the same conditions are ruled out together
        for rule in rules:
            if (conditions := _conditions_for(rule, target)) is None:
                continue
            refuter = _RuleRefuter(head.variables(), self._domains, self._lapsing(rule, members))
            refutation = refuter.of_rule(*conditions)
            atom = atoms.setdefault(conditions, helper_atom(f"ruled out {len(atoms)}", head))
            blockers.append(Blocker(rule, sum(conditions[1], conditions[0]), atom, refutation))
            found = refuting_rules(Literal(atom), refutation, members)
            self.definitions += ((each, rule.compiled) for each in found)
        terms = ((Literal(atom), 1) for atom in atoms.values())
        self.definitions.append((tally(head, members, terms, len(atoms)), origin))

    def _lapsing(self, reader: DirectedRule, members: Atom) -> "_Lapsing":
        def ways(premise: Literal, given: set[Variable], values: Conditions) -> list[Conditions]:
            rules = self._concluding.get(signature(premise.atom), [])
            if self._is_input(premise.atom) or signature(premise.atom) in self._looping:
                return []
            target, atom = Target.of_premise(premise, given)
            rules = [r for r in rules if _may_give(r, premise) and _conditions_for(r, target)]
            if not all(_written(rule).premises for rule in rules):
                return []  # a base rate or an `otherwise` can always give it
            self._want(target, atom, (Literal(members), *values), rules, reader)
            self._premises[atom.predicate] = premise, atom.variables()
            holds = premise.atom
            if not given.issuperset(premise.variables()):
                holds = helper_atom("some", atom)
                self.definitions.append((Conjunction(Literal(holds), (premise,)), reader.compiled))
            return [(*values, Literal(atom), Literal(holds, Form.UNKNOWN))]

        return ways

    def _is_input(self, atom: Atom) -> bool:
        """Tell whether something other than a rule may settle it, so that it cannot lapse.

        That is assumed of whatever is neither declared nor concluded, even if Consult never asks.
        """
        predicate = self._vocabulary.described(atom)
        is_defined = predicate.declaration or self._vocabulary.usage.of(atom).is_concluded
        return not is_defined or predicate.is_model_variable or predicate.purpose == "input"

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        members = (m for rules in self._concluding.values() for rule in rules for m in rule.members)
        return Vocabulary([*sorted(self._statements, key=str), *map(_written, members)])

    @cached_property
    def _looping(self) -> set[Signature]:
        """The predicates that share a loop with an `otherwise`, whose absence proves nothing."""
        scores = {signature(s.head): s for s in self._statements if isinstance(s, Score)}

        def reads(predicate: Signature) -> Iterator[Signature]:
            if predicate in scores:
                yield from map(signature, atoms_in(scores[predicate].conditions()))
            for rule in self._concluding.get(predicate, ()):
                read = atoms_in([*_written(rule).conditions(), *rule.alternatives])
                yield from map(signature, read)

        heads = {signature(rule.conclusion) for rule in self.statements}
        loops = (each for each in components(sorted(heads), reads) if not heads.isdisjoint(each))
        return {p for each in loops for p in each if len(each) > 1 or p in reads(p)}


# Given a premise, its variables that have values, and what gives those: how it can lapse.
_Lapsing = Callable[[Literal, set[Variable], Conditions], list[Conditions]]


class _RuleRefuter(Refuter):
    def __init__(self, given: Collection[Variable], domains: Domains, lapsing: _Lapsing) -> None:
        super().__init__(given, domains, failing)
        self._lapsing = lapsing

    def of_rule(self, premises: Conditions, exceptions: tuple[Conditions, ...]) -> Refutation:
        found = self.refutation(premises)
        for exception in exceptions:
            shared = [each for each in variables_in(exception) if each in bound_by(premises)]
            known = self.known_values(shared, premises)
            found.ways.extend(tuple(dict.fromkeys((*values, *exception))) for values in known)
        return found

    def refutation(self, conditions: Conditions, around: Conditions = ()) -> Refutation:
        found = super().refutation(conditions, around)
        for premise in normal_form(conditions).literals:
            if premise.form is not Form.UNKNOWN:
                others = tuple(other for other in (*conditions, *around) if other != premise)
                values = self._readings(premise.variables(), others)
                given = bound_by(values).union(self._given)
                found.ways.extend(self._lapsing(premise, given, values))
        return found

    def _readings(self, variables: list[Variable], scope: Conditions) -> Conditions:
        """Return readings that give values to as many of the variables as can have only one.

        Computed values are left out, since a recursive rule could ask about them without end.
        """
        found: Conditions = ()
        for variable in variables:
            ways = self.known_values([variable], scope, found)
            found = next((way for way in ways if not tests_in(way)), found)
        return found


def _population(exhausted: Atom) -> Atom:
    return helper_atom("population", exhausted)


def _written(rule: DirectedRule) -> Rule:
    assert rule.compiled.rule is not None
    return rule.compiled.rule


def _is_about(rule: DirectedRule, atom: Atom) -> bool:
    return match(rule.head, atom) is not None


def _is_for(rule: DirectedRule) -> bool:
    """Tell which side a certain rule takes."""
    return rule.positive == (rule.compiled.strength.stated != (0, 0))


def _blocks(rule: DirectedRule, otherwise: DirectedRule) -> bool:
    """Tell whether the `otherwise` must wait until this rule for its predicate is ruled out."""
    if not _written(rule).premises or isinstance(rule.compiled, Constraint):
        return False
    own = otherwise.compiled.strength
    is_named = not (isinstance(rule.value, Variable) or isinstance(otherwise.value, Variable))
    is_other_value = is_named and rule.value != otherwise.value
    if rule.attribute and rule.is_against and (own.is_rate or is_other_value):
        return otherwise.is_against and not own.is_rate  # between them they could leave no value
    is_certain = own.is_certain and rule.compiled.strength.is_certain
    is_same = is_named and not is_other_value and _is_for(rule) == _is_for(otherwise)
    return not (is_certain and is_same)


def _may_give(rule: DirectedRule, premise: Literal) -> bool:
    """Tell whether it could make the premise hold. Trials can turn an uncertain rule either way."""
    value = premise.atom.args[-1] if rule.attribute else None
    if premise.form is Form.KNOWN or not rule.compiled.strength.is_certain:
        return True
    if isinstance(value, Variable) or isinstance(rule.value, Variable):
        return True
    return (_is_for(rule) == (rule.value == value)) == (premise.form is Form.TRUE)


def _conditions_for(
    rule: DirectedRule, target: Target
) -> tuple[Conditions, tuple[Conditions, ...]] | None:
    """Return the premises and exceptions by which it concludes the target, if it ever can."""
    names: dict[Variable, Term] = {}
    tests: list[Condition] = []
    given = target.exhausted.args
    for own, wanted in zip(rule.head.args, target.atom.args, strict=False):
        if isinstance(wanted, Variable) and wanted not in given:
            continue
        own = names.setdefault(own, wanted) if isinstance(own, Variable) else own
        if own != wanted:
            if not (isinstance(own, Variable) or isinstance(wanted, Variable)):
                return None
            tests.append(Comparison("=", wanted, own))
    # Evidence against alternatives counts against each, whatever holds of the others.
    others = rule.alternatives if rule.compiled.strength.is_certain else ()
    premises = (*substitute_all((*rule.premises, *others), names), *tests)
    return premises, tuple(substitute_all(each, names) for each in _written(rule).exceptions)
