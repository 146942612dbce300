import pytest

from kbedit.belief.ranges import (
    CONTRADICTION,
    FALSE,
    TAGS,
    TRUE,
    UNKNOWN,
    Belief,
    Range,
    show_probability,
)


def test_the_tags_are_the_papers_six():
    assert list(TAGS) == ["t", "nil", "unc", "mass", "poss", "poss-not"]


@pytest.mark.parametrize(
    ("tag", "value"),
    [("t", 0.6), ("nil", 0.1), ("unc", 0.3), ("mass", 0.7), ("poss", 0.9), ("poss-not", 0.4)],
)
def test_a_tag_reads_a_range_and_a_belief_alike(tag, value):
    assert Range(0.6, 0.9).tag(tag) == pytest.approx(value)
    assert Belief(c=0.6, d=0.1).tag(tag) == pytest.approx(value)


def test_a_mistyped_tag_is_refused_with_the_choices():
    with pytest.raises(ValueError, match=r"'possible' is not a tag.*poss-not"):
        Range(0, 1).tag("possible")


def test_width_and_middle():
    assert (Range(0.25, 0.75).width, Range(0.25, 1).middle) == (0.5, 0.625)


def test_not_swaps_the_evidence_for_and_against():
    assert Range(0.25, 0.5).negated() == (0.5, 0.75)
    assert Belief(0.6, 0.1, 0.3, "estimate", 0.01).negated() == (0.1, 0.6, 0.3, "estimate", 0.01)


@pytest.mark.parametrize(
    ("belief", "expected"),
    [(TRUE, (1, 1)), (FALSE, (0, 0)), (UNKNOWN, (0, 1)), (CONTRADICTION, (0, 1))],
)
def test_the_named_beliefs(belief, expected):
    assert belief.range == expected


def test_rounding_never_puts_high_below_low():
    assert 1 - 0.9 < 0.1
    assert Belief(0.1, 0.9).range == (0.1, 0.1)


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (1, "1"), (0.5, "0.5"), (2 / 3, "0.6667"), (1e-7, "1e-07"), (0.999999, "0.999999")],
)
def test_probabilities_are_shown_briefly(value, text):
    assert show_probability(value) == text


@pytest.mark.parametrize("gap", [5e-5, 4.9e-5, 1e-5, 1e-9, 1e-15, 2**-53])
def test_an_uncertain_value_never_reads_as_certain(gap):
    assert 0 < float(show_probability(gap)) < 1
    assert 0 < float(show_probability(1 - gap)) < 1


def test_a_belief_prints_as_its_range():
    assert str(Belief(0.9, 0.02)) == "[0.9, 0.98]"
