"""How a problem names its rules, and the fix that several offer."""

from collections.abc import Iterable

from kbedit.belief.ranges import USUALLY, Range
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.statements import Statement, Strength
from kbedit.language.syntax.terms import (
    show_term,
)
from kbedit.reasoning.program.compiled_rules import CompiledRule, DirectedRule
from kbedit.reasoning.program.scores import CompiledScore

_A_DEFAULT = " a default"


def called(compiled: CompiledRule) -> str:
    return f"`{compiled.text}`" if compiled.name is None else show_term(compiled.name)


def written(compiled: CompiledRule) -> Statement:
    """The statement that it is, or was made for."""
    stated = compiled.stated[0]
    return (
        stated.score if isinstance(stated, CompiledScore) else stated.directed_rules[0].statement()
    )


def can_conflict(first: DirectedRule, second: DirectedRule) -> bool:
    (c1, d1), (c2, d2) = first.evidence, second.evidence
    if first.value != second.value:
        return bool(c1 * c2)
    return bool(c1 * d2 or d1 * c2)


def default_fix(rule: DirectedRule, title: str) -> Fix:
    statement = rule.statement()
    never = statement.strength.stated == (0, 0)
    usually = Range(0.0, round(1 - USUALLY.low, 9)) if never else USUALLY
    return Fix(f"{title}{_A_DEFAULT}", str(statement.with_strength(Strength(usually))))


def makes_a_default(fix: Fix) -> bool:
    return fix.title.endswith(_A_DEFAULT)


def one_for_each_statement(problems: Iterable[Problem]) -> list[Problem]:
    found: dict[object, Problem] = {}
    for problem in problems:
        found.setdefault((problem.statement, problem.severity), problem)
    return list(found.values())
