"""Whether some conditions hold wherever others do."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from kbedit.conditions.alternatives import Formulas, NormalForm, normal_form
from kbedit.conditions.comparisons import negated, refuting_tests
from kbedit.conditions.domains import DomainOf, Values, sort_of
from kbedit.conditions.expressions import as_threshold, is_term
from kbedit.conditions.inequalities import Undecided
from kbedit.conditions.intervals import Bound, Interval
from kbedit.conditions.situation import Situation, passing_totals
from kbedit.conditions.tags import can_all_pass
from kbedit.conditions.unification import match
from kbedit.language.syntax.conditions import atoms_in, bound_by, flattened, variables_in
from kbedit.language.syntax.substitution import substitute, substitute_atom
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Conditions,
    Constant,
    Form,
    Literal,
    ScoreTest,
    Signature,
    TagTest,
    Variable,
    signature,
)

_MOST_SPLITS = 1_000
_SUBJECT = Variable("subject")

# The cases into which an undecided condition splits a situation. Each is one more assumption.
_Split = Sequence[Condition]


class Consequences:
    """What holds in a situation, whose variables stand for fixed individuals.

    Literals may be added that only usually hold there. They may contradict each other, and so they
    are matched, but never make the situation impossible.
    """

    def __init__(self, situation: Situation, alternatives: Sequence[AtLeast] = ()) -> None:
        self.situation = situation
        self._alternatives = alternatives  # that hold too, but were too many to take case by case
        self._literals: defaultdict[Signature, dict[Literal, None]] = defaultdict(dict)
        self._undecided: list[Condition] = []  # what the last search would have needed
        self._is_answered = False  # whether that search may split on literals and scores too
        for literal in situation.literals:
            self._literals[signature(literal.atom)][literal] = None

    @staticmethod
    def of(premises: Conditions, start: Situation) -> "Consequences | None":
        """Assume the premises. Return None if they cannot hold."""
        form = normal_form(premises)
        if form.assignments:  # a computed value is known both by its name and by its formula
            assigned = {each.variable for each in form.assignments}
            read = {each: each for each in variables_in(premises) if each not in assigned}
            formulas = form.computed(read, lambda _, variable: variable)
            premises += tuple(substitute(test, formulas) for test in form.tests)
            premises += tuple(
                e._replace(right=substitute(e, formulas).right) for e in form.equations()
            )
        situation = start.assuming(*premises)
        if situation is None:
            return None
        return Consequences(situation, form.alternatives)

    def add(self, literal: Literal) -> bool:
        """Hold a literal too, and tell whether it is new."""
        held = self._literals[signature(literal.atom)]
        if literal in held or not all(map(is_term, literal.atom.args)):
            return False
        held[literal] = None
        return True

    def imply(self, wanted: Conditions, start: Formulas) -> bool:
        """Tell whether the conditions are proved to hold, with these values for some variables."""
        try:
            return next(self.counterexamples(wanted, start), None) is None
        except Undecided:
            return False

    def counterexamples(
        self, wanted: Conditions, start: Formulas, is_answered: bool = False
    ) -> Iterator[Situation]:
        """Yield the cases in which the conditions are not proved. This may raise Undecided.

        A different option may hold in each case, as in `?t > 38 | ?t <= 38`. If every question
        `is_answered`, then each atom is true or false, and each score has one total.
        """
        waiting, form = [self], normal_form(wanted)
        for _ in range(_MOST_SPLITS):
            if not waiting:
                return
            case = waiting.pop()
            case._undecided, case._is_answered = [], is_answered
            if case._ways(form, start):
                continue
            splits = case._splits() if form.alternatives or is_answered else iter(())
            if (split := next(splits, None)) is None:
                yield case.situation
            else:
                waiting += split
        raise Undecided

    def ways(self, wanted: Sequence[Condition], start: Formulas) -> list[Formulas]:
        """Return the values for their variables with which the conditions hold as things stand."""
        return self._ways(normal_form(wanted), start)

    def _ways(self, form: NormalForm, start: Formulas) -> list[Formulas]:
        if bindings := self.situation.bindings:
            start = {v: substitute(Comparison("=", 0, x), bindings).right for v, x in start.items()}
        found = [start]
        # A true literal goes first, since it gives values that the others can only test.
        for literal in sorted(form.literals, key=lambda each: each.form is not Form.TRUE):
            if not (found := [more for way in found for more in self.matches(literal, way)]):
                return []
        for test in form.scores:
            found = [more for way in found for more in self.score_matches(test, way)]
        for tag in form.tags:
            found = [more for way in found for more in self.tag_matches(tag, way)]
        tests = [*form.tests, *form.equations()]
        if form.alternatives:
            found = [way for way in self._computed(form, found) if self._pass(tests, way, False)]
        for part in form.alternatives:
            found = self._computed(
                form, [more for way in found for more in self._enough(part, way)]
            )
        return [way for way in self._computed(form, found) if self._pass(tests, way)]

    def _computed(self, form: NormalForm, ways: list[Formulas]) -> list[Formulas]:
        """Add their computed values. A long formula goes by its name in the situation."""
        if not form.assignments:
            return ways
        equations = (test for test in self.situation.tests if test.operator == "=")
        names = {right: left for _, left, right in equations if isinstance(left, Variable)}
        return [form.computed(way, lambda formula, _: names.get(formula)) for way in ways]

    def matches(self, wanted: Literal, start: Formulas) -> Iterator[Formulas]:
        """Yield the values for its variables with which the literal holds."""
        domain = self.situation.domains(wanted.atom) if wanted.atom.args else None
        for atom, form in list(self._literals.get(signature(wanted.atom), ())):
            is_known = wanted.form is Form.KNOWN and form is not Form.UNKNOWN
            if (form is wanted.form or is_known) and (
                (way := match(wanted.atom, atom, start)) is not None
            ):
                yield way
            elif domain and form is Form.TRUE and wanted.form is not Form.UNKNOWN:
                yield from self._by_value(wanted, atom, Values.of(domain), start)
        if self._is_answered and not domain and start.keys() >= set(wanted.variables()):
            self._undecided.append(substitute(wanted, start))

    def score_matches(self, wanted: ScoreTest, start: Formulas) -> Iterator[Formulas]:
        """Yield the values for its variables with which the test of a score holds."""
        for atom in dict.fromkeys(each.atom for each in self.situation.scores):
            way = match(wanted.atom, atom, start)
            if way is not None and passing_totals(wanted).includes(self.situation.total_of(atom)):
                yield way
        if self._is_answered and start.keys() >= set(wanted.variables()):
            self._undecided.append(substitute(wanted, start))

    def tag_matches(self, wanted: TagTest, start: Formulas) -> Iterator[Formulas]:
        """Yield the values for its variables with which the test of a tag holds."""
        held = self.situation.tags
        for atom in dict.fromkeys(each.atom for each in held):
            failures = refuting_tests(replace(wanted, atom=atom))
            way = match(wanted.atom, atom, start)
            if way is not None and not any(can_all_pass([*held, each]) for each in failures):
                yield way
        if start.keys() >= set(wanted.variables()):
            self._undecided.append(substitute(wanted, start))

    def _by_value(
        self, wanted: Literal, held: Atom, values: Values, start: Formulas
    ) -> Iterator[Formulas]:
        """Yield the ways in which an attribute's one value makes a literal about it hold."""
        way = match(wanted.atom.with_value(""), held.with_value(""), start)
        if way is None:
            return
        term, value = wanted.atom.args[-1], held.args[-1]
        ways = [way]
        if isinstance(term, Variable) and term not in way:
            ways = [way | {term: each} for each in values.listed or ()]
        for each in ways:
            other = substitute_atom(wanted.atom, each).args[-1]
            test = Comparison("=" if wanted.form is Form.TRUE else "!=", value, other)
            if wanted.form is Form.KNOWN or self._is_proved(test):
                yield each

    def _pass(self, tests: list[Comparison], way: Formulas, need_values: bool = True) -> bool:
        return all(
            self._is_proved(substitute(test, way))
            if way.keys() >= set(test.variables())
            else not need_values
            for test in tests
        )

    def _is_proved(self, test: Comparison) -> bool:
        if not (is_proved := self.situation.implies(test)):
            self._undecided.append(test)
        return is_proved

    def _enough(self, part: AtLeast, start: Formulas) -> list[Formulas]:
        shared = [variable for variable in bound_by([part]) if variable not in start]

        def meets(known: Consequences, option: Conditions) -> set[tuple[Any, ...]]:
            return {tuple(way[v] for v in shared) for way in known.ways(option, start)}

        met = [meets(self, option) for option in part.options]
        found = {each for each in chain(*met) if sum(each in m for m in met) >= part.count}
        # A list too long to take case by case: pair its options off with the wanted ones.
        for given in self._alternatives:
            paired: defaultdict[tuple[Any, ...], set[int]] = defaultdict(set)
            for option in given.options:
                known = Consequences.of(option, self.situation)
                used: set[tuple[Any, ...]] = set()
                for place, other in enumerate(part.options):
                    for values in meets(known, other) - used if known else ():
                        # Any number of options may lead to the same side of a `|`.
                        key = len(paired[values]) if part.count == 1 else place
                        if key not in paired[values]:
                            paired[values].add(key)
                            used.add(values)
            spare = len(given.options) - given.count
            found.update(each for each in paired if len(paired[each]) - spare >= part.count)
        return [start | dict(zip(shared, values, strict=True)) for values in found]

    def _splits(self) -> Iterator[list["Consequences"]]:
        """Yield ways to split it on a condition that the last search needed and could not prove."""
        form, situation = normal_form(dict.fromkeys(self._undecided)), self.situation
        splits: list[Iterable[_Split]] = [
            ((t, negated(t)) for t in form.tests if situation.constraints.has_opposite(t))
        ]
        atoms = (atom for atom, _ in form.literals if all(map(is_term, atom.args)))
        splits.append((Literal(atom), Literal(atom, Form.FALSE)) for atom in atoms)
        splits.append((test, *refuting_tests(test)) for test in form.scores)
        splits.append((test, *refuting_tests(test)) for test in form.tags)
        held = set(situation.conditions())
        for split in chain(*splits):
            if held.isdisjoint(split) and (first := situation.assuming(split[0])):
                cases = (first, *(situation.assuming(each) for each in split[1:]))
                yield [self._within(case) for case in cases if case]

    def _within(self, narrower: Situation) -> "Consequences":
        found = Consequences(narrower, self._alternatives)
        for literal in chain(*self._literals.values()):
            found.add(substitute(literal, narrower.bindings))
        return found


