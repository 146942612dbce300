from pathlib import Path

import pytest

from kbedit.resources import SAMPLES

BASE = "birds_fly: type(?x, bird) -> flies(?x) 0 of 0  # to be counted\n"
ROWS = (
    "name;type;big;flies\n"
    + "".join(f"b{n};bird;no;yes\n" for n in range(20))
    + "".join(f"{name};bird;yes;no\n" for name in ("emu", "moa", "rhea", "ostrich"))
    + "dodo;bird;yes;\ndog;mammal;no;no\n"
)
FILES = ("base.kb", "cases.csv", "--id", "name")


@pytest.fixture(autouse=True)
def base(write):
    write("cases.csv", ROWS)
    return write("base.kb", BASE)


def test_trials_reports_and_writes_only_when_asked(kbedit, base):
    failures = ["emu", "moa", "rhea", "ostrich"]
    rule = {"name": "birds_fly", "successes": 20, "trials": 24, "skipped": 1, "failures": failures}
    rate = "base flies(?x) 20 of 25"
    expected = {"rules": [rule], "base_rates": [rate], "rests": []}
    assert kbedit("trials", *FILES, "--json").json == expected
    assert base.read_text() == BASE
    assert "fails on emu, moa, rhea, ostrich" in kbedit("trials", *FILES, "--write").out
    counts, _marks = base.read_text().split("\n# Marks")
    assert counts == f"{rate}\n" + BASE.replace("0 of 0", "20 of 24")


def test_write_leaves_a_with_file_alone(kbedit, write, base):
    other = write("more.kb", "big(?x) -> flies(?x) 0 of 0\n")
    rules = kbedit("trials", *FILES, "--with", other, "--write", "--json").json["rules"]
    assert [rule["trials"] for rule in rules] == [24, 4]
    assert (other.read_text(), "big" in base.read_text()) == (
        "big(?x) -> flies(?x) 0 of 0\n",
        False,
    )


def test_adopting_an_exception_mends_the_score(kbedit):
    def score():
        found = kbedit("score", *FILES, "--target", "flies", "--folds", "1", "--json").json
        return found["right"], found["wrong_rows"], found["undecided_rows"]

    kbedit("trials", *FILES, "--write")
    assert score() == (20, ["emu", "moa", "rhea", "ostrich", "dog"], [])  # dog: the base rate
    assert "1. type(?x, bird) & big(?x) -> flies(?x) 0 of 4" in kbedit("exceptions", *FILES).out
    assert kbedit("exceptions", *FILES, "--adopt", "2").status == 1
    assert kbedit("exceptions", *FILES, "--adopt", "1").status == 0
    assert score() == (24, ["dog"], [])


def test_settings_on_the_command_line_reach_the_score(kbedit):
    kbedit("trials", *FILES, "--write")
    assert (
        kbedit("score", *FILES, "--target", "flies", "--g", "0", "--json").json["undecided"] == 25
    )


def test_a_wrong_row_is_explained_with_the_counts_of_its_fold(kbedit):
    out = kbedit("score", *FILES, "--target", "flies", "--folds", "25", "--why", "emu").out
    assert "flies(emu)" in out
    assert "20 of 23" in out


def test_naive_bayes_is_scored_beside_the_rules(kbedit):
    fit = kbedit("naive-bayes", "cases.csv", "--id", "name", "--target", "flies", "-o", "nb.kb")
    assert fit.status == kbedit("check", "nb.kb").status == 0
    found = kbedit("score", *FILES, "--target", "flies", "--with", "nb.kb", "--json").json
    (model,) = found["beside"]
    assert (found["method"], model["method"], model["wrong_rows"]) == ("rules", "model", ["dog"])


def test_an_imported_table_is_a_case_for_with(kbedit):
    assert kbedit("import", "cases.csv", "--id", "name", "-o", "facts.kb").status == 0
    (belief,) = kbedit("ask", "base.kb", "flies(emu)", "--with", "facts.kb", "--json").json[
        "beliefs"
    ]
    assert belief["high"] == 0


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--target", "flys"], 1, "did you mean flies?"),
        (["--target", "flies", "--folds", "0"], 2, "at least 1"),
        (["--target", "flies", "--kind", "big=large"], 2, "COLUMN=KIND"),
        (["--target", "flies", "--why", "yeti"], 1, "no scored row"),
    ],
)
def test_bad_calls(kbedit, arguments, status, words):
    result = kbedit("score", *FILES, *arguments)
    assert (result.status, result.out) == (status, "")
    assert words in result.err


