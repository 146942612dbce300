import pytest

from kbedit.resources import SAMPLES

DENTIST, SKY = SAMPLES / "dentist.kb", SAMPLES / "sky_and_wind.kb"


@pytest.mark.parametrize("method", ["junction-tree", "enumeration"])
def test_probabilities_and_distributions_as_json(kbedit, method):
    result = kbedit("prob", SKY, "P(sky = rain | wind)", "--json", "--by", method)
    assert result.json == {"probability": pytest.approx(17 / 63)}
    result = kbedit("prob", SKY, "--json", "P(sky)", "--by", method)
    assert result.json == {
        "distribution": {"sunny": 0.6, "cloudy": 0.2, "rain": 0.18, "snow": 0.02}
    }


def test_a_variable_declared_in_capitals_gives_both_forms(kbedit, write):
    path = write("a.kb", 'variable x in {"FALSE", "TRUE"}\nP(x) { 0.75 0.25 }')
    expected = {"probability": 0.25, "distribution": {"FALSE": 0.75, "TRUE": 0.25}}
    assert kbedit("prob", path, "P(x)", "--json").json == expected


def test_text_and_steps(kbedit):
    assert kbedit("prob", DENTIST, "P(cavity)").out == "P(cavity) = 0.6\n"
    assert "= 0.6 × 0.2 / 0.2 = 0.6" in kbedit("prob", DENTIST, "P(cavity)", "--steps").out


def test_with_no_query_every_marginal_takes_in_another_files_observations(kbedit, write):
    result = kbedit("prob", DENTIST, "--with", write("case.kb", "observe catch"), "--json")
    assert result.json["marginals"]["cavity"]["true"] == pytest.approx(0.108 / 0.124)


def test_independence(kbedit):
    call = ("prob", DENTIST, "--json", "--independent")
    expected = {"independent": True, "d_separated": True, "numbers": 5, "full_table": 7}
    assert kbedit(*call, "toothache", "catch", "--given", "cavity").json == expected
    assert not kbedit(*call, "toothache, cavity", "catch").json["independent"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["P(cavty)"], 1, "did you mean cavity?"),
        (["P(cavity | not toothache)"], 1, "probability zero"),
        (["P(cavity"], 1, "<query>:1:"),
        (["--independent", "a", "catch"], 1, "a is not a declared variable"),
        (["P(cavity)", "--given", "catch"], 2, "--given goes with --independent"),
        (["--steps"], 2, "need a query"),
    ],
)
def test_bad_questions(kbedit, arguments, status, message):
    result = kbedit("prob", DENTIST, *arguments)
    assert (result.status, result.out) == (status, "")
    assert message in result.err


def test_a_bad_model_or_none_gives_no_answer(kbedit, write):
    result = kbedit("prob", write("a.kb", "variable x\nP(x) { 0.5 0.6 }"), "P(x)")
    assert (result.status, result.out) == (1, "")
    assert "a.kb:2:1: error: the table sums to 1.1" in result.err
    assert "no probability model" in kbedit("prob", write("b.kb", "rain"), "P(rain)").err
