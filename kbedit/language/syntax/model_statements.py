"""The statements and queries of probability models. `str` of one parses back to it."""

from dataclasses import dataclass
from types import UnionType

from kbedit.language.syntax.terms import Atom, Constant, Literal, show_number, show_term

BOOLEAN: tuple[Constant, ...] = ("true", "false")

# The values that a row names, and its numbers.
Row = tuple[tuple[Constant, ...], tuple[float, ...]]


def show_value(value: Constant) -> str:
    return str(value) if value in BOOLEAN else show_term(value)


def is_boolean(values: tuple[Constant, ...]) -> bool:
    """True and false, in any order and letter case: imported networks say TRUE or True."""
    return len(values) == 2 and {str(value).lower() for value in values} == set(BOOLEAN)


@dataclass(frozen=True, slots=True)
class VariableDeclaration:
    name: str
    values: tuple[Constant, ...] = BOOLEAN

    def __str__(self) -> str:
        head = f"variable {show_term(self.name)}"
        if self.values == BOOLEAN:
            return head
        values = map(show_value if set(self.values) == set(BOOLEAN) else show_term, self.values)
        return f"{head} in {{{', '.join(values)}}}"


@dataclass(frozen=True, slots=True)
class Table:
    """`P(variables | parents) { rows }`, as written: nothing here is checked against the model."""

    variables: tuple[str, ...]
    parents: tuple[str, ...]
    rows: tuple[Row, ...]

    @property
    def heading(self) -> str:
        sides = (", ".join(map(show_term, names)) for names in (self.variables, self.parents))
        return f"P({' | '.join(filter(None, sides))})"

    def __str__(self) -> str:
        labels = [", ".join(map(show_value, values)) for values, _ in self.rows]
        cells = [" ".join(map(show_number, numbers)) for _, numbers in self.rows]
        if labels == [""]:
            return f"{self.heading} {{ {cells[0]} }}"
        width = max(map(len, labels), default=0) + 1
        rows = (f"  {label + ':':{width}} {row}" for label, row in zip(labels, cells, strict=True))
        return "\n".join([f"{self.heading} {{", *rows, "}"])


@dataclass(frozen=True, slots=True)
class Observation:
    literal: Literal  # `x`, `not x`, `x = value` or its negation

    def __str__(self) -> str:
        return f"observe {self.literal}"


@dataclass(frozen=True, slots=True)
class Not:
    operand: "Formula"

    def __str__(self) -> str:
        return f"not {_show_operand(self.operand, And | Or)}"


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple["Formula", ...]

    def __str__(self) -> str:
        return " & ".join(_show_operand(operand, And | Or) for operand in self.operands)


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple["Formula", ...]

    def __str__(self) -> str:
        return " or ".join(_show_operand(operand, Or) for operand in self.operands)


# The parser keeps a formula's depth within limits.MAX_NESTING.
Formula = Atom | Not | And | Or


def _show_operand(operand: Formula, bracketed: type | UnionType) -> str:
    return f"({operand})" if isinstance(operand, bracketed) else str(operand)


@dataclass(frozen=True, slots=True)
class Query:
    target: Formula
    given: Formula | None = None

    def __str__(self) -> str:
        return f"P({self.target})" if self.given is None else f"P({self.target} | {self.given})"


@dataclass(frozen=True, slots=True)
class ExpectProbability:
    query: Query
    operator: str
    value: float

    def __str__(self) -> str:
        return f"expect {self.query} {self.operator} {show_number(self.value)}"
