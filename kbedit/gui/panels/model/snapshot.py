"""What the Model panel draws, gathered on the reasoning thread."""

from functools import lru_cache
from typing import NamedTuple

import networkx as nx

from kbedit.bayes.model import Model
from kbedit.bayes.network import BayesianNetwork, variable_of
from kbedit.explain.graphs.layout import Layout, layered_layout
from kbedit.gui.panels.model.items import card_size
from kbedit.progress import Progress

Sizes = dict[str, tuple[float, float]]


class Snapshot(NamedTuple):
    """Nothing in it changes, so the window's thread may read it."""

    network: BayesianNetwork
    posteriors: dict[str, list[float]]  # lacks the variables that an error keeps out
    observed: frozenset[str]
    problems: list[str]
    sizes: Sizes
    layout: Layout[str]


def take_snapshot(model: Model, progress: Progress) -> Snapshot:
    network = model.network
    sizes = {name: card_size(name, values) for name, values in network.declared.items()}
    return Snapshot(
        network,
        {name: list(model.marginal(name).values()) for name in model.variables},
        frozenset(variable_of(found.literal.atom) for found in model.observations),
        [problem.cause for problem in model.problems],
        sizes,
        _laid_out(tuple(sizes.items()), tuple(network.graph.edges), progress),
    )


@lru_cache(maxsize=2)  # the worker's callback is the same for every job
def _laid_out(
    sizes: tuple[tuple[str, tuple[float, float]], ...],
    edges: tuple[tuple[str, str], ...],
    progress: Progress,
) -> Layout[str]:
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(name for name, _ in sizes)
    graph.add_edges_from(edges)
    return layered_layout(graph, dict(sizes), downward=True, layer_gap=24, progress=progress)
