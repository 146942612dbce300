from itertools import pairwise, product

import pytest

from kbedit.belief.ranges import Range
from kbedit.belief.trials import (
    METHODS,
    effective_gullibility,
    range_from_trials,
    revised_range,
    trials_from_range,
)

PAPER_G = 5 / 12
COUNTS = [(0, 1), (1, 1), (3, 4), (0, 20), (20, 20), (30, 100), (1, 5000)]


def test_the_papers_example_is_exact():
    assert range_from_trials(3, 4, PAPER_G, "chebyshev") == pytest.approx((3 / 8, 15 / 16))
    assert trials_from_range(Range(3 / 8, 15 / 16), PAPER_G, "chebyshev") == pytest.approx((3, 4))
    assert effective_gullibility(PAPER_G, "gaussian") == pytest.approx(1.5, abs=0.02)


@pytest.mark.parametrize(
    ("method", "successes", "trials", "printed"),
    [
        ("chebyshev", 4, 5, (0.45, 0.95)),
        ("chebyshev", 3, 5, (0.29, 0.85)),
        ("gaussian", 3, 4, (0.55, 0.88)),
        ("gaussian", 4, 5, (0.62, 0.91)),  # misprinted in the paper as [.62, .95]
        ("gaussian", 3, 5, (0.42, 0.76)),  # misprinted in the paper as [.41, .76]
    ],
)
def test_the_papers_figures(method, successes, trials, printed):
    found = range_from_trials(successes, trials, PAPER_G, method)
    assert found == pytest.approx(printed, abs=0.0051)


@pytest.mark.parametrize(
    ("successes", "trials", "published"),
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_the_default_is_the_95_percent_wilson_interval(successes, trials, published):
    """The examples of Newcombe, Statistics in Medicine 17 (1998), 857-872."""
    found = range_from_trials(successes, trials, 0.05, "gaussian")
    assert found == pytest.approx(published, abs=5e-5)


@pytest.mark.parametrize(("successes", "trials"), COUNTS)
def test_both_ends_solve_equation_1(successes, trials):
    for p in range_from_trials(successes, trials, 0.3, "chebyshev"):
        assert (p - successes / trials) ** 2 == pytest.approx(p * (1 - p) / (trials * 0.3))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("successes", "trials"), COUNTS)
class TestAnyCounts:
    def test_equation_4_recovers_them(self, successes, trials, method):
        for g in (0.001, 0.05, 0.9):
            found = trials_from_range(range_from_trials(successes, trials, g, method), g, method)
            assert found == pytest.approx((successes, trials))

    def test_failures_mirror_successes(self, successes, trials, method):
        mirrored = range_from_trials(trials - successes, trials, 0.05, method).negated()
        assert range_from_trials(successes, trials, 0.05, method) == pytest.approx(mirrored)

    def test_more_gullible_is_narrower(self, successes, trials, method):
        ranges = [range_from_trials(successes, trials, g, method) for g in (0, 0.05, 0.5, 1)]
        for wide, narrow in pairwise(ranges):
            assert wide.low <= narrow.low <= successes / trials <= narrow.high <= wide.high
            assert narrow.width < wide.width

    def test_a_stated_range_counts_as_its_trials(self, successes, trials, method):
        stated = range_from_trials(successes, trials, 0.2, method)
        expected = range_from_trials(successes + 2, trials + 5, 0.2, method)
        assert revised_range(stated, 2, 5, 0.2, method) == pytest.approx(expected)


@pytest.mark.parametrize("method", METHODS)
class TestEdges:
    def test_no_trials_or_no_gullibility_is_ignorance(self, method):
        assert range_from_trials(0, 0, 0.05, method) == (0, 1)
        assert range_from_trials(0, 0, 1, method) == (0, 1)
        assert range_from_trials(3, 4, 0, method) == (0, 1)

    def test_a_stated_range_stands_without_trials_or_gullibility(self, method):
        assert revised_range(Range(0.2, 0.7), 0, 0, 0.05, method) == (0.2, 0.7)
        assert revised_range(Range(0.2, 0.7), 9, 9, 0, method) == (0.2, 0.7)

    @pytest.mark.parametrize("p", [0, 0.3, 1])
    def test_a_precise_probability_never_moves(self, method, p):
        assert revised_range(Range(p, p), 40, 50, 0.05, method) == (p, p)

    def test_stated_ignorance_adds_nothing(self, method):
        counted = revised_range(None, 3, 4, 0.05, method)
        assert revised_range(Range(0, 1), 3, 4, 0.05, method) == counted

    def test_a_side_that_no_trial_showed_has_no_evidence(self, method):
        for trials in range(1, 200):
            assert range_from_trials(0, trials, 0.05, method).low == 0
            assert range_from_trials(trials, trials, 0.05, method).high == 1
            assert revised_range(Range(0.9, 1), trials, trials, 0.05, method).high == 1
            assert revised_range(Range(0, 0.3), 0, trials, 0.05, method).low == 0

    def test_extreme_values_still_give_a_range(self, method):
        stated = [None, Range(0, 1e-90), Range(0.5, 0.5 + 1e-15), Range(1 - 1e-15, 1)]
        counts = [(0, 1), (1, 1), (1, 10**15), (10**15 - 1, 10**15)]
        for earlier, (s, t), g in product(stated, counts, (5e-324, 1e-90, 1e-17, 1 - 1e-16, 1)):
            low, high = revised_range(earlier, s, t, g, method)
            assert 0 <= low <= high <= 1, (earlier, s, t, g)


def test_full_gaussian_gullibility_takes_the_rate_at_face_value():
    assert range_from_trials(3, 4, 1, "gaussian") == (0.75, 0.75)
    assert revised_range(Range(0.1, 0.2), 3, 4, 1, "gaussian") == (0.75, 0.75)