def thresholds(premises: Conditions) -> Iterator[tuple[Hashable, Bound]]:
    """Yield, for each threshold in the premises, all that they say besides, and its looseness.

    Premises that say the same besides form a ladder, on which each implies all the looser ones.
    """
    form = normal_form(premises)
    found: list[tuple[Condition, Hashable, Interval]] = [
        (test, test.atom, passing_totals(test)) for test in form.scores if test.operator != "="
    ]
    for test in form.tests:
        subject, bound = test[1:] if isinstance(test.right, Constant) else (test.right, test.left)
        if isinstance(bound, Constant) and test.operator not in ("=", "!="):
            plain = test  # a formula is taken as a whole, whatever its own constants
            if not isinstance(subject, Variable):
                plain = Comparison(
                    test.operator, *(_SUBJECT if s is subject else s for s in test[1:])
                )
            if threshold := as_threshold(plain):
                found.append((test, (subject, sort_of(bound)), Interval.of(*threshold[1:])))
    for part, subject_key, interval in found:
        is_floor = not isinstance(interval.low[0], float)
        others = tuple(each for each in premises if each is not part)
        yield (others, subject_key, is_floor), (-interval if is_floor else interval).high


def prerequisites(premises: Conditions, domains: DomainOf) -> set[object]:
    """Return predicates and constants that are among the `provisions` of all that implies these."""
    form = normal_form(premises)
    found = _symbols(atoms_in([*form.scores, *form.tags]))
    for atom, kind in form.literals:
        # Any other value of an attribute denies this one.
        args = atom.args[:-1] if kind is not Form.TRUE and domains(atom) else atom.args
        found |= {signature(atom), *(arg for arg in args if isinstance(arg, Constant))}
        if kind is Form.TRUE and atom.args and atom.args[-1] in _listed(atom, domains):
            found.add((signature(atom), atom.args[-1]))  # attributes often share their values
    return found


