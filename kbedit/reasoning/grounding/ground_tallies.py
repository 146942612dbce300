"""A ground test of a score, or of `at least`."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import gcd

from kbedit.reasoning.grounding.ground_rules import Conjunction, GroundLiteral, GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.logic.thresholds import chance_of_reaching, least_subsets, partial_sums

_MOST_SPELLED_OUT = 1000


@dataclass(slots=True, eq=False)
class GroundTally(GroundRule):
    """It applies where the weights of the terms that hold reach the threshold."""

    terms: Conjunction = ()
    weights: tuple[int, ...] = ()
    threshold: int = 0

    @property
    def has_closed_form(self) -> bool:
        return partial_sums(self.weights, self.threshold) is not None

    def literals(self) -> Iterator[GroundLiteral]:
        return iter(self.terms)

    def guards(self) -> list[Node]:
        """No term is cut, and no loop may run through one unless it is spelled out."""
        return [node for _, node in self.terms]

    def rewired(self, head: Node, instead: Callable[[Node], Node]) -> GroundRule:
        terms = () if self.disabled else tuple((form, instead(n)) for form, n in self.terms)
        return replace(self, head=head, terms=terms)

    def simplified(self, looping: Container[Node] = ()) -> GroundRule | None:
        if self.disabled:
            return None
        terms, weights, lacking = [], [], self.threshold
        for (form, node), weight in zip(self.terms, self.weights, strict=True):
            holds = chance(form, node.belief)
            if node in looping or node.belief.error or 0 < holds < 1:
                terms.append((form, node))
                weights.append(weight)
            elif holds:
                lacking -= weight
        if lacking <= 0:
            return GroundRule(self.instance, self.head, self.bindings, cut=self.cut)
        if lacking > sum(weights):
            return None
        unit = gcd(*weights)
        whole = tuple(weight // unit for weight in weights)
        return replace(self, terms=tuple(terms), weights=whole, threshold=-(-lacking // unit))

    def chance(self) -> float:
        chances = [chance(form, node.belief) for form, node in self.terms]
        return chance_of_reaching(chances, self.weights, self.threshold)

    def evidence(self) -> tuple[float, float]:
        return self.chance(), 0.0

    def spelled_out(self) -> list[GroundRule]:
        """A plain rule for each way to reach the threshold, unless there are too many."""
        subsets = list(islice(least_subsets(self.weights, self.threshold), _MOST_SPELLED_OUT))
        if len(subsets) == _MOST_SPELLED_OUT:
            return [self]
        ways = (tuple(self.terms[place] for place in subset) for subset in subsets)
        return [
            GroundRule((self.directed, *(n for _, n in way)), self.head, self.bindings, way)
            for way in ways
        ]
