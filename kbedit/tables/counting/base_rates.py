"""The base rates that counted rules need before they can be pooled."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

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
    statements: Sequence[Statement], table: CaseTable, tallies: Iterable[Tally]
) -> list[BaseRates]:
    """For each column that counted rules conclude and no `base` line does."""
    if Setting("combine", "dempster") in statements:  # which has no rates to pool
        return []
    rates = (each for each in statements if isinstance(each, Rule) and each.is_base_rate)
    given = {table.column_of(rule.conclusions[0].atom) for rule in rates}
    concluding: dict[Column, list[Rule]] = {}
    for rule in (tally.rule for tally in tried(tallies) if len(tally.rule.conclusions) == 1):
        if (column := table.column_of(rule.conclusions[0].atom)) and column not in given:
            concluding.setdefault(column, []).append(rule)
    lacking = []
    for column, rules in concluding.items():
        subject = rules[0].conclusions[0].atom.args[0]
        lacking.append(BaseRates(base_rates(column, subject, values_concluded(rules)), rules))
    return [each for each in lacking if each.tallies]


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
