"""What the Model panel draws, gathered on the reasoning thread."""

from functools import lru_cache
from typing import NamedTuple

import networkx as nx

from kbedit.bayes.model import Model
from kbedit.bayes.network import Network, variable_of
from kbedit.bayes.values import Values
from kbedit.explain.layout import Layout, layered_layout

TITLE_HEIGHT = 24
ROW_HEIGHT = 18
BAR_ROOM = 104  # for a value's bar and number
_LETTER_WIDTH = 7.4
_NARROWEST, _WIDEST = 156, 290

Sizes = dict[str, tuple[float, float]]


class Snapshot(NamedTuple):
    """Nothing in it changes, so the window's thread may read it."""

    network: Network
    posteriors: dict[str, list[float]]  # lacks the variables that an error keeps out
    observed: frozenset[str]
    problems: list[str]
    sizes: Sizes
    layout: Layout[str]  # the same object for as long as the structure is the same


def take_snapshot(model: Model) -> Snapshot:
    network = model.network
    sizes = {name: _card_size(name, values) for name, values in network.declared.items()}
    return Snapshot(
        network,
        {name: list(model.marginal(name).values()) for name in model.variables},
        frozenset(variable_of(found.literal.atom) for found in model.observations),
        [problem.cause for problem in model.problems],
        sizes,
        _laid_out(tuple(sizes.items()), tuple(network.graph.edges)),
    )


def _card_size(name: str, values: Values) -> tuple[float, float]:
    longest = max(len(str(value)) for value in values)
    wanted = max(BAR_ROOM + 16 + longest * _LETTER_WIDTH, 36 + len(name) * _LETTER_WIDTH * 1.2)
    return min(max(wanted, _NARROWEST), _WIDEST), TITLE_HEIGHT + ROW_HEIGHT * len(values) + 6


@lru_cache(maxsize=2)
def _laid_out(
    sizes: tuple[tuple[str, tuple[float, float]], ...], edges: tuple[tuple[str, str], ...]
) -> Layout[str]:
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(name for name, _ in sizes)
    graph.add_edges_from(edges)
    return layered_layout(graph, dict(sizes), downward=True, layer_gap=36)
