"""The cutoff c1 in forward chaining: small changes are held back until they add up."""

from kbedit.belief.ranges import ROUNDING_SLACK
from kbedit.language.syntax.terms import Signature, signature
from kbedit.reasoning.defeat.active_rules import ActiveRules, Contributions
from kbedit.reasoning.defeat.precedence import Precedence
from kbedit.reasoning.grounding.relations import Instance, Node
from kbedit.reasoning.program.rulebook import Rulebook

_NOTHING = (0.0, 0.0)


def uncuttable(rulebook: Rulebook, precedence: Precedence) -> set[Signature]:
    """The predicates for which leaving evidence out could make some belief stronger."""
    guards = [literal.atom for directed in rulebook.directed_rules for literal in directed.guards()]
    prioritised = {priority.winner for priority in rulebook.priorities}
    for directed_rules in list(rulebook.strata.concluding.values()):
        ranking = precedence.ranking(frozenset(directed_rules))
        rivals = {d for d in directed_rules if d.compiled.name in prioritised}
        rivals.update(ranking.winners())
        if len(ranking.rates) > 1:
            rivals.update(ranking.rates)
        guards += (atom for rival in rivals for atom in rival.reads())
    # A score shows what is sure, and one criterion held back could hide that.
    guards += (atom for score in rulebook.helpers.scores.values() for atom in score.criteria)
    # Less evidence for one value of an attribute is more for its rivals.
    return rulebook.strata.beneath(
        [*map(signature, guards), *rulebook.attributes.held, *rulebook.links.linked]
    )


class ForwardCutoff:
    """Stores the contribution that each instance last made."""

    def __init__(self, c1: float, protected: set[Signature]) -> None:
        self.c1 = c1
        self.protected = protected
        # None stands for a rule that was defeated.
        self._stored: dict[Node, dict[Instance | None, tuple[float, float] | None]] = {}

    def stored(self, node: Node) -> Contributions:
        return {key: made for key, made in self._stored.get(node, {}).items() if made}

    def forget(self, node: Node) -> None:
        self._stored.pop(node, None)

    def hold(self, node: Node, active: ActiveRules, contributions: Contributions) -> bool:
        if node.signature in self.protected:
            return False
        stored = self._stored.get(node, {})
        stated = (g.instance for g in active.firing if g.directed.compiled.rule is None)
        facts = {None if fact in active.pooled else fact for fact in stated}
        held = False
        for key, new in contributions.items():
            old = stored.get(key, _NOTHING)
            # A certainty that no longer holds is never left standing.
            if key in facts or old is None or new in (old, _NOTHING) or 1 in old:
                continue
            if abs(new[0] - old[0]) + abs(new[1] - old[1]) < self.c1 - ROUNDING_SLACK:
                contributions[key] = old
                held = True
        defeated = (g.instance for g in active.live if g.directed in active.defeated)
        self._stored[node] = {**dict.fromkeys(defeated), **contributions}
        return held
