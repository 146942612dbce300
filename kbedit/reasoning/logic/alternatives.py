"""Premises with `|` or `at least`, taken case by case."""

from itertools import chain, combinations, islice, product

from kbedit.language.syntax.terms import AtLeast, Condition

_MOST_CASES = 128

Conditions = tuple[Condition, ...]


def cases(conditions: Conditions, most: int = _MOST_CASES) -> list[Conditions]:
    """The ways to meet them that choose among alternatives. Past a limit, some stay unchosen."""
    found: list[Conditions] = [()]
    for part in conditions:
        ways: list[Conditions] = [(part,)]
        if isinstance(part, AtLeast):
            chosen = (tuple(chain(*each)) for each in combinations(part.options, part.count))
            split = list(
                islice(chain.from_iterable(cases(each, most) for each in chosen), most + 1)
            )
            ways = split if len(split) * len(found) <= most else ways
        found = [(*first, *way) for first, way in product(found, ways)]
    return found
