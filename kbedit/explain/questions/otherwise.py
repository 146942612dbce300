"""The questions whose answers could bring an `otherwise` into force."""

from kbedit.explain.questions.matching import Match, Matcher, fitting
from kbedit.explain.questions.prospects import (
    ANY,
    NO_TOPICS,
    Search,
    Topics,
    as_pattern,
    as_query,
    needs_of,
)
from kbedit.language.syntax.conditions import flattened, literals, variables_in
from kbedit.language.syntax.terms import Atom, Conditions, Form, Literal, signature

_Rule = tuple[Atom, Conditions, tuple[Conditions, ...]]
_MOST_PREMISES = 100  # that are followed to see if they have lapsed, since that takes recursion


def ruling_out(matcher: Matcher, pattern: Atom) -> Search[Topics]:
    """Return the topics that could rule out a rule for the pattern, or for one of its premises.

    A rule that can no longer apply may still have to be refuted, so the joins are lenient.
    """
    vocabulary, needs = matcher.questionnaire.vocabulary, NO_TOPICS
    waiting, seen = [pattern], {pattern}
    # Not every premise can lapse, so that is relied on only once the reasoner has decided.
    beliefs = map(matcher.reasoner.belief, matcher.reasoner.matching(as_query(pattern)))
    is_decided = any(max(each.c, each.d) >= 1 for each in beliefs)
    lapsed: dict[Atom, bool] | None = {} if is_decided else None
    while waiting:
        for rule in _rules_for(matcher, wanted := waiting.pop()):
            _, premises, exceptions = rule
            for match in (yield from _standing(matcher, rule, wanted, lapsed)):
                needs |= match.needs
                for exception in exceptions:
                    unless = yield from matcher.matches(exception, Match(match.bindings))
                    needs |= needs_of(unless)
                for atom, _ in literals(flattened(premises)):
                    inner = as_pattern(atom, match.bindings)
                    inner = inner.with_value(ANY) if vocabulary.is_attribute(inner) else inner
                    if inner not in seen and vocabulary.described(inner).purpose != "input":
                        seen.add(inner)
                        waiting.append(inner)
    return needs


def _standing(
    matcher: Matcher, rule: _Rule, pattern: Atom, lapsed: dict[Atom, bool] | None
) -> Search[list[Match]]:
    """Return the ways in which the rule may give the pattern, unless it is ruled out for good."""
    head, premises, exceptions = rule
    if (start := fitting(head, pattern)) is None:
        return []
    unbound = set(variables_in(premises)).difference(start.bindings)
    for exception in (each for each in exceptions if unbound.isdisjoint(variables_in(each))):
        unless = yield from matcher.matches(exception, start)
        if any(each.is_sure for each in unless):
            return []
    for premise in premises:
        if lapsed is not None and isinstance(premise, Literal) and premise.form is Form.TRUE:
            needed = as_pattern(premise.atom, start.bindings)
            if (yield from _has_lapsed(matcher, needed, lapsed)):
                return []
    return (yield from matcher.matches(premises, start, is_lenient=True))


def _has_lapsed(matcher: Matcher, pattern: Atom, lapsed: dict[Atom, bool]) -> Search[bool]:
    """Tell whether only rules can give it, and all are ruled out for good. `lapsed` is a memo."""
    if pattern in lapsed or len(lapsed) > _MOST_PREMISES:
        return lapsed.get(pattern, False)
    lapsed[pattern] = False  # rules that wait for each other stay open
    rules = _rules_for(matcher, pattern)
    if not rules or matcher.questionnaire.vocabulary.described(pattern).purpose == "input":
        return False
    prospects = yield pattern
    if any(Form.TRUE in each.forms for each in prospects):
        return False
    for rule in rules:
        if (yield from _standing(matcher, rule, pattern, lapsed)):
            return False
    lapsed[pattern] = True
    return True


def _rules_for(matcher: Matcher, pattern: Atom) -> list[_Rule]:
    """Return the head, premises and exceptions of all that may conclude it, clauses included."""
    questionnaire, key = matcher.questionnaire, signature(pattern)
    found = [(f.head, f.premises, f.exceptions) for f in questionnaire.families.get(key, ())]
    for rule in questionnaire.constraints.get(key, ()):
        for own in rule.conclusions or literals(flattened(rule.premises)):
            if signature(own.atom) == key:
                others = (Literal(a, Form.KNOWN) for a, _ in rule.conclusions if a != own.atom)
                premises = (*(each for each in rule.premises if each != own), *others)
                found.append((own.atom, premises, rule.exceptions))
    return found
