"""Beliefs as lines of text or as JSON, for `infer` and `ask`."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from kbedit.belief.ranges import Belief, show_probability, without_dust
from kbedit.belief.totals import Totals
from kbedit.cli.output import print_lines

Row = tuple[str, Belief | Totals]  # a literal as text and the belief in it, or a score

# One long name should not push every other range off the screen.
WIDEST_COLUMN = 60
ROWS_ALIGNED_AT_ONCE = 10_000
# A large base repeats a few beliefs many times, and formatting numbers is most of the work.
REMEMBERED_BELIEFS = 4096


def print_beliefs(rows: Iterable[Row], as_json: bool) -> None:
    print_lines(_json_lines(rows) if as_json else belief_lines(rows))


def belief_lines(rows: Iterable[Row]) -> Iterator[str]:
    remaining = iter(rows)
    width = 0
    while batch := list(islice(remaining, ROWS_ALIGNED_AT_ONCE)):
        width = min(max(width, *(len(name) for name, _ in batch)), WIDEST_COLUMN)
        yield from (f"{name.ljust(width)}  {show_belief(belief)}" for name, belief in batch)


@lru_cache(REMEMBERED_BELIEFS)
def show_belief(belief: Belief | Totals) -> str:
    """The range, and whatever a reader must know before trusting it."""
    if isinstance(belief, Totals):
        return str(belief)
    if belief.status == "contradiction":
        return "contradiction"
    marks = [str(belief)]
    if belief.conflict:
        marks.append(f"conflict {show_probability(belief.conflict)}")
    if belief.status == "estimate" or belief.error:
        marks.append(f"estimate, standard error {show_probability(belief.error)}")
    if belief.status == "cutoff":
        marks.append("cutoff")
    return "  ".join(marks)


def belief_fields(belief: Belief) -> dict[str, object]:
    fields: dict[str, object] = {
        "low": without_dust(belief.low),
        "high": without_dust(belief.high),
        "conflict": without_dust(belief.conflict),
        "status": belief.status,
    }
    if belief.status == "estimate" or belief.error:
        fields["error"] = without_dust(belief.error)
    return fields


@lru_cache(REMEMBERED_BELIEFS)
def _json_members(belief: Belief) -> str:
    return json.dumps(belief_fields(belief), allow_nan=False)[1:-1]


def _json_lines(rows: Iterable[Row]) -> Iterator[str]:
    """One belief a line, so that a large result streams out and diffs well."""
    line, comma = '{"beliefs": [', ""
    scores = []
    for name, belief in rows:
        if isinstance(belief, Totals):
            scores.append({"atom": name, **belief._asdict()})
            continue
        yield line + comma
        line, comma = f'  {{"atom": {json.dumps(name)}, {_json_members(belief)}}}', ","
    yield line
    yield f'], "scores": {json.dumps(scores)}}}' if scores else "]}"
