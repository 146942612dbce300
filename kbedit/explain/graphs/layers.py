"""Sorts a graph's nodes into layers, and orders each layer so that few edges cross."""

from bisect import bisect_right, insort
from collections.abc import Iterable
from itertools import pairwise

import networkx as nx

from kbedit.progress import Progress

Edge = tuple[int, int]
_SWEEPS = 8


class Layers:
    """Nodes are numbered from 0. A long edge gets a further node, a bend, in each layer it passes.

    So every link joins neighbouring layers, and a bend keeps its edge's way clear of real nodes.
    """

    def __init__(
        self, count: int, flow: list[Edge], beside: list[Edge], progress: Progress
    ) -> None:
        self.layer_of = _assign_layers(count, flow, {node for edge in beside for node in edge})
        flowing = {node for edge in flow for node in edge}
        for source, target in beside:
            if source not in flowing:
                self.layer_of[source] = self.layer_of[target]
        self.before: list[list[int]] = [[] for _ in range(count)]
        self.after: list[list[int]] = [[] for _ in range(count)]
        self.chains: dict[Edge, list[int]] = {}  # from the earlier layer to the later
        for edge in flow + beside:
            first, last = sorted(edge, key=self.layer_of.__getitem__)
            if self.layer_of[first] != self.layer_of[last]:
                self.chains[edge] = self._link(first, last)
        self.level: nx.Graph[int] = nx.Graph([edge for edge in beside if edge not in self.chains])
        self.rows = self._gathered(self._first_order())
        self._untangle(progress)

    def _link(self, first: int, last: int) -> list[int]:
        chain = [first]
        for layer in range(self.layer_of[first] + 1, self.layer_of[last]):
            chain.append(len(self.layer_of))
            self.layer_of.append(layer)
            self.before.append([])
            self.after.append([])
        chain.append(last)
        for earlier, later in pairwise(chain):
            self.after[earlier].append(later)
            self.before[later].append(earlier)
        return chain

    def _first_order(self) -> list[list[int]]:
        """Depth first from the last layer, which draws a tree with no crossing at all."""
        rows: list[list[int]] = [[] for _ in range(max(self.layer_of) + 1)]
        waiting = [node for node, later in enumerate(self.after) if not later][::-1]
        seen = set()
        while waiting:
            node = waiting.pop()
            if node not in seen:
                seen.add(node)
                rows[self.layer_of[node]].append(node)
                waiting.extend(reversed(self.before[node]))
        return rows

    def _gathered(self, rows: list[list[int]]) -> list[list[int]]:
        """Bring the ends of edges within a layer together, walking each group from a loose end."""
        if not self.level:
            return rows
        gathered = []
        for row in rows:
            place = {node: index for index, node in enumerate(row)}
            new_row: dict[int, None] = {}
            for node in row:
                if node in self.level and node not in new_row:
                    group = nx.node_connected_component(self.level, node)
                    start = min(group, key=lambda end: (len(self.level[end]), place[end]))
                    new_row |= dict.fromkeys(nx.dfs_preorder_nodes(self.level, start))
                new_row[node] = None
            gathered.append(list(new_row))
        return gathered

    def _untangle(self, progress: Progress) -> None:
        rows = [list(row) for row in self.rows]
        fewest = self._crossings(rows)
        for sweep in range(2 * _SWEEPS):
            if not fewest:
                return
            progress("Untangling the graph", sweep, 2 * _SWEEPS)
            if sweep % 2:
                _sort_by_barycentre(reversed(rows), self.after, ties_turn=sweep % 4 > 1)
            else:
                _sort_by_barycentre(rows, self.before, ties_turn=sweep % 4 > 1)
            rows = self._gathered(rows)
            if (crossings := self._crossings(rows)) < fewest:
                fewest, self.rows = crossings, [list(row) for row in rows]

    def _crossings(self, rows: list[list[int]]) -> int:
        total = 0
        for row, next_row in pairwise(rows):
            place = {node: index for index, node in enumerate(next_row)}
            ends: list[int] = []
            for node in row:
                for end in sorted(place[later] for later in self.after[node]):
                    total += len(ends) - bisect_right(ends, end)
                    insort(ends, end)
        return total


def _sort_by_barycentre(rows: Iterable[list[int]], links: list[list[int]], ties_turn: bool) -> None:
    """Move each linked node to the mean place of its neighbours; the others keep their places."""
    for fixed, row in pairwise(rows):
        place = {node: index for index, node in enumerate(fixed)}
        slots = [index for index, node in enumerate(row) if links[node]]
        linked = [row[slot] for slot in (reversed(slots) if ties_turn else slots)]
        linked.sort(key=lambda node: sum(place[other] for other in links[node]) / len(links[node]))
        for slot, node in zip(slots, linked, strict=True):
            row[slot] = node


def _assign_layers(count: int, flow: list[Edge], pinned: set[int]) -> list[int]:
    """Each node as late as it can be, then earlier wherever that shortens more edges."""
    graph = _without_cycles(count, flow)
    layer_of = [0] * count
    generations = list(nx.topological_generations(graph.reverse()))[::-1]
    for layer, generation in enumerate(generations):
        for node in generation:
            layer_of[node] = layer
    for generation in generations:
        for node in generation:
            if len(graph.pred[node]) > len(graph.succ[node]) and node not in pinned:
                layer_of[node] = max(layer_of[earlier] for earlier in graph.pred[node]) + 1
    return layer_of


def _without_cycles(count: int, flow: list[Edge]) -> "nx.DiGraph[int]":
    """Turn round the edges that close a cycle, as met on the way back from the graph's ends."""
    backward: nx.DiGraph[int] = nx.DiGraph()
    backward.add_nodes_from(range(count))
    backward.add_edges_from((target, source) for source, target in flow)
    start = count
    ends_first = sorted(range(count), key=lambda node: bool(backward.pred[node]))
    backward.add_edges_from((start, node) for node in ends_first)
    finished = {node: index for index, node in enumerate(nx.dfs_postorder_nodes(backward, start))}
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(count))
    graph.add_edges_from((a, b) if finished[a] < finished[b] else (b, a) for a, b in flow)
    return graph
