"""Scores: points for each criterion that is met. `str` of one parses back to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import prod

from kbedit.language.syntax.conditions import (
    atoms_in,
    bound_by,
    flattened,
    inputs_of,
    literals,
    tests_in,
)
from kbedit.language.syntax.declarations import Choices, Domain, Numbers
from kbedit.language.syntax.spelling import quote
from kbedit.language.syntax.terms import Atom, Condition, Constant, Form, Variable, show_conditions
from kbedit.limits import MAX_ANSWERS_AS_POINTS, MAX_TOTALS
from kbedit.walks import reachable


@dataclass(frozen=True, slots=True)
class Criterion:
    """A variable that is not one of the score's arguments is the criterion's own.

    The points may be such a variable, as in `?n: sleep(?p, ?n)`.
    """

    points: int | float | Variable
    conditions: tuple[Condition, ...]

    @property
    def shown_points(self) -> str:
        return "its value" if isinstance(self.points, Variable) else str(self.points)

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

    def answers_behind(
        self, criterion: Criterion, domain_of: Callable[[Atom], Domain | None]
    ) -> dict[Variable, Sequence[Constant]] | None:
        """Return the readings that the criterion's points come from, with the values of each.

        Return None unless each is the one answer for the score's subjects, out of a few numbers.
        """
        computed = {v: inputs_of(t) for t in tests_in(criterion.conditions) for v in bound_by([t])}
        own = [criterion.points] if isinstance(criterion.points, Variable) else []
        needed = reachable(own, lambda variable: computed.get(variable, ()))
        listed = {
            atom.args[-1]: values
            for atom, form in literals(criterion.conditions)
            if form is Form.TRUE and (values := _few_numbers(domain_of(atom)))
            if set(atom.with_value("").variables()).issubset(self.head.args)
        }
        found = {each: listed.get(each, ()) for each in needed if each not in computed}
        return found if 0 < prod(map(len, found.values())) <= MAX_ANSWERS_AS_POINTS else None

    def has_too_many_totals(self) -> bool:
        """Return whether its points add up in too many ways for the total to be given a name."""
        sums = {Decimal(0)}
        for criterion in self.criteria:
            if not isinstance(criterion.points, Variable):
                points = Decimal(str(criterion.points))
                sums |= {each + points for each in sums}
                if len(sums) > MAX_TOTALS:
                    return True
        return False

    def __str__(self) -> str:
        text = "" if self.text is None else f" {quote(self.text)}"
        rows = (f"  {criterion}" for criterion in self.criteria)
        return "\n".join([f"score {self.head}{text} {{", *rows, "}"])


def _few_numbers(domain: Domain | None) -> Sequence[Constant]:
    match domain:
        case Numbers((low, high), is_whole=True) if high - low < MAX_ANSWERS_AS_POINTS:
            return range(int(low), int(high) + 1)
        case Choices(values, is_open=False):
            return [value for value in values if not isinstance(value, str)]
    return ()
