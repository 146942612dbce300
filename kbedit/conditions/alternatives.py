"""Premises with `|` or `at least`, taken case by case."""

from collections.abc import Iterator
from itertools import chain, combinations, islice, product

from kbedit.language.syntax.terms import AtLeast, Conditions

_MOST_CASES = 128


def choices(part: AtLeast) -> Iterator[Conditions]:
    """Each choice of enough options, joined. Alternatives inside an option stay whole."""
    return (tuple(chain(*chosen)) for chosen in combinations(part.options, part.count))


def conjunctions(conditions: Conditions) -> Iterator[Conditions]:
    """Each way of meeting the conditions. There can be very many."""
    waiting = [iter([conditions])]
    while waiting:
        if (parts := next(waiting[-1], None)) is None:
            waiting.pop()
        elif part := next((each for each in parts if isinstance(each, AtLeast)), None):
            waiting.append(map(tuple(p for p in parts if p is not part).__add__, choices(part)))
        else:
            yield parts


def cases(conditions: Conditions, most: int = _MOST_CASES) -> list[Conditions]:
    """The ways to meet them that choose among alternatives. Past a limit, some stay unchosen."""
    found: list[Conditions] = [()]
    for part in conditions:
        ways: list[Conditions] = [(part,)]
        if isinstance(part, AtLeast):
            nested = chain.from_iterable(cases(each, most) for each in choices(part))
            split = list(islice(nested, most + 1))
            ways = split if len(split) * len(found) <= most else ways
        found = [(*first, *way) for first, way in product(found, ways)]
    return found
