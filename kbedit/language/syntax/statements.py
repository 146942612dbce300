"""The statements of a knowledge base, as values. `str` of one gives text that parses back to it."""

import datetime
from dataclasses import dataclass, replace
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.belief.trials import revised_range
from kbedit.language.syntax.conditions import (
    atoms_in,
    bound_by,
    flattened,
    has_options,
    variables_in,
)
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.model_statements import (
    ExpectProbability,
    Observation,
    Table,
    VariableDeclaration,
)
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.spelling import quote
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Condition,
    Constant,
    Form,
    Literal,
    Variable,
    show_conditions,
    show_number,
    show_term,
)


class Counts(NamedTuple):
    successes: int
    trials: int

    def __str__(self) -> str:
        return f"{self.successes} of {self.trials}"


class Strength(NamedTuple):
    """As written, for the conclusion as written. With neither part, the statement is certain."""

    stated: Range | None = None
    counts: Counts | None = None

    @property
    def is_certain(self) -> bool:
        return self == (None, None) or self.stated in ((0, 0), (1, 1))

    @property
    def is_counted(self) -> bool:
        return self.stated is None and self.counts is not None

    @property
    def is_rate(self) -> bool:
        """Trials alone, or a range with evidence on both sides: it says how often."""
        return self.stated.low > 0 and self.stated.high < 1 if self.stated else self.is_counted

    def range_after(self, successes: float, trials: float, g: float, method: str) -> Range:
        """Given these trials in all, its own counts among them."""
        if self.is_certain:
            return self.stated or Range(1.0, 1.0)
        return revised_range(self.stated, successes, trials, g, method)

    def counted(self) -> "Strength":
        """The strength that goes by trials alone."""
        return Strength(None, self.counts or Counts(0, 0))

    def __str__(self) -> str:
        stated = (
            self.stated and f"[{show_number(self.stated.low)}, {show_number(self.stated.high)}]"
        )
        return _words(stated, self.counts)


UNTRIED = Strength(counts=Counts(0, 0))


CERTAIN = Strength()


def _words(*parts: object) -> str:
    return " ".join(filter(None, (str(part) for part in parts if part is not None)))


def _label(name: str | None) -> str | None:
    return None if name is None else f"{show_term(name)}:"


class Fact(NamedTuple):
    """A tuple rather than a dataclass because a base may hold a million of them."""

    atom: Atom
    positive: bool = True
    strength: Strength = CERTAIN
    name: str | None = None

    @property
    def literal(self) -> Literal:
        return Literal(self.atom, Form.TRUE if self.positive else Form.FALSE)

    @property
    def conclusions(self) -> tuple[Literal, ...]:
        return (self.literal,)

    def atoms(self) -> list[Atom]:
        return [self.atom]

    def with_name(self, name: str | None) -> "Fact":
        return self._replace(name=name)

    def with_strength(self, strength: Strength) -> "Fact":
        return self._replace(strength=strength)

    def __str__(self) -> str:
        return _words(_label(self.name), self.literal, self.strength)


@dataclass(frozen=True, slots=True)
class Rule:
    """One conclusion is a plain rule, several are alternatives, and none is `-> false`.

    A rule with no premises is a base rate, written `base flu(?x) 120 of 1000`, or else
    `otherwise not owed(?c)`, which holds where every other rule for its conclusion is ruled out.

    A rule adopted from resolution has `derivations` in place of a strength, written
    `from a(?x) & not b(?x) | c(?x)`. Each literal there names an instance of a parent rule, by
    the parent's name and the values of its `variables()`, and says whether that instance must
    count for or against its own conclusion.
    """

    premises: tuple[Condition, ...]
    conclusions: tuple[Literal, ...]
    exceptions: tuple[tuple[Condition, ...], ...] = ()
    strength: Strength = CERTAIN
    name: str | None = None
    derivations: tuple[tuple[Literal, ...], ...] = ()
    is_otherwise: bool = False

    @property
    def is_base_rate(self) -> bool:
        return not (self.premises or self.is_otherwise)

    def variables(self) -> list[Variable]:
        """The variables that an instance binds, in order of first appearance."""
        parts = self.premises or self.conclusions
        found = variables_in(parts)
        if not any(map(has_options, parts)):
            return found
        # A variable that stays inside one `|` tells the ways of meeting it apart, not instances.
        bound, inner = bound_by(parts), set()
        everything = (*parts, *self.conclusions, *(p for each in self.exceptions for p in each))
        for either in (part for part in parts if isinstance(part, AtLeast) and part.count == 1):
            outside = {v for part in everything if part is not either for v in part.variables()}
            inner |= set(either.variables()) - outside
        return [variable for variable in found if variable in bound and variable not in inner]

    def conditions(self) -> list[Condition]:
        """The premises and the parts of every exception, with alternatives taken apart."""
        return flattened([*self.premises, *(part for each in self.exceptions for part in each)])

    def atoms(self) -> list[Atom]:
        return atoms_in([*self.conditions(), *self.conclusions])

    def with_name(self, name: str | None) -> "Rule":
        return replace(self, name=name)

    def with_strength(self, strength: Strength) -> "Rule":
        return replace(self, strength=strength)

    def __str__(self) -> str:
        if not self.premises:
            keyword = "otherwise" if self.is_otherwise else "base"
            return _words(_label(self.name), keyword, *self.conclusions, self.strength)
        parents = " | ".join(map(show_conditions, self.derivations))
        return _words(
            _label(self.name),
            show_conditions(self.premises),
            "->",
            " | ".join(map(str, self.conclusions)) or "false",
            *(f"unless {show_conditions(exception)}" for exception in self.exceptions),
            self.strength,
            parents and f"from {parents}",
        )


