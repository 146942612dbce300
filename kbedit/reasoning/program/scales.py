"""Premises as tests of topics, such as an atom, an attribute, a formula or a score.

A topic's *scale* cuts its answers into cells, so that each test of it is a set of cells, held as
the bits of a number. Thousands of classes can then be compared without any search.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import chain, count
from operator import and_, or_
from typing import Literal as OneOf
from typing import NamedTuple

from kbedit.conditions.alternatives import cases, normal_form
from kbedit.conditions.comparisons import passes
from kbedit.conditions.domains import DATE, NUMBER, Values, is_total, sort_of
from kbedit.conditions.intervals import Interval, Number, as_number, from_number
from kbedit.conditions.logic import ConditionLogic
from kbedit.conditions.scores import Refutation, Refuter
from kbedit.language.syntax.conditions import atoms_in, variables_in
from kbedit.language.syntax.declarations import Choices
from kbedit.language.syntax.substitution import substitute, substitute_all
from kbedit.language.syntax.terms import (
    MIRRORED,
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Conditions,
    Constant,
    Expression,
    Form,
    Literal,
    ScoreTest,
    Variable,
)

Cells = int
Bound = tuple[str, Constant]  # an operator, and what the answer is compared with
Ways = list[list[Bound]]  # a test is passed if all the bounds of any one way are

_ANSWER = Variable("0")
_UNLISTED = "\0"  # stands for all the other values of an open list


class Topic(NamedTuple):
    """What some conditions ask about. Its own variables are numbered."""

    kind: OneOf["atom", "attribute", "formula", "score", "compound", "other"]
    atoms: tuple[Atom, ...]
    value: Expression = _ANSWER
    conditions: Conditions = ()  # of the last two kinds, which are either met or not
    opposite: Conditions = ()  # what shows that a compound is not met


@lru_cache(maxsize=20_000)
def parts_of(premises: Conditions, subjects: frozenset[Variable]) -> list[Conditions]:
    """Split the premises into parts that share no variable but the subjects."""
    parts: list[tuple[set[Variable], Conditions]] = []
    for condition in premises:
        own = set(condition.variables()) - subjects
        joined = [part for part in parts if part[0] & own]
        parts = [part for part in parts if part not in joined]
        earlier = (each for _, conditions in joined for each in conditions)
        parts.append((own.union(*(names for names, _ in joined)), (*earlier, condition)))
    return [conditions for _, conditions in parts]


def read_test(
    part: Conditions, subjects: frozenset[Variable], logic: ConditionLogic
) -> tuple[Topic, Ways]:
    """Return what one part of some premises asks about, and the answers that it accepts."""
    ways = [_read_way(way, subjects, logic) for way in cases(part)]
    read = list(filter(None, ways))
    if len(ways) == len(read) and len({topic for topic, _ in read}) == 1:
        return read[0][0], [bounds for _, bounds in read]
    return read_whole(part, subjects, logic)


def read_whole(
    conditions: Conditions, subjects: frozenset[Variable], logic: ConditionLogic
) -> tuple[Topic, Ways]:
    """Take some conditions as one question, which is a compound if answers can refute it."""
    numbered = substitute_all(conditions, _numbers(conditions, subjects))
    refutation = Refuter(subjects, logic.domains).refutation(numbered)
    topic = Topic("other", (), conditions=numbered)
    if refutation.is_complete and (refutation.ways or refutation.counts):
        opposite = _opposite(refutation, subjects, count())
        topic = Topic("compound", tuple(atoms_in(numbered)), _ANSWER, numbered, opposite)
    return topic, [[("=", 1)]]


def _opposite(
    refutation: Refutation, subjects: frozenset[Variable], numbers: Iterator[int]
) -> Conditions:
    """Write a refutation as someone would, with no variable shared between its ways."""
    options = [substitute_all(way, _numbers(way, subjects, numbers)) for way in refutation.ways]
    for needed, parts in refutation.counts:
        each = tuple(_opposite(part, subjects, numbers) for part in parts)
        options.append(tuple(chain(*each)) if needed == len(each) else (AtLeast(needed, each),))
    return _any_of(options)


def _numbers(
    conditions: Sequence[Condition],
    subjects: Collection[Variable],
    numbers: Iterator[int] | None = None,
) -> dict[Variable, Variable]:
    own = (each for each in variables_in(conditions) if each not in subjects)
    return {v: Variable(str(n)) for v, n in zip(own, numbers or count(), strict=False)}


def _read_way(
    way: Conditions, subjects: frozenset[Variable], logic: ConditionLogic
) -> tuple[Topic, list[Bound]] | None:
    form = normal_form(way)
    if form.alternatives or form.tags or any(is_total(each.atom) for each in form.literals):
        return None
    formulas = form.computed({each: each for each in variables_in(form.literals)}, lambda *_: None)
    readings = sorted({r for r in form.literals if not subjects.issuperset(r.variables())}, key=str)
    names = _numbers(readings, subjects)
    atoms = tuple(substitute(reading, names).atom for reading in readings)
    if len(names) != len(readings) or not all(_is_reading(r, subjects) for r in readings):
        return None
    found: list[tuple[Topic, Bound]] = []
    for atom, kind in (each for each in form.literals if each not in readings):
        if kind not in (Form.TRUE, Form.FALSE) or readings:
            return None
        if not (atom.args and logic.domains(atom)):
            found.append((Topic("atom", (atom,)), ("=", int(kind is Form.TRUE))))
        elif isinstance(value := atom.args[-1], Constant):
            bound = "=" if kind is Form.TRUE else "!=", value
            found.append((Topic("attribute", (atom.with_value(_ANSWER),)), bound))
        else:
            return None
    for score in form.scores:
        if readings or not subjects.issuperset(score.variables()):
            return None
        found.append((Topic("score", (score.atom,)), (score.operator, score.threshold)))
    for test in (substitute(each, formulas) for each in form.tests):
        if not test.variables() or set(test.variables()) != names.keys():
            return None
        operator, left, right = substitute(test, names)
        if isinstance(left, Constant):
            operator, left, right = MIRRORED.get(operator, operator), right, left
        if not isinstance(right, Constant):
            return None
        topic = Topic("attribute" if left == _ANSWER else "formula", atoms, left)
        found.append((topic, (operator, right)))
    topics = {topic for topic, _ in found}
    if len(topics) != 1 or not all(_fits(*each, logic) for each in found):
        return None
    return topics.pop(), [bound for _, bound in found]


def _is_reading(literal: Literal, subjects: frozenset[Variable]) -> bool:
    """Tell whether it gives a variable a value that the subjects have."""
    return literal.form is Form.TRUE and subjects.issuperset(
        literal.atom.with_value("").variables()
    )


def may_have_several(topic: Topic, logic: ConditionLogic) -> bool:
    """Tell whether it asks about an undeclared reading, so that one answer excludes no other."""
    return topic.kind in ("attribute", "formula") and not all(map(logic.domains, topic.atoms))


def _fits(topic: Topic, bound: Bound, logic: ConditionLogic) -> bool:
    """Tell whether the topic's answers can be cut into cells by this bound."""
    domain = logic.domains(topic.atoms[0]) if topic.kind == "attribute" else None
    if isinstance(domain, Choices):
        return not domain.is_open or bound[0] in ("=", "!=")
    return sort_of(bound[1]) in (Values.of(domain).sorts if domain else NUMBER)


