"""Conditions in the normal form that the logic works on, and taken case by case.

`_Normaliser` is where the logic tells one kind of condition from another. To teach it a new kind,
say there which literals, tests and alternatives that kind amounts to.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, combinations, islice, product
from typing import Any, NamedTuple

from kbedit.conditions.domains import total_atom
from kbedit.conditions.expressions import as_threshold, subexpressions
from kbedit.conditions.intervals import as_number, from_number
from kbedit.conditions.unification import renaming_apart
from kbedit.language.syntax.conditions import bound_by, variables_in
from kbedit.language.syntax.fold import ConditionFold, Rewriter
from kbedit.language.syntax.substitution import substitute, substitute_all
from kbedit.language.syntax.terms import (
    Assignment,
    AtLeast,
    Comparison,
    Condition,
    Conditions,
    Expression,
    Literal,
    Membership,
    ScoreTest,
    ScoreTotal,
    TagTest,
    Variable,
)

_MOST_CASES = 128
_LONGEST_FORMULA = 100  # in operators and terms

# A variable's value is a term or, if it is computed, an expression.
Formulas = dict[Variable, Any]
# Given a formula and the variable that it is computed for, it gives one to stand for it, if any.
Namer = Callable[[Expression, Variable], Variable | None]


class NormalForm(NamedTuple):
    """The parts of some conditions, which must all hold."""

    literals: list[Literal]
    tests: list[Comparison]
    assignments: list[Assignment]
    scores: list[ScoreTest]
    tags: list[TagTest]
    alternatives: list[AtLeast]

    def plain(self) -> Conditions:
        """Return all but the alternatives."""
        return (*self.literals, *self.assignments, *self.tests, *self.scores, *self.tags)

    def equations(self) -> list[Comparison]:
        """Return the assignments as tests."""
        return [Comparison("=", each.variable, each.expression) for each in self.assignments]

    def computed(self, known: Formulas, name: Namer) -> Formulas:
        """Add to the known values the formula of each variable that can be computed from them.

        Formulas can double in length at each step, so a long one is replaced by its `name`.
        """
        found, due = dict(known), self.equations()
        while ready := [each for each in due if found.keys() >= set(each.variables()[1:])]:
            for each in ready:
                due.remove(each)
                variable, formula = each.variables()[0], substitute(each, found).right
                is_long = len(list(subexpressions(formula))) > _LONGEST_FORMULA
                if (value := name(formula, variable) if is_long else formula) is not None:
                    found.setdefault(variable, value)
        return found


class _Normaliser(ConditionFold[None]):
    def __init__(self) -> None:
        self.form = NormalForm([], [], [], [], [], [])
        self.totals: list[ScoreTotal] = []

    def literal(self, condition: Literal) -> None:
        self.form.literals.append(condition)

    def comparison(self, condition: Comparison) -> None:
        self.form.tests.append(condition)

    def assignment(self, condition: Assignment) -> None:
        self.form.assignments.append(condition)

    def score_test(self, condition: ScoreTest) -> None:
        self.form.scores.append(condition)

    def score_total(self, condition: ScoreTotal) -> None:
        self.form.literals.append(Literal(total_atom(condition.atom, condition.total)))
        self.totals.append(condition)

    def tag_test(self, condition: TagTest) -> None:
        self.form.tags.append(condition)

    def at_least(self, condition: AtLeast) -> None:
        self.form.alternatives.append(condition)


def normal_form(conditions: Iterable[Condition]) -> NormalForm:
    normaliser = _Normaliser()
    normaliser.each(conditions)
    # A threshold on a named total is also a test of its score.
    for total in normaliser.totals:
        for threshold in filter(None, map(as_threshold, normaliser.form.tests)):
            unknown, operator, number = threshold
            written = from_number(number)
            if unknown == total.total and operator != "!=" and as_number(written) == number:
                assert not isinstance(written, str)
                normaliser.form.scores.append(ScoreTest(total.atom, operator, written))
    return normaliser.form


def choices(part: AtLeast) -> Iterator[Conditions]:
    """Yield each choice of enough options, joined. Alternatives inside an option stay whole."""
    return (tuple(chain(*chosen)) for chosen in combinations(part.options, part.count))


def conjunctions(conditions: Conditions) -> Iterator[Conditions]:
    """Yield each way of meeting the conditions that has no alternatives. There can be very many."""
    waiting = [iter([conditions])]
    while waiting:
        if (parts := next(waiting[-1], None)) is None:
            waiting.pop()
        elif (form := normal_form(parts)).alternatives:
            first, *later = form.alternatives
            waiting.append(map((*form.plain(), *later).__add__, choices(first)))
        else:
            yield parts


class _Speller(Rewriter):
    def membership(self, condition: Membership) -> Condition:
        return condition.spelled_out()


def cases(conditions: Conditions, most: int = _MOST_CASES) -> list[Conditions]:
    """Return the ways to choose among alternatives and listed values, as far as a limit allows."""
    if not all(isinstance(part, Literal) for part in conditions):
        conditions = _Speller().conjunction(conditions)
    return written_cases(conditions, most)


def written_cases(conditions: Conditions, most: int = _MOST_CASES) -> list[Conditions]:
    """Return the ways to choose within each `|` and `at least`. Past a limit, some stay whole."""
    found: list[Conditions] = [()]
    for part in conditions:
        ways: list[Conditions] = [(part,)]
        if isinstance(part, AtLeast):
            nested = chain.from_iterable(written_cases(each, most) for each in choices(part))
            split = list(islice(nested, most + 1))
            ways = split if len(split) * len(found) <= most else ways
        found = [(*first, *way) for first, way in product(found, ways)]
    return found


def kept_apart(conditions: Conditions, outer: Collection[Variable] = ()) -> Conditions:
    """Rename the variables that are an option's own, so that no two options share one."""
    if not any(isinstance(part, AtLeast) for part in conditions):
        return conditions
    shared = bound_by(conditions).union(outer)

    def apart(option: Conditions, mark: str) -> Conditions:
        own = (each for each in variables_in(option) if each not in shared)
        return kept_apart(substitute_all(option, renaming_apart(own, mark)), shared)

    return tuple(
        AtLeast(part.count, tuple(apart(o, f"{at}.{n}") for n, o in enumerate(part.options)))
        if isinstance(part, AtLeast)
        else part
        for at, part in enumerate(conditions)
    )
