"""The kinds of compiled rule."""

from collections.abc import Container, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.conditions.alternatives import written_cases
from kbedit.language.syntax.conditions import has_options, literals, negate, tests_in
from kbedit.language.syntax.declarations import Choices
from kbedit.language.syntax.statements import CERTAIN, Rule, Strength
from kbedit.language.syntax.substitution import Bindings, substitute, substitute_atom
from kbedit.language.syntax.terms import (
    Atom,
    Condition,
    Conditions,
    Form,
    Literal,
    Signature,
    Term,
    Variable,
    any_atom,
    signature,
)
from kbedit.reasoning.program.compiled_rules import (
    CompiledRule,
    Compound,
    DirectedFact,
    DirectedRule,
    Use,
    attribute_node,
    helper_atom,
    listed,
)
from kbedit.reasoning.program.compounds import lowered

MOST_WAYS_DENIED = 1000
ANYTHING = Variable("any value")


def _ground_premises(premises: Iterable[Condition], bindings: Bindings) -> list[str]:
    return sorted({str(substitute(premise, bindings)) for premise in premises})


class CompiledFact(CompiledRule):
    """The sign, strength and name that any number of facts have in common."""

    settles = True

    def __init__(
        self, positive: bool, strength: Strength = CERTAIN, name: str | None = None
    ) -> None:
        super().__init__(strength, name)
        self.cited_atom: Atom | None = None  # of a named fact, for the adopted rules that cite it
        self.directed = DirectedFact(self, positive)

    @cached_property
    def text(self) -> str:
        return f"{self.name!r} {self.directed.positive} {self.strength}"

    def _instance(self, bindings: Bindings, head: Atom | None) -> object:
        return tuple(head or self.cited_atom or ())


class ValueFact(CompiledFact):
    """What any number of facts about one value of an attribute have in common."""

    def __init__(
        self,
        positive: bool,
        strength: Strength,
        name: str | None,
        attribute: Signature,
        value: Term,
    ) -> None:
        super().__init__(positive, strength, name)
        self.is_stated_rate = strength.is_rate
        self.directed.attribute, self.directed.value = attribute, value

    @cached_property
    def text(self) -> str:
        return f"{self.name!r} {self.directed.positive} {self.strength} {self.directed.value!r}"


class ModelValue(CompiledFact):
    """The chance that a variable of the probability model has one of its values."""

    def __init__(self, place: tuple[str, int], chance: float) -> None:
        super().__init__(positive=True)
        self.place = place  # the variable, and the value's index
        self.set_range(Range(chance, chance))


class RuleWithPremises(CompiledRule):
    def lowered(
        self, conditions: Conditions, head: Atom, around: Conditions
    ) -> tuple[Conditions, list[Compound]]:
        return lowered(conditions, [*self.variables, *head.variables()], around)


class StatedRule(RuleWithPremises):
    rule: Rule

    def __init__(self, rule: Rule, attributes: Mapping[Signature, Choices]) -> None:
        super().__init__(rule.strength, rule.name)
        self.attributes = attributes
        self.rule = rule
        self.variables = rule.variables()
        self._direct()
        self.predicates = {signature(directed.head) for directed in self.directed_rules}

    def _direct(self) -> None:
        heads = dict.fromkeys(self.rule.conclusions)
        for head in heads:
            others = tuple(negate(other) for other in heads if other != head)
            DirectedRule(self, head, self.rule.premises, others)

    def _instance(self, bindings: Bindings, head: Atom | None) -> object:
        return [bindings[variable] for variable in self.variables]


class PlainRule(StatedRule):
    """`p -> q`. Only these are compared by their reference classes."""

    def classify(self, by_classes: bool) -> None:
        """Under `combine = classes`, an uncertain rule is either a rate or a reason."""
        self.is_rate = by_classes and self._has_a_rate()
        is_reason = by_classes and not (self.is_rate or self.strength.is_certain)
        predicates = [signature(literal.atom) for literal in self.directed_rules[0].binders]
        self.has_mirror_images = is_reason and len(set(predicates)) < len(predicates)

    def _has_a_rate(self) -> bool:
        return self.strength.is_rate

    def _instance(self, bindings: Bindings, head: Atom | None) -> object:
        if not self.has_mirror_images:
            return super()._instance(bindings, head)
        conclusion = substitute_atom(self.rule.conclusions[0].atom, bindings)
        return conclusion.args, _ground_premises(self.directed_rules[0].binders, bindings)


