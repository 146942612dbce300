"""Rules that are too large to reason with."""

from collections.abc import Iterator

from kbedit.language.syntax.conditions import has_options
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.terms import signature
from kbedit.limits import MAX_INSTANCES
from kbedit.reasoning.problems.wording import written
from kbedit.reasoning.program.compiled_rules import CompiledRule, DirectedRule
from kbedit.reasoning.program.kinds import MOST_WAYS_DENIED, Constraint, ValueReading
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.walks import reachable


def too_many_instances(compiled: CompiledRule, rulebook: Rulebook) -> Problem:
    if isinstance(compiled, ValueReading):
        declared = (each for each in rulebook.others if isinstance(each, Declaration))
        cause = (
            f"these values, for everyone, take the base past the limit of {MAX_INSTANCES:,} "
            "ground instances; list fewer, and end the list with `...`"
        )
        return Problem(
            next(d for d in declared if d.signature == compiled.attribute), "error", cause
        )
    past = f"takes the base past the limit of {MAX_INSTANCES:,} ground instances"
    if any(map(_joins_everything, compiled.directed_rules)):
        cause = (
            f"this rule has premises that share no variable, and matching each with each {past}; "
            "add a premise that ties them together"
        )
    elif any(_is_recursive(directed, rulebook) for directed in compiled.directed_rules):
        cause = (
            f"this rule builds on its own conclusions, and following every chain of them {past}; "
            "start the chains only from the individuals that matter"
        )
    else:
        cause = f"this rule matches in so many ways that it {past}; add a premise that narrows it"
    return Problem(written(compiled), "error", cause)


def _joins_everything(directed: DirectedRule) -> bool:
    groups = [set(atom.variables()) for atom in directed.joined if atom.variables()]

    def tied_to(number: int) -> list[int]:
        return [other for other, group in enumerate(groups) if group & groups[number]]

    return bool(groups) and len(reachable([0], tied_to)) < len(groups)


def _is_recursive(directed: DirectedRule, rulebook: Rulebook) -> bool:
    """The strata no longer hold a rule that was refused, so they cannot simply be asked."""
    return signature(directed.head) in rulebook.strata.beneath(map(signature, directed.joined))


def overlong_constraints(rulebook: Rulebook) -> Iterator[Problem]:
    for compiled in rulebook.rules.values():
        conjunctions = compiled.conjunctions if isinstance(compiled, Constraint) else ()
        if any(has_options(part) for each in conjunctions for part in each):
            cause = (
                f"these alternatives can be met in over {MOST_WAYS_DENIED:,} ways, too many to "
                "rule out; conclude a name from them, and rule that out"
            )
            yield Problem(compiled.rule, "error", cause)
