"""A clause's body as alternatives, each a list of premises and exceptions.

Prolog reads a body left to right, and kbedit in no order. They agree as long as each test comes
after whatever binds its variables, which may be the call, so any other body is refused.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kbedit.formats.problog.syntax import COMPARISONS, Syntax
from kbedit.formats.problog.terms import OPERATIONS, Terms, evaluate
from kbedit.formats.refusal import Place, quoted
from kbedit.language.syntax.terms import (
    Atom,
    Comparison,
    Condition,
    Expression,
    Literal,
    Term,
    Variable,
    map_terms,
)
from kbedit.limits import MAX_ALTERNATIVES, MAX_CONDITIONS

_OF_TERMS = {"=": "=", "==": "=", "\\=": "!=", "\\==": "!=", "!=": "!="}
_OF_NUMBERS = {"=:=": "=", "=\\=": "!=", "=<": "<=", "<=": "<=", "<": "<", ">": ">", ">=": ">="}


def alternatives(body: Syntax) -> list[list[Syntax]]:
    """Multiply out `,` and `;`."""
    if not body.is_operator(",", ";"):
        return [[body]]
    found: list[list[Syntax]] = [[]] if body.text == "," else []
    for part in map(alternatives, body.args):
        found = [a + b for a in found for b in part] if body.text == "," else found + part
        if len(found) > MAX_ALTERNATIVES or len(found[-1]) > MAX_CONDITIONS:
            raise body.place.refuse(
                f"this body has over {MAX_ALTERNATIVES} alternatives or {MAX_CONDITIONS} goals"
            )
    return found


@dataclass
class Branch:
    """One alternative. `=` is carried out as a substitution, since it may bind a variable."""

    terms: Terms
    given: frozenset[Variable]  # by every call
    possible: bool = True
    premises: tuple[Condition, ...] = ()
    exceptions: tuple[tuple[Condition, ...], ...] = ()
    _conditions: list[tuple[Condition, Place]] = field(default_factory=list)
    _negations: list[list[tuple[Condition, Place]]] = field(default_factory=list)
    _equal_to: dict[Variable, Term] = field(default_factory=dict)
    _bound: set[Variable] = field(default_factory=set)
    _tested_unbound: dict[Variable, Place] = field(default_factory=dict)

    def read(self, goals: Iterable[Syntax]) -> "Branch":
        for goal in goals:
            if goal.is_operator("\\+", "not"):
                self._negations += map(self._negated, alternatives(goal.args[0]))
            elif goal.is_operator("="):
                self._unify(*map(self.terms.term, goal.args))
            else:
                self._conditions.append((self._condition(goal, self._bound), goal.place))
        for variable, place in self._tested_unbound.items():
            if self._is_bound(variable, self._bound):
                raise place.refuse(
                    f"{self.terms.shown(variable)} is bound only after this test, so the clause's "
                    "meaning depends on how it is called; move the test to the end"
                )
        premises = self._settled(self._conditions)
        self.premises = premises or ()
        self.exceptions = tuple(e for e in map(self._settled, self._negations) if e is not None)
        # An exception with no conditions left always holds.
        self.possible = self.possible and premises is not None and all(self.exceptions)
        return self

    def variables(self) -> set[Variable]:
        """The clause's own variables that have a value when this alternative holds."""
        return {v for v in (*self._bound, *self._equal_to) if self._is_bound(v, self._bound)}

    def conclusion(self, head: Atom, place: Place) -> Atom:
        if unbound := set(head.variables()) - self.variables():
            name = min(unbound).name
            raise place.refuse(
                f"{quoted(head.predicate)} cannot be imported: nothing gives {quoted(name)} "
                f"a value; add a goal that lists its values, as in {quoted(f':- thing({name})')}"
            )
        return self._atom(head)

    def _negated(self, goals: list[Syntax]) -> list[tuple[Condition, Place]]:
        bound = set(self._bound)
        conditions = []
        for goal in goals:
            if goal.is_operator("\\+", "not"):
                raise goal.place.refuse(
                    "`\\+` inside `\\+` cannot be imported; give the inner part a rule of its own"
                )
            conditions.append((self._condition(goal, bound), goal.place))
        for variable in sorted(bound - self._bound - self.given):
            self._tested_unbound.setdefault(variable, goals[0].place)
        return conditions

    def _condition(self, goal: Syntax, bound: set[Variable]) -> Condition:
        if goal.kind == "name" and not goal.args and goal.text in ("true", "fail", "false"):
            return Comparison("=" if goal.text == "true" else "!=", 0, 0)
        if not goal.is_operator(*COMPARISONS):
            if goal.kind == "operator":
                raise goal.place.refuse(f"the operator {goal.signature} cannot be imported")
            atom = self.terms.atom(goal)
            bound.update(self._atom(atom).variables())
            return Literal(atom)
        if goal.text in _OF_NUMBERS:
            return Comparison(_OF_NUMBERS[goal.text], *map(self.terms.expression, goal.args))
        comparison = Comparison(_OF_TERMS[goal.text], *map(self.terms.term, goal.args))
        for variable in comparison.variables():
            if not self._is_bound(variable, bound | self.given):
                raise goal.place.refuse(
                    f"{self.terms.shown(variable)} has no value yet at {goal.signature}; "
                    "move the test after the atom that binds it"
                )
        return comparison

    def _unify(self, left: Term, right: Term) -> None:
        left, right = self._term(left), self._term(right)
        if isinstance(right, Variable) and (not isinstance(left, Variable) or left in self._bound):
            left, right = right, left
        if isinstance(left, Variable) and left != right:
            self._equal_to[left] = right
        elif left != right:
            self.possible = False

    def _settled(self, conditions: list[tuple[Condition, Place]]) -> tuple[Condition, ...] | None:
        """With the substitution made and constant tests decided. None if one of those fails."""
        literals = [Literal(self._atom(c.atom)) for c, _ in conditions if isinstance(c, Literal)]
        bound = self._bound.union(*(literal.variables() for literal in literals))
        tests = []
        for condition, place in conditions:
            if isinstance(condition, Comparison):
                sides = map(self._expression, condition[1:])
                test = Comparison(condition.operator, *sides)
                if unbound := set(test.variables()) - bound:
                    raise place.refuse(
                        f"nothing gives {self.terms.shown(min(unbound))} a value here"
                    )
                if test.variables():
                    tests.append(test)
                elif not _holds(test, place):
                    return None
        return tuple(dict.fromkeys([*literals, *tests]))

    def _is_bound(self, variable: Variable, bound: set[Variable]) -> bool:
        value = self._term(variable)
        return not isinstance(value, Variable) or value in bound

    def _term(self, term: Term) -> Term:
        while isinstance(term, Variable) and term in self._equal_to:
            term = self._equal_to[term]
        return term

    def _atom(self, atom: Atom) -> Atom:
        return Atom(atom.predicate, tuple(map(self._term, atom.args)))

    def _expression(self, expression: Expression) -> Expression:
        return map_terms(expression, self._term)


def _holds(test: Comparison, place: Place) -> bool:
    sides = [
        side if isinstance(side, str) and test.operator in ("=", "!=") else evaluate(side, place)
        for side in (test.left, test.right)
    ]
    return bool(OPERATIONS[test.operator](*sides))
