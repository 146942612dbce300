"""Why not: the nearest rules that do not apply, what each lacks, and what may have been meant."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from kbedit.belief.ranges import UNKNOWN, Belief, Range
from kbedit.explain.analysis.near_misses import NearMiss, near_misses
from kbedit.explain.text.premises import shortfall_lines
from kbedit.explain.text.signs import Signs, all_of
from kbedit.explain.wording import (
    Line,
    counted,
    with_all_trials,
)
from kbedit.language.syntax.terms import (
    Atom,
    Condition,
    Form,
    Literal,
    any_atom,
)
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Support, Trace

RULES_TOLD = 4
_WAYS_NAMED = 3
_MOST_COMPARED = 2_000
_LIKENESS = 0.65


def helpful_misses(reasoner: Reasoner, trace: Trace, goal: Literal) -> list[NearMiss]:
    """Return the rules that would help a goal that falls short, or a premise with no evidence."""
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
        if miss.rule not in present and (is_blank or _would_help(miss.strength, belief, against))
    ]


def lack_sentence(
    signs: Signs, misses: Sequence[NearMiss], idle: Sequence[Support]
) -> Iterator[str]:
    """Yield what it would take. `idle` are instances that lack a premise, and are the nearest."""
    ways = []
    for support in idle:
        plain = (*support.premises, *support.alternatives)
        lacking: list[Condition] = [each.literal for each in plain if not each.chance]
        lacking += [each.condition for each in support.compounds if not each.chance]
        ways.append(all_of(map(signs.lack, lacking)))
    ways += map(signs.lacks_of, misses)
    if ways := [way for way in dict.fromkeys(ways) if way]:
        more = ", among others" * (len(ways) > _WAYS_NAMED)
        yield f"It would take {', or '.join(ways[:_WAYS_NAMED])}{more}."


def miss_lines(reasoner: Reasoner, misses: list[NearMiss]) -> Iterator[Line]:
    yield Line(1, "The nearest rules that do not apply:")
    for miss in misses[:RULES_TOLD]:
        yield Line(2, with_all_trials(reasoner, miss.rule), "statement", miss.rule)
        for written in miss.lacking:
            told = shortfall_lines(reasoner, miss, written)
            yield from (line._replace(depth=line.depth + 3) for line in told)
    if len(misses) > RULES_TOLD:
        yield Line(2, f"And {counted(len(misses) - RULES_TOLD, 'more rule')}.")


def _would_help(strength: Range, belief: Belief, against: bool) -> bool:
    """A rate helps by where it lies from the belief, however low it is."""
    is_rate = strength.low > 0 and strength.high < 1
    now = belief.range.middle if is_rate else 0.5
    return strength.middle < now if against else strength.middle > now


def probably_meant(reasoner: Reasoner, atom: Atom) -> Atom | None:
    """Return an atom with evidence that differs in letter case or arity, or a little in name.

    For a variable of the model, it is the likeliest value.
    Individuals are not matched loosely: `row17` is no misspelling of `row1`.
    """
    model = reasoner.model
    if model and not atom.args and atom.predicate in model.variables:
        return max(model.atoms(atom.predicate), key=lambda value: reasoner.belief(value).low)
    candidates = _atoms_of(reasoner, atom.predicate, len(atom.args))
    folded = str(atom).casefold()
    found = [other for other in candidates if str(other).casefold() == folded]
    heads = (head.atom for rule in reasoner.rules() for head in rule.conclusions)
    concluded = {head.predicate: len(head.args) for head in heads}
    if atom.predicate in concluded and concluded[atom.predicate] != len(atom.args):
        others = _atoms_of(reasoner, atom.predicate, concluded[atom.predicate])
        found += sorted(others, key=lambda other: (-len({*atom.args} & {*other.args}), str(other)))
    elif atom.predicate not in concluded:
        names = {name.casefold(): name for name in sorted(concluded)[:_MOST_COMPARED]}
        close = get_close_matches(atom.predicate.casefold(), names, cutoff=_LIKENESS)
        found += [Atom(names[name], atom.args) for name in close]
    return next((other for other in found if reasoner.belief(other) != UNKNOWN), None)


def _atoms_of(reasoner: Reasoner, predicate: str, arity: int) -> list[Atom]:
    return reasoner.matching(any_atom(predicate, arity))[:_MOST_COMPARED]
