"""Exact inference on a product of factors, by the Hugin algorithm."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from kbedit.bayes.elimination import plan_elimination
from kbedit.bayes.errors import ModelTooWide
from kbedit.bayes.factors import Array, Factor, product
from kbedit.limits import MAX_MODEL_CELLS
from kbedit.progress import Progress, quietly

_UNSET = np.empty(0)


@dataclass(eq=False, slots=True)
class _Clique:
    """`table` has a row for each value of `own` and a column for each value of `separator`."""

    own: tuple[str, ...]  # summed out here
    separator: tuple[str, ...]  # shared with the parent
    factors: list[Factor] = field(default_factory=list)
    table: Array = field(default_factory=lambda: _UNSET)
    column_sums: Array = field(default_factory=lambda: _UNSET)


class JunctionTree:
    """The distribution proportional to the product of `factors`.

    Every clique lists its variables in the order of elimination, so a separator's axes need no
    transposing on the way down. The root holds `keep`, whose joint is known after the upward pass;
    the downward pass waits until something else is asked. If `log_total` is -inf there is no
    distribution, and nothing else may be asked.
    """

    def __init__(
        self, factors: Sequence[Factor], keep: Sequence[str] = (), progress: Progress = quietly
    ) -> None:
        self._sizes = {
            name: size
            for factor in factors
            for name, size in zip(factor.scope, factor.array.shape, strict=True)
        }
        plan = plan_elimination((factor.scope for factor in factors), self._sizes, keep)
        if plan.cells > MAX_MODEL_CELLS:
            raise ModelTooWide(plan.cells, MAX_MODEL_CELLS)
        self.cells = plan.cells
        self._rank = {name: rank for rank, name in enumerate((*plan.steps, *keep))}
        self._root = _Clique(tuple(keep), ())
        self._home = dict.fromkeys(keep, self._root)
        self._cliques = [*self._form_cliques(plan.steps), self._root]  # children first
        for factor in factors:
            self._holder(factor.scope).factors.append(factor)
        self.log_total = self._collect(progress)
        self._undistributed = list(self._cliques)
        self._marginals: dict[str, Array] = {}

    def kept_joint(self) -> Array:
        return _normalised(self._root.table).reshape(self._shape(self._root.own))

    def marginal(self, name: str, progress: Progress = quietly) -> Array:
        if name not in self._marginals:
            self.distribute(progress)
            tick = partial(progress, "Solving the model", len(self._marginals), len(self._home))
            summed = self._as_factor(self._home[name]).summed_onto((name,), tick)
            self._marginals[name] = _normalised(summed)
        return self._marginals[name]

    def family(self, scope: Sequence[str]) -> Array:
        """Return the joint of variables that some factor has together, with axes in this order."""
        self.distribute()
        clique = self._as_factor(self._holder(scope))
        kept = tuple(name for name in clique.scope if name in scope)
        return _normalised(Factor(kept, clique.summed_onto(kept)).aligned(scope))

    def sample(self, count: int, generator: np.random.Generator) -> dict[str, NDArray[np.intp]]:
        self.distribute()
        drawn: dict[str, NDArray[np.intp]] = {}
        for clique in reversed(self._cliques):
            if not clique.own:
                continue
            columns = np.zeros(count, dtype=np.intp)
            for name in clique.separator:
                columns = columns * self._sizes[name] + drawn[name]
            rows = _draw_rows(clique.table, columns, generator)
            values = np.unravel_index(rows, self._shape(clique.own))
            drawn.update(zip(clique.own, values, strict=True))
        return drawn

    def _shape(self, scope: Sequence[str]) -> list[int]:
        return [self._sizes[name] for name in scope]

    def _as_factor(self, clique: _Clique) -> Factor:
        scope = clique.own + clique.separator
        return Factor(scope, clique.table.reshape(self._shape(scope)))

    def _holder(self, scope: Sequence[str]) -> _Clique:
        """The clique of whichever variable goes first: it holds the whole scope."""
        return self._home[min(scope, key=self._rank.__getitem__)] if scope else self._root

    def _form_cliques(self, steps: Mapping[str, set[str]]) -> list[_Clique]:
        by_separator: dict[tuple[str, ...], _Clique] = {}
        for name, neighbours in steps.items():
            separator = tuple(sorted(neighbours, key=self._rank.__getitem__))
            clique = by_separator.pop((name, *separator), None) or _Clique((), ())
            clique.own, clique.separator = (*clique.own, name), separator
            self._home[name] = by_separator[separator] = clique
        return [self._home[name] for name in steps if self._home[name].own[-1] == name]

    def _collect(self, progress: Progress) -> float:
        log_total = 0.0
        for done, clique in enumerate(self._cliques):
            tick = partial(progress, "Solving the model", done, len(self._cliques))
            tick()
            scope = clique.own + clique.separator
            table, log_scale = product(clique.factors, scope, self._shape(scope), tick)
            clique.factors.clear()
            clique.table = table.reshape(math.prod(self._shape(clique.own)), -1)
            clique.column_sums = clique.table.sum(axis=0)
            largest = float(clique.column_sums.max())
            if largest == 0:
                return -math.inf
            log_total += log_scale + math.log(largest)
            if clique.separator:
                message = (clique.column_sums / largest).reshape(self._shape(clique.separator))
                self._holder(clique.separator).factors.append(Factor(clique.separator, message))
        return log_total

    def distribute(self, progress: Progress = quietly) -> None:
        """Make each table a posterior. If it is cancelled, the next call takes up the rest."""
        tick = partial(progress, "Solving the model", 0, 0)
        while self._undistributed:
            tick()
            clique = self._undistributed[-1]
            message: Array | float = 1.0
            if clique.separator:
                posterior = self._as_factor(self._holder(clique.separator))
                message = posterior.summed_onto(clique.separator, tick).reshape(-1)
            # Where a column sums to 0 it is all zeros, and stays so whatever it is divided by.
            clique.table /= np.where(clique.column_sums > 0, clique.column_sums, 1.0)
            clique.table *= message
            self._undistributed.pop()


def _normalised(weights: Array) -> Array:
    return weights / float(weights.sum())


def _draw_rows(
    table: Array, columns: NDArray[np.intp], generator: np.random.Generator
) -> NDArray[np.intp]:
    """For each of `columns`, a row drawn by its weight in that column: one bisection for all."""
    cumulative = table.cumsum(axis=0)
    # Never 0, so that a row of weight 0 is never drawn.
    wanted = (1 - generator.random(len(columns))) * cumulative[-1, columns]
    low = np.zeros(len(columns), dtype=np.intp)
    high = low + len(table) - 1
    for _ in range((len(table) - 1).bit_length()):
        middle = (low + high) // 2
        reached = cumulative[middle, columns] >= wanted
        low, high = np.where(reached, low, middle + 1), np.where(reached, middle, high)
    return high
