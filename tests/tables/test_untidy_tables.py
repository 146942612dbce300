"""Tables as people keep them. All the data here is made up."""

import random
from pathlib import Path

import pytest

import kbedit
from kbedit.language.syntax.diagnostics import KBError
from kbedit.tables.reading.reader import read_table

SIGNS = {
    "symptom_cough": [True, False, True, False, None, True],
    "symptom_fever": [True, True, False, False, None, True],
    "symptom_sore_throat": [False, True, False, False, None, True],
}
LISTS = ["cough, fever", "Fever;sore throat", "cough", "none", "", "sore throat, fever, cough"]


def cells(table):
    return {column.name: list(column.cells) for column in table.columns}


def column_of(*texts, name="c"):
    return "\n".join([f"n,{name}", *(f'{n + 2},"{text}"' for n, text in enumerate(texts))])


def test_a_list_in_a_cell_is_a_set_of_signs(read):
    table = read(column_of(*LISTS, name="symptom"), id_column="n")
    assert cells(table) == SIGNS
    assert "read as signs" in table.warnings[0].cause


def test_a_list_over_numbered_columns_is_the_same_set(read):
    rows = [[*each.replace(";", ",").split(","), "", ""][:3] for each in LISTS]
    lines = [",".join([str(n), *row]) for n, row in enumerate(rows)]
    table = read("\n".join(["n,symptom_1,symptom 2,symptom3", *lines]), id_column="n")
    assert cells(table) == SIGNS


@pytest.mark.parametrize("header", ["Symptom", "Symptom_1"])
def test_the_signs_that_a_base_names_are_read_from_a_single_row(read, header):
    table = read(f"{header}\nCough\n", "input symptom_cough(?x)\ninput symptom_rash(?x)")
    assert (cells(table), table.warnings) == (
        {"symptom_cough": [True], "symptom_rash": [False]},
        [],
    )


SLIPS = ["cough", "coughs, rash", "coughing", "cough; cuogh", "rash", "hepatitis B"]
COUGHS = """input sign_cough(?x)
input sign_hepatitis_a(?x)
goal ill(?x)
sign_cough(?x) | sign_hepatitis_a(?x) -> ill(?x)
"""


def test_a_misspelt_sign_is_not_counted_as_absent(read):
    table = read(column_of(*SLIPS, name="sign"), COUGHS)
    assert cells(table)["sign_cough"] == [True, None, None, True, False, False]
    assert cells(table)["sign_hepatitis_a"] == [False] * 6
    assert [each.line for each in table.warnings] == [3, 4, 5]
    assert "did you mean cough?" in table.warnings[0].cause


@pytest.mark.parametrize("brief", [False, True])
def test_a_misspelt_sign_is_its_rows_problem(brief):
    rows = kbedit.loads(COUGHS).advise([{"sign": each} for each in SLIPS], brief=brief)
    assert [n for n, row in enumerate(rows) if row["problem"]] == [1, 2]
    assert rows[1]["problem"] == "'coughs' is not a sign in the base; did you mean cough?"


def test_a_sign_joined_to_another_is_not_counted_as_absent(read):
    listed = ["cough", "no rash/cough", "Rash and cough", "rash/itch", "hepatitis A + cough"]
    table = read(column_of(*listed, name="sign"), COUGHS)
    assert cells(table)["sign_cough"] == [True, None, None, False, None]
    assert cells(table)["sign_hepatitis_a"] == [False, False, False, False, None]
    rows = kbedit.loads(COUGHS).advise([{"sign": each} for each in listed])
    assert [n for n, row in enumerate(rows) if row["problem"]] == [1, 2, 4]


def test_a_list_that_names_no_known_sign_is_read_when_its_kind_is_given():
    kb = kbedit.loads(COUGHS + "otherwise not ill(?x)\n")
    (row,) = kb.advise([{"sign": "rash"}], kinds={"sign": "list"})
    assert row["ill_advice"] == "no"


def test_amounts_in_several_currencies_are_named_as_such():
    kb = kbedit.loads("input fee(?x, number)\ngoal dear(?x)\nfee(?x, ?f) & ?f > 15 -> dear(?x)")
    rows = kb.advise([{"fee": each} for each in ("$10", "€20", "30")])
    assert ["several currencies" in row["problem"] for row in rows] == [True, True, False]


@pytest.mark.parametrize(
    "content",
    [
        column_of(*["Paris, France", "Lyon, France", "Rome, Italy", "Italy"], "Pisa, Italy"),
        column_of(*["Smith, Ann", "Jones, Ann", "Smith, Bo"] * 3),
        "q1,q2,q3\n" + "agree,agree,never\nnever,agree,often\noften,never,never\n" * 3,
        "team1,team2\n" + "Ayr,Ely\nEly,Rye\nRye,Ayr\n" * 3,
        "dose1,dose2,dose3\n" + "2,3,4\n4,2,\n3,,\n" * 3,
    ],
)
def test_what_only_looks_like_a_list_stays_as_it_is(read, content):
    assert list(cells(read(content))) == content.split("\n")[0].split(",")


