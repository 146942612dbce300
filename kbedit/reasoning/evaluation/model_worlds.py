"""Where the model's atoms are true, by their joint posterior and not as if independent."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

from kbedit.bayes.errors import ModelTooWide
from kbedit.reasoning.evaluation.dependence import Evaluation
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.program.kinds import ModelValue
from kbedit.reasoning.program.model_source import ModelSource
from kbedit.reasoning.worlds.decision_diagram import DecisionDiagram
from kbedit.reasoning.worlds.sets import OverBudget, Sides

if TYPE_CHECKING:
    from kbedit.bayes.factors import Array
    from kbedit.bayes.model import Model

MOST_CELLS = 4096


def _place(evaluation: Evaluation) -> tuple[str, int] | None:
    compiled = (ground.directed.compiled for ground in evaluation.active.relevant)
    return next((each.place for each in compiled if isinstance(each, ModelValue)), None)


def exact_values(
    diagram: DecisionDiagram, source: ModelSource, nodes: Mapping[Node, Evaluation]
) -> dict[Node, Sides]:
    """The values of those nodes that are the model's."""
    model = source.solved
    places = {n: place for n, each in nodes.items() if (place := _place(each))} if model else {}
    if not model or not places:
        return {}
    names = sorted({name for name, _ in places.values()})
    sizes = [len(model.variables[name]) for name in names]
    if prod(sizes) > MOST_CELLS:
        raise OverBudget
    try:
        joint = model.joint(names, lambda *_: diagram.tick())
    except ModelTooWide:
        raise OverBudget from None
    wanted = [(names.index(name), value) for name, value in places.values()]
    truths = drawn_cell(diagram, "model", joint, wanted)
    return {node: (true, diagram.outside(true)) for node, true in zip(places, truths, strict=True)}


def drawn_cell(
    diagram: DecisionDiagram, name: str, joint: Array, wanted: Sequence[tuple[int, int]]
) -> list[int]:
    """Draw one cell of a joint table, and return where it has each wanted place along an axis."""
    # Each group of cells has a weight, and for each place the worlds of the group that have it.
    groups = [
        (
            float(joint[cell]),
            [diagram.always if cell[axis] == place else diagram.never for axis, place in wanted],
        )
        for cell in product(*map(range, joint.shape))
    ]
    while len(groups) > 1:
        merged: list[tuple[float, list[int]]] = []
        for (first, in_first), (second, in_second) in zip(groups[0::2], groups[1::2], strict=False):
            coin = diagram.coin(f"{name} {len(groups)} {len(merged)}", first, second)
            truths = [
                diagram.either(diagram.both(coin, a), diagram.without(b, coin))
                for a, b in zip(in_first, in_second, strict=True)
            ]
            merged.append((first + second, truths))
        groups = merged + groups[len(merged) * 2 :]
    return groups[0][1]


@lru_cache(maxsize=1)
def _posterior_samples(model: Model, count: int) -> dict[str, Any]:
    return model.sample(count)


def sampled_value(source: ModelSource, evaluation: Evaluation) -> Sides | None:
    from kbedit.reasoning.worlds.samples import COUNT, pack

    place = _place(evaluation)
    if place is None or source.solved is None:
        return None
    is_value = _posterior_samples(source.solved, COUNT)[place[0]] == place[1]
    return pack(is_value), pack(~is_value)
