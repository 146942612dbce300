"""Premises that differ only in one threshold, so that each implies all the looser ones."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.terms import Comparison, Condition, ScoreTest
from kbedit.reasoning.program.compiled_rules import DirectedRule

Looseness = tuple[float, bool]
_IS_LOWER_BOUND = {">": True, ">=": True, "<": False, "<=": False}


def rungs(rule: DirectedRule) -> Iterator[tuple[Hashable, Looseness]]:
    """For each of its thresholds: the ladder that it is on, and its place there."""
    for place, premise in enumerate(rule.premises):
        for test, looseness in _as_threshold(premise):
            yield (rule.head, rule.premises[:place], test, rule.premises[place + 1 :]), looseness


def _as_threshold(premise: Condition) -> Iterator[tuple[Hashable, Looseness]]:
    sides: list[tuple[object, object, bool]]
    if isinstance(premise, ScoreTest):
        sides = [(replace(premise, operator="", threshold=0), premise.threshold, True)]
    elif isinstance(premise, Comparison):
        sides = [(premise.left, premise.right, True), (premise.right, premise.left, False)]
    else:
        return
    for subject, bound, is_on_the_right in sides if premise.operator in _IS_LOWER_BOUND else ():
        date = as_date(bound) if isinstance(bound, str) else None
        number = date.toordinal() if date else bound
        if isinstance(number, int | float):
            is_lower = _IS_LOWER_BOUND[premise.operator] == is_on_the_right
            looseness = -number if is_lower else number, premise.operator.endswith("=")
            yield (subject, is_lower, date is None), looseness
