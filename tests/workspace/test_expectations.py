import pytest

import kbedit
from kbedit.belief.ranges import Belief
from kbedit.language import edits
from kbedit.language.parsing.parser import parse_statement
from kbedit.workspace.expectations import failed_expectations

BASE = """\
p [0.3, 0.8]
faint [0.00001, 1]
wet
not wet
variable sky in {sun, rain}
P(sky) { 0.7 0.3 }
"""


@pytest.fixture(scope="module")
def reasoner():
    return kbedit.loads(BASE).reasoner


@pytest.mark.parametrize(
    ("expected", "holds"),
    [
        ("p [0.3, 0.8]", True),
        ("p [0.3005, 0.7995]", True),
        ("p [0.3006, 0.8]", False),
        ("p [0.3, 0.801]", False),
        ("not p [0.2, 0.7]", True),
        ("not p [0.3, 0.8]", False),
        ("unmentioned [0, 1]", True),
        ("t p > 0.2", True),
        ("t p > 0.3", False),
        ("t p >= 0.3", True),
        ("t p >= 0.31", False),
        ("t faint > 0", True),
        ("t unmentioned > 0", False),
        ("nil p < 0.2", False),  # 1 - 0.8 is a hair under 0.2 in floating point
        ("nil p <= 0.2", True),
        ("unc p = 0.5", True),
        ("unc p != 0.5", False),
        ("poss not p = 0.7", True),
        ("wet contradiction", True),
        ("p contradiction", False),
        ("wet [0, 1]", False),
        ("P(sky = rain) = 0.3", True),
        ("P(sky = rain) > 0.3", False),
        ("P(sky) = 0.7", False),
        ("P(wind) = 0.5", False),
    ],
)
def test_each_kind_of_expectation(reasoner, expected, holds):
    assert (failed_expectations(reasoner, [parse_statement(f"expect {expected}")]) == []) == holds


@pytest.mark.parametrize(("low", "holds"), [(0.52, True), (0.53, False)])
def test_an_estimate_may_be_five_standard_errors_out(reasoner, monkeypatch, low, holds):
    estimate = Belief(0.5, 0, status="estimate", error=0.005)
    expected = [parse_statement(f"expect p [{low}, 1]")]
    monkeypatch.setattr(reasoner, "belief", lambda atom: estimate)
    assert (failed_expectations(reasoner, expected) == []) == holds


def test_a_failure_gives_both_ranges_and_a_fix():
    kb = kbedit.loads("p [0.3, 0.8]\nexpect p [0.5, 1]  # hoped\n")
    (failure,) = kb.check()
    assert str(failure) == "2:1: error: expected p to be [0.5, 1], but it is [0.3, 0.8]"
    kb.apply(edits.apply_fix(kb.document, failure, failure.fixes[0]))
    assert kb.text.endswith("expect p [0.3, 0.8]  # hoped\n")
