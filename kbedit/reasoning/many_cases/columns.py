"""Many cases as arrays: what is stated of them, which are alike, and what is believed of them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from kbedit.bayes.factors import Array
from kbedit.conditions.comparisons import passes
from kbedit.language.syntax.conditions import atoms_in, flattened, literals, tests_in
from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import CERTAIN, Fact, Rule, Statement
from kbedit.language.syntax.terms import (
    Atom,
    Condition,
    Constant,
    Form,
    Literal,
    ValueTest,
    Variable,
)
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.reasoning.defeat.classes import Frame

T = TypeVar("T")
REFUSED = -1  # the code of a cell for which reading raised ValueError
Places = NDArray[np.intp]
Way = tuple[Fact | Observation, ...]  # what one cell states; a blank states nothing


class Stated(NamedTuple):
    """What each case states of one predicate: `codes` has the place of its way."""

    name: str
    ways: Sequence[Way]
    codes: Places

    @classmethod
    def read(
        cls,
        name: str,
        cells: Iterable[T],
        kind_of: Callable[[T], Hashable],
        way_of: Callable[[T], Way],
    ) -> "Stated":
        """Cells of one kind are stated as the first of them is. Either function may refuse one."""
        places: dict[Hashable, int] = {}
        ways: list[Way] = []

        @cache
        def place(cell: T) -> int:
            try:
                if (kind := kind_of(cell)) not in places:
                    ways.append(way_of(cell))
                    places[kind] = len(ways) - 1
            except ValueError:
                return REFUSED
            return places[kind]

        return cls(name, ways, np.fromiter(map(place, cells), np.intp))

    def of(self, cases: Places) -> "Stated":
        return self._replace(codes=self.codes[cases])


class ManyBeliefs(NamedTuple):
    """The arrays are (value, case). A yes/no goal has one value, that it is so."""

    frame: Frame
    lows: Array
    middles: Array
    highs: Array
    is_solved: NDArray[np.bool_]  # the other cases must be reasoned on one by one

    @classmethod
    def unsolved(cls, frame: Frame, values: int, count: int) -> "ManyBeliefs":
        lows, middles, highs = np.zeros((3, values, count))
        return cls(frame, lows, middles, highs, np.zeros(count, bool))

    def put(self, cases: Any, lows: Any, middles: Any, highs: Any, is_solved: Any = True) -> None:
        self.lows[:, cases], self.middles[:, cases], self.highs[:, cases] = lows, middles, highs
        self.is_solved[cases] = is_solved


def certain_fact(way: Way) -> Fact | None:
    """Return the one fact that a cell states with certainty, if it does."""
    fact = way[0] if len(way) == 1 else None
    return fact if isinstance(fact, Fact) and fact.strength == CERTAIN else None


def findings_of(columns: Iterable[Stated], case: int) -> Way:
    return tuple(each for column in columns for each in column.ways[column.codes[case]])


def grouped(keys: Sequence[NDArray[Any]], count: int) -> tuple[Places, Places]:
    """Return one case of each kind, and the kind of each case. Each key has a row for each case."""
    parts = (np.ascontiguousarray(key).reshape(count, -1).view(np.uint8) for key in keys)
    table = np.hstack([np.zeros((count, 1), np.uint8), *parts])
    rows = table.view(f"V{table.shape[1]}")[:, 0]
    return np.unique(rows, return_index=True, return_inverse=True)[1:]


def grouped_by(columns: Sequence[Stated], count: int) -> tuple[Places, Places]:
    """Group the cases that state the same in these columns."""
    return grouped([c.codes.astype(np.min_scalar_type(len(c.ways))) for c in columns], count)


class _Guard(NamedTuple):
    """A premise that one answer settles, with the tests that its rule makes of the value."""

    rule: int
    literal: Literal
    tests: list[ValueTest]

    def fails(self, fact: Fact, predicate: Predicate) -> bool:
        if not predicate.has_value:
            return fact.positive != (self.literal.form is Form.TRUE)
        wanted, value = self.literal.atom.args[-1], fact.atom.args[-1]
        assert isinstance(value, Constant)
        if isinstance(wanted, Variable):
            return not all(passes(test, value) for test in self.tests)
        return wanted != value


class Distinctions:
    """What a base can tell apart. Cases that it cannot tell apart have the same beliefs."""

    def __init__(self, statements: Iterable[Statement], columns: Iterable[str]) -> None:
        statements = list(statements)
        self._vocabulary, self._columns = Vocabulary(statements), set(columns)
        self._cuts: defaultdict[str, set[Constant]] = defaultdict(set)
        self._used_as_is: set[str] = set()  # their values go into formulas, joins or conclusions
        self._guards: defaultdict[str, list[_Guard]] = defaultdict(list)
        self._unguarded: set[str] = set()  # read or concluded in any other way
        self._rules = 0
        for each in statements:
            if isinstance(each, Rule):
                self._add_cuts(each.conditions(), atoms_in(each.conclusions))
                self._add_guards(each)
            elif isinstance(each, Score):
                self._unguarded.update(atom.predicate for atom in each.atoms())
                for criterion in each.criteria:
                    uses = [each.head, Atom("", (criterion.points,))]
                    self._add_cuts(flattened(criterion.conditions), uses)
            elif isinstance(each, Fact) and each.atom.predicate in self._columns:
                self._add_cuts([], [each.atom])
                self._unguarded.add(each.atom.predicate)

    def cell_finder(self, name: str) -> Callable[[Any], Hashable]:
        """Return a function of the column's values that is equal where no test tells them apart."""
        cuts, predicate = self._cuts[name], self._vocabulary.named(name)
        if name in self._used_as_is or not (predicate and predicate.kind in ("number", "date")):
            return lambda value: value
        numbers = sorted(each for each in cuts if not isinstance(each, str))
        days = sorted(each for each in cuts if as_date(each))

        def cell(value: Any) -> Any:
            if type(value) in (int, float):
                return "number", bisect_left(numbers, value) + bisect_right(numbers, value)
            if isinstance(value, str) and as_date(value):
                return "date", bisect_left(days, value) + bisect_right(days, value)
            return value

        return cell

    def grouped(self, columns: Sequence[Stated], count: int) -> tuple[Places, Places]:
        """Group the cases that leave the same rules standing, and agree in all else."""
        keys, standing = [], np.full((count, self._rules // 8 + 1), 255, np.uint8)
        for name, ways, codes in columns:
            if name not in self._unguarded and (predicate := self._vocabulary.named(name)):
                stands = np.ones((len(ways), 8 * standing.shape[1]), bool)
                kinds = np.arange(len(ways))
                for place, way in enumerate(ways):
                    if (fact := certain_fact(way)) and (fact.positive or not predicate.has_value):
                        fallen = [g.rule for g in self._guards[name] if g.fails(fact, predicate)]
                        stands[place, fallen], kinds[place] = False, len(ways)
                standing &= np.packbits(stands, axis=1)[codes]
                codes = kinds[codes]
            keys.append(codes.astype(np.min_scalar_type(len(ways))))
        return grouped([standing, *keys], count)

    def _add_cuts(self, conditions: list[Condition], others: list[Atom]) -> None:
        read = atoms_in(conditions)
        for atom in (*read, *others):
            if atom.predicate not in self._columns or not atom.args:
                continue
            if not isinstance(value := atom.args[-1], Variable):
                self._cuts[atom.predicate].add(value)
                continue
            users = {each for each in read if value in each.args}
            parts = [c for c in conditions if value in c.variables() and not isinstance(c, Literal)]
            sides = [set(test[1:]) - {value} for part in parts for test in anatomy(part).compares]
            bounds = [bound for each in sides for bound in each]
            if (
                users == {atom}
                and all(value not in each.args for each in [*others, Atom("", atom.args[:-1])])
                and all(anatomy(part).compares for part in parts)
                and all(isinstance(each, Constant) for each in bounds)
            ):
                self._cuts[atom.predicate].update(b for b in bounds if isinstance(b, Constant))
            else:
                self._used_as_is.add(atom.predicate)

    def _add_guards(self, rule: Rule) -> None:
        """Why a rule does not apply matters only to a rate, for the classes that nobody wrote."""
        guards = [] if rule.strength.is_rate or rule.derivations else list(self._guards_of(rule))
        subjects = {self._vocabulary.described(a).subjects_of(a) for _, (a, _), _ in guards}
        others = [atom for atom in rule.atoms() if atom.predicate in self._columns]
        for guard in guards if len(subjects) == 1 else ():
            self._guards[guard.literal.atom.predicate].append(guard)
            others.remove(guard.literal.atom)
        self._unguarded.update(atom.predicate for atom in others)
        self._rules += 1

    def _guards_of(self, rule: Rule) -> Iterator[_Guard]:
        for literal in literals(rule.premises):
            atom, form = literal
            predicate = self._vocabulary.described(atom)
            if atom.predicate not in self._columns or len(predicate.subjects) > 1:
                continue
            if predicate.kind == "yes/no" and form in (Form.TRUE, Form.FALSE):
                if not predicate.is_model_variable:
                    yield _Guard(self._rules, literal, [])
            elif predicate.is_attribute and form is Form.TRUE:
                value = atom.args[-1]
                tests = [test for test in tests_in(rule.premises) if value in test.variables()]
                every = [test for test in tests_in(rule.conditions()) if value in test.variables()]
                if tests == every and atom.predicate not in self._used_as_is:
                    yield _Guard(self._rules, literal, tests)
