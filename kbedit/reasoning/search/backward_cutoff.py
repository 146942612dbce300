"""The cutoff c1 in backward chaining: which steps are worth taking for one goal."""

from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from itertools import count
from math import inf

from kbedit.belief.ranges import ROUNDING_SLACK
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.defeat.ground_rules import Link
from kbedit.reasoning.defeat.precedence import Ranking
from kbedit.reasoning.grounding.relations import Node
from kbedit.walks import reachable

_SIDES_SERVED = {Form.TRUE: (0,), Form.FALSE: (1,), Form.KNOWN: (0, 1), Form.UNKNOWN: ()}


class Pruning:
    """Walks down from the goal, heaviest path first.

    Leaving out what opposes a premise, or what could silence a rule, would make a belief stronger.
    So evidence against a premise in use is weighed like the evidence for it, and nothing beneath
    an exception, an `unknown` or a rival rule is cut: there the weight is infinite.
    """

    def __init__(
        self,
        goal: Node,
        taken: Iterable[Link],
        c1: float,
        links_of: Callable[[Node], list[Link]],
        ranking_of: Callable[[Node], Ranking],
    ) -> None:
        self.weights: dict[Link, float] = {}  # of each step met
        self.used: set[Link] = set()
        self.weighed: set[Link] = set()  # rivals, which silence even if they are not used
        self._c1 = c1
        self._links_of = links_of
        self._ranking_of = ranking_of
        self._due: list[tuple[float, int, Node, int]] = []
        self._tiebreak = count()
        self._rivals_found: set[tuple[Node, object]] = set()

        for link in taken:
            self._meet(link, max(link.direction.rates))
        visited = {(goal, 0), (goal, 1)}
        while self._due:
            weight, _, node, side = heappop(self._due)
            if (node, side) in visited:
                continue
            visited.add((node, side))
            in_use = False
            for link in links_of(node):
                rate = link.direction.rates[side]
                if weight == -inf or rate or not c1:
                    in_use |= self._meet(link, inf if weight == -inf else -weight * rate)
            if in_use:
                self._want(node, 1 - side, -weight)

    def _want(self, node: Node, side: int, weight: float) -> None:
        heappush(self._due, (-weight, next(self._tiebreak), node, side))

    def _protect(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self._want(node, 0, inf)

    def _meet(self, link: Link, weight: float) -> bool:
        self.weights[link] = max(weight, self.weights.get(link, 0.0))
        if weight < self._c1 - ROUNDING_SLACK:
            return False
        self.used.add(link)
        for form, node in (*link.premises, *link.alternatives):
            for side in _SIDES_SERVED[form]:
                self._want(node, side, weight)
        self._protect(link.guards())
        if (link.head, link.direction) not in self._rivals_found:
            self._weigh_rivals(link)
        return True

    def _weigh_rivals(self, link: Link) -> None:
        node, ranking = link.head, self._ranking_of(link.head)
        self._rivals_found.add((node, link.direction))
        rivals = set(reachable(ranking.rivals(link.direction), ranking.rivals))
        found = (
            [other for other in self._links_of(node) if other.direction in rivals] if rivals else []
        )
        if found == [link]:
            return
        for other in found:
            if other not in self.weighed:
                self.weighed.add(other)
                self.weights.setdefault(other, max(other.direction.rates))
                self._protect(other.inputs())
            if link.direction in ranking.counted and other.direction in ranking.counted:
                self.used.add(other)  # they are one source
