"""An atom that is certainly true and certainly false."""

from dataclasses import replace
from itertools import islice

from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.terms import (
    show_term,
)
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.defeat.precedence import Precedence
from kbedit.reasoning.grounding.ground_rules import GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.problems.wording import can_conflict, default_fix
from kbedit.reasoning.program.kinds import PlainRule


def contradiction(node: Node, active: ActiveRules, precedence: Precedence) -> list[Problem]:
    """It is placed on the rule that had best be a default, or on two if that cannot be told."""

    def strongest(side: int) -> list[GroundRule]:
        best = max(ground.directed.evidence[side] for ground in active.firing)
        return [ground for ground in active.firing if ground.directed.evidence[side] == best]

    def listed(ground_rules: list[GroundRule]) -> str:
        texts = {f"`{ground.statement}`": None for ground in ground_rules}
        return " and ".join(islice(texts, 3))

    if attribute := active.all_rules[0].directed.attribute:
        sure = [g for g in active.firing if 1 in g.directed.evidence] or active.firing
        about = f" of {', '.join(map(show_term, node.args))}" if node.args else ""
        cause = (
            f"{show_term(attribute[0])}{about} is a contradiction: it has one value, "
            f"and none agrees with {listed(sure)}"
        )
        return [
            Problem(sure[-1].directed.statement(node.atom), "warning", cause, atom=sure[-1].atom)
        ]
    in_favour, against = strongest(0), strongest(1)
    cause = (
        f"{node.atom} is a contradiction: it is certain by {listed(in_favour)} "
        f"and certainly false by {listed(against)}"
    )
    problem = Problem(against[0].directed.statement(node.atom), "warning", cause, atom=node.atom)
    sides = [
        [ground.directed for ground in side if isinstance(ground.directed.compiled, PlainRule)]
        for side in (in_favour, against)
    ]
    sides = [[rule for rule in side if rule.compiled.strength.is_certain] for side in sides]
    pairs = precedence.specificity.narrower_pairs({*sides[0], *sides[1]})
    general = {general for specific, general in pairs if can_conflict(specific, general)}
    rules = [rule for side in sides for rule in side if rule in general][:1]
    rules = rules or [side[0] for side in sides if side]
    title = "Make the general one" if len(rules) == 1 else "Make the {} rule"
    ways = ((rule, "supporting" if rule in sides[0] else "opposing") for rule in rules)
    return [
        replace(problem, statement=rule.statement(), fixes=(default_fix(rule, title.format(way)),))
        for rule, way in ways
    ] or [problem]
