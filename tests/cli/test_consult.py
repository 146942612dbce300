import io
from pathlib import Path

import pytest

from tests.consulting.bases import ALLERGY, CLINIC


@pytest.fixture
def consult(kbedit, write, monkeypatch):
    path = write("clinic.kb", CLINIC)

    def run(typed, *options, is_terminal=False):
        stdin = io.StringIO("".join(f"{line}\n" for line in typed))
        stdin.isatty = lambda: is_terminal
        monkeypatch.setattr("sys.stdin", stdin)
        return kbedit("consult", path, *options), path.read_text().removeprefix(CLINIC)

    return run


def test_an_interview_is_corrected_explained_and_kept(consult, kbedit):
    typed = ["n", "undo", "y", "?", "green", "urea = 9", "yes", "why admit", "list", "keep", "quit"]
    result, added = consult(typed, "--case", "Ann")
    assert (result.status, result.err) == (0, "")
    assert "Is there a fever?  (would tell Pneumonia from COPD)" in result.out
    assert "No other answer could change the result." in result.out
    assert "  crackles = not known" in result.out
    assert "fever(Ann)\n  sputum(Ann, green)\n  urea(Ann, 9)\n  confused(Ann)\n  expect" in added
    assert kbedit("check", "clinic.kb").status == 0
    assert "Case Ann (kept)" in consult([], "--case", "Ann")[0].out


def test_answers_that_are_not_kept_are_printed(consult):
    result, added = consult(["y"])
    assert (result.status, added) == (0, "")
    assert result.err == "These answers were not kept:\ncase Case1 {\n  fever(Case1)\n}\n"


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_bad_answer_is_asked_again_but_ends_a_script(consult, is_terminal):
    result, added = consult(["often", "y", "keep"], is_terminal=is_terminal)
    assert "fever is yes, no or a range" in result.err
    assert (result.status, "fever(Case1)" in added) == (int(not is_terminal), is_terminal)


def test_results_under_other_settings_are_not_kept(consult):
    result, added = consult(["y", "keep"], "--g", "0.3")
    assert (result.status, added) == (1, "")


def test_a_case_that_does_not_fit_the_files_encoding_is_printed(kbedit, monkeypatch):
    Path("old.kb").write_bytes(before := f"# Клиника\n{CLINIC}".encode("cp1251"))
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nkeep\n"))
    result = kbedit("consult", "old.kb", "--case", "Zoë", "--encoding", "cp1251")
    assert (result.status, Path("old.kb").read_bytes()) == (1, before)
    assert "The case was not written:\ncase Zoë {\n  fever(Zoë)\n" in result.err


@pytest.mark.parametrize(("reply", "is_renewed"), [("y", True), ("n", False), ("", False)])
def test_keep_shows_what_it_would_change_and_asks(consult, reply, is_renewed):
    result, added = consult(["y", "keep", "fever = no", "keep", reply], is_terminal=True)
    assert "`expect best dx(Case1, Pneumonia)` becomes `expect best dx(Case1, COPD)`" in result.out
    assert ("not fever" in added, "best dx(Case1, COPD)" in added) == (is_renewed, is_renewed)


def test_keep_leaves_a_failing_test_unless_told_to_renew_all(consult, kbedit):
    Path("clinic.kb").write_text(CLINIC + "case Ann {\n  expect admit(Ann) [1, 1]\n}\n")
    result, _ = consult(["y", "keep"], "--case", "Ann")
    assert "expected admit(Ann) to be [1, 1], but it is [0, 1]" in result.out
    assert kbedit("check", "clinic.kb").status == 1
    consult(["keep all"], "--case", "Ann")
    assert kbedit("check", "clinic.kb").status == 0


def test_no_is_not_stored_as_a_name(consult):
    Path("clinic.kb").write_text(ALLERGY)
    result, _ = consult(["no", "list"])
    assert (result.status, result.err) == (0, "")
    assert "[1, 1]" not in result.out
    assert " = no\n" in result.out


def test_a_search_that_was_cut_short_gives_no_assurance(consult, cut_short):
    result, _ = consult(["y", "y", "green", "y", "9"])
    assert "search" in result.out
    assert "answer could change" not in result.out
