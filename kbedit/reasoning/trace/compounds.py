"""Scores, `|` and `at least` in a trace, in the terms in which they were written."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.belief.totals import Totals
from kbedit.conditions.domains import is_total
from kbedit.conditions.unification import match
from kbedit.language.syntax.conditions import flattened, scores_in
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.scores import Criterion
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import (
    Bindings,
    substitute,
    substitute_all,
    substitute_atom,
)
from kbedit.language.syntax.terms import (
    Atom,
    CompoundCondition,
    Conditions,
    Literal,
    Variable,
    signature,
)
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
        bands = zip(compiled.points, beliefs, strict=True)
        criteria = tuple(
            self._criterion(each, bindings, list(islice(bands, count)))
            for each, count in zip(score.criteria, compiled.band_counts, strict=True)
        )
        return Scored(atom, score, compiled.totals(beliefs), criteria)

    def as_written(self, trace: Trace) -> Trace:
        """Return the trace with compound readings in the place of helper atoms."""
        if not self._rulebook.helpers.directed_rules:
            return trace
        written = [(self._support(each), _needs_another_total(each)) for each in trace.supports]
        supports = tuple(support for support, is_idle in written if not is_idle)
        values = trace.values
        if len(supports) < len(written) and not trace.pools:
            shown = {trace.atom, None, *(support.rival for support in supports)}
            values = tuple(each for each in values if each.atom in shown or each.belief.d < 1)
        return replace(trace, supports=supports, values=values, score=self.score(trace.atom))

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

    def _criterion(
        self, criterion: Criterion, bindings: Bindings, bands: list[tuple[Fraction, Belief]]
    ) -> Option:
        """Return how a criterion stands. If an answer gives its points, it has a band for each."""
        if not isinstance(criterion.points, Variable):
            option = self._option(criterion.conditions, bindings, bands[0][1])
            return option._replace(points=criterion.points)
        met = min(1.0, sum(belief.c for _, belief in bands))  # the bands exclude each other
        refuted = min([1 - met, *(belief.d for _, belief in bands)])
        left = [points for points, belief in bands if belief.d < 1] or [Fraction(0)]
        fewest, most = (int(n) if n.denominator == 1 else float(n) for n in (left[0], left[-1]))
        option = self._option(criterion.conditions, bindings, UNKNOWN._replace(c=met, d=refuted))
        return option._replace(points=most, fewest_points=fewest if fewest < most else None)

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


def _needs_another_total(support: Support) -> bool:
    """Grounding sees no beliefs, so it makes an instance for each total that there might be."""
    return any(is_total(each.literal.atom) and not each.chance for each in support.premises)
