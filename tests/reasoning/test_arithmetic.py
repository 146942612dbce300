import random

import pytest

import kbedit


def holds(test, *values):
    names = ", ".join(f"?{name}" for name in "abc"[: len(values)])
    kb = kbedit.loads(f"v({', '.join(values)})\nv({names}) & {test} -> yes")
    return kb.belief("yes").low == 1


@pytest.mark.parametrize(
    ("test", "values", "expected"),
    [
        ("?a - ?b >= 0.1", "70.3 70.2", True),
        ("?a - ?b < 0.1", "70.3 70.2", False),
        ("?a - ?b = 0.2", "1000.3 1000.1", True),
        ("?a - ?b - ?c > 0", "30.3 10.1 20.2", False),
        ("?a / (?b * ?b) = 25", "81 1.8", True),
        ("?a / ?b * ?b = ?a", "1 49", True),
        ("?a / ?b = 0.333333333333333", "1 3", False),
        ("?a + ?b > ?a", "1000000.5 1e-12", True),
        ("?a * ?a > 0", "1e-200", True),
        ("?a / 1 = ?b", "9007199254740993 9007199254740992", False),
        ("?a / (?b - 0.1 - 0.2) != 1", "1 0.3", False),
        ("?a + 1 != 2", "Ann", False),
        ("?a + 1 != ?b", "1.5 Ann", True),
    ],
)
def test_arithmetic_is_exact_on_the_decimals_as_written(test, values, expected):
    assert holds(test, *values.split()) is expected


def test_differences_of_prices_agree_with_whole_cents():
    chance = random.Random(1)
    pairs = [(chance.randrange(10**8), chance.randrange(9, 12)) for _ in range(200)]
    facts = [f"sale({n}, {old}e-2, {old + rise}e-2)" for n, (old, rise) in enumerate(pairs)]
    kb = kbedit.loads("\n".join([*facts, "sale(?n, ?a, ?b) & ?b - ?a >= 0.1 -> up(?n)"]))
    assert [kb.belief(f"up({n})").low for n in range(200)] == [rise >= 10 for _, rise in pairs]