class Scale:
    """The answers to a topic, cut so finely that each test accepts whole cells."""

    def __init__(self, topic: Topic, size: int) -> None:
        self.topic = topic
        self.every: Cells = (1 << size) - 1

    def accepted(self, ways: Ways) -> Cells:
        each_way = (reduce(and_, map(self._passing, way), self.every) for way in ways)
        return reduce(or_, each_way, 0)

    def _passing(self, bound: Bound) -> Cells:
        return 2 if bound[1] else 1

    def conditions(self, cells: Cells) -> Conditions:
        """Return a test that accepts just these cells."""
        if self.topic.conditions:
            return self.topic.conditions if cells == 2 else self.topic.opposite
        return (Literal(self.topic.atoms[0], Form.TRUE if cells == 2 else Form.FALSE),)

    def refutations(self, cells: Cells) -> list[Conditions]:
        """Return conditions of which any shows that the answer is in none of these cells."""
        return [self.conditions(self.every ^ cells)] if cells != self.every else []

    @property
    def may_be_partly_known(self) -> bool:
        """Whether some answers can be ruled out while several are still possible."""
        return False


class ListScale(Scale):
    def __init__(self, topic: Topic, domain: Choices, bounds: Collection[Bound]) -> None:
        named = sorted({value for _, value in bounds}, key=repr) if domain.is_open else []
        self.values = list(dict.fromkeys([*domain.values, *named, *[_UNLISTED] * domain.is_open]))
        self._bits = {value: 1 << place for place, value in enumerate(self.values)}
        super().__init__(topic, len(self.values))

    def _passing(self, bound: Bound) -> Cells:
        operator, value = bound
        if operator in ("=", "!="):
            return self._bits.get(value, 0) ^ (self.every if operator == "!=" else 0)
        test = Comparison(operator, _ANSWER, value)
        return sum(bit for each, bit in self._bits.items() if passes(test, each))

    def values_in(self, cells: Cells) -> list[Constant] | None:
        """Return None if they take in the values that an open list does not name."""
        if cells & self._bits.get(_UNLISTED, 0):
            return None
        return [self.values[place] for place in places(cells)]

    def _literals(self, values: list[Constant], form: Form) -> Conditions:
        return tuple(Literal(self.topic.atoms[0].with_value(value), form) for value in values)

    def conditions(self, cells: Cells) -> Conditions:
        inside, outside = self.values_in(cells), self.values_in(self.every ^ cells)
        if inside and (len(inside) == 1 or not outside):
            return _any_of([(each,) for each in self._literals(inside, Form.TRUE)])
        return self._literals(outside or [], Form.FALSE) or (Literal(self.topic.atoms[0]),)

    def refutations(self, cells: Cells) -> list[Conditions]:
        if inside := self.values_in(cells):
            return [self._literals(inside, Form.FALSE)]
        outside = self.values_in(self.every ^ cells) or []
        return [(each,) for each in self._literals(outside, Form.TRUE)]

    @property
    def may_be_partly_known(self) -> bool:
        return len(self.values) > 2


