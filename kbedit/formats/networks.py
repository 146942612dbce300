"""What the readers of Bayesian networks share: collecting, checking and writing as .kb text."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress, product
from operator import getitem

from kbedit.bayes.checking import check_network, sums_to_one
from kbedit.bayes.tables import tidy
from kbedit.formats.refusal import Place, quoted
from kbedit.formats.writing import as_comment, verified_text
from kbedit.language.syntax.diagnostics import KBError, refusal
from kbedit.language.syntax.model_statements import Table, VariableDeclaration
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Constant
from kbedit.limits import MAX_TABLE_CELLS

Labels = tuple[str, ...]

_NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?", re.ASCII)
# Only what prints back as it was written, so `01` and `2.0` stay names.
_NUMERIC_LABEL = re.compile(r"0|-?[1-9]\d{0,14}|-?(?:0|[1-9]\d{0,8})\.\d{0,3}[1-9]", re.ASCII)
_MOST_ROUNDING = 0.05  # in the sum of a row, however many numbers it has


def read_probability(text: str, place: Place) -> float:
    if not _NUMBER.fullmatch(text) or not 0 <= float(text) <= 1:
        hint = "; write a decimal point, not a comma" if re.fullmatch(r"\d+,\d+", text) else ""
        raise place.refuse(f"{quoted(text)} is not a probability{hint}")
    return abs(float(text))


class NetworkBuilder:
    """Declare every variable, then add the tables. Each step raises KBError at the place given."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}  # these two go from the source's spelling to kbedit's
        self._values: dict[str, dict[str, Constant | None]] = {}
        self._scaled: set[str] = set()
        self._declarations: list[tuple[VariableDeclaration, Place, str]] = []
        self._tables: dict[str, tuple[Table, Place]] = {}

    @property
    def declared(self) -> Collection[str]:
        return self._names

    def declare(
        self,
        name: str,
        labels: Sequence[str],
        place: Place,
        note: str = "",
        original: str | None = None,
        original_values: Mapping[str, Constant | None] | None = None,
    ) -> None:
        """The originals are what the name and the labels stand for, if an export respelt them.
        A label that stands for None is padding, and is left out."""
        if not name:
            raise place.refuse("a variable has no name")
        if name in self._names:
            raise place.refuse(f"the variable {quoted(name)} is declared twice")
        if not labels:
            raise place.refuse(f"the variable {quoted(name)} has no values")
        if repeated := [label for label, count in Counter(labels).items() if count > 1]:
            raise place.refuse(f"{quoted(name)} has the value {quoted(repeated[0])} twice")
        self._names[name] = _name(name if original is None else original)
        self._values[name] = {
            label: (original_values or {}).get(label, value_of(label)) for label in labels
        }
        values = tuple(value for value in self._values[name].values() if value is not None)
        declaration = VariableDeclaration(self._names[name], values)
        self._declarations.append((declaration, place, note))

    def labels(self, name: str, place: Place) -> Labels:
        if name not in self._names:
            raise place.refuse(f"{quoted(name)} is not a declared variable")
        return tuple(self._values[name])

    def row_labels(self, child: str, parents: Sequence[str], place: Place) -> list[Labels]:
        """Every combination of the parents' values, the last parent varying fastest."""
        domains = [self.labels(name, place) for name in parents]
        if math.prod(map(len, domains)) * len(self.labels(child, place)) > MAX_TABLE_CELLS:
            raise place.refuse(f"the table of {quoted(child)} has over {MAX_TABLE_CELLS:,} cells")
        return list(product(*domains))

    def split_rows(
        self,
        child: str,
        parents: Sequence[str],
        numbers: Sequence[float],
        place: Place,
        child_fastest: bool = True,
    ) -> dict[Labels, Sequence[float]]:
        """The rows of a flat list of numbers."""
        rows, width = self.row_labels(child, parents, place), len(self.labels(child, place))
        if len(numbers) != len(rows) * width:
            raise place.refuse(
                f"the table of {quoted(child)} needs {len(rows) * width} numbers, "
                f"but has {len(numbers)}"
            )
        return {
            labels: numbers[at * width : (at + 1) * width]
            if child_fastest
            else numbers[at :: len(rows)]
            for at, labels in enumerate(rows)
        }

    def add_table(
        self, child: str, parents: Sequence[str], rows: dict[Labels, Sequence[float]], place: Place
    ) -> None:
        if child in self._tables:
            raise place.refuse(f"{quoted(child)} has two tables")
        values = [self._values[name] for name in parents]
        is_real = [value is not None for value in self._values[child].values()]
        written = []
        for labels in self.row_labels(child, parents, place):
            given = tuple(value for value in map(getitem, values, labels) if value is not None)
            if labels in rows and len(given) == len(labels):
                numbers = list(compress(rows[labels], is_real))
                if _misses_one_by_rounding(numbers):
                    total = math.fsum(numbers)
                    numbers = [tidy(number / total) for number in numbers]
                    self._scaled.add(child)
                written.append((given, tuple(numbers)))
        names = tuple(self._names[name] for name in parents)
        self._tables[child] = Table((self._names[child],), names, tuple(written)), place

    def text(self) -> str:
        if not self._declarations:
            raise refusal("there are no variables in this file")
        places: dict[Statement, Place] = {found: place for found, place, _ in self._declarations}
        places.update(self._tables.values())
        if problems := check_network(places)[1]:
            errors = [
                places[found.statement].error(_heading(found.statement) + found.cause)
                for found in problems
            ]
            raise KBError(sorted(errors, key=lambda error: error.line))
        return verified_text(self._lines(), places)

    def _lines(self) -> Iterable[str]:
        for declaration, _, note in self._declarations:
            yield "  ".join([str(declaration), *as_comment(" ".join(note.split()))])
        for child, (table, _) in self._tables.items():
            yield ""
            if child in self._scaled:
                yield "# Rounded rows were scaled to sum to 1."
            yield str(table)


def _misses_one_by_rounding(numbers: Sequence[float]) -> bool:
    """As 0.33 three times does. Tools that round to three places or more mostly miss by so little
    that the table is sound as it is."""
    excess = round(math.fsum(numbers) - 1, 9)
    if sums_to_one(numbers) or abs(excess) > _MOST_ROUNDING:
        return False
    places = next((n for n in (2, 3) if all(round(x, n) == x for x in numbers)), None)
    # Halves may all have been rounded up, as in 0.13 and 0.88, but not all down.
    return places is not None and -len(numbers) < round(excess * 2 * 10**places, 6) <= len(numbers)


def _heading(statement: Statement) -> str:
    return f"in {statement.heading}, " if isinstance(statement, Table) else ""


def _name(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def value_of(label: str) -> Constant:
    if _NUMERIC_LABEL.fullmatch(label):
        return float(label) if "." in label else int(label)
    return _name(label)
