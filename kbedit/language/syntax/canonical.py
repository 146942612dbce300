"""One form for all the ways to write a rule that differ only in variable names and order."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from kbedit.language.syntax.fold import Rewriter
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.substitution import substitute, substitute_rule
from kbedit.language.syntax.terms import (
    Assignment,
    AtLeast,
    Comparison,
    Condition,
    Conditions,
    Constant,
    Literal,
    Variable,
)

_T = TypeVar("_T")
# A number for what a condition looks like whatever its variables are called, and those variables.
_Part = tuple[int, list[Variable]]

_NOTHING_TO_SORT = Literal | Comparison | Assignment


@lru_cache(maxsize=20_000)  # the document and the reasoner each ask for every rule
def canonical_key(rule: Rule) -> str:
    """Return text that is the same for a rule stated twice. The name and strength count."""
    return str(canonical_rule(rule))


def statement_key(statement: Statement) -> Hashable:
    """Return a value that is the same for any statement stated twice."""
    return canonical_key(statement) if isinstance(statement, Rule) else statement


def canonical_rule(rule: Rule) -> Rule:
    numbers = _number_variables(_parts(rule))
    rule = substitute_rule(rule, {old: Variable(f"v{number}") for old, number in numbers.items()})
    return replace(
        rule,
        premises=_BY_TEXT.conjunction(rule.premises),
        conclusions=_in_order(rule.conclusions),
        exceptions=_in_order([_BY_TEXT.conjunction(exception) for exception in rule.exceptions]),
        derivations=_in_order([_in_order(derivation) for derivation in rule.derivations]),
    )


def _in_order(items: Sequence[_T]) -> tuple[_T, ...]:
    return tuple(sorted(items, key=str) if len(items) > 1 else items)


class _Sorter(Rewriter):
    """Sorts the parts whose order means nothing, at every depth."""

    def __init__(self, key: Callable[[Condition], str]) -> None:
        self._key = key

    def conjunction(self, conditions: Conditions) -> Conditions:
        parts = self.each(conditions)
        return tuple(sorted(parts, key=self._key) if len(parts) > 1 else parts)

    def each(self, conditions: Iterable[Condition]) -> list[Condition]:
        return [part if isinstance(part, _NOTHING_TO_SORT) else self(part) for part in conditions]

    def listed(self, values: tuple[Constant, ...]) -> tuple[Constant, ...]:
        return tuple(sorted(values, key=repr))

    def at_least(self, condition: AtLeast) -> Condition:
        options = map(self.conjunction, condition.options)
        return AtLeast(condition.count, tuple(sorted(options, key=lambda o: [*map(self._key, o)])))


def _shape(condition: Condition) -> str:
    own = dict.fromkeys(condition.variables())
    return str(substitute(condition, {old: Variable(str(n)) for n, old in enumerate(own)}))


_BY_TEXT = _Sorter(str)
_BY_SHAPE = _Sorter(_shape)


def _parts(rule: Rule) -> list[_Part]:
    groups: list[tuple[str, Sequence[Condition]]] = [
        ("if", _BY_SHAPE.each(rule.premises)),
        ("then", rule.conclusions),
        *(("unless", _BY_SHAPE.each(each)) for each in rule.exceptions),
        *(("from", derivation) for derivation in rule.derivations),
    ]
    variables = [condition.variables() for _, group in groups for condition in group]
    if len(set().union(*variables)) <= 1:
        return [(0, found) for found in variables]
    shapes = []
    for role, group in groups:
        own = [_shape(condition) for condition in group]
        company = "".join(sorted(own))
        shapes += [(role, company, shape) for shape in own]
    return list(zip(_ranks(shapes), variables, strict=True))


def _ranks(values: Sequence[Any]) -> list[int]:
    rank = {value: number for number, value in enumerate(sorted(set(values)))}
    return [rank[value] for value in values]


def _number_variables(parts: list[_Part]) -> dict[Variable, int]:
    """Colour refinement: tell variables apart by where they occur, and beside which others.

    Variables that stay alike are nearly always interchangeable, so any one may be put first.
    Where they are not, a repeated rule goes unnoticed; two different rules never share a form.
    """
    colours = {variable: 0 for _, variables in parts for variable in variables}
    while (count := len(set(colours.values()))) < len(colours):
        colours = _refine(colours, parts)
        sizes = Counter(colours.values())
        if len(sizes) == count:
            shared = min(colour for colour, size in sizes.items() if size > 1)
            first = next(variable for variable in colours if colours[variable] == shared)
            colours[first] = count
    return colours


def _refine(colours: dict[Variable, int], parts: list[_Part]) -> dict[Variable, int]:
    looks = _ranks([(shape, *map(colours.get, variables)) for shape, variables in parts])
    places: dict[Variable, list[tuple[int, int]]] = {variable: [] for variable in colours}
    for look, (_, variables) in zip(looks, parts, strict=True):
        for position, variable in enumerate(variables):
            places[variable].append((look, position))
    signatures = [(colour, *sorted(places[variable])) for variable, colour in colours.items()]
    return dict(zip(colours, _ranks(signatures), strict=True))
