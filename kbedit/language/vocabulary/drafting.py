"""Declarations for a base that lacks them, as a start for its author."""

from collections import Counter, defaultdict

from kbedit.language.syntax.declarations import (
    PURPOSES,
    Choices,
    Dates,
    Declaration,
    Domain,
    Numbers,
    Purpose,
)
from kbedit.language.syntax.naming import unused_name
from kbedit.language.syntax.terms import Term, Variable, show_term
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.usage import PredicateUse
from kbedit.language.vocabulary.vocabulary import Vocabulary

_MOST_VALUES_LISTED = 30


def drafted_declarations(vocabulary: Vocabulary) -> list[Declaration]:
    """Return a declaration for each predicate that has none: inputs, then goals, then terms.

    Raises ValueError if a name has two numbers of arguments, as one declaration cannot say both.
    """
    for name, count in Counter(each.name for each in vocabulary).most_common(1):
        if count > 1:
            raise ValueError(f"{show_term(name)} has two numbers of arguments; rename one first")
    drafts = [
        _draft(each, vocabulary.usage.uses[each.name, len(each.subjects) + _has_value(each)])
        for each in vocabulary
        if each.declaration is None and (each.kind != "score" or not each.is_read)
    ]
    return sorted(drafts, key=lambda draft: PURPOSES.index(draft.purpose))


def _has_value(predicate: Predicate) -> bool:
    return predicate.has_value and not predicate.is_model_variable


def _draft(predicate: Predicate, use: PredicateUse) -> Declaration:
    subjects, domain = predicate.subjects, None
    if _has_value(predicate) and not (domain := _domain(predicate, use)):
        name = unused_name("value", lambda name: Variable(name) in subjects)
        subjects += (Variable(name),)
    return Declaration(_purpose(predicate, use), predicate.name, subjects, domain, predicate.label)


def _purpose(predicate: Predicate, use: PredicateUse) -> Purpose:
    if use.is_concluded or (use.has_base_rate and not use.is_read):
        return "term" if use.feeds_another else "goal"
    return "input" if predicate.is_read or predicate.is_model_variable else "term"


def _domain(predicate: Predicate, use: PredicateUse) -> Domain | None:
    """An attribute's values exclude each other, so one is drafted only where that moves no belief.

    Its list is open, since the values in use need not be all.
    """
    if use.is_concluded or use.has_base_rate or use.is_read_negatively or use.is_read_twice:
        return None
    stated = _values_by_subject(use)
    if any(len(values) > 1 for values in stated.values()):
        return None
    if predicate.kind == "choice":
        # `symptom(?p, cough)` looks like `colour(?x, red)` until facts show one value each.
        is_shown = len(stated) > 1 and len(predicate.values) <= _MOST_VALUES_LISTED
        return Choices(predicate.values, is_open=True) if is_shown and not use.thresholds else None
    domain = Numbers() if predicate.kind == "number" else Dates()
    return domain if all(map(domain.allows, [*use.values(), *use.thresholds])) else None


def _values_by_subject(use: PredicateUse) -> dict[tuple[object, ...], set[Term]]:
    """A case's facts stand beside the base's, but not beside another case's."""
    stated: defaultdict[tuple[object, ...], set[Term]] = defaultdict(set)
    for case, fact in [*((None, fact) for fact in use.facts), *use.case_facts]:
        if fact.positive or not fact.strength.is_certain:
            subject = fact.atom.args[:-1]
            stated[case, *subject] |= {fact.atom.args[-1], *stated.get((None, *subject), ())}
    return stated
