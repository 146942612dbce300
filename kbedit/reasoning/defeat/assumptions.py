"""What follows from some premises, whoever they are about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from kbedit.conditions.comparisons import follows
from kbedit.conditions.unification import match
from kbedit.language.syntax.conditions import bound_by, comparisons, literals
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import (
    Arithmetic,
    Assignment,
    AtLeast,
    Comparison,
    Condition,
    Conditions,
    Form,
    Literal,
    ScoreTest,
    Signature,
    Variable,
    signature,
)
from kbedit.reasoning.program.compounds import sides_of

_TOTAL = Variable("total")

# A variable's value is a term or, if it is computed, an expression.
Way = dict[Variable, Any]


class Assumptions:
    """Some premises, with their variables standing for fixed individuals, and what follows."""

    def __init__(self, premises: Conditions) -> None:
        self._premises = premises
        self._literals: defaultdict[Signature, dict[Literal, None]] = defaultdict(dict)
        self._comparisons = comparisons(premises)
        # A computed value is known both by its name and by its formula.
        formulas: Way = {}
        for part in _in_order(premises):
            formulas[part.variable] = substitute(_equation(part), formulas).right
            self._comparisons.append(Comparison("=", part.variable, formulas[part.variable]))
        if formulas:
            self._comparisons += [substitute(test, formulas) for test in comparisons(premises)]
        for literal in literals(premises):
            self.add(literal)

    def add(self, literal: Literal) -> bool:
        held = self._literals[signature(literal.atom)]
        if literal in held or any(isinstance(arg, Arithmetic) for arg in literal.atom.args):
            return False
        held[literal] = None
        if literal.form in (Form.TRUE, Form.FALSE):
            held[Literal(literal.atom, Form.KNOWN)] = None
        return True

    def ways(self, wanted: Sequence[Condition], start: Way) -> list[Way]:
        """The values for their variables with which the wanted conditions follow."""
        found = [start]
        for part in wanted:
            if isinstance(part, Literal | ScoreTest):
                held = list(self._atoms_for(part))
                matches = (match(part.atom, atom, way) for way in found for atom in held)
                found = [way for way in matches if way is not None]
        waiting = _in_order(wanted)
        for part in (part for part in wanted if isinstance(part, AtLeast)):
            found = [more for way in found for more in self._enough(part, _computed(waiting, way))]
        found = [_computed(waiting, way) for way in found] if waiting else found
        tests = [*comparisons(wanted), *map(_equation, waiting)]
        return [way for way in found if all(self._passes(test, way) for test in tests)]

    def _passes(self, test: Comparison, way: Way) -> bool:
        is_bound = all(variable in way for variable in test.variables())
        return is_bound and follows(substitute(test, way), self._comparisons)

    def _atoms_for(self, part: Literal | ScoreTest) -> Iterator[Any]:
        if isinstance(part, Literal):
            held = self._literals.get(signature(part.atom), ())
            yield from (literal.atom for literal in held if literal.form is part.form)
            return
        tests = [test for test in self._premises if isinstance(test, ScoreTest)]
        for atom in {test.atom: None for test in tests}:
            given = [_on_total(side) for t in tests if t.atom == atom for side in sides_of(t)]
            if all(follows(_on_total(side), given) for side in sides_of(part)):
                yield atom

    def _enough(self, part: AtLeast, start: Way) -> list[Way]:
        shared = [variable for variable in bound_by([part]) if variable not in start]

        def meets(assumed: Assumptions, option: Conditions) -> set[tuple[Any, ...]]:
            return {tuple(way[v] for v in shared) for way in assumed.ways(option, start)}

        met = [meets(self, option) for option in part.options]
        found = {each for each in chain(*met) if sum(each in m for m in met) >= part.count}
        # A list too long to take case by case: pair its options off with the wanted ones.
        plain = tuple(each for each in self._premises if not isinstance(each, AtLeast))
        for given in (each for each in self._premises if isinstance(each, AtLeast)):
            paired: defaultdict[tuple[Any, ...], set[int]] = defaultdict(set)
            for option in given.options:
                assumed = Assumptions((*plain, *option))
                used: set[tuple[Any, ...]] = set()
                for place, other in enumerate(part.options):
                    for values in meets(assumed, other) - used:
                        # Any number of options may lead to the same side of a `|`.
                        key = len(paired[values]) if part.count == 1 else place
                        if key not in paired[values]:
                            paired[values].add(key)
                            used.add(values)
            spare = len(given.options) - given.count
            found.update(each for each in paired if len(paired[each]) - spare >= part.count)
        return [start | dict(zip(shared, values, strict=True)) for values in found]


def _on_total(side: ScoreTest) -> Comparison:
    return Comparison(side.operator, _TOTAL, side.threshold)


def _equation(part: Assignment) -> Comparison:
    return Comparison("=", part.variable, part.expression)


def _in_order(conditions: Sequence[Condition]) -> list[Assignment]:
    """The assignments, each after those whose values it reads."""
    due = [part for part in conditions if isinstance(part, Assignment)]
    found = []
    while due:
        later = {part.variable for part in due}
        found.append(next((p for p in due if later.isdisjoint(p.variables()[1:])), due[0]))
        due.remove(found[-1])
    return found


def _computed(assignments: list[Assignment], way: Way) -> Way:
    way = dict(way)
    for part in assignments:
        if all(variable in way for variable in part.variables()[1:]):
            way.setdefault(part.variable, substitute(_equation(part), way).right)
    return way
