"""Pooling a whole table at once must give what reasoning on each row gives."""

from random import Random

import pytest

from kbedit.progress import quietly
from kbedit.tables.scoring import predictions

CLASSES = [
    *(f"odour(?x, {value})" for value in ("none", "foul")),
    *(f"size(?x, ?s) & ?s > {bound}" for bound in range(3)),
    "wet(?x)",
    "not wet(?x)",
    "known odour(?x, ?o) & unknown wet(?x)",
    "wet(?x) & odour(?x, foul)",
    "wet(?x) & size(?x, ?s) & ?s > 1",
    "autumn & odour(?x, none)",
]
RATES = (
    "base safe(?x) 50 of 100\nwet(?x) -> safe(?x) 9 of 40\nodour(?x, foul) -> safe(?x) 3 of 90\n"
)


def table_text(random):
    odours = "none", "foul", "sweet", "fishy", "musty", "spicy", "?"
    cells = [odours, "0123456789?", ("yes", "no", "?"), "abc", ("yes", "no")]
    rows = (",".join([f"r{n}", *map(random.choice, cells)]) for n in range(400))
    return "\n".join(["name,odour,size,wet,kind,safe", *rows, ""])


def base_text(random, conclusions):
    lines = ["autumn"]
    starts = [f"{premises} ->" for premises in random.sample(CLASSES, 6)]
    for n, start in enumerate(starts + ["base"] * (random.random() < 0.8)):
        trials = random.choice([0, 3, 12, 90, 600])
        for conclusion in random.sample(conclusions, random.randint(1, len(conclusions))):
            strength = f"{random.randint(0, trials // len(conclusions))} of {trials}"
            strength = "[0.1, 0.3]" if random.random() < 0.15 else strength
            unless = " unless wet(?x)" if n == 0 else ""
            lines.append(f"{start} {conclusion}{unless} {strength}")
    return "\n".join(lines)


@pytest.fixture
def both_ways(load, monkeypatch):
    """Returns whether all rows went the quick way, having held its result to the other's."""

    def both_ways_(base, rows, target):
        statements, table = load(base, rows)
        arguments = statements, table, table.column(target), range(3, len(table)), quietly
        taken, quick = [], predictions._all_at_once
        monkeypatch.setattr(predictions, "_all_at_once", lambda *a: taken.append(quick(*a)) or {})
        expected = predictions.infer_by_rules(*arguments)
        monkeypatch.undo()
        found = predictions.infer_by_rules(*arguments)
        assert found.keys() == expected.keys()
        for row, ranges in expected.items():
            assert found[row] == {value: pytest.approx(each) for value, each in ranges.items()}
        return len(taken[0]) == len(expected)

    return both_ways_


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    ("target", "conclusions"),
    [("safe", ["safe(?x)"]), ("kind", [f"kind(?x, {value})" for value in "abc"])],
)
@pytest.mark.sweep
def test_rates_on_columns_are_pooled_as_the_reasoner_pools_them(
    both_ways, seed, target, conclusions
):
    random = Random(seed)
    base = "odour(?x, sweet) & size(?x, 3) -> " + conclusions[0] + " 1 of 9\n"
    assert both_ways(base + base_text(random, conclusions), table_text(random), target)


@pytest.mark.parametrize(
    "more",
    [
        "size(?x, 3) -> safe(?x) [0.8, 1]",
        "size(?x, 3) -> wet(?x) [0.8, 1]",
        "size(?x, 3) & safe(?x) -> false",
        "size(?x, 3) & wet(?x) -> false",
        "autumn [0.5, 1]\nautumn & size(?x, 3) -> safe(?x) 80 of 90",
        "set c1 = 0.1",
    ],
)
def test_anything_more_is_left_to_the_reasoner(both_ways, more):
    assert both_ways(RATES, table_text(Random(0)), "safe")
    assert not both_ways(RATES + more, table_text(Random(0)), "safe")
