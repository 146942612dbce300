"""Bayesian networks written as rules, with pyAgrum's posteriors as the truth."""

from itertools import product

import numpy as np
import pyagrum as gum

from kbedit.language.syntax.statements import Fact, Subject
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import parse

SUBJECT = "Ann"


def random_network(seed, size=7, most_values=3, most_parents=3):
    random, network = np.random.default_rng(seed), gum.BayesNet()
    for child in range(size):
        network.add(f"v{child}", int(random.integers(2, most_values + 1)))
        count = min(child, random.integers(0, most_parents + 1))
        for parent in random.choice(child, count, replace=False) if count else ():
            network.addArc(int(parent), child)
        shape = network.cpt(child).toarray().shape
        network.cpt(child)[:] = random.dirichlet(np.ones(shape[-1]), shape[:-1] or None)
    return network


class AsRules:
    """A variable with two values is a yes/no atom, true for the first. Others are attributes."""

    def __init__(self, network):
        self.network = network
        self.names = [network.variable(node).name() for node in network.topologicalOrder()]
        self.sizes = {name: network.variable(name).domainSize() for name in self.names}

    def parents(self, name):
        """Return them in the order of the axes of the table."""
        return list(reversed(self.network.cpt(name).names[1:]))

    def literal(self, name, value):
        if self.sizes[name] > 2:
            return f"x_{name}(?p, s{value})"
        return f"{'not ' * value}x_{name}(?p)"

    def atom(self, name, value):
        return Atom(f"x_{name}", (SUBJECT, f"s{value}")[: 1 + (self.sizes[name] > 2)])

    def fact(self, name, value):
        return Fact(self.atom(name, value), self.sizes[name] > 2 or value == 0)

    def values(self):
        """Return each variable with each value that has an atom of its own."""
        return [(n, v) for n, size in self.sizes.items() for v in range(size if size > 2 else 1)]

    def lines(self, rows=None, purpose=lambda name: "term"):
        """Write its own figures, or else the counts in these rows."""
        found = []
        for name, size in self.sizes.items():
            values = f", {{{', '.join(f's{v}' for v in range(size))}}}" * (size > 2)
            found.append(f"{purpose(name)} x_{name}(?p{values})")
            parents, table = self.parents(name), self.network.cpt(name).toarray()
            for state in product(*(range(self.sizes[parent]) for parent in parents)):
                premises = " & ".join(map(self.literal, parents, state))
                if rows is None:
                    strengths = [f"[{p!r}]" for p in (table[state] / table[state].sum()).tolist()]
                else:
                    inside = np.ones(len(rows[name]), bool)
                    for parent, value in zip(parents, state, strict=True):
                        inside &= rows[parent] == value
                    counts = np.bincount(rows[name][inside], minlength=size)
                    strengths = [f"{count} of {inside.sum()}" for count in counts]
                for value in range(size if size > 2 else 1):
                    start = f"{premises} ->" if premises else "base"
                    found.append(f"{start} {self.literal(name, value)} {strengths[value]}")
        return found

    def reasoner(self, rows=None, signs="independent"):
        return Reasoner(parse([*self.lines(rows), f"set signs = {signs}"]))

    def case(self, evidence):
        return [Subject(SUBJECT), *(self.fact(name, value) for name, value in evidence.items())]

    def sample(self, count, random):
        rows = {}
        for name in self.names:
            table = self.network.cpt(name).toarray()[tuple(map(rows.get, self.parents(name)))]
            below = np.broadcast_to(table.cumsum(axis=-1), (count, self.sizes[name]))
            rows[name] = (random.random((count, 1)) >= below[:, :-1]).sum(axis=1)
        return rows

    def random_evidence(self, random, most):
        """Reveal a few variables of a sampled row, so that the evidence is possible."""
        row = self.sample(1, random)
        names = random.choice(self.names, random.integers(0, most + 1), replace=False)
        return {str(name): int(row[name][0]) for name in names}

    def inference(self, evidence):
        inference = gum.LazyPropagation(self.network)
        inference.setEvidence(evidence)
        return inference

    def posteriors(self, evidence):
        """Return the true chance of each atom that is not stated."""
        inference = self.inference(evidence)
        return {
            self.atom(name, value): inference.posterior(name).toarray()[value]
            for name, value in self.values()
            if name not in evidence
        }
