"""Which questions an input with a `when` has to wait for."""

from typing import cast

from kbedit.explain.questions.matching import Match, Matcher
from kbedit.explain.questions.prospects import (
    NO_TOPICS,
    Outlook,
    Search,
    SearchNotes,
    Topics,
    needs_of,
)
from kbedit.language.syntax.terms import Atom, Conditions, Constant


def awaited_by(topic: Atom, matcher: Matcher, outlook: Outlook) -> Search[Topics | None]:
    """Return the questions that must come before this one, or None if it is never to be asked.

    A `when` that holds in part, as after "perhaps", lets it be asked once nothing else can.
    """
    declaration = matcher.questionnaire.vocabulary.described(topic).declaration
    if not (declaration and declaration.when):
        return NO_TOPICS
    subjects = zip(declaration.subjects, topic.args, strict=False)
    start = Match({name: who for name, who in subjects if isinstance(who, Constant)})
    holding = _matches_now(declaration.when, start, matcher, outlook)
    if any(each.is_sure for each in holding):
        return NO_TOPICS
    needs = needs_of((yield from matcher.matches(declaration.when, start))) - {topic}
    return needs if needs or holding else None


def _matches_now(
    conditions: Conditions, start: Match, matcher: Matcher, outlook: Outlook
) -> list[Match]:
    """Return the ways in which the conditions hold, with no more answers."""
    apart = Matcher(matcher.questionnaire, matcher.reasoner, SearchNotes())
    search = apart.matches(conditions, start)
    try:
        wanted = next(search)
        while True:
            wanted = search.send(outlook.of(wanted, []))
    except StopIteration as end:
        return cast(list[Match], end.value)
