import pytest

import kbedit as package

CLINIC = """\
fever(?p) -> dx(?p, Flu) [0.7, 1]
rash(?p) -> dx(?p, Pox) [0.9, 1]
well(?p) -> not fever(?p)

case Ann {
  fever(Ann)
  expect best dx(Ann, Flu)
  expect dx(Ann, Pox) [0, 1]
}
case Ann_later {
  rash(Ann)
  expect dx(Ann, Flu) [0, 1]
  expect dx(Ann, Pox) [0.9, 1]
}
"""


@pytest.fixture
def clinic(write):
    return write("clinic.kb", CLINIC)


def test_check_runs_every_case_apart(kbedit, clinic):
    status, out, _ = kbedit("check", "clinic.kb")
    assert (status, out) == (0, "clinic.kb: ok, 4 of 4 expectations met, 2 cases\n")


def test_a_failure_is_placed_on_its_line_and_python_agrees(kbedit, write):
    text = CLINIC.replace("  fever(Ann)\n", "  fever(Ann)\n  rash(Ann)\n")
    write("clinic.kb", text)
    result = kbedit("check", "clinic.kb")
    assert (result.status, result.out) == (
        1,
        "clinic.kb: failed, 2 of 4 expectations met, 2 cases\n",
    )
    assert "clinic.kb:8:3: error: in case Ann, expected dx(Ann, Flu) to be best" in result.err
    assert [found.line for found in package.loads(text).check()] == [8, 9]


def test_base_rates_hold_of_the_subject_of_a_case_and_of_nobody_else():
    kb = package.loads(
        "base flu(?p) [0.1, 0.2]\n"
        "case Ann {\n  expect flu(Ann) [0.1, 0.2]\n  expect flu(Bo) [0, 1]\n}\n"
        "case monday {\n  expect flu(Bo) [0.1, 0.2]\n}\n"
    )
    assert (kb.check(), kb.beliefs()) == ([], {})


def test_a_value_that_nothing_bears_on_is_not_the_best():
    kb = package.loads("dx(Bo, Flu) [0.1, 0.2]\nexpect best dx(Bo, Pox)\n")
    assert "nothing bears on it" in kb.check()[0].cause


def test_a_contradiction_in_a_case_fails_it_unless_it_is_expected():
    text = CLINIC + "case Bo {\n  fever(Bo)\n  well(Bo)\n%s}\n"
    (found,) = package.loads(text % "").check()
    assert found.cause.startswith("in case Bo, unexpected contradiction")
    assert found.line >= 15
    assert package.loads(text % "  expect fever(Bo) contradiction\n").check() == []


def test_a_loop_that_only_a_case_closes_fails_that_case_alone():
    kb = package.loads(
        "move(?x, ?y) -> wins(?x) unless wins(?y)\n"
        "case loop {\n  move(a, b)\n  move(b, a)\n}\n"
        "case line {\n  move(a, b)\n  expect wins(a) [1, 1]\n}\n"
    )
    assert {(found.line, found.cause[:13]) for found in kb.check()} == {(2, "in case loop,")}


def test_each_command_opens_the_case_that_is_named(kbedit, clinic):
    assert kbedit("infer", clinic, "--case", "Ann").out.split() == [
        *["dx(Ann,", "Flu)", "[0.7,", "1]"],
        *["fever(Ann)", "[1,", "1]"],
        *["well(Ann)", "[0,", "0]"],
    ]
    assert "[0.9, 1]" in kbedit("ask", clinic, "dx(Ann, ?d)", "--case", "Ann_later").out
    assert "rash(Ann)" in kbedit("why", clinic, "dx(Ann, Pox)", "--case", "Ann_later").out
    drawn = clinic.with_suffix(".dot")
    kbedit("graph", clinic, "dx(Ann, Flu)", "--case", "Ann", "-o", drawn)
    assert "fever(Ann)" in drawn.read_text("utf-8")


def test_a_case_may_observe_the_model(kbedit, write):
    write(
        "sky.kb",
        "variable rain\nvariable wet\nP(rain) { 0.2 0.8 }\n"
        "P(wet | rain) {\n  true: 0.9 0.1\n  false: 0.1 0.9\n}\n"
        "case puddles {\n  observe wet\n  expect P(rain) = 0.6923\n}\nexpect P(rain) = 0.2\n",
    )
    assert "0.6923" in kbedit("prob", "sky.kb", "P(rain)", "--case", "puddles").out  # 0.18 / 0.26
    assert kbedit("check", "sky.kb").status == 0


def test_a_case_that_is_not_opened_or_not_there_is_pointed_out(kbedit, clinic):
    assert "Ann is in a case; add --case Ann" in kbedit("ask", clinic, "dx(Ann, Flu)").err
    result = kbedit("infer", clinic, "--case", "ann")
    assert result.status == 1
    assert "no case is named ann; did you mean Ann?" in result.err
