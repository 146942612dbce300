"""Facts and rules as the reasoner holds them: a strength, and the ways they can reach an atom."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.belief.rates import Rate
from kbedit.language.syntax.conditions import binders, literals
from kbedit.language.syntax.statements import Counts, Fact, Rule, Strength
from kbedit.language.syntax.substitution import Bindings, substitute_atom
from kbedit.language.syntax.terms import Atom, Condition, Form, Literal, Term, Variable

Signature = tuple[str, int]  # a predicate and its number of arguments


def signature(atom: Atom) -> Signature:
    return atom.predicate, len(atom.args)


_HELPER = "\0"  # no name that can be written starts with it


def helper_atom(role: str, atom: Atom) -> Atom:
    """An atom that the reasoner makes for its own use, and never shows."""
    return Atom(f"{_HELPER}{role} {atom.predicate}", atom.args)


def is_helper(predicate: str, role: str = "") -> bool:
    return predicate.startswith(_HELPER + role)


class Source(NamedTuple):
    """Says for, against or nothing with chances c, d and the rest, independently of any other."""

    name: str
    c: float
    d: float


class CompiledRule(ABC):
    """A statement with its current range. `kinds.py` has a subclass for each kind."""

    rule: Rule | None = None
    is_rate = False  # it says how often its conclusion holds in a class, and is pooled
    has_mirror_images = False  # instances that rest on the same premises, and are one source

    def __init__(self, strength: Strength, name: str | None) -> None:
        self.strength = strength
        self.name = name
        self.range = Range(1.0, 1.0)
        self.counts = Counts(0, 0)
        self.variables: list[Variable] = []
        self.directed_rules: list[DirectedRule] = []
        self.predicates: set[Signature] = set()  # that it concludes or is stated of
        self.cited = False  # by an adopted rule, which then shares its sources

    def set_range(self, new: Range) -> None:
        self.range = new
        for directed in self.directed_rules:
            directed.refresh()

    @cached_property
    def text(self) -> str:
        """Names it whatever its place in the file, to break ties and to seed samples."""
        return str(self.rule)

    @property
    def evidence(self) -> tuple[float, float]:
        """For and against its conclusion as written."""
        return self.range.low, 1 - self.range.high

    @property
    def stated(self) -> "list[CompiledRule]":
        """Itself, or the statements from which the rulebook made it."""
        return [self]

    def source(self, bindings: Bindings, head: Atom | None = None) -> Source:
        """One instance, with the chances for its text as written."""
        return Source(f"{self.text} @ {self._instance(bindings, head)}", *self.range.evidence)

    @abstractmethod
    def _instance(self, bindings: Bindings, head: Atom | None) -> object:
        """What tells one of its sources from the others."""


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
        self.head = head.atom
        self.positive = head.form is Form.TRUE
        self.value: Term | None = None
        self.members = [self]
        self.premises = premises
        self.alternatives = alternatives  # what must also hold for it to support its head
        self.exceptions = compiled.rule.exceptions if compiled.rule else ()
        self.binders = binders(premises)
        self.joined = [*(literal.atom for literal in self.binders), *mentioned]
        if not {v for atom in self.joined for v in atom.variables()} >= set(self.head.variables()):
            # A constraint cannot list everything it rules out: only atoms that something mentions.
            self.joined.append(self.head)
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

    @property
    def order(self) -> tuple[str, int]:
        return self.compiled.text, self.index

    def statement(self, atom: Atom | None = None) -> Fact | Rule:
        """Its rule, or else its fact about the atom."""
        own = self.compiled
        return own.rule or Fact(atom or self.head, self.positive, own.strength, own.name)

    def guards(self) -> Iterator[Literal]:
        """The literals for which missing evidence makes the rule stronger."""
        yield from self.unknowns
        for exception in self.exceptions:
            yield from literals(exception)

    def reads(self) -> list[Atom]:
        return [*self.joined, *(lit.atom for lit in (*self.alternatives, *self.guards()))]


Claim = tuple[Atom, DirectedRule]  # a fact: its atom, and its strength and sign
