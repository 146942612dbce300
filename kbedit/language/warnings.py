"""What is allowed, but is probably not what was meant."""

from collections.abc import Iterator

from kbedit.language.base import Base
from kbedit.language.diagnostics import Fix, Problem
from kbedit.language.entries import Entry
from kbedit.language.errors import REMOVE
from kbedit.language.index import Role
from kbedit.language.slips import Finding, slips_in
from kbedit.language.statements import Fact, Rule, Trial
from kbedit.language.terms import Arithmetic, Comparison, Expression, Form, Literal, show_term


def warnings_in(base: Base) -> Iterator[Finding]:
    stated = [
        (entry, entry.statement)
        for entry in base.entries
        if isinstance(entry.statement, Fact | Rule) and entry.enabled
    ]
    yield from _stated_twice(base)
    for entry, statement in stated:
        if statement.name is not None or statement.strength.counts:
            yield from ((entry, problem) for problem in _ignored_trials(statement, base))
        if isinstance(statement, Rule):
            yield from ((entry, problem) for problem in _names_as_numbers(statement))
            yield from ((entry, problem) for problem in _wildcards(statement))
    yield from _never_denied(stated, base)
    yield from slips_in(base, stated)


def _stated_twice(base: Base) -> Iterator[Finding]:
    for entries in base.enabled.repeated():
        if not isinstance(next(iter(entries)).statement, Fact | Rule):
            continue
        first, *repeats = sorted(entries, key=base.entries.line_of)
        cause = f"this is stated twice, first on {base.place(first)}; it counts once"
        for entry in repeats:
            if entry.statement is not None:
                yield entry, Problem(entry.statement, "warning", cause, (REMOVE,))


def _ignored_trials(statement: Fact | Rule, base: Base) -> Iterator[Problem]:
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


def _wildcards(rule: Rule) -> Iterator[Problem]:
    if any("_" in atom.args for atom in rule.atoms()):
        cause = "_ is the name of one individual; for any value, write a variable such as ?any"
        yield Problem(rule, "warning", cause, about="_")


def _never_denied(stated: list[tuple[Entry, Fact | Rule]], base: Base) -> Iterator[Finding]:
    """In Prolog and CLIPS, `not p` holds when p is missing. Here it needs evidence against p."""
    negations = [
        (entry, rule, part)
        for entry, rule in stated
        if isinstance(rule, Rule) and rule.conclusions
        for part in rule.premises
        if isinstance(part, Literal) and part.form is Form.FALSE
    ]
    if not negations or any(isinstance(each, Fact) and not each.positive for _, each in stated):
        return  # whoever states a `not` fact knows the difference
    affirmed: set[str] = set()
    denied: set[str] = set()
    for _, each in stated:
        if not each.conclusions:
            denied.update(atom.predicate for atom in each.atoms())
        may_fail = _may_fail(each, base)
        for head in each.conclusions:
            (denied if may_fail or head.form is Form.FALSE else affirmed).add(head.atom.predicate)
    for entry, rule, part in negations:
        if part.atom.predicate in affirmed and part.atom.predicate not in denied:
            cause = (
                f"`{part}` needs evidence against {show_term(part.atom.predicate)}, and nothing "
                f"gives any; to assume it false until known, write `unless {part.atom}` after "
                "the conclusion"
            )
            yield entry, Problem(rule, "warning", cause, about=str(part))


def _may_fail(statement: Fact | Rule, base: Base) -> bool:
    stated, counts = statement.strength
    cited = statement.name is not None and base.enabled.linked(Role.CITES, statement.name)
    return bool(counts or cited or (stated and stated.high < 1))


def _names_as_numbers(rule: Rule) -> Iterator[Problem]:
    for condition in rule.conditions():
        if isinstance(condition, Comparison):
            is_order = condition.operator not in ("=", "!=")
            for side in (condition.left, condition.right):
                for name in _names(side) if is_order or isinstance(side, Arithmetic) else ():
                    cause = f"`{condition}` never holds: {show_term(name)} is a name, not a number"
                    yield Problem(rule, "warning", cause, about=str(condition))


def _names(expression: Expression) -> list[str]:
    if isinstance(expression, Arithmetic):
        return _names(expression.left) + _names(expression.right)
    return [expression] if isinstance(expression, str) else []
