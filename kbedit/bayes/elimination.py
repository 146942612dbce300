"""Choosing the order in which variables are summed out, which fixes the size of every table."""

import heapq
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

# A variable with more neighbours than this is not worth scoring: its table could never be made.
_HOPELESS_DEGREE = 60
_HOPELESS_CELLS = 10**18
# Below this many cells, looking for a better order costs more than it saves.
_WORTH_IMPROVING = 2_000_000


class Plan(NamedTuple):
    """Each variable, in order, with its neighbours at the time it goes.

    `cells` counts the maximal cliques. If it is hopeless, `steps` stops short.
    """

    steps: dict[str, set[str]]
    cells: int


def plan_elimination(
    scopes: Iterable[Collection[str]], sizes: Mapping[str, int], keep: Collection[str]
) -> Plan:
    """Greedy orders: fewest new edges first and, for a wide model, smallest table first too."""
    moral: dict[str, set[str]] = {name: set() for name in sizes}
    for scope in (*scopes, keep):
        for name in scope:
            moral[name].update(scope)
    for name, neighbours in moral.items():
        neighbours.discard(name)
    plan = _greedy(moral, sizes, set(keep), lambda fill, cells: (fill, cells))
    if _WORTH_IMPROVING < plan.cells < _HOPELESS_CELLS:
        other = _greedy(moral, sizes, set(keep), lambda fill, cells: (cells, fill))
        return other if other.cells < plan.cells else plan
    return plan


def _greedy(
    moral: dict[str, set[str]],
    sizes: Mapping[str, int],
    keep: set[str],
    rank: Callable[[float, float], tuple[float, float]],
) -> Plan:
    graph = {name: set(neighbours) for name, neighbours in moral.items()}

    def cells_of(name: str) -> int:
        return sizes[name] * math.prod(map(sizes.__getitem__, graph[name]))

    def score(name: str) -> tuple[float, float]:
        around = graph[name]
        if len(around) > _HOPELESS_DEGREE:
            return math.inf, math.inf
        linked = sum([len(around & graph[other]) for other in around])
        return rank(len(around) * (len(around) - 1) - linked, cells_of(name))

    scores = {name: score(name) for name in graph if name not in keep}
    queue = [(value, name) for name, value in scores.items()]
    heapq.heapify(queue)
    steps: dict[str, set[str]] = {}
    separators: set[frozenset[str]] = set()
    cells = math.prod(sizes[name] for name in keep)
    while queue and cells < _HOPELESS_CELLS:
        value, name = heapq.heappop(queue)
        if scores.get(name) != value:
            continue
        if frozenset(graph[name] | {name}) not in separators:
            cells += cells_of(name)
        del scores[name]
        steps[name] = graph[name]
        separators.add(frozenset(graph[name]))
        for other in _eliminate(graph, name) - keep:
            scores[other] = score(other)
            heapq.heappush(queue, (scores[other], other))
    return Plan(steps, cells)


def _eliminate(graph: dict[str, set[str]], name: str) -> set[str]:
    """Remove a variable and join its neighbours. Returns those whose score may have changed."""
    around = graph.pop(name)
    touched = set(around)
    for other in around:
        graph[other].remove(name)
    for first, second in combinations(around, 2):
        if second not in graph[first]:
            touched |= graph[first] & graph[second]
            graph[first].add(second)
            graph[second].add(first)
    return touched
