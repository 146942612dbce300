"""The problems that only reasoning can find, in words."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import islice

from kbedit.belief.ranges import Range
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.statements import Strength
from kbedit.language.syntax.terms import show_term
from kbedit.limits import MAX_INSTANCES
from kbedit.reasoning.defeat.active_rules import Hearing
from kbedit.reasoning.defeat.ground_rules import Link
from kbedit.reasoning.defeat.precedence import Precedence
from kbedit.reasoning.evaluation.cycles import Wiring
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.compiled_rules import Direction, Law
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.walks import components


def _called(law: Law) -> str:
    return f"`{law.text}`" if law.name is None else show_term(law.name)


def _can_conflict(first: Direction, second: Direction) -> bool:
    (c1, d1), (c2, d2) = first.rates, second.rates
    return bool(c1 * d2 or d1 * c2)


def _way_round(link: Link, starts: Iterable[Node], wiring: Wiring) -> str:
    """The shortest loop from the link's head through one of the starts and back."""
    came_from = dict.fromkeys(starts, link.head)
    due = list(came_from)
    for node in due:
        if link.head in came_from:
            break
        for other in (n for k in wiring[node] for n in k.inputs() if n in wiring):
            if other not in came_from:
                came_from[other] = node
                due.append(other)
    path = [link.head, came_from[link.head]]
    while path[-1] is not link.head:
        path.append(came_from[path[-1]])
    first, *others = (str(node.atom) for node in reversed(path))
    return f"{first} depends on {', which depends on '.join(others)}"


def guarded_loop(link: Link, wiring: Wiring) -> Problem:
    guards = [node for node in link.guards() if node in wiring]
    in_exception = any(node is guards[0] for readings in link.exceptions for _, node in readings)
    through = "an exception" if in_exception else "`unknown`"
    cause = f"a loop runs through {through}: {_way_round(link, guards, wiring)}"
    if link.head in guards:
        cause += "; for a default, leave this condition out and give a range such as [0.9, 1]"
    return Problem(link.direction.statement(), "error", cause)


def lost_overrides(hearing: Hearing, wiring: Wiring) -> Iterator[Problem]:
    """For a node in a loop: the overrides that would have to be decided inside it."""
    circular = {link.direction: link for link in sorted(hearing.circular, key=Link.order)}
    for loser in hearing.live:
        for winner, ground in hearing.ranking.overriders.get(loser, {}).items():
            if (link := circular.get(winner)) is None:
                continue
            pair = f"{_called(winner.law)} overrides {_called(loser.law)}"
            if ground == "overrides":
                way = _way_round(link, filter(wiring.__contains__, link.inputs()), wiring)
                yield Problem(
                    link.direction.statement(), "error", f"a loop runs through {pair}: {way}"
                )
            elif _can_conflict(winner, loser):
                cause = (
                    f"{_called(winner.law)} would override {_called(loser.law)}, but its premises "
                    "depend on its conclusion, so the two are combined instead"
                )
                yield Problem(link.direction.statement(), "warning", cause)


def contradiction(node: Node, hearing: Hearing) -> Problem:
    def strongest(side: int) -> list[Link]:
        best = max(link.direction.rates[side] for link in hearing.speakers)
        return [link for link in hearing.speakers if link.direction.rates[side] == best]

    def listed(links: list[Link]) -> str:
        texts = {f"`{link.statement}`": None for link in links}
        return " and ".join(islice(texts, 3))

    in_favour, against = strongest(0), strongest(1)
    cause = (
        f"{node.atom} is a contradiction: it is certain by {listed(in_favour)} "
        f"and certainly false by {listed(against)}"
    )
    return Problem(against[0].direction.statement(node.atom), "warning", cause)


def too_many_instances(law: Law) -> Problem:
    cause = (
        f"this rule's join takes the base past the limit of {MAX_INSTANCES:,} ground instances; "
        "look for premises that share no variable, or add one that narrows them"
    )
    return Problem(law.directions[0].statement(), "error", cause)


def priority_cycles(rulebook: Rulebook) -> Iterator[Problem]:
    losers = defaultdict(list)
    for priority in rulebook.priorities:
        losers[priority.winner].append(priority.loser)
    for names in components(list(losers), losers.__getitem__):
        members: Container[str] = set(names)
        if len(names) > 1 or names[0] in losers[names[0]]:
            cycle = [p for p in rulebook.priorities if p.winner in members and p.loser in members]
            cause = f"these priorities form a cycle: {', '.join(map(str, cycle))}"
            yield Problem(cycle[0], "error", cause)


def suspect_overrides(rulebook: Rulebook, precedence: Precedence) -> Iterator[Problem]:
    """Automatic overrides that are dropped, or that are probably not what was meant."""
    if rulebook.settings.combine != "classes":
        return
    stated = {(priority.winner, priority.loser) for priority in rulebook.priorities}
    prioritised = {name for pair in stated for name in pair}
    for directions in list(rulebook.strata.concluding.values()):
        rules = [direction for direction in directions if direction.law.is_ranked]
        if len({rule.law.strength.is_certain for rule in rules}) == 2:
            for specific, general in precedence.specificity.narrower_pairs(rules):
                names = specific.law.name, general.law.name
                if (
                    general.law.strength.is_certain
                    and not specific.law.strength.is_certain
                    and _can_conflict(specific, general)
                    and stated.isdisjoint([names, names[::-1]])
                ):
                    cause = (
                        f"this rule is certain, so it overrides the more specific "
                        f"{_called(specific.law)}, which disagrees; if it is a default, give it a "
                        "range such as [0.9, 1]"
                    )
                    default = general.statement().with_strength(Strength(Range(0.9, 1)))
                    fix = Fix("Make it a default: [0.9, 1]", str(default))
                    yield Problem(general.statement(), "warning", cause, (fix,))
        if any(rule.law.name in prioritised for rule in rules):
            for winner, loser in precedence.ranking(frozenset(rules)).dropped:
                if _can_conflict(winner, loser) and (loser.law.name, winner.law.name) not in stated:
                    cause = (
                        f"this rule would override {_called(loser.law)}, but that would close a "
                        "cycle with the stated priorities, so it does not"
                    )
                    yield Problem(winner.statement(), "warning", cause)


def one_for_each_statement(problems: Iterable[Problem]) -> list[Problem]:
    found: dict[object, Problem] = {}
    for problem in problems:
        found.setdefault((problem.statement, problem.severity), problem)
    return list(found.values())
