"""The classes that a base's rules name for each conclusion, as sets of cells."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import chain, count
from operator import or_
from typing import NamedTuple

from kbedit.conditions.domains import Values
from kbedit.conditions.logic import ConditionLogic
from kbedit.conditions.unification import renaming_apart
from kbedit.language.syntax.conditions import variables_in
from kbedit.language.syntax.spelling import is_plain_name
from kbedit.language.syntax.substitution import substitute_all
from kbedit.language.syntax.terms import Atom, Conditions, Constant, Term, Variable
from kbedit.reasoning.pacing import Tick
from kbedit.reasoning.program.background import Background
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.scales import (
    Bound,
    Cells,
    Scale,
    Topic,
    Ways,
    parts_of,
    read_whole,
    scale_of,
)

# What a class asks, with at most one set of cells on each scale.
Tests = frozenset[tuple[Scale, Cells]]


class _Test(NamedTuple):
    part: Conditions  # as written
    topic: Topic
    ways: Ways


@dataclass(eq=False)
class WrittenClass:
    """The rules that have the same premises, in the order of their text."""

    tests: Tests
    premises: Conditions
    frame: frozenset[Constant]  # all the values that the conclusion can have, if they are listed
    rules: list[DirectedRule] = field(default_factory=list)

    @cached_property
    def rates(self) -> list[DirectedRule]:
        return [rule for rule in self.rules if rule.compiled.is_rate]

    @cached_property
    def certain(self) -> list[DirectedRule]:
        return [rule for rule in self.rules if rule.compiled.strength.is_certain]

    @cached_property
    def counted(self) -> list[DirectedRule]:
        return [rule for rule in self.rates if rule.compiled.strength.is_counted]


class Conclusion:
    """An atom with variables, or all the values of an attribute, and the classes written for it.

    Every class uses the names that the first of the rules gives to the head's variables.
    """

    def __init__(
        self, spellings: Collection[list[DirectedRule]], background: Background, tick: Tick
    ) -> None:
        logic, read_test = background.logic, background.read_test
        ordered = sorted(spellings, key=lambda rules: rules[0].order)
        self.first = ordered[0][0]
        self.head = pattern_of(self.first)
        self.subjects = frozenset(self.head.variables())
        read: list[tuple[Conditions, list[_Test]]] = []
        bounds: defaultdict[Topic, set[Bound]] = defaultdict(set)
        self._names: dict[Topic, list[Variable]] = {}  # as written, of its own variables
        for rule, *_ in ordered:
            tick()
            premises = self._renamed(rule, rule.premises)
            parts = parts_of(premises, self.subjects)
            read.append((premises, [_Test(p, *read_test(p, self.subjects)) for p in parts]))
        self._join_inseparable([tests for _, tests in read], logic)
        barred = [self._exceptions(rule, background) for rule, *_ in ordered]
        for part, topic, ways in chain(*(tests for _, tests in read), *barred):
            bounds[topic].update(*ways)
            if not self._names.get(topic):
                self._names[topic] = [v for v in variables_in(part) if v not in self.subjects]
        self.scales = {topic: scale_of(topic, own, logic) for topic, own in bounds.items()}
        self._places = {scale: place for place, scale in enumerate(self.scales.values())}
        self.classes: dict[Tests, WrittenClass] = {}  # of the rules with no exception
        self._refutations: dict[tuple[Scale, Cells, Conditions], list[Conditions]] = {}
        self.excepted: list[WrittenClass] = []  # each is only some of those who pass its tests
        frame = frozenset(Values.of(logic.domains(self.first.conclusion)).listed or ())
        for rules, (premises, tests), exceptions in zip(ordered, read, barred, strict=True):
            cells: dict[Scale, Cells] = {}
            for _, topic, ways in tests:
                scale = self.scales[topic]
                cells[scale] = cells.get(scale, scale.every) & scale.accepted(ways)
            for _, topic, ways in exceptions:
                scale = self.scales[topic]
                cells[scale] = cells.get(scale, scale.every) & ~scale.accepted(ways)
            key = frozenset(cells.items())
            if all(cells.values()) and rules[0].exceptions:
                self.excepted.append(WrittenClass(key, premises, frame, rules))
            elif all(cells.values()):
                self.classes.setdefault(key, WrittenClass(key, premises, frame)).rules += rules

    def _join_inseparable(self, classes: list[list[_Test]], logic: ConditionLogic) -> None:
        """Make one sign of the tests that are only ever made together, so that it can be absent."""
        uses: defaultdict[Topic, defaultdict[int, list[_Test]]]
        uses = defaultdict(lambda: defaultdict(list))
        for place, tests in enumerate(classes):
            for test in tests:
                uses[test.topic][place].append(test)
        together: defaultdict[tuple[int, ...], list[Topic]] = defaultdict(list)
        for topic, own in uses.items():
            first, *others = ([test.ways for test in tests] for tests in own.values())
            if topic.kind != "other" and all(ways == first for ways in others):
                together[tuple(own)].append(topic)
        for places, topics in together.items():
            if len(topics) > 1:
                parts = tuple(chain(*(t.part for t in classes[places[0]] if t.topic in topics)))
                joined = _Test(parts, *read_whole(parts, self.subjects, logic))
                for place in places if joined.topic.opposite else ():
                    classes[place][:] = [t for t in classes[place] if t.topic not in topics]
                    classes[place].append(joined)

    def _exceptions(self, rule: DirectedRule, background: Background) -> list[_Test]:
        """Read the exceptions that ask about the subjects, and not about what a premise found."""
        found = set(variables_in(rule.premises)).difference(pattern_of(rule).variables())
        written = rule.compiled.rule.exceptions if rule.compiled.rule else ()
        own = (self._renamed(rule, e) for e in written if found.isdisjoint(variables_in(e)))
        return [_Test(each, *background.read_test(each, self.subjects)) for each in own]

    def _renamed(self, rule: DirectedRule, conditions: Conditions) -> Conditions:
        head = pattern_of(rule)
        if head == self.head:
            return conditions
        names = renaming_apart(self.subjects.intersection(variables_in(conditions)))
        names.update(zip(head.variables(), self.head.variables(), strict=True))
        return substitute_all(conditions, names)

    def concluded(self, value: Term | None) -> Atom:
        """Return the head as a rule writes it."""
        return self.head if value is None else self.first.conclusion.with_value(value)

    def left_by_all(self) -> Tests | None:
        """Return the answers that no class accepts, if all of them ask one and the same thing."""
        if len(self.scales) != 1 or any(topic.kind == "other" for topic in self.scales):
            return None
        [scale] = self.scales.values()
        left = scale.every ^ reduce(or_, (cells for own in self.classes for _, cells in own), 0)
        return frozenset([(scale, left)]) if left else None

    def in_order(self, tests: Tests) -> list[tuple[Scale, Cells]]:
        return sorted(tests, key=lambda test: self._places[test[0]])

    def premises(self, tests: Iterable[tuple[Scale, Cells]]) -> Conditions:
        """Return conditions that make these tests."""
        found: Conditions = ()
        for scale, cells in tests:
            found += self.named(scale, scale.conditions(cells), found)
        return found

    def refutations(
        self, tests: Iterable[tuple[Scale, Cells]], beside: Conditions
    ) -> tuple[Conditions, ...]:
        """Return conditions of which any shows that one of these tests fails."""
        found: list[Conditions] = []
        for scale, cells in tests:
            if (key := (scale, cells, beside)) not in self._refutations:
                ways = scale.refutations(cells)
                self._refutations[key] = [self.named(scale, way, beside) for way in ways]
            found += self._refutations[key]
        return tuple(found)

    def named(self, scale: Scale, test: Conditions, beside: Conditions) -> Conditions:
        """Give the test's own variables names that can be written, and are not yet in use."""
        taken, names = {*self.subjects, *variables_in(beside)}, {}
        written = self._names[scale.topic]
        written = written if len(scale.topic.atoms) < 2 else []
        own = (each for each in variables_in(test) if each not in self.subjects)
        for place, variable in enumerate(own):
            liked = (each for each in written[place : place + 1] if is_plain_name(each.name))
            spare = (Variable(f"v{number}") for number in count(1))
            names[variable] = next(each for each in chain(liked, spare) if each not in taken)
            taken.add(names[variable])
        return substitute_all(test, names)


