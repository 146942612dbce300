"""Terms, atoms and conditions. Each is immutable, and its printed form parses back."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from kbedit.belief.ranges import without_dust
from kbedit.language.syntax.spelling import is_plain_name, quote
from kbedit.limits import MAX_NESTING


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
    operator: str  # + - * / ^, where `-?x` is `0 - ?x`
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True, slots=True)
class Call:
    """A function applied to its arguments, as in `max(?a, 1)`."""

    function: str  # one of FUNCTIONS
    args: tuple["Expression", ...]


# The numbers of arguments that each function takes. `conditions/arithmetic.py` works them out.
FUNCTIONS = {
    **dict.fromkeys(("abs", "floor", "sqrt", "exp", "ln"), range(1, 2)),
    "round": range(1, 3),
    **dict.fromkeys(("years", "months"), range(2, 3)),
    **dict.fromkeys(("min", "max"), range(2, MAX_NESTING + 1)),
}

Formula = Arithmetic | Call
Expression = Term | Formula
_BINDING_POWER = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}
_MINUS_SIGN = 3  # -2 ^ 2 is -4


def show_expression(expression: Expression, power: int = 0) -> str:
    """Return its text, in brackets if it binds more loosely than `power`."""
    if isinstance(expression, Call):
        return f"{expression.function}({', '.join(map(show_expression, expression.args))})"
    if not isinstance(expression, Arithmetic):
        text = show_term(expression)
        return f"({text})" if power > _MINUS_SIGN and text[0] == "-" else text
    operator, left, right = expression
    own = _BINDING_POWER[operator]
    if operator == "^":
        text = f"{show_expression(left, own + 1)} ^ {show_expression(right, _MINUS_SIGN)}"
    elif (operator, left) == ("-", 0) and not isinstance(right, Constant):
        own, text = _MINUS_SIGN, f"-{show_expression(right, _MINUS_SIGN + 1)}"
    else:
        text = f"{show_expression(left, own)} {operator} {show_expression(right, own + 1)}"
    return f"({text})" if own < power else text


def operands(formula: Formula) -> tuple[Expression, ...]:
    return formula.args if isinstance(formula, Call) else (formula.left, formula.right)


def terms_in(expression: Expression) -> list[Term]:
    """Return the constants and variables of the expression, from left to right."""
    if isinstance(expression, Formula):
        return [term for operand in operands(expression) for term in terms_in(operand)]
    return [expression]


def expression_variables(expression: Expression) -> list[Variable]:
    if not isinstance(expression, Formula):
        return [expression] if isinstance(expression, Variable) else []
    return [term for term in terms_in(expression) if isinstance(term, Variable)]


def map_terms(expression: Expression, change: Callable[[Term], Expression]) -> Expression:
    """Return the expression with each of its constants and variables changed."""
    if isinstance(expression, Arithmetic):
        operator, left, right = expression
        return Arithmetic(operator, map_terms(left, change), map_terms(right, change))
    if isinstance(expression, Call):
        return Call(expression.function, tuple(map_terms(arg, change) for arg in expression.args))
    return change(expression)


# The operator that says the same once the two sides have changed places.
MIRRORED = {"<": ">", "<=": ">=", "=": "=", "!=": "!=", ">=": "<=", ">": "<"}


class Comparison(NamedTuple):
    operator: str  # = != < <= > >=
    left: Expression
    right: Expression

    def variables(self) -> list[Variable]:
        return expression_variables(self.left) + expression_variables(self.right)

    def __str__(self) -> str:
        return f"{show_expression(self.left)} {self.operator} {show_expression(self.right)}"


@dataclass(frozen=True, slots=True)
class Assignment:
    """`?new = expression`, where no other premise gives `?new` a value."""

    variable: Variable
    expression: Expression

    def variables(self) -> list[Variable]:
        return [self.variable, *expression_variables(self.expression)]

    def __str__(self) -> str:
        return f"{self.variable} = {show_expression(self.expression)}"


@dataclass(frozen=True, slots=True)
class Membership:
    """`?r in {north, east}`, or with `not in`."""

    element: Expression
    values: tuple[Constant, ...]
    is_in: bool = True

    def comparisons(self) -> list[Comparison]:
        """Return a test for each value. `in` holds if any passes, and `not in` if all do."""
        return [Comparison("=" if self.is_in else "!=", self.element, v) for v in self.values]

    def spelled_out(self) -> "AtLeast":
        """Return the alternatives that it is short for."""
        tests = tuple(self.comparisons())
        return AtLeast(1, tuple((test,) for test in tests) if self.is_in else (tests,))

    def variables(self) -> list[Variable]:
        return expression_variables(self.element)

    def __str__(self) -> str:
        relation, values = "in" if self.is_in else "not in", ", ".join(map(show_term, self.values))
        return f"{show_expression(self.element)} {relation} {{{values}}}"


def _show_score(atom: Atom, operator: str) -> str:
    """Return the score's text, kept from reading as a function or as a model's variable."""
    if len(atom.args) in FUNCTIONS.get(atom.predicate, ()):
        return quote(atom.predicate) + str(atom).removeprefix(atom.predicate)
    return f"{atom}()" if operator == "=" and not atom.args else str(atom)


@dataclass(frozen=True, slots=True)
class ScoreTest:
    """`curb65(?p) >= 2`. It binds the atom's variables, as a literal does."""

    atom: Atom
    operator: str  # = < <= > >=
    threshold: int | float

    def variables(self) -> list[Variable]:
        return self.atom.variables()

    def __str__(self) -> str:
        return f"{_show_score(self.atom, self.operator)} {self.operator} {self.threshold}"


@dataclass(frozen=True, slots=True)
class ScoreTotal:
    """`phq9(?p) = ?total`. It holds once the least total is the greatest, and binds it."""

    atom: Atom
    total: Variable

    def variables(self) -> list[Variable]:
        return [*self.atom.variables(), self.total]

    def __str__(self) -> str:
        return f"{_show_score(self.atom, '=')} = {self.total}"


_COMPLEMENTS = {"poss-not": "t", "nil": "poss", "mass": "unc"}  # each is 1 minus the other


@dataclass(frozen=True, slots=True)
class TagTest:
    """`t strep(?p) > 0.6`. It reads a finished belief, and so is certainly true or false."""

    tag: str
    atom: Atom
    operator: str  # = < <= > >=
    threshold: float

    def plain(self) -> "TagTest":
        """Return the same test as one of `t`, `poss` or `unc`: the low end, high end or width."""
        if self.tag not in _COMPLEMENTS:
            return self
        threshold = without_dust(1 - self.threshold)
        return TagTest(_COMPLEMENTS[self.tag], self.atom, MIRRORED[self.operator], threshold)

    def variables(self) -> list[Variable]:
        return self.atom.variables()

    def __str__(self) -> str:
        return f"{self.tag} {self.atom} {self.operator} {show_number(self.threshold)}"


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
ValueTest = Comparison | Assignment | Membership
CompoundCondition = ScoreTest | ScoreTotal | TagTest | AtLeast
Condition = Literal | ValueTest | CompoundCondition
Conditions = tuple[Condition, ...]  # which must all hold


def show_conditions(conditions: Conditions) -> str:
    text = " & ".join(map(str, conditions))
    is_either = (
        len(conditions) == 1 and isinstance(only := conditions[0], AtLeast) and only.is_either
    )
    return text[1:-1] if is_either else text
