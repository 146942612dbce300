"""Dempster's rule, written out as sums that can be redone by hand."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from math import prod

from kbedit.belief.dempster import combine
from kbedit.belief.ranges import Belief
from kbedit.explain.wording import counted, figure

Masses = tuple[float, float]  # for and against

_FACTORS_SHOWN = 6
_NEARLY_TOTAL = 0.95  # past this conflict, dividing by a rounded 1 − K goes visibly wrong


def adds_up_to(sources: list[Masses], belief: Belief) -> bool:
    """Return whether taking the sources as independent gives the reasoner's own answer."""
    combined = combine(sources)
    return abs(combined.c - belief.c) + abs(combined.d - belief.d) < 1e-9


def dempster_lines(sources: list[Masses]) -> Iterator[str]:
    if not sources:
        return
    if len(sources) == 1:
        low, against = sources[0]
        high = f"1 − {figure(against)} = {figure(1 - against)}" if against else "1"
        yield f"Nothing else counts, so low is {figure(low)} and high is {high}."
        return
    opening = f"{counted(len(sources), 'independent source')} combine by Dempster's rule"
    no_for, no_for_text = _product([(1 - c, f"(1 − {figure(c)})") for c, _ in sources if c])
    no_against, no_against_text = _product([(1 - d, f"(1 − {figure(d)})") for _, d in sources if d])
    if not any(d for _, d in sources):
        yield f"{opening}, with nothing against:"
        yield f"low is 1 − {no_for_text} = {figure(1 - no_for)}, and high is 1."
        return
    if not any(c for c, _ in sources):
        yield f"{opening}, with nothing for:"
        yield f"low is 0, and high is {no_against_text} = {figure(no_against)}."
        return
    yield f"{opening}:"
    (c1, d1), (c2, d2) = sources[:2]
    if len(sources) == 2 and (conflict := c1 * d2 + d1 * c2) < _NEARLY_TOTAL:
        clashes = [f"{figure(a)} × {figure(b)}" for a, b in ((c1, d2), (d1, c2)) if a and b]
        rest, kept = f"/ (1 − {figure(conflict)})", 1 - Decimal(conflict)
        yield f"their conflict is {' + '.join(clashes)} = {figure(conflict)};"
        yield f"low is 1 − {no_for_text} {rest} = {figure(1 - no_for / kept)};"
        yield f"high is {no_against_text} {rest} = {figure(no_against / kept)}."
        return
    widths = [max(1 - c - d, 0.0) for c, d in sources]
    silent, silent_text = _product([(chance, figure(chance)) for chance in widths])
    kept = no_for + no_against - silent
    yield f"none is for it with chance {no_for_text} = {figure(no_for)};"
    yield f"none is against it with chance {no_against_text} = {figure(no_against)};"
    yield f"none is either with chance {silent_text} = {figure(silent)};"
    if kept > 0:
        yield (
            f"so they agree with chance {figure(no_for)} + {figure(no_against)} − {figure(silent)}"
            f" = {figure(kept)}, and the rest is conflict;"
        )
        yield f"low is 1 − {figure(no_for)} / {figure(kept)} = {figure(1 - no_for / kept)};"
        yield f"high is {figure(no_against)} / {figure(kept)} = {figure(no_against / kept)}."


def _product(factors: list[tuple[float, str]]) -> tuple[Decimal, str]:
    """Return the product and its working, with like factors as a power and a long tail as one."""
    tally = Counter(factors).most_common()
    powers = [Decimal(value) ** count for (value, _), count in tally]
    texts = [text + (f"^{n}" if n > 1 else "") for (_, text), n in tally[:_FACTORS_SHOWN]]
    if rest := sum(count for _, count in tally[_FACTORS_SHOWN:]):
        texts.append(f"{figure(prod(powers[_FACTORS_SHOWN:]))} (from {rest:,} more)")
    return prod(powers, start=Decimal(1)), " × ".join(texts)
