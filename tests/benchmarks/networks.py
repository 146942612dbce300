"""All the marginals of each BIF network in a folder, beside pyAgrum in the same run.

    python tests/benchmarks/networks.py FOLDER

Both start from a file already read, and build their junction tree inside the timing; kbedit also
checks every table there. If the folder has a posteriors.json, of the form
{network: {"observe": {variable: value}, "posteriors": {variable: {value: p}}}}, its observations
are made and its numbers compared too.
"""

import argparse
import json
import time
from functools import partial
from pathlib import Path

import pyagrum

from kbedit.bayes.model import Model
from kbedit.formats.importing import import_file
from kbedit.language.document.document import Document
from kbedit.language.syntax.model_statements import Observation, VariableDeclaration
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Literal

ROUNDS = 25


def with_kbedit(statements):
    model = Model(statements)
    return {name: model.marginal(name) for name in model.variables}


def with_pyagrum(network, observed):
    engine = pyagrum.LazyPropagation(network)
    engine.setEvidence(observed)
    engine.makeInference()
    return {name: engine.posterior(name).toarray() for name in network.names()}


def read_statements(path, observed):
    statements = list(Document(import_file(path)).statements())
    return statements + [
        Observation(Literal(Atom(HAS_VALUE, (found.name, value))))
        for found in statements
        if isinstance(found, VariableDeclaration)
        for value in found.values
        if str(value) == observed.get(found.name)
    ]


def best_times(*jobs):
    """In turns, so that a busy machine slows both alike."""
    times = [[] for _ in jobs]
    for _ in range(ROUNDS):
        for job, own in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            own.append(time.perf_counter() - start)
    return [min(own) for own in times]


def largest_gap(marginals, expected):
    return max(
        abs(chance - expected[name][str(value)])
        for name in expected
        for value, chance in marginals[name].items()
    )


def compare(path, reference):
    observed = reference.get("observe", {})
    ours = partial(with_kbedit, read_statements(path, observed))
    marginals = ours()
    row = f"{path.stem:12} {len(marginals):9}"
    try:
        network = pyagrum.loadBN(str(path))
    except pyagrum.GumException:
        return f"{row}  pyAgrum cannot read it"
    peer = partial(with_pyagrum, network, observed)
    theirs = {
        name: dict(zip(network.variable(name).labels(), chances, strict=True))
        for name, chances in peer().items()
    }
    own_time, peer_time = best_times(ours, peer)
    row += f" {own_time * 1000:10.1f} {peer_time * 1000:11.1f} {own_time / peer_time:6.2f}"
    row += f" {largest_gap(marginals, theirs):12.1e}"
    return row + (f" {largest_gap(marginals, reference['posteriors']):12.1e}" if reference else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    stored = folder / "posteriors.json"
    references = json.loads(stored.read_text()) if stored.exists() else {}
    print(f"pyAgrum {pyagrum.__version__}; the best of {ROUNDS} rounds")
    print("network      variables  kbedit ms  pyAgrum ms  ratio  gap to peer  gap to JSON")
    for path in sorted(folder.glob("*.bif")):
        print(compare(path, references.get(path.stem, {})), flush=True)


if __name__ == "__main__":
    main()
