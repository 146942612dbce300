"""A rule's premises as a box: for each thing that it asks about, the answers that it accepts."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbedit.conditions.comparisons import tester
from kbedit.conditions.unification import Substitution
from kbedit.language.syntax.conditions import literals
from kbedit.language.syntax.substitution import substitute_all
from kbedit.language.syntax.terms import (
    HAS_VALUE,
    Atom,
    Comparison,
    Condition,
    Conditions,
    Constant,
    Form,
    Literal,
    ScoreTest,
    Term,
    Variable,
    show_term,
)
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.maintenance.logic.inequalities import as_number
from kbedit.maintenance.logic.theory import Theory

# A place on the number line: just under a number (-1), at it (0) or just over it (1).
Bound = tuple[Fraction | float, int]
_SUBJECTS = re.compile(r"\?(\w+)(\([^()]*\))?")
_MIRRORED = {"<": ">", "<=": ">=", "=": "=", "!=": "!=", ">=": "<=", ">": "<"}


class Span(NamedTuple):
    low: Bound = (-math.inf, 0)
    high: Bound = (math.inf, 0)

    def has(self, number: Fraction) -> bool:
        return self.low <= (number, 0) <= self.high


class Dimension(NamedTuple):
    """Such as an age, a score, or whether there is a fever."""

    key: str
    atom: Atom | None = None  # one of its predicate, if it is about just one
    is_shared: bool = False  # it is about the conclusion's individuals alone

    @property
    def label(self) -> str:
        if self.atom is None:
            return _SUBJECTS.sub(r"\1", self.key)
        is_value = self.atom.predicate == HAS_VALUE
        return show_term(self.atom.args[0] if is_value else self.atom.predicate)


Region = Span | frozenset[Constant | bool]
Box = dict[Dimension, Region]
YES_OR_NO: frozenset[Constant | bool] = frozenset([True, False])


def overlap(first: Region, second: Region) -> Region | None:
    if isinstance(first, Span) and isinstance(second, Span):
        both = Span(max(first.low, second.low), min(first.high, second.high))
        return both if both.low <= both.high else None
    return frozenset(first) & frozenset(second) or None  # type: ignore[return-value]


def is_yes_or_no(region: Region) -> bool:
    return isinstance(region, frozenset) and all(isinstance(each, bool) for each in region)


def is_within(inner: Box, outer: Box) -> bool:
    return all(q in inner and overlap(inner[q], each) == inner[q] for q, each in outer.items())


def uncovered(spans: Iterable[Span], whole: Span) -> list[Span]:
    holes, start = [], whole.low
    for low, high in sorted(spans):
        if low > start:
            holes.append(Span(start, min((low[0], low[1] - 1), whole.high)))
        start = max(start, (high[0], high[1] + 1))
    return [each for each in (*holes, Span(start, whole.high)) if each.low <= each.high]


def all_answers(theory: Theory, question: Dimension) -> Region | None:
    """None if they cannot be listed or bounded, as for an open list."""
    predicate = question.atom and theory.vocabulary.of(question.atom)
    if predicate is None:
        return None
    if not (question.atom and theory.attribute(question.atom)):
        return Span() if predicate.kind == "score" else YES_OR_NO
    if predicate.kind == "choice":
        return frozenset(predicate.values) if predicate.is_closed else None
    if predicate.limits is None:
        return Span()
    return Span(*((as_number(each) or Fraction(0), 0) for each in predicate.limits))


def subject_names(subjects: Sequence[Term]) -> Substitution:
    """Variables called after their places, so that two rules' boxes can be compared."""
    places = reversed(list(enumerate(subjects)))
    return {each: Variable(f"#{at}") for at, each in places if isinstance(each, Variable)}


def box_of(theory: Theory, conditions: Conditions, subjects: Sequence[Term]) -> Box | None:
    """None if it is plainly empty. A condition of no simple form is a question by itself."""
    conditions = substitute_all(conditions, subject_names(subjects))
    values: dict[Variable, tuple[Dimension, Predicate]] = {}
    for atom, form in literals(conditions):
        attribute = theory.attribute(atom) if form is Form.TRUE else None
        if attribute and isinstance(value := atom.args[-1], Variable) and value.name[0] != "#":
            values.setdefault(value, (_about_value(atom), attribute))
    names = {old: Variable(question.key) for old, (question, _) in values.items()}
    about = {Variable(question.key): (question, each) for question, each in values.values()}
    box: Box = {}
    for condition in substitute_all(conditions, names):
        question, region = _answers(theory, condition, about) or (
            Dimension(str(condition)),
            frozenset([True]),
        )
        if (both := overlap(box.get(question, region), region)) is None:
            return None
        box[question] = both
    return box


