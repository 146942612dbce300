"""Shapes of base that users bring, each timed beside a yardstick in the same run.

A *task* takes a size, does all that is not to be timed, and returns the action that is. The action
may return a remark for the table, or a dict of figures such as its own "seconds". It should assert
that its answer is right. Tasks import lazily, so that the peak memory of each is its own.
"""

from collections.abc import Callable
from math import isclose
from typing import NamedTuple

from tests.benchmarks import workloads
from tests.benchmarks.systems import Kbedit


class Shape(NamedTuple):
    title: str
    task: Callable
    sizes: tuple[int, ...]  # usually one, and ten times that
    yardstick: str
    yardstick_task: Callable
    judged_at: int  # the size at which these targets hold
    most_times: float | None = None  # the yardstick
    most_seconds: float | None = None
    most_megabytes: float | None = None


def alike(size):
    return Kbedit(workloads.taxonomy(size)).load


def alike_100_000(_):
    return alike(100_000)


def own_ranges(size):
    return Kbedit(workloads.own_ranges(size)).load


def closure(size):
    system = Kbedit(workloads.uncertain_closure(size))

    def action():
        system.load()
        beliefs = system.goal_beliefs()
        exact = {args: b for args, b in beliefs.items() if b.status == "exact"}
        for (start, end), belief in exact.items():
            assert isclose(belief.low, workloads.LINK ** (int(end[1:]) - int(start[1:])))
        return f"{len(exact):,} of {len(beliefs):,} exact"

    return action


def past_the_limit(size):
    from kbedit.language.document.document import Document
    from kbedit.reasoning.reasoner import Reasoner

    statements = Document(workloads.paths_along_a_chain(size)).statements()

    def action():
        [problem] = Reasoner(statements).problems()
        assert "instances" in problem.cause
        return "refused"

    return action


ALIKE, LARGE_ALIKE = "the alike taxonomy", "the alike taxonomy at 100,000"

SHAPES = {
    "own-ranges": Shape(
        "individuals, each with its own range",
        own_ranges,
        (10_000, 100_000),
        ALIKE,
        alike,
        judged_at=100_000,
        most_times=3,
        most_megabytes=600,
    ),
    "closure": Shape(
        "uncertain links in a chain, under a transitive rule",
        closure,
        (4, 40),
        LARGE_ALIKE,
        alike_100_000,
        judged_at=40,
        most_seconds=3,
    ),
    "past-the-limit": Shape(
        "links in a chain with too many paths",
        past_the_limit,
        (3_000, 30_000),
        LARGE_ALIKE,
        alike_100_000,
        judged_at=3_000,
    ),
}
