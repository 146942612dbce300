"""Walks over graphs that are given by a function, with no recursion."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def reachable(starts: Iterable[Item], neighbours: Callable[[Item], Iterable[Item]]) -> list[Item]:
    """The starts and all that they lead to, nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for item in found:
        for other in neighbours(item):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def components(
    starts: Iterable[Item], needs: Callable[[Item], Iterable[Item]]
) -> Iterator[list[Item]]:
    """Tarjan's strongly connected components, each after all those that it needs.

    networkx has this, but takes longer to import than a small base takes to infer.
    """
    finished = 1 << 62
    lowest: dict[Item, int] = {}
    open_items: list[Item] = []
    for start in starts:
        if start in lowest:
            continue
        lowest[start] = 0
        open_items.append(start)
        path = [(start, 0, iter(needs(start)))]
        while path:
            item, position, rest = path[-1]
            for other in rest:
                if other not in lowest:
                    lowest[other] = len(open_items)
                    open_items.append(other)
                    path.append((other, lowest[other], iter(needs(other))))
                    break
                if lowest[other] < lowest[item]:
                    lowest[item] = lowest[other]
            else:
                path.pop()
                if lowest[item] == position:
                    component = open_items[position:]
                    del open_items[position:]
                    for member in component:
                        lowest[member] = finished
                    yield component
                else:
                    parent = path[-1][0]
                    lowest[parent] = min(lowest[parent], lowest[item])
