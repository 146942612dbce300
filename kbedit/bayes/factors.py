"""Factors: arrays of non-negative numbers with one axis for each of some variables."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

CASE = "\0case"  # a further variable, so that one tree solves many cases at once
LEAST_WEIGHT = 1e-200  # of one case among many; below this it may have lost digits to underflow

# Up to this many factors are multiplied directly; more could underflow, so their logs are added.
_DIRECT_PRODUCT = 12
_CELLS_AT_ONCE = 2**20


class Factor(NamedTuple):
    scope: tuple[str, ...]
    array: Array

    def restricted(self, fixed: Mapping[str, int]) -> "Factor":
        """The slice in which each fixed variable has its value, without those axes."""
        if fixed.keys().isdisjoint(self.scope):
            return self
        index = (*(fixed.get(name, slice(None)) for name in self.scope), ...)
        return Factor(tuple(name for name in self.scope if name not in fixed), self.array[index])

    def aligned(self, scope: Sequence[str]) -> Array:
        """A view that broadcasts against an array over `scope`, which includes this scope."""
        positions = [scope.index(name) for name in self.scope]
        shape = [1] * len(scope)
        for position, size in zip(positions, self.array.shape, strict=True):
            shape[position] = size
        order = sorted(range(len(positions)), key=positions.__getitem__)
        return self.array.transpose(order).reshape(shape)

    def summed_onto(self, scope: Sequence[str], tick: Callable[[], object] = lambda: None) -> Array:
        """Sum out every variable but those of `scope`, which keep this factor's order."""
        if self.array.size > _CELLS_AT_ONCE and len(self.scope) > 1:
            slabs = (Factor(self.scope[1:], slab).summed_onto(scope, tick) for slab in self.array)
            return np.stack([*slabs]) if self.scope[0] in scope else reduce(np.add, slabs)
        tick()
        array, shape = self.array, []
        kept, dropped = 1, 1
        # Neighbouring axes go in one matrix product: numpy sums many short axes slowly.
        for name, size in zip(self.scope, self.array.shape, strict=True):
            if name not in scope:
                dropped *= size
                continue
            if dropped > 1:
                array = np.ones(dropped) @ array.reshape(kept, dropped, -1)
            kept, dropped = kept * size, 1
            shape.append(size)
        if dropped > 1:
            array = array.reshape(kept, dropped) @ np.ones(dropped)
        return array.reshape(shape)


def product(
    factors: Sequence[Factor],
    scope: Sequence[str],
    shape: Sequence[int],
    tick: Callable[[], object] = lambda: None,
) -> tuple[Array, float]:
    """A new array over `scope`, and the log of a constant that has been divided out of it.

    `tick` is a chance to cancel, given between the slabs of a large array.
    """
    views = sorted((factor.aligned(scope) for factor in factors), key=lambda view: view.size)
    result = np.empty(shape)
    by_logs = len(views) > _DIRECT_PRODUCT
    fill = _add_logs if by_logs else _multiply
    if result.size <= _CELLS_AT_ONCE:
        fill(views, result)
    else:
        axes = next(n for n in range(len(shape) + 1) if math.prod(shape[n:]) <= _CELLS_AT_ONCE)
        for slab in np.ndindex(*shape[:axes]):
            tick()
            # Where a view has one cell along an axis, that cell stands for them all.
            fill(
                [view[(*np.mod(slab, view.shape[:axes]), ...)] for view in views],
                result[(*slab, ...)],
            )
    if not by_logs:
        return result, 0.0
    largest = float(result.max())
    scale = largest if largest > -math.inf else 0.0
    for part in np.array_split(result.reshape(-1), result.size // _CELLS_AT_ONCE + 1):
        tick()
        np.exp(part - scale, out=part)
    return result, scale


def _multiply(views: list[Array], result: Array) -> None:
    partial: Array | float = 1.0
    for view in views[:-1]:
        partial = np.multiply(partial, view, order="C")
    np.multiply(partial, views[-1] if views else 1.0, out=result)


def _add_logs(views: list[Array], result: Array) -> None:
    result.fill(0.0)
    with np.errstate(divide="ignore"):
        for view in views:
            result += np.log(view)
