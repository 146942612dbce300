"""What is allowed, but is probably not what was meant."""

from collections.abc import Iterator
from dataclasses import replace

from kbedit.language.checks.checked_base import CheckedBase, Finding, Stated
from kbedit.language.checks.errors import REMOVE
from kbedit.language.checks.name_warnings import name_warnings
from kbedit.language.checks.no_effect import date_advice, no_effect_warnings
from kbedit.language.entries.index import Role
from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Case, Fact, Rule, Trial
from kbedit.language.syntax.terms import Condition, Term, show_term, terms_in


def warnings_in(base: CheckedBase) -> Iterator[Finding]:
    stated: Stated = [
        (entry, entry.statement)
        for entry in base.entries
        if isinstance(entry.statement, Fact | Rule) and entry.enabled
    ]
    for entry, case in base.stating(Case):
        stated += [(entry, part) for part in case.statements if isinstance(part, Fact)]
    for entry, score in base.stating(Score):
        yield from ((entry, problem) for problem in (*_misused_names(score), *_wildcards(score)))
    yield from _stated_twice(base)
    for entry, statement in stated:
        if statement.name is not None or statement.strength.counts:
            case = entry.statement if isinstance(entry.statement, Case) else None
            yield from ((entry, replace(p, within=case)) for p in _ignored_trials(statement, base))
        if isinstance(statement, Rule):
            yield from ((entry, problem) for problem in _misused_names(statement))
            yield from ((entry, problem) for problem in _wildcards(statement))
    yield from no_effect_warnings(base, stated)
    yield from name_warnings(base, stated)


def _stated_twice(base: CheckedBase) -> Iterator[Finding]:
    for entries in base.enabled.repeated():
        if not isinstance(next(iter(entries)).statement, Fact | Rule):
            continue
        first, *repeats = sorted(entries, key=base.entries.line_of)
        cause = f"this is stated twice, first on {base.place(first)}; it counts once"
        for entry in repeats:
            if entry.statement is not None:
                yield entry, Problem(entry.statement, "warning", cause, (REMOVE,))


def _ignored_trials(statement: Fact | Rule, base: CheckedBase) -> Iterator[Problem]:
    strength = statement.strength
    if not strength.is_certain:
        return
    cited = () if statement.name is None else base.enabled.linked(Role.CITES, statement.name)
    outcomes = [entry.statement.success for entry in cited if isinstance(entry.statement, Trial)]
    if isinstance(statement, Rule) and statement.derivations:
        if outcomes:
            cause = "this rule takes its strength from its parents, so its trials change nothing"
            yield Problem(statement, "warning", cause)
        return
    successes, trials = strength.counts or (0, 0)
    successes, trials = successes + sum(outcomes), trials + len(outcomes)
    against = successes if strength.stated == (0, 0) else trials - successes
    if against:
        kind = "rule" if isinstance(statement, Rule) else "fact"
        cause = (
            f"this {kind} is certain, yet it failed in {against} of {trials} trials; "
            f"trials move only a {kind} that is counted or has a range"
        )
        fix = Fix("Make it counted", str(statement.with_strength(strength.counted())))
        yield Problem(statement, "warning", cause, (fix,))


def _wildcards(rule: Rule | Score) -> Iterator[Problem]:
    if any("_" in atom.args for atom in rule.atoms()):
        cause = "_ is the name of one individual; for any value, write a variable such as ?any"
        yield Problem(rule, "warning", cause, about="_")


def _misused_names(rule: Rule | Score) -> Iterator[Problem]:
    for condition in rule.conditions():
        for name in names_as_numbers(condition):
            cause = f"`{condition}` never holds: {show_term(name)} is a name, not a number"
            yield Problem(rule, "warning", cause + date_advice(name), about=str(condition))


def names_as_numbers(condition: Condition) -> list[str]:
    """Return the names that are written where the condition needs a number or a date."""
    parts = anatomy(condition)
    values = (each for each in parts.values if parts.needs_order or not isinstance(each, Term))
    terms = (term for value in values for term in terms_in(value))
    return [term for term in terms if isinstance(term, str) and not as_date(term)]
