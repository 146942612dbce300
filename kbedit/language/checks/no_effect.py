"""Warnings about statements that look as if they did something, and do not."""

import re
from collections.abc import Iterator

from kbedit.language.checks.checked_base import CheckedBase, Finding, Stated
from kbedit.language.entries.index import Role
from kbedit.language.syntax.conditions import flattened, literals
from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Override, Rule
from kbedit.language.syntax.terms import (
    Condition,
    Form,
    Literal,
    ScoreTest,
    Term,
    Variable,
    show_term,
)


def no_effect_warnings(base: CheckedBase, stated: Stated) -> Iterator[Finding]:
    yield from _never_denied(stated, base)
    yield from _never_refuted(stated, base)
    yield from _numbers_read_as_names(stated, base)
    yield from _overrides_that_never_meet(stated, base)


def _never_denied(stated: Stated, base: CheckedBase) -> Iterator[Finding]:
    """In Prolog and CLIPS, `not p` holds when p is missing. Here it needs evidence against p."""
    negations = [
        (entry, rule, part)
        for entry, rule in stated
        if isinstance(rule, Rule) and rule.conclusions
        for part in literals(flattened(rule.premises))
        if part.form is Form.FALSE and not _may_be_denied(part.atom.predicate, base)
    ]
    if negations and any(isinstance(each, Fact) and not each.positive for _, each in stated):
        # Whoever states a `not` fact knows the difference, unless that only answers an input.
        negations = [each for each in negations if each[2].atom.predicate in base.declarations]
    only_affirmed = _only_affirmed(stated, base) if negations else set()
    for entry, rule, part in negations:
        if part.atom.predicate in only_affirmed:
            cause = (
                f"`{part}` needs evidence against {show_term(part.atom.predicate)}, and nothing "
                f"gives any; to assume it false until known, write `unless {part.atom}` after "
                "the conclusion"
            )
            yield entry, Problem(rule, "warning", cause, about=str(part))


def _never_refuted(stated: Stated, base: CheckedBase) -> Iterator[Finding]:
    """A criterion that rules can only meet stays open, and can leave a full case undecided."""
    rules = [rule for _, rule in base.stating(Rule)] if base.scores else []
    tests = [p for rule in rules for p in flattened(rule.premises) if isinstance(p, ScoreTest)]
    concluded = {head.atom.predicate for rule in rules for head in rule.conclusions}
    concluded = {name for name in concluded if not _may_be_denied(name, base)}
    only_affirmed = concluded & _only_affirmed(stated, base) if tests else set()
    for entry, score in base.stating(Score):
        own = [test for test in tests if test.atom.predicate == score.head.predicate]
        for criterion in score.criteria:
            if isinstance(criterion.points, Variable):
                continue
            parts = criterion.conditions
            is_open = all(
                isinstance(p, Literal) and p.form is Form.TRUE and p.atom.predicate in only_affirmed
                for p in parts
            )
            against = "<=" if criterion.points > 0 else ">="
            test = next((each for each in own if each.operator[0] in against), None)
            if is_open and test and criterion.points:
                cause = (
                    f"nothing gives evidence against `{parts[0]}`, so where it is not met it stays "
                    f"open, and `{test}` must allow for its points; add `otherwise not {parts[0]}`"
                )
                yield entry, Problem(score, "warning", cause, about=str(parts[0]))


def _only_affirmed(stated: Stated, base: CheckedBase) -> set[str]:
    affirmed: set[str] = set()
    denied: set[str] = set()
    for _, each in stated:
        if not each.conclusions:
            denied.update(atom.predicate for atom in each.atoms())
        may_fail = _may_fail(each, base)
        for head in each.conclusions:
            (denied if may_fail or head.form is Form.FALSE else affirmed).add(head.atom.predicate)
    return affirmed - denied


def _may_be_denied(name: str, base: CheckedBase) -> bool:
    """An input may be answered no, and one value of an attribute denies the others."""
    declaration = base.declarations.get(name)
    return declaration is not None and (declaration.purpose == "input" or name in base.attributes)


def _may_fail(statement: Fact | Rule, base: CheckedBase) -> bool:
    stated, counts = statement.strength
    cited = statement.name is not None and base.enabled.linked(Role.CITES, statement.name)
    return bool(counts or cited or (stated and stated.high < 1))


def date_advice(name: Term) -> str:
    """For a name that looks like a date, but is none."""
    is_like_a_date = re.fullmatch(r"[0-9]+([-/.])\w+\1[0-9]+.*", str(name))
    return '; a date is a real day, written like "2026-03-01"' if is_like_a_date else ""


def _numbers_read_as_names(stated: Stated, base: CheckedBase) -> Iterator[Finding]:
    """`50k`, `"70"` and `７０` are names, so a rule that orders them passes them by."""
    ordered = {
        (part.atom.predicate, position): test
        for _, rule in base.stating(Rule | Score)
        for test in rule.conditions()
        if _needs_numbers(test)
        for part in literals(rule.conditions())
        for position, arg in enumerate(part.atom.args)
        if arg in test.variables() and part.atom.predicate not in base.attributes
    }
    for entry, fact in stated:
        if not ordered:
            return
        if not isinstance(fact, Fact):
            continue
        for position, arg in enumerate(fact.atom.args):
            is_doubtful = isinstance(arg, str) and arg[:1].isdigit() and not as_date(arg)
            if is_doubtful and (test := ordered.pop((fact.atom.predicate, position), None)):
                cause = f"{show_term(arg)} is a name, not a number, so `{test}` fails on it"
                cause += date_advice(arg)
                yield entry, Problem(fact, "warning", cause, about=show_term(arg))


def _needs_numbers(condition: Condition) -> bool:
    parts = anatomy(condition)
    return parts.needs_order or (
        parts.computes and any(not isinstance(v, Term) for v in parts.values)
    )


def _overrides_that_never_meet(stated: Stated, base: CheckedBase) -> Iterator[Finding]:
    spoken_of = {
        each.name: {atom.predicate for atom in [c.atom for c in each.conclusions] or each.atoms()}
        for _, each in stated
        if each.name is not None
    }
    for name, predicates in spoken_of.items():
        for entry in base.enabled.linked(Role.CITES, name):
            line = entry.statement
            if not isinstance(line, Override) or line.winner != name:
                continue
            if predicates.isdisjoint(spoken_of.get(line.loser, predicates)):
                cause = (
                    "this changes nothing, as the two conclude different things; to block a rule "
                    "altogether, give it an `unless`"
                )
                yield entry, Problem(line, "warning", cause)
