"""Loops that run through an exception, `unknown` or an override."""

from collections.abc import Iterable, Iterator

from kbedit.language.syntax.diagnostics import Problem
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.grounding.ground_rules import GroundRule, Subnetwork
from kbedit.reasoning.grounding.ground_tallies import GroundTally
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.problems.wording import called, can_conflict, written
from kbedit.reasoning.program.compiled_rules import is_helper


def guarded_loop(ground: GroundRule, subnetwork: Subnetwork) -> Problem:
    guards = [node for node in ground.guards() if node in subnetwork]
    in_exception = any(node is guards[0] for readings in ground.exceptions for _, node in readings)
    through = "an exception" if in_exception else "`unknown`"
    if isinstance(ground, GroundTally):
        through = "a count that can be reached in too many ways"
    cause = f"a loop runs through {through}: {_way_round(ground, guards, subnetwork)}"
    if ground.head in guards:
        cause += "; for a default, leave this condition out and give a range such as [0.9, 1]"
    return Problem(written(ground.directed.compiled), "error", cause)


def lost_overrides(active: ActiveRules, subnetwork: Subnetwork) -> Iterator[Problem]:
    """For a node in a loop: the overrides that would have to be decided inside it."""
    circular = {g.directed: g for g in active.live if g.instance in active.circular}
    for loser in dict.fromkeys(ground.directed for ground in active.live):
        for winner, ground in circular.items():
            if (why := active.ranking.cause(winner, loser)) is None:
                continue
            pair = f"{called(winner.compiled)} overrides {called(loser.compiled)}"
            if why == "overrides":
                way = _way_round(
                    ground, filter(subnetwork.__contains__, ground.inputs()), subnetwork
                )
                yield Problem(
                    ground.directed.statement(), "error", f"a loop runs through {pair}: {way}"
                )
            elif can_conflict(winner, loser):
                cause = (
                    f"{called(winner.compiled)} would override {called(loser.compiled)}, but its "
                    "premises depend on its conclusion, so the two are combined instead"
                )
                yield Problem(ground.directed.statement(), "warning", cause)


def _way_round(ground: GroundRule, starts: Iterable[Node], subnetwork: Subnetwork) -> str:
    """The shortest loop from the rule's head through one of the starts and back."""
    came_from = dict.fromkeys(starts, ground.head)
    due = list(came_from)
    for node in due:
        if ground.head in came_from:
            break
        for other in (n for k in subnetwork[node] for n in k.inputs() if n in subnetwork):
            if other not in came_from:
                came_from[other] = node
                due.append(other)
    path = [ground.head, came_from[ground.head]]
    while path[-1] is not ground.head:
        path.append(came_from[path[-1]])
    shown = [str(node.atom) for node in reversed(path[1:]) if not is_helper(node.signature[0])]
    shown = shown or ["a score"]
    first, *others = (*shown, shown[0])
    return f"{first} depends on {', which depends on '.join(others)}"
