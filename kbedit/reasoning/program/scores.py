"""A score as helper rules. A criterion's atom is true where it is met, and false where refuted."""

from collections.abc import Container, Iterator
from fractions import Fraction
from functools import cached_property

from kbedit.conditions.arithmetic import exact
from kbedit.conditions.comparisons import failing, refuting_tests
from kbedit.language.syntax.conditions import bound_by, flattened, literals, negate
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import CERTAIN
from kbedit.language.syntax.terms import (
    Assignment,
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Conditions,
    Form,
    Literal,
    ScoreTest,
    Signature,
    Variable,
    signature,
)
from kbedit.reasoning.program.base_rates import mention_key, subject_atom
from kbedit.reasoning.program.compiled_rules import CompiledRule, Compound, helper_atom
from kbedit.reasoning.program.compounds import looked_at, passed, scored, sides_of, suppliers
from kbedit.reasoning.program.helper_rules import (
    Conjunction,
    Definition,
    at_least,
    existing,
    option_atom,
    tally,
    way,
)


def criterion_atom(score: Atom, number: int) -> Atom:
    return helper_atom(f"criterion {number}", score)


class CompiledScore(CompiledRule):
    def __init__(self, score: Score, attributes: Container[Signature]) -> None:
        super().__init__(CERTAIN, None)
        self.score, self.text, self.attributes = score, str(score), attributes
        self.variables = score.head.variables()
        self.points = [Fraction(exact(criterion.points)) for criterion in score.criteria]
        self.criteria = [criterion_atom(score.head, n) for n in range(len(self.points))]
        self._population = scored(score.head)

    @cached_property
    def definitions(self) -> list[Definition]:
        found = list(self._individuals())
        for atom, criterion in zip(self.criteria, self.score.criteria, strict=True):
            found.append(way(Literal(atom), criterion.conditions, self._population))
            found += self._refutations(Literal(atom, Form.FALSE), criterion.conditions, ())
        return found

    def tests(self, compound: Compound) -> Iterator[Definition]:
        """The least total rises as points are won and penalties refuted; the greatest falls."""
        test = compound.condition
        assert isinstance(test, ScoreTest)
        thresholds = []
        own = ScoreTest(self.score.head, test.operator, test.threshold)
        if len(sides := sides_of(own)) > 1:
            yield Conjunction(Literal(passed(own)), tuple(Literal(passed(side)) for side in sides))
        for side in sides:
            sign = 1 if side.operator.startswith(">") else -1
            gains = [sign * points for points in self.points]
            terms = (
                (Literal(atom, Form.TRUE if gain > 0 else Form.FALSE), abs(gain))
                for atom, gain in zip(self.criteria, gains, strict=True)
            )
            lacking = sign * Fraction(exact(side.threshold)) - sum(g for g in gains if g < 0)
            made = tally(passed(side), self._population, terms, lacking, "=" not in side.operator)
            thresholds.append(made.threshold)
            yield made
        if max(thresholds) <= 0 or self._judges_strangers:
            yield from (existing(scored(test.atom), context) for context in compound.contexts)

    def undeclared_reading(self, criterion: Atom) -> Atom | None:
        """A value that the criterion tests, but of which someone may have several."""
        conditions = self.score.criteria[self.criteria.index(criterion)].conditions
        parts = flattened(conditions)
        tested = {v for p in parts if isinstance(p, Comparison | Assignment) for v in p.variables()}
        for literal in literals(parts):
            *subjects, value = literal.atom.args or (None,)
            is_tested = value in tested.difference(self.variables)
            is_about_them = set(subjects) == set(self.variables)
            if is_tested and is_about_them and signature(literal.atom) not in self.attributes:
                return literal.atom
        return None

    @cached_property
    def _judges_strangers(self) -> bool:
        """Whether a criterion may be settled for someone whom none of them mentions."""
        parts = self.score.conditions()
        return any(
            part.form is Form.UNKNOWN or not set(self.variables).issubset(part.variables())
            for part in parts
            if isinstance(part, Literal)
        ) or any(isinstance(part, ScoreTest) for part in parts)

    def _individuals(self) -> Iterator[Definition]:
        """Whoever is mentioned where a criterion would look, and the subject of a case."""
        looked = tuple(map(Literal, looked_at(self.score.conditions())))
        if not self.variables:
            yield existing(self._population, ())
        if len(self.variables) == 1:
            yield mention_key(self._population, [subject_atom(self.variables[0])])
        for first in looked:
            if not set(self.variables).isdisjoint(first.variables()):
                for found in suppliers(self.variables, looked, (first,)):
                    yield mention_key(self._population, list(existing(first.atom, found).atoms))

    def _refutations(
        self, head: Literal, conditions: Conditions, around: Conditions
    ) -> Iterator[Definition]:
        """The ways to conclude the head, each of which shows that the conditions cannot be met."""
        scope = (*conditions, *around)
        for number, part in enumerate(conditions):
            if isinstance(part, AtLeast):
                refuted = helper_atom(f"refuted {number}", head.atom)
                options = [option_atom(refuted, n) for n in range(len(part.options))]
                for atom, option in zip(options, part.options, strict=True):
                    yield from self._refutations(Literal(atom), option, scope)
                yield from at_least(refuted, len(options) - part.count + 1, options)
                yield way(head, (Literal(refuted),), self._population)
                continue
            others = tuple(other for other in scope if other != part)
            for failure in _failures(part):
                for values in self._known_values(part.variables(), others, ()):
                    yield way(head, (*values, failure), self._population)

    def _known_values(
        self, needed: list[Variable], scope: Conditions, found: Conditions
    ) -> Iterator[Conditions]:
        """Conditions that give each variable the only value that it can have."""
        bound = bound_by(found).union(self.variables)
        lacking = next((variable for variable in needed if variable not in bound), None)
        if lacking is None:
            yield found
            return
        for part in scope:
            if isinstance(part, Assignment):
                gives, *inputs = part.variables()
            elif self._reads_an_attribute(part) and isinstance(part, Literal):
                *inputs, gives = part.variables()
            else:
                continue
            if gives == lacking and lacking not in inputs:
                rest = tuple(other for other in scope if other != part)
                for first in self._known_values(inputs, rest, found):
                    yield from self._known_values(needed, rest, (*first, part))

    def _reads_an_attribute(self, part: Condition) -> bool:
        return (
            isinstance(part, Literal)
            and part.form is Form.TRUE
            and signature(part.atom) in self.attributes
            and isinstance(part.atom.args[-1], Variable)
        )


def _failures(part: Condition) -> list[Condition]:
    """`known p` is only ever open or met."""
    match part:
        case Comparison():
            return [failing(part)]
        case ScoreTest():
            return [*refuting_tests(part)]
        case Literal(atom, Form.UNKNOWN):
            return [Literal(atom, Form.KNOWN)]
        case Literal(_, Form.TRUE | Form.FALSE):
            return [negate(part)]
    return []
