"""A network together with what is assumed of it, as factors for the junction tree."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbedit.bayes.errors import ImpossibleCondition, ModelTooWide
from kbedit.bayes.factors import CASE, LEAST_WEIGHT, Array, Factor
from kbedit.bayes.formulas import conjuncts, variables_in
from kbedit.bayes.junction_tree import JunctionTree
from kbedit.bayes.network import BayesianNetwork, variable_of
from kbedit.language.syntax.model_statements import And, Formula, Not
from kbedit.language.syntax.terms import Atom, Form, Literal
from kbedit.limits import MAX_MODEL_CELLS, MAX_TABLE_VARIABLES
from kbedit.progress import Progress, quietly

_SEED = 1985
_CELLS_AT_ONCE = 400_000


class _Event(NamedTuple):
    """That a variable has one of the values marked True."""

    name: str
    allowed: NDArray[np.bool_]


class _Gates:
    """Turns a formula into one event, by adding a two-valued variable for each `&` and `or`.

    A formula over thirty variables then costs thirty small tables, not one of 2^30 cells.
    """

    def __init__(self, network: BayesianNetwork, purpose: str) -> None:
        self._network = network
        self._purpose = purpose
        self.factors: list[Factor] = []

    def event(self, formula: Formula) -> _Event:
        if isinstance(formula, Atom):
            name, index = self._network.locate(formula)
            return _Event(name, np.arange(len(self._network.variables[name])) == index)
        if isinstance(formula, Not):
            name, allowed = self.event(formula.operand)
            return _Event(name, ~allowed)
        operation = np.logical_and if isinstance(formula, And) else np.logical_or
        result, *others = map(self.event, formula.operands)
        for other in others:
            result = self._join(operation, result, other)
        return result

    def _join(self, operation: np.ufunc, left: _Event, right: _Event) -> _Event:
        if left.name == right.name:
            return _Event(left.name, operation(left.allowed, right.allowed))
        holds = operation.outer(left.allowed, right.allowed)
        name = f"\0{self._purpose} {len(self.factors)}"
        array = np.stack([holds, ~holds], axis=-1).astype(float)
        self.factors.append(Factor((left.name, right.name, name), array))
        return _Event(name, np.array([True, False]))


class Posterior:
    """A network's distribution given that every formula of `assumed` holds.

    Each question builds a tree over just the ancestors of what it mentions; `marginal` and
    `sample` share one tree over everything.
    """

    def __init__(
        self,
        network: BayesianNetwork,
        assumed: Iterable[Formula] = (),
        progress: Progress = quietly,
    ) -> None:
        self.progress = progress
        self._network = network
        self._assumed = sorted(set(conjuncts(assumed)), key=str)
        self._gates = _Gates(network, "assumed")
        allowed = {
            name: np.ones(len(values), dtype=bool) for name, values in network.variables.items()
        }
        for name, marks in map(self._gates.event, self._assumed):
            allowed[name] = allowed.get(name, True) & marks
        counts = {name: np.count_nonzero(marks) for name, marks in allowed.items()}
        # A variable with one value left is sliced out of its tables, which narrows the tree.
        self._fixed = {name: int(allowed[name].argmax()) for name in counts if counts[name] == 1}
        self._masks = [
            Factor((name,), marks.astype(float))
            for name, marks in sorted(allowed.items())
            if name not in self._fixed and counts[name] < len(marks)
        ]
        self._whole: JunctionTree | None = None

    def log_likelihood(self) -> float:
        """The log of the probability of what is assumed; -inf if it is impossible."""
        return self._tree(self._behind([])).log_total

    def whole_tree(self) -> JunctionTree:
        if self._whole is None:
            self._whole = self._tree([block.factor for block in self._network.blocks])
        return self._whole

    def marginal(self, name: str, progress: Progress = quietly) -> Array:
        if name in self._fixed:
            return self.joint([name])
        return self.whole_tree().marginal(name, progress)

    def joint(self, names: Sequence[str]) -> Array:
        """An axis for each name, in order."""
        shape = [len(self._network.values_of(name)) for name in names]
        if math.prod(shape) > MAX_MODEL_CELLS or len(names) > MAX_TABLE_VARIABLES:
            raise ModelTooWide(math.prod(shape), MAX_MODEL_CELLS, "this joint table")
        free = [name for name in names if name not in self._fixed]
        tree = self._whole if self._whole and not free else self._tree(self._behind(names), free)
        result = np.zeros(shape)
        result[tuple(self._fixed.get(name, slice(None)) for name in names)] = _possible_joint(tree)
        return result

    def probability(self, formula: Formula) -> float:
        gates = _Gates(self._network, "asked")
        name, allowed = gates.event(formula)
        if name in self._network.variables:
            weights = self.joint([name])
        else:
            behind = self._behind(variables_in([formula]))
            weights = _possible_joint(self._tree(behind + gates.factors, [name]))
        return float(weights[allowed].sum() / weights.sum())

    def sample(self, count: int) -> dict[str, NDArray[np.intp]]:
        drawn = self.whole_tree().sample(count, np.random.default_rng(_SEED))
        return {
            name: drawn[name] if name in drawn else np.full(count, self._fixed[name], np.intp)
            for name in self._network.variables
        }

    def _behind(self, names: Iterable[str]) -> list[Factor]:
        blocks = self._network.blocks_behind([*names, *variables_in(self._assumed)])
        return [block.factor for block in blocks]

    def _tree(self, tables: list[Factor], keep: Sequence[str] = ()) -> JunctionTree:
        factors = [*tables, *self._gates.factors, *self._masks]
        return JunctionTree(
            [factor.restricted(self._fixed) for factor in factors], keep, self.progress
        )


def _possible_joint(tree: JunctionTree) -> Array:
    if tree.log_total == -math.inf:
        raise ImpossibleCondition
    return tree.kept_joint()


def still_possible(network: BayesianNetwork, name: str, ways: Sequence[Iterable[Literal]]) -> Array:
    """Return a 1 at each (value, way) where that way's observations leave the value open."""
    allowed = np.ones((len(network.variables[name]), len(ways)))
    for place, way in enumerate(ways):
        for atom, form in (each for each in way if variable_of(each.atom) == name):
            is_value = np.arange(len(allowed)) == network.locate(atom)[1]
            allowed[:, place] *= is_value == (form is Form.TRUE)
    return allowed


def posteriors(
    network: BayesianNetwork, name: str, observed: Mapping[str, Array], progress: Progress
) -> tuple[Array, NDArray[np.bool_]]:
    """Return a variable's posterior in many cases, (value, case), and the cases that have one.

    `observed` has for one or more variables a 1 at each (value, case) that is still possible.
    """
    tables = [block.factor for block in network.blocks_behind([name, *observed])]
    count = next(iter(observed.values())).shape[1]
    try:
        at_once, parts = max(_CELLS_AT_ONCE // JunctionTree(tables, [name], progress).cells, 1), []
    except ModelTooWide:  # though it may not be without this variable in every table
        return np.zeros((len(network.variables[name]), count)), np.zeros(count, bool)
    for start in range(0, count, at_once):
        seen = [Factor((n, CASE), each[:, start : start + at_once]) for n, each in observed.items()]
        tree = JunctionTree([*tables, *seen], (name, CASE), progress)
        shape = len(network.variables[name]), seen[0].array.shape[1]
        parts.append(tree.kept_joint() if tree.log_total > -math.inf else np.zeros(shape))
    weights = np.hstack(parts)
    totals = weights.sum(axis=0)
    return weights / np.maximum(totals, LEAST_WEIGHT), totals > LEAST_WEIGHT
