"""Priorities in a cycle, and automatic overrides that were probably not meant."""

from collections import defaultdict
from collections.abc import Container, Iterator

from kbedit.language.syntax.diagnostics import Problem
from kbedit.reasoning.defeat.precedence import Precedence
from kbedit.reasoning.problems.wording import called, can_conflict, default_fix
from kbedit.reasoning.program.implicit_rules import implicit_rate
from kbedit.reasoning.program.kinds import PlainRule
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.walks import components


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
    for directed_rules in list(rulebook.strata.concluding.values()):
        plain = (each for each in directed_rules if isinstance(each.compiled, PlainRule))
        rules = [each for each in plain if not implicit_rate(each)]
        if len({rule.compiled.strength.is_certain for rule in rules}) == 2:
            for specific, general in precedence.specificity.narrower_pairs(rules):
                names = specific.compiled.name, general.compiled.name
                if (
                    general.compiled.strength.is_certain
                    and not specific.compiled.strength.is_certain
                    and can_conflict(specific, general)
                    and stated.isdisjoint([names, names[::-1]])
                ):
                    cause = (
                        f"this rule is certain, so it overrides the more specific "
                        f"{called(specific.compiled)}, which disagrees; if it is a default, give "
                        "it a range such as [0.9, 1]"
                    )
                    fix = default_fix(general, "Make it")
                    yield Problem(general.statement(), "warning", cause, (fix,))
        if any(rule.compiled.name in prioritised for rule in rules):
            for winner, loser in precedence.ranking(frozenset(rules)).dropped:
                if (
                    can_conflict(winner, loser)
                    and (loser.compiled.name, winner.compiled.name) not in stated
                ):
                    cause = (
                        f"this rule would override {called(loser.compiled)}, but that would "
                        "close a cycle with the stated priorities, so it does not"
                    )
                    yield Problem(winner.statement(), "warning", cause)
