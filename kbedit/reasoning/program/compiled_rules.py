"""Facts and rules as the reasoner holds them: a strength, and the ways it can reach an atom."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.language.syntax.conditions import binders, literals, negate
from kbedit.language.syntax.statements import CERTAIN, Counts, Fact, Rule, Strength
from kbedit.language.syntax.substitution import Bindings, substitute_atom
from kbedit.language.syntax.terms import (
    Atom,
    Condition,
    Form,
    Literal,
    Term,
    Variable,
)

Signature = tuple[str, int]  # a predicate and its number of arguments


def signature(atom: Atom) -> Signature:
    return atom.predicate, len(atom.args)


class Source(NamedTuple):
    """Says for, against or nothing with chances c, d and the rest, independently of any other."""

    name: str
    c: float
    d: float


class CompiledRule:
    """A rule, or the strength that a group of facts has in common, with its current range."""

    def __init__(self, strength: Strength, name: str | None, rule: Rule | None = None) -> None:
        self.strength = strength
        self.name = name
        self.rule = rule
        self._range = Range(1.0, 1.0)
        self.counts = Counts(0, 0)
        self.directed_rules: list[DirectedRule] = []
        self.stated_of: set[Signature] = set()  # the predicates of its facts
        self.cited = False  # an adopted rule listens to this one's sources too
        self.derivations: list[list[Use]] = []  # of an adopted rule: any one group gives it
        self.fact_atom: Atom | None = None  # of a named fact that an adopted rule may cite
        self.model_value: tuple[str, int] | None = None  # a model variable and a value's index

    @property
    def range(self) -> Range:
        return self._range

    @range.setter
    def range(self, new: Range) -> None:
        self._range = new
        for directed in self.directed_rules:
            directed.follow_law()

    @cached_property
    def text(self) -> str:
        """Names the law whatever its place in the file, to break ties and to seed samples."""
        if self.rule:
            return str(self.rule)
        return f"{self.name!r} {self.directed_rules[0].positive} {self.strength}"

    @cached_property
    def is_clause(self) -> bool:
        """Whether it states alternatives or a constraint, so that one source has many heads."""
        return self.rule is not None and len(self.rule.conclusions) != 1

    @cached_property
    def is_derived(self) -> bool:
        return self.rule is not None and bool(self.rule.derivations)

    @cached_property
    def is_ranked(self) -> bool:
        """Whether reference classes weigh it against other rules."""
        return self.rule is not None and not self.is_clause and not self.is_derived

    @cached_property
    def variables(self) -> list[Variable]:
        return self.rule.variables() if self.rule else []

    def source(self, bindings: Bindings, atom: Atom | None = None) -> Source:
        """One instance of a rule, or the fact about `atom`, with rates for its text as written."""
        rule = self.rule
        instance: object
        if rule is None:
            instance = tuple(atom or self.fact_atom or ())
        elif rule.conclusions or rule.exceptions:
            instance = [bindings[variable] for variable in self.variables]
        else:
            # Mirror images of one constraint are one instance.
            premises = literals(rule.premises)
            instance = sorted(
                {f"{form.value}{substitute_atom(a, bindings)}" for a, form in premises}
            )
        return Source(f"{self.text} @ {instance}", self.range.low, 1 - self.range.high)


class Use(NamedTuple):
    """An instance of a rule, saying for or against its conclusion."""

    compiled: CompiledRule
    values: tuple[Term, ...]  # of the rule's variables
    says_for: bool

    @property
    def rate(self) -> float:
        return self.compiled.range.low if self.says_for else 1 - self.compiled.range.high

    def substituted(self, bindings: Bindings) -> "Use":
        return self._replace(values=substitute_atom(Atom("", self.values), bindings).args)

    def source(self) -> Source:
        return self.compiled.source(dict(zip(self.compiled.variables, self.values, strict=True)))


class DirectedRule:
    """One way a law bears on an atom.

    Facts and plain rules have one. Alternatives and constraints have one for each atom.
    """

    def __init__(
        self,
        compiled: CompiledRule,
        head: Literal,
        premises: tuple[Condition, ...] = (),
        alternatives: tuple[Literal, ...] = (),
    ) -> None:
        self.compiled = compiled
        self.index = len(compiled.directed_rules)
        self.head = head.atom
        self.positive = head.form is Form.TRUE
        self.premises = premises
        self.alternatives = alternatives  # what must also hold for it to speak for its head
        self.exceptions = compiled.rule.exceptions if compiled.rule else ()
        self.binders = binders(premises)
        self.joined = [literal.atom for literal in self.binders]
        if not {v for atom in self.joined for v in atom.variables()} >= set(self.head.variables()):
            # A constraint cannot list everything it rules out: only atoms that something mentions.
            self.joined.append(self.head)
        self.unknowns = [lit for lit in literals(premises) if lit.form is Form.UNKNOWN]
        compiled.directed_rules.append(self)
        self.follow_law()

    def follow_law(self) -> None:
        """Set its (c, d) and its range for the atom itself, with `not` folded in."""
        compiled = self.compiled
        c, d = compiled.range.low, 1 - compiled.range.high
        if compiled.rule and not compiled.rule.conclusions:
            d = 0.0  # doubting a constraint says nothing of its atoms
        self.rates = (c, d) if self.positive else (d, c)
        self.range = Range(self.rates[0], max(self.rates[0], 1 - self.rates[1]))

    @property
    def order(self) -> tuple[str, int]:
        return self.compiled.text, self.index

    def statement(self, atom: Atom | None = None) -> Fact | Rule:
        """Its rule, or else its fact about the atom."""
        compiled = self.compiled
        return compiled.rule or Fact(
            atom or self.head, self.positive, compiled.strength, compiled.name
        )

    def guards(self) -> Iterator[Literal]:
        """The literals for which missing evidence makes the rule stronger."""
        yield from self.unknowns
        for exception in self.exceptions:
            yield from literals(exception)

    def reads(self) -> list[Atom]:
        return [*self.joined, *(lit.atom for lit in (*self.alternatives, *self.guards()))]


def fact_law(positive: bool, strength: Strength = CERTAIN, name: str | None = None) -> CompiledRule:
    compiled = CompiledRule(strength, name)
    DirectedRule(compiled, Literal(Atom(""), Form.TRUE if positive else Form.FALSE))
    return compiled


def rule_law(rule: Rule) -> CompiledRule:
    compiled = CompiledRule(rule.strength, rule.name, rule)
    for head in dict.fromkeys(rule.conclusions):
        others = tuple(negate(other) for other in dict.fromkeys(rule.conclusions) if other != head)
        DirectedRule(compiled, head, rule.premises, others)
    if not rule.conclusions:
        for denied in dict.fromkeys(literals(rule.premises)):
            if denied.form in (Form.TRUE, Form.FALSE):
                DirectedRule(
                    compiled, negate(denied), tuple(p for p in rule.premises if p != denied)
                )
    return compiled
