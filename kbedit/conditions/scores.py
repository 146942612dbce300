"""What refutes a score's criterion, and what the score can come to."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, islice, product
from typing import NamedTuple

from kbedit.conditions.alternatives import conjunctions, kept_apart, normal_form
from kbedit.conditions.arithmetic import exact, with_computed
from kbedit.conditions.boxes import Box, are_apart, box_of, plainly_meet
from kbedit.conditions.comparisons import negated, refuting_tests
from kbedit.conditions.domains import DomainOf
from kbedit.conditions.inequalities import Undecided
from kbedit.conditions.situation import Situation
from kbedit.conditions.unification import renaming_apart
from kbedit.language.syntax.conditions import (
    atoms_in,
    bound_by,
    flattened,
    negate,
    variables_in,
)
from kbedit.language.syntax.scores import Criterion, Score
from kbedit.language.syntax.substitution import substitute_all
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Conditions,
    Form,
    Literal,
    Variable,
)
from kbedit.walks import components

_MOST_TOTALS = 5_000
_MOST_SITUATIONS = 2_000
_MOST_WAYS = 32  # of meeting one criterion
_MOST_COMBINATIONS = 512  # of criteria that can be met together, in one group


def bands_of(score: Score, criterion: Criterion, domains: DomainOf) -> list[Criterion]:
    """Return the criterion, or if an answer gives its points, a criterion for each value."""
    variable, conditions = criterion.points, criterion.conditions
    if not isinstance(variable, Variable):
        return [criterion]
    if (answers := score.answers_behind(criterion, domains)) is None:
        return []  # the checks report it
    choices = (dict(zip(answers, each, strict=True)) for each in product(*answers.values()))
    values = (with_computed(conditions, choice).get(variable) for choice in choices)
    points = sorted({value for value in values if isinstance(value, int | float)})
    return [Criterion(each, (*conditions, Comparison("=", variable, each))) for each in points]


def banded(score: Score, domains: DomainOf) -> Score:
    """Return the score with a number for the points of every criterion."""
    bands = (band for each in score.criteria for band in bands_of(score, each, domains))
    return replace(score, criteria=tuple(bands))


def points_of(criterion: Criterion) -> Fraction:
    """Return the points of a criterion of a `banded` score."""
    assert not isinstance(criterion.points, Variable)
    return Fraction(exact(criterion.points))


class Refutation(NamedTuple):
    """What shows that some conditions cannot be met: any of `ways`, or any of `counts`."""

    ways: list[Conditions]
    counts: list[tuple[int, list["Refutation"]]]  # so many of these options are refuted
    is_complete: bool  # once every question is answered, the conditions are met or refuted

    def as_condition(self) -> AtLeast:
        """Return it as one condition. If there is no way to refute them, that rules nothing out."""
        counts = (AtLeast(n, tuple((each.as_condition(),) for each in of)) for n, of in self.counts)
        return AtLeast(1, (*self.ways, *((each,) for each in counts)) or ((),))


class Refuter:
    """Finds what refutes some conditions, such as a score's criteria, given these variables.

    A part is refuted by its `opposite`, for the only values that its own variables can have:
    those of attributes, and those computed from them.
    """

    def __init__(
        self,
        given: Collection[Variable],
        domains: DomainOf,
        opposite: Callable[[Comparison], Comparison] = negated,
    ) -> None:
        self._given, self._domains, self._opposite = given, domains, opposite

    def refutation(self, conditions: Conditions, around: Conditions = ()) -> Refutation:
        form, scope = normal_form(conditions), (*conditions, *around)
        opposites: list[tuple[Condition, Sequence[Condition]]] = [
            *((each, _opposite_literals(each)) for each in form.literals),
            *((each, [self._opposite(each)]) for each in form.tests),
            *((each, refuting_tests(each)) for each in form.scores),
            *((each, refuting_tests(each)) for each in form.tags),
        ]
        ways: list[Conditions] = []
        is_complete = True
        for part, failures in opposites:
            others = tuple(other for other in scope if other != part)
            known = list(self.known_values(part.variables(), others))
            ways += ((*values, failure) for failure in failures for values in known)
            is_complete &= bool(failures and known) or self._is_reading(part)
        counts = [
            (len(part.options) - part.count + 1, [self.refutation(o, scope) for o in part.options])
            for part in form.alternatives
        ]
        is_complete &= all(each.is_complete for _, options in counts for each in options)
        return Refutation(ways, counts, is_complete)

    def known_values(
        self, needed: list[Variable], scope: Conditions, found: Conditions = ()
    ) -> Iterator[Conditions]:
        """Yield conditions that give each variable the only value that it can have."""
        bound = bound_by(found).union(self._given)
        lacking = next((variable for variable in needed if variable not in bound), None)
        if lacking is None:
            yield found
            return
        form = normal_form(scope)
        readings = (each for each in form.literals if self._is_reading(each))
        suppliers: list[tuple[Condition, Variable, list[Variable]]] = [
            *((each, each.variables()[-1], each.variables()[:-1]) for each in readings),
            *((each, each.variable, each.variables()[1:]) for each in form.assignments),
        ]
        for part, gives, inputs in suppliers:
            if gives == lacking and lacking not in inputs:
                rest = tuple(other for other in scope if other != part)
                for first in self.known_values(inputs, rest, found):
                    yield from self.known_values(needed, rest, (*first, part))

    def _is_reading(self, part: Condition) -> bool:
        """Tell whether it gives a variable the value of an attribute."""
        return any(
            form is Form.TRUE and self._domains(atom) and isinstance(atom.args[-1], Variable)
            for atom, form in normal_form([part]).literals
        )


def _opposite_literals(literal: Literal) -> list[Literal]:
    """Return what refutes it. Nothing refutes `known p`, which is only ever open or met."""
    if literal.form is Form.UNKNOWN:
        return [Literal(literal.atom, Form.KNOWN)]
    return [] if literal.form is Form.KNOWN else [negate(literal)]


def criterion_for(score: Score, criterion: Criterion, atom: Atom, mark: object) -> Conditions:
    """Return its conditions for this atom's individuals, with its own variables renamed apart."""
    given = score.head.variables()
    conditions = kept_apart(criterion.conditions, given)
    names = renaming_apart(variables_in(conditions), mark)
    return substitute_all(conditions, names | dict(zip(given, atom.args, strict=True)))


