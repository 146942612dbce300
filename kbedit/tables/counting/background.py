"""The part of a base that may establish a premise while trials are counted."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from kbedit.language.syntax.statements import Override, Rule, Setting, Statement, Trial
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.tables.cases import CaseTable, Column


def background(
    statements: Sequence[Statement], table: CaseTable
) -> tuple[dict[Statement, Statement], list[Column]]:
    """The statements to use, each with the one as written, and the extra columns they read.

    Counted rules are left out, so that the counts do not depend on earlier counts. No rule fires
    on a cell that is filled in, where a certain one that failed would make a contradiction.
    """
    dropped = {each for each in statements if isinstance(each, Rule) and _rests_on_counts(each)}
    names = {rule.name for rule in dropped}
    kept: dict[Statement, Statement] = {}
    markers: dict[str, Column] = {}
    for each in statements:
        if isinstance(each, Rule):
            if each not in dropped:
                kept[_giving_way(each, table, markers)] = each
        elif isinstance(each, Override):
            if names.isdisjoint((each.winner, each.loser)):
                kept[each] = each
        elif not _is_beside_the_point(each, names):
            kept[each] = each
    return kept, list(markers.values())


def _rests_on_counts(rule: Rule) -> bool:
    return rule.strength.is_counted or bool(rule.derivations)


def _is_beside_the_point(statement: Statement, dropped: Collection[str | None]) -> bool:
    if isinstance(statement, Trial):
        return statement.name in dropped
    return isinstance(statement, Setting) and statement.key == "c1"


def _giving_way(rule: Rule, table: CaseTable, markers: dict[str, Column]) -> Rule:
    """The rule with one more exception: that the table gives the conclusion's cell."""
    column = table.column_of(rule.conclusions[0].atom) if len(rule.conclusions) == 1 else None
    if column is None or rule.is_base_rate:
        return rule
    name = f"{column.name} is filled in"
    if name not in markers:
        cells = [None if cell is None else True for cell in column.cells]
        markers[name] = Column(name, "yes-no", cells)
    filled_in = Literal(Atom(name, rule.conclusions[0].atom.args[:1]))
    return replace(rule, exceptions=(*rule.exceptions, (filled_in,)))
