"""Worlds with their chances. A source is a number from 0 to 1, looked at only when it is asked."""

from collections import defaultdict


class _Undecided(Exception):
    pass


class World(dict):
    """What has been worked out, by key, and the interval in which each source is known to lie."""

    def below(self, source, point):
        start, end = self.get(source, (0, 1))
        if start < point < end:
            raise _Undecided(source, (start, point), (point, end))
        return end <= point

    def says(self, source, low, high):
        """True, False or None, with chances low, 1 - high and the rest."""
        return True if self.below(source, low) else None if self.below(source, high) else False


def outcomes(world, work):
    """Yields (narrowed world, its share, result) for each way that `work` can come out."""
    due = [(World(world), 1.0)]
    while due:
        world, share = due.pop()
        try:
            result = work(world)
        except _Undecided as undecided:
            source, *halves = undecided.args
            width = halves[1][1] - halves[0][0]
            due += [(World(world | {source: h}), share * (h[1] - h[0]) / width) for h in halves]
        else:
            yield world, share, result


def merged(worlds, keep):
    """Worlds that differ only in what nothing will read again are one: the one economy here."""
    chances = defaultdict(float)
    for world, chance in worlds:
        chances[frozenset(item for item in world.items() if keep(item[0]))] += chance
    return [(World(world), chance) for world, chance in chances.items()]
