import random

import pytest

from kbedit.bayes.model import Model
from kbedit.belief.ranges import Range
from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import KBError
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.picking import pick_row, pick_verdict
from kbedit.tables.scoring.naive_bayes import fit_naive_bayes
from kbedit.tables.scoring.predictions import best_guess, decide
from kbedit.tables.scoring.scores import score_base

FUNGI = "name,odor,class\na,none,e\nb,none,p\nc,foul,p\nd,musty,p\ne,none,?\nf,none,e\n"
ODOURS = "odor(?x, none) -> class(?x, e) [0.8, 0.9]\nodor(?x, foul) -> class(?x, e) 0 of 72\n"
WEATHER = "sky,wind,play\nsun,no,yes\nsun,yes,yes\nrain,no,yes\nrain,yes,no\nrain,?,no\n"


@pytest.fixture
def score(load):
    def score_(base, rows, target, **options):
        statements, table = load(base, rows)
        return score_base(statements, table, table.column(target), **options)

    return score_


def outcomes(found):
    return " ".join(verdict.outcome for verdict in found.verdicts)


@pytest.mark.parametrize(
    ("ranges", "values", "answer", "guess"),
    [
        ({"e": (0.6, 0.9), "p": (0.1, 0.4)}, "ep", "e", "e"),
        ({"e": (0.5, 0.9), "p": (0.1, 0.5)}, "ep", None, "e"),
        ({"e": (0.9, 1), "p": (0.95, 1)}, "ep", None, "p"),
        ({"a": (0.4, 0.4), "b": (0.3, 0.3), "c": (0.3, 0.3)}, "abc", None, "a"),
        ({"a": (0, 0.1)}, "abc", None, None),
        ({}, "e", None, None),
        ({True: (0.1, 0.4)}, (True, False), False, False),
        ({True: (0.1, 0.8)}, (True, False), None, False),
        ({True: (0.2, 0.8)}, (True, False), None, None),
    ],
)
def test_the_answer_and_the_best_guess(ranges, values, answer, guess):
    ranges = {value: Range(*each) for value, each in ranges.items()}
    assert (decide(ranges, values), best_guess(ranges, values)) == (answer, guess)


def test_a_column_is_an_attribute_whether_concluded_or_denied(score):
    base = "not odor(?x, none) -> class(?x, e) [0, 0.1]"
    (found,) = score(base, FUNGI, "class")
    assert outcomes(found) == "undecided undecided right right undecided"
    assert found.verdicts[2].ranges["p"] == pytest.approx((0.9, 1))


def test_right_wrong_and_undecided(score):
    (found,) = score(ODOURS, FUNGI, "class")
    assert (outcomes(found), found.unlabelled) == ("right wrong right undecided right", 1)
    assert found.confusion() == {"e": {"e": 2}, "p": {"e": 1, "p": 1, None: 1}}
    foul, rival_of_none, none, rival_of_foul = found.calibration()
    assert (rival_of_none.came_true, rival_of_none.mean) == (1, pytest.approx((0.1, 0.2)))
    assert (rival_of_foul.came_true, rival_of_foul.beliefs) == (1, 1)
    assert (foul.came_true, foul.beliefs) == (0, 1)
    assert (none.came_true, none.beliefs, none.mean) == (2, 3, pytest.approx((0.8, 0.9)))


def test_a_yes_no_target(score):
    base = "sky(?x, sun) -> play(?x) [0.9, 1]\nwind(?x) & sky(?x, rain) -> not play(?x) [0.9, 1]"
    assert outcomes(*score(base, WEATHER, "play")) == "right right undecided right undecided"


def test_the_target_is_hidden_from_rules_and_from_imported_facts(score):
    base = "class(a, e)\nclass(?x, ?c) -> seen(?x, ?c)\nseen(?x, ?c) -> class(?x, ?c)"
    assert outcomes(*score(base, FUNGI, "class")) == " ".join(["undecided"] * 5)


def test_folds_count_on_the_other_rows_only(score):
    base = "set g = 1\n" + "\n".join(
        f"odor(?x, {odor}) -> class(?x, e) {counts}"
        for odor, counts in [("none", "2 of 3"), ("foul", "0 of 1"), ("musty", "0 of 1")]
    )
    assert outcomes(*score(base, FUNGI, "class", folds=1)) == "right wrong right right right"
    (found,) = score(base, FUNGI, "class", folds=5)
    assert outcomes(found) == "undecided wrong undecided undecided undecided"
    assert [found.verdicts[at].ranges["e"].low for at in (0, 1)] == [0.5, 1]
    (unasked,) = score(base, FUNGI, "class")
    assert (outcomes(unasked), unasked.folds, unasked.unasked) == (outcomes(found), 5, True)
    with pytest.raises(KBError, match="cannot make 6 folds"):
        score(base, FUNGI, "class", folds=6)


