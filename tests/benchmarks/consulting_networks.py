"""Consult on networks written as rules: python -m tests.benchmarks.consulting_networks FOLDER

The variables with no parents are the goals, and all others are inputs. pyAgrum has the same
evidence, and finds the goals' posteriors once, and then once for each open answer.
"""

import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

import kbedit
from tests.benchmarks.networks_as_rules import ROWS, read_network
from tests.reasoning.laws.networks import SUBJECT, AsRules

NETWORKS = ("alarm", "hepar2")
ANSWERS = 8


def as_base(rules, rows=None):
    lines = rules.lines(rows, lambda name: "input" if rules.parents(name) else "goal")
    return kbedit.loads("\n".join([*lines, "set signs = independent"]))


def timed(work, *args):
    start = time.process_time()
    work(*args)
    return time.process_time() - start


def interview(rules, kb, row):
    """Yield the seconds to the goals and to the ranking, each beside pyAgrum's."""
    goals, evidence = [name for name in rules.names if not rules.parents(name)], {}

    def posteriors(further):
        inference = rules.inference(evidence | further)
        return inference.evidenceProbability() and [inference.posterior(each) for each in goals]

    def try_every_answer():
        for name in set(rules.names).difference(goals, evidence):
            for value in np.flatnonzero(rules.inference(evidence).posterior(name).toarray()):
                posteriors({name: int(value)})

    case = kb.case(SUBJECT)
    yield timed(case.goals), timed(posteriors, {}), timed(case.questions), timed(try_every_answer)
    for _ in range(ANSWERS):
        top = case.questions()[0]
        name = top.name.removeprefix("x_")
        value = evidence[name] = int(row[name][0])
        seconds = timed(case.answer, top, top.values[value]) + timed(case.goals)
        yield seconds, timed(posteriors, {}), timed(case.questions), timed(try_every_answer)


def main(folder):
    print("ms of CPU, and times pyAgrum's: opening a case; median to the goals; to the ranking")
    for name in NETWORKS:
        rules, random = AsRules(read_network(folder / f"{name}.bif")), np.random.default_rng(0)
        for kind, rows in ("precise", None), ("counted", rules.sample(ROWS, random)):
            first, *rest = interview(rules, as_base(rules, rows), rules.sample(1, random))
            goals, peer, ranking, peer_ranking = map(median, zip(*rest, strict=True))
            print(
                f"{name:7}{kind}  {1000 * (first[0] + first[2]):5.0f}"
                f"  {1000 * goals:5.0f} ({goals / peer:.0f})"
                f"  {1000 * ranking:5.0f} ({ranking / peer_ranking:.1f})",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
