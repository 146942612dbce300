"""Public networks written as rules: python -m tests.benchmarks.networks_as_rules FOLDER"""

import sys
import time
from pathlib import Path
from statistics import median

import numpy as np
import pyagrum as gum

from kbedit.bayes.model import Model
from kbedit.language.syntax.model_statements import VariableDeclaration
from tests.benchmarks.networks import read_statements
from tests.reasoning.laws.networks import AsRules

NETWORKS = ("asia", "child", "alarm", "hepar2")
CASES, SAMPLES, ROWS = 5, 20, 2000


def read_network(path):
    """pyAgrum cannot read the names of child's values, so kbedit reads the tables for it."""
    network = gum.BayesNet()
    statements = read_statements(path, {})
    for variable in (each for each in statements if isinstance(each, VariableDeclaration)):
        network.add(variable.name, len(variable.values))
    for _, (scope, array) in Model(statements).network.blocks:
        for parent in reversed(scope[:-1]):
            network.addArc(parent, scope[-1])
        network.cpt(scope[-1])[:] = array
    return network


def cases(rules, reasoner, random):
    """Yield each case's true posteriors and ranges, with kbedit's time and pyAgrum's."""
    for _ in range(CASES):
        evidence = rules.random_evidence(random, max(len(rules.names) // 4, 3))
        start = time.process_time()
        reasoner.open_case(rules.case(evidence))
        beliefs, middle = reasoner.beliefs(), time.process_time()
        truths = rules.posteriors(evidence)
        end = time.process_time()
        pairs = [(p, reasoner.belief(atom)) for atom, p in truths.items()]
        assert all(belief.status == "exact" for belief in beliefs.values())
        yield pairs, middle - start, end - middle


def main(folder):
    print("network  largest gap  ms a case (pyAgrum)  counted: holds  median width  ms a case")
    for name in NETWORKS:
        rules, random = AsRules(read_network(folder / f"{name}.bif")), np.random.default_rng(0)
        pairs, own, peer = zip(*cases(rules, rules.reasoner(), random), strict=True)
        gap = max(abs(end - p) for each in pairs for p, belief in each for end in belief.range)
        counted = [
            case
            for _ in range(SAMPLES)
            for case in cases(rules, rules.reasoner(rules.sample(ROWS, random)), random)
        ]
        ranges = [(p, belief.range) for each, _, _ in counted for p, belief in each]
        holds = np.mean([low - 1e-9 <= p <= high + 1e-9 for p, (low, high) in ranges])
        print(
            f"{name:8} {gap:11.1e}  {1000 * median(own):9.1f} ({1000 * median(peer):.1f})"
            f"  {holds:20.1%}  {median(each.width for _, each in ranges):12.3f}"
            f"  {1000 * median(seconds for _, seconds, _ in counted):9.1f}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
