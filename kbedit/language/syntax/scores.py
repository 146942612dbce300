"""Scores: points for each criterion that is met. `str` of one parses back to it."""

from dataclasses import dataclass

from kbedit.language.syntax.conditions import atoms_in, flattened
from kbedit.language.syntax.spelling import quote
from kbedit.language.syntax.terms import Atom, Condition, show_conditions


@dataclass(frozen=True, slots=True)
class Criterion:
    """A variable that is not one of the score's arguments is the criterion's own."""

    points: int | float
    conditions: tuple[Condition, ...]

    def __str__(self) -> str:
        return f"{self.points}: {show_conditions(self.conditions)}"


@dataclass(frozen=True, slots=True)
class Score:
    head: Atom  # its arguments are distinct variables
    criteria: tuple[Criterion, ...]
    text: str | None = None

    def conditions(self) -> list[Condition]:
        """The parts of every criterion, with alternatives taken apart."""
        return flattened(part for criterion in self.criteria for part in criterion.conditions)

    def atoms(self) -> list[Atom]:
        return [self.head, *atoms_in(self.conditions())]

    def __str__(self) -> str:
        text = "" if self.text is None else f" {quote(self.text)}"
        rows = (f"  {criterion}" for criterion in self.criteria)
        return "\n".join([f"score {self.head}{text} {{", *rows, "}"])