class BaseRate(PlainRule):
    """`base flu(?x) 120 of 1000`: a rate with no premises, for each member of a population."""

    def _direct(self) -> None:
        [head] = self.rule.conclusions
        atom, needed = head.atom, []
        if signature(atom) in self.attributes:
            if isinstance(atom.args[-1], Variable):
                needed.append(listed(atom._replace(args=atom.args[-1:]), len(atom.args)))
            atom = attribute_node(atom)
        mentioned = (*[population(atom, atom)] * bool(atom.variables()), *needed)
        DirectedRule(self, head, self._hidden_premises(), mentioned=mentioned)

    def _hidden_premises(self) -> Conditions:
        return ()

    def _has_a_rate(self) -> bool:
        return True


class Target(NamedTuple):
    """Something that rules conclude. Its variables are numbered, or are `ANYTHING`."""

    atom: Atom
    purpose: str  # it tells apart the targets that wait for different rules

    @property
    def exhausted(self) -> Atom:
        """The helper atom that holds where every rule for it is ruled out."""
        given = dict.fromkeys(each for each in self.atom.variables() if each != ANYTHING)
        return helper_atom("exhausted", Atom(f"{self.atom!r} {self.purpose}", tuple(given)))

    @classmethod
    def of_otherwise(cls, rule: Rule, is_attribute: bool) -> "tuple[Target, Atom]":
        """Return its target, and the helper atom with the rule's own variables."""
        [(atom, form)] = rule.conclusions
        # An attribute's rates wait together, so that they make one class.
        purpose = "rate" if rule.strength.is_rate else f"{form} {rule.strength}"
        if is_attribute:
            value = atom.args[-1]
            purpose += "" if rule.strength.is_rate or isinstance(value, Variable) else repr(value)
            atom = atom.with_value(ANYTHING)
        return cls._numbered(atom, set(atom.variables()) - {ANYTHING}, f"otherwise {purpose}")

    @classmethod
    def of_premise(cls, premise: Literal, given: Container[Variable]) -> "tuple[Target, Atom]":
        """Return the same for a premise, of whose variables only some have values."""
        return cls._numbered(premise.atom, given, f"premise {premise.form}")

    @classmethod
    def _numbered(
        cls, atom: Atom, given: Container[Variable], purpose: str
    ) -> "tuple[Target, Atom]":
        own = tuple(dict.fromkeys(each for each in atom.variables() if each in given))
        names: dict[Variable, Term] = dict.fromkeys(atom.variables(), ANYTHING)
        names |= {variable: Variable(f"given {number}") for number, variable in enumerate(own)}
        target = cls(substitute_atom(atom, names), purpose)
        return target, target.exhausted._replace(args=own)


class Otherwise(BaseRate):
    """`otherwise not owed(?c)`. It has a base rate's population, and one hidden premise."""

    def _hidden_premises(self) -> Conditions:
        is_attribute = signature(self.rule.conclusions[0].atom) in self.attributes
        return (Literal(Target.of_otherwise(self.rule, is_attribute)[1]),)

    def _has_a_rate(self) -> bool:
        return self.strength.is_rate


def population(base: Atom, head: Atom) -> Atom:
    """Return the atom that exists where the base rate holds of the head's individuals."""
    places = [place for place, arg in enumerate(base.args) if isinstance(arg, Variable)]
    name = f"{base.predicate} {len(base.args)} {places}"
    return helper_atom("population", Atom(name, tuple(head.args[place] for place in places)))


class RateTable(PlainRule):
    """One class's rates for several values of an attribute, grounded and ranked as one rule."""

    is_rate = True

    def __init__(self, members: tuple[PlainRule, ...]) -> None:
        first = members[0]
        CompiledRule.__init__(self, first.strength, None)
        self.rule, self.variables, self.attributes = first.rule, first.variables, first.attributes
        self.predicates = first.predicates
        self.members = members
        self.range = Range(0.0, 1.0)  # it is no source of its own
        [own] = first.directed_rules
        mentioned = tuple(own.joined[len(own.binders) :])
        self.directed = DirectedRule(self, Literal(own.conclusion), own.premises, (), mentioned)
        self.directed.members = [member.directed_rules[0] for member in members]

    @property
    def evidence(self) -> tuple[float, float]:
        """Only whether it gives any: its members have the figures."""
        return (0.5, 0.5) if any(any(member.evidence) for member in self.members) else (0.0, 0.0)

    @property
    def stated(self) -> list[CompiledRule]:
        return [each for member in self.members for each in member.stated]


