"""An `otherwise` that waits for a rule which no answer could rule out."""

from collections.abc import Iterator

from kbedit.conditions.scores import Refutation
from kbedit.language.syntax.conditions import binders, flattened, literals
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.terms import Form, Literal, show_term
from kbedit.reasoning.program.otherwise import Blocker, RulingOut
from kbedit.reasoning.program.rulebook import Rulebook


def endless_waits(rulebook: Rulebook) -> Iterator[Problem]:
    ruling_out = rulebook.helpers.ruling_out
    exhaustible = _exhaustible(ruling_out)
    told: set[object] = set()
    for own in sorted(ruling_out.statements, key=lambda each: each.order):
        [premise] = literals(own.premises)
        for blocker in ruling_out.blockers[premise.atom.predicate]:
            rule = blocker.rule.statement()
            if rule not in told and not _is_possible(blocker.refutation, ruling_out, exhaustible):
                told.add(rule)
                cause = (
                    f"no answer could rule this rule out, so `{own.statement()}` never holds where "
                    f"it might apply: {_reason(blocker, rulebook)}"
                )
                yield Problem(rule, "warning", cause)


def _exhaustible(ruling_out: RulingOut) -> set[str]:
    """Return the targets whose rules can each be ruled out, by their helper predicates."""
    found: set[str] = set()
    while more := [
        name
        for name, blockers in ruling_out.blockers.items()
        if name not in found
        and all(_is_possible(each.refutation, ruling_out, found) for each in blockers)
    ]:
        found.update(more)
    return found


def _is_possible(refutation: Refutation, ruling_out: RulingOut, exhaustible: set[str]) -> bool:
    def may_hold(literal: Literal) -> bool:
        if literal.atom.predicate in ruling_out.blockers:
            return literal.atom.predicate in exhaustible
        return literal.form is Form.UNKNOWN or ruling_out.may_hold(literal)

    return any(all(map(may_hold, literals(way))) for way in refutation.ways) or any(
        sum(_is_possible(each, ruling_out, exhaustible) for each in options) >= count
        for count, options in refutation.counts
    )


def _reason(blocker: Blocker, rulebook: Rulebook) -> str:
    subjects = set(blocker.rule.head.variables())
    for atom, _ in binders(flattened(blocker.rule.premises)):
        is_attribute = (atom.predicate, len(atom.args)) in rulebook.attributes.domains
        others = [v for v in atom.args[: -1 if is_attribute else None] if v in atom.variables()]
        if others := [each for each in others if each not in subjects]:
            return (
                f"`{atom}` could always turn out to hold of another {others[0]}; if "
                f"{show_term(atom.predicate)} has only one value, declare its values, or else give "
                "the rule an `unless`"
            )
    return "what it needs can be neither denied nor run out of rules, as on a loop"
