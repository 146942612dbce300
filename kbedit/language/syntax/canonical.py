"""One form for all the ways to write a rule that differ only in variable names and order."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.substitution import substitute, substitute_rule
from kbedit.language.syntax.terms import AtLeast, Condition, Variable

_T = TypeVar("_T")
# A number for what a condition looks like whatever its variables are called, and those variables.
_Part = tuple[int, list[Variable]]


@lru_cache(maxsize=20_000)  # the document and the reasoner each ask for every rule
def canonical_key(rule: Rule) -> str:
    """Equal for a rule stated twice. It includes the name and the strength."""
    return str(canonical_rule(rule))


def statement_key(statement: Statement) -> Hashable:
    """Equal for any statement stated twice."""
    return canonical_key(statement) if isinstance(statement, Rule) else statement


def canonical_rule(rule: Rule) -> Rule:
    numbers = _number_variables(_parts(rule))
    rule = substitute_rule(rule, {old: Variable(f"v{number}") for old, number in numbers.items()})
    return replace(
        rule,
        premises=_arranged(rule.premises, str),
        conclusions=_in_order(rule.conclusions),
        exceptions=_in_order([_arranged(exception, str) for exception in rule.exceptions]),
        derivations=_in_order([_in_order(derivation) for derivation in rule.derivations]),
    )


def _in_order(items: Sequence[_T]) -> tuple[_T, ...]:
    return tuple(sorted(items, key=str) if len(items) > 1 else items)


def _arranged(
    conditions: Sequence[Condition], key: Callable[[Condition], str]
) -> tuple[Condition, ...]:
    """Sorted, inside alternatives too."""
    parts = [_options_arranged(condition, key) for condition in conditions]
    return tuple(sorted(parts, key=key) if len(parts) > 1 else parts)


def _options_arranged(condition: Condition, key: Callable[[Condition], str]) -> Condition:
    if not isinstance(condition, AtLeast):
        return condition
    options = (_arranged(option, key) for option in condition.options)
    return AtLeast(condition.count, tuple(sorted(options, key=lambda each: [*map(key, each)])))


def _shape(condition: Condition) -> str:
    own = dict.fromkeys(condition.variables())
    return str(substitute(condition, {old: Variable(str(n)) for n, old in enumerate(own)}))


def _parts(rule: Rule) -> list[_Part]:
    groups: list[tuple[str, Sequence[Condition]]] = [
        ("if", [_options_arranged(premise, _shape) for premise in rule.premises]),
        ("then", rule.conclusions),
        *(("unless", [_options_arranged(c, _shape) for c in each]) for each in rule.exceptions),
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
