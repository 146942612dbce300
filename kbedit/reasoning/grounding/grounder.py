"""Makes ground rules on demand: the network stores only the atoms that instances join."""

from collections.abc import Callable, Iterable, Iterator

from kbedit.conditions.arithmetic import with_computed
from kbedit.language.syntax.conditions import binders, literals, tests_in
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import Form, Literal, Signature, Term, Variable
from kbedit.reasoning.grounding.ground_rules import (
    Conjunction,
    GroundLiteral,
    GroundRule,
    GroundTag,
)
from kbedit.reasoning.grounding.ground_tallies import GroundTally
from kbedit.reasoning.grounding.joins import Join
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.grounding.relations import Instance, Node
from kbedit.reasoning.pacing import paced
from kbedit.reasoning.program.compiled_rules import DirectedRule, attribute_node
from kbedit.reasoning.program.helper_rules import HelperRule, WeightedSum
from kbedit.reasoning.program.kinds import Constraint, Disjunction, RuleWithPremises


class Grounder:
    def __init__(self, network: GroundNetwork, is_recursive: Callable[[Signature], bool]) -> None:
        self._is_recursive = is_recursive
        self._network = network
        self._exception_joins: dict[DirectedRule, list[Join]] = {}

    def ground_rules(self, node: Node) -> list[GroundRule]:
        """In an order that depends on their text alone."""
        if reading := self._network.attributes.readings.get(node.signature):
            held = self._network.find(attribute_node(node.atom))
            assert held is not None
            return [GroundRule((reading.directed, held), node, {}, ((Form.KNOWN, held),))]
        first = node.supports[0][0].compiled if node.supports else None
        if isinstance(first, HelperRule) and first.tally:
            tally = self._tally(node, first.tally)
            return tally.spelled_out() if self._is_recursive(node.signature) else [tally]
        if isinstance(first, HelperRule) and first.test:
            bindings = dict(zip(first.variables, node.args, strict=True))
            read = tuple(self._look_up(first.directed.unknowns, bindings))
            return [GroundTag(node.supports[0], node, bindings, read, test=first.test)]
        tick = self._network.tick
        ground_rules = [self._ground(node, instance) for instance in paced(node.supports, tick)]
        if len(ground_rules) < 2:
            return ground_rules
        ground_rules.sort(key=GroundRule.order)
        distinct: dict[object, GroundRule] = {}
        for ground in paced(ground_rules, tick):
            own, identity = ground.directed.compiled, object()
            if isinstance(own, Constraint) and own.strength.is_certain and not own.rule.exceptions:
                # Naming a source is slow, and two hundred rivals make forty thousand instances.
                side = ground.directed.positive, ground.directed.value
                identity = own, side, frozenset(ground.premises)
            elif isinstance(own, Disjunction):
                identity = ground.source, ground.directed.positive, ground.directed.value
                if own.has_alternatives:
                    identity = identity, frozenset(ground.premises)
            elif own.has_mirror_images:
                identity = ground.directed, frozenset(ground.premises), frozenset(ground.exceptions)
            distinct.setdefault(identity, ground)
        return list(distinct.values())

    def supposed(
        self, head: Node, directed: DirectedRule, bindings: dict[Variable, Term]
    ) -> GroundRule:
        """An instance that need not exist, with only its `unknown` premises and exceptions."""
        unknowns = tuple(self._look_up(directed.unknowns, bindings))
        exceptions = tuple(self._exceptions(directed, bindings))
        if isinstance(directed.value, Variable):
            directed = directed.about(bindings[directed.value])
        return GroundRule((directed, head), head, bindings, unknowns, (), exceptions)

    def _tally(self, head: Node, tally: WeightedSum) -> GroundTally:
        bindings = dict(zip(tally.head.variables(), head.args, strict=True))
        found = (self._look_up([term], bindings) for term in tally.terms)
        weights = {term: w for each, w in zip(found, tally.weights, strict=True) for term in each}
        return GroundTally(
            head.supports[0],
            head,
            bindings,
            terms=tuple(weights),
            weights=tuple(weights.values()),
            threshold=tally.threshold,
        )

    def _ground(self, head: Node, instance: Instance) -> GroundRule:
        directed = instance[0]
        if not isinstance(directed.compiled, RuleWithPremises):
            return GroundRule(instance, head, {})
        bindings = {
            term: value
            for atom, node in zip(directed.joined, instance[1:], strict=True)
            for term, value in zip(atom.args, node.args, strict=True)
            if isinstance(term, Variable)
        }
        if directed.tests:
            bindings = with_computed(directed.tests, bindings)
        premises = [(lit.form, n) for lit, n in zip(directed.binders, instance[1:], strict=False)]
        if directed.unknowns:
            premises += self._look_up(directed.unknowns, bindings)
        if isinstance(directed.value, Variable):
            instance = (directed.about(bindings[directed.value]), *instance[1:])
        others: Conjunction = ()
        if isinstance(directed.compiled, Disjunction):
            # Two of its atoms may have become one, and `not p` is no condition for `not p`.
            concluded = self._network.find(instance[0].concluded(head.atom))
            own = (Form.FALSE if directed.positive else Form.TRUE, concluded)
            others = tuple(r for r in self._look_up(directed.alternatives, bindings) if r != own)
            if isinstance(directed.compiled, Constraint):
                premises = [r for r in premises if r != own]
        unless = dict.fromkeys(self._exceptions(directed, bindings)) if directed.exceptions else ()
        return GroundRule(
            instance, head, bindings, tuple(dict.fromkeys(premises)), others, tuple(unless)
        )

    def _look_up(
        self, wanted: Iterable[Literal], bindings: dict[Variable, Term]
    ) -> list[GroundLiteral]:
        """An atom that nothing mentions is left out: it is surely unknown."""
        found = (
            (lit.form, self._network.find(substitute_atom(lit.atom, bindings))) for lit in wanted
        )
        return [(form, node) for form, node in found if node]

    def _exceptions(
        self, directed: DirectedRule, bindings: dict[Variable, Term]
    ) -> Iterator[Conjunction]:
        if directed not in self._exception_joins:
            self._exception_joins[directed] = [
                Join(
                    directed.compiled,
                    self._network.relations,
                    [literal.atom for literal in binders(exception)],
                    tests_in(exception),
                    given=directed.compiled.variables,
                    tick=self._network.tick,
                    on_failure=self._network.failed_formulas.add,
                )
                for exception in directed.exceptions
            ]
        joins = self._exception_joins[directed]
        for exception, join in zip(directed.exceptions, joins, strict=True):
            rows = join.rows(tuple(bindings[v] for v in directed.compiled.variables))
            if not rows:
                continue
            variables = list({v: None for lit in literals(exception) for v in lit.variables()})
            for values in sorted(map(join.picker(variables), rows), key=repr):
                own = dict(zip(variables, values, strict=True))
                yield tuple(dict.fromkeys(self._look_up(literals(exception), own)))
