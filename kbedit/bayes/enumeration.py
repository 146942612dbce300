"""Inference by enumeration: write out the joint table and add up cells. The plain reference."""

from collections.abc import Iterable, Sequence

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from kbedit.bayes.errors import ModelTooWide
from kbedit.bayes.factors import Array
from kbedit.bayes.formulas import variables_in, whole_variable
from kbedit.bayes.model import Answer, Model
from kbedit.bayes.network import BayesianNetwork
from kbedit.language.syntax.model_statements import And, Formula, Not, Query
from kbedit.language.syntax.terms import Atom
from kbedit.limits import MAX_ENUMERATED_CELLS


class JointStates:
    """Every way of giving values to some variables, the last varying fastest."""

    def __init__(self, network: BayesianNetwork, names: Sequence[str]) -> None:
        self._network = network
        self._names = list(names)
        self.count = network.size(names)
        if self.count > MAX_ENUMERATED_CELLS:
            raise ModelTooWide(self.count, MAX_ENUMERATED_CELLS, "enumeration")

    def values(self, name: str) -> NDArray[np.intp]:
        """The index of the variable's value in each world."""
        stride = self._network.size(self._names[self._names.index(name) + 1 :])
        return np.arange(self.count) // stride % len(self._network.variables[name])

    def holds(self, formula: Formula) -> NDArray[np.bool_]:
        if isinstance(formula, Atom):
            name, index = self._network.locate(formula)
            return np.equal(self.values(name), index)
        if isinstance(formula, Not):
            return ~self.holds(formula.operand)
        if isinstance(formula, And):
            return self.hold(formula.operands)
        return ~self.hold(map(Not, formula.operands))

    def hold(self, formulas: Iterable[Formula]) -> NDArray[np.bool_]:
        result = np.ones(self.count, dtype=bool)
        for formula in formulas:
            result &= self.holds(formula)
        return result

    def entries(self) -> Iterable[Array]:
        """From each table, its number for each world. The variables must include their parents."""
        blocks = {self._network.block_of[name].table.variables[0]: None for name in self._names}
        for first in blocks:
            factor = self._network.block_of[first].factor
            yield factor.array[tuple(map(self.values, factor.scope))]

    def probabilities(self) -> Array:
        result = np.ones(self.count)
        for entry in self.entries():
            result *= entry
        return result


def with_ancestors(network: BayesianNetwork, formulas: Iterable[Formula]) -> list[str]:
    """What the formulas mention and everything it depends on, parents before children."""
    mentioned = variables_in(formulas)
    for name in mentioned:
        network.values_of(name)
    needed = {name for block in network.blocks_behind(mentioned) for name in block.factor.scope}
    declared = {name: position for position, name in enumerate(network.variables)}
    return list(
        nx.lexicographical_topological_sort(network.graph.subgraph(needed), declared.__getitem__)
    )


def answer_by_enumeration(model: Model, query: Query) -> Answer:
    network = model.network
    given = model.observed() + ([] if query.given is None else [query.given])
    worlds = JointStates(network, with_ancestors(network, [query.target, *given]))
    weights = worlds.probabilities() * worlds.hold(given)
    total = weights.sum()
    if total == 0:
        raise model.impossible_condition(query)
    name = whole_variable(network, query)
    if name is None:
        return float((weights * worlds.holds(query.target)).sum() / total)
    shares = np.bincount(worlds.values(name), weights)
    return dict(zip(network.variables[name], (shares / shares.sum()).tolist(), strict=True))