def test_the_base_or_the_user_can_say_what_is_a_list(read):
    content = column_of(*LISTS)
    assert "c" in cells(read(content, 'c(?x, "cough, fever") -> ill(?x)'))
    assert "c" in cells(read(content, kinds={"c": "values"}))
    assert cells(read(column_of("a, b"), kinds={"c": "list"}))["c_b"] == [True]


@pytest.mark.parametrize("marker", ["n/a", "N/A", "-", "not recorded", "NULL"])
@pytest.mark.parametrize(
    ("declaration", "texts", "values"),
    [
        ("c(?x, number)", ["1.5", "7"], [1.5, 7]),
        ("c(?x, {2, 3})", ["2", "3"], [2, 3]),
        ("c(?x)", ["yes", "no"], [True, False]),
        ("c(?x, date)", ["13/1/2026", "1/2/2026"], ["2026-01-13", "2026-02-01"]),
    ],
)
def test_no_reading_is_missing_before_and_after_learning(read, marker, declaration, texts, values):
    for base in "", f"input {declaration}":
        table = read(column_of(*texts, marker), base)
        assert cells(table)["c"] == [*values, None]
        assert [each.line for each in table.warnings] == [4]


def test_a_slip_among_measurements_is_missing_but_a_word_among_grades_is_a_value(read):
    assert cells(read(column_of(*range(20), "1o")))["c"] == [*range(20), None]
    assert cells(read(column_of(2, 4, "more")))["c"] == [2, 4, "more"]
    assert cells(read(column_of(2, "missing"), "c(?x, missing) -> p(?x)"))["c"] == [2, "missing"]
    assert cells(read(column_of(2, "n/a"), kinds={"c": "text"}))["c"] == ["2", "n/a"]


@pytest.mark.parametrize("units", [",kg,cm", "text,(kg),[cm]", ",kg,", "-,%,m2"])
def test_a_row_of_units_is_no_case(read, units):
    table = read(f"kind,mass,height\n{units}\ncat,4,25\ndog,30,60\n")
    assert cells(table) == {"kind": ["cat", "dog"], "mass": [4, 30], "height": [25, 60]}
    assert [each.line for each in table.warnings] == [2]


@pytest.mark.parametrize("first", ["eel,none,", "cat,n/a,n/a", "eel,<1,<5", "cat,light,low"])
def test_a_first_case_with_words_for_numbers_is_kept(read, first):
    assert len(read(f"kind,mass,height\n{first}\ncat,4,25\ndog,30,60\n")) == 3


def test_dates_that_could_be_read_two_ways_stay_text_with_a_warning(read):
    table = read(column_of("1/2/2026", "3/4/2026"))
    assert cells(table)["c"] == ["1/2/2026", "3/4/2026"]
    assert "the day or the month" in table.warnings[0].cause


@pytest.mark.parametrize("name", ["mushrooms.xls", "mushrooms.ods"])
def test_older_and_open_workbooks_are_read(read, name):
    path = Path(__file__).parent / "files" / name
    assert cells(read_table(path)) == {
        "name": ["zoë", "bo"],
        "cap_shape": ["flat", "café"],
        "bruises": [True, False],
        "weight": [1234.5, 2],
        "seen": ["2026-03-01", "2026-04-02"],
    }
    chance, whole = random.Random(1), path.read_bytes()
    for _ in range(20):
        with pytest.raises(KBError):
            read(whole[: chance.randrange(len(whole) // 2)], name=name)


@pytest.mark.parametrize(
    ("texts", "base", "expected"),
    [
        (["$1,200.50", "$ 7", "-$3.25", "40", "n/a"], "", [1200.5, 7, -3.25, 40, None]),
        (["1.200,50 €", "7€"], "input c(?x, number)", [1200.5, 7]),
        (["$5", "€5"], "", ["$5", "€5"]),
        (["$", "$$"], "", ["$", "$$"]),
        (["$5", "$9"], 'c(?x, "$5") -> cheap(?x)', ["$5", "$9"]),
    ],
)
def test_amounts_in_one_currency_are_numbers(read, texts, base, expected):
    assert cells(read(column_of(*texts), base))["c"] == expected


def test_advice_reads_amounts_as_learning_does():
    kb = kbedit.loads(
        "input bill(?x, number)\ngoal dear(?x)\nbill(?x, ?b) & ?b > 999 -> dear(?x)\n"
    )
    (row,) = kb.advise([{"bill": "$1,200.50"}])
    assert (row["dear_advice"], row["problem"]) == ("yes", "")
    assert all(row["problem"] for row in kb.advise([{"bill": "$1200"}, {"bill": "¥1200"}]))
