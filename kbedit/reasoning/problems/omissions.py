"""A base rate or a declaration for want of which a belief stays open."""

from collections.abc import Collection, Iterator

from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.terms import (
    Constant,
    Form,
    show_term,
    signature,
)
from kbedit.reasoning.program.base_rates import is_base_rate, untried_base_rates
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.helper_rules import HelperRule
from kbedit.reasoning.program.rulebook import Rulebook


def missing_base_rates(rates: Collection[DirectedRule], rulebook: Rulebook) -> Iterator[Problem]:
    """One for each conclusion, given the rates that a cover joins with other classes."""
    ordered = sorted(rates, key=lambda rate: rate.order, reverse=True)
    for predicate, rate in sorted({signature(rate.head): rate for rate in ordered}.items()):
        rule = rate.members[0].compiled.stated[0].directed_rules[0].statement()
        head = rule.conclusions[0].atom
        cause = (
            f"several rates for {show_term(head.predicate)} apply at once, but with no base rate "
            "nobody can tell which way each points, so the belief only covers their ranges"
        )
        rules = [m for each in rulebook.strata.concluding[predicate] for m in each.members]
        if untried := [each for each in rules if is_base_rate(each) and not any(each.evidence)]:
            cause = cause.replace("with no base rate", "until this one has trials or a range")
            yield Problem(min(untried, key=lambda d: d.order).statement(), "warning", cause)
            continue
        values: list[Constant] = []
        if rate.attribute:
            rated = sorted({r.value for r in rules if isinstance(r.value, Constant)}, key=repr)
            values = [*rulebook.attributes.domains[rate.attribute].values, *rated]
        lines = [*untried_base_rates(head, dict.fromkeys(values)), rule]
        yield Problem(rule, "warning", cause, (Fix("Add a base rate", "\n".join(map(str, lines))),))


def irrefutable_criteria(rulebook: Rulebook) -> Iterator[Problem]:
    """Those that some rule needs refuted, which no known value can do until it is declared."""
    helpers = (directed.compiled for directed in rulebook.helpers.directed_rules)
    tallies = (each.tally for each in helpers if isinstance(each, HelperRule) and each.tally)
    needed = {term.atom for tally in tallies for term in tally.terms if term.form is Form.FALSE}
    for score in rulebook.helpers.scores.values():
        readings = (score.undeclared_reading(each) for each in score.criteria if each in needed)
        for atom in dict.fromkeys(filter(None, readings)):
            declared = atom.with_value("number")
            cause = (
                f"someone may have several values of {show_term(atom.predicate)}, so one that "
                f"fails its test leaves the criterion open; if there is only one, declare it, as "
                f"in `input {declared}`"
            )
            yield Problem(score.score, "warning", cause)
