"""The grammar of atoms, and of every kind of premise."""

from collections import Counter
from contextlib import suppress

from kbedit import limits
from kbedit.belief.ranges import TAGS
from kbedit.language.parsing.cursor import COMPARISONS, NAMES, Cursor, Mistake
from kbedit.language.parsing.tokens import Kind, Token
from kbedit.language.syntax.terms import (
    FUNCTIONS,
    HAS_VALUE,
    Arithmetic,
    AtLeast,
    Atom,
    Call,
    Comparison,
    Condition,
    Constant,
    Expression,
    Form,
    Literal,
    Membership,
    ScoreTest,
    ScoreTotal,
    TagTest,
    Variable,
    show_term,
)

_OPERATORS = (("+", "-"), ("*", "/"))  # by rising binding power
_OF_THE_NEGATION = {"t": "nil", "nil": "t", "poss": "poss-not", "poss-not": "poss"}
_ARITHMETIC = ("+", "-", "*", "/", "^")


def read_arguments(cursor: Cursor, predicate: str) -> Atom:
    opening = cursor.peek()
    if not cursor.accept("(") or cursor.accept(")"):
        return Atom(predicate)
    args = cursor.separated(Cursor.term, ",")
    if cursor.at("("):
        cause = "an argument cannot have arguments of its own; give the inner thing a name"
        if predicate in TAGS:
            cause += f", or to test a tag, write it with no brackets: `{predicate} p(?x) > 0.6`"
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
    return cursor.at("(") and not _at_operator(cursor, _past_brackets(cursor, 0))


def _past_brackets(cursor: Cursor, opening: int) -> int:
    """Return how far ahead the token lies that follows the bracket which opens at `opening`."""
    depth = 0
    for ahead in range(opening, len(cursor.tokens) - cursor.position):
        token = cursor.tokens[cursor.position + ahead]
        if token.kind is Kind.SYMBOL:
            depth += (token.value == "(") - (token.value == ")")
        if not depth:
            return ahead + 1
    return len(cursor.tokens)


def _at_operator(cursor: Cursor, ahead: int) -> bool:
    return cursor.at(*COMPARISONS, *_ARITHMETIC, ahead=ahead) or _at_in(cursor, ahead)


def _at_in(cursor: Cursor, ahead: int = 0) -> bool:
    return cursor.at_word("in", ahead=ahead + cursor.at("not", ahead=ahead))


def _at_function(cursor: Cursor, ahead: int = 0) -> bool:
    kind, name, _, _ = cursor.peek(ahead)
    return name in FUNCTIONS and kind is Kind.NAME and cursor.at("(", ahead=ahead + 1)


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
    if _at_tag(cursor):
        return _read_tag_test(cursor)
    if cursor.at("not") and _at_tag(cursor, 1):
        cause = "`not` goes before an atom; for a test of a tag, use the opposite operator"
        raise cursor.mistake(cause, first)
    if (
        first.value in FUNCTIONS
        and _at_function(cursor)
        and _at_operator(cursor, _past_brackets(cursor, 1))
    ):
        return _read_function_or_score(cursor)
    if first.kind is Kind.VARIABLE and cursor.at("=", ahead=1) and _at_score(cursor, 2):
        total = Variable(cursor.take().value)
        cursor.take()
        return _finished_total(cursor, read_arguments(cursor, read_predicate(cursor)), total)
    if _at_comparison(cursor) and not _at_bare_score(cursor):
        return _read_comparison(cursor)
    if cursor.at("not") and cursor.peek(1).kind is Kind.VARIABLE:
        cause = "`not` goes before an atom; for a comparison, use the opposite operator"
        raise cursor.mistake(cause, first)
    return _read_literal_or_score(cursor)


def _at_tag(cursor: Cursor, ahead: int = 0) -> bool:
    """A tag's name is an ordinary one, unless an atom and then a bracket or operator follow it."""
    if not cursor.at_word(*TAGS, ahead=ahead):
        return False
    ahead += 3 if _at_poss_not(cursor, ahead) else 1
    ahead += cursor.at("not", ahead=ahead)
    return cursor.peek(ahead).kind in NAMES and cursor.at("(", *COMPARISONS, ahead=ahead + 1)


def _at_poss_not(cursor: Cursor, ahead: int = 0) -> bool:
    is_hyphened = cursor.at("-", ahead=ahead + 1) and cursor.at("not", ahead=ahead + 2)
    return is_hyphened and cursor.at_word("poss", ahead=ahead)


def _read_tag_test(cursor: Cursor) -> TagTest:
    tag = "poss-not" if _at_poss_not(cursor) else cursor.peek().value.lower()
    cursor.position += 3 if tag == "poss-not" else 1
    name = cursor.at("not")
    names_a_value = not cursor.at_number(name + 2) or cursor.at(*COMPARISONS, ahead=name + 3)
    atom, form = read_literal(cursor, values=names_a_value)
    if not cursor.at("=", "<", "<=", ">", ">="):
        raise cursor.expected(f"`>`, `>=`, `<`, `<=` or `=`, as in `{tag} {atom} > 0.6`")
    tag = _OF_THE_NEGATION.get(tag, tag) if form is Form.FALSE else tag
    return TagTest(tag, atom, cursor.take().value, cursor.probability("a tag"))


