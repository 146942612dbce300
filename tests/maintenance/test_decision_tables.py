"""Missing rows, and a score's faulty bands. Random tables are checked against every case."""

import json
from itertools import combinations, product
from pathlib import Path
from random import Random

import pytest

import kbedit
from kbedit.cli.main import main
from kbedit.conditions.intervals import Interval
from kbedit.language.syntax.terms import show_conditions

TABLES = Path(__file__).parent / "tables"
PULSE = "input pulse(?p, 20 to 250)\npulse(Al, 70)\n"


def faults(text):
    return [
        each for each in kbedit.loads(text).review().findings if each.kind in ("gap", "overlap")
    ]


def with_case(text, finding):
    return kbedit.loads("\n".join([text, *map(str, finding.case.statements)]))


def test_a_missing_row_is_given_as_tests_that_would_fill_it():
    text = (TABLES / "missing_row.kb").read_text()
    [finding] = faults(text)
    assert [rule.name for rule in finding.rules] == ["c"]
    assert {test.name: test.accepted for test in finding.row} == {
        "kind": {"Private"},
        "size": Interval((5, 0), (1000, 0)),
    }
    premises = " & ".join(show_conditions(test.conditions) for test in finding.row)
    filled = f"{text}{premises} -> discount(?p, Low)"
    assert faults(filled) == []
    assert with_case(text, finding).belief("discount(Example, Low)").range == (0, 1)
    assert with_case(filled, finding).belief("discount(Example, Low)").low == 1


def test_a_hole_across_two_inputs():
    [finding] = faults((TABLES / "hole_in_two_inputs.kb").read_text())
    assert "30 <= income < 60 and 30 <= loan < 60, beside a, b, c and d" in finding.message


def test_bands_that_overlap_and_bands_that_leave_a_gap():
    text = (TABLES / "faulty_bands.kb").read_text()
    found = [(f.kind, *map(str, f.case.statements), str(f.atom)) for f in faults(text)]
    assert found == [
        ("overlap", "temp(Example, 39)", "ews(Example)"),
        ("gap", "temp(Example, 35.05)", "ews(Example)"),
    ]


def test_the_command_places_a_band_at_its_score_and_gives_the_row(capsys):
    assert main(["review", str(TABLES / "faulty_bands.kb"), "--json"]) == 1
    overlap = json.loads(capsys.readouterr().out)["findings"][0]
    assert (overlap["score"], overlap["places"][0]["line"]) == ("ews", 5)
    assert overlap["row"] == [{"input": "temp", "test": "temp(?p, ?temp) & ?temp = 39"}]


def score_of(*bands, name="pulse"):
    rows = "".join(f"  {points}: {name}(?p, ?r) & {tests}\n" for points, tests in bands)
    return f"score risk(?p) {{\n{rows}}}\n"


@pytest.mark.parametrize(
    ("bands", "told"),
    [
        ([(1, "?r > 90"), (1, "?r > 130")], []),
        ([(2, "?r < 50"), (1, "?r > 90")], []),
        ([(1, "?r >= 91 & ?r <= 110"), (2, "?r >= 111")], []),
        ([(1, "?r > 90 & ?r < 110"), (2, "?r > 110")], ["pulse = 110 is in no band"]),
        ([(1, "?r > 90 & ?r <= 110"), (2, "?r > 120")], ["110 < pulse <= 120 is in no band"]),
        (
            [(3, "?r < 40"), (1, "?r > 44 & ?r < 50"), (1, "?r > 90")],
            ["40 <= pulse <= 44 is in no band"],
        ),
        ([(0, "?r < 80"), (1, "?r > 90")], ["80 <= pulse <= 90 is in no band"]),
        ([(1, "?r > 90 & ?r < 120"), (2, "?r > 110")], ["110 < pulse < 120 is in two bands"]),
        ([(1, "?r < 111"), (2, "?r > 110")], []),
        ([(1, "?r > 90 & ?r < 120 & old(?p)"), (2, "?r > 110 & not old(?p)")], []),
    ],
)
def test_which_bands_are_at_fault(bands, told):
    text = PULSE + "input old(?p)\n" + score_of(*bands)
    assert [each.message.split(" of risk")[0] for each in faults(text)] == told


