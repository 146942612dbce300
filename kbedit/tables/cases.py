"""A table of cases, and the facts that its rows stand for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Literal as OneOf

from kbedit.formats.grid import error
from kbedit.language.syntax.declarations import Choices
from kbedit.language.syntax.diagnostics import Diagnostic
from kbedit.language.syntax.statements import Fact
from kbedit.language.syntax.terms import Atom, Constant, Form, Literal, Term, show_term

# In a column of values a numeral is a number; in a column of text it stays as typed.
# A list is read as a yes/no column for each of its items.
Kind = OneOf["yes-no", "values", "text", "list", "skip"]
KINDS: tuple[Kind, ...] = ("yes-no", "values", "text", "list", "skip")

# A yes/no column holds bools, any other constants. None is a missing value.
Value = Constant | bool
Cell = Value | None


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    name: str
    kind: Kind
    cells: Sequence[Cell]
    declared: Choices | None = None  # which may list values that no row has

    @property
    def arity(self) -> int:
        return 1 if self.kind == "yes-no" else 2

    def filled_rows(self) -> list[int]:
        return [row for row, cell in enumerate(self.cells) if cell is not None]

    def values(self) -> list[Value]:
        return sorted({cell for cell in self.cells if cell is not None}, key=value_order)

    def outcomes(self) -> list[Value]:
        """The values that a row could have."""
        if self.kind == "yes-no":
            return [True, False]
        return list(dict.fromkeys([*self.values(), *(self.declared or Choices()).values]))

    def literal(self, subject: Term, value: Value) -> Literal:
        if self.kind == "yes-no":
            return Literal(Atom(self.name, (subject,)), Form.TRUE if value else Form.FALSE)
        return Literal(Atom(self.name, (subject, value)))

    def fact(self, subject: Constant, value: Value) -> Fact:
        literal = self.literal(subject, value)
        return Fact(literal.atom, literal.form is Form.TRUE)


@dataclass(frozen=True, slots=True, eq=False)
class CaseTable:
    path: Path
    ids: Sequence[Constant]  # all different
    columns: Sequence[Column]  # without the id column and the skipped ones
    warnings: Sequence[Diagnostic] = ()
    typed_ids: Sequence[str] | None = None  # with any blanks and repeats, if a column gives ids

    def __len__(self) -> int:
        return len(self.ids)

    def column(self, name: str) -> Column:
        """The column that a user means by `name`, which may be spelled as in the header."""
        return self.columns[find_column(self.path, [each.name for each in self.columns], name)]

    def column_of(self, atom: Atom) -> Column | None:
        """The column whose cells give facts of this shape."""
        shape = atom.predicate, len(atom.args)
        return next((each for each in self.columns if (each.name, each.arity) == shape), None)

    def lines(self, preamble: Sequence[object] = ()) -> Iterator[str]:
        """The whole table as .kb text, a paragraph a row."""
        yield f"# The cases in {' '.join(self.path.name.split())}"
        yield from ["", *map(str, preamble)] if preamble else []
        for row, subject in enumerate(self.ids):
            yield ""
            facts = row_facts(self.columns, row, subject)
            yield from map(str, facts) if facts else [f"# Nothing is known of {show_term(subject)}"]


def row_facts(columns: Iterable[Column], row: int, subject: Constant) -> list[Fact]:
    return [each.fact(subject, cell) for each in columns if (cell := each.cells[row]) is not None]


def group_rows(columns: Sequence[Column], rows: Iterable[int]) -> list[list[int]]:
    """The rows that agree in all of `columns`. Neighbouring groups differ in few of them."""
    ranks = [{value: rank for rank, value in enumerate(each.values())} for each in columns]
    coded = sorted(zip(ranks, columns, strict=True), key=lambda pair: len(pair[0]))
    lookups = [({None: -1, **rank}, column.cells) for rank, column in coded]
    groups: dict[tuple[int, ...], list[int]] = {}
    for row in rows:
        groups.setdefault(tuple([rank[cells[row]] for rank, cells in lookups]), []).append(row)
    return [groups[key] for key in sorted(groups)]


def name_the_rows(names: Sequence[Cell]) -> bool:
    """Whether a column's names are nearly all different, as ids are."""
    return len(set(names)) > max(0.9 * len(names), 2)


def value_order(value: Value) -> tuple[bool, Value]:
    """Yes before no, and numbers before names."""
    return isinstance(value, str), (not value if isinstance(value, bool) else value)


def show_cell(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell)


def find_column(path: Path, names: Sequence[str], wanted: str) -> int:
    if wanted in names:
        return names.index(wanted)
    loose = [letters(name) for name in names]
    if loose.count(letters(wanted)) == 1:
        return loose.index(letters(wanted))
    close = get_close_matches(wanted, names, n=1)
    hint = f"did you mean {close[0]}?" if close else f"the columns are {', '.join(names)}"
    raise error(path, 1, f"the table has no column {wanted!r}; {hint}")


def letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
