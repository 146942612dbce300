"""Replay the reasoner's decision-diagram work on kbedit's own diagram, OxiDD and PySDD.

    python -m tests.benchmarks.diagrams

Each gets the same conjunctions in the same variable order, a new manager for each atom, and then
weighs the last result. Needs the `benchmark` extra.
"""

from functools import cache
from math import isclose
from time import process_time
from unittest.mock import patch

from oxidd.bcdd import BCDDManager
from pysdd.sdd import SddManager, Vtree

import kbedit
from kbedit.reasoning.worlds.decision_diagram import DecisionDiagram
from tests.benchmarks.workloads import uncertain_cyclic

HEADS = 0.7


def record(text):
    """For each diagram: its steps, each a new variable or two earlier results to conjoin."""
    scripts = []

    class Recorder(DecisionDiagram):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.script, self.results = [], {0: 0}
            scripts.append(self.script)

        def note(self, result, step):
            if result not in self.results and result ^ 1 not in self.results:
                self.script.append(step)
                self.results[result] = len(self.script)
            return result

        def place(self, worlds):
            negated = worlds not in self.results
            return self.results[worlds ^ negated], negated

        def coin(self, *arguments):
            return self.note(super().coin(*arguments), None)

        def both(self, a, b):
            return self.note(super().both(a, b), (self.place(a), self.place(b)))

    with patch("kbedit.reasoning.evaluation.solver.DecisionDiagram", Recorder):
        kbedit.loads(text)
    return [script for script in scripts if script]


def replay(script, true, variables, both, negate):
    results, variables = [true], iter(variables)
    for step in script:
        if step is None:
            results.append(next(variables))
        else:
            results.append(both(*(negate(results[n]) if flip else results[n] for n, flip in step)))
    return results[-1]


def own(script):
    diagram = DecisionDiagram(budget=10**9)
    coins = [diagram.coin(str(n), HEADS, 1 - HEADS) for n in range(script.count(None))]
    return diagram.chance(replay(script, diagram.always, coins, diagram.both, diagram.outside))


def oxidd(script):
    size = 1 << (12 if len(script) < 100 else 20)
    manager = BCDDManager(size, size // 4, 1)
    coins = [manager.var(n) for n in reversed(manager.add_vars(script.count(None)))]

    @cache
    def chance(worlds):
        if not (cofactors := worlds.cofactors()):
            return float(worlds.valid())
        return HEADS * chance(cofactors[0]) + (1 - HEADS) * chance(cofactors[1])

    return chance(replay(script, manager.true(), coins, lambda a, b: a & b, lambda a: ~a))


def pysdd(script):
    count = script.count(None)
    manager = SddManager.from_vtree(Vtree(var_count=count, vtree_type="right"))
    coins = [manager.literal(n) for n in range(count, 0, -1)]
    counter = replay(script, manager.true(), coins, manager.conjoin, manager.negate).wmc(
        log_mode=False
    )
    for coin in coins:
        counter.set_literal_weight(coin, HEADS)
        counter.set_literal_weight(~coin, 1 - HEADS)
    return counter.propagate()


def bases():
    # Each with its own chance, or they would share one computation.
    ostriches = "".join(f"bird(b{n})\nostrich(b{n}) [0.6{n:03}, 1]\n" for n in range(1000))
    rules = (
        "bird(?x) -> flies(?x) [0.9, 0.98]\nostrich(?x) -> not flies(?x)\nostrich(?x) -> bird(?x)"
    )
    yield "1,000 birds that are perhaps ostriches", ostriches + rules
    graph = uncertain_cyclic(27)
    facts = "".join(f"{atom} [{chance}, 1]\n" for atom, chance in graph.atoms())
    yield "reachability over 37 uncertain edges", facts + graph.rules["kbedit"]


def main():
    print("| base | diagrams | own | OxiDD | PySDD |\n| --- | --- | --- | --- | --- |")
    for title, text in bases():
        scripts = record(text)
        seconds, totals = [], []
        for system in (own, oxidd, pysdd):
            start = process_time()
            totals.append(sum(map(system, scripts)))
            seconds.append(process_time() - start)
        assert all(isclose(total, totals[0]) for total in totals), totals
        peers = " | ".join(f"{1000 * s:.0f} ms ({s / seconds[0]:.2g}×)" for s in seconds[1:])
        print(f"| {title} | {len(scripts):,} | {1000 * seconds[0]:.0f} ms | {peers} |")


if __name__ == "__main__":
    main()
