"""What is assumed of some individuals, who are named by variables."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from kbedit.conditions.alternatives import normal_form
from kbedit.conditions.constraints import Constraints, Example
from kbedit.conditions.domains import DomainOf, Values
from kbedit.conditions.expressions import is_term
from kbedit.conditions.intervals import ALL_NUMBERS, Interval, Number, as_number
from kbedit.conditions.tags import can_all_pass
from kbedit.conditions.unification import Substitution, unify
from kbedit.language.syntax.substitution import substitute_all
from kbedit.language.syntax.terms import (
    Atom,
    Comparison,
    Condition,
    Conditions,
    Form,
    Literal,
    ScoreTest,
    TagTest,
    Term,
    Variable,
)

# It gives the totals that a score can come to, or None if they are not known.
TotalsOf = Callable[[Atom], Collection[Number] | None]

_UNCONSTRAINED = Constraints((), {})


def passing_totals(test: ScoreTest) -> Interval:
    return Interval.of(test.operator, as_number(test.threshold) or 0)


@dataclass(frozen=True)
class Situation:
    """Conditions that hold together in one world. It is refused only if no world can be like it.

    Terms that must be equal, such as two values of one attribute, are made one by `bindings`,
    which have already been applied to everything else in it.
    """

    domains: DomainOf
    totals: TotalsOf = lambda atom: None
    bindings: Substitution = field(default_factory=dict)
    literals: tuple[Literal, ...] = ()
    tests: tuple[Comparison, ...] = ()
    scores: tuple[ScoreTest, ...] = ()
    tags: tuple[TagTest, ...] = ()
    constraints: Constraints = field(default=_UNCONSTRAINED, compare=False)

    def conditions(self) -> Conditions:
        return (*self.literals, *self.tests, *self.scores, *self.tags)

    def assuming(self, *conditions: Condition) -> "Situation | None":
        """Return it with these conditions too, or None if they cannot hold in it.

        Alternatives are passed over, so take them case by case first.
        """
        added = substitute_all(conditions, self.bindings) if self.bindings else conditions
        return self._settled((*self.conditions(), *added), self.bindings)

    def equating(self, first: Atom, second: Atom) -> "Situation | None":
        """Return it with the atoms made the same, or None if they cannot be."""
        bindings = unify(first, second, self.bindings)
        if bindings is None:
            return None
        held = self.conditions()
        if any(each in bindings for condition in held for each in condition.variables()):
            return self._settled(substitute_all(held, bindings), bindings)
        parts = self.literals, self.tests, self.scores, self.tags, self.constraints
        return Situation(self.domains, self.totals, bindings, *parts)

    def implies(self, test: Comparison) -> bool:
        """Tell whether a comparison of its terms is proved to pass."""
        return self.constraints.implies(test)

    def total_of(self, score: Atom) -> Interval:
        """Return the interval in which its tests of the score put the total."""
        found = ALL_NUMBERS
        for test in self.scores:
            if test.atom == score:
                found &= passing_totals(test)
        return found

    def example(self) -> Example | None:
        """Return values for its readings and compared variables that are checked to fit it."""
        found = self.constraints.example()
        if found is None or self._settled(substitute_all(self.conditions(), found), {}) is None:
            return None
        return found

    def _settled(self, conditions: Conditions, bindings: Substitution) -> "Situation | None":
        """Unify whatever must be equal, and then look for a contradiction."""
        while True:
            form = normal_form(dict.fromkeys(conditions))
            tests = [*form.tests, *form.equations()]
            readings = _Readings(form.literals, self.domains)
            stated = (test[1:] for test in tests if _is_equality(test) and test.left != test.right)
            equal = [*stated, *(readings.equal_values() if readings else ())]
            if not equal:
                break
            left, right = (Atom("", side) for side in zip(*equal, strict=True))
            if (unified := unify(left, right, bindings)) is None:
                return None
            bindings, conditions = unified, substitute_all(conditions, unified)
        if _are_opposed(form.literals) or (readings and not readings.are_possible()):
            return None
        if form.tags and not can_all_pass(form.tags):
            return None
        tests = [test for test in tests if not _is_equality(test)]
        if readings:
            constraints = Constraints([*tests, *readings.different_values()], readings.scope())
            form.literals.extend(readings.last_values())
        else:
            constraints = Constraints(tests, {}) if tests else _UNCONSTRAINED
        parts = tuple(form.literals), tuple(tests), tuple(form.scores), tuple(form.tags)
        found = Situation(self.domains, self.totals, bindings, *parts, constraints)
        is_possible = constraints.is_possible and all(
            found._is_reached(s.atom) for s in form.scores
        )
        return found if is_possible else None

    def _is_reached(self, score: Atom) -> bool:
        interval, totals = self.total_of(score), self.totals(score)
        return not interval.is_empty if totals is None else any(each in interval for each in totals)


def _is_equality(test: Comparison) -> bool:
    return test.operator == "=" and is_term(test.left) and is_term(test.right)


def _are_opposed(literals: list[Literal]) -> bool:
    """Tell whether one atom is given two forms. Only `known` goes with `true` or `false`."""
    forms: dict[Atom, Form] = {}
    for atom, form in literals:
        if form is not Form.KNOWN and forms.setdefault(atom, form) is not form:
            return True
    return any(form is Form.KNOWN and forms.get(atom) is Form.UNKNOWN for atom, form in literals)


class _Readings:
    """What some literals say of attributes: for each subject, the values that have each form."""

    def __init__(self, literals: list[Literal], domains: DomainOf) -> None:
        self._found: dict[Atom, tuple[Values, defaultdict[Form, list[Term]]]] = {}
        for atom, form in literals:
            if atom.args and (domain := domains(atom)):
                question = atom.with_value("")
                if question not in self._found:
                    self._found[question] = Values.of(domain), defaultdict(list)
                self._found[question][1][form].append(atom.args[-1])

    def __bool__(self) -> bool:
        return bool(self._found)

    def _answered(self) -> Iterator[tuple[Term, Values, defaultdict[Form, list[Term]]]]:
        return ((f[Form.TRUE][0], values, f) for values, f in self._found.values() if f[Form.TRUE])

    def equal_values(self) -> Iterator[tuple[Term, Term]]:
        pairs = ((value, other) for value, _, f in self._answered() for other in f[Form.TRUE])
        return ((value, other) for value, other in pairs if value != other)

    def different_values(self) -> Iterator[Comparison]:
        for value, _, forms in self._answered():
            yield from (Comparison("!=", value, other) for other in forms[Form.FALSE])

    def scope(self) -> dict[Variable, Values]:
        found: dict[Variable, Values] = {}
        for value, values, _ in self._answered():
            if isinstance(value, Variable):
                found[value] = found[value] & values if value in found else values
        return found

    def _left(self) -> Iterator[tuple[Atom, list[Term], defaultdict[Form, list[Term]]]]:
        """Yield each closed list that has no answer, with the values that are not denied."""
        for question, (values, forms) in self._found.items():
            if values.listed is not None and not forms[Form.TRUE]:
                yield question, [v for v in values.listed if v not in forms[Form.FALSE]], forms

    def last_values(self) -> Iterator[Literal]:
        """Yield the one value of a closed list that is left when all the others are denied."""
        for question, left, forms in self._left():
            if len(left) == 1 and forms[Form.FALSE] and not forms[Form.UNKNOWN]:
                yield Literal(question.with_value(left[0]))

    def are_possible(self) -> bool:
        """Tell whether each has a value left. One value makes all the others known."""
        return all(left for _, left, _ in self._left()) and all(
            not forms[Form.UNKNOWN] and (isinstance(value, Variable) or values.allows(value))
            for value, values, forms in self._answered()
        )
