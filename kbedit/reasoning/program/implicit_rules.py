"""Classes that nobody wrote, as statements for explanations and as compiled rates."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.belief.rests import Remainder, WorkedRate
from kbedit.language.syntax.declarations import Choices
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import UNTRIED, Counts, Rule, Strength
from kbedit.language.syntax.terms import Atom, Conditions, Signature, show_conditions, show_term
from kbedit.reasoning.program.compiled_rules import CompiledRule, DirectedRule
from kbedit.reasoning.program.kinds import PlainRule

_CITED = 3  # lines in the name of one class


@dataclass(frozen=True, slots=True)
class ImplicitRule(Rule):
    """It is in no file. Its figures follow from those of its `lines`, which are."""

    lines: tuple[Rule, ...] = ()

    @property
    def is_base_rate(self) -> bool:
        return False


@dataclass(frozen=True, slots=True)
class Rest(ImplicitRule):
    """The members of a class that are in none of some subclasses."""

    parents: tuple[Rule, ...] = ()  # the rates of the class
    siblings: tuple[Rule, ...] = ()  # those of the subclasses
    test: Conditions = ()  # what sets it apart from them

    def __str__(self) -> str:
        origin = f"{_cited(self.parents)} less {_cited(self.siblings)}"
        return f"{show_conditions(self.premises)} -> {self.conclusions[0]}, the rest of {origin}"


@dataclass(frozen=True, slots=True)
class OpenClass(ImplicitRule):
    """A class that can still apply, among several that between them cover every answer.

    Its premises are what all those classes ask, and its exceptions refute this one.
    """

    member: Conditions = ()  # the premises of the class

    def __str__(self) -> str:
        rule = f"{show_conditions(self.member)} -> {self.conclusions[0]}"
        return f"{rule}, which may still apply, from {_cited(self.lines)}"


def _cited(lines: tuple[Rule, ...]) -> str:
    names = [f"`{line}`" if line.name is None else show_term(line.name) for line in lines[:_CITED]]
    return ", ".join(names) + f" and {len(lines) - _CITED:,} more" * (len(lines) > _CITED)


class RestRate(NamedTuple):
    """A rest with its figures as they now stand. One that has none is at [0, 1]."""

    rule: Rest
    remainder: Remainder = Remainder()
    line: Rule | None = None  # that would narrow it, if its counts are all of one table

    @property
    def range(self) -> Range:
        return self.remainder.range


def written_lines(statement: Rule) -> tuple[Rule, ...]:
    """Return the statements of the base that a rule stands for, which is usually itself."""
    return statement.lines if isinstance(statement, ImplicitRule) else (statement,)


@dataclass(eq=False)
class Family:
    """The open classes that between them cover every answer."""

    size: int
    # The general rate accounts for the whole family, so only a part of it can tell against that.
    is_explained: bool = False


class ImplicitRate(PlainRule):
    rule: ImplicitRule
    is_rate = True
    remainder = Remainder()
    work_out: Callable[[Settings], Remainder]
    family: Family | None = None  # of an open class
    siblings: tuple[DirectedRule, ...] = ()  # of a rest

    def __init__(
        self,
        rule: ImplicitRule,
        attributes: Mapping[Signature, Choices],
        sources: tuple[CompiledRule, ...],
        mentioned: tuple[Atom, ...] = (),
    ) -> None:
        self.sources, self._mentioned = sources, mentioned
        super().__init__(replace(rule, strength=UNTRIED), attributes)
        self.variables = list(dict.fromkeys([*self.variables, *rule.conclusions[0].variables()]))
        self.text = " ; ".join([Rule.__str__(rule), *(each.text for each in sources)])

    def _direct(self) -> None:
        head, premises = self.rule.conclusions[0], self.rule.premises
        self.directed = DirectedRule(self, head, premises, (), self._mentioned)

    @property
    def stated(self) -> list[CompiledRule]:
        return list(self.sources)

    def subtracted_line(self) -> Rule | None:
        """Return the line that gives a stretched rest its own counts, if they can be right."""
        own = self.remainder
        if own.counts is None or own.is_clipped or not own.is_stretched:
            return None
        return Rule(self.rule.premises, self.rule.conclusions, strength=Strength(None, self.counts))

    def refresh(self, settings: Settings) -> bool:
        """Work out its figures afresh, and tell whether they moved."""
        before, self.remainder = self.remainder, self.work_out(settings)
        span, counts = self.remainder.range, self.remainder.counts
        self.counts = Counts(*map(round, counts or (0, 0)))
        is_counted = counts is not None and not self.remainder.is_stretched
        self.strength = Strength(counts=self.counts) if is_counted else _BOUNDED
        self.set_range(span)
        self.directed.rate = WorkedRate.of(self.remainder)
        return self.remainder != before


def implicit_rate(rule: DirectedRule) -> ImplicitRate | None:
    """Return the compiled rate of a class that nobody wrote, or the first in its table."""
    own = rule.members[0].compiled
    return own if isinstance(own, ImplicitRate) else None


def unstretched(rule: DirectedRule) -> Range:
    """Return a rule's range, less whatever a rest took in only because its parent has it."""
    own = rule.compiled
    return (isinstance(own, ImplicitRate) and own.remainder.unstretched) or rule.range


def open_family(rule: DirectedRule) -> Family | None:
    own = implicit_rate(rule)
    return own.family if own else None


_BOUNDED = Strength(Remainder().range)  # neither certain nor counted