def pattern_of(rule: DirectedRule) -> Atom:
    """Return what it concludes. The rules for all the named values of an attribute share this."""
    return rule.head if isinstance(rule.value, Constant) else rule.conclusion


def shape_of(atom: Atom) -> Atom:
    """Return the same atom whatever its variables are called."""
    places = (
        Variable(str(atom.args.index(a))) if isinstance(a, Variable) else a for a in atom.args
    )
    return Atom(atom.predicate, tuple(places))


def conclusions(
    rules: Iterable[DirectedRule], background: Background, tick: Tick
) -> Iterator[Conclusion]:
    """Yield the conclusions that have several classes, and a rate among them."""
    spellings: defaultdict[tuple[Atom, Conditions, object], list[DirectedRule]] = defaultdict(list)
    for rule in rules:
        spellings[pattern_of(rule), rule.premises, rule.exceptions].append(rule)
    shapes: defaultdict[Atom, list[list[DirectedRule]]] = defaultdict(list)
    for (head, *_), alike in spellings.items():
        alike.sort(key=lambda rule: rule.compiled.text)
        shapes[shape_of(head)].append(alike)
    for own in shapes.values():
        if len(own) > 1 and any(rule.compiled.is_rate for rule in chain(*own)):
            yield Conclusion(own, background, tick)
