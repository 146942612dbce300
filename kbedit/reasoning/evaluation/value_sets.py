"""An attribute's values, world by world: where each is true, and where it is false."""

from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, pairwise

from kbedit.belief.ranges import Range
from kbedit.belief.values import Choice, JointBelief
from kbedit.reasoning.defeat.classes import OTHER, Frame
from kbedit.reasoning.defeat.support import stated_ranges
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.worlds.sets import Sides, Worlds

ValueSides = dict[object, Sides]


def stated_choice(facts: Iterable[DirectedRule], frame: Frame) -> Choice:
    """Two-sided facts about one individual are one source, as a class's rates are."""
    return Choice.of(stated_ranges(facts, frame))


def chosen(worlds: Worlds, name: str, frame: Frame, cases: list[tuple[int, Choice]]) -> ValueSides:
    """Where a source names each value, and where it names none and rules that one out.

    The source is a different choice in each of some sets of worlds, which do not overlap.
    """
    parts = [where for where, _ in cases]
    # With nothing left unnamed, rounding must not leave a gap at the top.
    totals = [
        [1.0 if not c.unnamed and total > 1 - 1e-9 else total for total in accumulate(c.lows)]
        for _, c in cases
    ]
    below = worlds.below_by_case(name, parts, list(zip(*totals, strict=True)))
    unnamed = worlds.without(worlds.any_of(parts), below[-1])
    found = {}
    for n, (lower, upper) in enumerate(pairwise([worlds.never, *below])):
        shut = [1 - choice.open[n] if choice.unnamed else 0.0 for _, choice in cases]
        [ruled_out] = worlds.below_by_case(f"{name} {frame[n]!r}", parts, [shut])
        found[frame[n]] = worlds.without(upper, lower), worlds.both(unnamed, ruled_out)
    return found


def drawn(worlds: Worlds, name: str, joint: JointBelief, values: Collection[object]) -> ValueSides:
    """These values drawn afresh in the proportions of a belief that factorises."""
    ranges = [joint.values[value].range for value in values]
    rest = sum(belief.c for value, belief in joint.values.items() if value not in values)
    choice = Choice.of([*ranges, Range(rest, rest)])
    found = chosen(worlds, name, (*values, None), [(worlds.always, choice)])
    named = worlds.any_of(true for true, _ in found.values())
    return {
        value: (true, worlds.either(ruled_out, worlds.without(named, true)))
        for value, (true, ruled_out) in found.items()
        if value is not None
    }


def settled(worlds: Worlds, node: Node) -> Sides | ValueSides:
    """Return the values of a node whose belief is the same in every world."""
    belief = node.belief
    if isinstance(belief, JointBelief):
        return {value: worlds.draw("", each.c, each.d) for value, each in belief.values.items()}
    return worlds.draw("", belief.c, belief.d)


def excluding(
    worlds: Worlds, reasons: ValueSides, choices: Sequence[ValueSides]
) -> tuple[ValueSides, int]:
    """From the evidence on each value to where it is true and false, and the worlds of conflict.

    In those, some value comes out both ways. More evidence never gives less.
    """
    in_favour = {v: worlds.any_of(each[v][0] for each in (reasons, *choices)) for v in reasons}
    against = {v: worlds.any_of(each[v][1] for each in (reasons, *choices)) for v in reasons}
    if OTHER not in reasons:
        # Only facts and reasons eliminate: rates alone never make a value true, or a conflict.
        free = {value: worlds.outside(sides[1]) for value, sides in reasons.items()}
        some, several = _counted(worlds, free.values())
        for value, where in free.items():
            is_last = worlds.either(worlds.without(where, several), worlds.outside(some))
            in_favour[value] = worlds.either(in_favour[value], is_last)
    named, twice = _counted(worlds, in_favour.values())
    opposed = worlds.any_of(worlds.both(in_favour[value], against[value]) for value in reasons)
    values = {
        value: (true, worlds.any_of([against[value], worlds.without(named, true), twice]))
        for value, true in in_favour.items()
    }
    return values, worlds.either(twice, opposed)


def _counted(worlds: Worlds, sets: Iterable[int]) -> tuple[int, int]:
    """The worlds that are in one or more of the sets, and those in two or more."""
    some = several = worlds.never
    for each in sets:
        some, several = worlds.either(some, each), worlds.either(several, worlds.both(some, each))
    return some, several
