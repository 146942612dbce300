"""The grammar of `input`, `goal` and `term` lines, and of scores."""

from collections import Counter
from fractions import Fraction

from kbedit import limits
from kbedit.language.parsing.binding import safe_conditions
from kbedit.language.parsing.condition_grammar import read_conditions, read_predicate
from kbedit.language.parsing.cursor import Cursor, Mistake
from kbedit.language.parsing.tokens import Kind
from kbedit.language.syntax.conditions import atoms_in, bound_by, flattened
from kbedit.language.syntax.declarations import (
    PURPOSES,
    Choices,
    Dates,
    Declaration,
    Domain,
    Numbers,
)
from kbedit.language.syntax.scores import Criterion, Score
from kbedit.language.syntax.spelling import number_value
from kbedit.language.syntax.terms import Atom, Conditions, Constant, Variable, show_term

_ARGUMENT = (
    "a variable or, last, the values: `{a, b}`, `0 to 100`, `whole 0 to 3`, `number` or `date`"
)


def read_declaration(cursor: Cursor) -> Declaration:
    purpose = next(word for word in PURPOSES if cursor.accept_word(word))
    predicate = read_predicate(cursor)
    subjects, domain = _read_parameters(cursor)
    text = _read_text(cursor)
    affirmation = _read_text_after(cursor, "as")
    after_affirmation = cursor.peek()
    denial = _read_text_after(cursor, "else")
    if denial and domain:
        cause = "`else` words the answer no, and this is answered with a value"
        raise cursor.mistake(cause, after_affirmation)
    following = cursor.peek()
    if denial and not affirmation and cursor.accept_word("as"):
        raise cursor.mistake("`as` comes before `else`", following)
    if following.kind is Kind.QUOTED:
        raise cursor.mistake(
            'more wording follows `as` or `else`, as in `"Is it wet?" as "Wet" else "Dry"`',
            following,
        )
    if purpose != "input" and (cursor.at_word("cost") or cursor.at_word("when")):
        cause = f"`{following.value}` is for an input, since a {purpose} is never asked"
        raise cursor.mistake(cause, following)
    cost = _read_cost(cursor)
    when = _read_when(cursor, subjects)
    cost = cost or _read_cost(cursor)
    if (when or cost) and cursor.peek().kind is Kind.QUOTED:
        raise cursor.mistake("the wording comes before `cost` and `when`", cursor.peek())
    is_whole = text or affirmation or denial or cost or when
    cursor.finish("the end of the declaration" if is_whole else "its wording in double quotes")
    return Declaration(purpose, predicate, subjects, domain, text, affirmation, denial, cost, when)


def _read_cost(cursor: Cursor) -> int | float | None:
    if not cursor.accept_word("cost"):
        return None
    first = cursor.peek()
    if (cost := cursor.number("a number")) <= 0:
        raise cursor.mistake("a cost is above 0; a question that names none costs 1", first)
    return cost


def _read_when(cursor: Cursor, subjects: tuple[Variable, ...]) -> Conditions:
    if not cursor.accept_word("when"):
        return ()
    start, first = cursor.position, cursor.peek()
    conditions = safe_conditions(cursor, start, read_conditions(cursor), set(subjects))
    used = {variable for each in conditions for variable in each.variables()}
    # With `?q` for `?p`, anyone's answer would open the question for everyone.
    if subjects and used and used.isdisjoint(subjects):
        raise cursor.mistake(f"this is about anyone, and the input is about {subjects[0]}", first)
    return conditions


def _read_text_after(cursor: Cursor, word: str) -> str | None:
    if not cursor.accept_word(word):
        return None
    if (text := _read_text(cursor)) is None:
        raise cursor.expected(f"a statement in double quotes after `{word}`")
    return text


def _read_text(cursor: Cursor) -> str | None:
    return cursor.take().value if cursor.peek().kind is Kind.QUOTED else None


def _read_parameters(cursor: Cursor) -> tuple[tuple[Variable, ...], Domain | None]:
    if not cursor.accept("(") or cursor.accept(")"):
        return (), None
    subjects: list[Variable] = []
    while (token := cursor.peek()).kind is Kind.VARIABLE:
        if (variable := Variable(cursor.take().value)) in subjects:
            raise cursor.mistake(f"{variable} is here twice; give each argument a name", token)
        subjects.append(variable)
        if len(subjects) >= limits.MAX_ARGUMENTS:
            raise cursor.mistake(
                f"an atom may have at most {limits.MAX_ARGUMENTS} arguments", token
            )
        if not cursor.accept(","):
            cursor.require(")", "`,` or `)`")
            return tuple(subjects), None
    domain = _read_domain(cursor)
    cursor.require(")", "`)`, as the values are the last argument")
    return tuple(subjects), domain


