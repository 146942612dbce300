"""Terms, atoms and conditions. Each is immutable, and its printed form parses back."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from kbedit.language.syntax.spelling import is_plain_name, quote


class Variable(NamedTuple):
    name: str  # without the question mark

    def __str__(self) -> str:
        return f"?{self.name}"


# A whole number is always an int, so that 2 and 2.0 print alike.
Constant = str | int | float
Term = Constant | Variable


def show_term(term: Term) -> str:
    if not isinstance(term, str):
        return str(term)
    return term if is_plain_name(term) else quote(term)


def show_number(value: float) -> str:
    """Every digit, unlike show_probability: this text goes into files."""
    return repr(float(value)).removesuffix(".0")


# `sky = rain`, a value of a model's variable, is Atom(HAS_VALUE, ("sky", "rain")).
HAS_VALUE = "="


class Atom(NamedTuple):
    predicate: str
    args: tuple[Term, ...] = ()

    def variables(self) -> list[Variable]:
        return [arg for arg in self.args if isinstance(arg, Variable)]

    def with_value(self, value: Term) -> "Atom":
        """With another last argument, which is where an attribute has its value."""
        return Atom(self.predicate, (*self.args[:-1], value))

    def sort_key(self) -> tuple[str, list[tuple[bool, Term]]]:
        """A fixed order for ground atoms: by predicate, then numbers before names."""
        return self.predicate, [(isinstance(arg, str), arg) for arg in self.args]

    def __str__(self) -> str:
        if self.predicate == HAS_VALUE and len(self.args) == 2:
            return " = ".join(map(show_term, self.args))
        arguments = f"({', '.join(map(show_term, self.args))})" if self.args else ""
        return show_term(self.predicate) + arguments


Signature = tuple[str, int]  # a predicate and its number of arguments


def signature(atom: Atom) -> Signature:
    return atom.predicate, len(atom.args)


def any_atom(predicate: str, arity: int) -> Atom:
    """The pattern that every atom of the predicate fits."""
    return Atom(predicate, tuple(Variable(str(place)) for place in range(arity)))


def sorted_atoms(atoms: Collection[Atom]) -> list[Atom]:
    """Ground atoms in the order of `Atom.sort_key`."""
    try:
        return sorted(atoms)  # the same order, and much quicker, unless a number meets a name
    except TypeError:
        return sorted(atoms, key=Atom.sort_key)


class Form(Enum):
    """How a literal reads its atom. The value is the word written before the atom."""

    TRUE = ""
    FALSE = "not "
    KNOWN = "known "
    UNKNOWN = "unknown "

    __hash__ = object.__hash__  # an Enum's own is written in Python, and slow


class Literal(NamedTuple):
    atom: Atom
    form: Form = Form.TRUE

    def variables(self) -> list[Variable]:
        return self.atom.variables()

    def __str__(self) -> str:
        return f"{self.form.value}{self.atom}"


class Arithmetic(NamedTuple):
    operator: str  # + - * /
    left: "Expression"
    right: "Expression"


Expression = Term | Arithmetic
_BINDING_POWER = {"+": 1, "-": 1, "*": 2, "/": 2}


def _show_expression(expression: Expression, power: int = 0) -> str:
    if not isinstance(expression, Arithmetic):
        return show_term(expression)
    own = _BINDING_POWER[expression.operator]
    left, right = (
        _show_expression(expression.left, own),
        _show_expression(expression.right, own + 1),
    )
    text = f"{left} {expression.operator} {right}"
    return f"({text})" if own < power else text


def terms_in(expression: Expression) -> list[Term]:
    """Return the constants and variables of the expression, from left to right."""
    if isinstance(expression, Arithmetic):
        return terms_in(expression.left) + terms_in(expression.right)
    return [expression]


def expression_variables(expression: Expression) -> list[Variable]:
    if isinstance(expression, Variable):
        return [expression]
    return [term for term in terms_in(expression) if isinstance(term, Variable)]


def map_terms(expression: Expression, change: Callable[[Term], Expression]) -> Expression:
    """Return the expression with each of its constants and variables changed."""
    if isinstance(expression, Arithmetic):
        operator, left, right = expression
        return Arithmetic(operator, map_terms(left, change), map_terms(right, change))
    return change(expression)


class Comparison(NamedTuple):
    operator: str  # = != < <= > >=
    left: Expression
    right: Expression

    def variables(self) -> list[Variable]:
        return expression_variables(self.left) + expression_variables(self.right)

    def __str__(self) -> str:
        return f"{_show_expression(self.left)} {self.operator} {_show_expression(self.right)}"


@dataclass(frozen=True, slots=True)
class Assignment:
    """`?new = expression`, where no other premise gives `?new` a value."""

    variable: Variable
    expression: Expression

    def variables(self) -> list[Variable]:
        return [self.variable, *expression_variables(self.expression)]

    def __str__(self) -> str:
        return f"{self.variable} = {_show_expression(self.expression)}"


@dataclass(frozen=True, slots=True)
class ScoreTest:
    """`curb65(?p) >= 2`. It binds the atom's variables, as a literal does."""

    atom: Atom
    operator: str  # = < <= > >=
    threshold: int | float

    def variables(self) -> list[Variable]:
        return self.atom.variables()

    def __str__(self) -> str:
        # Without its brackets, `risk() = 2` would be a value of a model's variable.
        brackets = "()" if self.operator == "=" and not self.atom.args else ""
        return f"{self.atom}{brackets} {self.operator} {self.threshold}"


@dataclass(frozen=True, slots=True)
class AtLeast:
    """`at least 2 of (a, b & c, d)`. With a count of 1 it is written `a | b & c | d`.

    It binds the variables that every option binds. Any other variable that is not bound outside
    it is an option's own, and means "for some".
    """

    count: int
    options: tuple[tuple["Condition", ...], ...]

    @property
    def is_either(self) -> bool:
        return self.count == 1 and len(self.options) > 1

    def variables(self) -> list[Variable]:
        return [v for option in self.options for part in option for v in part.variables()]

    def __str__(self) -> str:
        options = [" & ".join(map(str, option)) for option in self.options]
        if self.is_either:
            return f"({' | '.join(options)})"
        return f"at least {self.count} of ({', '.join(options)})"


# A value test reads no belief, so grounding settles it. The reasoner gives each compound
# condition a helper atom. A new kind joins one of the two, and then mypy leads on from `fold.py`.
ValueTest = Comparison | Assignment
CompoundCondition = ScoreTest | AtLeast
Condition = Literal | ValueTest | CompoundCondition
Conditions = tuple[Condition, ...]  # which must all hold


def show_conditions(conditions: Conditions) -> str:
    text = " & ".join(map(str, conditions))
    is_either = (
        len(conditions) == 1 and isinstance(only := conditions[0], AtLeast) and only.is_either
    )
    return text[1:-1] if is_either else text
