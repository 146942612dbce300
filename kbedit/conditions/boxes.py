"""Premises as a box: for each thing that they ask about, the answers that they accept.

A box sees no link between two questions, so it is coarser than a `Situation`. But thousands of
boxes are quickly compared, and what they leave uncovered is boxes again, as rows of a table are.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import NamedTuple

from kbedit.conditions.alternatives import normal_form
from kbedit.conditions.comparisons import passes
from kbedit.conditions.domains import DomainOf, Values
from kbedit.conditions.expressions import as_threshold, is_term
from kbedit.conditions.inequalities import Undecided
from kbedit.conditions.intervals import ALL_NUMBERS, Interval, as_number
from kbedit.conditions.situation import passing_totals
from kbedit.conditions.tags import passing_values
from kbedit.conditions.unification import Substitution
from kbedit.language.syntax.declarations import Choices, Domain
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
    TagTest,
    Term,
    Variable,
    show_term,
)

Region = Interval | frozenset[Constant | bool]
YES_OR_NO: frozenset[Constant | bool] = frozenset([True, False])

_MOST_QUESTIONS = 100
_MOST_STEPS = 50_000
_SUBJECTS = re.compile(r"\?(\w+)(\([^()]*\))?")


class Dimension(NamedTuple):
    """One thing that is asked about, such as an age, a score, or whether there is a fever."""

    key: str
    atom: Atom | None = None  # one of its predicate, if it is about just one
    is_shared: bool = False  # it is about the subjects alone
    answers: Region | None = None  # all that there are, if they can be listed or bounded

    @property
    def label(self) -> str:
        if self.atom is None:
            return _SUBJECTS.sub(r"\1", self.key)
        is_value = self.atom.predicate == HAS_VALUE
        return show_term(self.atom.args[0] if is_value else self.atom.predicate)


Box = dict[Dimension, Region]
_Hole = tuple[tuple[Dimension, Region], ...]


def overlap(first: Region, second: Region) -> Region | None:
    """Return the answers that both accept, or None if there are none."""
    if isinstance(first, Interval) and isinstance(second, Interval):
        return None if (both := first & second).is_empty else both
    assert isinstance(first, frozenset) and isinstance(second, frozenset)
    return first & second or None


def is_yes_or_no(region: Region) -> bool:
    return isinstance(region, frozenset) and all(isinstance(each, bool) for each in region)


def is_within(inner: Box, outer: Box) -> bool:
    return all(q in inner and overlap(inner[q], each) == inner[q] for q, each in outer.items())


def are_apart(first: Box, second: Box) -> bool:
    """Tell whether they accept no common answer to some question about their subjects."""
    pairs = ((region, second.get(each)) for each, region in first.items() if each.is_shared)
    return any(other and not overlap(region, other) for region, other in pairs)


def plainly_meet(first: Box, second: Box) -> bool:
    """Tell whether they ask only about their subjects, and accept a common whole answer to each."""
    common = (overlap(region, second.get(each, region)) for each, region in first.items())
    return all(each.is_shared for each in (*first, *second)) and all(
        not region.whole().is_empty if isinstance(region, Interval) else region for region in common
    )


def uncovered(whole: Box, boxes: Sequence[Box], tick: Callable[[], None]) -> list[Box]:
    """Return boxes that share no answers, and together are the part of the whole that is left.

    The boxes ask only questions that the whole does. This may raise Undecided.
    """
    questions = list(whole)
    if len(questions) > _MOST_QUESTIONS:
        raise Undecided
    ends = [max((questions.index(each) + 1 for each in box), default=0) for box in boxes]
    steps = 0

    @cache
    def holes(depth: int, numbers: tuple[int, ...]) -> list[_Hole]:
        """Return what these boxes leave of the questions from this one on."""
        nonlocal steps
        if not numbers or any(ends[number] <= depth for number in numbers):
            return [] if numbers else [()]
        question = questions[depth]
        regions = {number: boxes[number].get(question, whole[question]) for number in numbers}
        pieces: defaultdict[_Hole, list[Region]] = defaultdict(list)
        for piece in _pieces(whole[question], set(regions.values())):
            tick()
            meeting = tuple(number for number in numbers if overlap(regions[number], piece))
            left = holes(depth + 1, meeting)
            steps += 1 + len(left)
            if steps > _MOST_STEPS:
                raise Undecided
            for hole in left:
                pieces[hole].append(piece)
        return [
            hole if region == whole[question] else ((question, region), *hole)
            for hole, parts in pieces.items()
            for region in _joined(parts)
        ]

    return [dict(hole) for hole in holes(0, tuple(range(len(boxes))))]


def _pieces(whole: Region, regions: Collection[Region]) -> Sequence[Region]:
    """Cut the whole, in order, so that each piece is inside or outside each of the regions."""
    if isinstance(whole, frozenset):
        return [frozenset([each]) for each in sorted(whole, key=str)]
    starts = {whole.low}
    for each in regions:
        assert isinstance(each, Interval)
        starts |= {each.low, (each.high[0], each.high[1] + 1)}
    inside = sorted(start for start in starts if whole.low <= start <= whole.high)
    ends = [*((number, side - 1) for number, side in inside[1:]), whole.high]
    return [Interval(start, end) for start, end in zip(inside, ends, strict=True)]


def _joined(pieces: list[Region]) -> list[Region]:
    """Join sets of values, and intervals that touch. The pieces are in order."""
    found = pieces[:1]
    for piece in pieces[1:]:
        last = found[-1]
        if isinstance(last, frozenset) and isinstance(piece, frozenset):
            found[-1] = last | piece
        elif isinstance(last, Interval) and isinstance(piece, Interval) and last.touches(piece):
            found[-1] = Interval(last.low, piece.high)
        else:
            found.append(piece)
    return found


def subject_names(subjects: Sequence[Term]) -> Substitution:
    """Name the variables after their places, so that two rules' boxes can be compared."""
    places = reversed(list(enumerate(subjects)))
    return {each: Variable(f"#{at}") for at, each in places if isinstance(each, Variable)}


