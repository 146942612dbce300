"""The part of a base that may establish a premise while trials are counted."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from kbedit.language.syntax.fold import Rewriter
from kbedit.language.syntax.statements import UNTRIED, Override, Rule, Setting, Statement, Trial
from kbedit.language.syntax.terms import Atom, Condition, Form, Literal, TagTest, signature
from kbedit.progress import Progress
from kbedit.reasoning.program.links import states_its_conclusion
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.attributes import undeclared_attributes
from kbedit.tables.cases import CaseTable, Cell, Column
from kbedit.tables.rows import RowReasoner


def background(
    statements: Sequence[Statement], table: CaseTable
) -> tuple[dict[Statement, Statement], list[Column]]:
    """The statements to use, each with the one as written, and the extra columns they read.

    Counted rules are left out, so that the counts do not depend on earlier counts. No rule fires
    on a cell that is filled in, where a certain one that failed would make a contradiction.
    Every rule gets an exception, so that none denies its premises and nothing flows back: that
    would fill in just the missing cells which agree with the base.
    """
    dropped = {each for each in statements if isinstance(each, Rule) and _rests_on_counts(each)}
    names = {rule.name for rule in dropped}
    has_otherwise = any(isinstance(each, Rule) and each.is_otherwise for each in statements)
    kept: dict[Statement, Statement] = {}
    markers: dict[str, Column] = {}
    for each in statements:
        if isinstance(each, Rule):
            if each not in dropped:
                kept[_giving_way(each, table, markers)] = each
            elif has_otherwise and each.premises and not each.derivations:
                # It gives no evidence, but an `otherwise` still waits for it.
                kept[replace(each, name=None, strength=UNTRIED)] = each
        elif isinstance(each, Override):
            if names.isdisjoint((each.winner, each.loser)):
                kept[each] = each
        elif not _is_beside_the_point(each, names):
            kept[each] = each
    return kept, list(markers.values())


def stated_column(
    statements: Sequence[Statement], table: CaseTable, atom: Atom, progress: Progress
) -> Column | None:
    """Return what certain rules make of the atom in each row, as of a fever from a temperature.

    The result is None unless they settle it wherever the columns that they read are filled in.
    Rules that could only ever say yes would make every trial a success.
    """
    said = {
        (head.atom.args[1:], (head.form is Form.TRUE) == (each.strength.stated != (0, 0)))
        for each in statements
        if isinstance(each, Rule) and each.strength.is_certain
        for head in each.conclusions
        if signature(head.atom) == signature(atom)
    }
    may_differ = len(said) > 1 or any(Atom("", value).variables() for value, _ in said)
    if not (may_differ and 1 <= len(atom.args) <= 2):
        return None
    kept, markers = background([*statements, *undeclared_attributes(statements, table)], table)
    reasoner = RowReasoner(list(kept), [*table.columns, *markers], {atom.predicate})
    read = [column for column in reasoner.columns if column not in markers]
    cells: list[Cell] = [None] * len(table)
    for rows, beliefs in reasoner.beliefs(range(len(table)), "Counting trials", progress):
        own = {a: b for a, b in beliefs.items() if a.args[:1] == (reasoner.subject,)}
        sure: list[Cell] = [b.c == 1 for a, b in own.items() if a.args[1:] == () and 1 in b[:2]]
        sure += [a.args[1] for a, b in own.items() if len(a.args) == 2 and b.c == 1]  # type: ignore[misc]
        if len(sure) == 1:
            for row in rows:
                cells[row] = sure[0]
        elif all(column.cells[rows[0]] is not None for column in read):
            return None
    return Column(atom.predicate, "yes-no" if len(atom.args) == 1 else "values", cells)


def stating_rules(statements: Sequence[Statement]) -> set[Rule]:
    """Return the certain rules that state their conclusions, as a fact would."""
    certain = (each for each in statements if isinstance(each, Rule) and each.strength.is_certain)
    return {rule for rule, own in Reasoner(certain).directed_rules() if states_its_conclusion(own)}


class _Untagger(Rewriter):
    def tag_test(self, condition: TagTest) -> Condition:
        return Literal(Atom(f"{condition.atom.predicate} as it was believed", condition.atom.args))


def without_hindsight(rule: Rule) -> Rule:
    """Leave each test of a tag open, since the row's outcome would decide it."""
    rewritten = _Untagger().conjunction
    exceptions = tuple(map(rewritten, rule.exceptions))
    return replace(rule, premises=rewritten(rule.premises), exceptions=exceptions)


def _rests_on_counts(rule: Rule) -> bool:
    return rule.strength.is_counted or bool(rule.derivations)


def _is_beside_the_point(statement: Statement, dropped: Collection[str | None]) -> bool:
    if isinstance(statement, Trial):
        return statement.name in dropped
    return isinstance(statement, Setting) and statement.key == "c1"


def _giving_way(rule: Rule, table: CaseTable, markers: dict[str, Column]) -> Rule:
    """The rule with one more exception: that the table gives the conclusion's cell."""
    if len(rule.conclusions) != 1 or not rule.premises:
        return rule
    column = table.column_of(rule.conclusions[0].atom)
    name = f"{rule.conclusions[0].atom.predicate} is filled in"
    if column and name not in markers:
        cells = [None if cell is None else True for cell in column.cells]
        markers[name] = Column(name, "yes-no", cells)
    filled_in = Literal(Atom(name, rule.conclusions[0].atom.args[:1]))
    return replace(rule, exceptions=(*rule.exceptions, (filled_in,)))
