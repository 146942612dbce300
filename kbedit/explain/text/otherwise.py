"""Why an `otherwise` holds, or does not yet: which rules have failed, and what is still open."""

from collections.abc import Iterator

from kbedit.explain.text.signs import Signs
from kbedit.explain.wording import Line, counted, figure, listed, short_name
from kbedit.language.syntax.statements import Rule
from kbedit.reasoning.trace.records import Awaited, Reading, Support, Trace

_RULES_TOLD = 8
_NAMED = 4


def is_otherwise(support: Support) -> bool:
    return isinstance(support.statement, Rule) and support.statement.is_otherwise


def pending_sentence(trace: Trace, signs: Signs) -> Iterator[str]:
    """Yield a sentence on what an `otherwise` that may yet hold is waiting for."""
    for support in trace.supports:
        awaited = [each for each in support.awaited if each.ruled_out < 1]
        may_hold = awaited and all(each.unsettled for each in awaited)
        if may_hold and not support.applies and max(trace.belief[:2]) < 1:
            topics = dict.fromkeys(signs.topic(atom) for each in awaited for atom in each.unsettled)
            still_open = f"{listed(list(topics), _NAMED)} {'are' if len(topics) > 1 else 'is'}"
            yield f"The “otherwise” line does not apply yet, since {still_open} still open."
            return


def awaiting_lines(support: Support) -> Iterator[Line]:
    """Yield how each rule that an `otherwise` waits for stands, and what comes of that."""
    awaited = sorted(support.awaited, key=lambda each: each.ruled_out)
    if not awaited:
        yield Line(0, "It has no rule to wait for.")
    else:
        yield Line(0, "It holds only where every other rule for this is ruled out:")
    for each in awaited[:_RULES_TOLD]:
        yield Line(1, f"{short_name(each.rule)} {_standing(each)}.", subject=each.rule)
    if len(awaited) > _RULES_TOLD:
        yield Line(1, f"And {counted(len(awaited) - _RULES_TOLD, 'more rule')}.")
    if not support.applies:
        yield Line(0, "So it does not apply.")
    elif support.applies < 1:
        yield Line(0, f"So it applies with chance {figure(support.applies)}.")
    if support.fires < support.applies and not support.defeaters:
        left = f"so it counts with chance {figure(support.fires)}" if support.fires else "as here"
        yield Line(0, f"It gives way where a fact or a constraint settles this, {left}.")


def _standing(awaited: Awaited) -> str:
    if not awaited.ruled_out:
        if not awaited.unsettled:
            return "is not ruled out"
        are = "are" if awaited.unsettled[1:] else "is"
        return f"is not ruled out: {listed(list(awaited.unsettled))} {are} not settled"
    causes = [c.literal if isinstance(c, Reading) else c.condition for c in awaited.causes]
    why = [f" by {listed(causes)}"] * bool(causes)
    why += [f" as no rule can give {listed(list(awaited.lapsed))}"] * bool(awaited.lapsed)
    chance = f" with chance {figure(awaited.ruled_out)}" * (awaited.ruled_out < 1)
    return f"is ruled out{chance}{','.join(why) or ', being about someone else or failing a test'}"