def _about(atom: Atom, example: Atom) -> Dimension:
    return Dimension(str(atom), example, all(each.name[0] == "#" for each in atom.variables()))


def _about_value(atom: Atom) -> Dimension:
    subjects = atom.args[:-1]
    return _about(Atom(atom.predicate, subjects), Atom(atom.predicate, (*subjects, Variable("v"))))


def _answers(
    theory: Theory, condition: Condition, about: dict[Variable, tuple[Dimension, Predicate]]
) -> tuple[Dimension, Region] | None:
    if isinstance(condition, ScoreTest):
        span = _span(condition.operator, condition.threshold)
        return span and (_about(condition.atom, condition.atom), span)
    if isinstance(condition, Comparison):
        return _compared(condition, about)
    if not isinstance(condition, Literal) or condition.form not in (Form.TRUE, Form.FALSE):
        return None
    atom, is_true = condition.atom, condition.form is Form.TRUE
    if (attribute := theory.attribute(atom)) is None:
        return _about(atom, atom), frozenset([is_true])
    question, value = _about_value(atom), atom.args[-1]
    whole = all_answers(theory, question)
    if isinstance(value, Variable):
        is_own = is_true and value == Variable(question.key)
        return (question, whole) if whole and is_own else None
    if attribute.kind != "choice":
        span = _span("=", value) if is_true else None
        return span and (question, span)
    if is_true:
        return question, frozenset([value])
    return (question, whole - {value}) if isinstance(whole, frozenset) else None


def _compared(
    test: Comparison, about: dict[Variable, tuple[Dimension, Predicate]]
) -> tuple[Dimension, Region] | None:
    operator, left, right = test
    if isinstance(left, Constant):
        operator, left, right = _MIRRORED[operator], right, left
    if not isinstance(right, Constant):
        return None
    question = Dimension(str(Comparison("=", left, 0)).removesuffix(" = 0"))
    if isinstance(left, Variable) and left in about:
        question, attribute = about[left]
        if attribute.kind == "choice":
            passes = tester(test, {left: 0})
            accepted = frozenset(value for value in attribute.values if passes([value]))
            return (question, accepted) if attribute.is_closed or operator == "=" else None
    span = _span(operator, right)
    return span and (question, span)


def _span(operator: str, constant: Constant) -> Span | None:
    if (number := as_number(constant)) is None or operator == "!=":
        return None
    bound = (number, {"<": -1, ">": 1}.get(operator, 0))
    return Span(Span().low if "<" in operator else bound, Span().high if ">" in operator else bound)


class Overlaps:
    """Finds among thousands of boxes those that a given one may meet."""

    def __init__(self, boxes: Sequence[Box]) -> None:
        self._count = len(boxes)
        self._codes: dict[object, int] = {}
        rows: defaultdict[Dimension, list[tuple[float, float, float]]] = defaultdict(list)
        for number, box in enumerate(boxes):
            for question, region in box.items():
                rows[question].append((number, *self._ends(region)))
        self._columns = {question: np.array(each).T for question, each in rows.items()}

    def meeting(self, box: Box, every_question: bool = False) -> NDArray[np.bool_]:
        """By default a question about another individual rules nothing out."""
        found = np.ones(self._count, dtype=bool)
        for question, region in box.items():
            if (question.is_shared or every_question) and question in self._columns:
                (numbers, lows, highs), (low, high) = self._columns[question], self._ends(region)
                found[numbers[(lows > high) | (highs < low)].astype(int)] = False
        return found

    def _ends(self, region: Region) -> tuple[float, float]:
        if isinstance(region, Span):
            low, high = (math.nextafter(n, side * math.inf) if side else n for n, side in region)
            return float(low), float(high)
        codes = [self._codes.setdefault(each, len(self._codes)) for each in sorted(region, key=str)]
        return min(codes), max(codes)
