import pytest

from kbedit.belief.diagnostic_tests import Accuracy


def test_the_three_ways_of_giving_one_test_agree():
    # Of 100 with the cause 90 are positive, and of 200 without it 40: 0.9 / 0.2 and 0.1 / 0.8.
    for accuracy in (
        Accuracy.from_percentages(90, 80),
        Accuracy.from_table(90, 10, 40, 160),
        Accuracy.from_ratios(4.5, 0.125),
    ):
        assert accuracy == (0.9, 0.2)
        assert accuracy.ratios == pytest.approx((4.5, 0.125))


@pytest.mark.parametrize(
    ("read", "figures"),
    [
        (Accuracy.from_percentages, (0.9, 0.8)),
        (Accuracy.from_percentages, (101, 80)),
        (Accuracy.from_percentages, (float("nan"), 80)),
        (Accuracy.from_ratios, (0.1, 9)),
        (Accuracy.from_ratios, (float("inf"), 0.1)),
        (Accuracy.from_table, (0, 0, 3, 4)),
    ],
)
def test_figures_that_no_test_has_are_refused(read, figures):
    with pytest.raises(ValueError):
        read(*figures)
