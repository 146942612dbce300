"""What some comparisons say about their variables, which may be numbers, dates or names."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

from kbedit.conditions.cells import cells_within
from kbedit.conditions.comparisons import holds, negated, passes
from kbedit.conditions.domains import ANY_VALUE, DATE, EVERY_SORT, NUMBER, Values, sort_of
from kbedit.conditions.expressions import (
    Scope,
    as_threshold,
    difference,
    image,
    is_defined,
    is_term,
    is_undefined,
    narrow_sorts,
    sorts_of,
    subexpressions,
    takes_whole_steps,
)
from kbedit.conditions.inequalities import Solution, Undecided, solve
from kbedit.conditions.intervals import Interval, Number, from_number
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import (
    Comparison,
    Constant,
    Expression,
    Variable,
    expression_variables,
)

Example = dict[Variable, Constant]

_MOST_CASES = 200  # that one question may be split into
_ORDERED = NUMBER | DATE


class _Budget:
    def __init__(self) -> None:
        self._left = _MOST_CASES

    def spend(self) -> None:
        self._left -= 1
        if self._left < 0:
            raise Undecided


class Constraints:
    """Comparisons that all hold, and the values that their variables may have.

    A test of one variable against a threshold or a list only narrows that variable's `scope`,
    which is quick. The others are `linked`, and are solved together. There a part that is not
    linear counts as one more unknown, within the bounds that interval arithmetic gives it.
    """

    def __init__(self, tests: Sequence[Comparison], scope: Scope) -> None:
        self.tests, self.scope = tests, dict(scope)
        self._linked: list[Comparison] = []
        self._is_contradictory = not (
            self._infer_sorts()
            and all(map(self._absorb, tests))
            and all(each.sorts and not each.span.is_empty for each in self.scope.values())
        )

    @cached_property
    def is_possible(self) -> bool:
        """False only if no values meet all the tests."""
        try:
            return self._can_hold(_Budget())
        except Undecided:
            return True

    def example(self) -> Example | None:
        """Return round values that are checked to meet all the tests, if some are found."""
        try:
            return self._example(_Budget())
        except Undecided:
            return None

    def implies(self, test: Comparison) -> bool:
        """Tell whether the test is proved to pass wherever these do."""
        if test in self.tests or (
            test == ("=", test.left, test.left) and test.left in self._computed
        ):
            return True
        if (quick := self._implies_threshold(test)) is not None:
            return quick
        try:
            return self._implies(test, _Budget())
        except Undecided:
            return False

    def has_opposite(self, test: Comparison) -> bool:
        """Tell whether either the test or its negation is sure to pass, as with two numbers."""
        if test.operator in ("=", "!=") and is_term(test.left) and is_term(test.right):
            return True
        sorts = sorts_of(test.left, self.scope)
        return (
            sorts in (NUMBER, DATE)
            and sorts == sorts_of(test.right, self.scope)
            and all(self._has_value(side) for side in test[1:])
        )

    def _infer_sorts(self) -> bool:
        """Narrow the variables' sorts to those with which every test could pass."""
        earlier = None
        while earlier != self.scope:
            earlier = self.scope.copy()
            for operator, left, right in self.tests:
                if operator == "!=":
                    wanted = EVERY_SORT
                else:
                    wanted = sorts_of(left, self.scope) & sorts_of(right, self.scope)
                    wanted &= EVERY_SORT if operator == "=" else _ORDERED
                if not wanted:
                    return False
                narrow_sorts(left, wanted, self.scope)
                narrow_sorts(right, wanted, self.scope)
            if len(self.tests) == 1:
                break
        return True

    def _absorb(self, test: Comparison) -> bool:
        """Narrow a variable by the test, or else link it. Return False if it cannot pass."""
        variables = test.variables()
        if not variables:
            return holds(test)
        for each in variables:
            self.scope.setdefault(each, ANY_VALUE)
        each, values = variables[0], self.scope[variables[0]]
        if values.listed is not None and len(set(variables)) == 1:
            self.scope[each] = Values.among(v for v in values.listed if passes(test, v))
            return True
        operator, left, right = test
        is_plain, other = is_term(left) and is_term(right), right if left == each else left
        if operator == "=" and is_plain and isinstance(other, str):
            self.scope[each] = values & Values.among([other])
            return True
        threshold = as_threshold(test)
        if threshold and operator != "!=" and isinstance(variable := threshold.unknown, Variable):
            own = self.scope[variable]
            self.scope[variable] = own & Values(interval=Interval.of(*threshold[1:]))
            if is_plain:
                return True
        self._linked.append(test)
        left_sorts, right_sorts = sorts_of(left, self.scope), sorts_of(right, self.scope)
        return bool(left_sorts and right_sorts) and (operator != "!=" or left != right)

    def _listed_cases(self, tests: Sequence[Comparison]) -> Iterator[Example] | None:
        """Return each value of the first variable in the tests that has a list, if there is one."""
        for variable in (each for test in tests for each in test.variables()):
            if (listed := self.scope.get(variable, ANY_VALUE).listed) is not None:
                return ({variable: value} for value in listed)
        return None

    def _fixing(self, fixed: Example) -> "Constraints":
        scope = {key: values for key, values in self.scope.items() if key not in fixed}
        return Constraints([substitute(test, fixed) for test in self.tests], scope)

    def _can_hold(self, budget: _Budget) -> bool:
        budget.spend()
        if self._is_contradictory or not self._linked:
            return not self._is_contradictory
        if (cases := self._listed_cases(self._linked)) is not None:
            return any(self._fixing(case)._can_hold(budget) for case in cases)
        return self._solve() is not None

    def _solve(self) -> Solution | None:
        """Solve the linked tests that are between numbers or between dates."""
        sums = []
        for test in self._linked:
            left, right = (sorts_of(side, self.scope) for side in test[1:])
            terms = difference(test)
            if test.operator in ("=", "!=") and ("name" in left | right or not left & right):
                continue
            if terms is None:
                return None
            sums.append((terms, test.operator))
        unknowns = dict.fromkeys(key for terms, _ in sums for key in terms if key is not None)
        bounds = {key: image(key, self.scope) for key in unknowns}
        if any(is_undefined(side, self.scope) for test in self._linked for side in test[1:]):
            return None
        return solve(sums, bounds, {key for key in unknowns if takes_whole_steps(key, self.scope)})

    def _example(self, budget: _Budget) -> Example | None:
        budget.spend()
        if self._is_contradictory:
            return None
        cases = self._listed_cases(self._linked)
        if cases is None:
            if (solution := self._solve()) is None:
                return None
            if (cases := self._guesses(solution)) is None:
                found = {key: self._value(key, solution) for key in self.scope}
                return found if all(holds(substitute(t, found)) for t in self.tests) else None
        for case in cases:
            if (rest := self._fixing(case)._example(budget)) is not None:
                return rest | case
        return None

    def _guesses(self, solution: Solution) -> Iterator[Example] | None:
        """Return values to try for a variable in a nonlinear part, if there is such a part.

        With a value for the last factor or divisor, what is left is nearer to being linear.
        """
        parts = (key for key in solution if not isinstance(key, Variable))
        if (part := next(parts, None)) is None:
            return None
        variable = expression_variables(part)[-1]
        values = self.scope[variable]
        values = values._replace(sorts=NUMBER if "number" in values.sorts else DATE)
        own = [test for test in self.tests if set(test.variables()) == {variable}]
        found = [cell for cell in cells_within(own, values).cells if all(cell.outcomes)]
        tried = [cell.witness for cell in found]
        if any(variable in test.variables() for test in self._linked if test not in own):
            usual = [solution.get(variable, 1), 1, 2, 10, 100, -1]
            for interval in (cell.interval for cell in found if cell.interval):
                numbers = (n for n in (*usual, *_spread(interval)) if n in interval)
                tried += (from_number(number, values.sorts == DATE) for number in numbers)
        return ({variable: value} for value in dict.fromkeys(tried) if values.allows(value))

    def _value(self, variable: Variable, solution: Solution) -> Constant:
        values = self.scope[variable]
        if values.listed:
            return values.listed[0]
        if "name" in values.sorts:
            return f"another {variable.name}"
        within = values.interval.whole() if values.is_stepped else values.interval
        number = solution[variable] if variable in solution else within.round_value()
        return from_number(number, "number" not in values.sorts)

    def _implies_threshold(self, test: Comparison) -> bool | None:
        """Answer at once for a variable against a constant. Return None if more work is needed."""
        _, left, right = test
        variable, constant = (left, right) if isinstance(left, Variable) else (right, left)
        if not (isinstance(variable, Variable) and isinstance(constant, Constant)):
            return None
        values = self.scope.get(variable, ANY_VALUE)
        if self._is_contradictory or any(variable in each.variables() for each in self._linked):
            return None
        if values.listed is not None:
            return all(passes(test, value) for value in values.listed)
        if test.operator == "!=":
            return not values.allows(constant)
        threshold = as_threshold(test)
        if threshold is None or values.sorts != {sort_of(constant)}:
            return False
        return Interval.of(*threshold[1:]).includes(values.span)

    def _implies(self, test: Comparison, budget: _Budget) -> bool:
        """Take each listed value and each sort in turn, and refute the test's negation there."""
        budget.spend()
        if test in self.tests or not self.is_possible:
            return True
        if (cases := self._listed_cases([test])) is not None:
            return all(self._fixing(c)._implies(substitute(test, c), budget) for c in cases)
        for variable in test.variables():
            if len((values := self.scope.get(variable, ANY_VALUE)).sorts) > 1:
                sorts = (values._replace(sorts=frozenset([each])) for each in sorted(values.sorts))
                scopes = (self.scope | {variable: each} for each in sorts)
                return all(Constraints(self.tests, each)._implies(test, budget) for each in scopes)
        operator, left, right = test
        if not test.variables():
            return holds(test)
        if not (self._has_value(left) and self._has_value(right)):
            return False
        if (sorts_found := sorts_of(left, self.scope)) != sorts_of(right, self.scope):
            return operator == "!="
        if "name" in sorts_found:
            return Comparison(operator, right, left) in self.tests or test == ("=", left, left)
        return not Constraints([*self.tests, negated(test)], self.scope).is_possible

    def _has_value(self, expression: Expression) -> bool:
        return is_defined(expression, self.scope, lambda e: is_term(e) or e in self._computed)

    @cached_property
    def _computed(self) -> set[Expression]:
        """The parts of the tests, which all have values, since the tests pass."""
        return {part for test in self.tests for side in test[1:] for part in subexpressions(side)}


def _spread(interval: Interval) -> Iterator[Number]:
    """Yield round numbers at the ends of the interval, near them, and between."""
    yield interval.round_value()
    (low, _), (high, _) = interval.low, interval.high
    if not (isinstance(low, float) or isinstance(high, float)):
        yield from (low, high)
        for step in (0, 15, 4, 11):
            start, end = (low + (high - low) * Fraction(each, 16) for each in (step, step + 1))
            yield Interval((start, 0), (end, 0)).round_value()
