"""A fact or rule instance with everything that it reads looked up."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from math import prod
from typing import Literal as OneOf

from kbedit.belief.dempster import complement
from kbedit.belief.ranges import UNKNOWN
from kbedit.conditions.tags import passes_tag
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import Atom, Form, TagTest, Term, Variable
from kbedit.reasoning.grounding.relations import Instance, Node
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.program.compiled_rules import DirectedRule, Source
from kbedit.reasoning.program.kinds import AdoptedRule, ModelValue

Cutoff = OneOf["c1", "c2"]
GroundLiteral = tuple[Form, Node]
Conjunction = tuple[GroundLiteral, ...]


@dataclass(slots=True, eq=False)
class GroundRule:
    """A value: nothing changes one once it is made. It is not frozen only because that is slow."""

    instance: Instance
    head: Node
    bindings: dict[Variable, Term]
    premises: Conjunction = ()
    alternatives: Conjunction = ()
    exceptions: tuple[Conjunction, ...] = ()
    disabled: bool = False  # it cannot apply, so what it reads need not be evaluated first
    cut: Cutoff | None = None  # it gives no evidence, but unless disabled it still defeats rivals

    @property
    def directed(self) -> DirectedRule:
        return self.instance[0]

    @property
    def atom(self) -> Atom:
        """What it is about: its head, or one value of that."""
        return self.directed.concluded(self.head.atom)

    @property
    def source(self) -> Source:
        return self.directed.compiled.source(self.bindings, self.atom)

    @property
    def statement(self) -> Fact | Rule | None:
        is_model = isinstance(self.directed.compiled, ModelValue)
        return None if is_model else self.directed.statement(self.head.atom)

    def order(self) -> tuple[object, str]:
        return self.directed.order, repr(list(self.bindings.values()))

    def derivations(self, adopted: AdoptedRule) -> list[list[tuple[Source, bool]]]:
        """Each group of sources that gives the adopted rule, and what they must say."""
        return [
            [(use.substituted(self.bindings).source(), use.says_for) for use in uses]
            for uses in adopted.derivations
        ]

    def literals(self) -> Iterator[GroundLiteral]:
        yield from self.premises
        yield from self.alternatives
        for exception in self.exceptions:
            yield from exception

    def inputs(self) -> list[Node]:
        return [] if self.disabled else [node for _, node in self.literals()]

    def guards(self) -> list[Node]:
        """The inputs for which more evidence can mean less support."""
        unknowns = [node for form, node in self.premises if form is Form.UNKNOWN]
        return unknowns + [node for exception in self.exceptions for _, node in exception]

    def disabled_at(self, head: Node) -> GroundRule:
        return replace(self, head=head, disabled=True)

    def rewired(self, head: Node, instead: Callable[[Node], Node]) -> GroundRule:
        if self.disabled:
            return replace(self, head=head)

        def moved(literals: Conjunction) -> Conjunction:
            return tuple((form, instead(node)) for form, node in literals)

        return replace(
            self,
            head=head,
            premises=moved(self.premises),
            alternatives=moved(self.alternatives),
            exceptions=tuple(map(moved, self.exceptions)),
        )

    def simplified(self, looping: Container[Node] = ()) -> GroundRule | None:
        """Without the literals that are the same in every world, or None if it never applies."""
        if self.disabled:
            return None
        if not (self.premises or self.alternatives or self.exceptions):
            return self
        premises = _uncertain(self.premises, looping)
        if premises is None:
            return None
        exceptions = [_uncertain(exception, looping) for exception in self.exceptions]
        if () in exceptions:
            return None
        others = _uncertain(self.alternatives, looping)
        if others is None:
            others = (next(r for r in self.alternatives if _uncertain((r,), looping) is None),)
        left = tuple(filter(None, exceptions))
        return GroundRule(
            self.instance, self.head, self.bindings, premises, others, left, cut=self.cut
        )

    def chance(self) -> float:
        """That it applies, if its inputs are independent."""
        unexcepted = prod(complement(_joint_chance(exception)) for exception in self.exceptions)
        return _joint_chance(self.premises) * unexcepted

    def evidence(self) -> tuple[float, float]:
        """For and against its head, if its inputs are independent and nothing defeats it."""
        c, d = self.directed.evidence
        if not (self.premises or self.alternatives or self.exceptions):
            return c, d
        applies = self.chance()
        c, d, needed = applies * c, applies * d, _joint_chance(self.alternatives)
        return (c * needed, d) if self.directed.positive else (c, d * needed)


@dataclass(slots=True, eq=False)
class GroundTag(GroundRule):
    """A ground test of a tag. Its one premise is the atom that it reads, if that has a node."""

    test: TagTest = field(kw_only=True)

    def simplified(self, looping: Container[Node] = ()) -> GroundRule | None:
        read = self.inputs()
        if read and read[0] in looping:
            return self
        if self.disabled or not passes_tag(self.test, (read[0].belief if read else UNKNOWN).range):
            return None
        return GroundRule(self.instance, self.head, self.bindings, cut=self.cut)


Subnetwork = dict[Node, list[GroundRule]]


def _joint_chance(literals: Iterable[GroundLiteral]) -> float:
    return prod(chance(form, node.belief) for form, node in literals)


def _uncertain(literals: Conjunction, looping: Container[Node]) -> Conjunction | None:
    """The literals that may go either way, or None if one of them never holds."""
    kept = []
    for form, node in literals:
        if node in looping or node.belief.error or 0 < (holds := chance(form, node.belief)) < 1:
            kept.append((form, node))
        elif not holds:
            return None
    return tuple(kept)