class ValueReading(CompiledRule):
    """Makes a node for each listed value of an attribute. Every value's node reads by this rule."""

    evidence = (1.0, 1.0)  # it passes on either side

    def __init__(self, attribute: Signature) -> None:
        super().__init__(CERTAIN, None)
        name, arity = self.attribute = attribute
        value = any_atom(name, arity)
        self.text, self.attribute_node = repr(value), attribute_node(value)
        among = listed(Atom(name, value.args[-1:]), arity)
        self.directed = DirectedRule(self, Literal(value), mentioned=(self.attribute_node, among))


class MentionKey(NamedTuple):
    head: Atom
    atoms: tuple[Atom, ...]  # these must exist
    premises: tuple[Condition, ...] = ()


class MentionRule(CompiledRule):
    """Makes a node exist, such as that for a member of a population. It gives no evidence."""

    def __init__(self, key: MentionKey, origin: CompiledRule) -> None:
        super().__init__(CERTAIN, None)
        self.text = repr(key)
        self.range = Range(0.0, 1.0)
        self.origin = origin
        self.directed = DirectedRule(self, Literal(key.head), key.premises, (), key.atoms)

    @property
    def stated(self) -> list[CompiledRule]:
        return self.origin.stated


class Exclusion(DirectedRule):
    """Evidence for some of an attribute's values, as evidence against another."""

    def refresh(self) -> None:
        self.evidence = 0.0, self.compiled.range.low
        self.range = Range(0.0, 1 - self.compiled.range.low)


class Disjunction(StatedRule):
    """`p -> q | r`. One instance is one source for all its heads."""

    def _direct(self) -> None:
        super()._direct()
        heads = set(self.rule.conclusions)
        atom = self.rule.conclusions[0].atom
        domain = self.attributes.get(signature(atom))
        values = [Literal(atom.with_value(value)) for value in domain.values] if domain else []
        if heads.issubset(values):
            for other in (each for each in values if each not in heads):
                Exclusion(self, negate(other), self.rule.premises)


class Constraint(Disjunction):
    """`p & q -> false`, which is `not p` or `not q`."""

    settles = True

    def _direct(self) -> None:
        self.has_alternatives = any(map(has_options, self.rule.premises))
        # Each way to meet its alternatives is ruled out, and all by the one source.
        self.conjunctions = written_cases(self.rule.premises, MOST_WAYS_DENIED)
        denials = {
            (denied, tuple(p for p in conjunction if p != denied)): None
            for conjunction in self.conjunctions
            for denied in literals(conjunction)
            if denied.form in (Form.TRUE, Form.FALSE)
        }
        for denied, premises in denials:
            DirectedRule(self, negate(denied), premises)

    @property
    def evidence(self) -> tuple[float, float]:
        return self.range.low, 0.0  # doubting a constraint says nothing of its atoms

    def _instance(self, bindings: Bindings, head: Atom | None) -> object:
        if self.rule.exceptions:
            return super()._instance(bindings, head)
        # Mirror images are one instance.
        read = (part for part in self.rule.premises if part not in tests_in(self.rule.premises))
        return _ground_premises(read, {v: bindings[v] for v in self.variables if v in bindings})


class AdoptedRule(StatedRule):
    """Found by resolution. It has no strength of its own, and holds where its parents do."""

    def __init__(self, rule: Rule, attributes: Mapping[Signature, Choices]) -> None:
        super().__init__(rule, attributes)
        self.derivations: list[list[Use]] = []  # any one group gives it


class AdoptedDisjunction(AdoptedRule, Disjunction):
    pass


class AdoptedConstraint(AdoptedRule, Constraint):
    pass


def compile_rule(rule: Rule, attributes: Mapping[Signature, Choices]) -> StatedRule:
    kind: type[StatedRule]
    if not rule.premises:
        kind = Otherwise if rule.is_otherwise else BaseRate
    elif not rule.conclusions:
        kind = AdoptedConstraint if rule.derivations else Constraint
    elif len(rule.conclusions) == 1:
        kind = AdoptedRule if rule.derivations else PlainRule
    else:
        kind = AdoptedDisjunction if rule.derivations else Disjunction
    return kind(rule, attributes)
