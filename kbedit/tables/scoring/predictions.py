"""What the rules say of a hidden column, and which value that amounts to."""

from collections.abc import Collection, Mapping, Sequence
from statistics import mode
from typing import Any

from kbedit.belief.posterior import PosteriorRange
from kbedit.belief.ranges import Range, clear_best
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.statements import Fact, Rule, Statement
from kbedit.language.syntax.terms import Atom, Variable
from kbedit.progress import Progress
from kbedit.reasoning.defeat.classes import YES_NO
from kbedit.tables.attributes import undeclared_attributes
from kbedit.tables.cases import CaseTable, Cell, Column, Value
from kbedit.tables.counting.base_rates import common_causes
from kbedit.tables.rows import RowReasoner

# The range of each value that has any evidence. A yes/no column has one for True at most.
Ranges = Mapping[Value, Range]
IGNORANCE = Range(0.0, 1.0)
_MOST_CLASSES = 30
_CLASS_NAMES = ("class", "target", "label", "outcome", "result", "diagnosis")


def concluded_columns(statements: Sequence[Statement], table: CaseTable) -> list[Column]:
    """A column for each conclusion that is about one, so with repeats."""
    rules = [each for each in statements if isinstance(each, Rule)]
    columns = (table.column_of(each.atom) for rule in rules for each in rule.conclusions)
    return [column for column in columns if column]


def likely_target(statements: Sequence[Statement], table: CaseTable) -> str | None:
    """Return the column that the base is likeliest to be meant to predict.

    That is a goal, or the cause of several signs, or the column that most rules conclude, or else
    one that is named or placed like a class.
    """
    names = [column.name for column in concluded_columns(statements, table)]
    goals = {s.predicate for s in statements if isinstance(s, Declaration) and s.purpose == "goal"}
    causes = [column.name for column in common_causes(statements, table)]
    if names:
        return mode([name for name in names if name in goals] or causes or names)
    classes = [each.name for each in table.columns if 2 <= len(set(each.cells)) <= _MOST_CLASSES]
    named = [name for name in classes if name.casefold() in _CLASS_NAMES]
    return next(reversed(named or classes), None)


def infer_by_rules(
    statements: Sequence[Statement],
    table: CaseTable,
    target: Column,
    rows: Collection[int],
    progress: Progress,
) -> dict[int, Ranges]:
    visible = [column for column in table.columns if column is not target]
    reasoner = RowReasoner(
        [*statements, *undeclared_attributes(statements, table)],
        visible,
        {target.name},
        flows_back=True,
    )
    stage = f"Inferring {target.name}"
    found = _all_at_once(reasoner, target, list(rows), lambda *_: progress(stage, 0, len(rows)))
    others = [row for row in rows if row not in found]
    for group, beliefs in reasoner.beliefs(others, stage, progress) if others else ():
        ranges: dict[Value, Range] = {}
        for atom, belief in beliefs.items():
            if len(atom.args) == target.arity and atom.args[0] == reasoner.subject:
                value = True if target.arity == 1 else atom.args[1]
                assert not isinstance(value, tuple)  # no variable: the atom is ground
                ranges[value] = belief.range
        found |= dict.fromkeys(group, ranges)
    return found


def _all_at_once(
    base: RowReasoner, target: Column, rows: Sequence[int], progress: Progress
) -> dict[int, Ranges]:
    """Return the ranges of those rows that need not be reasoned on one by one."""
    # These load numpy, which most commands do without.
    from kbedit.reasoning.many_cases.columns import Distinctions, Stated
    from kbedit.reasoning.many_cases.solver import ManyCases

    telling = base.usage.telling_of([target.name])
    statements = [
        each
        for each in base.statements
        if not isinstance(each, Rule) or any(atom.predicate in telling for atom in each.atoms())
    ]
    distinctions = Distinctions(statements, [each.name for each in base.columns])

    def stated(column: Column) -> Stated:
        def way(cell: Cell) -> tuple[Fact, ...]:
            return () if cell is None else (column.fact(base.subject, cell),)

        cells = [column.cells[row] for row in rows]
        return Stated.read(column.name, cells, distinctions.cell_finder(column.name), way)

    goal = Atom(target.name, (base.subject, Variable("value"))[: target.arity])
    many = ManyCases(statements, base.subject, progress)
    found = rows and many.beliefs(goal, [*map(stated, base.columns)], len(rows))
    if not found:
        return {}
    values: Sequence[Any] = [True] if found.frame is YES_NO else found.frame
    cases = zip(rows, *(each.T.tolist() for each in found[1:]), strict=True)
    return {
        row: {
            value: PosteriorRange.around(middle, Range(low, high))
            for value, low, middle, high in zip(values, *figures, strict=True)
            if (low, high) != IGNORANCE or middle != 0.5
        }
        for row, *figures, is_solved in cases
        if is_solved
    }


def decide(ranges: Ranges, values: Collection[Value]) -> Value | None:
    """The one value that is more likely than not, if there is just one."""
    likely = [value for value, each in _of_all(ranges, values).items() if each.low > 0.5]
    return likely[0] if len(likely) == 1 else None


def best_guess(ranges: Ranges, values: Collection[Value]) -> Value | None:
    return clear_best(_of_all(ranges, values)) if ranges else None


def _of_all(ranges: Ranges, values: Collection[Value]) -> Ranges:
    if all(isinstance(value, bool) for value in values):
        yes = ranges.get(True, IGNORANCE)
        return {True: yes, False: yes.negated()}
    return {**dict.fromkeys(values, IGNORANCE), **ranges}
