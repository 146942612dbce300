"""Tells how rates are pooled, and how the values of an attribute bear on each other."""

from collections.abc import Iterator

from kbedit.explain.wording import Line, figure, listed, short_name
from kbedit.reasoning.trace.records import Pool, Trace

_POOLS_TOLD = 4
_WAYS = ("If the classes are independent", "If they are largely the same evidence")


def pool_lines(trace: Trace) -> Iterator[Line]:
    for pool in trace.pools[:_POOLS_TOLD]:
        when = "The" if pool.chance >= 1 else f"With chance {figure(pool.chance)}, the"
        names = listed([short_name(each.rule) for each in pool.classes]) or "the reference"
        yield Line(0, f"{when} rates come to {pool.range}, from {names}.")
        yield from _weighing(pool)


def _weighing(pool: Pool) -> Iterator[Line]:
    if pool.method == "cover":
        yield Line(1, "With no base rate, that is only the range that covers theirs.", "warning")
    if not (pool.reference and pool.totals):
        return
    rule, centre = pool.reference.rule, figure(pool.reference.centre)
    yield Line(1, f"The reference is {short_name(rule)}, with centre {centre}.", subject=rule)
    for each in pool.classes:
        text = f"{short_name(each.rule)} has centre {figure(each.centre)}"
        yield Line(1, f"{text}, so its weight is {each.weight:+.4f}.", subject=each.rule)
    for way, total in zip(_WAYS, pool.totals, strict=True):
        gives = f"gives {figure(total.chance)}, or {total.range} with the sampling error"
        yield Line(1, f"{way}, the total weight {total.weight:+.4f} {gives}.")


def value_lines(trace: Trace) -> Iterator[Line]:
    ranked = sorted(trace.values, key=lambda value: -value.belief.range.middle)
    values = listed([f"{value.atom or 'any other value'} {value.belief}" for value in ranked])
    yield Line(0, f"Only one value can hold, so they are decided together: {values}.")
    if trace.belief.conflict:
        yield Line(0, f"Dempster's rule sets aside a conflict of {figure(trace.belief.conflict)}.")