def provisions(premises: Conditions, following: Iterable[Atom], domains: DomainOf) -> set[object]:
    """Return the predicates and constants in whatever might be implied by the premises.

    `following` are the atoms in them, and any others that they may lead to.
    """
    form, following = normal_form(premises), list(following)
    found = _symbols(following)
    stated = {atom for atom, kind in form.literals if kind is Form.TRUE}
    for atom in following:
        listed = _listed(atom, domains)
        is_settled = listed and atom in stated and atom.args[-1] in listed
        found.update((signature(atom), v) for v in (atom.args[-1:] if is_settled else listed))
    form = normal_form(flattened(premises)) if form.alternatives else form
    sides = (side for test in (*form.tests, *form.equations()) for side in test[1:])
    found.update(side for side in sides if isinstance(side, Constant))
    for atom, kind in form.literals:
        if domains(atom) and (kind is Form.FALSE or atom.args[-1] in atom.variables()):
            found.update(_listed(atom, domains))
    return found


def _listed(atom: Atom, domains: DomainOf) -> Collection[Constant]:
    domain = domains(atom)
    return (domain and Values.of(domain).listed) or ()


def _symbols(atoms: Iterable[Atom]) -> set[object]:
    return {s for a in atoms for s in (signature(a), *a.args) if not isinstance(s, Variable)}
