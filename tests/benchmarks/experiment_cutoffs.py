"""Work saved against error, as c1 and c2 vary."""

import random
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from kbedit.belief.ranges import UNKNOWN
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_literal
from kbedit.reasoning.reasoner import Reasoner
from tests.benchmarks.experiment_systems import Kbedit, goal, timed, verdict

CASES = 100
SERIES = {
    "forward, c1": [{"c1": c1} for c1 in (0.3, 0.5, 0.7, 0.9)],
    "backward, c1": [{"c1": c1} for c1 in (0.3, 0.5, 0.7, 0.9)],
    "backward, c2": [{"c2": c2} for c2 in (0.9, 0.5, 0)],
}


class Run(NamedTuple):
    seconds: float
    work: int  # forward: atoms given some evidence; backward: facts and rule instances used
    beliefs: list


class Point(NamedTuple):
    series: str
    cutoff: float
    work_saved: float
    time: float  # as a multiple of that with no cutoff
    error: float  # the mean distance that the ends of an answer's range move
    changed: float  # the share of cases whose yes, no or undecided is not the same


def sweep(problem, combine):
    problem = replace(problem, cases=random.Random(0).sample(problem.cases, CASES))
    statements = list(Document(Kbedit(problem, combine).text).statements())
    for series, settings in SERIES.items():
        run = _forward if series.startswith("forward") else _backward
        whole = run(statements, {})
        for setting in settings:
            cut = run(statements, setting)
            pairs = list(zip(whole.beliefs, cut.beliefs, strict=True))
            yield Point(
                series,
                *setting.values(),
                1 - cut.work / whole.work,
                cut.seconds / whole.seconds,
                fmean((abs(a.low - b.low) + abs(a.high - b.high)) / 2 for a, b in pairs),
                fmean(verdict(a.range) != verdict(b.range) for a, b in pairs),
            )


def _forward(statements, setting):
    seconds, beliefs = timed(Reasoner(statements, setting).beliefs)
    work = sum(bool(belief.c or belief.d) for belief in beliefs.values())
    return Run(seconds, work, [beliefs.get(goal(n), UNKNOWN) for n in range(CASES)])


def _backward(statements, setting):
    reasoner = Reasoner(statements, setting)
    seconds, answers = timed(lambda: reasoner.ask(parse_literal("answer(?x)")))
    beliefs = {answer.literal.atom: answer.belief for answer in answers}
    work = sum(step.skipped is None for answer in answers for step in answer.steps)
    return Run(seconds, work, [beliefs.get(goal(n), UNKNOWN) for n in range(CASES)])
