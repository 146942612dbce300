"""Premises with `|` or `at least`, taken case by case."""

from itertools import chain, combinations, islice, product

from kbedit.language.syntax.terms import AtLeast, Condition

_MOST_CASES = 128

Conditions = tuple[Condition, ...]


def cases(conditions: Conditions) -> list[Conditions]:
    """The ways to meet them that choose among alternatives. Past a limit, some stay unchosen."""
    found: list[Conditions] = [()]
    for part in conditions:
        ways: list[Conditions] = [(part,)]
        if isinstance(part, AtLeast):
            chosen = (tuple(chain(*each)) for each in combinations(part.options, part.count))
            split = list(islice(chain.from_iterable(map(cases, chosen)), _MOST_CASES + 1))
            ways = split if len(split) * len(found) <= _MOST_CASES else ways
        found = [(*first, *way) for first, way in product(found, ways)]
    return found
