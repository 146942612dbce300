"""The base rates that counted rules need before they can be pooled."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.statements import UNTRIED, Rule, Setting, Statement
from kbedit.language.syntax.terms import Constant, Term
from kbedit.tables.cases import CaseTable, Column, Value
from kbedit.tables.counting.tallies import Tally, tally_base_rate, tried

MOST_VALUES = 60  # of a column with more, only those that rules conclude get a base rate


class BaseRates(NamedTuple):
    """Those that one column lacks, and the counted rules that conclude it."""

    tallies: list[Tally]
    rules: list[Rule]


def lacking_base_rates(
    statements: Sequence[Statement], table: CaseTable, tallies: Sequence[Tally]
) -> list[BaseRates]:
    """Return those of each column that counted rules conclude, and of each cause of several signs.

    A sign that has a rate for every value of its one cause needs none.
    """
    if Setting("combine", "dempster") in statements:  # which has no rates to pool
        return []
    rates = (each for each in statements if isinstance(each, Rule) and not each.premises)
    given = {table.column_of(rule.conclusions[0].atom) for rule in rates}
    concluding: dict[Column, list[Rule]] = {}
    for rule in (tally.rule for tally in tried(tallies) if len(tally.rule.conclusions) == 1):
        if (column := table.column_of(rule.conclusions[0].atom)) and column not in given:
            concluding.setdefault(column, []).append(rule)
    causes = common_causes(statements, table)
    lacking = []
    for column, rules in concluding.items():
        cause = _sole_premise(rules, table)
        is_sign = cause in given or cause in causes
        if not (cause and is_sign and len({r.premises for r in rules}) >= len(cause.outcomes())):
            subject = rules[0].conclusions[0].atom.args[0]
            lacking.append(BaseRates(base_rates(column, subject, values_concluded(rules)), rules))
    for cause, rules in causes.items():
        if cause not in given and any(tally.rule in rules for tally in tried(tallies)):
            subject = rules[0].conclusions[0].atom.args[0]
            lacking.insert(0, BaseRates(base_rates(cause, subject), rules))
    return [each for each in lacking if each.tallies]


def common_causes(statements: Sequence[Statement], table: CaseTable) -> dict[Column, list[Rule]]:
    """Return each column that is all that the rates of two or more signs read, with those rates."""
    concluding: dict[str, list[Rule]] = {}
    for each in statements:
        if isinstance(each, Rule) and each.premises and each.strength.is_rate:
            for atom, _ in each.conclusions if len(each.conclusions) == 1 else ():
                concluding.setdefault(atom.predicate, []).append(each)
    signs: dict[Column, list[list[Rule]]] = {}
    for rules in concluding.values():
        if (cause := _sole_premise(rules, table)) and cause.name not in concluding:
            signs.setdefault(cause, []).append(rules)
    return {cause: list(chain(*own)) for cause, own in signs.items() if len(own) > 1}


def _sole_premise(rules: Iterable[Rule], table: CaseTable) -> Column | None:
    """Return the column that the rules read, if they only ask which value it has."""
    atoms = {atom for rule in rules for atom in atoms_in(rule.conditions())}
    columns = {None if len(atom.variables()) > 1 else table.column_of(atom) for atom in atoms}
    return columns.pop() if len(columns) == 1 else None


def values_concluded(rules: Iterable[Rule]) -> list[Constant]:
    claims = (value for rule in rules for value in rule.conclusions[0].atom.args[1:])
    return [value for value in dict.fromkeys(claims) if isinstance(value, Constant)]


def base_rates(column: Column, subject: Term, named: Sequence[Value] = ()) -> list[Tally]:
    """One for each value, those `named` first. Of two values, one says it all."""
    values = list(dict.fromkeys([*named, *column.outcomes()]))
    if len(values) == 2 and not (column.declared and column.declared.is_open):
        values = values[: max(len(named), 1)]
    elif len(values) > MOST_VALUES:
        values = list(named)
    rules = (Rule((), (column.literal(subject, value),), strength=UNTRIED) for value in values)
    return [tally_base_rate(rule, column) for rule in rules]
