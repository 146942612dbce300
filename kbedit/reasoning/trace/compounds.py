"""Scores, `|` and `at least` in a trace, in the terms in which they were written."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.belief.totals import Totals
from kbedit.conditions.unification import match
from kbedit.language.syntax.conditions import flattened, scores_in
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import (
    Bindings,
    substitute,
    substitute_all,
    substitute_atom,
)
from kbedit.language.syntax.terms import Atom, CompoundCondition, Conditions, Literal, signature
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.program.compiled_rules import Compound, is_helper
from kbedit.reasoning.program.compounds import scored
from kbedit.reasoning.program.helper_rules import option_atom
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.program.scores import criterion_atom
from kbedit.reasoning.trace.records import CompoundReading, Option, Reading, Scored, Support, Trace


class CompoundReader:
    """`belief_of` gives a node's belief, working it out first if the chainer has yet to."""

    def __init__(
        self,
        rulebook: Rulebook,
        network: GroundNetwork,
        belief_of: Callable[[Node], Belief] = lambda node: node.belief,
    ) -> None:
        self._rulebook = rulebook
        self._network = network
        self._belief_of = belief_of

    def totals(self, pattern: Atom | None = None) -> dict[Atom, Totals]:
        """Return the totals of everyone who has a score, or of those that fit the pattern."""
        found = {}
        for predicate, score in self._rulebook.helpers.scores.items():
            if pattern is None or signature(pattern) == predicate:
                for node in self._fitting(scored(pattern or score.score.head)):
                    self._network.tick()
                    atom = Atom(predicate[0], node.args)
                    found[atom] = score.totals(self._criteria(atom))
        return found

    def score(self, atom: Atom) -> Scored | None:
        """Return how the score stands, or None if it is no score. A stranger's is wholly open."""
        compiled = self._rulebook.helpers.scores.get(signature(atom))
        if compiled is None:
            return None
        score, beliefs = compiled.score, self._criteria(atom)
        bindings = dict(zip(compiled.variables, atom.args, strict=True))
        criteria = tuple(
            self._option(each.conditions, bindings, belief)._replace(points=each.points)
            for each, belief in zip(score.criteria, beliefs, strict=True)
        )
        return Scored(atom, score, compiled.totals(beliefs), criteria)

    def as_written(self, trace: Trace) -> Trace:
        """Return the trace with compound readings in the place of helper atoms."""
        if not self._rulebook.helpers.directed_rules:
            return trace
        supports = tuple(map(self._support, trace.supports))
        return replace(trace, supports=supports, score=self.score(trace.atom))

    def reading(self, compound: Compound, bindings: Bindings) -> CompoundReading:
        """Variables that the compound shares with its rule must have values."""
        atom = substitute_atom(compound.atom, bindings)
        ground = substitute(compound.condition, bindings)
        assert isinstance(ground, CompoundCondition)
        parts = anatomy(ground)
        options = tuple(
            self._option(option, {}, self._belief(option_atom(atom, number)))
            for number, option in enumerate(parts.options)
        )
        score = self.score(parts.score) if parts.score else None
        return CompoundReading(ground, self._belief(atom).c, options, score)

    def _support(self, support: Support) -> Support:
        has_helpers = any(is_helper(atom.predicate) for atom in support.atoms_read())
        if not (has_helpers and isinstance(support.statement, Rule)):
            return support
        rules = self._rulebook.compiled(support.statement).directed_rules
        compounds = [compound for rule in rules for compound in rule.compounds]

        def written(readings: tuple[Reading, ...]) -> Iterator[Reading | CompoundReading]:
            for reading in readings:
                atom = reading.literal.atom
                if not is_helper(atom.predicate):
                    yield reading
                for compound in compounds:
                    bindings = match(compound.atom, atom, dict(support.bindings))
                    if bindings is not None:
                        yield self.reading(compound, bindings)
                        break

        premises = list(written(support.premises))
        exceptions = [tuple(written(each)) for each in support.exceptions]
        plain = [each for each in support.exceptions if each in exceptions]
        return replace(
            support,
            premises=tuple(each for each in premises if isinstance(each, Reading)),
            compounds=tuple(each for each in premises if isinstance(each, CompoundReading)),
            exceptions=tuple(plain),
            compound_exceptions=tuple(each for each in exceptions if each not in plain),
        )

    def _option(self, conditions: Conditions, bindings: Bindings, belief: Belief) -> Option:
        ground = substitute_all(conditions, bindings)
        parts = flattened(ground)
        readings = (r for part in parts if isinstance(part, Literal) for r in self._readings(part))
        tested = tuple({atom: None for atom in scores_in(parts) if not atom.variables()})
        return Option(ground, belief.c, belief.d, tuple(dict.fromkeys(readings)), tested)

    def _readings(self, literal: Literal) -> Iterator[Reading]:
        """A literal with variables of its own stands for each atom of which it may hold."""
        if not literal.variables():
            yield Reading(literal, chance(literal.form, self._belief(literal.atom)))
            return
        for node in sorted(self._fitting(literal.atom), key=lambda node: node.atom.sort_key()):
            if holds := chance(literal.form, self._belief_of(node)):
                yield Reading(Literal(node.atom, literal.form), holds)

    def _criteria(self, atom: Atom) -> list[Belief]:
        count = len(self._rulebook.helpers.scores[signature(atom)].points)
        return [self._belief(criterion_atom(atom, number)) for number in range(count)]

    def _fitting(self, pattern: Atom) -> list[Node]:
        nodes = self._network.relations[signature(pattern)].fitting(pattern.args)
        return [node for node in nodes if match(pattern, node.atom) is not None]

    def _belief(self, atom: Atom) -> Belief:
        node = self._network.find(atom)
        return self._belief_of(node) if node else UNKNOWN
