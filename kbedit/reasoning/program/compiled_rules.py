"""Facts and rules as the reasoner holds them: a strength, and the ways they can reach an atom."""

from collections.abc import Iterator, Mapping
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

from kbedit.belief.ranges import Range
from kbedit.belief.rates import Rate
from kbedit.language.syntax.conditions import binders, bound_by, literals, tests_in
from kbedit.language.syntax.declarations import Choices
from kbedit.language.syntax.statements import Counts, Fact, Rule, Strength
from kbedit.language.syntax.substitution import Bindings, substitute, substitute_atom
from kbedit.language.syntax.terms import (
    Atom,
    CompoundCondition,
    Condition,
    Conditions,
    Form,
    Literal,
    Signature,
    Term,
    Variable,
    signature,
)

_HELPER = "\0"  # no name that can be written starts with it


def helper_atom(role: str, atom: Atom) -> Atom:
    """Return an atom that the reasoner makes for its own use, and never shows."""
    return Atom(f"{_HELPER}{role} {atom.predicate}", atom.args)


def is_helper(predicate: str, role: str = "") -> bool:
    return predicate.startswith(_HELPER + role)


def attribute_node(atom: Atom) -> Atom:
    """Given one value of an attribute, return the atom that stands for all its subject's values."""
    return Atom(f"{_HELPER}values {atom.predicate}", atom.args[:-1])


def named_predicate(predicate: str) -> str:
    """Return the predicate that the user wrote, given its own or that of its attribute node."""
    return predicate.removeprefix(f"{_HELPER}values ")


def listed(value: Atom, arity: int) -> Atom:
    """Return the atom that exists for each value that the attribute's declaration lists."""
    return helper_atom(f"listed {arity}", value)


def subject_atom(individual: Term) -> Atom:
    """Return the atom that exists for the subject of the open case."""
    return helper_atom("subject", Atom("", (individual,)))


class Compound(NamedTuple):
    """A `|`, an `at least` or a test of a score or tag, and the helper atom that stands for it."""

    condition: CompoundCondition
    atom: Atom
    contexts: tuple[Conditions, ...]  # the ways in which the rest of the rule binds its variables


class Source(NamedTuple):
    """Says for, against or nothing with chances c, d and the rest, independently of any other."""

    name: str
    c: float
    d: float


class CompiledRule:
    """A statement with its current range. `kinds.py` has a subclass for each kind."""

    rule: Rule | None = None
    range = Range(1.0, 1.0)
    counts = Counts(0, 0)
    attributes: Mapping[Signature, Choices] = {}  # whose values are decided together
    is_stated_rate = False  # a two-sided fact about an attribute
    is_rate = False  # it says how often its conclusion holds in a class, and is pooled
    settles = False  # an `otherwise` yields to what it says, and does not wait for it
    has_alternatives = False  # a constraint with a directed rule for each way to meet them
    has_mirror_images = False  # instances that rest on the same premises, and are one source

    def __init__(self, strength: Strength, name: str | None) -> None:
        self.strength = strength
        self.name = name
        self.variables: list[Variable] = []
        self.directed_rules: list[DirectedRule] = []
        self.predicates: set[Signature] = set()  # that it concludes or is stated of
        self.ground_values: dict[tuple[DirectedRule, Term], DirectedRule] = {}
        self.cited = False  # by an adopted rule, which then shares its sources

    def set_range(self, new: Range) -> None:
        self.range = new
        for directed in (*self.directed_rules, *self.ground_values.values()):
            directed.refresh()

    @cached_property
    def text(self) -> str:
        """Names it whatever its place in the file, to break ties and to seed samples."""
        return str(self.rule)

    @property
    def evidence(self) -> tuple[float, float]:
        """The chances that it says for and against its conclusion as written."""
        return self.range.low, 1 - self.range.high

    @property
    def stated(self) -> "list[CompiledRule]":
        """The statements from which the rulebook made it, which is usually itself."""
        return [self]

    def lowered(
        self, conditions: Conditions, head: Atom, around: Conditions
    ) -> tuple[Conditions, list[Compound]]:
        """Return the conditions with helper atoms in the place of compounds, and the compounds."""
        return conditions, []

    def source(self, bindings: Bindings, head: Atom | None = None) -> Source:
        """Return one instance, with the chances for its text as written."""
        return Source(f"{self.text} @ {self._instance(bindings, head)}", *self.range.evidence)

    def _instance(self, bindings: Bindings, head: Atom | None) -> object:
        """Return what tells one of its sources from the others."""
        return head


class Use(NamedTuple):
    """An instance of a rule, saying for or against its conclusion."""

    compiled: CompiledRule
    values: tuple[Term, ...]  # of the rule's variables
    says_for: bool

    @property
    def rate(self) -> float:
        return self.compiled.range.evidence[not self.says_for]

    def substituted(self, bindings: Bindings) -> "Use":
        return self._replace(values=substitute_atom(Atom("", self.values), bindings).args)

    def source(self) -> Source:
        return self.compiled.source(dict(zip(self.compiled.variables, self.values, strict=True)))