def _read_domain(cursor: Cursor) -> Domain:
    if cursor.accept_word("date"):
        return Dates()
    if cursor.accept("{"):
        return _read_choices(cursor)
    is_whole = cursor.accept_word("whole")
    if cursor.accept_word("number") or (is_whole and cursor.at(")")):
        return Numbers(None, is_whole)
    first = cursor.peek()
    low = cursor.number("the limits, as in `whole 0 to 3`" if is_whole else _ARGUMENT)
    if not cursor.accept_word("to"):
        raise cursor.expected("`to`, as in `0 to 100`")
    high = cursor.number()
    if low > high:
        swapped = str(Numbers((high, low)))
        fix = cursor.rewritten(f"Write {swapped}", first, cursor.peek(-1), swapped)
        raise cursor.mistake(f"the lower limit, {low}, is above the upper, {high}", first, fix)
    if is_whole and (low % 1 or high % 1):
        raise cursor.mistake("the limits of a whole number are whole numbers too", first)
    return Numbers((low, high), is_whole)


def _read_choices(cursor: Cursor) -> Choices:
    opening = cursor.peek(-1)
    values: list[Constant] = []
    while not (is_open := cursor.accept("...")):
        values.append(cursor.constant("a value or `...`"))
        if not cursor.accept(",") or cursor.at("}"):
            break
    cursor.require("}", "`}`" if is_open else "`,` or `}`")
    for value, count in Counter(values).most_common(1):
        if count > 1:
            raise cursor.mistake(f"the value {show_term(value)} is listed twice", opening)
    return Choices(tuple(values), is_open)


def read_score(cursor: Cursor) -> Score:
    first = cursor.take()
    predicate = read_predicate(cursor)
    subjects, domain = _read_parameters(cursor)
    if domain is not None:
        raise cursor.mistake("a score's arguments are variables; its value is its total", first)
    text = _read_text(cursor)
    heading = cursor.mistake("", first)
    criteria = tuple(_read_criterion(line, subjects) for line in cursor.block("score"))
    score = Score(Atom(predicate, subjects), criteria, text)
    mentioned = {variable for atom in score.atoms()[1:] for variable in atom.variables()}
    if not criteria:
        raise heading.saying("a score needs a criterion, such as `1: confused(?p)`")
    if len(score.conditions()) > limits.MAX_CONDITIONS:
        raise heading.saying(f"a score may have at most {limits.MAX_CONDITIONS} conditions")
    if unused := [variable for variable in subjects if variable not in mentioned]:
        raise heading.saying(f"no criterion mentions {unused[0]}")
    return score


def _read_criterion(cursor: Cursor, subjects: tuple[Variable, ...]) -> Criterion:
    first = cursor.peek()
    points = _read_points(cursor)
    cursor.require(":", "`:` after the points")
    start = cursor.position
    conditions = safe_conditions(cursor, start, read_conditions(cursor), set(subjects))
    cursor.finish("`&`, `|` or the end of the criterion")
    atoms = atoms_in(flattened(conditions))
    if not atoms:
        raise cursor.mistake("a criterion needs an atom, as in `age(?p, ?a) & ?a > 65`", first)
    # With `?q` for `?p`, anyone's sign would count for everyone.
    for atom in atoms if len(subjects) == 1 else ():
        is_about_subject = any(subjects[0] in other.args for other in atoms)
        if not is_about_subject and len(atom.args) == 1 and atom.variables():
            cause = f"`{atom}` is about anyone, and this score is about {subjects[0]}"
            raise cursor.mistake(cause, first)
    if isinstance(points, Variable) and points not in bound_by(conditions).difference(subjects):
        cause = f"nothing here gives {points} a value, as in `{points}: sleep(?p, {points})`"
        raise Mistake(cause, first.start, first.end)
    return Criterion(points, conditions)


def _read_points(cursor: Cursor) -> int | float | Variable:
    first = cursor.peek()
    if first.kind is Kind.VARIABLE:
        return Variable(cursor.take().value)
    points = cursor.number("the points, as in `1: confused(?p)`")
    if not cursor.accept("/"):
        return points
    divisor = cursor.number()
    exact = Fraction(str(points)) / Fraction(str(divisor)) if divisor else None
    if exact is None or abs(exact) > limits.MAX_NUMBER or Fraction(str(float(exact))) != exact:
        raise cursor.mistake("points are added exactly, so write this one as a decimal", first)
    return number_value(str(float(exact)))
