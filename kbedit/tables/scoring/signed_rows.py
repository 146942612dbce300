"""A quick way through a table for a base whose rates lead from the target to each of its signs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from kbedit.belief.ranges import Range
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Rule, Statement, Subject
from kbedit.language.syntax.terms import Atom, Variable
from kbedit.progress import Progress
from kbedit.reasoning.defeat.classes import YES_NO
from kbedit.reasoning.pacing import paced
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.cases import CaseTable, Cell, Column, Value, group_rows
from kbedit.tables.counting.background import stated_column, stating_rules
from kbedit.tables.rows import RowReasoner


def signed_ranges(
    base: RowReasoner,
    table: CaseTable,
    target: Column,
    rows: Sequence[int],
    stage: str,
    progress: Progress,
) -> dict[int, Mapping[Value, Range]] | None:
    """Return what the reasoner would find for each row, or None if the base is of another shape."""
    signs = _signs(base, table, target, lambda *_: progress(stage, 0, len(rows)))
    if not signs or not any(column.cells[row] is not None for column in signs for row in rows):
        return None
    from kbedit.reasoning.many_signs import ManySigns  # needs numpy, unlike most bases

    groups, subject = group_rows(list(signs), rows), base.subject
    cases = ManySigns(Atom(target.name, (subject, Variable("value"))[: target.arity]))
    for column, statements in signs.items():
        cells = [column.cells[group[0]] for group in groups]
        values = [value for value in dict.fromkeys(cells) if value is not None]
        places: dict[Cell, int] = {None: -1, **{value: place for place, value in enumerate(values)}}
        ways = [(Subject(subject), column.fact(subject, value)) for value in values]
        reasoner = Reasoner(statements, progress=lambda *_: progress(stage, 0, len(rows)))
        if not cases.add(reasoner, ways, [places[cell] for cell in cells]):
            return None
    frame: Sequence[Value] = [True] if cases.frame is YES_NO else cases.frame  # type: ignore[assignment]
    found: dict[int, Mapping[Value, Range]] = {}

    def report() -> None:
        progress(stage, len(found), len(rows))

    for group, ranges in paced(zip(groups, cases.ranges(), strict=True), report):
        if not ranges:
            return None
        by_value = dict(zip(frame, ranges, strict=False))
        found |= dict.fromkeys(group, by_value)
    return found


def _signs(
    base: RowReasoner, table: CaseTable, target: Column, progress: Progress
) -> dict[Column, list[Statement]] | None:
    """Return what each row states of each sign, with the statements that weigh that sign alone.

    The target must have base rates only, and each sign rates that read nothing else. A sign that is
    no column may be stated by certain rules on the columns.
    """
    rates: defaultdict[str, list[Rule]] = defaultdict(list)
    readings: defaultdict[str, set[str]] = defaultdict(set)
    shared: list[Statement] = []
    stating = stating_rules(base.statements)
    for each in base.statements:
        if not isinstance(each, Rule):
            if isinstance(each, Score | VariableDeclaration):
                return None
            shared.append(each)
            continue
        if len(each.conclusions) != 1 or each.derivations:
            return None
        head = each.conclusions[0].atom.predicate
        read = {atom.predicate for atom in atoms_in(each.conditions())}
        if each.strength.is_rate and read <= {target.name} - {head}:
            rates[head].append(each)
        elif each in stating:
            readings[head] |= read
        else:
            return None
    own = rates.pop(target.name, [])
    concluded = {target.name, *rates, *readings}
    columns = {column.name: column for column in table.columns}
    if not own or any(h in columns or read & concluded for h, read in readings.items()):
        return None
    found = {}
    for rules in rates.values():
        atom = rules[0].conclusions[0].atom
        column = table.column_of(atom) or stated_column(base.statements, table, atom, progress)
        if column is None:
            return None
        found[column] = [*shared, *own, *rules]
    return found
