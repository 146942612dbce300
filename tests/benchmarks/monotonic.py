"""What ranges cost on monotonic inference (c1 = c2 = 1), against a Boolean chainer.

    python -m tests.benchmarks.monotonic

With certain, positive statements an atom is true exactly when grounding finds it, so the grounder
alone is a Boolean chainer over the very same joins. Parsing is left out of both sides.
"""

import gc
from time import process_time

from kbedit.collector import collector_paused
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_literal
from kbedit.progress import quietly
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.pacing import Pacer
from kbedit.reasoning.program.attributes import Attributes
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.search.slicing import slice_for
from tests.benchmarks.workloads import COMPARED

SIZE = 30_000
REPEATS = 5
GOALS = {"taxonomy": "flies(i7)", "join": "near(n7, ?z)", "reachability": "reach(n7)"}


def certain_reasoner(workload):
    facts = [atom for atom, _ in workload.atoms() if not atom.startswith("grounded")]
    rules = workload.rules["kbedit"].replace(" 90 of 100", "").splitlines()
    lines = [*facts, *(rule for rule in rules if "not " not in rule)]
    return Reasoner(Document("\n".join(lines)).statements(), {"c1": 1.0, "c2": 1.0})


def grounded(directions, claims):
    network = GroundNetwork(Pacer(quietly), Attributes({}))
    network.add(directions, claims)
    return network


def boolean_forward(reasoner, goal):
    return grounded(reasoner.rulebook.directed_rules, reasoner.rulebook.claims())


def boolean_backward(reasoner, goal):
    directions, facts = slice_for(reasoner.rulebook, goal.atom)
    return grounded(directions, reasoner.rulebook.claims(facts))


def best_time(workload, chain, goal):
    times = []
    for _ in range(REPEATS):
        reasoner = certain_reasoner(workload)
        gc.collect()
        with collector_paused():
            start = process_time()
            kept = chain(reasoner, goal)
            times.append(process_time() - start)
        del kept
    return min(times)


def main():
    print("| workload | chainer | Boolean | with ranges | extra |\n| --- | --- | --- | --- | --- |")
    for name, make in COMPARED.items():
        workload, goal = make(SIZE), parse_literal(GOALS[name])
        reasoner = certain_reasoner(workload)
        true = {atom for atom, belief in reasoner.beliefs().items() if belief.low == 1}
        assert true == {node.atom for node in boolean_forward(reasoner, goal).nodes()}
        for title, boolean, ranged in (
            ("forward", boolean_forward, lambda reasoner, goal: reasoner.forward()),
            ("backward", boolean_backward, Reasoner.ask),
        ):
            plain, full = (best_time(workload, chain, goal) for chain in (boolean, ranged))
            times = f"{1000 * plain:,.0f} ms | {1000 * full:,.0f} ms"
            print(f"| {name} | {title} | {times} | {full / plain - 1:,.0%} |")


if __name__ == "__main__":
    main()
