"""Warnings about rules that read a column in a way that none of its cells can satisfy."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Rule, Statement
from kbedit.language.syntax.terms import Atom, Comparison, Variable, show_term
from kbedit.tables.cases import CaseTable, Column


def mismatches(statements: Sequence[Statement], table: CaseTable) -> list[Problem]:
    rules = [each for each in statements if isinstance(each, Rule)]
    supplied = {each.atom.predicate for each in statements if isinstance(each, Fact)}
    supplied |= {each.atom.predicate for rule in rules for each in rule.conclusions}
    supplied |= {each.head.predicate for each in statements if isinstance(each, Score)}
    checker = _Checker(table, supplied)
    problems: dict[str, Problem] = {}  # one of each, at the first rule that has it
    for rule in rules:
        for atom, cause in checker.faults(rule):
            about = show_term(atom.predicate)
            problems.setdefault(cause, Problem(rule, "warning", cause, about=about))
    return list(problems.values())


class _Checker:
    def __init__(self, table: CaseTable, supplied: set[str]) -> None:
        self._columns = {column.name: column for column in table.columns}
        self._values = {column: set(column.cells) - {None} for column in table.columns}
        self._supplied = supplied

    def faults(self, rule: Rule) -> Iterator[tuple[Atom, str]]:
        for atom in rule.atoms():
            column = self._columns.get(atom.predicate)
            cause = self._misreads(atom, column, rule) if column else self._lacks(atom)
            if cause:
                yield atom, cause

    def _lacks(self, atom: Atom) -> str | None:
        if atom.predicate in self._supplied or not atom.variables():
            return None
        close = get_close_matches(atom.predicate, self._columns, n=1)
        hint = f"; did you mean {show_term(close[0])}?" if close else ""
        return f"the table has no column {show_term(atom.predicate)}{hint}"

    def _misreads(self, atom: Atom, column: Column, rule: Rule) -> str | None:
        name, values = show_term(column.name), self._values[column]
        if len(atom.args) != column.arity:
            if column.kind == "yes-no":
                return f"{name} is a yes/no column, so its facts read {name}(?x) or not {name}(?x)"
            return f"{name} holds more than yes and no, so its facts read {name}(?x, value)"
        if column.arity == 1:
            return None
        value, conditions = atom.args[1], rule.conditions()
        if not isinstance(value, Variable):
            if value in values or (column.declared and value in column.declared.values):
                return None
            twins = sorted(show_term(v) for v in values if v and _loosely(v) == _loosely(value))
            hint = f"; did you mean {twins[0]}?" if twins else ""
            return f"no row has the {name} {show_term(value)}{hint}"
        orders = [c for c in conditions if isinstance(c, Comparison) and c.operator[0] in "<>"]
        sides = [side for c in orders if value in c.variables() for side in (c.left, c.right)]
        if not sides:
            return None
        if any(map(_is_date, sides)) or any(map(_is_date, values)):
            odd = next((v for v in column.cells if v is not None and not _is_date(v)), None)
            if odd is not None:
                remedy = f'write it like "2026-03-01", or declare `input {name}(?x, date)`'
                return f"{name} is compared as a date, and {show_term(odd)} is not one; {remedy}"
        if all(isinstance(v, str) and not as_date(v) for v in values):
            return f"{name} holds no numbers to compare"
        return None


def _is_date(value: object) -> bool:
    return isinstance(value, str) and as_date(value) is not None


def _loosely(value: object) -> str:
    return str(value).casefold()
