import json
import pickle

import pytest

import kbedit
from tests.consulting.bases import CLINIC, TIE


def test_a_view_is_plain_data():
    case = kbedit.loads(CLINIC).case("Ann")
    case.answer("fever", True)
    case.answer("confused", True)
    view = case.view()
    assert pickle.loads(pickle.dumps(view)) == view
    data = json.loads(json.dumps(view.as_data(), allow_nan=False))
    assert data["answers"][0] == {"name": "fever", "text": "Is there a fever?", "answer": "yes"}
    assert [g["advice"] for g in data["goals"]] == ["Pneumonia", "undecided"]
    first, second = data["goals"][0]["results"]
    assert (first["rank"], second["rank"], second["value"]) == (1, 2, "COPD")
    assert "fever" in data["goals"][0]["why"]
    assert [(s["name"], s["least"], s["greatest"]) for s in data["scores"]] == [("curb", 1, 2)]
    assert {each["name"] for each in data["questions"]} == {"crackles", "sputum", "urea"}
    assert data["is_complete"]


def test_values_that_tie_share_first_place_and_none_is_best():
    [goal] = kbedit.loads(TIE).case("Ann").view().goals
    ranks = [(each.text, each.rank, each.is_tied) for each in goal.results]
    assert (ranks, goal.best) == ([("Cold", 1, True), ("Flu", 1, True), ("Other", 3, False)], None)


def test_values_with_no_evidence_do_not_tie():
    [goal] = kbedit.loads(TIE).case("Bo").view().goals
    assert (goal.name, goal.best, goal.results) == ("dx", None, ())
    [goal] = kbedit.loads(TIE + "not dx(Bo, Other)\n").case("Bo").view().goals
    assert (goal.best, [each.is_tied for each in goal.results]) == (None, [False] * 3)


def test_others_whom_the_answers_are_about_have_their_results_too():
    text = "goal flu(?p)\nfever(?p) -> flu(?p) [0.8, 1]\nfever(Cy)\n"
    case = kbedit.loads(text + "case Ann {\n  not fever(Ann)\n  fever(Bo)\n}\n").case("Ann")
    assert [(str(atom), b.low) for atom, b in case.goals()] == [("flu(Bo)", 0.8), ("flu(Ann)", 0)]


def test_python_warns_if_no_question_is_left_only_because_the_search_was_cut_short(cut_short):
    case = kbedit.loads(TIE).case("Ann")
    with pytest.warns(UserWarning, match="search"):
        assert case.questions() == []
    assert not case.view().is_complete


def test_values_that_contradict_each_other_do_not_tie():
    text = "goal fee(?o, {5, 10})\nbig(?o) -> fee(?o, 5)\nbig(?o) -> fee(?o, 10)\n"
    case = kbedit.loads(text).case("Box")
    case.answer("big", True)
    [goal] = case.view().goals
    assert [(r.belief.status, r.is_tied) for r in goal.leading] == [("contradiction", False)] * 2
