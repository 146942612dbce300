"""Loops of rules: the least fixed point, and two alternating passes where evidence is opposed."""

from collections import defaultdict
from functools import cache, partial
from itertools import product
from math import prod

from tests.oracle.chance import outcomes
from tests.oracle.evidence import as_one_source, conflicts

_MOST_ROUNDS = 300


def well_founded(spread, drawn):
    """In one world: all that each view may hear, and what it passes on.

    An atom passes on what nothing opposes, or what its view's fresh draw upholds.
    """

    def unopposed(opposition):
        return lambda view, atom, side: (
            (atom, not side) not in opposition[view] or (atom, side) in drawn[view]
        )

    possible, _ = spread(None)
    while True:
        sure, passed = spread(unopposed(possible))
        narrowed, _ = spread(unopposed(sure))
        if narrowed == possible:
            return possible, passed
        possible = narrowed


def settle(worlds, atoms, spread, imply, verdicts_of):
    """The fresh draws follow the beliefs, and the beliefs the draws, until neither moves.

    Returns each world's [(values, share)], the verdicts on what is heard, and whether they settled.
    """

    def draw(view):
        ranges = {atom: verdicts[view][atom][:2] for atom in atoms[view]}
        source = partial(
            as_one_source, source=("draw", view), question=view.question, ranges=ranges
        )
        shares = defaultdict(float)
        for _, share, messages in outcomes({}, source):
            shares[imply(view, {message[:2] for message in messages})] += share
        return shares

    @cache
    def solved(number, drawn):
        return well_founded(partial(spread, worlds[number][0]), dict(drawn))

    def ways(number):
        disputed = [view for view, state in generous[number][0].items() if conflicts(state)]
        for chosen in product(*(draws[view].items() for view in disputed)):
            drawn = tuple(zip(disputed, (state for state, _ in chosen), strict=True))
            yield *solved(number, drawn), prod(share for _, share in chosen)

    generous = [(spread(world, None)[0], chance) for world, chance in worlds]
    verdicts = {view: verdicts_of(view, generous) for view in atoms}
    for _ in range(_MOST_ROUNDS):
        draws = {view: draw(view) for view in atoms}
        results = [list(ways(number)) for number in range(len(worlds))]
        heard = [
            (possible, chance * share)
            for (_, chance), each in zip(worlds, results, strict=True)
            for possible, _, share in each
        ]
        earlier, verdicts = verdicts, {view: verdicts_of(view, heard) for view in atoms}
        settled = all(
            abs(old - new) < 1e-10
            for view in atoms
            for atom in atoms[view]
            for old, new in zip(earlier[view][atom], verdicts[view][atom], strict=True)
        )
        if settled:
            break
    return [[way[1:] for way in each] for each in results], verdicts, settled