class RivalGroup(NamedTuple):
    """Criteria, all gains or all penalties, of which some exclude others."""

    sign: int
    # Each set of them in which none excludes another, and the size of its points together.
    combinations: dict[tuple[int, ...], Fraction]


class _Way(NamedTuple):
    conditions: Conditions
    box: Box


class ScoreBounds:
    """The least and greatest totals of a score, in which rivals are never counted together.

    Two criteria are rivals if they exclude each other, as two bands of one reading do.
    Criteria are numbered as in `score`, which is `banded`.
    """

    def __init__(self, score: Score, domains: DomainOf) -> None:
        self.score, self._start = banded(score, domains), Situation(domains)
        self.points = [points_of(criterion) for criterion in self.score.criteria]

    def totals(self, met: Sequence[bool], refuted: Sequence[bool]) -> tuple[Fraction, Fraction]:
        """Return the least and the greatest, given which criteria are sure to be met or refuted."""
        ends = {}
        for sign in (-1, 1):
            # Towards this end go the points that are not yet lost, less those sure to go against.
            total = Fraction(0)
            for number, points in enumerate(self.points):
                if number not in self.grouped(sign):
                    total += points * (not refuted[number] if points * sign > 0 else met[number])
            for group in (each for each in self.groups if each.sign == sign):
                sums = group.combinations.items()
                live = (size for members, size in sums if not any(refuted[n] for n in members))
                total += sign * max(live, default=0)
            ends[sign] = total
        return ends[-1], ends[1]

    def grouped(self, sign: int) -> set[int]:
        """Return the numbers of the gains (1) or the penalties (-1) that are in some group."""
        return self._grouped[sign]

    @cached_property
    def _grouped(self) -> dict[int, set[int]]:
        found: dict[int, set[int]] = {-1: set(), 1: set()}
        for group in self.groups:
            found[group.sign].update(*group.combinations)
        return found

    @cached_property
    def groups(self) -> list[RivalGroup]:
        rivals = self._rivals()
        linked = components(sorted(rivals), rivals.__getitem__)
        return [group for members in linked for group in self._groups_of(sorted(members), rivals)]

    def _groups_of(self, members: list[int], rivals: dict[int, set[int]]) -> Iterator[RivalGroup]:
        """Yield one group or, if it would have too many combinations, several that add up."""
        while len(members) > 1:
            sums: dict[tuple[int, ...], Fraction] = {(): Fraction(0)}
            left = []
            for number in members:
                more = [each for each in sums if rivals[number].isdisjoint(each)]
                if len(sums) + len(more) > _MOST_COMBINATIONS:
                    left.append(number)
                else:
                    sums |= {
                        (*each, number): sums[each] + abs(self.points[number]) for each in more
                    }
            del sums[()]
            yield RivalGroup(1 if self.points[members[0]] > 0 else -1, sums)
            members = left

    def _rivals(self) -> dict[int, set[int]]:
        rivals: defaultdict[int, set[int]] = defaultdict(set)
        for related, sign in product(_related(self.score), (-1, 1)):
            alike = [number for number in related if self.points[number] * sign > 0]
            ways = {number: self._ways(number) for number in alike} if alike[1:] else {}
            for a, b in combinations(filter(ways.get, ways), 2):
                if all(self._exclude(way, other) for way in ways[a] for other in ways[b]):
                    rivals[a].add(b)
                    rivals[b].add(a)
        return rivals

    def _exclude(self, first: _Way, second: _Way) -> bool:
        """Tell whether they never hold together. Their boxes often tell that quickly."""
        if are_apart(first.box, second.box):
            return True
        if plainly_meet(first.box, second.box):
            return False
        return self._start.assuming(*first.conditions, *second.conditions) is None

    def _ways(self, number: int) -> list[_Way]:
        """Return the possible ways to meet a criterion. With too many, its options are left out."""
        score, start = self.score, self._start
        conditions = criterion_for(score, score.criteria[number], score.head, number)
        ways = list(islice(conjunctions(conditions), _MOST_WAYS + 1))
        return [
            _Way(way, box_of(way, score.head.args, start.domains) or {})
            for way in (ways if len(ways) <= _MOST_WAYS else [conditions])
            if start.assuming(*way)
        ]


