"""Rates for the values of one attribute in one class, whose lows cannot all be true."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from math import fsum

from kbedit.language.checks.checked_base import CheckedBase
from kbedit.language.entries.index import Role
from kbedit.language.syntax.canonical import canonical_key
from kbedit.language.syntax.diagnostics import Problem
from kbedit.language.syntax.statements import Case, Fact, Override, Rule, Statement, Trial
from kbedit.language.syntax.terms import Atom, Constant, Form, Literal, Term, show_term

_ROUNDING = 1e-9


def rate_errors(statement: Fact | Rule, case: Case | None, base: CheckedBase) -> Iterator[Problem]:
    """Two-sided facts about one individual are a class too, and a case's facts join the base's."""
    if not _is_rate_of_a_value(statement, base):
        return
    name = statement.conclusions[0].atom.predicate
    own = case.statements if case else ()
    key = "lows", name, isinstance(statement, Rule), id(case)
    if key not in base.memo:
        if isinstance(statement, Rule):
            others = list(base.enabled.statements(Role.MENTIONS, name))
        else:
            others = base.two_sided_facts.get(name, [])
        base.memo[key] = _sums([*others, *own], name, base)
    total = base.memo[key].get(_class_of(statement), 0)
    if total > 1 + _ROUNDING:
        kind = "rates for this class" if isinstance(statement, Rule) else "facts about it"
        cause = (
            f"{show_term(name)} has one value, but the lows of the {kind} sum to "
            f"{total:.6g}; they may sum to 1 at most"
        )
        yield Problem(statement, "error", cause, about=str(statement.conclusions[0].atom))


def _is_rate_of_a_value(statement: Fact | Rule, base: CheckedBase) -> bool:
    if len(statement.conclusions) != 1 or not statement.strength.is_rate:
        return False
    name, args = statement.conclusions[0].atom
    if not (name in base.attributes and args and isinstance(args[-1], Constant)):
        return False
    if isinstance(statement, Rule) and base.settings.combine != "classes":
        return False
    return not any(isinstance(each, Override) for each in _citing(statement, base))


def _citing(statement: Fact | Rule, base: CheckedBase) -> list[Statement | None]:
    entries = base.enabled.linked(Role.CITES, statement.name) if statement.name else ()
    return [entry.statement for entry in entries]


def _class_of(statement: Fact | Rule) -> Hashable:
    name, args = statement.conclusions[0].atom
    subject = Atom(name, args[:-1])
    if isinstance(statement, Fact):
        return subject
    bare = Rule(statement.premises, (Literal(subject),), statement.exceptions)
    return canonical_key(bare), statement.is_otherwise


def _sums(statements: Iterable[Statement], name: str, base: CheckedBase) -> dict[Hashable, float]:
    lows: defaultdict[Hashable, dict[Term, float]] = defaultdict(dict)
    for each in statements:
        if isinstance(each, Fact | Rule) and _is_rate_of_a_value(each, base):
            head = each.conclusions[0].atom
            if head.predicate == name:
                by_value = lows[_class_of(each)]
                # Two studies of one value give their cover.
                by_value[head.args[-1]] = min(_low(each, base), by_value.get(head.args[-1], 1))
    return {key: fsum(by_value.values()) for key, by_value in lows.items()}


def _low(statement: Fact | Rule, base: CheckedBase) -> float:
    outcomes = [each.success for each in _citing(statement, base) if isinstance(each, Trial)]
    successes, trials = statement.strength.counts or (0, 0)
    chance = statement.strength.range_after(
        successes + sum(outcomes), trials + len(outcomes), base.settings.g, base.settings.method
    )
    return chance.low if statement.conclusions[0].form is Form.TRUE else 1 - chance.high
