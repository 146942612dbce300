"""Why says which rules have failed before an `otherwise`, or what it still waits for."""

from pathlib import Path

import pytest

import kbedit

CLAIMS = Path(__file__).parents[1] / "cases" / "laws" / "claims.kb"
POLICY = "late(?c) -> owed(?c)\notherwise not owed(?c)\nnot late(X)\n"


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ("event(X, late)\ndays_late(X, 2)", "given “What happened? late” with “Days late: 2”, so"),
        ("event(X, late)\ndays_late(X, 5)\nstorm(X)", "is ruled out by storm(X)."),
        ("event(X, lost)\nnot insured(X)", "by not insured(X), as no rule can give covered(X)."),
        ("event(X, lost)", "does not apply yet, since “The policy covers it” is still open."),
        ("event(X, lost)\nnot insured(X) [0.6, 1]", "So it applies with chance 0.6."),
    ],
)
def test_each_awaited_rule_is_accounted_for(facts, said):
    assert said in kbedit.loads(f"{CLAIMS.read_text()}\n{facts}").why("owed(X)")


@pytest.mark.parametrize(
    "more", ["owed(X) [0.7, 1]", "promised(?c) & not owed(?c) -> false\npromised(X) [0.7, 1]"]
)
def test_yielding_is_told_with_its_chance(more):
    told = kbedit.loads(POLICY + more).why("owed(X)")
    assert "a fact or a constraint settles this, so it counts with chance 0.3." in told
    assert "is false and owed(X)" not in told


def test_its_rate_is_not_called_the_general_one():
    rules = "flu -> fever [0.8]\ncold -> fever [0.4]\notherwise fever [0.1]\nflu\ncold"
    assert "It is 10% where no rule applies;" in kbedit.loads(rules).why("fever")


def test_the_report_words_it(tmp_path):
    kbedit.load(CLAIMS).report(tmp_path / "claims.html")
    assert "Otherwise,</span> <b>“Refund: 0”" in (tmp_path / "claims.html").read_text("utf-8")
