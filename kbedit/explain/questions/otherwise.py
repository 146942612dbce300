"""The questions whose answers could bring an `otherwise` into force."""

from kbedit.explain.questions.matching import Match, Matcher, fitting
from kbedit.explain.questions.prospects import ANY, NO_TOPICS, Search, Topics, as_pattern, needs_of
from kbedit.language.syntax.conditions import flattened, literals
from kbedit.language.syntax.terms import Atom, Conditions, Form, Literal, signature


def ruling_out(matcher: Matcher, pattern: Atom) -> Search[Topics]:
    """Return the topics that could rule out a rule for the pattern, or for one of its premises.

    A rule that can no longer apply may still have to be refuted, so the joins are lenient.
    """
    vocabulary, needs = matcher.questionnaire.vocabulary, NO_TOPICS
    waiting, seen = [pattern], {pattern}
    while waiting:
        for head, premises, exceptions in _rules_for(matcher, wanted := waiting.pop()):
            if (start := fitting(head, wanted)) is None:
                continue
            for match in (yield from matcher.matches(premises, start, is_lenient=True)):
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


def _rules_for(
    matcher: Matcher, pattern: Atom
) -> list[tuple[Atom, Conditions, tuple[Conditions, ...]]]:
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
