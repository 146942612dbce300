import pytest

from kbedit.belief.ranges import Range
from kbedit.explain.trial_curves import trial_curves
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import CERTAIN, Counts, Strength, Trial

SUCCESS, FAILURE = Trial("r", True), Trial("r", False)


def near(low, high):
    return pytest.approx((low, high), abs=5e-4)


def test_each_logged_trial_gives_its_wilson_interval():
    curves = trial_curves(Strength(counts=Counts(0, 0)), [SUCCESS, FAILURE], Settings())
    assert [n for n, _ in curves.logged] == [0, 1, 2]
    assert [r for _, r in curves.logged] == [(0, 1), near(0.2065, 1), near(0.0945, 0.9055)]
    assert curves.totals == (1, 2)
    assert curves.counted == []


def test_the_stretches_join_and_narrow():
    curves = trial_curves(Strength(counts=Counts(0, 19)), [FAILURE], Settings())
    assert curves.counted[0] == (0, (0, 1))
    assert curves.counted[-1] == curves.logged[0]
    assert curves.logged[-1] == curves.outlook[0] == (20, near(0, 0.1611))
    assert curves.outlook[-1] == (30, near(0, 0.1135))


def test_the_range_shrinks_from_ignorance_to_the_rate_as_g_grows():
    curve = dict(trial_curves(Strength(counts=Counts(5, 10)), [], Settings()).against_g)
    assert (curve[0], curve[0.05], curve[1]) == ((0, 1), near(0.2366, 0.7634), (0.5, 0.5))


def test_a_stated_range_without_trials_ignores_g():
    curves = trial_curves(Strength(Range(0.9, 0.98)), [], Settings())
    assert {r for _, r in curves.against_g} == {(0.9, 0.98)}


def test_trials_do_not_move_a_certain_statement():
    assert {r for _, r in trial_curves(CERTAIN, [FAILURE], Settings()).logged} == {(1, 1)}


def test_nothing_is_foreseen_before_the_first_trial():
    assert trial_curves(Strength(counts=Counts(0, 0)), [], Settings()).outlook == []
