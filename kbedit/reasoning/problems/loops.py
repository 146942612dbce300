"""Loops that run through an exception, `unknown`, the test of a tag or an override."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.grounding.ground_rules import GroundRule, GroundTag, Subnetwork
from kbedit.reasoning.grounding.ground_tallies import GroundTally
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.problems.wording import called, can_conflict, written
from kbedit.reasoning.program.compiled_rules import is_helper, named_predicate
from kbedit.reasoning.program.helper_rules import HelperRule
from kbedit.reasoning.program.kinds import ValueReading


def guarded_loop(ground: GroundRule, subnetwork: Subnetwork) -> Problem:
    guards = [node for node in ground.guards() if node in subnetwork]
    if isinstance(ground, GroundTag):
        path = _path(guards[0], ground.head, subnetwork)
        return _tag_loop(ground, path, subnetwork, "which itself depends on the test")
    in_exception = any(node is guards[0] for readings in ground.exceptions for _, node in readings)
    through = "an exception" if in_exception else "`unknown`"
    if isinstance(ground, GroundTally):
        through = "a count that can be reached in too many ways"
    cause = f"a loop runs through {through}: {_way_round(ground, guards, subnetwork)}"
    if ground.head in guards:
        cause += "; for a default, leave this condition out and give a range such as [0.9, 1]"
    return Problem(written(ground.directed.compiled), "error", cause)


def loop_through_a_sign(ground: GroundTag, sign: Node, subnetwork: Subnetwork) -> Problem:
    """For a test on which a stated sign rests, if that sign flows back to the atom tested."""
    why = f"which is moved by the sign {_shown(sign)}, and that depends on the test"
    return _tag_loop(ground, _path(sign, ground.head, subnetwork), subnetwork, why)


def _tag_loop(ground: GroundTag, path: list[Node], subnetwork: Subnetwork, why: str) -> Problem:
    """`path` leads to the test from what depends on it."""
    steps = (
        next(each for each in subnetwork[reader] if read in each.inputs()).directed.compiled
        for reader, read in pairwise(path)
    )
    stated = [each for each in steps if not isinstance(each, ValueReading)]
    rules = [each for each in stated if not isinstance(each, HelperRule)] or stated
    test = substitute(ground.test, ground.bindings)
    names = ", ".join(dict.fromkeys(called(each.stated[0]) for each in reversed(rules)))
    cause = (
        f"a loop runs through the test `{test}`. It needs the finished belief in "
        f"{_shown(ground.premises[0][1])}, {why} by way of {names}; conclude something else from it"
    )
    return Problem(written(rules[-1]), "error", cause)


def _shown(node: Node) -> Atom:
    return Atom(named_predicate(node.signature[0]), node.args)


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
    path = min((_path(start, ground.head, subnetwork) for start in starts), key=len)
    shown = [str(n.atom) for n in (ground.head, *path[:-1]) if not is_helper(n.signature[0])]
    shown = shown or ["a score"]
    first, *others = (*shown, shown[0])
    return f"{first} depends on {', which depends on '.join(others)}"


def _path(start: Node, end: Node, subnetwork: Subnetwork) -> list[Node]:
    """Return the shortest chain from start to end in which each node reads the next."""
    came_from = {start: start}
    due = [start]
    for node in due:
        if end in came_from:
            break
        for other in (n for k in subnetwork[node] for n in k.inputs() if n in subnetwork):
            if other not in came_from:
                came_from[other] = node
                due.append(other)
    path = [end]
    while path[-1] is not start:
        path.append(came_from[path[-1]])
    return path[::-1]
