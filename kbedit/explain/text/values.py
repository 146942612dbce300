"""Tells how Dempster's rule decides the values of an attribute together."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from kbedit.belief.ranges import Belief, Range
from kbedit.explain.wording import Line, figure, listed
from kbedit.reasoning.trace.records import Trace, Value

_MOST_LISTED = 12


class _Row(NamedTuple):
    value: Value
    odds: float  # of the outcomes in which it is true
    working: str
    unsaid: float  # those in which no value is named and it stays open
    free: float  # given that no reason is for it, the chance that none is against it


def value_lines(trace: Trace) -> Iterator[Line]:
    ranked = sorted(trace.values, key=lambda value: -value.belief.range.middle)
    values = listed([f"{value_name(value)} {value.belief}" for value in ranked])
    yield Line(0, f"Only one value can hold, so they are decided together: {values}.")
    belief = trace.belief
    if belief.error or belief.status == "cutoff" or belief.range in ((0, 0), (0, 1), (1, 1)):
        return
    if lines := list(_one_source(trace)) or list(odds_lines(trace)):
        yield from lines
        return
    yield Line(
        0,
        "Its sources are not independent, so Dempster's rule is applied over every way that their"
        f" premises can turn out. That sets aside a conflict of {figure(belief.conflict)}.",
    )


def value_name(value: Value) -> str:
    return "any other" if value.atom is None else str(value.atom.args[-1])


def _is(belief: Belief, low: float, high: float) -> bool:
    return abs(belief.low - low) + abs(belief.high - high) < 1e-9


def _one_source(trace: Trace) -> Iterator[Line]:
    """Rates by themselves give just their ranges, and so do the stated ranges."""
    belief, pools = trace.belief, trace.pools
    alone = (each for v in trace.values if v.atom == trace.atom for each in (v.stated, v.pooled))
    if any(each and _is(belief, *each) for each in alone):
        low, high = map(figure, belief.range)
        yield Line(0, f"Nothing else moves it, so low is {low} and high is {high}.")
        return
    parts = [(pool.chance, pool.range) for pool in pools]
    if (rest := 1 - sum(chance for chance, _ in parts)) > 1e-9:
        parts.append((rest, Range(0.0, 1.0)))
    if pools and _is(belief, *(sum(p * each[end] for p, each in parts) for end in (0, 1))):
        if len(parts) > len(pools):
            yield Line(0, f"With chance {figure(rest)} no rate applies, which leaves [0, 1].")
        for end, name in enumerate(("So low", "And high")):
            terms = " + ".join(f"{figure(p)} × {figure(each[end])}" for p, each in parts)
            yield Line(0, f"{name} is {terms} = {figure(belief.range[end])}.")


def _ranges(value: Value) -> list[Range]:
    return [each for each in (value.stated, value.pooled) if each]


def _row(value: Value) -> _Row:
    c, d = value.reasons[:2]
    ranges, neither = _ranges(value), max(1 - c - d, 0.0)
    high, width = prod(each.high for each in ranges), prod(each.width for each in ranges)
    terms = [(c, high), (neither, high - width)]
    shown = [" × ".join(figure(p) for p in pair if p < 1) or "1" for pair in terms if min(pair) > 0]
    working = " + ".join(shown)
    if c and shown:
        working = f"({working})" if len(shown) > 1 else working
        working += f" / {figure(1 - c)}"
    free = neither / (1 - c)
    return _Row(value, sum(a * b for a, b in terms) / (1 - c), working, width * free, free)


def odds_lines(trace: Trace) -> Iterator[Line]:
    """Yield the sums if the sources are independent, and so give the reasoner's own answer."""
    values = trace.values
    if any(value.reasons.c >= 1 or value.reasons.status == "contradiction" for value in values):
        return
    rows = sorted(map(_row, values), key=lambda row: (row.value.atom != trace.atom, -row.odds))
    sources = list(zip(*map(_ranges, values), strict=True))
    unnamed = prod(max(1 - sum(each.low for each in source), 0.0) for source in sources)
    last = [0.0] * len(rows)  # the odds of being the last value of a closed list that is left
    if all(value.atom for value in values) and sum(row.free == 1 for row in rows) < 2:
        out = [1 - row.free for row in rows]
        alone = [prod(out[:n] + out[n + 1 :]) for n in range(len(rows))]
        last = [row.unsaid * chance for row, chance in zip(rows, alone, strict=True)]
        unnamed *= 1 - prod(out) - sum(r.free * p for r, p in zip(rows, alone, strict=True))
    odds = [row.odds + more for row, more in zip(rows, last, strict=True)]
    total, left_open = sum(odds) + unnamed, rows[0].unsaid - last[0]
    if total <= 0 or not _is(trace.belief, odds[0] / total, (odds[0] + left_open) / total):
        return
    how = "for / (1 − for)"
    if sources:
        how = "(for × high + (1 − for − against) × (high − width)) / (1 − for)"
    both = ", with the highs and the widths of its two ranges multiplied" * (len(sources) > 1)
    yield Line(0, f"By Dempster's rule a value has the odds {how}{both}:")
    for row, more in list(zip(rows, last, strict=True))[:_MOST_LISTED]:
        yield Line(1, _row_text(row, more), subject=row.value.atom)
    if rest := odds[_MOST_LISTED:]:
        yield Line(1, f"There are {len(rest):,} more, with odds of {sum(rest):.5g} in all.")
    yield Line(0, f"With {unnamed:.5g} for no value being named, the odds add up to {total:.5g}.")
    yield Line(0, f"Of that {unnamed:.5g}, this value stays open in {left_open:.5g}.")
    low, high = map(figure, trace.belief.range)
    yield Line(
        0,
        f"So low is {odds[0]:.5g} / {total:.5g} = {low}"
        f" and high is {low} + {left_open:.5g} / {total:.5g} = {high}.",
    )


def _row_text(row: _Row, last: float) -> str:
    value, (c, d) = row.value, row.value.reasons[:2]
    given = [f"for {figure(c)}"] * bool(c) + [f"against {figure(d)}"] * bool(d)
    given += [f"{name} {r}" for name, r in (("stated", value.stated), ("rates", value.pooled)) if r]
    working = f"{row.working} = " * (" " in row.working)
    more = f", and {last:.5g} more for being the only one left" * bool(last)
    evidence = ", ".join(given) or "no evidence"
    return f"{value_name(value)}: {evidence}; odds {working}{row.odds:.5g}{more}."
