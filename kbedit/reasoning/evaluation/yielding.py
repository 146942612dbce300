"""An `otherwise` gives way in the worlds where a fact or a constraint settles its conclusion."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from kbedit.language.syntax.terms import Form
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.grounding.ground_rules import Conjunction, GroundRule, Subnetwork
from kbedit.reasoning.grounding.relations import Node, Variant
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.worlds.sets import Sides, Worlds


class ActiveWithOtherwise(ActiveRules):
    """The rules of an atom that has an `otherwise`.

    A pooled rate need not yield here: an uncertain fact takes its place, as it does any class's.
    """

    @cached_property
    def settling(self) -> list[GroundRule]:
        """The facts and constraints that an `otherwise` may have to yield to."""
        if not any(ground.directed.is_otherwise for ground in self.firing):
            return []
        usable = (ground for ground in self.firing if ground.instance not in self.circular)
        return [ground for ground in usable if ground.directed.compiled.settles]

    def mirrored_sources(self) -> set[object]:
        """What they say decides where the `otherwise` holds, so they are not independent of it."""
        found = super().mirrored_sources()
        yielding = [g for g in self.firing if g.directed.is_otherwise]
        if self.settling and any(g.instance not in self.pooled for g in yielding):
            sources = (g for g in (*self.settling, *yielding))
            found |= {g.source.name for g in sources if not g.directed.compiled.is_stated_rate}
        return found

    def settled(
        self, worlds: Worlds, otherwise: DirectedRule, said: Iterable[tuple[DirectedRule, Sides]]
    ) -> int:
        """Return where it yields, given where each of `settling` says for and against."""
        given, denied = [], dict.fromkeys(self.frame, worlds.never)
        for rule, (in_favour, against) in said:
            given.append(worlds.always if rule.compiled.is_stated_rate else in_favour)
            denied[rule.value] = worlds.either(denied[rule.value], against)
        others = (where for value, where in denied.items() if value != otherwise.value)
        return worlds.any_of([*given, denied[otherwise.value], worlds.all_of(others)])


class BeforeOtherwise(Variant):
    """A member of a group, as it stands without any `otherwise`. No explanation names it."""

    __slots__ = ()


def has_otherwise(group: Subnetwork) -> bool:
    return any(g.directed.is_otherwise and not g.disabled for own in group.values() for g in own)


def before_otherwise(group: Subnetwork, variants: dict[Node, Node]) -> Subnetwork:
    """Return a group as it stands without any `otherwise`, or the rates that one would override."""
    found: Subnetwork = {}
    for node, rules in group.items():
        head, has_own = variants[node], has_otherwise({node: rules})
        found[head] = [
            g.disabled_at(head)
            if g.directed.is_otherwise or (has_own and g.directed.compiled.is_rate)
            else g.rewired(head, lambda other: variants.get(other, other))
            for g in rules
        ]
    return found


def yielding_to(
    group: Subnetwork, variants: dict[Node, Node], holders: dict[Node, Node]
) -> Subnetwork:
    """Give each `otherwise` the exception that the variant of its conclusion is settled."""

    def exceptions(node: Node, otherwise: DirectedRule) -> tuple[Conjunction, ...]:
        if otherwise.attribute is None:
            return (((Form.KNOWN, variants[node]),),)
        return tuple(
            ((Form.KNOWN if value.args[-1] == otherwise.value else Form.TRUE, variants[value]),)
            for value, holder in holders.items()
            if holder is node
        )

    return {
        node: [
            replace(g, exceptions=exceptions(node, g.directed)) if g.directed.is_otherwise else g
            for g in rules
        ]
        for node, rules in group.items()
    }
