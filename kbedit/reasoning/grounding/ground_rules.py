"""A fact or rule instance with everything that it reads looked up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from kbedit.language.syntax.conditions import binders, comparisons, literals
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import Form, Literal, Term, Variable
from kbedit.reasoning.grounding.joins import Join
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.grounding.relations import Instance, Node
from kbedit.reasoning.logic.forms import Conjunction, GroundLiteral
from kbedit.reasoning.pacing import paced
from kbedit.reasoning.program.compiled_rules import DirectedRule, Source
from kbedit.reasoning.trace.records import Cutoff


@dataclass(slots=True, eq=False)
class GroundRule:
    instance: Instance
    head: Node
    bindings: dict[Variable, Term]
    premises: Conjunction = ()
    alternatives: Conjunction = ()
    exceptions: tuple[Conjunction, ...] = ()
    dead: bool = False  # it cannot apply, so what it reads need not be evaluated first
    cut: Cutoff | None = None  # it says nothing, but unless dead it still silences

    @property
    def directed(self) -> DirectedRule:
        directed: DirectedRule = self.instance[0]
        return directed

    @property
    def source(self) -> Source:
        return self.directed.compiled.source(self.bindings, self.head.atom)

    @property
    def statement(self) -> Fact | Rule | None:
        compiled = self.directed.compiled
        return None if compiled.model_value else self.directed.statement(self.head.atom)

    def order(self) -> tuple[tuple[str, int], str]:
        return self.directed.order, repr(list(self.bindings.values()))

    def derivations(self) -> list[list[tuple[Source, bool]]]:
        """For an adopted rule: each group of sources that gives it, and what they must say."""
        return [
            [(use.substituted(self.bindings).source(), use.says_for) for use in uses]
            for uses in self.directed.compiled.derivations
        ]

    def readings(self) -> Iterator[GroundLiteral]:
        yield from self.premises
        yield from self.alternatives
        for exception in self.exceptions:
            yield from exception

    def inputs(self) -> list[Node]:
        return [] if self.dead else [node for _, node in self.readings()]

    def guards(self) -> list[Node]:
        """The inputs for which more evidence can mean less support."""
        unknowns = [node for form, node in self.premises if form is Form.UNKNOWN]
        return unknowns + [node for exception in self.exceptions for _, node in exception]

    def rewired(self, head: Node, instead: Callable[[Node], Node]) -> GroundRule:
        if self.dead:
            return replace(self, head=head)

        def moved(readings: Conjunction) -> Conjunction:
            return tuple((form, instead(node)) for form, node in readings)

        return replace(
            self,
            head=head,
            premises=moved(self.premises),
            alternatives=moved(self.alternatives),
            exceptions=tuple(map(moved, self.exceptions)),
        )


class Grounder:
    """Makes links on demand: the network stores only the atoms that instances join."""

    def __init__(self, network: GroundNetwork) -> None:
        self._network = network
        self._exception_joins: dict[DirectedRule, list[Join]] = {}

    def ground_rules(self, node: Node) -> list[GroundRule]:
        """In an order that depends on their text alone."""
        tick = self._network.tick
        ground_rules = [self._link(node, instance) for instance in paced(node.supports, tick)]
        if len(ground_rules) < 2:
            return ground_rules
        ground_rules.sort(key=GroundRule.order)
        distinct: dict[object, GroundRule] = {}
        for ground in paced(ground_rules, tick):
            mirrored = ground.directed.compiled.is_clause
            distinct.setdefault(
                (ground.source, ground.directed.positive) if mirrored else ground, ground
            )
        return list(distinct.values())

    def supposed(
        self, head: Node, directed: DirectedRule, bindings: dict[Variable, Term]
    ) -> GroundRule:
        """An instance that need not exist, with only its `unknown` premises and exceptions."""
        unknowns = tuple(self._look_up(directed.unknowns, bindings))
        exceptions = tuple(self._exceptions(directed, bindings))
        return GroundRule((directed, head), head, bindings, unknowns, (), exceptions)

    def _link(self, head: Node, instance: Instance) -> GroundRule:
        directed: DirectedRule = instance[0]
        if directed.compiled.rule is None:
            return GroundRule(instance, head, {})
        bindings = {
            term: value
            for atom, node in zip(directed.joined, instance[1:], strict=True)
            for term, value in zip(atom.args, node.args, strict=True)
            if isinstance(term, Variable)
        }
        premises = [(lit.form, n) for lit, n in zip(directed.binders, instance[1:], strict=False)]
        premises += self._look_up(directed.unknowns, bindings)
        ground = GroundRule(instance, head, bindings, tuple(dict.fromkeys(premises)))
        if directed.compiled.is_clause:
            # Two of its atoms may have become one, and `not p` is no condition for `not p`.
            own = (Form.FALSE if directed.positive else Form.TRUE, head)
            ground.alternatives = tuple(
                r for r in self._look_up(directed.alternatives, bindings) if r != own
            )
            if not directed.compiled.rule.conclusions:
                ground.premises = tuple(r for r in ground.premises if r != own)
        if directed.exceptions:
            ground.exceptions = tuple(dict.fromkeys(self._exceptions(directed, bindings)))
        return ground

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
                    comparisons(exception),
                    given=directed.compiled.variables,
                    tick=self._network.tick,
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
