"""Offers the line that a rest was worked out as, where somebody's belief is the wider for it."""

from collections.abc import Iterator

from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import show_conditions, signature
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.pacing import paced
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.implicit_rules import ImplicitRate, Rest
from kbedit.reasoning.program.rulebook import Rulebook


def subtracted_lines(rulebook: Rulebook, network: GroundNetwork) -> Iterator[Problem]:
    """Yield a hint for each rest that holds of someone. Only its author knows if it is right."""
    offers = {rule: lines for rule in rulebook.implicit.directed_rules if (lines := _lines(rule))}
    for rule in _in_use(set(offers), network):
        rest = rule.members[0].compiled.rule
        assert isinstance(rest, Rest)
        lines, line = offers[rule], rest.siblings[0]
        more = ", and so for each value" * (len(lines) > 1)
        cause = (
            f"no rate is written for `{show_conditions(rest.premises)}`, so it is found by "
            f"subtraction and kept wide; if the counts are all of one table, `{lines[0]}` "
            f"narrows it{more}"
        )
        fix = Fix("They are of one table: add it", "\n".join(map(str, [line, *lines])))
        yield Problem(line, "hint", cause, (fix,))


def _lines(rule: DirectedRule) -> list[Rule]:
    rates = (member.compiled for member in rule.members if any(member.evidence))
    lines = [each.subtracted_line() if isinstance(each, ImplicitRate) else None for each in rates]
    return list(filter(None, lines)) if all(lines) else []


def _in_use(rules: set[DirectedRule], network: GroundNetwork) -> list[DirectedRule]:
    found = set()
    for predicate in {signature(rule.head) for rule in rules}:
        for node in paced(network.relations[predicate].nodes.values(), network.tick):
            for instance in node.supports:
                if (rule := instance[0]) in rules and rule not in found:
                    premises = zip(rule.binders, instance[1:], strict=False)
                    if all(chance(literal.form, read.belief) for literal, read in premises):
                        found.add(rule)
    return sorted(found, key=lambda rule: rule.order)
