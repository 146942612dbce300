"""Shapes of base that users bring, each timed beside a yardstick in the same run.

A *task* takes a size, does all that is not to be timed, and returns the action that is. The action
may return a remark for the table, or a dict of figures such as its own "seconds". It should assert
that its answer is right. Tasks import lazily, so that the peak memory of each is its own.
"""

from collections.abc import Callable
from functools import partial
from math import isclose
from typing import NamedTuple

from tests.benchmarks import advisory, workloads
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
    **{
        f"thresholds-{kind}": Shape(
            f"thresholds for one conclusion, as {wording}",
            partial(advisory.thresholds, kind=kind),
            (600, 6_000),
            LARGE_ALIKE,
            alike_100_000,
            judged_at=600,
            most_times=1,
        )
        for kind, wording in advisory.KINDS_OF_THRESHOLD.items()
    },
    "unrelated-rule": Shape(
        "thresholds: adding an unrelated rule",
        advisory.unrelated_rule,
        (600, 6_000),
        LARGE_ALIKE,
        alike_100_000,
        judged_at=600,
        most_times=0.05,
    ),
    "differential": Shape(
        "patients in a CSV, with 10 findings each, under 200 rates",
        advisory.differential,
        (10_000, 100_000),
        "scikit-learn's CategoricalNB",
        advisory.categorical_naive_bayes,
        judged_at=10_000,
        most_times=10,
    ),
    "resolve": Shape(
        "rules of diagnosis: resolution",
        advisory.resolve,
        (500, 5_000),
        LARGE_ALIKE,
        alike_100_000,
        judged_at=5_000,
        most_seconds=5,
    ),
    "what-matters": Shape(
        "links in a chain: What matters to the longest path",
        advisory.what_matters_on_a_chain,
        (50, 500),
        LARGE_ALIKE,
        alike_100_000,
        judged_at=500,
        most_seconds=3,
    ),
    "rival-values": Shape(
        "individuals, each with evidence for 200 rival values",
        advisory.rival_values,
        (100, 1_000),
        LARGE_ALIKE,
        alike_100_000,
        judged_at=1_000,
    ),
    "score": Shape(
        "individuals, each with a score of four criteria",
        advisory.score,
        (2_000, 20_000),
        LARGE_ALIKE,
        alike_100_000,
        judged_at=20_000,
    ),
}
