"""The grammar of atoms, and of every kind of premise."""

from kbedit import limits
from kbedit.language.parsing.cursor import COMPARISONS, NAMES, Cursor, Mistake, is_symbol
from kbedit.language.parsing.tokens import Kind
from kbedit.language.syntax.terms import (
    HAS_VALUE,
    Arithmetic,
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Expression,
    Form,
    Literal,
    ScoreTest,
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


def read_predicate(cursor: Cursor, wanted: str = "a name") -> str:
    first = cursor.peek()
    predicate = cursor.name("predicate", wanted)
    if predicate == HAS_VALUE:
        raise cursor.mistake(f'"{HAS_VALUE}" cannot be a predicate', first)
    return predicate


def read_signed_atom(cursor: Cursor, wanted: str, values: bool = True) -> tuple[Atom, bool]:
    """An atom, and whether it is affirmed: `sky != rain` and `wind = false` deny theirs."""
    predicate = read_predicate(cursor, wanted)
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


def read_conditions(cursor: Cursor, depth: int = 0) -> tuple[Condition, ...]:
    """`&` binds more tightly than `|`."""
    if depth > limits.MAX_PREMISE_DEPTH:
        cause = f"these premises are nested more than {limits.MAX_PREMISE_DEPTH} brackets deep"
        raise cursor.mistake(f"{cause}; give the inner part a rule of its own", cursor.peek(-1))
    options = [_read_conjunction(cursor, depth)]
    while cursor.accept("|", "or"):
        cursor.has_alternatives = True
        options.append(_read_conjunction(cursor, depth))
    return options[0] if len(options) == 1 else (AtLeast(1, tuple(options)),)


def _read_conjunction(cursor: Cursor, depth: int) -> tuple[Condition, ...]:
    conditions: list[Condition] = []
    while not conditions or cursor.accept("&"):
        if _at_group(cursor):
            cursor.take()
            conditions += read_conditions(cursor, depth + 1)
            cursor.require(")")
        elif cursor.at_word("at") and cursor.at_word("least", ahead=1):
            conditions.append(_read_at_least(cursor, depth))
        else:
            conditions.append(_read_condition(cursor))
    return tuple(conditions)


def _at_group(cursor: Cursor) -> bool:
    """A bracket holds premises unless an operator follows it, as in `(?a + ?b) / 2 > 1`."""
    if not cursor.at("("):
        return False
    depth = 0
    for ahead, token in enumerate(cursor.tokens[cursor.position :]):
        depth += is_symbol(token, "(") - is_symbol(token, ")")
        if not depth:
            return not cursor.at(*COMPARISONS, *_ARITHMETIC, ahead=ahead + 1)
    return True


def _read_at_least(cursor: Cursor, depth: int) -> AtLeast:
    cursor.has_alternatives = True
    cursor.position += 2
    number = cursor.peek()
    count = cursor.number("a number, as in `at least 2 of (a, b, c)`")
    cursor.require("of", "`of`, as in `at least 2 of (a, b, c)`")
    cursor.require("(", "a list in brackets, as in `at least 2 of (a, b, c)`")
    options = cursor.separated(lambda c: read_conditions(c, depth + 1), ",")
    cursor.require(")", "`,` or `)`")
    if not isinstance(count, int) or not 1 <= count <= len(options):
        cause = f"this must be a whole number from 1 to {len(options)}, the length of the list"
        raise Mistake(cause, number.start, number.end)
    return AtLeast(count, options)


def _read_condition(cursor: Cursor) -> Condition:
    first = cursor.peek()
    if cursor.at("known", "unknown"):
        form = Form.KNOWN if cursor.take().value == "known" else Form.UNKNOWN
        return Literal(read_literal(cursor).atom, form)
    if _at_comparison(cursor) and not _at_bare_score(cursor):
        return _read_comparison(cursor)
    if cursor.at("not") and cursor.peek(1).kind is Kind.VARIABLE:
        cause = "`not` goes before an atom; for a comparison, use the opposite operator"
        raise cursor.mistake(cause, first)
    literal = read_literal(cursor, "an atom or a comparison")
    is_plain = first.kind in NAMES and literal.form is Form.TRUE
    if is_plain and literal.atom.predicate != HAS_VALUE and _at_threshold(cursor, 0):
        return ScoreTest(literal.atom, cursor.take().value, cursor.number())
    return literal


def _at_threshold(cursor: Cursor, ahead: int) -> bool:
    return cursor.at("=", "<", "<=", ">", ">=", ahead=ahead) and cursor.at_number(ahead + 1)


def _at_bare_score(cursor: Cursor) -> bool:
    """`risk >= 2`, as against `limit >= 2 * ?x`."""
    after = 3 + cursor.at("-", "+", ahead=2)
    is_named = cursor.peek().kind in NAMES
    return is_named and _at_threshold(cursor, 1) and not cursor.at(*_ARITHMETIC, ahead=after)


def _at_comparison(cursor: Cursor) -> bool:
    first = cursor.peek()
    if first.kind not in NAMES:
        return first.kind is Kind.VARIABLE or cursor.at_number() or cursor.at("(", "-")
    if cursor.at("=", "!=", ahead=1):
        if cursor.at_number(2):
            return cursor.at(*_ARITHMETIC, ahead=3 + cursor.at("-", "+", ahead=2))
        return (
            cursor.peek(2).kind is Kind.VARIABLE
            or cursor.at("(", "-", ahead=2)
            or cursor.at(*_ARITHMETIC, ahead=3)
        )
    return cursor.at(*COMPARISONS, *_ARITHMETIC, ahead=1)


def _read_comparison(cursor: Cursor) -> Comparison:
    first = cursor.peek()
    reader = _ExpressionReader(cursor)
    left = reader.expression()
    comparison = Comparison(cursor.comparison_operator(), left, reader.expression())
    if cursor.at(*COMPARISONS):
        raise cursor.mistake("comparisons do not chain; join two of them with &", cursor.peek())
    if isinstance(comparison.right, str) and cursor.at("("):
        raise cursor.mistake("a score comes before its number, as in `risk(?p) >= 2`", first)
    if not comparison.variables():
        cause = "a comparison must hold a variable, as in `age(?x, ?n) & ?n > 65`"
        raise cursor.mistake(cause, first)
    return comparison


class _ExpressionReader:
    """Counts brackets and operators, since either deepens the tree that later code recurses on."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._depth = 0

    def _deepen(self) -> None:
        self._depth += 1
        if self._depth > limits.MAX_NESTING:
            cause = (
                f"a comparison may have at most {limits.MAX_NESTING} brackets and operators; "
                "give a part of it a name, as in `?part = ?a + ?b`"
            )
            raise self._cursor.mistake(cause, self._cursor.peek())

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
