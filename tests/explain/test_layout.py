import random
from itertools import combinations

import networkx as nx
import pytest

from kbedit.explain.graphs.layout import layered_layout


def random_graph(seed):
    rng = random.Random(seed)
    graph = nx.DiGraph()
    count = rng.randint(1, 18)
    graph.add_nodes_from(f"n{i}" for i in range(count))
    for _ in range(rng.randint(0, 2 * count)):
        source, target = rng.choices(list(graph), k=2)
        graph.add_edge(source, target, beside=rng.random() < 0.2)
    return graph, {node: (rng.uniform(30, 200), rng.uniform(30, 70)) for node in graph}


def points_on(route):
    for start in range(0, len(route) - 1, 3):
        for step in range(11):
            t = step / 10
            weights = (1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3
            curve = list(zip(weights, route[start : start + 4], strict=True))
            yield tuple(sum(weight * point[axis] for weight, point in curve) for axis in (0, 1))


def depth_inside(point, centre, size):
    return min(size[axis] / 2 - abs(point[axis] - centre[axis]) for axis in (0, 1))


@pytest.mark.parametrize("downward", [False, True])
@pytest.mark.parametrize("seed", range(40))
def test_nodes_keep_clear_of_each_other_and_of_edges(seed, downward):
    graph, sizes = random_graph(seed)
    layout = layered_layout(graph, sizes, downward=downward)
    centres = layout.centres
    for a, b in combinations(graph, 2):
        together = (sizes[a][0] + sizes[b][0], sizes[a][1] + sizes[b][1])
        assert depth_inside(centres[a], centres[b], together) < 0
    page = (layout.width, layout.height)
    middle = (layout.width / 2, layout.height / 2)
    assert set(layout.routes) == set(graph.edges)
    for (source, target), route in layout.routes.items():
        assert depth_inside(route[0], centres[source], sizes[source]) == pytest.approx(0, abs=1e-6)
        assert depth_inside(route[-1], centres[target], sizes[target]) == pytest.approx(0, abs=1e-6)
        for point in points_on(route):
            assert depth_inside(point, middle, page) > -1e-6
            assert all(depth_inside(point, centres[n], sizes[n]) < 1e-6 for n in graph)


def lay_out(edges, **options):
    graph = nx.DiGraph(edges)
    return layered_layout(graph, dict.fromkeys(graph, (80, 30)), **options).centres


def test_edges_run_rightward_or_downward():
    edges = ["ab", "bc", "ac", "dc"]
    across, down = lay_out(edges_of(edges)), lay_out(edges_of(edges), downward=True)
    assert all(across[a][0] < across[b][0] and down[a][1] < down[b][1] for a, b in edges)


def edges_of(pairs):
    return [tuple(pair) for pair in pairs]


def test_sweeps_undo_a_crossing():
    at = lay_out(edges_of(["ax", "bx", "ay", "cy", "bz"]))
    for (a, b), (c, d) in combinations(["ax", "bx", "ay", "cy", "bz"], 2):
        assert (at[a][1] - at[c][1]) * (at[b][1] - at[d][1]) >= 0


def test_the_first_node_of_a_cycle_comes_last():
    at = lay_out(edges_of(["ab", "bc", "ca"]))
    assert at["b"][0] < at["c"][0] < at["a"][0]


def test_an_edge_beside_leaves_its_ends_in_one_layer():
    at = lay_out([("a", "goal"), ("b", "goal"), ("a", "b", {"beside": True})])
    assert at["a"][0] == at["b"][0]


def test_an_empty_graph_takes_no_room():
    layout = layered_layout(nx.DiGraph(), {})
    assert (layout.centres, layout.width, layout.height) == ({}, 0, 0)


def test_a_long_chain_is_a_straight_line():
    at = lay_out([(i, i + 1) for i in range(1500)])
    assert {y for _, y in at.values()} == {15}
