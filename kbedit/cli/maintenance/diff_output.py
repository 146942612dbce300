"""A comparison of two bases, as text and as JSON."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from kbedit.belief.ranges import Belief, without_dust
from kbedit.explain.wording import range_or_contradiction
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import show_term
from kbedit.maintenance.diff.comparing import AnswerChange, Diff, Moved
from kbedit.reasoning.trace.records import Change
from kbedit.workspace.files import Files

T = TypeVar("T")
_MOST_LISTED = 20


def lines_of(result: Diff, everything: bool) -> Iterator[str]:
    def first(items: Sequence[T]) -> Sequence[T]:
        return items if everything else items[:_MOST_LISTED]

    def rest(items: Sequence[object], indent: str = "") -> list[str]:
        left = len(items) - len(first(items))
        return [f"{indent}… and {left:,} more; --all lists them"] * bool(left)

    for difference in result.statements:
        old, new = difference.lines()
        labels = ["changed", "to"] if old and new else [difference.kind]
        for label, lines in zip(labels, filter(None, (old, new)), strict=True):
            yield from (f"{label * (not at):>7}  {line}" for at, line in enumerate(lines))
    if result.beliefs:
        yield "beliefs"
        yield from (f"  {_change(each)}" for each in first(result.beliefs))
        yield from rest(result.beliefs, "  ")
    yield from (f"score {each}" for each in first(result.scores))
    yield from rest(result.scores)
    for noun, group in (("case", result.cases), ("row", result.rows)):
        for moved in first(sorted(group, key=lambda each: not each.answers)):
            answers = "; ".join(map(str, moved.answers))
            name = show_term(moved.name)
            title = name if re.fullmatch(rf"{noun}\d+", name) else f"{noun} {name}"
            yield f"{title}{answers and '   '}{answers}"
            yield from (f"  {_change(each)}" for each in first(moved.changes))
            yield from rest(moved.changes, "  ")
        yield from rest(group)


def _change(change: Change) -> str:
    before, after = (range_or_contradiction(each) for each in (change.before, change.after))
    return f"{change.atom}  {before} → {after}"


def as_json(result: Diff, old: Files, new: Files) -> dict[str, object]:
    return {
        "statements": [
            {"kind": each.kind, "old": _statement(each.old, old), "new": _statement(each.new, new)}
            for each in result.statements
        ],
        "beliefs": [_change_fields(each) for each in result.beliefs],
        "scores": [_answer_fields(each) for each in result.scores],
        "cases": [_moved_fields(each) for each in result.cases],
        "rows": [_moved_fields(each) for each in result.rows],
    }


def _statement(statement: Statement | None, files: Files) -> dict[str, object] | None:
    if statement is None:
        return None
    path, line = files.place_of(statement)
    return {"text": str(statement), "file": path, "line": line}


def _moved_fields(moved: Moved) -> dict[str, object]:
    answers = [_answer_fields(each) for each in moved.answers]
    beliefs = [_change_fields(each) for each in moved.changes]
    return {"name": str(moved.name), "answers": answers, "beliefs": beliefs}


def _answer_fields(change: AnswerChange) -> dict[str, object]:
    return {**change._asdict(), "about": str(change.about)}


def _change_fields(change: Change) -> dict[str, object]:
    def fields(belief: Belief) -> dict[str, object]:
        low, high = map(without_dust, belief.range)
        return {"low": low, "high": high, "status": belief.status}

    return {
        "atom": str(change.atom),
        "before": fields(change.before),
        "after": fields(change.after),
    }