def test_scoring_says_that_a_rule_is_not_counted_yet(kbedit):
    Path("base.kb").write_text("type(?x, bird) -> flies(?x) 0 of 0\n")
    score = ["score", *FILES, "--target", "flies"]
    assert "store its counts first" in kbedit(*score).err
    assert kbedit(*score, "--folds", "5").err == ""
    kbedit("trials", *FILES, "--write")
    assert kbedit(*score, "--folds", "1").err == ""


def test_counts_from_this_table_are_scored_by_folds_unasked(kbedit):
    kbedit("trials", *FILES, "--write")
    result = kbedit("score", *FILES, "--target", "flies", "--json")
    assert result.json["folds"] == 5
    assert "counted in this table" in result.err


def test_counting_says_when_there_is_no_rule(kbedit):
    Path("base.kb").write_text("bird(Tweety)\n")
    assert "no rule to count" in kbedit("trials", *FILES).out


def test_an_import_can_declare_its_columns(kbedit):
    assert kbedit("import", *FILES[1:], "--declare", "-o", "facts.kb").status == 0
    assert "input type(?x, {bird, mammal})\ninput big(?x)\n" in Path("facts.kb").read_text()
    assert kbedit("check", "facts.kb").status == 0


def test_learn_writes_a_base_and_scores_it_by_learning_again(kbedit):
    learn = ["learn", "cases.csv", "--id", "name", "--target", "flies"]
    found = kbedit(*learn, "-o", "learnt.kb", "--json").json
    assert found["text"] == Path("learnt.kb").read_text() == kbedit(*learn).out
    assert found["base_rates"] == ["base flies(?x) 20 of 25"]
    assert kbedit("check", "learnt.kb").status == 0
    assert kbedit(*learn, "-o", "learnt.kb").status == 1

    scored = kbedit("score", "learnt.kb", *learn[1:], "--json")
    assert "no held-out score" in scored.err
    assert scored.json["learnt_from_these_rows"] and not found["score"]["learnt_from_these_rows"]
    assert scored.json["folds"] == found["score"]["folds"] == 5


def test_learn_counts_from_the_cause_and_its_score_is_a_fair_one(kbedit):
    table = [SAMPLES / "parcels.csv", "--id", "parcel", "--target", "on_time"]
    found = kbedit("learn", *table, "--from-cause", "-o", "signs.kb", "--json").json
    assert "on_time(?x) -> service(?x, express) 41 of 87" in found["signs"][0]
    scored = kbedit("score", "signs.kb", *table, "--json").json
    assert scored["best_guess_right"] == found["score"]["best_guess_right"]
    assert (scored["folds"], scored["learnt_from_these_rows"]) == (5, False)


@pytest.fixture
def learnt_parcels(kbedit):
    """The words that score a base which was just learnt from the same table."""
    table = [SAMPLES / "parcels.csv", "--id", "parcel", "--target", "on_time"]
    kbedit("learn", *table, "-o", "learnt.kb")
    return ["score", "learnt.kb", *table]


def test_score_takes_the_hand_edits_of_a_learnt_base(kbedit, learnt_parcels):
    text = Path("learnt.kb").read_text().replace("87 of 118", "107 of 118")
    Path("learnt.kb").write_text(text.replace("0 of 15", "15 of 15").replace("0 of 9", "9 of 9"))
    # No rule or rest is now for lateness, so the 87 parcels that came on time are guessed right.
    assert kbedit(*learnt_parcels, "--json").json["best_guess_right"] == 87
    assert "this table's counts for 3 rules" in kbedit(*learnt_parcels, "--folds", "5").err


@pytest.mark.parametrize("folds", [[], ["--folds", "1"], ["--folds", "3"]], ids=str)
def test_rules_scored_on_the_rows_that_chose_them_are_not_called_held_out(
    kbedit, learnt_parcels, folds
):
    result = kbedit(*learnt_parcels, *folds)
    assert "warning: the rules were learnt from these very rows" in result.err
    assert "not held out from learning" in result.out.splitlines()[0]


def test_rules_learnt_from_another_table_are_scored_as_they_stand(kbedit, learnt_parcels, write):
    rows = "parcel,service,destination,weight_kg,on_time\np,standard,city,30,no\n"
    learnt_parcels[2] = write("new.csv", rows + "q,express,city,2,yes\n")
    found = kbedit(*learnt_parcels, "--json").json
    assert (found["right"], found["folds"], found["learnt_from_these_rows"]) == (2, None, False)


def test_learn_goes_on_from_a_base_and_leaves_its_file_alone(kbedit, base):
    out = kbedit("learn", *FILES[1:], "--target", "flies", "--base", base, "--folds", "1").out
    assert BASE.replace("0 of 0", "20 of 24") in out
    assert "big(?x) -> flies(?x)" in out
    assert base.read_text() == BASE