def _related(score: Score) -> list[list[int]]:
    """Group the criteria's numbers by the predicates that they share, as bands of a reading do."""
    groups: dict[frozenset[str], list[int]] = {}
    for number, criterion in enumerate(score.criteria):
        names = frozenset(atom.predicate for atom in atoms_in(criterion.conditions))
        joined = [other for other in groups if other & names or other == names]
        members = [each for other in joined for each in groups.pop(other)]
        groups[names.union(*joined)] = sorted([*members, number])
    return list(groups.values())


def reachable_totals(
    score: Score, atom: Atom, start: Situation, tick: Callable[[], None] = lambda: None
) -> list[Fraction] | None:
    """Return the totals that it can have once every question is answered, in rising order.

    Return None if they are too many to list.
    """
    score, totals = banded(score, start.domains), {Fraction(0)}
    for group in _related(score):
        try:
            own = _totals_of(score, atom, group, start, tick)
        except Undecided:
            return None
        totals = {total + each for total in totals for each in own}
        if len(totals) > _MOST_TOTALS:
            return None
    return sorted(totals)


def _totals_of(
    score: Score, atom: Atom, group: list[int], start: Situation, tick: Callable[[], None]
) -> set[Fraction]:
    criteria = [criterion_for(score, score.criteria[number], atom, number) for number in group]
    literals = normal_form(flattened(part for each in criteria for part in each)).literals
    # Beside an atom that stays unknown, a criterion may be neither met nor refuted.
    may_stay_open = any(each.form is Form.UNKNOWN for each in (*literals, *start.literals))
    refuter = Refuter(atom.variables(), start.domains)
    reached = [(start, Fraction(0))]
    for number, met in zip(group, criteria, strict=True):
        refutation = refuter.refutation(met)
        is_settled = refutation.is_complete and not may_stay_open
        outcomes: list[tuple[Conditions, Fraction]] = [
            (() if may_stay_open else met, points_of(score.criteria[number])),
            ((refutation.as_condition(),) if is_settled else (), Fraction(0)),
        ]
        following, tried = {}, 0
        for situation, total in reached:
            for conditions, points in outcomes:
                for way in conjunctions(conditions):
                    tick()
                    if (tried := tried + 1) > _MOST_SITUATIONS:
                        raise Undecided
                    if case := situation.assuming(*way):
                        following[frozenset(case.conditions()), total + points] = case
        reached = [(case, total) for (_, total), case in following.items()]
    return {total for _, total in reached}