def _read_literal_or_score(cursor: Cursor) -> Condition:
    first = cursor.peek()
    literal = read_literal(cursor, "an atom or a comparison")
    if first.kind in NAMES and literal.form is Form.TRUE and literal.atom.predicate != HAS_VALUE:
        if _at_threshold(cursor, 0):
            return ScoreTest(literal.atom, cursor.take().value, cursor.number())
        if cursor.at("=") and cursor.peek(1).kind is Kind.VARIABLE:
            cursor.take()
            return _finished_total(cursor, literal.atom, Variable(cursor.take().value))
    return literal


def _finished_total(cursor: Cursor, score: Atom, total: Variable) -> ScoreTotal:
    if cursor.at(*_ARITHMETIC):
        raise _no_function(cursor, score.predicate, cursor.peek())
    return ScoreTotal(score, total)


def _at_score(cursor: Cursor, ahead: int) -> bool:
    """Return whether a name that is no function stands here, with terms in brackets after it."""
    if cursor.peek(ahead).kind not in NAMES or not cursor.at("(", ahead=ahead + 1):
        return False
    inside = range(ahead + 2, _past_brackets(cursor, ahead + 1) - 1)
    is_plain = not any(cursor.at("(", *_ARITHMETIC, ahead=each) for each in inside)
    return is_plain and not _at_function(cursor, ahead)


def _read_function_or_score(cursor: Cursor) -> Condition:
    """A score may have a function's name. If both readings fit, `binding.py` chooses."""
    start, mentioned = cursor.position, len(cursor.mentions)
    try:
        return _read_comparison(cursor)
    except Mistake as mistake:
        cursor.position = start
        del cursor.mentions[mentioned:]
        with suppress(Mistake):
            if not isinstance(score := _read_literal_or_score(cursor), Literal):
                return score
        raise mistake from None


def _no_function(cursor: Cursor, name: str, token: Token) -> Mistake:
    cause = (
        f"{show_term(name)} is none of the functions, which are {', '.join(sorted(FUNCTIONS))}; to "
        "use a score, compare it with a number or name its total, as in `risk(?p) = ?total`"
    )
    return Mistake(cause, token.start, token.end)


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
            or _at_function(cursor, 2)
            or cursor.at(*_ARITHMETIC, ahead=3)
        )
    return cursor.at(*COMPARISONS, *_ARITHMETIC, ahead=1)


def _read_comparison(cursor: Cursor) -> Comparison | Membership:
    first = cursor.peek()
    reader = _ExpressionReader(cursor)
    left = reader.expression()
    test: Comparison | Membership
    if _at_in(cursor):
        is_in = not cursor.accept("not")
        cursor.take()
        test = Membership(left, _read_set(cursor), is_in)
    else:
        test = Comparison(cursor.comparison_operator(), left, reader.expression())
    if cursor.at(*COMPARISONS):
        raise cursor.mistake("comparisons do not chain; join two of them with &", cursor.peek())
    if not test.variables():
        cause = "a comparison must hold a variable, as in `age(?x, ?n) & ?n > 65`"
        raise cursor.mistake(cause, first)
    return test


def _read_set(cursor: Cursor) -> tuple[Constant, ...]:
    opening = cursor.peek()
    cursor.require("{", "a list in braces, as in `?r in {north, east}`")
    values = cursor.separated(Cursor.constant, ",")
    cursor.require("}", "`,` or `}`")
    [(value, count)] = Counter(values).most_common(1)
    if count > 1:
        raise cursor.mistake(f"the value {show_term(value)} is listed twice", opening)
    if len(values) > limits.MAX_ARGUMENTS:
        raise cursor.mistake(f"a list may have at most {limits.MAX_ARGUMENTS} values", opening)
    return values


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
        """`^` binds more tightly than a minus sign before it, and groups from the right."""
        cursor = self._cursor
        is_signed_number = cursor.at_number() and not cursor.at("^", ahead=2)
        if not is_signed_number and cursor.accept("-"):
            self._deepen()
            return Arithmetic("-", 0, self._operand())
        base = self._primary()
        if not cursor.accept("^"):
            return base
        self._deepen()
        return Arithmetic("^", base, self._operand())

    def _primary(self) -> Expression:
        cursor = self._cursor
        if cursor.accept("("):
            self._deepen()
            inside = self.expression()
            cursor.require(")")
            return inside
        if _at_function(cursor):
            return self._call()
        if cursor.peek().kind in NAMES and cursor.at("(", ahead=1):
            if cursor.at(*COMPARISONS, ahead=-1) and cursor.peek(-2).kind is Kind.NUMBER:
                cause = "a score comes before its number, as in `risk(?p) >= 2`"
                raise cursor.mistake(cause, cursor.peek(-2))
            raise _no_function(cursor, cursor.peek().value, cursor.peek())
        return cursor.term()

    def _call(self) -> Call:
        cursor = self._cursor
        name = cursor.take()
        cursor.take()
        args = cursor.separated(self._argument, ",")
        cursor.require(")", "`,` or `)`")
        if len(args) not in (counts := FUNCTIONS[name.value]):
            wanted = {1: f"{counts[0]}", 2: f"{counts[0]} or {counts[-1]}"}.get(
                len(counts), f"{counts[0]} or more"
            )
            cause = f"{name.value} takes {wanted} argument{'s' * (counts[-1] > 1)}, not {len(args)}"
            raise cursor.mistake(cause, name)
        return Call(name.value, args)

    def _argument(self, cursor: Cursor) -> Expression:
        self._deepen()
        return self.expression()
