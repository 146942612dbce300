"""The kinds of compiled rule."""

from functools import cached_property

from kbedit.belief.ranges import Range
from kbedit.language.syntax.conditions import literals, negate
from kbedit.language.syntax.statements import CERTAIN, Rule, Strength
from kbedit.language.syntax.substitution import Bindings, substitute_atom
from kbedit.language.syntax.terms import Atom, Form, Literal
from kbedit.reasoning.program.compiled_rules import CompiledRule, DirectedRule, Use, signature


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
        premises = literals(self.rule.premises)
        return sorted({f"{form.value}{substitute_atom(atom, bindings)}" for atom, form in premises})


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
    match len(rule.conclusions):
        case 0:
            return AdoptedConstraint(rule) if rule.derivations else Constraint(rule)
        case 1:
            return AdoptedRule(rule) if rule.derivations else PlainRule(rule)
    return AdoptedDisjunction(rule) if rule.derivations else Disjunction(rule)
