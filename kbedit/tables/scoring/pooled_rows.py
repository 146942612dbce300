"""A quick way through a table for the commonest base: rates that lead from columns to the target.

Rows differ far more often than the few columns that one rate reads. So the reasoner is asked which
rates apply to each kind of cell, and only their pooling is done for each row.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from kbedit.belief.ranges import Range
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.diagnostics import errors_among
from kbedit.language.syntax.statements import Rule, Subject
from kbedit.language.syntax.terms import Atom, Variable
from kbedit.progress import Progress
from kbedit.reasoning.defeat.classes import YES_NO
from kbedit.reasoning.many_cases import ManyCases
from kbedit.reasoning.pacing import paced
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.cases import Cell, Column, Value, row_facts
from kbedit.tables.rows import RowReasoner


def pooled_ranges(
    table: RowReasoner, target: Column, rows: Sequence[int], stage: str, progress: Progress
) -> dict[int, Mapping[Value, Range]] | None:
    """What the reasoner would find for each row. None if the base needs more than pooling."""
    if table.usage.telling_of([target.name]) != table.usage.bearing_on([target.name]):
        return None  # something may flow back, or be denied
    reasoner = table.reasoner(lambda *_: progress(stage, 0, len(rows)))
    atom = Atom(target.name, (table.subject, Variable("value"))[: target.arity])
    cases = ManyCases(reasoner, atom)
    if not cases.rates or (cases.frame is YES_NO) != (target.arity < 2):
        return None
    groups = _alike_in(table.columns, rows)
    applies = _where_each_applies(reasoner, table, cases, [rows[group[0]] for group in groups])
    pooled = None if applies is None else cases.ranges(applies, len(groups))
    if pooled is None:
        return None
    values: Sequence[Value] = [True] if cases.frame is YES_NO else cases.frame  # type: ignore[assignment]
    found: dict[int, Mapping[Value, Range]] = {}

    def report() -> None:
        progress(stage, len(found), len(rows))

    for places, ranges in paced(zip(groups, pooled, strict=True), report):
        told = {v: each for v, each in zip(values, ranges, strict=False) if each != (0, 1)}
        found |= dict.fromkeys(map(rows.__getitem__, places), told)
    return found


def _where_each_applies(
    reasoner: Reasoner, table: RowReasoner, cases: ManyCases, rows: Sequence[int]
) -> dict[Rule, int] | None:
    """Return a bit for each rate and row, or None if any is in doubt or this way is no quicker."""
    readers: defaultdict[tuple[Column, ...], set[Rule]] = defaultdict(set)
    concluded = {c.atom.predicate for rule in reasoner.rules() for c in rule.conclusions}
    for rate in cases.rates:
        read = {atom.predicate for atom in atoms_in(rate.conditions())}
        if not read.isdisjoint(concluded) or table.usage.bearing_on(read) != read:
            return None
        readers[tuple(column for column in table.columns if column.name in read)].add(rate)
    kinds = {columns: _alike_in(columns, rows) for columns in readers}
    if sum(map(len, kinds.values())) > len(rows):
        return None
    applies: defaultdict[Rule, int] = defaultdict(int)
    for columns, own in readers.items():
        for places in kinds[columns]:
            facts = row_facts(columns, rows[places[0]], table.subject)
            reasoner.open_case([Subject(table.subject), *facts])
            if errors_among(reasoner.problems()) or (applying := cases.applying()) is None:
                return None
            bits = _as_bits(places, len(rows))
            for rate in own.intersection(applying):
                applies[rate] |= bits
    return applies


def _alike_in(columns: Sequence[Column], rows: Sequence[int]) -> list[list[int]]:
    """The places among `rows` of those that agree in these columns."""
    cells = zip(*(map(column.cells.__getitem__, rows) for column in columns), strict=True)
    found: defaultdict[tuple[Cell, ...], list[int]] = defaultdict(list)
    for place, key in enumerate(cells if columns else [()] * len(rows)):
        found[key].append(place)
    return list(found.values())


def _as_bits(places: list[int], count: int) -> int:
    digits = bytearray(b"0" * count)
    for place in places:
        digits[~place] = ord("1")
    return int(digits, 2)
