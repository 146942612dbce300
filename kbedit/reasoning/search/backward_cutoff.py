"""The cutoff c1 in backward chaining: which steps are worth taking for one goal."""

from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from itertools import count
from math import inf

from kbedit.belief.ranges import ROUNDING_SLACK
from kbedit.language.syntax.terms import Form
from kbedit.reasoning.defeat.precedence import Ranking
from kbedit.reasoning.defeat.specificity import RuleSet
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.kinds import ValueReading

_SIDES_SERVED = {Form.TRUE: (0,), Form.FALSE: (1,), Form.KNOWN: (0, 1), Form.UNKNOWN: ()}


class BackwardCutoff:
    """Walks down from the goal, heaviest path first.

    Leaving out what opposes a premise, or what could defeat a rule, would make a belief stronger.
    So evidence against a premise in use is weighed like the evidence for it, and nothing beneath
    an exception, an `unknown`, a rival rule or an attribute is cut: there the weight is infinite.
    """

    def __init__(
        self,
        goal: Node,
        taken: Iterable[GroundRule],
        c1: float,
        rules_of: Callable[[Node], list[GroundRule]],
        ranking_of: Callable[[Node], Ranking],
    ) -> None:
        self.weights: dict[GroundRule, float] = {}  # of each step met
        self.used: set[GroundRule] = set()
        self.weighed: set[GroundRule] = set()  # rivals, which defeat even if they are not used
        self._c1 = c1
        self._rules_of = rules_of
        self._ranking_of = ranking_of
        self._due: list[tuple[float, int, Node, int]] = []
        self._tiebreak = count()
        self._rivals_found: set[tuple[Node, object]] = set()
        self._rivals_weighed: dict[Node, RuleSet] = {}

        for ground in taken:
            self._meet(ground, max(ground.directed.evidence))
        visited = {(goal, 0), (goal, 1)}
        while self._due:
            weight, _, node, side = heappop(self._due)
            if (node, side) in visited:
                continue
            visited.add((node, side))
            in_use = False
            for ground in rules_of(node):
                rate = ground.directed.evidence[side]
                if weight == -inf or rate or not c1:
                    in_use |= self._meet(ground, inf if weight == -inf else -weight * rate)
            if in_use:
                self._want(node, 1 - side, -weight)

    def _want(self, node: Node, side: int, weight: float) -> None:
        heappush(self._due, (-weight, next(self._tiebreak), node, side))

    def _protect(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self._want(node, 0, inf)

    def _meet(self, ground: GroundRule, weight: float) -> bool:
        self.weights[ground] = max(weight, self.weights.get(ground, 0.0))
        if weight < self._c1 - ROUNDING_SLACK:
            return False
        self.used.add(ground)
        for form, node in (*ground.premises, *ground.alternatives):
            for side in _SIDES_SERVED[form]:
                self._want(node, side, weight)
        is_value = isinstance(ground.directed.compiled, ValueReading)
        self._protect(ground.inputs() if is_value else ground.guards())
        self._weigh_rivals(ground)
        return True

    def _weigh_rivals(self, ground: GroundRule) -> None:
        node, rule, ranking = ground.head, ground.directed, self._ranking_of(ground.head)
        is_rate = rule in ranking.rates
        if (key := (node, None if is_rate else rule)) in self._rivals_found:
            return
        self._rivals_found.add(key)
        # The rates are one source, so all are used if one is.
        pooled = [g for g in self._rules_of(node) if g.directed in ranking.rates] if is_rate else []
        if pooled == [ground] and ranking.rivals(rule) == ranking.nesting.bit[rule]:
            return
        self.used.update(pooled)
        known = self._rivals_weighed.get(node, 0)
        if not (new := ranking.all_rivals(rule, ~known)):
            return
        self._rivals_weighed[node] = known | new
        rivals = set(ranking.nesting.members(new))
        for other in (each for each in self._rules_of(node) if each.directed in rivals):
            self.weighed.add(other)
            self.weights.setdefault(other, max(other.directed.evidence))
            self._protect(other.inputs())