@dataclass(frozen=True, slots=True)
class Override:
    winner: str
    loser: str

    def __str__(self) -> str:
        return f"{show_term(self.winner)} overrides {show_term(self.loser)}"


@dataclass(frozen=True, slots=True)
class Trial:
    name: str
    success: bool
    note: str | None = None
    date: datetime.date | None = None

    def __str__(self) -> str:
        note = None if self.note is None else quote(self.note)
        outcome = "success" if self.success else "failure"
        return _words("trial", show_term(self.name), outcome, note, self.date and f"on {self.date}")


@dataclass(frozen=True, slots=True)
class Setting:
    key: str  # a field of Settings
    value: float | str

    def __str__(self) -> str:
        value = self.value if isinstance(self.value, str) else show_number(self.value)
        return f"set {self.key} = {value}"


@dataclass(frozen=True, slots=True)
class ExpectRange:
    literal: Literal
    range: Range

    def __str__(self) -> str:
        return f"expect {self.literal} {Strength(self.range)}"


@dataclass(frozen=True, slots=True)
class ExpectTag:
    tag: str
    literal: Literal
    operator: str
    value: float

    def __str__(self) -> str:
        return f"expect {self.tag} {self.literal} {self.operator} {show_number(self.value)}"


@dataclass(frozen=True, slots=True)
class ExpectContradiction:
    atom: Atom

    def __str__(self) -> str:
        return f"expect {self.atom} contradiction"


@dataclass(frozen=True, slots=True)
class Subject:
    """Whom an open case is about, even if nothing is known of them yet. No text states it."""

    individual: Constant


@dataclass(frozen=True, slots=True)
class ExpectBest:
    """The atom's range has a higher middle than that of any other value of its last argument."""

    atom: Atom

    def __str__(self) -> str:
        return f"expect best {self.atom}"


@dataclass(frozen=True, slots=True)
class CountedOutcome:
    """What a kept case turned out to be. The rules' counts hold its trials; it is no evidence."""

    literal: Literal

    def __str__(self) -> str:
        return f"counted {self.literal}"


@dataclass(frozen=True, slots=True)
class CountedRows:
    """Marks that stand for the rows of tables whose outcomes for a goal the rules' counts hold."""

    goal: str
    marks: str

    def __str__(self) -> str:
        return f"counted {show_term(self.goal)} {quote(self.marks)}"


Expectation = ExpectRange | ExpectTag | ExpectContradiction | ExpectBest | ExpectProbability
CaseStatement = Fact | Observation | Expectation | CountedOutcome


@dataclass(frozen=True, slots=True)
class Case:
    """Statements held apart from the base, and from every other case. Its facts have no names."""

    name: str
    statements: tuple[CaseStatement, ...] = ()

    def __str__(self) -> str:
        lines = (f"  {statement}" for statement in self.statements)
        return "\n".join([f"case {show_term(self.name)} {{", *lines, "}"])


@dataclass(frozen=True, slots=True)
class Include:
    path: str  # as written, relative to the file that holds this line

    def __str__(self) -> str:
        return f"include {quote(self.path)}"


ModelStatement = VariableDeclaration | Table | Observation
Statement = (
    Fact
    | Rule
    | Override
    | Trial
    | Setting
    | Expectation
    | ModelStatement
    | Declaration
    | Score
    | Case
    | CountedOutcome
    | CountedRows
    | Include
    | Subject
)