def box_of(conditions: Conditions, subjects: Sequence[Term], domains: DomainOf) -> Box | None:
    """Return None if it is plainly empty. A condition of no simple form is a question by itself."""
    conditions = substitute_all(conditions, subject_names(subjects))
    readings: dict[Variable, Dimension] = {}
    for atom, form in normal_form(conditions).literals:
        domain = domains(atom) if form is Form.TRUE else None
        if domain and isinstance(value := atom.args[-1], Variable) and value.name[0] != "#":
            readings.setdefault(value, _about_value(atom, domain))
    names = {old: Variable(question.key) for old, question in readings.items()}
    about = {Variable(question.key): question for question in readings.values()}
    parts = normal_form(substitute_all(conditions, names))
    tags = map(TagTest.plain, parts.tags)
    found: list[tuple[Condition, tuple[Dimension, Region] | None]] = [
        *((each, _literal_answers(each, domains)) for each in parts.literals),
        *((each, _test_answers(each, about)) for each in parts.tests),
        *((s, (_about(s.atom, s.atom, ALL_NUMBERS), passing_totals(s))) for s in parts.scores),
        *((t, (Dimension(f"{t.tag} {t.atom}"), passing_values(t))) for t in tags),
        *((each, None) for each in parts.assignments),
        *((each, None) for each in parts.alternatives),
    ]
    box: Box = {}
    for condition, answers in found:
        question, region = answers or (Dimension(str(condition)), frozenset([True]))
        if (both := overlap(box.get(question, region), region)) is None:
            return None
        box[question] = both
    return box


def _about(atom: Atom, example: Atom, answers: Region | None) -> Dimension:
    is_shared = all(each.name[0] == "#" for each in atom.variables())
    return Dimension(str(atom), example, is_shared, answers)


def _about_value(atom: Atom, domain: Domain) -> Dimension:
    values = Values.of(domain)
    answers: Region | None = values.interval
    if isinstance(domain, Choices):
        answers = None if values.listed is None else frozenset(values.listed)
    return _about(Atom(atom.predicate, atom.args[:-1]), atom.with_value(Variable("v")), answers)


def _literal_answers(literal: Literal, domains: DomainOf) -> tuple[Dimension, Region] | None:
    if literal.form not in (Form.TRUE, Form.FALSE):
        return None
    atom, is_true = literal.atom, literal.form is Form.TRUE
    if (domain := domains(atom)) is None:
        return _about(atom, atom, YES_OR_NO), frozenset([is_true])
    question, value = _about_value(atom, domain), atom.args[-1]
    if isinstance(value, Variable):
        is_own = is_true and value == Variable(question.key)
        return (question, question.answers) if question.answers and is_own else None
    if isinstance(question.answers, Interval):
        number = as_number(value) if is_true else None
        return None if number is None else (question, Interval.of("=", number))
    if is_true:
        return question, frozenset([value])
    return (question, question.answers - {value}) if question.answers else None


def _test_answers(
    test: Comparison, about: dict[Variable, Dimension]
) -> tuple[Dimension, Region] | None:
    variables = set(test.variables())
    question = about.get(variables.pop()) if len(variables) == 1 else None
    if question and isinstance(question.answers, frozenset):
        return question, frozenset(each for each in question.answers if passes(test, each))
    if question and question.answers is None:
        constants = [side for side in test[1:] if isinstance(side, Constant)]
        is_named = test.operator == "=" and constants and all(map(is_term, test[1:]))
        return (question, frozenset(constants)) if is_named else None
    threshold = as_threshold(test)
    if threshold is None or threshold.operator == "!=":
        return _formula_answers(test)
    if question and isinstance(threshold.unknown, Variable):
        return question, Interval.of(*threshold[1:])
    return _formula_answers(test)


def _formula_answers(test: Comparison) -> tuple[Dimension, Region] | None:
    """Take whatever is compared with a constant as a reading of its own."""
    formula = test.left if isinstance(test.right, Constant) else test.right
    sides = (Variable("") if side is formula else side for side in test[1:])
    threshold = as_threshold(Comparison(test.operator, *sides))
    if threshold is None or threshold.unknown != Variable("") or threshold.operator == "!=":
        return None
    name = str(Comparison("=", formula, 0)).removesuffix(" = 0")
    return Dimension(name), Interval.of(*threshold[1:])