class NumberScale(Scale):
    """Of a number, a date, or the totals of a score."""

    def __init__(self, topic: Topic, intervals: list[Interval], is_date: bool = False) -> None:
        super().__init__(topic, len(intervals))
        self._intervals, self._is_date = intervals, is_date
        self._lows = [each.low for each in intervals]

    def _passing(self, bound: Bound) -> Cells:
        operator, value = bound
        if operator == "!=":
            return self.every ^ self._passing(("=", value))
        passing = Interval.of(operator, as_number(value) or 0)
        first, last = bisect_left(self._lows, passing.low), bisect_right(self._lows, passing.high)
        return (1 << last) - (1 << first)

    def _runs(self, cells: Cells) -> Iterator[Conditions]:
        """Yield the bounds of each run of neighbouring cells."""
        starts, ends = places(cells & ~(cells << 1)), places(cells & ~(cells >> 1))
        for first, last in zip(starts, ends, strict=True):
            (low, after), (high, before) = self._intervals[first].low, self._intervals[last].high
            bounds = [(">" if after else ">=", low)] * (first > 0)
            bounds += [("<" if before else "<=", high)] * (last < len(self._intervals) - 1)
            if low == high:
                bounds = [("=", low)]
            yield tuple(self._test(operator, number) for operator, number in bounds)

    def _test(self, operator: str, number: Number | float) -> Condition:
        value = from_number(number, self._is_date)
        if self.topic.kind == "score" and not isinstance(value, str):
            return ScoreTest(self.topic.atoms[0], operator, value)
        return Comparison(operator, self.topic.value, value)

    def conditions(self, cells: Cells) -> Conditions:
        readings = () if self.topic.kind == "score" else map(Literal, self.topic.atoms)
        return (*readings, *_any_of(list(self._runs(cells))))

    def refutations(self, cells: Cells) -> list[Conditions]:
        readings = () if self.topic.kind == "score" else tuple(map(Literal, self.topic.atoms))
        return [(*readings, *run) for run in self._runs(self.every ^ cells)]

    @property
    def may_be_partly_known(self) -> bool:
        return self.topic.kind == "score"


def scale_of(topic: Topic, bounds: Collection[Bound], logic: ConditionLogic) -> Scale:
    """Return the scale on which all these bounds fall between cells."""
    if topic.kind in ("atom", "compound", "other"):
        return Scale(topic, 2)
    domain = logic.domains(topic.atoms[0]) if topic.kind == "attribute" else None
    if isinstance(domain, Choices):
        return ListScale(topic, domain, bounds)
    if topic.kind == "score" and (totals := logic.totals(topic.atoms[0])):
        return NumberScale(topic, [Interval.of("=", total) for total in totals])
    values = Values.of(domain)
    cuts = {cut for _, value in bounds if (cut := as_number(value) or 0) in values.span}
    points = [Interval.of("=", cut) for cut in cuts]
    pieces = sorted([*points, *values.span.without(points)])
    kept = [each for each in pieces if not (values.is_stepped and each.whole().is_empty)]
    return NumberScale(topic, kept, values.sorts == DATE)


def places(cells: Cells) -> Iterator[int]:
    while cells:
        yield (cells & -cells).bit_length() - 1
        cells &= cells - 1


def _any_of(options: list[Conditions]) -> Conditions:
    return options[0] if len(options) == 1 else (AtLeast(1, tuple(options)),)
