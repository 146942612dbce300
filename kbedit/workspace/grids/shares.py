"""How the figures in one class's row follow each other as some are typed."""

from collections.abc import Mapping
from math import ceil, floor, isclose

from kbedit.belief.ranges import ROUNDING_SLACK, Range
from kbedit.explain.analysis.rate_tables import Value
from kbedit.language.syntax.statements import Counts, Strength
from kbedit.workspace.grids.typed import BareNumber, Typed, as_counts, read_figure

HALF_A_POINT = 0.005  # by which a rounded percentage may be out

Figures = dict[Value, Strength | None]


def each_by_itself(old: Mapping[Value, Strength], typed: Mapping[Value, Typed]) -> Figures:
    """A number alone is a count in a cell that has counts, and a percentage in any other."""
    new: Figures = dict(old)
    for value, each in typed.items():
        counts = old[value].counts if value in old and old[value].is_counted else None
        new[value] = figure_in(each, counts and counts.trials)
    return new


def figure_in(typed: Typed, total: int | None) -> Strength | None:
    """Read a cell, in which a whole number alone is a count out of `total`, if there is one."""
    with typed.reading() as text:
        figure = None if typed.is_blank else read_figure(text)
        if not isinstance(figure, BareNumber):
            return figure
        if total and figure.whole is not None:
            return as_counts(figure.whole, total)
        return figure.as_chance()


def with_one_total(
    old: Mapping[Value, Strength], typed: Mapping[Value, Typed], starts_counted: bool
) -> Figures:
    """Return the row of values that exclude each other, whose counts share one total.

    A count alone moves that total if the counts make up all of it. In an empty row, it is a count
    only if the row `starts_counted`.
    """
    counts = {value: each.counts for value, each in old.items() if each.is_counted and each.counts}
    totals = {each.trials for each in counts.values()} | (
        {0} if starts_counted and not old else set()
    )
    plain = {
        value: f.whole for value, each in typed.items() if isinstance(f := each.figure, BareNumber)
    }
    alone = {value: n for value, n in plain.items() if n is not None and len(totals) == 1}
    new = each_by_itself(old, {value: each for value, each in typed.items() if value not in alone})
    counted_now = {v: s.counts for v, s in new.items() if s and s.is_counted and s.counts}
    stated = {
        counted_now[value].trials for value in typed if value in counted_now and value not in alone
    }
    if len(totals) > 1 or len(stated) > 1 or not (alone or stated):
        return _without_rounding(new) if len(typed) > 1 else new
    tallies = {value: each.successes for value, each in counted_now.items()} | alone
    taken, is_whole = sum(tallies.values()), totals == {sum(s for s, _ in counts.values())}
    total = stated.pop() if stated else taken if is_whole else totals.pop()
    if taken > total:
        cause = f"the row’s counts add up to {taken:,}, which is more than its {total:,} cases"
        raise [*typed.values()][-1].refusal(cause)
    return new | {value: as_counts(tally, total) for value, tally in tallies.items()}


def yes_or_no(
    side: Value, old: Strength | None, typed: Mapping[Value, Typed], starts_counted: bool
) -> Strength | None:
    """Return the one strength that yes and no have between them, as it reads for `side`."""
    given = {value: each for value, each in typed.items() if not each.is_blank} or typed
    keeps_other = len(given) != 1 or _is_count(*given.values())
    both = {side: old, not side: mirrored(old)} if old and keeps_other else {}
    new = with_one_total(both, given, starts_counted)
    own, other = new.get(side), new.get(not side)
    if given.keys() == {not side}:
        return other and mirrored(other)
    if own and other and len(given) == 2 and not _are_alike(own, mirrored(other)):
        raise given[False].refusal("yes and no must add up to all the cases")
    return own


def mirrored(strength: Strength) -> Strength:
    """Return the strength that says the same of the opposite conclusion."""
    stated, counts = strength
    span = stated and Range(*(round(end, 12) for end in stated.negated()))
    return Strength(span, counts and Counts(counts.trials - counts.successes, counts.trials))


def around(share: float) -> Strength:
    """Return the tightest range of six decimals, in which thirds can still add up to one."""
    millionths = round(share * 1e6, 3)
    return Strength(Range(floor(millionths) / 1e6, ceil(millionths) / 1e6))


def _is_count(typed: Typed) -> bool:
    return isinstance(figure := typed.figure, BareNumber) and figure.whole is not None


def _are_alike(first: Strength, second: Strength) -> bool:
    ends = zip(first.stated or (0, 0), second.stated or (0, 0), strict=True)
    slack = 2 * HALF_A_POINT + ROUNDING_SLACK
    return first.counts == second.counts and all(isclose(*pair, abs_tol=slack) for pair in ends)


def _without_rounding(figures: Figures) -> Figures:
    """Scale exact chances that miss 100% only because they were rounded."""
    spans = {value: s.stated for value, s in figures.items() if s and s.stated and not s.counts}
    total = sum(span.low for span in spans.values())
    is_exact = len(spans) == len(figures) and all(low == high for low, high in spans.values())
    if is_exact and ROUNDING_SLACK < abs(total - 1) <= HALF_A_POINT * len(spans) + ROUNDING_SLACK:
        return {value: around(span.low / total) for value, span in spans.items()}
    return figures
