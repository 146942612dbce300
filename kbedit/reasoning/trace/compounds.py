"""Scores, `|` and `at least` in a trace, in the terms in which they were written."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.belief.totals import Totals
from kbedit.conditions.domains import is_total, score_of
from kbedit.conditions.tags import passes_tag
from kbedit.conditions.unification import match
from kbedit.language.syntax.conditions import atoms_in, flattened, tested_in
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
    Form,
    Literal,
    ScoreTest,
    TagTest,
    Term,
    Variable,
    signature,
)
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.grounding.relations import Instance, Node
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.program.compiled_rules import Compound, is_helper
from kbedit.reasoning.program.compounds import scored
from kbedit.reasoning.program.helper_rules import HelperRule, option_atom
from kbedit.reasoning.program.otherwise import Blocker
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.program.scores import criterion_atom
from kbedit.reasoning.trace.records import (
    Awaited,
    CompoundReading,
    Option,
    Reading,
    Scored,
    Support,
    Trace,
)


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
        if isinstance(ground, TagTest):
            belief = self._belief(ground.atom)
            holds = passes_tag(ground, belief.range)
            return CompoundReading(ground, float(holds), (), None, belief)
        return CompoundReading(ground, self._belief(atom).c, options, score)

    def _support(self, support: Support) -> Support:
        has_helpers = any(is_helper(atom.predicate) for atom in support.atoms_read())
        if not (has_helpers and isinstance(support.statement, Rule)):
            return support
        if support.statement.is_otherwise:
            return self._otherwise(support)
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

    def _otherwise(self, support: Support) -> Support:
        """Return it with the rules that it waits for in the place of its hidden premise."""
        [((exhausted, _), holds)] = support.premises
        blockers = self._rulebook.helpers.ruling_out.blockers[exhausted.predicate]
        awaited = tuple(self._awaited(each, exhausted) for each in blockers)
        causes = dict.fromkeys(cause for each in awaited for cause in each.causes if holds)
        return replace(
            support,
            premises=tuple(each for each in causes if isinstance(each, Reading)),
            compounds=tuple(each for each in causes if isinstance(each, CompoundReading)),
            exceptions=(),  # in a group it has one, by which it yields
            applies=holds,
            awaited=awaited,
        )

    def _awaited(self, blocker: Blocker, exhausted: Atom) -> Awaited:
        rule, given = blocker.rule.statement(), blocker.ruled_out.variables()
        assert isinstance(rule, Rule)
        bindings = dict(zip(given, exhausted.args, strict=True))
        atom = substitute_atom(blocker.ruled_out, bindings)
        chance_out, ruling_out = self._belief(atom).c, self._rulebook.helpers.ruling_out
        causes: dict[Reading | CompoundReading, None] = {}
        lapsed: dict[Literal, None] = {}
        waiting, seen = [(atom, True)], {atom}
        while waiting:
            helper, is_own = waiting.pop()
            for read in self._holding(helper):
                if isinstance(read, CompoundReading) or not is_helper(read.literal.atom.predicate):
                    causes[read] = None
                elif (inner := read.literal.atom) not in seen:
                    seen.add(inner)
                    premise = ruling_out.premise_of(inner)
                    lapsed |= dict.fromkeys([premise] if premise and is_own else [])
                    waiting.append((inner, is_own and not premise))
        atoms = atoms_in(substitute_all(blocker.conditions, bindings)) if chance_out < 1 else []
        unsettled = tuple(each for each in dict.fromkeys(atoms) if not self._is_settled(each))
        return Awaited(rule, chance_out, tuple(causes), tuple(lapsed), unsettled)

    def _holding(self, helper: Atom) -> Iterator[Reading | CompoundReading]:
        """Yield what makes a helper atom hold: a sure way, or all that may, or a tally's terms."""
        node = self._network.find(helper)
        if node is None or not self._belief_of(node).c:
            return
        own = node.supports[0][0].compiled
        if isinstance(own, HelperRule) and own.tally:
            bindings = dict(zip(own.tally.head.variables(), helper.args, strict=True))
            for term in own.tally.terms:
                yield from self._readings(substitute(term, bindings))
            return
        ways = sorted(map(self._way, filter(self._may_hold, node.supports)), key=str)
        ways = [way for way in ways if all(each.chance >= 1 for each in way)][:1] or ways
        yield from (each for way in ways if all(r.chance for r in way) for each in way)

    def _may_hold(self, instance: Instance) -> bool:
        """Tell whether what a helper rule needs to be unknown may be so."""
        directed, bindings = instance[0], dict[Variable, Term]()
        for pattern, node in zip(directed.joined, instance[1:], strict=True):
            bindings |= match(pattern, node.atom) or {}
        unknowns = (substitute_atom(each.atom, bindings) for each in directed.unknowns)
        return all(chance(Form.UNKNOWN, self._belief(atom)) for atom in unknowns)

    def _way(self, instance: Instance) -> list[Reading | CompoundReading]:
        directed, found = instance[0], list[Reading | CompoundReading]()
        compounds = {each.atom: each for each in directed.compounds}
        for (pattern, form), node in zip(directed.binders, instance[1:], strict=False):
            if pattern in compounds:
                found.append(self.reading(compounds[pattern], match(pattern, node.atom) or {}))
            elif is_total(pattern) and isinstance(points := node.args[-1], int | float):
                total = ScoreTest(score_of(node.atom), "=", points)
                score = self.score(total.atom)
                found.append(CompoundReading(total, self._belief_of(node).c, (), score))
            else:
                found.append(self._plainest(form, node))
        return found

    def _plainest(self, form: Form, node: Node) -> Reading:
        """Return the reading, or for a value that is denied, the one that is known to hold."""
        holds = chance(form, self._belief_of(node))
        if holds and form is Form.FALSE and node.signature in self._rulebook.attributes.domains:
            for other in self._fitting(node.atom.with_value(Variable("value"))):
                if self._belief_of(other).c >= 1:
                    return Reading(Literal(other.atom), 1.0)
        return Reading(Literal(node.atom, form), holds)

    def _is_settled(self, atom: Atom) -> bool:
        if scored_now := None if atom.variables() else self.score(atom):
            return scored_now.totals.least == scored_now.totals.greatest
        if not atom.variables():
            return max(self._belief(atom)[:2]) >= 1
        has_one_value = signature(atom) in self._rulebook.attributes.domains
        return has_one_value and any(self._belief_of(n).c >= 1 for n in self._fitting(atom))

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
        tested = tuple({atom: None for atom in tested_in(parts) if not atom.variables()})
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
