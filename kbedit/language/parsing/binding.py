"""Variable safety: every variable that is read must get a value from some premise."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from kbedit.language.parsing.cursor import Cursor, Mistake, is_symbol
from kbedit.language.parsing.tokens import Kind, Token
from kbedit.language.syntax.conditions import bound_by, flattened, has_options
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.shadowing import ScoreReader
from kbedit.language.syntax.terms import (
    FUNCTIONS,
    Assignment,
    AtLeast,
    Comparison,
    Conditions,
    Variable,
    expression_variables,
)


def safe_conditions(
    cursor: Cursor, start: int, conditions: Conditions, outer: set[Variable]
) -> Conditions:
    """Return the conditions read since `start`, with each `=` that gives a value as an Assignment.

    `outer` holds the variables that have a value already.
    """
    tokens = cursor.tokens[start : cursor.position]
    if not FUNCTIONS.keys().isdisjoint([token.value for token in tokens]):
        is_in_rule = any(is_symbol(token, "->") for token in cursor.tokens)
        # What a criterion is given are individuals, which a score takes and a function does not.
        conditions = _with_scores(conditions, outer if is_in_rule else set())
    bound = outer | bound_by(conditions)
    if all(variable in bound for condition in conditions for variable in condition.variables()):
        return conditions
    conditions = _with_assignments(conditions, outer)
    for variable, known in _unbound(conditions, outer):
        raise _unbound_mistake(cursor, _token_of(variable, tokens), known)
    uses = Counter(token.value for token in cursor.tokens if token.kind is Kind.VARIABLE)
    for part in flattened(conditions):
        # `?agee = 65` for `?age = 65` must not pass as a value that nothing reads.
        if isinstance(part, Assignment) and uses[part.variable.name] == 1:
            raise _unbound_mistake(cursor, _token_of(part.variable, tokens), bound)
    for variable in _half_shared(conditions, outer):
        raise half_shared_mistake(variable, tokens)
    return conditions


def require_bound(cursor: Cursor, start: int, bound: set[Variable]) -> None:
    """Raise a mistake at the first variable read since `start` that is not among these."""
    for token in cursor.tokens[start : cursor.position]:
        if token.kind is Kind.VARIABLE and Variable(token.value) not in bound:
            raise _unbound_mistake(cursor, token, bound)


def half_shared_mistake(variable: Variable, tokens: Sequence[Token]) -> Mistake:
    token = _token_of(variable, tokens)
    cause = (
        f"{variable} is in only some of the alternatives, so it is unclear whether its uses mean "
        "the same thing; put it in a premise outside them, or give each use a name of its own"
    )
    return Mistake(cause, token.start, token.end)


def _token_of(variable: Variable, tokens: Sequence[Token]) -> Token:
    return next(t for t in tokens if t.kind is Kind.VARIABLE and t.value == variable.name)


def _with_scores(conditions: Conditions, outer: set[Variable]) -> Conditions:
    """Read as a score each function whose arguments have no values."""
    given = outer | bound_by(_with_assignments(conditions, outer))
    reader = ScoreReader(lambda score: not given.issuperset(score.atom.variables()))
    return tuple(
        AtLeast(part.count, tuple(_with_scores(option, given) for option in part.options))
        if isinstance(part, AtLeast)
        else reader(part)
        for part in conditions
    )


def _with_assignments(conditions: Conditions, outer: set[Variable]) -> Conditions:
    """Premises may come in any order, so this goes round until no more variables get a value."""
    parts = list(conditions)
    bound = outer | bound_by(parts)
    while True:
        before = len(bound)
        for position, part in enumerate(parts):
            if isinstance(part, Comparison) and (assignment := _as_assignment(part, bound)):
                parts[position] = assignment
                bound.add(assignment.variable)
        if len(bound) > before:
            continue
        for position, part in enumerate(parts):
            if isinstance(part, AtLeast):
                options = tuple(_with_assignments(option, bound) for option in part.options)
                parts[position] = AtLeast(part.count, options)
                bound |= bound_by([parts[position]])
        if len(bound) == before:
            return tuple(parts)


def _as_assignment(test: Comparison, bound: set[Variable]) -> Assignment | None:
    for target, source in ((test.left, test.right), (test.right, test.left)):
        is_new = test.operator == "=" and target not in bound
        if is_new and isinstance(target, Variable) and bound >= {*expression_variables(source)}:
            return Assignment(target, source)
    return None


def _unbound(
    conditions: Conditions, outer: set[Variable]
) -> Iterator[tuple[Variable, set[Variable]]]:
    """Yield each variable that has no value, with those that have one where it stands."""
    bound = outer | bound_by(conditions)
    for part in conditions:
        options = anatomy(part).options if has_options(part) else ()
        for option in options:
            yield from _unbound(option, bound)
        # In `?new = ?typo + 1` the one to blame is on the right.
        is_equation = isinstance(part, Comparison) and part.operator == "="
        for variable in () if options else part.variables()[:: -1 if is_equation else 1]:
            if variable not in bound:
                yield variable, bound


def _half_shared(conditions: Conditions, outer: set[Variable]) -> Iterator[Variable]:
    """Yield the unbound variables that are in two alternatives which may both count."""
    bound = outer | bound_by(conditions)
    uses: Counter[Variable] = Counter()
    for part in conditions:
        if isinstance(part, AtLeast):
            own = [[v for each in option for v in each.variables()] for option in part.options]
            for variables in own if part.count > 1 else [part.variables()]:
                uses.update(v for v in dict.fromkeys(variables) if v not in bound)
            for option in part.options:
                yield from _half_shared(option, bound)
    yield from (variable for variable, count in uses.items() if count > 1)


def _unbound_mistake(cursor: Cursor, token: Token, bound: set[Variable]) -> Mistake:
    names = sorted(variable.name for variable in bound)
    likely = names if len(names) <= 3 else get_close_matches(token.value[:50], names)
    fixes = [cursor.rewritten(f"Write ?{name}", token, token, f"?{name}") for name in likely]
    cause = (
        f"?{token.value} is unbound: it must also be in a premise of the form "
        "`p`, `not p` or `known p`"
    )
    if cursor.has_alternatives:
        cause += ", on every side of a `|` or `at least`"
    return Mistake(cause, token.start, token.end, *fixes)
