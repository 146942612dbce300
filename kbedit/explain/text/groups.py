"""Tells how Dempster's rule settles a group of atoms that constraints and alternatives tie."""

from collections.abc import Iterator

from kbedit.belief.ranges import Belief
from kbedit.explain.wording import Line, figure, listed, short_name
from kbedit.reasoning.trace.records import GroupTrace, Member, Trace

_MOST_LISTED = 12


def group_lines(trace: Trace, group: GroupTrace) -> Iterator[Line]:
    clauses = listed([short_name(clause) for clause in group.clauses])
    size = len(group.members)
    yield Line(0, f"It is one of {size:,} atoms that are weighed together, tied by {clauses}.")
    members = sorted(group.members, key=lambda each: (each.atom != trace.atom, -each.alone.c))
    has_odds = group.are_independent_rivals and all(each.alone.c < 1 for each in members)
    yield Line(0, "They all exclude each other. By itself:" if has_odds else "By itself:")
    for atom, alone, _ in members[:_MOST_LISTED]:
        odds = f", with odds {figure(alone.c)} / {figure(1 - alone.c)} = {_odds(alone):.4g}"
        yield Line(1, f"{atom} is {alone.range}{odds * has_odds}.")
    if rest := members[_MOST_LISTED:]:
        odds = f", with odds of {sum(_odds(each.alone) for each in rest):.4g} in all" * has_odds
        yield Line(1, f"There are {len(rest):,} more{odds}.")
    if trace.belief.status == "contradiction":
        yield Line(0, "However these turn out, some atom comes out both ways.", "warning")
    elif has_odds:
        yield from _by_odds(trace.belief, members)
    elif not trace.belief.error:
        yield from _by_conflict(trace.belief)


def _odds(belief: Belief) -> float:
    return belief.c / (1 - belief.c) if belief.c < 1 else float("inf")


def _by_odds(belief: Belief, members: list[Member]) -> Iterator[Line]:
    own = members[0].alone
    odds, total = f"{_odds(own):.4g}", f"{1 + sum(_odds(each.alone) for each in members):.5g}"
    left_open = figure(own.range.width / (1 - own.c))
    yield Line(0, f"With 1 for none of them being known, the odds add up to {total}.")
    if own.d:
        yield Line(0, f"Where none is known, it stays open with chance {left_open}.")
    low = f"{odds} / {total} = {figure(belief.low)}"
    high = f"{figure(belief.low)} + {left_open} / {total} = {figure(belief.high)}"
    yield Line(0, f"So low is {low} and high is {high}.")


def _by_conflict(belief: Belief) -> Iterator[Line]:
    kept = 1 - belief.conflict
    true, false = figure(belief.c * kept), figure(belief.d * kept)
    low, high = map(figure, belief.range)
    yield Line(0, "However these turn out, the clauses are applied until nothing new follows.")
    if not belief.conflict:
        yield Line(0, f"It comes out true with chance {true}, and false with chance {false}.")
        return
    yield Line(1, f"Some atom comes out both ways with chance {figure(belief.conflict)}.")
    yield Line(1, f"None does and this one is true: {true}. None does and it is false: {false}.")
    yield Line(
        0,
        f"Setting the conflict aside leaves {figure(kept)}, so low is {true} / {figure(kept)}"
        f" = {low} and high is 1 − {false} / {figure(kept)} = {high}.",
    )
