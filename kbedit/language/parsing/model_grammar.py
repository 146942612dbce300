"""The grammar of probability models and their queries."""

from collections import Counter

from kbedit import limits
from kbedit.language.parsing.condition_grammar import read_signed_atom
from kbedit.language.parsing.cursor import Cursor
from kbedit.language.parsing.tokens import Kind
from kbedit.language.syntax.model_statements import (
    BOOLEAN,
    And,
    Formula,
    Not,
    Observation,
    Or,
    Query,
    Table,
    VariableDeclaration,
)
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Constant, Form, Literal, show_term

_VARIABLE = "the name of a variable"


def at_probability(cursor: Cursor) -> bool:
    return cursor.at_word("p") and cursor.at("(", ahead=1)


def _read_variable(cursor: Cursor) -> str:
    return cursor.name("predicate", _VARIABLE)


def _read_value(cursor: Cursor) -> Constant:
    return cursor.take().value if cursor.at("true", "false") else cursor.constant("a value")


def read_variable_declaration(cursor: Cursor) -> VariableDeclaration:
    name = _read_variable(cursor)
    if not cursor.accept_word("in"):
        cursor.finish("`in {…}` with the variable's values")
        return VariableDeclaration(name)
    start, opening = cursor.position, cursor.peek()
    cursor.require("{")
    values = cursor.separated(_read_value, ",")
    cursor.require("}", "`,` or `}`")
    value, count = Counter(values).most_common(1)[0]
    if count > 1:
        raise cursor.mistake(f"the value {show_term(value)} is listed twice", opening)
    has_keyword = any(token.kind is Kind.KEYWORD for token in cursor.tokens[start:])
    if has_keyword and set(values) != set(BOOLEAN):
        cause = 'beside other values, true and false need quotes: "true", "false"'
        raise cursor.mistake(cause, opening)
    return VariableDeclaration(name, values)


def read_table(cursor: Cursor) -> Table:
    cursor.position += 2
    variables = cursor.separated(_read_variable, ",")
    parents = cursor.separated(_read_variable, ",") if cursor.accept("|") else ()
    cursor.require(")")
    opening = cursor.peek()
    cursor.require("{")
    rows: list[tuple[tuple[Constant, ...], list[float]]] = []
    while not cursor.accept("}"):
        if cursor.peek().kind is Kind.END:
            raise cursor.mistake("this table has no closing `}`", opening)
        if _at_labels(cursor):
            labels = cursor.separated(_read_value, ",")
            cursor.require(":", "`,` or `:`")
            rows.append((labels, []))
        elif not rows:
            rows.append(((), []))
        elif (
            cursor.at_number()
            and cursor.at_line_start()
            and not rows[0][0]
            and len(variables + parents) > 1
        ):
            cause = "each row starts with the values it is for, as in `true: 0.4 0.6`"
            raise cursor.mistake(cause, cursor.peek())
        rows[-1][1].extend(_read_cells(cursor))
    if not rows:
        raise cursor.mistake("this table has no numbers", opening)
    if len(rows) > 1 and not rows[0][0]:
        raise cursor.mistake("the first row of this table does not name its values", opening)
    return Table(variables, parents, tuple((labels, tuple(cells)) for labels, cells in rows))


def _at_labels(cursor: Cursor) -> bool:
    """Values may be numbers, so only the colon after them tells them from cells."""
    ahead = 0
    while cursor.at_number(ahead):
        ahead += 1 + cursor.at("-", "+", ahead=ahead)
        if not cursor.at(",", ahead=ahead):
            return cursor.at(":", ahead=ahead)
        ahead += 1
        if cursor.at_line_start(ahead):
            return False
    return cursor.at(",", ":", ahead=ahead + 1)


def _read_cells(cursor: Cursor) -> list[float]:
    cells = []
    while True:
        cells.append(cursor.probability())
        cursor.accept(",")
        if cursor.accept(";") or cursor.at_line_start() or not cursor.at_number():
            return cells


def _read_model_atom(cursor: Cursor) -> tuple[Atom, bool]:
    first = cursor.peek()
    atom, affirmed = read_signed_atom(cursor, _VARIABLE)
    if atom.args and atom.predicate != HAS_VALUE:
        cause = "a model's variable takes no arguments; write `wind` or `sky = rain`"
        raise cursor.mistake(cause, first)
    return atom, affirmed


def read_observation(cursor: Cursor) -> Observation:
    negated = cursor.accept("not")
    atom, affirmed = _read_model_atom(cursor)
    return Observation(Literal(atom, Form.TRUE if affirmed != negated else Form.FALSE))


def read_query(cursor: Cursor) -> Query:
    if not at_probability(cursor):
        raise cursor.expected("a query such as P(a | b)")
    cursor.position += 2
    target = _read_formula(cursor, 0)
    given = _read_formula(cursor, 0) if cursor.accept("|") else None
    if cursor.at("|"):
        raise cursor.mistake("a query has one `|`; write `or` for alternatives", cursor.peek())
    cursor.require(")")
    return Query(target, given)


def _read_formula(cursor: Cursor, depth: int) -> Formula:
    alternatives = [_read_conjunction(cursor, depth)]
    while cursor.at("or") or cursor.typed(cursor.peek()) == "∨":
        cursor.take()
        alternatives.append(_read_conjunction(cursor, depth))
    return Or(tuple(alternatives)) if len(alternatives) > 1 else alternatives[0]


def _read_conjunction(cursor: Cursor, depth: int) -> Formula:
    operands = [_read_operand(cursor, depth)]
    while cursor.accept("&", ","):
        operands.append(_read_operand(cursor, depth))
    return And(tuple(operands)) if len(operands) > 1 else operands[0]


def _read_operand(cursor: Cursor, depth: int) -> Formula:
    if depth > limits.MAX_NESTING:
        cause = (
            f"this query is nested more than {limits.MAX_NESTING // 2} brackets deep, "
            "where a `not` counts as half a bracket"
        )
        raise cursor.mistake(cause, cursor.peek())
    if cursor.accept("not"):
        return Not(_read_operand(cursor, depth + 1))
    if cursor.accept("("):
        inside = _read_formula(cursor, depth + 2)  # a bracket can hold an Or of Ands
        cursor.require(")")
        return inside
    atom, affirmed = _read_model_atom(cursor)
    return atom if affirmed else Not(atom)
