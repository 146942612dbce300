"""The kinds of compiled rule."""

from functools import cached_property

from kbedit.belief.ranges import Range
from kbedit.language.syntax.conditions import binders, literals, negate
from kbedit.language.syntax.statements import CERTAIN, Rule, Strength
from kbedit.language.syntax.substitution import Bindings, substitute_atom
from kbedit.language.syntax.terms import Atom, Form, Literal
from kbedit.reasoning.program.compiled_rules import (
    CompiledRule,
    DirectedRule,
    Use,
    helper_atom,
    signature,
)


def is_two_sided(strength: Strength) -> bool:
    """Whether it is trials alone, or is written with evidence both for and against."""
    stated = strength.stated
    return strength.is_counted or (stated is not None and stated.low > 0 and stated.high < 1)


def _ground_premises(premises: list[Literal], bindings: Bindings) -> list[str]:
    return sorted({f"{form.value}{substitute_atom(atom, bindings)}" for atom, form in premises})


class CompiledFact(CompiledRule):
    """The sign, strength and name that any number of facts have in common."""

    def __init__(
        self, positive: bool, strength: Strength = CERTAIN, name: str | None = None
    ) -> None:
        super().__init__(strength, name)
        self.cited_atom: Atom | None = None  # of a named fact, for the adopted rules that cite it
        self.directed = DirectedRule(self, Literal(Atom(""), Form.TRUE if positive else Form.FALSE))

    @cached_property
    def text(self) -> str:
        return f"{self.name!r} {self.directed.positive} {self.strength}"

    def _instance(self, bindings: Bindings, head: Atom | None) -> object:
        return tuple(head or self.cited_atom or ())


class ModelValue(CompiledFact):
    """The chance that a variable of the probability model has one of its values."""

    def __init__(self, place: tuple[str, int], chance: float) -> None:
        super().__init__(positive=True)
        self.place = place  # the variable, and the value's index
        self.set_range(Range(chance, chance))


class StatedRule(CompiledRule):
    rule: Rule

    def __init__(self, rule: Rule) -> None:
        super().__init__(rule.strength, rule.name)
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
        predicates = [signature(literal.atom) for literal in binders(self.rule.premises)]
        self.has_mirror_images = is_reason and len(set(predicates)) < len(predicates)

    def _has_a_rate(self) -> bool:
        return is_two_sided(self.strength)

    def _instance(self, bindings: Bindings, head: Atom | None) -> object:
        if not self.has_mirror_images:
            return super()._instance(bindings, head)
        conclusion = substitute_atom(self.rule.conclusions[0].atom, bindings)
        return conclusion.args, _ground_premises(binders(self.rule.premises), bindings)


class BaseRate(PlainRule):
    """`base flu(?x) 120 of 1000`: a rate with no premises, for each member of a population."""

    def _direct(self) -> None:
        [head] = self.rule.conclusions
        DirectedRule(self, head, mentioned=(population(head.atom),) if head.variables() else ())

    def _has_a_rate(self) -> bool:
        return True


def population(head: Atom) -> Atom:
    """The atom that exists for each individual of whom the head's base rates hold."""
    return helper_atom("population", head)


class Mention(CompiledRule):
    """Puts the individuals of some atoms in a population. It gives no evidence."""

    def __init__(self, member: Atom, atoms: tuple[Atom, ...], origin: CompiledRule) -> None:
        super().__init__(CERTAIN, None)
        self.text = f"{member!r} {atoms!r}"
        self.range = Range(0.0, 1.0)
        self.origin = origin
        self.directed = DirectedRule(self, Literal(member), mentioned=atoms)

    @property
    def stated(self) -> list[CompiledRule]:
        return self.origin.stated

    def _instance(self, bindings: Bindings, head: Atom | None) -> object:
        return head


class Disjunction(StatedRule):
    """`p -> q | r`. One instance is one source for all its heads."""


class Constraint(Disjunction):
    """`p & q -> false`, which is `not p` or `not q`."""

    def _direct(self) -> None:
        premises = self.rule.premises
        for denied in dict.fromkeys(literals(premises)):
            if denied.form in (Form.TRUE, Form.FALSE):
                DirectedRule(self, negate(denied), tuple(p for p in premises if p != denied))

    @property
    def evidence(self) -> tuple[float, float]:
        return self.range.low, 0.0  # doubting a constraint says nothing of its atoms

    def _instance(self, bindings: Bindings, head: Atom | None) -> object:
        if self.rule.exceptions:
            return super()._instance(bindings, head)
        # Mirror images are one instance.
        return _ground_premises(literals(self.rule.premises), bindings)


class AdoptedRule(StatedRule):
    """Found by resolution. It has no strength of its own, and holds where its parents do."""

    def __init__(self, rule: Rule) -> None:
        super().__init__(rule)
        self.derivations: list[list[Use]] = []  # any one group gives it


class AdoptedDisjunction(AdoptedRule, Disjunction):
    pass


class AdoptedConstraint(AdoptedRule, Constraint):
    pass


def compile_rule(rule: Rule) -> StatedRule:
    if rule.is_base_rate:
        return BaseRate(rule)
    match len(rule.conclusions):
        case 0:
            return AdoptedConstraint(rule) if rule.derivations else Constraint(rule)
        case 1:
            return AdoptedRule(rule) if rule.derivations else PlainRule(rule)
    return AdoptedDisjunction(rule) if rule.derivations else Disjunction(rule)