class DirectedRule:
    """A compiled rule read towards one head.

    Facts and plain rules have one. Alternatives and constraints have one for each atom.
    If the conclusion is a value of an attribute, the head is its attribute node.
    """

    def __init__(
        self,
        compiled: CompiledRule,
        head: Literal,
        premises: tuple[Condition, ...] = (),
        alternatives: tuple[Literal, ...] = (),
        mentioned: tuple[Atom, ...] = (),  # these must exist, whatever is believed of them
    ) -> None:
        self.compiled = compiled
        self.index = len(compiled.directed_rules)
        self.original = self  # the rule in force, if this one was made from it for one value
        self.head = self.conclusion = head.atom
        self.attribute: Signature | None = None
        self.positive = head.form is Form.TRUE
        self.value: Term | None = None
        if signature(head.atom) in compiled.attributes:
            self.head, self.value = attribute_node(head.atom), head.atom.args[-1]
            self.attribute = signature(head.atom)
        self.members = [self]  # of a table, the rates in it
        self.premises = premises  # as written
        self.alternatives = alternatives  # what must also hold for it to support its head
        around = (*map(Literal, mentioned), *(compiled.rule.premises if compiled.rule else ()))
        # Its premises and exceptions as they are grounded: literals and tests alone.
        self.conditions, self.compounds = compiled.lowered(premises, head.atom, around)
        self.exceptions: tuple[Conditions, ...] = ()
        for exception in compiled.rule.exceptions if compiled.rule else ():
            plain, compounds = compiled.lowered(exception, head.atom, (*premises, *around))
            self.exceptions += (plain,)
            self.compounds += compounds
        self.binders, self.tests = binders(self.conditions), tests_in(self.conditions)
        self.joined = [*(literal.atom for literal in self.binders), *mentioned]
        if not bound_by([*map(Literal, self.joined), *self.tests]).issuperset(head.variables()):
            # A constraint cannot list everything it rules out: only atoms that something mentions.
            self.joined.append(head.atom)
        self.unknowns = [lit for lit in literals(premises) if lit.form is Form.UNKNOWN]
        compiled.directed_rules.append(self)
        self.refresh()

    def refresh(self) -> None:
        """Set its (c, d) and its range for the atom itself, with `not` folded in."""
        c, d = self.compiled.evidence
        self.evidence = c, d = (c, d) if self.positive else (d, c)
        self.range = Range(c, max(c, 1 - d))
        self.__dict__.pop("rate", None)

    @cached_property
    def rate(self) -> Rate:
        successes, trials = self.compiled.counts
        counts = successes if self.positive else trials - successes, trials
        return Rate(self.range, counts if self.compiled.strength.is_counted else None)

    def about(self, value: Term) -> "DirectedRule":
        """Return this rule for one value of the variable that it concludes."""
        assert isinstance(self.value, Variable)
        found = self.compiled.ground_values.get((self, value))
        if found is None:
            found = self.compiled.ground_values[self, value] = copy(self)
            bindings = {self.value: value}
            found.value, found.members = value, [found]
            found.head = substitute_atom(self.head, bindings)
            found.premises = tuple(substitute(premise, bindings) for premise in self.premises)
        return found

    @cached_property
    def values(self) -> frozenset[Term | None]:
        return frozenset(member.value for member in self.members)

    @property
    def is_otherwise(self) -> bool:
        return self.compiled.rule is not None and self.compiled.rule.is_otherwise

    @property
    def is_against(self) -> bool:
        """Whether it is written with no evidence for its atom, and is no rate."""
        low, high = self.compiled.strength.stated or (1, 1)
        is_counted = self.compiled.strength.is_counted
        return not (is_counted or self.compiled.is_rate or (low if self.positive else 1 - high))

    @property
    def order(self) -> tuple[str, int, str]:
        return self.compiled.text, self.index, "" if self.original is self else repr(self.value)

    def concluded(self, head: Atom) -> Atom:
        """Return the atom that it is about, at a ground head."""
        if self.attribute is None or self.value is None:
            return head
        return Atom(self.attribute[0], (*head.args, self.value))

    def statement(self, head: Atom | None = None) -> Fact | Rule:
        """Return its rule, or else its fact at that head."""
        own = self.compiled
        if rule := own.rule or own.stated[0].rule:
            return rule
        return Fact(self.concluded(head or self.head), self.positive, own.strength, own.name)

    def literals(self) -> list[Literal]:
        return [*self.binders, *self.alternatives, *self.guards()]

    @cached_property
    def causes(self) -> list[Atom]:
        """The nodes that its literals read. Every edit to a rule asks this of all the others."""
        return [self.node_for(literal.atom) for literal in self.literals()]

    def node_for(self, atom: Atom) -> Atom:
        return attribute_node(atom) if signature(atom) in self.compiled.attributes else atom

    def guards(self) -> Iterator[Literal]:
        """Yield the literals for which missing evidence makes the rule stronger."""
        yield from self.unknowns
        for exception in self.exceptions:
            yield from literals(exception)

    def reads(self) -> list[Atom]:
        return [*self.joined, *(lit.atom for lit in (*self.alternatives, *self.guards()))]


_NOTHING: list[Any] = []
_CERTAINLY = {True: ((1.0, 0.0), Range(1.0, 1.0)), False: ((0.0, 1.0), Range(0.0, 0.0))}


class DirectedFact(DirectedRule):
    """Measured data gives each fact a strength of its own, so the class holds all that it can."""

    index = 0
    head = conclusion = Atom("")
    attribute: Signature | None = None
    value: Term | None = None
    premises = conditions = alternatives = exceptions = ()
    binders = tests = joined = unknowns = compounds = _NOTHING

    def __init__(self, compiled: CompiledRule, positive: bool) -> None:
        self.compiled, self.positive, self.original, self.members = compiled, positive, self, [self]
        compiled.directed_rules.append(self)
        self.evidence, self.range = _CERTAINLY[positive]


Claim = tuple[Atom, DirectedRule]  # a fact: its atom, and its strength and sign