YES_NO = "input a(?p)\ninput b(?p)\ngoal q(?p)\n"
TWO_ROWS = YES_NO + "a(?p) & b(?p) -> q(?p)\nnot a(?p) -> not q(?p)\n"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (TWO_ROWS, ["a and not b"]),
        (TWO_ROWS + "a(?p) & not b(?p) -> false", []),
        (TWO_ROWS + "base q(?p) [0.2, 0.3]", []),
        (TWO_ROWS + "not b(?p) -> q(?p) [0.8, 1]", []),
        (TWO_ROWS + "not b(Al) -> q(Al)", ["a and not b"]),
        (YES_NO + "a(?p) -> q(?p)\nb(?p) -> not q(?p) unless a(?p)", []),
        (
            YES_NO + "input t(?p, 0 to 9)\nscore s(?p) {\n  1: b(?p)\n  2: t(?p, ?t) & ?t > 5\n}\n"
            "a(?p) & s(?p) >= 2 -> q(?p)\nnot a(?p) -> not q(?p)",
            ["a and s = 0, 1"],
        ),
    ],
)
def test_which_rows_are_missing(text, told):
    assert [f.message.split("covers ")[1].split(", beside")[0] for f in faults(text)] == told


ANSWERS = {
    "x": [n / 2 for n in range(9)],
    "y": [n / 2 for n in range(9)],
    "k": ["red", "green", "blue"],
    "a": [True, False],
}
DECLARED = (
    "input x(?p, 0 to 4)\ninput y(?p, 0 to 4)\ninput k(?p, {red, green, blue})\ninput a(?p)\n"
    "goal out(?p, {A, B, C})\n"
)


def cut_in_two(random, name, values):
    """Return two lists of answers, each with the test that picks it out."""
    if name == "a":
        return [([True], "a(?p)"), ([False], "not a(?p)")]
    if name == "k":
        one = random.choice(values)
        return [([one], f"k(?p, {one})"), ([v for v in values if v != one], f"not k(?p, {one})")]
    bound, (below, above) = random.randint(1, 3), random.choice([("<", ">="), ("<=", ">")])
    low = [v for v in values if v < bound or (v == bound and below == "<=")]
    reading = f"{name}(?p, ?{name}) & ?{name}"
    return [
        (low, f"{reading} {below} {bound}"),
        ([v for v in values if v not in low], f"{reading} {above} {bound}"),
    ]


def random_rows(random):
    """Cut up all the answers, drop some pieces, and perhaps add one that overlaps the others."""
    rows = [(ANSWERS, [])]
    for _ in range(12):
        box, tests = row = random.choice(rows)
        name = random.choice(list(ANSWERS))
        halves = cut_in_two(random, name, box[name])
        if len(box[name]) > 1 and all(values for values, _ in halves):
            rows.remove(row)
            rows += [(box | {name: values}, [*tests, test]) for values, test in halves]
    rows = random.sample(rows, len(rows) - random.choice([0, 1, 2, 3]))
    values, test = random.choice(cut_in_two(random, "x", ANSWERS["x"]))
    return rows + [(ANSWERS | {"x": values, "a": [True]}, [test, "a(?p)"])] * (
        random.random() < 0.3
    )


@pytest.mark.parametrize("seed", range(40))
def test_the_missing_rows_are_just_the_cases_that_no_row_takes(seed):
    rows = random_rows(Random(seed))
    lines = (
        f"{' & '.join(tests)} -> out(?p, {'ABC'[n % 3]})\n" for n, (_, tests) in enumerate(rows)
    )
    text = DECLARED + "".join(lines)
    found = faults(text)
    for values in product(*ANSWERS.values()):
        case = dict(zip(ANSWERS, values, strict=True))
        is_taken = any(all(case[name] in box[name] for name in case) for box, _ in rows)
        is_told = any(all(case[t.name] in t.accepted for t in each.row) for each in found)
        assert is_told != is_taken, (text, case)
    for finding in found:
        base = with_case(text, finding)
        assert {base.belief(f"out(Example, {value})").range for value in "ABC"} == {(0, 1)}


@pytest.mark.parametrize("seed", range(30))
def test_a_staircase_of_bands_is_faulty_just_where_a_value_is_not_in_one_band(seed):
    random, bands = Random(seed), []
    for points in (1, 2, 3, 4):
        low, high = (10 * points + step + random.choice([-1, 0, 0, 0, 2]) for step in (0, 10))
        tests = f"?r {random.choice(['>', '>='])} {low} & ?r {random.choice(['<', '<='])} {high}"
        bands.append((points, tests))
    found = faults("input level(?p, 0 to 60)\n" + score_of(*bands, name="level"))
    for value in (n / 2 for n in range(26, 96)):
        met = [t for _, t in bands if eval(t.replace("?r", str(value)).replace("&", "and"))]
        kinds = [each.kind for each in found if value in each.row[0].accepted]
        assert kinds == (["overlap"] * len(list(combinations(met, 2))) if met else ["gap"]), bands
    assert all(each.case for each in found)
