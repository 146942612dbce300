"""Why not: the nearest rules that do not apply, and what each lacks."""

from collections.abc import Iterator

from kbedit.belief.ranges import UNKNOWN, Belief, Range
from kbedit.explain.analysis.near_misses import NearMiss, near_misses
from kbedit.explain.text.compounds import compound_lines, worked_out
from kbedit.explain.wording import (
    Line,
    counted,
    in_words,
    listed,
    with_all_trials,
)
from kbedit.language.syntax.terms import (
    Assignment,
    Comparison,
    Constant,
    Form,
    Literal,
    show_conditions,
    show_term,
)
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Trace

RULES_TOLD = 4


def helpful_misses(reasoner: Reasoner, trace: Trace, goal: Literal) -> list[NearMiss]:
    """Those that would help a goal that falls short, or a premise with no evidence."""
    is_goal = trace.atom == goal.atom
    belief, against = trace.belief, is_goal and goal.form is Form.FALSE
    is_blank = not (belief.c or belief.d or belief.status == "contradiction")
    falls_short = is_goal and (belief.d if against else belief.c) <= 0.5
    if not (is_blank or falls_short) or belief.status == "contradiction":
        return []
    present = {support.statement for support in trace.supports}
    return [
        miss
        for miss in near_misses(reasoner, trace.atom)
        if miss.rule not in present and (is_blank or leans(miss.strength, belief, against))
    ]


def miss_lines(reasoner: Reasoner, misses: list[NearMiss]) -> Iterator[Line]:
    yield Line(1, "The nearest rules that do not apply:")
    for miss in misses[:RULES_TOLD]:
        yield Line(2, with_all_trials(reasoner, miss.rule), "statement", miss.rule)
        for written, lack in zip(miss.lacking, miss.lacks(), strict=True):
            if written in miss.compounds:
                told = compound_lines(miss.compounds[written])
                yield from (line._replace(depth=line.depth + 3) for line in told)
                continue
            if isinstance(lack, Assignment):
                text = f"It needs {written}, but {lack} cannot be worked out."
            elif isinstance(lack, Comparison):
                text = f"It needs {written}, but {lack} is false.{worked_out(lack)}"
                if lack == ("!=", lack.left, lack.left) and isinstance(lack.left, Constant):
                    text = f"It needs {written}, but both are {show_term(lack.left)}."
            elif not isinstance(lack, Literal):
                text = f"It lacks {show_conditions((lack,))}: nothing of that form holds."
            elif lack.variables():
                tests = miss.tests_on(lack)
                where = f" with {listed(tests)}" if tests else ""
                text = f"It lacks {lack}{where}: nothing of that form holds."
            else:
                belief = reasoner.belief(lack.atom)
                text = f"It lacks {lack}: {lack.atom} is {in_words(belief)}."
                if belief == UNKNOWN:
                    text = f"It lacks {lack}: nothing is known of that."
                    text += " `not` needs evidence against; `unless` does not." * (
                        lack.form is Form.FALSE and written in miss.rule.premises
                    )
            yield Line(3, text, "warning")
    if len(misses) > RULES_TOLD:
        yield Line(2, f"And {counted(len(misses) - RULES_TOLD, 'more rule')}.")


def leans(strength: Range, belief: Belief, against: bool) -> bool:
    """A rate helps by where it lies from the belief, however low it is."""
    is_rate = strength.low > 0 and strength.high < 1
    now = belief.range.middle if is_rate else 0.5
    return strength.middle < now if against else strength.middle > now
