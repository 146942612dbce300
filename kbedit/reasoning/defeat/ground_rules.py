"""A fact or rule instance with everything that it reads looked up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from kbedit.language.syntax.conditions import binders, comparisons, literals
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import Form, Literal, Term, Variable
from kbedit.reasoning.defeat.readings import Reading, Readings
from kbedit.reasoning.grounding.joins import Join
from kbedit.reasoning.grounding.network import Network
from kbedit.reasoning.grounding.relations import Instance, Node
from kbedit.reasoning.program.compiled_rules import Direction, Source
from kbedit.reasoning.trace.records import Cutoff


@dataclass(slots=True, eq=False)
class Link:
    instance: Instance
    head: Node
    bindings: dict[Variable, Term]
    premises: Readings = ()
    alternatives: Readings = ()
    exceptions: tuple[Readings, ...] = ()
    dead: bool = False  # it cannot apply, so what it reads need not be evaluated first
    cut: Cutoff | None = None  # it says nothing, but unless dead it still silences

    @property
    def direction(self) -> Direction:
        direction: Direction = self.instance[0]
        return direction

    @property
    def source(self) -> Source:
        return self.direction.law.source(self.bindings, self.head.atom)

    @property
    def statement(self) -> Fact | Rule | None:
        law = self.direction.law
        return None if law.model_value else self.direction.statement(self.head.atom)

    def order(self) -> tuple[tuple[str, int], str]:
        return self.direction.order, repr(list(self.bindings.values()))

    def derivations(self) -> list[list[tuple[Source, bool]]]:
        """For an adopted rule: each group of sources that gives it, and what they must say."""
        return [
            [(use.substituted(self.bindings).source(), use.says_for) for use in uses]
            for uses in self.direction.law.derivations
        ]

    def readings(self) -> Iterator[Reading]:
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

    def rewired(self, head: Node, instead: Callable[[Node], Node]) -> Link:
        if self.dead:
            return replace(self, head=head)

        def moved(readings: Readings) -> Readings:
            return tuple((form, instead(node)) for form, node in readings)

        return replace(
            self,
            head=head,
            premises=moved(self.premises),
            alternatives=moved(self.alternatives),
            exceptions=tuple(map(moved, self.exceptions)),
        )


class Linker:
    """Makes links on demand: the network stores only the atoms that instances join."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._exception_joins: dict[Direction, list[Join]] = {}

    def links(self, node: Node) -> list[Link]:
        """In an order that depends on their text alone."""
        links = [self._link(node, instance) for instance in node.supports]
        if len(links) < 2:
            return links
        links.sort(key=Link.order)
        distinct: dict[object, Link] = {}
        for link in links:
            mirrored = link.direction.law.is_clause
            distinct.setdefault((link.source, link.direction.positive) if mirrored else link, link)
        return list(distinct.values())

    def supposed(self, head: Node, direction: Direction, bindings: dict[Variable, Term]) -> Link:
        """An instance that need not exist, with only its `unknown` premises and exceptions."""
        unknowns = tuple(self._look_up(direction.unknowns, bindings))
        exceptions = tuple(self._exceptions(direction, bindings))
        return Link((direction, head), head, bindings, unknowns, (), exceptions)

    def _link(self, head: Node, instance: Instance) -> Link:
        direction: Direction = instance[0]
        if direction.law.rule is None:
            return Link(instance, head, {})
        bindings = {
            term: value
            for atom, node in zip(direction.joined, instance[1:], strict=True)
            for term, value in zip(atom.args, node.args, strict=True)
            if isinstance(term, Variable)
        }
        premises = [(lit.form, n) for lit, n in zip(direction.binders, instance[1:], strict=False)]
        premises += self._look_up(direction.unknowns, bindings)
        link = Link(instance, head, bindings, tuple(dict.fromkeys(premises)))
        if direction.law.is_clause:
            # Two of its atoms may have become one, and `not p` is no condition for `not p`.
            own = (Form.FALSE if direction.positive else Form.TRUE, head)
            link.alternatives = tuple(
                r for r in self._look_up(direction.alternatives, bindings) if r != own
            )
            if not direction.law.rule.conclusions:
                link.premises = tuple(r for r in link.premises if r != own)
        if direction.exceptions:
            link.exceptions = tuple(dict.fromkeys(self._exceptions(direction, bindings)))
        return link

    def _look_up(self, wanted: Iterable[Literal], bindings: dict[Variable, Term]) -> list[Reading]:
        """An atom that nothing mentions is left out: it is surely unknown."""
        found = (
            (lit.form, self._network.find(substitute_atom(lit.atom, bindings))) for lit in wanted
        )
        return [(form, node) for form, node in found if node]

    def _exceptions(
        self, direction: Direction, bindings: dict[Variable, Term]
    ) -> Iterator[Readings]:
        if direction not in self._exception_joins:
            self._exception_joins[direction] = [
                Join(
                    direction.law,
                    self._network.relations,
                    [literal.atom for literal in binders(exception)],
                    comparisons(exception),
                    given=direction.law.variables,
                )
                for exception in direction.exceptions
            ]
        joins = self._exception_joins[direction]
        for exception, join in zip(direction.exceptions, joins, strict=True):
            rows = join.rows(tuple(bindings[v] for v in direction.law.variables))
            if not rows:
                continue
            variables = list({v: None for lit in literals(exception) for v in lit.variables()})
            for values in sorted(map(join.picker(variables), rows), key=repr):
                own = dict(zip(variables, values, strict=True))
                yield tuple(dict.fromkeys(self._look_up(literals(exception), own)))
