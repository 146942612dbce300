import pytest

from kbedit.belief.ranges import Belief
from kbedit.cli.belief_output import belief_fields, show_belief


def test_beliefs_come_sorted_and_aligned(kbedit, write):
    path = write("a.kb", "size(b, 10)\nsize(b, 9) [0.5, 1]\nnot rain\n")
    assert kbedit("infer", path) == (
        0,
        "rain         [0, 0]\nsize(b, 9)   [0.5, 1]\nsize(b, 10)  [1, 1]\n",
        "",
    )


def test_json_has_no_float_dust(kbedit, write):
    path = write("a.kb", "a [0.1, 1]\na -> likes(Ann,bo) [0.7, 0.8]\n")
    assert kbedit("infer", path, "--json").json["beliefs"][1] == {
        "atom": "likes(Ann, bo)",
        "low": 0.07,
        "high": 0.98,
        "conflict": 0.0,
        "status": "exact",
    }


def test_an_uncertain_value_is_never_shown_as_certain(kbedit, write):
    path = write("a.kb", "p [1e-15, 0.99999999999999]\n")
    (belief,) = kbedit("infer", path, "--json").json["beliefs"]
    assert 0 < belief["low"] < belief["high"] < 1
    assert kbedit("infer", path).out == "p  [1e-15, 0.99999999999999]\n"


def test_an_empty_base_has_no_beliefs(kbedit, write):
    write("a.kb", "")
    assert kbedit("infer", "a.kb") == (0, "", "a.kb: no atom has any evidence\n")
    assert kbedit("infer", "a.kb", "--json").json == {"beliefs": []}


def test_names_survive_json(kbedit, write):
    atom = 'says("a \\"b\\"\\n", 麻雀)'
    assert kbedit("infer", write("a.kb", atom), "--json").json["beliefs"][0]["atom"] == atom


def test_a_contradiction_is_a_result_with_a_warning(kbedit, write):
    write("a.kb", "wet\nnot wet\n")
    result = kbedit("infer", "a.kb")
    assert (result.status, result.out) == (0, "wet  contradiction\n")
    assert result.err.startswith("a.kb:")
    assert ": warning: " in result.err


def test_conflict_is_shown(kbedit, write):
    path = write("a.kb", "p [0.9, 1]\nnot p [0.9, 1]\n")
    assert kbedit("infer", path).out == "p  [0.4737, 0.5263]  conflict 0.81\n"


def test_an_estimate_is_marked_with_its_error():
    estimate = Belief(0.5, 0, status="estimate", error=0.004)
    assert show_belief(estimate) == "[0.5, 1]  estimate, standard error 0.004"
    assert belief_fields(estimate)["error"] == 0.004


def test_every_error_is_printed_and_no_result(kbedit, write):
    write("a.kb", "go\np [0.9, 0.1]\nq 5 of 3\ngo -> r unless r\n")
    result = kbedit("infer", "a.kb", "--json")
    assert (result.status, result.out) == (1, "")
    lines = [line.split(":") for line in result.err.splitlines()]
    assert [(file, line, kind) for file, line, _, kind, *_ in lines] == [
        ("a.kb", line, " error") for line in "234"
    ]


@pytest.mark.parametrize("g", ["5/12", "0.41666667", "41.666667%"])
def test_options_override_the_file(kbedit, write, g):
    path = write("a.kb", "set g = 0.01\nset method = gaussian\np 3 of 4\n")
    assert kbedit("infer", "--g", g, path, "--method", "chebyshev").out == "p  [0.375, 0.9375]\n"


def test_a_score_is_listed_with_its_totals(kbedit, write):
    path = write("a.kb", "score s(?p) {\n  2: a(?p)\n  0.5: b(?p)\n}\na(Al)\n")
    assert kbedit("infer", path) == (0, "a(Al)  [1, 1]\ns(Al)  2 to 2.5\n", "")
    assert kbedit("ask", path, "s(?who)") == (0, "s(Al)  2 to 2.5\n", "")
    listed = kbedit("infer", path, "--json").json
    assert [each["atom"] for each in listed["beliefs"]] == ["a(Al)"]
    assert listed["scores"] == [{"atom": "s(Al)", "least": 2, "greatest": 2.5}]
