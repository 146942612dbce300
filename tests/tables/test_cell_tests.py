import random

import pytest

from kbedit.tables.cell_tests import CellTests
from kbedit.tables.counting.tallies import count_trials

PLAIN = [
    "tame(?x)",
    "not tame(?x) & colour(?x, red)",
    "not colour(?x, red) & not colour(?x, grey)",
    "colour(?x, ?c) & ?c != red",
    "legs(?x, 2)",
    "legs(?x, ?n) & ?n > 2 & ?n * 2 <= 9",
    'seen(?x, ?d) & ?d <= "2026-02-01" & legs(?x, ?n)',
]


def made_up_rows():
    chance = random.Random(1)
    columns = {
        "tame": ["yes", "no"],
        "colour": ["red", "grey", "blue"],
        "legs": [2, 4.5, 6, "many"],
        "seen": ["2026-01-05", "2026-02-01", "2026-03-09"],
        "kind": ["a", "b", "c"],
    }
    rows = (
        ",".join(str(chance.choice([*each, "?"])) for each in columns.values()) for _ in range(60)
    )
    return "\n".join([",".join(columns), *rows])


@pytest.mark.parametrize("head", ["kind(?x, a)", "not kind(?x, b)"])
def test_tests_of_cells_are_counted_as_the_reasoner_counts_them(load, head):
    # An exception that never holds leaves the counting to the reasoner.
    rules = [f"{p} -> {head}{end} 0 of 0" for p in PLAIN for end in ("", " unless never(?x)")]
    statements, table = load("\n".join(rules), made_up_rows())
    cells = CellTests(table, statements)
    for rule, tally in zip(statements[::2], count_trials(statements, table)[1::2], strict=True):
        assert cells.trials(tally.rule) is None
        assert cells.trials(rule) == [tally.successes, tally.failures, tally.skipped]
        assert tally.counts.trials


@pytest.mark.parametrize(
    "base",
    [
        "tame(?x) -> kind(?x, a) 0 of 0\ncolour(?x, red) -> tame(?x)",
        "tame(?y) & colour(?x, red) -> kind(?x, a) 0 of 0",
        "unknown tame(?x) & colour(?x, red) -> kind(?x, a) 0 of 0",
        "colour(?x, ?c) -> kind(?x, ?c) 0 of 0",
        "colour(?x, ?c) & legs(?x, ?c) -> kind(?x, a) 0 of 0",
    ],
)
def test_whatever_takes_reasoning_is_left_to_the_reasoner(load, base):
    statements, table = load(base, made_up_rows())
    assert CellTests(table, statements).trials(statements[0]) is None
