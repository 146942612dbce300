"""The grammar of atoms, literals and comparisons."""

from kbedit import limits
from kbedit.language.parsing.cursor import COMPARISONS, NAMES, Cursor, Mistake
from kbedit.language.parsing.tokens import Kind
from kbedit.language.syntax.terms import (
    HAS_VALUE,
    Arithmetic,
    Atom,
    Comparison,
    Condition,
    Expression,
    Form,
    Literal,
)

_OPERATORS = (("+", "-"), ("*", "/"))  # by rising binding power
_ARITHMETIC = ("+", "-", "*", "/")


def read_arguments(cursor: Cursor, predicate: str) -> Atom:
    opening = cursor.peek()
    if not cursor.accept("(") or cursor.accept(")"):
        return Atom(predicate)
    args = cursor.separated(Cursor.term, ",")
    if cursor.at("("):
        cause = "an argument cannot have arguments of its own; give the inner thing a name"
        raise cursor.mistake(cause, cursor.peek())
    cursor.require(")", "`,` or `)`")
    if len(args) > limits.MAX_ARGUMENTS:
        raise cursor.mistake(f"an atom may have at most {limits.MAX_ARGUMENTS} arguments", opening)
    return Atom(predicate, args)


def read_signed_atom(cursor: Cursor, wanted: str, values: bool = True) -> tuple[Atom, bool]:
    """An atom, and whether it is affirmed: `sky != rain` and `wind = false` deny theirs."""
    first = cursor.peek()
    predicate = cursor.name("predicate", wanted)
    if predicate == HAS_VALUE:
        raise cursor.mistake(f'"{HAS_VALUE}" cannot be a predicate', first)
    if not (values and cursor.at("=", "!=")):
        return read_arguments(cursor, predicate), True
    equal = cursor.take().value == "="
    if cursor.at("true", "false"):
        return Atom(predicate), equal == (cursor.take().value == "true")
    return Atom(HAS_VALUE, (predicate, cursor.constant("a value"))), equal


def read_literal(cursor: Cursor, wanted: str = "an atom", values: bool = True) -> Literal:
    """`p` or `not p`."""
    negated = cursor.accept("not")
    atom, affirmed = read_signed_atom(cursor, wanted, values)
    return Literal(atom, Form.TRUE if affirmed != negated else Form.FALSE)


def read_condition(cursor: Cursor) -> Condition:
    if cursor.at("known", "unknown"):
        form = Form.KNOWN if cursor.take().value == "known" else Form.UNKNOWN
        return Literal(read_literal(cursor).atom, form)
    if _at_comparison(cursor):
        return _read_comparison(cursor)
    if cursor.at("not") and cursor.peek(1).kind is Kind.VARIABLE:
        cause = "`not` goes before an atom; for a comparison, use the opposite operator"
        raise cursor.mistake(cause, cursor.peek())
    return read_literal(cursor, "an atom or a comparison")


def read_conditions(cursor: Cursor) -> tuple[Condition, ...]:
    return cursor.separated(read_condition, "&")


def _at_comparison(cursor: Cursor) -> bool:
    first = cursor.peek()
    if first.kind not in NAMES:
        return first.kind is Kind.VARIABLE or cursor.at_number() or cursor.at("(", "-")
    if cursor.at("=", "!=", ahead=1):
        return cursor.peek(2).kind is Kind.VARIABLE or cursor.at(*_ARITHMETIC, ahead=3)
    return cursor.at(*COMPARISONS, *_ARITHMETIC, ahead=1)


def _read_comparison(cursor: Cursor) -> Comparison:
    first = cursor.peek()
    reader = _ExpressionReader(cursor)
    left = reader.expression()
    comparison = Comparison(cursor.comparison_operator(), left, reader.expression())
    if cursor.at(*COMPARISONS):
        raise cursor.mistake("comparisons do not chain; join two of them with &", cursor.peek())
    if not comparison.variables():
        cause = "a comparison must hold a variable, as in `age(?x, ?n) & ?n > 65`"
        raise cursor.mistake(cause, first)
    return comparison


def too_deep(cursor: Cursor) -> Mistake:
    cause = f"this is nested more than {limits.MAX_NESTING} deep; split it up"
    return cursor.mistake(cause, cursor.peek())


class _ExpressionReader:
    """Counts brackets and operators, since either deepens the tree that later code recurses on."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._depth = 0

    def _deepen(self) -> None:
        self._depth += 1
        if self._depth > limits.MAX_NESTING:
            raise too_deep(self._cursor)

    def expression(self, power: int = 0) -> Expression:
        if power == len(_OPERATORS):
            return self._operand()
        left = self.expression(power + 1)
        while self._cursor.at(*_OPERATORS[power]):
            self._deepen()
            left = Arithmetic(self._cursor.take().value, left, self.expression(power + 1))
        return left

    def _operand(self) -> Expression:
        cursor = self._cursor
        if cursor.accept("("):
            self._deepen()
            inside = self.expression()
            cursor.require(")")
            return inside
        if not cursor.at_number() and cursor.accept("-"):
            self._deepen()
            return Arithmetic("-", 0, self._operand())
        return cursor.term()