@pytest.mark.parametrize("setting", ["", "set combine = dempster", "set c1 = 0.3"])
def test_sharing_work_between_rows_equals_a_fresh_load_of_each(load, setting):
    chance = random.Random(5)
    rows = [",".join(chance.choice("01?") for _ in "abcdt") for _ in range(120)]
    base = f"""{setting}
        a(?x) -> m(?x) [0.7, 0.9]
        b(?x) -> m(?x) [0.2, 0.95]
        c(?x) -> t(?x) | d(?x) [0.5, 1]
        m(?x) -> t(?x) unless c(?x) 16 of 20
        m(?x) & d(?x) -> t(?x) 1 of 30
        not b(?y) -> rare [0.6, 1]
        rare & known a(?x) -> not t(?x) [0.4, 1]
    """
    statements, table = load(base, "\n".join(["a,b,c,d,t", *rows]))
    (found,) = score_base(statements, table, table.column("t"))
    for verdict in found.verdicts:
        picked = pick_verdict(table, found, verdict)
        fresh = Reasoner(picked.statements).belief(picked.question).range
        assert verdict.ranges.get(True, (0, 1)) == pytest.approx(fresh)


def test_a_picked_row_takes_another_name_if_the_base_has_its_own(load):
    statements, table = load("odor(a, foul)", FUNGI)
    picks = [pick_row(statements, table, row, table.column("class")) for row in (0, 1)]
    assert [[*map(str, each.statements[1:])] for each in picks] == [
        ["odor(case_a, none)"],
        ["odor(b, none)"],
    ]


def test_counts_from_elsewhere_are_scored_as_they_are(score):
    base = "odor(?x, none) -> class(?x, e) 80 of 90\nodor(?x, foul) -> class(?x, e) 0 of 1"
    (found,) = score(base, FUNGI + "g,none,e\n", "class")
    assert (found.folds, found.unasked) == (1, False)


def test_a_picked_row_explains_its_likeliest_value(load):
    base = "odor(?x, none) -> class(?x, e) [0.3, 0.6]\nodor(?x, none) -> class(?x, p) 0 of 90"
    statements, table = load(base, FUNGI)
    picked = pick_row(statements, table, 1, table.column("class"))
    assert str(picked.telling_atom(Reasoner([*statements, *picked.statements]))) == "class(b, e)"


def test_naive_bayes_by_hand(read, score):
    table = read(WEATHER)
    fitted = fit_naive_bayes(table, table.column("play"))
    assert list(Document(fitted.text).statements()) == fitted.statements
    (found,) = score(fitted.text, WEATHER, "play", folds=1)
    # With one added to each count: rain and wind, then rain with the wind unknown.
    yes, no = 4 / 7 * 2 / 5, 3 / 7 * 3 / 4
    expected = [yes * 2 / 5 / (yes * 2 / 5 + no * 2 / 3), yes / (yes + no)]
    assert [v.ranges[True].low for v in found.verdicts[3:]] == pytest.approx(expected, abs=2e-4)


def test_the_naive_shortcut_equals_the_junction_tree(read, score):
    table = read(WEATHER)
    text = fit_naive_bayes(table, table.column("play")).text
    (quick,) = score(text + "observe play = no\n", WEATHER, "play", folds=1)
    (general,) = score(text + "variable other\nP(other) { 0.5 0.5 }\n", WEATHER, "play", folds=1)
    for one, other in zip(quick.verdicts, general.verdicts, strict=True):
        assert one.ranges[True] == pytest.approx(other.ranges[True])
        picked = pick_verdict(table, quick, one)
        assert Model(picked.statements).marginal("play")["yes"] == pytest.approx(
            one.ranges[True][0]
        )


def test_folds_refit_a_model(read, score):
    rows = "tag,class\nu,a\nv,b\nw,a\nz,b\n"
    table = read(rows)
    text = fit_naive_bayes(table, table.column("class")).text
    assert outcomes(*score(text, rows, "class", folds=1)) == "right right right right"
    # Left out, a row's tag says nothing, and its class is the rarer: 2/5 * 1/5 against 3/5 * 1/6.
    for found in score(text, rows, "class", naive_bayes=True):
        assert [v.ranges[v.actual].low for v in found.verdicts] == pytest.approx([4 / 9] * 4, 1e-3)


def test_many_numbers_become_bands_and_names_are_left_out(read, score):
    rows = "tag,size,big\n" + "".join(f"t{n},{n / 2},{int(n >= 60)}\n" for n in range(100))
    table = read(rows)
    fitted = fit_naive_bayes(table, table.column("big"))
    assert '{"below 10", "10 to 20", "20 to 30", "30 to 40", "40 and up"}' in fitted.text
    assert "# tag is left out" in fitted.text
    assert score(fitted.text, rows, "big")[0].share("right") == 1
