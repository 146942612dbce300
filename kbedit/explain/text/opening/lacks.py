"""Why not: what a conclusion lacks, in a sentence."""

from collections.abc import Iterator, Sequence

from kbedit.explain.analysis.near_misses import NearMiss
from kbedit.explain.text.opening.phrases import Phrases, joined
from kbedit.explain.wording import listed
from kbedit.language.syntax.conditions import flattened, literals
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import (
    AtLeast,
    Comparison,
    Condition,
    Literal,
    ScoreTest,
    show_conditions,
)
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Support

_WAYS_NAMED = 3


def lack_sentence(
    reasoner: Reasoner, phrases: Phrases, misses: Sequence[NearMiss], idle: Sequence[Support]
) -> Iterator[str]:
    """`idle` are the instances that exist but lack a premise. They are the nearest."""
    ways = []
    for support in idle:
        plain = (*support.premises, *support.alternatives)
        lacking: list[Condition] = [each.literal for each in plain if not each.chance]
        lacking += [each.condition for each in support.compounds if not each.chance]
        ways.append(joined(_lack(reasoner, phrases, each) for each in lacking))
    for miss in misses:
        pairs = zip(miss.lacking, miss.lacks(), strict=True)
        ways.append(joined(_missed(reasoner, phrases, miss, *pair) for pair in pairs))
    if ways := [way for way in dict.fromkeys(ways) if way]:
        more = ", among others" * (len(ways) > _WAYS_NAMED)
        yield f"It would take {', or '.join(ways[:_WAYS_NAMED])}{more}."


def _missed(
    reasoner: Reasoner, phrases: Phrases, miss: NearMiss, written: Condition, lack: Condition
) -> str:
    premises = miss.rule.premises
    if isinstance(written, Comparison):
        for literal in literals(premises):
            if literal.atom.args[-1:] == (written.left,):
                reading = substitute(literal, miss.bindings)
                told = phrases.bounded(reading, (literal, written))
                if told != phrases.sign(reading):
                    return told
    elif isinstance(lack, Literal) and lack.variables():
        return phrases.bounded(lack, (lack, *miss.tests_on(lack)))
    return _lack(reasoner, phrases, lack)


def _lack(reasoner: Reasoner, phrases: Phrases, lack: Condition) -> str:
    if isinstance(lack, ScoreTest):
        scored = None if lack.atom.variables() else reasoner.score(lack.atom)
        return phrases.test(lack) + (f" (it is {scored.totals})" if scored else "")
    if isinstance(lack, AtLeast):
        options = [
            joined(phrases.bounded(literal, parts) for literal in literals(parts))
            for parts in map(flattened, lack.options)
        ]
        return f"{'one' if lack.count == 1 else f'at least {lack.count}'} of {listed(options)}"
    if not isinstance(lack, Literal):
        return show_conditions((lack,))
    is_settled = not lack.variables() and max(reasoner.belief(lack.atom)[:2]) >= 1
    return phrases.sign(lack) + " (which is not so)" * is_settled
