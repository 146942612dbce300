"""What can be told of a formula before its variables have values.

Nothing else in the logic knows one operator from another. To teach it an operator, add a row to
`_OPERATIONS`. Without a row, any question that turns on the operator's meaning is undecided.
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

from kbedit.conditions import images
from kbedit.conditions.arithmetic import calculator
from kbedit.conditions.domains import ANY_VALUE, DATE, Sort, Values, sort_of
from kbedit.conditions.intervals import ALL_NUMBERS, Interval, Number, as_number
from kbedit.language.syntax.terms import (
    MIRRORED,
    Arithmetic,
    Call,
    Comparison,
    Constant,
    Expression,
    Formula,
    Variable,
    expression_variables,
)

Scope = Mapping[Variable, Values]
# The coefficient of each unknown, and under None the constant. An unknown is a variable, or a part
# that is not linear, such as a product of two variables.
Linear = Mapping[Expression | None, Number]


class _Operation(NamedTuple):
    sorts: Mapping[tuple[Sort, ...], Sort]  # the sort of its result, for each sort of operands
    image: Callable[..., Interval]  # holds its results, for operands in these intervals
    is_defined: Callable[..., bool] = lambda *operands: True  # all through these intervals
    is_undefined: Callable[..., bool] = lambda *operands: False  # all through them


_ON_NUMBERS: Mapping[tuple[Sort, ...], Sort] = {("number", "number"): "number"}
_ON_A_NUMBER: Mapping[tuple[Sort, ...], Sort] = {("number",): "number"}
_ON_DATES: Mapping[tuple[Sort, ...], Sort] = {("date", "date"): "number"}
_ON_EITHER: Mapping[tuple[Sort, ...], Sort] = {**_ON_NUMBERS, ("date", "date"): "date"}


def _within(domain: Interval, image: Callable[[Interval], Interval]) -> _Operation:
    return _Operation(_ON_A_NUMBER, image, domain.includes, lambda a: (a & domain).is_empty)


_OPERATIONS = {
    "+": _Operation(
        {**_ON_NUMBERS, ("date", "number"): "date", ("number", "date"): "date"}, Interval.__add__
    ),
    "-": _Operation(
        {**_ON_NUMBERS, ("date", "number"): "date", ("date", "date"): "number"}, Interval.__sub__
    ),
    "*": _Operation(_ON_NUMBERS, Interval.__mul__),
    "/": _Operation(
        _ON_NUMBERS,
        lambda a, b: a * b.reciprocal(),
        lambda a, b: 0 not in b,
        lambda a, b: b.is_point and 0 in b,
    ),
    "^": _Operation(_ON_NUMBERS, images.of_power, images.can_raise, images.cannot_raise),
    "min": _Operation(_ON_EITHER, images.of_min),
    "max": _Operation(_ON_EITHER, images.of_max),
    "abs": _Operation(_ON_A_NUMBER, images.of_abs),
    "floor": _Operation(_ON_A_NUMBER, images.of_floor),
    "round": _Operation({**_ON_A_NUMBER, **_ON_NUMBERS}, images.of_round, images.can_round),
    "sqrt": _within(images.ZERO_AND_UP, images.of_sqrt),
    "ln": _within(images.ABOVE_ZERO, images.of_ln),
    "exp": _Operation(_ON_A_NUMBER, images.of_exp, images.can_exp, images.cannot_exp),
    "years": _Operation(_ON_DATES, partial(images.of_calendar, "years")),
    "months": _Operation(_ON_DATES, partial(images.of_calendar, "months")),
}

_WHOLE_VALUED = {("floor", 1), ("round", 1), ("years", 2), ("months", 2)}


def _parts(expression: Expression) -> tuple[_Operation, tuple[Expression, ...]]:
    """Return the operation and the operands of an expression that is no variable or constant."""
    assert isinstance(expression, Formula)
    operands: tuple[Expression, ...]
    if isinstance(expression, Arithmetic):
        operator, operands = expression.operator, expression[1:]
    else:
        operator, operands = expression.function, expression.args
        if len(operands) > 2:  # a `min` or `max` is taken two at a time
            operands = operands[0], Call(operator, operands[1:])
    return _OPERATIONS.get(operator) or _unknown_operation(len(operands)), operands


def _unknown_operation(arity: int) -> _Operation:
    ordered: tuple[Sort, ...] = ("number", "date")
    sorts: dict[tuple[Sort, ...], Sort] = dict.fromkeys(product(ordered, repeat=arity), "number")
    return _Operation(sorts, lambda *operands: ALL_NUMBERS, lambda *operands: False)


def is_term(expression: Expression) -> bool:
    return isinstance(expression, Variable | Constant)


def subexpressions(expression: Expression) -> Iterator[Expression]:
    yield expression
    for operand in () if is_term(expression) else _parts(expression)[1]:
        yield from subexpressions(operand)


def sorts_of(expression: Expression, scope: Scope) -> frozenset[Sort]:
    """Return the sorts that its value may have. There are none if it cannot have a value."""
    if isinstance(expression, Variable):
        return scope.get(expression, ANY_VALUE).sorts
    if isinstance(expression, Constant):
        return frozenset([sort_of(expression)])
    operation, operands = _parts(expression)
    possible = product(*(sorts_of(each, scope) for each in operands))
    return frozenset(operation.sorts[each] for each in possible if each in operation.sorts)


def narrow_sorts(
    expression: Expression, wanted: frozenset[Sort], scope: dict[Variable, Values]
) -> None:
    """Take from its variables the sorts with which it could have no value of a wanted sort."""
    if isinstance(expression, Variable):
        if not (values := scope.get(expression, ANY_VALUE)).sorts <= wanted:
            scope[expression] = values & Values(wanted)
    elif not isinstance(expression, Constant):
        operation, operands = _parts(expression)
        possible = product(*(sorts_of(each, scope) for each in operands))
        fitting = [each for each in possible if operation.sorts.get(each) in wanted]
        for place, operand in enumerate(operands):
            narrow_sorts(operand, frozenset(each[place] for each in fitting), scope)


def image(expression: Expression, scope: Scope) -> Interval:
    """Return an interval that holds every number or date that it can come to."""
    if isinstance(expression, Variable):
        values = scope.get(expression, ANY_VALUE)
        return values.interval.whole() if values.is_stepped else values.interval
    if isinstance(expression, Constant):
        number = as_number(expression)
        return ALL_NUMBERS if number is None else Interval((number, 0), (number, 0))
    operation, operands = _parts(expression)
    return operation.image(*(image(each, scope) for each in operands))


def is_defined(
    expression: Expression, scope: Scope, is_known: Callable[[Expression], bool] = is_term
) -> bool:
    """Tell whether it is sure to have a value, where each variable has a single sort.

    `is_known` tells of the terms, and of any other parts that are known to have a value.
    """
    if is_known(expression):
        return True
    operation, operands = _parts(expression)
    sorts = sorts_of(expression, scope)
    return (
        bool(sorts)
        and all(is_defined(each, scope, is_known) for each in operands)
        and operation.is_defined(*(image(each, scope) for each in operands))
        and (sorts != DATE or all(_is_whole(each, scope) for each in operands))
    )


def is_undefined(expression: Expression, scope: Scope) -> bool:
    """Tell whether it is sure to have no value, as `ln(?x)` is where `?x` is negative."""
    if is_term(expression):
        return False
    operation, operands = _parts(expression)
    if any(is_undefined(each, scope) for each in operands):
        return True
    intervals = [image(each, scope) for each in operands]
    is_part_of_a_day = sorts_of(expression, scope) == DATE and any(
        i.whole().is_empty for i in intervals
    )
    return is_part_of_a_day or operation.is_undefined(*intervals)


def takes_whole_steps(unknown: Expression, scope: Scope) -> bool:
    """Tell whether an unknown of a linear form is always a whole number, or a date."""
    if isinstance(unknown, Call):
        return (unknown.function, len(unknown.args)) in _WHOLE_VALUED
    return isinstance(unknown, Variable) and scope.get(unknown, ANY_VALUE).is_stepped


def _is_whole(expression: Expression, scope: Scope) -> bool:
    terms = linear_form(expression)
    return terms is not None and all(
        coefficient.denominator == 1 and (key is None or takes_whole_steps(key, scope))
        for key, coefficient in terms.items()
    )


def difference(test: Comparison) -> Linear | None:
    """Return its left side less its right, or None if a side can have no number."""
    return linear_form(Arithmetic("-", test.left, test.right))


@lru_cache(maxsize=4096)
def linear_form(expression: Expression) -> Linear | None:
    """Return it as a sum, or None if it holds a name or a division by zero."""
    if isinstance(expression, Variable):
        return {expression: 1}
    if isinstance(expression, Constant):
        number = as_number(expression)
        return None if number is None else scaled({None: 1}, number)
    operands = [form for each in _parts(expression)[1] if (form := linear_form(each)) is not None]
    if len(operands) < len(_parts(expression)[1]):
        return None
    match expression, operands:
        case Arithmetic("+" | "-" as sign), [left, right]:
            return added(left, scaled(right, -1 if sign == "-" else 1))
        case Arithmetic("*"), [left, right] if left.keys() <= {None}:
            return scaled(right, left.get(None, 0))
        case Arithmetic("*"), [left, right] if right.keys() <= {None}:
            return scaled(left, right.get(None, 0))
        case Arithmetic("/"), [left, right] if right.keys() <= {None}:
            return scaled(left, 1 / Fraction(right[None])) if right else None
    if expression_variables(expression):
        return {expression: 1}
    value = calculator(expression, {})(())
    number = as_number(value) if isinstance(value, str) else value
    return None if number is None else scaled({None: 1}, number)


def scaled(terms: Linear, factor: Number) -> Linear:
    return {key: each * factor for key, each in terms.items() if factor}


def added(first: Linear, second: Linear) -> Linear:
    sums = ((key, first.get(key, 0) + second.get(key, 0)) for key in {**first, **second})
    return {key: each for key, each in sums if each}


class Threshold(NamedTuple):
    """A comparison of one unknown with a number, such as `?t > 40` for `?t - 37 > 3`."""

    unknown: Expression
    operator: str
    number: Number


@lru_cache(maxsize=4096)
def as_threshold(test: Comparison) -> Threshold | None:
    """Return what the test says wherever both its sides have values of one sort."""
    terms = difference(test) or {}
    unknowns = [key for key in terms if key is not None]
    if len(unknowns) != 1:
        return None
    coefficient, constant = terms[unknowns[0]], terms.get(None, 0)
    number = -constant * coefficient if abs(coefficient) == 1 else -Fraction(constant, coefficient)
    operator = test.operator if coefficient > 0 else MIRRORED[test.operator]
    return Threshold(unknowns[0], operator, number)
